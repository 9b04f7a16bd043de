/* What guides the search: a sparse graph, penalties that raise its bound, and each node's most
 * promising edges under them. */
#ifndef BJX_TSP_GUIDE_H
#define BJX_TSP_GUIDE_H

#include "tsp/ascent.h"
#include "tsp/tour.h"

typedef struct bjx_guide {
    bjx_space space;
    bjx_edge_set graph;
    int32_t *ranking; /* of the free edges, best first */
    bjx_candidates candidates;
    int64_t bound; /* on the weight of every tour; INT64_MIN until there is one */

    bjx_climber climber;
    int64_t *keys;           /* by edge */
    int64_t *best_penalties; /* those that gave the bound */
    bjx_workspace *workspace;
    bjx_stop *stop;
} bjx_guide;

/* Begins with each node's nearest. These functions leave workspace->failed to be tested. After a
 * stop the ranking still lists every free edge, but the candidates are not to be used. */
void bjx_guide_open(bjx_guide *guide, const bjx_instance *instance, bjx_workspace *workspace,
                    bjx_stop *stop);

/* Raises the bound towards `best`, and chooses candidates by alpha-nearness. `seconds` is the time
 * to aim for, or +inf for the usual effort. */
void bjx_refine_guide(bjx_guide *guide, const bjx_tour *best, double seconds);

#endif
