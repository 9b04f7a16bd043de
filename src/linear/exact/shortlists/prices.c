/* Adjustments to all the prices at once. */
#include "linear/exact/grain.h"
#include "linear/exact/shortlists/engine.h"

#include <string.h>

/* Rows whose favourite columns reveal a bias, and whose mean costs cancel it. */
enum {
    SAMPLED_ROWS = 32,
    ROWS_PER_SAMPLE = 4
};

/* With fewer means than this unlike their neighbours, the bias is in a few columns only. */
enum {
    COLUMNS_PER_DISTINCT_MEAN = 4
};

/* A bias that explains less of the costs' variance makes a worse start than none. */
static const double SHARE_OF_BIAS = 0.35;

/* Two usually settle the prices. More only follow an improving cycle round. */
enum {
    SHARPENING_PASSES = 8
};

void bjx_centre_prices(bjx_engine *engine) {
    if (!bjx_is_balanced(engine->source))
        return;
    /* The median of three, since a few prices may be stand-ins. */
    double a = engine->price[0];
    double b = engine->price[engine->cols / 2];
    double c = engine->price[engine->cols - 1];
    double centre = bjx_max(bjx_min(a, b), bjx_min(bjx_max(a, b), c));
    bjx_lower_bounds(engine, -centre);
    for (int32_t col = 0; col < engine->cols; col++)
        engine->price[col] -= centre;
}

void bjx_round_prices(bjx_engine *engine, double grain) {
    bjx_lower_bounds(engine, grain);
    bjx_round_to_grain(engine->price, engine->cols, grain);
}

/* How many sampled rows have the same favourite column as an earlier one. */
static int count_rivalries(bjx_engine *engine) {
    int32_t favourites[SAMPLED_ROWS];
    int rivalries = 0;
    for (int k = 0; k < SAMPLED_ROWS; k++) {
        int32_t row = bjx_sampled_row(engine, k, SAMPLED_ROWS);
        bjx_rescan(engine, row, 0);
        const bjx_shortlist *list = bjx_list_of(engine, row);
        bjx_choice choice = bjx_choose(engine, row);
        /* A list of ties starts with the first free one of a word, which is no rivalry. */
        int64_t entry = choice.best < list->bound ? choice.entry : list->begin + list->count - 1;
        favourites[k] = list->count > 0 ? engine->list_cols[entry] : -1 - k;
        bool has_rival = false;
        for (int other = 0; other < k; other++)
            has_rival |= favourites[other] == favourites[k];
        rivalries += has_rival;
    }
    return rivalries;
}

static const double *read_sample(const bjx_engine *engine, int k) {
    /* Not the rows that judge the prices, but their neighbours. */
    int32_t row = bjx_sampled_row(engine, k, SAMPLED_ROWS) + 1;
    return bjx_read_row(engine->source, row, engine->scanners[0].rows).costs;
}

/* Puts each column's mean cost in `by_col`. False if one is out of range, or if one cost fills most
 * columns: the sample then says nothing of them. */
static bool sample_means(bjx_engine *engine) {
    double *means = engine->by_col;
    memset(means, 0, engine->cols * sizeof *means);
    for (int k = 0; k < SAMPLED_ROWS; k++) {
        const double *costs = read_sample(engine, k);
        for (int32_t col = 0; col < engine->cols; col++)
            means[col] += costs[col];
    }
    int32_t repeats = 0;
    for (int32_t col = 0; col < engine->cols; col++) {
        if (!(fabs(means[col]) < BJX_SAFE_RANGE))
            return false;
        means[col] /= SAMPLED_ROWS;
        repeats += col > 0 && means[col] == means[col - 1];
    }
    return repeats <= engine->cols - engine->cols / COLUMNS_PER_DISTINCT_MEAN;
}

/* Prices each column at its mean cost. Integer costs get integer prices, which keep their ties:
 * the highest at which no sampled row pays less than it did at the means. */
static void price_from_means(bjx_engine *engine) {
    const double *means = engine->by_col;
    bool are_integers = true;
    for (int32_t col = 0; col < engine->cols && are_integers; col++)
        are_integers = means[col] * SAMPLED_ROWS == floor(means[col] * SAMPLED_ROWS);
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
}

void bjx_cancel_column_bias(bjx_engine *engine) {
    if (!bjx_is_balanced(engine->source) || engine->source->offsets ||
        engine->rows < SAMPLED_ROWS * ROWS_PER_SAMPLE)
        return;
    int rivalries = count_rivalries(engine);
    int by_chance = SAMPLED_ROWS * SAMPLED_ROWS / (2 * engine->cols);
    if (rivalries >= 4 + 2 * by_chance && sample_means(engine)) {
        price_from_means(engine);
        if (count_rivalries(engine) >= rivalries)
            memset(engine->price, 0, engine->cols * sizeof *engine->price);
    }
    bjx_forget_shortlists(engine);
}

/* Whether the columns' means explain much of how the sampled costs vary within their rows. */
static bool is_mostly_bias(const bjx_engine *engine, const double *means) {
    double explained = 0;
    double varied = 0;
    for (int k = 0; k < SAMPLED_ROWS; k += ROWS_PER_SAMPLE) {
        const double *costs = read_sample(engine, k);
        for (int32_t col = 1; col < engine->cols; col++) {
            explained += (means[col] - means[col - 1]) * (means[col] - means[col - 1]);
            varied += (costs[col] - costs[col - 1]) * (costs[col] - costs[col - 1]);
        }
    }
    return explained > SHARE_OF_BIAS * varied;
}

bool bjx_restart_on_cheap_columns(bjx_engine *engine) {
    const bjx_source *source = engine->source;
    if (engine->rows >= engine->cols || source->skip || source->offsets ||
        engine->rows < SAMPLED_ROWS * ROWS_PER_SAMPLE)
        return false;
    double *sorted = engine->by_col;
    if (bjx_shortlist_depth(engine) > engine->tie_slack || !sample_means(engine) ||
        !is_mostly_bias(engine, engine->by_col))
        return false;
    price_from_means(engine);
    memcpy(sorted, engine->price, engine->cols * sizeof *sorted);
    bjx_sort_for_median(sorted, engine->cols);
    for (int32_t col = 0; col < engine->cols; col++)
        engine->price[col] = bjx_min(engine->price[col] - sorted[engine->rows - 1], 0);
    for (int32_t row = 0; row < engine->rows; row++)
        bjx_unpair(engine, row);
    bjx_forget_shortlists(engine);
    bjx_scan_unlisted(engine);
    return true;
}

/* Lowers the prices of the columns that a row prefers to its own. Returns how many. */
static int32_t undercut_rivals(bjx_engine *engine, int32_t row, double own) {
    bjx_scanner *scanner = &engine->scanners[0];
    const bjx_shortlist *list = bjx_list_of(engine, row);
    bjx_row costs = {engine->list_costs + list->begin, engine->list_cols + list->begin,
                     list->count};
    int32_t count = costs.count;
    if (list->bound < own - engine->tie_slack) {
        costs = (bjx_row){bjx_dense_row(engine, row), NULL, engine->cols};
        bjx_scan scan = {.cols = engine->cols,
                         .costs = costs.costs,
                         .prices = engine->price,
                         .found = scanner->found};
        count = engine->kernels->improvable(&scan, engine->by_col, -own, -engine->tie_slack);
        bjx_count_work(engine, engine->scan_work / 2 + 2 * (int64_t)count);
    }
    int32_t lowered = 0;
    for (int32_t k = 0; k < count; k++) {
        int32_t position = costs.cols ? k : scanner->found[k];
        double *price = &engine->price[bjx_col_at(costs, position)];
        double fair = costs.costs[position] - own;
        lowered += fair < *price - engine->tie_slack;
        *price = fair < *price - engine->tie_slack ? fair : *price;
    }
    bjx_count_work(engine, bjx_list_work(engine, row));
    return lowered;
}

/* Passes of Bellman and Ford. They never end while the matching can improve, but even a few make
 * most prices sums of costs again, so that ties are exact. */
void bjx_sharpen_prices(bjx_engine *engine) {
    for (int32_t col = 0; col < engine->cols; col++)
        engine->by_col[col] = INFINITY;
    int64_t lowered = 1;
    for (int pass = 0; pass < SHARPENING_PASSES && lowered > 0; pass++) {
        lowered = 0;
        for (int32_t row = 0; row < engine->rows && bjx_is_running(engine); row++)
            if (engine->col_of[row] >= 0)
                lowered += undercut_rivals(engine, row, bjx_own_net_cost(engine, row));
    }
}
