/* A model's operators on one graph, and the inputs that they give. */
#ifndef BJX_GNN_OPERATORS_H
#define BJX_GNN_OPERATORS_H

#include "base/stop.h"
#include "gnn/kernels.h"
#include "gnn/model.h"

/* What the steps of one pass share. A step that returns false has been stopped, or has left
 * workspace->failed set. */
typedef struct bjx_pass {
    const bjx_model *model;
    bjx_workspace *workspace;
    bjx_stop *stop;

    /* In training: the sum of the slopes so far, and each layer's theta transposed. */
    float *gradient;
    const bjx_signal *transposed;
} bjx_pass;

/* A symmetric matrix, scaled so that its rows have a mean square length of 1. */
typedef struct bjx_graph_operator {
    bjx_operator kind;
    bjx_sparse_rows sparse; /* set for the diagonal, and for every operator on the edges */
    bjx_signal dense;       /* set for the powers, and wherever it is faster */
    const float *unscaled;  /* for an operator on the edges */
} bjx_graph_operator;

typedef struct bjx_family {
    size_t node_count;
    const size_t *offsets; /* the graph's, without directions */
    const int32_t *neighbors;
    float *values[BJX_OPERATOR_COUNT]; /* by kind, for those on the edges; and always A's */
    const float *points;
    const float *lengths; /* of a tour's edges, over those of the edges around them */

    bjx_graph_operator operators[BJX_OPERATOR_COUNT];
    size_t count;
    bjx_signal inputs;
} bjx_family;

static inline size_t bjx_entry_count(const bjx_family *family) {
    return family->offsets[family->node_count];
}

/* For a graph to be matched. */
bool bjx_open_family(const bjx_pass *pass, const bjx_graph *graph, bjx_family *family);

/* For cities. The graph is undirected, and its weights are distances in or like those of the unit
 * square. `points` holds x and y for each city, if the model sees them. */
bool bjx_open_tour_family(const bjx_pass *pass, const bjx_graph *graph, const float *points,
                          bjx_family *family);

/* Makes the operators and inputs again, after a change to `values`. */
bool bjx_refresh_family(const bjx_pass *pass, bjx_family *family);

/* out = matrix * in, with the flag BJX_ADDING or none. */
bool bjx_apply(const bjx_graph_operator *matrix, bjx_signal out, bjx_signal in, int flags,
               bjx_stop *stop);

/* A dense product that can be stopped. */
bool bjx_multiply_signals(bjx_signal out, bjx_signal left, bjx_signal right, int flags,
                          bjx_stop *stop);

/* Refuses a graph that is too large for the model's operators. */
bjx_error bjx_check_node_count(const bjx_model *model, size_t node_count, bjx_fault *fault);

#endif
