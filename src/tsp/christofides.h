/* Christofides' tour: at most 1.5 times the best, where distances obey the triangle inequality.
 * Paths follow Hoogeveen, and are at most 5/3 of the best. */
#ifndef BJX_TSP_CHRISTOFIDES_H
#define BJX_TSP_CHRISTOFIDES_H

#include "tsp/instance.h"

/* For a symmetric instance with no fixed edge but a path's. After a stop the tour is complete, but
 * has no guarantee. False if memory ran out. */
bool bjx_christofides(const bjx_instance *instance, int64_t *tour, bjx_workspace *workspace,
                      bjx_stop *stop);

#endif
