/* Another source's rows, rewritten: dense ones as they are fetched, sparse ones at once. */
#include "linear/source/source.h"

/* Nanoseconds to rewrite a cost. */
static const double WORK_PER_COST = 1;

static void fetch(const bjx_source *source, int32_t first, int32_t count, double *buffer,
                  size_t pitch) {
    const bjx_derived_source *derived = source->data;
    derived->base->fetch(derived->base, first, count, buffer, pitch);
    for (int32_t row = first; row < first + count; row++, buffer += pitch)
        derived->rewrite(derived->context, row, (bjx_row){buffer, NULL, source->cols}, buffer);
}

static double remainder_at(const bjx_source *source, int32_t row, int32_t position) {
    const bjx_source *base = ((const bjx_derived_source *)source->data)->base;
    return base->remainder(base, row, position);
}

bool bjx_derive_source(bjx_derived_source *derived, bjx_workspace *workspace) {
    const bjx_source *base = derived->base;
    bjx_source *source = &derived->source;
    *source = *base;
    source->data = derived;
    source->is_in_place = false;
    source->lines = NULL;
    source->cost_at = NULL;
    source->find_least = NULL;
    source->remainder = base->remainder ? remainder_at : NULL;
    if (!base->offsets) {
        source->fetch = fetch;
        source->work_per_cost += WORK_PER_COST;
        return true;
    }
    double *costs = BJX_TAKE(workspace, base->offsets[base->rows], double);
    if (workspace->failed)
        return false;
    for (int32_t row = 0; row < base->rows; row++)
        derived->rewrite(derived->context, row, bjx_read_row(base, row, NULL),
                         costs + base->offsets[row]);
    source->entry_costs = costs;
    return true;
}
