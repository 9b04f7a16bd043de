#include "tsp/instance.h"

#include "base/random.h"
#include "base/scalar.h"
#include "base/status.h"
#include "tsp/sets.h"

#include <float.h>
#include <string.h>

/* No tour weighs more, which leaves room in 64 bits for penalties. */
static const double HEAVIEST_TOUR = 0x1p57;

/* A distance that is this many times a spanning tree's length, and is far from all the smaller
 * ones, stands for "cannot", and needs few digits. */
static const double TREES_PER_SOFT_LIMIT = 16;

int64_t bjx_squeezed_weight(const bjx_instance *instance, double distance) {
    if (distance == INFINITY)
        return instance->heaviest;
    /* Rises with the distance, stays below it, and stays below twice the limit. */
    double excess = (log(fabs(distance)) - log(instance->soft_limit)) / (2 * log(DBL_MAX) + 64);
    return (int64_t)copysign(instance->soft_limit * instance->scale * (1 + excess), distance);
}

/* Zeros, such as those of a dummy city, say nothing of the scale. */
static double telling_magnitude(const bjx_cities *cities, int32_t from, int32_t to) {
    double distance = bjx_distance(cities, from, to);
    return distance == 0 ? INFINITY : fabs(distance);
}

/* Prim's method, on the lesser magnitude of each edge's two directions. */
static double spanning_length(const bjx_cities *cities, int32_t *outside, double *reach,
                              bjx_stop *stop) {
    bjx_count_up(outside, cities->count);
    for (int32_t k = 0; k < cities->count; k++)
        reach[k] = INFINITY;
    double length = 0;
    int32_t joined = cities->count - 1;
    for (int32_t left = joined; left > 0 && !bjx_stop_after(stop, 10 * (int64_t)left); left--) {
        int32_t best = 0;
        for (int32_t k = 0; k < left; k++) {
            reach[k] = bjx_min(reach[k], telling_magnitude(cities, joined, outside[k]));
            if (cities->is_directed)
                reach[k] = bjx_min(reach[k], telling_magnitude(cities, outside[k], joined));
            best = reach[k] < reach[best] ? k : best;
        }
        length += reach[best] == INFINITY ? 0 : reach[best];
        joined = outside[best];
        outside[best] = outside[left - 1];
        reach[best] = reach[left - 1];
    }
    return length;
}

/* Raises `limit` until two classes of magnitude in a row are unused. */
static double next_gap(const bjx_cities *cities, double limit) {
    const bool *is_used = cities->has_magnitude;
    for (int k = bjx_magnitude_of(limit); k + 1 < BJX_MAGNITUDES && (is_used[k] || is_used[k + 1]);
         k++)
        limit *= 256;
    return limit;
}

static double find_soft_limit(const bjx_cities *cities, bjx_workspace *workspace, bjx_stop *stop) {
    int least = 1;
    while (least < BJX_MAGNITUDES && !cities->has_magnitude[least])
        least++;
    if (least == BJX_MAGNITUDES || next_gap(cities, ldexp(1, 8 * least - 1023)) > cities->largest)
        return INFINITY;
    int32_t *outside = BJX_TAKE(workspace, cities->count, int32_t);
    double *reach = BJX_TAKE(workspace, cities->count, double);
    double tree = workspace->failed ? 0 : spanning_length(cities, outside, reach, stop);
    return tree > DBL_MIN ? next_gap(cities, TREES_PER_SOFT_LIMIT * tree) : INFINITY;
}

static void choose_scale(bjx_instance *instance, bjx_workspace *workspace, bjx_stop *stop) {
    const bjx_cities *cities = &instance->cities;
    double largest = bjx_max(cities->largest, cities->is_integer ? 1 : DBL_MIN);
    instance->soft_limit = bjx_min(find_soft_limit(cities, workspace, stop), largest);
    double top = bjx_min(2 * instance->soft_limit, largest);
    /* One forbidden edge outweighs any difference between tours of allowed ones. */
    double headroom = cities->has_forbidden ? 4.0 * cities->count : 1;
    double top_weight = bjx_min(HEAVIEST_TOUR / (instance->count + 1) / headroom, 0x1p52);
    int shift = ilogb(top_weight) - ilogb(top) - 1;
    instance->scale = ldexp(1, shift < DBL_MAX_EXP ? shift : DBL_MAX_EXP - 1);
    instance->heaviest = (int64_t)(top * instance->scale * headroom) + 1;
    instance->is_exact = cities->is_integer && instance->scale >= 1;
}

static void swap_cities(bjx_instance *instance, int32_t a, int32_t b) {
    size_t width = (size_t)instance->cities.width;
    double *points = instance->cities.points;
    for (size_t axis = 0; axis < width; axis++) {
        double kept = points[a * width + axis];
        points[a * width + axis] = points[b * width + axis];
        points[b * width + axis] = kept;
    }
    int32_t city = instance->city_of[a];
    instance->city_of[a] = instance->city_of[b];
    instance->city_of[b] = city;
}

static int32_t widest_axis(const bjx_cities *cities, int32_t begin, int32_t end) {
    int32_t widest = 0;
    double widest_span = 0;
    for (int32_t axis = 0; axis < cities->axes; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t city = (size_t)begin; city < (size_t)end; city++) {
            low = bjx_min(low, cities->points[city * cities->width + axis]);
            high = bjx_max(high, cities->points[city * cities->width + axis]);
        }
        if (high - low > widest_span) {
            widest_span = high - low;
            widest = axis;
        }
    }
    return widest;
}

/* Hoare's selection of the median, with scattered pivots. */
static void split_at_median(bjx_instance *instance, int32_t begin, int32_t end, bjx_stop *stop) {
    size_t width = (size_t)instance->cities.width;
    const double *values = instance->cities.points + widest_axis(&instance->cities, begin, end);
    int32_t middle = begin + (end - begin) / 2;
    bjx_random random = {(uint64_t)end};
    for (int32_t last = end - 1; begin < last && !bjx_stop_after(stop, 10L * (last - begin));) {
        double pivot = values[(begin + bjx_random_below(&random, last - begin + 1)) * width];
        int32_t left = begin;
        int32_t right = last;
        while (left <= right) {
            while (values[left * width] < pivot)
                left++;
            while (values[right * width] > pivot)
                right--;
            if (left <= right)
                swap_cities(instance, left++, right--);
        }
        begin = right < middle ? left : begin;
        last = middle < left ? right : last;
    }
}

static void sort_into_boxes(bjx_instance *instance, int32_t begin, int32_t end, bjx_stop *stop) {
    if (end - begin <= BJX_BOX_CITIES || stop->stopped)
        return;
    split_at_median(instance, begin, end, stop);
    sort_into_boxes(instance, begin, begin + (end - begin) / 2, stop);
    sort_into_boxes(instance, begin + (end - begin) / 2, end, stop);
}

static int32_t city_at(const bjx_instance *instance, int32_t node) {
    return instance->city_of[node >> instance->cities.is_directed];
}

typedef struct fixing {
    bjx_instance *instance;
    int32_t *chains; /* sets of nodes that fixed edges join */
    int32_t count;
    bjx_fault *fault;
} fixing;

static bjx_error fix_edge(fixing *self, int32_t a, int32_t b) {
    bjx_instance *instance = self->instance;
    if (bjx_is_fixed(instance, a, b))
        return BJX_OK;
    for (int side = 0; side < 2; side++) {
        int32_t node = side ? b : a;
        int32_t *partners = instance->fixed[node];
        if (partners[1] >= 0)
            return bjx_invalid(self->fault, "city %d has more fixed edges than a %s can take",
                               city_at(instance, node), instance->end < 0 ? "tour" : "path");
        partners[partners[0] >= 0] = side ? a : b;
    }
    if (++self->count < instance->count && !bjx_unite(self->chains, a, b))
        return bjx_invalid(self->fault,
                           "the fixed edges %s at city %d, and leave the other cities out",
                           instance->end < 0 ? "close a loop" : "close a loop or finish the path",
                           city_at(instance, a));
    return BJX_OK;
}

static bjx_error fix_edges(fixing *self, const bjx_tsp_problem *problem) {
    bjx_instance *instance = self->instance;
    int32_t *arrival = instance->arrival;
    int32_t leaving = instance->cities.is_directed;
    for (int32_t k = 0; k < instance->cities.count; k++)
        arrival[instance->city_of[k]] = k << leaving;
    instance->start = arrival[problem->start];
    instance->end = problem->is_path ? arrival[problem->end] + leaving : -1;
    for (int32_t node = 0; leaving && node < instance->count; node += 2)
        BJX_TRY(fix_edge(self, node, node + 1));
    for (size_t k = 0; k < problem->fixed_count; k++)
        BJX_TRY(fix_edge(self, arrival[problem->fixed_edges[2 * k]] + leaving,
                         arrival[problem->fixed_edges[2 * k + 1]]));
    if (!problem->is_path || instance->count == 1)
        return BJX_OK;
    if (instance->count > 2 && bjx_is_fixed(instance, instance->end, instance->start))
        return bjx_invalid(self->fault, "a fixed edge joins the two ends of the path");
    return fix_edge(self, instance->end, instance->start);
}

bjx_error bjx_instance_open(bjx_instance *instance, const bjx_cities *cities,
                            const bjx_tsp_problem *problem, bjx_workspace *workspace,
                            bjx_stop *stop, bjx_fault *fault) {
    int32_t count = cities->count << cities->is_directed;
    size_t coordinates = (size_t)cities->count * cities->width;
    *instance = (bjx_instance){.count = count,
                               .cities = *cities,
                               .city_of = BJX_TAKE(workspace, cities->count, int32_t),
                               .fixed = bjx_take(workspace, count, sizeof *instance->fixed)};
    instance->cities.points = BJX_TAKE(workspace, coordinates, double);
    fixing edges = {instance, BJX_TAKE(workspace, count, int32_t), 0, fault};
    instance->arrival = BJX_TAKE(workspace, cities->count, int32_t);
    choose_scale(instance, workspace, stop);
    if (workspace->failed)
        return bjx_out_of_memory(fault);

    bjx_count_up(instance->city_of, cities->count);
    if (coordinates > 0)
        memcpy(instance->cities.points, cities->points, coordinates * sizeof(double));
    if (cities->axes > 0)
        sort_into_boxes(instance, 0, count, stop);
    bjx_count_up(edges.chains, count);
    memset(instance->fixed, -1, count * sizeof *instance->fixed);
    return fix_edges(&edges, problem);
}

void bjx_cities_in_order(const bjx_instance *instance, const int32_t *nodes, int64_t *tour) {
    int32_t count = instance->count;
    int32_t place = 0;
    while (nodes[place] != instance->start)
        place++;
    int32_t next = nodes[(place + 1) % count];
    int32_t previous = nodes[(place + count - 1) % count];
    bool is_directed = instance->cities.is_directed;
    bool is_forward = is_directed ? next == instance->start + 1 : previous == instance->end;
    int32_t step = (is_forward ? 1 : -1) * (1 + is_directed);
    for (int32_t k = 0; k < instance->cities.count; k++) {
        tour[k] = city_at(instance, nodes[place]);
        place += step;
        place += place < 0 ? count : place >= count ? -count : 0;
    }
}

void bjx_nodes_in_order(const bjx_instance *instance, const int64_t *tour, int32_t *nodes) {
    int32_t leaving = instance->cities.is_directed;
    for (int32_t place = 0; place < instance->count; place++)
        nodes[place] = instance->arrival[tour[place >> leaving]] + (place & leaving);
}

static int64_t closing_weight(const bjx_instance *instance) {
    return instance->end < 0 ? 0 : bjx_weight(instance, instance->end, instance->start);
}

/* Tours that take a forbidden edge weigh more than this, and the others less. */
static int64_t forbidden_weight(const bjx_instance *instance) {
    return instance->cities.has_forbidden ? closing_weight(instance) + instance->heaviest / 2
                                          : INT64_MAX;
}

double bjx_length_of(const bjx_instance *instance, int64_t weight) {
    if (weight >= forbidden_weight(instance))
        return INFINITY;
    return (double)(weight - closing_weight(instance)) / instance->scale;
}

/* Weights are rounded, and squeezed, towards zero: that keeps a bound only for positive ones. */
bool bjx_true_bound(const bjx_instance *instance, int64_t weight, bjx_total *bound) {
    const bjx_cities *cities = &instance->cities;
    if (weight == INT64_MIN || -cities->lowest > instance->soft_limit)
        return false;
    weight -= closing_weight(instance);
    if (!instance->is_exact && (cities->lowest < 0 || cities->is_integer))
        weight -= 2 * (int64_t)instance->count;
    if (cities->lowest == 0 && weight < 0)
        weight = 0;
    int shift = ilogb(instance->scale);
    if (!cities->is_integer)
        *bound = (bjx_total){.value = (double)weight / instance->scale};
    else if (shift < 0)
        *bound = bjx_integer_total(weight * ((bjx_int128)1 << -shift));
    else
        *bound = bjx_integer_total(-(-weight >> shift));
    return true;
}

int64_t bjx_proving_bound(const bjx_instance *instance, int64_t weight) {
    if (weight >= forbidden_weight(instance))
        return forbidden_weight(instance);
    if (instance->cities.is_integer)
        return instance->is_exact ? weight - (int64_t)instance->scale + 1 : weight;
    double length = (double)(weight - closing_weight(instance));
    return weight - (int64_t)(fabs(length) * BJX_TOUR_TOLERANCE / 4);
}
