/* The steps of a layer and of the optimiser that treat each channel, or each weight, alone. */
#include "gnn/floats.h"
#include "gnn/kernels.h"

static const float VARIANCE_FLOOR = 1e-5F;
static const float GRADIENT_FLOOR = 1e-8F;

/* Zero for the channels that are rectified, and -inf for the others. */
BJX_INLINE floats floor_of(size_t col, size_t width) {
    size_t rectified = width / 2;
    return where_greater(column_numbers(col + 1), fill((float)rectified), fill(-INFINITY));
}

static void activate(const bjx_activation *activation, bjx_signal residual, bjx_signal out) {
    const bjx_activation a = *activation;
    float share = 1 / (float)out.rows;
    for (size_t col = 0; col < bjx_padded(out.cols); col += LANES) {
        floats least = floor_of(col, out.cols), bias = load(a.bias + col);
        floats mean = {0}, variance = {0};
        for (size_t row = 0; row < out.rows; row++) {
            float *place = bjx_signal_row(a.mixed, row) + col;
            store(place, larger(load(place) + bias, least));
            mean += load(place);
        }
        mean *= share;
        for (size_t row = 0; row < out.rows; row++) {
            floats deviation = load(bjx_signal_row(a.mixed, row) + col) - mean;
            variance += deviation * deviation;
        }
        floats inverse = 1 / root(variance * share + VARIANCE_FLOOR);
        store(bjx_signal_row(a.moments, 0) + col, mean);
        store(bjx_signal_row(a.moments, 1) + col, inverse);
        floats scale = inverse * load(a.gain + col), shift = load(a.shift + col);
        for (size_t row = 0; row < out.rows; row++) {
            floats value = (load(bjx_signal_row(a.mixed, row) + col) - mean) * scale + shift;
            if (residual.values)
                value += load(bjx_signal_row(residual, row) + col);
            store(bjx_signal_row(out, row) + col, value);
        }
    }
}

static void activate_back(const bjx_activation *activation, bjx_signal out_slope,
                          const bjx_activation_slopes *slopes) {
    const bjx_activation a = *activation;
    const bjx_activation_slopes s = *slopes;
    float share = 1 / (float)out_slope.rows;
    for (size_t col = 0; col < bjx_padded(out_slope.cols); col += LANES) {
        floats mean = load(bjx_signal_row(a.moments, 0) + col);
        floats inverse = load(bjx_signal_row(a.moments, 1) + col);
        floats by_shift = {0}, by_gain = {0}, by_bias = {0};
        for (size_t row = 0; row < out_slope.rows; row++) {
            floats slope = load(bjx_signal_row(out_slope, row) + col);
            by_shift += slope;
            by_gain += slope * (load(bjx_signal_row(a.mixed, row) + col) - mean);
        }
        by_gain *= inverse;
        floats least = floor_of(col, out_slope.cols), scale = inverse * load(a.gain + col);
        floats level = by_shift * share, tilt = by_gain * inverse * share;
        for (size_t row = 0; row < out_slope.rows; row++) {
            floats mixed = load(bjx_signal_row(a.mixed, row) + col);
            floats slope = load(bjx_signal_row(out_slope, row) + col);
            slope = where_greater(mixed, least, (slope - level - (mixed - mean) * tilt) * scale);
            store(bjx_signal_row(s.mixed, row) + col, slope);
            by_bias += slope;
        }
        /* The padding of `out_slope` holds leftovers, which only the shift would take up. */
        by_shift = where_greater(fill((float)out_slope.cols), column_numbers(col), by_shift);
        store(s.bias + col, load(s.bias + col) + by_bias);
        store(s.gain + col, load(s.gain + col) + by_gain);
        store(s.shift + col, load(s.shift + col) + by_shift);
    }
}

static void descend(const bjx_descent_step *step, const float *gradient, float *mean, float *size,
                    float *weights, size_t count) {
    const bjx_descent_step s = *step;
    for (size_t k = 0; k < count; k += LANES) {
        floats slope = load(gradient + k) * s.gradient_scale;
        floats average = load(mean + k) * s.mean_decay + slope * (1 - s.mean_decay);
        floats faded = load(size + k) * s.size_decay;
        floats usual = s.is_adamax ? larger(faded, larger(slope, -slope))
                                   : faded + slope * slope * (1 - s.size_decay);
        store(mean + k, average);
        store(size + k, usual);
        floats unit = (s.is_adamax ? usual : root(usual)) + GRADIENT_FLOOR;
        store(weights + k, load(weights + k) - s.rate * average / unit);
    }
}

const bjx_layer_steps BJX_SIMD_NAME(bjx_steps) = {activate, activate_back, descend};
