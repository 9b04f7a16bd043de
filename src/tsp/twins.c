#include "tsp/twins.h"

#include "base/random.h"

#include <string.h>

/* In nanoseconds. */
enum {
    WORK_PER_CITY = 50
};

static double *point_of(const bjx_cities *cities, int32_t city) {
    return cities->points + (size_t)city * cities->width;
}

/* The slot of a hash table that holds a city at this point, or else the empty one for it. */
static int32_t *slot_for(const bjx_cities *cities, const double *point, int32_t *slots,
                         int32_t slot_count) {
    bjx_random hash = {0};
    for (int32_t axis = 0; axis < cities->width; axis++) {
        uint64_t bits = 0;
        memcpy(&bits, &point[axis], sizeof bits);
        hash.state = bjx_random_bits(&hash) ^ bits;
    }
    size_t bytes = cities->width * sizeof *point;
    int32_t index = bjx_random_below(&hash, slot_count);
    while (slots[index] >= 0 &&
           memcmp(point_of(cities, slots[index]), (const void *)point, bytes) != 0)
        index = index + 1 < slot_count ? index + 1 : 0;
    return &slots[index];
}

bjx_twin_cities bjx_set_twins_aside(bjx_cities *cities, bjx_tsp_problem *problem,
                                    bjx_workspace *workspace, bjx_stop *stop) {
    if (cities->metric == BJX_TSP_MATRIX || cities->is_integer || problem->fixed_count > 0)
        return (bjx_twin_cities){0};
    int32_t count = cities->count;
    bjx_twin_cities twins = {count, BJX_TAKE(workspace, count, int32_t),
                             BJX_TAKE(workspace, count, int32_t)};
    int32_t *slots = BJX_TAKE(workspace, 2 * (size_t)count, int32_t);
    if (workspace->failed)
        return (bjx_twin_cities){0};
    memset(slots, -1, 2 * (size_t)count * sizeof *slots);
    const bjx_tsp_problem given = *problem;
    cities->count = 0;
    for (int32_t city = 0; city < count; city++) {
        bool is_start = city == given.start;
        bool is_end = given.is_path && city == given.end;
        int32_t *slot = is_end || bjx_stop_after(stop, WORK_PER_CITY)
                            ? &(int32_t){-1}
                            : slot_for(cities, point_of(cities, city), slots, 2 * count);
        if (*slot >= 0 && !is_start) {
            twins.next[city] = twins.next[twins.kept[*slot]];
            twins.next[twins.kept[*slot]] = city;
            continue;
        }
        *slot = cities->count++;
        twins.kept[*slot] = city;
        twins.next[city] = -1;
        memmove(point_of(cities, *slot), point_of(cities, city), cities->width * sizeof(double));
        problem->start = is_start ? *slot : problem->start;
        problem->end = is_end ? *slot : problem->end;
    }
    return twins;
}

/* Fills the tour from its end. Each chain runs from the kept city to its latest twin, and back. */
void bjx_restore_twins(const bjx_twin_cities *twins, int64_t *tour, int32_t count) {
    for (int32_t place = twins->count; place > 0;) {
        int32_t kept = twins->kept[tour[--count]];
        for (int32_t twin = twins->next[kept]; twin >= 0; twin = twins->next[twin])
            tour[--place] = twin;
        tour[--place] = kept;
    }
}
