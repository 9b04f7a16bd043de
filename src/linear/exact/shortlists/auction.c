/* Bidding. A free row takes its best column and lowers the price until its second best is better
 * by an increment, which makes the previous holder bid in turn. Phases of shrinking increments
 * bring prices close to optimal ones quickly; searches then make the answer exact. */
#include "linear/exact/shortlists/engine.h"

/* The first increment, as a share of the spread of net costs, and each one's ratio to the next. */
static const double FIRST_INCREMENT = 0.1, FIRST_SPARSE_INCREMENT = 0.2, INCREMENT_RATIO = 5;

/* The searches are short once the increment is this share of the shortlists' depth, or of the
 * costs' grain. A phase that rescans few rows is cheap enough to go finer. */
static const double LAST_OF_DEPTH = 0.01, LAST_OF_GRAIN = 0.1, LAST_OF_GRAIN_IF_CHEAP = 0.02;

/* Where ties leave the shortlists no depth, it ends at this share of the mean chosen cost, or,
 * if that is 0, of the first increment. */
static const double LAST_OF_COST = 1e-4;

/* A row trusts its shortlist until an unlisted column may be better by this many increments. Most
 * rescans would only confirm the list, but far more trust wastes bids. */
static const double TRUSTED_INCREMENTS = 4;

/* A first phase that takes this many bids a row has too small an increment, or cannot finish. */
enum {
    BIDS_BEFORE_RAISING = 20,
    SPARSE_BIDS_BEFORE_RAISING = 6,
    NEARLY_FINISHED = 3, /* times the rows to leave, which those few bids may well not reach */
    BIDS_AFTER_RAISING = 10,
    MOST_RAISES = 6
};

/* A phase leaves the square root of the rows, divided by this. */
static const double ROOT_PER_ROW_LEFT = 12;

/* Bids among ties are tried with at most one row in this many free, for this many bids a row. */
enum {
    ROWS_PER_FREE_AMONG_TIES = 3,
    BIDS_AMONG_TIES = 8
};

/* These only guarantee an end, with no overflow. */
static const double LARGEST_INCREMENT = BJX_SAFE_RANGE / 0x1p60;
enum {
    MOST_BIDS_PER_ROW = 400,
    MOST_PHASES = 40,
    MOST_LIFTS = 30
};

/* Bids overshoot by about this many increments. */
static const double STRANDED_INCREMENTS = 2;

/* A lift covers this share of the stranded columns' median depth. More would overshoot. */
enum {
    LIFTS_PER_DEPTH = 5
};

/* Exact bids may spend this share of a pass on rescans. */
enum {
    ROWS_PER_EXACT_RESCAN = 10
};

/* Bidders whose memory is fetched ahead of their turn. */
enum {
    LIST_AHEAD = 18,
    ENTRIES_AHEAD = 10,
    COLUMNS_AHEAD = 3
};

/* The prices and holders of fewer columns stay in the cache. */
enum {
    COLS_FOR_PREFETCHING = 1 << 18
};

/* When a round of bidding ends. */
typedef struct round_limits {
    int32_t rows_to_leave;
    int64_t bids, rescans;
} round_limits;

static bjx_ring gather_free_rows(const bjx_engine *engine) {
    bjx_ring queue = {.items = engine->by_row, .room = engine->rows + 1};
    for (int32_t row = 0; row < engine->rows; row++)
        bjx_enqueue_if(&queue, row, engine->col_of[row] == BJX_FREE);
    return queue;
}

BJX_PREFETCHER prefetch_columns(const bjx_engine *engine, int32_t row) {
    const bjx_shortlist *list = bjx_list_of(engine, row);
    for (int64_t entry = list->begin; entry < list->begin + list->count; entry++) {
        __builtin_prefetch(&engine->price[engine->list_cols[entry]]);
        __builtin_prefetch(&engine->row_of[engine->list_cols[entry]]);
    }
}

static int32_t next_bidder(const bjx_engine *engine, bjx_ring *queue) {
    if (queue->count > LIST_AHEAD)
        __builtin_prefetch(bjx_list_of(engine, bjx_ring_at(queue, LIST_AHEAD)));
    if (queue->count > ENTRIES_AHEAD)
        bjx_prefetch_list(engine, bjx_ring_at(queue, ENTRIES_AHEAD));
    if (queue->count > COLUMNS_AHEAD && engine->cols >= COLS_FOR_PREFETCHING)
        prefetch_columns(engine, bjx_ring_at(queue, COLUMNS_AHEAD));
    return bjx_dequeue(queue);
}

/* Returns the row that is outbid, or BJX_FREE. A row that cannot gain by bidding stays free. */
static int32_t place_bid(bjx_engine *engine, int32_t row, double increment) {
    const bjx_shortlist *list = bjx_list_of(engine, row);
    double skip = bjx_skip_cost(engine, row);
    double tied = bjx_max(increment / 2, engine->tie_slack);
    bjx_choice choice = bjx_choose(engine, row);
    if (bjx_min(choice.best, skip) > list->bound + bjx_max(TRUSTED_INCREMENTS * increment, tied)) {
        bjx_rescan(engine, row, tied);
        choice = bjx_choose(engine, row);
    }
    if (bjx_min(choice.best, skip) > BJX_SAFE_RANGE)
        return BJX_FREE;
    if (skip <= choice.best) {
        bjx_pair(engine, row, BJX_SKIPPED, skip);
        return BJX_FREE;
    }

    double lead = bjx_min(bjx_min(choice.second, list->bound), skip) - choice.best;
    bool is_tied = increment == 0 ? lead <= tied : list->bound - choice.best <= tied;
    if (is_tied) {
        int64_t entry = bjx_find_free_entry(engine, row, choice.best + tied);
        if (entry < 0 && increment == 0)
            return BJX_FREE;
        choice.entry = entry < 0 ? choice.entry : entry;
        lead = 0;
    }
    int32_t col = engine->list_cols[choice.entry];
    int32_t outbid = engine->row_of[col];
    engine->price[col] -= bjx_min(lead, bjx_max(engine->largest_bid, 16 * increment)) + increment;
    engine->col_of[outbid == BJX_FREE ? row : outbid] = BJX_FREE; /* spares a branch */
    bjx_pair(engine, row, col, engine->list_costs[choice.entry]);
    return outbid;
}

/* Returns how many rows were still bidding at the end. */
static int32_t bid(bjx_engine *engine, double increment, round_limits limits) {
    bjx_ring queue = gather_free_rows(engine);
    int64_t earlier_rescans = engine->rescans;
    while (queue.count > limits.rows_to_leave && limits.bids-- > 0 &&
           engine->rescans - earlier_rescans < limits.rescans && bjx_is_running(engine)) {
        int32_t row = next_bidder(engine, &queue);
        int32_t outbid = place_bid(engine, row, increment);
        bjx_enqueue_if(&queue, outbid, outbid != BJX_FREE);
        bjx_count_work(engine, bjx_list_work(engine, row));
    }
    return queue.count;
}

void bjx_bid_exactly(bjx_engine *engine, int64_t bids) {
    bid(engine, 0, (round_limits){0, bids, engine->rows / ROWS_PER_EXACT_RESCAN + 1});
}

/* What one phase passes on to the next. */
typedef struct auction {
    double increment, first_increment;
    /* The last few rows of a phase take most of its bids, and the next does as well without. */
    int32_t rows_to_leave;
} auction;

static int32_t bid_for(bjx_engine *engine, auction state, int64_t bids_per_row) {
    return bid(engine, state.increment,
               (round_limits){state.rows_to_leave, bids_per_row * engine->rows, INT64_MAX});
}

/* Raises the increment until the phase ends. Rows that go on bidding all the same have too few
 * columns between them, or only stand-ins for the rest: every phase then leaves as many. */
static void run_first_phase(bjx_engine *engine, auction *state) {
    bool is_sparse = bjx_is_balanced_and_sparse(engine);
    int first_bids = is_sparse ? SPARSE_BIDS_BEFORE_RAISING : BIDS_BEFORE_RAISING;
    int32_t earlier_left = engine->rows + 1;
    for (int raises = 0; bjx_is_running(engine); raises++) {
        int32_t left = bid_for(engine, *state, raises ? BIDS_AFTER_RAISING : first_bids);
        if (left <= (is_sparse && !raises ? NEARLY_FINISHED : 1) * state->rows_to_leave)
            return;
        if (left == earlier_left || raises == MOST_RAISES) {
            state->increment = state->first_increment;
            state->rows_to_leave += left;
            return;
        }
        earlier_left = left;
        state->increment = bjx_min(state->increment * (4 << raises), LARGEST_INCREMENT);
    }
}

/* Raises all the prices, though none above 0, and frees the rows that this upsets. */
static void lift_prices(bjx_engine *engine, double rise) {
    bjx_lower_bounds(engine, rise);
    for (int32_t col = 0; col < engine->cols; col++) {
        if (engine->price[col] + rise > 0 && engine->row_of[col] != BJX_FREE)
            bjx_unpair(engine, engine->row_of[col]);
        engine->price[col] = bjx_min(engine->price[col] + rise, 0);
    }
    for (int32_t row = 0; row < engine->rows; row++)
        if (engine->col_of[row] == BJX_SKIPPED)
            bjx_unpair(engine, row);
    bjx_count_work(engine, 4 * (int64_t)engine->cols);
}

/* In an unbalanced problem, bids overshoot and strand free columns below a price of 0. Lifting all
 * the prices draws rows back to them. False if too few are stranded to bother. */
static bool lift_stranded_columns(bjx_engine *engine, auction state) {
    double shallow = STRANDED_INCREMENTS * state.increment;
    int32_t stranded = 0;
    for (int32_t col = 0; col < engine->cols; col++)
        if (engine->row_of[col] == BJX_FREE && engine->price[col] < -shallow)
            engine->by_col[stranded++] = -engine->price[col];
    if (stranded <= 2 * (state.rows_to_leave + 1))
        return false;
    double depth = bjx_sort_for_median(engine->by_col, stranded);
    lift_prices(engine, bjx_max(shallow, depth / LIFTS_PER_DEPTH));
    return true;
}

static bool finish_phase(bjx_engine *engine, auction state) {
    for (int lifts = 0; bid_for(engine, state, MOST_BIDS_PER_ROW) <= state.rows_to_leave; lifts++) {
        if (bjx_is_balanced(engine->source) || lifts == MOST_LIFTS ||
            !lift_stranded_columns(engine, state)) {
            bjx_centre_prices(engine);
            return bjx_is_running(engine);
        }
    }
    return false;
}

/* Bids blur the ties between costs, and searches crawl among blurred ties. So where there are
 * many, the last phase ends by restoring them. */
static bool ends_auction(bjx_engine *engine, auction state, bool was_cheap) {
    double increment = state.increment;
    double grain = bjx_cost_grain(engine);
    if (increment <= grain * (was_cheap ? LAST_OF_GRAIN_IF_CHEAP : LAST_OF_GRAIN)) {
        bjx_round_prices(engine, grain);
        return true;
    }
    if (increment < LAST_OF_DEPTH * bjx_shortlist_depth(engine) && increment > grain)
        return true;
    double mean_cost = bjx_mean_cost(engine);
    if (increment < LAST_OF_COST * (mean_cost > 0 ? mean_cost : state.first_increment) &&
        increment > 100 * grain) {
        bjx_sharpen_prices(engine);
        return true;
    }
    return false;
}

/* Where few rows are free among heavy ties, the prices may be right already, and the rows need only
 * find their way. Bids too small to change the order of the costs do that, or soon fail. */
static bool bid_among_ties(bjx_engine *engine, int32_t rows_to_leave) {
    double grain = bjx_cost_grain(engine);
    if (grain == 0 || bjx_shortlist_depth(engine) > engine->tie_slack ||
        bjx_count_free_rows(engine) > engine->rows / ROWS_PER_FREE_AMONG_TIES)
        return false;
    auction state = {.increment = LAST_OF_GRAIN / 2 * grain, .rows_to_leave = rows_to_leave};
    if (bid_for(engine, state, BIDS_AMONG_TIES) > rows_to_leave)
        return false;
    bjx_round_prices(engine, grain);
    return true;
}

void bjx_run_auction(bjx_engine *engine, double increment) {
    int32_t rows_to_leave = (int32_t)(sqrt(engine->rows) / ROOT_PER_ROW_LEFT);
    if (increment == 0 && bid_among_ties(engine, rows_to_leave))
        return;
    if (increment == 0)
        increment =
            (bjx_is_balanced_and_sparse(engine) ? FIRST_SPARSE_INCREMENT : FIRST_INCREMENT) *
            bjx_net_cost_spread(engine);
    increment = bjx_min(increment, LARGEST_INCREMENT);
    auction state = {increment, increment, rows_to_leave};
    for (int phase = 0; phase < MOST_PHASES && state.increment > 0; phase++) {
        int64_t earlier_rescans = engine->rescans;
        for (int32_t row = 0; row < engine->rows; row++)
            bjx_unpair(engine, row);
        if (phase == 0)
            run_first_phase(engine, &state);
        if (!finish_phase(engine, state))
            return;
        bool was_cheap = engine->rescans - earlier_rescans < engine->rows / 4;
        if (ends_auction(engine, state, was_cheap))
            return;
        if (!bjx_is_balanced(engine->source)) /* takes back the overshoot before it strands any */
            lift_prices(engine, STRANDED_INCREMENTS * state.increment);
        state.increment /= INCREMENT_RATIO;
    }
}
