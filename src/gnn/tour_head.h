/* The network applied to cities: a score for each pair that a tour might join. */
#ifndef BJX_GNN_TOUR_HEAD_H
#define BJX_GNN_TOUR_HEAD_H

#include "gnn/network.h"

/* Arrays of edges lie beside the family's `neighbors`. */
typedef struct bjx_tour_scores {
    bjx_embedding cities;
    float *scores;

    bjx_signal features, hidden; /* of the default head, a row to an edge */
    bjx_signal directions;       /* of the poster's: the embeddings at unit length */
    float *inverse_lengths;
} bjx_tour_scores;

/* Fills in the rest, once the family of the cities is open. The network first runs `rounds` times
 * to form its belief, which the gradient treats as given. */
bool bjx_score_edges(const bjx_pass *pass, int rounds, bjx_tour_scores *edges);

/* The chance that each edge is in the best tour. */
void bjx_edge_chances(const bjx_model *model, const bjx_tour_scores *edges, float *chances);

/* The cross-entropy of a known tour, in which next[c] follows city c; and its slope by the scores.
 */
double bjx_tour_loss(const bjx_model *model, const bjx_tour_scores *edges, const int32_t *next,
                     float *slopes);

/* Adds to the pass's gradient, given the slope of a loss by the scores. */
bool bjx_score_edges_back(const bjx_pass *pass, const bjx_tour_scores *edges, const float *slopes);

#endif
