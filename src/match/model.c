#include "match/model.h"

#include "base/matrix.h"
#include "base/scalar.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

/* Scores are floats, in which more than this would drown the edges. */
static const double LARGEST_SIMILARITY = 1e6;

/* The cost of a shunned pair, over all that its links could earn. */
static const float SHUNNING = 4;

/* What a pair earns if every sample has it. Two of them must not outweigh a link. */
static const double VISIT_WEIGHT = 0.4;

double bjx_typical_weight(const bjx_graph *graph) {
    int32_t count = graph->offsets[graph->node_count];
    double logs = 0;
    for (int32_t k = 0; k < count; k++)
        logs += log(fabs(graph->weights[k]));
    return exp(logs / count);
}

/* In proportion to a light weight, and to the logarithm of a heavy one. */
static float strength_of(const bjx_graph *graph, int32_t from, int32_t to, double typical) {
    double weight = bjx_edge_weight(graph, from, to);
    return (float)(graph->weights ? copysign(log1p(bjx_min(fabs(weight) / typical, 1e300)), weight)
                                  : weight);
}

/* Gives the cells the variance of an unweighted graph, of the same density or else of 1/2. */
static void scale_strengths(bjx_side *side) {
    int32_t ends = bjx_link_ends(side);
    double cells = (double)side->count * (side->count - 1), sum = 0, squares = 0, edges = 0;
    for (int32_t k = 0; k < ends; k++) {
        sum += side->out[k];
        squares += side->out[k] * side->out[k];
        edges += side->out[k] != 0;
    }
    double density = bjx_min(edges / cells, 0.5), variance = (squares - sum * sum / cells) / cells;
    if (!(variance > 1e-9 * squares / cells))
        return;
    float scale = (float)sqrt(density * (1 - density) / variance);
    for (int32_t k = 0; k < ends; k++) {
        side->out[k] *= scale;
        side->in[k] *= side->in == side->out ? 1 : scale;
    }
    for (int32_t node = 0; node < side->count; node++)
        side->loops[node] *= scale;
}

static void find_strengths(bjx_side *side, bool is_directed) {
    const bjx_graph *graph = side->given, *links = &side->links;
    double typical = graph->weights ? bjx_typical_weight(graph) : 1;
    bool is_plain = !graph->weights && !is_directed;
    for (int32_t node = 0; node < side->count; node++) {
        side->loops[node] = strength_of(graph, node, node, typical);
        for (int32_t k = links->offsets[node]; k < links->offsets[node + 1]; k++) {
            side->out[k] = is_plain ? 1 : strength_of(graph, node, links->neighbors[k], typical);
            if (is_directed)
                side->in[k] = strength_of(graph, links->neighbors[k], node, typical);
        }
    }
    if (graph->weights)
        scale_strengths(side);
    for (int32_t node = 0; node < side->count; node++) {
        double squares = 0;
        for (int32_t k = links->offsets[node]; k < links->offsets[node + 1]; k++)
            squares += side->out[k] * side->out[k] + (is_directed ? side->in[k] * side->in[k] : 0);
        side->norms[node] = (float)sqrt(squares);
    }
}

/* An undirected graph without loops lends its own arrays. */
static bjx_error find_links(bjx_side *side, bjx_fault *fault) {
    const bjx_graph *graph = side->given;
    if (!graph->is_directed && (size_t)graph->offsets[side->count] == 2 * graph->edge_count) {
        side->links = *graph;
        side->links.weights = NULL;
        return BJX_OK;
    }
    bjx_graph_builder builder = {.node_count = graph->node_count};
    for (int32_t node = 0; node < side->count; node++)
        for (int32_t k = graph->offsets[node]; k < graph->offsets[node + 1]; k++)
            if (graph->is_directed ? graph->neighbors[k] != node : graph->neighbors[k] > node)
                bjx_add_edge(&builder, node, graph->neighbors[k], 1);
    side->owns_links = true;
    return bjx_build_graph(&builder, &side->links, fault);
}

static bjx_error open_side(const bjx_graph *graph, bool is_directed, const bjx_qap_run *run,
                           bjx_side *side) {
    *side = (bjx_side){.given = graph, .count = (int32_t)graph->node_count};
    BJX_TRY(find_links(side, run->fault));
    side->out = BJX_TAKE(run->workspace, bjx_link_ends(side), float);
    side->in = is_directed ? BJX_TAKE(run->workspace, bjx_link_ends(side), float) : side->out;
    side->loops = BJX_TAKE(run->workspace, side->count, float);
    side->norms = BJX_TAKE(run->workspace, side->count, float);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    find_strengths(side, is_directed);
    return BJX_OK;
}

/* Each link is examined from its end of greater degree, so that hubs cost little. */
bjx_error bjx_count_triangles(bjx_side *side, const bjx_qap_run *run) {
    const int32_t *offsets = side->links.offsets, *neighbors = side->links.neighbors;
    int32_t *marks = BJX_TAKE(run->workspace, side->count, int32_t);
    side->triangles = BJX_TAKE(run->workspace, side->count, float);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    memset(marks, -1, side->count * sizeof *marks);
    memset(side->triangles, 0, side->count * sizeof *side->triangles);
    double paths = 0, closed = 0;
    for (int32_t node = 0; node < side->count; node++) {
        int32_t degree = bjx_degree(&side->links, node);
        paths += (double)degree * (degree - 1) / 2;
        for (int32_t k = offsets[node]; k < offsets[node + 1]; k++)
            marks[neighbors[k]] = node;
        for (int32_t k = offsets[node]; k < offsets[node + 1]; k++) {
            int32_t other = neighbors[k], lesser = bjx_degree(&side->links, other), shared = 0;
            if (lesser > degree || (lesser == degree && other > node))
                continue;
            if (bjx_stop_after(run->stop, lesser))
                return BJX_OK;
            for (int32_t l = offsets[other]; l < offsets[other + 1]; l++)
                shared += marks[neighbors[l]] == node;
            side->triangles[node] += (float)shared / 2;
            side->triangles[other] += (float)shared / 2;
            closed += shared;
        }
    }
    side->clustering = paths > 0 ? closed / paths - bjx_mean_degree(side) / (side->count - 1) : 0;
    return BJX_OK;
}

/* Puts the entries into `dense` or, if that is NULL, into `sparse`. */
static bjx_error gather_similarity(const bjx_matrix *matrix, const bjx_match_model *model,
                                   float *dense, bjx_graph_builder *sparse, bjx_fault *fault) {
    for (size_t line = 0; line < bjx_line_count(matrix); line++) {
        bjx_line_range range = bjx_range_of_line(matrix, line);
        for (size_t k = range.begin; k < range.end; k++) {
            size_t place = bjx_place_in_line(matrix, range, k);
            size_t of_a = matrix->by_columns ? place : line,
                   of_b = matrix->by_columns ? line : place;
            size_t row = model->is_swapped ? of_b : of_a, col = model->is_swapped ? of_a : of_b;
            double value = matrix->forbidden && matrix->forbidden[k] ? 0 : bjx_double_at(matrix, k);
            if (!(fabs(value) <= LARGEST_SIMILARITY))
                return bjx_invalid_at(
                    fault, (int64_t)of_a, (int64_t)of_b,
                    "similarity is %g at row %zu, column %zu; give numbers within "
                    "±%g, where a common edge counts 1",
                    value, of_a, of_b, LARGEST_SIMILARITY);
            if (dense)
                dense[row * (size_t)model->cols.count + col] = (float)value;
            else
                bjx_add_edge(sparse, (int32_t)row, (int32_t)col, value);
        }
    }
    return BJX_OK;
}

static bjx_error read_similarity(const bjx_match_problem *problem, const bjx_qap_run *run,
                                 bjx_match_model *model) {
    const bjx_matrix *matrix = problem->similarity;
    BJX_TRY(bjx_matrix_check(matrix, "similarity", run->fault));
    if (matrix->rows != problem->a->node_count || matrix->cols != problem->b->node_count)
        return bjx_invalid(
            run->fault, "similarity is %zu x %zu, but the graphs have %zu and %zu nodes",
            matrix->rows, matrix->cols, problem->a->node_count, problem->b->node_count);
    if (!matrix->offsets) {
        float *dense = BJX_TAKE(run->workspace, matrix->rows * matrix->cols, float);
        model->similarity = dense;
        return dense ? gather_similarity(matrix, model, dense, NULL, run->fault)
                     : bjx_out_of_memory(run->fault);
    }
    bjx_graph_builder builder = {(size_t)model->cols.count, .is_directed = true};
    bjx_error error = gather_similarity(matrix, model, NULL, &builder, run->fault);
    bjx_error building = bjx_build_graph(&builder, &model->sparse_similarity, run->fault);
    return error != BJX_OK ? error : building;
}

bjx_error bjx_open_match_model(const bjx_match_problem *problem, const bjx_qap_run *run,
                               bjx_match_model *model) {
    const bjx_graph *a = problem->a, *b = problem->b;
    bool is_swapped = a->node_count > b->node_count, is_directed = a->is_directed || b->is_directed;
    int32_t *of_a = BJX_TAKE(run->workspace, a->node_count, int32_t);
    int32_t *of_b = BJX_TAKE(run->workspace, b->node_count, int32_t);
    *model = (bjx_match_model){.is_swapped = is_swapped,
                               .is_directed = is_directed,
                               .is_plain = !is_directed && !a->weights && !b->weights,
                               .known_col = is_swapped ? of_b : of_a,
                               .known_row = is_swapped ? of_a : of_b,
                               .has_affinity = problem->similarity != NULL};
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    BJX_TRY(bjx_read_known(problem, of_a, of_b, run->fault));
    BJX_TRY(open_side(is_swapped ? b : a, is_directed, run, &model->rows));
    BJX_TRY(open_side(is_swapped ? a : b, is_directed, run, &model->cols));
    for (int32_t row = 0; row < model->rows.count; row++) {
        model->known_count += model->known_col[row] >= 0;
        model->has_affinity |= model->rows.loops[row] != 0;
    }
    return problem->similarity ? read_similarity(problem, run, model) : BJX_OK;
}

void bjx_close_match_model(bjx_match_model *model) {
    if (model->rows.owns_links)
        bjx_graph_free(&model->rows.links);
    if (model->cols.owns_links)
        bjx_graph_free(&model->cols.links);
    bjx_graph_free(&model->sparse_similarity);
}

float bjx_similarity(const bjx_match_model *model, int32_t row, int32_t col) {
    if (model->similarity)
        return model->similarity[(size_t)row * (size_t)model->cols.count + (size_t)col];
    const bjx_graph *sparse = &model->sparse_similarity;
    return sparse->offsets ? (float)bjx_edge_weight(sparse, row, col) : 0;
}

float bjx_affinity(const bjx_match_model *model, int32_t row, int32_t col) {
    if (model->shunned && model->shunned[row] == col)
        return -SHUNNING - model->rows.norms[row] * model->cols.norms[col];
    double visits = model->visits ? VISIT_WEIGHT * bjx_edge_weight(model->visits, row, col) : 0;
    return model->rows.loops[row] * model->cols.loops[col] + bjx_similarity(model, row, col) +
           (float)visits;
}

void bjx_complete_placement(const bjx_match_model *model, int32_t *partial, bool *is_taken) {
    for (int32_t col = 0; col < model->cols.count; col++)
        is_taken[col] = model->known_row[col] >= 0;
    for (int32_t row = 0; row < model->rows.count; row++)
        if (model->known_col[row] >= 0 || partial[row] < 0 || is_taken[partial[row]])
            partial[row] = model->known_col[row];
        else
            is_taken[partial[row]] = true;
    for (int32_t row = 0, col = 0; row < model->rows.count; row++) {
        if (partial[row] >= 0)
            continue;
        while (is_taken[col])
            col++;
        partial[row] = col++;
    }
}
