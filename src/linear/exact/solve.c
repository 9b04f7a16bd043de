/* Solving in doubles, and deciding whether that was accurate enough. */
#include "linear/exact/solve.h"

#include "linear/exact/classes/classes.h"
#include "linear/exact/core.h"
#include "linear/exact/monge.h"
#include "linear/exact/refine.h"
#include "linear/exact/renumber.h"
#include "linear/exact/shortlists/engine.h"
#include "linear/exact/stand_in.h"
#include "linear/exact/whole_rows/solver.h"

#include <string.h>

/* The promise is 1e-12; the rest allows for rounding in the sums that test it. */
static const double RELATIVE_GAP = 0.9e-12;

/* With integer costs and a fractional limit, two objectives differ by an integer plus a multiple of
 * the fraction. Below this share of the fraction, that is only the limit's own rounding. */
static const double FRACTIONAL_GAP = 0x1p-30;

/* A chosen cost this many times another may be a stand-in, and must not excuse errors in the
 * costs below it. Stand-ins of two sizes are enough for real use, and each costs a round. */
static const double STAND_IN_RATIO = 0x1p40;
enum {
    STAND_IN_TIERS = 2
};

/* Below this size, looking for sorted structure costs more than it could save. */
enum {
    ROWS_FOR_SORTING = 24
};

/* Up to this many costs, whole rows are read faster than shortlists are made; sooner where the
 * source can find the rows' best columns without them. */
enum {
    COSTS_FOR_SHORTLISTS = 480000,
    SIDE_FOR_FAVOURITES = 256
};

static bjx_outcome solve_sparse(const bjx_source *source, const bjx_solver *solver,
                                bjx_solution *solution) {
    bjx_mark mark = solver->workspace->top;
    bjx_outcome outcome =
        solution->is_warm ? BJX_DECLINED : bjx_solve_renumbered(source, solver, solution);
    if (outcome != BJX_DECLINED)
        return outcome;
    bjx_rewind(solver->workspace, mark);
    return bjx_run_engine(source, solver, false, solution);
}

static bjx_outcome solve_row_by_row(const bjx_source *source, const bjx_solver *solver,
                                    bjx_solution *solution) {
    bjx_workspace *workspace = solver->workspace;
    if (!solution->is_warm && source->rows >= ROWS_FOR_SORTING && bjx_is_balanced(source) &&
        source->cost_at)
        bjx_guess_sorted_pairing(source, workspace, solution);
    int32_t side = source->rows > source->cols ? source->rows : source->cols;
    bool fits = side <= BJX_WHOLE_ROWS_SIDE;
    if (!fits || bjx_cost_count(source) > COSTS_FOR_SHORTLISTS ||
        (source->find_least && side > SIDE_FOR_FAVOURITES)) {
        bjx_mark mark = workspace->top;
        bjx_outcome outcome = bjx_run_engine(source, solver, fits && !solution->is_warm, solution);
        if (outcome != BJX_DECLINED)
            return outcome;
        bjx_rewind(workspace, mark);
    }
    double *costs = BJX_TAKE(workspace, source->rows * bjx_row_pitch(source), double);
    if (workspace->failed)
        return BJX_NO_MEMORY;
    bjx_outcome outcome = BJX_SIMD_SELECT(bjx_whole_rows)->solve(source, costs, solution);
    if (outcome != BJX_DECLINED)
        return outcome;
    /* Any guess of the pairs has been overwritten, but not that of the prices. */
    for (int32_t row = 0; row < source->rows; row++)
        solution->col_of[row] = BJX_FREE;
    return bjx_run_engine(source, solver, false, solution);
}

static bjx_outcome solve_dense(const bjx_source *source, const bjx_solver *solver,
                               bjx_solution *solution) {
    bjx_mark mark = solver->workspace->top;
    bjx_outcome outcome = bjx_solve_by_classes(source, solver, solution);
    if (outcome != BJX_DECLINED)
        return outcome;
    bjx_rewind(solver->workspace, mark);
    return solve_row_by_row(source, solver, solution);
}

bjx_outcome bjx_solve_in_doubles(const bjx_source *source, const bjx_solver *solver,
                                 bjx_solution *solution) {
    bjx_mark mark = solver->workspace->top;
    bjx_outcome outcome = solver->method    ? solver->method(source, solver, solution)
                          : source->offsets ? solve_sparse(source, solver, solution)
                                            : solve_dense(source, solver, solution);
    bjx_rewind(solver->workspace, mark);
    return outcome;
}

void bjx_read_paid(const bjx_source *source, double *buffer, bjx_solution *solution) {
    for (int32_t row = 0; row < source->rows; row++)
        if (solution->col_of[row] >= 0)
            solution->paid[row] = bjx_read_cost(source, row, solution->col_of[row], buffer);
}

/* Of the chosen costs whose magnitudes are nonzero and below `ceiling`. */
typedef struct magnitudes {
    double scaled_sum, least, greatest;
} magnitudes;

static magnitudes chosen_magnitudes(const bjx_source *source, const bjx_solution *solution,
                                    double ceiling) {
    magnitudes found = {0, INFINITY, 0};
    for (int32_t row = 0; row < source->rows; row++) {
        double cost = fabs(solution->paid[row]);
        cost = solution->col_of[row] >= 0 && cost < ceiling ? cost : 0;
        found.scaled_sum += RELATIVE_GAP * cost;
        found.least = bjx_min(cost > 0 ? cost : INFINITY, found.least);
        found.greatest = bjx_max(cost, found.greatest);
    }
    return found;
}

static bool has_unpaid_row(const bjx_source *source, const bjx_solution *solution) {
    for (int32_t row = 0; row < source->rows; row++)
        if (solution->col_of[row] < 0 || solution->paid[row] == 0)
            return true;
    return false;
}

/* How far the skips' costs come from being integers: the least such distance, or 1 if none does. */
static double finest_fraction(const bjx_source *source) {
    double finest = 1;
    for (int32_t row = 0; source->skip && row < source->rows; row++) {
        double fraction = fabs(source->skip[row] - rint(source->skip[row]));
        finest = bjx_min(fraction > 0 ? fraction : 1, finest);
    }
    return finest;
}

bool bjx_has_integer_totals(const bjx_source *source) {
    return source->is_integer && finest_fraction(source) == 1;
}

double bjx_allowed_gap(const bjx_source *source, const bjx_solution *solution) {
    if (source->is_integer) {
        double fraction = finest_fraction(source);
        return fraction == 1 ? 0.5 : FRACTIONAL_GAP * fraction;
    }
    magnitudes chosen = chosen_magnitudes(source, solution, INFINITY);
    /* A chosen 0, or a skip, has no size to compare, but may stand where a small gain was lost. */
    if (chosen.greatest > STAND_IN_RATIO && chosen.least > 1 && has_unpaid_row(source, solution))
        return RELATIVE_GAP;
    for (int tier = 0; tier < STAND_IN_TIERS && chosen.greatest > STAND_IN_RATIO * chosen.least;
         tier++)
        chosen = chosen_magnitudes(source, solution, chosen.greatest / STAND_IN_RATIO);
    return chosen.scaled_sum;
}

/* One that is larger than every net cost and price together is too dear to matter. */
bool bjx_may_rest_on_rounded_integers(const bjx_source *source, const bjx_solution *solution) {
    if (!source->remainder)
        return false;
    double largest = 0;
    for (int32_t row = 0; row < source->rows; row++)
        largest = bjx_max(fabs(solution->paid[row]), largest);
    for (int32_t col = 0; col < source->cols; col++)
        largest = bjx_max(fabs(solution->price[col]), largest);
    return 4 * largest >= BJX_ROUNDED_INTEGERS;
}

/* The proof that needs no arithmetic, for a total of 0 above all, where no gap is allowed. */
static bool every_row_pays_least(const bjx_source *source, const bjx_solver *solver,
                                 const bjx_solution *solution) {
    double *buffer = BJX_TAKE(solver->workspace, bjx_row_pitch(source), double);
    for (int32_t i = 0; i < source->rows && buffer; i++) {
        bjx_row row = bjx_read_row(source, i, buffer);
        double paid = solution->paid[i];
        int cheaper = source->skip && source->skip[i] < paid;
        for (int32_t k = 0; k < row.count; k++)
            cheaper += row.costs[k] < paid;
        if (cheaper || bjx_stop_after(solver->stop, bjx_row_work(source, row)))
            return false;
    }
    return buffer != NULL;
}

static bool is_accurate(const bjx_source *source, const bjx_solver *solver,
                        bjx_solution *solution) {
    if (bjx_may_rest_on_rounded_integers(source, solution))
        return false;
    if (solution->gap == 0 || solution->gap < bjx_allowed_gap(source, solution))
        return true;
    if (!every_row_pays_least(source, solver, solution))
        return false;
    memset(solution->price, 0, source->cols * sizeof *solution->price);
    solution->gap = 0;
    return true;
}

/* Whether the prices are good enough to keep, and only the small costs need another look. */
static bool is_nearly_accurate(const bjx_source *source, const bjx_solver *solver,
                               const bjx_solution *solution) {
    return !solver->method && !source->is_integer &&
           solution->gap < chosen_magnitudes(source, solution, INFINITY).scaled_sum;
}

bjx_outcome bjx_solve(const bjx_source *source, const bjx_solver *solver, bjx_solution *solution) {
    bjx_outcome outcome = bjx_solve_in_doubles(source, solver, solution);
    bool is_complete = outcome == BJX_SOLVED;
    if (is_complete ? is_accurate(source, solver, solution) : outcome != BJX_OUT_OF_RANGE)
        return outcome;
    outcome = bjx_solve_with_smaller_stand_in(source, solver, is_complete, solution);
    if (outcome == BJX_DECLINED && is_complete && is_nearly_accurate(source, solver, solution))
        outcome = bjx_refine_core(source, solver, solution);
    if (outcome != BJX_DECLINED)
        return outcome;
    return bjx_refine(source, solver, is_complete ? BJX_FROM_SOLUTION : BJX_FROM_NOTHING, solution);
}

bjx_outcome bjx_solve_partially(const bjx_source *source, const bjx_solver *solver,
                                bjx_solution *solution) {
    return bjx_refine(source, solver, BJX_WITH_FEWEST_SKIPS, solution);
}
