/* A guess for costs with sorted structure. */
#ifndef BJX_LINEAR_EXACT_MONGE_H
#define BJX_LINEAR_EXACT_MONGE_H

#include "linear/exact/solve.h"

/* Makes `solution` warm if the costs look like a Monge matrix in some order of rows and columns.
 * For a balanced source that has `cost_at`. Takes O(n log n) time. */
void bjx_guess_sorted_pairing(const bjx_source *source, bjx_workspace *workspace,
                              bjx_solution *solution);

#endif
