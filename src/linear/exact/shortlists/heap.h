/* A four-way min-heap of numbered items whose keys may fall. */
#ifndef BJX_LINEAR_SHORTLISTS_HEAP_H
#define BJX_LINEAR_SHORTLISTS_HEAP_H

#include "base/workspace.h"

#include <math.h>
#include <stdint.h>

enum {
    BJX_HEAP_WAYS = 4
};

/* `keys` has room for BJX_HEAP_WAYS more than the items, and is +inf from `count` on, so that
 * every parent has a full set of children. */
typedef struct bjx_heap {
    double *keys;
    int32_t *items;
    int32_t *places; /* by item, while it is in the heap */
    int32_t count;
} bjx_heap;

/* For items below `count`. Clear it before use. */
static inline bjx_heap bjx_take_heap(bjx_workspace *workspace, size_t count) {
    bjx_heap heap = {.keys = BJX_TAKE(workspace, count + BJX_HEAP_WAYS, double)};
    heap.items = BJX_TAKE(workspace, count, int32_t);
    heap.places = BJX_TAKE(workspace, count, int32_t);
    return heap;
}

static inline void bjx_heap_clear(bjx_heap *heap) {
    heap->count = 0;
    for (int k = 0; k < BJX_HEAP_WAYS; k++)
        heap->keys[k] = INFINITY;
}

static inline void bjx_heap_put(bjx_heap *heap, int32_t place, int32_t item, double key) {
    heap->keys[place] = key;
    heap->items[place] = item;
    heap->places[item] = place;
}

static inline void bjx_heap_lift(bjx_heap *heap, int32_t place, int32_t item, double key) {
    while (place > 0) {
        int32_t parent = (int32_t)((uint32_t)(place - 1) / BJX_HEAP_WAYS);
        if (heap->keys[parent] <= key)
            break;
        bjx_heap_put(heap, place, heap->items[parent], heap->keys[parent]);
        place = parent;
    }
    bjx_heap_put(heap, place, item, key);
}

static inline void bjx_heap_push(bjx_heap *heap, int32_t item, double key) {
    heap->keys[heap->count + BJX_HEAP_WAYS] = INFINITY;
    bjx_heap_lift(heap, heap->count++, item, key);
}

static inline void bjx_heap_lower(bjx_heap *heap, int32_t item, double key) {
    bjx_heap_lift(heap, heap->places[item], item, key);
}

/* +inf if the heap is empty. */
static inline double bjx_heap_least(const bjx_heap *heap) {
    return heap->keys[0];
}

/* Sinks the hole to a leaf, with no branch on the keys, and lifts the last item from there. */
static inline int32_t bjx_heap_pop(bjx_heap *heap) {
    int32_t top = heap->items[0];
    int32_t last = --heap->count;
    double last_key = heap->keys[last];
    heap->keys[last] = INFINITY;
    int32_t place = 0;
    for (int32_t child = 1; child < last; child = BJX_HEAP_WAYS * place + 1) {
        const double *keys = heap->keys + child;
        int32_t left = keys[1] < keys[0];
        int32_t right = 2 + (keys[3] < keys[2]);
        child += left + ((right - left) & -(int32_t)(keys[right] < keys[left]));
        bjx_heap_put(heap, place, heap->items[child], heap->keys[child]);
        place = child;
    }
    if (last > 0)
        bjx_heap_lift(heap, place, heap->items[last], last_key);
    return top;
}

#endif
