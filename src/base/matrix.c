#include "base/matrix.h"

#include "base/status.h"

#include <inttypes.h>

static bjx_error check_sparse(const bjx_matrix *matrix, const char *name, bjx_fault *fault) {
    if (matrix->index_type != BJX_INT32 && matrix->index_type != BJX_INT64)
        return bjx_invalid(fault, "the indices of %s must be int32 or int64", name);
    const char *line_name = matrix->by_columns ? "column" : "row";
    uint64_t length = bjx_line_length(matrix);
    for (size_t line = 0; line < bjx_line_count(matrix); line++) {
        int64_t begin = bjx_sparse_index(matrix, matrix->offsets, line);
        int64_t end = bjx_sparse_index(matrix, matrix->offsets, line + 1);
        if (begin < 0 || end < begin)
            return bjx_invalid(fault, "the offsets of %s fall at %s %zu; they must ascend from 0",
                               name, line_name, line);
        if (begin < end && (!matrix->indices || !matrix->values))
            return bjx_invalid(fault, "%s has entries, but no indices or no values", name);
        for (int64_t k = begin; k < end; k++) {
            int64_t index = bjx_sparse_index(matrix, matrix->indices, (size_t)k);
            if ((uint64_t)index >= length)
                return bjx_invalid(fault,
                                   "%s %zu of %s has index %" PRId64 ", outside its %zu x %zu",
                                   line_name, line, name, index, matrix->rows, matrix->cols);
        }
    }
    return BJX_OK;
}

bjx_error bjx_shape_check(size_t rows, size_t cols, const char *name, bjx_fault *fault) {
    if (rows > BJX_MAX_SIDE || cols > BJX_MAX_SIDE)
        return bjx_invalid(fault, "%s is %zu x %zu; the limit is %d rows or columns", name, rows,
                           cols, BJX_MAX_SIDE);
    return BJX_OK;
}

bjx_error bjx_matrix_check(const bjx_matrix *matrix, const char *name, bjx_fault *fault) {
    if ((unsigned)matrix->dtype > BJX_UINT64)
        return bjx_invalid(fault, "%s has an unknown element type", name);
    BJX_TRY(bjx_shape_check(matrix->rows, matrix->cols, name, fault));
    if (matrix->offsets)
        return check_sparse(matrix, name, fault);
    if (bjx_line_stride(matrix) < bjx_line_length(matrix))
        return bjx_invalid(fault, "the stride of %s is %zu, less than the %zu elements of a line",
                           name, matrix->stride, bjx_line_length(matrix));
    if (!matrix->values && matrix->rows > 0 && matrix->cols > 0)
        return bjx_invalid(fault, "%s has no values", name);
    return BJX_OK;
}
