/* What a few rows tell of the whole problem. These steer the solver's speed, never its optimum. */
#include "linear/exact/grain.h"
#include "linear/exact/shortlists/engine.h"

/* Samples are small enough to cost less than a twentieth of the easiest solve. */
enum {
    ROWS_FOR_MEAN = 32,
    ROWS_FOR_SPREAD = 7,
    ROWS_FOR_LISTS = 32
};
enum {
    COSTS_FOR_SPREAD = 48,
    COSTS_FOR_GRAIN = 4
};

/* From this many equal favourites, a row is heavily tied. */
enum {
    TIED_FAVOURITES = 8
};

/* A jump of this ratio among a row's sorted costs marks the stand-ins for "cannot". */
static const double STAND_IN_JUMP = 1e5;

double bjx_mean_cost(const bjx_engine *engine) {
    double sum = 0;
    for (int k = 0; k < ROWS_FOR_MEAN; k++) {
        int32_t row = bjx_sampled_row(engine, k, ROWS_FOR_MEAN);
        bjx_choice choice = bjx_choose(engine, row);
        if (engine->col_of[row] >= 0)
            sum += fabs(engine->paid[row]);
        else if (choice.best < bjx_min(bjx_skip_cost(engine, row), BJX_SAFE_RANGE))
            sum += fabs(engine->list_costs[choice.entry]);
    }
    return bjx_min(sum / ROWS_FOR_MEAN, BJX_SAFE_RANGE);
}

static double row_spread(const bjx_engine *engine, int32_t row) {
    bjx_choice choice = bjx_choose(engine, row);
    if (choice.second > BJX_SAFE_RANGE)
        return 0;
    bjx_row costs = bjx_read_row(engine->source, row, engine->scanners[0].rows);
    double excess[COSTS_FOR_SPREAD + 1] = {choice.second - choice.best};
    int count = 1;
    for (int32_t k = 0; k < costs.count; k += costs.count / COSTS_FOR_SPREAD + 1)
        excess[count++] = costs.costs[k] - engine->price[bjx_col_at(costs, k)] - choice.best;
    bjx_sort_for_median(excess, count);
    double sum = 0;
    int used = 0;
    for (; used < count && excess[used] <= BJX_SAFE_RANGE; used++) {
        if (used > 0 && excess[used - 1] > engine->tie_slack &&
            excess[used] > STAND_IN_JUMP * excess[used - 1])
            break;
        sum += bjx_max(excess[used], 0);
    }
    return used > 0 ? sum / used : 0;
}

double bjx_net_cost_spread(const bjx_engine *engine) {
    double spreads[ROWS_FOR_SPREAD];
    int count = 0;
    for (int k = 0; k < ROWS_FOR_SPREAD; k++) {
        spreads[count] = row_spread(engine, bjx_sampled_row(engine, k, ROWS_FOR_SPREAD));
        count += spreads[count] > engine->tie_slack;
    }
    return bjx_sort_for_median(spreads, count);
}

/* From the median entry. A sparse row reaches much further than the searches
 * do, so it counts for less. */
static double row_depth(const bjx_engine *engine, int32_t row) {
    const bjx_shortlist *list = bjx_list_of(engine, row);
    if (engine->col_of[row] == BJX_SKIPPED || list->count < 2)
        return INFINITY;
    for (int32_t k = 0; k < list->count; k++)
        engine->by_col[k] = bjx_listed_net_cost(engine, list->begin + k);
    double median = bjx_sort_for_median(engine->by_col, list->count);
    return (median - engine->by_col[0]) * (engine->source->offsets ? 0.125 : 1.5);
}

double bjx_shortlist_depth(const bjx_engine *engine) {
    double depths[ROWS_FOR_LISTS];
    int count = 0;
    for (int k = 0; k < ROWS_FOR_LISTS; k++) {
        double depth = row_depth(engine, bjx_sampled_row(engine, k, ROWS_FOR_LISTS));
        if (depth < BJX_SAFE_RANGE)
            depths[count++] = bjx_max(depth, 0);
    }
    return bjx_sort_for_median(depths, count);
}

bool bjx_has_tied_favourites(bjx_engine *engine) {
    int tied_rows = 0;
    for (int k = 0; k < ROWS_FOR_SPREAD; k++) {
        int32_t row = bjx_sampled_row(engine, k, ROWS_FOR_SPREAD);
        bjx_rescan(engine, row, 0);
        const bjx_shortlist *list = bjx_list_of(engine, row);
        double best = bjx_choose(engine, row).best;
        int ties = 0;
        for (int64_t entry = list->begin; entry < list->begin + list->count; entry++)
            ties += bjx_listed_net_cost(engine, entry) == best;
        tied_rows += ties >= TIED_FAVOURITES;
    }
    bjx_forget_shortlists(engine);
    return 2 * tied_rows > ROWS_FOR_SPREAD;
}

double bjx_cost_grain(const bjx_engine *engine) {
    bjx_divisor seen = {0};
    for (int k = 0; k < ROWS_FOR_LISTS; k++) {
        const bjx_shortlist *list = bjx_list_of(engine, bjx_sampled_row(engine, k, ROWS_FOR_LISTS));
        bjx_divide_into(&seen, engine->list_costs + list->begin,
                        list->count < COSTS_FOR_GRAIN ? list->count : COSTS_FOR_GRAIN, 1);
    }
    /* Lists of nothing but zeros tell nothing. */
    for (int k = 0, rows = seen.largest == 0 ? ROWS_FOR_SPREAD : 0; k < rows; k++) {
        bjx_row row = bjx_read_row(engine->source, bjx_sampled_row(engine, k, rows),
                                   engine->scanners[0].rows);
        bjx_divide_into(&seen, row.costs, row.count, row.count / COSTS_FOR_SPREAD + 1);
    }
    return seen.grain;
}
