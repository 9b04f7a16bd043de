#include "linear/exact/grain.h"

#include "linear/exact/solve.h"

#include <math.h>

/* Relative to the costs: what may be rounding, and the finest grain worth knowing. */
static const double GRAIN_NOISE = 1e-9, FINEST_GRAIN = 1e-6;

/* Euclid's algorithm, taking anything up to `noise` for 0. */
static double common_divisor(double a, double b, double noise) {
    while (b > noise) {
        double rest = fabs(remainder(a, b));
        a = b;
        b = rest;
    }
    return a;
}

void bjx_divide_into(bjx_divisor *seen, const double *costs, int32_t count, int32_t step) {
    for (int32_t k = 0; k < count && (seen->grain > 0 || seen->largest == 0); k += step) {
        double cost = fabs(costs[k]);
        if (cost == 0 || cost > BJX_SAFE_RANGE)
            continue;
        double largest = seen->largest = bjx_max(seen->largest, cost);
        double grain = common_divisor(cost, seen->grain, GRAIN_NOISE * largest);
        /* Dividing afresh sheds the rounding that Euclid gathered. */
        seen->grain = grain > FINEST_GRAIN * largest ? largest / rint(largest / grain) : 0;
    }
}

/* The fraction of a grain, above 0 and below 1, near which the fewest prices lie. */
static double rounding_line(const double *prices, int32_t count, double grain) {
    enum {
        FRACTIONS = 32
    };
    int32_t counts[FRACTIONS] = {0};
    for (int32_t k = 0; k < count; k++) {
        double steps = floor(prices[k] / grain * FRACTIONS);
        counts[fabs(steps) < 0x1p52 ? (uint64_t)(int64_t)steps % FRACTIONS : 0]++;
    }
    int line = 1;
    for (int k = 2; k < FRACTIONS; k++)
        if (counts[k - 1] + counts[k] < counts[line - 1] + counts[line])
            line = k;
    return (double)line / FRACTIONS;
}

void bjx_round_to_grain(double *prices, int32_t count, double grain) {
    double line = rounding_line(prices, count, grain);
    for (int32_t k = 0; k < count; k++)
        prices[k] = ceil(prices[k] / grain - line) * grain;
}
