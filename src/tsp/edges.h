/* The sparse graph of the edges that a good tour might take. */
#ifndef BJX_TSP_EDGES_H
#define BJX_TSP_EDGES_H

#include "tsp/nearest.h"

typedef struct bjx_tsp_edge {
    int32_t a, b;   /* a < b */
    int64_t weight; /* without penalties */
} bjx_tsp_edge;

/* The first `forced_count` edges are in every tour. */
typedef struct bjx_edges {
    bjx_tsp_edge *items;
    int32_t count, forced_count;
} bjx_edges;

/* Edges without repeats, and a chain through those of each node `a`. */
typedef struct bjx_edge_set {
    const bjx_space *space;
    bjx_edges edges;
    int32_t *first, *next;
} bjx_edge_set;

/* Begins with the fixed edges. Leaves workspace->failed to be tested. */
void bjx_edge_set_open(bjx_edge_set *set, const bjx_space *space, size_t capacity,
                       bjx_workspace *workspace);

void bjx_admit_edge(bjx_edge_set *set, int32_t a, int32_t b);

void bjx_add_nearest(bjx_edge_set *set, int32_t wanted, bjx_stop *stop);

/* Adds each node's nearest in each orthant, which lead out of clusters. */
void bjx_add_nearest_all_round(bjx_edge_set *set, bjx_stop *stop);

/* Adds the edges of a least spanning tree of the whole instance, from node `first` on, that takes
 * the fixed edges. It is complete unless the search was stopped or workspace->failed. */
void bjx_add_spanning_tree(bjx_edge_set *set, int32_t first, bjx_workspace *workspace,
                           bjx_stop *stop);

typedef struct bjx_candidate {
    int64_t weight; /* penalised */
    int32_t node;
} bjx_candidate;

/* For each node, a row of the nodes to try joining it to, lightest first. A candidate of weight
 * BJX_NO_EDGE ends each row. */
typedef struct bjx_candidates {
    bjx_candidate *items;
    int32_t width;
} bjx_candidates;

/* Leaves workspace->failed to be tested. */
bjx_candidates bjx_take_candidates(int32_t node_count, int32_t width, bjx_workspace *workspace);

static inline bjx_candidate *bjx_candidates_of(const bjx_candidates *candidates, int32_t node) {
    return candidates->items + (size_t)node * (candidates->width + 1);
}

/* Lists the edges that are not forced by ascending key. False if memory ran out. */
bool bjx_rank_edges(const bjx_edges *edges, const int64_t *keys, int32_t *ranking,
                    bjx_workspace *workspace, bjx_stop *stop);

/* Gives each node the first of its edges in the ranking. */
void bjx_choose_candidates(bjx_candidates *candidates, const bjx_edge_set *set,
                           const int32_t *ranking, bjx_stop *stop);

#endif
