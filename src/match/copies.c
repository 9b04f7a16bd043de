/* Exact copies, also of cubic graphs and tori, where the other methods have nothing to start from.
 * While nodes look alike, one is marked, and each like it in the other graph is tried until the
 * colours that spread from the two agree. There is no going back on a choice. */
#include "base/status.h"
#include "match/colours.h"
#include "match/search.h"

#include <string.h>

/* Limits on the nodes marked, and on the links passed over in all. */
static const int MOST_MARKS = 64;
static const int64_t MOST_WORK = 1000000000;

/* Once no colour is on more than one node in this many, what is left is mostly twins, which may
 * pair in any order; so only a few more are marked. */
static const int32_t NODES_PER_ALIKE = 4;
static const int MARKS_AMONG_FEW = 8;

typedef struct trial {
    bjx_colouring rows, cols;
    uint64_t *saved; /* the columns' colours before a mark */
    int64_t work;
} trial;

/* Returns the size of the largest class of rows, and where it begins in their order. */
static int32_t find_largest_class(const trial *t, int32_t *first) {
    bjx_sort_by_colour(&t->rows);
    bjx_sort_by_colour(&t->cols);
    int32_t largest = 0;
    for (int32_t begin = 0, end = 0; begin < t->rows.side->count; begin = end) {
        end = bjx_end_of_colour(&t->rows, begin);
        *first = end - begin > largest ? begin : *first;
        largest = end - begin > largest ? end - begin : largest;
    }
    return largest;
}

/* Marks a row of the class, and the first column of it that looks the same. False if none does. */
static bool mark_pair(trial *t, int32_t first, int32_t count) {
    uint64_t sums[BJX_COLOUR_ROUNDS];
    t->rows.colours[t->rows.order[first].node]++;
    for (int round = 0; round < BJX_COLOUR_ROUNDS; round++)
        sums[round] = bjx_refine_colours(&t->rows, 1);
    size_t bytes = t->cols.side->count * sizeof *t->saved;
    memcpy(t->saved, t->cols.colours, bytes);
    for (int32_t k = first; k < first + count && t->work < MOST_WORK && !t->cols.stop->stopped;
         k++) {
        memcpy(t->cols.colours, t->saved, bytes);
        t->cols.colours[t->cols.order[k].node]++;
        int round = 0;
        while (round < BJX_COLOUR_ROUNDS && bjx_refine_colours(&t->cols, 1) == sums[round])
            round++;
        t->work += (round + 1) * ((int64_t)bjx_link_ends(t->cols.side) + t->cols.side->count);
        if (round == BJX_COLOUR_ROUNDS)
            return true;
    }
    return false;
}

static bool find_copy(trial *t, const bjx_match_model *model) {
    bjx_start_colours(&t->rows, model->known_col);
    bjx_start_colours(&t->cols, model->known_row);
    if (bjx_refine_colours(&t->rows, BJX_COLOUR_ROUNDS) !=
        bjx_refine_colours(&t->cols, BJX_COLOUR_ROUNDS))
        return false;
    int32_t first = 0;
    int32_t count = find_largest_class(t, &first);
    for (int marks = 0;
         count > 1 &&
         marks < (count > model->rows.count / NODES_PER_ALIKE ? MOST_MARKS : MARKS_AMONG_FEW);
         marks++) {
        if (!mark_pair(t, first, count))
            return false;
        count = find_largest_class(t, &first);
    }
    return true;
}

bjx_error bjx_offer_copy(bjx_match_search *search) {
    const bjx_match_model *model = search->model;
    const bjx_qap_run *run = &search->run;
    if (model->known_count > 0 || model->shunned || model->rows.count != model->cols.count ||
        bjx_link_ends(&model->rows) != bjx_link_ends(&model->cols))
        return BJX_OK;
    bjx_mark mark = run->workspace->top;
    trial t = {.rows = bjx_take_colouring(&model->rows, run)};
    t.cols = bjx_take_colouring(&model->cols, run);
    t.saved = BJX_TAKE(run->workspace, model->cols.count, uint64_t);
    int32_t *placement = BJX_TAKE(run->workspace, model->rows.count, int32_t);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    if (find_copy(&t, model)) {
        for (int32_t k = 0; k < model->rows.count; k++)
            placement[t.rows.order[k].node] = t.cols.order[k].node;
        if (bjx_weigh_placement(model, placement, search->is_taken).is_perfect)
            bjx_offer(search, placement, "colour refinement");
    }
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}
