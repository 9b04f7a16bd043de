/* Solving an assignment with the network alone. */
#ifndef BJX_LINEAR_RESNET_RESNET_H
#define BJX_LINEAR_RESNET_RESNET_H

#include "linear/resnet/network.h"

/* Whoever wants to see every layer of the first pass. */
typedef struct bjx_network_watcher {
    void (*watch)(void *context, const bjx_network *network);
    void *context;
    int64_t most_layers; /* or 0 for the usual limit */
} bjx_network_watcher;

/* Gives BJX_SOLVED for a certified matching. With BJX_DECLINED, the network has not converged, and
 * `solution` holds those of its winners that do not clash. `watcher` may be NULL. */
bjx_outcome bjx_solve_resnet(const bjx_source *source, const bjx_solver *solver,
                             const bjx_network_options *options, const bjx_network_watcher *watcher,
                             bjx_solution *solution, bjx_network_report *report);

/* An output this high settles its row and column. */
#define BJX_DECIDED_OUTPUT 0.99

/* The share of the rows that have such an output, or whose outputs sum to next to nothing where
 * they may be skipped. */
double bjx_decided_share(const bjx_network *network);

/* Gives each row its neuron of highest output, or a skip if that has more of the row. Rows that
 * lose their column to an earlier one stay free. Returns whether none did. `row_of` is scratch. */
bool bjx_take_winners(const bjx_network *network, int32_t *col_of, int32_t *row_of);

/* Keeps the first pass's decided outputs, and lets a second network choose among the others.
 * Gives BJX_DECLINED if its winners still clash. */
bjx_outcome bjx_run_second_pass(const bjx_network *first, const bjx_solver *solver,
                                bjx_random *random, int32_t *col_of, bjx_network_report *report);

#endif
