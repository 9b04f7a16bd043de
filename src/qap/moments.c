/* Off the diagonal, Σ ab is count * mean(a) * mean(b) plus the sum of the deviations' products,
 * which Cauchy and Schwarz bound whatever the placement. */
#include "qap/bounds.h"

#include "base/scalar.h"

#include <math.h>

/* Covers the rounding of both terms, which can be far larger than any total. */
static const double ROUNDING = 1e-11;

typedef struct moments {
    double mean, deviation;
} moments;

static moments moments_of(size_t n, const double *matrix, const bjx_extent *extent,
                          bjx_stop *stop) {
    /* Dividing by the largest entry keeps squares from overflowing or vanishing. */
    double count = (double)(n * (n - 1)), unit = bjx_max(extent->most - extent->least, 0x1p-1000);
    double sum = 0, squares = 0, scale = 1 / unit;
    for (size_t i = 0; i < n && !bjx_stop_after(stop, (int64_t)n); i++) {
        double row = 0;
        for (size_t j = 0; j < n; j++)
            row += j == i ? 0 : matrix[i * n + j];
        sum += row;
    }
    double mean = sum / count;
    for (size_t i = 0; i < n && !bjx_stop_after(stop, (int64_t)n); i++) {
        double row = 0;
        for (size_t j = 0; j < n; j++) {
            double deviation = j == i ? 0 : (matrix[i * n + j] - mean) * scale;
            row += deviation * deviation;
        }
        squares += row;
    }
    return (moments){mean, unit * sqrt(squares / count)};
}

static double least_own_cost(const bjx_qap_model *model, size_t i) {
    size_t n = model->n;
    double least = INFINITY, loop = model->flow[i * n + i];
    if (loop == 0 && !model->linear)
        return 0;
    for (size_t l = 0; l < n; l++)
        least = bjx_min(least, loop * model->distance[l * n + l] +
                                   (model->linear ? model->linear[i * n + l] : 0));
    return least;
}

double bjx_moment_bound(const bjx_qap_model *model, bjx_stop *stop) {
    size_t n = model->n;
    double bound = model->constant;
    for (size_t i = 0; i < n && !bjx_stop_after(stop, 4 * (int64_t)n); i++)
        bound += least_own_cost(model, i);
    if (n > 1) {
        moments flow = moments_of(n, model->flow, &model->instance->flow_extent, stop);
        moments distance = moments_of(n, model->distance, &model->instance->distance_extent, stop);
        double rounding = ROUNDING * (fabs(flow.mean) + flow.deviation) *
                          (fabs(distance.mean) + distance.deviation);
        bound += (double)(n * (n - 1)) *
                 (flow.mean * distance.mean - flow.deviation * distance.deviation - rounding);
    }
    return stop->stopped ? -INFINITY : bound;
}
