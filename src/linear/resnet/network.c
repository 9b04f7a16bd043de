/* Building a network, and running blocks of its layers. */
#include "linear/resnet/network.h"

#include <math.h>
#include <string.h>

/* Omega changes by at most this factor in a block. More makes it swing. */
static const double MOST_ADAPTATION = 2;

/* One node past the last takes the padding neurons. */
static size_t node_room(const bjx_network *network) {
    return bjx_round_up((size_t)bjx_node_count(network) + 1, BJX_ROW_PADDING);
}

bool bjx_take_network(bjx_workspace *workspace, int32_t rows, int32_t cols, bjx_network *network) {
    *network = (bjx_network){.rows = rows, .cols = cols, .greatest_omega = INFINITY, .lateral = 1};
    size_t room = node_room(network);
    double **arrays[] = {&network->dual,  &network->next_dual, &network->dual0,
                         &network->x_sum, &network->y_sum,     &network->x0_sum,
                         &network->share, &network->ceiling,   &network->drive};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) {
        *arrays[k] = BJX_TAKE(workspace, room, double);
        if (workspace->failed)
            return false;
        memset(*arrays[k], 0, room * sizeof(double));
    }
    for (int32_t node = 0; node < bjx_node_count(network); node++)
        network->ceiling[node] = INFINITY;
    return true;
}

bool bjx_make_room(bjx_workspace *workspace, size_t count, bjx_neurons *neurons) {
    neurons->count = 0;
    if (count + BJX_ROW_PADDING <= neurons->room)
        return true;
    size_t room = count + BJX_ROW_PADDING + neurons->room; /* doubles, if it has grown before */
    *neurons = (bjx_neurons){.room = room, .row = BJX_TAKE(workspace, room, int32_t)};
    neurons->col = BJX_TAKE(workspace, room, int32_t);
    neurons->cost = BJX_TAKE(workspace, room, double);
    neurons->x = BJX_TAKE(workspace, room, double);
    neurons->y = BJX_TAKE(workspace, room, double);
    neurons->x0 = BJX_TAKE(workspace, room, double);
    return !workspace->failed;
}

void bjx_connect_neurons(bjx_network *network) {
    bjx_neurons *all = &network->neurons;
    int32_t nodes = bjx_node_count(network);
    memset(network->share, 0, nodes * sizeof(double));
    memset(network->y_sum, 0, nodes * sizeof(double));
    for (size_t k = 0; k < all->count; k++) {
        network->share[all->row[k]]++;
        network->share[all->col[k]]++;
        network->y_sum[all->row[k]] += all->y[k];
        network->y_sum[all->col[k]] += all->y[k];
    }
    for (int32_t node = 0; node < nodes; node++)
        network->share[node] = 1 / bjx_max(network->share[node], 1);
    size_t count = all->count;
    while (all->count % BJX_ROW_PADDING != 0)
        bjx_add_neuron(all, nodes, nodes, INFINITY, 0);
    all->count = count;
}

static void restart(bjx_network *network) {
    bjx_neurons *all = &network->neurons;
    size_t neuron_bytes = bjx_round_up(all->count, BJX_ROW_PADDING) * sizeof(double);
    size_t node_bytes = node_room(network) * sizeof(double);
    memcpy(all->x, all->y, neuron_bytes);
    memcpy(all->x0, all->y, neuron_bytes);
    memcpy(network->dual, network->next_dual, node_bytes);
    memcpy(network->dual0, network->next_dual, node_bytes);
    memcpy(network->x_sum, network->y_sum, node_bytes);
    memcpy(network->x0_sum, network->y_sum, node_bytes);
}

/* Moves omega towards the ratio of how far the duals and the outputs went in the block. */
static void adapt_omega(bjx_network *network) {
    const bjx_neurons *all = &network->neurons;
    double outputs = 0;
    double duals = 0;
    for (size_t k = 0; k < all->count; k++)
        outputs += (all->y[k] - all->x0[k]) * (all->y[k] - all->x0[k]);
    for (int32_t node = 0; node < bjx_node_count(network); node++) {
        double moved = (network->next_dual[node] - network->dual0[node]) / network->omega;
        duals += moved * moved / network->share[node];
    }
    /* Outputs that stand still while the duals move are waiting for them, unless all is still. */
    if (outputs + duals > 1e-20) {
        double factor = sqrt(sqrt(duals / (2 * outputs)));
        network->omega *= bjx_max(bjx_min(factor, MOST_ADAPTATION), 1 / MOST_ADAPTATION);
        network->omega = bjx_min(network->omega, network->greatest_omega);
    }
}

bool bjx_run_block(bjx_network *network, const bjx_block *block, bjx_stop *stop) {
    const bjx_layer_kernels *kernels = BJX_SIMD_SELECT(bjx_layer);
    restart(network);
    for (int64_t layer = 0; layer < block->layers; layer++) {
        double q = block->is_anchored ? (double)(layer + 1) / (double)(layer + 2) : 1;
        kernels->apply(network,
                       (bjx_layer_weights){q * (1 - block->sigma), q * block->sigma, 1 - q});
        if (block->watch)
            block->watch(block->context, network);
        if (bjx_stop_after(stop, 2 * ((int64_t)network->neurons.count + bjx_node_count(network))))
            return false;
    }
    if (block->is_anchored)
        adapt_omega(network);
    return true;
}

double bjx_residual(const bjx_network *network) {
    double residual = 0;
    for (int32_t node = 0; node < bjx_node_count(network); node++) {
        double excess = network->y_sum[node] - 1;
        bool may_fall_short = network->next_dual[node] >= network->ceiling[node];
        residual = bjx_max(may_fall_short ? excess : fabs(excess), residual);
    }
    return residual;
}
