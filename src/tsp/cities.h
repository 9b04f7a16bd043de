/* A checked problem, and the true distances between its cities. */
#ifndef BJX_TSP_CITIES_H
#define BJX_TSP_CITIES_H

#include "base/matrix.h"
#include "base/stop.h"
#include "base/workspace.h"
#include "bijex/tsp.h"

#include <math.h>
#include <string.h>

/* Magnitudes come in classes, each 256 times the last. Class 0 holds zero. */
enum {
    BJX_MAGNITUDES = 256
};

static inline int bjx_magnitude_of(double distance) {
    uint64_t bits = 0;
    memcpy(&bits, &distance, sizeof bits);
    return (int)(bits >> 55) % BJX_MAGNITUDES;
}

typedef struct bjx_cities {
    int32_t count;
    bjx_tsp_metric metric;
    bjx_matrix matrix;

    /* `width` numbers for each city. The first `axes` of them place it in a space where
     * bjx_distance_across holds; `axes` is 0 if there is no such space. */
    double *points;
    int32_t width, axes;

    bool is_integer, is_directed, has_forbidden;
    double largest;                     /* no allowed distance has a greater magnitude */
    double lowest;                      /* the most negative distance, or 0 */
    bool has_magnitude[BJX_MAGNITUDES]; /* by bjx_magnitude_of, among a matrix's distances */
} bjx_cities;

enum {
    BJX_MAX_AXES = 3
};

/* Checks the problem, and prepares its points. */
bjx_error bjx_cities_open(bjx_cities *cities, const bjx_tsp_problem *problem,
                          bjx_workspace *workspace, bjx_fault *fault);

double bjx_distance_by_formula(const bjx_cities *cities, const double *p, const double *q);

/* No two cities are closer than this, if they lie `gaps` or more apart along the axes. */
double bjx_distance_across(const bjx_cities *cities, const double gaps[BJX_MAX_AXES]);

static inline double bjx_nearest_whole(double length) {
    return (double)(int64_t)(length + 0.5); /* NOLINT(bugprone-incorrect-roundings): TSPLIB's */
}

static inline double bjx_next_whole(double length) {
    int64_t whole = (int64_t)length;
    return (double)(whole + ((double)whole < length));
}

/* For the metrics that depend on the squared distance alone. */
static inline double bjx_distance_of_square(bjx_tsp_metric metric, double square) {
    if (metric == BJX_TSP_EUCLIDEAN)
        return sqrt(square);
    if (metric == BJX_TSPLIB_EUC)
        return bjx_nearest_whole(sqrt(square));
    return bjx_next_whole(sqrt(metric == BJX_TSPLIB_ATT ? square / 10 : square));
}

/* +inf if the edge is forbidden. An integer past 2^53 is rounded. */
static inline double bjx_distance(const bjx_cities *cities, int32_t from, int32_t to) {
    if (cities->metric == BJX_TSP_MATRIX) {
        const bjx_matrix *matrix = &cities->matrix;
        size_t index = bjx_dense_index(matrix, (size_t)from, (size_t)to);
        return matrix->forbidden && matrix->forbidden[index] ? INFINITY
                                                             : bjx_double_at(matrix, index);
    }
    const double *p = cities->points + (size_t)from * cities->width;
    const double *q = cities->points + (size_t)to * cities->width;
    if (cities->width != 2 || cities->metric > BJX_TSPLIB_ATT)
        return bjx_distance_by_formula(cities, p, q);
    double dx = p[0] - q[0];
    double dy = p[1] - q[1];
    return bjx_distance_of_square(cities->metric, dx * dx + dy * dy);
}

/* An allowed distance among integer ones, not rounded. */
static inline bjx_int128 bjx_whole_distance(const bjx_cities *cities, int32_t from, int32_t to) {
    if (cities->metric != BJX_TSP_MATRIX)
        return (int64_t)bjx_distance(cities, from, to);
    const bjx_matrix *matrix = &cities->matrix;
    return bjx_integer_at(matrix, bjx_dense_index(matrix, (size_t)from, (size_t)to));
}

typedef struct bjx_tour_length {
    bjx_total total;       /* of the allowed legs */
    double magnitude;      /* their summed magnitudes */
    int32_t forbidden_leg; /* the first, or -1 */
} bjx_tour_length;

/* Measures an order of all the cities. `legs` is as for bjx_verify_tour. */
bjx_tour_length bjx_measure_tour(const bjx_cities *cities, const int64_t *tour, bool is_path,
                                 bjx_total *legs);

#endif
