/* Some rows of another source, on some of its columns. */
#ifndef BJX_LINEAR_SUBPROBLEM_H
#define BJX_LINEAR_SUBPROBLEM_H

#include "linear/source/source.h"

typedef struct bjx_subproblem {
    bjx_source source;
    const bjx_source *base;
    const int32_t *base_rows; /* by row */
    int32_t row_count;
    const bool *is_closed;   /* by column of `base`: it is left out */
    const bool *is_excluded; /* likewise, or NULL: it is forbidden to the first row */

    int32_t *base_cols; /* by column */
    int32_t *own_cols;  /* by column of `base`, where it is not closed */
    double *buffer;
} bjx_subproblem;

/* Fills the rest from `base` to `is_excluded`. The caller sets `source.skip`. False if memory runs
 * out. */
bool bjx_cut_subproblem(bjx_subproblem *sub, bjx_workspace *workspace);

#endif
