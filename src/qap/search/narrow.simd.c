/* The tabu search in int32. Sums may wrap on the way, so they are kept unsigned; the landscape
 * makes sure that whatever is compared fits. One instruction multiplies two pairs of int16 and
 * adds the products, which is a cell's whole update. */
#include "qap/search/tabu.h"
#include "simd/vector.h"

typedef uint32_t value;
typedef int32_t rank;
#define WORST INT32_MAX

#include "qap/search/lanes.h"

#ifdef BJX_X86
typedef long long machine_vector __attribute__((vector_size(BJX_VECTOR_BYTES)));
#endif

BJX_INLINE ranks least_of(ranks a, ranks b) {
#if defined(BJX_X86) && BJX_VECTOR_BYTES > 16
    return (ranks)BJX_X86(min_epi32)((machine_vector)a, (machine_vector)b);
#else
    return choose(a < b, a, b);
#endif
}

BJX_INLINE values multiply_pairs(values a, values b) {
#ifdef BJX_X86
    return (values)BJX_X86(madd_epi16)((machine_vector)a, (machine_vector)b);
#else
    return (values)((ranks)(a << 16) >> 16) * (values)((ranks)(b << 16) >> 16) +
           (values)((ranks)a >> 16) * (values)((ranks)b >> 16);
#endif
}

/* What a column needs for its update: (v, u). Rows read (u, v) from a scratch row. */
typedef values column_factors;

BJX_INLINE values pair_up(values low, values high) {
    return (low & 0xffff) | high << 16;
}

BJX_INLINE column_factors prepare_column(const value *u, const value *v, value *row_factors) {
    store(row_factors, pair_up(load(u), load(v)));
    return pair_up(load(v), load(u));
}

BJX_INLINE values cell_update(column_factors column, value u, value v, value row_factor) {
    (void)u;
    (void)v;
    return multiply_pairs(column, fill(row_factor));
}

BJX_INLINE void weigh_columns(const bjx_walker *walker, const value *pairs, const value *weights,
                              int vectors, value *out) {
    size_t pitch = (size_t)walker->landscape->pitch;
    values sums[2 * BLOCK_VECTORS] = {0};
    for (int32_t m = 0; 2 * m < walker->landscape->n; m++, pairs += pitch) {
        BJX_UNROLL
        for (int k = 0; k < vectors; k++)
            sums[k] += multiply_pairs(load(pairs + k * LANES), fill(weights[m]));
    }
    BJX_UNROLL
    for (int k = 0; k < vectors; k++)
        store(out + k * LANES, sums[k]);
}

/* out[k] = Σ weights[m] * flow[m][k] */
static void weigh_rows(const bjx_walker *walker, const bjx_term *term, const value *weights,
                       value *out) {
    int32_t n = walker->landscape->n, first = -walker->landscape->lead;
    value *paired = walker->scratch[2];
    for (int32_t m = 0; m < n / 2; m++)
        paired[m] = (weights[2 * m] & 0xffff) | weights[2 * m + 1] << 16;
    paired[n / 2] = weights[n - 1];
    for (; first + 2 * BJX_BLOCK <= n; first += 2 * BJX_BLOCK)
        weigh_columns(walker, term->flow_pairs + first, paired, 2 * BLOCK_VECTORS, out + first);
    if (first < n)
        weigh_columns(walker, term->flow_pairs + first, paired, BLOCK_VECTORS, out + first);
}

#include "qap/search/walk.h"

const bjx_tabu_kernel BJX_SIMD_NAME(bjx_narrow_tabu) = {walk_from};
