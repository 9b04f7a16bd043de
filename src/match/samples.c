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
    SAMPLES = CHAINS * SAMPLES_PER_CHAIN,
};

/* Each sample cools between these shares of the coldness that the noise calls for. */
static const double WARM_SHARE = 0.4;
static const double COOL_SHARE = 0.9;
static const double SAMPLING_SWEEPS = 6400;
static const double MOST_SAMPLING_WORK = 4e9;
static const double SETTLING_COLDNESS = 20;
static const double CONSENSUS = 1;
static const double BELIEF_POWER = 1;

typedef struct sampler {
    const bjx_match_search *search;
    bjx_schedule schedule;
    bjx_chain chains[CHAINS];
    int32_t *samples; /* SAMPLES placements */
} sampler;

static void run_chain(void *context, size_t index, int worker, bjx_stop *stop) {
    (void)worker;
    sampler *state = context;
    bjx_chain chain = state->chains[index];
    size_t n = (size_t)chain.model->rows.count;
    for (size_t k = index * SAMPLES_PER_CHAIN; k < (index + 1) * SAMPLES_PER_CHAIN; k++) {
        if (k % SAMPLES_PER_CHAIN == 0 && !stop->stopped)
            bjx_place_chain(&chain, state->search->placement);
        bjx_anneal(&chain, state->schedule, stop);
        if (!stop->stopped)
            memcpy(state->samples + k * n, chain.placement, n * sizeof *chain.placement);
    }
}

/* An edge from each row to each column that it visited, weighted by the share of the samples. */
static bjx_error count_visits(const sampler *state, bjx_graph *visits, bjx_fault *fault) {
    const bjx_match_model *model = state->search->model;
    bjx_graph_builder builder = {(size_t)model->cols.count, .is_directed = true,
                                 .adds_weights = true};
    for (int32_t row = 0; row < model->rows.count; row++) {
        int32_t usual = state->search->placement[row], stays = 0;
        for (size_t k = 0; k < SAMPLES; k++) {
            int32_t col = state->samples[k * (size_t)model->rows.count + (size_t)row];
            stays += col == usual;
            if (col != usual)
                bjx_add_edge(&builder, row, col, 1.0 / (SAMPLES + 1));
        }
        bjx_add_edge(&builder, row, usual, (stays + 0.5) / (SAMPLES + 1));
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
    if (CONSENSUS == 1)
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

static void rate_pairs(const bjx_match_search *search, const bjx_graph *visits, float *confidence) {
    for (int32_t row = 0; row < search->model->rows.count; row++) {
        int32_t col = search->placement[row], believed = search->believed[row];
        double belief = believed < 0      ? 1
                        : believed == col ? search->chances[row]
                                          : 1 - search->chances[row];
        confidence[row] =
            (float)bjx_min(bjx_edge_weight(visits, row, col), pow(belief, BELIEF_POWER));
    }
}

bjx_error bjx_take_samples(bjx_match_search *search, bool may_move, float *confidence) {
    const bjx_match_model *model = search->model;
    const bjx_qap_run *run = &search->run;
    double wanted = bjx_min(bjx_work_of_sweeps(model, SAMPLING_SWEEPS), MOST_SAMPLING_WORK);
    double work = bjx_min(wanted, bjx_work_left(search) / 3), coldness = search->evidence.coldness;
    search->is_cut_short |= work < wanted;
    sampler state = {search,
                     {WARM_SHARE * coldness, COOL_SHARE * coldness, work / SAMPLES},
                     .samples =
                         BJX_TAKE(run->workspace, (size_t)SAMPLES * model->rows.count, int32_t)};
    for (int k = 0; k < CHAINS; k++)
        state.chains[k] =
            bjx_take_chain(model, &search->chain, bjx_random_bits(&search->random), run->workspace);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    bjx_report_stage(search, "sampling");
    bjx_parallel_for(CHAINS, bjx_worker_count(run->threads, work), run->stop, run_chain, &state);
    if (run->stop->stopped)
        return BJX_OK;
    bjx_graph visits;
    BJX_TRY(count_visits(&state, &visits, run->fault));
    bjx_error error =
        may_move && CONSENSUS ? move_to_consensus(search, &visits, work / CHAINS) : BJX_OK;
    rate_pairs(search, &visits, confidence);
    bjx_graph_free(&visits);
    return error;
}
