/* The gradient of the soft assignment.
 *
 * A small change of the costs moves only the positive weights, and keeps each full row's and
 * column's sum. So the Jacobian is the projection onto such moves, over -smoothing, and symmetric.
 * Projecting means finding a shift for each full node, by conjugate gradients. */
#include "base/matrix.h"
#include "base/stop.h"
#include "base/workspace.h"
#include "linear/resnet/soft.h"

#include <string.h>

/* The relative error at which the shifts are good enough. */
static const double TOLERANCE = 1e-11;

typedef struct projection {
    int32_t nodes;
    size_t count;       /* of the positive weights */
    int32_t *row, *col; /* their nodes */
    double *share;      /* by node: one over its positive weights if it is full, else 0 */
    double *shift, *residual, *direction, *image;
} projection;

static bool take_projection(const bjx_soft_assignment *forward, size_t rows, size_t cols,
                            bjx_workspace *workspace, projection *p) {
    *p = (projection){.nodes = (int32_t)(rows + cols)};
    for (size_t k = 0; k < rows * cols; k++)
        p->count += forward->weights[k] > BJX_NEGLIGIBLE_WEIGHT;
    p->row = BJX_TAKE(workspace, p->count, int32_t);
    p->col = BJX_TAKE(workspace, p->count, int32_t);
    double *arrays = BJX_TAKE(workspace, 5 * (size_t)p->nodes, double);
    if (workspace->failed)
        return false;
    memset(arrays, 0, 5 * (size_t)p->nodes * sizeof *arrays);
    p->share = arrays;
    p->shift = p->share + p->nodes;
    p->residual = p->shift + p->nodes;
    p->direction = p->residual + p->nodes;
    p->image = p->direction + p->nodes;
    double *sums = p->image;
    for (size_t k = 0, found = 0; k < rows * cols; k++) {
        if (!(forward->weights[k] > BJX_NEGLIGIBLE_WEIGHT))
            continue;
        int32_t ends[2] = {(int32_t)(k / cols), (int32_t)(rows + k % cols)};
        p->row[found] = ends[0];
        p->col[found++] = ends[1];
        for (int end = 0; end < 2; end++) {
            p->share[ends[end]]++;
            sums[ends[end]] += forward->weights[k];
        }
    }
    for (int32_t node = 0; node < p->nodes; node++)
        p->share[node] =
            sums[node] > 1 - BJX_NEGLIGIBLE_WEIGHT * (1 + p->share[node]) ? 1 / p->share[node] : 0;
    return true;
}

static double weighted_square(const projection *p) {
    double sum = 0;
    for (int32_t node = 0; node < p->nodes; node++)
        sum += p->share[node] * p->residual[node] * p->residual[node];
    return sum;
}

/* `residual` starts as each node's sum of the vector to project. False if it is stopped. */
static bool find_shifts(const projection *p, bjx_stop *stop) {
    double square = weighted_square(p);
    double goal = square * TOLERANCE * TOLERANCE;
    double momentum = 0;
    for (int32_t step = 0; square > goal && step < 4 * p->nodes; step++) {
        for (int32_t node = 0; node < p->nodes; node++) {
            p->direction[node] = p->share[node] * p->residual[node] + momentum * p->direction[node];
            p->image[node] = 0;
        }
        double curvature = 0;
        for (size_t k = 0; k < p->count; k++) {
            double move = p->direction[p->row[k]] + p->direction[p->col[k]];
            p->image[p->row[k]] += move;
            p->image[p->col[k]] += move;
            curvature += move * move;
        }
        if (!(curvature > 0))
            break;
        for (int32_t node = 0; node < p->nodes; node++) {
            p->shift[node] += square / curvature * p->direction[node];
            p->residual[node] -= square / curvature * p->image[node];
        }
        momentum = weighted_square(p) / square;
        square *= momentum;
        if (bjx_stop_after(stop, 4 * ((int64_t)p->count + p->nodes)))
            return false;
    }
    return true;
}

static bjx_error pull_back(bjx_soft_assignment *forward, size_t rows, size_t cols,
                           const double *upstream, const bjx_soft_options *options,
                           bjx_workspace *workspace, double *gradient) {
    bjx_stop stop;
    projection p;
    BJX_TRY(bjx_stop_start(&stop, &options->control, &forward->fault));
    if (!take_projection(forward, rows, cols, workspace, &p))
        return bjx_out_of_memory(&forward->fault);
    for (size_t k = 0; k < p.count; k++) {
        double value = upstream[p.row[k] * cols + (p.col[k] - rows)];
        p.residual[p.row[k]] += value;
        p.residual[p.col[k]] += value;
    }
    forward->status = find_shifts(&p, &stop) ? BJX_OPTIMAL : BJX_STOPPED;
    memset(gradient, 0, rows * cols * sizeof *gradient);
    double factor = (options->maximize ? 1 : -1) / options->smoothing;
    for (size_t k = 0; k < p.count; k++) {
        size_t cell = p.row[k] * cols + (p.col[k] - rows);
        gradient[cell] = factor * (upstream[cell] - p.shift[p.row[k]] - p.shift[p.col[k]]);
    }
    return BJX_OK;
}

bjx_error bjx_soft_assign_vjp(bjx_soft_assignment *forward, size_t rows, size_t cols,
                              const double *upstream, const bjx_soft_options *options,
                              bjx_workspace *workspace, double *gradient) {
    BJX_TRY(bjx_check_smoothing(options, &forward->fault));
    BJX_TRY(bjx_shape_check(rows, cols, "the weight matrix", &forward->fault));
    forward->status = BJX_OPTIMAL;
    if (rows == 0 || cols == 0)
        return BJX_OK;
    bjx_scratch scratch;
    bjx_error error = pull_back(forward, rows, cols, upstream, options,
                                bjx_scratch_open(&scratch, workspace), gradient);
    bjx_scratch_close(&scratch);
    return error;
}
