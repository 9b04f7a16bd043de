#include "match/search.h"

#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

/* Annealing starts at these shares of the coldness that the noise calls for. Hotter mends more, but
 * may melt what was right; triangles hold pairs together. */
static const double QUICK_START = 0.55;
static const double THAWING_SHARE = 0.42;
static const double CLUSTERED_THAWING_SHARE = 0.19;
static const double LAST_COLDNESS = 8;

/* A round of polishing anneals two chains, the second this much hotter. Rounds end after a few in a
 * row have gained nothing; clusters are worth more tries, as only chance moves them. */
enum {
    POLISHING_CHAINS = 2
};
static const double POLISH_SWEEPS = 1500;
static const double HOTTER = 0.75;
static const int MOST_POLISH_ROUNDS = 16, HOPELESS_POLISH_ROUNDS = 2;
static const double HOPELESS_SIGNIFICANCE = 0.85;
static const int IDLE_ROUNDS = 1;
static const int CLUSTERED_IDLE_ROUNDS = 6;
static const double MOST_POLISH_WORK = 3e9;
static const double LEAST_GAIN = 0.5;

/* Of the time that is left, and in rough nanoseconds, for one job of annealing. */
static const double ANNEALING_SHARE = 0.15, MOST_ANNEALING_WORK = 1.5e9;

/* Significance that needs no second search; and that at which annealing has little to decide, and
 * gets this share of its sweeps. */
static const double PLAIN_SIGNIFICANCE = 1.2;
static const double CLEAR_SIGNIFICANCE = 2, CLEAR_SHARE = 0.15;

/* Unrelated graphs that both have many triangles can be significant, but not with so little noise.
 */
static const double MOST_CLUSTERED_NOISE = 0.12;

/* Of the best score beyond chance: a difference that two runs of one method may well show, and one
 * that shows a chain to have been too hot. */
static const double NEAR_SHARE = 0.015, MELTED_SHARE = 0.03;

bjx_error bjx_open_search(bjx_match_search *search) {
    const bjx_match_model *model = search->model;
    bjx_workspace *workspace = search->run.workspace;
    size_t n = (size_t)model->rows.count;
    search->random = (bjx_random){search->options->seed + (model->shunned != NULL)};
    search->chain = bjx_take_chain(model, NULL, bjx_random_bits(&search->random), workspace);
    search->is_taken = BJX_TAKE(workspace, model->cols.count, bool);
    search->placement = BJX_TAKE(workspace, n, int32_t);
    search->peers = BJX_TAKE(workspace, BJX_PEERS * n, int32_t);
    search->believed = BJX_TAKE(workspace, n, int32_t);
    search->chances = BJX_TAKE(workspace, n, float);
    if (workspace->failed)
        return bjx_out_of_memory(search->run.fault);
    search->score = -INFINITY;
    for (int k = 0; k < BJX_PEERS; k++)
        search->peer_scores[k] = -INFINITY;
    memset(search->placement, -1, n * sizeof *search->placement);
    memset(search->believed, -1, n * sizeof *search->believed);
    return BJX_OK;
}

static void keep_if_best(bjx_match_search *search, const bjx_chain *chain, const char *found_by) {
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
    keep_if_best(search, &search->chain, found_by);
}

bool bjx_is_unbeatable(const bjx_match_search *search) {
    const bjx_match_model *model = search->model;
    bool has_similarity = bjx_has_similarity(model) || model->shunned;
    return search->score > -INFINITY && ((search->evidence.is_perfect && !has_similarity) ||
                                         model->known_count == model->rows.count);
}

static bool is_significant(const bjx_match_search *search, double least) {
    const bjx_evidence *evidence = &search->evidence;
    const bjx_graph *a = search->model->rows.given, *b = search->model->cols.given;
    if (evidence->is_perfect && a->edge_count > 0 && a->edge_count == b->edge_count)
        return true;
    return evidence->significance > least &&
           (!bjx_is_clustered(search->model) || evidence->noise < MOST_CLUSTERED_NOISE);
}

bool bjx_seems_related(const bjx_match_search *search) {
    return is_significant(search, 1);
}

bool bjx_is_plainly_related(const bjx_match_search *search) {
    return is_significant(search, PLAIN_SIGNIFICANCE);
}

bool bjx_is_near_best(const bjx_match_search *search, double score) {
    return fabs(score - search->score) <=
           NEAR_SHARE * (search->score - search->evidence.chance_score);
}

bool bjx_has_melted(const bjx_match_search *search, double score) {
    return search->score - score >
           MELTED_SHARE * (search->score - search->evidence.chance_score) + 2;
}

double bjx_work_of_sweeps(const bjx_match_model *model, double sweeps) {
    return sweeps * (20.0 * model->rows.count +
                     (model->is_plain ? 1 : 3) * (double)bjx_link_ends(&model->rows));
}

bjx_stop bjx_begin_share_of_time(const bjx_stop *whole, double share) {
    bjx_stop part = *whole;
    double now = bjx_now();
    part.deadline = now + share * (whole->deadline - now);
    return part;
}

void bjx_end_share_of_time(bjx_stop *whole, const bjx_stop *part) {
    whole->stopped |= part->stopped && bjx_now() < part->deadline;
    bjx_stop_poll(whole);
}

/* Less work is done if time is short, so that the chain still cools. */
static double affordable(bjx_match_search *search, double work) {
    double most = ANNEALING_SHARE * 1e9 * bjx_seconds_left(search);
    search->is_cut_short |= 2 * most < work;
    return bjx_max(bjx_min(work, most), 0);
}

double bjx_allot_sweeps(bjx_match_search *search, double sweeps) {
    bool is_clear =
        search->evidence.significance > CLEAR_SIGNIFICANCE && !bjx_is_clustered(search->model);
    return affordable(
        search, bjx_min(bjx_work_of_sweeps(search->model, is_clear ? CLEAR_SHARE * sweeps : sweeps),
                        MOST_ANNEALING_WORK));
}

double bjx_thawing_coldness(const bjx_match_search *search) {
    return search->evidence.coldness *
           (bjx_is_clustered(search->model) ? CLUSTERED_THAWING_SHARE : THAWING_SHARE);
}

void bjx_report_stage(const bjx_match_search *search, const char *stage) {
    const bjx_match_options *options = search->options;
    if (options->on_progress)
        options->on_progress(options->context,
                             &(bjx_match_progress){bjx_now() - search->started, stage});
}

static bjx_schedule cooling_from(double coldness, double work) {
    return (bjx_schedule){coldness, bjx_max(LAST_COLDNESS, 2 * coldness), work};
}

/* The worse of the chain's best placement and the search's gives the other whatever parts improve
 * it, and takes the place of the worst peer. */
static bjx_error merge(bjx_match_search *search, bjx_chain *chain, const char *found_by) {
    size_t n = (size_t)search->model->rows.count;
    int worst = 0;
    for (int k = 1; k < BJX_PEERS; k++)
        worst = search->peer_scores[k] < search->peer_scores[worst] ? k : worst;
    int32_t *loser = search->peers + (size_t)worst * n;
    memcpy(loser, chain->best_score > search->score ? search->placement : chain->best,
           n * sizeof *loser);
    search->peer_scores[worst] = bjx_min(chain->best_score, search->score);
    keep_if_best(search, chain, found_by);
    if (search->peer_scores[worst] == -INFINITY || bjx_is_unbeatable(search) ||
        search->run.stop->stopped)
        return BJX_OK;
    bjx_place_chain(chain, search->placement);
    BJX_TRY(bjx_transplant(chain, loser, &search->run));
    keep_if_best(search, chain, search->found_by);
    return BJX_OK;
}

/* Whether the chain's best has most of the search's free pairs, and about its score. */
static bool confirms(const bjx_match_search *search, const bjx_chain *chain) {
    const bjx_match_model *model = search->model;
    int32_t agreeing = 0;
    for (int32_t row = 0; row < model->rows.count; row++)
        agreeing += chain->best[row] == search->placement[row];
    return 2 * agreeing > model->rows.count + model->known_count &&
           bjx_is_near_best(search, chain->best_score);
}

static bjx_error polish_and_merge(bjx_match_search *search, int32_t *placement, const char *name,
                                  double work) {
    const bjx_match_model *model = search->model;
    bjx_chain *chain = &search->chain;
    bjx_complete_placement(model, placement, search->is_taken);
    bjx_place_chain(chain, placement);
    bjx_evidence evidence = bjx_weigh_placement(model, placement, search->is_taken);
    if (!evidence.is_perfect || model->has_affinity)
        bjx_anneal(chain, cooling_from(QUICK_START * evidence.coldness, affordable(search, work)),
                   search->run.stop);
    search->is_confirmed |= confirms(search, chain);
    return merge(search, chain, name);
}

bjx_error bjx_try_method(bjx_match_search *search, bjx_match_step method, const char *name,
                         int round, double share, double polish) {
    bjx_workspace *workspace = search->run.workspace;
    size_t n = (size_t)search->model->rows.count;
    bjx_mark mark = workspace->top;
    bjx_attempt attempt = {search->options,
                           bjx_random_bits(&search->random),
                           round,
                           bjx_now() + share * bjx_seconds_left(search),
                           BJX_TAKE(workspace, n, int32_t),
                           .chances = search->chances};
    if (workspace->failed)
        return bjx_out_of_memory(search->run.fault);
    memset(attempt.placement, -1, n * sizeof *attempt.placement);
    bjx_report_stage(search, name);
    /* A workspace of its own, so that one method's memory is freed before the next takes any. */
    bjx_qap_run run = search->run;
    run.workspace = &(bjx_workspace){0};
    bjx_error error = method(search->model, &run, &attempt);
    bjx_workspace_clear(run.workspace);
    BJX_TRY(error);
    search->has_broken_off |= attempt.is_cut_short;
    search->is_cut_short |= attempt.is_cut_short;
    search->is_unconverged |= attempt.is_unconverged;
    if (attempt.has_chances)
        memcpy(search->believed, attempt.placement, n * sizeof *attempt.placement);
    if (polish > 0 && !search->run.stop->stopped)
        BJX_TRY(polish_and_merge(search, attempt.placement, name, polish));
    else
        bjx_offer(search, attempt.placement, name);
    bjx_rewind(workspace, mark);
    return BJX_OK;
}

typedef struct polisher {
    const int32_t *start;
    double coldness, work;
    bjx_chain chains[POLISHING_CHAINS];
} polisher;

/* The start does not count as the chain's best, since a worse placement may have better parts. */
static void polish_chain(void *context, size_t index, int worker, bjx_stop *stop) {
    (void)worker;
    polisher *state = context;
    bjx_chain chain = state->chains[index];
    bjx_place_chain(&chain, state->start);
    chain.best_score = -INFINITY;
    bjx_anneal(&chain, cooling_from(state->coldness * (index ? HOTTER : 1), state->work), stop);
    state->chains[index] = chain;
}

/* Annealing goes on gaining a little between unrelated graphs, to no purpose. */
static int most_polish_rounds(const bjx_match_search *search) {
    return search->evidence.significance < HOPELESS_SIGNIFICANCE ? HOPELESS_POLISH_ROUNDS
                                                                 : MOST_POLISH_ROUNDS;
}

bjx_error bjx_polish(bjx_match_search *search) {
    const bjx_qap_run *run = &search->run;
    bjx_mark mark = run->workspace->top;
    polisher state = {.start = search->placement};
    for (int k = 0; k < POLISHING_CHAINS; k++)
        state.chains[k] = bjx_take_chain(search->model, &search->chain,
                                         bjx_random_bits(&search->random), run->workspace);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    int most_idle = bjx_is_clustered(search->model) ? CLUSTERED_IDLE_ROUNDS : IDLE_ROUNDS;
    double spent = 0;
    double last_start = bjx_now() + bjx_seconds_left(search) / 3, caution = 1;
    for (int round = 0, idle = 0;
         round < most_polish_rounds(search) && idle < most_idle && spent < MOST_POLISH_WORK;
         round++) {
        bool is_late = bjx_stop_poll(run->stop) || bjx_now() > last_start;
        search->is_cut_short |= is_late;
        if (is_late || bjx_is_unbeatable(search))
            break;
        bjx_report_stage(search, "annealing");
        double before = search->score;
        state.coldness = caution * bjx_thawing_coldness(search);
        state.work = bjx_allot_sweeps(search, POLISH_SWEEPS);
        spent += POLISHING_CHAINS * state.work;
        bjx_parallel_for(POLISHING_CHAINS, bjx_worker_count(run->threads, state.work), run->stop,
                         polish_chain, &state);
        caution *= bjx_has_melted(search, state.chains[0].best_score) ? BJX_COOLING : 1;
        for (int k = 0; k < POLISHING_CHAINS && state.chains[k].best_score > -INFINITY; k++)
            BJX_TRY(merge(search, &state.chains[k], search->found_by));
        idle = search->score > before + LEAST_GAIN ? 0 : idle + 1;
    }
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}
