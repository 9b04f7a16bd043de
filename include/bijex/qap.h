/* Quadratic assignment: place facilities at locations, so that the sum of
 * flow[i][j] * distance[p[i]][p[j]] over all i and j, plus that of linear[i][p[i]], is least. */
#ifndef BIJEX_QAP_H
#define BIJEX_QAP_H

#include "bijex/verify.h"

/* The most locations that a problem may have, and that the semidefinite method takes. */
#define BJX_QAP_MAX_SIDE 10000
#define BJX_QAP_MAX_SDP_SIDE 300

/* The matrices are borrowed and finite. Absent entries of a sparse one are 0, as are masked flows
 * and masked distances on the diagonal; any other masked cell is an error. If all hold integers,
 * totals are exact, and the problem is refused if one could pass 2^126. */
typedef struct bjx_qap_problem {
    bjx_matrix flow;          /* square: one row for each facility */
    bjx_matrix distance;      /* square: one row for each location, at least as many */
    const bjx_matrix *linear; /* optional: facilities x locations */

    /* Facility fixed[2k] must be at location fixed[2k + 1]. A pair may be repeated. */
    size_t fixed_count;
    const int64_t *fixed;

    bool maximize;
} bjx_qap_problem;

typedef enum bjx_qap_method {
    BJX_QAP_AUTO,    /* tabu search in a population; small problems are then proved */
    BJX_QAP_FAQ,     /* Frank-Wolfe over doubly stochastic matrices */
    BJX_QAP_SDP,     /* a semidefinite relaxation, rounded */
    BJX_QAP_EXACT,   /* branch and bound, practical to about 16 facilities */
    BJX_QAP_TWO_OPT, /* the first improving swap, until there is none */
} bjx_qap_method;

typedef struct bjx_faq_options {
    /* Optional: a doubly stochastic matrix, row by row, with one row and one column for each
     * location that is not fixed. Rows are the free facilities in order. The default is flat. */
    const double *start;
    int max_iterations; /* 0 for 30 */
    double tolerance;   /* ends at a step shorter than this times √n; 0 for 0.03 */
} bjx_faq_options;

/* The state of a search. */
typedef struct bjx_qap_progress {
    double seconds, total, bound;
} bjx_qap_progress;

typedef struct bjx_qap_options {
    bjx_qap_method method;
    uint64_t seed;

    /* Optional: a location for each facility, which keeps the fixed pairs. The answer is no worse
     * than this, and the methods that search begin from it. */
    const int64_t *start;

    /* Ends a search once the total is this good. */
    bool has_target;
    double target;

    bjx_faq_options faq; /* for BJX_QAP_FAQ */
    bool skips_bound;    /* settle for a weak bound that costs nothing */

    /* Optional. Told of each better total or bound, and between them, on the calling thread. */
    void (*on_progress)(void *context, const bjx_qap_progress *progress);
    void *context;

    bjx_control control;
} bjx_qap_options;

typedef struct bjx_qap_result {
    /* BJX_OPTIMAL if proved: exactly for integers, and to 1e-9 of the total for floats.
     * BJX_STOPPED if cut short, which a time limit does only to the named methods.
     * BJX_UNCONVERGED if the semidefinite method did not settle. Otherwise BJX_FEASIBLE. */
    bjx_status status;
    int64_t *permutation; /* the caller's: receives each facility's location, whatever the status */
    bjx_total total;
    bjx_total bound;    /* no total is less, or when maximising, greater */
    double gap;         /* their distance, over the larger magnitude; 0 if they are equal */
    int64_t iterations; /* moves, steps, nodes or swaps tried, according to the method */
    bjx_fault fault;
} bjx_qap_result;

/* "auto", "faq", "sdp", "exact" or "2opt"; NULL past the last method. */
BJX_API const char *bjx_qap_method_name(bjx_qap_method method);

/* With a time limit, the default method searches until it expires or the answer is proved.
 * Without one it does a fixed amount of work, and a seed gives the same answer on any number of
 * threads. `options` may be NULL. Memory is O(n²) for each thread, for n locations. */
BJX_API bjx_error bjx_qap(const bjx_qap_problem *problem, const bjx_qap_options *options,
                          bjx_workspace *workspace, bjx_qap_result *result);

/* An answer to be checked. */
typedef struct bjx_qap_claim {
    size_t count;
    const int64_t *permutation; /* 0-based */
    const bjx_total *total;     /* optional */
} bjx_qap_claim;

/* Checks that `claim` gives each facility a location of its own, keeps the fixed pairs and has the
 * total that it states, to 1e-9 for floats. It is then accepted as BJX_FOUND_FEASIBLE: whether it
 * is the best is not checked. The message tells if a wrong total fits the inverse permutation. */
BJX_API bjx_error bjx_verify_qap(const bjx_qap_problem *problem, const bjx_qap_claim *claim,
                                 bjx_workspace *workspace, bjx_verdict *verdict);

#endif
