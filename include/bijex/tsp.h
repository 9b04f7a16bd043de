/* The travelling salesman: the shortest tour, or path, that visits every city once. */
#ifndef BIJEX_TSP_H
#define BIJEX_TSP_H

#include "bijex/model.h"
#include "bijex/verify.h"

/* The most cities of a problem, and of one given to BJX_TSP_CHRISTOFIDES or BJX_TSP_GNN. */
#define BJX_TSP_MAX_CITIES 2000000
#define BJX_CHRISTOFIDES_MAX_CITIES 30000
#define BJX_GNN_MAX_CITIES 10000

/* Problems of up to this many cities are always solved exactly. */
#define BJX_TSP_EXACT_CITIES 17

typedef enum bjx_tsp_metric {
    BJX_TSP_MATRIX,       /* data[i][j] leads from i to j; +inf forbids; the diagonal is ignored */
    BJX_TSP_EUCLIDEAN,    /* a point to a row, of any width; not rounded */
    BJX_TSP_GREAT_CIRCLE, /* latitude and longitude in degrees; kilometres, not rounded */

    /* TSPLIB's weight types, which give integers. */
    BJX_TSPLIB_EUC,
    BJX_TSPLIB_CEIL,
    BJX_TSPLIB_ATT,
    BJX_TSPLIB_MAN,
    BJX_TSPLIB_MAX,
    BJX_TSPLIB_GEO,
    BJX_TSPLIB_XRAY1,
    BJX_TSPLIB_XRAY2,
} bjx_tsp_metric;

/* The arrays are borrowed, and cities count from 0. */
typedef struct bjx_tsp_problem {
    bjx_tsp_metric metric;
    bjx_matrix data; /* dense */

    /* Pairs of cities, end to end, that must be neighbours. If the matrix is asymmetric, the first
     * of a pair must lead to the second. */
    const int64_t *fixed_edges;
    size_t fixed_count;

    int64_t start; /* the first city of the answer */
    bool is_path;  /* end at `end`, which is another city, and do not return */
    int64_t end;
} bjx_tsp_problem;

typedef struct bjx_tsp_result {
    bjx_status status;
    size_t city_count;
    int64_t *tour; /* each city once; the caller points it at room for them */
    bjx_total total;

    /* No tour is shorter than `bound`. The gap is their difference, over the larger magnitude. */
    bool has_bound;
    bjx_total bound;
    double gap;

    bjx_fault fault;
} bjx_tsp_result;

typedef enum bjx_tsp_method {
    BJX_TSP_AUTO,
    BJX_TSP_CHRISTOFIDES, /* for symmetric problems without fixed or forbidden edges; no bound */
    BJX_TSP_GNN, /* a graph neural network and beam search: likewise, and for closed tours only */
} bjx_tsp_method;

typedef struct bjx_tsp_progress {
    double seconds;
    double total; /* +inf until there is a tour */
    double bound; /* -inf until there is one */
} bjx_tsp_progress;

typedef struct bjx_tsp_options {
    bjx_tsp_method method;
    uint64_t seed;
    bjx_control control;

    /* For BJX_TSP_GNN only. */
    const bjx_model *model; /* NULL for the built-in one */
    int beam;    /* the paths kept: 0 for 1000, or fewer past 1000 cities; the poster's 40 */
    bool polish; /* go on from its tour with the default method's search */

    /* Optional. Told now and then, on the calling thread, how the search stands. */
    void (*on_progress)(void *context, const bjx_tsp_progress *progress);
    void *context;
} bjx_tsp_options;

/* "auto", "christofides" or "gnn"; NULL past the last method. */
BJX_API const char *bjx_tsp_method_name(bjx_tsp_method method);

/* Finds a short tour. Without a time limit the effort follows from the size, and the answer from
 * the seed alone. With one, the search runs until it expires or the tour is proved best.
 *
 * The status is BJX_OPTIMAL only with a proof, which for floats holds to within 1e-12 of the
 * tour's summed magnitudes. Otherwise it is BJX_FEASIBLE, or BJX_STOPPED if `should_stop` ended
 * the search or the limit cut a named method short; the tour is complete either way. If the
 * best tour found takes a forbidden edge, the status is BJX_INFEASIBLE when every tour must, and
 * BJX_UNCONVERGED when that is not known; the total then leaves such edges out.
 *
 * `options` may be NULL. Memory is linear in the number of cities. */
BJX_API bjx_error bjx_tsp(const bjx_tsp_problem *problem, const bjx_tsp_options *options,
                          bjx_workspace *workspace, bjx_tsp_result *result);

/* A tour to be checked, from any solver. A closed one may begin anywhere. */
typedef struct bjx_tour_claim {
    const int64_t *tour;
    size_t count;
    const bjx_total *total; /* optional */
} bjx_tour_claim;

/* Checks that `claim` is a tour of `problem`, and measures it; not that it is the shortest. The
 * finding is BJX_FOUND_FEASIBLE, BJX_FOUND_INCOMPLETE, BJX_FOUND_WRONG_TOTAL or, for a city or an
 * edge that is not allowed, BJX_FOUND_BAD_PAIR. Only a bad problem, or a lack of memory, is an
 * error.
 *
 * `legs` is NULL, or gets the distance from each stop to the next if each city is visited once. A
 * forbidden leg is +inf, and the last of a path is zero. */
BJX_API bjx_error bjx_verify_tour(const bjx_tsp_problem *problem, const bjx_tour_claim *claim,
                                  bjx_total *legs, bjx_verdict *verdict);

#endif
