#include "linear/method.h"

#include "base/status.h"
#include "linear/hungarian.h"
#include "linear/resnet/resnet.h"

/* Each step of the Hungarian method prints the whole matrix. */
enum {
    MOST_TRACED_SIDE = 100
};

bjx_error bjx_check_method(const bjx_assign_options *options, bjx_fault *fault) {
    const bjx_network_options *network = &options->network;
    if ((unsigned)options->method > BJX_METHOD_RESNET ||
        (unsigned)network->layer_template > BJX_TEMPLATE_UNSTABLE)
        return bjx_invalid(fault, "the method or the template is unknown");
    if (options->method != BJX_METHOD_RESNET &&
        (network->sigma != 0 || network->layer_template != BJX_TEMPLATE_FAST))
        return bjx_invalid(fault, "template and sigma belong to the method resnet; choose it too");
    if (!(network->sigma >= 0 && network->sigma <= 2))
        return bjx_invalid(fault, "sigma is %g; give a weight above 0 and up to 2", network->sigma);
    if (options->trace && options->method == BJX_METHOD_AUTO)
        return bjx_invalid(fault, "a trace needs the method hungarian or resnet; choose one");
    return BJX_OK;
}

static bjx_outcome refuse_size(const bjx_call *call, const char *what, int limit) {
    bjx_invalid(call->solver.fault, "the problem is too large for %s, which takes up to %d costs",
                what, limit);
    return BJX_BAD_COST;
}

static bjx_outcome run_hungarian(bjx_call *call) {
    int64_t cells = (int64_t)call->source.rows * call->source.cols;
    if (cells > BJX_MOST_HUNGARIAN_COSTS)
        return refuse_size(call, "the method hungarian", BJX_MOST_HUNGARIAN_COSTS);
    if (call->solver.trace && cells > (int64_t)MOST_TRACED_SIDE * MOST_TRACED_SIDE)
        return refuse_size(call, "a trace", MOST_TRACED_SIDE * MOST_TRACED_SIDE);
    call->solver.method = bjx_solve_hungarian;
    return bjx_solve(&call->source, &call->solver, &call->solution);
}

/* The network cannot tell bad costs or an infeasible problem from a slow one. Once it has given
 * up, the exact solver is asked which it was, and its pairs are thrown away. */
static bjx_outcome explain_failure(const bjx_call *call) {
    bjx_solution exact = bjx_take_solution(call->solver.workspace, &call->source);
    if (call->solver.workspace->failed)
        return BJX_NO_MEMORY;
    bjx_outcome outcome = bjx_solve(&call->source, &call->solver, &exact);
    return outcome == BJX_SOLVED ? BJX_DECLINED : outcome;
}

static bjx_outcome run_network(bjx_call *call) {
    const bjx_network_options *options = &call->options->network;
    if (options->layer_template >= BJX_TEMPLATE_BASELINE &&
        bjx_cost_count(&call->source) > BJX_MOST_NEURONS)
        return refuse_size(call, "a template without pruning", BJX_MOST_NEURONS);
    bjx_outcome outcome = bjx_solve_resnet(&call->source, &call->solver, options, call->watcher,
                                           &call->solution, &call->result->network);
    return outcome == BJX_DECLINED || outcome == BJX_OUT_OF_RANGE ? explain_failure(call) : outcome;
}

bjx_outcome bjx_run_method(bjx_call *call) {
    const bjx_assign_options *options = call->options;
    bjx_trace trace = {&call->source, options->trace, options->trace_context};
    call->solver.trace = options->trace ? &trace : NULL;
    bjx_outcome outcome =
        options->method == BJX_METHOD_HUNGARIAN ? run_hungarian(call) : run_network(call);
    call->solver.trace = NULL;
    return outcome;
}
