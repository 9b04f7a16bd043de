/* From outputs to pairs: winner-take-all, and the second pass where ties split the outputs. */
#include "linear/resnet/resnet.h"

#include <math.h>
#include <string.h>

/* The second network's costs are noise less the first's outputs: the noise breaks the ties, and the
 * outputs are a head start. Shrinking omega sharpens its choice. */
static const double SECOND_OMEGA = 0.15, SECOND_SIGMA = 1.9, SHRINKING = 0.85, LEAST_OMEGA = 0.005;
enum {
    LAYERS_PER_BLOCK = 20,
    MOST_BLOCKS = 250
};

/* Before each block, silent neurons whose reduced costs are above this are set aside. */
static const double NEARLY_FIRING = 0.03;

static bool is_skipped(const bjx_network *network, int32_t row) {
    return network->ceiling[row] < INFINITY && network->y_sum[row] <= 1 - BJX_DECIDED_OUTPUT;
}

double bjx_decided_share(const bjx_network *network) {
    int32_t decided = 0;
    for (size_t k = 0; k < network->neurons.count; k++)
        decided += network->neurons.y[k] >= BJX_DECIDED_OUTPUT;
    for (int32_t row = 0; row < network->rows; row++)
        decided += is_skipped(network, row);
    return bjx_min((double)decided / network->rows, 1);
}

bool bjx_take_winners(const bjx_network *network, int32_t *col_of, int32_t *row_of) {
    const bjx_neurons *all = &network->neurons;
    double *highest = network->drive;
    for (int32_t row = 0; row < network->rows; row++) {
        bool may_skip = network->ceiling[row] < INFINITY;
        highest[row] = may_skip ? bjx_max(1 - network->y_sum[row], 0) : 0;
        col_of[row] = may_skip ? BJX_SKIPPED : BJX_FREE;
    }
    for (size_t k = 0; k < all->count; k++) {
        if (all->y[k] > highest[all->row[k]]) {
            highest[all->row[k]] = all->y[k];
            col_of[all->row[k]] = all->col[k] - network->rows;
        }
    }
    memset(row_of, BJX_FREE, network->cols * sizeof *row_of);
    bool is_complete = true;
    for (int32_t row = 0; row < network->rows; row++) {
        if (col_of[row] >= 0 && row_of[col_of[row]] != BJX_FREE)
            col_of[row] = BJX_FREE;
        else if (col_of[row] >= 0)
            row_of[col_of[row]] = row;
        is_complete &= col_of[row] != BJX_FREE;
    }
    return is_complete;
}

/* The nodes that the first pass left open. */
typedef struct open_nodes {
    int32_t rows, cols;
    int32_t *second_of; /* by node of the first network; BJX_FREE where it is decided */
    int32_t *first_of;  /* by node of the second */
} open_nodes;

static void keep_decided(const bjx_network *first, int32_t *col_of, open_nodes *open) {
    const bjx_neurons *all = &first->neurons;
    int32_t nodes = bjx_node_count(first);
    memset(open->second_of, 0, nodes * sizeof(int32_t));
    for (size_t k = 0; k < all->count; k++) {
        if (all->y[k] >= BJX_DECIDED_OUTPUT) {
            col_of[all->row[k]] = all->col[k] - first->rows;
            open->second_of[all->row[k]] = open->second_of[all->col[k]] = BJX_FREE;
        }
    }
    for (int32_t node = 0; node < nodes; node++) {
        if (open->second_of[node] == BJX_FREE)
            continue;
        open->second_of[node] = open->rows + open->cols;
        open->first_of[open->rows + open->cols] = node;
        open->rows += node < first->rows;
        open->cols += node >= first->rows;
    }
}

/* The neurons that the second pass may use. */
typedef struct candidate_list {
    bjx_neurons all;
    int32_t *index_of; /* by neuron of the second network */
} candidate_list;

/* Every matching of the firing neurons that fills the nodes that are full now is optimal. */
static bool build_second(const bjx_network *first, const open_nodes *open, bjx_random *random,
                         bjx_workspace *workspace, bjx_network *second,
                         candidate_list *candidates) {
    const bjx_neurons *all = &first->neurons;
    size_t firing = 0;
    for (size_t k = 0; k < all->count; k++)
        firing += all->y[k] > 0;
    *candidates = (candidate_list){.index_of = BJX_TAKE(workspace, firing + 1, int32_t)};
    if (!bjx_make_room(workspace, firing, &candidates->all) ||
        !bjx_take_network(workspace, open->rows, open->cols, second) ||
        !bjx_make_room(workspace, firing, &second->neurons))
        return false;
    for (size_t k = 0; k < all->count; k++) {
        int32_t row = open->second_of[all->row[k]];
        int32_t col = open->second_of[all->col[k]];
        if (all->y[k] > 0 && row != BJX_FREE && col != BJX_FREE)
            bjx_add_neuron(&candidates->all, row, col, bjx_random_unit(random) - all->y[k],
                           all->y[k]);
    }
    for (int32_t node = 0; node < bjx_node_count(second); node++)
        if (first->y_sum[open->first_of[node]] < BJX_DECIDED_OUTPUT)
            second->ceiling[node] = 0;
    second->omega = SECOND_OMEGA;
    return true;
}

/* Keeps the candidates that fire or nearly do. The silent ones' outputs are 0 in both lists. */
static void prune_second(bjx_network *second, candidate_list *candidates) {
    bjx_neurons *kept = &second->neurons;
    bjx_neurons *all = &candidates->all;
    for (size_t k = 0; k < kept->count; k++)
        all->y[candidates->index_of[k]] = kept->y[k];
    kept->count = 0;
    const double *dual = second->next_dual;

    for (size_t k = 0; k < all->count; k++) {
        double reduced_cost = all->cost[k] - dual[all->row[k]] - dual[all->col[k]];
        candidates->index_of[kept->count] = (int32_t)k;
        bjx_add_neuron(kept, all->row[k], all->col[k], all->cost[k], all->y[k]);
        kept->count -= (int)(all->y[k] == 0) & (int)(reduced_cost > NEARLY_FIRING);
    }
    bjx_connect_neurons(second);
}

static bool fills_full_columns(const bjx_network *second, const int32_t *row_of) {
    for (int32_t col = 0; col < second->cols; col++)
        if (row_of[col] == BJX_FREE && second->ceiling[second->rows + col] == INFINITY)
            return false;
    return true;
}

bjx_outcome bjx_run_second_pass(const bjx_network *first, const bjx_solver *solver,
                                bjx_random *random, int32_t *col_of, bjx_network_report *report) {
    bjx_workspace *workspace = solver->workspace;
    open_nodes open = {.second_of = BJX_TAKE(workspace, bjx_node_count(first), int32_t)};
    open.first_of = BJX_TAKE(workspace, bjx_node_count(first), int32_t);
    int32_t *winners = BJX_TAKE(workspace, first->rows, int32_t);
    int32_t *row_of = BJX_TAKE(workspace, first->cols, int32_t);
    if (workspace->failed)
        return BJX_NO_MEMORY;
    keep_decided(first, col_of, &open);
    if (open.rows == 0)
        return BJX_SOLVED;
    bjx_network second;
    candidate_list candidates;
    if (!build_second(first, &open, random, workspace, &second, &candidates))
        return BJX_NO_MEMORY;

    report->passes++;
    for (int block = 0; block < MOST_BLOCKS; block++) {
        prune_second(&second, &candidates);
        if (!bjx_run_block(&second, &(bjx_block){.layers = LAYERS_PER_BLOCK, .sigma = SECOND_SIGMA},
                           solver->stop))
            return BJX_HALTED;
        report->second_pass_layers += LAYERS_PER_BLOCK;
        if (bjx_take_winners(&second, winners, row_of) && fills_full_columns(&second, row_of)) {
            for (int32_t row = 0; row < open.rows; row++)
                col_of[open.first_of[row]] =
                    winners[row] < 0 ? winners[row]
                                     : open.first_of[open.rows + winners[row]] - first->rows;
            return BJX_SOLVED;
        }
        second.omega = bjx_max(second.omega * SHRINKING, LEAST_OMEGA);
    }
    return BJX_DECLINED;
}
