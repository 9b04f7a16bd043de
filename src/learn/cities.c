/* Lessons and exams in tours. */
#include "base/status.h"
#include "gnn/exponential.h"
#include "learn/course.h"
#include "tsp/beam.h"
#include "tsp/learned.h"

enum {
    FEWEST_CITIES = 4,
    EXAM_BEAM = 40,
    SAMPLED_TOURS = 8, /* more steady their mean length, which is the baseline */
    SAMPLING_BEAM = 4
};

/* Each edge's log-odds move by up to this much in a sample. More explores, and strays further. */
static const float SHAKE = 1;

/* The weight of the wish that each city's chances sum to two. Without it they all drift to 1. */
static const float DEGREE_WEIGHT = 0.05F;

static double length_of(const bjx_cities *cities, const int64_t *tour) {
    return bjx_measure_tour(cities, tour, false, NULL).total.value;
}

static void list_successors(const int64_t *tour, int32_t count, int32_t *next) {
    for (int32_t place = 0; place < count; place++)
        next[tour[place]] = (int32_t)tour[(place + 1) % count];
}

/* Tours that the network's own search finds when its odds are shaken. */
typedef struct samples {
    const bjx_family *family;
    float *chances;  /* by edge, unshaken */
    float *excesses; /* by city: the sum of its chances, less two */
    int32_t *next[SAMPLED_TOURS];
    double lengths[SAMPLED_TOURS], mean;
} samples;

static float shaken(float chance, bjx_random *random) {
    float kept = chance * bjx_exp(-SHAKE * (float)bjx_random_unit(random));
    return kept / (kept + (1 - chance) * bjx_exp(-SHAKE * (float)bjx_random_unit(random)));
}

static bool sample_tours(const bjx_pass *pass, const bjx_cities *cities, bjx_random *random,
                         samples *drawn) {
    size_t entries = bjx_entry_count(drawn->family);
    float *chances = BJX_TAKE(pass->workspace, entries, float);
    int64_t *tour = BJX_TAKE(pass->workspace, cities->count, int64_t);
    for (int k = 0; k < SAMPLED_TOURS; k++)
        drawn->next[k] = BJX_TAKE(pass->workspace, cities->count, int32_t);
    bjx_mark mark = pass->workspace->top;
    for (int k = 0; !pass->workspace->failed && k < SAMPLED_TOURS; k++) {
        for (size_t edge = 0; edge < entries; edge++)
            chances[edge] = shaken(drawn->chances[edge], random);
        bjx_beam_job job = {cities, drawn->family, chances, bjx_random_below(random, cities->count),
                            SAMPLING_BEAM};
        if (!bjx_search_beam(&job, tour, pass->workspace, pass->stop))
            return false;
        bjx_rewind(pass->workspace, mark);
        list_successors(tour, cities->count, drawn->next[k]);
        drawn->lengths[k] = length_of(cities, tour);
        drawn->mean += drawn->lengths[k] / SAMPLED_TOURS;
    }
    return !pass->workspace->failed;
}

/* The slope of the mean length by an edge's chance is estimated by the covariance of the length
 * with that edge's use. */
static float slope_by_chance(const samples *drawn, int32_t from, int32_t to) {
    double covariance = 0;
    for (int k = 0; drawn->mean != 0 && k < SAMPLED_TOURS; k++)
        if (drawn->next[k][from] == to || drawn->next[k][to] == from)
            covariance += (drawn->lengths[k] - drawn->mean) / fabs(drawn->mean) / SAMPLED_TOURS;
    float excess = drawn->excesses[from] + drawn->excesses[to];
    return (float)covariance + DEGREE_WEIGHT * excess / (float)drawn->family->node_count;
}

static bool reinforce(const bjx_pass *pass, const bjx_cities *cities, const bjx_tour_scores *edges,
                      bjx_random *random, float *slopes, double *mean_length) {
    const bjx_family *family = &edges->cities.family;
    samples drawn = {.family = family, .chances = slopes};
    drawn.excesses = BJX_TAKE(pass->workspace, cities->count, float);
    bjx_edge_chances(pass->model, edges, drawn.chances);
    if (!sample_tours(pass, cities, random, &drawn))
        return false;
    for (int32_t city = 0; city < cities->count; city++) {
        drawn.excesses[city] = -2;
        for (size_t k = family->offsets[city]; k < family->offsets[city + 1]; k++)
            drawn.excesses[city] += drawn.chances[k];
    }
    for (int32_t city = 0; city < cities->count; city++)
        for (size_t k = family->offsets[city]; k < family->offsets[city + 1]; k++)
            slopes[k] = drawn.chances[k] * (1 - drawn.chances[k]) *
                        slope_by_chance(&drawn, city, family->neighbors[k]);
    *mean_length = drawn.mean;
    return true;
}

/* From `tour` or, if that is NULL, from the lengths of the network's own. */
static bool learn(const bjx_pass *pass, const bjx_cities *cities, const int64_t *tour,
                  bjx_random random, double *loss) {
    bjx_tour_scores edges;
    int rounds = bjx_random_below(&random, pass->model->shape.rounds + 1);
    if (!bjx_score_cities(pass, cities, rounds, &edges))
        return false;
    float *slopes = BJX_TAKE(pass->workspace, bjx_entry_count(&edges.cities.family), float);
    int32_t *next = BJX_TAKE(pass->workspace, cities->count, int32_t);
    if (pass->workspace->failed)
        return false;
    if (tour) {
        list_successors(tour, cities->count, next);
        *loss = bjx_tour_loss(pass->model, &edges, next, slopes);
    } else if (!reinforce(pass, cities, &edges, &random, slopes, loss)) {
        return false;
    }
    return bjx_score_edges_back(pass, &edges, slopes);
}

static bjx_error work_on_example(const bjx_course *course, const bjx_exercise *exercise,
                                 const bjx_example *example, const bjx_pass *pass, double *result,
                                 bjx_fault *fault) {
    bjx_cities cities;
    BJX_TRY(bjx_cities_open(&cities, example->cities, pass->workspace, fault));
    if (!exercise->is_exam) {
        bool imitates = course->recipe->objective == BJX_OBJECTIVE_LABELS;
        learn(pass, &cities, imitates ? example->answer : NULL, exercise->random, result);
        return bjx_pass_error(pass, fault);
    }
    int64_t *tour = BJX_TAKE(pass->workspace, cities.count, int64_t);
    if (tour)
        bjx_find_learned_tour(pass, &cities, 0, EXAM_BEAM, tour);
    BJX_TRY(bjx_pass_error(pass, fault));
    double best = length_of(&cities, example->answer);
    *result = best != 0 ? length_of(&cities, tour) / best : 1;
    return BJX_OK;
}

static bjx_error recall_or_solve(const bjx_tsp_problem *problem, uint16_t *stored, int64_t *tour,
                                 const bjx_pass *pass, bjx_fault *fault) {
    size_t count = problem->data.rows;
    bool is_stored = stored[1] != 0;
    for (size_t place = 0; is_stored && place < count; place++)
        tour[place] = stored[place];
    if (is_stored)
        return BJX_OK;
    bjx_tsp_options options = {.control = bjx_control_within(pass->stop)};
    bjx_tsp_result result = {.tour = tour};
    bjx_error error = bjx_tsp(problem, &options, pass->workspace, &result);
    if (error != BJX_OK)
        *fault = result.fault;
    for (size_t place = 0; error == BJX_OK && !pass->stop->stopped && place < count; place++)
        stored[place] = (uint16_t)tour[place];
    return error;
}

bjx_error bjx_work_on_cities(const bjx_course *course, bjx_exercise *exercise, const bjx_pass *pass,
                             double *result, bjx_fault *fault) {
    if (exercise->example)
        return work_on_example(course, exercise, exercise->example, pass, result, fault);
    bjx_random random = {exercise->seed};
    size_t count = bjx_draw_node_count(course, &random);
    double *points = BJX_TAKE(pass->workspace, 2 * count, double);
    int64_t *tour = BJX_TAKE(pass->workspace, count, int64_t);
    if (pass->workspace->failed)
        return bjx_out_of_memory(fault);
    for (size_t k = 0; k < 2 * count; k++)
        points[k] = bjx_random_unit(&random);
    bjx_tsp_problem problem = {.metric = BJX_TSP_EUCLIDEAN,
                               .data = {.values = points, .rows = count, .cols = 2}};
    if (exercise->tour)
        BJX_TRY(recall_or_solve(&problem, exercise->tour, tour, pass, fault));
    /* The square's eight symmetries keep the best tour, and make a used instance look new. */
    int32_t symmetry = exercise->is_exam ? 0 : bjx_random_below(&exercise->random, 8);
    for (double *point = points; point < points + 2 * count; point += 2) {
        double x = symmetry & 1 ? 1 - point[0] : point[0];
        double y = symmetry & 2 ? 1 - point[1] : point[1];
        point[0] = symmetry & 4 ? y : x;
        point[1] = symmetry & 4 ? x : y;
    }
    return work_on_example(course, exercise, &(bjx_example){.cities = &problem, .answer = tour},
                           pass, result, fault);
}

bjx_error bjx_check_cities_example(const bjx_example *example, const bjx_pass *pass,
                                   uint64_t *checksum, bjx_fault *fault) {
    if (!example->cities || !example->answer)
        return bjx_invalid(fault, "it needs cities and their tour");
    bjx_cities cities;
    BJX_TRY(bjx_cities_open(&cities, example->cities, pass->workspace, fault));
    if (cities.count < FEWEST_CITIES || cities.count > BJX_TRAINING_MAX_NODES)
        return bjx_invalid(fault, "it has %d cities; training takes from %d to %d", cities.count,
                           FEWEST_CITIES, BJX_TRAINING_MAX_NODES);
    BJX_TRY(bjx_check_learnable(pass->model, example->cities, &cities, fault));
    bjx_verdict verdict;
    bjx_tour_claim claim = {.tour = example->answer, .count = (size_t)cities.count};
    bjx_error error = bjx_verify_tour(example->cities, &claim, NULL, &verdict);
    if (error != BJX_OK || verdict.finding != BJX_FOUND_FEASIBLE) {
        *fault = verdict.fault;
        return error != BJX_OK ? error : BJX_INVALID_INPUT;
    }
    double length = length_of(&cities, example->answer);
    *checksum = bjx_checksum(*checksum, &length, sizeof length);
    *checksum = bjx_checksum(*checksum, claim.tour, claim.count * sizeof *claim.tour);
    return BJX_OK;
}
