/* The tabu search in doubles, for floats and for integers too large for narrow.simd.c. */
#include "qap/search/tabu.h"
#include "simd/vector.h"

typedef double value;
typedef double rank;
#define WORST INFINITY

#include "qap/search/lanes.h"

BJX_INLINE ranks least_of(ranks a, ranks b) {
    return bjx_vec_min(a, b);
}

typedef struct column_factors {
    values u, v;
} column_factors;

BJX_INLINE column_factors prepare_column(const value *u, const value *v, const value *row_factors) {
    (void)row_factors;
    return (column_factors){load(u), load(v)};
}

BJX_INLINE values cell_update(column_factors column, value u, value v, value row_factor) {
    (void)row_factor;
    return column.v * u + column.u * v;
}

/* out[k] = Σ weights[m] * flow[m][k] */
static void weigh_rows(const bjx_walker *walker, const bjx_term *term, const value *weights,
                       value *out) {
    int32_t n = walker->landscape->n, pitch = walker->landscape->pitch;
    for (int32_t first = n - pitch; first < n; first += BJX_BLOCK) {
        const value *flow = (const value *)term->flow + first;
        values sums[BLOCK_VECTORS] = {0};
        for (int32_t m = 0; m < n; m++, flow += pitch) {
            BJX_UNROLL
            for (int k = 0; k < BLOCK_VECTORS; k++)
                sums[k] += load(flow + k * LANES) * weights[m];
        }
        BJX_UNROLL
        for (int k = 0; k < BLOCK_VECTORS; k++)
            store(out + first + k * LANES, sums[k]);
    }
}

#include "qap/search/walk.h"

const bjx_tabu_kernel BJX_SIMD_NAME(bjx_wide_tabu) = {walk_from};
