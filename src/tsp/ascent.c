#include "tsp/ascent.h"

#include "base/scalar.h"
#include "tsp/sets.h"

#include <string.h>

/* The share of the last direction in the next. More damps the zigzag, and turns slower. */
static const float MOMENTUM = 0.6F;

/* Each node's moat is widened by this share of the mean, so that twins can part. */
static const double LEAST_MOAT = 0.5;

/* Narrows the moats of sets. More moves far clusters sooner, and slows the nodes within. */
static const float SET_DAMPING = 0.4F;

void bjx_climber_open(bjx_climber *climber, const bjx_instance *instance, size_t capacity,
                      bjx_workspace *workspace) {
    int32_t node_count = instance->count;
    *climber = (bjx_climber){.is_directed = instance->cities.is_directed,
                             .clusters = BJX_TAKE(workspace, 2 * (size_t)node_count, bjx_cluster),
                             .cluster_count = node_count,
                             .direction = BJX_TAKE(workspace, node_count, float),
                             .trial_penalties = BJX_TAKE(workspace, node_count, int64_t)};
    bjx_one_tree_open(&climber->tree, node_count, capacity, workspace);
    for (int32_t node = 0; node < node_count && !workspace->failed; node++)
        climber->clusters[node] = (bjx_cluster){.parent = -1, .moat = 1};
}

/* The weight from which the heights of unions count: that of the first free one, or 0. */
static int64_t ground_level(const bjx_one_tree *tree, const bjx_edges *edges) {
    for (int32_t k = 0; k < tree->node_count - 2; k++)
        if (tree->links[k].edge >= edges->forced_count)
            return tree->links[k].weight < 0 ? tree->links[k].weight : 0;
    return 0;
}

/* A moat is the height at which a cluster joins another, less that at which it formed. */
void bjx_find_clusters(bjx_climber *climber, const bjx_edges *edges, const int64_t *penalties) {
    bjx_one_tree *tree = &climber->tree;
    bjx_record_unions(tree, edges, penalties);
    int32_t node_count = tree->node_count;
    int64_t ground = ground_level(tree, edges);
    bjx_cluster *clusters = climber->clusters;
    int32_t *cluster_of_root = tree->labels;
    bjx_count_up(cluster_of_root, node_count);
    for (int32_t node = 0; node < node_count; node++)
        clusters[node] = (bjx_cluster){.parent = -1};
    double heights = 1;
    int32_t raised = 1;
    for (int32_t k = 0; k < node_count - 2; k++) {
        const bjx_link *link = &tree->links[k];
        float height = link->edge < edges->forced_count ? 0 : (float)(link->weight - ground);
        heights += height;
        raised += height > 0;
        clusters[node_count + k] = (bjx_cluster){.parent = -1, .moat = -height};
        for (int side = 0; side < 2; side++) {
            int32_t *cluster = &cluster_of_root[link->ends[side]];
            clusters[*cluster].parent = node_count + k;
            clusters[*cluster].moat += height;
            clusters[*cluster].moat *= *cluster < node_count ? 1 : SET_DAMPING;
            *cluster = node_count + k;
        }
    }
    for (int32_t node = 0; node < node_count; node++)
        clusters[node].moat += (float)(LEAST_MOAT * heights / raised);
    climber->cluster_count = 2 * node_count - 2;
    clusters[climber->cluster_count - 1].moat = 0;
}

/* Sets each node's pull to the sum, over its clusters, of the moat times the excess of degree.
 * Returns how fast the bound would rise along those pulls. */
static double find_pulls(bjx_climber *climber) {
    bjx_cluster *clusters = climber->clusters;
    for (int32_t k = 0; k < climber->cluster_count; k++)
        clusters[k].pulls[0] = clusters[k].pulls[1] = 0;
    for (int32_t node = 0; node < climber->tree.node_count; node++)
        clusters[node].pulls[node & climber->is_directed] = (float)climber->tree.excess[node];
    double slope = 0;
    for (int32_t k = 0; k < climber->cluster_count; k++) {
        bjx_cluster own = clusters[k];
        for (int side = 0; side < 2 && own.parent >= 0; side++)
            clusters[own.parent].pulls[side] += own.pulls[side];
        for (int side = 0; side < 2; side++)
            clusters[k].pulls[side] = own.moat * own.pulls[side];
        slope += own.moat * (own.pulls[0] * own.pulls[0] + own.pulls[1] * own.pulls[1]);
    }
    for (int32_t k = climber->cluster_count - 1; k >= 0; k--)
        for (int side = 0; side < 2 && clusters[k].parent >= 0; side++)
            clusters[k].pulls[side] += clusters[clusters[k].parent].pulls[side];
    return slope;
}

static void take_step(bjx_climber *climber, double rise, int64_t most_penalty) {
    double most = (double)most_penalty;
    double step = rise / find_pulls(climber);
    for (int32_t node = 0; node < climber->tree.node_count; node++) {
        float pull = climber->clusters[node].pulls[node & climber->is_directed];
        float *direction = &climber->direction[node];
        *direction = MOMENTUM * *direction + (1 - MOMENTUM) * pull;
        double moved = (double)climber->trial_penalties[node] + step * *direction;
        climber->trial_penalties[node] = (int64_t)bjx_max(-most, bjx_min(moved, most));
    }
}

void bjx_ascend(bjx_climber *climber, const bjx_edges *edges, const bjx_ascent *ascent,
                int64_t *penalties, bjx_stop *stop) {
    bjx_one_tree *tree = &climber->tree;
    size_t bytes = tree->node_count * sizeof *penalties;
    memcpy(climber->trial_penalties, penalties, bytes);
    memset(climber->direction, 0, tree->node_count * sizeof *climber->direction);
    double share = ascent->first_share;
    double decay = pow(ascent->last_share / share, 1.0 / ascent->steps);
    int64_t best = INT64_MIN;
    for (int32_t step = 0; step < ascent->steps; step++) {
        bjx_find_one_tree(tree, edges, climber->trial_penalties, stop);
        if (tree->bound == INT64_MAX)
            return;
        if (tree->bound > best || tree->is_tour) {
            best = tree->bound;
            memcpy(penalties, climber->trial_penalties, bytes);
        }
        if (best >= ascent->enough || tree->is_tour)
            return;
        take_step(climber, share * (double)(ascent->target - best), ascent->most_penalty);
        share *= decay;
    }
    bjx_find_one_tree(tree, edges, penalties, stop);
}
