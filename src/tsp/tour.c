#include "tsp/tour.h"

#include <string.h>

bjx_tour bjx_take_tour(int32_t count, bjx_workspace *workspace) {
    return (bjx_tour){.count = count,
                      .nodes = BJX_TAKE(workspace, count, int32_t),
                      .places = BJX_TAKE(workspace, count, int32_t),
                      .weights = BJX_TAKE(workspace, count, int64_t),
                      .length = INT64_MAX};
}

void bjx_weigh_tour(bjx_tour *tour, const bjx_space *space) {
    tour->length = 0;
    for (int32_t place = 0; place < tour->count; place++) {
        int32_t a = tour->nodes[place];
        int32_t b = tour->nodes[bjx_place_after(tour, place)];
        int64_t weight = bjx_weight(space->instance, a, b);
        tour->places[a] = place;
        tour->length += weight;
        tour->weights[place] = bjx_is_fixed(space->instance, a, b)
                                   ? BJX_LOCKED
                                   : weight + space->penalties[a] + space->penalties[b];
    }
}

void bjx_find_segments(bjx_rewiring *rewiring) {
    int16_t *sorted = rewiring->sorted;
    const int32_t *places = rewiring->places;
    for (int32_t cut = rewiring->sorted_count; cut < rewiring->count; cut++) {
        int32_t rank = cut;
        for (; rank > 0 && places[sorted[rank - 1]] > places[cut]; rank--)
            sorted[rank] = sorted[rank - 1];
        sorted[rank] = (int16_t)cut;
    }
    rewiring->sorted_count = rewiring->count;
    int first_end = 2 * sorted[rewiring->count - 1] + 1;
    for (int32_t rank = 0; rank < rewiring->count; rank++) {
        int last_end = 2 * sorted[rank];
        rewiring->opposite[first_end] = (int16_t)last_end;
        rewiring->opposite[last_end] = (int16_t)first_end;
        first_end = last_end + 1;
    }
}

int bjx_longest_segment(const bjx_tour *tour, const bjx_rewiring *rewiring) {
    int longest = 0;
    for (int end = 2; end < 2 * rewiring->count; end += 2)
        if (bjx_segment_size(tour, rewiring, end) > bjx_segment_size(tour, rewiring, longest))
            longest = end;
    return longest;
}

/* Copies `count` nodes, read from `place` on in the direction `step`, each with the weight of the
 * edge that is read after it. */
static void read_run(const bjx_tour *tour, int32_t place, int32_t count, int step, int32_t *nodes,
                     int64_t *weights) {
    while (count > 0) {
        int32_t room = step > 0 ? tour->count - place : place + 1;
        int32_t run = count < room ? count : room;
        if (step > 0) {
            memcpy(nodes, tour->nodes + place, run * sizeof *nodes);
            memcpy(weights, tour->weights + place, run * sizeof *weights);
        } else {
            for (int32_t k = 0; k < run; k++)
                nodes[k] = tour->nodes[place - k];
            for (int32_t k = 0; k < run - 1; k++)
                weights[k] = tour->weights[place - k - 1];
            weights[run - 1] = tour->weights[bjx_place_before(tour, place - run + 1)];
        }
        nodes += run;
        weights += run;
        count -= run;
        place = step > 0 ? 0 : tour->count - 1;
    }
}

static void write_run(bjx_tour *tour, int32_t place, int32_t count, const int32_t *nodes,
                      const int64_t *weights) {
    memcpy(tour->nodes + place, nodes, count * sizeof *nodes);
    memcpy(tour->weights + place, weights, count * sizeof *weights);
    int32_t *places = tour->places;
    for (int32_t k = 0; k < count; k++)
        places[nodes[k]] = place + k;
}

int32_t bjx_rewire_tour(bjx_tour *tour, const bjx_rewiring *rewiring, bjx_tour *spare) {
    int kept = bjx_longest_segment(tour, rewiring);
    int32_t moved = 0;
    for (int end = rewiring->joined[kept]; end != rewiring->opposite[kept];) {
        int32_t size = bjx_segment_size(tour, rewiring, end);
        read_run(tour, bjx_place_of_end(tour, rewiring, end), size, end & 1 ? 1 : -1,
                 spare->nodes + moved, spare->weights + moved);
        moved += size;
        spare->weights[moved - 1] = rewiring->weights[rewiring->opposite[end]];
        end = rewiring->joined[rewiring->opposite[end]];
    }
    tour->weights[rewiring->places[kept >> 1]] = rewiring->weights[kept];
    int32_t place = bjx_place_of_end(tour, rewiring, kept + 1);
    int32_t run = moved < tour->count - place ? moved : tour->count - place;
    write_run(tour, place, run, spare->nodes, spare->weights);
    write_run(tour, 0, moved - run, spare->nodes + run, spare->weights + run);
    tour->length -= rewiring->gain;
    return moved;
}
