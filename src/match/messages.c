/* Approximate message passing, for dense or small graphs. With A and B standardised and K the soft
 * placement times the graphs' correlation, the logits are A K B', less the echo of the last step,
 * plus a prior from short cycles. A cap on the chances keeps them from settling early, and is then
 * lifted. */
#include "base/random.h"
#include "base/scalar.h"
#include "base/status.h"
#include "linalg/linalg.h"
#include "match/methods.h"
#include "match/soft.h"

#include <math.h>
#include <string.h>

/* The correlation that is assumed. Later rounds draw one from a range, and blur the prior by up to
 * the jitter, in nats: small graphs are each solved by settings of their own. */
static const double CORRELATION = 0.7, LEAST_CORRELATION = 0.62, CORRELATION_RANGE = 0.3;
static const double JITTER = 1;

/* No chance passes this, over the root of the number of columns. Later rounds raise it at random.
 */
static const double CAP = 1.5, CAP_RANGE = 4;

/* Iterations under the cap, and those that each lift it by a factor; and how decided the rows may
 * be before each kind ends. */
static const int CAPPED_ITERATIONS = 40, LIFTING_ITERATIONS = 10;
static const double LIFT = 1.5, DECIDED_UNDER_CAP = 0.8, DECIDED = 0.99;

/* The share of the last soft placement that stays. Less is quicker, but may oscillate. */
static const float DAMPING = 0.5F;

static const int BALANCING_ROUNDS = 5;

/* Rough nanoseconds for a multiplication in a product, and for a cell. */
static const double PRODUCT_WORK = 0.015, CELL_WORK = 5;

enum {
    TRAITS = 3 /* degree, triangles and squares */
};

/* The symmetric or the antisymmetric part of a graph's strengths, with mean 0 and variance 1. */
typedef struct part {
    size_t count;
    float *cells;
    float *variances;      /* of each node's cells */
    float *traits[TRAITS]; /* standardised counts of each node's signed cycles */
} part;

typedef struct messages {
    const bjx_qap_run *run;
    bjx_soft soft;
    int part_count;
    part rows[2], cols[2];
    float *point, *earlier; /* the damped soft placement, now and a step ago */
    float *prior, *half, *logits;
    double correlation, cap;
    double response; /* how far the soft placement follows its logits, summed over its cells */
} messages;

static void standardise(float *values, size_t count) {
    double sum = 0, squares = 0;
    for (size_t k = 0; k < count; k++) {
        sum += values[k];
        squares += (double)values[k] * values[k];
    }
    double mean = sum / (double)count, variance = squares / (double)count - mean * mean;
    double scale = variance > 1e-6 * (1 + mean * mean) ? 1 / sqrt(variance) : 0;
    for (size_t k = 0; k < count; k++)
        values[k] = (float)((values[k] - mean) * scale);
}

static bool multiply(size_t rows, size_t inner, size_t cols, bjx_factor left, bjx_factor right,
                     double keep, float *out, size_t stride, bjx_stop *stop) {
    return bjx_multiply_until(
        &(bjx_product){rows, inner, cols, left, right, 1, keep, out, stride, true}, stop);
}

/* Squares leave out the walks that step back. */
static void count_cycles(part *graph, float *walks, bjx_stop *stop) {
    size_t n = graph->count;
    bjx_factor cells = {graph->cells, n, false};
    if (!multiply(n, n, n, cells, cells, 0, walks, n, stop))
        return;
    for (size_t i = 0; i < n; i++) {
        double sums[TRAITS] = {0};
        walks[i * n + i] = 0;
        for (size_t k = 0; k < n; k++) {
            double cell = graph->cells[i * n + k], walk = walks[i * n + k];
            sums[0] += cell;
            sums[1] += cell * walk;
            sums[2] += walk * walk - cell * cell * ((double)n * graph->variances[k] - cell * cell);
        }
        for (int trait = 0; trait < TRAITS; trait++)
            graph->traits[trait][i] = (float)sums[trait];
    }
    for (int trait = 0; trait < TRAITS; trait++)
        standardise(graph->traits[trait], n);
}

static void open_part(const bjx_side *side, float sign, const bjx_qap_run *run, part *graph) {
    size_t n = graph->count = (size_t)side->count;
    graph->cells = BJX_TAKE(run->workspace, n * n, float);
    graph->variances = BJX_TAKE(run->workspace, (1 + TRAITS) * n, float);
    bjx_mark mark = run->workspace->top;
    float *walks = BJX_TAKE(run->workspace, n * n, float);
    if (run->workspace->failed || bjx_stop_poll(run->stop))
        return;
    memset(graph->variances, 0, (1 + TRAITS) * n * sizeof(float));
    for (int trait = 0; trait < TRAITS; trait++)
        graph->traits[trait] = graph->variances + (size_t)(1 + trait) * n;
    memset(graph->cells, 0, n * n * sizeof(float));
    for (size_t i = 0; i < n; i++)
        for (int32_t k = side->links.offsets[i]; k < side->links.offsets[i + 1]; k++)
            graph->cells[i * n + (size_t)side->links.neighbors[k]] =
                side->out[k] + sign * side->in[k];
    double sum = 0;
    for (int32_t k = 0; k < bjx_link_ends(side); k++)
        sum += side->out[k] + sign * side->in[k];
    for (size_t i = 0; n > 1 && i < n; i++)
        graph->cells[i * n + i] = (float)(sum / (double)(n * (n - 1)));
    standardise(graph->cells, n * n);
    for (size_t i = 0; i < n; i++) {
        float squares = 0;
        for (size_t k = 0; k < n; k++)
            squares += graph->cells[i * n + k] * graph->cells[i * n + k];
        graph->variances[i] = squares / (float)n;
    }
    count_cycles(graph, walks, run->stop);
    bjx_rewind(run->workspace, mark);
}

/* A trait of k edges is correlated by the k-th power. A K B' already has some of the degrees'. */
static void fill_prior(messages *state, double jitter, bjx_random *random) {
    static const double EDGES[TRAITS] = {1, 3, 4};
    const bjx_soft *soft = &state->soft;
    for (int which = 0; which < state->part_count; which++)
        for (int trait = 0; trait < TRAITS; trait++) {
            double rho = pow(state->correlation, EDGES[trait]);
            double weight = rho / (1 - rho * rho) - (trait == 0 ? rho : 0);
            const float *of_cols = state->cols[which].traits[trait];
            for (size_t row = 0;
                 row < soft->rows && !bjx_stop_after(state->run->stop, (int64_t)soft->cols);
                 row++) {
                float factor = (float)weight * state->rows[which].traits[trait][row];
                for (size_t col = 0; col < soft->cols; col++)
                    state->prior[row * soft->stride + col] += factor * of_cols[col];
            }
        }
    for (size_t k = 0; jitter > 0 && k < soft->rows * soft->stride; k++)
        state->prior[k] += (float)(jitter * (2 * bjx_random_unit(random) - 1));
}

static bjx_error open_messages(messages *state, const bjx_match_model *model) {
    const bjx_qap_run *run = state->run;
    const bjx_soft *soft = &state->soft;
    BJX_TRY(bjx_linalg_open(run->fault));
    for (int which = 0; which < state->part_count; which++) {
        open_part(&model->rows, which ? -1 : 1, run, &state->rows[which]);
        open_part(&model->cols, which ? -1 : 1, run, &state->cols[which]);
    }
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

static void find_logits(messages *state) {
    const bjx_soft *soft = &state->soft;
    size_t n = soft->rows, m = soft->cols, stride = soft->stride;
    for (int which = 0; which < state->part_count; which++) {
        multiply(n, n, m, (bjx_factor){state->rows[which].cells, n, false},
                 (bjx_factor){state->point, stride, false}, 0, state->half, stride,
                 state->run->stop);
        multiply(n, m, m, (bjx_factor){state->half, stride, false},
                 (bjx_factor){state->cols[which].cells, m, true}, which, state->logits, stride,
                 state->run->stop);
        if (state->run->stop->stopped)
            return;
        for (size_t row = 0; row < n; row++) {
            float echo =
                (float)(state->correlation * state->response * state->rows[which].variances[row]);
            const float *variances = state->cols[which].variances,
                        *earlier = state->earlier + row * stride;
            for (size_t col = 0; col < m; col++)
                state->logits[row * stride + col] -= echo * variances[col] * earlier[col];
        }
    }
    float correlation = (float)state->correlation;
    for (size_t k = 0; k < n * stride; k++)
        state->logits[k] = correlation * state->logits[k] + state->prior[k];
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
    double n = model->rows.count, m = model->cols.count, parts = 1 + model->is_directed;
    double step = n * m * (parts * (n + m) * PRODUCT_WORK + CELL_WORK);
    return (bjx_demand){(CAPPED_ITERATIONS + LIFTING_ITERATIONS) * step +
                            parts * m * m * m * PRODUCT_WORK,
                        sizeof(float) * (6 * n * m + parts * (n * n + m * m) + m * m)};
}

bjx_error bjx_pass_messages(const bjx_match_model *model, const bjx_qap_run *run,
                            bjx_attempt *attempt) {
    bjx_random random = {attempt->seed};
    messages state = {run,
                      bjx_take_soft(model, run),
                      1 + model->is_directed,
                      .correlation = CORRELATION,
                      .cap = CAP / sqrt(model->cols.count),
                      .response = model->rows.count};
    if (attempt->round > 0) {
        state.correlation = LEAST_CORRELATION + CORRELATION_RANGE * bjx_random_unit(&random);
        state.cap *= pow(CAP_RANGE, bjx_random_unit(&random));
    }
    BJX_TRY(open_messages(&state, model));
    if (bjx_must_wind_up(run, attempt))
        return BJX_OK;
    fill_prior(&state, attempt->round ? JITTER : 0, &random);
    for (int step = 0; step < CAPPED_ITERATIONS && !bjx_must_wind_up(run, attempt); step++)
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
