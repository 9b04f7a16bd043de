/* Products of small matrices. BLAS is no faster on these, and rounds differently from one processor
 * to the next, which training would magnify into a different model. */
#include "gnn/floats.h"
#include "gnn/kernels.h"

/* A tile of the output stays in registers: 32 of them with AVX-512, and otherwise 16. */
enum {
    TILE_VECTORS = BJX_VECTOR_BYTES == 64 ? 20 : 10,
    WIDEST_TILE = BJX_VECTOR_BYTES == 64 ? 4 : 2,
    WIDEST_SPARSE_TILE = BJX_VECTOR_BYTES == 64 ? 4 : 8
};

typedef struct product {
    bjx_signal out, right;
    const float *left;
    size_t row_step, inner_step;
    bool is_adding;
} product;

BJX_INLINE void multiply_tile(const product *p, size_t row, size_t col, int height, int width) {
    floats sums[TILE_VECTORS];
    float *out = bjx_signal_row(p->out, row) + col;
    size_t out_stride = p->out.stride;
    BJX_UNROLL
    for (int r = 0; r < height; r++) {
        BJX_UNROLL
        for (int v = 0; v < width; v++)
            sums[r * width + v] = p->is_adding ? load(out + r * out_stride + v * LANES) : fill(0);
    }
    const float *left = p->left + row * p->row_step;
    const float *right = p->right.values + col;
    for (size_t k = p->right.rows; k > 0; k--, left += p->inner_step, right += p->right.stride) {
        BJX_UNROLL
        for (int r = 0; r < height; r++) {
            BJX_UNROLL
            for (int v = 0; v < width; v++)
                sums[r * width + v] += left[r * p->row_step] * load(right + v * LANES);
        }
    }
    BJX_UNROLL
    for (int r = 0; r < height; r++) {
        BJX_UNROLL
        for (int v = 0; v < width; v++)
            store(out + r * out_stride + v * LANES, sums[r * width + v]);
    }
}

BJX_INLINE void multiply_panel(const product *p, size_t col, int width) {
    int height = width > 1 ? TILE_VECTORS / width : TILE_VECTORS / 2;
    size_t row = 0;
    for (; row + height <= p->out.rows; row += height)
        multiply_tile(p, row, col, height, width);
    for (; row + 3 <= p->out.rows; row += 3)
        multiply_tile(p, row, col, 3, width);
    for (; row < p->out.rows; row++)
        multiply_tile(p, row, col, 1, width);
}

static void dense(bjx_signal out, bjx_signal left, bjx_signal right, int flags) {
    bool is_transposed = flags & BJX_LEFT_TRANSPOSED;
    const product p = {.out = out,
                       .right = right,
                       .left = left.values,
                       .row_step = is_transposed ? 1 : left.stride,
                       .inner_step = is_transposed ? left.stride : 1,
                       .is_adding = flags & BJX_ADDING};
    size_t cols = bjx_padded(out.cols);
    size_t col = 0;
    for (; col + WIDEST_TILE * LANES <= cols; col += WIDEST_TILE * LANES)
        multiply_panel(&p, col, WIDEST_TILE);
    for (; WIDEST_TILE > 2 && col + 2 * LANES <= cols; col += 2 * LANES)
        multiply_panel(&p, col, 2);
    if (PARTS == 1 && col < cols)
        multiply_panel(&p, col, 1);
}

BJX_INLINE void gather_panel(bjx_signal out, bjx_sparse_rows left, bjx_signal right, size_t col,
                             int width, bool is_adding) {
    for (size_t row = 0; row < out.rows; row++) {
        floats sums[WIDEST_SPARSE_TILE];
        float *to = bjx_signal_row(out, row) + col;
        BJX_UNROLL
        for (int v = 0; v < width; v++)
            sums[v] = is_adding ? load(to + v * LANES) : fill(0);
        for (size_t k = left.offsets[row]; k < left.offsets[row + 1]; k++) {
            const float *from = bjx_signal_row(right, (size_t)left.cols[k]) + col;
            BJX_UNROLL
            for (int v = 0; v < width; v++)
                sums[v] += left.values[k] * load(from + v * LANES);
        }
        BJX_UNROLL
        for (int v = 0; v < width; v++)
            store(to + v * LANES, sums[v]);
    }
}

static void sparse(bjx_signal out, bjx_sparse_rows left, bjx_signal right, int flags) {
    size_t cols = bjx_padded(out.cols);
    size_t col = 0;
    BJX_UNROLL
    for (int width = WIDEST_SPARSE_TILE; width >= PARTS; width /= 2)
        for (; col + width * LANES <= cols; col += width * LANES)
            gather_panel(out, left, right, col, width, flags & BJX_ADDING);
}

static float dot(const float *x, const float *y, size_t count) {
    row_sum sum = {0};
    for (size_t k = 0; k < count; k += BJX_PADDING)
        for (int part = 0; part < PARTS; part++)
            sum.parts[part] += load(x + k + part * LANES) * load(y + k + part * LANES);
    return total_of(sum);
}

static void add_scaled(float *to, float scale, const float *x, size_t count) {
    for (size_t k = 0; k < count; k += LANES)
        store(to + k, load(to + k) + scale * load(x + k));
}

static void move_scaled(float *to, float scale, float *x, size_t count) {
    for (size_t k = 0; k < count; k += LANES) {
        store(to + k, load(to + k) + scale * load(x + k));
        store(x + k, fill(0));
    }
}

const bjx_product_kernels BJX_SIMD_NAME(bjx_products) = {dense, sparse, dot, add_scaled,
                                                         move_scaled};
