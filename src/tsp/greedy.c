#include "tsp/greedy.h"

#include "tsp/sets.h"

#include <string.h>

/* In nanoseconds. */
enum {
    WORK_PER_EDGE = 10
};

bjx_greedy bjx_take_greedy(const bjx_space *space, bjx_workspace *workspace) {
    int32_t count = space->instance->count;
    return (bjx_greedy){.space = space,
                        .links = bjx_take(workspace, count, sizeof(int32_t[2])),
                        .far_end = BJX_TAKE(workspace, count, int32_t),
                        .loose = {BJX_TAKE(workspace, count, int32_t),
                                  BJX_TAKE(workspace, space->box_count, int32_t)}};
}

static void try_edge(bjx_greedy *greedy, const bjx_tsp_edge *edge) {
    int32_t *a = greedy->links[edge->a];
    int32_t *b = greedy->links[edge->b];
    if ((a[1] & b[1]) >= 0 || greedy->far_end[edge->a] == edge->b)
        return;
    a[a[0] >= 0] = edge->b;
    b[b[0] >= 0] = edge->a;
    int32_t far_a = greedy->far_end[edge->a];
    int32_t far_b = greedy->far_end[edge->b];
    greedy->far_end[far_a] = far_b;
    greedy->far_end[far_b] = far_a;
}

/* Appends the path that begins at `node`, and returns the new count of nodes. */
static int32_t append_path(bjx_greedy *greedy, int32_t node, int32_t *nodes, int32_t count) {
    greedy->loose.of_node[node] = greedy->loose.of_node[greedy->far_end[node]] = 0;
    for (int32_t previous = -1; node >= 0;) {
        nodes[count++] = node;
        int32_t next = greedy->links[node][greedy->links[node][0] == previous];
        previous = node;
        node = next;
    }
    return count;
}

/* From the end of each path, on to the nearest loose end; after a stop, to the first. */
static void chain_paths(bjx_greedy *greedy, bjx_random *random, bjx_tour *tour, bjx_stop *stop) {
    const bjx_space *space = greedy->space;
    int32_t *is_loose = greedy->loose.of_node;
    for (int32_t node = 0; node < tour->count; node++)
        is_loose[node] = greedy->links[node][1] < 0;
    memset(greedy->loose.of_box, -1, space->box_count * sizeof(int32_t));

    int32_t node = bjx_random_below(random, tour->count);
    while (!is_loose[node])
        node = bjx_place_after(tour, node);
    int32_t step = 1 + space->instance->cities.is_directed;
    int32_t first_loose = node % step;
    for (int32_t count = 0;
         (count = append_path(greedy, node, tour->nodes, count)) < tour->count;) {
        bjx_query query = {.from = tour->nodes[count - 1],
                           .wanted = 1,
                           .limit = INT64_MAX,
                           .groups = &greedy->loose};
        if (!stop->stopped)
            bjx_stop_after(stop, bjx_find_nearest(space, &query));
        while (!is_loose[first_loose])
            first_loose += step;
        node = query.count ? query.nodes[0] : first_loose;
    }
}

void bjx_build_greedily(bjx_greedy *greedy, const bjx_edges *edges, const int32_t *ranking,
                        double doubt, bjx_random *random, bjx_tour *tour, bjx_stop *stop) {
    memset(greedy->links, -1, tour->count * sizeof *greedy->links);
    bjx_count_up(greedy->far_end, tour->count);
    for (int32_t k = 0; k < edges->forced_count; k++)
        try_edge(greedy, &edges->items[k]);
    int32_t count = edges->count - edges->forced_count;
    int32_t doubted = count < 3 * tour->count ? count : 3 * tour->count;
    for (int32_t k = 0; doubt > 0 && k < doubted && !bjx_stop_after(stop, WORK_PER_EDGE); k++)
        if (bjx_random_unit(random) >= doubt)
            try_edge(greedy, &edges->items[ranking[k]]);
    for (int32_t k = 0; k < count && !bjx_stop_after(stop, WORK_PER_EDGE); k++)
        try_edge(greedy, &edges->items[ranking[k]]);
    chain_paths(greedy, random, tour, stop);
    bjx_weigh_tour(tour, greedy->space);
}
