/* The outline of a large solve: a cheap start, shortest paths while they stay short, and an
 * auction first where they do not. */
#include "linear/exact/engine.h"

#include <string.h>

static void take_engine(bjx_engine *engine, const bjx_source *source, const bjx_solver *solver,
                        const bjx_solution *solution) {
    bjx_workspace *workspace = solver->workspace;
    *engine = (bjx_engine){.source = source,
                           .solver = solver,
                           .kernels = BJX_SIMD_SELECT(bjx_scan),
                           .rows = source->rows,
                           .cols = source->cols,
                           .col_of = solution->col_of,
                           .paid = solution->paid,
                           .price = solution->price,
                           .likely_next = BJX_FREE};
    size_t words = bjx_round_up(engine->cols, 64) / 64;
    engine->row_of = BJX_TAKE(workspace, engine->cols, int32_t);
    engine->free_cols = BJX_TAKE(workspace, words, uint64_t);
    engine->queue = BJX_TAKE(workspace, (size_t)engine->rows + 1, int32_t);
    engine->sample = BJX_TAKE(workspace, engine->cols, double);
    engine->search = bjx_take_search(engine);
    bjx_take_shortlists(engine);
    if (workspace->failed) {
        engine->outcome = BJX_NO_MEMORY;
        return;
    }
    memset(engine->row_of, BJX_FREE, engine->cols * sizeof *engine->row_of);
    memset(engine->free_cols, 0xff, words * sizeof *engine->free_cols);
    engine->free_cols[words - 1] >>= words * 64 - engine->cols;
}

static void start_cold(bjx_engine *engine) {
    memset(engine->col_of, BJX_FREE, engine->rows * sizeof *engine->col_of);
    memset(engine->price, 0, engine->cols * sizeof *engine->price);
    bjx_cancel_column_bias(engine);
}

/* The guessed pairs' costs may have changed, or be forbidden now. */
static void start_warm(bjx_engine *engine) {
    for (int32_t row = 0; row < engine->rows; row++) {
        int32_t col = engine->col_of[row];
        engine->col_of[row] = BJX_FREE;
        if (col < 0 || !bjx_is_running(engine))
            continue;
        double cost = bjx_read_cost(engine->source, row, col, engine->scanners[0].rows);
        if (fabs(cost) < BJX_SAFE_RANGE)
            bjx_pair(engine, row, col, cost);
        bjx_count_work(engine, engine->source->cost_at ? 100 : engine->scan_work);
    }
    bjx_centre_prices(engine);
}

/* Sets what depends on the size of the costs: those chosen, or the best where none is. */
static void set_scales(bjx_engine *engine) {
    double magnitudes = 0;
    int32_t count = 0;
    for (int32_t row = 0; row < engine->rows; row += engine->rows / 64 + 1, count++) {
        if (engine->col_of[row] >= 0) {
            magnitudes += fabs(engine->paid[row]);
        } else {
            bjx_choice choice = bjx_choose(engine, row);
            if (choice.best < bjx_min(bjx_skip_cost(engine, row), BJX_SAFE_RANGE))
                magnitudes += fabs(engine->list_costs[choice.entry]);
        }
    }
    engine->tie_slack = BJX_TIE_SLACK * bjx_min(magnitudes, BJX_SAFE_RANGE) / count;
    engine->largest_bid = bjx_largest_bid(magnitudes, count);
}

static bool is_past_bound(const bjx_engine *engine, int32_t row) {
    return bjx_own_net_cost(engine, row) > bjx_list_of(engine, row)->bound + engine->tie_slack;
}

/* The least net cost that a row could have instead of its own, or a lower bound on it that is
 * within the tie slack of its own. */
static double best_alternative(bjx_engine *engine, int32_t row) {
    if (is_past_bound(engine, row)) {
        if (row + 1 < engine->rows && engine->col_of[row + 1] != BJX_FREE &&
            is_past_bound(engine, row + 1))
            engine->likely_next = row + 1;
        bjx_rescan(engine, row, engine->tie_slack * P(35, 0));
    }
    bjx_choice choice = bjx_choose(engine, row);
    int32_t col = engine->col_of[row];
    bool holds_best = choice.best < INFINITY && engine->list_cols[choice.entry] == col;
    double other = holds_best ? choice.second : choice.best;
    double bound = bjx_list_of(engine, row)->bound;
    double skip = bjx_skip_cost(engine, row);
    bjx_count_work(engine, bjx_list_work(engine, row));
    if (col == BJX_SKIPPED)
        return bound == skip ? other : bjx_min(other, bound);
    return bjx_min(bjx_min(other, bound), skip);
}

/* Frees the rows that do not have their least net cost. Returns their mean excess over it. */
static double free_loose_rows(bjx_engine *engine) {
    double excesses = 0;
    for (int32_t row = 0; row < engine->rows && bjx_is_running(engine); row++) {
        if (engine->col_of[row] == BJX_FREE)
            continue;
        double excess = bjx_own_net_cost(engine, row) - best_alternative(engine, row);
        if (excess > engine->tie_slack) {
            bjx_unpair(engine, row);
            excesses += excess;
        }
    }
    return excesses / engine->rows;
}

/* Gives each free row a free column of least net cost, if it has one. Returns the rows left. */
static int32_t choose_greedily(bjx_engine *engine) {
    int32_t left = 0;
    for (int32_t row = 0; row < engine->rows && bjx_is_running(engine); row++) {
        if (engine->col_of[row] != BJX_FREE)
            continue;
        bjx_choice choice = bjx_choose(engine, row);
        double bound = bjx_list_of(engine, row)->bound;
        double skip = bjx_skip_cost(engine, row);
        double tied = bjx_min(bjx_min(choice.best, bound) + engine->tie_slack, BJX_SAFE_RANGE);
        int64_t entry = choice.entry;
        if (skip <= tied) {
            bjx_pair(engine, row, BJX_SKIPPED, skip);
            continue;
        }
        if (choice.best > tied || engine->row_of[engine->list_cols[entry]] != BJX_FREE)
            entry = choice.second <= tied ? bjx_find_free_entry(engine, row, tied) : -1;
        if (entry < 0 && bound <= tied && left <= row * P(16, 0.25) + 8) {
            bjx_rescan(engine, row, engine->tie_slack);
            entry = bjx_find_free_entry(engine, row, tied);
        }
        if (entry >= 0)
            bjx_pair(engine, row, engine->list_cols[entry], engine->list_costs[entry]);
        left += entry < 0;
        bjx_count_work(engine, bjx_list_work(engine, row));
    }
    return left;
}

/* False if the searches are heading for more than `budget` work. They grow longer as free columns
 * run out, so the forecast weighs the latest most. */
static bool augment_free_rows(bjx_engine *engine, double budget) {
    int32_t left = 0;
    for (int32_t row = 0; row < engine->rows; row++)
        left += engine->col_of[row] == BJX_FREE;
    bjx_forget_searches(engine);
    int64_t started = engine->work;
    double recent = 0;
    TRACE("augment %d", left);
    for (int32_t row = 0; left > 0 && bjx_is_running(engine); row++) {
        if (engine->col_of[row] != BJX_FREE)
            continue;
        int64_t before = engine->work;
        bjx_augment_from(engine, row);
        left--;
        recent += ((double)(engine->work - before) - recent) / 16;
        if (left > 0 && ((recent * left * P(17, 2) > budget &&
                          (double)(engine->work - started) > budget * P(33, 0)) ||
                         (double)(engine->work - started) > budget * (1 + 16.0 / left))) {
            TRACE("gave up at %d", left);
            return false;
        }
    }
    return true;
}

static double auction_work(const bjx_engine *engine) {
    double rows = engine->rows;
    double list_work =
        engine->source->offsets ? 16 + engine->source->offsets[engine->rows] / rows : 32;
    return rows * (P(18, 6) * (double)engine->scan_work + P(19, 40) * list_work);
}

static bool finish(bjx_engine *engine, double budget) {
    int32_t left = choose_greedily(engine);
    TRACE("greedy left %d", left);
    if (left > engine->rows / P(20, 32))
        bjx_bid_exactly(engine, (int64_t)left * P(21, 6));
    return augment_free_rows(engine, budget);
}

static double measure_gap(bjx_engine *engine) {
    double gap = 0;
    for (int32_t row = 0; row < engine->rows && bjx_is_running(engine); row++)
        gap += bjx_row_gap(bjx_own_net_cost(engine, row), best_alternative(engine, row));
    return gap;
}

bjx_outcome bjx_run_engine(const bjx_source *source, const bjx_solver *solver,
                           bjx_solution *solution) {
    bjx_engine state;
    bjx_engine *engine = &state;
    take_engine(engine, source, solver, solution);
    if (!bjx_is_running(engine))
        return engine->outcome;
    TRACE("start");
    if (solution->is_warm)
        start_warm(engine);
    else
        start_cold(engine);
    bjx_scan_unlisted(engine);
    set_scales(engine);
    TRACE("scanned");
    double looseness = free_loose_rows(engine);
    if (!finish(engine, auction_work(engine)) &&
        !(bjx_find_twins(engine) && finish(engine, auction_work(engine)))) {
        bjx_run_auction(engine, looseness * P(22, 1));
        set_scales(engine);
        free_loose_rows(engine);
        TRACE("freed");
        finish(engine, INFINITY);
    }
    TRACE("augmented");
    if (!bjx_is_balanced(source))
        bjx_rescue_stranded_columns(engine);
    solution->gap = measure_gap(engine);
    TRACE("done gap %g", solution->gap);
    return engine->outcome;
}
