#include "match/colours.h"

#include "base/random.h"

#include <stdlib.h>
#include <string.h>

static uint64_t mix(uint64_t value) {
    return bjx_random_bits(&(bjx_random){value});
}

static uint64_t bits_of(float first, float second) {
    uint64_t bits = 0;
    memcpy(&bits, (float[]){first, second}, sizeof bits);
    return bits;
}

bjx_colouring bjx_take_colouring(const bjx_side *side, const bjx_qap_run *run) {
    bjx_colouring state = {side, run->stop,
                           .colours = BJX_TAKE(run->workspace, side->count, uint64_t)};
    state.scratch = BJX_TAKE(run->workspace, side->count, uint64_t);
    state.order = BJX_TAKE(run->workspace, side->count, bjx_coloured);
    return state;
}

void bjx_start_colours(const bjx_colouring *state, const int32_t *known) {
    const bjx_side *side = state->side;
    for (int32_t node = 0; node < side->count; node++)
        state->colours[node] = mix(bits_of(side->loops[node], side->triangles[node])) +
                               (known[node] >= 0 ? 2 + (uint64_t)node : 0);
}

uint64_t bjx_refine_colours(const bjx_colouring *state, int rounds) {
    const bjx_side *side = state->side;
    uint64_t *colours = state->colours, sum = 0;
    for (; rounds > 0 && !bjx_stop_after(state->stop, 4 * (int64_t)bjx_link_ends(side)); rounds--) {
        for (int32_t node = 0; node < side->count; node++)
            state->scratch[node] = mix(colours[node]) | 1;
        for (int32_t node = 0; node < side->count; node++)
            for (int32_t k = side->links.offsets[node]; k < side->links.offsets[node + 1]; k++)
                colours[node] += mix(state->scratch[side->links.neighbors[k]] ^
                                     bits_of(side->out[k], side->in[k]));
    }
    for (int32_t node = 0; node < side->count; node++)
        sum += mix(colours[node]);
    return sum;
}

static int compare_colours(const void *a, const void *b) {
    const bjx_coloured *first = a, *second = b;
    return first->colour != second->colour
               ? (first->colour > second->colour) - (first->colour < second->colour)
               : first->node - second->node;
}

void bjx_sort_by_colour(const bjx_colouring *state) {
    for (int32_t node = 0; node < state->side->count; node++)
        state->order[node] = (bjx_coloured){state->colours[node], node};
    if (!bjx_stop_poll(state->stop))
        qsort(state->order, (size_t)state->side->count, sizeof *state->order, compare_colours);
}

int32_t bjx_end_of_colour(const bjx_colouring *state, int32_t first) {
    int32_t end = first;
    while (end < state->side->count && state->order[end].colour == state->order[first].colour)
        end++;
    return end;
}
