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
        favourites[k] = choice.second > choice.best || choice.best < bjx_list_of(engine, row)->bound
                            ? engine->list_cols[choice.entry]
                        : bjx_list_of(engine, row)->count > 0
                            ? engine->list_cols[choice.entry + k % bjx_list_of(engine, row)->count]
                            : -1 - k;
        bool has_rival = false;
        for (int other = 0; other < k; other++)
            has_rival |= favourites[other] == favourites[k];
        rivalries += has_rival;
    }
    return rivalries;
}

static const double *read_sample(const bjx_engine *engine, int k) {
    return bjx_read_row(engine->source, sampled_row(engine, k, 1), engine->scanners[0].rows).costs;
}

/* Prices each column at its mean cost. Integer costs get integer prices, which keep their ties:
 * the highest at which no sampled row pays less than it did at the means. False if a mean is out
 * of range. */
static bool price_from_sample(bjx_engine *engine) {
    double *means = engine->sample;
    memset(means, 0, engine->cols * sizeof *means);
    for (int k = 0; k < SAMPLED_ROWS; k++) {
        const double *costs = read_sample(engine, k);
        for (int32_t col = 0; col < engine->cols; col++)
            means[col] += costs[col];
    }
    bool are_integers = true;
    for (int32_t col = 0; col < engine->cols; col++) {
        if (!(fabs(means[col]) < BJX_SAFE_RANGE))
            return false;
        are_integers = are_integers && means[col] == floor(means[col]);
        means[col] /= SAMPLED_ROWS;
    }
    for (int32_t col = 0; col < engine->cols; col++)
        engine->price[col] = are_integers ? INFINITY : means[col];
    for (int k = 0; k < SAMPLED_ROWS && are_integers; k++) {
        const double *costs = read_sample(engine, k);
        double least = INFINITY;
        for (int32_t col = 0; col < engine->cols; col++)
            least = bjx_min(costs[col] - means[col], least);
        least = floor(least);
        for (int32_t col = 0; col < engine->cols; col++)
            engine->price[col] = bjx_min(costs[col] - least, engine->price[col]);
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
    if (rivalries >= 4 + 2 * by_chance &&
        !(price_from_sample(engine) && count_rivalries(engine) < rivalries + P(34, 0)))
        memset(engine->price, 0, engine->cols * sizeof *engine->price);
    bjx_forget_shortlists(engine);
}
