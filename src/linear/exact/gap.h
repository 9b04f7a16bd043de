/* What any prices prove about any matching, read from whole rows. */
#ifndef BJX_LINEAR_EXACT_GAP_H
#define BJX_LINEAR_EXACT_GAP_H

#include "linear/exact/shortlists/scan.h"
#include "linear/exact/solve.h"

/* Scratch for passing over the rows of one source. */
typedef struct bjx_row_reader {
    const bjx_source *source;
    const bjx_scan_kernels *kernels;
    double *buffer;
    bjx_scan scan; /* with `cols`, `scratch` and `found` set */
} bjx_row_reader;

bjx_row_reader bjx_take_row_reader(bjx_workspace *workspace, const bjx_source *source);

/* The row's least net cost, a skip included; NaN if one of its costs is. */
double bjx_least_net_cost(bjx_row_reader *reader, int32_t i, bjx_row row, const double *price);

/* Puts the columns whose net costs are below `limit` in `reader->scan.found`. Returns how many. */
int32_t bjx_find_cols_below(bjx_row_reader *reader, bjx_row row, const double *price, double limit);

/* Sets `paid` and `gap` of a solution in which no row is free. False if it is stopped. */
bool bjx_measure_gap(bjx_row_reader *reader, bjx_stop *stop, bjx_solution *solution);

#endif
