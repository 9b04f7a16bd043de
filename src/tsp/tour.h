/* A tour as an array, and exchanges of its edges that can be judged before they are made. */
#ifndef BJX_TSP_TOUR_H
#define BJX_TSP_TOUR_H

#include "tsp/nearest.h"

#include <stdlib.h>

/* Stands in a tour for the weight of an edge that must stay: removing it can never gain. */
#define BJX_LOCKED (-BJX_NO_EDGE)

typedef struct bjx_tour {
    int32_t count;
    int32_t *nodes;   /* by place */
    int32_t *places;  /* by node */
    int64_t *weights; /* by place: of the edge to the next place, penalised */
    int64_t length;   /* without penalties */
} bjx_tour;

/* Leaves workspace->failed to be tested. */
bjx_tour bjx_take_tour(int32_t count, bjx_workspace *workspace);

/* Fills in the rest from `nodes`. */
void bjx_weigh_tour(bjx_tour *tour, const bjx_space *space);

static inline int32_t bjx_place_before(const bjx_tour *tour, int32_t place) {
    return (place ? place : tour->count) - 1;
}

static inline int32_t bjx_place_after(const bjx_tour *tour, int32_t place) {
    return place + 1 < tour->count ? place + 1 : 0;
}

static inline bool bjx_has_edge(const bjx_tour *tour, int32_t a, int32_t b) {
    int32_t apart = abs(tour->places[a] - tour->places[b]);
    return (apart == 1) | (apart == tour->count - 1);
}

enum {
    BJX_MOST_CUTS = 512
};

/* Edges to cut, and how to join the loose ends. Cut c follows places[c]; end 2c is the node before
 * it, and end 2c + 1 the node after it. The result is a tour, or several subtours. */
typedef struct bjx_rewiring {
    int32_t count;
    int64_t gain;
    int32_t places[BJX_MOST_CUTS];
    int16_t joined[2 * BJX_MOST_CUTS];  /* by end: the end that its new edge leads to */
    int64_t weights[2 * BJX_MOST_CUTS]; /* by end: of that edge */

    /* Set by bjx_find_segments. */
    int32_t sorted_count;                /* the cuts before this one are already in `sorted` */
    int16_t sorted[BJX_MOST_CUTS];       /* by place */
    int16_t opposite[2 * BJX_MOST_CUTS]; /* by end: the other end of its segment of the tour */
} bjx_rewiring;

static inline void bjx_join_ends(bjx_rewiring *rewiring, int a, int b, int64_t weight) {
    rewiring->joined[a] = (int16_t)b;
    rewiring->joined[b] = (int16_t)a;
    rewiring->weights[a] = rewiring->weights[b] = weight;
}

static inline int32_t bjx_place_of_end(const bjx_tour *tour, const bjx_rewiring *rewiring,
                                       int end) {
    int32_t place = rewiring->places[end >> 1] + (end & 1);
    return place < tour->count ? place : 0;
}

static inline int32_t bjx_node_at_end(const bjx_tour *tour, const bjx_rewiring *rewiring, int end) {
    return tour->nodes[bjx_place_of_end(tour, rewiring, end)];
}

/* The number of nodes in the segment that has this end. */
static inline int32_t bjx_segment_size(const bjx_tour *tour, const bjx_rewiring *rewiring,
                                       int end) {
    int32_t size = rewiring->places[rewiring->opposite[end] >> 1] - rewiring->places[end >> 1];
    size = end & 1 ? size : -size;
    return size > 0 ? size : size + tour->count;
}

/* Pairs the ends of each segment. To reuse a rewiring, set `sorted_count` to 0. */
void bjx_find_segments(bjx_rewiring *rewiring);

/* After bjx_find_segments: whether the rewiring leaves a single tour. */
static inline bool bjx_leaves_tour(const bjx_rewiring *rewiring) {
    int32_t segments = 1;
    for (int end = rewiring->joined[rewiring->opposite[0]]; end != 0; segments++)
        end = rewiring->joined[rewiring->opposite[end]];
    return segments == rewiring->count;
}

/* The end before the cut that follows the longest segment, which can stay in place. */
int bjx_longest_segment(const bjx_tour *tour, const bjx_rewiring *rewiring);

/* Makes a rewiring that leaves a tour, through `spare`. Returns how many nodes moved. */
int32_t bjx_rewire_tour(bjx_tour *tour, const bjx_rewiring *rewiring, bjx_tour *spare);

#endif
