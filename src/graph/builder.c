#include "graph/builder.h"

#include "base/status.h"

#include <math.h>
#include <stdlib.h>

enum {
    FIRST_CAPACITY = 512
};

bjx_error bjx_check_graph_size(double node_count, double edge_count, bjx_fault *fault) {
    if (node_count > BJX_MAX_NODES)
        return bjx_invalid(fault, "the graph has %.0f nodes; the limit is %d", node_count,
                           BJX_MAX_NODES);
    if (edge_count > BJX_MAX_EDGES)
        return bjx_invalid(fault, "the graph has more than %d edges, which is the limit",
                           BJX_MAX_EDGES);
    return BJX_OK;
}

void bjx_add_edge(bjx_graph_builder *builder, int32_t from, int32_t to, double weight) {
    if (builder->count == builder->capacity) {
        size_t capacity = builder->capacity ? 2 * builder->capacity : FIRST_CAPACITY;
        bjx_edge *edges = builder->failed || builder->count > BJX_MAX_EDGES
                              ? NULL
                              : realloc(builder->edges, capacity * sizeof *edges);
        builder->failed = !edges;
        if (!edges)
            return;
        builder->edges = edges;
        builder->capacity = capacity;
    }
    builder->edges[builder->count++] = (bjx_edge){from, to, weight};
}

static bool allocate(bjx_graph *graph, size_t entries, bool is_weighted) {
    graph->offsets = calloc(graph->node_count + 2, sizeof *graph->offsets);
    graph->neighbors = calloc(entries + 1, sizeof *graph->neighbors);
    graph->weights = is_weighted ? calloc(entries + 1, sizeof *graph->weights) : NULL;
    return graph->offsets && graph->neighbors && (graph->weights || !is_weighted);
}

/* Counting sorts keep node i's count at offsets[i + 2], and then its cursor at offsets[i + 1]. */
static void start_cursors(bjx_graph *graph) {
    for (size_t node = 0; node < graph->node_count; node++)
        graph->offsets[node + 2] += graph->offsets[node + 1];
}

static void append(bjx_graph *graph, int32_t node, int32_t neighbor, double weight) {
    int32_t place = graph->offsets[node + 1]++;
    graph->neighbors[place] = neighbor;
    if (graph->weights)
        graph->weights[place] = weight;
}

/* Two counting sorts, by target and then by source, leave each node's neighbours in order. */
static void sort_edges(const bjx_graph_builder *builder, bjx_graph *reversed, bjx_graph *graph) {
    const bjx_edge *end = builder->edges + builder->count;
    for (const bjx_edge *edge = builder->edges; edge < end; edge++) {
        int mirrors = !builder->is_directed && edge->from != edge->to;
        reversed->offsets[edge->to + 2]++;
        reversed->offsets[edge->from + 2] += mirrors;
        graph->offsets[edge->from + 2]++;
        graph->offsets[edge->to + 2] += mirrors;
    }
    start_cursors(reversed);
    start_cursors(graph);
    for (const bjx_edge *edge = builder->edges; edge < end; edge++) {
        append(reversed, edge->to, edge->from, edge->weight);
        if (!builder->is_directed && edge->from != edge->to)
            append(reversed, edge->from, edge->to, edge->weight);
    }
    for (int32_t node = 0; node < (int32_t)graph->node_count; node++)
        for (int32_t k = reversed->offsets[node]; k < reversed->offsets[node + 1]; k++)
            append(graph, reversed->neighbors[k], node, bjx_weight_at(reversed, k));
}

/* Also counts the edges, and drops weights that say nothing. False if a sum overflows. */
static bool merge_repeats(bjx_graph *graph, bool adds_weights) {
    int32_t kept = 0, next = 0;
    bool is_plain = true, is_finite = true;
    for (int32_t node = 0; node < (int32_t)graph->node_count; node++) {
        for (int32_t end = graph->offsets[node + 1]; next < end;) {
            int32_t neighbor = graph->neighbors[next];
            double weight = bjx_weight_at(graph, next);
            while (++next < end && graph->neighbors[next] == neighbor)
                weight += adds_weights ? bjx_weight_at(graph, next) : 0;
            if (weight == 0)
                continue;
            is_plain &= weight == 1;
            is_finite &= isfinite(weight) != 0;
            if (graph->weights)
                graph->weights[kept] = weight;
            graph->neighbors[kept++] = neighbor;
            graph->edge_count += graph->is_directed || neighbor >= node;
        }
        graph->offsets[node + 1] = kept;
    }
    if (is_plain) {
        free(graph->weights);
        graph->weights = NULL;
    }
    return is_finite;
}

static bjx_error build(const bjx_graph_builder *builder, bjx_graph *reversed, bjx_graph *graph,
                       bjx_fault *fault) {
    BJX_TRY(bjx_check_graph_size((double)builder->node_count, (double)builder->count, fault));
    bool is_weighted = builder->adds_weights;
    for (size_t k = 0; k < builder->count && !is_weighted; k++)
        is_weighted = builder->edges[k].weight != 1;
    size_t entries = builder->is_directed ? builder->count : 2 * builder->count;
    if (builder->failed || !allocate(reversed, entries, is_weighted) ||
        !allocate(graph, entries, is_weighted))
        return bjx_out_of_memory(fault);
    if (builder->count)
        sort_edges(builder, reversed, graph);
    if (!merge_repeats(graph, builder->adds_weights))
        return bjx_invalid(fault, "the weights of a repeated edge overflow; scale them down");
    return BJX_OK;
}

bjx_error bjx_build_graph(bjx_graph_builder *builder, bjx_graph *graph, bjx_fault *fault) {
    *graph = (bjx_graph){.node_count = builder->node_count, .is_directed = builder->is_directed};
    bjx_graph reversed = *graph;
    bjx_error error = build(builder, &reversed, graph, fault);
    bjx_graph_free(&reversed);
    free(builder->edges);
    builder->edges = NULL;
    if (error != BJX_OK)
        bjx_graph_free(graph);
    return error;
}
