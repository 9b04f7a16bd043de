/* Checking settings, and changing a task of a model. */
#include "base/status.h"
#include "plan/model.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void bjx_append_label(bjx_fault *fault, const char *kind, const bjx_names *names, int64_t index) {
    if ((size_t)index < bjx_names_count(names))
        bjx_fault_append(fault, "%s\"%s\"", kind, bjx_name_at(names, (size_t)index));
    else
        bjx_fault_append(fault, "%s%" PRId64, kind, index);
}

/* An error about a task, a sensor or a pair; an index is -1 where it has no part. */
static bjx_error refuse(const bjx_model *model, int64_t row, int64_t col, const char *cause,
                        bjx_fault *fault) {
    *fault = (bjx_fault){.row = row, .col = col};
    if (row >= 0)
        bjx_append_label(fault, "task ", model->task_names, row);
    if (col >= 0)
        bjx_append_label(fault, row >= 0 ? " on sensor " : "sensor ", model->sensor_names, col);
    bjx_fault_append(fault, " %s", cause);
    return BJX_INVALID_INPUT;
}

bjx_error bjx_check_sensor(const bjx_model *model, int64_t col, bjx_sensor sensor,
                           bjx_fault *fault) {
    if (col < 0 || col >= model->cols)
        return bjx_invalid(fault, "there is no sensor %" PRId64, col);
    return sensor.capacity < 0 ? refuse(model, -1, col, "has a negative capacity", fault) : BJX_OK;
}

bjx_error bjx_check_task(const bjx_model *model, int64_t row, bjx_task task, bjx_fault *fault) {
    if (task.demand < 0)
        return refuse(model, row, -1, "has a negative demand", fault);
    if (!(task.skip_cost > -INFINITY))
        return refuse(model, row, -1, "needs a number as its skip_cost, or inf for none", fault);
    if (task.after < -1 || task.after >= model->rows)
        return refuse(model, row, -1, "comes after a task that does not exist", fault);
    return BJX_OK;
}

bjx_error bjx_refuse_cost(const bjx_model *model, int64_t row, int64_t col, bjx_fault *fault) {
    return refuse(model, row, col,
                  model->maximize ? "gains inf; give a number, or NaN or -inf for \"cannot\""
                                  : "costs -inf; give a number, or NaN or inf for \"cannot\"",
                  fault);
}

bjx_error bjx_refuse_circle(const bjx_model *model, int64_t row, bjx_fault *fault) {
    return refuse(model, row, -1,
                  "could never start: it comes after itself, directly or in a circle", fault);
}

typedef struct entry {
    int32_t col;
    size_t age; /* of two entries for one column, the later holds */
    double cost, remainder;
} entry;

static int compare_entries(const void *first, const void *second) {
    const entry *a = first;
    const entry *b = second;
    return a->col != b->col ? a->col - b->col : (a->age > b->age) - (a->age < b->age);
}

static bjx_error read_entry(const bjx_model *model, int64_t row, bjx_sensor_cost given,
                            entry *result, bjx_fault *fault) {
    BJX_TRY(bjx_check_sensor(model, given.col, (bjx_sensor){0}, fault));
    double sign = model->maximize ? -1 : 1;
    double cost = given.cost.value;
    if (given.cost.is_integer) {
        if (given.cost.high > 0 || given.cost.high < -1)
            return refuse(model, row, given.col, "has a cost past 64 bits", fault);
        bjx_int128 exact = (bjx_int128)((bjx_uint128)given.cost.high << 64 | given.cost.low);
        cost = (double)exact;
        result->remainder = sign * (double)(exact - (bjx_int128)cost);
    }
    result->col = model->model_col[given.col];
    result->cost = isnan(cost) ? INFINITY : sign * cost;
    return result->cost == -INFINITY ? bjx_refuse_cost(model, row, given.col, fault) : BJX_OK;
}

static entry entry_at(const bjx_job *job, int32_t position) {
    const bjx_entries *entries = &job->entries;
    int32_t col = bjx_entry_col(entries, position);
    const bjx_kept *kept = bjx_find_previous(job, col);
    return (entry){.col = col,
                   .cost = kept ? kept->cost : entries->costs[position],
                   .remainder = entries->remainders && entries->costs[position] < INFINITY
                                    ? entries->remainders[position]
                                    : 0};
}

/* Merges a job's entries with sorted `edits`, dropping "cannot". Returns how many are left. */
static int32_t merge(const bjx_job *job, const entry *edits, size_t count, entry *merged) {
    int32_t length = 0;
    size_t next = 0;
    for (int32_t position = 0; position < job->entries.count || next < count;) {
        bool is_old = position < job->entries.count &&
                      (next == count || bjx_entry_col(&job->entries, position) <= edits[next].col);
        entry taken = is_old ? entry_at(job, position++) : edits[next++];
        length -= length > 0 && merged[length - 1].col == taken.col;
        if (taken.cost < INFINITY)
            merged[length++] = taken;
    }
    return length;
}

/* Gives `job` new arrays, which hold these entries and its previous pairs. */
static bool rebuild(bjx_model *model, bjx_job *job, const entry *merged, int32_t count) {
    const bjx_kept *previous = job->previous;
    bool is_dense = bjx_is_better_dense((size_t)count, model->cols);
    bool has_remainders = false;
    for (int32_t k = 0; k < count; k++)
        has_remainders |= merged[k].remainder != 0;
    bjx_entries *entries = &job->entries;
    entries->count = is_dense ? model->cols : count;
    if (!bjx_lay_out_job(model, job, is_dense, has_remainders, true))
        return false;
    for (int32_t k = 0; k < entries->count; k++)
        entries->costs[k] = INFINITY;
    for (int32_t k = 0; k < count; k++) {
        int32_t position = is_dense ? merged[k].col : k;
        entries->costs[position] = merged[k].cost;
        if (has_remainders)
            entries->remainders[position] = merged[k].remainder;
        if (!is_dense)
            entries->cols[position] = merged[k].col;
    }
    for (int32_t k = 0; k < job->previous_count; k++)
        job->previous[k] = previous[k];
    job->held_count = 0;
    bjx_discount_previous(model, job);
    return true;
}

static bjx_error edit_costs(bjx_model *model, bjx_job *job, const bjx_sensor_cost *costs,
                            size_t count, bjx_fault *fault) {
    entry *edits = calloc(2 * count + (size_t)job->entries.count + 1, sizeof *edits);
    if (!edits)
        return bjx_out_of_memory(fault);
    bjx_error error = BJX_OK;
    for (size_t k = 0; k < count && error == BJX_OK; k++) {
        edits[k].age = k;
        error = read_entry(model, job->caller_row, costs[k], &edits[k], fault);
    }
    if (error == BJX_OK) {
        qsort(edits, count, sizeof *edits, compare_entries);
        int32_t kept = job->task.done ? 0 : merge(job, edits, count, edits + count);
        error = rebuild(model, job, edits + count, kept) ? BJX_OK : bjx_out_of_memory(fault);
    }
    for (size_t k = 0; k < count && error == BJX_OK; k++) {
        bjx_note_magnitude(model, edits[k].cost);
        model->is_integer &= costs[k].cost.is_integer || edits[k].cost == INFINITY;
    }
    free(edits);
    return error;
}

static bool make_room_for_task(bjx_model *model) {
    if ((size_t)model->rows < model->row_room)
        return true;
    bjx_job *jobs = realloc(model->jobs, 2 * model->row_room * sizeof *jobs);
    model->jobs = jobs ? jobs : model->jobs;
    int32_t *rows = jobs ? realloc(model->model_row, 2 * model->row_room * sizeof *rows) : NULL;
    if (!rows)
        return false;
    model->model_row = rows;
    model->row_room *= 2;
    return true;
}

bjx_error bjx_edit_task(bjx_model *model, int64_t row, bjx_task task, const bjx_sensor_cost *costs,
                        size_t count, bjx_fault *fault) {
    if (row < 0 || row > model->rows || row >= BJX_MAX_SIDE)
        return bjx_invalid(fault, "there is no task %" PRId64, row);
    BJX_TRY(bjx_check_task(model, row, task, fault));
    bool is_new = row == model->rows;
    if (is_new && !make_room_for_task(model))
        return bjx_out_of_memory(fault);
    int32_t place = is_new ? model->rows : model->model_row[row];
    task.after = task.after < 0 ? -1 : model->model_row[task.after];
    for (int64_t earlier = task.after; earlier >= 0; earlier = model->jobs[earlier].task.after)
        if (earlier == place)
            return bjx_refuse_circle(model, row, fault);

    bjx_job job = is_new ? (bjx_job){.caller_row = (int32_t)row} : model->jobs[place];
    void *old_block = job.block;
    job.task = task;
    job.is_edited = true;
    BJX_TRY(edit_costs(model, &job, costs, count, fault));
    free(old_block);
    bjx_note_magnitude(model, task.skip_cost);
    model->jobs[place] = job;
    model->model_row[row] = place;
    model->rows += is_new;
    return BJX_OK;
}
