/* What a placement says of how the graphs are related. */
#ifndef BJX_MATCH_EVIDENCE_H
#define BJX_MATCH_EVIDENCE_H

#include "match/model.h"

typedef struct bjx_evidence {
    double noise;        /* the share of the links that is lost, of the graph that has fewer */
    double coldness;     /* the log-likelihood of a unit of score, at that noise */
    double chance_score; /* what the links would earn if only the nodes' strengths agreed */

    /* The surprise of so much agreement, over the log of the number of placements. Past 1,
     * unrelated random graphs of these degrees are unlikely to have any placement as good. */
    double significance;

    bool is_perfect; /* each edge of one graph lies on one of the same strength */
} bjx_evidence;

/* `is_taken` is scratch for the columns. */
bjx_evidence bjx_weigh_placement(const bjx_match_model *model, const int32_t *placement,
                                 bool *is_taken);

#endif
