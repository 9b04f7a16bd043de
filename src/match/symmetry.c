/* Nodes that their own graph cannot tell apart, found by colour refinement. No method can pair one
 * of k such nodes rightly more than once in k times. */
#include "base/status.h"
#include "match/colours.h"
#include "match/search.h"

static uint64_t view_from(const bjx_colouring *state, const int32_t *known, int32_t node) {
    bjx_start_colours(state, known);
    state->colours[node]++;
    return bjx_refine_colours(state, BJX_COLOUR_ROUNDS);
}

/* Refinement cannot begin in a regular graph, so a large class counts only if it looks the same
 * from two of its nodes. */
static bjx_error count_alike(const bjx_side *side, const int32_t *known, const bjx_qap_run *run,
                             int32_t *counts) {
    bjx_colouring state = bjx_take_colouring(side, run);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    bjx_start_colours(&state, known);
    bjx_refine_colours(&state, BJX_COLOUR_ROUNDS);
    bjx_sort_by_colour(&state);
    for (int32_t first = 0, end = 0; first < side->count; first = end) {
        end = bjx_end_of_colour(&state, first);
        bool is_false = end - first > side->count / 4 + 1 &&
                        view_from(&state, known, state.order[first].node) !=
                            view_from(&state, known, state.order[end - 1].node);
        for (int32_t k = first; k < end; k++)
            counts[state.order[k].node] = is_false ? 1 : end - first;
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
