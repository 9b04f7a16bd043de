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

/* The fraction of a grain, above 0 and below 1, near which the fewest prices lie. After an auction,
 * prices that should differ by whole grains differ a little from that; rounding down below this
 * line and up above it parts the fewest of them. */
double bjx_rounding_line(const double *prices, int32_t count, double grain);

#endif
