/* Sparse graphs: from matrices and lists of edges, from random models, and as noisy copies.
 *
 * Each function that fills a bjx_graph allocates its arrays, and after an error leaves nothing to
 * free. Time and memory are linear in what is read and made. */
#ifndef BIJEX_GRAPH_H
#define BIJEX_GRAPH_H

#include "bijex/base.h"

#define BJX_MAX_NODES 10000000
#define BJX_MAX_EDGES 200000000

/* Node i has edges to neighbors[offsets[i]] up to neighbors[offsets[i + 1] - 1], which ascend.
 * An undirected edge is listed at both its ends, and a loop once. */
typedef struct bjx_graph {
    size_t node_count, edge_count;
    bool is_directed;
    int32_t *offsets, *neighbors;
    double *weights; /* beside `neighbors`, finite and not 0; NULL if all are 1 */
} bjx_graph;

/* Edge k runs from node ends[2k] to node ends[2k + 1]. */
typedef struct bjx_edge_list {
    size_t node_count, edge_count;
    bool is_directed;
    const int64_t *ends;
    const double *weights; /* optional */
} bjx_edge_list;

/* A repeated edge counts once, and its weights add up. A weight of 0 is no edge. */
BJX_API bjx_error bjx_graph_from_edges(const bjx_edge_list *edges, bjx_graph *graph,
                                       bjx_fault *fault);

/* Each cell of the square matrix that is not 0, absent or masked is an edge of that weight. The
 * graph is directed unless the matrix is symmetric, to within rounding. */
BJX_API bjx_error bjx_graph_from_matrix(const bjx_matrix *adjacency, bjx_graph *graph,
                                        bjx_fault *fault);

/* Frees the arrays, and zeroes `graph`. */
BJX_API void bjx_graph_free(bjx_graph *graph);

/* The weight of an edge, or 0 if there is none. O(log degree). */
BJX_API double bjx_edge_weight(const bjx_graph *graph, size_t from, size_t to);

/* Lists each edge once, in order, as in bjx_edge_list. `weights` may be NULL. */
BJX_API void bjx_list_edges(const bjx_graph *graph, int64_t *ends, double *weights);

typedef enum bjx_graph_model {
    BJX_GRAPH_RANDOM,  /* Erdős–Rényi: each pair is joined with probability degree / (n - 1) */
    BJX_GRAPH_REGULAR, /* every node has the same degree */
    BJX_GRAPH_BLOCKS,  /* equal communities of consecutive nodes, denser within than between */
} bjx_graph_model;

typedef struct bjx_graph_recipe {
    bjx_graph_model model;
    size_t node_count;
    double degree; /* the mean */
    int blocks;    /* for BJX_GRAPH_BLOCKS; 0 for 2 */
    double mixing; /* for BJX_GRAPH_BLOCKS: the share of the edges that run between blocks */
} bjx_graph_recipe;

/* "random", "regular" or "blocks"; NULL past the last model. */
BJX_API const char *bjx_graph_model_name(bjx_graph_model model);

/* An undirected graph without weights or loops. */
BJX_API bjx_error bjx_generate_graph(const bjx_graph_recipe *recipe, uint64_t seed,
                                     bjx_graph *graph, bjx_fault *fault);

/* The noise model of Nowak, Villar, Bandeira and Bruna (2017). For a graph of density p, drops each
 * edge with probability `noise`, and joins each other pair with probability noise * p / (1 - p), so
 * that the density stays. A new edge takes the weight of a random old one.
 *
 * The copy is shuffled, and truth[i] receives the node that i became; if `truth` is NULL, nodes
 * keep their numbers. The seed may be the one that made `graph`. */
BJX_API bjx_error bjx_noisy_copy(const bjx_graph *graph, double noise, uint64_t seed,
                                 bjx_graph *copy, int64_t *truth, bjx_fault *fault);

#endif
