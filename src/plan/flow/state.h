/* What a flow holds.
 *
 * Doubles estimate the amounts, to rule most candidates out. Such tests are written so that an
 * overflow, which gives NaN, rules out nothing. */
#ifndef BJX_PLAN_FLOW_STATE_H
#define BJX_PLAN_FLOW_STATE_H

#include "plan/flow.h"
#include "plan/flow/amount.h"

#include <stdlib.h>

/* The error of an estimate, relative to its terms: a few roundings, with room to spare. */
static const double ESTIMATE_ERROR = 0x1p-49;

/* One unit of a task's demand. */
typedef struct unit {
    amount paid;
    int32_t row, node;
    int32_t place;         /* among the node's holders */
    uint64_t rescanned_in; /* the number of a search */
} unit;

typedef struct choice {
    amount cost;
    int32_t col;
} choice;

/* A task, as far as it is placed. The arrays are one block. */
typedef struct placing {
    unit *units;
    choice *shortlist;
    int32_t unit_count, listed;
    amount skip_cost;
    amount bound; /* no unlisted sensor's net cost lies below; unreached() if there is none */
} placing;

/* What a pass over a node's units reads. */
typedef struct holder {
    const double *dense_costs; /* or NULL */
    double paid;
    unit *unit;
} holder;

/* The cheapest move of any unit from one node to another. Once that unit has left, `unit` is NULL
 * and the weight is only a lower bound. */
typedef struct move {
    amount weight;
    double ceiling; /* not below the weight */
    unit *unit;
} move;

/* A sensor passes `drained` units to the idle node at no cost: all its capacity if its price is
 * below that node's, and none if it is above. `excess` is what a node has not passed on. */
typedef struct node {
    holder *holders;
    size_t load, room;
    int64_t capacity, drained, excess;
    bool is_open;
    move *moves; /* by target, once it has been searched; only where sensors are crowded */
    size_t move_room;
} node;

/* The last step of a path: a unit's move or, if `unit` is NULL, a change in what is drained. */
typedef struct step {
    unit *unit;
    int32_t from;
} step;

/* A node or, if `unit` is set, the distance at which that unit's unlisted sensors may begin. */
typedef struct waypoint {
    amount key; /* twice the distance, and 1 more for a unit */
    unit *unit;
    int32_t node;
} waypoint;

typedef struct candidate {
    amount net, cost;
    int32_t col, rank;
} candidate;

enum {
    MOST_STRAGGLERS = 32 /* looking up more sensors one by one is slower than a whole row */
};

typedef struct search {
    uint64_t number;
    amount *distance; /* by node: unreached() if unseen, and its negative if settled or closed */
    double *reach;    /* not below the distance; only for shortlists */
    step *via;
    amount *settled_at;
    int32_t *seen, seen_count;
    int32_t unsettled; /* open sensors */
    int32_t stragglers[MOST_STRAGGLERS], straggler_count;
    waypoint *heap;
    size_t heap_count, heap_room;
    amount limit; /* the distance of `end`, the nearest node that lacks a unit */
    int32_t end;
} search;

struct bjx_flow {
    bjx_model *model;
    const bjx_solver *solver;
    bjx_outcome outcome; /* every step gives up once this is not BJX_SOLVED */
    bool is_started;
    /* Many units to a sensor: searches use each node's `moves`, and not each task's shortlist. */
    bool is_crowded;

    int unit;
    amount keep_discount, half_tie, dear_skip;
    double dear_skip_estimate;
    double least_error; /* of any estimate */

    int32_t idle; /* the node after the sensors */
    int32_t open_count;
    node *nodes;
    amount *price;
    double *price_estimate; /* -inf for a closed sensor */
    double price_error;     /* what prices add to the error of an estimate */
    placing *placings;
    size_t placing_room;

    search search;
    double *nets; /* scratch, by node */
    int32_t *found;
    candidate *best;
    size_t best_room;
    bjx_workspace arena;
};

static inline bool is_running(const bjx_flow *flow) {
    return flow->outcome == BJX_SOLVED;
}

static inline void count_work(bjx_flow *flow, int64_t work) {
    if (bjx_stop_after(flow->solver->stop, work * (LIMBS / 2)) && is_running(flow))
        flow->outcome = BJX_HALTED;
}

/* Returns `array` with room for `count` items, or, having failed the flow, as it was. */
static inline void *with_room(bjx_flow *flow, void *array, size_t *room, size_t count,
                              size_t size) {
    if (count <= *room)
        return array;
    void *grown = realloc(array, 2 * count * size);
    if (!grown) {
        flow->outcome = BJX_NO_MEMORY;
        return array;
    }
    *room = 2 * count;
    return grown;
}

static inline const bjx_job *job_of(const bjx_flow *flow, const unit *part) {
    return &flow->model->jobs[part->row];
}

/* Half a tie makes serving win over skipping at equal cost. */
static inline amount skip_cost(const bjx_flow *flow, const bjx_job *job) {
    if (job->task.required)
        return plus(flow->dear_skip, flow->dear_skip);
    if (job->task.skip_cost == INFINITY)
        return flow->dear_skip;
    return plus(amount_of(job->task.skip_cost, flow->unit), flow->half_tie);
}

static inline double skip_estimate(const bjx_flow *flow, const bjx_job *job) {
    return bjx_skip_estimate(job->task, flow->dear_skip_estimate);
}

/* The entry is not "cannot". */
static inline amount entry_cost(const bjx_flow *flow, const bjx_job *job, int32_t position) {
    const bjx_entries *entries = &job->entries;
    const bjx_kept *kept = bjx_find_previous(job, bjx_entry_col(entries, position));
    amount cost = kept ? minus(amount_of(kept->cost, flow->unit), flow->keep_discount)
                       : amount_of(entries->costs[position], flow->unit);
    if (entries->remainders)
        cost = plus(cost, amount_of(entries->remainders[position], flow->unit));
    return cost;
}

static inline amount cost_at(const bjx_flow *flow, const bjx_job *job, int32_t to) {
    return to == flow->idle ? skip_cost(flow, job)
                            : entry_cost(flow, job, bjx_entry_position(&job->entries, to));
}

/* Whether the task could take one more unit there: it needs different sensors. */
static inline bool may_take(const bjx_flow *flow, int32_t row, int32_t to) {
    const placing *task = &flow->placings[row];
    for (int32_t k = 0; k < task->unit_count; k++)
        if (task->units[k].node == to)
            return to == flow->idle;
    return true;
}

static inline void set_price(bjx_flow *flow, int32_t at, amount price) {
    flow->price[at] = price;
    if (at == flow->idle)
        return;
    flow->price_estimate[at] = estimate_of(price, flow->unit);
    flow->price_error =
        bjx_max(2 * ESTIMATE_ERROR * fabs(flow->price_estimate[at]), flow->price_error);
}

/* How far the estimate of a net cost of about this size may be off. */
static inline double net_error(const bjx_flow *flow, double size) {
    return ESTIMATE_ERROR * fabs(size) + flow->price_error + flow->least_error;
}

static inline void set_drained(bjx_flow *flow, node *sensor, int64_t drained) {
    sensor->excess -= drained - sensor->drained;
    flow->nodes[flow->idle].excess += drained - sensor->drained;
    sensor->drained = drained;
}

#endif
