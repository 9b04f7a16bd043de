/* Which pairings have neurons: all that are allowed, or the few that may matter now. */
#include "base/sort.h"
#include "linear/resnet/network.h"

#include <math.h>
#include <string.h>

/* For each row and column. Fewer make layers cheaper, and need pruning afresh more often. */
enum {
    PICKS = 6
};

/* Picks still serve after the duals of one column in this many have changed. */
enum {
    COLUMNS_PER_CHANGE = 16
};

/* Reduced costs set no scale if they are stand-ins, this many times most others, or only rounding.
 */
static const double STAND_IN_RATIO = 1e4, ROUNDING = 1e-12;
enum {
    SAMPLED_COSTS = 127
};

/* A node's picks ascend, and `worst_pick` is the reduced cost of the last. */
static void offer_pick(bjx_problem_network *p, int32_t node, bjx_pick pick) {
    bjx_pick *picks = p->picks + (size_t)node * PICKS;
    int place = PICKS - 1;
    for (; place > 0 && picks[place - 1].reduced_cost > pick.reduced_cost; place--)
        picks[place] = picks[place - 1];
    picks[place] = pick;
    p->worst_pick[node] = picks[PICKS - 1].reduced_cost;
}

/* Offers the costs at `positions`, or at all of them if that is NULL, to the row or the columns. */
static void offer_costs(bjx_problem_network *p, int32_t i, bjx_row row, const int32_t *positions,
                        int32_t count, bool to_row) {
    const double *dual = p->network.next_dual;
    for (int32_t k = 0; k < count; k++) {
        int32_t position = positions ? positions[k] : k;
        int32_t col = p->network.rows + bjx_col_at(row, position);
        bjx_pick pick = {row.costs[position] - dual[col] - dual[i], row.costs[position],
                         to_row ? col : i};
        if (pick.reduced_cost < p->worst_pick[to_row ? i : col])
            offer_pick(p, to_row ? i : col, pick);
    }
}

/* The kernels narrow a dense row down to the few costs worth offering. With `reduces`, the row's
 * dual becomes its least net cost in between. False if a cost is out of range. */
static bool pick_from_row(bjx_problem_network *p, int32_t i, bjx_row row, bool reduces) {
    const bjx_network *network = &p->network;
    const bjx_scan_kernels *kernels = p->reader.kernels;
    bjx_scan *scan = &p->reader.scan;
    scan->costs = row.costs;
    scan->prices = network->next_dual + network->rows;
    scan->first_tie = bjx_random_below(&p->random, network->cols);
    double bound = 0;
    int32_t count = row.cols ? row.count : kernels->shortlist(scan, &bound);
    if (count < 0 ||
        (row.cols && !(bjx_least_net_cost(&p->reader, i, row, scan->prices) > -BJX_SAFE_RANGE)))
        return false;
    const int32_t *positions = row.cols ? NULL : scan->found;
    offer_costs(p, i, row, positions, count, true);
    if (reduces)
        network->next_dual[i] =
            bjx_min(p->picks[(size_t)i * PICKS].reduced_cost, network->ceiling[i]);
    if (!row.cols)
        count = kernels->improvable(scan, p->worst_pick + network->rows, -network->next_dual[i],
                                    INFINITY);
    offer_costs(p, i, row, positions, count, false);
    return true;
}

static bjx_outcome pick_cheapest(bjx_problem_network *p, bool reduces) {
    const bjx_source *source = p->reader.source;
    for (int32_t node = 0; node < bjx_node_count(&p->network); node++) {
        p->worst_pick[node] = INFINITY;
        for (int k = 0; k < PICKS; k++)
            p->picks[(size_t)node * PICKS + k].reduced_cost = INFINITY;
    }
    /* Columns keep the first of their ties, so the first row varies. */
    int32_t first = bjx_random_below(&p->random, source->rows);
    for (int32_t k = 0; k < source->rows; k++) {
        int32_t i = (first + k) % source->rows;
        bjx_row row = bjx_read_row(source, i, p->reader.buffer);
        if (!pick_from_row(p, i, row, reduces))
            return BJX_OUT_OF_RANGE;
        if (bjx_stop_after(p->solver->stop, 4 * bjx_row_work(source, row)))
            return BJX_HALTED;
    }
    return BJX_SOLVED;
}

/* Lists the neurons whose outputs are above `least_output`, and then the picks, with repeats. */
static void list_candidates(const bjx_problem_network *p, double least_output, bjx_neurons *list) {
    const bjx_neurons *old = &p->network.neurons;
    for (size_t k = 0; k < old->count; k++)
        if (old->y[k] > least_output)
            bjx_add_neuron(list, old->row[k], old->col[k], old->cost[k], old->y[k]);

    /* Rank by rank, so that neighbours in the list do not wait on one node's sum. */
    for (size_t rank = 0; rank < PICKS; rank++) {
        for (int32_t node = 0; node < bjx_node_count(&p->network); node++) {
            const bjx_pick *pick = &p->picks[(size_t)node * PICKS + rank];
            bool is_row = node < p->network.rows;
            if (pick->reduced_cost < INFINITY)
                bjx_add_neuron(list, is_row ? node : pick->other, is_row ? pick->other : node,
                               pick->cost, 0);
        }
    }
}

/* Goes through the neurons row by row, each in listed order, and keeps the first of every pairing.
 * `next` has room for them all. */
static void drop_repeats(bjx_problem_network *p, bjx_neurons *list, int32_t *next) {
    const bjx_network *network = &p->network;
    memset(p->first_link, BJX_FREE, network->rows * sizeof(int32_t));
    memset(p->last_row, BJX_FREE, bjx_node_count(network) * sizeof(int32_t));
    for (int32_t k = (int32_t)list->count; k-- > 0;) {
        next[k] = p->first_link[list->row[k]];
        p->first_link[list->row[k]] = k;
    }
    for (int32_t row = 0; row < network->rows; row++) {
        for (int32_t k = p->first_link[row]; k != BJX_FREE; k = next[k]) {
            list->row[k] = p->last_row[list->col[k]] == row ? BJX_FREE : row;
            p->last_row[list->col[k]] = row;
        }
    }
    size_t listed = list->count;
    list->count = 0;
    for (size_t k = 0; k < listed; k++) {
        bjx_add_neuron(list, list->row[k], list->col[k], list->cost[k], list->y[k]);
        list->count -= list->row[list->count - 1] == BJX_FREE;
    }
}

static bjx_outcome keep_picks(bjx_problem_network *p, bool keeps_silent) {
    double least_output = keeps_silent && p->network.neurons.count < BJX_MOST_NEURONS ? -1 : 0;
    bjx_network *network = &p->network;
    bjx_workspace *workspace = p->solver->workspace;

    size_t most = (size_t)bjx_node_count(network) * PICKS;
    for (size_t k = 0; k < network->neurons.count; k++)
        most += network->neurons.y[k] > least_output;
    if (!bjx_make_room(workspace, most, &p->spare))
        return BJX_NO_MEMORY;
    bjx_mark mark = workspace->top;
    int32_t *next = BJX_TAKE(workspace, most, int32_t);
    if (workspace->failed)
        return BJX_NO_MEMORY;
    bjx_neurons list = p->spare;
    list_candidates(p, least_output, &list);
    drop_repeats(p, &list, next);
    bjx_rewind(workspace, mark);
    p->spare = network->neurons;
    network->neurons = list;
    bjx_connect_neurons(network);
    return BJX_SOLVED;
}

bjx_outcome bjx_prune(bjx_problem_network *p, bool keeps_silent) {
    bjx_outcome outcome = pick_cheapest(p, false);
    return outcome == BJX_SOLVED ? keep_picks(p, keeps_silent) : outcome;
}

static bjx_outcome connect_everything(bjx_problem_network *p) {
    const bjx_source *source = p->reader.source;
    bjx_neurons *all = &p->network.neurons;
    if (!bjx_make_room(p->solver->workspace, (size_t)bjx_cost_count(source), all))
        return BJX_NO_MEMORY;
    for (int32_t i = 0; i < source->rows; i++) {
        bjx_row row = bjx_read_row(source, i, p->reader.buffer);
        for (int32_t k = 0; k < row.count; k++)
            if (row.costs[k] < INFINITY)
                bjx_add_neuron(all, i, source->rows + bjx_col_at(row, k), row.costs[k], 0);
        if (bjx_stop_after(p->solver->stop, 16 * bjx_row_work(source, row)))
            return BJX_HALTED;
    }
    bjx_connect_neurons(&p->network);
    return BJX_SOLVED;
}

/* Row reduction, and then column reduction if every column is to be matched. Both come from the
 * picks. The rows pick afresh if the columns' duals then change what is cheap. */
static bjx_outcome reduce(bjx_problem_network *p) {
    const bjx_source *source = p->reader.source;
    bjx_network *network = &p->network;
    for (int32_t node = 0; node < bjx_node_count(network); node++) {
        if (node < source->rows && source->skip)
            network->ceiling[node] = source->skip[node];
        if (node >= source->rows && !bjx_is_balanced(source))
            network->ceiling[node] = 0;
    }
    bjx_outcome outcome = pick_cheapest(p, true);
    int32_t changed = 0;
    for (int32_t node = 0; node < bjx_node_count(network) && outcome == BJX_SOLVED; node++) {
        double *dual = &network->next_dual[node];
        if (node >= source->rows) {
            *dual = bjx_min(p->picks[(size_t)node * PICKS].reduced_cost, network->ceiling[node]);
            changed += *dual != 0;
        }
        if (*dual == INFINITY)
            outcome = BJX_NO_MATCHING;
    }
    bool is_stale = changed > source->cols / COLUMNS_PER_CHANGE;
    return outcome == BJX_SOLVED && is_stale ? pick_cheapest(p, false) : outcome;
}

/* The mean reduced cost of the first picks. */
static double find_scale(const bjx_problem_network *p) {
    const bjx_neurons *all = &p->network.neurons;
    const double *dual = p->network.next_dual;
    double sample[SAMPLED_COSTS];
    int32_t sampled = 0;
    double *reduced = all->x;
    for (size_t k = 0; k < all->count; k++) {
        double cost = all->cost[k] - dual[all->row[k]] - dual[all->col[k]];
        reduced[k] = cost > ROUNDING * (fabs(all->cost[k]) + fabs(dual[all->row[k]])) ? cost : 0;
    }
    for (size_t k = 0; k < all->count; k += all->count / SAMPLED_COSTS + 1)
        if (reduced[k] > 0)
            sample[sampled++] = reduced[k];
    bjx_sort_for_median(sample, sampled);
    /* The lower quartile, as over half the picks may be stand-ins. */
    double ceiling = sampled > 0 ? STAND_IN_RATIO * sample[sampled / 4] : INFINITY;
    double sum = 0;
    double count = 0;
    for (size_t k = 0; k < all->count; k++) {
        sum += reduced[k] <= ceiling ? reduced[k] : 0;
        count += reduced[k] <= ceiling;
    }
    double scale = sum > 0                               ? sum / count
                   : all->count > 0 && all->cost[0] != 0 ? fabs(all->cost[0])
                                                         : 1;
    return p->reader.source->is_integer ? bjx_max(scale, 1) : scale;
}

bjx_outcome bjx_start_network(const bjx_source *source, const bjx_solver *solver, bool is_pruned,
                              bjx_problem_network *p) {
    bjx_workspace *workspace = solver->workspace;
    size_t nodes = (size_t)source->rows + source->cols;
    *p = (bjx_problem_network){.solver = solver, .reader = bjx_take_row_reader(workspace, source)};
    p->picks = BJX_TAKE(workspace, nodes * PICKS, bjx_pick);
    p->worst_pick = BJX_TAKE(workspace, nodes, double);
    p->last_row = BJX_TAKE(workspace, nodes, int32_t);
    p->first_link = BJX_TAKE(workspace, source->rows, int32_t);
    if (!bjx_take_network(workspace, source->rows, source->cols, &p->network))
        return BJX_NO_MEMORY;
    bjx_outcome outcome = reduce(p);
    if (outcome == BJX_SOLVED)
        outcome = keep_picks(p, false);
    if (outcome != BJX_SOLVED)
        return outcome;
    p->scale = find_scale(p);
    return is_pruned ? BJX_SOLVED : connect_everything(p);
}
