/* Approximate message passing, for dense or small graphs. With A and B one layer of each graph, and
 * K the soft placement times their correlation, the logits are the sum over the layers of A K B',
 * less the echo of the last step. A cap on the chances keeps them from settling early, and is then
 * lifted. */
#include "base/random.h"
#include "base/scalar.h"
#include "base/status.h"
#include "linalg/linalg.h"
#include "match/layers.h"
#include "match/methods.h"
#include "match/soft.h"

#include <math.h>
#include <string.h>

/* The correlation that is assumed. Later rounds draw one from a range, and blur the prior by up to
 * the jitter, in nats: small graphs are each solved by settings of their own. Past this many nodes,
 * too high a correlation always fails, so the range narrows. */
static const double CORRELATION = 0.7, LEAST_CORRELATION = 0.62, CORRELATION_RANGE = 0.3;
static const double JITTER = 1, MOST_NODES_FOR_RANGE = 150;

/* The longest cycles that carry messages, by round. Each kind costs two more products. */
static const int MOST_EDGES[] = {3, 4, 1};

/* No chance passes this, over the root of the number of columns. Later rounds stray by a factor. */
static const double CAP = 1.5, CAP_SPREAD = 4;

/* Iterations under the cap, and those that each lift it by a factor; and how decided the rows may
 * be before each kind ends. */
static const int CAPPED_ITERATIONS = 40, LIFTING_ITERATIONS = 10;
static const double LIFT = 1.5, DECIDED_UNDER_CAP = 0.8, DECIDED = 0.99;

/* The second round is patient: it assumes less, and so needs longer, but solves noisier graphs. */
static const double PATIENT_CORRELATION = 0.64;
static const int PATIENT_ITERATIONS = 120;

/* The share of the last soft placement that stays. Less is quicker, but may oscillate. */
static const float DAMPING = 0.5F;

/* Dense logits swing far from one iteration to the next, so they need more than sparse ones. */
static const int BALANCING_ROUNDS = 5;

/* Rough nanoseconds for a multiplication in a product, and for a cell. */
static const double PRODUCT_WORK = 0.015, CELL_WORK = 5;

typedef struct messages {
    const bjx_qap_run *run;
    bjx_soft soft;
    int layer_count;
    int most_edges; /* layers of longer cycles than this give only a prior */
    bjx_layer rows[BJX_LAYER_KINDS], cols[BJX_LAYER_KINDS];
    float *point, *earlier; /* the damped soft placement, now and a step ago */
    float *prior, *half, *logits;
    double correlation, cap;
    double response; /* how far the soft placement follows its logits, summed over its cells */
} messages;

/* The weight of a layer's A K B' in the logits. */
static double weight_of(const messages *state, int kind) {
    int edges = bjx_edges_of_layer(kind);
    return edges <= state->most_edges ? pow(state->correlation, edges) : 0;
}

/* The likelihood of the nodes' sums, less the part that a flat K brings anyway. */
static void fill_prior(messages *state, double jitter, bjx_random *random) {
    const bjx_soft *soft = &state->soft;
    for (int kind = 0; kind < state->layer_count; kind++) {
        const bjx_layer *rows = &state->rows[kind], *cols = &state->cols[kind];
        double rho = pow(state->correlation, bjx_edges_of_layer(kind));
        double weight = rho / (1 - rho * rho) -
                        weight_of(state, kind) * bjx_min(rows->spread * cols->spread, 2);
        for (size_t row = 0;
             row < soft->rows && !bjx_stop_after(state->run->stop, (int64_t)soft->cols); row++) {
            float factor = (float)weight * rows->sums[row];
            for (size_t col = 0; col < soft->cols; col++)
                state->prior[row * soft->stride + col] += factor * cols->sums[col];
        }
    }
    for (size_t k = 0; jitter > 0 && k < soft->rows * soft->stride; k++)
        state->prior[k] += (float)(jitter * (2 * bjx_random_unit(random) - 1));
}

static bjx_error open_messages(messages *state, const bjx_match_model *model) {
    const bjx_qap_run *run = state->run;
    const bjx_soft *soft = &state->soft;
    BJX_TRY(bjx_linalg_open(run->fault));
    bjx_take_layers(&model->rows, state->layer_count, run, state->rows);
    bjx_take_layers(&model->cols, state->layer_count, run, state->cols);
    float **matrices[] = {&state->point, &state->earlier, &state->prior, &state->half,
                          &state->logits};
    for (size_t k = 0; k < sizeof matrices / sizeof *matrices; k++)
        *matrices[k] = bjx_take_rows(soft, soft->rows, run);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    if (!run->stop->stopped)
        memcpy(state->point, soft->chances, soft->rows * soft->stride * sizeof(float));
    return BJX_OK;
}

static void add_layer(messages *state, const bjx_layer *rows, const bjx_layer *cols,
                      double weight) {
    bjx_stop *stop = state->run->stop;
    size_t n = state->soft.rows, m = state->soft.cols, stride = state->soft.stride;
    bjx_multiply_until(&(bjx_product){n,
                                      n,
                                      m,
                                      {rows->cells, n, false},
                                      {state->point, stride, false},
                                      1,
                                      0,
                                      state->half,
                                      stride,
                                      true},
                       stop);
    bjx_multiply_until(&(bjx_product){n,
                                      m,
                                      m,
                                      {state->half, stride, false},
                                      {cols->cells, m, true},
                                      weight,
                                      1,
                                      state->logits,
                                      stride,
                                      true},
                       stop);
    for (size_t row = 0; row < n && !bjx_stop_after(stop, (int64_t)m); row++) {
        float echo = (float)(weight * weight * state->response) * rows->variances[row];
        for (size_t col = 0; col < m; col++)
            state->logits[row * stride + col] -=
                echo * cols->variances[col] * state->earlier[row * stride + col];
    }
}

static void find_logits(messages *state) {
    memcpy(state->logits, state->prior, state->soft.rows * state->soft.stride * sizeof(float));
    for (int kind = 0; kind < state->layer_count; kind++)
        if (weight_of(state, kind) > 0)
            add_layer(state, &state->rows[kind], &state->cols[kind], weight_of(state, kind));
}

/* The cap's own scaling must not pass into the prices. */
static void apply_cap(const messages *state) {
    bjx_soft capped = state->soft;
    capped.prices = memset(state->half, 0, capped.stride * sizeof(float));
    for (size_t row = 0; row < capped.rows; row++)
        if (capped.model->known_col[row] < 0)
            capped.loops->cap(bjx_soft_row(&capped, row), (float)state->cap, capped.stride);
    bjx_balance(&capped, BALANCING_ROUNDS, state->run->stop);
}

/* Returns how decided the rows were before the cap. */
static double iterate(messages *state) {
    bjx_soft *soft = &state->soft;
    bjx_stop *stop = state->run->stop;
    size_t stride = soft->stride;
    find_logits(state);
    for (size_t row = 0; row < soft->rows && !bjx_stop_after(stop, (int64_t)stride); row++)
        bjx_set_soft_row(soft, row, state->logits + row * stride, BJX_AFFINITY_NATS);
    bjx_balance(soft, BALANCING_ROUNDS, stop);
    if (stop->stopped)
        return 0;
    double decidedness = bjx_decidedness(soft);
    apply_cap(state);
    state->response = 0;
    for (size_t row = 0; row < soft->rows && !bjx_stop_after(stop, (int64_t)stride); row++) {
        float *point = state->point + row * stride, *earlier = state->earlier + row * stride;
        const float *chances = bjx_soft_row(soft, row);
        for (size_t col = 0; col < stride; col++) {
            earlier[col] = DAMPING * earlier[col] + (1 - DAMPING) * point[col];
            point[col] = DAMPING * point[col] + (1 - DAMPING) * chances[col];
        }
        state->response += soft->loops->room_under(chances, (float)state->cap, stride);
    }
    return decidedness;
}

bjx_demand bjx_demand_of_messages(const bjx_match_model *model) {
    double n = model->rows.count, m = model->cols.count, layers = bjx_layer_count(model);
    double step = n * m * ((layers - 1) * (n + m) * PRODUCT_WORK + CELL_WORK);
    return (bjx_demand){(CAPPED_ITERATIONS + LIFTING_ITERATIONS) * step +
                            4 * m * m * m * PRODUCT_WORK,
                        sizeof(float) * (6 * n * m + layers * (n * n + m * m))};
}

bjx_error bjx_pass_messages(const bjx_match_model *model, const bjx_qap_run *run,
                            bjx_attempt *attempt) {
    bjx_random random = {attempt->seed};
    messages state = {run,
                      bjx_take_soft(model, run),
                      bjx_layer_count(model),
                      MOST_EDGES[attempt->round % 3],
                      .correlation = CORRELATION,
                      .cap = CAP / sqrt(model->cols.count),
                      .response = model->rows.count};
    int capped_iterations = attempt->round == 1 ? PATIENT_ITERATIONS : CAPPED_ITERATIONS;
    if (attempt->round == 1)
        state.correlation = PATIENT_CORRELATION;
    if (attempt->round > 1) {
        double range = CORRELATION_RANGE * bjx_min(MOST_NODES_FOR_RANGE / model->cols.count, 1);
        state.correlation = LEAST_CORRELATION + range * bjx_random_unit(&random);
        state.cap *= pow(CAP_SPREAD, 2 * bjx_random_unit(&random) - 1);
    }
    BJX_TRY(open_messages(&state, model));
    if (bjx_must_wind_up(run, attempt))
        return BJX_OK;
    fill_prior(&state, attempt->round > 1 ? JITTER : 0, &random);
    for (int step = 0; step < capped_iterations && !bjx_must_wind_up(run, attempt); step++)
        if (iterate(&state) > DECIDED_UNDER_CAP)
            break;
    for (int step = 0; step < LIFTING_ITERATIONS && !bjx_must_wind_up(run, attempt); step++) {
        state.cap *= LIFT;
        state.response = 0;
        if (iterate(&state) > DECIDED)
            break;
    }
    return bjx_round_soft(&state.soft, run, attempt->placement, NULL);
}
