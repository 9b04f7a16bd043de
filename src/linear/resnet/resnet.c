/* The first pass: blocks of layers, until the outputs give a matching that the duals certify. */
#include "linear/resnet/resnet.h"

#include "linear/exact/refine.h"

#include <math.h>
#include <string.h>

typedef struct template {
    double sigma;
    double omega; /* in units of the scale of the reduced costs */
    double lateral;
    bool is_pruned, is_anchored;
    int64_t most_layers; /* after which it has not converged */
}
template;

static const template TEMPLATES[] = {
    [BJX_TEMPLATE_FAST] = {2, 2, 1, true, true, 200000},
    [BJX_TEMPLATE_PRUNED] = {0.9, 3, 1, true, false, 200000},
    [BJX_TEMPLATE_BASELINE] = {0.9, 3, 1, false, false, 100000},
    [BJX_TEMPLATE_UNSTABLE] = {0.9, 3, 0, false, false, 10000},
};

/* Anchored blocks lengthen as the pass goes on, since a restart forgets their momentum. */
enum {
    LAYERS_PER_BLOCK = 50,
    LAYERS_PER_ANCHORED_BLOCK = 20,
    BLOCKS_PER_PASS = 32
};

/* Pruning reads every cost, so it comes after a quarter of the layers so far, within these. */
enum {
    FEWEST_BETWEEN_PRUNINGS = 100,
    MOST_BETWEEN_PRUNINGS = 400
};

/* A pass this long is going round in circles, dropping neurons that it needs again. */
enum {
    LAYERS_BEFORE_KEEPING_ALL = 3000
};

/* A gap below these certifies: totals of integers differ by at least 1. */
static const double INTEGER_GAP = 0.999, RELATIVE_GAP = 1e-9;

/* The second pass waits for this residual, and this share of the gap; after a failure, for less. */
static const double FIRST_RESIDUAL = 1e-2, RESIDUAL_SHRINKING = 0.3, LEAST_RESIDUAL = 1e-9;
static const double SHARE_OF_GAP = 0.2;

typedef struct pass {
    bjx_problem_network problem;
    bjx_solution *solution;
    bjx_network_report *report;
    int32_t *row_of;
    double residual_for_second_pass;
    bool wants_pruning;
} pass;

/* What the outputs would pay, and how far that is from certified among the present neurons. */
typedef struct soft_answer {
    double cost, gap, allowed_gap;
    double largest_cost; /* in magnitude, of any neuron */
} soft_answer;

static soft_answer weigh_outputs(const pass *p) {
    const bjx_network *network = &p->problem.network;
    const bjx_neurons *all = &network->neurons;
    const double *dual = network->next_dual;
    double *least = network->drive;
    memcpy(least, network->ceiling, network->rows * sizeof *least);
    for (size_t k = 0; k < all->count; k++)
        least[all->row[k]] = bjx_min(all->cost[k] - dual[all->col[k]], least[all->row[k]]);
    soft_answer soft = {0};
    double magnitudes = 0;
    for (size_t k = 0; k < all->count; k++) {
        soft.cost += all->y[k] * all->cost[k];
        soft.gap += all->y[k] * (all->cost[k] - dual[all->col[k]] - least[all->row[k]]);
        magnitudes += all->y[k] * fabs(all->cost[k]);
        soft.largest_cost = bjx_max(fabs(all->cost[k]), soft.largest_cost);
    }
    soft.allowed_gap = bjx_has_integer_totals(p->problem.reader.source)
                           ? INTEGER_GAP
                           : RELATIVE_GAP * bjx_max(magnitudes, p->problem.scale);
    return soft;
}

/* Checks the matching against every cost, those without a neuron too. */
static bjx_outcome certify(pass *p, double allowed_gap) {
    const bjx_network *network = &p->problem.network;
    bjx_solution *solution = p->solution;
    memcpy(solution->price, network->next_dual + network->rows, network->cols * sizeof(double));
    if (!bjx_measure_gap(&p->problem.reader, p->problem.solver->stop, solution))
        return BJX_HALTED;
    p->report->gap = solution->gap;
    p->wants_pruning = true;
    bool is_certain = !bjx_may_rest_on_rounded_integers(p->problem.reader.source, solution);
    return solution->gap < allowed_gap && is_certain ? BJX_SOLVED : BJX_DECLINED;
}

/* Gives BJX_DECLINED if more layers are needed. */
static bjx_outcome try_to_finish(pass *p) {
    bjx_network *network = &p->problem.network;
    const bjx_solver *solver = p->problem.solver;
    soft_answer soft = weigh_outputs(p);
    double residual = bjx_residual(network);
    /* While its neurons allow no matching, omega doubles in every block. Unchecked, it would freeze
     * the outputs for good. */
    network->greatest_omega = p->problem.scale + soft.largest_cost;
    p->report->soft_cost = p->problem.reader.source->negated ? -soft.cost : soft.cost;
    p->report->decided = bjx_decided_share(network);
    if (solver->trace)
        bjx_trace_text(solver->trace,
                       "layer %6lld: soft cost %.10g, residual %.2g, decided %.1f%%, %zu neurons\n",
                       (long long)p->report->layers, p->report->soft_cost, residual,
                       100 * p->report->decided, network->neurons.count);

    bjx_outcome outcome = BJX_DECLINED;
    if (soft.gap < soft.allowed_gap && bjx_take_winners(network, p->solution->col_of, p->row_of))
        outcome = certify(p, soft.allowed_gap);
    if (outcome != BJX_DECLINED || !(residual < p->residual_for_second_pass) ||
        !(soft.gap < SHARE_OF_GAP * soft.allowed_gap))
        return outcome;
    p->residual_for_second_pass =
        bjx_max(p->residual_for_second_pass * RESIDUAL_SHRINKING, LEAST_RESIDUAL);
    bjx_mark mark = solver->workspace->top;
    outcome =
        bjx_run_second_pass(network, solver, &p->problem.random, p->solution->col_of, p->report);
    bjx_rewind(solver->workspace, mark);
    return outcome == BJX_SOLVED ? certify(p, soft.allowed_gap) : outcome;
}

static bool is_due_for_pruning(int64_t layers, int64_t pruned_at) {
    int64_t since = layers - pruned_at;
    return since >= MOST_BETWEEN_PRUNINGS ||
           (since >= FEWEST_BETWEEN_PRUNINGS && since >= layers / 4);
}

static bjx_outcome run_layers(pass *p, const template *chosen, bjx_block block) {
    int64_t *layers = &p->report->layers;
    for (int64_t pruned_at = 0; *layers < chosen->most_layers;) {
        block.layers = chosen->is_anchored ? LAYERS_PER_ANCHORED_BLOCK + *layers / BLOCKS_PER_PASS
                                           : LAYERS_PER_BLOCK;
        if (!bjx_run_block(&p->problem.network, &block, p->problem.solver->stop))
            return BJX_HALTED;
        *layers += block.layers;
        p->wants_pruning = false;
        bjx_outcome outcome = try_to_finish(p);
        if (outcome != BJX_DECLINED)
            return outcome;
        if (chosen->is_pruned && (p->wants_pruning || is_due_for_pruning(*layers, pruned_at))) {
            outcome = bjx_prune(&p->problem, *layers > LAYERS_BEFORE_KEEPING_ALL);
            if (outcome != BJX_SOLVED)
                return outcome;
            pruned_at = *layers;
        }
    }
    return BJX_DECLINED;
}

bjx_outcome bjx_solve_resnet(const bjx_source *source, const bjx_solver *solver,
                             const bjx_network_options *options, const bjx_network_watcher *watcher,
                             bjx_solution *solution, bjx_network_report *report) {
    template chosen = TEMPLATES[options->layer_template];
    bjx_block block = {.sigma = options->sigma > 0 ? options->sigma : chosen.sigma,
                       .is_anchored = chosen.is_anchored};
    if (watcher) {
        block.watch = watcher->watch;
        block.context = watcher->context;
        chosen.most_layers = watcher->most_layers ? watcher->most_layers : chosen.most_layers;
    }
    *report = (bjx_network_report){.passes = 1, .gap = INFINITY};
    memset(solution->col_of, BJX_FREE, source->rows * sizeof *solution->col_of);
    pass p = {.solution = solution, .report = report, .residual_for_second_pass = FIRST_RESIDUAL};
    p.row_of = BJX_TAKE(solver->workspace, source->cols, int32_t);
    bjx_outcome outcome = bjx_start_network(source, solver, chosen.is_pruned, &p.problem);
    if (outcome != BJX_SOLVED)
        return outcome;
    p.problem.network.omega = chosen.omega * p.problem.scale;

    p.problem.network.lateral = chosen.lateral;

    outcome = run_layers(&p, &chosen, block);
    if (outcome == BJX_DECLINED || outcome == BJX_HALTED) {
        bjx_take_winners(&p.problem.network, solution->col_of, p.row_of);
        bjx_read_paid(source, p.problem.reader.buffer, solution);
        report->gap = INFINITY;
    }
    return outcome;
}
