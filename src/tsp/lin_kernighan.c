/* A chain cuts an edge at its origin, then again and again joins its loose end to a candidate and
 * cuts one of that node's edges. The tour is not touched until a chain gains, so a failed one costs
 * no reversals: its cuts are only marked, as locked edges. */
#include "tsp/lin_kernighan.h"

#include "tsp/sets.h"

#include <string.h>

/* In nanoseconds. */
enum {
    WORK_PER_BRANCH = 60
};

/* A chain that would move more nodes is passed over, which keeps huge tours from quadratic time. */
static const int32_t MOST_MOVED = 60000;

/* A candidate joined, and one of its edges cut. */
typedef struct move {
    int64_t joined_weight, cut_weight;
    int32_t place;
    int32_t loose_side; /* 0 if the new loose end is before the cut, 1 if after */
} move;

typedef struct chain {
    const bjx_space *space;
    bjx_candidates candidates;
    bjx_tour tour;
    bjx_rewiring *rewiring;
    int32_t origin;
    int64_t lightest_at_origin;
    int64_t work;

    move moves[BJX_MOST_CUTS];
    int32_t fixed_count; /* of the moves of earlier steps */
    int16_t fixed_sorted[BJX_MOST_CUTS];

    /* The best way to end this step, of those that could be closed to a tour. */
    move best[BJX_MOST_STEP_EDGES];
    int64_t best_gain, best_promise;
} chain;

bjx_lin_kernighan bjx_take_lin_kernighan(const bjx_space *space, const bjx_candidates *candidates,
                                         bjx_workspace *workspace) {
    int32_t count = space->instance->count;
    return (bjx_lin_kernighan){.space = space,
                               .candidates = candidates,
                               .rewiring = BJX_TAKE(workspace, 1, bjx_rewiring),
                               .queue = BJX_TAKE(workspace, count, int32_t),
                               .is_queued = BJX_TAKE(workspace, count, bool),
                               .spare = bjx_take_tour(count, workspace)};
}

static int loose_end(const chain *self, int32_t cut) {
    return 2 * cut + self->moves[cut].loose_side;
}

/* Whether the first `count` moves, closed by an edge to the origin, leave one tour. */
static bool closes(chain *self, int32_t count, int64_t closing_weight) {
    bjx_rewiring *rewiring = self->rewiring;
    for (int32_t cut = self->fixed_count; cut < count; cut++) {
        rewiring->places[cut] = self->moves[cut].place;
        bjx_join_ends(rewiring, loose_end(self, cut - 1), loose_end(self, cut) ^ 1,
                      self->moves[cut].joined_weight);
    }
    bjx_join_ends(rewiring, loose_end(self, count - 1), loose_end(self, 0) ^ 1, closing_weight);
    memcpy(rewiring->sorted, self->fixed_sorted, self->fixed_count * sizeof(int16_t));
    rewiring->sorted_count = self->fixed_count;
    rewiring->count = count;
    bjx_find_segments(rewiring);
    return bjx_leaves_tour(rewiring);
}

static bool moves_too_many(const chain *self) {
    const bjx_tour *tour = &self->tour;
    return tour->count > MOST_MOVED &&
           tour->count - MOST_MOVED >
               bjx_segment_size(tour, self->rewiring, bjx_longest_segment(tour, self->rewiring));
}

static bool closes_with_gain(chain *self, int32_t count, int32_t loose, int64_t gain) {
    if (gain <= self->lightest_at_origin || loose == self->origin)
        return false;
    int64_t closing_weight = bjx_penalised(self->space, loose, self->origin);
    self->rewiring->gain = gain - closing_weight;
    return gain > closing_weight && closes(self, count, closing_weight) && !moves_too_many(self);
}

static void keep_if_best(chain *self, int32_t count, int32_t loose, int64_t gain, int64_t promise) {
    if (promise <= self->best_promise || loose == self->origin || !closes(self, count, 0))
        return;
    self->best_promise = promise;
    self->best_gain = gain;
    for (int32_t cut = self->fixed_count; cut < count; cut++)
        self->best[cut - self->fixed_count] = self->moves[cut];
}

/* Tries each way to make move number `count`, and the rest up to `last`. True if one gains, and is
 * then in the rewiring. */
static bool branch(chain *self, int32_t count, int32_t last, int32_t from, int64_t gain) {
    bjx_tour *tour = &self->tour;
    self->work += WORK_PER_BRANCH;
    for (const bjx_candidate *to = bjx_candidates_of(&self->candidates, from); to->weight < gain;
         to++) {
        int32_t place = tour->places[to->node];
        int32_t cuts[] = {bjx_place_before(tour, place), place};
        int32_t ends[] = {tour->nodes[cuts[0]], tour->nodes[bjx_place_after(tour, place)]};
        if (ends[0] == from || ends[1] == from)
            continue;
        for (int side = 0; side < 2; side++) {
            int64_t weight = tour->weights[cuts[side]];
            int64_t gained = gain - to->weight + weight;
            int64_t promise = gained - bjx_candidates_of(&self->candidates, ends[side])->weight;
            if (weight == BJX_LOCKED || promise <= 0)
                continue;
            self->moves[count] = (move){to->weight, weight, cuts[side], side};
            if (closes_with_gain(self, count + 1, ends[side], gained))
                return true;
            if (count == last) {
                keep_if_best(self, count + 1, ends[side], gained, promise);
                continue;
            }
            tour->weights[cuts[side]] = BJX_LOCKED;
            bool has_gained = branch(self, count + 1, last, ends[side], gained);
            tour->weights[cuts[side]] = weight;
            if (has_gained)
                return true;
        }
    }
    return false;
}

/* Makes the best moves of a step part of the chain, and returns its new loose end. */
static int32_t fix_step(chain *self, int32_t count) {
    for (int32_t cut = self->fixed_count; cut < count; cut++) {
        self->moves[cut] = self->best[cut - self->fixed_count];
        self->tour.weights[self->moves[cut].place] = BJX_LOCKED;
    }
    closes(self, count, 0);
    memcpy(self->fixed_sorted, self->rewiring->sorted, count * sizeof(int16_t));
    self->fixed_count = count;
    return bjx_node_at_end(&self->tour, self->rewiring, loose_end(self, count - 1));
}

/* Follows a chain from the edge before (`side` 0) or after the origin. True if it gains. */
static bool follow(chain *self, bjx_chain_shape shape, int side) {
    bjx_tour *tour = &self->tour;
    int32_t place = tour->places[self->origin];
    place = side ? place : bjx_place_before(tour, place);
    int64_t gain = tour->weights[place];
    if (gain == BJX_LOCKED)
        return false;
    self->moves[0] = (move){.cut_weight = gain, .place = place, .loose_side = side};
    self->rewiring->places[0] = place;
    self->fixed_sorted[0] = 0;
    self->fixed_count = 1;

    int32_t loose = bjx_node_at_end(tour, self->rewiring, side);
    tour->weights[place] = BJX_LOCKED;
    bool has_gained = false;
    for (int32_t step = 1;; step++) {
        int32_t count = self->fixed_count + shape.step_edges - 1;
        self->best_promise = step < shape.steps ? 0 : INT64_MAX;
        has_gained = branch(self, self->fixed_count, count - 1, loose, gain);
        if (has_gained || step == shape.steps || self->best_promise == 0)
            break;
        loose = fix_step(self, count);
        gain = self->best_gain;
    }
    for (int32_t cut = 0; cut < self->fixed_count; cut++)
        tour->weights[self->moves[cut].place] = self->moves[cut].cut_weight;
    return has_gained;
}

/* Near nodes stay near each other, for the cache, but the sweep starts and runs anyhow. */
static void fill_queue(bjx_lin_kernighan *search, const bjx_tour *tour, bjx_random *random) {
    bjx_count_up(search->queue, tour->count);
    memset(search->is_queued, true, (size_t)tour->count);
    for (int32_t k = 1; k < tour->count; k++) {
        int32_t other = k - bjx_random_below(random, k < 1024 ? k + 1 : 1024);
        search->queue[k] = search->queue[other];
        search->queue[other] = k;
    }
}

void bjx_improve_tour(bjx_lin_kernighan *search, bjx_chain_shape shape, bjx_random *random,
                      bjx_tour *tour, bjx_stop *stop) {
    chain self;
    self.space = search->space;
    self.candidates = *search->candidates;
    self.tour = *tour;
    self.rewiring = search->rewiring;
    self.work = 0;
    fill_queue(search, tour, random);
    int32_t head = 0;
    int32_t tail = 0;
    for (int32_t waiting = tour->count; waiting > 0 && !bjx_stop_after(stop, self.work);
         waiting--) {
        self.origin = search->queue[head];
        self.lightest_at_origin = bjx_candidates_of(&self.candidates, self.origin)->weight;
        self.work = WORK_PER_BRANCH;
        head = bjx_place_after(tour, head);
        search->is_queued[self.origin] = false;
        if (!follow(&self, shape, 0) && !follow(&self, shape, 1))
            continue;
        for (int end = 0; end < 2 * self.rewiring->count; end++) {
            int32_t node = bjx_node_at_end(tour, self.rewiring, end);
            if (search->is_queued[node])
                continue;
            search->is_queued[node] = true;
            search->queue[tail] = node;
            tail = bjx_place_after(tour, tail);
            waiting++;
        }
        self.work += bjx_rewire_tour(&self.tour, self.rewiring, &search->spare);
    }
    tour->length = self.tour.length;
}
