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
static const double MOST_RETRYING_WORK = 1e9;
static const double RIVAL_SHARE = 0.3;

/* Of the time that is left; and the share of its work that a method must have time for, as less
 * would only fill memory. Growth is of use however early it ends. */
static const double METHOD_SHARE = 0.6, LEAST_USEFUL_SHARE = 0.1;

/* The annealing that each method's placement gets before they are compared. */
static const double QUICK_SWEEPS = 300;
static const double MOST_QUICK_WORK = 1e9;

/* Mean degrees, between which both kinds of message passing are worth a try. */
static const double LEAST_DENSE_DEGREE = 7;
static const double MOST_SPARSE_DEGREE = 20;
static const int32_t MOST_NODES_ALWAYS_DENSE = 40;
static const double MOST_LATTICE_DEGREE = 8.5;

/* Each of these gives the most work that a method is worth, or 0. */
typedef double (*valuation)(const bjx_match_model *model, bool is_related);

static double worth_of_growth(const bjx_match_model *model, bool is_related) {
    (void)model;
    return is_related ? MOST_SPARE_WORK : MOST_WORK;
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
    int rounds; /* at most */
} CANDIDATES[] = {
    {"growth", bjx_grow, bjx_demand_of_growth, worth_of_growth, 12},
    {"convex relaxation", bjx_relax, bjx_demand_of_relaxation, worth_of_relaxation, 1},
    {"message passing", bjx_pass_messages, bjx_demand_of_messages, worth_of_messages, 80},
    {"belief propagation", bjx_propagate_beliefs, bjx_demand_of_beliefs, worth_of_beliefs, 20},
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

/* Growth's later rounds are for lattices, which are sparse. */
static int most_rounds(const bjx_match_model *model, const struct candidate *method,
                       bool is_related) {
    if (method->run == bjx_grow)
        return bjx_mean_degree(&model->rows) <= MOST_LATTICE_DEGREE ? method->rounds : 1;
    return is_related ? 1 : method->rounds;
}

/* The first that is worth its work and has not run; or, while there is doubt, the one that will
 * have had the least of the budget; or -1. */
static int next_candidate(bjx_match_search *search, const ledger *book) {
    const bjx_match_model *model = search->model;
    bool is_related = search->score > -INFINITY && bjx_is_plainly_related(search);
    int next = -1;
    double least = INFINITY;
    for (int k = 0; k < CANDIDATE_COUNT; k++) {
        bjx_demand demand = CANDIDATES[k].demand(model);
        if (demand.bytes > MOST_BYTES || demand.work >= CANDIDATES[k].worth(model, is_related))
            continue;
        if (CANDIDATES[k].run != bjx_grow &&
            LEAST_USEFUL_SHARE * demand.work > 1e9 * bjx_seconds_left(search)) {
            search->is_cut_short = true;
            continue;
        }
        if (book->rounds[k] == 0)
            return k;
        double work = work_of(model, k);
        if (book->rounds[k] < most_rounds(model, &CANDIDATES[k], is_related) &&
            work <= book->budget && book->spent[k] + work < least) {
            least = book->spent[k] + work;
            next = k;
        }
    }
    return search->is_confirmed ? -1 : next;
}

static bjx_error run_rounds(bjx_match_search *search, double budget) {
    ledger book = {.budget = budget};
    while (!bjx_is_unbeatable(search) && !bjx_stop_poll(search->run.stop)) {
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
        BJX_TRY(bjx_offer_copy(search));
        BJX_TRY(run_rounds(search, model->shunned ? RIVAL_SHARE * budget : budget));
        if (search->score == -INFINITY && !search->run.stop->stopped)
            BJX_TRY(try_candidate(search, cheapest_candidate(model), 0));
    }
    if (search->score == -INFINITY)
        bjx_offer(search, search->placement,
                  model->rows.count > model->known_count ? "nothing" : "known pairs");
    return BJX_OK;
}

bjx_error bjx_repeat_method(bjx_match_search *search, const char *name) {
    const struct candidate *named = CANDIDATES;
    for (const struct candidate *next = CANDIDATES; next < CANDIDATES + CANDIDATE_COUNT; next++)
        named = strcmp(next->name, name) == 0 ? next : named;
    return try_candidate(search, named, 0);
}
