/* Adjustments to all the prices at once. */
#include "linear/exact/engine.h"

#include <string.h>

/* Rows whose favourite columns reveal a bias, and whose mean costs cancel it. */
enum {
    SAMPLED_ROWS = 32,
    ROWS_PER_SAMPLE = 4
};

void bjx_centre_prices(bjx_engine *engine) {
    if (!bjx_is_balanced(engine->source))
        return;
    /* The median of three, since a few prices may be stand-ins. */
    double a = engine->price[0];
    double b = engine->price[engine->cols / 2];
    double c = engine->price[engine->cols - 1];
    double centre = bjx_max(bjx_min(a, b), bjx_min(bjx_max(a, b), c));
    double largest_price = 0;
    for (int32_t col = 0; col < engine->cols; col++) {
        engine->price[col] -= centre;
        largest_price = bjx_max(largest_price, fabs(engine->price[col]));
    }
    bjx_lower_bounds(engine, -centre, largest_price);
}

static int32_t sampled_row(const bjx_engine *engine, int k, int offset) {
    return (int32_t)((int64_t)k * engine->rows / SAMPLED_ROWS) + offset;
}

/* How many sampled rows have the same favourite column as an earlier one. */
static int count_rivalries(bjx_engine *engine) {
    int32_t favourites[SAMPLED_ROWS];
    int rivalries = 0;
    for (int k = 0; k < SAMPLED_ROWS; k++) {
        int32_t row = sampled_row(engine, k, 0);
        bjx_rescan(engine, row, 0);
        bjx_choice choice = bjx_choose(engine, row);
        favourites[k] = choice.second > choice.best || choice.best < engine->lists[row].bound
                            ? engine->list_cols[choice.entry]
                        : engine->lists[row].count > 0
                            ? engine->list_cols[choice.entry + k % engine->lists[row].count]
                            : -1 - k;
        bool has_rival = false;
        for (int other = 0; other < k; other++)
            has_rival |= favourites[other] == favourites[k];
        rivalries += has_rival;
    }
    return rivalries;
}

/* Integer costs get integer prices, which keep their ties. False if a mean is out of range. */
static bool price_at_mean_costs(bjx_engine *engine) {
    for (int k = 0; k < SAMPLED_ROWS; k++) {
        const double *costs =
            bjx_read_row(engine->source, sampled_row(engine, k, 1), engine->scanners[0].rows).costs;
        for (int32_t col = 0; col < engine->cols; col++)
            engine->price[col] += costs[col];
    }
    bool are_integers = true;
    for (int32_t col = 0; col < engine->cols; col++) {
        if (!(fabs(engine->price[col]) < BJX_SAFE_RANGE))
            return false;
        are_integers = are_integers && engine->price[col] == floor(engine->price[col]);
    }
    for (int32_t col = 0; col < engine->cols; col++) {
        double mean = engine->price[col] / SAMPLED_ROWS;
        engine->price[col] = are_integers && P(15, 1) ? floor(mean) : mean;
    }
    return true;
}

void bjx_cancel_column_bias(bjx_engine *engine) {
    if (!bjx_is_balanced(engine->source) || engine->source->offsets ||
        engine->rows < SAMPLED_ROWS * ROWS_PER_SAMPLE)
        return;
    int rivalries = count_rivalries(engine);
    int by_chance = SAMPLED_ROWS * SAMPLED_ROWS / (2 * engine->cols);
    TRACE("rivalries %d", rivalries);
    if (rivalries < 4 + 2 * by_chance)
        return;
    bool helps = price_at_mean_costs(engine) && count_rivalries(engine) < rivalries;
    TRACE("means help %d", helps);
    if (!helps) {
        memset(engine->price, 0, engine->cols * sizeof *engine->price);
        bjx_forget_shortlists(engine);
    }
}
