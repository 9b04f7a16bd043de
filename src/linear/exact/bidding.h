/* What the auctions share: the queue of bidders, and a bidder's best two choices. */
#ifndef BJX_LINEAR_EXACT_BIDDING_H
#define BJX_LINEAR_EXACT_BIDDING_H

#include "base/scalar.h"

#include <stdint.h>

typedef struct bjx_ring {
    int32_t *items;
    int32_t room, first, count;
} bjx_ring;

/* `position` counts from the first item, and is at most the room. */
static inline int32_t bjx_ring_place(const bjx_ring *queue, int32_t position) {
    int32_t place = queue->first + position;
    return place < queue->room ? place : place - queue->room;
}

static inline int32_t bjx_ring_at(const bjx_ring *queue, int32_t position) {
    return queue->items[bjx_ring_place(queue, position)];
}

/* No branch: the item is written either way, so there must be room for it. */
static inline void bjx_enqueue_if(bjx_ring *queue, int32_t item, int is_wanted) {
    queue->items[bjx_ring_place(queue, queue->count)] = item;
    queue->count += is_wanted;
}

static inline void bjx_enqueue(bjx_ring *queue, int32_t item) {
    bjx_enqueue_if(queue, item, 1);
}

static inline int32_t bjx_dequeue(bjx_ring *queue) {
    int32_t item = queue->items[queue->first];
    queue->first = bjx_ring_place(queue, 1);
    queue->count--;
    return item;
}

/* The least two of some values, and the entry of the least. */
typedef struct bjx_choice {
    double best, second;
    int64_t entry;
} bjx_choice;

static inline void bjx_consider(bjx_choice *choice, double value, int64_t entry) {
    /* Arithmetic, because a branch here would be mispredicted. */
    choice->entry += (entry - choice->entry) & -(int64_t)(value < choice->best);
    choice->second = bjx_min(choice->second, bjx_max(choice->best, value));
    choice->best = bjx_min(choice->best, value);
}

#endif
