/* Nodes that their own graph cannot tell apart, found by colour refinement. No method can pair one
 * of k such nodes rightly more than once in k times. */
#include "base/status.h"
#include "match/search.h"

#include <stdlib.h>
#include <string.h>

/* Nodes count as alike if all is the same within this many links of them. */
static const int ROUNDS = 32;

typedef struct colouring {
    const bjx_side *side;
    const int32_t *known;
    bjx_stop *stop;
    uint64_t *colours, *scratch;
} colouring;

static uint64_t mix(uint64_t value) {
    return bjx_random_bits(&(bjx_random){value});
}

static uint64_t bits_of(float first, float second) {
    uint64_t bits = 0;
    memcpy(&bits, (float[]){first, second}, sizeof bits);
    return bits;
}

/* Known nodes, and the `marked` one unless it is -1, start with colours of their own. Returns a sum
 * of the colours. */
static uint64_t refine(const colouring *state, int32_t marked) {
    const bjx_side *side = state->side;
    uint64_t *colours = state->colours, sum = 0;
    for (int32_t node = 0; node < side->count; node++)
        colours[node] = mix(bits_of(side->loops[node], side->triangles[node])) +
                        (node == marked            ? 1
                         : state->known[node] >= 0 ? 2 + (uint64_t)node
                                                   : 0);
    for (int round = 0;
         round < ROUNDS && !bjx_stop_after(state->stop, 4 * (int64_t)bjx_link_ends(side));
         round++) {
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

typedef struct coloured {
    uint64_t colour;
    int32_t node;
} coloured;

static int compare_colours(const void *a, const void *b) {
    const coloured *first = a, *second = b;
    return first->colour != second->colour
               ? (first->colour > second->colour) - (first->colour < second->colour)
               : first->node - second->node;
}

/* Refinement cannot begin in a regular graph, so a large class counts only if it looks the same
 * from two of its nodes. */
static bjx_error count_alike(const bjx_side *side, const int32_t *known, const bjx_qap_run *run,
                             int32_t *counts) {
    colouring state = {side, known, run->stop, BJX_TAKE(run->workspace, side->count, uint64_t),
                       BJX_TAKE(run->workspace, side->count, uint64_t)};
    coloured *order = BJX_TAKE(run->workspace, side->count, coloured);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    refine(&state, -1);
    for (int32_t node = 0; node < side->count; node++)
        order[node] = (coloured){state.colours[node], node};
    if (!bjx_stop_poll(run->stop))
        qsort(order, (size_t)side->count, sizeof *order, compare_colours);
    for (int32_t first = 0, end = 0; first < side->count; first = end) {
        while (end < side->count && order[end].colour == order[first].colour)
            end++;
        bool is_false = end - first > side->count / 4 + 1 &&
                        refine(&state, order[first].node) != refine(&state, order[end - 1].node);
        for (int32_t k = first; k < end; k++)
            counts[order[k].node] = is_false ? 1 : end - first;
    }
    return BJX_OK;
}

bjx_error bjx_allow_for_symmetry(const bjx_match_search *search, float *confidence) {
    const bjx_match_model *model = search->model;
    const bjx_qap_run *run = &search->run;
    if (bjx_has_similarity(model))
        return BJX_OK;
    int32_t *of_rows = BJX_TAKE(run->workspace, model->rows.count, int32_t);
    int32_t *of_cols = BJX_TAKE(run->workspace, model->cols.count, int32_t);
    BJX_TRY(count_alike(&model->rows, model->known_col, run, of_rows));
    BJX_TRY(count_alike(&model->cols, model->known_row, run, of_cols));
    for (int32_t row = 0; row < model->rows.count; row++) {
        int32_t alike = of_cols[search->placement[row]];
        float most = 1 / (float)(alike > of_rows[row] ? alike : of_rows[row]);
        confidence[row] = confidence[row] < most ? confidence[row] : most;
    }
    return BJX_OK;
}
