#include "linear/certificate/exact_sum.h"

#include "base/matrix.h"

#include <math.h>
#include <string.h>

bjx_term bjx_term_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint64_t hidden_bit = UINT64_C(1) << 52;
    int biased = (int)(bits >> 52) & 0x7ff;
    return (bjx_term){.magnitude = (bits & (hidden_bit - 1)) | (biased ? hidden_bit : 0),
                      .exponent = (biased ? biased : 1) - 1075,
                      .negative = bits >> 63};
}

bjx_sum_format bjx_sum_format_for(int unit, double largest) {
    int top = 0;
    (void)frexp(largest, &top);
    size_t span = top > unit ? (size_t)(top - unit) : 1;
    return (bjx_sum_format){.unit = unit, .limbs = (span + 63) / 64 + 1};
}

void bjx_sum_add(bjx_sum_format format, uint64_t *sum, bjx_term term) {
    int shift = term.exponent - format.unit;
    if (shift < 0) {
        term.magnitude = shift > -64 ? term.magnitude >> -shift : 0;
        shift = 0;
    }
    bjx_uint128 rest = (bjx_uint128)term.magnitude << (shift % 64);
    for (size_t k = (size_t)shift / 64; rest && k < format.limbs; k++) {
        bool carry = term.negative ? __builtin_sub_overflow(sum[k], (uint64_t)rest, &sum[k])
                                   : __builtin_add_overflow(sum[k], (uint64_t)rest, &sum[k]);
        rest = (rest >> 64) + carry;
    }
}

bool bjx_sum_less(bjx_sum_format format, const uint64_t *left, const uint64_t *right) {
    size_t k = format.limbs - 1;
    if (left[k] != right[k])
        return (int64_t)left[k] < (int64_t)right[k];
    while (k > 0 && left[k] == right[k])
        k--;
    return left[k] < right[k];
}

double bjx_sum_to_double(bjx_sum_format format, const uint64_t *sum) {
    /* Passes over limbs that only repeat the sign. The next two then hold 64 significant bits. */
    size_t top = format.limbs - 1;
    while (top > 1 && (int64_t)sum[top] == (int64_t)sum[top - 1] >> 63)
        top--;
    bjx_uint128 head = (bjx_uint128)sum[top] << 64 | sum[top - 1];
    /* Whatever lies below breaks a tie in rounding. */
    for (size_t k = 0; k + 1 < top; k++)
        head |= sum[k] != 0;
    return ldexp((double)(bjx_int128)head, format.unit + 64 * (int)(top - 1));
}
