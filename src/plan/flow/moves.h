/* Units joining and leaving nodes, and the table of each node's cheapest moves. */
#ifndef BJX_PLAN_FLOW_MOVES_H
#define BJX_PLAN_FLOW_MOVES_H

#include "plan/flow/state.h"

/* A node's units are in groups of this many, each with its own cheapest moves, so that one unit's
 * leaving costs a pass over a group and over the groups, and not over them all. */
enum {
    GROUP_SIZE = 256
};

static inline move no_move(void) {
    return (move){impossible(), INFINITY, NULL};
}

/* The node's own table comes first, and then one for each group. */
static inline move *group_moves(const bjx_flow *flow, const node *at, size_t place) {
    return at->moves + (1 + place / GROUP_SIZE) * ((size_t)flow->idle + 1);
}

static inline void improve(move *best, move other) {
    if (is_less(other.weight, best->weight) ||
        (!best->unit && is_equal(other.weight, best->weight)))
        *best = other;
}

static inline double move_error(const bjx_flow *flow, double cost, double paid) {
    return ESTIMATE_ERROR * (fabs(cost) + fabs(paid)) + flow->least_error;
}

static void weigh_move(const bjx_flow *flow, move *best, const holder *from, int32_t to,
                       double cost) {
    if ((cost == INFINITY && to != flow->idle) || !may_take(flow, from->unit->row, to))
        return;
    amount weight = minus(cost_at(flow, job_of(flow, from->unit), to), from->unit->paid);
    improve(best,
            (move){weight, cost - from->paid + move_error(flow, cost, from->paid), from->unit});
    improve(&flow->nodes[from->unit->node].moves[to], *best);
}

/* `best` is of the unit's group, and `cost` is the estimate for the unit at `to`. */
static inline void consider_move(const bjx_flow *flow, move *best, const holder *from, int32_t to,
                                 double cost) {
    if (!(cost - from->paid - move_error(flow, cost, from->paid) > best->ceiling))
        weigh_move(flow, best, from, to, cost);
}

static inline double estimate_at(const bjx_flow *flow, const holder *from, int32_t to) {
    if (to == flow->idle)
        return skip_estimate(flow, job_of(flow, from->unit));
    return from->dense_costs ? from->dense_costs[to]
                             : bjx_entry_cost(&job_of(flow, from->unit)->entries, to);
}

static void consider_all_moves(bjx_flow *flow, const node *at, size_t place) {
    const holder *from = &at->holders[place];
    const bjx_job *job = job_of(flow, from->unit);
    const bjx_entries entries = job->entries;
    move *moves = group_moves(flow, at, place);
    for (int32_t k = 0; k < entries.count; k++) {
        int32_t to = bjx_entry_col(&entries, k);
        consider_move(flow, &moves[to], from, to, entries.costs[k]);
    }
    consider_move(flow, &moves[flow->idle], from, flow->idle, skip_estimate(flow, job));
    count_work(flow, 16 + 2 * (int64_t)entries.count);
}

static bool make_room_for_moves(bjx_flow *flow, node *at) {
    size_t count = (2 + at->load / GROUP_SIZE) * ((size_t)flow->idle + 1);
    size_t filled = at->move_room;
    at->moves = with_room(flow, at->moves, &at->move_room, count, sizeof *at->moves);
    for (; filled < at->move_room; filled++)
        at->moves[filled] = no_move();
    return count <= at->move_room;
}

static void tabulate_moves(bjx_flow *flow, node *at) {
    make_room_for_moves(flow, at);
    for (size_t place = 0; place < at->load && is_running(flow); place++)
        consider_all_moves(flow, at, place);
}

/* Reads again the group with the lowest bound, until that is a move. */
static void refresh_move(bjx_flow *flow, const node *at, int32_t to) {
    for (;;) {
        move best = no_move();
        size_t first = 0;
        for (size_t place = 0; place < at->load; place += GROUP_SIZE) {
            const move *other = &group_moves(flow, at, place)[to];
            first = is_less(other->weight, best.weight) ? place : first;
            improve(&best, *other);
        }
        at->moves[to] = best;
        if (best.unit || !is_less(best.weight, impossible()))
            return;
        move *stale = &group_moves(flow, at, first)[to];
        *stale = no_move();
        for (size_t place = first; place < first + GROUP_SIZE && place < at->load; place++)
            consider_move(flow, stale, &at->holders[place], to,
                          estimate_at(flow, &at->holders[place], to));
        count_work(flow, 8 * (int64_t)(GROUP_SIZE + at->load / GROUP_SIZE));
    }
}

/* `part->node` and `part->paid` are set. */
static void join(bjx_flow *flow, unit *part) {
    node *at = &flow->nodes[part->node];
    at->holders = with_room(flow, at->holders, &at->room, at->load + 1, sizeof *at->holders);
    if (at->load == at->room)
        return;
    const bjx_entries *entries = &job_of(flow, part)->entries;
    holder *held = &at->holders[at->load];
    *held = (holder){entries->cols ? NULL : entries->costs, 0, part};
    held->paid = estimate_at(flow, held, part->node);
    part->place = (int32_t)at->load++;
    at->excess++;
    if (!at->moves || !make_room_for_moves(flow, at))
        return;
    /* An empty group's old bounds may lie below the node's. */
    for (int32_t to = 0; part->place % GROUP_SIZE == 0 && to <= flow->idle; to++)
        group_moves(flow, at, (size_t)part->place)[to] = no_move();
    consider_all_moves(flow, at, (size_t)part->place);
}

static inline void forget_move(const bjx_flow *flow, const unit *part, int32_t to) {
    const node *at = &flow->nodes[part->node];
    move *of_group = &group_moves(flow, at, (size_t)part->place)[to];
    of_group->unit = of_group->unit == part ? NULL : of_group->unit;
    at->moves[to].unit = at->moves[to].unit == part ? NULL : at->moves[to].unit;
}

/* The last unit takes its place, and so may change its group. */
static void leave(bjx_flow *flow, const unit *part) {
    node *at = &flow->nodes[part->node];
    unit *last = at->holders[--at->load].unit;
    bool regroups = at->moves && last->place / GROUP_SIZE != part->place / GROUP_SIZE;
    for (int32_t to = 0; at->moves && to <= flow->idle; to++) {
        forget_move(flow, part, to);
        if (regroups)
            forget_move(flow, last, to);
    }
    at->holders[part->place] = at->holders[at->load];
    last->place = part->place;
    at->excess--;
    /* An edited task's costs are no longer those that it was placed by, and it is about to go. */
    if (regroups && !job_of(flow, last)->is_edited)
        consider_all_moves(flow, at, (size_t)last->place);
}

/* The task's other units may now take the sensor that it left, and not the one that it took. */
static void move_unit(bjx_flow *flow, unit *part, int32_t to) {
    int32_t left = part->node;
    leave(flow, part);
    part->node = to;
    part->paid = cost_at(flow, job_of(flow, part), to);
    join(flow, part);
    const placing *task = &flow->placings[part->row];
    for (int32_t k = 0; k < task->unit_count && is_running(flow); k++) {
        const unit *other = &task->units[k];
        const node *at = &flow->nodes[other->node];
        if (other == part || !at->moves)
            continue;
        forget_move(flow, other, to);
        const holder *held = &at->holders[other->place];
        consider_move(flow, &group_moves(flow, at, (size_t)other->place)[left], held, left,
                      estimate_at(flow, held, left));
    }
}

#endif
