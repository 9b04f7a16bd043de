/* The few BLAS and LAPACK calls, on matrices stored row by row. */
#ifndef BJX_LINALG_LINALG_H
#define BJX_LINALG_LINALG_H

#include "base/stop.h"

/* Finds the routines. A solver calls this, on its caller's thread, before any function below. */
bjx_error bjx_linalg_open(bjx_fault *fault);

/* One side of a product. */
typedef struct bjx_factor {
    const void *values;
    size_t stride;   /* elements from one stored row to the next */
    bool transposed; /* use the transpose of what is stored */
} bjx_factor;

/* out = scale * left * right + keep * out, where left is rows x inner and right is inner x cols. */
typedef struct bjx_product {
    size_t rows, inner, cols;
    bjx_factor left, right;
    double scale, keep;
    void *out;
    size_t out_stride;
    bool is_float32; /* of all three matrices; otherwise they are doubles */
} bjx_product;

void bjx_multiply(const bjx_product *product);

/* The same, a band of rows at a time. False, with `out` unfinished, if stopped. */
bool bjx_multiply_until(const bjx_product *product, bjx_stop *stop);

/* Replaces a symmetric n x n matrix with its eigenvectors, one to a row, and gives their `values`
 * in ascending order. Scratch comes from `workspace` and is given back. */
bjx_error bjx_eigen(size_t n, double *matrix, double *values, bjx_workspace *workspace,
                    bjx_fault *fault);

#endif
