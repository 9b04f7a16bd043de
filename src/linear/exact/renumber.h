/* Giving neighbours in a sparse problem neighbouring numbers. */
#ifndef BJX_LINEAR_EXACT_RENUMBER_H
#define BJX_LINEAR_EXACT_RENUMBER_H

#include "linear/exact/solve.h"

/* As bjx_solve_in_doubles from cold, on a copy in breadth-first order. Gives BJX_DECLINED, at
 * little cost, if the problem is small or easy, or its rows share few columns, as in a random
 * graph. */
bjx_outcome bjx_solve_renumbered(const bjx_source *source, const bjx_solver *solver,
                                 bjx_solution *solution);

#endif
