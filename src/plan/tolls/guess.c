/* Setting up the auction, choosing its increments, and turning its tolls into prices. */
#include "base/sort.h"
#include "linear/exact/grain.h"
#include "plan/tolls/market.h"

#include <string.h>

/* With fewer units, more crowded sensors or longer rows, the flow is as quick by itself. */
enum {
    LEAST_UNITS = 64,
    MOST_UNITS_PER_SENSOR = 250,
    MOST_MEAN_ENTRIES = 250
};

/* The first increment, as a share of the dear skip, and each one's ratio to the next. */
static const double FIRST_INCREMENT = 0.125, INCREMENT_RATIO = 6;

/* The flow has little left to do once the increment is this share of the costs' grain, or of the
 * usual gap between two bids for a sensor. */
static const double LAST_OF_GRAIN = 0.05, LAST_OF_GAP = 0.001;

/* The dear skip, in greatest costs, outweighs a path of moves across a map of the sensors. */
static const double LEAST_PATH = 8, PATH_PER_ROOT = 0.25;

/* A cost of this many times the usual is a stand-in. */
static const double STAND_IN_RATIO = 1e7;

/* These only guarantee an end: the phases, and the work of one for each unit and each entry. */
enum {
    MOST_PHASES = 40,
    MOST_WORK_PER_UNIT = 10000,
    MOST_WORK_PER_ENTRY = 1000
};

enum {
    SAMPLED_UNITS = 32
};

typedef struct auction {
    bjx_market market;
    bjx_model *model;
    int64_t entries;
    /* The flow's dear skip is so far above any likely path that it would add phases. */
    double flow_skip, dear_skip;
    double grain, last_increment;
} auction;

/* Counts each column's customers two places ahead in `offsets`. */
static void list_bidders(auction *a, const int32_t *every_col) {
    bjx_market *market = &a->market;
    const bjx_model *model = a->model;
    memset(market->offsets, 0, ((size_t)market->idle + 3) * sizeof *market->offsets);
    int32_t unit = 0;
    for (const bjx_job *job = model->jobs; job < model->jobs + model->rows; job++) {
        bjx_bidder who = {.cols = job->entries.cols ? job->entries.cols : every_col,
                          .costs = job->entries.costs,
                          .skip = bjx_skip_estimate(job->task, a->flow_skip),
                          .count = job->entries.count,
                          .units = {unit, unit + bjx_active_units(model, job)}};
        for (int32_t k = 0; k < who.count && unit < who.units.end; k++)
            market->offsets[who.cols[k] + 2]++;
        while (unit < who.units.end)
            market->bidders[unit++] = who;
    }
}

/* A counting sort. `offsets` runs one column ahead, so that filling leaves it right. */
static void list_customers(bjx_market *market) {
    for (int32_t col = 0; col <= market->idle; col++)
        market->offsets[col + 2] += market->offsets[col + 1];
    for (int32_t unit = 0; unit < market->units; unit = market->bidders[unit].units.end) {
        const bjx_bidder *who = &market->bidders[unit];
        for (int32_t k = 0; k < who->count; k++)
            market->customers[market->offsets[who->cols[k] + 1]++] =
                (bjx_customer){who->costs[k], who->units};
    }
}

/* A sensor with a place more than it has customers is never full, whatever its capacity. */
static bool open_stalls(auction *a, bjx_workspace *workspace) {
    bjx_market *market = &a->market;
    size_t places = 0;
    for (int32_t col = 0; col <= market->idle; col++) {
        int32_t capacity = col < market->idle ? bjx_usable_capacity(a->model->sensors[col]) : 1;
        int32_t most = (int32_t)(market->offsets[col + 1] - market->offsets[col]) + 1;
        market->stalls[col].room = capacity < most ? capacity : most;
        market->tolls[col] = capacity ? 0 : INFINITY;
        places += (size_t)market->stalls[col].room;
    }
    bjx_bid *bids = BJX_TAKE(workspace, places, bjx_bid);
    for (int32_t col = 0; bids && col <= market->idle; bids += market->stalls[col++].room)
        market->stalls[col].bids = bids;
    return bids != NULL;
}

static bool open_market(auction *a, bjx_workspace *workspace) {
    bjx_market *market = &a->market;
    size_t nodes = (size_t)market->idle + 1;
    market->stalls = BJX_TAKE(workspace, nodes, bjx_stall);
    market->bidders = BJX_TAKE(workspace, market->units, bjx_bidder);
    market->seats = BJX_TAKE(workspace, market->units, bjx_seat);
    market->offsets = BJX_TAKE(workspace, nodes + 2, int64_t);
    market->customers = BJX_TAKE(workspace, a->entries, bjx_customer);
    market->queue.room = market->units > market->idle ? market->units : market->idle;
    market->queue.items = BJX_TAKE(workspace, market->queue.room, int32_t);
    market->scratch = BJX_TAKE(workspace, nodes, double);
    int32_t *every_col = BJX_TAKE(workspace, nodes, int32_t);
    if (workspace->failed)
        return false;
    for (int32_t col = 0; col <= market->idle; col++)
        every_col[col] = col;
    list_bidders(a, every_col);
    list_customers(market);
    return open_stalls(a, workspace);
}

/* Puts the cheaper half of a sampled row's finite costs in `scratch`, sorted. Returns how many. */
static int32_t sample_cheaper_half(const bjx_market *market, int64_t sample) {
    const bjx_bidder *who = &market->bidders[sample * market->units / SAMPLED_UNITS];
    int32_t count = 0;
    for (int32_t k = 0; k < who->count; k++) {
        market->scratch[count] = who->costs[k];
        count += who->costs[k] < INFINITY;
    }
    bjx_sort_for_median(market->scratch, count);
    return count > 0 ? count / 2 + 1 : 0;
}

/* Of a usual row: how far its costs reach past its least, and their magnitude. */
typedef struct usual_row {
    double spread, size;
} usual_row;

static usual_row sample_usual_row(const auction *a) {
    const double *costs = a->market.scratch;
    double spreads[SAMPLED_UNITS];
    double sizes[SAMPLED_UNITS];
    int count = 0;
    for (int sample = 0; sample < SAMPLED_UNITS; sample++) {
        int32_t half = sample_cheaper_half(&a->market, sample);
        if (half == 0 || costs[half - 1] == costs[0])
            continue;
        spreads[count] = costs[half - 1] - costs[0];
        sizes[count++] = fabs(costs[half - 1]) + fabs(costs[0]);
    }
    if (count > 0)
        return (usual_row){bjx_sort_for_median(spreads, count), bjx_sort_for_median(sizes, count)};
    double greatest = a->model->greatest > 0 ? a->model->greatest : 1;
    return (usual_row){greatest, greatest};
}

static double grain_below(const auction *a, double ceiling) {
    bjx_divisor seen = {0};
    for (int sample = 0; sample < SAMPLED_UNITS; sample++) {
        int32_t half = sample_cheaper_half(&a->market, sample);
        if (half > 0 && a->market.scratch[0] > -ceiling && a->market.scratch[half - 1] < ceiling)
            bjx_divide_into(&seen, a->market.scratch, half, 1);
    }
    return seen.largest > 0 ? seen.grain : 1;
}

/* The greatest magnitude of a cost or skip cost below `ceiling`. */
static double greatest_below(const auction *a, double ceiling) {
    if (a->model->greatest < ceiling)
        return a->model->greatest;
    double greatest = 0;
    for (const bjx_bidder *who = a->market.bidders; who < a->market.bidders + a->market.units;
         who++)
        for (int32_t k = 0; k <= who->count; k++) {
            double size = fabs(k < who->count ? who->costs[k] : who->skip);
            greatest = bjx_max(size < ceiling ? size : 0, greatest);
        }
    return greatest;
}

/* Stand-ins for "cannot" are left above the dear skip, where no unit bids for them. */
static void choose_scales(auction *a) {
    bjx_market *market = &a->market;
    usual_row usual = sample_usual_row(a);
    double ceiling = STAND_IN_RATIO * usual.size;
    double gap = usual.spread * bjx_min((double)market->idle / market->units, 1);
    double grain = grain_below(a, ceiling);
    a->grain = grain > LAST_OF_GAP * gap ? grain : 0;
    a->last_increment = a->grain > 0 ? LAST_OF_GRAIN * grain : LAST_OF_GAP * gap;
    double longest_path = ceil(LEAST_PATH + PATH_PER_ROOT * sqrt(market->idle));
    a->dear_skip =
        bjx_min(longest_path * bjx_max(greatest_below(a, ceiling), usual.size), a->flow_skip);
    for (bjx_bidder *who = market->bidders; who < market->bidders + market->units; who++)
        who->skip = who->skip > a->flow_skip ? 2 * a->dear_skip : bjx_min(who->skip, a->dear_skip);
}

/* False if it gave up before the last increment. */
static bool run_auction(auction *a) {
    int64_t work = MOST_WORK_PER_UNIT * (int64_t)a->market.units + MOST_WORK_PER_ENTRY * a->entries;
    double increment = FIRST_INCREMENT * a->dear_skip;
    for (int phase = 0; phase < MOST_PHASES; phase++, increment /= INCREMENT_RATIO) {
        if (!bjx_run_toll_phase(&a->market, increment, work))
            return false;
        if (increment <= a->last_increment)
            return true;
    }
    return false;
}

/* Restores the ties that bids have blurred. */
static void round_tolls(const bjx_market *market, double grain) {
    double line = bjx_rounding_line(market->tolls, market->idle, grain);
    for (int32_t col = 0; col < market->idle; col++)
        market->tolls[col] = grain * ceil(market->tolls[col] / grain - line);
}

/* Where demand goes unserved, a toll holds a dear skip or two, which become the flow's. */
static void write_prices(const auction *a, double *prices) {
    for (int32_t col = 0; col <= a->market.idle; col++) {
        double toll = a->market.tolls[col] < INFINITY ? a->market.tolls[col] : 0;
        prices[col] = -(toll + rint(toll / a->dear_skip) * (a->flow_skip - a->dear_skip));
    }
}

static void write_held(const auction *a) {
    const bjx_seat *seat = a->market.seats;
    for (bjx_job *job = a->model->jobs; job < a->model->jobs + a->model->rows; job++) {
        job->held_count = 0;
        for (int32_t units = bjx_active_units(a->model, job); units > 0; units--, seat++)
            if (seat->col != a->market.idle)
                job->held[job->held_count++] = seat->col;
    }
}

/* Counts the units and entries. False if the flow would be quicker without a guess. */
static bool survey(auction *a) {
    const bjx_model *model = a->model;
    int64_t units = 0;
    int64_t entries_by_unit = 0;
    for (const bjx_job *job = model->jobs; job < model->jobs + model->rows; job++) {
        int64_t count = bjx_active_units(model, job);
        units += count;
        a->entries += count ? job->entries.count : 0;
        entries_by_unit += count * job->entries.count;
    }
    a->market.units = (int32_t)units;
    return units >= LEAST_UNITS && units <= INT32_MAX / 2 &&
           units <= MOST_UNITS_PER_SENSOR * (int64_t)model->cols &&
           entries_by_unit <= MOST_MEAN_ENTRIES * units &&
           2 * a->entries <= (int64_t)model->rows * model->cols;
}

bjx_outcome bjx_guess_tolls(bjx_model *model, double dear_skip, const bjx_solver *solver,
                            double *prices) {
    auction a = {.market = {.idle = model->cols, .tolls = prices, .stop = solver->stop},
                 .model = model,
                 .flow_skip = dear_skip};
    if (!survey(&a))
        return BJX_DECLINED;
    if (!open_market(&a, solver->workspace))
        return BJX_NO_MEMORY;
    choose_scales(&a);
    if (run_auction(&a)) {
        if (a.grain > 0)
            round_tolls(&a.market, a.grain);
        else if (!bjx_widen_margins(&a.market, a.last_increment, solver->workspace))
            return BJX_NO_MEMORY;
    }
    write_prices(&a, prices);
    write_held(&a);
    return solver->stop->stopped ? BJX_HALTED : BJX_SOLVED;
}
