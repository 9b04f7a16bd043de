/* Vectors of floats, for the network's *.simd.c files. */
#ifndef BJX_GNN_FLOATS_H
#define BJX_GNN_FLOATS_H

#include "gnn/exponential.h"
#include "gnn/signal.h"
#include "simd/vector.h"

enum {
    LANES = BJX_VECTOR_BYTES / sizeof(float),
    PARTS = BJX_PADDING / LANES
};

typedef float floats __attribute__((vector_size(BJX_VECTOR_BYTES)));
typedef uint32_t float_bits __attribute__((vector_size(BJX_VECTOR_BYTES)));
typedef float unaligned_floats __attribute__((vector_size(BJX_VECTOR_BYTES), aligned(4)));

BJX_INLINE floats load(const float *from) {
    return *(const unaligned_floats *)from;
}

BJX_INLINE void store(float *to, floats v) {
    *(unaligned_floats *)to = v;
}

BJX_INLINE floats fill(float value) {
    return value - (floats){0};
}

/* Lane by lane, a > b ? yes : 0. */
BJX_INLINE floats where_greater(floats a, floats b, floats yes) {
    return (floats)((float_bits)yes & (float_bits)(a > b));
}

BJX_INLINE floats larger(floats a, floats b) {
#ifdef BJX_X86
    return BJX_X86(max_ps)(a, b);
#else
    float_bits is_a = (float_bits)(a > b);
    return (floats)(((float_bits)a & is_a) | ((float_bits)b & ~is_a));
#endif
}

BJX_INLINE floats root(floats v) {
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = sqrtf(v[lane]);
    return v;
}

/* As bjx_exp. */
BJX_INLINE floats exponential(floats x) {
    floats twos = larger(x, fill(BJX_LEAST_EXPONENT)) * BJX_LOG2_E;
    floats rounded = twos + BJX_ROUNDER;
    floats fraction = twos - (rounded - BJX_ROUNDER);
    return (floats)(((float_bits)rounded + 127) << 23) * BJX_POWER_OF_TWO(fraction);
}

/* The number of each lane's column, in a vector that starts at `first`. */
BJX_INLINE floats column_numbers(size_t first) {
    static const float NUMBERS[BJX_PADDING] = {0, 1, 2,  3,  4,  5,  6,  7,
                                               8, 9, 10, 11, 12, 13, 14, 15};
    return load(NUMBERS) + (float)first;
}

typedef float four_floats __attribute__((vector_size(16)));

/* A sum along a padded row, in the same order on every instruction set. */
typedef union row_sum {
    floats parts[PARTS];
    four_floats quarters[4];
} row_sum;

BJX_INLINE float total_of(row_sum sum) {
    sum.quarters[0] = (sum.quarters[0] + sum.quarters[2]) + (sum.quarters[1] + sum.quarters[3]);
    return (sum.quarters[0][0] + sum.quarters[0][2]) + (sum.quarters[0][1] + sum.quarters[0][3]);
}

#endif
