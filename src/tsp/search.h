/* The default method, from a first tour to a proof. */
#ifndef BJX_TSP_SEARCH_H
#define BJX_TSP_SEARCH_H

#include "tsp/instance.h"

typedef struct bjx_search_job {
    const bjx_instance *instance; /* of at least 5 cities */
    const bjx_tsp_options *options;
    bool is_brief; /* one round, even under a time limit */
    bool has_tour; /* `tour` holds one to begin from */
    int64_t *tour; /* gets the best found, also after a stop */
    int64_t bound; /* gets one on the weight of any tour, or INT64_MIN */
} bjx_search_job;

/* False if memory ran out. */
bool bjx_search_tours(bjx_search_job *job, bjx_workspace *workspace, bjx_stop *stop);

#endif
