/* An exponential that gives the same bits everywhere, as libm's does not. Training repeats only
 * because of that. */
#ifndef BJX_GNN_EXPONENTIAL_H
#define BJX_GNN_EXPONENTIAL_H

#include <stdint.h>
#include <string.h>

/* Lesser exponents count as this one, which keeps products of the results from underflowing. */
#define BJX_LEAST_EXPONENT (-30.0F)

/* Adding this rounds a float to a whole number, which its low bits then hold. */
#define BJX_ROUNDER 12582912.0F
#define BJX_LOG2_E 1.44269504F

/* 2^f for f within ±1/2, to 3e-7, of a float or a vector. */
#define BJX_POWER_OF_TWO(f)                                                                        \
    (1 + (f) * (0.69314718F +                                                                      \
                (f) * (0.24022651F +                                                               \
                       (f) * (0.05550411F +                                                        \
                              (f) * (0.00961813F + (f) * (0.00133336F + (f)*0.00015404F))))))

/* For x <= 0. */
static inline float bjx_exp(float x) {
    float twos = (x > BJX_LEAST_EXPONENT ? x : BJX_LEAST_EXPONENT) * BJX_LOG2_E;
    float rounded = twos + BJX_ROUNDER;
    float fraction = twos - (rounded - BJX_ROUNDER);
    uint32_t bits = 0;
    memcpy(&bits, &rounded, sizeof bits);
    bits = (bits + 127) << 23;
    float whole = 0;
    memcpy(&whole, &bits, sizeof whole);
    return whole * BJX_POWER_OF_TWO(fraction);
}

#endif
