/* The convex relaxation, for clustered or weighted graphs: entropic mirror descent on |AP - PB|²
 * over soft placements P. */
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"
#include "match/methods.h"
#include "match/soft.h"

#include <math.h>
#include <string.h>

/* More steps bring the soft placement no nearer to a hard one than annealing does. */
static const int STEPS = 100, BALANCING_ROUNDS = 2;

/* A step changes a typical logit by this much at first, and by less after the first few. It also
 * repeats this share of the last step, which halves the steps that are needed. */
static const double FIRST_STEP = 0.15, STEPS_AT_FULL_LENGTH = 10;
static const float MOMENTUM = 0.9F;

/* Rough nanoseconds in a step, for a cell and for each of its links. */
static const double CELL_WORK = 4, LINK_WORK = 0.15;

typedef struct relaxation {
    bjx_soft soft;
    float *logits, *residual, *gradient, *velocity;
    float *scratch; /* two strips for each worker */
    bjx_commutator product;
    float step, affinity_weight;
} relaxation;

static double work_of_step(const bjx_match_model *model) {
    double degrees = bjx_mean_degree(&model->rows) + bjx_mean_degree(&model->cols);
    return (double)model->rows.count * model->cols.count * (CELL_WORK + LINK_WORK * degrees);
}

static float *scratch_of(const relaxation *state, int worker) {
    return state->scratch + (size_t)worker * 2 * BJX_STRIP * state->soft.stride;
}

static void multiply_strip(void *context, size_t strip, int worker, bjx_stop *stop) {
    const relaxation *state = context;
    const bjx_soft *soft = &state->soft;
    if (!bjx_stop_after(stop,
                        (int64_t)(work_of_step(soft->model) * BJX_STRIP / (double)soft->rows)))
        soft->loops->commute(&state->product, (int32_t)(strip * BJX_STRIP),
                             scratch_of(state, worker));
}

static void step_row(void *context, size_t row, int worker, bjx_stop *stop) {
    const relaxation *state = context;
    size_t stride = state->soft.stride;
    if (bjx_stop_after(stop, 2 * (int64_t)stride))
        return;
    float *logits = state->logits + row * stride, *velocity = state->velocity + row * stride;
    float *copy = scratch_of(state, worker), step = state->step;
    const float *gradient = state->gradient + row * stride;
    for (size_t col = 0; col < stride; col++) {
        velocity[col] = MOMENTUM * velocity[col] + step * gradient[col];
        logits[col] -= velocity[col];
    }
    memcpy(copy, logits, stride * sizeof *copy);
    bjx_set_soft_row(&state->soft, row, copy, state->affinity_weight);
}

/* Half of it: A'R - RB', where R = AP - PB. Returns its typical size. */
static double find_gradient(relaxation *state, int workers, bjx_stop *stop) {
    const bjx_soft *soft = &state->soft;
    const bjx_side *rows = &soft->model->rows, *cols = &soft->model->cols;
    size_t strips = (soft->rows + BJX_STRIP - 1) / BJX_STRIP;
    state->product = (bjx_commutator){
        rows, cols, rows->out, cols->in, soft->chances, state->residual, soft->stride};
    bjx_parallel_for(strips, workers, stop, multiply_strip, state);
    state->product = (bjx_commutator){
        rows, cols, rows->in, cols->out, state->residual, state->gradient, soft->stride};
    bjx_parallel_for(strips, workers, stop, multiply_strip, state);
    double squares = 0;
    for (size_t row = 0; row < soft->rows && !stop->stopped; row++)
        squares += soft->loops->weighted_squares(
            bjx_soft_row(soft, row), state->gradient + row * soft->stride, soft->stride);
    return sqrt(squares / (double)soft->rows + 1e-12);
}

bjx_demand bjx_demand_of_relaxation(const bjx_match_model *model) {
    double cells = (double)model->rows.count * model->cols.count;
    return (bjx_demand){STEPS * work_of_step(model), 5 * sizeof(float) * cells};
}

bjx_error bjx_relax(const bjx_match_model *model, const bjx_qap_run *run, bjx_attempt *attempt) {
    relaxation state = {.soft = bjx_take_soft(model, run)};
    bjx_soft *soft = &state.soft;
    int workers = bjx_worker_count(run->threads, work_of_step(model) / 3);
    state.logits = bjx_take_rows(soft, soft->rows, run);
    state.residual = bjx_take_rows(soft, soft->rows, run);
    state.gradient = bjx_take_rows(soft, soft->rows, run);
    state.velocity = bjx_take_rows(soft, soft->rows, run);
    state.scratch = bjx_take_rows(soft, (size_t)workers * 2 * BJX_STRIP, run);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    if (bjx_must_wind_up(run, attempt))
        return BJX_OK;
    for (int step = 0; step < STEPS && !bjx_must_wind_up(run, attempt); step++) {
        double size = find_gradient(&state, workers, run->stop);
        state.step = (float)(FIRST_STEP / sqrt(1 + step / STEPS_AT_FULL_LENGTH) / size);
        state.affinity_weight += (float)(state.step / (1 - MOMENTUM) / 2);
        bjx_parallel_for(soft->rows, workers, run->stop, step_row, &state);
        bjx_balance(soft, BALANCING_ROUNDS, run->stop);
    }
    return bjx_round_soft(soft, run, attempt->placement, NULL);
}
