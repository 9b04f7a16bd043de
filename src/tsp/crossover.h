/* Nagata's edge assembly crossover. Where two tours differ, their edges form cycles that alternate
 * between them. A child is the first tour with one such cycle swapped in, and with any subtours
 * that this leaves joined at least cost. */
#ifndef BJX_TSP_CROSSOVER_H
#define BJX_TSP_CROSSOVER_H

#include "base/random.h"
#include "tsp/edges.h"
#include "tsp/tour.h"

/* An edge of a tour, as travelled by an alternating walk. */
typedef struct bjx_stride {
    int32_t from; /* a node */
    int32_t place;
    bool is_forward;
} bjx_stride;

/* One thread's scratch memory, and its place in the crossing of two tours. */
typedef struct bjx_crossover {
    const bjx_space *space;
    const bjx_candidates *candidates;
    const bjx_tour *parents[2];
    bjx_random random;
    int64_t work;

    int32_t *starts; /* places of the first tour whose edges the second lacks */
    int32_t start_count;
    uint8_t *is_walked[2]; /* by parent and place */
    bjx_stride *walk;      /* even strides are the first parent's */
    int32_t walk_count, walk_end;
    int32_t (*stride_from)[2]; /* by node and parent: its index in `walk`, if that agrees */

    /* The cycles found so far, end to end. Each begins with an edge of the first parent. */
    bjx_stride *cycles;
    int32_t *cycle_starts;
    int32_t cycle_count;

    int16_t *cut_at;    /* by place, or -1 */
    uint8_t *is_inside; /* by place: of the subtour being joined */
    bjx_rewiring *child;
} bjx_crossover;

/* Leaves workspace->failed to be tested. */
bjx_crossover bjx_take_crossover(const bjx_space *space, const bjx_candidates *candidates,
                                 bjx_workspace *workspace);

void bjx_begin_crossing(bjx_crossover *self, const bjx_tour *first, const bjx_tour *second,
                        uint64_t seed);

/* Finds another cycle, unless they have run out. */
bool bjx_find_cycle(bjx_crossover *crossover);

/* Sets `crossover->child` to the rewiring of the first parent by a cycle, and by up to `extra` more
 * that help to mend its subtours. True if that leaves a shorter tour. */
bool bjx_make_child(bjx_crossover *crossover, int32_t cycle, int32_t extra);

#endif
