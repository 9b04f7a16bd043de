/* Cities at the same spot. They would crowd each other's candidates, so one stands for all. Where
 * distances obey the triangle inequality, a shortest tour takes them one after another. */
#ifndef BJX_TSP_TWINS_H
#define BJX_TSP_TWINS_H

#include "tsp/cities.h"

typedef struct bjx_twin_cities {
    int32_t count; /* of all the cities; 0 if none were set aside */
    int32_t *kept; /* by city that is left: its number in the problem */
    int32_t *next; /* by city of the problem: another of its twins, or -1 */
} bjx_twin_cities;

/* Makes `cities`, and the ends in `problem`, those of a problem without the twins. The arrays that
 * they pointed to are not changed. Leaves workspace->failed to be tested. */
bjx_twin_cities bjx_set_twins_aside(bjx_cities *cities, bjx_tsp_problem *problem,
                                    bjx_workspace *workspace, bjx_stop *stop);

/* Turns a tour of the `count` cities that were left into one of them all. */
void bjx_restore_twins(const bjx_twin_cities *twins, int64_t *tour, int32_t count);

#endif
