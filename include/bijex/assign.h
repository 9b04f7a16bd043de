/* Linear assignment: pair rows with columns at least total cost.
 *
 * Integer costs give the true optimum. Float costs give it to within 1e-12 of the chosen costs'
 * summed magnitudes. The pairs do not depend on the instruction set or the number of threads. */
#ifndef BIJEX_ASSIGN_H
#define BIJEX_ASSIGN_H

#include "bijex/base.h"

typedef enum bjx_method {
    BJX_METHOD_AUTO,
    /* The two methods of Karpenko, Proulx and Zepeda's report. They use one thread and no warm
     * start, and cannot rank. The first is exact, for up to 2^26 cells. */
    BJX_METHOD_HUNGARIAN,
    /* Optimal when it certifies its pairs: integers exactly, and floats to a relative 1e-9. It
     * may end as BJX_UNCONVERGED instead, with the pairs that it leans to. */
    BJX_METHOD_RESNET,
} bjx_method;

#define BJX_METHOD_NAMES "auto", "hungarian", "resnet"

typedef enum bjx_template {
    BJX_TEMPLATE_FAST,     /* pruned, with each layer anchored to its block's input */
    BJX_TEMPLATE_PRUNED,   /* only the neurons that fire or are cheap */
    BJX_TEMPLATE_BASELINE, /* every neuron, for up to 2^25 costs */
    BJX_TEMPLATE_UNSTABLE, /* the baseline without the weights that damp it */
} bjx_template;

#define BJX_TEMPLATE_NAMES "fast", "pruned", "baseline", "unstable"

typedef struct bjx_network_options {
    bjx_template layer_template;
    double sigma; /* the weight of f(h) in a layer, up to 2; 0 for the template's own */
} bjx_network_options;

typedef struct bjx_network_report {
    int64_t passes; /* 0 if no network ran */
    int64_t layers, second_pass_layers;
    double decided;   /* the share of the shorter side that the first pass settled */
    double soft_cost; /* the costs, weighted by the first pass's outputs */
    double gap;       /* the most by which the total can miss the optimum; +inf if unknown */
} bjx_network_report;

/* An answer. The caller owns the arrays: point them at your own memory, or let
 * bjx_assignment_place carve them from one block. All but `rows` and `cols` may be NULL. */
typedef struct bjx_assignment {
    bjx_status status;
    bjx_total total;             /* of the chosen pairs' own costs */
    size_t row_count, col_count; /* the problem's shape */

    /* Pair k is (rows[k], cols[k]), and rows ascend. Room for min(row_count, col_count). */
    size_t pair_count;
    int64_t *rows, *cols;

    /* Duals of the rows and columns, which may be rounded. When the status is optimal,
     * u[i] + v[j] <= cost[i][j] with equality on the pairs, and the longer side's duals are <= 0,
     * and 0 where unmatched. With a limit, read cost - limit for cost, and both sides are like the
     * longer one. Maximising reverses the inequalities. */
    double *u, *v;

    /* Ascending; row_count - pair_count and col_count - pair_count of them.
     * Room for row_count and col_count. */
    int64_t *unmatched_rows, *unmatched_cols;

    /* When infeasible: rows that between them allow only these, fewer, columns; or, if rows
     * outnumber columns, columns that allow only these, fewer, rows. Ascending.
     * Room for row_count and col_count. */
    size_t competing_row_count, competing_col_count;
    int64_t *competing_rows, *competing_cols;

    bjx_network_report network;
    bjx_fault fault;
} bjx_assignment;

typedef struct bjx_assign_options {
    bool maximize;

    /* Minimises the sum of (cost - cost_limit) over matchings of any size, so only pairs below
     * the limit are made. When maximising it is a floor. A limit of +inf (-inf when maximising)
     * is no limit. */
    bool has_cost_limit;
    double cost_limit;

    /* An earlier answer to start from, of any shape, which may be `result` itself. It needs its
     * duals to be of use. A stale or wrong one costs time and never changes the optimum. */
    const bjx_assignment *warm_start;

    bjx_method method;
    bjx_network_options network;
    /* Optional, for a named method and one problem: receives an account of each step, in pieces. */
    void (*trace)(void *context, const char *text);
    void *trace_context;

    bjx_control control;
} bjx_assign_options;

/* The size of a block that holds every array of an answer of this shape. */
BJX_API size_t bjx_assignment_bytes(size_t rows, size_t cols);

/* Points every array of `result` into `block`, which is aligned to 8 bytes. */
BJX_API void bjx_assignment_place(bjx_assignment *result, size_t rows, size_t cols, void *block);

/* Pairs every row or every column, whichever are fewer. +inf forbids a pair (-inf when
 * maximising); NaN and the other infinity are errors, and `result->fault` names the cell.
 *
 * If no such pairing exists, the status is BJX_INFEASIBLE and the pairs are the best of the
 * largest matchings. A stopped solve returns the pairs that it had made.
 *
 * Borrows `cost`; `options` may be NULL. For n <= m, takes O(n²m log m) time at worst, and memory
 * O(n + m), plus the entries of a sparse matrix. */
BJX_API bjx_error bjx_assign(const bjx_matrix *cost, const bjx_assign_options *options,
                             bjx_workspace *workspace, bjx_assignment *result);

/* Solves costs[k] into results[k] for each k below `count`, over threads. The time limit covers
 * the whole batch. options->warm_start is NULL or an array of `count` answers. On an error,
 * `*failed` is the first problem that has one, and its result holds the fault. */
BJX_API bjx_error bjx_assign_batch(const bjx_matrix *costs, size_t count,
                                   const bjx_assign_options *options, bjx_assignment *results,
                                   size_t *failed);

typedef enum bjx_metric {
    BJX_SQEUCLIDEAN,
    BJX_EUCLIDEAN,
    BJX_MANHATTAN,
    BJX_COSINE, /* 1 - cosine of the angle; a zero vector is an error */
} bjx_metric;

/* As bjx_assign, where cost[i][j] is the distance, in doubles, from row i of `x` to row j of `y`.
 * Both are dense, finite and equally wide. Memory is linear in their size. */
BJX_API bjx_error bjx_assign_points(const bjx_matrix *x, const bjx_matrix *y, bjx_metric metric,
                                    const bjx_assign_options *options, bjx_workspace *workspace,
                                    bjx_assignment *result);

/* Costs that are computed on demand. */
typedef struct bjx_row_callback {
    size_t rows, cols;
    /* Writes the `cols` costs of one row, the same each time. Called on the calling thread. */
    void (*fill)(void *context, size_t row, double *costs);
    void *context;
} bjx_row_callback;

/* As bjx_assign, without a matrix. Rows may outnumber columns only under a cost limit: otherwise
 * make the shorter side the rows. */
BJX_API bjx_error bjx_assign_rows(const bjx_row_callback *cost, const bjx_assign_options *options,
                                  bjx_workspace *workspace, bjx_assignment *result);

/* Receives the answers of bjx_assign_k_best, each valid during the call. False ends the search. */
typedef bool (*bjx_assignment_sink)(void *context, const bjx_assignment *answer);

/* Gives `sink` the k best assignments, best first, or all of them if there are fewer. Under a
 * cost limit they are ranked by the sum of (cost - cost_limit). The first is optimal; the others
 * are feasible, with duals that hold only for their part of the ranking.
 *
 * `best` is filled as by bjx_assign. Its status tells whether the problem is infeasible, when
 * `sink` gets nothing, or whether the ranking was stopped early. Memory is O(k(n + m)). */
BJX_API bjx_error bjx_assign_k_best(const bjx_matrix *cost, size_t k,
                                    const bjx_assign_options *options, bjx_workspace *workspace,
                                    bjx_assignment *best, bjx_assignment_sink sink, void *context);

#endif
