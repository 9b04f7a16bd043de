/* The quadratic part's gradient is linear in the matrix, so it is computed only at the corners
 * that the steps lead towards, and blended as the matrices are. */
#include "qap/faq.h"

#include "base/status.h"
#include "linalg/linalg.h"

#include <math.h>
#include <string.h>

static const int DEFAULT_ITERATIONS = 30;
static const double DEFAULT_TOLERANCE = 0.03;

/* Below this share of nonzero flows, adding rows beats a dense product. */
static const double SPARSE_SHARE = 0.04;

/* The time of one more step and of rounding, in steps. */
static const double STEPS_RESERVED = 1.5;

typedef struct faq {
    const bjx_qap_model *model;
    const bjx_qap_run *run;
    size_t n;
    bjx_gradient_term terms[2];
    int term_count;
    bool is_sparse;
    double *point, *gradient; /* the gradient includes the linear costs */
    double *corner_gradient, *scratch;
    bjx_assignment corner;
} faq;

static void copy_linear(const faq *state, double *gradient) {
    size_t bytes = state->n * state->n * sizeof *gradient;
    if (state->model->linear)
        memcpy(gradient, state->model->linear, bytes);
    else
        memset(gradient, 0, bytes);
}

/* gradient += scale * left' * scratch */
static void add_left_product(const faq *state, const bjx_gradient_term *part, double *gradient) {
    size_t n = state->n;
    bjx_stop *stop = state->run->stop;
    if (!state->is_sparse) {
        bjx_multiply_until(&(bjx_product){n, n, n, .left = {part->left, n, true},
                                          .right = {state->scratch, n, false}, .scale = part->scale,
                                          .keep = 1, .out = gradient, .out_stride = n},
                           stop);
        return;
    }
    for (size_t m = 0; m < n; m++)
        for (size_t i = 0; i < n; i++) {
            double weight = part->scale * part->left[m * n + i];
            if (weight == 0)
                continue;
            if (bjx_stop_after(stop, (int64_t)n))
                return;
            for (size_t l = 0; l < n; l++)
                gradient[i * n + l] += weight * state->scratch[m * n + l];
        }
}

static void start_at(faq *state, const double *start) {
    size_t n = state->n;
    memmove(state->point, start, n * n * sizeof *start);
    for (const bjx_gradient_term *part = state->terms; part < state->terms + state->term_count;
         part++)
        if (bjx_multiply_until(&(bjx_product){n, n, n, .left = {state->point, n, false},
                                              .right = {part->right, n, false}, .scale = 1,
                                              .out = state->scratch, .out_stride = n},
                               state->run->stop))
            add_left_product(state, part, state->gradient);
}

static void sum_columns(size_t n, const double *matrix, double *sums) {
    memset(sums, 0, n * sizeof *sums);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            sums[j] += matrix[i * n + j];
}

/* At the flat matrix each term is an outer product of sums. */
static void start_flat(faq *state) {
    size_t n = state->n;
    double *left_sums = state->scratch, *right_sums = state->corner_gradient;
    for (size_t k = 0; k < n * n; k++)
        state->point[k] = 1 / (double)n;
    for (const bjx_gradient_term *part = state->terms; part < state->terms + state->term_count;
         part++) {
        sum_columns(n, part->left, left_sums);
        sum_columns(n, part->right, right_sums);
        for (size_t i = 0; i < n && !bjx_stop_after(state->run->stop, 4 * (int64_t)n); i++) {
            double weight = part->scale * left_sums[i] / (double)n;
            for (size_t l = 0; l < n; l++)
                state->gradient[i * n + l] += weight * right_sums[l];
        }
    }
}

static void find_corner_gradient(faq *state) {
    size_t n = state->n;
    copy_linear(state, state->corner_gradient);
    for (const bjx_gradient_term *part = state->terms; part < state->terms + state->term_count;
         part++) {
        for (size_t m = 0; m < n && !bjx_stop_after(state->run->stop, 2 * (int64_t)n); m++)
            memcpy(state->scratch + m * n, part->right + (size_t)state->corner.cols[m] * n,
                   n * sizeof(double));
        add_left_product(state, part, state->corner_gradient);
    }
}

static double sum_at_corner(const faq *state, const double *matrix) {
    double sum = 0;
    for (size_t i = 0; matrix && i < state->n; i++)
        sum += matrix[i * state->n + (size_t)state->corner.cols[i]];
    return sum;
}

/* Moves to the best point between here and the corner. Returns the distance moved. */
static double take_step(faq *state) {
    size_t n = state->n;
    double *point = state->point, *gradient = state->gradient;
    const double *corner_gradient = state->corner_gradient;
    double here = 0, there = 0, squares = 0;
    for (size_t k = 0; k < n * n; k++) {
        here += gradient[k] * point[k];
        there += corner_gradient[k] * point[k];
        squares += point[k] * point[k];
    }
    /* Keeping a share t of the point, the cost is the corner's plus slope * t + curve * t². */
    double slope = there - sum_at_corner(state, corner_gradient);
    double curve = (here - sum_at_corner(state, gradient) - slope) / 2;
    double kept =
        curve > 0 && slope <= 0 && -slope <= 2 * curve ? -slope / (2 * curve) : slope + curve < 0;
    double apart = sqrt(fmax(squares - 2 * sum_at_corner(state, point) + (double)n, 0));
    for (size_t k = 0; k < n * n; k++) {
        point[k] *= kept;
        gradient[k] = kept * gradient[k] + (1 - kept) * corner_gradient[k];
    }
    for (size_t i = 0; i < n; i++)
        point[i * n + (size_t)state->corner.cols[i]] += 1 - kept;
    return (1 - kept) * apart;
}

static void keep_corner(const faq *state, int32_t *placement) {
    for (size_t i = 0; i < state->n; i++)
        placement[i] = (int32_t)state->corner.cols[i];
}

static bjx_error descend(faq *state, const bjx_faq_options *options, bjx_faq_result *result) {
    const bjx_qap_run *run = state->run;
    int most = options->max_iterations ? options->max_iterations : DEFAULT_ITERATIONS;
    double tolerance = options->tolerance > 0 ? options->tolerance : DEFAULT_TOLERANCE;
    double best_corner = INFINITY, began = bjx_now();
    while (result->iterations < most && !bjx_stop_poll(run->stop)) {
        BJX_TRY(bjx_qap_assign(run, state->n, state->gradient, false, &state->corner));
        if (state->corner.pair_count < state->n)
            break;
        if (result->iterations == 0)
            keep_corner(state, result->placement);
        find_corner_gradient(state);
        if (bjx_stop_poll(run->stop))
            break;
        double cost = sum_at_corner(state, state->corner_gradient) +
                      sum_at_corner(state, state->model->linear);
        if (cost < best_corner) {
            best_corner = cost;
            keep_corner(state, result->placement);
        }
        result->iterations++;
        if (take_step(state) < tolerance * sqrt((double)state->n))
            break;
        /* Rounding beats any corner, so the last of the time is kept for it. */
        double now = bjx_now(), per_step = (now - began) / result->iterations;
        result->is_cut_short =
            result->iterations < most && now + STEPS_RESERVED * per_step > run->stop->deadline;
        if (result->is_cut_short)
            break;
    }
    return run->stop->stopped ? BJX_OK
                              : bjx_qap_round(run, state->n, state->point, result->placement);
}

bjx_error bjx_faq(const bjx_qap_model *model, const bjx_faq_options *options,
                  const bjx_qap_run *run, bjx_faq_result *result) {
    size_t n = model->n;
    result->iterations = 0;
    result->is_cut_short = false;
    for (size_t i = 0; i < n; i++)
        result->placement[i] = (int32_t)i;
    if (n == 0)
        return BJX_OK;
    BJX_TRY(bjx_linalg_open(run->fault));
    bjx_workspace *workspace = run->workspace;
    bjx_mark mark = workspace->top;
    faq state = {.model = model,
                 .run = run,
                 .n = n,
                 .point = result->relaxed ? result->relaxed : BJX_TAKE(workspace, n * n, double),
                 .gradient = BJX_TAKE(workspace, n * n, double),
                 .corner_gradient = BJX_TAKE(workspace, n * n, double),
                 .scratch = BJX_TAKE(workspace, n * n, double),
                 .corner = bjx_take_assignment(workspace, n)};
    state.term_count = bjx_gradient_terms(model, run, state.terms);
    state.is_sparse = bjx_nonzero_share(n, model->flow) < SPARSE_SHARE;
    if (workspace->failed)
        return bjx_out_of_memory(run->fault);
    if (!bjx_stop_poll(run->stop)) {
        copy_linear(&state, state.gradient);
        if (options->start)
            start_at(&state, options->start);
        else
            start_flat(&state);
        BJX_TRY(descend(&state, options, result));
    }
    bjx_rewind(workspace, mark);
    return BJX_OK;
}
