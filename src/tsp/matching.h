/* Edmonds' blossom method for a perfect matching of least weight in a complete graph. */
#ifndef BJX_TSP_MATCHING_H
#define BJX_TSP_MATCHING_H

#include "tsp/instance.h"

/* Pairs an even count of `nodes`: nodes[k] with nodes[mates[k]]. After a stop, those left over are
 * paired in order. Memory is linear. Leaves workspace->failed to be tested. */
void bjx_match_perfectly(const bjx_instance *instance, const int32_t *nodes, int32_t count,
                         int32_t *mates, bjx_workspace *workspace, bjx_stop *stop);

#endif
