#include "gnn/signal.h"

typedef float quad __attribute__((vector_size(16), aligned(4)));

/* Written lane by lane, which compilers turn into eight shuffles. */
static void transpose_four(float *out, size_t out_stride, const float *in, size_t in_stride) {
    quad a = *(const quad *)in, b = *(const quad *)(in + in_stride);
    quad c = *(const quad *)(in + 2 * in_stride), d = *(const quad *)(in + 3 * in_stride);
    quad ab = {a[0], b[0], a[1], b[1]}, cd = {c[0], d[0], c[1], d[1]};
    *(quad *)out = (quad){ab[0], ab[1], cd[0], cd[1]};
    *(quad *)(out + out_stride) = (quad){ab[2], ab[3], cd[2], cd[3]};
    ab = (quad){a[2], b[2], a[3], b[3]};
    cd = (quad){c[2], d[2], c[3], d[3]};
    *(quad *)(out + 2 * out_stride) = (quad){ab[0], ab[1], cd[0], cd[1]};
    *(quad *)(out + 3 * out_stride) = (quad){ab[2], ab[3], cd[2], cd[3]};
}

void bjx_transpose_signal(bjx_signal out, bjx_signal in) {
    size_t rows = in.rows / 4 * 4, cols = in.cols / 4 * 4;
    /* Bands of rows fill whole cache lines of `out`. */
    for (size_t first = 0; first < rows; first += BJX_PADDING)
        for (size_t col = 0; col < cols; col += 4)
            for (size_t row = first; row < first + BJX_PADDING && row < rows; row += 4)
                transpose_four(bjx_signal_row(out, col) + row, out.stride,
                               bjx_signal_row(in, row) + col, in.stride);
    for (size_t row = 0; row < in.rows; row++)
        for (size_t col = row < rows ? cols : 0; col < in.cols; col++)
            bjx_signal_row(out, col)[row] = bjx_signal_row(in, row)[col];
}
