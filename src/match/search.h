/* The best placement so far, and the steps that improve and judge it. */
#ifndef BJX_MATCH_SEARCH_H
#define BJX_MATCH_SEARCH_H

#include "match/anneal.h"
#include "match/evidence.h"
#include "match/methods.h"

typedef struct bjx_match_search {
    const bjx_match_model *model;
    const bjx_match_options *options;
    bjx_qap_run run;
    double started;
    bjx_random random;
    bjx_chain chain;
    bool *is_taken; /* scratch for the columns */

    int32_t *placement;
    double score; /* -inf before the first offer */
    bjx_evidence evidence;
    const char *found_by;

    /* The most decided beliefs of any method: a column for each row, and its chance. */
    int32_t *believed;
    float *chances;

    bool is_cut_short, is_unconverged;
} bjx_match_search;

/* Takes the arrays. Set the first four fields before. */
bjx_error bjx_open_search(bjx_match_search *search);

/* Completes the placement, and keeps it if it is the best. */
void bjx_offer(bjx_match_search *search, int32_t *placement, const char *found_by);

/* Runs a method in `share` of the time that is left, anneals its placement for `polish` rough
 * nanoseconds, and offers that. */
bjx_error bjx_try_method(bjx_match_search *search, bjx_match_step method, const char *name,
                         int round, double share, double polish);

/* Anneals the best placement. */
void bjx_polish(bjx_match_search *search);

/* Whether no placement can score more. */
bool bjx_is_unbeatable(const bjx_match_search *search);

/* Whether the evidence alone shows that the graphs are related. */
bool bjx_is_plainly_related(const bjx_match_search *search);

/* The nanoseconds of annealing in which each row is proposed `sweeps` times. */
double bjx_work_of_sweeps(const bjx_match_model *model, double sweeps);

/* In nanoseconds; infinite without a limit. */
static inline double bjx_work_left(const bjx_match_search *search) {
    return 1e9 * (search->run.stop->deadline - bjx_now());
}

void bjx_report_stage(const bjx_match_search *search, const char *stage);

/* The default method. */
bjx_error bjx_choose_and_run(bjx_match_search *search);

/* Searches again, away from the best placement. Unrelated graphs have many placements about as
 * good as their best, and related ones have none. */
bjx_error bjx_stands_out(bjx_match_search *search, bool *stands_out);

/* Samples placements near the best, for the chance of each of its pairs. If it `may_move`, the
 * placement first goes to the pairs that the samples agree on. */
bjx_error bjx_take_samples(bjx_match_search *search, bool may_move, float *confidence);

#endif
