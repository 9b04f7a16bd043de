/* The nodes nearest to a node, by penalised weight: through a k-d tree where the cities have
 * axes, and otherwise by looking at them all. */
#ifndef BJX_TSP_NEAREST_H
#define BJX_TSP_NEAREST_H

#include "tsp/instance.h"

typedef struct bjx_box {
    double low[BJX_MAX_AXES], high[BJX_MAX_AXES];
    int64_t least_penalty;
} bjx_box;

/* An instance whose every edge weighs more by the penalties of its two nodes. That adds the same
 * to every tour, but not to every tree. */
typedef struct bjx_space {
    const bjx_instance *instance;
    int64_t *penalties;
    bjx_box *boxes; /* box k is split into 2k + 1 and 2k + 2 */
    int32_t box_count;
} bjx_space;

/* Begins with no penalties. Leaves workspace->failed to be tested. */
void bjx_space_open(bjx_space *space, const bjx_instance *instance, bjx_workspace *workspace);

/* To be called after the penalties change. */
void bjx_space_refresh(bjx_space *space);

static inline int64_t bjx_penalised(const bjx_space *space, int32_t a, int32_t b) {
    return bjx_weight(space->instance, a, b) + space->penalties[a] + space->penalties[b];
}

/* A search passes over the nodes of its own group, and remembers the boxes that hold no others. */
typedef struct bjx_groups {
    int32_t *of_node;
    int32_t *of_box; /* -1 if not known; to be reset when a node leaves its group */
} bjx_groups;

enum {
    BJX_MOST_NEAREST = 16
};

typedef struct bjx_query {
    int32_t from;
    int32_t wanted;
    int64_t limit;      /* only lesser weights count */
    int32_t first;      /* nodes before this one are passed over */
    int32_t orthant;    /* 0 for anywhere, or 1 + a bit for each axis on which to look upwards */
    bjx_groups *groups; /* optional */

    int32_t count; /* of the nodes found, nearest first */
    int32_t nodes[BJX_MOST_NEAREST];
    int64_t weights[BJX_MOST_NEAREST];
} bjx_query;

/* Returns the work that it took. */
int64_t bjx_find_nearest(const bjx_space *space, bjx_query *query);

#endif
