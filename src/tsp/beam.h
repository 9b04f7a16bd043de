/* Beam search for a tour, guided by the chance of each edge. */
#ifndef BJX_TSP_BEAM_H
#define BJX_TSP_BEAM_H

#include "gnn/operators.h"
#include "tsp/cities.h"

typedef struct bjx_beam_job {
    const bjx_cities *cities;
    const bjx_family *family; /* the edges to try */
    const float *chances;
    int32_t start, width;
} bjx_beam_job;

/* Grows the `width` likeliest paths from `start`, and writes the shortest of their tours. After a
 * stop it follows one path to its end. False if memory ran out. */
bool bjx_search_beam(const bjx_beam_job *job, int64_t *tour, bjx_workspace *workspace,
                     bjx_stop *stop);

/* `visited` has a bit for each city, and leaves some out. */
int32_t bjx_nearest_unvisited(const bjx_cities *cities, int32_t from, const uint64_t *visited);

#endif
