/* Small helpers on numbers. Unlike fmin and fmax, these compile to one instruction. */
#ifndef BJX_BASE_SCALAR_H
#define BJX_BASE_SCALAR_H

#include <stddef.h>

static inline double bjx_min(double a, double b) {
    return a < b ? a : b;
}

static inline double bjx_max(double a, double b) {
    return a > b ? a : b;
}

/* A sum that keeps what rounding takes from it, and so is rounded about once. */
typedef struct bjx_sum {
    double rounded, lost;
} bjx_sum;

static inline void bjx_add(bjx_sum *sum, double value) {
    double next = sum->rounded + value;
    double added = next - sum->rounded;
    sum->lost += (sum->rounded - (next - added)) + (value - added);
    sum->rounded = next;
}

static inline double bjx_sum_value(bjx_sum sum) {
    return sum.rounded + sum.lost;
}

static inline size_t bjx_round_up(size_t count, size_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

#endif
