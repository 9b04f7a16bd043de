/* The default method, from a first tour to a proof. */
#ifndef BJX_TSP_SEARCH_H
#define BJX_TSP_SEARCH_H

#include "tsp/instance.h"

/* For an instance of at least 5 cities. Writes the best tour found, also after a stop, and a lower
 * bound on the weight of any, or INT64_MIN. `is_brief` gives up after one round even under a time
 * limit. False if memory ran out. */
bool bjx_search_tours(const bjx_instance *instance, const bjx_tsp_options *options, bool is_brief,
                      int64_t *tour, int64_t *bound, bjx_workspace *workspace, bjx_stop *stop);

#endif
