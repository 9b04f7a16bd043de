/* The vector kernels that pass over a row of costs. */
#ifndef BJX_PLAN_ROWS_H
#define BJX_PLAN_ROWS_H

#include "simd/dispatch.h"

#include <stddef.h>
#include <stdint.h>

/* Of costs other than 0, +inf and NaN. `greatest` is +inf if some cost is -inf. */
typedef struct bjx_magnitudes {
    double least, greatest;
} bjx_magnitudes;

/* Scratch arrays have room for a row, rounded up to a multiple of this. */
#define BJX_SIEVE_LANES 32

/* A row of net costs, each cost less its price, which are right to within the errors given. */
typedef struct bjx_sieve {
    const double *costs, *prices;
    int32_t count, wanted;
    double relative_error, absolute_error;
    double *nets; /* scratch; may be `prices` */
    int32_t *found;
} bjx_sieve;

typedef struct bjx_plan_row_kernels {
    /* Writes +inf for NaN. `to` may be `from`. */
    bjx_magnitudes (*copy)(const double *from, size_t count, double *to);
    /* Lists the positions that may be among the `wanted` least, and a few more. Returns how many.
     */
    int32_t (*sift)(const bjx_sieve *sieve);
} bjx_plan_row_kernels;

BJX_SIMD_DECLARE(bjx_plan_row_kernels, bjx_plan_rows);

#endif
