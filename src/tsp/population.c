#include "tsp/population.h"

#include "base/parallel.h"
#include "base/scalar.h"

#include <string.h>

/* The share of good edges that a greedy tour puts off. More gives varied tours, slowly. */
static const double DOUBT = 0.5;

/* A pair tries this many cycles, and more until one gains. More choose better, and take longer.
 * If none gains alone, it tries blocks of cycles. */
enum {
    CHILDREN = 30,
    BLOCKS = 100,
    MOST_EXTRA_CYCLES = 8
};

/* Stands for the loss of diversity of a child that loses none. */
static const double NO_LOSS = 1e-9;

/* In nanoseconds, for each node of a member. */
static const double WORK_TO_BUILD = 2000;
static const double WORK_TO_MATE = 20;
static const double WORK_TO_ADOPT = 0.5;

size_t bjx_member_bytes(int32_t node_count) {
    return sizeof(bjx_rewiring) + (size_t)node_count * (2 * sizeof(int32_t) + sizeof(int64_t));
}

static int32_t node_count_of(const bjx_tours *tours) {
    return tours->guide->space.instance->count;
}

void bjx_tours_open(bjx_tours *tours, const bjx_guide *guide, int workers, uint64_t seed,
                    bjx_workspace *workspace) {
    *tours = (bjx_tours){.guide = guide,
                         .breeders = BJX_TAKE(workspace, workers, bjx_breeder),
                         .workers = workers,
                         .random = {seed}};
    for (int k = 0; k < workers && !workspace->failed; k++)
        tours->breeders[k] =
            (bjx_breeder){bjx_take_greedy(&guide->space, workspace),
                          bjx_take_lin_kernighan(&guide->space, &guide->candidates, workspace),
                          bjx_take_crossover(&guide->space, &guide->candidates, workspace)};
}

static void for_members(bjx_tours *tours, int32_t count, double work, bjx_task task,
                        bjx_stop *stop) {
    int workers = bjx_worker_count(tours->workers, work * count * node_count_of(tours));
    bjx_parallel_for((size_t)count, workers, stop, task, tours);
}

void bjx_empty_population(bjx_tours *tours, int32_t capacity, bjx_workspace *workspace) {
    tours->count = 0;
    tours->seed = bjx_random_bits(&tours->random);
    tours->members = BJX_TAKE(workspace, capacity, bjx_tour);
    tours->children = BJX_TAKE(workspace, capacity, bjx_rewiring);
    tours->entropy = BJX_TAKE(workspace, capacity + 2, double);
    tours->census = BJX_TAKE(workspace, node_count_of(tours), bjx_census_row);
}

static uint64_t seed_for(const bjx_tours *tours, size_t index) {
    return bjx_random_bits(&(bjx_random){tours->seed + index});
}

static void build_member(void *context, size_t index, int worker, bjx_stop *stop) {
    bjx_tours *tours = context;
    bjx_breeder *breeder = &tours->breeders[worker];
    bjx_tour *tour = &tours->members[tours->count + index];
    bjx_random random = {seed_for(tours, tours->count + index)};
    if (stop->stopped)
        return;
    bjx_build_greedily(&breeder->greedy, &tours->guide->graph.edges, tours->guide->ranking, DOUBT,
                       &random, tour, stop);
    bjx_improve_tour(&breeder->search, tours->shape, &random, tour, stop);
}

void bjx_add_members(bjx_tours *tours, int32_t count, bjx_workspace *workspace, bjx_stop *stop) {
    for (int32_t k = 0; k < count; k++)
        tours->members[tours->count + k] = bjx_take_tour(node_count_of(tours), workspace);
    if (workspace->failed)
        return;
    for_members(tours, count, WORK_TO_BUILD, build_member, stop);
    tours->count += count;
}

static int32_t count_of_edge(const bjx_tours *tours, int32_t a, int32_t b) {
    const bjx_census_row *row = &tours->census[a < b ? a : b];
    int32_t high = a < b ? b : a;
    int32_t count = 0;
    for (int slot = 0; slot < BJX_CENSUS_SLOTS; slot++)
        count += row->counts[slot] & -(int32_t)(row->nodes[slot] == high);
    return count < tours->count ? count : tours->count;
}

static void count_edge(bjx_tours *tours, int32_t a, int32_t b, int32_t change) {
    bjx_census_row *row = &tours->census[a < b ? a : b];
    int32_t high = a < b ? b : a;
    int chosen = 0;
    while (chosen < BJX_CENSUS_SLOTS && row->nodes[chosen] != high)
        chosen++;
    for (int slot = 0; chosen == BJX_CENSUS_SLOTS && slot < BJX_CENSUS_SLOTS; slot++)
        if (row->counts[slot] == 0)
            chosen = slot;
    if (chosen < BJX_CENSUS_SLOTS && row->counts[chosen] + change >= 0) {
        row->nodes[chosen] = high;
        row->counts[chosen] += change;
    }
}

static void count_tour(bjx_tours *tours, const bjx_tour *tour, int32_t change) {
    for (int32_t place = 0; place < tour->count; place++)
        count_edge(tours, tour->nodes[place], tour->nodes[bjx_place_after(tour, place)], change);
}

void bjx_take_census(bjx_tours *tours, bjx_stop *stop) {
    memset(tours->census, 0, node_count_of(tours) * sizeof *tours->census);
    for (int32_t k = 0; k < tours->count && !bjx_stop_after(stop, 10L * node_count_of(tours)); k++)
        count_tour(tours, &tours->members[k], 1);
    for (int32_t count = 0; count <= tours->count + 1; count++)
        tours->entropy[count] = count ? -count * log(count) : 0;
}

/* The fall in the entropy of the population's edges, if the child replaced its parent. */
static double diversity_lost(const bjx_tours *tours, const bjx_tour *parent,
                             const bjx_rewiring *child) {
    const double *entropy = tours->entropy;
    double loss = 0;
    for (int end = 0; end < 2 * child->count; end++) {
        int32_t node = bjx_node_at_end(parent, child, end);
        if (end % 2 == 0) {
            int32_t count = count_of_edge(tours, node, bjx_node_at_end(parent, child, end + 1));
            loss += count ? entropy[count] - entropy[count - 1] : 0;
        }
        if (end < child->joined[end]) {
            int32_t count =
                count_of_edge(tours, node, bjx_node_at_end(parent, child, child->joined[end]));
            loss += entropy[count] - entropy[count + 1];
        }
    }
    return loss;
}

static void copy_rewiring(bjx_rewiring *to, const bjx_rewiring *from) {
    size_t count = (size_t)from->count;
    to->count = from->count;
    to->gain = from->gain;
    memcpy(to->places, from->places, count * sizeof *to->places);
    memcpy(to->joined, from->joined, 2 * count * sizeof *to->joined);
    memcpy(to->weights, from->weights, 2 * count * sizeof *to->weights);
    memcpy(to->opposite, from->opposite, 2 * count * sizeof *to->opposite);
}

typedef struct choice {
    const bjx_tours *tours;
    bjx_crossover *crossover;
    bjx_rewiring *chosen;
    double merit;
    bjx_stop *stop;
} choice;

static void try_child(choice *self, int32_t cycle, int32_t extra_cycles) {
    bjx_crossover *crossover = self->crossover;
    if (bjx_make_child(crossover, cycle, extra_cycles)) {
        double loss = diversity_lost(self->tours, crossover->parents[0], crossover->child);
        double merit = (double)crossover->child->gain / bjx_max(loss, NO_LOSS);
        if (merit > self->merit) {
            self->merit = merit;
            copy_rewiring(self->chosen, crossover->child);
        }
    }
    bjx_stop_after(self->stop, crossover->work);
    crossover->work = 0;
}

static void choose_child(void *context, size_t index, int worker, bjx_stop *stop) {
    bjx_tours *tours = context;
    bjx_crossover *crossover = &tours->breeders[worker].crossover;
    choice best = {tours, crossover, &tours->children[index], 0, stop};
    best.chosen->count = 0;
    if (bjx_stop_after(stop, node_count_of(tours)))
        return;
    bjx_begin_crossing(crossover, &tours->members[index],
                       &tours->members[(index + 1) % tours->count], seed_for(tours, index));
    for (int32_t k = 0; (k < CHILDREN || best.merit == 0) && !stop->stopped; k++) {
        if (!bjx_find_cycle(crossover))
            break;
        try_child(&best, k, 0);
    }
    if (best.merit > 0)
        return;
    for (int32_t k = 0; k < crossover->cycle_count && k < BLOCKS && !stop->stopped; k++)
        try_child(&best, k, 1 + bjx_random_below(&crossover->random, MOST_EXTRA_CYCLES));
}

static void adopt_child(void *context, size_t index, int worker, bjx_stop *stop) {
    bjx_tours *tours = context;
    bjx_tour *spare = &tours->breeders[worker].search.spare;
    if (tours->children[index].count > 0 && !stop->stopped)
        bjx_stop_after(stop,
                       bjx_rewire_tour(&tours->members[index], &tours->children[index], spare));
}

static void count_child(bjx_tours *tours, const bjx_tour *parent, const bjx_rewiring *child) {
    for (int end = 0; end < 2 * child->count; end++) {
        int32_t node = bjx_node_at_end(parent, child, end);
        if (end % 2 == 0)
            count_edge(tours, node, bjx_node_at_end(parent, child, end + 1), -1);
        if (end < child->joined[end])
            count_edge(tours, node, bjx_node_at_end(parent, child, child->joined[end]), 1);
    }
}

static void swap_members(bjx_tours *tours, int32_t a, int32_t b) {
    bjx_tour kept = tours->members[a];
    tours->members[a] = tours->members[b];
    tours->members[b] = kept;
}

bool bjx_breed_tours(bjx_tours *tours, bjx_stop *stop) {
    for (int32_t k = 1; k < tours->count; k++)
        swap_members(tours, k, bjx_random_below(&tours->random, k + 1));
    tours->seed = bjx_random_bits(&tours->random);
    for_members(tours, tours->count, WORK_TO_MATE, choose_child, stop);
    bool has_improved = false;
    for (int32_t k = 0; k < tours->count && !stop->stopped; k++) {
        count_child(tours, &tours->members[k], &tours->children[k]);
        has_improved |= tours->children[k].count > 0;
    }
    for_members(tours, tours->count, WORK_TO_ADOPT, adopt_child, stop);
    return has_improved;
}

void bjx_replace_longest(bjx_tours *tours, const bjx_tour *tour) {
    bjx_tour *longest = tours->members;
    for (int32_t k = 1; k < tours->count; k++)
        if (tours->members[k].length > longest->length)
            longest = &tours->members[k];
    count_tour(tours, longest, -1);
    *longest = *tour;
    count_tour(tours, longest, 1);
}

bjx_tour *bjx_shortest_member(const bjx_tours *tours) {
    bjx_tour *shortest = tours->members;
    for (int32_t k = 1; k < tours->count; k++)
        if (tours->members[k].length < shortest->length)
            shortest = &tours->members[k];
    return shortest;
}
