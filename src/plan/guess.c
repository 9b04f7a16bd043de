/* A start from the assignment solver, for plans without capacities or demands above 1. */
#include "plan/model.h"

#include <string.h>

/* Below this many tasks, the flow is as quick from nothing. */
enum {
    LEAST_ROWS = 32
};

/* The tasks that are to be planned, as a source. */
typedef struct assignment {
    const bjx_model *model;
    int32_t *rows, *closed;
    int32_t closed_count;
    bjx_source source;
} assignment;

static const bjx_job *job_at(const assignment *problem, int32_t row) {
    return &problem->model->jobs[problem->rows[row]];
}

static void fetch(const bjx_source *source, int32_t first, int32_t count, double *buffer,
                  size_t pitch) {
    const assignment *problem = source->data;
    for (int32_t row = first; row < first + count; row++, buffer += pitch) {
        memcpy(buffer, job_at(problem, row)->entries.costs, source->cols * sizeof *buffer);
        for (int32_t k = 0; k < problem->closed_count; k++)
            buffer[problem->closed[k]] = INFINITY;
    }
}

static double cost_at(const bjx_source *source, int32_t row, int32_t col) {
    const assignment *problem = source->data;
    bool is_open = bjx_usable_capacity(problem->model->sensors[col]) > 0;
    return is_open ? job_at(problem, row)->entries.costs[col] : INFINITY;
}

static void compress(assignment *problem, size_t most, bjx_workspace *workspace) {
    bjx_source *source = &problem->source;
    int64_t *offsets = BJX_TAKE(workspace, (size_t)source->rows + 1, int64_t);
    int32_t *cols = BJX_TAKE(workspace, most, int32_t);
    double *costs = BJX_TAKE(workspace, most, double);
    if (workspace->failed)
        return;
    int64_t count = offsets[0] = 0;
    for (int32_t row = 0; row < source->rows; offsets[++row] = count) {
        const bjx_entries *entries = &job_at(problem, row)->entries;
        for (int32_t k = 0; k < entries->count; k++) {
            cols[count] = bjx_entry_col(entries, k);
            costs[count] = entries->costs[k];
            count += bjx_usable_capacity(problem->model->sensors[cols[count]]) > 0;
        }
    }
    *source = (bjx_source){.rows = source->rows,
                           .cols = source->cols,
                           .offsets = offsets,
                           .entry_cols = cols,
                           .entry_costs = costs};
}

/* False if the plan is no assignment. */
static bool pose(assignment *problem, bjx_workspace *workspace) {
    const bjx_model *model = problem->model;
    bjx_source *source = &problem->source;
    *source = (bjx_source){.cols = model->cols,
                           .fetch = fetch,
                           .cost_at = cost_at,
                           .panel = 1,
                           .work_per_cost = 0.4,
                           .data = problem};
    for (int32_t col = 0; col < model->cols; col++) {
        int32_t capacity = bjx_usable_capacity(model->sensors[col]);
        if (capacity > 1)
            return false;
        if (capacity == 0)
            problem->closed[problem->closed_count++] = col;
    }
    size_t entry_count = 0;
    for (int32_t row = 0; row < model->rows; row++) {
        int32_t units = bjx_active_units(model, &model->jobs[row]);
        if (units > 1)
            return false;
        problem->rows[source->rows] = row;
        source->rows += units;
        entry_count += units ? (size_t)model->jobs[row].entries.count : 0;
    }
    if (entry_count < (size_t)source->rows * source->cols)
        compress(problem, entry_count, workspace);
    source->is_integer = model->is_integer && model->change_penalty == floor(model->change_penalty);
    return source->rows >= LEAST_ROWS;
}

/* Skips slow the solver, so it first tries without them wherever that could be the answer. */
static bjx_outcome solve(assignment *problem, double dear_skip, const bjx_solver *solver,
                         bjx_solution *solution) {
    bjx_source *source = &problem->source;
    double *skip = BJX_TAKE(solver->workspace, source->rows, double);
    *solution = bjx_take_solution(solver->workspace, source);
    if (solver->workspace->failed)
        return BJX_NO_MEMORY;
    bool may_skip = source->rows > source->cols - problem->closed_count;
    for (int32_t row = 0; row < source->rows; row++) {
        const bjx_task *task = &job_at(problem, row)->task;
        skip[row] = task->required ? 2 * dear_skip : bjx_min(task->skip_cost, dear_skip);
        may_skip |= skip[row] < dear_skip;
    }
    bjx_outcome outcome =
        may_skip ? BJX_NO_MATCHING : bjx_solve_in_doubles(source, solver, solution);
    if (outcome != BJX_NO_MATCHING)
        return outcome;
    source->skip = skip;
    solution->is_warm = false;
    return bjx_solve_in_doubles(source, solver, solution);
}

bjx_outcome bjx_guess_plan(bjx_model *model, double dear_skip, const bjx_solver *solver,
                           double *prices) {
    bjx_workspace *workspace = solver->workspace;
    assignment problem = {.model = model,
                          .rows = BJX_TAKE(workspace, model->rows, int32_t),
                          .closed = BJX_TAKE(workspace, model->cols, int32_t)};
    if (workspace->failed)
        return BJX_NO_MEMORY;
    if (!pose(&problem, workspace))
        return BJX_DECLINED;
    bjx_solution solution;
    bjx_outcome outcome = solve(&problem, dear_skip, solver, &solution);
    if (outcome != BJX_SOLVED)
        return outcome == BJX_HALTED || outcome == BJX_NO_MEMORY ? outcome : BJX_DECLINED;

    for (int32_t row = 0; row < problem.source.rows; row++) {
        bjx_job *job = &model->jobs[problem.rows[row]];
        job->held[0] = solution.col_of[row];
        job->held_count = job->held[0] >= 0;
    }
    prices[model->cols] = bjx_is_balanced(&problem.source) ? -INFINITY : 0;
    for (int32_t col = 0; col < model->cols; col++) {
        prices[col] = solution.price[col];
        prices[model->cols] = bjx_max(prices[col], prices[model->cols]);
    }
    return BJX_SOLVED;
}
