/* How to spend a search's work, by the kind of problem. */
#ifndef BJX_QAP_SEARCH_PLAN_H
#define BJX_QAP_SEARCH_PLAN_H

#include "qap/search/breed.h"

#define BJX_MOST_MEMBERS 128

typedef enum bjx_terrain {
    BJX_CLUSTERED, /* good answers share parts, so many short walks and much mixing pay */
    BJX_SPARSE,    /* few flows and no geometry: the walks have plateaus to cross */
    BJX_RUGGED,    /* like noise: good answers share little, so long walks pay */
} bjx_terrain;

/* The settings of one population, from its founding until it stalls. */
typedef struct bjx_plan {
    int32_t size;
    int64_t moves; /* of each walk */
    double tenure;
    double odds[BJX_BREEDINGS]; /* these sum to 1 */
} bjx_plan;

/* O(n²). `scratch` has room for 3n. */
bjx_terrain bjx_survey(const bjx_qap_model *model, double *scratch, bjx_stop *stop);

/* The plan for the population numbered `epoch`, with `moves_left` for it and those to come. */
bjx_plan bjx_plan_epoch(bjx_terrain terrain, int32_t n, int64_t epoch, double moves_left);

#endif
