/* Gathering edges in any order, and sorting them into a graph. */
#ifndef BJX_GRAPH_BUILDER_H
#define BJX_GRAPH_BUILDER_H

#include "bijex/graph.h"

typedef struct bjx_edge {
    int32_t from, to;
    double weight;
} bjx_edge;

/* Set the first three fields, and zero the rest. */
typedef struct bjx_graph_builder {
    size_t node_count;
    bool is_directed;
    bool adds_weights; /* of a repeated edge; otherwise the first stands */
    bjx_edge *edges;
    size_t count, capacity;
    bool failed; /* an edge did not fit, which bjx_build_graph reports */
} bjx_graph_builder;

void bjx_add_edge(bjx_graph_builder *builder, int32_t from, int32_t to, double weight);

/* Frees the builder's edges, whatever the outcome. */
bjx_error bjx_build_graph(bjx_graph_builder *builder, bjx_graph *graph, bjx_fault *fault);

bjx_error bjx_check_graph_size(double node_count, double edge_count, bjx_fault *fault);

/* The place of an edge in `neighbors`, or -1. */
int32_t bjx_find_edge(const bjx_graph *graph, size_t from, size_t to);

/* The weight at a place in `neighbors`. */
static inline double bjx_weight_at(const bjx_graph *graph, int32_t place) {
    return graph->weights ? graph->weights[place] : 1;
}

static inline int32_t bjx_degree(const bjx_graph *graph, size_t node) {
    return graph->offsets[node + 1] - graph->offsets[node];
}

#endif
