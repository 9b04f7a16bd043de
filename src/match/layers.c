#include "match/layers.h"

#include "linalg/linalg.h"

#include <math.h>
#include <string.h>

/* Of the variance of what was summed, the least that is not rounding error. */
static const double LEAST_VARIANCE = 1e-6;

/* Fills the variances and the sums from cells that are yet to be standardised. */
static void finish(bjx_layer *layer, size_t n, bjx_stop *stop) {
    double sum = 0, squares = 0, count = (double)n * (double)(n - 1);
    for (size_t i = 0; i < n && !bjx_stop_after(stop, (int64_t)n); i++) {
        layer->cells[i * n + i] = 0;
        for (size_t k = i * n; k < (i + 1) * n; k++) {
            sum += layer->cells[k];
            squares += (double)layer->cells[k] * layer->cells[k];
        }
    }
    double mean = n > 1 ? sum / count : 0, variance = n > 1 ? squares / count - mean * mean : 0;
    float scale = variance > LEAST_VARIANCE * (1 + mean * mean) ? (float)(1 / sqrt(variance)) : 0;
    double spread = 0;
    for (size_t i = 0; i < n && !bjx_stop_after(stop, 2 * (int64_t)n); i++) {
        float *row = layer->cells + i * n, row_sum = 0, row_squares = 0;
        row[i] = (float)mean;
        for (size_t k = 0; k < n; k++) {
            row[k] = (row[k] - (float)mean) * scale;
            row_sum += row[k];
            row_squares += row[k] * row[k];
        }
        layer->variances[i] = row_squares / (float)n;
        layer->sums[i] = row_sum / sqrtf((float)n);
        spread += layer->sums[i] * layer->sums[i] / (double)n;
    }
    layer->spread = spread > LEAST_VARIANCE ? sqrt(spread) : 0;
    for (size_t i = 0; i < n && !stop->stopped; i++)
        layer->sums[i] = layer->spread > 0 ? layer->sums[i] / (float)layer->spread : 0;
}

static void fill_strengths(const bjx_side *side, float sign, bjx_layer *layer, bjx_stop *stop) {
    size_t n = (size_t)side->count;
    for (size_t i = 0; i < n && !bjx_stop_after(stop, (int64_t)n); i++) {
        float *row = memset(layer->cells + i * n, 0, n * sizeof *row);
        for (int32_t k = side->links.offsets[i]; k < side->links.offsets[i + 1]; k++)
            row[side->links.neighbors[k]] = side->out[k] + sign * side->in[k];
    }
    finish(layer, n, stop);
}

static void multiply(size_t n, const float *left, const float *right, float *out, bjx_stop *stop) {
    bjx_multiply_until(
        &(bjx_product){n, n, n, {left, n, false}, {right, n, false}, 1, 0, out, n, true}, stop);
}

/* Squares leave out the walks that step back. */
static void fill_cycles(bjx_layer *layers, size_t n, bjx_stop *stop) {
    const float *cells = layers[BJX_LAYER_SYMMETRIC].cells,
                *variances = layers[BJX_LAYER_SYMMETRIC].variances;
    float *triangles = layers[BJX_LAYER_TRIANGLES].cells,
          *squares = layers[BJX_LAYER_SQUARES].cells;
    multiply(n, cells, cells, triangles, stop);
    multiply(n, cells, triangles, squares, stop);
    for (size_t i = 0; i < n && !bjx_stop_after(stop, (int64_t)n); i++)
        for (size_t k = 0; k < n; k++) {
            float cell = cells[i * n + k],
                  back = (float)n * (variances[i] + variances[k]) - cell * cell;
            triangles[i * n + k] *= cell;
            squares[i * n + k] = cell * (squares[i * n + k] - cell * back);
        }
    finish(&layers[BJX_LAYER_TRIANGLES], n, stop);
    finish(&layers[BJX_LAYER_SQUARES], n, stop);
}

void bjx_take_layers(const bjx_side *side, int count, const bjx_qap_run *run, bjx_layer *layers) {
    size_t n = (size_t)side->count;
    for (int kind = 0; kind < count; kind++)
        layers[kind] =
            (bjx_layer){BJX_TAKE(run->workspace, n * n, float), BJX_TAKE(run->workspace, n, float),
                        .sums = BJX_TAKE(run->workspace, n, float)};
    if (run->workspace->failed)
        return;
    fill_strengths(side, 1, &layers[BJX_LAYER_SYMMETRIC], run->stop);
    fill_cycles(layers, n, run->stop);
    if (count > BJX_LAYER_ANTISYMMETRIC)
        fill_strengths(side, -1, &layers[BJX_LAYER_ANTISYMMETRIC], run->stop);
}
