/* The sizes of the auction's skips and increments, from a sample of the costs. */
#include "base/sort.h"
#include "linear/exact/grain.h"
#include "plan/tolls/market.h"

/* The flow has little left to do once the increment is this share of the costs' grain, or of the
 * usual gap between two bids for a sensor. */
static const double LAST_OF_GRAIN = 0.05, LAST_OF_GAP = 0.001;

/* The dear skip, in greatest costs, outweighs a path of moves across a map of the sensors. */
static const double LEAST_PATH = 8, PATH_PER_ROOT = 0.25;

/* A cost of this many times the usual is a stand-in. */
static const double STAND_IN_RATIO = 1e7;

enum {
    SAMPLED_UNITS = 32
};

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

static usual_row sample_usual_row(const bjx_market *market) {
    const double *costs = market->scratch;
    double spreads[SAMPLED_UNITS];
    double sizes[SAMPLED_UNITS];
    int count = 0;
    for (int sample = 0; sample < SAMPLED_UNITS; sample++) {
        int32_t half = sample_cheaper_half(market, sample);
        if (half == 0 || costs[half - 1] == costs[0])
            continue;
        spreads[count] = costs[half - 1] - costs[0];
        sizes[count++] = fabs(costs[half - 1]) + fabs(costs[0]);
    }
    if (count > 0)
        return (usual_row){bjx_sort_for_median(spreads, count), bjx_sort_for_median(sizes, count)};
    double greatest = market->model->greatest > 0 ? market->model->greatest : 1;
    return (usual_row){greatest, greatest};
}

static double grain_below(const bjx_market *market, double ceiling) {
    bjx_divisor seen = {0};
    for (int sample = 0; sample < SAMPLED_UNITS; sample++) {
        int32_t half = sample_cheaper_half(market, sample);
        if (half > 0 && market->scratch[0] > -ceiling && market->scratch[half - 1] < ceiling)
            bjx_divide_into(&seen, market->scratch, half, 1);
    }
    return seen.largest > 0 ? seen.grain : 1;
}

/* The greatest magnitude of a cost or skip cost below `ceiling`. */
static double greatest_below(const bjx_market *market, double ceiling) {
    if (market->model->greatest < ceiling)
        return market->model->greatest;
    double greatest = 0;
    for (const bjx_bidder *who = market->bidders; who < market->bidders + market->units; who++)
        for (int32_t k = 0; k <= who->count; k++) {
            double size = fabs(k < who->count ? who->costs[k] : who->skip);
            greatest = bjx_max(size < ceiling ? size : 0, greatest);
        }
    return greatest;
}

/* Stand-ins for "cannot" are left above the dear skip, where no unit bids for them. */
void bjx_choose_scales(bjx_market *market) {
    usual_row usual = sample_usual_row(market);
    double ceiling = STAND_IN_RATIO * usual.size;
    double gap = usual.spread * bjx_min((double)market->idle / market->units, 1);
    double grain = grain_below(market, ceiling);
    market->grain = grain > LAST_OF_GAP * gap ? grain : 0;
    market->last_increment = market->grain > 0 ? LAST_OF_GRAIN * grain : LAST_OF_GAP * gap;
    double longest_path = ceil(LEAST_PATH + PATH_PER_ROOT * sqrt(market->idle));
    market->dear_skip = bjx_min(longest_path * bjx_max(greatest_below(market, ceiling), usual.size),
                                market->flow_skip);
    for (bjx_bidder *who = market->bidders; who < market->bidders + market->units; who++)
        who->skip = who->skip > market->flow_skip ? 2 * market->dear_skip
                                                  : bjx_min(who->skip, market->dear_skip);
}
