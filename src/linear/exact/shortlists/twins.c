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

static uint64_t fingerprint(const bjx_source *source, int32_t row) {
    const char *costs = bjx_stored_row(source, row);
    bjx_random mixer = {0};
    for (int64_t k = 0; k < SAMPLED_COSTS; k++) {
        uint64_t bits = 0;
        memcpy(&bits, costs + k * source->cols / SAMPLED_COSTS * source->stored_cost_size,
               source->stored_cost_size);
        mixer.state = bjx_random_bits(&mixer) ^ bits;
    }
    return bjx_random_bits(&mixer);
}

static bool are_twins(const bjx_engine *engine, int32_t a, int32_t b) {
    const bjx_source *source = engine->source;
    return bjx_skip_cost(engine, a) == bjx_skip_cost(engine, b) &&
           memcmp(bjx_stored_row(source, a), bjx_stored_row(source, b),
                  source->cols * source->stored_cost_size) == 0;
}

bool bjx_find_twins(bjx_engine *engine) {
    if (!engine->source->is_as_stored)
        return false;
    /* A row is compared with one other at most, so that look-alikes cost one pass at worst. */
    size_t slots = 4 * (size_t)engine->rows;
    bjx_workspace *workspace = engine->solver->workspace;
    int32_t *first_in_slot = BJX_TAKE(workspace, slots, int32_t);
    int32_t *eldest = BJX_TAKE(workspace, engine->rows, int32_t);
    if (workspace->failed) {
        engine->outcome = BJX_NO_MEMORY;
        return false;
    }
    memset(first_in_slot, BJX_FREE, slots * sizeof *first_in_slot);
    int32_t distinct = 0;
    for (int32_t row = 0; row < engine->rows && bjx_is_running(engine); row++) {
        int32_t *first = &first_in_slot[fingerprint(engine->source, row) % slots];
        bool is_twin = *first != BJX_FREE && are_twins(engine, *first, row);
        eldest[row] = is_twin ? *first : row;
        *first = *first == BJX_FREE ? row : *first;
        distinct += !is_twin;
        bjx_count_work(engine, is_twin ? engine->scan_work : 100);
    }

    if (distinct == engine->rows || !bjx_is_running(engine))
        return false;
    engine->eldest_twin = eldest;
    return distinct < engine->rows / ROWS_PER_DISTINCT;
}
