/* Describing each node by the trees that hang from it, so that two nodes are compared by one short
 * dot product. */
#ifndef BJX_MATCH_TRAITS_H
#define BJX_MATCH_TRAITS_H

#include "match/model.h"

#define BJX_TRAITS ((size_t)48)

/* BJX_TRAITS floats for each node. */
typedef struct bjx_traits {
    float *of_rows, *of_cols;
} bjx_traits;

/* Needs the sides' triangles. After a stop the traits may be few. */
bjx_error bjx_find_traits(const bjx_match_model *model, const bjx_qap_run *run, bjx_traits *traits);

/* The log of how much likelier the two nodes' traits are if they are partners. */
static inline float bjx_resemblance(const bjx_traits *traits, int32_t row, int32_t col) {
    const float *left = traits->of_rows + (size_t)row * BJX_TRAITS;
    const float *right = traits->of_cols + (size_t)col * BJX_TRAITS;
    float sums[4] = {0};
    for (size_t k = 0; k < BJX_TRAITS; k += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += left[k + lane] * right[k + lane];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

#endif
