/* The public calls, which keep a model and the flow that solves it. */
#include "base/status.h"
#include "plan/flow.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A tie is this many bits below the least cost: under the 1e-12 promised, and yet above what
     * rounding does to sums such as 0.1 + 0.2. */
    TIE_BITS = 40,
    SIGN_AND_SENTINEL_BITS = 4,
    /* The narrowest flow converts by hand, which is right only clear of the doubles' ends. */
    ORDINARY_EXPONENT = 900,
};

struct bjx_planner {
    bjx_model model;
    bjx_workspace arena; /* unless the caller lent one */
    bjx_flow *flow;      /* NULL until it is needed */
    const bjx_flow_width *width;
    bjx_scale scale;
};

/* A path has a move for each sensor at most, and a move is the difference of two costs, each of
 * which may have a penalty. */
static bjx_scale scale_of(const bjx_model *model) {
    int least = model->greatest > 0 ? ilogb(model->least) : 0;
    int greatest = model->greatest > 0 ? ilogb(model->greatest) : 0;
    return (bjx_scale){.unit = least - (DBL_MANT_DIG - 1),
                       .tie = least - TIE_BITS,
                       .dear_skip = (greatest + 1) + 2 + (ilogb(model->cols + 2.0) + 1)};
}

static const bjx_flow_width *width_for(bjx_scale scale) {
    int bits = scale.dear_skip - scale.unit + BJX_FLOW_HEADROOM + SIGN_AND_SENTINEL_BITS;
    if (bits <= bjx_flow_128.bits && abs(scale.unit) < ORDINARY_EXPONENT)
        return &bjx_flow_128;
    return bits <= bjx_flow_256.bits ? &bjx_flow_256 : &bjx_flow_widest;
}

static void drop_flow(bjx_planner *planner) {
    if (planner->flow)
        planner->width->destroy(planner->flow);
    planner->flow = NULL;
}

static bjx_outcome run_flow(bjx_planner *planner, const bjx_solver *solver) {
    bjx_scale scale = scale_of(&planner->model);
    if (scale.unit != planner->scale.unit || scale.dear_skip != planner->scale.dear_skip)
        drop_flow(planner);
    bjx_outcome outcome = BJX_OUT_OF_RANGE;
    while (outcome == BJX_OUT_OF_RANGE) {
        if (!planner->flow) {
            planner->scale = scale;
            planner->width = width_for(scale);
            planner->flow = planner->width->create(&planner->model, scale);
        }
        outcome = planner->flow ? planner->width->solve(planner->flow, solver) : BJX_NO_MEMORY;
        if (outcome != BJX_SOLVED)
            drop_flow(planner);
    }
    return outcome;
}

static bjx_error solve(bjx_planner *planner, bjx_stop *stop, int threads, bjx_plan_result *result) {
    bjx_workspace *arena = planner->model.arena;
    bjx_mark mark = arena->top;
    bjx_solver solver = {
        .workspace = arena, .stop = stop, .threads = threads, .fault = &result->fault};
    bjx_outcome outcome = stop->stopped ? BJX_HALTED : run_flow(planner, &solver);
    bjx_rewind(arena, mark);
    if (outcome == BJX_NO_MEMORY)
        return bjx_out_of_memory(&result->fault);
    return bjx_write_plan(&planner->model, outcome == BJX_SOLVED, result);
}

static const bjx_plan_options DEFAULTS = {0};

bjx_error bjx_plan(const bjx_matrix *cost, const bjx_plan_options *options,
                   bjx_workspace *workspace, bjx_plan_result *result) {
    options = options ? options : &DEFAULTS;
    *result = (bjx_plan_result){0};
    bjx_stop stop;
    BJX_TRY(bjx_stop_start(&stop, &options->control, &result->fault));
    bjx_scratch scratch;
    bjx_planner planner = {.model.arena = bjx_scratch_open(&scratch, workspace)};
    bjx_error error = bjx_load_model(&planner.model, cost, options, &stop, &result->fault);
    if (error == BJX_OK)
        error = solve(&planner, &stop, options->control.threads, result);
    drop_flow(&planner);
    bjx_free_model(&planner.model);
    bjx_scratch_close(&scratch);
    return error;
}

bjx_error bjx_planner_create(const bjx_matrix *cost, const bjx_plan_options *options,
                             bjx_planner **planner, bjx_fault *fault) {
    options = options ? options : &DEFAULTS;
    *planner = NULL;
    bjx_stop stop;
    BJX_TRY(bjx_stop_start(&stop, &options->control, fault));
    bjx_planner *made = calloc(1, sizeof *made);
    if (!made)
        return bjx_out_of_memory(fault);
    made->model.arena = &made->arena;
    bjx_error error = bjx_load_model(&made->model, cost, options, &stop, fault);
    if (error == BJX_OK && stop.stopped)
        error = bjx_invalid(fault, "stopped before the costs were copied");
    if (error == BJX_OK)
        *planner = made;
    else
        bjx_planner_destroy(made);
    return error;
}

void bjx_planner_destroy(bjx_planner *planner) {
    if (!planner)
        return;
    drop_flow(planner);
    bjx_free_model(&planner->model);
    bjx_workspace_clear(&planner->arena);
    free(planner);
}

bjx_error bjx_planner_solve(bjx_planner *planner, const bjx_control *control,
                            bjx_plan_result *result) {
    control = control ? control : &DEFAULTS.control;
    *result = (bjx_plan_result){0};
    bjx_stop stop;
    BJX_TRY(bjx_stop_start(&stop, control, &result->fault));
    BJX_TRY(solve(planner, &stop, control->threads, result));
    if (result->status != BJX_STOPPED)
        bjx_commit_plan(&planner->model);
    return BJX_OK;
}

bjx_sensor bjx_planner_sensor(const bjx_planner *planner, int64_t col) {
    return planner->model.sensors[planner->model.model_col[col]];
}

bjx_task bjx_planner_task(const bjx_planner *planner, int64_t row) {
    const bjx_model *model = &planner->model;
    bjx_task task = model->jobs[model->model_row[row]].task;
    if (task.after >= 0)
        task.after = model->jobs[task.after].caller_row;
    return task;
}

bjx_error bjx_planner_set_sensor(bjx_planner *planner, int64_t col, bjx_sensor sensor,
                                 bjx_fault *fault) {
    BJX_TRY(bjx_check_sensor(&planner->model, col, sensor, fault));
    planner->model.sensors[planner->model.model_col[col]] = sensor;
    return BJX_OK;
}

bjx_error bjx_planner_set_task(bjx_planner *planner, int64_t row, bjx_task task,
                               const bjx_sensor_cost *costs, size_t count, bjx_fault *fault) {
    return bjx_edit_task(&planner->model, row, task, costs, count, fault);
}
