/* How a landscape's values come from a model's, and which arithmetic they need. */
#ifndef BJX_QAP_SEARCH_RECIPE_H
#define BJX_QAP_SEARCH_RECIPE_H

#include "qap/search/landscape.h"

#include <math.h>

/* A huge value that stands for "cannot" would swallow the others in the table's sums, so values
 * past `threshold` are multiplied by `factor`. They still outweigh the rest. */
typedef struct bjx_shrinking {
    double threshold, factor; /* 0 for none */
} bjx_shrinking;

/* How a term's matrix comes from the model's: own * M[i][j] + mirror * M[j][i]. */
typedef struct bjx_blend {
    const double *matrix;
    double own, mirror;
    bool is_rounded;
    bjx_shrinking shrinking;
} bjx_blend;

typedef struct bjx_recipe {
    const bjx_qap_model *model;
    bjx_stop *stop;
    bjx_blend flow[2], distance[2];
    double linear_scale;
    bjx_shrinking linear_shrinking;
    bool has_linear, is_narrow;
    int term_count;
} bjx_recipe;

static inline double bjx_shrunk(bjx_shrinking how, double value) {
    return how.factor != 0 && fabs(value) > how.threshold ? value * how.factor : value;
}

/* Faster than rint, and the same below 2^51. */
static inline double bjx_rounded(double value) {
    return (value + 0x1.8p52) - 0x1.8p52;
}

static inline double bjx_blended(const bjx_blend *from, size_t n, size_t i, size_t j) {
    if (i == j)
        return 0;
    double value = from->own * from->matrix[i * n + j];
    if (from->mirror != 0)
        value += from->mirror * from->matrix[j * n + i];
    return from->is_rounded ? bjx_rounded(value) : bjx_shrunk(from->shrinking, value);
}

static inline double bjx_linear_cost(const bjx_recipe *from, size_t i, size_t l) {
    const bjx_qap_model *model = from->model;
    size_t n = model->n;
    double value = from->linear_scale * ((model->linear ? model->linear[i * n + l] : 0) +
                                         model->flow[i * n + i] * model->distance[l * n + l]);
    return from->flow[0].is_rounded ? bjx_rounded(value)
                                    : bjx_shrunk(from->linear_shrinking, value);
}

/* O(n²). Meaningless after a stop. */
bjx_recipe bjx_choose_recipe(const bjx_qap_model *model, bjx_stop *stop);

#endif
