/* The public calls that solve one problem. */
#include "base/status.h"
#include "linear/answer.h"
#include "linear/method.h"

#include <math.h>
#include <string.h>

static double signed_limit(const bjx_assign_options *options) {
    return options->maximize ? -options->cost_limit : options->cost_limit;
}

bjx_error bjx_open_call(bjx_call *call, const bjx_assign_options *options, bjx_workspace *workspace,
                        bjx_stop *stop, bjx_assignment *result) {
    static const bjx_assign_options DEFAULTS = {0};
    options = options ? options : &DEFAULTS;
    call->options = options;
    call->result = result;
    call->watcher = NULL;
    result->network.passes = 0;
    call->solver = (bjx_solver){.workspace = bjx_scratch_open(&call->scratch, workspace),
                                .stop = stop ? stop : &call->own_stop,
                                .threads = options->control.threads,
                                .fault = &result->fault};
    call->reading =
        (bjx_reading){.negate = options->maximize,
                      .may_skip = options->has_cost_limit && signed_limit(options) < INFINITY};
    if (options->has_cost_limit && !(signed_limit(options) > -INFINITY))
        return bjx_invalid(&result->fault, "cost_limit is %s; give a finite number",
                           isnan(options->cost_limit) ? "NaN"
                           : options->maximize        ? "inf"
                                                      : "-inf");
    if (options->method || options->trace || options->network.layer_template ||
        options->network.sigma != 0)
        BJX_TRY(bjx_check_method(options, &result->fault));
    return stop ? BJX_OK : bjx_stop_start(&call->own_stop, &options->control, &result->fault);
}

bjx_error bjx_outcome_error(bjx_outcome outcome, bjx_fault *fault) {
    if (outcome == BJX_NO_MEMORY)
        return bjx_out_of_memory(fault);
    return outcome == BJX_BAD_COST ? BJX_INVALID_INPUT : BJX_OK;
}

/* Takes the solution, and turns a cost limit into the cost of skipping each row. */
static bjx_error prepare(bjx_call *call) {
    bjx_workspace *workspace = call->solver.workspace;
    bjx_source *source = &call->source;
    double *skip = call->reading.may_skip ? BJX_TAKE(workspace, source->rows, double) : NULL;
    call->solution = bjx_take_solution(workspace, source);
    if (workspace->failed)
        return bjx_out_of_memory(call->solver.fault);
    double limit = signed_limit(call->options);
    for (int32_t row = 0; skip && row < source->rows; row++)
        skip[row] = limit;
    source->skip = skip;
    return BJX_OK;
}

static bjx_outcome solve(bjx_call *call) {
    const bjx_source *source = &call->source;
    /* Small problems never poll, so a batch of them stops here. */
    bool is_stopped =
        bjx_stop_after(call->solver.stop, 100 + 4 * (int64_t)source->rows * source->cols);
    if (is_stopped || source->rows == 0 || source->cols == 0) {
        memset(call->solution.col_of, BJX_FREE, source->rows * sizeof(int32_t));
        memset(call->solution.price, 0, source->cols * sizeof(double));
        return is_stopped ? BJX_HALTED : BJX_SOLVED;
    }
    if (call->options->method != BJX_METHOD_AUTO)
        return bjx_run_method(call);
    if (call->options->warm_start && !bjx_read_warm_start(source, call->options->warm_start,
                                                          call->solver.workspace, &call->solution))
        return BJX_NO_MEMORY;
    return bjx_solve(source, &call->solver, &call->solution);
}

static bjx_error answer(bjx_call *call, bjx_outcome outcome) {
    bjx_assignment *result = call->result;
    bool is_infeasible = outcome == BJX_NO_MATCHING;
    if (is_infeasible)
        outcome = bjx_solve_partially(&call->source, &call->solver, &call->solution);
    BJX_TRY(bjx_outcome_error(outcome, &result->fault));
    BJX_TRY(bjx_write_answer(&call->source, &call->solution,
                             outcome == BJX_SOLVED && !is_infeasible, call->solver.workspace,
                             result));
    if (is_infeasible && outcome == BJX_SOLVED)
        outcome = bjx_explain_infeasible(&call->source, &call->solver, &call->solution, result);
    result->status = outcome == BJX_HALTED     ? BJX_STOPPED
                     : outcome == BJX_DECLINED ? BJX_UNCONVERGED
                     : is_infeasible           ? BJX_INFEASIBLE
                                               : BJX_OPTIMAL;
    return bjx_outcome_error(outcome, &result->fault);
}

static bjx_error solve_source(bjx_call *call) {
    BJX_TRY(prepare(call));
    return answer(call, solve(call));
}

static bjx_error read_matrix(bjx_call *call, const bjx_matrix *cost) {
    if (cost->offsets)
        BJX_TRY(bjx_sparse_source(cost, call->reading, call->solver.workspace, &call->source,
                                  call->solver.fault));
    else
        bjx_dense_source(cost, call->reading, &call->source);
    return prepare(call);
}

bjx_error bjx_solve_matrix(bjx_call *call, const bjx_matrix *cost) {
    call->reading.keeps_rows = call->options->method != BJX_METHOD_AUTO && cost->rows == cost->cols;
    BJX_TRY(bjx_matrix_check(cost, "the cost matrix", call->solver.fault));
    BJX_TRY(read_matrix(call, cost));
    bjx_outcome outcome = solve(call);
    if (outcome == BJX_NO_MATCHING && call->source.transposed && cost->rows == cost->cols) {
        /* The explanation is about rows, however the matrix is stored. */
        call->reading.keeps_rows = true;
        BJX_TRY(read_matrix(call, cost));
    }
    return answer(call, outcome);
}

bjx_error bjx_assign(const bjx_matrix *cost, const bjx_assign_options *options,
                     bjx_workspace *workspace, bjx_assignment *result) {
    bjx_call call;
    bjx_error error = bjx_open_call(&call, options, workspace, NULL, result);
    return bjx_close_call(&call, error ? error : bjx_solve_matrix(&call, cost));
}

bjx_error bjx_assign_points(const bjx_matrix *x, const bjx_matrix *y, bjx_metric metric,
                            const bjx_assign_options *options, bjx_workspace *workspace,
                            bjx_assignment *result) {
    bjx_call call;
    bjx_error error = bjx_open_call(&call, options, workspace, NULL, result);
    if (!error)
        error = bjx_points_source(x, y, metric, call.reading, call.solver.workspace, &call.source,
                                  &result->fault);
    return bjx_close_call(&call, error ? error : solve_source(&call));
}

bjx_error bjx_assign_rows(const bjx_row_callback *cost, const bjx_assign_options *options,
                          bjx_workspace *workspace, bjx_assignment *result) {
    bjx_call call;
    bjx_error error = bjx_open_call(&call, options, workspace, NULL, result);
    if (!error)
        error = bjx_callback_source(cost, call.reading, &call.source, &result->fault);
    return bjx_close_call(&call, error ? error : solve_source(&call));
}
