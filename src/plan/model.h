/* A planning problem as the solver sees it: minimised, in canonical order, and open to edits. */
#ifndef BJX_PLAN_MODEL_H
#define BJX_PLAN_MODEL_H

#include "bijex/plan.h"
#include "linear/exact/solve.h"

#include <math.h>

/* A previous pair, and its cost before the discount for keeping it. */
typedef struct bjx_kept {
    int32_t col;
    double cost;
} bjx_kept;

/* A row's costs. +inf is "cannot". */
typedef struct bjx_entries {
    int32_t count;
    int32_t *cols;      /* ascending; NULL if position k is column k */
    double *costs;      /* less the change penalty, and so rounded, where `previous` has the pair */
    double *remainders; /* what rounding took from integers; may be NULL */
} bjx_entries;

typedef struct bjx_job {
    bjx_entries entries;
    bjx_task task; /* `after` is a row of the model */
    int32_t caller_row;
    bool is_edited; /* since the flow last saw it */

    /* Both have room for the greater of bjx_most_units and `previous_count`. */
    int32_t *held;
    bjx_kept *previous;
    int32_t held_count, previous_count;

    void *block; /* of the arrays, if it is not in the arena */
} bjx_job;

typedef struct bjx_model {
    int32_t rows, cols;
    bjx_job *jobs;
    bjx_sensor *sensors;
    int32_t *model_row, *model_col, *caller_col; /* the first two by the caller's index */
    size_t row_room;

    bool maximize, is_integer, has_previous;
    double change_penalty;
    double least, greatest; /* nonzero magnitudes, of every finite cost and penalty so far */
    const bjx_names *task_names, *sensor_names;
    bjx_workspace *arena;
    bjx_workspace pair_arena; /* keeps every `held` and `previous` close, as each solve reads all */
} bjx_model;

/* load.c */
/* `model->arena` is set. Sets `stop->stopped`, and leaves tasks without costs, if time runs out. */
bjx_error bjx_load_model(bjx_model *model, const bjx_matrix *cost, const bjx_plan_options *options,
                         bjx_stop *stop, bjx_fault *fault);

/* model.c */
void bjx_free_model(bjx_model *model);
/* Gives a job its arrays, in the arenas or in a block of its own. */
bool bjx_lay_out_job(bjx_model *model, bjx_job *job, bool is_dense, bool has_remainders,
                     bool has_own_block);
/* These move the change penalty into and out of the costs of a job's previous pairs. */
void bjx_discount_previous(const bjx_model *model, bjx_job *job);
void bjx_restore_previous(bjx_job *job);
/* Makes the plan that is held the previous plan. */
void bjx_commit_plan(bjx_model *model);
/* Counts a cost in `least` and `greatest`. */
void bjx_note_magnitude(bjx_model *model, double cost);

/* edit.c; indices are the caller's */
/* Adds `task "Name"` or `task 3` to the message. */
void bjx_append_label(bjx_fault *fault, const char *kind, const bjx_names *names, int64_t index);
bjx_error bjx_check_sensor(const bjx_model *model, int64_t col, bjx_sensor sensor,
                           bjx_fault *fault);
bjx_error bjx_check_task(const bjx_model *model, int64_t row, bjx_task task, bjx_fault *fault);
bjx_error bjx_refuse_cost(const bjx_model *model, int64_t row, int64_t col, bjx_fault *fault);
bjx_error bjx_refuse_circle(const bjx_model *model, int64_t row, bjx_fault *fault);
bjx_error bjx_edit_task(bjx_model *model, int64_t row, bjx_task task, const bjx_sensor_cost *costs,
                        size_t count, bjx_fault *fault);

/* result.c; `is_finished` says that the plan held is optimal */
bjx_error bjx_write_plan(const bjx_model *model, bool is_finished, bjx_plan_result *result);

/* guess.c */
/* Where the plan is an assignment, fills `held` and a price for each column and for skipping,
 * all nearly optimal. `dear_skip` stands for no skip cost. Otherwise gives BJX_DECLINED. */
bjx_outcome bjx_guess_plan(bjx_model *model, double dear_skip, const bjx_solver *solver,
                           double *prices);

/* tolls/guess.c */
/* Where tasks have few entries, does the same for any capacities and demands. Otherwise declines.
 */
bjx_outcome bjx_guess_tolls(bjx_model *model, double dear_skip, const bjx_solver *solver,
                            double *prices);

static inline int32_t bjx_entry_col(const bjx_entries *entries, int32_t position) {
    return entries->cols ? entries->cols[position] : position;
}

/* Where a column lies among the entries, or -1. */
static inline int32_t bjx_entry_position(const bjx_entries *entries, int32_t col) {
    if (!entries->cols)
        return col < entries->count ? col : -1;
    int32_t low = 0;
    for (int32_t high = entries->count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        if (entries->cols[middle] < col)
            low = middle + 1;
        else
            high = middle;
    }
    return low < entries->count && entries->cols[low] == col ? low : -1;
}

static inline double bjx_entry_cost(const bjx_entries *entries, int32_t col) {
    int32_t position = bjx_entry_position(entries, col);
    return position < 0 ? INFINITY : entries->costs[position];
}

static inline const bjx_kept *bjx_find_previous(const bjx_job *job, int32_t col) {
    for (int32_t k = 0; k < job->previous_count; k++)
        if (job->previous[k].col == col)
            return &job->previous[k];
    return NULL;
}

static inline bool bjx_is_held(const bjx_job *job, int32_t col) {
    for (int32_t k = 0; k < job->held_count; k++)
        if (job->held[k] == col)
            return true;
    return false;
}

static inline int32_t bjx_most_units(const bjx_job *job) {
    return job->task.demand < job->entries.count ? (int32_t)job->task.demand : job->entries.count;
}

static inline bool bjx_is_waiting(const bjx_model *model, const bjx_job *job) {
    return job->task.after >= 0 && !model->jobs[job->task.after].task.done;
}

/* The units of demand that there is any use in planning. */
static inline int32_t bjx_active_units(const bjx_model *model, const bjx_job *job) {
    return job->task.done || bjx_is_waiting(model, job) ? 0 : bjx_most_units(job);
}

/* What a unit of unserved demand costs, where `dear_skip` stands for no skip cost. */
static inline double bjx_skip_estimate(bjx_task task, double dear_skip) {
    return task.required ? 2 * dear_skip : bjx_min(task.skip_cost, dear_skip);
}

static inline int32_t bjx_usable_capacity(bjx_sensor sensor) {
    if (!sensor.available)
        return 0;
    return sensor.capacity < INT32_MAX ? (int32_t)sensor.capacity : INT32_MAX;
}

/* From this share of its columns on, a row takes less memory and time if it is dense. */
static inline bool bjx_is_better_dense(size_t count, int32_t cols) {
    return 2 * count >= (size_t)cols;
}

#endif
