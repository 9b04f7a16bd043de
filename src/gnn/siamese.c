#include "gnn/siamese.h"

#include <math.h>

/* More sweeps balance sharp scores better, and cost a tenth of a round each. */
enum {
    SINKHORN_SWEEPS = 3
};

/* Scratch for a product with an operator on each side. */
typedef struct carrier {
    bjx_signal half;    /* nodes of a x nodes of b */
    bjx_signal turned;  /* b x a */
    bjx_signal carried; /* b x a */
    bjx_signal sum;     /* b x a */
    float edge_unit;
} carrier;

static carrier take_carrier(const bjx_pass *pass, const bjx_siamese *pair) {
    size_t in_a = pair->a.family.node_count, in_b = pair->b.family.node_count;
    double entries =
        (double)bjx_entry_count(&pair->a.family) * (double)bjx_entry_count(&pair->b.family);
    carrier made = {.edge_unit =
                        (float)(BJX_SCORE_PER_EDGE * sqrt(entries / (double)(in_a * in_b)))};
    made.half = bjx_take_zeros(pass->workspace, in_a, in_b);
    made.turned = bjx_take_zeros(pass->workspace, in_b, in_a);
    if (pass->model->shape.rounds) {
        made.carried = bjx_take_signal(pass->workspace, in_b, in_a);
        made.sum = bjx_take_signal(pass->workspace, in_b, in_a);
    }
    return made;
}

static void add_signal(bjx_signal to, float scale, bjx_signal signal) {
    BJX_PRODUCTS->add_scaled(to.values, scale, signal.values, bjx_signal_size(to));
}

static float dot_signals(bjx_signal x, bjx_signal y) {
    return BJX_PRODUCTS->dot(x.values, y.values, bjx_signal_size(x));
}

/* Sets `with->half` to the sum of weight * M_a * in * M_b over the operators on the edges. In
 * training, `weight_slopes` gains each term's product with `turned_chances`. */
static bool carry(const bjx_pass *pass, const bjx_siamese *pair, const carrier *with, bjx_signal in,
                  const float *weights, bjx_signal turned_chances, float *weight_slopes) {
    bjx_clear_signal(with->sum);
    for (size_t k = 0, term = BJX_OF_OPERATORS; k < pair->a.family.count; k++) {
        if (!pair->a.family.operators[k].unscaled)
            continue;
        if (!bjx_apply(&pair->a.family.operators[k], with->half, in, 0, pass->stop))
            return false;
        bjx_transpose_signal(with->turned, with->half);
        if (!bjx_apply(&pair->b.family.operators[k], with->carried, with->turned, 0, pass->stop))
            return false;
        add_signal(with->sum, weights[term] * with->edge_unit, with->carried);
        if (weight_slopes)
            weight_slopes[term] += with->edge_unit * dot_signals(with->carried, turned_chances);
        term++;
    }
    bjx_clear_signal(with->half);
    bjx_transpose_signal(with->half, with->sum);
    return true;
}

static bjx_round_trace take_round(const bjx_pass *pass, size_t rows, size_t cols) {
    int sweeps = pass->model->shape.preset == BJX_PRESET_POSTER ? 0 : SINKHORN_SWEEPS;
    bjx_round_trace made = {.scores = bjx_take_signal(pass->workspace, rows, cols)};
    made.balance.sweeps = sweeps;
    made.balance.chances = bjx_take_signal(pass->workspace, rows, cols);
    made.balance.peaks = BJX_TAKE(pass->workspace, rows, float);
    made.balance.row_sums = bjx_take_signal(pass->workspace, (size_t)sweeps + 1, rows);
    made.balance.col_sums = bjx_take_signal(pass->workspace, (size_t)sweeps, cols);
    return made;
}

static void finish_round(bjx_siamese *pair, int round) {
    const bjx_round_trace *trace = &pair->rounds[round];
    bjx_signal informed = trace->scores;
    if (pair->prior.values) {
        informed = trace->balance.chances;
        memcpy(informed.values, trace->scores.values, bjx_signal_size(informed) * sizeof(float));
        add_signal(informed, 1, pair->prior);
    }
    BJX_BALANCING->forward(&trace->balance, informed);
    pair->scores = trace->scores;
    pair->chances = trace->balance.chances;
}

bool bjx_embed_pair(const bjx_pass *pass, const bjx_graph *a, const bjx_graph *b,
                    bjx_siamese *pair) {
    *pair = (bjx_siamese){0};
    return bjx_open_family(pass, a, &pair->a.family) && bjx_run_layers(pass, &pair->a) &&
           bjx_open_family(pass, b, &pair->b.family) && bjx_run_layers(pass, &pair->b);
}

static bool run_round(const bjx_pass *pass, bjx_siamese *pair, const carrier *with, int round) {
    const float *weights =
        bjx_signal_row(bjx_head_in(pass->model, pass->model->weights), round - 1);
    if (!carry(pass, pair, with, pair->chances, weights, (bjx_signal){0}, NULL))
        return false;
    add_signal(with->half, weights[BJX_OF_FIRST_SCORES], pair->rounds[0].scores);
    add_signal(with->half, weights[BJX_OF_LAST_SCORES], pair->scores);
    memcpy(pair->rounds[round].scores.values, with->half.values,
           bjx_signal_size(with->half) * sizeof(float));
    finish_round(pair, round);
    return true;
}

bool bjx_score_pair(const bjx_pass *pass, bjx_siamese *pair) {
    size_t rows = pair->a.nodes.rows, cols = pair->b.nodes.rows;
    int rounds = pass->model->shape.rounds;
    pair->rounds = BJX_TAKE(pass->workspace, rounds + 1, bjx_round_trace);
    for (int round = 0; !pass->workspace->failed && round <= rounds; round++)
        pair->rounds[round] =
            round < 2 || pass->gradient ? take_round(pass, rows, cols) : pair->rounds[1];
    bjx_signal turned_b = bjx_take_zeros(pass->workspace, pair->b.nodes.cols, cols);
    carrier with = rounds ? take_carrier(pass, pair) : (carrier){0};
    if (pass->workspace->failed)
        return false;
    bjx_transpose_signal(turned_b, pair->b.nodes);
    if (!bjx_multiply_signals(pair->rounds[0].scores, pair->a.nodes, turned_b, 0, pass->stop))
        return false;
    finish_round(pair, 0);
    bool is_going = true;
    for (int round = 1; is_going && round <= rounds; round++)
        is_going = run_round(pass, pair, &with, round);
    if (pair->prior.values)
        add_signal(pair->scores, 1, pair->prior);
    return is_going;
}

/* Adds the slope of this round's loss by the logarithms of its chances, and returns that loss. */
static double add_loss(const bjx_round_trace *trace, const int64_t *truth, float weight,
                       bjx_signal slope) {
    const bjx_balance *balance = &trace->balance;
    double loss = 0;
    for (size_t row = 0; row < slope.rows; row++) {
        if (truth[row] < 0)
            continue;
        double divisor = bjx_signal_row(balance->row_sums, balance->sweeps)[row];
        for (int sweep = 0; sweep < balance->sweeps; sweep++)
            divisor *= (double)bjx_signal_row(balance->row_sums, sweep)[row] *
                       bjx_signal_row(balance->col_sums, sweep)[truth[row]];
        loss += balance->peaks[row] - bjx_signal_row(trace->scores, row)[truth[row]] + log(divisor);
        bjx_signal_row(slope, row)[truth[row]] -= weight;
    }
    return loss * weight;
}

/* Slopes of the loss, as the rounds are undone from the last. */
typedef struct undoing {
    carrier with;
    bjx_signal by_scores; /* of the round being undone */
    bjx_signal by_later;  /* what its scores gave the next round directly */
    bjx_signal by_first;  /* what the first scores gave all later rounds directly */
    bjx_signal turned_chances;
} undoing;

/* Leaves in `by_scores` the slope by the logarithms of the chances of the round before. */
static bool undo_round(const bjx_pass *pass, const bjx_siamese *pair, int round, undoing *self) {
    const float *weights =
        bjx_signal_row(bjx_head_in(pass->model, pass->model->weights), round - 1);
    float *slopes = bjx_signal_row(bjx_head_in(pass->model, pass->gradient), round - 1);
    const bjx_round_trace *before = &pair->rounds[round - 1];
    slopes[BJX_OF_FIRST_SCORES] += dot_signals(self->by_scores, pair->rounds[0].scores);
    slopes[BJX_OF_LAST_SCORES] += dot_signals(self->by_scores, before->scores);
    add_signal(self->by_first, weights[BJX_OF_FIRST_SCORES], self->by_scores);
    bjx_clear_signal(self->by_later);
    add_signal(self->by_later, weights[BJX_OF_LAST_SCORES], self->by_scores);
    bjx_transpose_signal(self->turned_chances, before->balance.chances);
    if (!carry(pass, pair, &self->with, self->by_scores, weights, self->turned_chances, slopes))
        return false;
    for (size_t k = 0; k < bjx_signal_size(self->by_scores); k++)
        self->by_scores.values[k] = self->with.half.values[k] * before->balance.chances.values[k];
    return true;
}

static bool undo_embeddings(const bjx_pass *pass, const bjx_siamese *pair, bjx_signal by_scores) {
    bjx_signal by_a = bjx_take_signal(pass->workspace, by_scores.rows, pair->a.nodes.cols);
    bjx_signal by_b = bjx_take_signal(pass->workspace, by_scores.cols, pair->b.nodes.cols);
    return !pass->workspace->failed &&
           bjx_multiply_signals(by_a, by_scores, pair->b.nodes, 0, pass->stop) &&
           bjx_multiply_signals(by_b, by_scores, pair->a.nodes, BJX_LEFT_TRANSPOSED, pass->stop) &&
           bjx_run_layers_back(pass, &pair->b, by_b) && bjx_run_layers_back(pass, &pair->a, by_a);
}

bool bjx_learn_from_pair(const bjx_pass *pass, bjx_siamese *pair, const int64_t *truth,
                         double *loss) {
    size_t in_a = pair->scores.rows, in_b = pair->scores.cols, known = 0;
    int rounds = pass->model->shape.rounds;
    undoing self = {.with = take_carrier(pass, pair)};
    self.by_scores = bjx_take_zeros(pass->workspace, in_a, in_b);
    self.by_later = bjx_take_zeros(pass->workspace, in_a, in_b);
    self.by_first = bjx_take_zeros(pass->workspace, in_a, in_b);
    self.turned_chances = bjx_take_zeros(pass->workspace, in_b, in_a);
    if (pass->workspace->failed)
        return false;
    for (size_t row = 0; row < in_a; row++)
        known += truth[row] >= 0;
    *loss = 0;
    for (int round = rounds; round >= 0; round--) {
        const bjx_round_trace *trace = &pair->rounds[round];
        *loss += add_loss(trace, truth, 1 / (float)(known * (rounds + 1)), self.by_scores);
        BJX_BALANCING->back(&trace->balance, self.by_scores);
        add_signal(self.by_scores, 1, self.by_later);
        if (round > 0 && !undo_round(pass, pair, round, &self))
            return false;
    }
    add_signal(self.by_scores, 1, self.by_first);
    return undo_embeddings(pass, pair, self.by_scores);
}
