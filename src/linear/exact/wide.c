#include "linear/exact/wide.h"

#include "base/status.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* Bits below the quantum, so that cutting off every price costs less than one quantum in all. */
enum {
    GUARD_BITS = 32
};

/* A finite double's magnitude, as mantissa * 2^exponent. */
typedef struct parts {
    uint64_t mantissa;
    int exponent;
} parts;

static parts split(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    int biased = (int)(bits >> 52 & 0x7ff);
    uint64_t fraction = bits & (((uint64_t)1 << 52) - 1);
    return (parts){fraction | (uint64_t)(biased != 0) << 52, biased + (biased == 0) - 1075};
}

static void cover(bjx_wide_format *format, double cost) {
    if (cost == 0 || cost == INFINITY)
        return;
    parts number = split(cost);
    int lowest = number.exponent + __builtin_ctzll(number.mantissa);
    format->quantum = lowest < format->quantum ? lowest : format->quantum;
    format->top = number.exponent + 53 > format->top ? number.exponent + 53 : format->top;
}

static bjx_outcome report_bad_cost(const bjx_source *source, int32_t i, int32_t j, double cost,
                                   bjx_fault *fault) {
    int32_t row = source->transposed ? j : i;
    int32_t col = source->transposed ? i : j;
    const char *wrong = source->negated ? "inf" : "-inf";
    bjx_invalid_at(fault, row, col,
                   "the cost at row %d, column %d is %s; give a number, or %s to forbid the pair%s",
                   row, col, isnan(cost) ? "NaN" : wrong, source->negated ? "-inf" : "inf",
                   source->negated ? " when maximising" : "");
    return BJX_BAD_COST;
}

bjx_outcome bjx_survey_costs(const bjx_source *source, const bjx_solver *solver,
                             bjx_wide_format *format) {
    double *buffer = BJX_TAKE(solver->workspace, bjx_row_pitch(source), double);
    if (solver->workspace->failed)
        return BJX_NO_MEMORY;
    bjx_wide_format found = {.quantum = source->is_integer ? 0 : INT_MAX, .top = INT_MIN};
    for (int32_t i = 0; i < source->rows; i++) {
        bjx_row row = bjx_read_row(source, i, buffer);
        for (int32_t k = 0; k < row.count; k++) {
            if (!(row.costs[k] > -INFINITY))
                return report_bad_cost(source, i, bjx_col_at(row, k), row.costs[k], solver->fault);
            cover(&found, row.costs[k]);
        }
        if (source->skip)
            cover(&found, source->skip[i]);
        if (bjx_stop_after(solver->stop, bjx_row_work(source, row)))
            return BJX_HALTED;
    }
    if (found.top == INT_MIN)
        found = (bjx_wide_format){0};
    found.unit = found.quantum - GUARD_BITS;
    found.limbs = (size_t)(found.top + BJX_WIDE_HEADROOM - found.unit) / 64 + 1;
    *format = found;
    return BJX_SOLVED;
}

void bjx_wide_add_double(const bjx_wide_format *format, uint64_t *sum, double value, int scale) {
    parts number = split(value);
    int shift = number.exponent + scale - format->unit;
    if (shift < 0) {
        number.mantissa = shift > -64 ? number.mantissa >> -shift : 0;
        shift = 0;
    }
    bjx_int128 carry = (bjx_int128)number.mantissa << (shift % 64);
    if (value < 0)
        carry = -carry;
    for (size_t k = (size_t)shift / 64; k < format->limbs && carry != 0; k++) {
        carry += sum[k];
        sum[k] = (uint64_t)carry;
        carry >>= 64;
    }
}

int bjx_wide_exponent(const bjx_wide_format *format, const uint64_t *number) {
    for (size_t k = format->limbs; k-- > 0;)
        if (number[k] != 0)
            return format->unit + 64 * (int)(k + 1) - __builtin_clzll(number[k]);
    return format->unit;
}

static double magnitude_to_double(const bjx_wide_format *format, const uint64_t *number,
                                  int scale) {
    size_t top = format->limbs - 1;
    while (top > 1 && number[top] == 0)
        top--;
    /* Whatever lies below the top two limbs only breaks a tie in rounding. */
    bjx_uint128 leading = (bjx_uint128)number[top] << 64 | number[top - 1];
    for (size_t k = 0; k + 1 < top; k++)
        leading |= number[k] != 0;
    return ldexp((double)leading, format->unit + 64 * (int)(top - 1) + scale);
}

double bjx_wide_to_double(const bjx_wide_format *format, const uint64_t *number, int scale) {
    if (!bjx_wide_is_negative(format, number))
        return magnitude_to_double(format, number, scale);
    uint64_t magnitude[BJX_MOST_LIMBS];
    bjx_wide_clear(format, magnitude);
    bjx_wide_subtract(format, magnitude, number);
    return -magnitude_to_double(format, magnitude, scale);
}
