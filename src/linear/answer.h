/* Between the solver's terms and the caller's. */
#ifndef BJX_LINEAR_ANSWER_H
#define BJX_LINEAR_ANSWER_H

#include "linear/exact/solve.h"

/* Fills all of `result` but its status and fault. The duals are 0 unless `has_duals`. */
bjx_error bjx_write_answer(const bjx_source *source, const bjx_solution *solution, bool has_duals,
                           bjx_workspace *workspace, bjx_assignment *result);

/* Makes `solution` warm, with whatever of an earlier answer fits this problem. False if memory
 * runs out. */
bool bjx_read_warm_start(const bjx_source *source, const bjx_assignment *earlier,
                         bjx_workspace *workspace, bjx_solution *solution);

/* From a largest matching that leaves rows out, names the rows that compete for too few columns,
 * in the arrays and the fault of `result`. */
bjx_outcome bjx_explain_infeasible(const bjx_source *source, const bjx_solver *solver,
                                   const bjx_solution *solution, bjx_assignment *result);

#endif
