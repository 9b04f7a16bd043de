#include "tsp/christofides.h"

#include "tsp/edges.h"
#include "tsp/matching.h"

#include <string.h>

/* Edge k is the arcs 2k and 2k + 1, one each way, and may repeat another edge. */
typedef struct multigraph {
    int32_t *first; /* by node: an arc that leaves it, or -1 */
    int32_t *next;  /* by arc: another from the same node, or -1 */
    int32_t *head;  /* by arc; -1 once the edge is walked */
    int32_t arc_count;
    bool *is_odd; /* by node */
} multigraph;

static void connect(multigraph *graph, int32_t a, int32_t b) {
    for (int side = 0; side < 2; side++) {
        int32_t from = side ? b : a;
        graph->head[graph->arc_count] = side ? a : b;
        graph->next[graph->arc_count] = graph->first[from];
        graph->first[from] = graph->arc_count++;
        graph->is_odd[from] ^= 1;
    }
}

static void add_spanning_tree(multigraph *graph, const bjx_instance *instance,
                              bjx_workspace *workspace, bjx_stop *stop) {
    bjx_instance unfixed = *instance;
    unfixed.fixed = bjx_take(workspace, instance->count, sizeof *unfixed.fixed);
    if (workspace->failed)
        return;
    memset(unfixed.fixed, -1, instance->count * sizeof *unfixed.fixed);
    bjx_space space;
    bjx_edge_set tree;
    bjx_space_open(&space, &unfixed, workspace);
    bjx_edge_set_open(&tree, &space, (size_t)instance->count, workspace);
    bjx_add_spanning_tree(&tree, 0, workspace, stop);
    if (workspace->failed)
        return;
    for (int32_t k = 0; k + 1 < instance->count; k++)
        connect(graph, stop->stopped ? k : tree.edges.items[k].a,
                stop->stopped ? k + 1 : tree.edges.items[k].b);
}

/* Leaves every degree even, except at the ends of a path. */
static void add_matching(multigraph *graph, const bjx_instance *instance, bjx_workspace *workspace,
                         bjx_stop *stop) {
    int32_t *odd = BJX_TAKE(workspace, instance->count, int32_t);
    int32_t *mates = BJX_TAKE(workspace, instance->count, int32_t);
    if (workspace->failed)
        return;
    if (instance->end >= 0) {
        graph->is_odd[instance->start] ^= 1;
        graph->is_odd[instance->end] ^= 1;
    }
    int32_t count = 0;
    for (int32_t node = 0; node < instance->count; node++)
        if (graph->is_odd[node])
            odd[count++] = node;
    bjx_match_perfectly(instance, odd, count, mates, workspace, stop);
    for (int32_t k = 0; k < count && !workspace->failed; k++)
        if (k < mates[k])
            connect(graph, odd[k], odd[mates[k]]);
}

/* Hierholzer's walk along every edge, which comes off the stack backwards, so begins at a path's
 * end. Each node is kept where it is first met, but that end last. */
static void walk_and_shortcut(multigraph *graph, const bjx_instance *instance, int32_t *stack,
                              int32_t *nodes) {
    bool *is_met = graph->is_odd;
    memset(is_met, 0, (size_t)instance->count);
    if (instance->end >= 0) {
        is_met[instance->end] = true;
        nodes[instance->count - 1] = instance->end;
    }
    stack[0] = instance->end >= 0 ? instance->end : instance->start;
    for (int32_t top = 0, count = 0; top >= 0;) {
        int32_t node = stack[top];
        int32_t arc = graph->first[node];
        if (arc < 0) {
            top--;
            if (!is_met[node])
                nodes[count++] = node;
            is_met[node] = true;
            continue;
        }
        graph->first[node] = graph->next[arc];
        if (graph->head[arc] >= 0)
            stack[++top] = graph->head[arc];
        graph->head[arc ^ 1] = -1;
    }
}

bool bjx_christofides(const bjx_instance *instance, int64_t *tour, bjx_workspace *workspace,
                      bjx_stop *stop) {
    size_t count = (size_t)instance->count;
    multigraph graph = {.first = BJX_TAKE(workspace, count, int32_t),
                        .next = BJX_TAKE(workspace, 3 * count, int32_t),
                        .head = BJX_TAKE(workspace, 3 * count, int32_t),
                        .is_odd = BJX_TAKE(workspace, count, bool)};
    int32_t *stack = BJX_TAKE(workspace, 2 * count, int32_t);
    int32_t *nodes = BJX_TAKE(workspace, count, int32_t);
    if (workspace->failed)
        return false;
    memset(graph.first, -1, count * sizeof *graph.first);
    memset(graph.is_odd, 0, count);
    add_spanning_tree(&graph, instance, workspace, stop);
    add_matching(&graph, instance, workspace, stop);
    if (workspace->failed)
        return false;
    walk_and_shortcut(&graph, instance, stack, nodes);
    bjx_cities_in_order(instance, nodes, tour);
    return true;
}
