#include "tsp/learned.h"

#include "base/status.h"
#include "tsp/beam.h"

/* More neighbours miss fewer edges of the best tour, and cost time in proportion. */
enum {
    NEIGHBORS = 10
};

/* A wider beam finds shorter tours, in proportionally more time. */
enum {
    POSTER_BEAM = 40,
    USUAL_BEAM = 1000,
    USUAL_BEAM_STEPS = 1000000, /* width times cities */
    MOST_BEAM = 30000,
    MOST_BEAM_STEPS = 100000000
};

bjx_error bjx_check_learnable(const bjx_model *model, const bjx_tsp_problem *problem,
                              const bjx_cities *cities, bjx_fault *fault) {
    const char *obstacle = cities->is_directed     ? "asymmetric distances"
                           : cities->has_forbidden ? "forbidden edges"
                           : problem->fixed_count  ? "fixed edges"
                           : problem->is_path      ? "a path with an end"
                                                   : NULL;
    if (obstacle)
        return bjx_invalid(fault, "gnn cannot take %s; use the default method", obstacle);
    if (cities->count > BJX_GNN_MAX_CITIES)
        return bjx_invalid(fault, "there are %d cities; the limit for gnn is %d", cities->count,
                           BJX_GNN_MAX_CITIES);
    bool is_planar = cities->metric != BJX_TSP_MATRIX && cities->metric != BJX_TSP_GREAT_CIRCLE &&
                     cities->metric <= BJX_TSPLIB_MAX && cities->width == 2;
    if (bjx_sees_coordinates(&model->shape) && !is_planar && cities->count)
        return bjx_invalid(fault, "a model of the poster's preset needs points in the plane; the "
                                  "default model takes any distances");
    return bjx_check_node_count(model, (size_t)cities->count, fault);
}

bjx_error bjx_check_beam(int beam, int32_t city_count, bjx_fault *fault) {
    int most = MOST_BEAM_STEPS / city_count < MOST_BEAM ? MOST_BEAM_STEPS / city_count : MOST_BEAM;
    if (beam < 0 || beam > most)
        return bjx_invalid(fault, "beam is %d; for %d cities give from 1 to %d", beam, city_count,
                           most);
    return BJX_OK;
}

static float *fit_unit_square(const bjx_cities *cities, bjx_workspace *workspace) {
    double low[] = {INFINITY, INFINITY}, side = 0;
    float *points = BJX_TAKE(workspace, 2 * cities->count, float);
    for (int32_t k = 0; k < 2 * cities->count; k++)
        low[k % 2] = bjx_min(low[k % 2], cities->points[k]);
    for (int32_t k = 0; k < 2 * cities->count; k++)
        side = bjx_max(side, cities->points[k] - low[k % 2]);
    for (int32_t k = 0; points && k < 2 * cities->count; k++)
        points[k] = side > 0 ? (float)((cities->points[k] - low[k % 2]) / side) : 0;
    return points;
}

static double scaled_distance(const bjx_cities *cities, const float *points, int32_t a, int32_t b) {
    if (points) {
        double dx = points[2 * a] - points[2 * b], dy = points[2 * a + 1] - points[2 * b + 1];
        return sqrt(dx * dx + dy * dy);
    }
    if (!(cities->largest > 0))
        return 0;
    return bjx_distance(cities, a, b) / cities->largest - cities->lowest / cities->largest;
}

/* A square of bits. */
typedef struct pairs {
    uint64_t *bits;
    size_t words; /* in a row */
    size_t count;
} pairs;

static void mark(pairs *set, int32_t from, int32_t to) {
    uint64_t *word = &set->bits[from * set->words + to / 64], bit = (uint64_t)1 << (to % 64);
    set->count += !(*word & bit);
    *word |= bit;
}

/* Ties go to the cities that follow this one, so that equal points do not all choose the same. */
static void join_nearest(const bjx_cities *cities, int32_t city, pairs *set) {
    double distances[NEIGHBORS + 1];
    int32_t nearest[NEIGHBORS + 1], count = 0;
    for (int32_t ahead = 1; ahead < cities->count; ahead++) {
        int32_t other = city + ahead - (city + ahead < cities->count ? 0 : cities->count);
        double distance = bjx_distance(cities, city, other);
        int32_t place = count;
        for (; place > 0 && distance < distances[place - 1]; place--) {
            distances[place] = distances[place - 1];
            nearest[place] = nearest[place - 1];
        }
        distances[place] = distance;
        nearest[place] = other;
        count += count < NEIGHBORS;
    }
    for (int32_t k = 0; k < count; k++) {
        mark(set, city, nearest[k]);
        mark(set, nearest[k], city);
    }
}

static bool join_cities(const bjx_pass *pass, const bjx_cities *cities, const float *points,
                        bjx_graph *graph) {
    size_t count = (size_t)cities->count;
    pairs set = {.words = (count + 63) / 64};
    set.bits = BJX_TAKE(pass->workspace, count * set.words, uint64_t);
    if (pass->workspace->failed)
        return false;
    memset(set.bits, 0, count * set.words * sizeof *set.bits);
    for (int32_t city = 0; city < cities->count; city++) {
        if (!points)
            join_nearest(cities, city, &set);
        for (int32_t other = 0; points && other < cities->count; other++)
            if (other != city)
                mark(&set, city, other);
        if (bjx_stop_after(pass->stop, 4 * (int64_t)count))
            return false;
    }
    *graph = (bjx_graph){.node_count = count, .edge_count = set.count / 2};
    graph->offsets = BJX_TAKE(pass->workspace, count + 1, int32_t);
    graph->neighbors = BJX_TAKE(pass->workspace, set.count, int32_t);
    graph->weights = BJX_TAKE(pass->workspace, set.count, double);
    if (pass->workspace->failed)
        return false;
    int32_t entry = graph->offsets[0] = 0;
    for (int32_t city = 0; city < cities->count; graph->offsets[++city] = entry)
        for (size_t word = 0; word < set.words; word++)
            for (uint64_t left = set.bits[city * set.words + word]; left; left &= left - 1) {
                int32_t other = graph->neighbors[entry] =
                    (int32_t)word * 64 + __builtin_ctzll(left);
                graph->weights[entry++] = scaled_distance(cities, points, city, other);
            }
    return true;
}

bool bjx_score_cities(const bjx_pass *pass, const bjx_cities *cities, int rounds,
                      bjx_tour_scores *edges) {
    const float *points =
        bjx_sees_coordinates(&pass->model->shape) ? fit_unit_square(cities, pass->workspace) : NULL;
    bjx_graph graph;
    return join_cities(pass, cities, points, &graph) &&
           bjx_open_tour_family(pass, &graph, points, &edges->cities.family) &&
           bjx_score_edges(pass, rounds, edges);
}

static int32_t usual_beam(const bjx_model *model, int32_t cities) {
    if (model->shape.preset == BJX_PRESET_POSTER)
        return POSTER_BEAM;
    return USUAL_BEAM_STEPS / cities < USUAL_BEAM ? USUAL_BEAM_STEPS / cities : USUAL_BEAM;
}

void bjx_find_learned_tour(const bjx_pass *pass, const bjx_cities *cities, int32_t start, int beam,
                           int64_t *tour) {
    for (int32_t place = 0; place < cities->count; place++)
        tour[place] = (start + place) % cities->count;
    bjx_tour_scores edges;
    if (cities->count < 2 || !bjx_score_cities(pass, cities, pass->model->shape.rounds, &edges))
        return;
    float *chances = BJX_TAKE(pass->workspace, bjx_entry_count(&edges.cities.family), float);
    if (!chances)
        return;
    bjx_edge_chances(pass->model, &edges, chances);
    bjx_beam_job job = {cities, &edges.cities.family, chances, start,
                        beam ? beam : usual_beam(pass->model, cities->count)};
    bjx_search_beam(&job, tour, pass->workspace, pass->stop);
}
