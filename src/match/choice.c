/* The default method: tries those that suit the graphs and fit the budget, cheapest first, and
 * again while the answer is in doubt. */
#include "base/scalar.h"
#include "base/status.h"
#include "match/search.h"

#include <math.h>
#include <string.h>

/* The most that one method may take, in bytes and in rough nanoseconds. It gets less work once the
 * graphs are plainly related, since it can then add little. */
static const double MOST_BYTES = 1e9, MOST_WORK = 2e10, MOST_REFINING_WORK = 1.5e9;

/* What further rounds may take in all, for each pair of nodes and at most. */
static const double RETRYING_WORK_PER_CELL = 20000;
static const double MOST_RETRYING_WORK = 1e9;
static const double MOST_ROUNDS = 100;

/* Of the time that is left. */
static const double METHOD_SHARE = 0.6;

/* The annealing that each method's placement gets before they are compared. */
static const double QUICK_SWEEPS = 300;
static const double MOST_QUICK_WORK = 1e9;

/* Mean degrees, between which both kinds of message passing are worth a try. */
static const double LEAST_DENSE_DEGREE = 7;
static const double MOST_SPARSE_DEGREE = 16;
static const int32_t MOST_NODES_ALWAYS_DENSE = 40;

/* A placement stands out if the best one unlike it falls short by this share of its score beyond
 * chance, and by this many times the root of that. */
static const double LEAST_LEAD = 0.04;
static const double LEAST_LEAD_DEVIATIONS = 0.6;

/* Hubs resemble each other in unrelated graphs too, so their pairs are not shunned. */
static const double HUB_DEGREE_RATIO = 3;

static bool suits_any(const bjx_match_model *model) {
    return model != NULL;
}

static bool is_sparse(const bjx_match_model *model) {
    return bjx_mean_degree(&model->rows) <= MOST_SPARSE_DEGREE;
}

static bool is_dense(const bjx_match_model *model) {
    return bjx_mean_degree(&model->rows) >= LEAST_DENSE_DEGREE ||
           model->cols.count <= MOST_NODES_ALWAYS_DENSE;
}

static bool has_structure(const bjx_match_model *model) {
    return bjx_is_clustered(model) || !model->is_plain || model->similarity;
}

static const struct candidate {
    const char *name;
    bjx_match_step run;
    bjx_demand (*demand)(const bjx_match_model *model);
    bool (*suits)(const bjx_match_model *model);
    bool varies; /* from one round to the next */
} CANDIDATES[] = {
    {"growth", bjx_grow, bjx_demand_of_growth, suits_any, false},
    {"message passing", bjx_pass_messages, bjx_demand_of_messages, is_dense, true},
    {"convex relaxation", bjx_relax, bjx_demand_of_relaxation, has_structure, false},
    {"belief propagation", bjx_propagate_beliefs, bjx_demand_of_beliefs, is_sparse, true},
};

enum {
    CANDIDATE_COUNT = sizeof CANDIDATES / sizeof *CANDIDATES
};

static double quick_work(const bjx_match_model *model) {
    return bjx_min(bjx_work_of_sweeps(model, QUICK_SWEEPS), MOST_QUICK_WORK);
}

/* Runs each candidate that suits and fits, and takes its work off `budget`. */
static bjx_error run_round(bjx_match_search *search, int round, double *budget, bool *has_run) {
    const bjx_match_model *model = search->model;
    *has_run = false;
    for (const struct candidate *next = CANDIDATES; next < CANDIDATES + CANDIDATE_COUNT; next++) {
        bool is_related = search->score > -INFINITY && bjx_is_plainly_related(search);
        if (bjx_is_unbeatable(search) || bjx_stop_poll(search->run.stop) ||
            (round > 0 && is_related))
            break;
        bjx_demand demand = next->demand(model);
        double work = demand.work + quick_work(model);
        double most = round > 0 ? *budget : is_related ? MOST_REFINING_WORK : MOST_WORK;
        if (!next->suits(model))
            continue;
        if ((round > 0 && !next->varies) || demand.bytes > MOST_BYTES ||
            (round ? work : demand.work) > most)
            continue;
        *budget -= round > 0 ? work : 0;
        *has_run = true;
        BJX_TRY(
            bjx_try_method(search, next->run, next->name, round, METHOD_SHARE, quick_work(model)));
    }
    return BJX_OK;
}

bjx_error bjx_choose_and_run(bjx_match_search *search) {
    const bjx_match_model *model = search->model;
    double budget =
        bjx_min(RETRYING_WORK_PER_CELL * model->rows.count * model->cols.count, MOST_RETRYING_WORK);
    bool has_run = model->rows.count > model->known_count &&
                   bjx_link_ends(&model->rows) + model->has_affinity > 0;
    for (int round = 0; has_run && round < MOST_ROUNDS; round++)
        BJX_TRY(run_round(search, round, &budget, &has_run));
    if (search->score > -INFINITY)
        return BJX_OK;
    /* Growth needs little memory, so it is the last resort however long it takes. */
    if (model->rows.count > model->known_count && !search->run.stop->stopped)
        return bjx_try_method(search, bjx_grow, "growth", 0, METHOD_SHARE, quick_work(model));
    memset(search->placement, -1, model->rows.count * sizeof *search->placement);
    bjx_offer(search, search->placement, "known pairs");
    return BJX_OK;
}

bjx_error bjx_stands_out(bjx_match_search *search, bool *stands_out) {
    bjx_match_model model = *search->model;
    const bjx_qap_run *run = &search->run;
    bjx_mark mark = run->workspace->top;
    int32_t *shunned = BJX_TAKE(run->workspace, model.rows.count, int32_t);
    if (!shunned)
        return bjx_out_of_memory(run->fault);
    double hub_degree = HUB_DEGREE_RATIO * bjx_mean_degree(&model.rows);
    for (int32_t row = 0; row < model.rows.count; row++) {
        bool is_free = model.known_col[row] < 0 && bjx_degree(&model.rows.links, row) <= hub_degree;
        shunned[row] = is_free ? search->placement[row] : -1;
    }
    model.shunned = shunned;
    model.has_affinity = true;
    bjx_match_search rival = {&model, search->options, *run, .started = search->started};
    BJX_TRY(bjx_open_search(&rival));
    BJX_TRY(bjx_choose_and_run(&rival));
    bjx_polish(&rival);
    double excess = bjx_max(search->score - search->evidence.chance_score, 1),
           lead = search->score - rival.score;
    search->is_cut_short |= rival.is_cut_short;
    *stands_out = !rival.is_cut_short && !run->stop->stopped &&
                  lead > LEAST_LEAD * excess + LEAST_LEAD_DEVIATIONS * sqrt(excess);
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}
