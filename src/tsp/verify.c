/* Checking a tour. This shares only the distances with the solvers. */
#include "base/status.h"
#include "tsp/cities.h"

#include <inttypes.h>
#include <string.h>

/* Covers a total that was summed in another order, or saved with 15 digits. */
static const double TOTAL_TOLERANCE = 1e-12;

static bjx_finding place_cities(const bjx_tour_claim *claim, int32_t count, int32_t *places,
                                bjx_fault *fault) {
    memset(places, -1, count * sizeof *places);
    for (size_t k = 0; k < claim->count; k++) {
        int64_t city = claim->tour[k];
        if (city < 0 || city >= count) {
            bjx_invalid(fault, "stop %zu is city %" PRId64 ", but there are %d, counted from 0", k,
                        city, count);
            return BJX_FOUND_BAD_PAIR;
        }
        if (places[city] >= 0) {
            bjx_invalid_at(fault, city, -1, "city %" PRId64 " is both stop %d and stop %zu", city,
                           places[city], k);
            return BJX_FOUND_BAD_PAIR;
        }
        places[city] = (int32_t)k;
    }
    for (int32_t city = 0; city < count; city++)
        if (places[city] < 0) {
            bjx_invalid_at(fault, city, -1, "the tour has %zu of the %d cities, and lacks city %d",
                           claim->count, count, city);
            return BJX_FOUND_INCOMPLETE;
        }
    return BJX_FOUND_FEASIBLE;
}

static bool leads_to(const bjx_tsp_problem *problem, const int32_t *places, int64_t from,
                     int64_t to) {
    int32_t last = (int32_t)problem->data.rows - 1;
    return places[to] == places[from] + 1 ||
           (!problem->is_path && places[from] == last && places[to] == 0);
}

static bjx_error check_edges(const bjx_tsp_problem *problem, const bjx_cities *cities,
                             const int32_t *places, bjx_fault *fault) {
    if (problem->is_path &&
        (places[problem->start] != 0 || places[problem->end] != cities->count - 1))
        return bjx_invalid(fault,
                           "the path must start at city %" PRId64 " and end at city %" PRId64,
                           problem->start, problem->end);
    for (size_t k = 0; k < problem->fixed_count; k++) {
        int64_t a = problem->fixed_edges[2 * k];
        int64_t b = problem->fixed_edges[2 * k + 1];
        if (!leads_to(problem, places, a, b) &&
            (cities->is_directed || !leads_to(problem, places, b, a)))
            return bjx_invalid_at(
                fault, a, b, "the tour lacks the fixed edge from city %" PRId64 " to city %" PRId64,
                a, b);
    }
    return BJX_OK;
}

static bool is_total_right(bjx_total claimed, bjx_tour_length actual) {
    if (claimed.is_integer && actual.total.is_integer)
        return claimed.high == actual.total.high && claimed.low == actual.total.low;
    if (claimed.is_integer)
        claimed.value = (double)(bjx_int128)((bjx_uint128)claimed.high << 64 | claimed.low);
    double tolerance = actual.total.is_integer ? 0 : TOTAL_TOLERANCE * actual.magnitude;
    return claimed.value == actual.total.value ||
           (isfinite(tolerance) && fabs(claimed.value - actual.total.value) <= tolerance);
}

static bjx_finding judge(const bjx_tsp_problem *problem, const bjx_cities *cities,
                         const bjx_tour_claim *claim, int32_t *places, bjx_total *legs,
                         bjx_verdict *verdict) {
    bjx_fault *fault = &verdict->fault;
    bjx_finding finding = place_cities(claim, cities->count, places, fault);
    if (finding != BJX_FOUND_FEASIBLE)
        return finding;
    bjx_tour_length length = bjx_measure_tour(cities, claim->tour, problem->is_path, legs);
    verdict->total = length.total;
    if (length.forbidden_leg >= 0) {
        int64_t from = claim->tour[length.forbidden_leg];
        int64_t to = claim->tour[(length.forbidden_leg + 1) % cities->count];
        bjx_invalid_at(fault, from, to,
                       "the edge from city %" PRId64 " to city %" PRId64 " is forbidden", from, to);
        return BJX_FOUND_BAD_PAIR;
    }
    if (check_edges(problem, cities, places, fault) != BJX_OK)
        return BJX_FOUND_BAD_PAIR;
    if (claim->total && !is_total_right(*claim->total, length)) {
        bjx_invalid(fault, "the claimed total is not the sum of the distances");
        return BJX_FOUND_WRONG_TOTAL;
    }
    bjx_invalid(fault, "the %s visits each of the %d cities once",
                problem->is_path ? "path" : "tour", cities->count);
    return BJX_FOUND_FEASIBLE;
}

bjx_error bjx_verify_tour(const bjx_tsp_problem *problem, const bjx_tour_claim *claim,
                          bjx_total *legs, bjx_verdict *verdict) {
    *verdict = (bjx_verdict){.finding = BJX_FOUND_INCOMPLETE};
    bjx_workspace workspace = {0};
    bjx_cities cities;
    bjx_error error = bjx_cities_open(&cities, problem, &workspace, &verdict->fault);
    int32_t *places = error == BJX_OK ? BJX_TAKE(&workspace, cities.count, int32_t) : NULL;
    if (places)
        verdict->finding = judge(problem, &cities, claim, places, legs, verdict);
    else if (error == BJX_OK)
        error = bjx_out_of_memory(&verdict->fault);
    verdict->accepted = verdict->finding == BJX_FOUND_FEASIBLE;
    bjx_workspace_clear(&workspace);
    return error;
}
