/* Graphs from what a caller has, and back. */
#include "base/matrix.h"
#include "base/status.h"
#include "graph/builder.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Mirror cells that differ by less than this share were meant to be equal, also in float32. */
static const double SYMMETRY_TOLERANCE = 1e-6;

void bjx_graph_free(bjx_graph *graph) {
    free(graph->offsets);
    free(graph->neighbors);
    free(graph->weights);
    *graph = (bjx_graph){0};
}

int32_t bjx_find_edge(const bjx_graph *graph, size_t from, size_t to) {
    int32_t first = graph->offsets[from], count = bjx_degree(graph, from);
    if (count == 0)
        return -1;
    for (int32_t half = 0; count > 1; count -= half) {
        half = count / 2;
        first += (size_t)graph->neighbors[first + half] <= to ? half : 0;
    }
    return (size_t)graph->neighbors[first] == to ? first : -1;
}

double bjx_edge_weight(const bjx_graph *graph, size_t from, size_t to) {
    int32_t place = bjx_find_edge(graph, from, to);
    return place < 0 ? 0 : bjx_weight_at(graph, place);
}

void bjx_list_edges(const bjx_graph *graph, int64_t *ends, double *weights) {
    for (int32_t node = 0; node < (int32_t)graph->node_count; node++)
        for (int32_t k = graph->offsets[node]; k < graph->offsets[node + 1]; k++) {
            if (!graph->is_directed && graph->neighbors[k] < node)
                continue;
            *ends++ = node;
            *ends++ = graph->neighbors[k];
            if (weights)
                *weights++ = bjx_weight_at(graph, k);
        }
}

static bjx_error check_edges(const bjx_edge_list *edges, bjx_fault *fault) {
    BJX_TRY(bjx_check_graph_size((double)edges->node_count, (double)edges->edge_count, fault));
    for (size_t k = 0; k < 2 * edges->edge_count; k++)
        if ((uint64_t)edges->ends[k] >= edges->node_count)
            return bjx_invalid_at(fault, (int64_t)(k / 2), -1,
                                  "edge %zu has node %" PRId64 ", but there are %zu nodes, from 0",
                                  k / 2, edges->ends[k], edges->node_count);
    for (size_t k = 0; edges->weights && k < edges->edge_count; k++)
        if (!isfinite(edges->weights[k]))
            return bjx_invalid_at(fault, (int64_t)k, -1,
                                  "edge %zu has the weight %g; give a finite number", k,
                                  edges->weights[k]);
    return BJX_OK;
}

bjx_error bjx_graph_from_edges(const bjx_edge_list *edges, bjx_graph *graph, bjx_fault *fault) {
    *graph = (bjx_graph){0};
    BJX_TRY(check_edges(edges, fault));
    bjx_graph_builder builder = {edges->node_count, edges->is_directed,
                                 .adds_weights = edges->weights != NULL};
    for (size_t k = 0; k < edges->edge_count; k++)
        bjx_add_edge(&builder, (int32_t)edges->ends[2 * k], (int32_t)edges->ends[2 * k + 1],
                     edges->weights ? edges->weights[k] : 1);
    return bjx_build_graph(&builder, graph, fault);
}

static bjx_error gather_cells(const bjx_matrix *matrix, bjx_graph_builder *builder,
                              bjx_fault *fault) {
    for (size_t line = 0; line < bjx_line_count(matrix); line++) {
        bjx_line_range range = bjx_range_of_line(matrix, line);
        for (size_t k = range.begin; k < range.end; k++) {
            double weight = bjx_double_at(matrix, k);
            if (weight == 0 || (matrix->forbidden && matrix->forbidden[k]))
                continue;
            int32_t place = (int32_t)bjx_place_in_line(matrix, range, k);
            int32_t row = matrix->by_columns ? place : (int32_t)line;
            int32_t col = matrix->by_columns ? (int32_t)line : place;
            if (!isfinite(weight))
                return bjx_invalid_at(fault, row, col,
                                      "row %d, column %d is %g; give a finite weight, or 0 for no "
                                      "edge",
                                      row, col, weight);
            bjx_add_edge(builder, row, col, weight);
        }
    }
    return BJX_OK;
}

static bool is_symmetric(const bjx_graph *graph) {
    for (size_t node = 0; node < graph->node_count; node++)
        for (int32_t k = graph->offsets[node]; k < graph->offsets[node + 1]; k++) {
            double weight = bjx_weight_at(graph, k);
            double mirror = bjx_edge_weight(graph, graph->neighbors[k], node);
            if (!(fabs(weight - mirror) <= SYMMETRY_TOLERANCE * fabs(weight)))
                return false;
        }
    return true;
}

static void forget_direction(bjx_graph *graph) {
    graph->is_directed = false;
    for (int32_t node = 0; node < (int32_t)graph->node_count; node++)
        for (int32_t k = graph->offsets[node]; k < graph->offsets[node + 1]; k++) {
            if (graph->neighbors[k] >= node)
                continue;
            graph->edge_count--;
            if (graph->weights)
                graph->weights[k] = bjx_edge_weight(graph, graph->neighbors[k], node);
        }
}

bjx_error bjx_graph_from_matrix(const bjx_matrix *adjacency, bjx_graph *graph, bjx_fault *fault) {
    *graph = (bjx_graph){0};
    BJX_TRY(bjx_matrix_check(adjacency, "the adjacency matrix", fault));
    if (adjacency->rows != adjacency->cols)
        return bjx_invalid(fault, "the adjacency matrix is %zu x %zu, but must be square",
                           adjacency->rows, adjacency->cols);
    bjx_graph_builder builder = {adjacency->rows, .is_directed = true};
    bjx_error error = gather_cells(adjacency, &builder, fault);
    if (error != BJX_OK) {
        free(builder.edges);
        return error;
    }
    BJX_TRY(bjx_build_graph(&builder, graph, fault));
    if (is_symmetric(graph))
        forget_direction(graph);
    return BJX_OK;
}
