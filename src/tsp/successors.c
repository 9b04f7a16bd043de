#include "tsp/successors.h"

#include "base/scalar.h"
#include "bijex/assign.h"

#include <string.h>

/* The cities against which heights are measured. More outvote more stray distances. */
enum {
    LANDMARKS = 15
};

static int32_t landmark(const bjx_instance *instance, int k) {
    return (int32_t)((int64_t)k * instance->cities.count / LANDMARKS);
}

/* Half of what the way from one city to another weighs more than the way back. */
static int64_t climb(const bjx_space *space, int32_t from, int32_t to) {
    return (bjx_penalised(space, 2 * from + 1, 2 * to) -
            bjx_penalised(space, 2 * to + 1, 2 * from)) /
           2;
}

static double unevenness(const bjx_space *space) {
    double sum = 0;
    for (int32_t city = 0; city < space->instance->cities.count; city++)
        for (int k = 0; k < LANDMARKS; k++)
            sum += fabs((double)climb(space, city, landmark(space->instance, k)));
    return sum;
}

static int64_t median_climb(const bjx_space *space, int32_t city) {
    int64_t sorted[LANDMARKS];
    for (int k = 0; k < LANDMARKS; k++) {
        int64_t value = climb(space, city, landmark(space->instance, k));
        int place = k;
        for (; place > 0 && sorted[place - 1] > value; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = value;
    }
    return sorted[LANDMARKS / 2];
}

/* Hills make edges asymmetric, and cost every tour the same. The assignment cannot see them, as it
 * falls into short cycles, so they are levelled first if they explain most of the asymmetry. */
static void level_hills(bjx_space *space, int64_t *depths) {
    int32_t count = space->instance->cities.count;
    double before = unevenness(space);
    for (int32_t city = 0; city < count; city++)
        depths[city] = median_climb(space, city);
    for (size_t city = 0; city < (size_t)count; city++) {
        space->penalties[2 * city] = depths[city];
        space->penalties[2 * city + 1] = -depths[city];
    }
    if (unevenness(space) > before / 2)
        memset(space->penalties, 0, 2 * (size_t)count * sizeof *space->penalties);
}

static void fill_row(void *context, size_t city, double *weights) {
    const bjx_space *space = context;
    int32_t from = 2 * (int32_t)city + 1;
    int32_t fixed = space->instance->fixed[from][1];
    for (int32_t to = 0; to < space->instance->count; to += 2)
        weights[to / 2] = to == from - 1 || (fixed >= 0 && to != fixed)
                              ? INFINITY
                              : (double)bjx_penalised(space, from, to);
}

static bool has_stopped(void *stop) {
    return bjx_stop_poll(stop);
}

void bjx_start_from_successors(bjx_space *space, bjx_edge_set *graph, bjx_workspace *workspace,
                               bjx_stop *stop) {
    size_t count = (size_t)space->instance->cities.count;
    void *block = bjx_take(workspace, bjx_assignment_bytes(count, count), 1);
    int64_t *depths = BJX_TAKE(workspace, count, int64_t);
    if (workspace->failed)
        return;
    level_hills(space, depths);
    bjx_assignment successors = {0};
    bjx_assignment_place(&successors, count, count, block);
    bjx_row_callback rows = {count, count, fill_row, space};
    bjx_assign_options options = {
        .control = {.threads = 1, .should_stop = has_stopped, .context = stop}};
    if (bjx_assign_rows(&rows, &options, workspace, &successors) != BJX_OK)
        workspace->failed = true;
    if (workspace->failed || successors.status != BJX_OPTIMAL)
        return;
    double most = (double)bjx_most_penalty(space->instance);
    double shift = successors.v[0];
    for (size_t city = 0; city < count; city++) {
        double duals[] = {successors.v[city] - shift, successors.u[city] + shift};
        for (size_t side = 0; side < 2; side++) {
            int64_t *penalty = &space->penalties[2 * city + side];
            *penalty = (int64_t)bjx_max(-most, bjx_min((double)*penalty - duals[side], most));
        }
        bjx_admit_edge(graph, 2 * (int32_t)city + 1, 2 * (int32_t)successors.cols[city]);
    }
}
