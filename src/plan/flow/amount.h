/* Exact amounts of cost: integers of LIMBS limbs, in units of 2^unit. */
#ifndef BJX_PLAN_FLOW_AMOUNT_H
#define BJX_PLAN_FLOW_AMOUNT_H

#include "linear/exact/wide.h"

#include <string.h>

#if LIMBS == 2

__extension__ typedef __int128 amount __attribute__((aligned(8)));

static inline amount plus(amount a, amount b) {
    return a + b;
}

static inline amount minus(amount a, amount b) {
    return a - b;
}

static inline bool is_less(amount a, amount b) {
    return a < b;
}

static inline amount power_of_two(int exponent) {
    return (amount)1 << exponent;
}

/* Cuts off bits below the unit. */
static inline amount amount_of(double value, int unit) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint64_t mantissa = (bits & (((uint64_t)1 << 52) - 1)) | (uint64_t)1 << 52;
    int shift = (int)(bits >> 52 & 0x7ff) - 1075 - unit;
    amount size = shift >= 0 ? (amount)mantissa << shift : shift > -64 ? mantissa >> -shift : 0;
    return value < 0 ? -size : size;
}

/* Right to 2^-52 of itself plus 2^11 units. The unit is a normal double. */
static inline double estimate_of(amount number, int unit) {
    uint64_t bits = (uint64_t)(unit + 1023) << 52;
    double scale = 0;
    memcpy(&scale, &bits, sizeof scale);
    double low = (double)(int64_t)((uint64_t)number >> 1);
    return ((double)(int64_t)(number >> 64) * 0x1p64 + 2 * low) * scale;
}

#else

typedef struct amount {
    uint64_t limbs[LIMBS];
} amount;

static const bjx_wide_format FORMAT = {.limbs = LIMBS};

static inline amount minus(amount a, amount b) {
    bjx_wide_subtract(&FORMAT, a.limbs, b.limbs);
    return a;
}

static inline amount plus(amount a, amount b) {
    return minus(a, minus((amount){{0}}, b));
}

static inline bool is_less(amount a, amount b) {
    return bjx_wide_compare(&FORMAT, a.limbs, b.limbs) < 0;
}

static inline amount power_of_two(int exponent) {
    amount power = {{0}};
    power.limbs[exponent / 64] = (uint64_t)1 << (exponent % 64);
    return power;
}

static inline amount amount_of(double value, int unit) {
    amount number = {{0}};
    bjx_wide_add_double(&FORMAT, number.limbs, value, -unit);
    return number;
}

static inline double estimate_of(amount number, int unit) {
    return bjx_wide_to_double(&FORMAT, number.limbs, unit);
}

#endif

static inline amount zero(void) {
    return amount_of(0, 0);
}

static inline bool is_equal(amount a, amount b) {
    return !is_less(a, b) && !is_less(b, a);
}

/* Above every distance. */
static inline amount unreached(void) {
    return power_of_two(64 * LIMBS - 4);
}

/* The weight of a move that does not exist: a distance through it is still past unreached(). */
static inline amount impossible(void) {
    return power_of_two(64 * LIMBS - 3);
}

#endif
