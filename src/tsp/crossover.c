#include "tsp/crossover.h"

#include <string.h>

/* In nanoseconds. */
enum {
    WORK_PER_PLACE = 2,
    WORK_PER_STRIDE = 40,
    WORK_PER_SCAN = 20
};

/* Joining subtours may add two cuts for each. */
enum {
    LONGEST_CYCLE = BJX_MOST_CUTS / 3
};

/* How far into each segment a join is sought. Further finds cheaper ones, slowly. */
static const int32_t JOIN_REACH = 50;

bjx_crossover bjx_take_crossover(const bjx_space *space, const bjx_candidates *candidates,
                                 bjx_workspace *workspace) {
    size_t count = (size_t)space->instance->count;
    bjx_crossover self = {
        .space = space,
        .candidates = candidates,
        .starts = BJX_TAKE(workspace, count, int32_t),
        .is_walked = {BJX_TAKE(workspace, count, uint8_t), BJX_TAKE(workspace, count, uint8_t)},
        .walk = BJX_TAKE(workspace, 2 * count, bjx_stride),
        .stride_from = bjx_take(workspace, count, sizeof(int32_t[2])),
        .cycles = BJX_TAKE(workspace, 2 * count, bjx_stride),
        .cycle_starts = BJX_TAKE(workspace, count, int32_t),
        .cut_at = BJX_TAKE(workspace, count, int16_t),
        .is_inside = BJX_TAKE(workspace, count, uint8_t),
        .child = BJX_TAKE(workspace, 1, bjx_rewiring)};
    if (!workspace->failed) {
        memset(self.stride_from, 0, count * sizeof *self.stride_from);
        memset(self.cut_at, -1, count * sizeof *self.cut_at);
        memset(self.is_inside, 0, count);
    }
    return self;
}

void bjx_begin_crossing(bjx_crossover *self, const bjx_tour *first, const bjx_tour *second,
                        uint64_t seed) {
    self->parents[0] = first;
    self->parents[1] = second;
    self->random = (bjx_random){seed};
    self->walk_count = self->cycle_count = self->cycle_starts[0] = 0;
    int32_t count = first->count;
    int32_t *starts = self->starts;
    int32_t start_count = 0;
    int32_t next = second->places[first->nodes[0]];
    for (int32_t place = count - 1; place >= 0; place--) {
        int32_t here = second->places[first->nodes[place]];
        int32_t apart = abs(here - next);
        starts[start_count] = place;
        start_count += (apart != 1) & (apart != count - 1);
        next = here;
    }
    for (int parent = 0; parent < 2; parent++)
        memset(self->is_walked[parent], 0, (size_t)count);
    self->start_count = start_count;
}

static bool restart_walk(bjx_crossover *self) {
    while (self->start_count > 0) {
        int32_t index = bjx_random_below(&self->random, self->start_count);
        int32_t place = self->starts[index];
        if (!self->is_walked[0][place]) {
            self->walk_end = self->parents[0]->nodes[place];
            return true;
        }
        self->starts[index] = self->starts[--self->start_count];
    }
    return false;
}

/* A node has as many unshared edges in one tour as in the other, so the walk can always go on. */
static void take_stride(bjx_crossover *self) {
    int parent = self->walk_count & 1;
    const bjx_tour *tour = self->parents[parent];
    int32_t from = self->walk_end;
    int32_t place = tour->places[from];
    int32_t edges[] = {bjx_place_before(tour, place), place};
    int32_t ends[] = {tour->nodes[edges[0]], tour->nodes[bjx_place_after(tour, place)]};
    int side = (int)(bjx_random_bits(&self->random) & 1);
    side ^= self->is_walked[parent][edges[side]] |
            bjx_has_edge(self->parents[!parent], from, ends[side]);
    self->is_walked[parent][edges[side]] = 1;
    self->stride_from[from][parent] = self->walk_count;
    self->walk[self->walk_count++] = (bjx_stride){from, edges[side], side};
    self->walk_end = ends[side];
    self->work += WORK_PER_STRIDE;
}

/* Walks on until it meets itself, and returns the stride at which the cycle begins. */
static int32_t walk_to_cycle(bjx_crossover *self) {
    for (;;) {
        take_stride(self);
        int32_t index = self->stride_from[self->walk_end][self->walk_count & 1];
        if (index < self->walk_count && (index ^ self->walk_count) % 2 == 0 &&
            self->walk[index].from == self->walk_end)
            return index;
    }
}

bool bjx_find_cycle(bjx_crossover *self) {
    if (self->walk_count == 0 && !restart_walk(self))
        return false;
    int32_t begin = walk_to_cycle(self);
    int32_t length = self->walk_count - begin;
    int32_t used = self->cycle_starts[self->cycle_count];
    int shift = begin & 1;
    self->cycles[used + length - 1] = self->walk[begin];
    memcpy(self->cycles + used, self->walk + begin + shift, (length - shift) * sizeof *self->walk);
    self->cycle_starts[++self->cycle_count] = used + length;
    self->walk_count = begin;
    return true;
}

static int32_t cuts_of(const bjx_crossover *self, int32_t cycle) {
    return (self->cycle_starts[cycle + 1] - self->cycle_starts[cycle]) / 2;
}

static void swap_in(bjx_crossover *self, int32_t cycle) {
    bjx_rewiring *child = self->child;
    const bjx_stride *strides = self->cycles + self->cycle_starts[cycle];
    int32_t cuts = cuts_of(self, cycle);
    for (int32_t k = 0; k < cuts; k++) {
        int32_t next = k + 1 < cuts ? k + 1 : 0;
        const bjx_stride *lost = &strides[2 * k];
        int64_t weight = self->parents[1]->weights[lost[1].place];
        child->places[child->count + k] = lost->place;
        self->cut_at[lost->place] = (int16_t)(child->count + k);
        child->gain += self->parents[0]->weights[lost->place] - weight;
        bjx_join_ends(child, 2 * (child->count + k) + lost->is_forward,
                      2 * (child->count + next) + !strides[2 * next].is_forward, weight);
    }
    child->count += cuts;
}

/* Returns an end of the subtour with the fewest nodes, and counts the subtours. */
static int smallest_subtour(const bjx_crossover *self, int32_t *subtour_count) {
    const bjx_rewiring *child = self->child;
    bool is_seen[2 * BJX_MOST_CUTS];
    memset(is_seen, 0, 2 * (size_t)child->count);
    int smallest = 0;
    int32_t least_size = INT32_MAX;
    *subtour_count = 0;
    for (int first = 0; first < 2 * child->count; first += 2) {
        if (is_seen[first])
            continue;
        int32_t size = 0;
        for (int end = first; !is_seen[end]; end = child->joined[child->opposite[end]]) {
            is_seen[end] = is_seen[child->opposite[end]] = true;
            size += bjx_segment_size(self->parents[0], child, end);
        }
        ++*subtour_count;
        smallest = size < least_size ? first : smallest;
        least_size = size < least_size ? size : least_size;
    }
    return smallest;
}

/* The place at which the segment with this end begins. */
static int32_t segment_begin(const bjx_crossover *self, int end) {
    return bjx_place_of_end(self->parents[0], self->child,
                            end & 1 ? end : self->child->opposite[end]);
}

static void mark_subtour(bjx_crossover *self, int first, bool is_inside) {
    const bjx_tour *tour = self->parents[0];
    int end = first;
    do {
        int32_t begin = segment_begin(self, end);
        int32_t size = bjx_segment_size(tour, self->child, end);
        int32_t run = size < tour->count - begin ? size : tour->count - begin;
        memset(self->is_inside + begin, is_inside, (size_t)run);
        if (size > run)
            memset(self->is_inside, is_inside, (size_t)(size - run));
        end = self->child->joined[self->child->opposite[end]];
    } while (end != first);
}

/* One of the two edges that the child has at a place: the one before it (`side` 0) or after. */
typedef struct half_edge {
    int32_t place, side;
    int32_t to;
    int64_t weight;
} half_edge;

static inline half_edge edge_at(const bjx_crossover *self, int32_t place, int side) {
    const bjx_tour *tour = self->parents[0];
    int32_t edge = side ? place : bjx_place_before(tour, place);
    int cut = self->cut_at[edge];
    if (cut < 0)
        return (half_edge){place, side, tour->nodes[side ? bjx_place_after(tour, place) : edge],
                           tour->weights[edge]};
    int end = 2 * cut + !side;
    return (half_edge){place, side, bjx_node_at_end(tour, self->child, self->child->joined[end]),
                       self->child->weights[end]};
}

/* Two edges of different subtours, to be replaced by one between their near ends and one between
 * their far ends. */
typedef struct join {
    int64_t cost;
    half_edge inner, outer;
    int64_t near_weight, far_weight;
} join;

static void try_joins(const bjx_crossover *self, int32_t place, const bjx_candidate *near,
                      join *best) {
    int32_t outer_place = self->parents[0]->places[near->node];
    half_edge inner[] = {edge_at(self, place, 0), edge_at(self, place, 1)};
    half_edge outer[] = {edge_at(self, outer_place, 0), edge_at(self, outer_place, 1)};
    for (int k = 0; k < 4; k++) {
        const half_edge *in = &inner[k >> 1];
        const half_edge *out = &outer[k & 1];
        int64_t cost = near->weight - in->weight - out->weight;
        /* A join whose far edge is the lighter is found from that edge. */
        if (cost + near->weight >= best->cost)
            continue;
        int64_t far_weight = bjx_penalised(self->space, in->to, out->to);
        if (cost + far_weight < best->cost)
            *best = (join){cost + far_weight, *in, *out, near->weight, far_weight};
    }
}

static void scan_places(bjx_crossover *self, int32_t place, int32_t count, join *best) {
    const bjx_tour *tour = self->parents[0];
    const int32_t *places = tour->places;
    const uint8_t *is_inside = self->is_inside;
    place -= place >= tour->count ? tour->count : 0;
    self->work += WORK_PER_SCAN * (int64_t)count;
    for (; count > 0; count--, place = bjx_place_after(tour, place))
        for (const bjx_candidate *near = bjx_candidates_of(self->candidates, tour->nodes[place]);
             near->node >= 0; near++)
            if (!is_inside[places[near->node]])
                try_joins(self, place, near, best);
}

static void find_join(bjx_crossover *self, int first, join *best) {
    mark_subtour(self, first, true);
    int end = first;
    do {
        int32_t begin = segment_begin(self, end);
        int32_t size = bjx_segment_size(self->parents[0], self->child, end);
        scan_places(self, begin, size <= 2 * JOIN_REACH ? size : JOIN_REACH, best);
        if (size > 2 * JOIN_REACH)
            scan_places(self, begin + size - JOIN_REACH, JOIN_REACH, best);
        end = self->child->joined[self->child->opposite[end]];
    } while (end != first);
    mark_subtour(self, first, false);
}

/* Returns the near end of the edge, after making it a cut that is joined to itself if need be. */
static int loosen(bjx_crossover *self, const half_edge *edge) {
    bjx_rewiring *child = self->child;
    int32_t place = edge->side ? edge->place : bjx_place_before(self->parents[0], edge->place);
    if (self->cut_at[place] < 0) {
        int cut = child->count++;
        self->cut_at[place] = (int16_t)cut;
        child->places[cut] = place;
        bjx_join_ends(child, 2 * cut, 2 * cut + 1, edge->weight);
    }
    return 2 * self->cut_at[place] + !edge->side;
}

/* Joins the smallest subtour to another until one is left. False if the gain runs out first. */
static bool join_subtours(bjx_crossover *self) {
    bjx_rewiring *child = self->child;
    for (;;) {
        bjx_find_segments(child);
        int32_t subtour_count = 0;
        int smallest = smallest_subtour(self, &subtour_count);
        self->work += WORK_PER_SCAN * (int64_t)child->count;
        if (subtour_count == 1)
            return true;
        join best = {.cost = child->gain, .inner.place = -1};
        find_join(self, smallest, &best);
        if (best.inner.place < 0)
            return false;
        int inner = loosen(self, &best.inner);
        int outer = loosen(self, &best.outer);
        bjx_join_ends(child, child->joined[inner], child->joined[outer], best.far_weight);
        bjx_join_ends(child, inner, outer, best.near_weight);
        child->gain -= best.cost;
    }
}

/* A random cycle, not yet swapped in, that has nodes both inside the marked subtour and outside. */
static int32_t find_straddler(bjx_crossover *self) {
    int32_t cycle = bjx_random_below(&self->random, self->cycle_count);
    for (int32_t tried = 0; tried < self->cycle_count; tried++) {
        cycle = cycle + 1 < self->cycle_count ? cycle + 1 : 0;
        const bjx_stride *strides = self->cycles + self->cycle_starts[cycle];
        int32_t cuts = cuts_of(self, cycle);
        if (self->cut_at[strides->place] >= 0 || self->child->count + cuts > LONGEST_CYCLE)
            continue;
        int32_t inside = 0;
        for (int32_t k = 0; k < cuts; k++)
            inside += self->is_inside[strides[2 * k].place];
        self->work += WORK_PER_PLACE * (int64_t)cuts;
        if (inside > 0 && inside < cuts)
            return cycle;
    }
    return -1;
}

static void swap_in_straddlers(bjx_crossover *self, int32_t most) {
    for (; most > 0; most--) {
        bjx_find_segments(self->child);
        int32_t subtour_count = 0;
        int smallest = smallest_subtour(self, &subtour_count);
        if (subtour_count == 1)
            return;
        mark_subtour(self, smallest, true);
        int32_t cycle = find_straddler(self);
        mark_subtour(self, smallest, false);
        if (cycle < 0)
            return;
        swap_in(self, cycle);
    }
}

bool bjx_make_child(bjx_crossover *self, int32_t cycle, int32_t extra) {
    bjx_rewiring *child = self->child;
    if (cuts_of(self, cycle) > LONGEST_CYCLE)
        return false;
    child->count = child->sorted_count = 0;
    child->gain = 0;
    swap_in(self, cycle);
    if (child->gain > 0)
        swap_in_straddlers(self, extra);
    bool is_shorter = child->gain > 0 && join_subtours(self);
    for (int32_t cut = 0; cut < child->count; cut++)
        self->cut_at[child->places[cut]] = -1;
    return is_shorter;
}
