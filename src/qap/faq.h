/* FAQ (Vogelstein and others, 2015): Frank-Wolfe over doubly stochastic matrices, then rounding. */
#ifndef BJX_QAP_FAQ_H
#define BJX_QAP_FAQ_H

#include "qap/model.h"

typedef struct bjx_faq_result {
    int32_t *placement; /* the caller's, for n; after a stop, the best step's, or the identity */
    double *relaxed;    /* optional: the caller's n x n, for the matrix that was rounded */
    int iterations;
    bool is_cut_short; /* it rounded early, to meet the deadline */
} bjx_faq_result;

/* `options->start` is n x n. A step costs a linear assignment and a matrix product, or two if
 * neither matrix is symmetric; a sparse flow makes that O(n) for each of its entries. */
bjx_error bjx_faq(const bjx_qap_model *model, const bjx_faq_options *options,
                  const bjx_qap_run *run, bjx_faq_result *result);

#endif
