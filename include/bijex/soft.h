/* A soft assignment and its gradient, to use as a layer of a model. */
#ifndef BIJEX_SOFT_H
#define BIJEX_SOFT_H

#include "bijex/base.h"

typedef struct bjx_soft_options {
    /* Required, in the costs' units. Pairs that cost this much more than the best get no weight,
     * and as it shrinks the weights become an optimal assignment. */
    double smoothing;
    bool maximize;
    bjx_control control;
} bjx_soft_options;

typedef struct bjx_soft_assignment {
    double *weights; /* the caller's: rows x cols, row by row */
    /* BJX_OPTIMAL once the weights have settled; else stopped, unconverged or infeasible. */
    bjx_status status;
    int64_t layers;
    bjx_fault fault;
} bjx_soft_assignment;

/* Finds the weights x >= 0 that minimise sum(cost * x) + smoothing / 2 * sum(x * x), where each
 * line of the shorter side sums to 1 and each of the longer to at most 1. Takes the costs that
 * bjx_assign does, up to 2^25 cells, and runs the residual network on all of them. */
BJX_API bjx_error bjx_soft_assign(const bjx_matrix *cost, const bjx_soft_options *options,
                                  bjx_workspace *workspace, bjx_soft_assignment *result);

/* The vector-Jacobian product: from a loss's gradient with respect to the weights, `upstream`,
 * writes its `gradient` with respect to the costs. Both are laid out as the weights, and do not
 * overlap. Needs only the weights of `forward` and the options that gave them, and sets its status
 * and fault. Each step takes time linear in the positive weights. */
BJX_API bjx_error bjx_soft_assign_vjp(bjx_soft_assignment *forward, size_t rows, size_t cols,
                                      const double *upstream, const bjx_soft_options *options,
                                      bjx_workspace *workspace, double *gradient);

#endif
