/* Raising the 1-tree bound by subgradient steps on the penalties. */
#ifndef BJX_TSP_ASCENT_H
#define BJX_TSP_ASCENT_H

#include "tsp/one_tree.h"

/* A node, or a set of nodes that lie nearer to each other than to the rest. Steps move such a set
 * as one, in proportion to the moat around it: node by node, a far cluster would hardly move. */
typedef struct bjx_cluster {
    int32_t parent; /* a later cluster, or -1 */
    float moat;
    float pulls[2]; /* on its nodes; those that leave a city, in an asymmetric instance, apart */
} bjx_cluster;

typedef struct bjx_climber {
    bjx_one_tree tree;
    bjx_cluster *clusters; /* the nodes come first */
    int32_t cluster_count;
    bool is_directed;
    float *direction;
    int64_t *trial_penalties;
} bjx_climber;

/* For up to `capacity` edges, and with no clusters yet. Leaves workspace->failed to be tested. */
void bjx_climber_open(bjx_climber *climber, const bjx_instance *instance, size_t capacity,
                      bjx_workspace *workspace);

/* After bjx_find_one_tree: takes the clusters from that tree, by single linkage. */
void bjx_find_clusters(bjx_climber *climber, const bjx_edges *edges, const int64_t *penalties);

/* Each step moves the penalties as far as should raise the bound by a share of its distance to the
 * target. The share falls steadily from the first step to the last. */
typedef struct bjx_ascent {
    int32_t steps;
    double first_share, last_share;
    int64_t target;       /* the weight of a known tour */
    int64_t enough;       /* a bound at which to stop */
    int64_t most_penalty; /* in magnitude */
} bjx_ascent;

/* Leaves the best penalties, and their 1-tree. */
void bjx_ascend(bjx_climber *climber, const bjx_edges *edges, const bjx_ascent *ascent,
                int64_t *penalties, bjx_stop *stop);

#endif
