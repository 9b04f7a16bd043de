/* The methods that Nowak, Villar, Bandeira and Bruna compare with, and FAQ. */
#include "base/scalar.h"
#include "base/status.h"
#include "linalg/linalg.h"
#include "match/methods.h"
#include "match/soft.h"

#include <math.h>
#include <string.h>

enum {
    RANK = 4,
    MOST_LOW_RANK_NODES = 5000, /* the eigenvectors then take 600 MB */
};

static bjx_error check_size(const bjx_match_model *model, const bjx_attempt *attempt, int most,
                            bjx_fault *fault) {
    if (model->cols.count <= most)
        return BJX_OK;
    return bjx_invalid(fault, "the method %s takes %d nodes at most, not %d; use the default",
                       bjx_match_method_name(attempt->options->method), most, model->cols.count);
}

/* Weights are divided by this, so that the similarity counts in typical edges. */
static double unit_of(const bjx_graph *graph) {
    return graph->weights ? bjx_typical_weight(graph) : 1;
}

/* Test `workspace->failed`. */
static bjx_matrix as_matrix(const bjx_graph *graph, bjx_workspace *workspace) {
    size_t n = graph->node_count;
    double *values = BJX_TAKE(workspace, graph->offsets[n], double);
    for (int32_t k = 0; values && k < graph->offsets[n]; k++)
        values[k] = bjx_weight_at(graph, k);
    return (bjx_matrix){values,
                        BJX_FLOAT64,
                        n,
                        n,
                        .offsets = graph->offsets,
                        .indices = graph->neighbors,
                        .index_type = BJX_INT32};
}

static bjx_error solve_as_qap(const bjx_match_model *model, const bjx_qap_run *run,
                              bjx_qap_method method, bjx_attempt *attempt) {
    const bjx_graph *a = model->rows.given, *b = model->cols.given;
    size_t n = a->node_count, m = b->node_count;
    bool has_linear = bjx_has_similarity(model);
    double *linear = BJX_TAKE(run->workspace, has_linear * n * m, double);
    int64_t *fixed = BJX_TAKE(run->workspace, 2 * n, int64_t);
    bjx_qap_result result = {.permutation = BJX_TAKE(run->workspace, n, int64_t)};
    bjx_qap_problem problem = {as_matrix(a, run->workspace), as_matrix(b, run->workspace),
                               has_linear ? &(bjx_matrix){linear, BJX_FLOAT64, n, .cols = m} : NULL,
                               .fixed = fixed, .maximize = true};
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    double unit = (model->is_directed ? 1 : 2) * unit_of(a) * unit_of(b);
    for (size_t k = 0; has_linear && k < n * m; k++)
        linear[k] = unit * bjx_similarity(model, (int32_t)(k / m), (int32_t)(k % m));
    for (int32_t row = 0; row < (int32_t)n; row++) {
        fixed[2 * problem.fixed_count] = row;
        fixed[2 * problem.fixed_count + 1] = model->known_col[row];
        problem.fixed_count += model->known_col[row] >= 0;
    }
    bjx_qap_options options = {method, .skips_bound = true,
                               .control = bjx_control_within(run->stop)};
    options.control.threads = run->threads;
    if (attempt->deadline < INFINITY)
        options.control.time_limit = bjx_max(attempt->deadline - bjx_now(), 1e-9);
    bjx_error error = bjx_qap(&problem, &options, run->workspace, &result);
    if (error != BJX_OK) {
        *run->fault = result.fault;
        return error;
    }
    for (size_t row = 0; row < n; row++)
        attempt->placement[row] = (int32_t)result.permutation[row];
    attempt->is_cut_short = result.status == BJX_STOPPED;
    attempt->is_unconverged = result.status == BJX_UNCONVERGED;
    return BJX_OK;
}

bjx_error bjx_match_sdp(const bjx_match_model *model, const bjx_qap_run *run,
                        bjx_attempt *attempt) {
    BJX_TRY(check_size(model, attempt, BJX_QAP_MAX_SDP_SIDE, run->fault));
    return solve_as_qap(model, run, BJX_QAP_SDP, attempt);
}

bjx_error bjx_match_faq(const bjx_match_model *model, const bjx_qap_run *run,
                        bjx_attempt *attempt) {
    BJX_TRY(check_size(model, attempt, BJX_QAP_MAX_SIDE, run->fault));
    return solve_as_qap(model, run, BJX_QAP_FAQ, attempt);
}

/* The `rank` leading eigenvectors of the symmetric part, each times its eigenvalue's size. */
static bjx_error find_leading(const bjx_graph *graph, size_t rank, const bjx_qap_run *run,
                              double *leading) {
    size_t n = graph->node_count;
    bjx_mark mark = run->workspace->top;
    double *matrix = BJX_TAKE(run->workspace, n * n, double),
           *values = BJX_TAKE(run->workspace, n, double);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    memset(matrix, 0, n * n * sizeof *matrix);
    double unit = unit_of(graph);
    for (size_t node = 0; node < n; node++)
        for (int32_t k = graph->offsets[node]; k < graph->offsets[node + 1]; k++) {
            double half = bjx_weight_at(graph, k) / unit / 2;
            matrix[node * n + (size_t)graph->neighbors[k]] += half;
            matrix[(size_t)graph->neighbors[k] * n + node] += half;
        }
    BJX_TRY(bjx_eigen(n, matrix, values, run->workspace, run->fault));
    for (size_t k = 0; k < rank * n; k++)
        leading[k] = fabs(values[n - rank + k / n]) * matrix[(n - rank) * n + k];
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}

static double weighted_overlap(const bjx_match_model *model, const int32_t *placement) {
    const bjx_graph *a = model->rows.given, *b = model->cols.given;
    double edges = 0, nodes = 0, unit = unit_of(a) * unit_of(b) * (model->is_directed ? 1 : 2);
    for (int32_t row = 0; row < model->rows.count; row++) {
        nodes += bjx_similarity(model, row, placement[row]);
        for (int32_t k = a->offsets[row]; k < a->offsets[row + 1]; k++)
            edges += bjx_weight_at(a, k) *
                     bjx_edge_weight(b, placement[row], placement[a->neighbors[k]]);
    }
    return edges / unit + nodes;
}

/* LowRankAlign (Feizi and others, 2016) assigns on the sum of ±|λ μ| u v', for each choice of
 * signs, and keeps the best. */
bjx_error bjx_match_low_rank(const bjx_match_model *model, const bjx_qap_run *run,
                             bjx_attempt *attempt) {
    BJX_TRY(check_size(model, attempt, MOST_LOW_RANK_NODES, run->fault));
    BJX_TRY(bjx_linalg_open(run->fault));
    size_t n = (size_t)model->rows.count, m = (size_t)model->cols.count, rank = n < RANK ? n : RANK;
    double *left = BJX_TAKE(run->workspace, rank * n, double),
           *right = BJX_TAKE(run->workspace, rank * m, double);
    double *scores = BJX_TAKE(run->workspace, n * m, double), best = -INFINITY;
    int32_t *placement = BJX_TAKE(run->workspace, n, int32_t);
    bool *is_taken = BJX_TAKE(run->workspace, m, bool);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    BJX_TRY(find_leading(model->rows.given, rank, run, left));
    if (!bjx_must_wind_up(run, attempt))
        BJX_TRY(find_leading(model->cols.given, rank, run, right));
    for (unsigned choice = 1; choice <= 1U << rank && !bjx_must_wind_up(run, attempt); choice++) {
        bjx_multiply(
            &(bjx_product){n, rank, m, {left, n, true}, {right, m, false}, 1, 0, scores, m, false});
        for (size_t k = 0; (model->has_affinity || model->known_count) && k < n * m; k++) {
            int32_t row = (int32_t)(k / m), col = (int32_t)(k % m);
            scores[k] = bjx_is_allowed(model, row, col)
                            ? scores[k] + bjx_similarity(model, row, col)
                            : -INFINITY;
        }
        BJX_TRY(bjx_round_scores(&(bjx_matrix){scores, BJX_FLOAT64, n, .cols = m}, run, placement));
        bjx_complete_placement(model, placement, is_taken);
        double overlap = weighted_overlap(model, placement);
        if (overlap > best) {
            best = overlap;
            memcpy(attempt->placement, placement, n * sizeof *placement);
        }
        /* In the order of a Gray code, one sign changes at a time. */
        for (size_t k = 0; k < n; k++)
            left[__builtin_ctz(choice) % rank * n + k] *= -1;
    }
    return BJX_OK;
}
