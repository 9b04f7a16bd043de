#include "tsp/branch.h"

#include "tsp/ascent.h"

#include <string.h>

/* More steps of ascent leave fewer branches, each slower. */
static const int32_t ROOT_STEPS = 100;
static const int32_t BRANCH_STEPS = 20;
static const double FIRST_SHARE = 2;
static const double LAST_SHARE = 0.5;

/* In nanoseconds, for a step of ascent. */
static const double WORK_PER_EDGE = 15;

/* Bounds the stack and the memory. A search this deep would not end. */
enum {
    DEEPEST = 400
};

typedef struct prover {
    bjx_greedy *greedy;
    bjx_tour *best;
    bjx_climber climber;
    int64_t *alphas;
    int32_t *forced_degrees;
    double work_left;
    bjx_workspace *workspace;
    bjx_stop *stop;
} prover;

static int64_t enough(const prover *self) {
    return bjx_proving_bound(self->greedy->space->instance, self->best->length);
}

/* The tree is a tour, and a shorter one. */
static void adopt_tree(prover *self, const bjx_edges *edges) {
    int32_t count = self->climber.tree.node_count;
    bjx_edges members = {BJX_TAKE(self->workspace, count, bjx_tsp_edge), count, count};
    if (self->workspace->failed)
        return;
    for (int32_t k = 0; k < count; k++)
        members.items[k] = edges->items[self->climber.tree.members[k]];
    bjx_build_greedily(self->greedy, &members, NULL, 0, &(bjx_random){0}, self->best, self->stop);
}

/* The heaviest free edge of the tree at a node that has too many. */
static int32_t choose_edge(const prover *self, const bjx_edges *edges) {
    const bjx_one_tree *tree = &self->climber.tree;
    int32_t chosen = -1;
    int64_t heaviest = INT64_MIN;
    for (int32_t k = 0; k < tree->node_count; k++) {
        const bjx_tsp_edge *edge = &edges->items[tree->members[k]];
        int64_t weight = edge->weight;
        if (tree->members[k] >= edges->forced_count && weight > heaviest &&
            (tree->excess[edge->a] > 0 || tree->excess[edge->b] > 0)) {
            heaviest = weight;
            chosen = tree->members[k];
        }
    }
    return chosen;
}

/* Drops the edges that no shorter tour can take, and moves `chosen` to just after the forced. */
static void drop_hopeless(prover *self, bjx_edges *edges, const int64_t *penalties,
                          int32_t chosen) {
    bjx_find_alphas(&self->climber.tree, edges, penalties, self->alphas, self->stop);
    if (self->stop->stopped)
        return;
    int64_t room = enough(self) - self->climber.tree.bound;
    bjx_tsp_edge *free_edges = edges->items + edges->forced_count;
    int32_t kept = 0;
    for (int32_t k = edges->forced_count; k < edges->count; k++) {
        bjx_tsp_edge edge = edges->items[k];
        free_edges[kept] = k == chosen && kept > 0 ? free_edges[0] : edge;
        if (k == chosen)
            free_edges[0] = edge;
        kept += self->alphas[k] < room;
    }
    edges->count = edges->forced_count + kept;
}

/* Copies the edges, with the first free one forced or banned, and without those at full nodes. */
static void restrict_edges(prover *self, const bjx_edges *edges, bool is_forced, bjx_edges *child) {
    int32_t *degrees = self->forced_degrees;
    memset(degrees, 0, self->climber.tree.node_count * sizeof *degrees);
    child->count = child->forced_count = edges->forced_count + is_forced;
    for (int32_t k = 0; k < child->count; k++) {
        child->items[k] = edges->items[k];
        degrees[edges->items[k].a]++;
        degrees[edges->items[k].b]++;
    }
    for (int32_t k = edges->forced_count + 1; k < edges->count; k++)
        if (degrees[edges->items[k].a] < 2 && degrees[edges->items[k].b] < 2)
            child->items[child->count++] = edges->items[k];
}

static bool explore(prover *self, bjx_edges *edges, int64_t *penalties, int depth);

static bool explore_branches(prover *self, const bjx_edges *edges, const int64_t *penalties,
                             int depth) {
    int32_t count = self->climber.tree.node_count;
    bjx_mark mark = self->workspace->top;
    bjx_edges child = {.items = BJX_TAKE(self->workspace, edges->count, bjx_tsp_edge)};
    int64_t *child_penalties = BJX_TAKE(self->workspace, count, int64_t);
    for (int is_forced = 0; is_forced < 2; is_forced++) {
        if (self->workspace->failed)
            return false;
        restrict_edges(self, edges, is_forced, &child);
        memcpy(child_penalties, penalties, count * sizeof *penalties);
        if (!explore(self, &child, child_penalties, depth + 1))
            return false;
    }
    bjx_rewind(self->workspace, mark);
    return true;
}

/* Whether it was shown that no tour of these edges beats the best. */
static bool explore(prover *self, bjx_edges *edges, int64_t *penalties, int depth) {
    bjx_ascent ascent = {.steps = depth == 0   ? 1
                                  : depth == 1 ? ROOT_STEPS
                                               : BRANCH_STEPS,
                         .first_share = FIRST_SHARE,
                         .last_share = LAST_SHARE,
                         .target = self->best->length,
                         .enough = enough(self),
                         .most_penalty = bjx_most_penalty(self->greedy->space->instance)};
    self->work_left -= WORK_PER_EDGE * edges->count * ascent.steps;
    if (self->work_left < 0 || depth > DEEPEST)
        return false;
    bjx_ascend(&self->climber, edges, &ascent, penalties, self->stop);
    if (self->stop->stopped || self->climber.tree.bound >= ascent.enough)
        return !self->stop->stopped;
    if (self->climber.tree.is_tour) {
        adopt_tree(self, edges);
        return !self->workspace->failed;
    }
    drop_hopeless(self, edges, penalties, choose_edge(self, edges));
    return !self->stop->stopped && explore_branches(self, edges, penalties, depth);
}

static void list_all_edges(const bjx_instance *instance, bjx_edges *edges) {
    int32_t(*fixed)[2] = instance->fixed;
    for (int32_t a = 0; a < instance->count; a++)
        for (int side = 0; side < 2; side++)
            if (fixed[a][side] > a)
                edges->items[edges->count++] =
                    (bjx_tsp_edge){a, fixed[a][side], bjx_weight(instance, a, fixed[a][side])};
    edges->forced_count = edges->count;
    for (int32_t a = 0; a < instance->count; a++)
        for (int32_t b = a + 1; b < instance->count && fixed[a][1] < 0; b++) {
            int64_t weight = bjx_weight(instance, a, b);
            if (weight != BJX_NO_EDGE && fixed[b][1] < 0 && !bjx_is_fixed(instance, a, b))
                edges->items[edges->count++] = (bjx_tsp_edge){a, b, weight};
        }
}

bool bjx_prove_tour(bjx_greedy *greedy, bjx_tour *best, double work, bjx_workspace *workspace,
                    bjx_stop *stop) {
    int32_t count = best->count;
    size_t capacity = (size_t)count * (count - 1) / 2;
    prover self = {.greedy = greedy,
                   .best = best,
                   .alphas = BJX_TAKE(workspace, capacity, int64_t),
                   .forced_degrees = BJX_TAKE(workspace, count, int32_t),
                   .work_left = work,
                   .workspace = workspace,
                   .stop = stop};
    bjx_climber_open(&self.climber, greedy->space->instance, capacity, workspace);
    bjx_edges edges = {.items = BJX_TAKE(workspace, capacity, bjx_tsp_edge)};
    int64_t *penalties = BJX_TAKE(workspace, count, int64_t);
    if (workspace->failed)
        return false;
    list_all_edges(greedy->space->instance, &edges);
    memcpy(penalties, greedy->space->penalties, count * sizeof *penalties);
    return explore(&self, &edges, penalties, 0);
}
