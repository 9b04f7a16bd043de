#include "match/soft.h"

#include "base/scalar.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

/* A logit that rules a pair out, and that sums can still hold. */
static const float NEVER = -1e30F;

/* The most that one round may raise a column, lest it leap from nothing. */
static const double LARGEST_SCALE = 1e4;

float *bjx_take_rows(const bjx_soft *soft, size_t rows, const bjx_qap_run *run) {
    float *memory = BJX_TAKE(run->workspace, rows * soft->stride, float);
    for (size_t row = 0; memory && row < rows && !bjx_stop_after(run->stop, (int64_t)soft->stride);
         row++)
        memset(memory + row * soft->stride, 0, soft->stride * sizeof *memory);
    return memory;
}

bjx_soft bjx_take_soft(const bjx_match_model *model, const bjx_qap_run *run) {
    bjx_soft soft = {model, BJX_SIMD_SELECT(bjx_match_loops), (size_t)model->rows.count,
                     (size_t)model->cols.count,
                     .stride = bjx_round_up(model->cols.count, BJX_STRIP)};
    soft.chances = bjx_take_rows(&soft, soft.rows + 1, run);
    soft.prices = bjx_take_rows(&soft, 1, run);
    soft.scales = bjx_take_rows(&soft, 1, run);
    soft.sums = bjx_take_rows(&soft, 1, run);
    for (size_t row = 0;
         soft.chances && row <= soft.rows && !bjx_stop_after(run->stop, (int64_t)soft.cols); row++)
        for (size_t col = 0; col < soft.cols; col++)
            bjx_soft_row(&soft, row)[col] = 1 / (float)soft.cols;
    return soft;
}

static int32_t column_at(const bjx_soft *soft, size_t place) {
    return soft->order ? soft->order[place] : (int32_t)place;
}

void bjx_set_soft_row(const bjx_soft *soft, size_t row, float *logits, float coldness) {
    const bjx_match_model *model = soft->model;
    for (size_t k = 0; model->has_affinity && k < soft->cols; k++)
        logits[k] += coldness * bjx_affinity(model, (int32_t)row, column_at(soft, k));
    for (size_t k = 0; model->known_count && k < soft->cols; k++)
        logits[k] = bjx_is_allowed(model, (int32_t)row, column_at(soft, k)) ? logits[k] : NEVER;
    for (size_t k = soft->cols; k < soft->stride; k++)
        logits[k] = NEVER;
    soft->loops->exponentiate(logits, soft->prices, soft->stride, bjx_soft_row(soft, row));
}

void bjx_balance(bjx_soft *soft, int rounds, bjx_stop *stop) {
    size_t spare = soft->cols - soft->rows, lines = soft->rows + (spare > 0);
    for (int round = 0; round <= rounds; round++) {
        if (bjx_stop_after(stop, (int64_t)(lines * soft->stride / 4)))
            return;
        for (size_t col = 0; col < soft->cols; col++) {
            soft->scales[col] = round ? (float)bjx_min(1 / soft->sums[col], LARGEST_SCALE) : 1;
            soft->prices[col] += round ? logf(soft->scales[col]) : 0;
        }
        memset(soft->sums, 0, soft->stride * sizeof *soft->sums);
        for (size_t row = 0; row < lines; row++)
            soft->loops->rescale(bjx_soft_row(soft, row), soft->scales,
                                 row < soft->rows ? 1 : (float)spare, soft->stride, soft->sums);
    }
}

static size_t likeliest_column(const bjx_soft *soft, size_t row) {
    const float *chances = bjx_soft_row(soft, row);
    size_t best = 0;
    float top = chances[0];
    for (size_t col = 1; col < soft->cols; col++)
        if (__builtin_expect(chances[col] > top, 0)) {
            best = col;
            top = chances[col];
        }
    return best;
}

double bjx_decidedness(const bjx_soft *soft) {
    double sum = 0;
    for (size_t row = 0; row < soft->rows; row++)
        sum += bjx_soft_row(soft, row)[likeliest_column(soft, row)];
    return sum / (double)soft->rows;
}

bjx_error bjx_round_scores(const bjx_matrix *scores, const bjx_qap_run *run, int32_t *placement) {
    bjx_mark mark = run->workspace->top;
    bjx_assignment answer = {.rows = BJX_TAKE(run->workspace, scores->rows, int64_t),
                             .cols = BJX_TAKE(run->workspace, scores->rows, int64_t)};
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    bjx_assign_options options = {.maximize = true,
                                  .has_cost_limit = scores->offsets != NULL,
                                  .control = bjx_control_within(run->stop)};
    bjx_error error = bjx_assign(scores, &options, run->workspace, &answer);
    if (error != BJX_OK)
        *run->fault = answer.fault;
    memset(placement, -1, scores->rows * sizeof *placement);
    for (size_t k = 0; error == BJX_OK && k < answer.pair_count; k++)
        placement[answer.rows[k]] = (int32_t)answer.cols[k];
    bjx_rewind(run->workspace, mark);
    return error;
}

bjx_error bjx_round_soft(const bjx_soft *soft, const bjx_qap_run *run, int32_t *placement,
                         float *chances) {
    /* Adding 1 rounds off the least chances, which would call for wide arithmetic. */
    for (size_t row = 0; row < soft->rows && !bjx_stop_after(run->stop, (int64_t)soft->cols); row++)
        for (size_t k = row * soft->stride; k < (row + 1) * soft->stride; k++)
            soft->chances[k] = (soft->chances[k] + 1) - 1;
    memset(placement, -1, soft->rows * sizeof *placement);
    bjx_matrix scores = {soft->chances, BJX_FLOAT32, soft->rows, soft->cols,
                         .stride = soft->stride};
    if (!run->stop->stopped)
        BJX_TRY(bjx_round_scores(&scores, run, placement));
    for (size_t row = 0; row < soft->rows; row++) {
        size_t place = placement[row] < 0 ? likeliest_column(soft, row) : (size_t)placement[row];
        placement[row] = column_at(soft, place);
        if (chances)
            chances[row] = bjx_soft_row(soft, row)[place];
    }
    return BJX_OK;
}
