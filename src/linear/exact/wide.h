/* Fixed-point numbers wide enough to add a problem's costs without rounding.
 *
 * A number is an array of limbs, least first, in two's complement. All the numbers of one problem
 * share a format, so most problems need two or three limbs, though doubles can span 35. */
#ifndef BJX_LINEAR_EXACT_WIDE_H
#define BJX_LINEAR_EXACT_WIDE_H

#include "linear/exact/solve.h"

#define BJX_MOST_LIMBS 36

typedef struct bjx_wide_format {
    int quantum; /* every cost is a multiple of 2^quantum */
    int top;     /* and below 2^top in magnitude */
    int unit;    /* the lowest bit of a number is worth 2^unit */
    size_t limbs;
} bjx_wide_format;

/* Numbers hold magnitudes up to 2^(top + BJX_WIDE_HEADROOM). */
#define BJX_WIDE_HEADROOM 92

/* Reads every cost, to find the format. Gives BJX_BAD_COST for NaN or -inf. */
bjx_outcome bjx_survey_costs(const bjx_source *source, const bjx_solver *solver,
                             bjx_wide_format *format);

/* sum += value * 2^scale, cut off towards zero at the lowest bit. `value` is finite. */
void bjx_wide_add_double(const bjx_wide_format *format, uint64_t *sum, double value, int scale);

/* The double nearest to number * 2^scale. */
double bjx_wide_to_double(const bjx_wide_format *format, const uint64_t *number, int scale);

/* The least e for which a positive number is below 2^e. */
int bjx_wide_exponent(const bjx_wide_format *format, const uint64_t *number);

static inline void bjx_wide_clear(const bjx_wide_format *format, uint64_t *number) {
    for (size_t k = 0; k < format->limbs; k++)
        number[k] = 0;
}

static inline void bjx_wide_copy(const bjx_wide_format *format, uint64_t *to,
                                 const uint64_t *from) {
    for (size_t k = 0; k < format->limbs; k++)
        to[k] = from[k];
}

static inline void bjx_wide_subtract(const bjx_wide_format *format, uint64_t *from,
                                     const uint64_t *number) {
    uint64_t borrow = 0;
    for (size_t k = 0; k < format->limbs; k++) {
        bjx_uint128 difference = (bjx_uint128)from[k] - number[k] - borrow;
        from[k] = (uint64_t)difference;
        borrow = (uint64_t)(difference >> 127);
    }
}

static inline bool bjx_wide_is_negative(const bjx_wide_format *format, const uint64_t *number) {
    return number[format->limbs - 1] >> 63;
}

/* Negative, zero or positive, as a - b is. */
static inline int bjx_wide_compare(const bjx_wide_format *format, const uint64_t *a,
                                   const uint64_t *b) {
    if (bjx_wide_is_negative(format, a) != bjx_wide_is_negative(format, b))
        return bjx_wide_is_negative(format, a) ? -1 : 1;
    for (size_t k = format->limbs; k-- > 0;)
        if (a[k] != b[k])
            return a[k] < b[k] ? -1 : 1;
    return 0;
}

/* sum += the exact cost that was read as `cost` at this place of a source. */
static inline void bjx_wide_add_cost(const bjx_wide_format *format, uint64_t *sum,
                                     const bjx_source *source, int32_t row, int32_t position,
                                     double cost) {
    bjx_wide_add_double(format, sum, cost, 0);
    double remainder = bjx_remainder(source, row, position, cost);
    if (remainder != 0)
        bjx_wide_add_double(format, sum, remainder, 0);
}

#endif
