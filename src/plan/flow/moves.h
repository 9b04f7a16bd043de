/* Units joining and leaving nodes, and the table of each node's cheapest moves. */
#ifndef BJX_PLAN_FLOW_MOVES_H
#define BJX_PLAN_FLOW_MOVES_H

#include "plan/flow/state.h"

static inline double move_error(const bjx_flow *flow, double cost, double paid) {
    return ESTIMATE_ERROR * (fabs(cost) + fabs(paid)) + flow->least_error;
}

static void weigh_move(const bjx_flow *flow, move *best, const holder *from, int32_t to,
                       double cost) {
    if ((cost == INFINITY && to != flow->idle) || !may_take(flow, from->unit->row, to))
        return;
    amount weight = minus(cost_at(flow, job_of(flow, from->unit), to), from->unit->paid);
    if (is_less(weight, best->weight) || (!best->unit && is_equal(weight, best->weight)))
        *best = (move){weight, cost - from->paid + move_error(flow, cost, from->paid), from->unit};
}

/* `cost` is the estimate for the unit at `to`. */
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

static void consider_all_moves(bjx_flow *flow, const holder *from) {
    const bjx_job *job = job_of(flow, from->unit);
    const bjx_entries entries = job->entries;
    move *moves = flow->nodes[from->unit->node].moves;
    for (int32_t k = 0; k < entries.count; k++) {
        int32_t to = bjx_entry_col(&entries, k);
        consider_move(flow, &moves[to], from, to, entries.costs[k]);
    }
    consider_move(flow, &moves[flow->idle], from, flow->idle, skip_estimate(flow, job));
    count_work(flow, 16 + 2 * (int64_t)entries.count);
}

static void tabulate_moves(bjx_flow *flow, node *from) {
    from->moves = BJX_TAKE(&flow->arena, (size_t)flow->idle + 1, move);
    if (!from->moves) {
        flow->outcome = BJX_NO_MEMORY;
        return;
    }
    for (int32_t to = 0; to <= flow->idle; to++)
        from->moves[to] = (move){impossible(), INFINITY, NULL};
    for (size_t k = 0; k < from->load && is_running(flow); k++)
        consider_all_moves(flow, &from->holders[k]);
}

/* Among ties, the first unit that meets the old bound will do. */
static void refresh_move(bjx_flow *flow, const node *from, int32_t to) {
    amount bound = from->moves[to].weight;
    move best = {impossible(), INFINITY, NULL};
    for (size_t k = from->load; k-- > 0;) {
        const holder *held = &from->holders[k];
        consider_move(flow, &best, held, to, estimate_at(flow, held, to));
        if (best.unit == held->unit && is_equal(best.weight, bound))
            break;
    }
    from->moves[to] = best;
    count_work(flow, 4 * (int64_t)from->load);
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
    if (at->moves)
        consider_all_moves(flow, held);
}

static void leave(bjx_flow *flow, const unit *part) {
    node *at = &flow->nodes[part->node];
    at->holders[part->place] = at->holders[--at->load];
    at->holders[part->place].unit->place = part->place;
    at->excess--;
    for (int32_t to = 0; at->moves && to <= flow->idle; to++)
        if (at->moves[to].unit == part)
            at->moves[to].unit = NULL;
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
        if (at->moves[to].unit == other)
            at->moves[to].unit = NULL;
        const holder *held = &at->holders[other->place];
        consider_move(flow, &at->moves[left], held, left, estimate_at(flow, held, left));
    }
}

#endif
