/* The siamese graph neural network, as a method. */
#include "base/status.h"
#include "gnn/partners.h"
#include "match/methods.h"

/* The score of a pair that the known ones rule out. */
static const float RULED_OUT = -1e5F;

static bool add_prior(const bjx_match_model *model, const bjx_pass *pass, bjx_siamese *pair) {
    if (!model->known_count && !model->has_affinity)
        return true;
    pair->prior =
        bjx_take_zeros(pass->workspace, (size_t)model->rows.count, (size_t)model->cols.count);
    for (int32_t row = 0; pair->prior.values && row < model->rows.count; row++)
        for (int32_t col = 0; col < model->cols.count; col++)
            bjx_signal_row(pair->prior, (size_t)row)[col] =
                bjx_is_allowed(model, row, col)
                    ? (float)BJX_SCORE_PER_EDGE * bjx_affinity(model, row, col)
                    : RULED_OUT;
    return pair->prior.values != NULL;
}

/* All that there is time for after a stop. */
static void take_likeliest(bjx_signal chances, int32_t *placement) {
    for (size_t row = 0; row < chances.rows; row++) {
        const float *values = bjx_signal_row(chances, row);
        placement[row] = 0;
        for (int32_t col = 1; col < (int32_t)chances.cols; col++)
            placement[row] = values[col] > values[placement[row]] ? col : placement[row];
    }
}

static bjx_error follow_network(const bjx_match_model *model, const bjx_pass *pass,
                                bjx_attempt *attempt, bjx_fault *fault) {
    size_t rows = (size_t)model->rows.count;
    BJX_TRY(bjx_check_node_count(pass->model, (size_t)model->cols.count, fault));
    bool is_scored = model->cols.count <= BJX_ROUNDS_MAX_NODES;
    if (!is_scored && (model->similarity || model->sparse_similarity.edge_count))
        return bjx_invalid(fault,
                           "gnn takes a similarity for up to %d nodes; use the default method",
                           BJX_ROUNDS_MAX_NODES);
    int64_t *mapping = BJX_TAKE(pass->workspace, rows, int64_t);
    bjx_siamese pair = {0};
    bool is_ready = mapping && bjx_embed_pair(pass, model->rows.given, model->cols.given, &pair) &&
                    (!is_scored || (add_prior(model, pass, &pair) && bjx_score_pair(pass, &pair)));
    BJX_TRY(bjx_pass_error(pass, fault));
    if (is_ready)
        BJX_TRY(bjx_choose_partners(pass, &pair, mapping, fault));
    for (size_t row = 0; is_ready && row < rows; row++)
        attempt->placement[row] = (int32_t)mapping[row];
    attempt->is_cut_short = pass->stop->stopped;
    if (attempt->is_cut_short && pair.chances.values)
        take_likeliest(pair.chances, attempt->placement);
    return BJX_OK;
}

bjx_error bjx_match_gnn(const bjx_match_model *model, const bjx_qap_run *run,
                        bjx_attempt *attempt) {
    bjx_pass pass = {
        .model = attempt->options->model, .workspace = run->workspace, .stop = run->stop};
    bjx_model *owned = NULL;
    bjx_error error = bjx_model_for_task(BJX_TASK_MATCH, &pass.model, &owned, run->fault);
    if (error == BJX_OK)
        error = follow_network(model, &pass, attempt, run->fault);
    bjx_model_free(owned);
    return error;
}
