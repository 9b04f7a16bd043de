/* The arithmetic of the network. Each routine gives the same bits on every instruction set. */
#ifndef BJX_GNN_KERNELS_H
#define BJX_GNN_KERNELS_H

#include "gnn/signal.h"
#include "simd/dispatch.h"

typedef struct bjx_sparse_rows {
    const size_t *offsets;
    const int32_t *cols;
    const float *values;
} bjx_sparse_rows;

/* Flags of a product. */
enum {
    BJX_ADDING = 1,         /* add to `out`, rather than replace it */
    BJX_LEFT_TRANSPOSED = 2 /* use the transpose of `left` */
};

typedef struct bjx_product_kernels {
    /* out = left * right. Both also write the padding of `out`, from that of `right`. */
    void (*dense)(bjx_signal out, bjx_signal left, bjx_signal right, int flags);
    void (*sparse)(bjx_signal out, bjx_sparse_rows left, bjx_signal right, int flags);

    /* Of `count` floats, a multiple of BJX_PADDING. */
    float (*dot)(const float *x, const float *y, size_t count);
    void (*add_scaled)(float *to, float scale, const float *x, size_t count);
    void (*move_scaled)(float *to, float scale, float *x, size_t count); /* also zeroes `x` */
} bjx_product_kernels;

/* What follows a layer's linear map: a bias, ReLU on the first half of the channels, and then
 * normalisation of each channel over the nodes. */
typedef struct bjx_activation {
    bjx_signal mixed;   /* the linear map's output, rectified in place */
    bjx_signal moments; /* gets each channel's mean, and the inverse of its deviation */
    const float *bias, *gain, *shift;
} bjx_activation;

typedef struct bjx_activation_slopes {
    bjx_signal mixed;
    float *bias, *gain, *shift;
} bjx_activation_slopes;

typedef struct bjx_descent_step {
    float gradient_scale, rate;
    float mean_decay, size_decay;
    bool is_adamax; /* a gradient's size is its fading peak, rather than its root mean square */
} bjx_descent_step;

typedef struct bjx_layer_steps {
    /* `residual` is added to `out`, unless its values are NULL. */
    void (*activate)(const bjx_activation *activation, bjx_signal residual, bjx_signal out);
    void (*activate_back)(const bjx_activation *activation, bjx_signal out_slope,
                          const bjx_activation_slopes *slopes);
    void (*descend)(const bjx_descent_step *step, const float *gradient, float *mean, float *size,
                    float *weights, size_t count);
} bjx_layer_steps;

/* Scores made into chances: a softmax of each row, and then `sweeps` times Sinkhorn's scaling of
 * the columns and the rows. */
typedef struct bjx_balance {
    bjx_signal chances;
    int sweeps;
    float *peaks;        /* each row's highest score */
    bjx_signal row_sums; /* sweeps + 1 rows, of what was divided out */
    bjx_signal col_sums; /* sweeps rows */
} bjx_balance;

typedef struct bjx_balance_kernels {
    void (*forward)(const bjx_balance *balance, bjx_signal scores);
    /* Turns the slope by the chances' logarithms into the slope by the scores. Spoils `balance`. */
    void (*back)(const bjx_balance *balance, bjx_signal slope);
} bjx_balance_kernels;

BJX_SIMD_DECLARE(bjx_product_kernels, bjx_products);
BJX_SIMD_DECLARE(bjx_layer_steps, bjx_steps);
BJX_SIMD_DECLARE(bjx_balance_kernels, bjx_balancing);

#define BJX_PRODUCTS BJX_SIMD_SELECT(bjx_products)
#define BJX_STEPS BJX_SIMD_SELECT(bjx_steps)
#define BJX_BALANCING BJX_SIMD_SELECT(bjx_balancing)

#endif
