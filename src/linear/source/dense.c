/* Rows of a dense matrix, read where it lies. */
#include "linear/source/fetch.h"

#include <math.h>

/* Reading across lines, a panel of rows shares each cache line. Very long rows get a thinner
 * panel, to bound its memory. */
enum {
    PANEL = 16,
    THIN_PANEL = 4,
    MOST_COLS_OF_PANEL = 1 << 16
};

/* From this many lines to each element of a line, most rows get their cheapest column. */
enum {
    TALL_RATIO = 4
};

/* Nanoseconds to fetch a cost. */
static const double WORK_ALONG_LINES = 0.4, WORK_ACROSS_LINES = 2;

static size_t index_of(const bjx_source *source, int32_t row, int32_t col) {
    return bjx_dense_index(source->data, source->transposed ? col : row,
                           source->transposed ? row : col);
}

static double cost_at(const bjx_source *source, int32_t row, int32_t col) {
    const bjx_matrix *matrix = source->data;
    size_t index = index_of(source, row, col);
    if (matrix->forbidden && matrix->forbidden[index])
        return INFINITY;
    double cost = bjx_double_at(matrix, index);
    return source->negated ? -cost : cost;
}

static double remainder_at(const bjx_source *source, int32_t row, int32_t col) {
    return bjx_remainder_at(source->data, index_of(source, row, col), source->negated);
}

void bjx_dense_source(const bjx_matrix *matrix, bjx_reading reading, bjx_source *source) {
    size_t lines = bjx_line_count(matrix);
    size_t length = bjx_line_length(matrix);
    /* Skippable rows may be the longer side, but many short rows are slower than a transpose. */
    bool along_lines = reading.keeps_rows ? !matrix->by_columns
                                          : lines <= (reading.may_skip ? TALL_RATIO : 1) * length;
    bool needs_conversion = matrix->dtype != BJX_FLOAT64 || reading.negate || matrix->forbidden;
    const bjx_fetch_kernels *kernels = BJX_SIMD_SELECT(bjx_fetch);
    bool is_integer = bjx_dtype_is_integer(matrix->dtype);
    /* With a field left out, GCC first clears the whole, which shows in a tiny problem's time. */
    *source = (bjx_source){
        .rows = (int32_t)(along_lines ? lines : length),
        .cols = (int32_t)(along_lines ? length : lines),
        .transposed = along_lines == matrix->by_columns,
        .negated = reading.negate,
        .is_integer = is_integer,
        .is_serial = false,
        .skip = NULL,
        .fetch = kernels->matrix,
        .panel = along_lines                  ? 1
                 : lines > MOST_COLS_OF_PANEL ? THIN_PANEL
                                              : PANEL,
        .work_per_cost = along_lines ? WORK_ALONG_LINES : WORK_ACROSS_LINES,
        .stored = along_lines ? matrix->values : NULL,
        .stored_pitch = bjx_line_stride(matrix) * bjx_dtype_size(matrix->dtype),
        .stored_cost_size = bjx_dtype_size(matrix->dtype),
        .lines = matrix->forbidden ? NULL : matrix->values,
        .is_in_place = along_lines && !needs_conversion,
        .find_least =
            !along_lines && lines >= TALL_RATIO * length ? kernels->least_across_lines : NULL,
        .cost_at = cost_at,
        .offsets = NULL,
        .entry_cols = NULL,
        .entry_costs = NULL,
        .remainder = is_integer ? remainder_at : NULL,
        .data = matrix,
    };
}
