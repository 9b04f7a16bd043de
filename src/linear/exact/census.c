#include "linear/exact/census.h"

#include <string.h>

/* A line's fingerprint is of a few runs of costs, each about one fetch from memory. Too few of
 * those, or of the look-alikes that it is compared with, leave twins undiscovered. */
enum {
    RUNS = 6,
    COSTS_PER_RUN = 4,
    MOST_TRIES = 4
};

typedef struct bjx_census_slot {
    uint32_t fingerprint;
    int32_t line; /* -1 if the slot is empty */
} slot;

bjx_census bjx_open_census(bjx_workspace *workspace, size_t line_count, size_t most_new,
                           size_t length, size_t cost_size) {
    size_t slot_count = 1;
    while (slot_count < 4 * most_new)
        slot_count *= 2;
    bjx_census census = {length, cost_size, slot_count - 1, BJX_TAKE(workspace, slot_count, slot),
                         BJX_TAKE(workspace, line_count, const void *)};
    if (census.slots)
        memset(census.slots, -1, slot_count * sizeof(slot));
    return census;
}

static uint32_t fingerprint_of(const bjx_census *census, const void *costs) {
    uint64_t hash = 0;
    size_t step = census->length / RUNS + COSTS_PER_RUN;
    for (size_t start = 0; start < census->length; start += step)
        for (size_t at = start; at < start + COSTS_PER_RUN && at < census->length; at++)
            hash = bjx_fold_bits(hash, bjx_cost_bits(costs, at, census->cost_size));
    return (uint32_t)bjx_fold_bits(hash, 0);
}

int32_t bjx_find_eldest(bjx_census *census, int32_t line, const void *costs) {
    uint32_t fingerprint = fingerprint_of(census, costs);
    for (size_t tries = 0; tries < MOST_TRIES; tries++) {
        slot *at = &census->slots[(fingerprint + tries) & census->slot_mask];
        if (at->line < 0) {
            *at = (slot){fingerprint, line};
            break;
        }
        if (at->fingerprint == fingerprint &&
            memcmp(census->costs[at->line], costs, census->length * census->cost_size) == 0)
            return at->line;
    }
    census->costs[line] = costs;
    return line;
}
