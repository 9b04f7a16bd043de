#include "linear/answer.h"

#include "base/status.h"

#include <math.h>
#include <string.h>

size_t bjx_assignment_bytes(size_t rows, size_t cols) {
    return sizeof(int64_t) * (2 * (rows < cols ? rows : cols) + 3 * (rows + cols));
}

void bjx_assignment_place(bjx_assignment *result, size_t rows, size_t cols, void *block) {
    size_t pairs = rows < cols ? rows : cols;
    result->u = block;
    result->v = result->u + rows;
    result->rows = (int64_t *)block + rows + cols;
    result->cols = result->rows + pairs;
    result->unmatched_rows = result->cols + pairs;
    result->unmatched_cols = result->unmatched_rows + rows;
    result->competing_rows = result->unmatched_cols + cols;
    result->competing_cols = result->competing_rows + rows;
}

/* `scale` is a power of two. */
static double sum_floats(const bjx_source *source, const bjx_solution *solution, double scale) {
    bjx_sum sum = {0};
    for (int32_t row = 0; row < source->rows; row++)
        bjx_add(&sum, solution->col_of[row] >= 0 ? solution->paid[row] * scale : 0);
    return bjx_sum_value(sum);
}

static bjx_int128 sum_integers(const bjx_source *source, const bjx_solution *solution) {
    bjx_int128 sum = 0;
    for (int32_t row = 0; row < source->rows; row++) {
        int32_t col = solution->col_of[row];
        double cost = col >= 0 ? solution->paid[row] : 0;
        if (fabs(cost) < BJX_ROUNDED_INTEGERS)
            sum += (int64_t)cost;
        else
            sum += (bjx_int128)cost +
                   (int64_t)bjx_remainder(source, row, bjx_position_of(source, row, col), cost);
    }
    return sum;
}

static void write_total(const bjx_source *source, const bjx_solution *solution, bjx_total *total) {
    if (source->is_integer) {
        bjx_int128 sum = sum_integers(source, solution);
        *total = bjx_integer_total(source->negated ? -sum : sum);
        return;
    }
    double sum = sum_floats(source, solution, 1);
    if (!isfinite(sum)) /* perhaps only on the way */
        sum = sum_floats(source, solution, 0x1p-32) * 0x1p32;
    *total = (bjx_total){.value = source->negated ? 0 - sum : sum};
}

static void write_duals(const bjx_source *source, const bjx_solution *solution, bool has_duals,
                        double *row_duals, double *col_duals) {
    double sign = source->negated ? -1 : 1;
    for (int32_t row = 0; row_duals && row < source->rows; row++) {
        int32_t col = solution->col_of[row];
        double skip = source->skip && source->skip[row] < INFINITY ? source->skip[row] : 0;
        row_duals[row] =
            has_duals && col >= 0 ? sign * (solution->paid[row] - solution->price[col] - skip) : 0;
    }
    for (int32_t col = 0; col_duals && col < source->cols; col++)
        col_duals[col] = has_duals ? sign * solution->price[col] + 0 : 0;
}

static void list_unmatched(const int32_t *partner, size_t count, int64_t *out) {
    for (size_t k = 0, found = 0; out && k < count; k++) {
        out[found] = (int64_t)k;
        found += partner[k] < 0;
    }
}

bjx_error bjx_write_answer(const bjx_source *source, const bjx_solution *solution, bool has_duals,
                           bjx_workspace *workspace, bjx_assignment *result) {
    /* The row of column j is at j + 2, after two places that take the rows without one. */
    int32_t *row_of = BJX_TAKE(workspace, (size_t)source->cols + 2, int32_t);
    if (workspace->failed)
        return bjx_out_of_memory(&result->fault);
    row_of -= BJX_SKIPPED;
    memset(row_of, BJX_FREE, source->cols * sizeof *row_of);
    size_t pair_count = 0;
    for (int32_t row = 0; row < source->rows; row++) {
        row_of[solution->col_of[row]] = row;
        pair_count += solution->col_of[row] >= 0;
    }

    bool flips = source->transposed;
    const int32_t *col_by_row = flips ? row_of : solution->col_of;
    result->row_count = (size_t)(flips ? source->cols : source->rows);
    result->col_count = (size_t)(flips ? source->rows : source->cols);
    result->pair_count = pair_count;
    result->competing_row_count = result->competing_col_count = 0;
    for (size_t row = 0, pair = 0; pair < pair_count; row++) {
        result->rows[pair] = (int64_t)row;
        result->cols[pair] = col_by_row[row];
        pair += col_by_row[row] >= 0;
    }
    if (pair_count < result->row_count)
        list_unmatched(col_by_row, result->row_count, result->unmatched_rows);
    if (pair_count < result->col_count)
        list_unmatched(flips ? solution->col_of : row_of, result->col_count,
                       result->unmatched_cols);
    write_duals(source, solution, has_duals, flips ? result->v : result->u,
                flips ? result->u : result->v);
    write_total(source, solution, &result->total);
    return BJX_OK;
}

bool bjx_read_warm_start(const bjx_source *source, const bjx_assignment *earlier,
                         bjx_workspace *workspace, bjx_solution *solution) {
    bool flips = source->transposed;
    const double *duals = flips ? earlier->u : earlier->v;
    size_t dual_count = flips ? earlier->row_count : earlier->col_count;
    if (!duals || earlier->pair_count == 0 || !earlier->rows || !earlier->cols)
        return true;
    bool *is_taken = BJX_TAKE(workspace, source->cols, bool);
    if (workspace->failed)
        return false;

    double highest = -INFINITY;
    for (int32_t col = 0; col < source->cols; col++) {
        double dual =
            (size_t)col < dual_count && fabs(duals[col]) < BJX_SAFE_RANGE / 2 ? duals[col] : 0;
        solution->price[col] = source->negated ? -dual : dual;
        highest = bjx_max(highest, solution->price[col]);
        is_taken[col] = false;
    }
    for (int32_t col = 0; col < source->cols && !bjx_is_balanced(source); col++)
        solution->price[col] -= highest;

    memset(solution->col_of, BJX_FREE, source->rows * sizeof *solution->col_of);
    for (size_t pair = 0; pair < earlier->pair_count; pair++) {
        int64_t row = (flips ? earlier->cols : earlier->rows)[pair];
        int64_t col = (flips ? earlier->rows : earlier->cols)[pair];
        if (row >= 0 && row < source->rows && col >= 0 && col < source->cols && !is_taken[col]) {
            solution->col_of[row] = (int32_t)col;
            is_taken[col] = true;
        }
    }
    solution->is_warm = true;
    return true;
}
