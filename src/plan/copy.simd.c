#include "plan/copy.h"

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

const bjx_copy_kernels BJX_SIMD_NAME(bjx_copy) = {copy_costs};
