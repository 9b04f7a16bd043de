/* Graph matching: pair the nodes of two graphs so that their edges agree. */
#ifndef BIJEX_MATCH_H
#define BIJEX_MATCH_H

#include "bijex/model.h"
#include "bijex/verify.h"

/* Everything is borrowed. The graphs may differ in size. If only one is directed, each edge of the
 * other runs both ways. A loop agrees only with a loop. */
typedef struct bjx_match_problem {
    const bjx_graph *a, *b;

    /* Node known[2k] of a is node known[2k + 1] of b. A pair may be repeated. */
    size_t known_count;
    const int64_t *known;

    /* Optional: nodes of a x nodes of b, finite. A pair earns its entry, where a common edge of
     * typical weight earns 1. Absent and masked entries are 0. */
    const bjx_matrix *similarity;
} bjx_match_problem;

typedef enum bjx_match_method {
    BJX_MATCH_AUTO,    /* message passing or a relaxation, as the graphs suggest; then annealing */
    BJX_MATCH_LOWRANK, /* LowRankAlign: the four leading eigenvectors, under each choice of signs */
    BJX_MATCH_SDP,     /* the semidefinite relaxation of bijex/qap.h, rounded */
    BJX_MATCH_FAQ,     /* Frank-Wolfe over doubly stochastic matrices */
    BJX_MATCH_GNN,     /* a siamese graph neural network, which ignores directions */
} bjx_match_method;

typedef struct bjx_match_progress {
    double seconds;
    const char *stage; /* what is running, such as "belief propagation" */
} bjx_match_progress;

typedef struct bjx_match_options {
    bjx_match_method method;
    uint64_t seed;
    bool polish; /* improve a named method's answer by annealing, as the default always does */
    const bjx_model *model; /* for BJX_MATCH_GNN only; NULL for the built-in one */

    /* Optional, for the default method: a mapping to polish, in place of a search. */
    const int64_t *start;

    /* Optional. Told of each stage, on the calling thread. */
    void (*on_progress)(void *context, const bjx_match_progress *progress);
    void *context;

    bjx_control control;
} bjx_match_options;

typedef struct bjx_match_result {
    /* BJX_OPTIMAL if no mapping can do better, as when every edge of one graph is kept.
     * BJX_STOPPED if cut short, BJX_UNCONVERGED if the semidefinite method did not settle, and
     * otherwise BJX_FEASIBLE. The mapping is complete whatever the status. */
    bjx_status status;

    /* The caller's, with room for the nodes of a. Every node of the smaller graph is paired. */
    int64_t *mapping;   /* each node's partner in b, or -1 */
    double *confidence; /* optional: the chance that it is the right one */

    int64_t common_edges;
    double noise;         /* the share of the edges of the sparser graph that the mapping loses */
    bool is_related;      /* false if unrelated graphs like these would agree about as well */
    const char *found_by; /* the stage that gave the answer; a constant */
    bjx_fault fault;
} bjx_match_result;

/* "auto", "lowrank", "sdp", "faq" or "gnn"; NULL past the last method. */
BJX_API const char *bjx_match_method_name(bjx_match_method method);

/* Without a time limit, a seed gives the same answer on any number of threads. `options` may be
 * NULL. The default method takes memory linear in the problem, and at most 1 GB more. */
BJX_API bjx_error bjx_match(const bjx_match_problem *problem, const bjx_match_options *options,
                            bjx_workspace *workspace, bjx_match_result *result);

/* The edges of `a` that a valid mapping takes to edges of `b`. O(edges * log degree). */
BJX_API int64_t bjx_common_edges(const bjx_graph *a, const bjx_graph *b, const int64_t *mapping);

/* An answer to be checked. */
typedef struct bjx_match_claim {
    size_t count;
    const int64_t *mapping;
    const bjx_total *common_edges; /* optional */
} bjx_match_claim;

/* Checks that `claim` pairs every node of the smaller graph, one to one, keeps the known pairs and
 * has the common edges that it states, which the verdict's total counts. It is then accepted as
 * BJX_FOUND_FEASIBLE: whether it is the best is not checked. */
BJX_API bjx_error bjx_verify_match(const bjx_match_problem *problem, const bjx_match_claim *claim,
                                   bjx_workspace *workspace, bjx_verdict *verdict);

#endif
