/* The network as a differentiable layer. Damping its outputs moves the fixed point to the weights
 * x that minimise sum(c x) + smoothing / 2 * sum(x²), which are max(0, u + v - c) / smoothing. */
#include "linear/resnet/soft.h"

#include "linear/call.h"
#include "linear/resnet/network.h"

#include <math.h>
#include <string.h>

/* The weights are settled when a block moves none, and no sum is off, by more than this. */
static const double TOLERANCE = 1e-11;

enum {
    LAYERS_PER_BLOCK = 50,
    BLOCKS_PER_RUN = 32,
    MOST_LAYERS = 200000
};

static bool has_settled(const bjx_network *network, double tolerance) {
    const bjx_neurons *all = &network->neurons;
    double moved = bjx_residual(network);
    for (size_t k = 0; k < all->count; k++)
        moved = bjx_max(fabs(all->y[k] - all->x0[k]), moved);
    return moved <= tolerance;
}

/* Large duals round too coarsely for the usual tolerance. */
static double attainable_tolerance(const bjx_network *network) {
    double largest = 0;
    for (int32_t node = 0; node < bjx_node_count(network); node++)
        largest = bjx_max(fabs(network->next_dual[node]), largest);
    return bjx_min(TOLERANCE + 1e-13 * largest / network->smoothing, BJX_NEGLIGIBLE_WEIGHT);
}

static bjx_outcome settle(const bjx_call *call, double smoothing, bjx_soft_assignment *result) {
    const bjx_source *source = &call->source;
    bjx_problem_network problem;
    bjx_outcome outcome = bjx_start_network(source, &call->solver, false, &problem);
    if (outcome != BJX_SOLVED)
        return outcome;
    bjx_network *network = &problem.network;
    network->smoothing = smoothing;
    network->omega = problem.scale + smoothing;
    for (outcome = BJX_DECLINED; outcome == BJX_DECLINED && result->layers < MOST_LAYERS;) {
        bjx_block block = {.layers = LAYERS_PER_BLOCK + result->layers / BLOCKS_PER_RUN,
                           .sigma = 2,
                           .is_anchored = true};
        result->layers += block.layers;
        if (!bjx_run_block(network, &block, call->solver.stop))
            outcome = BJX_HALTED;
        else if (has_settled(network, attainable_tolerance(network)))
            outcome = BJX_SOLVED;
    }
    const bjx_neurons *all = &network->neurons;
    for (size_t k = 0; k < all->count; k++) {
        size_t i = (size_t)all->row[k];
        size_t j = (size_t)(all->col[k] - source->rows);
        result->weights[source->transposed ? j * source->rows + i : i * source->cols + j] =
            all->y[k];
    }
    return outcome;
}

/* The exact solver checks the costs and their feasibility, far sooner than layers would fail. */
static bjx_error solve_softly(bjx_call *call, const bjx_matrix *cost, double smoothing,
                              bjx_soft_assignment *result) {
    bjx_assignment *exact = call->result;
    if ((double)cost->rows * (double)cost->cols > BJX_MOST_NEURONS)
        return bjx_invalid(&exact->fault, "the cost matrix is %zu x %zu; the limit is %d costs",
                           cost->rows, cost->cols, BJX_MOST_NEURONS);
    size_t pairs = cost->rows < cost->cols ? cost->rows : cost->cols;
    exact->rows = BJX_TAKE(call->solver.workspace, pairs, int64_t);
    exact->cols = BJX_TAKE(call->solver.workspace, pairs, int64_t);
    if (call->solver.workspace->failed)
        return bjx_out_of_memory(&exact->fault);
    BJX_TRY(bjx_solve_matrix(call, cost));
    result->status = exact->status;
    if (pairs > 0)
        memset(result->weights, 0, cost->rows * cost->cols * sizeof *result->weights);
    if (exact->status != BJX_OPTIMAL || pairs == 0)
        return BJX_OK;
    bjx_outcome outcome = settle(call, smoothing, result);
    result->status = outcome == BJX_SOLVED   ? BJX_OPTIMAL
                     : outcome == BJX_HALTED ? BJX_STOPPED
                                             : BJX_UNCONVERGED;
    return bjx_outcome_error(outcome, &exact->fault);
}

bjx_error bjx_soft_assign(const bjx_matrix *cost, const bjx_soft_options *options,
                          bjx_workspace *workspace, bjx_soft_assignment *result) {
    BJX_TRY(bjx_check_smoothing(options, &result->fault));
    result->layers = 0;
    bjx_assign_options exact_options = {.maximize = options->maximize, .control = options->control};
    bjx_assignment exact = {0};
    bjx_call call;
    bjx_error error = bjx_open_call(&call, &exact_options, workspace, NULL, &exact);
    if (!error)
        error = solve_softly(&call, cost, options->smoothing, result);
    result->fault = exact.fault;
    return bjx_close_call(&call, error);
}
