#include "linalg/linalg.h"

#include "base/status.h"
#include "base/workspace.h"
#include "bijex/blas.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

/* Multiplications between polls: about 20 ms, and bands tall enough for BLAS to keep its speed. */
static const size_t PRODUCTS_PER_BAND = 400000000;
static const size_t LEAST_BAND_ROWS = 32;

typedef void gemm_routine(const char *, const char *, const int *, const int *, const int *,
                          const void *, const void *, const int *, const void *, const int *,
                          const void *, void *, const int *);
typedef void syevd_routine(const char *, const char *, const int *, double *, const int *, double *,
                           double *, const int *, int *, const int *, int *);

enum {
    DGEMM,
    SGEMM,
    DSYEVD,
    ROUTINE_COUNT
};

static const char *const NAMES[ROUTINE_COUNT] = {"dgemm", "sgemm", "dsyevd"};

/* Threads that race to fill this store the same values. A lock could deadlock with a finder's. */
static _Atomic(void *) routines[ROUTINE_COUNT];

static void *find_in_openblas(const char *name) {
    void *library = dlopen(BJX_BLAS_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    char symbol[16];
    (void)snprintf(symbol, sizeof symbol, "%s_", name);
    return library ? dlsym(library, symbol) : NULL;
}

static bjx_blas_finder finder = find_in_openblas;

void bjx_use_blas(bjx_blas_finder find) {
    finder = find;
}

bjx_error bjx_linalg_open(bjx_fault *fault) {
    for (int k = 0; k < ROUTINE_COUNT; k++) {
        void *routine = routines[k] ? routines[k] : finder(NAMES[k]);
        if (!routine)
            return bjx_invalid(fault,
                               "this job needs %s from %s; install OpenBLAS (on Debian, the "
                               "package libopenblas0)",
                               NAMES[k], BJX_BLAS_LIBRARY);
        routines[k] = routine;
    }
    return BJX_OK;
}

/* BLAS refuses a stride of 0, even for an empty matrix. */
static int leading(size_t stride) {
    return stride ? (int)stride : 1;
}

/* Fortran sees each matrix transposed, so it is asked for right' * left'. */
void bjx_multiply(const bjx_product *product) {
    int rows = (int)product->rows, inner = (int)product->inner, cols = (int)product->cols;
    int left_stride = leading(product->left.stride), right_stride = leading(product->right.stride);
    int out_stride = leading(product->out_stride);
    float narrow_scale = (float)product->scale, narrow_keep = (float)product->keep;
    bool narrow = product->is_float32;
    gemm_routine *gemm = (gemm_routine *)routines[narrow ? SGEMM : DGEMM];
    gemm(product->right.transposed ? "T" : "N", product->left.transposed ? "T" : "N", &cols, &rows,
         &inner, narrow ? (const void *)&narrow_scale : &product->scale, product->right.values,
         &right_stride, product->left.values, &left_stride,
         narrow ? (const void *)&narrow_keep : &product->keep, product->out, &out_stride);
}

bool bjx_multiply_until(const bjx_product *product, bjx_stop *stop) {
    size_t per_row = product->inner * product->cols + 1;
    size_t height = LEAST_BAND_ROWS + PRODUCTS_PER_BAND / per_row;
    size_t size = product->is_float32 ? sizeof(float) : sizeof(double);
    size_t left_step = product->left.transposed ? 1 : product->left.stride;
    for (size_t row = 0; row < product->rows; row += height) {
        bjx_product band = *product;
        band.rows = product->rows - row < height ? product->rows - row : height;
        band.left.values = (const char *)product->left.values + row * left_step * size;
        band.out = (char *)product->out + row * product->out_stride * size;
        if (bjx_stop_after(stop, (int64_t)(band.rows * per_row / 16)))
            return false;
        bjx_multiply(&band);
    }
    return true;
}

bjx_error bjx_eigen(size_t n, double *matrix, double *values, bjx_workspace *workspace,
                    bjx_fault *fault) {
    /* LAPACK's least, and room for its blocked steps. */
    size_t real_count = 1 + 70 * n + 2 * n * n;
    if (real_count > INT_MAX)
        return bjx_invalid(fault, "%zu rows are too many for LAPACK's eigenvalues", n);
    int order = (int)n, stride = leading(n), reals = (int)real_count, integers = 3 + 5 * order;
    bjx_mark mark = workspace->top;
    double *real_work = BJX_TAKE(workspace, real_count, double);
    int *integer_work = BJX_TAKE(workspace, integers, int);
    if (workspace->failed)
        return bjx_out_of_memory(fault);
    int failure = 0;
    ((syevd_routine *)routines[DSYEVD])("V", "L", &order, matrix, &stride, values, real_work,
                                        &reals, integer_work, &integers, &failure);
    bjx_rewind(workspace, mark);
    return failure ? bjx_invalid(fault, "LAPACK could not find the eigenvalues") : BJX_OK;
}
