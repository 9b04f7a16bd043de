/* Writing out the plan that a model holds, with its changes and the reasons for its gaps. */
#include "base/status.h"
#include "plan/model.h"

#include <stdlib.h>
#include <string.h>

/* Of each kind in a message; the result lists them all. */
enum {
    MOST_NAMED = 5
};

/* A total may overflow only on the way, which one at this scale cannot. */
static const double SHRINK = 0x1p-40;

typedef struct writer {
    const bjx_model *model;
    bjx_plan_result *result;
    int32_t *load;     /* by column */
    int32_t *col_list; /* scratch, with room for any job's previous pairs */
    bjx_int128 integer_sum;
    bjx_sum sum, shrunk_sum;
} writer;

const char *bjx_reason_name(bjx_reason reason) {
    static const char *const names[] = {"waiting",    "no_sensor", "unavailable",
                                        "too_costly", "full",      "stopped"};
    return (size_t)reason < sizeof names / sizeof *names ? names[reason] : "unknown";
}

void bjx_plan_result_free(bjx_plan_result *result) {
    free(result->costs);
    *result = (bjx_plan_result){0};
}

static int compare_indices(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void sort_indices(int64_t *indices, size_t count) {
    if (count > 1)
        qsort(indices, count, sizeof *indices, compare_indices);
}

static int64_t caller_col(const bjx_model *model, int32_t col) {
    return col < model->cols ? model->caller_col[col] : col;
}

static bjx_total count_cost(writer *out, const bjx_job *job, int32_t col) {
    const bjx_entries *entries = &job->entries;
    int32_t position = bjx_entry_position(entries, col);
    const bjx_kept *kept = bjx_find_previous(job, col);
    double cost = kept ? kept->cost : entries->costs[position];
    if (!out->model->is_integer) {
        cost = out->model->maximize ? -cost : cost;
        bjx_add(&out->sum, cost);
        bjx_add(&out->shrunk_sum, cost * SHRINK);
        return (bjx_total){.value = cost};
    }
    bjx_int128 exact = entries->remainders
                           ? (bjx_int128)cost + (int64_t)entries->remainders[position]
                           : (int64_t)cost;
    if (!entries->remainders && fabs(cost) >= BJX_ROUNDED_INTEGERS)
        exact = (bjx_int128)cost;
    exact = out->model->maximize ? -exact : exact;
    out->integer_sum += exact;
    return bjx_integer_total(exact);
}

/* Returns how many. Only a stopped solve has pairs past a sensor's capacity. */
static size_t write_pairs(writer *out, const bjx_job *job) {
    bjx_plan_result *result = out->result;
    size_t first = result->pair_count;
    for (int32_t k = 0; k < job->held_count; k++)
        if (out->load[job->held[k]] < bjx_usable_capacity(out->model->sensors[job->held[k]])) {
            out->load[job->held[k]]++;
            result->cols[result->pair_count++] = caller_col(out->model, job->held[k]);
        }
    sort_indices(result->cols + first, result->pair_count - first);
    for (size_t k = first; k < result->pair_count; k++) {
        result->rows[k] = job->caller_row;
        result->costs[k] = count_cost(out, job, out->model->model_col[result->cols[k]]);
    }
    return result->pair_count - first;
}

static bjx_reason reason_for(const bjx_model *model, const bjx_job *job) {
    bjx_reason reason = BJX_NO_SENSOR;
    for (int32_t k = 0; k < job->entries.count && reason < BJX_FULL; k++) {
        int32_t col = bjx_entry_col(&job->entries, k);
        if (job->entries.costs[k] == INFINITY || bjx_is_held(job, col))
            continue;
        bool is_dear = !job->task.required && job->entries.costs[k] > job->task.skip_cost;
        bjx_reason found = bjx_usable_capacity(model->sensors[col]) == 0 ? BJX_UNAVAILABLE
                           : is_dear                                     ? BJX_TOO_COSTLY
                                                                         : BJX_FULL;
        reason = found > reason ? found : reason;
    }
    return reason;
}

/* Pairs each sensor that the task has left with one that it has gained. `cols` are its own now. */
static void write_changes(writer *out, const bjx_job *job, const int64_t *cols, size_t count) {
    const bjx_model *model = out->model;
    size_t left = 0;
    for (int32_t k = 0; k < job->previous_count; k++) {
        int64_t col = caller_col(model, job->previous[k].col);
        if (!bsearch(&col, cols, count, sizeof col, compare_indices))
            out->col_list[left++] = (int32_t)col;
    }
    for (size_t gained = 0, k = 0;; gained++, k++) {
        while (gained < count && bjx_find_previous(job, model->model_col[cols[gained]]))
            gained++;
        if (gained >= count && k >= left)
            return;
        out->result->changes[out->result->change_count++] = (bjx_change){
            job->caller_row, k < left ? out->col_list[k] : -1, gained < count ? cols[gained] : -1};
    }
}

static void write_job(writer *out, const bjx_job *job, bool is_finished) {
    const bjx_model *model = out->model;
    bjx_plan_result *result = out->result;
    size_t served = write_pairs(out, job);
    if (model->has_previous)
        write_changes(out, job, result->cols + result->pair_count - served, served);
    if (job->task.done || (int64_t)served == job->task.demand)
        return;
    bjx_reason reason = bjx_is_waiting(model, job) ? BJX_WAITING
                        : is_finished              ? reason_for(model, job)
                                                   : BJX_UNFINISHED;
    result->unserved[result->unserved_count++] =
        (bjx_shortfall){job->caller_row, job->task.demand - (int64_t)served, reason};
    if (job->task.required && reason != BJX_WAITING && is_finished)
        result->competing_rows[result->competing_row_count++] = job->caller_row;
}

/* Grows the list of required tasks that fall short by all that stand in their way. Those are
 * required too, or they would have given way. */
static bool find_competitors(const bjx_model *model, bjx_plan_result *result) {
    enum {
        LISTED = 1,
        WANTED = 2
    };
    size_t pairs = result->pair_count;
    int64_t *next_pair = calloc(pairs + (size_t)model->cols + 1, sizeof *next_pair); /* from 1 */
    uint8_t *col_marks = calloc((size_t)model->rows + model->cols + 1, 1);
    bool has_memory = next_pair && col_marks;
    for (size_t k = 0; has_memory && k < pairs; k++) {
        next_pair[k] = next_pair[pairs + result->cols[k]];
        next_pair[pairs + result->cols[k]] = (int64_t)k + 1;
    }
    for (size_t k = 0; has_memory && k < result->competing_row_count; k++)
        col_marks[model->cols + result->competing_rows[k]] = LISTED;
    for (size_t k = 0; has_memory && k < result->competing_row_count; k++) {
        const bjx_job *job = &model->jobs[model->model_row[result->competing_rows[k]]];
        for (int32_t position = 0; position < job->entries.count; position++) {
            int32_t col = bjx_entry_col(&job->entries, position);
            int32_t shown = model->caller_col[col];
            if (job->entries.costs[position] == INFINITY || col_marks[shown] == WANTED ||
                bjx_usable_capacity(model->sensors[col]) == 0)
                continue;
            if (!col_marks[shown])
                result->competing_cols[result->competing_col_count++] = shown;
            col_marks[shown] = bjx_is_held(job, col) ? LISTED : WANTED;
            int64_t pair = col_marks[shown] == WANTED ? next_pair[pairs + shown] : 0;
            for (; pair > 0; pair = next_pair[pair - 1]) {
                uint8_t *mark = &col_marks[model->cols + result->rows[pair - 1]];
                if (!*mark)
                    result->competing_rows[result->competing_row_count++] = result->rows[pair - 1];
                *mark = LISTED;
            }
        }
    }
    free(next_pair);
    free(col_marks);
    return has_memory;
}

static void append_labels(bjx_fault *fault, const char *kind, const bjx_names *names,
                          const int64_t *indices, size_t count) {
    bjx_fault_append(fault, "%s%s", kind, count > 1 ? "s" : "");
    for (size_t k = 0; k < count && k < MOST_NAMED; k++)
        bjx_append_label(fault, k ? ", " : " ", names, indices[k]);
    if (count > MOST_NAMED)
        bjx_fault_append(fault, " and %zu more", count - MOST_NAMED);
}

static bjx_error explain_infeasible(const bjx_model *model, bjx_plan_result *result) {
    bjx_fault *fault = &result->fault;
    if (!find_competitors(model, result)) {
        bjx_plan_result_free(result);
        return bjx_out_of_memory(fault);
    }
    sort_indices(result->competing_rows, result->competing_row_count);
    sort_indices(result->competing_cols, result->competing_col_count);
    result->status = BJX_INFEASIBLE;
    *fault = (bjx_fault){.row = -1, .col = -1};
    append_labels(fault, "the required task", model->task_names, result->competing_rows,
                  result->competing_row_count);
    if (result->competing_col_count == 0) {
        bjx_fault_append(fault, " cannot be served by any available sensor");
        return BJX_OK;
    }
    append_labels(fault,
                  result->competing_row_count > 1 ? " cannot all be served; they compete for sensor"
                                                  : " cannot be served in full by sensor",
                  model->sensor_names, result->competing_cols, result->competing_col_count);
    return BJX_OK;
}

/* Carves every array from one block, which begins with `costs`. */
static bool allocate(writer *out) {
    const bjx_model *model = out->model;
    size_t rows = (size_t)model->rows;
    size_t cols = (size_t)model->cols;
    size_t pairs = 0;
    size_t previous = 0;
    for (size_t row = 0; row < rows; row++) {
        pairs += (size_t)model->jobs[row].held_count;
        previous += (size_t)model->jobs[row].previous_count;
    }
    size_t changes = model->has_previous ? pairs + previous : 0;
    bjx_plan_result *result = out->result;
    result->costs = malloc(pairs * sizeof(bjx_total) + (2 * pairs + rows + cols) * sizeof(int64_t) +
                           rows * sizeof(bjx_shortfall) + changes * sizeof(bjx_change) +
                           (cols + previous + 1) * sizeof(int32_t));
    if (!result->costs)
        return false;
    result->rows = (int64_t *)(result->costs + pairs);
    result->cols = result->rows + pairs;
    result->competing_rows = result->cols + pairs;
    result->competing_cols = result->competing_rows + rows;
    result->unserved = (bjx_shortfall *)(result->competing_cols + cols);
    result->changes = (bjx_change *)(result->unserved + rows);
    out->load = memset(result->changes + changes, 0, cols * sizeof *out->load);
    out->col_list = out->load + cols;
    return true;
}

bjx_error bjx_write_plan(const bjx_model *model, bool is_finished, bjx_plan_result *result) {
    writer out = {.model = model, .result = result};
    if (!allocate(&out))
        return bjx_out_of_memory(&result->fault);
    for (int32_t row = 0; row < model->rows; row++)
        write_job(&out, &model->jobs[model->model_row[row]], is_finished);
    double sum =
        isfinite(out.sum.rounded) ? bjx_sum_value(out.sum) : bjx_sum_value(out.shrunk_sum) / SHRINK;
    result->total =
        model->is_integer ? bjx_integer_total(out.integer_sum) : (bjx_total){.value = sum};
    result->status = is_finished ? BJX_OPTIMAL : BJX_STOPPED;
    return result->competing_row_count > 0 ? explain_infeasible(model, result) : BJX_OK;
}
