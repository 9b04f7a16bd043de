/* Scanning decimal numbers: exact for integers, correctly rounded otherwise, in any locale. */
#ifndef BJX_FORMATS_NUMBER_H
#define BJX_FORMATS_NUMBER_H

#include "base/matrix.h"

#include <string.h>

/* Longer than any double written out in full. */
#define BJX_MAX_NUMBER_LENGTH 1200

/* This many digits always fit 64 bits. */
#define BJX_SAFE_DIGITS 19

/* What a cell of text holds. The kinds up to BJX_WIDE_INTEGER are numbers. */
typedef enum bjx_kind {
    BJX_INTEGER,      /* within int64 */
    BJX_REAL,         /* written with a decimal mark or an exponent */
    BJX_UNSIGNED,     /* past int64, within uint64; `integer` has its bits */
    BJX_WIDE_INTEGER, /* past both, so rounded into `real` */
    BJX_BLANK,
    BJX_FORBIDDEN,
    BJX_PLUS_INFINITY,
    BJX_MINUS_INFINITY,
    BJX_OUT_OF_RANGE,
    BJX_NAN,
    BJX_TEXT,
} bjx_kind;

typedef struct bjx_value {
    bjx_kind kind;
    union {
        int64_t integer;
        double real;
    };
} bjx_value;

/* A number taken apart: its digits, with the mark among them, times 10^exponent. */
typedef struct bjx_decimal {
    const char *begin, *end;
    int64_t exponent;
    bool negative, is_real;
} bjx_decimal;

enum {
    BJX_LEAST_POWER = -326,
    BJX_GREATEST_POWER = 308,
};

/* The leading 64 bits of each power of ten, rounded down. */
extern uint64_t bjx_powers_of_ten[BJX_GREATEST_POWER - BJX_LEAST_POWER + 1];

/* Fills that table. Call it before scanning. */
void bjx_prepare_numbers(void);

/* The value of any decimal, by slower means than bjx_scan_number's own. */
bjx_value bjx_convert_decimal(bjx_decimal decimal);

static inline bool bjx_is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

/* The number that eight bytes of 0 to 9 spell, the lowest byte first. */
static inline uint64_t bjx_join_digits(uint64_t word) {
    word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ffU;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffffU;
    return word * (1 + ((uint64_t)10000 << 32)) >> 32;
}

/* Appends a run of digits to `*sum`, modulo 2^64, up to eight at a time and without a branch on
 * their count, which is what a processor cannot predict. Returns the end of the run. */
static inline const char *bjx_scan_digits(const char *at, const char *end, uint64_t *sum) {
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    static const uint64_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    for (; end - at >= 8; at += 8) {
        uint64_t word = 0;
        memcpy(&word, at, 8);
        word ^= 0x3030303030303030U;
        uint64_t others = ((word + 0x7676767676767676U) | word) & 0x8080808080808080U;
        if (others) {
            unsigned bit = (unsigned)__builtin_ctzll(others);
            *sum = *sum * scales[bit / 8] + bjx_join_digits(word << 8 << (63 - bit));
            return at + bit / 8;
        }
        *sum = *sum * 100000000 + bjx_join_digits(word);
    }
#endif
    for (; at < end && bjx_is_digit(*at); at++)
        *sum = *sum * 10 + (uint64_t)(*at - '0');
    return at;
}

/* Reads an exponent such as e-07, if `at` has one, and returns its end. */
static inline const char *bjx_scan_exponent(const char *at, const char *end, bjx_decimal *decimal) {
    if (end - at < 2 || (*at | 0x20) != 'e')
        return at;
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (digit == end || !bjx_is_digit(*digit))
        return at;
    int64_t size = 0;
    for (; digit < end && bjx_is_digit(*digit); digit++)
        size = size < INT32_MAX ? size * 10 + (*digit - '0') : size;
    decimal->exponent += at[1] == '-' ? -size : size;
    decimal->is_real = true;
    return digit;
}

/* Rounds digits * 10^exponent with one multiplication, as Eisel and Lemire do. `cut` says that
 * further digits were dropped. Fails if the result is not a normal double, or if the product is
 * too near halfway between two doubles for its error. */
static inline bool bjx_round_quickly(uint64_t digits, int64_t exponent, bool cut, bool negative,
                                     double *real) {
    uint64_t bits = 0;
    if (digits != 0) {
        if (exponent < BJX_LEAST_POWER || exponent > BJX_GREATEST_POWER)
            return false;
        int shift = __builtin_clzll(digits);
        uint64_t power = bjx_powers_of_ten[exponent - BJX_LEAST_POWER];
        uint64_t product = (uint64_t)(((bjx_uint128)(digits << shift) * power) >> 64);
        int top = (int)(product >> 63);
        uint64_t half = (uint64_t)512 << top;
        uint64_t shortfall = 2 + ((uint64_t)cut << shift);
        /* 217706 / 2^16 is log2(10), closely enough for the table's range. */
        int64_t biased = ((exponent * 217706) >> 16) + 1023 + 63 + top - shift;
        if (half - (product & (2 * half - 1)) <= shortfall || biased < 1 || biased > 2045)
            return false;
        bits = ((uint64_t)(biased - 1) << 52) + (((product >> (9 + top)) + 1) >> 1);
    }
    bits |= (uint64_t)negative << 63;
    memcpy(real, &bits, sizeof bits);
    return true;
}

/* With few digits and decimals, both operands are exact doubles and one division rounds. */
static inline bool bjx_divide_exactly(uint64_t digits, int64_t exponent, bool negative,
                                      double *real) {
    static const double scales[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if ((uint64_t)-exponent >= sizeof scales / sizeof *scales || digits >> 53)
        return false;
    *real = (double)(int64_t)digits / scales[-exponent] * (1 - 2 * negative);
    return true;
}

/* Reads the number that begins at `at`, and returns its end, or NULL if there is none. */
__attribute__((always_inline)) static inline const char *
bjx_scan_number(const char *at, const char *end, char mark, bjx_value *value) {
    if (at == end)
        return NULL;
    bjx_decimal decimal = {.negative = *at == '-', .begin = at};
    uint64_t digits = 0;
    if (end - at > 1 && at[1] == '.' && bjx_is_digit(*at)) {
        digits = (uint64_t)(*at++ - '0'); /* the commonest start, which a branch can foresee */
    } else {
        decimal.begin += *at == '-' || *at == '+';
        at = bjx_scan_digits(decimal.begin, end, &digits);
    }
    int64_t count = at - decimal.begin;
    if (at < end && *at == mark) {
        const char *fraction = at + 1;
        at = bjx_scan_digits(fraction, end, &digits);
        count += at - fraction;
        decimal.exponent = fraction - at;
        decimal.is_real = true;
    }
    if (count == 0)
        return NULL;
    decimal.end = at;
    at = bjx_scan_exponent(at, end, &decimal);

    if (!decimal.is_real && count < BJX_SAFE_DIGITS)
        *value = (bjx_value){BJX_INTEGER, {decimal.negative ? -(int64_t)digits : (int64_t)digits}};
    else if (decimal.is_real && count <= BJX_SAFE_DIGITS &&
             (bjx_divide_exactly(digits, decimal.exponent, decimal.negative, &value->real) ||
              bjx_round_quickly(digits, decimal.exponent, false, decimal.negative, &value->real)))
        value->kind = BJX_REAL;
    else
        *value = bjx_convert_decimal(decimal);
    return at;
}

#endif
