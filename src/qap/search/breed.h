/* The ways of making a new placement from old ones. */
#ifndef BJX_QAP_SEARCH_BREED_H
#define BJX_QAP_SEARCH_BREED_H

#include "base/random.h"
#include "qap/search/landscape.h"

typedef enum bjx_breeding {
    BJX_MIX_EVENLY,      /* each facility from either parent */
    BJX_MIX_BY_REGION,   /* a group of like locations from one parent, the rest from the other */
    BJX_SWAP_FACILITIES, /* two groups of like facilities change places */
    BJX_SWAP_REGIONS,    /* two groups of like locations change tenants */
    BJX_SHAKE,           /* some random swaps */
    BJX_BREEDINGS,
    BJX_START_AFRESH = BJX_BREEDINGS,
    BJX_COPY,
} bjx_breeding;

typedef struct bjx_neighbour {
    double unlikeness;
    int32_t index;
} bjx_neighbour;

/* One thread's scratch. Each array has room for n. */
typedef struct bjx_breeder {
    const bjx_qap_model *model;
    const bjx_landscape *landscape;
    bjx_random random;
    bjx_neighbour *neighbours[2];
    double *sums;
    int32_t *holder, *spare;
    bool *is_used;
} bjx_breeder;

/* Test `workspace->failed`. */
bjx_breeder bjx_take_breeder(const bjx_qap_model *model, const bjx_landscape *landscape,
                             bjx_workspace *workspace);

/* Only the mixes read `second`, and starting afresh reads neither parent. */
void bjx_breed(bjx_breeder *breeder, bjx_breeding how, const int32_t *first, const int32_t *second,
               int32_t *child);

#endif
