/* A shortcut for the commonest reason that doubles are not enough. */
#ifndef BJX_LINEAR_EXACT_STAND_IN_H
#define BJX_LINEAR_EXACT_STAND_IN_H

#include "linear/exact/solve.h"

/* If one value, such as 1e18 typed for "cannot", dwarfs every other cost, solves with the least
 * value in its place that still outweighs them all, which has the same optima. Otherwise gives
 * BJX_DECLINED and leaves `solution` alone. `is_complete` says that it holds a solution. */
bjx_outcome bjx_solve_with_smaller_stand_in(const bjx_source *source, const bjx_solver *solver,
                                            bool is_complete, bjx_solution *solution);

#endif
