/* The vector kernels that pass over one whole dense row. */
#ifndef BJX_LINEAR_SHORTLISTS_SCAN_H
#define BJX_LINEAR_SHORTLISTS_SCAN_H

#include "simd/dispatch.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The longest shortlist. Longer ones need fewer scans, but slow every bid and visit. */
#define BJX_SHORTLIST_ROOM 32

/* Scratch arrays have room for the columns, rounded up to a multiple of this. */
#define BJX_SCAN_PADDING 64

typedef struct bjx_scan {
    int32_t cols;
    const double *costs, *prices;

    /* Optional: the stored row that is wanted next, which is prefetched during this one. */
    const char *upcoming;
    size_t upcoming_cost_size;

    double skip;      /* columns at this net cost or more are of no use */
    double tie_slack; /* net costs this close to the least count as tied with it */
    /* Of many tied columns, a free one is listed first, and then those from `first_tie` on. */
    const uint64_t *free_cols;
    int32_t first_tie;

    double *scratch;
    int32_t *found; /* scratch, and the columns found */
} bjx_scan;

typedef struct bjx_scan_kernels {
    /* Finds the columns of least net cost, and a bound that no other lies below. Returns how
     * many it found, or -1 if a cost is NaN or below the safe range. */
    int32_t (*shortlist)(const bjx_scan *scan, double *bound);
    /* Finds every column whose net cost plus `base` is below `limit` and its `distance`,
     * which may be NULL. */
    int32_t (*improvable)(const bjx_scan *scan, const double *distance, double base, double limit);
    /* The least net cost, or NaN if a cost is. */
    double (*least)(const bjx_scan *scan);
} bjx_scan_kernels;

BJX_SIMD_DECLARE(bjx_scan_kernels, bjx_scan);

#endif
