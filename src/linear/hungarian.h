/* The Hungarian method as Karpenko, Proulx and Zepeda state it (NPS-MAE-22-002, section C). */
#ifndef BJX_LINEAR_HUNGARIAN_H
#define BJX_LINEAR_HUNGARIAN_H

#include "linear/exact/solve.h"

/* It keeps the whole reduced matrix. */
#define BJX_MOST_HUNGARIAN_COSTS (1 << 26)

/* The state of the method, under the report's names. One more column, the last, stands for leaving
 * a row unmatched under a cost limit; it is never assigned, so any number of rows may take it. */
typedef struct bjx_hungarian {
    const bjx_source *source;
    const bjx_solver *solver;
    int32_t n, m;
    double *reduced; /* c[i][j] - u[i] - v[j], in n rows of m + 1 */
    double *u, *v;
    int32_t *row, *phi; /* the row of each column, and the column of each row */
    int32_t *pred;
    bool *in_su, *in_lv, *in_sv; /* scanned rows, labelled columns, scanned columns */
} bjx_hungarian;

static inline double *bjx_reduced_row(const bjx_hungarian *h, int32_t i) {
    return h->reduced + (size_t)i * (h->m + 1);
}

/* A bjx_solver.method. */
bjx_outcome bjx_solve_hungarian(const bjx_source *source, const bjx_solver *solver,
                                bjx_solution *solution);

/* Each describes a step, and then the state that it left, if this source is being traced. */
void bjx_trace_reduction(const bjx_hungarian *h);
void bjx_trace_dual_update(const bjx_hungarian *h, int32_t k, double delta);
void bjx_trace_augmentation(const bjx_hungarian *h, int32_t k, int32_t sink);

#endif
