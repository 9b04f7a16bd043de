/* Dijkstra's search from a node with a unit too many to the nearest that lacks one.
 *
 * A crowded node offers its table of moves. Otherwise each of its units offers its shortlist, and
 * waits in the heap at the distance of its bound. If the search gets that far, it rescans the task;
 * the second time, it offers the whole row. Prices of sensors only fall, so bounds stay true. */
#ifndef BJX_PLAN_FLOW_SEARCH_H
#define BJX_PLAN_FLOW_SEARCH_H

#include "linear/exact/shortlists/scan.h"
#include "plan/flow/moves.h"
#include "plan/flow/scan.h"

static inline bool is_sooner(const waypoint *a, const waypoint *b) {
    return is_less(a->key, b->key);
}

static inline void lift_waypoint(search *s, size_t place, waypoint next) {
    for (; place > 0 && is_sooner(&next, &s->heap[(place - 1) / 2]); place = (place - 1) / 2)
        s->heap[place] = s->heap[(place - 1) / 2];
    s->heap[place] = next;
}

/* At equal distances nodes come first: among heavy ties, they often leave no row to be read. */
static void push(bjx_flow *flow, amount distance, int32_t at, unit *part) {
    search *s = &flow->search;
    s->heap = with_room(flow, s->heap, &s->heap_room, s->heap_count + 1, sizeof *s->heap);
    amount key = plus(plus(distance, distance), part ? power_of_two(0) : zero());
    if (s->heap_count < s->heap_room)
        lift_waypoint(s, s->heap_count++, (waypoint){key, part, at});
}

/* Sinks the hole to a leaf, with no branch on the keys, and lifts the last item from there. */
static waypoint pop(search *s) {
    waypoint top = s->heap[0];
    waypoint last = s->heap[--s->heap_count];
    size_t place = 0;
    for (size_t child = 1; child < s->heap_count; place = child, child = 2 * child + 1) {
        child += is_sooner(&s->heap[child + 1], &s->heap[child]);
        s->heap[place] = s->heap[child];
    }
    lift_waypoint(s, place, last);
    return top;
}

static inline bool is_settled(const search *s, int32_t at) {
    return is_less(s->distance[at], zero());
}

static inline bool is_nearer(const search *s, int32_t at, amount distance) {
    return is_less(distance, s->distance[at]) && is_less(distance, s->limit);
}

static void record(bjx_flow *flow, int32_t at, amount distance, step via) {
    search *s = &flow->search;
    if (!is_less(s->distance[at], unreached()))
        s->seen[s->seen_count++] = at;
    s->distance[at] = distance;
    s->via[at] = via;
    if (!flow->is_crowded)
        s->reach[at] = estimate_of(distance, flow->unit) * (1 + ESTIMATE_ERROR);
    if (flow->nodes[at].excess >= 0) {
        __builtin_prefetch(flow->nodes[at].holders);
        push(flow, distance, at, NULL);
        return;
    }
    s->limit = distance;
    s->end = at;
}

/* A sensor with room leads on to the idle node at once, which sets the limit early. */
static void reach(bjx_flow *flow, int32_t at, amount distance, step via) {
    record(flow, at, distance, via);
    if (flow->nodes[at].drained == flow->nodes[at].capacity)
        return;
    amount onward = plus(distance, minus(flow->price[at], flow->price[flow->idle]));
    if (is_nearer(&flow->search, flow->idle, onward))
        record(flow, flow->idle, onward, (step){NULL, at});
}

/* `reached` is the distance plus the price of `to`. */
static inline void offer(bjx_flow *flow, int32_t to, amount reached, step via) {
    amount distance = minus(reached, flow->price[to]);
    if (is_nearer(&flow->search, to, distance))
        reach(flow, to, distance, via);
}

static void offer_moves(bjx_flow *flow, int32_t from, amount base) {
    node *at = &flow->nodes[from];
    if (!at->moves)
        tabulate_moves(flow, at);
    for (int32_t to = 0; to <= flow->idle && is_running(flow); to++) {
        const move *best = &at->moves[to];
        if (!is_nearer(&flow->search, to, minus(plus(base, best->weight), flow->price[to])))
            continue;
        if (!best->unit)
            refresh_move(flow, at, to);
        offer(flow, to, plus(base, best->weight), (step){best->unit, from});
    }
    count_work(flow, 3 * (int64_t)flow->idle);
}

/* What a unit's cost elsewhere is added to. Its node is settled. */
static inline amount base_of(const bjx_flow *flow, const unit *part) {
    return minus(plus(flow->search.settled_at[part->node], flow->price[part->node]), part->paid);
}

static inline void offer_sensor(bjx_flow *flow, unit *part, int32_t to, amount reached) {
    amount distance = minus(reached, flow->price[to]);
    if (is_nearer(&flow->search, to, distance) && may_take(flow, part->row, to))
        reach(flow, to, distance, (step){part, part->node});
}

static void offer_shortlist(bjx_flow *flow, unit *part) {
    const placing *task = &flow->placings[part->row];
    amount base = base_of(flow, part);
    offer(flow, flow->idle, plus(base, task->skip_cost), (step){part, part->node});
    /* Filtering first, without branches, leaves few offers to mispredict. */
    const choice *list = task->shortlist;
    int32_t count = 0;
    for (int32_t k = 0, listed = task->listed; k < listed; k++) {
        flow->found[count] = k;
        count += is_less(minus(plus(base, list[k].cost), flow->price[list[k].col]),
                         flow->search.distance[list[k].col]);
    }
    for (int32_t hit = 0; hit < count; hit++)
        offer_sensor(flow, part, list[flow->found[hit]].col,
                     plus(base, list[flow->found[hit]].cost));
    amount unlisted = plus(base, task->bound);
    if (is_less(task->bound, unreached()) && is_less(unlisted, flow->search.limit))
        push(flow, unlisted, part->node, part);
    count_work(flow, 64 + 4 * (int64_t)task->listed);
}

/* Lists in `flow->found` the positions of a row that may lead somewhere nearer. */
static int32_t find_promising(bjx_flow *flow, const bjx_entries *entries, amount base) {
    search *s = &flow->search;
    int32_t count = 0;
    if (s->unsettled <= MOST_STRAGGLERS) {
        for (int32_t col = 0; s->straggler_count == 0 && col < flow->idle; col++)
            if (!is_settled(s, col))
                s->stragglers[count++] = col;
        s->straggler_count += count;
        count = 0;
        for (int32_t k = 0; k < s->straggler_count; k++) {
            flow->found[count] = bjx_entry_position(entries, s->stragglers[k]);
            count += !is_settled(s, s->stragglers[k]) && flow->found[count] >= 0;
        }
        return count;
    }
    double start = estimate_of(base, flow->unit);
    start -= 2 * net_error(flow, start);
    if (entries->cols || !(flow->dear_skip_estimate < BJX_SAFE_RANGE)) {
        for (; count < entries->count; count++)
            flow->found[count] = count;
        return count;
    }
    bjx_scan scan = {.cols = entries->count,
                     .costs = entries->costs,
                     .prices = flow->price_estimate,
                     .found = flow->found};
    return BJX_SIMD_SELECT(bjx_scan)->improvable(
        &scan, s->reach, start, estimate_of(s->limit, flow->unit) * (1 + ESTIMATE_ERROR));
}

static void offer_whole_row(bjx_flow *flow, unit *part) {
    const bjx_job *job = job_of(flow, part);
    amount base = base_of(flow, part);
    int32_t count = find_promising(flow, &job->entries, base);
    for (int32_t k = 0; k < count; k++) {
        int32_t position = flow->found[k];
        int32_t col = bjx_entry_col(&job->entries, position);
        if (job->entries.costs[position] < INFINITY && !is_settled(&flow->search, col))
            offer_sensor(flow, part, col, plus(base, entry_cost(flow, job, position)));
    }
    count_work(flow, job->entries.count + 8 * (int64_t)count);
}

static void look_past_bound(bjx_flow *flow, unit *part) {
    search *s = &flow->search;
    if (part->rescanned_in == s->number || s->unsettled <= MOST_STRAGGLERS) {
        offer_whole_row(flow, part);
        return;
    }
    part->rescanned_in = s->number;
    rescan(flow, part->row);
    offer_shortlist(flow, part);
}

static void settle(bjx_flow *flow, int32_t at, amount distance) {
    search *s = &flow->search;
    s->settled_at[at] = distance;
    s->distance[at] = minus(zero(), unreached());
    s->reach[at] = -INFINITY;
    s->unsettled -= at != flow->idle;
    amount base = plus(distance, flow->price[at]);
    for (int32_t col = 0; at == flow->idle && col < flow->idle; col++)
        if (flow->nodes[col].drained > 0)
            offer(flow, col, base, (step){NULL, at});
    if (flow->is_crowded) {
        offer_moves(flow, at, base);
        return;
    }
    const node *from = &flow->nodes[at];
    for (size_t k = 0; k < from->load && is_less(distance, s->limit) && is_running(flow); k++)
        offer_shortlist(flow, from->holders[k].unit);
}

/* A task's shortlist follows its units in memory. */
static inline __attribute__((always_inline)) void prefetch_next_visit(const bjx_flow *flow) {
    const node *next = &flow->nodes[flow->search.heap[0].node];
    if (next->load == 0)
        return;
    const char *units = (const char *)next->holders->unit;
    for (size_t at = 0; at <= sizeof(unit) + SHORTLIST_SPARE * sizeof(choice); at += BJX_ALIGNMENT)
        __builtin_prefetch(units + at);
}

static void grow_tree(bjx_flow *flow, int32_t source) {
    search *s = &flow->search;
    s->number++;
    s->heap_count = 0;
    s->straggler_count = 0;
    s->unsettled = flow->open_count;
    s->limit = unreached();
    reach(flow, source, zero(), (step){NULL, -1});
    while (s->heap_count > 0 && is_less(s->heap[0].key, plus(s->limit, s->limit)) &&
           is_running(flow) &&
           (s->unsettled > 0 || s->end != flow->idle || !is_less(s->limit, unreached()))) {
        waypoint next = pop(s);
        prefetch_next_visit(flow);
        if (next.unit)
            look_past_bound(flow, next.unit);
        else if (!is_settled(s, next.node))
            settle(flow, next.node, s->distance[next.node]);
    }
}

/* Lowers each settled node's price until its path is tight, and forgets the search. If every
 * sensor is settled, the idle node's price rises in place of their common fall, which would leave
 * all bounds far too low. */
static void reprice(bjx_flow *flow) {
    search *s = &flow->search;
    amount level = s->limit;
    if (s->unsettled == 0) {
        level = zero();
        for (int32_t k = 0; k < s->seen_count; k++)
            if (is_settled(s, s->seen[k]) && is_less(level, s->settled_at[s->seen[k]]))
                level = s->settled_at[s->seen[k]];
        set_price(flow, flow->idle, plus(flow->price[flow->idle], minus(s->limit, level)));
    }
    for (int32_t k = 0; k < s->seen_count; k++) {
        int32_t at = s->seen[k];
        if (is_settled(s, at))
            set_price(flow, at, minus(flow->price[at], minus(level, s->settled_at[at])));
        s->distance[at] = unreached();
        s->reach[at] = INFINITY;
    }
    s->seen_count = 0;
}

static inline int64_t least_of(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* A path that moves no unit carries all that it can, since capacities may be vast. */
static int64_t width_of_path(const bjx_flow *flow, int32_t source) {
    const search *s = &flow->search;
    int64_t width = least_of(flow->nodes[source].excess, -flow->nodes[s->end].excess);
    for (int32_t at = s->end; at != source && width > 1; at = s->via[at].from) {
        const node *sensor = &flow->nodes[at == flow->idle ? s->via[at].from : at];
        width = least_of(width, s->via[at].unit    ? 1
                                : at == flow->idle ? sensor->capacity - sensor->drained
                                                   : sensor->drained);
    }
    return width;
}

/* Passes on all of a node's excess. */
static void relieve(bjx_flow *flow, int32_t source) {
    const search *s = &flow->search;
    while (flow->nodes[source].excess > 0 && is_running(flow)) {
        grow_tree(flow, source);
        if (!is_running(flow))
            return;
        reprice(flow);
        int64_t width = width_of_path(flow, source);
        for (int32_t at = s->end; at != source && is_running(flow); at = s->via[at].from) {
            node *sensor = &flow->nodes[at == flow->idle ? s->via[at].from : at];
            if (s->via[at].unit)
                move_unit(flow, s->via[at].unit, at);
            else
                set_drained(flow, sensor, sensor->drained + (at == flow->idle ? width : -width));
        }
    }
}

#endif
