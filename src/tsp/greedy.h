/* First tours: take the best edges that keep to paths, then chain the paths. */
#ifndef BJX_TSP_GREEDY_H
#define BJX_TSP_GREEDY_H

#include "base/random.h"
#include "tsp/edges.h"
#include "tsp/tour.h"

/* One thread's scratch memory. */
typedef struct bjx_greedy {
    const bjx_space *space;
    int32_t (*links)[2]; /* by node: its neighbours, then -1 */
    int32_t *far_end;    /* by end of a path: its other end */
    bjx_groups loose;    /* group 1 holds the ends of the paths that are not yet chained */
} bjx_greedy;

/* Leaves workspace->failed to be tested. */
bjx_greedy bjx_take_greedy(const bjx_space *space, bjx_workspace *workspace);

/* Takes the edges in the order of `ranking`, but puts a `doubt` share of them off to the end. After
 * a stop the tour is still whole. */
void bjx_build_greedily(bjx_greedy *greedy, const bjx_edges *edges, const int32_t *ranking,
                        double doubt, bjx_random *random, bjx_tour *tour, bjx_stop *stop);

#endif
