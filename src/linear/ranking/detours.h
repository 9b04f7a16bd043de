/* Lower bounds on what an optimum must pay extra if one row leaves its column and the rows before
 * it stay. The duals alone allow most rows a first step for nothing, so a short search follows the
 * moves that this sets off. */
#ifndef BJX_LINEAR_RANKING_DETOURS_H
#define BJX_LINEAR_RANKING_DETOURS_H

#include "linear/exact/solve.h"

typedef struct bjx_detours bjx_detours;

/* NULL if memory runs out. */
bjx_detours *bjx_take_detours(const bjx_source *source, bjx_workspace *workspace);

void bjx_start_detours(bjx_detours *detours, const bjx_solution *optimum);

/* Call for each row from the last up. The row may not take the columns that are `excluded`, if that
 * is not NULL, and pays `skip` for none. The bound is +inf if the row cannot move. */
double bjx_bound_detour(bjx_detours *detours, int32_t row, const bool *excluded, double skip);

#endif
