/* Colour refinement: nodes keep one colour for as long as their surroundings are the same. */
#ifndef BJX_MATCH_COLOURS_H
#define BJX_MATCH_COLOURS_H

#include "match/model.h"

/* Nodes count as alike if all is the same within this many links of them. */
#define BJX_COLOUR_ROUNDS 32

typedef struct bjx_coloured {
    uint64_t colour;
    int32_t node;
} bjx_coloured;

typedef struct bjx_colouring {
    const bjx_side *side;
    bjx_stop *stop;
    uint64_t *colours, *scratch;
    bjx_coloured *order;
} bjx_colouring;

/* Leaves workspace->failed to be tested. */
bjx_colouring bjx_take_colouring(const bjx_side *side, const bjx_qap_run *run);

/* Each node whose entry of `known` is not -1 starts with a colour of its own. */
void bjx_start_colours(const bjx_colouring *state, const int32_t *known);

/* Looks `rounds` links further. Returns a sum of the colours, which equal colourings share. */
uint64_t bjx_refine_colours(const bjx_colouring *state, int rounds);

/* Fills `order`, which is sorted by colour unless the search is stopped. */
void bjx_sort_by_colour(const bjx_colouring *state);

/* The place in `order` after the nodes that have the colour of the one at `first`. */
int32_t bjx_end_of_colour(const bjx_colouring *state, int32_t first);

#endif
