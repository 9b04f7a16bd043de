/* Refining only the rows that doubles have left in doubt. */
#ifndef BJX_LINEAR_EXACT_CORE_H
#define BJX_LINEAR_EXACT_CORE_H

#include "linear/exact/solve.h"

/* Finishes a complete solution whose gap is small beside its largest costs, though not beside its
 * smallest. The prices stay as they are. Gives BJX_DECLINED if most rows are in doubt. */
bjx_outcome bjx_refine_core(const bjx_source *source, const bjx_solver *solver,
                            bjx_solution *solution);

#endif
