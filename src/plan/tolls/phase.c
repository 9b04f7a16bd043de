/* One phase of the auction: bids, and then cuts. */
#include "plan/tolls/market.h"

/* Bidders whose memory is fetched ahead of their turn. */
enum {
    BIDDER_AHEAD = 8,
    ENTRIES_AHEAD = 4
};

static bool may_spend(bjx_market *market, int64_t entries) {
    int64_t work = 32 + 2 * entries;
    market->work_left -= work;
    return market->work_left > 0 && !bjx_stop_after(market->stop, work);
}

static void lift_bid(bjx_stall *at, int32_t place, bjx_bid next) {
    for (; place > 0 && next.amount < at->bids[(place - 1) / 2].amount; place = (place - 1) / 2)
        at->bids[place] = at->bids[(place - 1) / 2];
    at->bids[place] = next;
}

/* Sinks the hole to a leaf, with no branch on the amounts, and lifts `next` from there. */
static void replace_lowest_bid(bjx_stall *at, bjx_bid next) {
    int32_t place = 0;
    for (int32_t child = 1; child < at->load; place = child, child = 2 * child + 1) {
        child += at->bids[child + (child + 1 < at->load)].amount < at->bids[child].amount;
        at->bids[place] = at->bids[child];
    }
    lift_bid(at, place, next);
}

static void turn_out(bjx_market *market, int32_t unit) {
    market->seats[unit].col = market->idle;
    bjx_enqueue(&market->queue, unit);
}

/* Entry -1 is the skip. */
static inline bjx_choice weigh_sensors(const bjx_market *market, const bjx_bidder *who) {
    bjx_choice found = {who->skip, INFINITY, -1};
    for (int32_t k = 0; k < who->count; k++)
        bjx_consider(&found, who->costs[k] + market->tolls[who->cols[k]], k);
    return found;
}

/* A task needs different sensors, so those of its other units are closed meanwhile. */
static inline bjx_choice choose_sensor(bjx_market *market, const bjx_bidder *who) {
    int32_t count = who->units.end - who->units.first;
    if (count == 1)
        return weigh_sensors(market, who);
    const bjx_seat *seats = market->seats + who->units.first;
    for (int32_t k = 0; k < count; k++) {
        market->scratch[k] = market->tolls[seats[k].col];
        market->tolls[seats[k].col] = INFINITY;
    }
    bjx_choice found = weigh_sensors(market, who);
    for (int32_t k = count - 1; k >= 0; k--)
        market->tolls[seats[k].col] = market->scratch[k];
    return found;
}

bjx_seat bjx_second_choice(bjx_market *market, int32_t unit) {
    bjx_bidder who = market->bidders[unit];
    int32_t own = market->seats[unit].col;
    double toll = market->tolls[own];
    market->tolls[own] = INFINITY;
    who.skip = own == market->idle ? INFINITY : who.skip;
    int64_t entry = choose_sensor(market, &who).entry;
    market->tolls[own] = toll;
    return entry < 0 ? (bjx_seat){who.skip, market->idle}
                     : (bjx_seat){who.costs[entry], who.cols[entry]};
}

static void place_bid(bjx_market *market, int32_t unit, double increment) {
    const bjx_bidder *who = &market->bidders[unit];
    bjx_choice choice = choose_sensor(market, who);
    if (choice.entry < 0) {
        market->seats[unit].paid = who->skip;
        return;
    }
    int32_t col = who->cols[choice.entry];
    bjx_stall *at = &market->stalls[col];
    bjx_bid next = {market->tolls[col] + (choice.second - choice.best) + increment, unit};
    market->seats[unit] = (bjx_seat){who->costs[choice.entry], col};
    if (at->load < at->room) {
        lift_bid(at, at->load++, next);
    } else {
        turn_out(market, at->bids[0].unit);
        replace_lowest_bid(at, next);
    }
    if (at->load == at->room)
        market->tolls[col] = at->bids[0].amount;
}

static bool run_bids(bjx_market *market, double increment) {
    bjx_ring *queue = &market->queue;
    for (int32_t col = 0; col <= market->idle; col++)
        market->stalls[col].load = 0;
    for (int32_t unit = 0; unit < market->units; unit++)
        turn_out(market, unit);
    while (queue->count > 0) {
        if (queue->count > BIDDER_AHEAD) {
            const bjx_bidder *soon = &market->bidders[bjx_ring_at(queue, ENTRIES_AHEAD)];
            __builtin_prefetch(&market->bidders[bjx_ring_at(queue, BIDDER_AHEAD)]);
            __builtin_prefetch(soon->cols);
            __builtin_prefetch(soon->costs);
            __builtin_prefetch(soon->costs + soon->count);
        }
        int32_t unit = bjx_dequeue(queue);
        place_bid(market, unit, increment);
        if (!may_spend(market, market->bidders[unit].count))
            return false;
    }
    return true;
}

static bool is_stranded(const bjx_market *market, int32_t col) {
    return (market->stalls[col].load < market->stalls[col].room) & (market->tolls[col] > 0);
}

static inline double net_cost(const bjx_market *market, int32_t unit) {
    return market->seats[unit].paid + market->tolls[market->seats[unit].col];
}

/* The unit of a task that would gain most by moving: the dearest or, since the task cannot have one
 * sensor twice, the one that is at `col` already. */
static inline int32_t next_to_move(const bjx_market *market, bjx_units units, int32_t col) {
    int32_t found = units.first;
    for (int32_t unit = found + 1; unit < units.end && market->seats[found].col != col; unit++)
        if (market->seats[unit].col == col || net_cost(market, unit) > net_cost(market, found))
            found = unit;
    return found;
}

static void move_in(bjx_market *market, const bjx_customer *who, int32_t col) {
    bjx_seat *seat = &market->seats[next_to_move(market, who->units, col)];
    int32_t left = seat->col;
    *seat = (bjx_seat){who->cost, col};
    market->stalls[col].load++;
    bool was_stranded = is_stranded(market, left);
    market->stalls[left].load--;
    if (!was_stranded && is_stranded(market, left))
        bjx_enqueue(&market->queue, left);
}

/* Takes in the customer that would pay most, for a little less than the next would pay. */
static void cut_toll(bjx_market *market, int32_t col, double increment) {
    const bjx_customer *customers = market->customers + market->offsets[col];
    int32_t count = (int32_t)(market->offsets[col + 1] - market->offsets[col]);
    double toll = market->tolls[col];
    market->tolls[col] = -INFINITY; /* so that its own units offer nothing */
    bjx_choice loss = {0, 0, -1};
    for (int32_t k = 0; k < count; k++)
        bjx_consider(
            &loss,
            customers[k].cost - net_cost(market, next_to_move(market, customers[k].units, col)), k);
    market->tolls[col] = bjx_min(toll, bjx_max(-loss.second - increment, 0));
    if (loss.entry >= 0)
        move_in(market, &customers[loss.entry], col);
}

static bool run_cuts(bjx_market *market, double increment) {
    for (int32_t col = 0; col < market->idle; col++)
        if (is_stranded(market, col))
            bjx_enqueue(&market->queue, col);
    while (market->queue.count > 0) {
        int32_t col = bjx_dequeue(&market->queue);
        cut_toll(market, col, increment);
        if (is_stranded(market, col))
            bjx_enqueue(&market->queue, col);
        if (!may_spend(market, market->offsets[col + 1] - market->offsets[col]))
            return false;
    }
    return true;
}

bool bjx_run_toll_phase(bjx_market *market, double increment, int64_t work) {
    market->work_left = work;
    return run_bids(market, increment) && run_cuts(market, increment);
}
