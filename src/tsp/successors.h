/* A start for an asymmetric instance. An ascent from nothing is slow to reach even the bound of
 * giving each city a successor; the duals of that assignment are penalties that begin there. */
#ifndef BJX_TSP_SUCCESSORS_H
#define BJX_TSP_SUCCESSORS_H

#include "tsp/edges.h"

/* Sets the penalties, and adds the assigned edges. Leaves workspace->failed to be tested. */
void bjx_start_from_successors(bjx_space *space, bjx_edge_set *graph, bjx_workspace *workspace,
                               bjx_stop *stop);

#endif
