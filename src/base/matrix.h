/* Checking and reading a bjx_matrix. */
#ifndef BJX_BASE_MATRIX_H
#define BJX_BASE_MATRIX_H

#include "bijex/base.h"

__extension__ typedef __int128 bjx_int128;
__extension__ typedef unsigned __int128 bjx_uint128;

/* Checks against BJX_MAX_SIDE. */
bjx_error bjx_shape_check(size_t rows, size_t cols, const char *name, bjx_fault *fault);

/* Checks the shape, the types and, if sparse, the offsets and indices, but not the values.
 * `name` is what the message calls the matrix. */
bjx_error bjx_matrix_check(const bjx_matrix *matrix, const char *name, bjx_fault *fault);

static inline bool bjx_dtype_is_integer(bjx_dtype dtype) {
    return dtype != BJX_FLOAT64 && dtype != BJX_FLOAT32;
}

static inline size_t bjx_dtype_size(bjx_dtype dtype) {
    return dtype == BJX_FLOAT32 || dtype == BJX_INT32 ? 4 : 8;
}

static inline size_t bjx_line_count(const bjx_matrix *matrix) {
    return matrix->by_columns ? matrix->cols : matrix->rows;
}

static inline size_t bjx_line_length(const bjx_matrix *matrix) {
    return matrix->by_columns ? matrix->rows : matrix->cols;
}

static inline size_t bjx_line_stride(const bjx_matrix *matrix) {
    return matrix->stride ? matrix->stride : bjx_line_length(matrix);
}

/* Where a cell of a dense matrix lies in `values`. */
static inline size_t bjx_dense_index(const bjx_matrix *matrix, size_t row, size_t col) {
    size_t stride = bjx_line_stride(matrix);
    return matrix->by_columns ? col * stride + row : row * stride + col;
}

/* An element of a sparse matrix's `offsets` or `indices`. */
static inline int64_t bjx_sparse_index(const bjx_matrix *matrix, const void *array, size_t k) {
    return matrix->index_type == BJX_INT32 ? ((const int32_t *)array)[k]
                                           : ((const int64_t *)array)[k];
}

/* Where a line of a dense or sparse matrix lies in `values`. */
typedef struct bjx_line_range {
    size_t begin, end;
} bjx_line_range;

static inline bjx_line_range bjx_range_of_line(const bjx_matrix *matrix, size_t line) {
    if (matrix->offsets)
        return (bjx_line_range){(size_t)bjx_sparse_index(matrix, matrix->offsets, line),
                                (size_t)bjx_sparse_index(matrix, matrix->offsets, line + 1)};
    size_t begin = line * bjx_line_stride(matrix);
    return (bjx_line_range){begin, begin + bjx_line_length(matrix)};
}

/* The column of values[index] in its row, or its row in its column. */
static inline size_t bjx_place_in_line(const bjx_matrix *matrix, bjx_line_range range,
                                       size_t index) {
    return matrix->offsets ? (size_t)bjx_sparse_index(matrix, matrix->indices, index)
                           : index - range.begin;
}

/* values[index] of a matrix of integers. */
static inline bjx_int128 bjx_integer_at(const bjx_matrix *matrix, size_t index) {
    if (matrix->dtype == BJX_UINT64)
        return ((const uint64_t *)matrix->values)[index];
    return matrix->dtype == BJX_INT32 ? ((const int32_t *)matrix->values)[index]
                                      : ((const int64_t *)matrix->values)[index];
}

/* values[index], rounded if it is an integer past 2^53. */
static inline double bjx_double_at(const bjx_matrix *matrix, size_t index) {
    switch (matrix->dtype) {
    case BJX_FLOAT32:
        return ((const float *)matrix->values)[index];
    case BJX_INT64:
        return (double)((const int64_t *)matrix->values)[index];
    case BJX_INT32:
        return ((const int32_t *)matrix->values)[index];
    case BJX_UINT64:
        return (double)((const uint64_t *)matrix->values)[index];
    default:
        return ((const double *)matrix->values)[index];
    }
}

static inline bjx_total bjx_integer_total(bjx_int128 sum) {
    return (bjx_total){.value = sum == (int64_t)sum ? (double)(int64_t)sum : (double)sum,
                       .is_integer = true,
                       .high = (int64_t)(sum >> 64),
                       .low = (uint64_t)sum};
}

#endif
