#include "tsp/twins.h"

#include "base/random.h"

#include <string.h>

/* In nanoseconds. */
enum {
    WORK_PER_CITY = 50
};

/* A matrix with fewer twins than this leaves is not worth copying. */
static const double MOST_KEPT_OF_MATRIX = 0.9;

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

static bool are_twins_in_matrix(const bjx_cities *cities, int32_t a, int32_t b) {
    if (bjx_distance(cities, a, b) != 0)
        return false;
    for (int32_t other = 0; other < cities->count; other++)
        if (other != a && other != b &&
            (bjx_distance(cities, a, other) != bjx_distance(cities, b, other) ||
             bjx_distance(cities, other, a) != bjx_distance(cities, other, b)))
            return false;
    return true;
}

/* An earlier city that can stand for this one, or the city itself. */
static int32_t find_twin(const bjx_cities *cities, int32_t city, int32_t *slots, bjx_stop *stop) {
    bool is_matrix = cities->metric == BJX_TSP_MATRIX;
    if (bjx_stop_after(stop, WORK_PER_CITY + (is_matrix ? 2L * city : 0)))
        return city;
    if (!is_matrix) {
        int32_t *slot = slot_for(cities, point_of(cities, city), slots, 2 * cities->count);
        return *slot = *slot < 0 ? city : *slot;
    }
    slots[city] = city;
    for (int32_t other = 0; other < city && slots[city] == city; other++)
        if (slots[other] == other && are_twins_in_matrix(cities, city, other))
            slots[city] = other;
    return slots[city];
}

static void keep_points(bjx_cities *cities, const int32_t *kept, bjx_workspace *workspace) {
    size_t width = (size_t)cities->width;
    double *points = BJX_TAKE(workspace, cities->count * width, double);
    for (int32_t k = 0; points && k < cities->count; k++)
        memcpy(points + k * width, point_of(cities, kept[k]), width * sizeof *points);
    cities->points = points;
}

/* As doubles, since a matrix's twins are set aside only for a first tour. */
static void keep_distances(bjx_cities *cities, const int32_t *kept, bjx_workspace *workspace) {
    size_t count = (size_t)cities->count;
    double *distances = BJX_TAKE(workspace, count * count, double);
    for (size_t row = 0; distances && row < count; row++)
        for (size_t col = 0; col < count; col++)
            distances[row * count + col] = bjx_distance(cities, kept[row], kept[col]);
    cities->matrix = (bjx_matrix){.values = distances, .rows = count, .cols = count};
    cities->is_integer = false;
}

bjx_twin_cities bjx_set_twins_aside(bjx_cities *cities, bjx_tsp_problem *problem,
                                    bjx_workspace *workspace, bjx_stop *stop) {
    int32_t count = cities->count;
    bjx_twin_cities twins = {count, BJX_TAKE(workspace, count, int32_t),
                             BJX_TAKE(workspace, count, int32_t)};
    int32_t *slots = BJX_TAKE(workspace, 2 * (size_t)count, int32_t);
    if (workspace->failed || problem->fixed_count > 0)
        return (bjx_twin_cities){0};
    memset(slots, -1, 2 * (size_t)count * sizeof *slots);
    const bjx_tsp_problem given = *problem;
    int32_t kept_count = 0;
    for (int32_t city = 0; city < count; city++) {
        bool is_end = given.is_path && city == given.end;
        int32_t twin = is_end ? city : find_twin(cities, city, slots, stop);
        if (twin != city && city != given.start) {
            twins.next[city] = twins.next[twin];
            twins.next[twin] = city;
            continue;
        }
        problem->start = city == given.start ? kept_count : problem->start;
        problem->end = is_end ? kept_count : problem->end;
        twins.next[city] = -1;
        twins.kept[kept_count++] = city;
    }
    bool is_matrix = cities->metric == BJX_TSP_MATRIX;
    if (kept_count > (is_matrix ? MOST_KEPT_OF_MATRIX * count : count - 1)) {
        *problem = given;
        return (bjx_twin_cities){0};
    }
    cities->count = kept_count;
    (is_matrix ? keep_distances : keep_points)(cities, twins.kept, workspace);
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
