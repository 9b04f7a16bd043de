/* The vector kernel that copies a row of costs into a model. */
#ifndef BJX_PLAN_COPY_H
#define BJX_PLAN_COPY_H

#include "simd/dispatch.h"

#include <stddef.h>

/* Of costs other than 0, +inf and NaN. `greatest` is +inf if some cost is -inf. */
typedef struct bjx_magnitudes {
    double least, greatest;
} bjx_magnitudes;

typedef struct bjx_copy_kernels {
    /* Writes +inf for NaN. `to` may be `from`. */
    bjx_magnitudes (*costs)(const double *from, size_t count, double *to);
} bjx_copy_kernels;

BJX_SIMD_DECLARE(bjx_copy_kernels, bjx_copy);

#endif
