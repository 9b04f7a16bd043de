/* Descent by swaps that are each judged in O(n), with no table to fill first. */
#ifndef BJX_QAP_TWO_OPT_H
#define BJX_QAP_TWO_OPT_H

#include "qap/model.h"

/* Tries the swaps of i <= j and makes each that gains, until none does. `restarts` is SciPy's rule:
 * begin again after each gain. Adds the swaps that it tried to `*tried`. */
bjx_error bjx_two_opt(const bjx_qap_model *model, bool restarts, const bjx_qap_run *run,
                      int32_t *placement, int64_t *tried);

#endif
