/* The one form of problem that the search knows: a closed tour of nodes, with symmetric integer
 * weights and some fixed edges.
 *
 * A path becomes a tour with a fixed edge between its ends. A city of an asymmetric problem
 * becomes two nodes, one to arrive at and one to leave from, with a fixed edge between them. */
#ifndef BJX_TSP_INSTANCE_H
#define BJX_TSP_INSTANCE_H

#include "tsp/cities.h"

/* The weight between two nodes that no tour can join. */
#define BJX_NO_EDGE (INT64_MAX / 4)

typedef struct bjx_instance {
    int32_t count;       /* of nodes */
    bjx_cities cities;   /* points are reordered, so that near ones are near in memory */
    int32_t *city_of;    /* by reordered city: its number in the problem */
    int32_t *arrival;    /* by city of the problem: its first node */
    int32_t (*fixed)[2]; /* by node: the nodes that it is fixed to, then -1 */
    int32_t start, end;  /* the nodes at the ends of a path; or `end` is -1 */

    double scale; /* weight per unit of distance, a power of two */
    double
        soft_limit;   /* distances of greater magnitude are squeezed, to spare the others' digits */
    bool is_exact;    /* weights are the scaled distances, not rounded */
    int64_t heaviest; /* the weight of a forbidden edge; no other is greater in magnitude */
} bjx_instance;

/* A tour of floats is optimal if none is shorter by this share of its summed magnitudes. */
#define BJX_TOUR_TOLERANCE 1e-12

/* The most cities in a box that is not split. */
enum {
    BJX_BOX_CITIES = 8
};

/* Reorders the points so that halving their range, again and again, gives the boxes of a k-d tree.
 * Fails if the fixed edges fit no tour. */
bjx_error bjx_instance_open(bjx_instance *instance, const bjx_cities *cities,
                            const bjx_tsp_problem *problem, bjx_workspace *workspace,
                            bjx_stop *stop, bjx_fault *fault);

/* Turns a cycle of nodes into the problem's cities, from its start. */
void bjx_cities_in_order(const bjx_instance *instance, const int32_t *nodes, int64_t *tour);

/* And back again. */
void bjx_nodes_in_order(const bjx_instance *instance, const int64_t *tour, int32_t *nodes);

/* The length of a tour of this weight, without the edge that closes a path. It is +inf if the
 * weight must include a forbidden edge. */
double bjx_length_of(const bjx_instance *instance, int64_t weight);

/* What a lower bound on the weights says of the true lengths. False if it says nothing. */
bool bjx_true_bound(const bjx_instance *instance, int64_t weight, bjx_total *bound);

/* The lower bound that ends the search for a tour lighter than `weight`. */
int64_t bjx_proving_bound(const bjx_instance *instance, int64_t weight);

int64_t bjx_squeezed_weight(const bjx_instance *instance, double distance);

static inline int64_t bjx_weight_of(const bjx_instance *instance, double distance) {
    if (fabs(distance) > instance->soft_limit)
        return bjx_squeezed_weight(instance, distance);
    return (int64_t)(distance * instance->scale);
}

/* In an asymmetric problem, node 2c arrives at city c, and node 2c + 1 leaves it. */
static inline int64_t bjx_weight(const bjx_instance *instance, int32_t a, int32_t b) {
    if (!instance->cities.is_directed)
        return bjx_weight_of(instance, bjx_distance(&instance->cities, a, b));
    if (!((a ^ b) & 1))
        return BJX_NO_EDGE;
    int32_t from = (a & 1 ? a : b) >> 1;
    int32_t to = (a & 1 ? b : a) >> 1;
    return from == to ? 0 : bjx_weight_of(instance, bjx_distance(&instance->cities, from, to));
}

/* Penalties within this magnitude keep every sum within 64 bits. */
static inline int64_t bjx_most_penalty(const bjx_instance *instance) {
    return 4 * instance->heaviest;
}

static inline bool bjx_is_fixed(const bjx_instance *instance, int32_t a, int32_t b) {
    return instance->fixed[a][0] == b || instance->fixed[a][1] == b;
}

#endif
