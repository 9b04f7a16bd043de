#include "tsp/cities.h"

#include "base/scalar.h"
#include "base/status.h"

#include <inttypes.h>

/* The Earth's mean radius, and the radius and value of pi that TSPLIB prescribes. */
static const double EARTH_KM = 6371.0088;
static const double TSPLIB_EARTH_KM = 6378.388;
static const double TSPLIB_PI = 3.141592;

/* Within these, squares stay finite, and rounded distances exact. */
static const double LARGEST_COORDINATE = 1e150;
static const double LARGEST_TSPLIB_COORDINATE = 1e12;

/* A place on a globe is kept as its unit vector, then its latitude and longitude in radians. */
enum {
    LATITUDE = 3,
    LONGITUDE,
    GLOBE_WIDTH
};

/* A square of a matrix, this wide, stays in the cache together with its mirror image. */
enum {
    TILE = 32
};

static bool is_on_globe(bjx_tsp_metric metric) {
    return metric == BJX_TSP_GREAT_CIRCLE || metric == BJX_TSPLIB_GEO;
}

static bool is_xray(bjx_tsp_metric metric) {
    return metric == BJX_TSPLIB_XRAY1 || metric == BJX_TSPLIB_XRAY2;
}

static double great_circle(const double *p, const double *q) {
    double chord = 0;
    double opposite_chord = 0;
    for (int axis = 0; axis < 3; axis++) {
        chord += (p[axis] - q[axis]) * (p[axis] - q[axis]);
        opposite_chord += (p[axis] + q[axis]) * (p[axis] + q[axis]);
    }
    return 2 * EARTH_KM * atan2(sqrt(chord), sqrt(opposite_chord));
}

static double tsplib_geo(const double *p, const double *q) {
    double across = cos(p[LONGITUDE] - q[LONGITUDE]);
    double cosine = 0.5 * ((1 + across) * cos(p[LATITUDE] - q[LATITUDE]) -
                           (1 - across) * cos(p[LATITUDE] + q[LATITUDE]));
    return floor(TSPLIB_EARTH_KM * acos(bjx_max(-1, bjx_min(cosine, 1))) + 1);
}

/* The time, in hundredths, of the slowest of three motors. The first turns a full circle. */
static double tsplib_xray(bjx_tsp_metric metric, const double *p, const double *q) {
    static const double speeds[2][3] = {{1, 1, 1}, {1.25, 1.5, 1.15}};
    const double *speed = speeds[metric == BJX_TSPLIB_XRAY2];
    double turn = fabs(p[0] - q[0]);
    double time = bjx_min(turn, fabs(turn - 360)) / speed[0];
    for (int axis = 1; axis < 3; axis++)
        time = bjx_max(time, fabs(p[axis] - q[axis]) / speed[axis]);
    return bjx_nearest_whole(100 * time);
}

static double flat_distance(bjx_tsp_metric metric, const double *p, const double *q, int width) {
    double sum = 0;
    if (metric == BJX_TSPLIB_MAN || metric == BJX_TSPLIB_MAX) {
        for (int axis = 0; axis < width; axis++) {
            double gap = fabs(p[axis] - q[axis]);
            sum = metric == BJX_TSPLIB_MAN ? sum + gap : bjx_max(sum, gap);
        }
        return bjx_nearest_whole(sum);
    }
    for (int axis = 0; axis < width; axis++)
        sum += (p[axis] - q[axis]) * (p[axis] - q[axis]);
    return bjx_distance_of_square(metric, sum);
}

double bjx_distance_by_formula(const bjx_cities *cities, const double *p, const double *q) {
    if (is_on_globe(cities->metric))
        return cities->metric == BJX_TSPLIB_GEO ? tsplib_geo(p, q) : great_circle(p, q);
    return is_xray(cities->metric) ? tsplib_xray(cities->metric, p, q)
                                   : flat_distance(cities->metric, p, q, cities->width);
}

double bjx_distance_across(const bjx_cities *cities, const double gaps[BJX_MAX_AXES]) {
    static const double origin[BJX_MAX_AXES] = {0};
    if (!is_on_globe(cities->metric))
        return flat_distance(cities->metric, gaps, origin, BJX_MAX_AXES);
    /* An arc is longer than its chord; the margins cover rounding. */
    double chord = flat_distance(BJX_TSP_EUCLIDEAN, gaps, origin, BJX_MAX_AXES);
    return cities->metric == BJX_TSPLIB_GEO ? floor(TSPLIB_EARTH_KM * chord + 0.999)
                                            : EARTH_KM * chord * (1 - 1e-14);
}

static bjx_error survey_edge(bjx_cities *cities, int32_t from, int32_t to, double distance,
                             bjx_fault *fault) {
    if (distance == INFINITY) {
        cities->has_forbidden = true;
        return BJX_OK;
    }
    if (!isfinite(distance))
        return bjx_invalid_at(fault, from, to,
                              "the distance at row %d, column %d is %s; give a number, or inf to "
                              "forbid the edge",
                              from, to, isnan(distance) ? "NaN" : "-inf");
    cities->largest = bjx_max(cities->largest, fabs(distance));
    cities->lowest = bjx_min(cities->lowest, distance);
    cities->has_magnitude[bjx_magnitude_of(distance)] = true;
    return BJX_OK;
}

static bjx_error survey_tile(bjx_cities *cities, int32_t top, int32_t left, bjx_fault *fault) {
    for (int32_t a = top; a < top + TILE && a < cities->count; a++)
        for (int32_t b = left; b < left + TILE && b < a; b++) {
            double there = bjx_distance(cities, a, b);
            double back = bjx_distance(cities, b, a);
            BJX_TRY(survey_edge(cities, b, a, back, fault));
            if (there != back) {
                cities->is_directed = true;
                BJX_TRY(survey_edge(cities, a, b, there, fault));
            } else if (cities->is_integer && fabs(there) >= 0x1p53 && there != INFINITY) {
                cities->is_directed |=
                    bjx_whole_distance(cities, a, b) != bjx_whole_distance(cities, b, a);
            }
        }
    return BJX_OK;
}

static bjx_error open_matrix(bjx_cities *cities, bjx_fault *fault) {
    const bjx_matrix *matrix = &cities->matrix;
    if (matrix->rows != matrix->cols)
        return bjx_invalid(fault, "the distances are %zu x %zu; they must be square", matrix->rows,
                           matrix->cols);
    cities->is_integer = bjx_dtype_is_integer(matrix->dtype);
    for (int32_t top = 0; top < cities->count; top += TILE)
        for (int32_t left = 0; left <= top; left += TILE)
            BJX_TRY(survey_tile(cities, top, left, fault));
    return BJX_OK;
}

static bjx_error read_point(const bjx_cities *cities, int32_t city, double *point,
                            bjx_fault *fault) {
    const bjx_matrix *matrix = &cities->matrix;
    double limit = cities->is_integer ? LARGEST_TSPLIB_COORDINATE : LARGEST_COORDINATE;
    for (size_t axis = 0; axis < matrix->cols; axis++) {
        size_t index = bjx_dense_index(matrix, (size_t)city, axis);
        point[axis] = bjx_double_at(matrix, index);
        if (isnan(point[axis]) || (matrix->forbidden && matrix->forbidden[index]))
            return bjx_invalid_at(fault, city, (int64_t)axis,
                                  "coordinate %zu of city %d is NaN or missing", axis, city);
        if (fabs(point[axis]) > limit)
            return bjx_invalid_at(fault, city, (int64_t)axis,
                                  "coordinate %zu of city %d is %g; the limit is %g", axis, city,
                                  point[axis], limit);
    }
    if (cities->metric == BJX_TSP_GREAT_CIRCLE && fabs(point[0]) > 90)
        return bjx_invalid_at(fault, city, 0,
                              "the latitude of city %d is %g, outside -90 to 90; latitude comes "
                              "before longitude",
                              city, point[0]);
    if (cities->metric == BJX_TSP_GREAT_CIRCLE && fabs(point[1]) > 360)
        return bjx_invalid_at(fault, city, 1, "the longitude of city %d is %g, outside -360 to 360",
                              city, point[1]);
    return BJX_OK;
}

/* TSPLIB writes degrees, a point, and minutes. */
static double radians_of(bjx_tsp_metric metric, double angle) {
    if (metric == BJX_TSP_GREAT_CIRCLE)
        return angle * (M_PI / 180);
    double degrees = trunc(angle);
    return TSPLIB_PI * (degrees + 5 * (angle - degrees) / 3) / 180;
}

static void place_on_globe(bjx_tsp_metric metric, double *point) {
    point[LATITUDE] = radians_of(metric, point[0]);
    point[LONGITUDE] = radians_of(metric, point[1]);
    point[0] = cos(point[LATITUDE]) * cos(point[LONGITUDE]);
    point[1] = cos(point[LATITUDE]) * sin(point[LONGITUDE]);
    point[2] = sin(point[LATITUDE]);
}

static double largest_distance(const bjx_cities *cities) {
    if (is_on_globe(cities->metric))
        return M_PI * TSPLIB_EARTH_KM + 1;
    double spans = 0;
    for (int32_t axis = 0; axis < cities->width && cities->count > 0; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t city = 0; city < (size_t)cities->count; city++) {
            low = bjx_min(low, cities->points[city * cities->width + axis]);
            high = bjx_max(high, cities->points[city * cities->width + axis]);
        }
        spans += high - low;
    }
    return (is_xray(cities->metric) ? 100 * spans : spans) + cities->is_integer;
}

static bjx_error open_points(bjx_cities *cities, bjx_workspace *workspace, bjx_fault *fault) {
    bjx_tsp_metric metric = cities->metric;
    size_t given = cities->matrix.cols;
    size_t needed = is_on_globe(metric) ? 2 : is_xray(metric) ? 3 : given ? given : 2;
    if (given != needed && cities->count > 0)
        return bjx_invalid(fault, "the points have %zu coordinates each; they need %zu%s", given,
                           needed, is_on_globe(metric) ? ", latitude and longitude" : "");
    cities->is_integer = metric >= BJX_TSPLIB_EUC;
    cities->width = is_on_globe(metric) ? GLOBE_WIDTH : (int32_t)needed;
    cities->axes = is_xray(metric) ? 0 : cities->width < 3 ? cities->width : BJX_MAX_AXES;
    cities->points = BJX_TAKE(workspace, (size_t)cities->count * cities->width, double);
    if (workspace->failed)
        return bjx_out_of_memory(fault);
    for (int32_t city = 0; city < cities->count; city++) {
        double *point = cities->points + (size_t)city * cities->width;
        BJX_TRY(read_point(cities, city, point, fault));
        if (is_on_globe(metric))
            place_on_globe(metric, point);
    }
    cities->largest = largest_distance(cities);
    return BJX_OK;
}

static bjx_error check_city(int64_t city, int32_t count, const char *role, bjx_fault *fault) {
    if (city < 0 || city >= count)
        return bjx_invalid(fault, "%s is city %" PRId64 ", but there are %d, counted from 0", role,
                           city, count);
    return BJX_OK;
}

static bjx_error check_ends_and_edges(const bjx_tsp_problem *problem, int32_t count,
                                      bjx_fault *fault) {
    if (count > 0 || problem->start != 0)
        BJX_TRY(check_city(problem->start, count, "the start", fault));
    if (problem->is_path)
        BJX_TRY(check_city(problem->end, count, "the end", fault));
    if (problem->is_path && problem->start == problem->end && count > 1)
        return bjx_invalid(fault,
                           "the path starts and ends at city %" PRId64 "; for a closed tour, give "
                           "no end",
                           problem->end);
    if (problem->fixed_count > 0 && !problem->fixed_edges)
        return bjx_invalid(fault, "fixed_count is set, but fixed_edges is not");
    for (size_t k = 0; k < 2 * problem->fixed_count; k++) {
        BJX_TRY(check_city(problem->fixed_edges[k], count, "an end of a fixed edge", fault));
        if (k % 2 && problem->fixed_edges[k] == problem->fixed_edges[k - 1])
            return bjx_invalid(fault, "a fixed edge joins city %" PRId64 " to itself",
                               problem->fixed_edges[k]);
    }
    return BJX_OK;
}

bjx_error bjx_cities_open(bjx_cities *cities, const bjx_tsp_problem *problem,
                          bjx_workspace *workspace, bjx_fault *fault) {
    if ((unsigned)problem->metric > BJX_TSPLIB_XRAY2)
        return bjx_invalid(fault, "the metric is unknown");
    bool is_matrix = problem->metric == BJX_TSP_MATRIX;
    const char *name = is_matrix ? "the distances" : "the points";
    if (problem->data.offsets)
        return bjx_invalid(fault, "%s must be dense, not sparse", name);
    if (problem->data.rows > BJX_TSP_MAX_CITIES)
        return bjx_invalid(fault, "there are %zu cities; the limit is %d", problem->data.rows,
                           BJX_TSP_MAX_CITIES);
    BJX_TRY(bjx_matrix_check(&problem->data, name, fault));
    *cities = (bjx_cities){
        .count = (int32_t)problem->data.rows, .metric = problem->metric, .matrix = problem->data};
    BJX_TRY(is_matrix ? open_matrix(cities, fault) : open_points(cities, workspace, fault));
    return check_ends_and_edges(problem, cities->count, fault);
}

bjx_tour_length bjx_measure_tour(const bjx_cities *cities, const int64_t *tour, bool is_path,
                                 bjx_total *legs) {
    bjx_tour_length length = {.forbidden_leg = -1};
    bjx_int128 whole_sum = 0;
    bjx_sum sum = {0};
    for (int32_t k = 0; k < cities->count; k++) {
        int32_t from = (int32_t)tour[k];
        int32_t to = (int32_t)tour[k + 1 < cities->count ? k + 1 : 0];
        bool is_travelled = from != to && !(is_path && k + 1 == cities->count);
        bjx_total leg = {.value = is_travelled ? bjx_distance(cities, from, to) : 0};
        if (leg.value != INFINITY) {
            if (cities->is_integer) {
                bjx_int128 whole = is_travelled ? bjx_whole_distance(cities, from, to) : 0;
                whole_sum += whole;
                leg = bjx_integer_total(whole);
            }
            bjx_add(&sum, leg.value);
            length.magnitude += fabs(leg.value);
        } else if (length.forbidden_leg < 0) {
            length.forbidden_leg = k;
        }
        if (legs)
            legs[k] = leg;
    }
    double value = isfinite(sum.rounded) ? bjx_sum_value(sum) : sum.rounded;
    length.total = cities->is_integer ? bjx_integer_total(whole_sum) : (bjx_total){.value = value};
    return length;
}
