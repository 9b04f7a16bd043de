/* The exact answer to a small problem, by Held and Karp's programme over subsets of the cities. */
#ifndef BJX_TSP_SUBSETS_H
#define BJX_TSP_SUBSETS_H

#include "tsp/cities.h"

/* For 1 to BJX_TSP_EXACT_CITIES cities, whose fixed edges fit a tour. Writes a tour with as few
 * forbidden edges as can be, and among those the shortest. Returns false, and leaves `tour` alone,
 * after a stop or if workspace->failed. */
bool bjx_solve_by_subsets(const bjx_cities *cities, const bjx_tsp_problem *problem, int64_t *tour,
                          bjx_workspace *workspace, bjx_stop *stop);

#endif
