/* Bidding. A free row takes its best column and lowers the price until its second best is better
 * by an increment, which makes the previous holder bid in turn. Phases of shrinking increments
 * bring prices close to optimal ones quickly; searches then make the answer exact. */
#include "linear/exact/engine.h"

#include <stdlib.h>

#define FIRST_INCREMENT P(0, 0.1)
#define INCREMENT_RATIO P(1, 5)
#define LAST_INCREMENT P(2, 0.01)
#define UNFINISHED_SHARE P(3, 0.002)
#define BIDS_BEFORE_RAISING P(4, 12)
#define MOST_BIDS_PER_ROW 400
enum {
    MOST_PHASES = 40,
    SAMPLED_ROWS = 32
};

/* The free rows, as a ring in engine->queue. */
typedef struct bidders {
    int32_t *rows;
    int32_t room, head, count;
} bidders;

static int32_t place_in(const bidders *queue, int32_t position) {
    int32_t place = queue->head + position;
    return place < queue->room ? place : place - queue->room;
}

static bidders gather_free_rows(const bjx_engine *engine) {
    bidders queue = {.rows = engine->queue, .room = engine->rows + 1};
    for (int32_t row = 0; row < engine->rows; row++) {
        queue.rows[queue.count] = row;
        queue.count += engine->col_of[row] == BJX_FREE;
    }
    return queue;
}

static void prefetch_bidders(const bjx_engine *engine, const bidders *queue) {
    if (queue->count <= 8)
        return;
    __builtin_prefetch(&engine->lists[queue->rows[place_in(queue, 8)]]);
    int64_t begin = engine->lists[queue->rows[place_in(queue, 4)]].begin;
    __builtin_prefetch(engine->list_cols + begin);
    __builtin_prefetch(engine->list_costs + begin);
    __builtin_prefetch(engine->list_costs + begin + 8);
}

/* Returns the row that is outbid, or BJX_FREE. A row that cannot gain by bidding stays free. */
static int32_t place_bid(bjx_engine *engine, int32_t row, int32_t next_row, double increment) {
    const bjx_shortlist *list = bjx_list_of(engine, row);
    double skip = bjx_skip_cost(engine, row);
    double slack = bjx_max(increment * P(5, 4), engine->tie_slack);
    bjx_choice choice = bjx_choose(engine, row);
    if (bjx_min(choice.best, skip) > list->bound + slack) {
        if (P(36, 1) &&
            bjx_choose(engine, next_row).best > bjx_list_of(engine, next_row)->bound + slack)
            engine->likely_next = next_row;
        bjx_rescan(engine, row, bjx_max(increment * P(6, 0.5), engine->tie_slack));
        choice = bjx_choose(engine, row);
    }
    STAT(bids);
    if (choice.best >= skip || choice.best > BJX_SAFE_RANGE) {
        if (skip <= bjx_min(choice.best, BJX_SAFE_RANGE))
            bjx_pair(engine, row, BJX_SKIPPED, skip);
        return BJX_FREE;
    }
    double lead = bjx_min(bjx_min(choice.second, list->bound), skip) - choice.best;
    slack = bjx_max(increment * P(6, 0.5), engine->tie_slack);
    if (lead <= slack && engine->row_of[engine->list_cols[choice.entry]] != BJX_FREE &&
        (increment == 0 || (P(7, 1) && list->bound <= choice.best + slack))) {
        int64_t entry = bjx_find_free_entry(engine, row, choice.best + slack);
        if (entry >= 0) {
            choice.entry = entry;
            lead = bjx_min(lead, 0);
        } else if (increment == 0)
            return BJX_FREE;
    }
    int32_t col = engine->list_cols[choice.entry];
    int32_t outbid = engine->row_of[col];
    lead = bjx_max(lead, -increment * P(37, 0));
    lead = bjx_min(lead, bjx_max(engine->largest_bid, 16 * increment));
    engine->price[col] -= increment > 0 || lead > slack ? lead + increment : 0;
    if (outbid != BJX_FREE)
        engine->col_of[outbid] = BJX_FREE;
    bjx_pair(engine, row, col, engine->list_costs[choice.entry]);
    return outbid;
}

/* False if the work ran out while more than `rows_to_leave` were bidding. */
static bool bid(bjx_engine *engine, double increment, int32_t rows_to_leave, int64_t bids,
                int64_t work) {
    bidders queue = gather_free_rows(engine);
    int64_t work_ends = engine->work + work;
    for (; queue.count > rows_to_leave && bids > 0 && engine->work < work_ends &&
           bjx_is_running(engine);
         bids--) {
        prefetch_bidders(engine, &queue);
        int32_t row = queue.rows[queue.head];
        queue.head = place_in(&queue, 1);
        queue.count--;
        int32_t outbid =
            place_bid(engine, row, queue.count ? queue.rows[queue.head] : row, increment);
        queue.rows[place_in(&queue, queue.count)] = outbid;
        queue.count += outbid != BJX_FREE;
        bjx_count_work(engine, bjx_list_work(engine, row));
    }
    return queue.count <= rows_to_leave;
}

void bjx_bid_exactly(bjx_engine *engine, int64_t bids) {
    bid(engine, 0, 0, bids, bids * 40 + engine->rows * engine->scan_work * P(8, 0.1));
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return count ? values[count / 2] : 0;
}

static int32_t sampled_row(const bjx_engine *engine, int k, int count) {
    return (int32_t)((2 * k + 1) * (int64_t)engine->rows / (2 * count));
}

/* The mean excess of a row's net costs over its least. Stand-ins for "cannot" are left out: they
 * show as a jump of a thousand times or more among the sorted excesses. */
static double net_cost_spread(bjx_engine *engine, int32_t row) {
    enum {
        MOST = 48
    };
    bjx_row costs = bjx_read_row(engine->source, row, engine->scanners[0].rows);
    bjx_choice choice = bjx_choose(engine, row);
    double excess[MOST + 1];
    int count = 0;
    for (int32_t k = 0; k < costs.count; k += costs.count / MOST + 1)
        excess[count++] = costs.costs[k] - engine->price[bjx_col_at(costs, k)] - choice.best;
    excess[count++] = choice.second - choice.best;
    if (!(choice.second < INFINITY))
        return 0;
    median(excess, count);
    double sum = 0;
    int used = 0;
    for (; used < count && excess[used] < BJX_SAFE_RANGE; used++) {
        if (sum > 0 && excess[used] > 1e5 * excess[used - 1])
            break;
        sum += bjx_max(excess[used], 0);
    }
    return used ? sum / used : 0;
}

static double first_increment(bjx_engine *engine) {
    double spreads[7];
    int count = 0;
    for (int k = 0; k < 7; k++) {
        spreads[count] = net_cost_spread(engine, sampled_row(engine, k, 7));
        count += spreads[count] > 0;
    }
    return FIRST_INCREMENT * median(spreads, count);
}

/* How far the net costs of a typical shortlist reach past its best. */
static double shortlist_depth(const bjx_engine *engine) {
    double depths[SAMPLED_ROWS];
    int count = 0;
    for (int k = 0; k < SAMPLED_ROWS; k++) {
        int32_t row = sampled_row(engine, k, SAMPLED_ROWS);
        bjx_choice choice = bjx_choose(engine, row);
        double depth = bjx_min(bjx_list_of(engine, row)->bound - choice.best,
                               P(9, 16) * (choice.second - choice.best));
        if (depth < BJX_SAFE_RANGE)
            depths[count++] = bjx_max(depth, 0);
    }
    return median(depths, count);
}

/* The step that the listed costs are multiples of, such as 1 or 0.05; or 0 if there is none. */
static double cost_grain(const bjx_engine *engine) {
    double grain = 0;
    double largest = 0;
    for (int k = 0; k < SAMPLED_ROWS; k++) {
        const bjx_shortlist *list = bjx_list_of(engine, sampled_row(engine, k, SAMPLED_ROWS));
        for (int32_t entry = 0; entry < list->count && entry < 4; entry++) {
            double cost = fabs(engine->list_costs[list->begin + entry]);
            if (cost > BJX_SAFE_RANGE)
                continue;
            largest = bjx_max(largest, cost);
            /* Euclid's algorithm, taking what is within rounding of 0 for 0. */
            double multiple = bjx_max(grain, cost);
            double rest = bjx_min(grain, cost);
            for (grain = multiple; rest > 1e-9 * largest;) {
                double next = fabs(remainder(grain, rest));
                grain = rest;
                rest = next;
            }
            if (grain < 1e-6 * largest)
                return 0;
            if (grain > 0)
                grain = largest / rint(largest / grain);
        }
    }
    return grain;
}

/* Bids blur the ties between costs, and searches are slow among blurred ties. */
static void round_prices(bjx_engine *engine, double grain) {
    for (int32_t col = 0; col < engine->cols; col++)
        engine->price[col] = bjx_min(floor(engine->price[col] / grain) * grain, engine->price[col]);
}

/* In an unbalanced problem, bids overshoot and leave free columns below a price of 0. Raising all
 * prices draws rows back to them. False if too few are stranded to bother. */
static bool raise_stranded_columns(bjx_engine *engine, double increment, int32_t tolerated) {
    int32_t stranded = 0;
    double largest_price = 0;
    for (int32_t col = 0; col < engine->cols; col++) {
        largest_price = bjx_max(largest_price, -engine->price[col]);
        if (engine->row_of[col] == BJX_FREE && engine->price[col] < -increment * P(11, 2))
            engine->sample[stranded++] = -engine->price[col];
    }
    if (stranded <= tolerated)
        return false;
    double rise = bjx_max(increment * P(12, 2), P(10, 0.1) * median(engine->sample, stranded));
    TRACE("  stranded %d rise %g", stranded, rise / increment);
    for (int32_t col = 0; col < engine->cols; col++) {
        double price = engine->price[col] + rise;
        if (price > 0 && engine->row_of[col] != BJX_FREE)
            bjx_unpair(engine, engine->row_of[col]);
        engine->price[col] = bjx_min(price, 0);
    }
    for (int32_t row = 0; row < engine->rows; row++)
        if (engine->col_of[row] == BJX_SKIPPED)
            bjx_unpair(engine, row);
    bjx_lower_bounds(engine, rise, largest_price);
    bjx_count_work(engine, 4 * (int64_t)engine->cols);
    return true;
}

void bjx_run_auction(bjx_engine *engine, double increment) {
    if (increment == 0)
        increment = first_increment(engine);
    int32_t rows_to_leave = (int32_t)(UNFINISHED_SHARE * engine->rows);
    int64_t rows = engine->rows;
    for (int phase = 0; phase < MOST_PHASES && increment > 0 && bjx_is_running(engine); phase++) {
        for (int32_t row = 0; row < engine->rows; row++)
            bjx_unpair(engine, row);
        for (int raises = 0; phase == 0 && !bid(engine, increment, rows_to_leave,
                                                BIDS_BEFORE_RAISING * rows, INT64_MAX / 2);
             raises++) {
            if (raises == 6)
                return;
            increment *= 4 << raises;
        }
        bool finished =
            bid(engine, increment, rows_to_leave, MOST_BIDS_PER_ROW * rows, INT64_MAX / 2);
        for (int round = 0; round < 30 && finished && !bjx_is_balanced(engine->source) &&
                            raise_stranded_columns(engine, increment, 2 * rows_to_leave + 2);
             round++)
            finished =
                bid(engine, increment, rows_to_leave, MOST_BIDS_PER_ROW * rows, INT64_MAX / 2);
        double depth = shortlist_depth(engine);
        TRACE("phase eps %g depth %g", increment, depth);
        bjx_centre_prices(engine);
        double grain = cost_grain(engine);
        if (increment <= P(13, 0.1) * grain) {
            round_prices(engine, grain);
            return;
        }
        double magnitude = 0;
        for (int32_t row = 0; row < engine->rows; row++)
            magnitude += engine->col_of[row] >= 0 ? fabs(engine->paid[row]) : 0;
        if (!finished || increment < LAST_INCREMENT * depth ||
            increment < P(14, 1e-5) * magnitude / rows)
            return;
        increment /= INCREMENT_RATIO;
    }
}
