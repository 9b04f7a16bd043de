/* What the operators on the edges weigh. Both routines fill those of the family's `values` that
 * the model has. */
#ifndef BJX_GNN_EDGE_VALUES_H
#define BJX_GNN_EDGE_VALUES_H

#include "gnn/operators.h"

/* Counts of cycles, less their mean. */
bool bjx_count_cycles(const bjx_pass *pass, const bjx_family *family);

/* Also sets the family's `lengths`. */
bool bjx_rate_nearness(const bjx_pass *pass, bjx_family *family, const double *distances);

#endif
