/* Lower bounds on a model's cost, and the search that they make exact. */
#ifndef BJX_QAP_BOUNDS_H
#define BJX_QAP_BOUNDS_H

#include "qap/record.h"

/* Branch and bound holds a matrix for each depth. */
#define BJX_MOST_BRANCHED 256

/* From the means and variances of the two matrices. O(n²); -inf if stopped. */
double bjx_moment_bound(const bjx_qap_model *model, bjx_stop *stop);

/* Branches on the Gilmore-Lawler bound, visiting up to `most_nodes`, each in O(n³); one node gives
 * that bound alone. The record holds an answer already, and is exhausted if the search ends. */
bjx_error bjx_branch_and_bound(const bjx_qap_run *run, int64_t most_nodes, bjx_record *record,
                               int64_t *nodes);

#endif
