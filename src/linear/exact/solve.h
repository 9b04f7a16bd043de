/* The exact solver, in the terms of a bjx_source.
 *
 * Every column has a price, and a row's net cost for a column is cost - price. A matching is
 * optimal when each row has its least net cost, and, unless the problem is balanced, prices are at
 * most 0 and free columns are at 0. Prices are the columns' duals. */
#ifndef BJX_LINEAR_EXACT_SOLVE_H
#define BJX_LINEAR_EXACT_SOLVE_H

#include "base/stop.h"
#include "linear/trace.h"

/* In place of a column or row. */
enum {
    BJX_FREE = -1,
    BJX_SKIPPED = -2
};

/* Costs and distances within this range cannot overflow in any sum that the solver forms. */
#define BJX_SAFE_RANGE 0x1p900

/* The most by which rounding changes the difference of two net costs, relative to either. */
#define BJX_ROUNDING 0x1p-52

/* Net costs this close, relative to the mean chosen cost, count as tied. Ties that rounding has
 * blurred are slow to search, and this is a seventeenth of the accuracy promised. */
#define BJX_TIE_SLACK 0x1p-44

typedef enum bjx_outcome {
    BJX_SOLVED,
    BJX_NO_MATCHING,
    BJX_HALTED,
    BJX_OUT_OF_RANGE, /* a cost is NaN, or doubles could overflow */
    BJX_BAD_COST,     /* or other bad input; the fault names it */
    BJX_NO_MEMORY,
    BJX_DECLINED, /* a method that says so may leave the problem to another */
} bjx_outcome;

typedef struct bjx_solution bjx_solution;
typedef struct bjx_solver bjx_solver;

/* What a solve may use. */
struct bjx_solver {
    bjx_workspace *workspace;
    bjx_stop *stop;
    int threads;
    bjx_fault *fault;
    /* Optional: stands in for bjx_solve_in_doubles. */
    bjx_outcome (*method)(const bjx_source *source, const bjx_solver *solver,
                          bjx_solution *solution);
    const bjx_trace *trace; /* or NULL */
};

struct bjx_solution {
    int32_t *col_of; /* by row: a column, BJX_FREE or BJX_SKIPPED */
    double *paid;    /* by row: the cost of that choice */
    double *price;   /* by column, with room for bjx_row_pitch */
    /* On entry: `price` and `col_of` hold a guess. Its columns are distinct, and its prices are
     * within the safe range, and at most 0 unless the problem is balanced. */
    bool is_warm;
    /* Once solved: how far the total may lie above the optimum, rounding included. */
    double gap;
};

/* Takes the arrays of a cold solution. */
static inline bjx_solution bjx_take_solution(bjx_workspace *workspace, const bjx_source *source) {
    bjx_solution solution = {.col_of = BJX_TAKE(workspace, source->rows, int32_t)};
    solution.paid = BJX_TAKE(workspace, source->rows, double);
    solution.price = BJX_TAKE(workspace, bjx_row_pitch(source), double);
    return solution;
}

/* Sets what the matched rows pay. `buffer` has room for a row. */
void bjx_read_paid(const bjx_source *source, double *buffer, bjx_solution *solution);

/* Solves to the accuracy that assign.h promises, for at least one row and column. Never gives
 * BJX_OUT_OF_RANGE. A solve that is halted leaves a partial matching. */
bjx_outcome bjx_solve(const bjx_source *source, const bjx_solver *solver, bjx_solution *solution);

/* After BJX_NO_MATCHING: the cheapest of the largest matchings. Rows left out are skipped. */
bjx_outcome bjx_solve_partially(const bjx_source *source, const bjx_solver *solver,
                                bjx_solution *solution);

/* Solves in doubles alone, and measures the gap that they leave. */
bjx_outcome bjx_solve_in_doubles(const bjx_source *source, const bjx_solver *solver,
                                 bjx_solution *solution);

/* What a row adds to the gap, from its own net cost and the least of its others. */
static inline double bjx_row_gap(double own, double other) {
    return bjx_max(own - other + BJX_ROUNDING * __builtin_fabs(own), 0);
}

/* The most that a bid may lower a price by, from the mean magnitude of the rows' least costs.
 * A row's second choice may be a stand-in such as 1e18, and a price like it would swamp the real
 * costs. It is a power of two, so that integer prices stay integers. */
static inline double bjx_largest_bid(double mean_cost) {
    union {
        double value;
        uint64_t bits;
    } bid = {mean_cost > 0 ? bjx_min(1024 * mean_cost, BJX_SAFE_RANGE) : 1024};
    bid.bits &= (uint64_t)0x7ff << 52;
    return bid.value;
}

#endif
