/* Rows of a sparse matrix: compressed, with the shorter side as rows. */
#include "base/status.h"
#include "linear/source/source.h"

#include <math.h>
#include <string.h>

static size_t line_start(const bjx_matrix *matrix, size_t line) {
    return (size_t)bjx_sparse_index(matrix, matrix->offsets, line);
}

static double remainder_at(const bjx_source *source, int32_t row, int32_t position) {
    return ((const double *)source->data)[source->offsets[row] + position];
}

/* The arrays of a source while they are filled. Those that are NULL are not needed. */
typedef struct entries {
    int64_t *offsets;
    int32_t *cols;
    double *costs, *remainders;
} entries;

static void copy_entry(const bjx_matrix *matrix, size_t index, bool negate, int32_t col,
                       const entries *to, int64_t place) {
    to->cols[place] = col;
    if (to->remainders)
        to->remainders[place] = bjx_remainder_at(matrix, index, negate);
    double cost = bjx_double_at(matrix, index);
    bool is_forbidden = matrix->forbidden && matrix->forbidden[index];
    to->costs[place] = is_forbidden ? INFINITY : negate ? -cost : cost;
}

/* Costs that are converted in one go, as a dense row. */
enum {
    COSTS_PER_RUN = 1 << 20
};

/* `out` has room for `count` costs, padded as a row is. */
static void convert_costs(const bjx_matrix *matrix, size_t first, size_t count, bool negate,
                          double *out) {
    for (size_t end = first + count; first < end; first += COSTS_PER_RUN, out += COSTS_PER_RUN) {
        bjx_matrix run = {(const char *)matrix->values + first * bjx_dtype_size(matrix->dtype),
                          matrix->dtype, 1,
                          end - first < COSTS_PER_RUN ? end - first : COSTS_PER_RUN,
                          .forbidden = matrix->forbidden ? matrix->forbidden + first : NULL};
        bjx_source dense;
        bjx_dense_source(&run, (bjx_reading){.negate = negate, .keeps_rows = true}, &dense);
        dense.fetch(&dense, 0, 1, out, 0);
    }
}

static void copy_along_lines(const bjx_matrix *matrix, bool negate, const entries *to) {
    size_t lines = bjx_line_count(matrix);
    size_t first = line_start(matrix, 0);
    for (size_t line = 0; line <= lines; line++)
        to->offsets[line] = (int64_t)(line_start(matrix, line) - first);
    size_t count = (size_t)to->offsets[lines];
    if (to->costs)
        convert_costs(matrix, first, count, negate, to->costs);
    for (size_t k = 0; to->cols && k < count; k++)
        to->cols[k] = (int32_t)bjx_sparse_index(matrix, matrix->indices, first + k);
    for (size_t k = 0; to->remainders && k < count; k++)
        to->remainders[k] = bjx_remainder_at(matrix, first + k, negate);
}

/* A counting sort. `offsets` runs one row ahead, so that filling leaves it right. */
static void copy_across_lines(const bjx_matrix *matrix, bool negate, const entries *to) {
    size_t lines = bjx_line_count(matrix);
    size_t rows = bjx_line_length(matrix);
    memset(to->offsets, 0, (rows + 2) * sizeof *to->offsets);
    for (size_t k = line_start(matrix, 0); k < line_start(matrix, lines); k++)
        to->offsets[bjx_sparse_index(matrix, matrix->indices, k) + 2]++;
    for (size_t row = 0; row < rows; row++)
        to->offsets[row + 2] += to->offsets[row + 1];
    for (size_t line = 0; line < lines; line++) {
        for (size_t k = line_start(matrix, line); k < line_start(matrix, line + 1); k++) {
            int64_t row = bjx_sparse_index(matrix, matrix->indices, k);
            copy_entry(matrix, k, negate, (int32_t)line, to, to->offsets[row + 1]++);
        }
    }
}

static bool may_have_rounded_integers(const bjx_matrix *matrix, size_t first, size_t count) {
    if (matrix->dtype != BJX_INT64 && matrix->dtype != BJX_UINT64)
        return false;
    /* Shifted so, the integers that are surely exact have no high bits. */
    uint64_t shift = matrix->dtype == BJX_INT64 ? (uint64_t)1 << 52 : 0;
    uint64_t bits = 0;
    for (size_t k = first; k < first + count; k++)
        bits |= ((const uint64_t *)matrix->values)[k] + shift;
    return bits >> 53 != 0;
}

static bool ascends(bjx_row row) {
    int falls = 0;
    for (int32_t k = 1; k < row.count; k++)
        falls |= row.cols[k] <= row.cols[k - 1];
    return !falls;
}

/* `last_row` has room for every column. */
static bjx_error check_no_repeats(const bjx_source *source, int32_t *last_row, bjx_fault *fault) {
    memset(last_row, -1, source->cols * sizeof *last_row);
    for (int32_t i = 0; i < source->rows; i++) {
        bjx_row row = bjx_read_row(source, i, NULL);
        if (ascends(row))
            continue;
        for (int32_t k = 0; k < row.count; k++) {
            int32_t j = row.cols[k];
            int32_t their_row = source->transposed ? j : i;
            int32_t their_col = source->transposed ? i : j;
            if (last_row[j] == i)
                return bjx_invalid_at(fault, their_row, their_col,
                                      "the cost at row %d, column %d is stored twice; keep one",
                                      their_row, their_col);
            last_row[j] = i;
        }
    }
    return BJX_OK;
}

bjx_error bjx_sparse_source(const bjx_matrix *matrix, bjx_reading reading, bjx_workspace *workspace,
                            bjx_source *source, bjx_fault *fault) {
    size_t lines = bjx_line_count(matrix);
    size_t length = bjx_line_length(matrix);
    bool negate = reading.negate;
    bool along_lines = reading.keeps_rows ? !matrix->by_columns : lines <= length;
    size_t first = line_start(matrix, 0);
    size_t count = line_start(matrix, lines) - first;
    bool borrows = along_lines && count > 0;
    bool borrows_cols = borrows && matrix->index_type == BJX_INT32;
    bool borrows_costs = borrows && matrix->dtype == BJX_FLOAT64 && !negate && !matrix->forbidden;
    *source = (bjx_source){.rows = (int32_t)(along_lines ? lines : length),
                           .cols = (int32_t)(along_lines ? length : lines),
                           .transposed = along_lines == matrix->by_columns,
                           .negated = negate,
                           .is_integer = bjx_dtype_is_integer(matrix->dtype)};
    entries copy = {.offsets = BJX_TAKE(workspace, (size_t)source->rows + 2, int64_t)};
    copy.cols = borrows_cols ? NULL : BJX_TAKE(workspace, count, int32_t);
    copy.costs = borrows_costs ? NULL : BJX_TAKE(workspace, count + BJX_ROW_PADDING, double);
    if (may_have_rounded_integers(matrix, first, count))
        copy.remainders = BJX_TAKE(workspace, count, double);
    int32_t *last_row = BJX_TAKE(workspace, source->cols, int32_t);
    if (workspace->failed)
        return bjx_out_of_memory(fault);

    if (along_lines)
        copy_along_lines(matrix, negate, &copy);
    else
        copy_across_lines(matrix, negate, &copy);
    source->offsets = copy.offsets;
    source->entry_cols = borrows_cols ? (const int32_t *)matrix->indices + first : copy.cols;
    source->entry_costs = borrows_costs ? (const double *)matrix->values + first : copy.costs;
    source->remainder = copy.remainders ? remainder_at : NULL;
    source->data = copy.remainders;
    return check_no_repeats(source, last_row, fault);
}
