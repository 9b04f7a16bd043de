/* Reading a mapping off the network. */
#ifndef BJX_GNN_PARTNERS_H
#define BJX_GNN_PARTNERS_H

#include "gnn/siamese.h"

/* Writes the mapping of the highest total score or, if the pair was only embedded, one of near
 * embeddings. The latter, and a stop, may leave nodes at -1. */
bjx_error bjx_choose_partners(const bjx_pass *pass, const bjx_siamese *pair, int64_t *mapping,
                              bjx_fault *fault);

#endif
