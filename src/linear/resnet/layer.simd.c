#include "linear/resnet/network.h"
#include "simd/vector.h"

BJX_INLINE bjx_vec blend(bjx_layer_weights weights, bjx_vec state, bjx_vec output, bjx_vec input) {
    return state * weights.keep + output * weights.update + input * weights.anchor;
}

BJX_INLINE void update_duals(const bjx_network n, bjx_layer_weights weights) {
    for (int32_t node = 0; node <= bjx_node_count(&n); node += BJX_LANES) {
        bjx_vec dual = bjx_vec_load(n.dual + node);
        bjx_vec shortfall = (1 - bjx_vec_load(n.x_sum + node)) * bjx_vec_load(n.share + node);
        bjx_vec next = bjx_vec_min(dual + shortfall * n.omega, bjx_vec_load(n.ceiling + node));
        bjx_vec_store(n.next_dual + node, next);
        bjx_vec_store(n.drive + node, dual + (next - dual) * (2 * n.lateral));
        bjx_vec_store(n.dual + node, blend(weights, dual, next, bjx_vec_load(n.dual0 + node)));
        bjx_vec_store(n.y_sum + node, bjx_vec_fill(0));
    }
}

#define DRIVE(nodes, lane) n.drive[(nodes)[k + (lane)]]

/* Neurons are updated, and then summed, this many at a time: few enough to stay in the cache. */
enum {
    RUN = 512
};

/* Notes where a vector has a neuron that fires, and returns how many such there are. */
BJX_INLINE size_t update_outputs(const bjx_network n, bjx_layer_weights weights, size_t first,
                                 size_t end, uint32_t *firing) {
    const bjx_neurons all = n.neurons;
    double gain = 1 / (2 * n.omega);
    double damping = 1 / (1 + n.smoothing * gain);
    size_t count = 0;
    for (size_t k = first; k < end; k += BJX_LANES) {
        bjx_vec x = bjx_vec_load(all.x + k);
        bjx_vec drive = (bjx_vec){BJX_EACH_LANE(DRIVE, all.row)} +
                        (bjx_vec){BJX_EACH_LANE(DRIVE, all.col)} - bjx_vec_load(all.cost + k);
        bjx_vec y = bjx_vec_min(bjx_vec_max((x + drive * gain) * damping, bjx_vec_fill(0)),
                                bjx_vec_fill(1));
        bjx_vec_store(all.y + k, y);
        bjx_vec_store(all.x + k, blend(weights, x, y, bjx_vec_load(all.x0 + k)));
        firing[count] = (uint32_t)k;
        count += bjx_vec_less(bjx_vec_fill(0), y) != 0;
    }
    return count;
}

BJX_INLINE void sum_outputs(const bjx_network n, const uint32_t *firing, size_t count) {
    for (size_t vector = 0; vector < count; vector++) {
        BJX_UNROLL
        for (size_t lane = 0; lane < BJX_LANES; lane++) {
            size_t k = firing[vector] + lane;
            double y = n.neurons.y[k];
            n.y_sum[n.neurons.row[k]] += y;
            n.y_sum[n.neurons.col[k]] += y;
        }
    }
}

static void apply(const bjx_network *network, bjx_layer_weights weights) {
    const bjx_network n = *network;
    update_duals(n, weights);
    for (size_t first = 0; first < n.neurons.count; first += RUN) {
        uint32_t firing[RUN / BJX_LANES];
        size_t end = first + RUN < n.neurons.count ? first + RUN : n.neurons.count;
        sum_outputs(n, firing, update_outputs(n, weights, first, end, firing));
    }
    /* The sums blend as the outputs do. */
    for (int32_t node = 0; node <= bjx_node_count(&n); node += BJX_LANES)
        bjx_vec_store(n.x_sum + node,
                      blend(weights, bjx_vec_load(n.x_sum + node), bjx_vec_load(n.y_sum + node),
                            bjx_vec_load(n.x0_sum + node)));
}

const bjx_layer_kernels BJX_SIMD_NAME(bjx_layer) = {apply};
