/* Blocks of floats whose rows are read and written in whole vectors. */
#ifndef BJX_GNN_SIGNAL_H
#define BJX_GNN_SIGNAL_H

#include "base/scalar.h"
#include "base/workspace.h"

#include <string.h>

/* The floats of the widest vector. Every instruction set pads to it, and so sums in one order. */
enum {
    BJX_PADDING = 16
};

typedef struct bjx_signal {
    float *values;
    size_t rows, cols;
    size_t stride; /* at least the padded `cols` */
} bjx_signal;

static inline size_t bjx_padded(size_t cols) {
    return bjx_round_up(cols, BJX_PADDING);
}

static inline float *bjx_signal_row(bjx_signal signal, size_t row) {
    return signal.values + row * signal.stride;
}

static inline size_t bjx_signal_size(bjx_signal signal) {
    return signal.rows * signal.stride;
}

/* Uninitialised. Leaves workspace->failed to be tested. */
static inline bjx_signal bjx_take_signal(bjx_workspace *workspace, size_t rows, size_t cols) {
    size_t stride = bjx_padded(cols);
    return (bjx_signal){BJX_TAKE(workspace, rows * stride, float), rows, cols, stride};
}

static inline void bjx_clear_signal(bjx_signal signal) {
    if (signal.values)
        memset(signal.values, 0, bjx_signal_size(signal) * sizeof(float));
}

static inline bjx_signal bjx_take_zeros(bjx_workspace *workspace, size_t rows, size_t cols) {
    bjx_signal signal = bjx_take_signal(workspace, rows, cols);
    bjx_clear_signal(signal);
    return signal;
}

static inline bjx_signal bjx_signal_columns(bjx_signal signal, size_t first, size_t count) {
    return (bjx_signal){signal.values + first, signal.rows, count, signal.stride};
}

static inline bjx_signal bjx_signal_rows(bjx_signal signal, size_t first, size_t count) {
    return (bjx_signal){bjx_signal_row(signal, first), count, signal.cols, signal.stride};
}

/* Leaves the padding of `out` alone. */
void bjx_transpose_signal(bjx_signal out, bjx_signal in);

#endif
