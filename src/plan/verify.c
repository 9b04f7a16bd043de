/* Checking a plan. It shares only the reading of the problem with the solver: Bellman and Ford's
 * method, in the verifier's own arithmetic, looks for a cycle of moves that improves the plan. */
#include "base/status.h"
#include "linear/certificate/exact_sum.h"
#include "plan/model.h"

#include <string.h>

/* What a move must gain to count, against the least cost: just over what plan.h calls a tie. */
static const double TIE = 0x1p-39;

/* The cost of a walk: first in weighted units of demand that have no skip cost, then the rest. */
typedef struct walk {
    int64_t lost;
    uint64_t sum[BJX_SUM_MAX_LIMBS];
} walk;

/* Nodes are the sensors, then one for all that is unused or unserved, then the tasks. */
typedef struct checker {
    bjx_model model;
    bjx_verdict *verdict;
    bjx_stop stop;
    bjx_sum_format format;
    int64_t *load;
    int64_t *lost, *parent, *seen_from; /* by node */
    uint64_t *sums;
    bool has_improved;
} checker;

static walk walk_to(const checker *c, int64_t node) {
    walk path;
    path.lost = c->lost[node];
    memcpy(path.sum, c->sums + node * c->format.limbs, c->format.limbs * sizeof *path.sum);
    return path;
}

static void add(const checker *c, walk *path, double value) {
    bjx_sum_add(c->format, path->sum, bjx_term_of(value));
}

static double own_cost(const bjx_job *job, int32_t position, double *remainder) {
    const bjx_kept *kept = bjx_find_previous(job, bjx_entry_col(&job->entries, position));
    *remainder = job->entries.remainders ? job->entries.remainders[position] : 0;
    return kept ? kept->cost : job->entries.costs[position];
}

/* Follows a task's taking (sign 1) or leaving (-1) a sensor, or, at position -1, no sensor. */
static void relax_move(checker *c, int64_t from, int64_t to, const bjx_job *job, int32_t position,
                       int sign) {
    walk path = walk_to(c, from);
    if (job && position >= 0) {
        double remainder = 0;
        add(c, &path, sign * own_cost(job, position, &remainder));
        add(c, &path, sign * remainder);
        if (bjx_find_previous(job, bjx_entry_col(&job->entries, position)))
            add(c, &path, -sign * c->model.change_penalty);
    } else if (job && (job->task.required || job->task.skip_cost == INFINITY)) {
        path.lost += (int64_t)sign * (1 + job->task.required);
    } else if (job) {
        add(c, &path, sign * job->task.skip_cost);
    }
    if (job && sign > 0 && c->model.greatest > 0)
        add(c, &path, TIE * c->model.least);
    uint64_t *sum = c->sums + to * c->format.limbs;
    if (path.lost > c->lost[to] ||
        (path.lost == c->lost[to] && !bjx_sum_less(c->format, path.sum, sum)))
        return;
    c->lost[to] = path.lost;
    memcpy(sum, path.sum, c->format.limbs * sizeof *sum);
    c->parent[to] = from;
    c->has_improved = true;
}

static void relax_task(checker *c, int32_t row) {
    const bjx_job *job = &c->model.jobs[row];
    int64_t idle = c->model.cols;
    int64_t node = idle + 1 + row;
    for (int32_t k = 0; k < job->held_count; k++)
        relax_move(c, job->held[k], node, job, bjx_entry_position(&job->entries, job->held[k]), -1);
    if (job->held_count < bjx_active_units(&c->model, job))
        relax_move(c, idle, node, job, -1, -1);
    if (job->held_count > 0)
        relax_move(c, node, idle, job, -1, 1);
    for (int32_t k = 0; k < job->entries.count; k++)
        if (job->entries.costs[k] < INFINITY && !bjx_is_held(job, bjx_entry_col(&job->entries, k)))
            relax_move(c, node, bjx_entry_col(&job->entries, k), job, k, 1);
}

/* False if it was stopped. */
static bool relax_all(checker *c) {
    const bjx_model *model = &c->model;
    c->has_improved = false;
    for (int32_t row = 0; row < model->rows; row++) {
        relax_task(c, row);
        if (bjx_stop_after(&c->stop, 64 + 32 * (int64_t)model->jobs[row].entries.count))
            return false;
    }
    for (int32_t col = 0; col < model->cols; col++) {
        if (c->load[col] < bjx_usable_capacity(model->sensors[col]))
            relax_move(c, col, model->cols, NULL, -1, 1);
        if (c->load[col] > 0)
            relax_move(c, model->cols, col, NULL, -1, 1);
    }
    return true;
}

/* A task on a cycle of parents, which is an improvement; or NULL. */
static const bjx_job *find_cycle(const checker *c, int64_t node_count) {
    memset(c->seen_from, -1, node_count * sizeof *c->seen_from);
    for (int64_t first = 0; first < node_count; first++) {
        int64_t node = first;
        for (; node >= 0 && c->seen_from[node] < 0; node = c->parent[node])
            c->seen_from[node] = first;
        if (node < 0 || c->seen_from[node] != first)
            continue;
        while (node <= c->model.cols)
            node = c->parent[node];
        return &c->model.jobs[node - c->model.cols - 1];
    }
    return NULL;
}

/* Returns false, for a check to pass on. `row` is -1 if the finding is about no task. */
static bool find(checker *c, bjx_finding finding, int64_t row, const char *words) {
    bjx_verdict *verdict = c->verdict;
    verdict->finding = finding;
    verdict->accepted = finding == BJX_FOUND_OPTIMAL || finding == BJX_FOUND_BEST_PARTIAL;
    verdict->fault = (bjx_fault){.row = row, .col = -1};
    if (row >= 0)
        bjx_append_label(&verdict->fault, "task ", c->model.task_names, row);
    bjx_fault_append(&verdict->fault, "%s%s", row >= 0 ? " " : "", words);
    return false;
}

static bool hold_pair(checker *c, int64_t row, int64_t caller_col) {
    const bjx_model *model = &c->model;
    if (row < 0 || row >= model->rows || caller_col < 0 || caller_col >= model->cols)
        return find(c, BJX_FOUND_BAD_PAIR, -1, "a pair has a task or sensor that does not exist");
    bjx_job *job = &model->jobs[model->model_row[row]];
    int32_t col = model->model_col[caller_col];
    if (bjx_entry_cost(&job->entries, col) == INFINITY)
        return find(c, BJX_FOUND_BAD_PAIR, row, "is on a sensor that cannot do it");
    if (bjx_is_held(job, col))
        return find(c, BJX_FOUND_BAD_PAIR, row, "is on one sensor twice");
    if (job->held_count == bjx_active_units(model, job))
        return find(c, BJX_FOUND_BAD_PAIR, row, "has more sensors than it may have");
    if (c->load[col]++ == bjx_usable_capacity(model->sensors[col]))
        return find(c, BJX_FOUND_BAD_PAIR, row,
                    "is on a sensor that is unavailable or over capacity");
    job->held[job->held_count++] = col;
    return true;
}

static bool check_total(checker *c, const bjx_total *claimed) {
    const bjx_model *model = &c->model;
    walk all = {0};
    bjx_int128 integer = 0;
    double tolerance = 0;
    int sign = model->maximize ? -1 : 1;
    for (const bjx_job *job = model->jobs; job < model->jobs + model->rows; job++)
        for (int32_t k = 0; k < job->held_count; k++) {
            double remainder = 0;
            double cost =
                own_cost(job, bjx_entry_position(&job->entries, job->held[k]), &remainder);
            add(c, &all, sign * cost);
            integer += model->is_integer ? sign * ((bjx_int128)cost + (int64_t)remainder) : 0;
            tolerance += model->is_integer ? 0 : TIE * fabs(cost);
        }
    bjx_total total = model->is_integer
                          ? bjx_integer_total(integer)
                          : (bjx_total){.value = bjx_sum_to_double(c->format, all.sum)};
    c->verdict->total = total;
    bool is_right = !claimed || (claimed->is_integer && total.is_integer
                                     ? claimed->high == total.high && claimed->low == total.low
                                     : claimed->value == total.value ||
                                           fabs(claimed->value - total.value) <= tolerance);
    return is_right || find(c, BJX_FOUND_WRONG_TOTAL, -1, "the total is not that of the pairs");
}

static bool lacks_required(const bjx_model *model) {
    for (const bjx_job *job = model->jobs; job < model->jobs + model->rows; job++)
        if (job->task.required && !job->task.done && !bjx_is_waiting(model, job) &&
            job->held_count < job->task.demand)
            return true;
    return false;
}

static bool judge(checker *c, const bjx_assignment_claim *claim, int64_t node_count) {
    for (size_t k = 0; k < claim->pair_count && !c->stop.stopped; k++)
        if (!hold_pair(c, claim->rows[k], claim->cols[k]))
            return false;
    if (!c->stop.stopped && !check_total(c, claim->total))
        return false;
    do {
        if (c->stop.stopped || !relax_all(c))
            return find(c, BJX_FOUND_NOTHING_YET, -1, "the check was stopped");
        const bjx_job *job = find_cycle(c, node_count);
        if (job)
            return find(c, BJX_FOUND_SUBOPTIMAL, job->caller_row,
                        "is placed otherwise in a plan that serves more or costs less");
    } while (c->has_improved);
    if (lacks_required(&c->model))
        return find(c, BJX_FOUND_BEST_PARTIAL, -1,
                    "not every required task can be served, and this is a best partial plan");
    return find(c, BJX_FOUND_OPTIMAL, -1, "the plan is optimal");
}

static bjx_error check(checker *c, const bjx_assignment_claim *claim) {
    const bjx_model *model = &c->model;
    bjx_workspace *arena = model->arena;
    int unit = model->greatest > 0 ? ilogb(model->least) - 52 : 0;
    c->format = bjx_sum_format_for(unit < -1074 ? -1074 : unit, bjx_max(model->greatest, 1));
    size_t nodes = (size_t)model->rows + (size_t)model->cols + 1;
    c->load = BJX_TAKE(arena, nodes, int64_t);
    c->lost = BJX_TAKE(arena, nodes, int64_t);
    c->parent = BJX_TAKE(arena, nodes, int64_t);
    c->seen_from = BJX_TAKE(arena, nodes, int64_t);
    c->sums = BJX_TAKE(arena, nodes * c->format.limbs, uint64_t);
    if (arena->failed)
        return bjx_out_of_memory(&c->verdict->fault);
    memset(c->load, 0, nodes * sizeof *c->load);
    memset(c->lost, 0, nodes * sizeof *c->lost);
    memset(c->parent, -1, nodes * sizeof *c->parent);
    memset(c->sums, 0, nodes * c->format.limbs * sizeof *c->sums);
    judge(c, claim, (int64_t)nodes);
    return BJX_OK;
}

bjx_error bjx_verify_plan(const bjx_matrix *cost, const bjx_plan_options *options,
                          const bjx_assignment_claim *claim, bjx_workspace *workspace,
                          bjx_verdict *verdict) {
    static const bjx_plan_options DEFAULTS = {0};
    options = options ? options : &DEFAULTS;
    *verdict = (bjx_verdict){.finding = BJX_FOUND_NOTHING_YET};
    checker c = {.verdict = verdict};
    BJX_TRY(bjx_stop_start(&c.stop, &options->control, &verdict->fault));
    bjx_scratch scratch;
    c.model.arena = bjx_scratch_open(&scratch, workspace);
    bjx_error error = bjx_load_model(&c.model, cost, options, &c.stop, &verdict->fault);
    if (error == BJX_OK)
        error = check(&c, claim);
    bjx_free_model(&c.model);
    bjx_scratch_close(&scratch);
    return error;
}
