/* Finding the lines of costs that equal an earlier one, as categories make them: age, grade,
 * machine type. */
#ifndef BJX_LINEAR_EXACT_CENSUS_H
#define BJX_LINEAR_EXACT_CENSUS_H

#include "base/workspace.h"

typedef struct bjx_census {
    size_t length, cost_size;
    size_t slot_mask;
    struct bjx_census_slot *slots;
    const void **costs; /* by line, of those that were new; may be pointed at a copy */
} bjx_census;

/* For `line_count` lines of `length` costs, of which at most `most_new` may be new. */
bjx_census bjx_open_census(bjx_workspace *workspace, size_t line_count, size_t most_new,
                           size_t length, size_t cost_size);

/* An earlier line with the same bytes or, failing that, `line` itself. A line is compared with a
 * few others at most, so a twin may go unnoticed among look-alikes. */
int32_t bjx_find_eldest(bjx_census *census, int32_t line, const void *costs);

/* The bytes of a cost of 4 or 8. */
static inline uint64_t bjx_cost_bits(const void *costs, size_t position, size_t cost_size) {
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (cost_size == sizeof wide)
        __builtin_memcpy(&wide, (const char *)costs + position * sizeof wide, sizeof wide);
    else
        __builtin_memcpy(&narrow, (const char *)costs + position * sizeof narrow, sizeof narrow);
    return wide | narrow;
}

/* One step of a hash. A float's bits differ most at the top, which the turn brings down. */
static inline uint64_t bjx_fold_bits(uint64_t hash, uint64_t bits) {
    hash = (hash ^ bits) * 0x9e3779b97f4a7c15U;
    return hash << 32 | hash >> 32;
}

#endif
