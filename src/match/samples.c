/* Confidence: how often a pair comes back when the placement is warmed and cooled again. */
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"
#include "match/search.h"
#include "match/soft.h"

#include <math.h>
#include <string.h>

enum {
    CHAINS = 8,
    SAMPLES_PER_CHAIN = 8,
    MOST_MELTS = 4, /* samples that a chain may throw away */
    SAMPLES = CHAINS * SAMPLES_PER_CHAIN,
};

/* Each sample thaws, and cools to this share of the coldness that the noise calls for. */
static const double COOL_SHARE = 0.7;

/* Sweeps for all the samples: more when they shape the answer than when they only rate it. */
static const double SAMPLING_SWEEPS = 5000;
static const double RATING_SWEEPS = 640;

/* So cold that the visits alone choose among placements of one score. */
static const double SETTLING_COLDNESS = 20;

typedef struct sampler {
    const bjx_match_search *search;
    bjx_schedule schedule;
    bjx_chain chains[CHAINS];
    int32_t *samples; /* SAMPLES placements */
    bool is_taken[SAMPLES];
} sampler;

/* Peers that are about as good start some chains, for differences that annealing cannot cross. */
static void run_chain(void *context, size_t index, int worker, bjx_stop *stop) {
    (void)worker;
    sampler *state = context;
    const bjx_match_search *search = state->search;
    bjx_chain chain = state->chains[index];
    size_t n = (size_t)chain.model->rows.count;
    bool has_peer = index < BJX_PEERS && bjx_is_near_best(search, search->peer_scores[index]);
    const int32_t *start = has_peer ? search->peers + index * n : search->placement;
    bjx_schedule schedule = state->schedule;
    bool is_lost = true;
    for (size_t k = 0, melts = 0; k < SAMPLES_PER_CHAIN && !bjx_stop_poll(stop);) {
        if (is_lost)
            bjx_place_chain(&chain, start);
        bjx_anneal(&chain, schedule, stop);
        is_lost = melts < MOST_MELTS && bjx_has_melted(search, chain.score);
        if (is_lost) {
            melts++;
            schedule.first_coldness *= BJX_COOLING;
            schedule.last_coldness =
                bjx_max(schedule.last_coldness, BJX_COOLING * schedule.first_coldness);
        } else if (!stop->stopped) {
            size_t sample = index * SAMPLES_PER_CHAIN + k++;
            memcpy(state->samples + sample * n, chain.placement, n * sizeof *start);
            state->is_taken[sample] = true;
        }
    }
}

/* An edge from each row to each column that it visited, weighted by the share of the samples. One
 * more is imagined, half at the best placement, so that a few samples cannot give certainty. */
static bjx_error count_visits(const sampler *state, bjx_graph *visits, bjx_fault *fault) {
    const bjx_match_model *model = state->search->model;
    bjx_graph_builder builder = {(size_t)model->cols.count, .is_directed = true,
                                 .adds_weights = true};
    double share = 1;
    for (size_t k = 0; k < SAMPLES; k++)
        share += state->is_taken[k];
    share = 1 / share;
    for (int32_t row = 0; row < model->rows.count; row++) {
        int32_t usual = state->search->placement[row], stays = 0;
        for (size_t k = 0; k < SAMPLES; k++) {
            if (!state->is_taken[k])
                continue;
            int32_t col = state->samples[k * (size_t)model->rows.count + (size_t)row];
            stays += col == usual;
            if (col != usual)
                bjx_add_edge(&builder, row, col, share);
        }
        bjx_add_edge(&builder, row, usual, (stays + 0.5) * share);
    }
    return bjx_build_graph(&builder, visits, fault);
}

/* The pairs that are visited most may not fit together, so they are then given up wherever that
 * gains, and only there. A perfect placement is never left for a worse one. */
static bjx_error move_to_consensus(bjx_match_search *search, const bjx_graph *visits, double work) {
    const bjx_match_model *model = search->model;
    bjx_match_model guided = *model;
    bjx_chain chain = search->chain;
    bjx_matrix scores = {visits->weights,
                         BJX_FLOAT64,
                         (size_t)model->rows.count,
                         visits->node_count,
                         .offsets = visits->offsets,
                         .indices = visits->neighbors,
                         .index_type = BJX_INT32};
    BJX_TRY(bjx_round_scores(&scores, &search->run, chain.placement));
    bjx_complete_placement(model, chain.placement, search->is_taken);
    guided.visits = visits;
    guided.has_affinity = true;
    chain.model = &guided;
    bjx_place_chain(&chain, chain.placement);
    bjx_anneal(&chain, (bjx_schedule){search->evidence.coldness, SETTLING_COLDNESS, work},
               search->run.stop);
    bjx_evidence evidence = bjx_weigh_placement(model, chain.best, search->is_taken);
    if (search->run.stop->stopped || evidence.is_perfect < search->evidence.is_perfect)
        return BJX_OK;
    memcpy(search->placement, chain.best, model->rows.count * sizeof *chain.best);
    bjx_place_chain(&search->chain, search->placement);
    search->score = search->chain.score;
    search->evidence = evidence;
    return BJX_OK;
}

/* Beliefs see alternatives that no chain can reach. They count if they are of this placement, and
 * not where triangles mislead them. */
static void rate_pairs(const bjx_match_search *search, const bjx_graph *visits, float *confidence) {
    int32_t count = search->model->rows.count, agreeing = 0;
    for (int32_t row = 0; row < count; row++)
        agreeing += search->believed[row] == search->placement[row];
    bool has_beliefs = 2 * agreeing > count && !bjx_is_clustered(search->model);
    for (int32_t row = 0; row < count; row++) {
        int32_t col = search->placement[row];
        double belief = !has_beliefs                   ? 1
                        : search->believed[row] == col ? search->chances[row]
                                                       : 1 - search->chances[row];
        confidence[row] = (float)bjx_min(bjx_edge_weight(visits, row, col), bjx_max(belief, 0));
    }
}

bjx_error bjx_take_samples(bjx_match_search *search, bool may_move, float *confidence) {
    const bjx_match_model *model = search->model;
    const bjx_qap_run *run = &search->run;
    double work = bjx_allot_sweeps(search, may_move ? SAMPLING_SWEEPS : RATING_SWEEPS);
    sampler state = {
        search,
        {bjx_thawing_coldness(search), COOL_SHARE * search->evidence.coldness, work / SAMPLES},
        .samples = BJX_TAKE(run->workspace, (size_t)SAMPLES * model->rows.count, int32_t)};
    for (int k = 0; k < CHAINS; k++)
        state.chains[k] =
            bjx_take_chain(model, &search->chain, bjx_random_bits(&search->random), run->workspace);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    bjx_report_stage(search, "sampling");
    bjx_stop stop = bjx_begin_share_of_time(run->stop, 0.5);
    bjx_parallel_for(CHAINS, bjx_worker_count(run->threads, work), &stop, run_chain, &state);
    bjx_end_share_of_time(run->stop, &stop);
    search->is_cut_short |= stop.stopped;
    if (run->stop->stopped)
        return BJX_OK;
    bjx_graph visits;
    BJX_TRY(count_visits(&state, &visits, run->fault));
    bjx_error error =
        may_move && !stop.stopped ? move_to_consensus(search, &visits, work / CHAINS) : BJX_OK;
    rate_pairs(search, &visits, confidence);
    bjx_graph_free(&visits);
    return error;
}
