/* Iterative refinement. The duals are kept in wide arithmetic, and so is the gap that they prove.
 * While it is too wide, the exact reduced costs are scaled to the gap and rounded to doubles, and
 * the same solver takes that residual problem. Each round gains about 40 bits. */
#include "linear/exact/refine.h"

#include "linear/exact/wide.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* Three roundings, with room to spare. */
static const double ESTIMATE_ERROR = 0x1p-50;

/* Estimates are trusted between these powers of two, clear of overflow and underflow. */
enum {
    ESTIMATE_EXPONENT = 960
};

/* Several times what the whole range of doubles needs. */
enum {
    MOST_ROUNDS = 256
};

typedef struct refinement {
    const bjx_source *source, *whole;
    const bjx_solver *solver;
    bjx_solution *solution;
    bjx_wide_format format;
    bool has_dear_skip;
    int dear_skip; /* the exponent of its cost */

    uint64_t *u, *v;
    double *u_estimate, *v_estimate;

    /* The residual problem is in units of 2^scale, and no cost in it is above 1. */
    int scale;
    double *skip;
    /* What leaving each column free adds to the gap. It is taken off the column's costs. */
    double *idle;
    double *buffer;
    bool *is_taken; /* by column */
} refinement;

static uint64_t *number_at(const refinement *r, uint64_t *numbers, int32_t index) {
    return numbers + index * r->format.limbs;
}

static bool may_skip(const refinement *r, int32_t row) {
    return r->has_dear_skip || (r->source->skip && r->source->skip[row] < INFINITY);
}

static bool is_balanced(const refinement *r) {
    return bjx_is_balanced(r->source) && !r->has_dear_skip;
}

static void exact_skip_cost(const refinement *r, int32_t row, uint64_t *out) {
    bjx_wide_clear(&r->format, out);
    if (r->has_dear_skip)
        bjx_wide_add_double(&r->format, out, 1, r->dear_skip);
    else
        bjx_wide_add_double(&r->format, out, r->source->skip[row], 0);
}

static void exact_net_cost(const refinement *r, int32_t i, bjx_row row, int32_t position,
                           uint64_t *out) {
    bjx_wide_clear(&r->format, out);
    bjx_wide_add_cost(&r->format, out, r->source, i, position, row.costs[position]);
    bjx_wide_subtract(&r->format, out, number_at(r, r->v, bjx_col_at(row, position)));
}

/* How far cost - v - u, in doubles, may be from the truth. Not finite if that overflows. */
static double estimate_error(double cost, double v, double u) {
    return ESTIMATE_ERROR * (fabs(cost) + fabs(v) + fabs(u)) + 0x1p-1020;
}

/* Sets the row's dual to its least net cost. Doubles rule out most columns. */
static void tighten_row(refinement *r, int32_t i, bjx_row row) {
    double ceiling = INFINITY;
    for (int32_t k = 0; k < row.count; k++) {
        double v = r->v_estimate[bjx_col_at(row, k)];
        ceiling = bjx_min(row.costs[k] - v + estimate_error(row.costs[k], v, 0), ceiling);
    }
    uint64_t *u = number_at(r, r->u, i);
    bool has_value = may_skip(r, i);
    if (has_value)
        exact_skip_cost(r, i, u);
    for (int32_t k = 0; k < row.count; k++) {
        double v = r->v_estimate[bjx_col_at(row, k)];
        if (row.costs[k] == INFINITY ||
            row.costs[k] - v - estimate_error(row.costs[k], v, 0) > ceiling)
            continue;
        uint64_t net[BJX_MOST_LIMBS];
        exact_net_cost(r, i, row, k, net);
        if (!has_value || bjx_wide_compare(&r->format, net, u) < 0)
            bjx_wide_copy(&r->format, u, net);
        has_value = true;
    }
    r->u_estimate[i] = bjx_wide_to_double(&r->format, u, 0);
}

/* Tightens the rows' duals, reads what the rows pay, and sums the exact gap. */
static bool measure_gap(refinement *r, uint64_t *gap) {
    const bjx_source *source = r->source;
    bjx_wide_clear(&r->format, gap);
    memset(r->is_taken, 0, source->cols * sizeof *r->is_taken);
    for (int32_t i = 0; i < source->rows; i++) {
        bjx_row row = bjx_read_row(source, i, r->buffer);
        tighten_row(r, i, row);
        int32_t col = r->solution->col_of[i];
        uint64_t own[BJX_MOST_LIMBS];
        if (col >= 0) {
            int32_t position = bjx_position_of(source, i, col);
            r->solution->paid[i] = row.costs[position];
            exact_net_cost(r, i, row, position, own);
            r->is_taken[col] = true;
        } else {
            r->solution->paid[i] = r->has_dear_skip ? INFINITY : source->skip[i];
            exact_skip_cost(r, i, own);
        }
        uint64_t shortfall[BJX_MOST_LIMBS];
        bjx_wide_copy(&r->format, shortfall, number_at(r, r->u, i));
        bjx_wide_subtract(&r->format, shortfall, own);
        bjx_wide_subtract(&r->format, gap, shortfall);
        if (bjx_stop_after(r->solver->stop, 4 * bjx_row_work(source, row)))
            return false;
    }
    for (int32_t col = 0; col < source->cols; col++)
        if (!r->is_taken[col])
            bjx_wide_subtract(&r->format, gap, number_at(r, r->v, col));
    return true;
}

/* A reduced cost above the gap cannot be in an optimum, so capping it changes nothing. */
static double to_residual(const refinement *r, const uint64_t *reduced_cost) {
    return bjx_min(bjx_wide_to_double(&r->format, reduced_cost, -r->scale), 1);
}

static void write_residual_row(const void *context, int32_t i, bjx_row row, double *out) {
    const refinement *r = context;
    bool can_estimate = r->scale > -ESTIMATE_EXPONENT && r->scale < ESTIMATE_EXPONENT;
    double per_unit = can_estimate ? ldexp(1, -r->scale) : NAN;
    double u = r->u_estimate[i];
    for (int32_t k = 0; k < row.count; k++) {
        int32_t col = bjx_col_at(row, k);
        double cost = row.costs[k];
        double residual = (cost - r->v_estimate[col] - u) * per_unit;
        double error = estimate_error(cost, r->v_estimate[col], u) * per_unit;
        if (cost == INFINITY) {
            residual = INFINITY;
        } else if (residual - error >= 1) {
            residual = 1;
        } else if (!(error <= 4 * ESTIMATE_ERROR)) {
            uint64_t reduced[BJX_MOST_LIMBS];
            exact_net_cost(r, i, row, k, reduced);
            bjx_wide_subtract(&r->format, reduced, number_at(r, r->u, i));
            residual = to_residual(r, reduced);
        }
        out[k] = residual - r->idle[col];
    }
}

static void prepare_residual(refinement *r) {
    for (int32_t row = 0; row < r->source->rows; row++) {
        r->skip[row] = INFINITY;
        if (may_skip(r, row)) {
            uint64_t reduced[BJX_MOST_LIMBS];
            exact_skip_cost(r, row, reduced);
            bjx_wide_subtract(&r->format, reduced, number_at(r, r->u, row));
            r->skip[row] = to_residual(r, reduced);
        }
    }
    for (int32_t col = 0; col < r->source->cols; col++) {
        double below_zero = -bjx_wide_to_double(&r->format, number_at(r, r->v, col), -r->scale);
        r->idle[col] = is_balanced(r) ? 0 : bjx_min(below_zero, 1);
    }
}

/* v += change * 2^scale, within what the format holds and the problem allows. Any prices give a
 * true bound, so those that are out of range can just be dropped. */
static void move_price(refinement *r, int32_t col, double change, int scale) {
    uint64_t *v = number_at(r, r->v, col);
    if (change != 0 && ilogb(change) + scale < r->format.top + BJX_WIDE_HEADROOM - 36)
        bjx_wide_add_double(&r->format, v, change, scale);
    if (!is_balanced(r) && !bjx_wide_is_negative(&r->format, v))
        bjx_wide_clear(&r->format, v);
    r->v_estimate[col] = bjx_wide_to_double(&r->format, v, 0);
}

static bjx_outcome solve_residual(refinement *r) {
    bjx_workspace *workspace = r->solver->workspace;
    bjx_mark mark = workspace->top;
    prepare_residual(r);
    bjx_derived_source residual = {.base = r->source, .rewrite = write_residual_row, .context = r};
    bjx_solution solution = bjx_take_solution(workspace, r->source);
    if (!bjx_derive_source(&residual, workspace) || workspace->failed)
        return BJX_NO_MEMORY;
    residual.source.skip = r->has_dear_skip || r->source->skip ? r->skip : NULL;
    residual.source.work_per_cost += (double)r->format.limbs;
    bjx_outcome outcome = bjx_solve_in_doubles(&residual.source, r->solver, &solution);
    if (outcome == BJX_SOLVED) {
        memcpy(r->solution->col_of, solution.col_of, r->source->rows * sizeof *solution.col_of);
        for (int32_t col = 0; col < r->source->cols; col++)
            move_price(r, col, solution.price[col] + r->idle[col], r->scale);
    }
    bjx_rewind(workspace, mark);
    return outcome;
}

static bool take_arrays(refinement *r) {
    bjx_workspace *workspace = r->solver->workspace;
    size_t rows = (size_t)r->source->rows;
    size_t cols = (size_t)r->source->cols;
    r->u = BJX_TAKE(workspace, rows * r->format.limbs, uint64_t);
    r->v = BJX_TAKE(workspace, cols * r->format.limbs, uint64_t);
    r->u_estimate = BJX_TAKE(workspace, rows, double);
    r->v_estimate = BJX_TAKE(workspace, cols, double);
    r->skip = BJX_TAKE(workspace, rows, double);
    r->idle = BJX_TAKE(workspace, cols, double);
    r->buffer = BJX_TAKE(workspace, bjx_row_pitch(r->source), double);
    r->is_taken = BJX_TAKE(workspace, cols, bool);
    if (workspace->failed)
        return false;
    memset(r->u, 0, rows * r->format.limbs * sizeof *r->u);
    memset(r->v, 0, cols * r->format.limbs * sizeof *r->v);
    memset(r->u_estimate, 0, rows * sizeof *r->u_estimate);
    memset(r->v_estimate, 0, cols * sizeof *r->v_estimate);
    return true;
}

static bjx_outcome close_gap(refinement *r) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        uint64_t gap[BJX_MOST_LIMBS];
        if (!measure_gap(r, gap))
            return BJX_HALTED;
        /* Totals differ by whole quanta, so a gap of less than one proves the optimum. */
        int exponent = bjx_wide_exponent(&r->format, gap);
        r->solution->gap = bjx_wide_to_double(&r->format, gap, 0);
        if (exponent <= r->format.quantum ||
            r->solution->gap < bjx_allowed_gap(r->whole, r->solution))
            return BJX_SOLVED;
        r->scale = exponent + 1;
        bjx_outcome outcome = solve_residual(r);
        if (outcome != BJX_SOLVED)
            return outcome;
    }
    return BJX_HALTED;
}

static bjx_outcome refine(refinement *r, bjx_refine_start start) {
    const bjx_source *source = r->source;
    bjx_solution *solution = r->solution;
    if (start != BJX_FROM_SOLUTION)
        memset(solution->col_of, BJX_FREE, source->rows * sizeof *solution->col_of);
    bjx_outcome outcome = bjx_survey_costs(source, r->solver, &r->format);
    if (outcome != BJX_SOLVED)
        return outcome;
    if (!take_arrays(r))
        return BJX_NO_MEMORY;

    /* No augmenting path costs as much as twice the rows times the largest cost. */
    r->has_dear_skip = start == BJX_WITH_FEWEST_SKIPS;
    r->dear_skip = r->format.top + ilogb(source->rows) + 2;
    r->scale = r->has_dear_skip ? r->dear_skip : r->format.top;
    if (start == BJX_FROM_SOLUTION)
        for (int32_t col = 0; col < source->cols; col++)
            move_price(r, col, solution->price[col], 0);
    else
        outcome = solve_residual(r);
    if (outcome == BJX_SOLVED)
        outcome = close_gap(r);
    memcpy(solution->price, r->v_estimate, source->cols * sizeof *solution->price);
    return outcome;
}

bjx_outcome bjx_refine(const bjx_source *source, const bjx_solver *solver, bjx_refine_start start,
                       bjx_solution *solution) {
    refinement r = {.source = source, .whole = source, .solver = solver, .solution = solution};
    return refine(&r, start);
}

bjx_outcome bjx_refine_part(const bjx_source *part, const bjx_source *whole,
                            const bjx_solver *solver, bjx_solution *solution) {
    refinement r = {.source = part, .whole = whole, .solver = solver, .solution = solution};
    return refine(&r, BJX_FROM_SOLUTION);
}
