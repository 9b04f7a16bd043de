/* Rows with the same costs share one shortlist, and a search visits only the first that it meets.
 */
#include "linear/exact/census.h"
#include "linear/exact/shortlists/engine.h"

#include <string.h>

/* With this many rows to each distinct one, searches may well beat an auction. */
enum {
    ROWS_PER_DISTINCT = 8
};

/* Rows that are not stored in one piece are copied, one for each set of twins. That spares slow
 * fetches later, and this limit keeps the memory linear. It is given up if the first rows all
 * differ. */
enum {
    MOST_COPIES = 256,
    COPIES_WITHOUT_TWIN = 48
};

static bool keep_copy(bjx_engine *engine, bjx_census *census, int32_t row) {
    double *copy = BJX_TAKE(engine->solver->workspace, bjx_row_pitch(engine->source), double);
    if (copy)
        census->costs[row] = memcpy(copy, census->costs[row], engine->cols * sizeof *copy);
    else
        engine->outcome = BJX_NO_MEMORY;
    return copy != NULL;
}

bool bjx_find_twins(bjx_engine *engine) {
    const bjx_source *source = engine->source;
    /* Without `cost_at`, rows are computed, and seldom alike. */
    if (source->offsets || !source->cost_at)
        return false;
    bjx_workspace *workspace = engine->solver->workspace;
    bool copies = !source->stored || !source->lines;
    bjx_census census = bjx_open_census(workspace, engine->rows, engine->rows, engine->cols,
                                        copies ? sizeof(double) : source->stored_cost_size);
    int32_t *eldest = BJX_TAKE(workspace, engine->rows, int32_t);
    if (workspace->failed) {
        engine->outcome = BJX_NO_MEMORY;
        return false;
    }
    int32_t distinct = 0;
    for (int32_t row = 0; row < engine->rows && bjx_is_running(engine); row++) {
        const void *costs = copies ? bjx_dense_row(engine, row) : bjx_stored_row(source, row);
        eldest[row] = bjx_find_eldest(&census, row, costs);
        distinct += eldest[row] == row;
        int32_t most_copies = distinct > row ? COPIES_WITHOUT_TWIN : MOST_COPIES;
        if (bjx_skip_cost(engine, eldest[row]) != bjx_skip_cost(engine, row) ||
            (copies && eldest[row] == row &&
             (distinct > most_copies || !keep_copy(engine, &census, row))))
            return false;
        bjx_count_work(engine, copies || eldest[row] != row ? engine->scan_work : 100);
    }
    if (distinct == engine->rows || !bjx_is_running(engine))
        return false;
    engine->eldest_twin = eldest;
    engine->twin_costs = copies ? census.costs : NULL;
    return distinct < engine->rows / ROWS_PER_DISTINCT;
}
