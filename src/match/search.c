#include "match/search.h"

#include "base/scalar.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

/* A polish starts at these shares of the coldness that the noise calls for. Hotter mends more, but
 * may melt what was right. */
static const double QUICK_START = 0.6;
static const double THOROUGH_START = 0.3;
static const double CLUSTERED_START = 0.18;
static const double END_COLDNESS = 8;
static const double POLISH_SWEEPS = 10000;
static const double MOST_POLISH_WORK = 3e9;
static const double POLISH_ROUNDS = 1;

/* Significance that needs no second search. Unrelated graphs that both have many triangles can be
 * as significant, but not with so little noise. */
static const double PLAIN_SIGNIFICANCE = 1.25;
static const double MOST_CLUSTERED_NOISE = 0.12;

bjx_error bjx_open_search(bjx_match_search *search) {
    const bjx_match_model *model = search->model;
    bjx_workspace *workspace = search->run.workspace;
    search->random = (bjx_random){search->options->seed + (model->shunned != NULL)};
    search->chain = bjx_take_chain(model, NULL, bjx_random_bits(&search->random), workspace);
    search->is_taken = BJX_TAKE(workspace, model->cols.count, bool);
    search->placement = BJX_TAKE(workspace, model->rows.count, int32_t);
    search->believed = BJX_TAKE(workspace, model->rows.count, int32_t);
    search->chances = BJX_TAKE(workspace, model->rows.count, float);
    search->score = -INFINITY;
    if (workspace->failed)
        return bjx_out_of_memory(search->run.fault);
    memset(search->believed, -1, model->rows.count * sizeof *search->believed);
    return BJX_OK;
}

static void keep_if_best(bjx_match_search *search, const char *found_by) {
    const bjx_chain *chain = &search->chain;
    if (chain->best_score <= search->score)
        return;
    search->score = chain->best_score;
    search->found_by = found_by;
    memcpy(search->placement, chain->best, search->model->rows.count * sizeof *chain->best);
    search->evidence = bjx_weigh_placement(search->model, search->placement, search->is_taken);
}

void bjx_offer(bjx_match_search *search, int32_t *placement, const char *found_by) {
    bjx_complete_placement(search->model, placement, search->is_taken);
    bjx_place_chain(&search->chain, placement);
    keep_if_best(search, found_by);
}

bool bjx_is_unbeatable(const bjx_match_search *search) {
    const bjx_match_model *model = search->model;
    bool has_similarity = model->similarity || model->sparse_similarity.offsets || model->shunned;
    return search->score > -INFINITY && ((search->evidence.is_perfect && !has_similarity) ||
                                         model->known_count == model->rows.count);
}

bool bjx_is_plainly_related(const bjx_match_search *search) {
    const bjx_match_model *model = search->model;
    const bjx_evidence *evidence = &search->evidence;
    const bjx_graph *a = model->rows.given, *b = model->cols.given;
    if (evidence->is_perfect && a->edge_count > 0 && a->edge_count == b->edge_count)
        return true;
    return evidence->significance > PLAIN_SIGNIFICANCE &&
           (!bjx_is_clustered(model) || evidence->noise < MOST_CLUSTERED_NOISE);
}

double bjx_work_of_sweeps(const bjx_match_model *model, double sweeps) {
    return sweeps * (20.0 * model->rows.count +
                     (model->is_plain ? 1 : 3) * (double)bjx_link_ends(&model->rows));
}

void bjx_report_stage(const bjx_match_search *search, const char *stage) {
    const bjx_match_options *options = search->options;
    if (options->on_progress)
        options->on_progress(options->context,
                             &(bjx_match_progress){bjx_now() - search->started, stage});
}

/* Less work is done if time is short, so that the chain still cools. */
static void anneal_chain(bjx_match_search *search, double coldness, double work) {
    double affordable = bjx_work_left(search) / 3;
    search->is_cut_short |= affordable < work;
    bjx_anneal(
        &search->chain,
        (bjx_schedule){coldness, bjx_max(END_COLDNESS, 2 * coldness), bjx_min(work, affordable)},
        search->run.stop);
}

bjx_error bjx_try_method(bjx_match_search *search, bjx_match_step method, const char *name,
                         int round, double share, double polish) {
    const bjx_match_model *model = search->model;
    bjx_workspace *workspace = search->run.workspace;
    size_t n = (size_t)model->rows.count;
    bjx_mark mark = workspace->top;
    bjx_attempt attempt = {search->options,
                           bjx_random_bits(&search->random),
                           round,
                           bjx_now() + share * bjx_work_left(search) / 1e9,
                           BJX_TAKE(workspace, n, int32_t),
                           .chances = search->chances};
    if (workspace->failed)
        return bjx_out_of_memory(search->run.fault);
    memset(attempt.placement, -1, n * sizeof *attempt.placement);
    bjx_report_stage(search, name);
    BJX_TRY(method(model, &search->run, &attempt));
    if (attempt.has_chances)
        memcpy(search->believed, attempt.placement, n * sizeof *attempt.placement);
    search->is_cut_short |= attempt.is_cut_short;
    search->is_unconverged |= attempt.is_unconverged;
    bjx_offer(search, attempt.placement, name);
    if (polish > 0 && !bjx_is_unbeatable(search) && !search->run.stop->stopped) {
        double coldness = bjx_weigh_placement(model, attempt.placement, search->is_taken).coldness;
        anneal_chain(search, QUICK_START * coldness, polish);
        keep_if_best(search, name);
    }
    bjx_rewind(workspace, mark);
    return BJX_OK;
}

void bjx_polish(bjx_match_search *search) {
    const bjx_match_model *model = search->model;
    for (int round = 0; round < POLISH_ROUNDS; round++) {
        if (bjx_is_unbeatable(search) || search->run.stop->stopped)
            return;
        bjx_report_stage(search, "annealing");
        bjx_place_chain(&search->chain, search->placement);
        bool is_clustered = bjx_is_clustered(model);
        anneal_chain(
            search, (is_clustered ? CLUSTERED_START : THOROUGH_START) * search->evidence.coldness,
            bjx_min(bjx_work_of_sweeps(model, POLISH_SWEEPS), MOST_POLISH_WORK) / POLISH_ROUNDS);
        keep_if_best(search, search->found_by);
    }
}
