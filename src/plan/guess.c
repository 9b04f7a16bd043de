/* A start from the assignment solver, for plans without capacities or demands above 1. */
#include "plan/model.h"

/* Below this many tasks, the flow is as quick from nothing. */
enum {
    LEAST_ROWS = 32
};

/* The tasks that are to be planned and the sensors that are open, as a matrix. */
typedef struct assignment {
    bjx_model *model;
    double dear_skip;
    int32_t *rows, *cols; /* in the model */
    int32_t *place_of;    /* by the model's column: its place in `cols`, or -1 */
    size_t entry_count;
    bool has_skip_costs;
    /* The solver matches each sensor, as they are the fewer. Required tasks then get a discount in
     * place of their dearer skip. */
    bool by_sensor;
    bjx_matrix matrix;
    bjx_source source;
} assignment;

/* False if the plan is no assignment. */
static bool survey(assignment *problem) {
    const bjx_model *model = problem->model;
    bjx_matrix *matrix = &problem->matrix;
    for (int32_t col = 0; col < model->cols; col++) {
        int32_t capacity = bjx_usable_capacity(model->sensors[col]);
        if (capacity > 1)
            return false;
        problem->place_of[col] = capacity ? (int32_t)matrix->cols : -1;
        problem->cols[matrix->cols] = col;
        matrix->cols += (size_t)capacity;
    }
    for (int32_t row = 0; row < model->rows; row++) {
        const bjx_job *job = &model->jobs[row];
        int32_t units = bjx_active_units(model, job);
        if (units > 1)
            return false;
        if (units == 0)
            continue;
        problem->rows[matrix->rows++] = row;
        problem->entry_count += (size_t)job->entries.count;
        problem->has_skip_costs |= !job->task.required && job->task.skip_cost < INFINITY;
    }
    problem->by_sensor = matrix->rows > matrix->cols && !problem->has_skip_costs;
    return matrix->rows >= LEAST_ROWS && matrix->cols > 0;
}

static bjx_outcome copy_costs(assignment *problem, const bjx_solver *solver) {
    bjx_matrix *matrix = &problem->matrix;
    bool is_dense = problem->entry_count == matrix->rows * problem->model->cols;
    double *costs = BJX_TAKE(solver->workspace, problem->entry_count, double);
    int64_t *cols = BJX_TAKE(solver->workspace, is_dense ? 0 : problem->entry_count, int64_t);
    int64_t *offsets = BJX_TAKE(solver->workspace, matrix->rows + 1, int64_t);
    if (solver->workspace->failed)
        return BJX_NO_MEMORY;
    int64_t count = offsets[0] = 0;
    for (size_t row = 0; row < matrix->rows; offsets[++row] = count) {
        const bjx_job *job = &problem->model->jobs[problem->rows[row]];
        double discount = problem->by_sensor && job->task.required ? problem->dear_skip : 0;
        for (size_t k = 0; is_dense && k < matrix->cols; k++)
            costs[count++] = job->entries.costs[problem->cols[k]] - discount;
        for (int32_t k = 0; !is_dense && k < job->entries.count; k++) {
            cols[count] = problem->place_of[bjx_entry_col(&job->entries, k)];
            costs[count] = job->entries.costs[k] - discount;
            count += cols[count] >= 0;
        }
        if (bjx_stop_after(solver->stop, 4 * (int64_t)job->entries.count))
            return BJX_HALTED;
    }
    matrix->values = costs;
    matrix->offsets = is_dense ? NULL : offsets;
    matrix->indices = is_dense ? NULL : cols;
    matrix->index_type = BJX_INT64;
    return BJX_SOLVED;
}

/* Skips slow the solver, so it first tries without them wherever that could be the answer. */
static bjx_outcome solve(assignment *problem, const bjx_solver *solver, bjx_solution *solution) {
    bjx_source *source = &problem->source;
    bjx_reading reading = {.keeps_rows = !problem->by_sensor};
    if (!problem->matrix.offsets)
        bjx_dense_source(&problem->matrix, reading, source);
    else if (bjx_sparse_source(&problem->matrix, reading, solver->workspace, source, solver->fault))
        return BJX_NO_MEMORY;
    double *skip = BJX_TAKE(solver->workspace, source->rows, double);
    *solution = bjx_take_solution(solver->workspace, source);
    if (solver->workspace->failed)
        return BJX_NO_MEMORY;
    bjx_outcome outcome =
        problem->has_skip_costs ? BJX_NO_MATCHING : bjx_solve_in_doubles(source, solver, solution);
    if (outcome != BJX_NO_MATCHING)
        return outcome;
    for (int32_t row = 0; row < source->rows; row++) {
        bjx_task task =
            problem->by_sensor ? BJX_DEFAULT_TASK : problem->model->jobs[problem->rows[row]].task;
        skip[row] = bjx_skip_estimate(task, problem->dear_skip);
    }
    source->skip = skip;
    solution->is_warm = false;
    return bjx_solve_in_doubles(source, solver, solution);
}

static void read_solution(const assignment *problem, const bjx_solution *solution, double *prices) {
    bjx_model *model = problem->model;
    const bjx_source *source = &problem->source;
    for (size_t row = 0; row < problem->matrix.rows; row++)
        model->jobs[problem->rows[row]].held_count = 0;
    for (int32_t row = 0; row < source->rows; row++) {
        int32_t col = solution->col_of[row];
        if (problem->by_sensor)
            prices[problem->cols[row]] = solution->paid[row] - (col < 0 ? 0 : solution->price[col]);
        if (col < 0)
            continue;
        bjx_job *job = &model->jobs[problem->rows[problem->by_sensor ? col : row]];
        job->held[job->held_count++] = problem->cols[problem->by_sensor ? row : col];
    }
    double *idle_price = &prices[model->cols];
    *idle_price = problem->by_sensor ? problem->dear_skip : bjx_is_balanced(source) ? -INFINITY : 0;
    for (int32_t col = 0; !problem->by_sensor && col < source->cols; col++) {
        prices[problem->cols[col]] = solution->price[col];
        *idle_price = bjx_max(solution->price[col], *idle_price);
    }
}

bjx_outcome bjx_guess_plan(bjx_model *model, double dear_skip, const bjx_solver *solver,
                           double *prices) {
    bjx_workspace *workspace = solver->workspace;
    assignment problem = {.model = model,
                          .dear_skip = dear_skip,
                          .rows = BJX_TAKE(workspace, model->rows, int32_t),
                          .cols = BJX_TAKE(workspace, model->cols, int32_t),
                          .place_of = BJX_TAKE(workspace, model->cols, int32_t)};
    if (workspace->failed)
        return BJX_NO_MEMORY;
    if (!survey(&problem))
        return BJX_DECLINED;
    bjx_solution solution;
    bjx_outcome outcome = copy_costs(&problem, solver);
    if (outcome == BJX_SOLVED)
        outcome = solve(&problem, solver, &solution);
    if (outcome == BJX_SOLVED)
        read_solution(&problem, &solution, prices);
    return outcome == BJX_SOLVED || outcome == BJX_HALTED || outcome == BJX_NO_MEMORY
               ? outcome
               : BJX_DECLINED;
}
