/* Sums of doubles and 64-bit integers without rounding: fixed-point numbers in two's complement,
 * with as many 64-bit limbs, lowest first, as the range of a problem's costs calls for. */
#ifndef BJX_CERTIFICATE_EXACT_SUM_H
#define BJX_CERTIFICATE_EXACT_SUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Enough for the 2098 bits that doubles span, and 64 to carry into. */
#define BJX_SUM_MAX_LIMBS 34

typedef struct bjx_sum_format {
    int unit; /* the lowest bit is worth 2^unit */
    size_t limbs;
} bjx_sum_format;

/* Plus or minus magnitude * 2^exponent. */
typedef struct bjx_term {
    uint64_t magnitude;
    int exponent;
    bool negative;
} bjx_term;

/* `value` is finite. */
bjx_term bjx_term_of(double value);

static inline bjx_term bjx_term_negated(bjx_term term) {
    term.negative = !term.negative;
    return term;
}

/* A format that holds any sum of 2^62 terms, each a multiple of 2^unit and at most `largest`. */
bjx_sum_format bjx_sum_format_for(int unit, double largest);

/* Bits of `term` below the unit are dropped. */
void bjx_sum_add(bjx_sum_format format, uint64_t *sum, bjx_term term);

bool bjx_sum_less(bjx_sum_format format, const uint64_t *left, const uint64_t *right);

/* Rounded, to an infinity if it is out of range. */
double bjx_sum_to_double(bjx_sum_format format, const uint64_t *sum);

#endif
