/* Finding a task's best sensors at the present prices. */
#ifndef BJX_PLAN_FLOW_SCAN_H
#define BJX_PLAN_FLOW_SCAN_H

#include "plan/flow/state.h"
#include "plan/rows.h"

/* Sensors listed beyond a task's demand. More need fewer scans, but slow every visit. */
enum {
    SHORTLIST_SPARE = 15
};

/* Among equal net costs, the lower rank wins. */
enum {
    RANK_HELD,
    RANK_HAS_ROOM,
    RANK_FULL
};

static inline bool comes_before(const candidate *a, const candidate *b) {
    return is_less(a->net, b->net) || (a->rank < b->rank && !is_less(b->net, a->net));
}

/* Lists in `flow->found` the positions that may be among the best. Returns how many. */
static int32_t sift(bjx_flow *flow, const bjx_entries *entries, int32_t wanted) {
    if (entries->count < wanted) {
        for (int32_t k = 0; k < entries->count; k++)
            flow->found[k] = k;
        return entries->count;
    }
    for (int32_t k = 0; entries->cols && k < entries->count; k++)
        flow->nets[k] = flow->price_estimate[entries->cols[k]];
    bjx_sieve sieve = {.costs = entries->costs,
                       .prices = entries->cols ? flow->nets : flow->price_estimate,
                       .count = entries->count,
                       .wanted = wanted,
                       .relative_error = ESTIMATE_ERROR,
                       .absolute_error = net_error(flow, 0),
                       .nets = flow->nets,
                       .found = flow->found};
    return BJX_SIMD_SELECT(bjx_plan_rows)->sift(&sieve);
}

/* Fills `flow->best`, and returns how many of the `wanted` there are. They are in order or, in a
 * shorter row, the task's demand of them. Each task starts at its own place in the row, so that
 * tied tasks list different sensors. */
static int32_t find_best(bjx_flow *flow, int32_t row, int32_t wanted) {
    const bjx_job *job = &flow->model->jobs[row];
    const bjx_entries *entries = &job->entries;
    flow->best = with_room(flow, flow->best, &flow->best_room, wanted + 1, sizeof *flow->best);
    count_work(flow, 64 + (4 + wanted / 4) * (int64_t)entries->count);
    if (!is_running(flow))
        return 0;
    int32_t passed = sift(flow, entries, wanted);

    candidate *best = flow->best;
    int32_t count = 0;
    int32_t ordered = entries->count < wanted ? flow->placings[row].unit_count : wanted;
    int32_t start = (int32_t)((uint64_t)((uint32_t)row * 0x9e3779b9U) * passed >> 32);
    for (int32_t k = start; k < start + passed; k++) {
        int32_t position = flow->found[k < passed ? k : k - passed];
        int32_t col = bjx_entry_col(entries, position);
        const node *sensor = &flow->nodes[col];
        if (entries->costs[position] == INFINITY || !sensor->is_open)
            continue;
        candidate next = {.cost = entry_cost(flow, job, position), .col = col};
        next.net = minus(next.cost, flow->price[col]);
        next.rank = bjx_is_held(job, col)                      ? RANK_HELD
                    : (int64_t)sensor->load < sensor->capacity ? RANK_HAS_ROOM
                                                               : RANK_FULL;
        int32_t place = count;
        for (int32_t rival = count < ordered ? count : ordered;
             rival > 0 && comes_before(&next, &best[rival - 1]); place = --rival)
            best[place] = best[rival - 1];
        best[place] = next;
        count += count < wanted;
    }
    return count;
}

static inline int32_t shortlist_room(const bjx_flow *flow, const bjx_job *job, int32_t units) {
    int32_t room = units + SHORTLIST_SPARE;
    return flow->is_crowded ? 0 : room < job->entries.count ? room : job->entries.count;
}

/* Lists a task afresh. Returns how many are in `flow->best`. */
static int32_t rescan(bjx_flow *flow, int32_t row) {
    placing *task = &flow->placings[row];
    int32_t room = shortlist_room(flow, &flow->model->jobs[row], task->unit_count);
    int32_t count = find_best(flow, row, room + 1);
    task->listed = count < room ? count : room;
    task->bound = count > room ? flow->best[room].net : unreached();
    for (int32_t k = 0; k < task->listed; k++)
        task->shortlist[k] = (choice){flow->best[k].cost, flow->best[k].col};
    return count;
}

#endif
