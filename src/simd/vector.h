/* Vectors of doubles, as wide as the instruction set that a *.simd.c file is being built for.
 *
 * Arithmetic uses the compiler's vector extensions. The helpers here cover what those express
 * badly, and give the same values on every target. */
#ifndef BJX_SIMD_VECTOR_H
#define BJX_SIMD_VECTOR_H

#include "simd/dispatch.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#define BJX_INLINE static inline __attribute__((always_inline))
#define BJX_UNROLL _Pragma("GCC unroll 16")

enum {
    BJX_LANES = BJX_VECTOR_BYTES / sizeof(double)
};

typedef double bjx_vec __attribute__((vector_size(BJX_VECTOR_BYTES)));
typedef uint64_t bjx_vec_bits __attribute__((vector_size(BJX_VECTOR_BYTES)));

#if BJX_VECTOR_BYTES == 64 && defined(__AVX512F__)
#define BJX_X86(operation) _mm512_##operation
#define BJX_X86_COMPARE(a, b, name, predicate) _mm512_cmp_pd_mask(a, b, predicate)
#elif BJX_VECTOR_BYTES == 32 && defined(__AVX2__)
#define BJX_X86(operation) _mm256_##operation
#define BJX_X86_COMPARE(a, b, name, predicate) _mm256_movemask_pd(_mm256_cmp_pd(a, b, predicate))
#elif BJX_VECTOR_BYTES == 16 && defined(__SSE2__)
#define BJX_X86(operation) _mm_##operation
#define BJX_X86_COMPARE(a, b, name, predicate) _mm_movemask_pd(_mm_cmp##name##_pd(a, b))
#endif

#ifdef BJX_X86
#include <immintrin.h>
#endif

#if BJX_VECTOR_BYTES == 64
#define BJX_EACH_LANE(f, x) f(x, 0), f(x, 1), f(x, 2), f(x, 3), f(x, 4), f(x, 5), f(x, 6), f(x, 7)
#elif BJX_VECTOR_BYTES == 32
#define BJX_EACH_LANE(f, x) f(x, 0), f(x, 1), f(x, 2), f(x, 3)
#else
#define BJX_EACH_LANE(f, x) f(x, 0), f(x, 1)
#endif

#define BJX_SAME(value, lane) (value)
#define BJX_PARTNER(distance, lane) (((lane) ^ (distance)) % BJX_LANES)

/* Exchanges the lanes that lie `distance`, a constant power of two, apart. */
#ifdef __clang__
#define BJX_VEC_SWAP(v, distance)                                                                  \
    __builtin_shufflevector(v, v, BJX_EACH_LANE(BJX_PARTNER, distance))
#else
#define BJX_VEC_SWAP(v, distance)                                                                  \
    __builtin_shuffle(v, (bjx_vec_bits){BJX_EACH_LANE(BJX_PARTNER, distance)})
#endif

BJX_INLINE bjx_vec bjx_vec_fill(double value) {
    return (bjx_vec){BJX_EACH_LANE(BJX_SAME, value)};
}

/* Loads and stores need no alignment. */
typedef double bjx_vec_unaligned __attribute__((vector_size(BJX_VECTOR_BYTES), aligned(8)));

BJX_INLINE bjx_vec bjx_vec_load(const double *from) {
    return *(const bjx_vec_unaligned *)from;
}

BJX_INLINE void bjx_vec_store(double *to, bjx_vec v) {
    *(bjx_vec_unaligned *)to = v;
}

/* Lane by lane, a < b ? yes : no. */
BJX_INLINE bjx_vec bjx_vec_if_less(bjx_vec a, bjx_vec b, bjx_vec yes, bjx_vec no) {
#if defined(BJX_X86) && BJX_VECTOR_BYTES == 64
    return _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ), no, yes);
#else
    bjx_vec_bits less = (bjx_vec_bits)(a < b);
    return (bjx_vec)(((bjx_vec_bits)yes & less) | ((bjx_vec_bits)no & ~less));
#endif
}

/* Both give `b` where either is NaN. */
BJX_INLINE bjx_vec bjx_vec_min(bjx_vec a, bjx_vec b) {
#ifdef BJX_X86
    return BJX_X86(min_pd)(a, b);
#else
    return bjx_vec_if_less(a, b, a, b);
#endif
}

BJX_INLINE bjx_vec bjx_vec_max(bjx_vec a, bjx_vec b) {
#ifdef BJX_X86
    return BJX_X86(max_pd)(a, b);
#else
    return bjx_vec_if_less(b, a, a, b);
#endif
}

BJX_INLINE bjx_vec bjx_vec_abs(bjx_vec v) {
    return (bjx_vec)((bjx_vec_bits)v & (uint64_t)INT64_MAX);
}

BJX_INLINE bjx_vec bjx_vec_sqrt(bjx_vec v) {
#ifdef BJX_X86
    return BJX_X86(sqrt_pd)(v);
#else
    for (int lane = 0; lane < BJX_LANES; lane++)
        v[lane] = sqrt(v[lane]);
    return v;
#endif
}

#ifdef BJX_X86
BJX_INLINE uint64_t bjx_vec_widen_mask(unsigned mask) {
    /* GCC 12 may spill an AVX-512 mask as one byte and reload eight, unless it passes through a
     * general register. */
    __asm__("" : "+r"(mask));
    return mask;
}
#else
BJX_INLINE uint64_t bjx_vec_pack_mask(bjx_vec_bits lanes) {
    uint64_t mask = 0;
    for (int lane = 0; lane < BJX_LANES; lane++)
        mask |= lanes[lane] & ((uint64_t)1 << lane);
    return mask;
}
#endif

/* Comparisons, with bit k for lane k. */
BJX_INLINE uint64_t bjx_vec_less(bjx_vec a, bjx_vec b) {
#ifdef BJX_X86
    return bjx_vec_widen_mask((unsigned)BJX_X86_COMPARE(a, b, lt, _CMP_LT_OQ));
#else
    return bjx_vec_pack_mask((bjx_vec_bits)(a < b));
#endif
}

BJX_INLINE uint64_t bjx_vec_at_most(bjx_vec a, bjx_vec b) {
#ifdef BJX_X86
    return bjx_vec_widen_mask((unsigned)BJX_X86_COMPARE(a, b, le, _CMP_LE_OQ));
#else
    return bjx_vec_pack_mask((bjx_vec_bits)(a <= b));
#endif
}

BJX_INLINE int bjx_vec_has_nan(bjx_vec v) {
    return bjx_vec_at_most(v, bjx_vec_fill(INFINITY)) != (1U << BJX_LANES) - 1;
}

/* The least lane, in every lane. */
BJX_INLINE bjx_vec bjx_vec_least(bjx_vec v) {
    if (BJX_LANES > 4)
        v = bjx_vec_min(v, BJX_VEC_SWAP(v, 4));
    if (BJX_LANES > 2)
        v = bjx_vec_min(v, BJX_VEC_SWAP(v, 2));
    return bjx_vec_min(v, BJX_VEC_SWAP(v, 1));
}

/* The least and second least of the values that each lane has seen. */
typedef struct bjx_vec_top2 {
    bjx_vec best, second;
} bjx_vec_top2;

BJX_INLINE bjx_vec_top2 bjx_vec_top2_add(bjx_vec_top2 top, bjx_vec v) {
    return (bjx_vec_top2){bjx_vec_min(top.best, v),
                          bjx_vec_min(top.second, bjx_vec_max(top.best, v))};
}

BJX_INLINE bjx_vec_top2 bjx_vec_top2_merge(bjx_vec_top2 top, bjx_vec best, bjx_vec second) {
    return bjx_vec_top2_add((bjx_vec_top2){top.best, bjx_vec_min(top.second, second)}, best);
}

/* The two least values over all lanes, in every lane. */
BJX_INLINE bjx_vec_top2 bjx_vec_top2_least(bjx_vec_top2 top) {
    if (BJX_LANES > 4)
        top = bjx_vec_top2_merge(top, BJX_VEC_SWAP(top.best, 4), BJX_VEC_SWAP(top.second, 4));
    if (BJX_LANES > 2)
        top = bjx_vec_top2_merge(top, BJX_VEC_SWAP(top.best, 2), BJX_VEC_SWAP(top.second, 2));
    return bjx_vec_top2_merge(top, BJX_VEC_SWAP(top.best, 1), BJX_VEC_SWAP(top.second, 1));
}

/* array[index] = value, through a whole vector: a processor stalls when it loads a vector of
 * which one element was just stored. */
BJX_INLINE void bjx_vec_set_element(double *array, unsigned index, bjx_vec value) {
    static const double ONE_HOT[16] = {[8] = 1};
    unsigned lane = index % BJX_LANES;
    double *place = array + (index - lane);
    bjx_vec_store(place, bjx_vec_if_less(bjx_vec_fill(0), bjx_vec_load(ONE_HOT + 8 - lane), value,
                                         bjx_vec_load(place)));
}

#endif
