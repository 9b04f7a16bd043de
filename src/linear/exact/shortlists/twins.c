/* Rows with the same costs, as categories make them: age, grade, machine type. Twins share one
 * shortlist, and a search visits only the first that it meets. */
#include "linear/exact/shortlists/engine.h"

#include <string.h>

/* Costs in a row's fingerprint. Too few leave twins undiscovered behind a look-alike. */
enum {
    SAMPLED_COSTS = 24
};

/* With this many rows to each distinct one, searches may well beat an auction. */
enum {
    ROWS_PER_DISTINCT = 8
};

/* Rows that are not stored in one piece are copied, one for each set of twins. That spares slow
 * fetches later, and this limit keeps the memory linear. */
enum {
    MOST_COPIES = 256
};

typedef struct census {
    bjx_engine *engine;
    size_t cost_size;
    size_t slot_count;
    int32_t *first_in_slot;
    const double **copies; /* by row, unless the rows are stored */
} census;

static uint64_t fingerprint(const census *c, const char *costs) {
    bjx_random mixer = {0};
    for (int64_t k = 0; k < SAMPLED_COSTS; k++) {
        uint64_t bits = 0;
        memcpy(&bits, costs + k * c->engine->cols / SAMPLED_COSTS * c->cost_size, c->cost_size);
        mixer.state = bjx_random_bits(&mixer) ^ bits;
    }
    return bjx_random_bits(&mixer);
}

/* A row is compared with one other at most, so that look-alikes cost one pass at worst. */
static int32_t find_eldest(const census *c, int32_t row, const void *costs) {
    const bjx_engine *engine = c->engine;
    int32_t *first = &c->first_in_slot[fingerprint(c, costs) % c->slot_count];
    if (*first == BJX_FREE)
        return *first = row;
    const void *other = c->copies ? c->copies[*first] : bjx_stored_row(engine->source, *first);
    bool is_twin = bjx_skip_cost(engine, *first) == bjx_skip_cost(engine, row) &&
                   memcmp(other, costs, engine->cols * c->cost_size) == 0;
    return is_twin ? *first : row;
}

static bool keep_copy(const census *c, int32_t row, const void *costs) {
    double *copy = BJX_TAKE(c->engine->solver->workspace, bjx_row_pitch(c->engine->source), double);
    if (copy)
        c->copies[row] = memcpy(copy, costs, c->engine->cols * sizeof *copy);
    else
        c->engine->outcome = BJX_NO_MEMORY;
    return copy != NULL;
}

bool bjx_find_twins(bjx_engine *engine) {
    const bjx_source *source = engine->source;
    /* Without `cost_at`, rows are computed, and seldom alike. */
    if (source->offsets || !source->cost_at)
        return false;
    bjx_workspace *workspace = engine->solver->workspace;
    census c = {.engine = engine,
                .cost_size = source->is_as_stored ? source->stored_cost_size : sizeof(double),
                .slot_count = 4 * (size_t)engine->rows};
    c.first_in_slot = BJX_TAKE(workspace, c.slot_count, int32_t);
    c.copies = source->is_as_stored ? NULL : BJX_TAKE(workspace, engine->rows, const double *);
    int32_t *eldest = BJX_TAKE(workspace, engine->rows, int32_t);
    if (workspace->failed) {
        engine->outcome = BJX_NO_MEMORY;
        return false;
    }
    memset(c.first_in_slot, BJX_FREE, c.slot_count * sizeof *c.first_in_slot);
    int32_t distinct = 0;
    for (int32_t row = 0; row < engine->rows && bjx_is_running(engine); row++) {
        const void *costs = c.copies ? bjx_dense_row(engine, row) : bjx_stored_row(source, row);
        eldest[row] = find_eldest(&c, row, costs);
        distinct += eldest[row] == row;
        if (c.copies && eldest[row] == row &&
            (distinct > MOST_COPIES || !keep_copy(&c, row, costs)))
            return false;
        bjx_count_work(engine, c.copies || eldest[row] != row ? engine->scan_work : 100);
    }
    if (distinct == engine->rows || !bjx_is_running(engine))
        return false;
    engine->eldest_twin = eldest;
    engine->twin_costs = c.copies;
    return distinct < engine->rows / ROWS_PER_DISTINCT;
}
