/* The solver for problems so small that a whole row is cheaper to read than a shortlist. */
#ifndef BJX_LINEAR_WHOLE_ROWS_SOLVER_H
#define BJX_LINEAR_WHOLE_ROWS_SOLVER_H

#include "linear/exact/solve.h"
#include "simd/dispatch.h"

/* The most rows or columns, which bounds the copy of the costs to 8 MB. */
#define BJX_WHOLE_ROWS_SIDE 1024

typedef struct bjx_whole_rows_kernels {
    /* As bjx_solve_in_doubles, for a dense source. `costs` has room for all its rows. Gives
     * BJX_DECLINED for a large problem whose searches are so long that an auction would be quicker.
     */
    bjx_outcome (*solve)(const bjx_source *source, double *costs, bjx_solution *solution);
} bjx_whole_rows_kernels;

BJX_SIMD_DECLARE(bjx_whole_rows_kernels, bjx_whole_rows);

#endif
