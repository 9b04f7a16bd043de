/* Softmax and Sinkhorn's scaling, and their gradient. The padding of the chances is zero. */
#include "gnn/floats.h"
#include "gnn/kernels.h"

/* Stands in for the sum of a column of padding. */
static const float LEAST_SUM = 1e-30F;

BJX_INLINE float sum_of_row(bjx_signal signal, size_t row) {
    const float *values = bjx_signal_row(signal, row);
    row_sum sum = {0};
    for (size_t col = 0; col < signal.stride; col += BJX_PADDING)
        for (int part = 0; part < PARTS; part++)
            sum.parts[part] += load(values + col + part * LANES);
    return total_of(sum);
}

BJX_INLINE floats sum_of_columns(bjx_signal signal, size_t col) {
    floats sum = {0};
    for (size_t row = 0; row < signal.rows; row++)
        sum += load(bjx_signal_row(signal, row) + col);
    return sum;
}

BJX_INLINE float peak_of(const float *values, size_t count) {
    float peak = values[0];
    if (count < LANES) {
        for (size_t k = 1; k < count; k++)
            peak = values[k] > peak ? values[k] : peak;
        return peak;
    }
    floats peaks = load(values + count - LANES);
    for (size_t k = 0; k + LANES < count; k += LANES)
        peaks = larger(peaks, load(values + k));
    for (int lane = 0; lane < LANES; lane++)
        peak = peaks[lane] > peak ? peaks[lane] : peak;
    return peak;
}

static void scale_rows(bjx_signal chances, float *sums) {
    for (size_t row = 0; row < chances.rows; row++)
        sums[row] = sum_of_row(chances, row);
    for (size_t row = 0; row < chances.rows; row++) {
        float *values = bjx_signal_row(chances, row);
        float scale = 1 / sums[row];
        for (size_t col = 0; col < chances.stride; col += LANES)
            store(values + col, load(values + col) * scale);
    }
}

static void scale_columns(bjx_signal chances, float *sums) {
    for (size_t col = 0; col < chances.stride; col += LANES) {
        store(sums + col, larger(sum_of_columns(chances, col), fill(LEAST_SUM)));
        floats scale = 1 / load(sums + col);
        for (size_t row = 0; row < chances.rows; row++) {
            float *place = bjx_signal_row(chances, row) + col;
            store(place, load(place) * scale);
        }
    }
}

static void forward(const bjx_balance *balance, bjx_signal scores) {
    const bjx_signal chances = balance->chances;
    for (size_t row = 0; row < chances.rows; row++) {
        const float *from = bjx_signal_row(scores, row);
        float peak = balance->peaks[row] = peak_of(from, chances.cols);
        for (size_t col = 0; col < chances.stride; col += LANES)
            store(bjx_signal_row(chances, row) + col,
                  where_greater(fill((float)chances.cols), column_numbers(col),
                                exponential(load(from + col) - peak)));
    }
    scale_rows(chances, balance->row_sums.values);
    for (int sweep = 0; sweep < balance->sweeps; sweep++) {
        scale_columns(chances, bjx_signal_row(balance->col_sums, sweep));
        scale_rows(chances, bjx_signal_row(balance->row_sums, sweep + 1));
    }
}

/* These two also restore the chances to what they were before the step. */
static void scale_rows_back(bjx_signal chances, const float *sums, bjx_signal slope) {
    for (size_t row = 0; row < chances.rows; row++) {
        float *values = bjx_signal_row(chances, row), *slopes = bjx_signal_row(slope, row);
        float total = sum_of_row(slope, row), sum = sums[row];
        for (size_t col = 0; col < chances.stride; col += LANES) {
            store(slopes + col, load(slopes + col) - load(values + col) * total);
            store(values + col, load(values + col) * sum);
        }
    }
}

static void scale_columns_back(bjx_signal chances, const float *sums, bjx_signal slope) {
    for (size_t col = 0; col < chances.stride; col += LANES) {
        floats total = sum_of_columns(slope, col), sum = load(sums + col);
        for (size_t row = 0; row < chances.rows; row++) {
            float *value = bjx_signal_row(chances, row) + col;
            float *place = bjx_signal_row(slope, row) + col;
            store(place, load(place) - load(value) * total);
            store(value, load(value) * sum);
        }
    }
}

static void back(const bjx_balance *balance, bjx_signal slope) {
    for (int sweep = balance->sweeps; sweep > 0; sweep--) {
        scale_rows_back(balance->chances, bjx_signal_row(balance->row_sums, sweep), slope);
        scale_columns_back(balance->chances, bjx_signal_row(balance->col_sums, sweep - 1), slope);
    }
    scale_rows_back(balance->chances, balance->row_sums.values, slope);
}

const bjx_balance_kernels BJX_SIMD_NAME(bjx_balancing) = {forward, back};
