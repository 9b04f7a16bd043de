#include "formats/number.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

uint64_t bjx_powers_of_ten[BJX_GREATEST_POWER - BJX_LEAST_POWER + 1];

static bjx_uint128 normalized(bjx_uint128 bits) {
    return bits << __builtin_clzll((uint64_t)(bits >> 64));
}

/* Each step rounds down, by so little of 128 bits that the top 64 stay within one unit. */
static void fill_powers(void) {
    bjx_uint128 power = (bjx_uint128)1 << 127;
    for (int k = 0; k <= BJX_GREATEST_POWER; k++, power = normalized((power >> 4) * 10))
        bjx_powers_of_ten[k - BJX_LEAST_POWER] = (uint64_t)(power >> 64);
    power = (bjx_uint128)1 << 127;
    for (int k = 0; k >= BJX_LEAST_POWER; k--, power = normalized(power / 10))
        bjx_powers_of_ten[k - BJX_LEAST_POWER] = (uint64_t)(power >> 64);
}

void bjx_prepare_numbers(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_powers);
}

static bool convert_integer(const char *digits, int count, bool negative, bjx_value *value) {
    if (count > BJX_SAFE_DIGITS + 1)
        return false;
    bjx_int128 sum = 0;
    for (int k = 0; k < count; k++)
        sum = sum * 10 + (digits[k] - '0');
    sum = negative ? -sum : sum;
    *value = (bjx_value){sum > INT64_MAX ? BJX_UNSIGNED : BJX_INTEGER, {(int64_t)sum}};
    return sum >= INT64_MIN && sum <= UINT64_MAX;
}

bjx_value bjx_convert_decimal(bjx_decimal decimal) {
    if (decimal.end - decimal.begin > BJX_MAX_NUMBER_LENGTH)
        return (bjx_value){.kind = BJX_OUT_OF_RANGE};
    char digits[BJX_MAX_NUMBER_LENGTH + sizeof "e-9223372036854775808"];
    int count = 0;
    for (const char *at = decimal.begin; at < decimal.end; at++)
        if (bjx_is_digit(*at) && (count > 0 || *at != '0'))
            digits[count++] = *at;

    bjx_value value;
    if (!decimal.is_real && convert_integer(digits, count, decimal.negative, &value))
        return value;
    value.kind = decimal.is_real ? BJX_REAL : BJX_WIDE_INTEGER;
    int kept = count < BJX_SAFE_DIGITS ? count : BJX_SAFE_DIGITS;
    uint64_t leading = 0;
    bjx_scan_digits(digits, digits + kept, &leading);
    if (bjx_round_quickly(leading, decimal.exponent + count - kept, count > kept, decimal.negative,
                          &value.real))
        return value;

    /* Without a decimal mark, strtod reads the same in every locale. */
    (void)snprintf(digits + count, sizeof digits - (size_t)count, "e%" PRId64, decimal.exponent);
    value.real = decimal.negative ? -strtod(digits, NULL) : strtod(digits, NULL);
    return isinf(value.real) ? (bjx_value){.kind = BJX_OUT_OF_RANGE} : value;
}
