/* The best answer and the best bound so far, which every method reports to. Costs and bounds are
 * the model's, to be minimised. */
#ifndef BJX_QAP_RECORD_H
#define BJX_QAP_RECORD_H

#include "qap/model.h"

typedef struct bjx_record {
    const bjx_qap_model *model;
    const bjx_qap_options *options;
    bjx_qap_result *result; /* holds the best permutation and its exact total */
    double started;
    bool has_answer;
    int32_t *placement; /* the best */
    int64_t *trial;     /* scratch */
    double crude_bound; /* from the extremes of the matrices */
    double bound;       /* after allowing for rounding */
    bool is_exhausted;  /* every placement has been ruled out */
} bjx_record;

/* Starts with no answer, and a bound that needs only the instance. Test `workspace->failed`. */
bjx_record bjx_take_record(const bjx_qap_model *model, const bjx_qap_options *options,
                           double started, bjx_workspace *workspace, bjx_qap_result *result);

/* Keeps the placement if its exact total is the best yet. O(n²). */
void bjx_offer_placement(bjx_record *record, const int32_t *placement);

/* These take a bound as computed in doubles, and allow for its rounding. */
void bjx_offer_bound(bjx_record *record, double bound);
bool bjx_rules_out(const bjx_record *record, double bound);

bool bjx_is_proved(const bjx_record *record);

/* Proved, or at the caller's target. */
bool bjx_is_good_enough(const bjx_record *record);

/* Tells the caller how things stand. The offers do so themselves. */
void bjx_report_progress(const bjx_record *record);

/* Fills the result's bound and gap. */
void bjx_close_record(bjx_record *record);

#endif
