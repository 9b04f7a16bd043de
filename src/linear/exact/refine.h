/* Finishing in wide arithmetic what doubles cannot settle. */
#ifndef BJX_LINEAR_EXACT_REFINE_H
#define BJX_LINEAR_EXACT_REFINE_H

#include "linear/exact/solve.h"

typedef enum bjx_refine_start {
    BJX_FROM_SOLUTION, /* it is complete, but its gap is too wide */
    BJX_FROM_NOTHING,
    /* From nothing, with a skip so dear that as few rows as possible take it. */
    BJX_WITH_FEWEST_SKIPS,
} bjx_refine_start;

bjx_outcome bjx_refine(const bjx_source *source, const bjx_solver *solver, bjx_refine_start start,
                       bjx_solution *solution);

/* As BJX_FROM_SOLUTION, for some rows of `whole` and to the accuracy that is due there. The other
 * rows follow them in `solution->col_of` and `solution->paid`. */
bjx_outcome bjx_refine_part(const bjx_source *part, const bjx_source *whole,
                            const bjx_solver *solver, bjx_solution *solution);

/* The widest gap that keeps the promise of accuracy for a complete solution. */
double bjx_allowed_gap(const bjx_source *source, const bjx_solution *solution);

/* Whether totals differ by at least 1: the costs are integers, and no skip is fractional. */
bool bjx_has_integer_totals(const bjx_source *source);

/* Whether the solution's proof may involve an integer that was rounded on its way in. */
bool bjx_may_rest_on_rounded_integers(const bjx_source *source, const bjx_solution *solution);

#endif
