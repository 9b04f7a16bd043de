#ifndef BJX_QAP_TWO_OPT_H
#define BJX_QAP_TWO_OPT_H

#include "qap/model.h"

/* SciPy's 2opt: tries the swaps of i <= j in order, makes the first that gains, and begins again,
 * until none does. Returns how many it tried, each in O(n). */
int64_t bjx_two_opt(const bjx_qap_model *model, bjx_stop *stop, int32_t *placement);

#endif
