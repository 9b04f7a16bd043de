/* Proving a tour best, by branch and bound on 1-trees. */
#ifndef BJX_TSP_BRANCH_H
#define BJX_TSP_BRANCH_H

#include "tsp/greedy.h"

/* Looks through all the edges, so is for small instances. Improves `best` where it can. Returns
 * whether it finished, within `work` nanoseconds by its own count, with proof that no tour weighs
 * less than bjx_proving_bound of `best`. Leaves workspace->failed to be tested. */
bool bjx_prove_tour(bjx_greedy *greedy, bjx_tour *best, double work, bjx_workspace *workspace,
                    bjx_stop *stop);

#endif
