#include "tsp/guide.h"

#include "base/scalar.h"
#include "tsp/successors.h"

#include <string.h>

/* Edges for each node. More of each miss fewer good ones, and slow every step. */
enum {
    FIRST_NEAREST = 6,
    PRICED_NEAREST = 5,
    CANDIDATES = 8,
    EDGES_PER_PHASE = PRICED_NEAREST + 3, /* with those of a tour and two spanning trees */
    EDGE_CAPACITY = FIRST_NEAREST + (1 << BJX_MAX_AXES) + 2 + EDGES_PER_PHASE,
};

/* An ascent has phases, after each of which the graph gains the edges that it turned out to lack.
 * More phases and steps tighten the bound, and leave less time for tours. */
enum {
    PHASES = 3,
    USUAL_STEPS = 40,
    FEWEST_STEPS = 15,
    MOST_STEPS = 500
};
static const double FIRST_SHARE = 2;
static const double LAST_SHARE = 0.03;
static const double SECONDS_PER_EDGE_STEP = 3e-8;

/* With less time left than this many searches for the nearest, a tour comes before a good graph. */
static const double SEARCHES_TO_SPARE = 15;

/* An edge's weight counts this much less than its alpha, so does little but break ties. */
static const int64_t TIE_DIVISOR = 1000;

static bool has_ended(const bjx_guide *guide) {
    return guide->stop->stopped || guide->workspace->failed;
}

static int64_t penalised(const bjx_guide *guide, int32_t index) {
    const bjx_tsp_edge *edge = &guide->graph.edges.items[index];
    return edge->weight + guide->space.penalties[edge->a] + guide->space.penalties[edge->b];
}

static void choose_candidates(bjx_guide *guide) {
    if (bjx_rank_edges(&guide->graph.edges, guide->keys, guide->ranking, guide->workspace,
                       guide->stop) &&
        !guide->stop->stopped)
        bjx_choose_candidates(&guide->candidates, &guide->graph, guide->ranking, guide->stop);
}

void bjx_guide_open(bjx_guide *guide, const bjx_instance *instance, bjx_workspace *workspace,
                    bjx_stop *stop) {
    size_t capacity = (size_t)instance->count * EDGE_CAPACITY;
    *guide = (bjx_guide){.ranking = BJX_TAKE(workspace, capacity, int32_t),
                         .candidates = bjx_take_candidates(instance->count, CANDIDATES, workspace),
                         .bound = INT64_MIN,
                         .keys = BJX_TAKE(workspace, capacity, int64_t),
                         .best_penalties = BJX_TAKE(workspace, instance->count, int64_t),
                         .workspace = workspace,
                         .stop = stop};
    bjx_space_open(&guide->space, instance, workspace);
    bjx_edge_set_open(&guide->graph, &guide->space, capacity, workspace);
    bjx_climber_open(&guide->climber, instance, capacity, workspace);
    if (instance->cities.is_directed && !has_ended(guide))
        bjx_start_from_successors(&guide->space, &guide->graph, workspace, stop);
    if (workspace->failed)
        return;
    double started = bjx_now();
    bjx_add_nearest(&guide->graph, FIRST_NEAREST, stop);
    if (bjx_now() + SEARCHES_TO_SPARE * (bjx_now() - started) < stop->deadline)
        bjx_add_nearest_all_round(&guide->graph, stop);
    for (int32_t k = 0; k < guide->graph.edges.count; k++)
        guide->keys[k] = penalised(guide, k);
    choose_candidates(guide);
}

static bool has_room(const bjx_guide *guide) {
    return guide->graph.edges.count <=
           (EDGE_CAPACITY - EDGES_PER_PHASE) * guide->space.instance->count;
}

/* The graph must have node 0's nearest. With the least spanning tree too, its least 1-tree is that
 * of the whole instance, and so is a bound. */
static void measure_bound(bjx_guide *guide) {
    bjx_one_tree *tree = &guide->climber.tree;
    bjx_add_spanning_tree(&guide->graph, 1, guide->workspace, guide->stop);
    bjx_find_one_tree(tree, &guide->graph.edges, guide->space.penalties, guide->stop);
    if (has_ended(guide) || tree->bound <= guide->bound)
        return;
    guide->bound = tree->bound;
    memcpy(guide->best_penalties, guide->space.penalties, tree->node_count * sizeof(int64_t));
}

static int32_t steps_per_phase(const bjx_guide *guide, double seconds) {
    if (seconds == INFINITY)
        return USUAL_STEPS;
    double steps = seconds / (PHASES * SECONDS_PER_EDGE_STEP * guide->graph.edges.count);
    double most = bjx_min(MOST_STEPS, USUAL_STEPS + guide->space.instance->count);
    return (int32_t)bjx_max(FEWEST_STEPS, bjx_min(steps, most));
}

static void raise_bound(bjx_guide *guide, int64_t target, double seconds) {
    const bjx_instance *instance = guide->space.instance;
    double too_late = bjx_now() + 2 * seconds;
    double fall = pow(LAST_SHARE / FIRST_SHARE, 1.0 / PHASES);
    bjx_ascent ascent = {.steps = steps_per_phase(guide, seconds),
                         .last_share = FIRST_SHARE,
                         .target = target,
                         .enough = bjx_proving_bound(instance, target),
                         .most_penalty = bjx_most_penalty(instance)};
    for (int phase = 0; phase < PHASES && guide->bound < ascent.enough && has_room(guide);
         phase++) {
        if (has_ended(guide) || bjx_now() > too_late)
            return;
        ascent.first_share = ascent.last_share;
        ascent.last_share *= fall;
        bjx_ascend(&guide->climber, &guide->graph.edges, &ascent, guide->space.penalties,
                   guide->stop);
        bjx_space_refresh(&guide->space);
        bjx_add_nearest(&guide->graph, PRICED_NEAREST, guide->stop);
        measure_bound(guide);
    }
}

static void rank_by_alpha(bjx_guide *guide) {
    bjx_one_tree *tree = &guide->climber.tree;
    const bjx_edges *edges = &guide->graph.edges;
    memcpy(guide->space.penalties, guide->best_penalties, tree->node_count * sizeof(int64_t));
    bjx_space_refresh(&guide->space);
    bjx_find_one_tree(tree, edges, guide->space.penalties, guide->stop);
    if (!has_ended(guide))
        bjx_find_alphas(tree, edges, guide->space.penalties, guide->keys, guide->stop);
    if (has_ended(guide))
        return;
    for (int32_t k = 0; k < edges->count; k++)
        guide->keys[k] += penalised(guide, k) / TIE_DIVISOR;
    choose_candidates(guide);
}

void bjx_refine_guide(bjx_guide *guide, const bjx_tour *best, double seconds) {
    if (!has_room(guide))
        return;
    /* With a whole tour in the graph, no ascent can run off without end. */
    for (int32_t place = 0; place < best->count; place++)
        bjx_admit_edge(&guide->graph, best->nodes[place],
                       best->nodes[bjx_place_after(best, place)]);
    if (guide->bound == INT64_MIN) {
        measure_bound(guide);
        if (!has_ended(guide))
            bjx_find_clusters(&guide->climber, &guide->graph.edges, guide->space.penalties);
    }
    raise_bound(guide, best->length, seconds);
    if (!has_ended(guide))
        rank_by_alpha(guide);
}
