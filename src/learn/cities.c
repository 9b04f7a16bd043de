/* Lessons and exams in tours. */
#include "base/status.h"
#include "gnn/exponential.h"
#include "learn/course.h"
#include "tsp/beam.h"
#include "tsp/learned.h"

enum {
    FEWEST_CITIES = 4,
    EXAM_BEAM = 40,
    SAMPLED_TOURS = 16 /* their mean length is the baseline, which more of them steady */
};

static double length_of(const bjx_cities *cities, const int64_t *tour) {
    return bjx_measure_tour(cities, tour, false, NULL).total.value;
}

/* The policy: from each city, go to an unvisited neighbour with odds of exp(score). */
typedef struct sampler {
    const bjx_cities *cities;
    const bjx_tour_scores *edges;
    uint64_t *visited;
    float *odds; /* by edge; 0 for those that lead to visited cities */
    float *slopes;
} sampler;

/* Returns the sum of the odds. */
static float weigh_choices(const sampler *self, size_t first, size_t end) {
    const int32_t *neighbors = self->edges->cities.family.neighbors;
    const float *scores = self->edges->scores;
    float peak = -INFINITY, sum = 0;
    for (size_t k = first; k < end; k++) {
        self->odds[k] = !(self->visited[neighbors[k] / 64] >> (neighbors[k] % 64) & 1);
        peak = self->odds[k] > 0 && scores[k] > peak ? scores[k] : peak;
    }
    for (size_t k = first; k < end; k++)
        sum += self->odds[k] = self->odds[k] > 0 ? bjx_exp(scores[k] - peak) : 0;
    return sum;
}

/* Adds `weight` times the slope of the choice's log-probability. */
static int32_t sample_next(const sampler *self, int32_t city, float weight, bjx_random *random) {
    const bjx_family *family = &self->edges->cities.family;
    size_t first = family->offsets[city], end = family->offsets[city + 1], chosen = first;
    float sum = weigh_choices(self, first, end), left = (float)bjx_random_unit(random) * sum;
    if (sum == 0)
        return bjx_nearest_unvisited(self->cities, city, self->visited);
    for (size_t k = first; k < end; k++) {
        chosen = self->odds[k] > 0 && left >= 0 ? k : chosen;
        left -= self->odds[k];
        self->slopes[k] -= weight * self->odds[k] / sum;
    }
    self->slopes[chosen] += weight;
    return family->neighbors[chosen];
}

/* Returns the tour's length. */
static double sample_tour(const sampler *self, float weight, bjx_random *random) {
    int32_t count = self->cities->count, start = bjx_random_below(random, count), city = start;
    memset(self->visited, 0, (size_t)(count + 63) / 64 * sizeof *self->visited);
    double length = 0;
    for (int32_t place = 1; place < count; place++) {
        self->visited[city / 64] |= (uint64_t)1 << (city % 64);
        int32_t next = sample_next(self, city, weight, random);
        length += bjx_distance(self->cities, city, next);
        city = next;
    }
    return length + bjx_distance(self->cities, city, start);
}

/* Samples the same tours twice: to measure them, and then to favour the shorter. Returns their
 * mean length. */
static double reinforce(const sampler *self, bjx_random random) {
    double lengths[SAMPLED_TOURS], mean = 0;
    bjx_random replay = random;
    memset(self->slopes, 0, bjx_entry_count(&self->edges->cities.family) * sizeof *self->slopes);
    for (int k = 0; k < SAMPLED_TOURS; k++)
        mean += (lengths[k] = sample_tour(self, 0, &random)) / SAMPLED_TOURS;
    for (int k = 0; mean != 0 && k < SAMPLED_TOURS; k++)
        sample_tour(self, (float)((lengths[k] - mean) / fabs(mean) / SAMPLED_TOURS), &replay);
    return mean;
}

static bool learn(const bjx_pass *pass, const bjx_cities *cities, const int64_t *tour,
                  bjx_random random, double *loss) {
    bjx_tour_scores edges;
    int rounds = bjx_random_below(&random, pass->model->shape.rounds + 1);
    if (!bjx_score_cities(pass, cities, rounds, &edges))
        return false;
    size_t entries = bjx_entry_count(&edges.cities.family);
    sampler policy = {.cities = cities, .edges = &edges};
    policy.visited = BJX_TAKE(pass->workspace, cities->count / 64 + 1, uint64_t);
    policy.odds = BJX_TAKE(pass->workspace, entries, float);
    policy.slopes = BJX_TAKE(pass->workspace, entries, float);
    int32_t *next = BJX_TAKE(pass->workspace, cities->count, int32_t);
    if (pass->workspace->failed)
        return false;
    for (int32_t place = 0; tour && place < cities->count; place++)
        next[tour[place]] = (int32_t)tour[(place + 1) % cities->count];
    *loss =
        tour ? bjx_tour_loss(pass->model, &edges, next, policy.slopes) : reinforce(&policy, random);
    return bjx_score_edges_back(pass, &edges, policy.slopes);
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
