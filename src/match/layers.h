/* A graph as dense matrices for message passing, each with mean 0 and variance 1. */
#ifndef BJX_MATCH_LAYERS_H
#define BJX_MATCH_LAYERS_H

#include "match/model.h"

typedef enum bjx_layer_kind {
    BJX_LAYER_SYMMETRIC, /* the strengths out plus those in */
    BJX_LAYER_TRIANGLES, /* the signed cycles through each cell of that */
    BJX_LAYER_SQUARES,
    BJX_LAYER_ANTISYMMETRIC, /* out minus in; only for a directed problem */
    BJX_LAYER_KINDS,
} bjx_layer_kind;

typedef struct bjx_layer {
    float *cells;
    float *variances; /* of each node's cells */
    float *sums;      /* of each node's cells, standardised */
    double spread;    /* their deviation before that, over that of independent cells */
} bjx_layer;

/* How many edges a cell depends on. If edges have the correlation s, cells have s to this power. */
static inline int bjx_edges_of_layer(int kind) {
    return kind == BJX_LAYER_TRIANGLES ? 3 : kind == BJX_LAYER_SQUARES ? 4 : 1;
}

static inline int bjx_layer_count(const bjx_match_model *model) {
    return model->is_directed ? BJX_LAYER_KINDS : BJX_LAYER_ANTISYMMETRIC;
}

/* Makes the first `count` kinds. Test `workspace->failed`, and the stop. */
void bjx_take_layers(const bjx_side *side, int count, const bjx_qap_run *run, bjx_layer *layers);

#endif
