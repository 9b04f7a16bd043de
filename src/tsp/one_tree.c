#include "tsp/one_tree.h"

#include "tsp/sets.h"

#include <stdlib.h>
#include <string.h>

/* In nanoseconds. */
enum {
    WORK_PER_LINK = 5,
    WORK_PER_ALPHA = 30
};

/* What a forced edge counts as, so that every tree takes it and no edge can replace it. */
static const int64_t FORCED = -BJX_NO_EDGE;

void bjx_one_tree_open(bjx_one_tree *tree, int32_t node_count, size_t capacity,
                       bjx_workspace *workspace) {
    *tree = (bjx_one_tree){.node_count = node_count,
                           .members = BJX_TAKE(workspace, node_count + 1, int32_t),
                           .excess = BJX_TAKE(workspace, node_count, int32_t),
                           .links = BJX_TAKE(workspace, capacity, bjx_link),
                           .least = BJX_TAKE(workspace, node_count, int64_t),
                           .chosen = BJX_TAKE(workspace, node_count, int32_t),
                           .parents = BJX_TAKE(workspace, node_count, int32_t),
                           .labels = BJX_TAKE(workspace, node_count, int32_t)};
}

static int64_t key_of(const bjx_edges *edges, const int64_t *penalties, int32_t k) {
    const bjx_tsp_edge *edge = &edges->items[k];
    return k < edges->forced_count ? FORCED
                                   : edge->weight + penalties[edge->a] + penalties[edge->b];
}

/* Takes node 0's two lightest edges, and makes links of the others, with node k as tree k - 1. */
static int32_t make_links(bjx_one_tree *tree, const bjx_edges *edges, const int64_t *penalties) {
    int64_t lightest[] = {INT64_MAX, INT64_MAX};
    int32_t *members = tree->members;
    members[0] = members[1] = -1;
    int32_t count = 0;
    for (int32_t k = 0; k < edges->count; k++) {
        const bjx_tsp_edge *edge = &edges->items[k];
        int64_t key = key_of(edges, penalties, k);
        if (edge->a > 0) {
            tree->links[count++] = (bjx_link){key, {edge->a - 1, edge->b - 1}, k};
        } else if (key < lightest[1]) {
            int place = key >= lightest[0];
            lightest[1] = lightest[0];
            members[1] = members[0];
            lightest[place] = key;
            members[place] = k;
        }
    }
    return count;
}

/* Without branches, since no processor can predict these. */
static void choose_lightest(bjx_one_tree *tree, int32_t tree_count, int32_t link_count) {
    int64_t *restrict least = tree->least;
    int32_t *restrict chosen = tree->chosen;
    for (int32_t k = 0; k < tree_count; k++) {
        least[k] = INT64_MAX;
        chosen[k] = -1;
    }
    for (int32_t k = 0; k < link_count; k++) {
        bjx_link link = tree->links[k];
        for (int side = 0; side < 2; side++) {
            int32_t end = link.ends[side];
            int64_t known = least[end];
            chosen[end] += (k - chosen[end]) & -(int32_t)(link.weight < known);
            least[end] = link.weight < known ? link.weight : known;
        }
    }
}

/* Joins each tree along its chosen link, and labels the new trees from 0. Returns their count, or
 * -1 if a tree has no link. Ties go to the earlier link, so only pairs choose in a circle. */
static int32_t join_trees(bjx_one_tree *tree, int32_t tree_count, int32_t *member_count) {
    int32_t root_count = 0;
    for (int32_t k = 0; k < tree_count; k++) {
        if (tree->chosen[k] < 0)
            return -1;
        const bjx_link *link = &tree->links[tree->chosen[k]];
        int32_t other = link->ends[0] ^ link->ends[1] ^ k;
        bool is_root = (tree->chosen[other] == tree->chosen[k]) & (k < other);
        tree->parents[k] = is_root ? k : other;
        tree->labels[k] = root_count;
        root_count += is_root;
        tree->members[*member_count] = link->edge;
        *member_count += !is_root;
    }
    int32_t *parents = tree->parents;
    for (int32_t k = 0; k < tree_count; k++) {
        int32_t root = parents[parents[parents[parents[k]]]];
        tree->chosen[k] = tree->labels[parents[k] = bjx_root_of(parents, root)];
    }
    return root_count;
}

static int32_t relabel_links(bjx_one_tree *tree, int32_t link_count) {
    int32_t kept = 0;
    for (int32_t k = 0; k < link_count; k++) {
        bjx_link link = tree->links[k];
        link.ends[0] = tree->chosen[link.ends[0]];
        link.ends[1] = tree->chosen[link.ends[1]];
        tree->links[kept] = link;
        kept += link.ends[0] != link.ends[1];
    }
    return kept;
}

static void weigh_members(bjx_one_tree *tree, const bjx_edges *edges, const int64_t *penalties) {
    tree->bound = 0;
    for (int32_t node = 0; node < tree->node_count; node++)
        tree->excess[node] = -2;
    for (int32_t k = 0; k < tree->node_count; k++) {
        const bjx_tsp_edge *edge = &edges->items[tree->members[k]];
        tree->bound += edge->weight;
        tree->excess[edge->a]++;
        tree->excess[edge->b]++;
    }
    int32_t any_excess = 0;
    for (int32_t node = 0; node < tree->node_count; node++) {
        tree->bound += tree->excess[node] * penalties[node];
        any_excess |= tree->excess[node];
    }
    tree->is_tour = !any_excess;
}

/* Boruvka's method. */
void bjx_find_one_tree(bjx_one_tree *tree, const bjx_edges *edges, const int64_t *penalties,
                       bjx_stop *stop) {
    tree->bound = INT64_MAX;
    tree->is_tour = false;
    int32_t link_count = make_links(tree, edges, penalties);
    int32_t member_count = 2;
    int32_t tree_count = tree->members[1] < 0 ? -1 : tree->node_count - 1;
    while (tree_count > 1 && !bjx_stop_after(stop, WORK_PER_LINK * (int64_t)link_count)) {
        choose_lightest(tree, tree_count, link_count);
        tree_count = join_trees(tree, tree_count, &member_count);
        if (tree_count > 1)
            link_count = relabel_links(tree, link_count);
    }
    if (tree_count == 1)
        weigh_members(tree, edges, penalties);
}

static int compare_links(const void *a, const void *b) {
    const bjx_link *left = a;
    const bjx_link *right = b;
    if (left->weight != right->weight)
        return left->weight < right->weight ? -1 : 1;
    return left->edge - right->edge;
}

/* The smaller set goes under the larger, which keeps paths logarithmic. `chosen` gets the union at
 * which each node ceased to be a root. */
void bjx_record_unions(bjx_one_tree *tree, const bjx_edges *edges, const int64_t *penalties) {
    int32_t count = tree->node_count - 2;
    for (int32_t k = 0; k < count; k++) {
        int32_t member = tree->members[k + 2];
        const bjx_tsp_edge *edge = &edges->items[member];
        tree->links[k] = (bjx_link){key_of(edges, penalties, member), {edge->a, edge->b}, member};
    }
    qsort(tree->links, (size_t)count, sizeof *tree->links, compare_links);
    int32_t *sizes = tree->labels;
    for (int32_t node = 0; node < tree->node_count; node++) {
        tree->parents[node] = node;
        tree->chosen[node] = INT32_MAX;
        sizes[node] = 1;
    }
    for (int32_t k = 0; k < count; k++) {
        int32_t *roots = tree->links[k].ends;
        for (int side = 0; side < 2; side++)
            while (tree->parents[roots[side]] != roots[side])
                roots[side] = tree->parents[roots[side]];
        int smaller = sizes[roots[1]] < sizes[roots[0]];
        tree->parents[roots[smaller]] = roots[!smaller];
        tree->chosen[roots[smaller]] = k;
        sizes[roots[!smaller]] += sizes[roots[smaller]];
    }
}

static int64_t heaviest_between(const bjx_one_tree *tree, int32_t a, int32_t b) {
    int32_t last_union = 0;
    while (a != b) {
        int32_t earlier = tree->chosen[a] < tree->chosen[b] ? a : b;
        b ^= a ^ earlier;
        last_union = tree->chosen[earlier];
        a = tree->parents[earlier];
    }
    return tree->links[last_union].weight;
}

void bjx_find_alphas(bjx_one_tree *tree, const bjx_edges *edges, const int64_t *penalties,
                     int64_t *alphas, bjx_stop *stop) {
    bjx_record_unions(tree, edges, penalties);
    int64_t second_of_first = key_of(edges, penalties, tree->members[1]);
    for (int32_t k = 0; k < edges->count && !bjx_stop_after(stop, WORK_PER_ALPHA); k++) {
        const bjx_tsp_edge *edge = &edges->items[k];
        int64_t key = key_of(edges, penalties, k);
        int64_t replaced = edge->a ? heaviest_between(tree, edge->a, edge->b) : second_of_first;
        alphas[k] = key > replaced ? key - replaced : 0;
    }
}
