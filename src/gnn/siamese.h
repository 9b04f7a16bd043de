/* The network applied to two graphs. The products of their embeddings score each pair of nodes,
 * and each round then adds how well the two nodes' neighbours are matched so far. */
#ifndef BJX_GNN_SIAMESE_H
#define BJX_GNN_SIAMESE_H

#include "gnn/network.h"

/* The score of a common edge at a weight of 1, which keeps the weights near the others in size. */
#define BJX_SCORE_PER_EDGE 4.0

typedef struct bjx_round_trace {
    bjx_signal scores;
    bjx_balance balance;
} bjx_round_trace;

typedef struct bjx_siamese {
    bjx_embedding a, b;

    /* Optional, and set before scoring: added to the scores of every round. */
    bjx_signal prior;

    bjx_round_trace *rounds; /* the embeddings' own, and then one for each round */
    bjx_signal scores;       /* of the last round that was finished */
    bjx_signal chances;
} bjx_siamese;

/* Both graphs have nodes. Memory is linear in their edges, unless the operators are dense. */
bool bjx_embed_pair(const bjx_pass *pass, const bjx_graph *a, const bjx_graph *b,
                    bjx_siamese *pair);

bool bjx_score_pair(const bjx_pass *pass, bjx_siamese *pair);

/* Gives the cross-entropy of the true partners, a mean over them and the rounds, and adds its
 * gradient to the pass's. `truth` is a mapping, in which -1 means unknown. */
bool bjx_learn_from_pair(const bjx_pass *pass, bjx_siamese *pair, const int64_t *truth,
                         double *loss);

#endif
