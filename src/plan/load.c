/* Checking the caller's problem, and copying it into a model. */
#include "base/status.h"
#include "plan/model.h"
#include "plan/rows.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* No finite cost overflows when this is taken from it. */
static const double GREATEST_PENALTY = 1e200;

/* Gives each of `count` indices its place in the order of their names, or its own without them. */
static bjx_error rank(const bjx_names *names, int32_t count, int32_t *places, bjx_workspace *arena,
                      bjx_fault *fault) {
    for (int32_t k = 0; k < count; k++)
        places[k] = k;
    size_t name_count = bjx_names_count(names);
    if (!names)
        return BJX_OK;
    if (name_count < (size_t)count)
        return bjx_invalid(fault, "there are %zu names for %d rows or columns", name_count, count);
    int64_t *ranks = BJX_TAKE(arena, name_count, int64_t);
    int64_t *ranked = BJX_TAKE(arena, name_count, int64_t);
    if (arena->failed)
        return bjx_out_of_memory(fault);
    BJX_TRY(bjx_names_rank(names, ranks, fault));
    for (size_t k = 0; k < name_count; k++)
        ranked[ranks[k]] = (int64_t)k;
    for (size_t k = 0, place = 0; k < name_count; k++)
        if (ranked[k] < count)
            places[ranked[k]] = (int32_t)place++;
    return BJX_OK;
}

static bjx_error load_sensors(bjx_model *model, const bjx_plan_options *options, bjx_fault *fault) {
    model->sensors = BJX_TAKE(model->arena, model->cols, bjx_sensor);
    model->model_col = BJX_TAKE(model->arena, model->cols, int32_t);
    model->caller_col = BJX_TAKE(model->arena, model->cols, int32_t);
    if (model->arena->failed)
        return bjx_out_of_memory(fault);
    BJX_TRY(rank(model->sensor_names, model->cols, model->model_col, model->arena, fault));
    for (int32_t col = 0; col < model->cols; col++) {
        bjx_sensor sensor = {options->capacity ? options->capacity[col] : 1,
                             !options->available || options->available[col]};
        BJX_TRY(bjx_check_sensor(model, col, sensor, fault));
        model->sensors[model->model_col[col]] = sensor;
        model->caller_col[model->model_col[col]] = col;
    }
    return BJX_OK;
}

static bjx_task task_of(const bjx_plan_options *options, int32_t row) {
    return (bjx_task){.demand = options->demand ? options->demand[row] : 1,
                      .after = options->after ? options->after[row] : -1,
                      .skip_cost = options->skip_cost ? options->skip_cost[row] : INFINITY,
                      .required = options->required && options->required[row],
                      .done = options->done && options->done[row]};
}

static bjx_error load_tasks(bjx_model *model, const bjx_plan_options *options, bjx_fault *fault) {
    model->row_room = (size_t)model->rows + 1;
    model->jobs = calloc(model->row_room, sizeof *model->jobs);
    model->model_row = malloc(model->row_room * sizeof *model->model_row);
    if (!model->jobs || !model->model_row)
        return bjx_out_of_memory(fault);
    BJX_TRY(rank(model->task_names, model->rows, model->model_row, model->arena, fault));
    for (int32_t row = 0; row < model->rows; row++) {
        bjx_job *job = &model->jobs[model->model_row[row]];
        job->task = task_of(options, row);
        job->caller_row = row;
        BJX_TRY(bjx_check_task(model, row, job->task, fault));
        if (job->task.after >= 0)
            job->task.after = model->model_row[job->task.after];
        bjx_note_magnitude(model, job->task.skip_cost);
    }
    return BJX_OK;
}

static bjx_error check_no_circle(const bjx_model *model, const int64_t *after, bjx_fault *fault) {
    int32_t *reached_from = BJX_TAKE(model->arena, model->rows, int32_t);
    if (!reached_from)
        return bjx_out_of_memory(fault);
    memset(reached_from, -1, model->rows * sizeof *reached_from);
    for (int32_t first = 0; first < model->rows; first++) {
        int64_t row = first;
        for (; row >= 0 && reached_from[row] < 0; row = after[row])
            reached_from[row] = first;
        if (row >= 0 && reached_from[row] == first)
            return bjx_refuse_circle(model, row, fault);
    }
    return BJX_OK;
}

static bjx_error count_previous(bjx_model *model, const bjx_plan_options *options,
                                bjx_fault *fault) {
    for (size_t k = 0; model->has_previous && k < options->previous_count; k++) {
        int64_t row = options->previous_rows[k];
        int64_t col = options->previous_cols[k];
        if (row < 0 || row >= model->rows || col < 0 || col > BJX_MAX_SIDE)
            return bjx_invalid(
                fault, "the previous pair (%" PRId64 ", %" PRId64 ") is out of range", row, col);
        model->jobs[model->model_row[row]].previous_count++;
    }
    return BJX_OK;
}

/* A pair that is given twice counts once. */
static void load_previous(bjx_model *model, const bjx_plan_options *options) {
    for (int32_t row = 0; row < model->rows; row++)
        model->jobs[row].previous_count = 0;
    for (size_t k = 0; k < options->previous_count; k++) {
        bjx_job *job = &model->jobs[model->model_row[options->previous_rows[k]]];
        int32_t col = (int32_t)options->previous_cols[k];
        col = col < model->cols ? model->model_col[col] : col;
        if (job->previous && !bjx_find_previous(job, col))
            job->previous[job->previous_count++] = (bjx_kept){col, INFINITY};
    }
    for (int32_t row = 0; row < model->rows; row++)
        bjx_discount_previous(model, &model->jobs[row]);
}

static int compare_cols(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* Writes costs in the order of the model's columns. */
static void arrange(const bjx_model *model, bjx_row row, const bjx_entries *entries) {
    for (int32_t k = 0; entries->cols && k < row.count; k++)
        entries->cols[k] = model->model_col[row.cols[k]];
    if (entries->cols)
        qsort(entries->cols, (size_t)row.count, sizeof *entries->cols, compare_cols);
    for (int32_t k = 0; row.count < entries->count && k < entries->count; k++)
        entries->costs[k] = INFINITY;
    for (int32_t k = 0; k < row.count; k++)
        entries->costs[bjx_entry_position(entries, model->model_col[bjx_col_at(row, k)])] =
            row.costs[k];
}

static bjx_error refuse_row(const bjx_model *model, int32_t index, bjx_row row, bjx_fault *fault) {
    int32_t k = 0;
    while (row.costs[k] != -INFINITY)
        k++;
    return bjx_refuse_cost(model, index, bjx_col_at(row, k), fault);
}

static bjx_error load_row(bjx_model *model, const bjx_source *source, int32_t index, bjx_row row,
                          bool has_remainders, bjx_fault *fault) {
    bjx_job *job = &model->jobs[model->model_row[index]];
    bjx_entries *entries = &job->entries;
    bool is_dense = !row.cols || bjx_is_better_dense((size_t)row.count, model->cols);
    entries->count = is_dense ? model->cols : row.count;
    if (!bjx_lay_out_job(model, job, is_dense, has_remainders, false))
        return bjx_out_of_memory(fault);
    bool is_in_order = !row.cols && !model->sensor_names;
    if (!is_in_order)
        arrange(model, row, entries);
    bjx_magnitudes sizes = BJX_SIMD_SELECT(bjx_plan_rows)
                               ->copy(is_in_order ? row.costs : entries->costs,
                                      (size_t)entries->count, entries->costs);
    if (sizes.greatest == INFINITY)
        return refuse_row(model, index, row, fault);
    if (source->remainder && sizes.greatest >= BJX_ROUNDED_INTEGERS && !has_remainders)
        return load_row(model, source, index, row, true, fault);
    for (int32_t k = 0; has_remainders && k < row.count; k++)
        entries->remainders[bjx_entry_position(entries, model->model_col[bjx_col_at(row, k)])] =
            row.costs[k] < INFINITY ? bjx_remainder(source, index, k, row.costs[k]) : 0;
    model->least = bjx_min(sizes.least, model->least);
    model->greatest = bjx_max(sizes.greatest, model->greatest);
    return BJX_OK;
}

static bjx_error load_costs(bjx_model *model, const bjx_matrix *cost, bjx_stop *stop,
                            bjx_fault *fault) {
    bjx_reading reading = {.negate = model->maximize, .may_skip = true, .keeps_rows = true};
    bjx_source source;
    if (cost->offsets)
        BJX_TRY(bjx_sparse_source(cost, reading, model->arena, &source, fault));
    else
        bjx_dense_source(cost, reading, &source);
    bool is_fetched = !cost->offsets && !source.is_in_place && model->cols > 0;
    int32_t panel = is_fetched ? source.panel : 1;
    size_t pitch = bjx_row_pitch(&source);
    double *buffer = BJX_TAKE(model->arena, panel * pitch, double);
    if (!buffer)
        return bjx_out_of_memory(fault);
    for (int32_t index = 0; index < model->rows; index++) {
        bjx_row row = {buffer + index % panel * pitch, NULL, model->cols};
        if (is_fetched && index % panel == 0)
            source.fetch(&source, index, model->rows - index < panel ? model->rows - index : panel,
                         buffer, pitch);
        else if (!is_fetched && model->cols > 0)
            row = bjx_read_row(&source, index, buffer);
        BJX_TRY(load_row(model, &source, index, row, false, fault));
        if (bjx_stop_after(stop, 4 * bjx_row_work(&source, row)))
            break;
    }
    return BJX_OK;
}

bjx_error bjx_load_model(bjx_model *model, const bjx_matrix *cost, const bjx_plan_options *options,
                         bjx_stop *stop, bjx_fault *fault) {
    BJX_TRY(bjx_matrix_check(cost, "the cost matrix", fault));
    if (!(options->change_penalty >= 0 && options->change_penalty <= GREATEST_PENALTY))
        return bjx_invalid(fault, "change_penalty must be a number from 0 to 1e200");
    *model = (bjx_model){.rows = (int32_t)cost->rows,
                         .cols = (int32_t)cost->cols,
                         .maximize = options->maximize,
                         .is_integer = bjx_dtype_is_integer(cost->dtype),
                         .has_previous = options->previous_rows != NULL,
                         .change_penalty = options->change_penalty,
                         .least = INFINITY,
                         .task_names = options->task_names,
                         .sensor_names = options->sensor_names,
                         .arena = model->arena};
    bjx_note_magnitude(model, model->is_integer);
    bjx_note_magnitude(model, model->change_penalty);
    BJX_TRY(load_sensors(model, options, fault));
    BJX_TRY(load_tasks(model, options, fault));
    if (options->after)
        BJX_TRY(check_no_circle(model, options->after, fault));
    BJX_TRY(count_previous(model, options, fault));
    BJX_TRY(load_costs(model, cost, stop, fault));
    if (model->has_previous)
        load_previous(model, options);
    return BJX_OK;
}
