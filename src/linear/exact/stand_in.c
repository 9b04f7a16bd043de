#include "linear/exact/stand_in.h"

#include "base/sort.h"

#include <math.h>

/* Two matchings' other costs differ by less than this times the rows and the largest of them. The
 * factor of 4 to spare keeps a price's multiple of the stand-in apart from the rest of it. */
static const double OUTWEIGHS = 8;

/* Shrinking by less than this gains too few digits to be worth a second solve. */
static const double LEAST_SHRINKING = 0x1p10;

typedef struct stand_in {
    const bjx_source *source;
    const bjx_solver *solver;
    double *buffer;
    double value, smaller;
    double remainder; /* of an integer value; NaN until it is met */
} stand_in;

static double larger_in_magnitude(double cost, double largest) {
    return fabs(cost) > fabs(largest) && cost < INFINITY ? cost : largest;
}

static double largest_paid(const bjx_source *source, const bjx_solution *solution) {
    double largest = 0;
    for (int32_t row = 0; row < source->rows; row++)
        largest = larger_in_magnitude(solution->paid[row], largest);
    return largest;
}

static double largest_cost(const stand_in *s) {
    double largest = 0;
    for (int32_t i = 0; i < s->source->rows; i++) {
        bjx_row row = bjx_read_row(s->source, i, s->buffer);
        for (int32_t k = 0; k < row.count; k++)
            largest = larger_in_magnitude(row.costs[k], largest);
        if (s->source->skip)
            largest = larger_in_magnitude(s->source->skip[i], largest);
        if (bjx_stop_after(s->solver->stop, bjx_row_work(s->source, row)))
            break;
    }
    return largest;
}

/* The magnitude of a cost other than the stand-in or +inf; +inf for NaN. */
static double other_magnitude(const stand_in *s, double cost) {
    double magnitude = cost == s->value || cost == INFINITY ? 0 : fabs(cost);
    return isnan(cost) ? INFINITY : magnitude;
}

/* Integers that round to the stand-in must all be the same one. */
static bool has_one_remainder(stand_in *s, int32_t i, bjx_row row) {
    for (int32_t k = 0; k < row.count && s->source->remainder; k++) {
        if (row.costs[k] != s->value)
            continue;
        double remainder = bjx_remainder(s->source, i, k, s->value);
        if (remainder != s->remainder && !isnan(s->remainder))
            return false;
        s->remainder = remainder;
    }
    return true;
}

static bool find_smaller_value(stand_in *s) {
    const bjx_source *source = s->source;
    double ceiling = fabs(s->value) / (LEAST_SHRINKING * OUTWEIGHS * source->rows);
    double others = 0;
    for (int32_t i = 0; i < source->rows; i++) {
        bjx_row row = bjx_read_row(source, i, s->buffer);
        for (int32_t k = 0; k < row.count; k++)
            others = bjx_max(other_magnitude(s, row.costs[k]), others);
        if (source->skip) {
            others = bjx_max(other_magnitude(s, source->skip[i]), others);
            s->remainder = source->skip[i] == s->value && isnan(s->remainder) ? 0 : s->remainder;
        }
        bool skip_differs = source->skip && source->skip[i] == s->value && s->remainder != 0;
        if (!(others < ceiling) || skip_differs || !has_one_remainder(s, i, row) ||
            bjx_stop_after(s->solver->stop, bjx_row_work(source, row)))
            return false;
    }
    double size = others > 0 ? ldexp(2, ilogb(OUTWEIGHS * source->rows * others)) : 1;
    s->smaller = copysign(size, s->value);
    return size < fabs(s->value) && size < (source->remainder ? BJX_ROUNDED_INTEGERS : INFINITY);
}

static void write_smaller_row(const void *context, int32_t i, bjx_row row, double *out) {
    (void)i;
    const stand_in s = *(const stand_in *)context;
    for (int32_t k = 0; k < row.count; k++)
        out[k] = row.costs[k] == s.value ? s.smaller : row.costs[k];
}

/* A place between 0 and 1 that lies far from the fractional part of every price, in units of the
 * smaller stand-in. Prices that a real cost ties together then fall on the same side of it. */
static double find_divide(const stand_in *s, const double *price) {
    int32_t cols = s->source->cols;
    for (int32_t col = 0; col < cols; col++) {
        double units = price[col] / fabs(s->smaller);
        s->buffer[col] = units - floor(units);
    }
    bjx_sort_for_median(s->buffer, cols);
    double start = s->buffer[cols - 1] - 1;
    double widest = s->buffer[0] - start;
    for (int32_t k = 1; k < cols; k++) {
        if (s->buffer[k] - s->buffer[k - 1] > widest) {
            start = s->buffer[k - 1];
            widest = s->buffer[k] - start;
        }
    }
    double divide = start + widest / 2;
    return divide - floor(divide);
}

/* Puts the stand-in back into each price, as many times as it is there. */
static void restore_prices(const stand_in *s, bjx_solution *solution) {
    double divide = find_divide(s, solution->price);
    for (int32_t col = 0; col < s->source->cols; col++) {
        double *price = &solution->price[col];
        double multiple = ceil(*price / fabs(s->smaller) - divide);
        *price = (*price - multiple * fabs(s->smaller)) + multiple * fabs(s->value);
    }
    solution->gap = INFINITY; /* the prices are too coarse to prove anything now */
}

bjx_outcome bjx_solve_with_smaller_stand_in(const bjx_source *source, const bjx_solver *solver,
                                            bool is_complete, bjx_solution *solution) {
    bjx_workspace *workspace = solver->workspace;
    stand_in s = {.source = source, .solver = solver, .remainder = NAN};
    s.buffer = BJX_TAKE(workspace, bjx_row_pitch(source), double);
    double *skip = BJX_TAKE(workspace, source->rows, double);
    if (workspace->failed)
        return BJX_NO_MEMORY;
    s.value = is_complete ? largest_paid(source, solution) : largest_cost(&s);
    if (!isfinite(s.value) || !find_smaller_value(&s))
        return BJX_DECLINED;

    bjx_derived_source smaller = {.base = source, .rewrite = write_smaller_row, .context = &s};
    if (!bjx_derive_source(&smaller, workspace))
        return BJX_NO_MEMORY;
    if (source->skip) {
        write_smaller_row(&s, 0, (bjx_row){source->skip, NULL, source->rows}, skip);
        smaller.source.skip = skip;
    }
    solution->is_warm = false;
    bjx_outcome outcome = bjx_solve(&smaller.source, solver, solution);
    if (outcome == BJX_SOLVED)
        restore_prices(&s, solution);
    for (int32_t row = 0; row < source->rows && (outcome == BJX_SOLVED || outcome == BJX_HALTED);
         row++)
        if (solution->col_of[row] != BJX_FREE && solution->paid[row] == s.smaller)
            solution->paid[row] = s.value;
    return outcome;
}
