/* The vector kernels that turn a caller's data into rows of doubles. */
#ifndef BJX_LINEAR_FETCH_H
#define BJX_LINEAR_FETCH_H

#include "linear/source/source.h"
#include "simd/dispatch.h"

/* Two point sets, laid out for computing rows of distances. */
typedef struct bjx_point_sets {
    bjx_metric metric;
    size_t dimensions;
    const double *row_points; /* point after point */
    /* In blocks of BJX_ROW_PADDING points, each coordinate after coordinate. */
    const double *col_points;
} bjx_point_sets;

/* Each is a bjx_source.fetch, but for the last. */
typedef struct bjx_fetch_kernels {
    /* From a dense bjx_matrix. */
    void (*matrix)(const bjx_source *source, int32_t first, int32_t count, double *buffer,
                   size_t pitch);
    /* From bjx_point_sets. */
    void (*distances)(const bjx_source *source, int32_t first, int32_t count, double *buffer,
                      size_t pitch);
    /* The bjx_source.find_least of a dense matrix that is read across its lines. */
    bool (*least_across_lines)(const bjx_source *source, double *buffer, double *costs,
                               double *cols);
} bjx_fetch_kernels;

BJX_SIMD_DECLARE(bjx_fetch_kernels, bjx_fetch);

#endif
