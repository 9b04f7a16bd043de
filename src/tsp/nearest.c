#include "tsp/nearest.h"

#include "base/scalar.h"

#include <string.h>

/* In nanoseconds. */
enum {
    WORK_PER_NODE = 10
};

/* Well above any penalised weight, and below BJX_NO_EDGE less two penalties. */
static const int64_t FARTHEST = BJX_NO_EDGE / 2;

static bool is_leaf(const bjx_space *space, int32_t begin, int32_t end) {
    return end - begin <= BJX_BOX_CITIES || space->instance->cities.axes == 0;
}

static void widen(bjx_box *box, const double *low, const double *high, int axes, int64_t penalty) {
    for (int axis = 0; axis < axes; axis++) {
        box->low[axis] = bjx_min(box->low[axis], low[axis]);
        box->high[axis] = bjx_max(box->high[axis], high[axis]);
    }
    box->least_penalty = penalty < box->least_penalty ? penalty : box->least_penalty;
}

static void measure_box(bjx_space *space, int32_t index, int32_t begin, int32_t end) {
    const bjx_cities *cities = &space->instance->cities;
    bjx_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, INT64_MAX};
    if (is_leaf(space, begin, end)) {
        for (int32_t node = begin; node < end; node++) {
            const double *point = cities->points + (size_t)node * cities->width;
            widen(&box, point, point, cities->axes, space->penalties[node]);
        }
    } else {
        int32_t middle = begin + (end - begin) / 2;
        measure_box(space, 2 * index + 1, begin, middle);
        measure_box(space, 2 * index + 2, middle, end);
        const bjx_box *halves = &space->boxes[2 * index + 1];
        for (int k = 0; k < 2; k++)
            widen(&box, halves[k].low, halves[k].high, cities->axes, halves[k].least_penalty);
    }
    space->boxes[index] = box;
}

void bjx_space_refresh(bjx_space *space) {
    measure_box(space, 0, 0, space->instance->count);
}

void bjx_space_open(bjx_space *space, const bjx_instance *instance, bjx_workspace *workspace) {
    *space = (bjx_space){.instance = instance, .box_count = 1};
    for (int32_t size = instance->count; !is_leaf(space, 0, size); size -= size / 2)
        space->box_count = 2 * space->box_count + 1;
    space->penalties = BJX_TAKE(workspace, instance->count, int64_t);
    space->boxes = BJX_TAKE(workspace, space->box_count, bjx_box);
    if (workspace->failed)
        return;
    memset(space->penalties, 0, instance->count * sizeof *space->penalties);
    bjx_space_refresh(space);
}

typedef struct search {
    const bjx_space *space;
    bjx_query *query;
    const double *point;
    int32_t group;
    int64_t work;
} search;

static bool reaches_orthant(const search *self, const double *low, const double *high) {
    int upwards = self->query->orthant - 1;
    for (int axis = 0; upwards >= 0 && axis < self->space->instance->cities.axes; axis++)
        if (upwards >> axis & 1 ? high[axis] <= self->point[axis] : low[axis] > self->point[axis])
            return false;
    return true;
}

/* No node of the box that the query could take has a lesser weight. */
static int64_t weight_to_box(const search *self, int32_t index) {
    const bjx_instance *instance = self->space->instance;
    const bjx_box *box = &self->space->boxes[index];
    const bjx_groups *groups = self->query->groups;
    if ((groups && groups->of_box[index] == self->group) ||
        !reaches_orthant(self, box->low, box->high))
        return INT64_MAX;
    double gaps[BJX_MAX_AXES] = {0};
    for (int axis = 0; axis < instance->cities.axes; axis++) {
        double at = self->point[axis];
        gaps[axis] = bjx_max(bjx_max(box->low[axis] - at, at - box->high[axis]), 0);
    }
    return bjx_weight_of(instance, bjx_distance_across(&instance->cities, gaps)) +
           self->space->penalties[self->query->from] + box->least_penalty;
}

static void keep(bjx_query *query, int32_t node, int64_t weight) {
    int32_t place = query->count < query->wanted ? query->count++ : query->count - 1;
    for (; place > 0 && query->weights[place - 1] > weight; place--) {
        query->nodes[place] = query->nodes[place - 1];
        query->weights[place] = query->weights[place - 1];
    }
    query->nodes[place] = node;
    query->weights[place] = weight;
    if (query->count == query->wanted)
        query->limit = query->weights[query->count - 1];
}

/* Returns whether all the nodes are of the query's own group. */
static bool scan(search *self, int32_t begin, int32_t end) {
    bjx_query *query = self->query;
    const bjx_cities *cities = &self->space->instance->cities;
    int32_t step = 1 + cities->is_directed;
    bool are_own = step == 1;
    self->work += WORK_PER_NODE * (int64_t)(end - begin);
    for (int32_t node = begin + (step == 2 && (begin ^ query->from) % 2 == 0); node < end;
         node += step) {
        if (node < query->first ||
            (query->groups ? query->groups->of_node[node] == self->group : node == query->from))
            continue;
        are_own = false;
        const double *point = cities->points + (size_t)node * cities->width;
        if (!reaches_orthant(self, point, point))
            continue;
        int64_t weight = bjx_penalised(self->space, query->from, node);
        if (weight < query->limit)
            keep(query, node, weight);
    }
    return are_own;
}

static void visit(search *self, int32_t index, int32_t begin, int32_t end) {
    bjx_groups *groups = self->query->groups;
    if (is_leaf(self->space, begin, end)) {
        if (scan(self, begin, end) && groups)
            groups->of_box[index] = self->group;
        return;
    }
    int32_t left = 2 * index + 1;
    int32_t bounds[] = {begin, begin + (end - begin) / 2, end};
    int64_t weights[] = {weight_to_box(self, left), weight_to_box(self, left + 1)};
    int half = weights[1] < weights[0] + (self->query->from >= bounds[1] && weights[0] < FARTHEST);
    for (int turn = 0; turn < 2; turn++, half = !half)
        if (weights[half] < self->query->limit)
            visit(self, left + half, bounds[half], bounds[half + 1]);
    self->work += 2L * WORK_PER_NODE;
    if (groups && groups->of_box[left] == self->group && groups->of_box[left + 1] == self->group)
        groups->of_box[index] = self->group;
}

int64_t bjx_find_nearest(const bjx_space *space, bjx_query *query) {
    const bjx_instance *instance = space->instance;
    search self = {.space = space,
                   .query = query,
                   .point = instance->cities.points + (size_t)query->from * instance->cities.width,
                   .group = query->groups ? query->groups->of_node[query->from] : -1};
    query->count = 0;
    query->limit = query->limit < FARTHEST ? query->limit : FARTHEST;
    if (instance->cities.axes > 0) {
        visit(&self, 0, 0, instance->count);
    } else {
        /* Each node looks onwards from itself, so that ties do not all fall to the first nodes. */
        scan(&self, query->from + 1, instance->count);
        scan(&self, 0, query->from);
    }
    return self.work;
}
