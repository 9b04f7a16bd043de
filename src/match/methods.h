/* The methods that find a placement from nothing. */
#ifndef BJX_MATCH_METHODS_H
#define BJX_MATCH_METHODS_H

#include "match/model.h"

/* The nats that a unit of affinity counts for in a likelihood. It is less than a link's, since a
 * user's similarity is seldom as sure. */
#define BJX_AFFINITY_NATS 2.5F

/* One run of a method, on graphs with at least one row. */
typedef struct bjx_attempt {
    const bjx_match_options *options;
    uint64_t seed;
    int round;       /* earlier runs of this method; later ones vary its settings */
    double deadline; /* on the clock of bjx_now: the time to wind up by, ahead of the run's own */

    /* Receives a column or -1 for each row, and starts as all -1. It need not keep the known pairs,
     * and columns may repeat: bjx_complete_placement follows. */
    int32_t *placement;
    float *chances; /* by row: the chance that it is right, if the method sets `has_chances` */
    bool has_chances, is_cut_short, is_unconverged;
} bjx_attempt;

/* Scratch may be left in the workspace. */
typedef bjx_error (*bjx_match_step)(const bjx_match_model *model, const bjx_qap_run *run,
                                    bjx_attempt *attempt);

/* What a method would need, in rough nanoseconds and in bytes. */
typedef struct bjx_demand {
    double work, bytes;
} bjx_demand;

/* Whether an iteration should end the method, for lack of time. */
static inline bool bjx_must_wind_up(const bjx_qap_run *run, bjx_attempt *attempt) {
    attempt->is_cut_short = bjx_stop_poll(run->stop) || bjx_now() > attempt->deadline;
    return attempt->is_cut_short;
}

/* The default method chooses among these. Each file describes its own. */
bjx_error bjx_grow(const bjx_match_model *model, const bjx_qap_run *run, bjx_attempt *attempt);
bjx_error bjx_propagate_beliefs(const bjx_match_model *model, const bjx_qap_run *run,
                                bjx_attempt *attempt);
bjx_error bjx_pass_messages(const bjx_match_model *model, const bjx_qap_run *run,
                            bjx_attempt *attempt);
bjx_error bjx_relax(const bjx_match_model *model, const bjx_qap_run *run, bjx_attempt *attempt);

bjx_demand bjx_demand_of_growth(const bjx_match_model *model);
bjx_demand bjx_demand_of_beliefs(const bjx_match_model *model);
bjx_demand bjx_demand_of_messages(const bjx_match_model *model);
bjx_demand bjx_demand_of_relaxation(const bjx_match_model *model);

/* The baselines, which see the weights as they were given. */
bjx_error bjx_match_low_rank(const bjx_match_model *model, const bjx_qap_run *run,
                             bjx_attempt *attempt);
bjx_error bjx_match_sdp(const bjx_match_model *model, const bjx_qap_run *run, bjx_attempt *attempt);
bjx_error bjx_match_faq(const bjx_match_model *model, const bjx_qap_run *run, bjx_attempt *attempt);

bjx_error bjx_match_gnn(const bjx_match_model *model, const bjx_qap_run *run, bjx_attempt *attempt);

#endif
