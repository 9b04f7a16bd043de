/* Lin and Kernighan's local search, with sequential k-opt moves as its steps. */
#ifndef BJX_TSP_LIN_KERNIGHAN_H
#define BJX_TSP_LIN_KERNIGHAN_H

#include "base/random.h"
#include "tsp/edges.h"
#include "tsp/tour.h"

typedef struct bjx_chain_shape {
    int32_t step_edges; /* the k of each step's k-opt move, from 2 to BJX_MOST_STEP_EDGES */
    int32_t steps;      /* the most in a chain */
} bjx_chain_shape;

enum {
    BJX_MOST_STEP_EDGES = 6
};

/* One thread's scratch memory. */
typedef struct bjx_lin_kernighan {
    const bjx_space *space;
    const bjx_candidates *candidates;
    bjx_rewiring *rewiring;
    int32_t *queue;
    bool *is_queued;
    bjx_tour spare;
} bjx_lin_kernighan;

/* Leaves workspace->failed to be tested. */
bjx_lin_kernighan bjx_take_lin_kernighan(const bjx_space *space, const bjx_candidates *candidates,
                                         bjx_workspace *workspace);

/* Improves `tour` until no chain does. */
void bjx_improve_tour(bjx_lin_kernighan *search, bjx_chain_shape shape, bjx_random *random,
                      bjx_tour *tour, bjx_stop *stop);

#endif
