/* Disjoint sets of numbered items, each named by its root. */
#ifndef BJX_TSP_SETS_H
#define BJX_TSP_SETS_H

#include <stdbool.h>
#include <stdint.h>

static inline void bjx_count_up(int32_t *items, int32_t count) {
    for (int32_t k = 0; k < count; k++)
        items[k] = k;
}

static inline int32_t bjx_root_of(int32_t *parents, int32_t item) {
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

/* False if the two were in one set already. */
static inline bool bjx_unite(int32_t *parents, int32_t a, int32_t b) {
    a = bjx_root_of(parents, a);
    b = bjx_root_of(parents, b);
    parents[a] = b;
    return a != b;
}

#endif
