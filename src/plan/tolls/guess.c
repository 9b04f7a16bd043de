/* A start for sparse plans with capacities. Each sensor in turn takes the toll at which just its
 * capacity of tasks would choose it, and a few rounds of that come close to the best prices. */
#include "base/sort.h"
#include "plan/model.h"

#include <string.h>

/* A round reads each task's entries once for each of them. */
enum {
    MOST_MEAN_ENTRIES = 24,
};

/* Going past each toll carries a change across many sensors sooner; much further, and they swing.
 * More rounds cost more than the searches that they spare. */
static const double OVERSHOOT = 1.5;
enum {
    ROUNDS = 16
};

/* Bidders whose entries are fetched ahead of their turn. */
enum {
    BIDDERS_AHEAD = 8
};

typedef struct entry {
    double cost;
    int32_t col;
} entry;

/* A task as one of its sensors sees it. Its entries are a copy, which lies in one piece. */
typedef struct bidder {
    const entry *entries;
    int32_t count, units;
    double cost, skip;
} bidder;

typedef struct market {
    const bjx_model *model;
    double dear_skip;
    int64_t *offsets; /* by column, into `bidders` */
    bidder *bidders;
    double *prices;
    double *margins, *least; /* scratch */
} market;

/* The net cost of the dearest unit that the task would take. */
static double last_net_cost(const market *m, const bidder *task) {
    int32_t units = task->units;
    double last = task->skip;
    for (int32_t unit = 0; unit + 1 < units; unit++)
        m->least[unit] = task->skip;
    for (const entry *at = task->entries; at < task->entries + task->count; at++) {
        double net = at->cost - m->prices[at->col];
        for (int32_t unit = 0; unit + 1 < units; unit++) {
            double kept = m->least[unit];
            m->least[unit] = bjx_min(net, kept);
            net = bjx_max(net, kept);
        }
        last = bjx_min(net, last);
    }
    return last;
}

static void set_toll(const market *m, int32_t col, bool is_last_round) {
    int32_t capacity = bjx_usable_capacity(m->model->sensors[col]);
    int32_t count = 0;
    double old = -m->prices[col];
    m->prices[col] = -INFINITY;
    for (int64_t k = m->offsets[col]; k < m->offsets[col + 1]; k++) {
        const bidder *ahead = &m->bidders[k + BIDDERS_AHEAD];
        __builtin_prefetch(ahead->entries);
        __builtin_prefetch(ahead->entries + ahead->count);
        m->margins[count] = last_net_cost(m, &m->bidders[k]) - m->bidders[k].cost;
        count += m->margins[count] > 0;
    }
    if (count <= capacity) {
        m->prices[col] = 0;
        return;
    }
    bjx_select(m->margins, count, count - capacity - 1);
    double low = m->margins[count - capacity - 1];
    double high = INFINITY;
    for (int32_t k = count - capacity; k < count; k++)
        high = bjx_min(m->margins[k], high);
    double inset = bjx_min(high - low, m->model->greatest) / 2;
    double step = bjx_max(bjx_min(old, high - inset), low + inset) - old;
    double overshoot = is_last_round || fabs(step) > m->model->greatest ? 1 : OVERSHOOT;
    m->prices[col] = -bjx_max(old + overshoot * step, 0);
}

static bool list_bidders(market *m, size_t entry_count, bjx_workspace *workspace) {
    const bjx_model *model = m->model;
    m->offsets = BJX_TAKE(workspace, (size_t)model->cols + 2, int64_t);
    m->bidders = BJX_TAKE(workspace, entry_count + BIDDERS_AHEAD, bidder);
    entry *entries = BJX_TAKE(workspace, entry_count, entry);
    m->margins = BJX_TAKE(workspace, (size_t)model->rows + 1, double);
    m->least = BJX_TAKE(workspace, model->cols, double);
    if (workspace->failed)
        return false;
    memset(m->offsets, 0, ((size_t)model->cols + 2) * sizeof *m->offsets);
    for (const bjx_job *job = model->jobs; job < model->jobs + model->rows; job++)
        for (int32_t k = 0; k < job->entries.count && bjx_active_units(model, job); k++)
            m->offsets[bjx_entry_col(&job->entries, k) + 2]++;
    for (int32_t col = 0; col < model->cols; col++)
        m->offsets[col + 2] += m->offsets[col + 1];
    for (size_t k = 0; k < BIDDERS_AHEAD; k++)
        m->bidders[entry_count + k] = (bidder){.entries = entries};
    for (const bjx_job *job = model->jobs; job < model->jobs + model->rows; job++) {
        bidder task = {entries, job->entries.count, bjx_active_units(model, job),
                       .skip = bjx_skip_estimate(job->task, m->dear_skip)};
        for (int32_t k = 0; k < task.count && task.units > 0; k++, entries++) {
            *entries = (entry){job->entries.costs[k], bjx_entry_col(&job->entries, k)};
            task.cost = entries->cost;
            m->bidders[m->offsets[entries->col + 1]++] = task;
        }
    }
    return true;
}

bjx_outcome bjx_guess_tolls(const bjx_model *model, double dear_skip, const bjx_solver *solver,
                            double *prices) {
    int64_t entries = 0;
    int64_t work = 0;
    int64_t excess = 0; /* of the demand that has no skip cost over the capacity */
    for (const bjx_job *job = model->jobs; job < model->jobs + model->rows; job++) {
        int64_t units = bjx_active_units(model, job);
        entries += units ? job->entries.count : 0;
        work += units * job->entries.count * job->entries.count;
        excess += job->task.required || job->task.skip_cost == INFINITY ? units : 0;
    }
    if (work > MOST_MEAN_ENTRIES * entries || 2 * entries > (int64_t)model->rows * model->cols)
        return BJX_DECLINED;
    market m = {.model = model, .dear_skip = dear_skip, .prices = prices};
    if (!list_bidders(&m, (size_t)entries, solver->workspace))
        return BJX_NO_MEMORY;
    for (int32_t col = 0; col < model->cols; col++)
        excess -= bjx_usable_capacity(model->sensors[col]);
    /* Where some demand must go unserved, nearly every toll is about as high as its skip. */
    for (int32_t col = 0; col < model->cols; col++)
        prices[col] = !bjx_usable_capacity(model->sensors[col]) ? -INFINITY
                      : excess > 0                              ? -dear_skip
                                                                : 0;
    prices[model->cols] = 0;
    for (int round = 1; round <= ROUNDS; round++)
        for (int32_t col = 0; col < model->cols; col++) {
            if (prices[col] > -INFINITY)
                set_toll(&m, col, round == ROUNDS);
            if (bjx_stop_after(solver->stop, 64 * (1 + m.offsets[col + 1] - m.offsets[col])))
                return BJX_HALTED;
        }
    return BJX_SOLVED;
}
