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

static inline size_t bjx_round_up(size_t count, size_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

#endif
