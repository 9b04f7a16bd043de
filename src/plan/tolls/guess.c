/* Running the auction, and turning its tolls into prices. */
#include "linear/exact/grain.h"
#include "plan/tolls/market.h"

/* With fewer units, more crowded sensors or longer rows, the flow is as quick by itself. */
enum {
    LEAST_UNITS = 64,
    MOST_UNITS_PER_SENSOR = 250,
    MOST_MEAN_ENTRIES = 250
};

/* The first increment, as a share of the dear skip, and each one's ratio to the next. */
static const double FIRST_INCREMENT = 0.125, INCREMENT_RATIO = 6;

/* These only guarantee an end: the phases, and the work of one for each unit and each entry. */
enum {
    MOST_PHASES = 40,
    MOST_WORK_PER_UNIT = 10000,
    MOST_WORK_PER_ENTRY = 1000
};

/* False if it gave up before the last increment. */
static bool run_auction(bjx_market *market) {
    int64_t work =
        MOST_WORK_PER_UNIT * (int64_t)market->units + MOST_WORK_PER_ENTRY * market->entries;
    double increment = FIRST_INCREMENT * market->dear_skip;
    for (int phase = 0; phase < MOST_PHASES; phase++) {
        if (!bjx_run_toll_phase(market, increment, work))
            return false;
        if (increment <= market->last_increment)
            return true;
        increment /= INCREMENT_RATIO;
    }
    return false;
}

/* Where demand goes unserved, a toll holds a dear skip or two, which become the flow's. */
static void write_prices(const bjx_market *market, double *prices) {
    for (int32_t col = 0; col <= market->idle; col++) {
        double toll = market->tolls[col] < INFINITY ? market->tolls[col] : 0;
        prices[col] =
            -(toll + rint(toll / market->dear_skip) * (market->flow_skip - market->dear_skip));
    }
}

static void write_held(const bjx_market *market) {
    const bjx_seat *seat = market->seats;
    for (bjx_job *job = market->model->jobs; job < market->model->jobs + market->model->rows;
         job++) {
        job->held_count = 0;
        for (int32_t units = bjx_active_units(market->model, job); units > 0; units--, seat++)
            if (seat->col != market->idle)
                job->held[job->held_count++] = seat->col;
    }
}

/* Counts the units and entries. False if the flow would be quicker without a guess. */
static bool survey(bjx_market *market) {
    const bjx_model *model = market->model;
    int64_t units = 0;
    int64_t entries_by_unit = 0;
    for (const bjx_job *job = model->jobs; job < model->jobs + model->rows; job++) {
        int64_t count = bjx_active_units(model, job);
        units += count;
        market->entries += count ? job->entries.count : 0;
        entries_by_unit += count * job->entries.count;
    }
    market->units = (int32_t)units;
    return units >= LEAST_UNITS && units <= INT32_MAX / 2 &&
           units <= MOST_UNITS_PER_SENSOR * (int64_t)model->cols &&
           entries_by_unit <= MOST_MEAN_ENTRIES * units &&
           2 * market->entries <= (int64_t)model->rows * model->cols;
}

bjx_outcome bjx_guess_tolls(bjx_model *model, double dear_skip, const bjx_solver *solver,
                            double *prices) {
    bjx_market market = {.model = model,
                         .idle = model->cols,
                         .tolls = prices,
                         .stop = solver->stop,
                         .flow_skip = dear_skip};
    if (!survey(&market))
        return BJX_DECLINED;
    if (!bjx_open_market(&market, solver->workspace))
        return BJX_NO_MEMORY;
    bjx_choose_scales(&market);
    if (run_auction(&market)) {
        if (market.grain > 0)
            bjx_round_to_grain(market.tolls, market.idle, market.grain);
        else if (!bjx_widen_margins(&market, solver->workspace))
            return BJX_NO_MEMORY;
    }
    write_prices(&market, prices);
    write_held(&market);
    return solver->stop->stopped ? BJX_HALTED : BJX_SOLVED;
}
