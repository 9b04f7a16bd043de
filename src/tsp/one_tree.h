/* Held and Karp's bound. A 1-tree is a spanning tree of the nodes from 1 on, and two edges of node
 * 0. Every tour is one, so none weighs less than the least, whatever the penalties. */
#ifndef BJX_TSP_ONE_TREE_H
#define BJX_TSP_ONE_TREE_H

#include "tsp/edges.h"

/* An edge between two trees of a forest, and the edge of the graph that it stands for. */
typedef struct bjx_link {
    int64_t weight;
    int32_t ends[2];
    int32_t edge;
} bjx_link;

typedef struct bjx_one_tree {
    int32_t node_count;
    int64_t bound;    /* its weight less twice the penalties; INT64_MAX if the edges hold none */
    int32_t *members; /* its node_count edges: those of node 0 come first */
    int32_t *excess;  /* by node: its degree less 2 */
    bool is_tour;

    bjx_link *links;
    int64_t *least;
    int32_t *chosen, *parents, *labels;
} bjx_one_tree;

/* For up to `capacity` edges. Leaves workspace->failed to be tested. */
void bjx_one_tree_open(bjx_one_tree *tree, int32_t node_count, size_t capacity,
                       bjx_workspace *workspace);

/* Finds the least 1-tree among `edges` that takes the forced ones. */
void bjx_find_one_tree(bjx_one_tree *tree, const bjx_edges *edges, const int64_t *penalties,
                       bjx_stop *stop);

/* After bjx_find_one_tree: unites the nodes from 1 on by the tree's edges, lightest first. Link k
 * is then union k, and its ends are the roots that it joined. */
void bjx_record_unions(bjx_one_tree *tree, const bjx_edges *edges, const int64_t *penalties);

/* After bjx_find_one_tree: by how much the bound would rise if each edge had to be taken. This is
 * Helsgaun's alpha-nearness. */
void bjx_find_alphas(bjx_one_tree *tree, const bjx_edges *edges, const int64_t *penalties,
                     int64_t *alphas, bjx_stop *stop);

#endif
