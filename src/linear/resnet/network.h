/* The weighted residual network of Karpenko, Proulx and Zepeda: h <- (1 - sigma)h + sigma f(h).
 *
 * The report does not give f; this one is a reconstruction. The state h is an output x for each
 * neuron, which stands for a pairing, and a dual for each node, which is a row or a column. With
 * d the number of a node's neurons:
 *
 *     a_i  = (1 - sum_j x_ij) / d_i, and likewise b_j
 *     y_ij = clip01(x_ij + a_i + b_j + (u_i + v_j - c_ij) / (2 omega))
 *     f(h) = (y, u + omega a, v + omega b)
 *
 * A node that may stay unmatched has a ceiling on its dual, and its a or b stops there. */
#ifndef BJX_LINEAR_RESNET_NETWORK_H
#define BJX_LINEAR_RESNET_NETWORK_H

#include "base/random.h"
#include "linear/exact/gap.h"

/* Each neuron takes 40 bytes. */
#define BJX_MOST_NEURONS (1 << 25)

/* Padded with neurons that never fire, to a multiple of BJX_ROW_PADDING. */
typedef struct bjx_neurons {
    size_t count, room;
    int32_t *row, *col; /* nodes: column j is node rows + j */
    double *cost;
    double *x, *y, *x0; /* in h, in f(h), and in the block's input */
} bjx_neurons;

typedef struct bjx_network {
    int32_t rows, cols;
    bjx_neurons neurons;

    /* By node, and padded. */
    double *dual, *next_dual, *dual0; /* as x, y and x0 */
    double *x_sum, *y_sum, *x0_sum;
    double *share; /* 1 / d */
    double *ceiling;
    double *drive; /* scratch */

    double omega, greatest_omega;
    double lateral;   /* the weight of a + b in y: 1, or 0 where it is pruned */
    double smoothing; /* of the soft assignment; else 0 */
} bjx_network;

/* h <- keep h + update f(h) + anchor h0. */
typedef struct bjx_layer_weights {
    double keep, update, anchor;
} bjx_layer_weights;

typedef struct bjx_layer_kernels {
    void (*apply)(const bjx_network *network, bjx_layer_weights weights);
} bjx_layer_kernels;

BJX_SIMD_DECLARE(bjx_layer_kernels, bjx_layer);

/* How the layers of a block are weighted. */
typedef struct bjx_block {
    int64_t layers;
    double sigma;
    bool is_anchored; /* pull each layer towards the block's input, and adapt omega after it */
    /* Optional: called after every layer. */
    void (*watch)(void *context, const bjx_network *network);
    void *context;
} bjx_block;

static inline int32_t bjx_node_count(const bjx_network *network) {
    return network->rows + network->cols;
}

/* A network with no neurons, duals of 0 and no ceilings. False if memory runs out. */
bool bjx_take_network(bjx_workspace *workspace, int32_t rows, int32_t cols, bjx_network *network);

/* Empties `neurons`, with room for `count`. False if memory runs out. */
bool bjx_make_room(bjx_workspace *workspace, size_t count, bjx_neurons *neurons);

static inline void bjx_add_neuron(bjx_neurons *neurons, int32_t row, int32_t col, double cost,
                                  double y) {
    neurons->row[neurons->count] = row;
    neurons->col[neurons->count] = col;
    neurons->cost[neurons->count] = cost;
    neurons->y[neurons->count++] = y;
}

/* Call after the neurons change: pads them, and counts and sums each node's. */
void bjx_connect_neurons(bjx_network *network);

/* Runs a block of layers, from the last f(h). False if it is stopped. */
bool bjx_run_block(bjx_network *network, const bjx_block *block, bjx_stop *stop);

/* How far any node's outputs are from summing to 1, or to less where its dual is at the ceiling. */
double bjx_residual(const bjx_network *network);

/* ---- The network of a whole problem ---- */

typedef struct bjx_pick {
    double reduced_cost, cost;
    int32_t other; /* the node at the neuron's other end */
} bjx_pick;

typedef struct bjx_problem_network {
    bjx_network network;
    const bjx_solver *solver;
    bjx_row_reader reader;
    double scale; /* of the reduced costs that matter */

    /* For pruning. */
    bjx_neurons spare;
    bjx_pick *picks;
    double *worst_pick;
    int32_t *last_row, *first_link;
    bjx_random random;
} bjx_problem_network;

/* Starts from reduced costs and outputs of 0, with every neuron or with the pruned ones. */
bjx_outcome bjx_start_network(const bjx_source *source, const bjx_solver *solver, bool is_pruned,
                              bjx_problem_network *problem);

/* Keeps the neurons that fire, or with `keeps_silent` all that there are, and adds each row's and
 * column's few of least reduced cost. */
bjx_outcome bjx_prune(bjx_problem_network *problem, bool keeps_silent);

#endif
