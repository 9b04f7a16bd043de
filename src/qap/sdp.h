/* The matrix-splitting semidefinite relaxation, which docs/qap.md states. */
#ifndef BJX_QAP_SDP_H
#define BJX_QAP_SDP_H

#include "qap/model.h"

typedef struct bjx_sdp_options {
    bool splits_flow;   /* split the flow by its eigenvalues, rather than the distance */
    double tolerance;   /* on the relative residuals; 0 for 1e-4 */
    int max_iterations; /* 0 for 5000 */
} bjx_sdp_options;

typedef struct bjx_sdp_result {
    double *relaxed; /* the caller's n x n: doubly stochastic, to the tolerance; bjx_qap_round it */
    double bound;    /* on the model's cost; valid however early it ends, if only as -inf */
    bool has_converged;
    int iterations;
} bjx_sdp_result;

/* Uses the matrices' symmetric parts, and widens the bound if both have more. An iteration takes
 * two eigendecompositions, together of order 3n. n is at most BJX_QAP_MAX_SDP_SIDE. */
bjx_error bjx_sdp(const bjx_qap_model *model, const bjx_sdp_options *options,
                  const bjx_qap_run *run, bjx_sdp_result *result);

#endif
