/* The default method: tries those that suit the graphs and fit the budget, cheapest first, and
 * again while the answer is in doubt. */
#include "base/scalar.h"
#include "base/status.h"
#include "match/search.h"

#include <math.h>
#include <string.h>

/* The most that one method may take, in bytes and in rough nanoseconds. It gets less work where it
 * can add little: once the graphs are plainly related, and if it is a long shot. */
static const double MOST_BYTES = 1e9, MOST_WORK = 3e10, MOST_SPARE_WORK = 5e8;

/* Only the relaxation can still move whole clusters, so it is given more. */
static const double MOST_REFINING_WORK = 5e9;

/* What further rounds may take in all, for each pair of nodes and at most. A second search, which
 * only needs a typical score, gets a share of it. */
static const double RETRYING_WORK_PER_CELL = 30000;
static const double MOST_RETRYING_WORK = 1.1e9;
static const double RIVAL_SHARE = 0.3;
static const double MOST_ROUNDS = 100;

/* Of the time that is left. */
static const double METHOD_SHARE = 0.6;

/* The annealing that each method's placement gets before they are compared. */
static const double QUICK_SWEEPS = 300;
static const double MOST_QUICK_WORK = 1e9;

/* Mean degrees, between which both kinds of message passing are worth a try. */
static const double LEAST_DENSE_DEGREE = 7;
static const double MOST_SPARSE_DEGREE = 20;
static const int32_t MOST_NODES_ALWAYS_DENSE = 40;

/* A placement stands out if the best one unlike it falls short by this share of its score beyond
 * chance, and by this many times the root of that. */
static const double LEAST_LEAD = 0.08;
static const double LEAST_LEAD_DEVIATIONS = 0.9;

/* With less noise than this, only a symmetry can give a plainly related placement a rival. */
static const double LEAST_TESTED_NOISE = 0.01;

/* Hubs resemble each other in unrelated graphs too, so their pairs are not shunned. */
static const double HUB_DEGREE_RATIO = 3;

/* Each of these gives the most work that a method is worth, or 0. */
typedef double (*valuation)(const bjx_match_model *model, bool is_related);

static double worth_of_growth(const bjx_match_model *model, bool is_related) {
    return model && !is_related ? MOST_WORK : 0;
}

static double worth_of_relaxation(const bjx_match_model *model, bool is_related) {
    if (is_related)
        return bjx_is_clustered(model) ? MOST_REFINING_WORK : 0;
    return bjx_is_clustered(model) || !model->is_plain || model->similarity ? MOST_WORK : 0;
}

static double worth_of_messages(const bjx_match_model *model, bool is_related) {
    bool is_dense = bjx_mean_degree(&model->rows) >= LEAST_DENSE_DEGREE ||
                    model->cols.count <= MOST_NODES_ALWAYS_DENSE;
    return !is_dense || is_related ? 0 : bjx_is_clustered(model) ? MOST_SPARE_WORK : MOST_WORK;
}

static double worth_of_beliefs(const bjx_match_model *model, bool is_related) {
    if (bjx_mean_degree(&model->rows) > (is_related ? LEAST_DENSE_DEGREE : MOST_SPARSE_DEGREE))
        return 0;
    return is_related ? MOST_SPARE_WORK : bjx_is_clustered(model) ? MOST_REFINING_WORK : MOST_WORK;
}

static const struct candidate {
    const char *name;
    bjx_match_step run;
    bjx_demand (*demand)(const bjx_match_model *model);
    valuation worth;
    bool varies; /* from one round to the next */
} CANDIDATES[] = {
    {"growth", bjx_grow, bjx_demand_of_growth, worth_of_growth, false},
    {"convex relaxation", bjx_relax, bjx_demand_of_relaxation, worth_of_relaxation, false},
    {"message passing", bjx_pass_messages, bjx_demand_of_messages, worth_of_messages, true},
    {"belief propagation", bjx_propagate_beliefs, bjx_demand_of_beliefs, worth_of_beliefs, true},
};

enum {
    CANDIDATE_COUNT = sizeof CANDIDATES / sizeof *CANDIDATES
};

static double quick_work(const bjx_match_model *model) {
    return bjx_min(bjx_work_of_sweeps(model, QUICK_SWEEPS), MOST_QUICK_WORK);
}

static bjx_error try_candidate(bjx_match_search *search, const struct candidate *chosen,
                               int round) {
    return bjx_try_method(search, chosen->run, chosen->name, round, METHOD_SHARE,
                          quick_work(search->model));
}

typedef struct ledger {
    double spent[CANDIDATE_COUNT];
    int rounds[CANDIDATE_COUNT];
    double budget; /* for rounds after each candidate's first */
} ledger;

static double work_of(const bjx_match_model *model, int candidate) {
    return CANDIDATES[candidate].demand(model).work + quick_work(model);
}

/* The first that is worth its work and has not run; or, while there is doubt, the one that will
 * have had the least of the budget; or -1. */
static int next_candidate(const bjx_match_search *search, const ledger *book) {
    const bjx_match_model *model = search->model;
    bool is_related = search->score > -INFINITY && bjx_is_plainly_related(search);
    int next = -1;
    double least = INFINITY;
    for (int k = 0; k < CANDIDATE_COUNT; k++) {
        bjx_demand demand = CANDIDATES[k].demand(model);
        if (demand.bytes > MOST_BYTES || demand.work >= CANDIDATES[k].worth(model, is_related))
            continue;
        if (book->rounds[k] == 0)
            return k;
        double work = work_of(model, k);
        if (CANDIDATES[k].varies && work <= book->budget && book->spent[k] + work < least) {
            least = book->spent[k] + work;
            next = k;
        }
    }
    return is_related || search->is_confirmed ? -1 : next;
}

static bjx_error run_rounds(bjx_match_search *search, double budget) {
    ledger book = {.budget = budget};
    for (int turn = 0;
         turn < MOST_ROUNDS && !bjx_is_unbeatable(search) && !bjx_stop_poll(search->run.stop);
         turn++) {
        int next = next_candidate(search, &book);
        if (next < 0)
            break;
        double work = work_of(search->model, next);
        book.budget -= book.rounds[next] > 0 ? work : 0;
        book.spent[next] += work;
        BJX_TRY(try_candidate(search, &CANDIDATES[next], book.rounds[next]++));
    }
    return BJX_OK;
}

/* Of those that suit the graphs and fit in memory, as growth always does. */
static const struct candidate *cheapest_candidate(const bjx_match_model *model) {
    const struct candidate *cheapest = CANDIDATES;
    for (const struct candidate *next = CANDIDATES; next < CANDIDATES + CANDIDATE_COUNT; next++)
        if (next->worth(model, false) > 0 && next->demand(model).bytes <= MOST_BYTES &&
            next->demand(model).work < cheapest->demand(model).work)
            cheapest = next;
    return cheapest;
}

bjx_error bjx_choose_and_run(bjx_match_search *search) {
    const bjx_match_model *model = search->model;
    double budget =
        bjx_min(RETRYING_WORK_PER_CELL * model->rows.count * model->cols.count, MOST_RETRYING_WORK);
    if (model->rows.count > model->known_count) {
        BJX_TRY(run_rounds(search, model->shunned ? RIVAL_SHARE * budget : budget));
        if (search->score == -INFINITY && !search->run.stop->stopped)
            BJX_TRY(try_candidate(search, cheapest_candidate(model), 0));
    }
    if (search->score == -INFINITY)
        bjx_offer(search, search->placement,
                  model->rows.count > model->known_count ? "nothing" : "known pairs");
    return BJX_OK;
}

/* After plain evidence, one run of the method that found the best placement is enough. */
static bjx_error search_again(const bjx_match_search *search, bjx_match_search *rival) {
    BJX_TRY(bjx_open_search(rival));
    if (!bjx_is_plainly_related(search)) {
        BJX_TRY(bjx_choose_and_run(rival));
        return bjx_polish(rival);
    }
    const struct candidate *finder = CANDIDATES;
    for (const struct candidate *next = CANDIDATES; next < CANDIDATES + CANDIDATE_COUNT; next++)
        finder = next->name == search->found_by ? next : finder;
    return try_candidate(rival, finder, 0);
}

static bool needs_test(const bjx_match_search *search) {
    const bjx_match_model *model = search->model;
    if (search->run.stop->stopped || search->is_cut_short ||
        model->rows.count == model->known_count)
        return false;
    return !bjx_is_plainly_related(search) || search->evidence.noise > LEAST_TESTED_NOISE;
}

bjx_error bjx_test_standing(bjx_match_search *search, bjx_standing *standing) {
    if (!needs_test(search))
        return BJX_OK;
    bjx_match_model model = *search->model;
    const bjx_qap_run *run = &search->run;
    bjx_mark mark = run->workspace->top;
    int32_t *shunned = BJX_TAKE(run->workspace, model.rows.count, int32_t);
    if (!shunned)
        return bjx_out_of_memory(run->fault);
    double hub_degree = HUB_DEGREE_RATIO * (bjx_mean_degree(&model.rows) + 1);
    for (int32_t row = 0; row < model.rows.count; row++) {
        bool is_free = model.known_col[row] < 0 && bjx_degree(&model.rows.links, row) <= hub_degree;
        shunned[row] = is_free ? search->placement[row] : -1;
    }
    model.shunned = shunned;
    model.has_affinity = true;

    /* Half the time is kept for the confidences. */
    bjx_stop stop = *run->stop;
    stop.deadline = (bjx_now() + stop.deadline) / 2;
    bjx_match_search rival = {&model, search->options, *run, .started = search->started};
    rival.run.stop = &stop;
    BJX_TRY(search_again(search, &rival));
    run->stop->stopped |= stop.stopped && bjx_now() < stop.deadline;
    double lead = fabs(search->score - rival.score);
    bjx_offer(search, rival.placement, rival.found_by);
    double excess = bjx_max(search->score - search->evidence.chance_score, 1);
    search->is_cut_short |= rival.is_cut_short || stop.stopped;
    if (lead <= LEAST_LEAD * excess + LEAST_LEAD_DEVIATIONS * sqrt(excess))
        *standing = BJX_HAS_RIVAL;
    else if (!search->is_cut_short)
        *standing = BJX_STANDS_OUT;
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}
