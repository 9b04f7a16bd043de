#include "tsp/edges.h"

#include "tsp/sets.h"

#include <string.h>

void bjx_admit_edge(bjx_edge_set *set, int32_t a, int32_t b) {
    int32_t low = a < b ? a : b;
    int32_t high = a < b ? b : a;
    bjx_edges *edges = &set->edges;
    for (int32_t k = set->first[low]; k >= 0; k = set->next[k])
        if (edges->items[k].b == high)
            return;
    edges->items[edges->count] = (bjx_tsp_edge){low, high, bjx_weight(set->space->instance, a, b)};
    set->next[edges->count] = set->first[low];
    set->first[low] = edges->count++;
}

void bjx_edge_set_open(bjx_edge_set *set, const bjx_space *space, size_t capacity,
                       bjx_workspace *workspace) {
    const bjx_instance *instance = space->instance;
    *set = (bjx_edge_set){.space = space,
                          .edges.items = BJX_TAKE(workspace, capacity, bjx_tsp_edge),
                          .first = BJX_TAKE(workspace, instance->count, int32_t),
                          .next = BJX_TAKE(workspace, capacity, int32_t)};
    if (workspace->failed)
        return;
    memset(set->first, -1, instance->count * sizeof *set->first);
    for (int32_t node = 0; node < instance->count; node++)
        for (int side = 0; side < 2; side++)
            if (instance->fixed[node][side] > node)
                bjx_admit_edge(set, node, instance->fixed[node][side]);
    set->edges.forced_count = set->edges.count;
}

static void admit_nearest(bjx_edge_set *set, bjx_query query, bjx_stop *stop) {
    bjx_stop_after(stop, bjx_find_nearest(set->space, &query));
    for (int32_t k = 0; k < query.count; k++)
        bjx_admit_edge(set, query.from, query.nodes[k]);
}

void bjx_add_nearest(bjx_edge_set *set, int32_t wanted, bjx_stop *stop) {
    for (int32_t node = 0; node < set->space->instance->count && !stop->stopped; node++)
        admit_nearest(set, (bjx_query){node, wanted, .limit = INT64_MAX}, stop);
}

void bjx_add_nearest_all_round(bjx_edge_set *set, bjx_stop *stop) {
    const bjx_instance *instance = set->space->instance;
    int32_t orthants = instance->cities.axes ? 1 << instance->cities.axes : 0;
    for (int32_t node = 0; node < instance->count && !stop->stopped; node++)
        for (int32_t orthant = 1; orthant <= orthants; orthant++)
            admit_nearest(set, (bjx_query){node, 1, INT64_MAX, .orthant = orthant}, stop);
}

/* The lightest edge that leads from a node, or from a tree, to another tree. */
typedef struct bridge {
    int64_t weight; /* only a lower bound, while `to` is -1 */
    int32_t from, to;
} bridge;

typedef struct forest {
    bjx_edge_set *set;
    int32_t first;
    int32_t *parents;
    bjx_groups trees;
    bridge *of_node, *of_tree;
} forest;

static void offer(forest *self, int32_t node) {
    bridge *best = &self->of_tree[self->trees.of_node[node]];
    if (self->of_node[node].to >= 0 && self->of_node[node].weight < best->weight)
        *best = self->of_node[node];
}

/* A node's bridge only ever gets heavier, so it is sought only where it could be its tree's. */
static void find_bridges(forest *self, bjx_stop *stop) {
    const bjx_space *space = self->set->space;
    int32_t count = space->instance->count;
    memset(self->trees.of_box, -1, space->box_count * sizeof(int32_t));
    for (int32_t node = 0; node < count; node++) {
        self->trees.of_node[node] = bjx_root_of(self->parents, node);
        self->of_tree[node] = (bridge){INT64_MAX, -1, -1};
    }
    for (int32_t node = self->first; node < count; node++) {
        bridge *own = &self->of_node[node];
        if (own->to >= 0 && self->trees.of_node[own->to] == self->trees.of_node[node])
            own->to = -1;
        offer(self, node);
    }
    for (int32_t node = self->first; node < count; node++) {
        int64_t limit = self->of_tree[self->trees.of_node[node]].weight;
        if (self->of_node[node].weight >= limit)
            continue;
        bjx_query query = {.from = node,
                           .wanted = 1,
                           .limit = limit,
                           .first = self->first,
                           .groups = &self->trees};
        if (bjx_stop_after(stop, bjx_find_nearest(space, &query)))
            return;
        self->of_node[node] = (bridge){query.limit, node, query.count ? query.nodes[0] : -1};
        offer(self, node);
    }
}

/* Boruvka's method: each round joins every tree to its nearest. */
static void grow_forest(forest *self, bjx_stop *stop) {
    int32_t count = self->set->space->instance->count;
    const bjx_edges *edges = &self->set->edges;
    int32_t trees = count - self->first;
    bjx_count_up(self->parents, count);
    for (int32_t k = 0; k < edges->forced_count; k++)
        if (edges->items[k].a >= self->first)
            trees -= bjx_unite(self->parents, edges->items[k].a, edges->items[k].b);
    for (int32_t node = 0; node < count; node++)
        self->of_node[node] = (bridge){INT64_MIN, node, -1};
    while (trees > 1 && !stop->stopped) {
        find_bridges(self, stop);
        for (int32_t root = self->first; root < count && !stop->stopped; root++) {
            bridge best = self->of_tree[root];
            if (best.to >= 0 && bjx_unite(self->parents, best.from, best.to)) {
                bjx_admit_edge(self->set, best.from, best.to);
                trees--;
            }
        }
    }
}

void bjx_add_spanning_tree(bjx_edge_set *set, int32_t first, bjx_workspace *workspace,
                           bjx_stop *stop) {
    int32_t count = set->space->instance->count;
    bjx_mark mark = workspace->top;
    forest self = {.set = set,
                   .first = first,
                   .parents = BJX_TAKE(workspace, count, int32_t),
                   .trees = {BJX_TAKE(workspace, count, int32_t),
                             BJX_TAKE(workspace, set->space->box_count, int32_t)},
                   .of_node = BJX_TAKE(workspace, count, bridge),
                   .of_tree = BJX_TAKE(workspace, count, bridge)};
    if (workspace->failed)
        return;
    grow_forest(&self, stop);
    bjx_rewind(workspace, mark);
}

/* Bits that sort as the key does, to a float's precision. */
static uint32_t sortable(int64_t key) {
    float rounded = (float)key;
    uint32_t bits = 0;
    memcpy(&bits, &rounded, sizeof bits);
    return key < 0 ? ~bits : bits | 1U << 31;
}

static void sort_by_byte(const uint64_t *from, uint64_t *to, int32_t count, int shift) {
    int32_t starts[UINT8_MAX + 2] = {0};
    for (int32_t k = 0; k < count; k++)
        starts[(uint8_t)(from[k] >> shift) + 1]++;
    for (int digit = 0; digit < UINT8_MAX; digit++)
        starts[digit + 1] += starts[digit];
    for (int32_t k = 0; k < count; k++)
        to[starts[(uint8_t)(from[k] >> shift)]++] = from[k];
}

bool bjx_rank_edges(const bjx_edges *edges, const int64_t *keys, int32_t *ranking,
                    bjx_workspace *workspace, bjx_stop *stop) {
    int32_t count = edges->count - edges->forced_count;
    bjx_mark mark = workspace->top;
    uint64_t *sides[] = {BJX_TAKE(workspace, count, uint64_t),
                         BJX_TAKE(workspace, count, uint64_t)};
    if (workspace->failed)
        return false;
    for (int32_t k = edges->forced_count; k < edges->count; k++)
        sides[0][k - edges->forced_count] = (uint64_t)sortable(keys[k]) << 32 | (uint32_t)k;
    int pass = 0;
    for (; pass < 4 && !bjx_stop_after(stop, 4L * count); pass++)
        sort_by_byte(sides[pass % 2], sides[!(pass % 2)], count, 32 + 8 * pass);
    for (int32_t k = 0; k < count; k++)
        ranking[k] = (int32_t)(uint32_t)sides[pass % 2][k];
    bjx_rewind(workspace, mark);
    return true;
}

bjx_candidates bjx_take_candidates(int32_t node_count, int32_t width, bjx_workspace *workspace) {
    return (bjx_candidates){BJX_TAKE(workspace, (size_t)node_count * (width + 1), bjx_candidate),
                            width};
}

static void insert_candidate(bjx_candidates *candidates, int32_t node, bjx_candidate candidate) {
    bjx_candidate *row = bjx_candidates_of(candidates, node);
    int32_t place = candidates->width - 1;
    if (row[place].weight != BJX_NO_EDGE)
        return;
    for (; place > 0 && row[place - 1].weight > candidate.weight; place--)
        row[place] = row[place - 1];
    row[place] = candidate;
}

void bjx_choose_candidates(bjx_candidates *candidates, const bjx_edge_set *set,
                           const int32_t *ranking, bjx_stop *stop) {
    const int64_t *penalties = set->space->penalties;
    for (size_t k = 0; k < (size_t)set->space->instance->count * (candidates->width + 1); k++)
        candidates->items[k] = (bjx_candidate){BJX_NO_EDGE, -1};
    int32_t count = set->edges.count - set->edges.forced_count;
    for (int32_t k = 0; k < count && !bjx_stop_after(stop, 50); k++) {
        bjx_tsp_edge edge = set->edges.items[ranking[k]];
        int64_t weight = edge.weight + penalties[edge.a] + penalties[edge.b];
        insert_candidate(candidates, edge.a, (bjx_candidate){weight, edge.b});
        insert_candidate(candidates, edge.b, (bjx_candidate){weight, edge.a});
    }
}
