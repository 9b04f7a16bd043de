/* Planning: put tasks (rows) on sensors (columns), and keep the plan current as things change.
 *
 * A plan meets these aims, each before the next:
 *  1. serve the demand of required tasks;
 *  2. serve as much as possible of the demand that has no skip cost;
 *  3. spend least on pairs, skip costs and change penalties together;
 *  4. keep the most previous pairs, and then serve the most.
 *
 * Integer costs give the true optimum. With floats, totals that differ by under 1e-12 of the least
 * nonzero cost for each pair count as tied, however large the other costs are. */
#ifndef BIJEX_PLAN_H
#define BIJEX_PLAN_H

#include "bijex/names.h"
#include "bijex/verify.h"

/* The arrays are borrowed for the call. Each may be NULL, for its default. */
typedef struct bjx_plan_options {
    bool maximize; /* the matrix holds gains, which skip costs and penalties are taken from */

    /* By sensor. */
    const int64_t *capacity; /* the most tasks that it serves; 1 */
    const bool *available;   /* true */

    /* By task. */
    const int64_t *demand;   /* how many different sensors it needs; 1 */
    const bool *required;    /* false */
    const double *skip_cost; /* of each unit of demand left unserved; +inf, for none */
    const int64_t *after;    /* a task that must be done first; -1, for none */
    const bool *done;        /* false */

    /* An earlier plan, if `previous_rows` is set. A column past the last stands for a sensor that
     * is gone. Each of these pairs that is not kept costs `change_penalty`, from 0 to 1e200. */
    size_t previous_count;
    const int64_t *previous_rows, *previous_cols;
    double change_penalty;

    /* With names, the order of rows or columns does not affect the plan, and messages use them.
     * A planner borrows them for its life. A list may go on past the last row or column. */
    const bjx_names *task_names, *sensor_names;

    bjx_control control;
} bjx_plan_options;

/* Why some of a task's demand is unserved. */
typedef enum bjx_reason {
    BJX_WAITING,     /* for the task that it comes after */
    BJX_NO_SENSOR,   /* no further sensor can do it */
    BJX_UNAVAILABLE, /* those that can are unavailable */
    BJX_TOO_COSTLY,  /* those that are available cost more than skipping */
    BJX_FULL,        /* those that are worth it are better used on other tasks */
    BJX_UNFINISHED,  /* the solver was stopped */
} bjx_reason;

typedef struct bjx_shortfall {
    int64_t row, units;
    bjx_reason reason;
} bjx_shortfall;

/* A task has left one sensor for another. Either may be -1, for none. */
typedef struct bjx_change {
    int64_t row, from, to;
} bjx_change;

/* The library allocates the arrays; release them with bjx_plan_result_free. Rows ascend in each. */
typedef struct bjx_plan_result {
    bjx_status status;
    bjx_total total; /* of the pairs' own costs, without skip costs or penalties */

    /* Pair k is (rows[k], cols[k]), and costs costs[k]. */
    size_t pair_count;
    int64_t *rows, *cols;
    bjx_total *costs;

    size_t unserved_count;
    bjx_shortfall *unserved;

    size_t change_count; /* since the previous plan, if there was one */
    bjx_change *changes;

    /* When infeasible: required tasks that cannot all be served, and the sensors that they compete
     * for. The pairs are then the best partial plan, and `fault` says it in words. */
    size_t competing_row_count, competing_col_count;
    int64_t *competing_rows, *competing_cols;

    bjx_fault fault;
} bjx_plan_result;

/* Plans once. NaN or +inf means that the sensor cannot do the task (NaN or -inf when maximising).
 * A stopped solve gives a partial plan within the capacities. `options` may be NULL. After an
 * error there is nothing to free.
 *
 * Memory is linear in the matrix, whatever the capacities. Each unit of demand takes at most a few
 * passes over it, and most take one row. */
BJX_API bjx_error bjx_plan(const bjx_matrix *cost, const bjx_plan_options *options,
                           bjx_workspace *workspace, bjx_plan_result *result);

/* Frees the arrays, and zeroes `result`. */
BJX_API void bjx_plan_result_free(bjx_plan_result *result);

/* "waiting", "no_sensor", "unavailable", "too_costly", "full" or "stopped". */
BJX_API const char *bjx_reason_name(bjx_reason reason);

/* Checks that `claim` answers the problem that `cost` and `options` pose to bjx_plan: that its
 * pairs are allowed, that its total is theirs, and that no plan serves more or costs less. It
 * shares only the reading of the problem with the solver. Duals are ignored, and so is the choice
 * among ties.
 *
 * Takes one pass over the costs for each sensor at worst, and memory for a copy of them. */
BJX_API bjx_error bjx_verify_plan(const bjx_matrix *cost, const bjx_plan_options *options,
                                  const bjx_assignment_claim *claim, bjx_workspace *workspace,
                                  bjx_verdict *verdict);

/* A problem that is solved again as it changes. It keeps a copy of the costs, and starts each
 * solve from the last. One thread may use it at a time. */
typedef struct bjx_planner bjx_planner;

/* Takes what bjx_plan takes; `options->control` limits only the copying. */
BJX_API bjx_error bjx_planner_create(const bjx_matrix *cost, const bjx_plan_options *options,
                                     bjx_planner **planner, bjx_fault *fault);
BJX_API void bjx_planner_destroy(bjx_planner *planner);

/* As bjx_plan. Unless it is stopped, its plan is the previous plan of the next solve.
 * `control` may be NULL. */
BJX_API bjx_error bjx_planner_solve(bjx_planner *planner, const bjx_control *control,
                                    bjx_plan_result *result);

/* The fields are those of bjx_plan_options. */
typedef struct bjx_sensor {
    int64_t capacity;
    bool available;
} bjx_sensor;

typedef struct bjx_task {
    int64_t demand, after;
    double skip_cost;
    bool required, done;
} bjx_task;

#define BJX_DEFAULT_TASK ((bjx_task){1, -1, __builtin_inf(), false, false})

/* The present settings. The index is in range. */
BJX_API bjx_sensor bjx_planner_sensor(const bjx_planner *planner, int64_t col);
BJX_API bjx_task bjx_planner_task(const bjx_planner *planner, int64_t row);

typedef struct bjx_sensor_cost {
    int64_t col;
    bjx_total cost; /* exact if `is_integer`; otherwise `value`, which may mean "cannot" */
} bjx_sensor_cost;

/* These take effect at the next solve. An error leaves the planner as it was. */
BJX_API bjx_error bjx_planner_set_sensor(bjx_planner *planner, int64_t col, bjx_sensor sensor,
                                         bjx_fault *fault);

/* Sets a task, and `count` of its costs. The row after the last adds a task, which the sensors
 * not listed cannot do. A task that is done loses its costs. */
BJX_API bjx_error bjx_planner_set_task(bjx_planner *planner, int64_t row, bjx_task task,
                                       const bjx_sensor_cost *costs, size_t count,
                                       bjx_fault *fault);

#endif
