/* Ratings, from 0 to 1, of how well each pair of near cities would suit a tour. They depend on
 * ratios of distances alone, so moving, turning or scaling the cities changes nothing. */
#include "gnn/edge_values.h"
#include "gnn/exponential.h"

#include <math.h>
#include <stdlib.h>

/* How fast each rating falls or rises, in lengths of the edges around the pair. */
static const float KERNEL_RATE = 2.5F, DETOUR_RATE = 2, TREE_RATE = 5;

/* Longer edges count as this many times the usual, to keep the head's inputs in range. */
static const float LONGEST_EDGE = 4;

typedef struct rater {
    const bjx_pass *pass;
    const bjx_family *family;
    const double *distances;
    double *usual; /* each city's mean distance to its neighbours */
} rater;

static float relative(const rater *self, size_t from, size_t entry, double distance) {
    double unit = (self->usual[from] + self->usual[self->family->neighbors[entry]]) / 2;
    return unit > 0 ? (float)(distance / unit) : 0;
}

static bool rate_ranks(const rater *self, float *values) {
    const bjx_family *family = self->family;
    size_t *next_entry = BJX_TAKE(self->pass->workspace, family->node_count, size_t);
    if (!next_entry)
        return false;
    memcpy(next_entry, family->offsets, family->node_count * sizeof *next_entry);
    memset(values, 0, bjx_entry_count(family) * sizeof *values);
    for (size_t city = 0; city < family->node_count; city++) {
        size_t first = family->offsets[city], end = family->offsets[city + 1];
        for (size_t k = first; k < end; k++) {
            int rank = 1;
            for (size_t other = first; other < end; other++)
                rank += self->distances[other] < self->distances[k];
            values[k] += 0.5F / (float)rank;
            /* Neighbours ascend, so the entries that lead back are met in order. */
            values[next_entry[family->neighbors[k]]++] += 0.5F / (float)rank;
            if (bjx_stop_after(self->pass->stop, (int64_t)(end - first)))
                return false;
        }
    }
    return true;
}

static bool rate_detours(const rater *self, float *values) {
    const bjx_family *family = self->family;
    double *from_city = BJX_TAKE(self->pass->workspace, family->node_count, double);
    if (!from_city)
        return false;
    for (size_t city = 0; city < family->node_count; city++)
        from_city[city] = INFINITY;
    for (size_t city = 0; city < family->node_count; city++) {
        size_t first = family->offsets[city], end = family->offsets[city + 1];
        for (size_t k = first; k < end; k++)
            from_city[family->neighbors[k]] = self->distances[k];
        for (size_t k = first; k < end; k++) {
            const size_t *around = family->offsets + family->neighbors[k];
            double shortest = INFINITY;
            for (size_t leg = around[0]; leg < around[1]; leg++)
                shortest =
                    bjx_min(shortest, from_city[family->neighbors[leg]] + self->distances[leg]);
            double extra = bjx_max(shortest - self->distances[k], 0);
            values[k] = 1 - bjx_exp(-DETOUR_RATE * relative(self, city, k, extra));
            if (bjx_stop_after(self->pass->stop, (int64_t)(around[1] - around[0])))
                return false;
        }
        for (size_t k = first; k < end; k++)
            from_city[family->neighbors[k]] = INFINITY;
    }
    return true;
}

typedef struct link {
    double distance;
    int32_t from, to;
} link;

static int by_distance(const void *left, const void *right) {
    double a = ((const link *)left)->distance, b = ((const link *)right)->distance;
    return (a > b) - (a < b);
}

/* A city's place in Kruskal's merging. Paths are not compressed, so heights rise along them. */
typedef struct cluster {
    double height; /* the distance at which it joined its parent; +inf for a root */
    int32_t parent, size;
} cluster;

static void merge(cluster *clusters, link edge) {
    int32_t a = edge.from, b = edge.to;
    while (clusters[a].parent != a)
        a = clusters[a].parent;
    while (clusters[b].parent != b)
        b = clusters[b].parent;
    if (a == b)
        return;
    int32_t small = clusters[a].size < clusters[b].size ? a : b, large = a + b - small;
    clusters[large].size += clusters[small].size;
    clusters[small].parent = large;
    clusters[small].height = edge.distance;
}

/* The longest edge on the tree's path between two cities. */
static double bottleneck(const cluster *clusters, int32_t a, int32_t b) {
    double height = 0;
    while (a != b) {
        int32_t *lower = clusters[a].height < clusters[b].height ? &a : &b;
        height = clusters[*lower].height;
        *lower = clusters[*lower].parent;
    }
    return height;
}

static bool rate_tree(const rater *self, float *values) {
    const bjx_family *family = self->family;
    link *links = BJX_TAKE(self->pass->workspace, bjx_entry_count(family) / 2, link);
    cluster *clusters = BJX_TAKE(self->pass->workspace, family->node_count, cluster);
    if (self->pass->workspace->failed)
        return false;
    size_t count = 0;
    for (int32_t city = 0; city < (int32_t)family->node_count; city++) {
        clusters[city] = (cluster){INFINITY, city, 1};
        for (size_t k = family->offsets[city]; k < family->offsets[city + 1]; k++)
            if (city < family->neighbors[k])
                links[count++] = (link){self->distances[k], city, family->neighbors[k]};
    }
    qsort(links, count, sizeof *links, by_distance);
    for (size_t k = 0; k < count; k++)
        merge(clusters, links[k]);
    for (int32_t city = 0; city < (int32_t)family->node_count; city++)
        for (size_t k = family->offsets[city]; k < family->offsets[city + 1]; k++) {
            double extra = self->distances[k] - bottleneck(clusters, city, family->neighbors[k]);
            values[k] = bjx_exp(-TREE_RATE * relative(self, (size_t)city, k, extra));
        }
    return true;
}

bool bjx_rate_nearness(const bjx_pass *pass, bjx_family *family, const double *distances) {
    float *const *values = family->values;
    float *lengths = BJX_TAKE(pass->workspace, bjx_entry_count(family), float);
    rater self = {pass, family, distances, BJX_TAKE(pass->workspace, family->node_count, double)};
    if (pass->workspace->failed)
        return false;
    for (size_t city = 0; city < family->node_count; city++) {
        size_t first = family->offsets[city], end = family->offsets[city + 1];
        self.usual[city] = 0;
        for (size_t k = first; k < end; k++)
            self.usual[city] += distances[k] / (double)(end - first);
    }
    for (size_t city = 0; city < family->node_count; city++)
        for (size_t k = family->offsets[city]; k < family->offsets[city + 1]; k++) {
            lengths[k] = (float)bjx_min(relative(&self, city, k, distances[k]), LONGEST_EDGE);
            if (values[BJX_OPERATOR_KERNEL])
                values[BJX_OPERATOR_KERNEL][k] = bjx_exp(-KERNEL_RATE * lengths[k]);
        }
    family->lengths = lengths;
    return (!values[BJX_OPERATOR_RANK] || rate_ranks(&self, values[BJX_OPERATOR_RANK])) &&
           (!values[BJX_OPERATOR_DETOUR] || rate_detours(&self, values[BJX_OPERATOR_DETOUR])) &&
           (!values[BJX_OPERATOR_TREE] || rate_tree(&self, values[BJX_OPERATOR_TREE]));
}
