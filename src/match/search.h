/* The best placement so far, and the steps that improve and judge it. */
#ifndef BJX_MATCH_SEARCH_H
#define BJX_MATCH_SEARCH_H

#include "match/anneal.h"
#include "match/evidence.h"
#include "match/methods.h"

#define BJX_PEERS 4
#define BJX_COOLING 1.25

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
    bool is_confirmed; /* two attempts have given much the same */

    /* The best placements that have lost to another, one after the other. */
    int32_t *peers;
    double peer_scores[BJX_PEERS];

    /* From the last method that had beliefs: a column or -1 for each row, and its chance. */
    int32_t *believed;
    float *chances;

    bool is_cut_short;   /* some work was left out, for lack of time */
    bool has_broken_off; /* in the middle of a method */
    bool is_unconverged;
} bjx_match_search;

/* Takes the arrays. Set the first four fields before. */
bjx_error bjx_open_search(bjx_match_search *search);

/* Completes the placement, and keeps it if it is the best. */
void bjx_offer(bjx_match_search *search, int32_t *placement, const char *found_by);

/* Runs a method in `share` of the time that is left, and offers its placement. Unless `polish` is
 * 0, that is first annealed for so many rough nanoseconds, and merged with the best. */
bjx_error bjx_try_method(bjx_match_search *search, bjx_match_step method, const char *name,
                         int round, double share, double polish);

/* Anneals the best placement, for as long as that pays. */
bjx_error bjx_polish(bjx_match_search *search);

/* Whether no placement can score more. */
bool bjx_is_unbeatable(const bjx_match_search *search);

/* Whether the evidence alone shows that the graphs are related; and with a margin for graphs that
 * are not quite random. */
bool bjx_seems_related(const bjx_match_search *search);
bool bjx_is_plainly_related(const bjx_match_search *search);

/* Whether a score is as good as the best, for all that a search can tell; and whether it is so much
 * worse that the chain which gave it should start BJX_COOLING times colder. */
bool bjx_is_near_best(const bjx_match_search *search, double score);
bool bjx_has_melted(const bjx_match_search *search, double score);

/* The nanoseconds of annealing in which each row is proposed `sweeps` times. */
double bjx_work_of_sweeps(const bjx_match_model *model, double sweeps);

/* The same, but less if the answer is clear or time is short, and never past a few seconds. */
double bjx_allot_sweeps(bjx_match_search *search, double sweeps);

/* The coldness at which loosely held pairs come apart, while the rest stay. */
double bjx_thawing_coldness(const bjx_match_search *search);

/* Infinite without a limit. */
static inline double bjx_seconds_left(const bjx_match_search *search) {
    return search->run.stop->deadline - bjx_now();
}

/* A stop for a step that may take a share of the time that is left. Its end passes on a stop that
 * had any other cause. */
bjx_stop bjx_begin_share_of_time(const bjx_stop *whole, double share);
void bjx_end_share_of_time(bjx_stop *whole, const bjx_stop *part);

void bjx_report_stage(const bjx_match_search *search, const char *stage);

/* Offers a placement if the graphs turn out to be exact copies. */
bjx_error bjx_offer_copy(bjx_match_search *search);

/* The default method. */
bjx_error bjx_choose_and_run(bjx_match_search *search);

/* One run of the part of it that a `found_by` names. */
bjx_error bjx_repeat_method(bjx_match_search *search, const char *name);

typedef enum bjx_standing {
    BJX_UNTESTED, /* there was no need, or no time */
    BJX_STANDS_OUT,
    BJX_HAS_RIVAL,
} bjx_standing;

/* Searches again, away from the best placement. Unrelated graphs have many placements about as
 * good as their best, and related ones have none. A better placement replaces the best. */
bjx_error bjx_test_standing(bjx_match_search *search, bjx_standing *standing);

/* Samples placements near the best, for the chance of each of its pairs. If it `may_move`, the
 * placement first goes to the pairs that the samples agree on. */
bjx_error bjx_take_samples(bjx_match_search *search, bool may_move, float *confidence);

/* Lowers the confidence of the pairs that a symmetry of either graph leaves to chance. */
bjx_error bjx_allow_for_symmetry(const bjx_match_search *search, float *confidence);

#endif
