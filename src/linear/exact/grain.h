/* The step that costs are multiples of, such as 1 or 0.05, from a sample of them. */
#ifndef BJX_LINEAR_EXACT_GRAIN_H
#define BJX_LINEAR_EXACT_GRAIN_H

#include <stdint.h>

/* Start from {0}. */
typedef struct bjx_divisor {
    double grain; /* the greatest step that fits the costs seen; 0 once they have none */
    double largest;
} bjx_divisor;

/* Takes in every `step`-th of the costs. */
void bjx_divide_into(bjx_divisor *seen, const double *costs, int32_t count, int32_t step);

/* Restores the ties that bids have blurred. Prices that should differ by whole grains differ a
 * little from that, so each is rounded up or down at the line that parts the fewest. A price of 0
 * stays. */
void bjx_round_to_grain(double *prices, int32_t count, double grain);

#endif
