#include "linear/source/subproblem.h"

#include <math.h>

/* Nanoseconds to pick out a cost. */
static const double WORK_PER_COST = 0.5;

static void fetch(const bjx_source *source, int32_t first, int32_t count, double *buffer,
                  size_t pitch) {
    const bjx_subproblem *sub = source->data;
    for (int32_t row = first; row < first + count; row++, buffer += pitch) {
        const double *costs = bjx_read_row(sub->base, sub->base_rows[row], sub->buffer).costs;
        for (int32_t col = 0; col < source->cols; col++)
            buffer[col] = costs[sub->base_cols[col]];
        for (int32_t col = 0; row == 0 && sub->is_excluded && col < source->cols; col++)
            buffer[col] = sub->is_excluded[sub->base_cols[col]] ? INFINITY : buffer[col];
    }
}

static double cost_at(const bjx_source *source, int32_t row, int32_t col) {
    const bjx_subproblem *sub = source->data;
    if (row == 0 && sub->is_excluded && sub->is_excluded[sub->base_cols[col]])
        return INFINITY;
    return sub->base->cost_at(sub->base, sub->base_rows[row], sub->base_cols[col]);
}

static double remainder_at(const bjx_source *source, int32_t row, int32_t position) {
    const bjx_subproblem *sub = source->data;
    int32_t col = source->offsets ? source->entry_cols[source->offsets[row] + position] : position;
    row = sub->base_rows[row];
    return sub->base->remainder(sub->base, row,
                                bjx_position_of(sub->base, row, sub->base_cols[col]));
}

static bool copy_entries(bjx_subproblem *sub, bjx_workspace *workspace) {
    const bjx_source *base = sub->base;
    size_t room = 0;
    for (int32_t i = 0; i < sub->row_count; i++)
        room += (size_t)bjx_read_row(base, sub->base_rows[i], NULL).count;
    int64_t *offsets = BJX_TAKE(workspace, (size_t)sub->source.rows + 1, int64_t);
    int32_t *cols = BJX_TAKE(workspace, room, int32_t);
    double *costs = BJX_TAKE(workspace, room, double);
    if (workspace->failed)
        return false;
    int64_t count = offsets[0] = 0;
    for (int32_t i = 0; i < sub->source.rows; i++) {
        bjx_row row = bjx_read_row(base, sub->base_rows[i], NULL);
        for (int32_t k = 0; k < row.count; k++) {
            int32_t col = row.cols[k];
            cols[count] = sub->own_cols[col];
            costs[count] = row.costs[k];
            count += !sub->is_closed[col] && !(i == 0 && sub->is_excluded && sub->is_excluded[col]);
        }
        offsets[i + 1] = count;
    }
    sub->source.offsets = offsets;
    sub->source.entry_cols = cols;
    sub->source.entry_costs = costs;
    return true;
}

bool bjx_cut_subproblem(bjx_subproblem *sub, bjx_workspace *workspace) {
    const bjx_source *base = sub->base;
    sub->base_cols = BJX_TAKE(workspace, base->cols, int32_t);
    sub->own_cols = BJX_TAKE(workspace, base->cols, int32_t);
    sub->buffer = BJX_TAKE(workspace, bjx_row_pitch(base), double);
    if (workspace->failed)
        return false;
    int32_t cols = 0;
    for (int32_t col = 0; col < base->cols; col++) {
        sub->base_cols[cols] = col;
        sub->own_cols[col] = cols;
        cols += !sub->is_closed[col];
    }
    sub->source = (bjx_source){.rows = sub->row_count,
                               .cols = cols,
                               .is_integer = base->is_integer,
                               .is_serial = true, /* there is one buffer */
                               .fetch = fetch,
                               .panel = 1,
                               .cost_at = base->cost_at && !base->offsets ? cost_at : NULL,
                               .work_per_cost = base->work_per_cost + WORK_PER_COST,
                               .remainder = base->remainder ? remainder_at : NULL,
                               .data = sub};
    return !base->offsets || copy_entries(sub, workspace);
}
