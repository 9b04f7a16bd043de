#include "bijex/sweep.h"

#include "base/parallel.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/status.h"
#include "gnn/model.h"
#include "linalg/linalg.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double DEGREES[] = {3, 6, 12};
static const double NOISES[] = {0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5};
static const bjx_match_method METHODS[] = {BJX_MATCH_AUTO, BJX_MATCH_GNN, BJX_MATCH_LOWRANK};

enum {
    USUAL_NODES = 100,
    USUAL_TRIALS = 10,
    MOST_METHODS = BJX_MATCH_GNN + 1,
    WORK_PER_TRIAL = 10000000
};

typedef enum regime {
    EASY,
    HARD,
    IMPOSSIBLE,
    REGIME_COUNT
} regime;

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Sorted, and without repeats. */
static double *copy_axis(const double *values, size_t *count, bjx_workspace *workspace) {
    double *axis = BJX_TAKE(workspace, *count, double);
    if (!axis)
        return NULL;
    memcpy(axis, values, *count * sizeof *axis);
    bjx_sort_for_median(axis, (int32_t)*count);
    size_t kept = 1;
    for (size_t k = 1; k < *count; k++)
        if (axis[k] != axis[kept - 1])
            axis[kept++] = axis[k];
    *count = kept;
    return axis;
}

/* Fails at once where a trial would fail later. */
static bjx_error check_point(const bjx_sweep_options *options, double degree, double noise,
                             bjx_fault *fault) {
    double others = (double)options->nodes - 1;
    if (!(degree > 0 && degree <= others / 2))
        return bjx_invalid(fault, "degree is %g; for %" PRId64 " nodes give above 0, up to %g",
                           degree, options->nodes, others / 2);
    if (options->graphs == BJX_GRAPH_REGULAR &&
        (degree != floor(degree) || options->nodes * (int64_t)degree % 2))
        return bjx_invalid(fault, "no regular graph has %" PRId64 " nodes of degree %g",
                           options->nodes, degree);
    if (!(noise >= 0 && noise <= 1))
        return bjx_invalid(fault, "noise is %g; give a number from 0 to 1", noise);
    return BJX_OK;
}

static bjx_error check_options(const bjx_sweep_options *options, bjx_fault *fault) {
    if (options->graphs != BJX_GRAPH_RANDOM && options->graphs != BJX_GRAPH_REGULAR)
        return bjx_invalid(fault, "a sweep takes random or regular graphs");
    if (options->nodes < 3 || options->nodes > BJX_MAX_NODES)
        return bjx_invalid(fault, "nodes is %" PRId64 "; give from 3 to %d", options->nodes,
                           BJX_MAX_NODES);
    if (options->trials < 1 || options->trials > BJX_SWEEP_MAX_TRIALS)
        return bjx_invalid(fault, "trials is %" PRId64 "; give from 1 to %d", options->trials,
                           BJX_SWEEP_MAX_TRIALS);
    if ((double)options->degree_count * (double)options->noise_count *
            (double)options->method_count >
        BJX_SWEEP_MAX_ROWS)
        return bjx_invalid(fault, "degrees times noises times methods may be %d at most",
                           BJX_SWEEP_MAX_ROWS);
    unsigned seen = 0;
    for (size_t k = 0; k < options->method_count; k++) {
        if (!bjx_match_method_name(options->methods[k]) || seen & BJX_BIT(options->methods[k]))
            return bjx_invalid(fault, "a method is unknown, or is named twice");
        seen |= BJX_BIT(options->methods[k]);
    }
    if (options->model && !(seen & BJX_BIT(BJX_MATCH_GNN)))
        return bjx_invalid(fault, "a model is for the gnn method; name it too");
    for (size_t k = 0; k < options->degree_count * options->noise_count; k++)
        BJX_TRY(check_point(options, options->degrees[k / options->noise_count],
                            options->noises[k % options->noise_count], fault));
    return BJX_OK;
}

static bjx_error sum_model(const bjx_model *model, uint64_t *checksum, bjx_fault *fault) {
    bjx_model *owned = NULL;
    bjx_error error = bjx_model_for_task(BJX_TASK_MATCH, &model, &owned, fault);
    if (error == BJX_OK)
        *checksum = bjx_checksum(BJX_EMPTY_CHECKSUM, model->weights, model->size * sizeof(float));
    bjx_model_free(owned);
    return error;
}

static bjx_error lay_out(bjx_sweep_options *o, bjx_sweep *sweep, bjx_workspace *workspace,
                         bjx_fault *fault) {
    uint64_t checksum = 0;
    BJX_TRY(check_options(o, fault));
    for (size_t k = 0; k < o->method_count; k++)
        if (o->methods[k] == BJX_MATCH_GNN)
            BJX_TRY(sum_model(o->model, &checksum, fault));
    o->degrees = copy_axis(o->degrees, &o->degree_count, workspace);
    o->noises = copy_axis(o->noises, &o->noise_count, workspace);
    size_t count = o->degree_count * o->noise_count * o->method_count;
    bjx_sweep_row *rows = workspace->failed || !count ? NULL : calloc(count, sizeof *rows);
    if (!rows)
        return bjx_out_of_memory(fault);
    for (size_t k = 0; k < count; k++) {
        size_t point = k / o->method_count;
        bjx_match_method method = o->methods[k % o->method_count];
        bjx_sweep_row *row = &rows[k];
        *row = (bjx_sweep_row){.nodes = o->nodes,
                               .degree = o->degrees[point / o->noise_count],
                               .noise = fabs(o->noises[point % o->noise_count]),
                               .trials = o->trials,
                               .seed = o->seed};
        (void)snprintf(row->graphs, sizeof row->graphs, "%s", bjx_graph_model_name(o->graphs));
        (void)snprintf(row->method, sizeof row->method, "%s", bjx_match_method_name(method));
        /* The letter keeps a spreadsheet from taking it for a number. */
        if (method == BJX_MATCH_GNN)
            (void)snprintf(row->model, sizeof row->model, "m%016" PRIx64, checksum);
    }
    *sweep = (bjx_sweep){rows, count, o->method_count};
    return BJX_OK;
}

#define FILL_LIST(list, count, usual)                                                              \
    (filled.count ? (void)0 : (void)(filled.list = (usual), filled.count = COUNT(usual)))

bjx_error bjx_open_sweep(const bjx_sweep_options *options, bjx_sweep *sweep, bjx_fault *fault) {
    bjx_sweep_options filled = *options;
    filled.nodes = filled.nodes ? filled.nodes : USUAL_NODES;
    filled.trials = filled.trials ? filled.trials : USUAL_TRIALS;
    FILL_LIST(degrees, degree_count, DEGREES);
    FILL_LIST(noises, noise_count, NOISES);
    FILL_LIST(methods, method_count, METHODS);
    *sweep = (bjx_sweep){0};
    bjx_workspace workspace = {0};
    bjx_error error = lay_out(&filled, sweep, &workspace, fault);
    bjx_workspace_clear(&workspace);
    return error;
}

typedef struct outcome {
    double accuracy, common_edges, seconds;
} outcome;

typedef struct trial {
    outcome outcomes[MOST_METHODS];
    double planted_edges;
    regime regime;
    bjx_error error;
    bjx_fault fault;
} trial;

typedef struct point {
    const bjx_sweep_row *rows;
    size_t method_count;
    bjx_match_method methods[MOST_METHODS];
    const bjx_model *model;
    trial *trials;
} point;

/* A planted pair, and room for answers to it. */
typedef struct planted {
    bjx_graph a, b;
    int64_t *truth, *mapping, *best;
    bjx_stop *stop;
    bjx_fault *fault;
} planted;

static bjx_error attempt(const planted *pair, bjx_match_options options, outcome *made) {
    options.control = bjx_control_within(pair->stop);
    bjx_match_result result = {.mapping = pair->mapping};
    double started = bjx_now();
    bjx_error error =
        bjx_match(&(bjx_match_problem){.a = &pair->a, .b = &pair->b}, &options, NULL, &result);
    if (error != BJX_OK) {
        *pair->fault = result.fault;
        return error;
    }
    size_t right = 0;
    for (size_t node = 0; node < pair->a.node_count; node++)
        right += pair->mapping[node] == pair->truth[node];
    *made = (outcome){(double)right / (double)pair->a.node_count, (double)result.common_edges,
                      bjx_now() - started};
    return BJX_OK;
}

/* Weighs the best answer found against the planted matching, after polishing both. Polishing may
 * lead far from the planted one, and has then found a rival to it. */
static bjx_error classify(const planted *pair, trial *made) {
    outcome polished[2];
    BJX_TRY(attempt(pair, (bjx_match_options){.start = pair->best}, &polished[0]));
    BJX_TRY(attempt(pair, (bjx_match_options){.start = pair->truth}, &polished[1]));
    double near = made->planted_edges, far = -1;
    for (int k = 0; k < 2; k++) {
        double *side = polished[k].accuracy >= BJX_RECOVERED_SHARE ? &near : &far;
        *side = bjx_max(*side, polished[k].common_edges);
    }
    made->regime = far >= near ? IMPOSSIBLE : HARD;
    return BJX_OK;
}

static bjx_error try_methods(const point *self, const planted *pair, uint64_t seed, trial *made) {
    made->planted_edges = (double)bjx_common_edges(&pair->a, &pair->b, pair->truth);
    bool is_recovered = false;
    double most_edges = -1;
    for (size_t k = 0; k < self->method_count; k++) {
        bjx_match_options options = {.method = self->methods[k], .seed = seed};
        options.model = options.method == BJX_MATCH_GNN ? self->model : NULL;
        BJX_TRY(attempt(pair, options, &made->outcomes[k]));
        is_recovered |= made->outcomes[k].accuracy >= BJX_RECOVERED_SHARE;
        if (made->outcomes[k].common_edges > most_edges)
            memcpy(pair->best, pair->mapping, pair->a.node_count * sizeof *pair->best);
        most_edges = bjx_max(most_edges, made->outcomes[k].common_edges);
    }
    made->regime = EASY;
    return is_recovered ? BJX_OK : classify(pair, made);
}

static bjx_error plant_and_try(const point *self, size_t index, planted *pair) {
    const bjx_sweep_row *row = self->rows;
    bjx_random random = {bjx_checksum(row->seed, &row->degree, sizeof row->degree)};
    random.state = bjx_checksum(bjx_random_bits(&random), &row->noise, sizeof row->noise) + index;
    uint64_t seed = bjx_random_bits(&random);
    bool is_regular = strcmp(row->graphs, bjx_graph_model_name(BJX_GRAPH_REGULAR)) == 0;
    bjx_graph_recipe recipe = {.model = is_regular ? BJX_GRAPH_REGULAR : BJX_GRAPH_RANDOM,
                               .node_count = (size_t)row->nodes,
                               .degree = row->degree};
    BJX_TRY(bjx_generate_graph(&recipe, seed, &pair->a, pair->fault));
    pair->truth = calloc(3 * recipe.node_count, sizeof *pair->truth);
    if (!pair->truth)
        return bjx_out_of_memory(pair->fault);
    pair->mapping = pair->truth + recipe.node_count;
    pair->best = pair->mapping + recipe.node_count;
    BJX_TRY(bjx_noisy_copy(&pair->a, row->noise, seed, &pair->b, pair->truth, pair->fault));
    return try_methods(self, pair, bjx_random_bits(&random), &self->trials[index]);
}

static void run_trial(void *context, size_t index, int worker, bjx_stop *stop) {
    (void)worker;
    const point *self = context;
    trial *made = &self->trials[index];
    planted pair = {.stop = stop, .fault = &made->fault};
    if (!bjx_stop_poll(stop))
        made->error = plant_and_try(self, index, &pair);
    bjx_graph_free(&pair.a);
    bjx_graph_free(&pair.b);
    free(pair.truth);
}

/* As the CSV has it, so that a resumed sweep equals a fresh one. */
static double rounded(double value) {
    return round(value * 1e6) / 1e6;
}

static void summarise(const point *self, size_t method, bjx_sweep_row *row) {
    static const char *const REGIMES[] = {"easy", "hard", "impossible"};
    double count = (double)row->trials, planted_edges = 0, squares = 0;
    int64_t tally[REGIME_COUNT] = {0};
    outcome sum = {0};
    for (const trial *next = self->trials; next < self->trials + row->trials; next++) {
        outcome one = next->outcomes[method];
        sum = (outcome){sum.accuracy + one.accuracy, sum.common_edges + one.common_edges,
                        sum.seconds + one.seconds};
        squares += one.accuracy * one.accuracy;
        planted_edges += next->planted_edges;
        tally[next->regime]++;
    }
    double spread = bjx_max(squares - sum.accuracy * sum.accuracy / count, 0);
    row->accuracy = rounded(sum.accuracy / count);
    row->error = rounded(sqrt(spread / bjx_max(count - 1, 1) / count));
    row->edge_ratio = rounded(bjx_max(sum.common_edges, 1) / bjx_max(planted_edges, 1));
    row->seconds = rounded(sum.seconds / count);
    row->easy = tally[EASY];
    row->hard = tally[HARD];
    row->impossible = tally[IMPOSSIBLE];
    regime commonest = EASY;
    for (regime next = HARD; next < REGIME_COUNT; next++)
        commonest = tally[next] > tally[commonest] ? next : commonest;
    (void)snprintf(row->regime, sizeof row->regime, "%s", REGIMES[commonest]);
}

static bjx_error read_methods(point *self, bjx_fault *fault) {
    int64_t trials = self->method_count ? self->rows->trials : 0;
    if (self->method_count > MOST_METHODS || trials < 1 || trials > BJX_SWEEP_MAX_TRIALS)
        return bjx_invalid(fault, "these are not the rows of a sweep's point");
    for (size_t k = 0; k < self->method_count; k++) {
        bjx_match_method *method = &self->methods[k];
        while (bjx_match_method_name(*method) &&
               strcmp(bjx_match_method_name(*method), self->rows[k].method) != 0)
            ++*method;
    }
    return BJX_OK;
}

bjx_error bjx_measure_point(bjx_sweep_row *rows, size_t method_count, const bjx_model *model,
                            const bjx_control *control, bjx_fault *fault) {
    bjx_control limits = control ? *control : (bjx_control){0};
    bjx_stop stop;
    point self = {.rows = rows, .method_count = method_count, .model = model};
    BJX_TRY(bjx_stop_start(&stop, &limits, fault));
    BJX_TRY(read_methods(&self, fault));
    size_t count = (size_t)rows->trials;
    self.trials = calloc(count, sizeof *self.trials);
    if (!self.trials)
        return bjx_out_of_memory(fault);
    /* On the caller's thread, as bijex/blas.h promises. A method that needs it reports a failure.
     */
    (void)bjx_linalg_open(&self.trials->fault);
    int workers = bjx_worker_count(limits.threads, (double)count * WORK_PER_TRIAL);
    bjx_parallel_for(count, workers, &stop, run_trial, &self);
    bjx_error error = BJX_OK;
    for (size_t k = 0; error == BJX_OK && k < count; k++)
        if ((error = self.trials[k].error) != BJX_OK)
            *fault = self.trials[k].fault;
    for (size_t k = 0; error == BJX_OK && !stop.stopped && k < method_count; k++)
        summarise(&self, k, &rows[k]);
    free(self.trials);
    return error;
}
