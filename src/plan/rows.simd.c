#include "plan/rows.h"

#include "simd/vector.h"

typedef struct extremes {
    bjx_vec least, greatest;
} extremes;

BJX_INLINE bjx_vec survey(bjx_vec given, extremes *found) {
    bjx_vec zero = bjx_vec_fill(0);
    bjx_vec infinity = bjx_vec_fill(INFINITY);
    bjx_vec costs = bjx_vec_min(given, infinity);
    bjx_vec sizes = bjx_vec_abs(costs);
    found->least = bjx_vec_min(bjx_vec_if_less(zero, sizes, sizes, infinity), found->least);
    found->greatest = bjx_vec_max(bjx_vec_if_less(costs, infinity, sizes, zero), found->greatest);
    return costs;
}

static bjx_magnitudes copy_costs(const double *from, size_t count, double *to) {
    extremes found = {bjx_vec_fill(INFINITY), bjx_vec_fill(0)};
    size_t k = 0;
    for (; k + BJX_LANES <= count; k += BJX_LANES)
        bjx_vec_store(to + k, survey(bjx_vec_load(from + k), &found));
    for (; k < count; k++)
        to[k] = survey(bjx_vec_fill(from[k]), &found)[0];
    return (bjx_magnitudes){bjx_vec_least(found.least)[0], -bjx_vec_least(-found.greatest)[0]};
}

enum {
    VECTORS = BJX_SIEVE_LANES / BJX_LANES
};

/* Fills `sieve->nets`, padded with +inf, and the least in each of their interleaved lanes. */
BJX_INLINE void find_nets(const bjx_sieve *sieve, bjx_vec *minima) {
    const double *costs = sieve->costs;
    const double *prices = sieve->prices;
    double *nets = sieve->nets;
    int32_t first = 0;
    for (int k = 0; k < VECTORS; k++)
        minima[k] = bjx_vec_fill(INFINITY);
    for (; first + BJX_SIEVE_LANES <= sieve->count; first += BJX_SIEVE_LANES) {
        BJX_UNROLL
        for (int32_t k = 0, at = first; k < VECTORS; k++, at += BJX_LANES) {
            bjx_vec net = bjx_vec_load(costs + at) - bjx_vec_load(prices + at);
            bjx_vec_store(nets + at, net);
            minima[k] = bjx_vec_min(net, minima[k]);
        }
    }
    if (first == sieve->count)
        return;
    for (int32_t at = first; at < sieve->count; at++)
        nets[at] = costs[at] - prices[at];
    for (int32_t at = sieve->count; at < first + BJX_SIEVE_LANES; at++)
        nets[at] = INFINITY;
    for (int32_t k = 0, at = first; k < VECTORS; k++, at += BJX_LANES)
        minima[k] = bjx_vec_min(bjx_vec_load(nets + at), minima[k]);
}

/* The `wanted`-th least of the minima, which that many net costs do not pass; or +inf. */
BJX_INLINE double find_cut(const bjx_vec *minima, int32_t wanted) {
    bjx_vec cut = bjx_vec_fill(INFINITY);
    for (int k = 0; k < VECTORS; k++) {
        bjx_vec above = bjx_vec_fill(0);
        for (int lane = 0; wanted > 1 && lane < BJX_SIEVE_LANES; lane++)
            above +=
                bjx_vec_if_less(minima[k], bjx_vec_fill(minima[lane / BJX_LANES][lane % BJX_LANES]),
                                bjx_vec_fill(1), bjx_vec_fill(0));
        bjx_vec most_above = bjx_vec_fill(BJX_SIEVE_LANES - wanted);
        cut = bjx_vec_if_less(most_above, above, cut, bjx_vec_min(minima[k], cut));
    }
    return bjx_vec_least(cut)[0];
}

static int32_t sift(const bjx_sieve *sieve) {
    bjx_vec minima[VECTORS];
    find_nets(sieve, minima);
    double cut = find_cut(minima, sieve->wanted);
    bjx_vec most =
        bjx_vec_fill(cut + 2 * (sieve->relative_error * fabs(cut) + sieve->absolute_error));
    int32_t count = 0;
    for (int32_t first = 0; first < sieve->count; first += BJX_SIEVE_LANES) {
        uint64_t past = 0;
        BJX_UNROLL
        for (int32_t at = 0; at < BJX_SIEVE_LANES; at += BJX_LANES)
            past |= bjx_vec_less(most, bjx_vec_load(sieve->nets + first + at)) << at;
        for (uint32_t kept = ~(uint32_t)past; kept; kept &= kept - 1) {
            sieve->found[count] = first + __builtin_ctz(kept);
            count += sieve->found[count] < sieve->count;
        }
    }
    return count;
}

const bjx_plan_row_kernels BJX_SIMD_NAME(bjx_plan_rows) = {copy_costs, sift};
