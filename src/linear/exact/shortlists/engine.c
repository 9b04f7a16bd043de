/* The outline of a large solve: a cheap start, shortest paths while they stay short, and an
 * auction first where they do not. */
#include "linear/exact/shortlists/engine.h"

#include <string.h>

/* What an auction usually takes for each row. Searches that would take more give way to it. */
enum {
    SCANS_IN_AUCTION = 6,
    BIDS_IN_AUCTION = 40,
    BIDS_IN_SPARSE_AUCTION = 16
};

/* An unbalanced auction has stranded columns to mend, while its searches end sooner. */
enum {
    UNBALANCED_SLOWDOWN = 3
};

/* Searching whole rows is cheaper than an auction, if the costs spread over few enough grains. */
enum {
    GRAINS_FOR_WHOLE_ROWS = 320
};

/* Searches get this share of an auction's work before whole rows and twins are considered. */
enum {
    AUCTIONS_PER_FIRST_TRY = 4
};

/* Exact bids, for each free row, if more than a share of the rows is free. */
enum {
    EXACT_BIDS = 6,
    ROWS_PER_FREE_FOR_BIDS = 32
};

/* In a balanced sparse problem, this many rows left by the exact bids foretell long searches,
 * though the first of them are short. */
enum {
    ROWS_PER_FREE_FOR_AUCTION = 13,
    LEAST_FREE_FOR_AUCTION = 64
};

/* The forecast of the searches' work follows about this many of the latest. The first ones can
 * be far dearer than the rest, so it waits for this many nanoseconds a row. */
enum {
    SEARCHES_IN_FORECAST = 16,
    WORK_BEFORE_FORECAST = 200
};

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
                           .price = solution->price};
    size_t words = bjx_round_up(engine->cols, 64) / 64;
    engine->row_of = BJX_TAKE(workspace, engine->cols, int32_t);
    engine->free_cols = BJX_TAKE(workspace, words, uint64_t);
    engine->by_row = BJX_TAKE(workspace, (size_t)engine->rows + 1, int32_t);
    engine->by_col = BJX_TAKE(workspace, bjx_row_pitch(source), double);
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

static void start_cold(bjx_engine *engine, bool may_decline) {
    memset(engine->col_of, BJX_FREE, engine->rows * sizeof *engine->col_of);
    memset(engine->price, 0, engine->cols * sizeof *engine->price);
    if (may_decline && !engine->source->find_least && bjx_has_tied_favourites(engine) &&
        bjx_is_running(engine)) {
        engine->outcome = BJX_DECLINED;
        return;
    }
    bjx_cancel_column_bias(engine);
    bjx_list_favourites(engine);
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

static void set_scales(bjx_engine *engine) {
    double mean_cost = bjx_mean_cost(engine);
    engine->tie_slack = BJX_TIE_SLACK * mean_cost;
    engine->largest_bid = bjx_largest_bid(mean_cost);
}

/* Rescans the settled rows that an unlisted column might tempt. */
static void renew_doubtful_lists(bjx_engine *engine) {
    for (int32_t row = 0; row < engine->rows && !engine->source->offsets; row++) {
        bjx_shortlist *list = bjx_list_of(engine, row);
        if (engine->col_of[row] != BJX_FREE &&
            bjx_own_net_cost(engine, row) > list->bound + engine->tie_slack)
            list->bound = -INFINITY;
    }
    bjx_scan_unlisted(engine);
}

/* A lower bound on the net costs that a row could have instead of its own. */
static double best_alternative(bjx_engine *engine, int32_t row) {
    bjx_choice choice = bjx_choose(engine, row);
    int32_t col = engine->col_of[row];
    bool holds_best = choice.best < INFINITY && engine->list_cols[choice.entry] == col;
    double other = holds_best ? choice.second : choice.best;
    double bound = bjx_list_of(engine, row)->bound;
    double skip = bjx_skip_cost(engine, row);
    bjx_count_work(engine, bjx_list_work(engine, row));
    if (col == BJX_SKIPPED) /* such a bound says only that the rest are no better */
        return bound == skip ? other : bjx_min(other, bound);
    return bjx_min(bjx_min(other, bound), skip);
}

/* Frees the rows that do not have their least net cost. Returns their mean excess over it. */
static double free_loose_rows(bjx_engine *engine) {
    renew_doubtful_lists(engine);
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
        /* Unlisted ties are worth a rescan for as long as most rows find a column. */
        if (entry < 0 && bound <= tied && left <= row / 4 + 8) {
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

static bool is_crowded(const bjx_engine *engine, int32_t left) {
    return bjx_is_balanced_and_sparse(engine) && left >= LEAST_FREE_FOR_AUCTION &&
           left > engine->rows / ROWS_PER_FREE_FOR_AUCTION;
}

/* False if the searches are heading for more than `budget` work. They grow longer as free columns
 * run out, so the forecast doubles the latest; and the fewer are left, the more they may overrun.
 */
static bool augment_free_rows(bjx_engine *engine, double budget) {
    int32_t left = bjx_count_free_rows(engine);
    if (budget < INFINITY && is_crowded(engine, left))
        return false;
    bjx_forget_searches(engine);
    double spent = 0;
    double latest = 0;
    for (int32_t row = 0; left > 0 && bjx_is_running(engine); row++) {
        if (engine->col_of[row] != BJX_FREE)
            continue;
        bool can_forecast = spent > (double)WORK_BEFORE_FORECAST * engine->rows;
        if ((can_forecast && 2 * latest * left > budget) ||
            spent > budget * (1 + (double)SEARCHES_IN_FORECAST / left))
            return false;
        int64_t before = engine->work;
        bjx_augment_from(engine, row);
        left--;
        spent += (double)(engine->work - before);
        latest += ((double)(engine->work - before) - latest) / SEARCHES_IN_FORECAST;
    }
    return true;
}

/* Settles every free row exactly, unless that would take more than `budget` work. */
static bool settle_rows(bjx_engine *engine, double budget) {
    int32_t left = choose_greedily(engine);
    if (left > engine->rows / ROWS_PER_FREE_FOR_BIDS)
        bjx_bid_exactly(engine, (int64_t)left * EXACT_BIDS);
    return augment_free_rows(engine, budget);
}

static double auction_work(const bjx_engine *engine) {
    double bid_work = (double)bjx_list_work(engine, bjx_sampled_row(engine, 0, 1));
    double bids = engine->source->offsets ? BIDS_IN_SPARSE_AUCTION : BIDS_IN_AUCTION;
    return (bjx_is_balanced(engine->source) ? 1 : UNBALANCED_SLOWDOWN) * engine->rows *
           (SCANS_IN_AUCTION * (double)engine->scan_work + bids * bid_work);
}

static bool suits_whole_rows(const bjx_engine *engine) {
    double grain = bjx_cost_grain(engine);
    return grain > 0 ? bjx_net_cost_spread(engine) <= GRAINS_FOR_WHOLE_ROWS * grain
                     : bjx_shortlist_depth(engine) <= engine->tie_slack;
}

static void match_rows(bjx_engine *engine, bool may_decline) {
    set_scales(engine);
    double looseness = free_loose_rows(engine);
    if (settle_rows(engine, auction_work(engine) / AUCTIONS_PER_FIRST_TRY))
        return;
    if (may_decline && suits_whole_rows(engine)) {
        engine->outcome = BJX_DECLINED;
        return;
    }
    if (bjx_find_twins(engine) ? settle_rows(engine, auction_work(engine))
                               : augment_free_rows(engine, auction_work(engine)))
        return;
    if (looseness == 0 && !engine->eldest_twin && bjx_restart_on_cheap_columns(engine) &&
        settle_rows(engine, auction_work(engine)))
        return;
    bjx_run_auction(engine, looseness);
    set_scales(engine);
    free_loose_rows(engine);
    settle_rows(engine, INFINITY);
}

static double measure_gap(bjx_engine *engine) {
    renew_doubtful_lists(engine);
    double gap = 0;
    for (int32_t row = 0; row < engine->rows && bjx_is_running(engine); row++)
        gap += bjx_row_gap(bjx_own_net_cost(engine, row), best_alternative(engine, row));
    return gap;
}

bjx_outcome bjx_run_engine(const bjx_source *source, const bjx_solver *solver, bool may_decline,
                           bjx_solution *solution) {
    bjx_engine state;
    bjx_engine *engine = &state;
    take_engine(engine, source, solver, solution);
    if (bjx_is_running(engine) && solution->is_warm)
        start_warm(engine);
    else if (bjx_is_running(engine))
        start_cold(engine, may_decline);
    bjx_scan_unlisted(engine);
    if (bjx_is_running(engine))
        match_rows(engine, may_decline);
    if (bjx_is_running(engine) && !bjx_is_balanced(source))
        bjx_rescue_stranded_columns(engine);
    if (bjx_is_running(engine))
        solution->gap = measure_gap(engine);
    return engine->outcome;
}
