/* Tabu search over swaps, on a table of what each swap would change. */
#ifndef BJX_QAP_SEARCH_TABU_H
#define BJX_QAP_SEARCH_TABU_H

#include "base/random.h"
#include "qap/search/landscape.h"
#include "simd/dispatch.h"

/* The longest that a move stays forbidden. */
#define BJX_MOST_TENURE 128

/* One thread's state. Values are of the landscape's type; all but `cells` are rows by facility.
 *
 * With load(i, l) the cost of i's links if it alone moved to l, own[i] is load(i, p[i]), and the
 * swap of i < j changes the cost by its cell, less own[i] and own[j]. */
typedef struct bjx_walker {
    const bjx_landscape *landscape;
    int32_t *placement, *holder; /* each the other's inverse */
    void *cells, *own;
    void *column_least; /* the least cell - own[i] of each column, over the allowed swaps */

    /* A swap adds u[i] v[j] + v[i] u[j] to each cell, for each term. */
    void *u[2], *v[2];
    void *scratch[3];
} bjx_walker;

typedef struct bjx_walk {
    int32_t *placement; /* where to begin; receives the best that was seen */
    int64_t moves;      /* how many to make; receives how many were made */
    double tenure;      /* the typical number of moves for which one may not be undone */
    double cost;        /* receives the landscape's cost, or infinity if stopped before a start */
    bjx_random random;
} bjx_walk;

typedef struct bjx_tabu_kernel {
    void (*walk)(bjx_walker *walker, bjx_walk *walk, bjx_stop *stop);
} bjx_tabu_kernel;

BJX_SIMD_DECLARE(bjx_tabu_kernel, bjx_narrow_tabu);
BJX_SIMD_DECLARE(bjx_tabu_kernel, bjx_wide_tabu);

#endif
