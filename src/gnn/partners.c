/* Up to a term for each node, a score is minus half a squared distance between embeddings. So
 * without a matrix of scores, each node shortlists its nearest, a sparse assignment pairs those,
 * and the nodes that are left go round again. */
#include "gnn/partners.h"

#include "base/status.h"
#include "bijex/assign.h"

#include <math.h>

enum {
    SHORTLIST = 8,
    TILE_ROWS = 40, /* a tile of scores stays in the first-level cache */
    TILE_COLS = 128
};

/* A pass that pairs fewer of the nodes that are left is the last: their embeddings are alike. */
static const double LEAST_PROGRESS = 0.25;

/* Fills `answer`, whose pairs come from the workspace. */
static bjx_error assign(const bjx_pass *pass, const bjx_matrix *matrix, bjx_assign_options options,
                        bjx_assignment *answer, bjx_fault *fault) {
    *answer = (bjx_assignment){0};
    answer->rows = BJX_TAKE(pass->workspace, matrix->rows, int64_t);
    answer->cols = BJX_TAKE(pass->workspace, matrix->rows, int64_t);
    options.control = bjx_control_within(pass->stop);
    bjx_error error = pass->workspace->failed
                          ? BJX_OUT_OF_MEMORY
                          : bjx_assign(matrix, &options, pass->workspace, answer);
    if (error == BJX_OUT_OF_MEMORY)
        return bjx_out_of_memory(fault);
    if (error != BJX_OK || answer->status == BJX_INFEASIBLE)
        return bjx_invalid(fault,
                           "the model's scores overflow; train it with a lower learning rate");
    return BJX_OK;
}

/* The nodes of one graph that have no partner yet. */
typedef struct side {
    bjx_signal embedding;
    int32_t *nodes; /* -1 for one just paired */
    size_t count;
} side;

typedef struct shortlists {
    float *scores; /* SHORTLIST for each row, highest first */
    int32_t *cols;
} shortlists;

static void admit(float *best, int32_t *cols, const float *scores, size_t first, size_t count) {
    int better = 0;
    for (size_t k = 0; k < count; k++)
        better += scores[k] > best[SHORTLIST - 1];
    for (size_t k = 0; better && k < count; k++) {
        if (!(scores[k] > best[SHORTLIST - 1]))
            continue;
        int place = SHORTLIST - 1;
        for (; place > 0 && scores[k] > best[place - 1]; place--) {
            best[place] = best[place - 1];
            cols[place] = cols[place - 1];
        }
        best[place] = scores[k];
        cols[place] = (int32_t)(first + k);
    }
}

/* A row gets a last entry of 1, and a column one of minus half its squared length. */
static void copy_extended(bjx_signal out, const side *from, size_t first, bool is_row) {
    size_t width = from->embedding.cols;
    for (size_t k = 0; k < out.rows; k++) {
        const float *node = bjx_signal_row(from->embedding, (size_t)from->nodes[first + k]);
        memcpy(bjx_signal_row(out, k), node, width * sizeof *node);
        bjx_signal_row(out, k)[width] =
            is_row ? 1 : -BJX_PRODUCTS->dot(node, node, bjx_padded(width)) / 2;
    }
}

static size_t at_most(size_t count, size_t most) {
    return count < most ? count : most;
}

static bool find_nearest(const bjx_pass *pass, const side *a, const side *b, shortlists lists) {
    size_t width = a->embedding.cols + 1;
    bjx_signal rows = bjx_take_signal(pass->workspace, a->count, width);
    bjx_signal cols = bjx_take_signal(pass->workspace, TILE_COLS, width);
    bjx_signal turned = bjx_take_zeros(pass->workspace, width, TILE_COLS);
    bjx_signal tile = bjx_take_signal(pass->workspace, TILE_ROWS, TILE_COLS);
    if (pass->workspace->failed)
        return false;
    copy_extended(rows, a, 0, true);
    for (size_t k = 0; k < a->count * SHORTLIST; k++) {
        lists.scores[k] = -INFINITY;
        lists.cols[k] = -1;
    }
    for (size_t col = 0; col < b->count; col += TILE_COLS) {
        cols.rows = at_most(b->count - col, TILE_COLS);
        copy_extended(cols, b, col, false);
        bjx_transpose_signal(turned, cols);
        for (size_t row = 0; row < a->count; row += TILE_ROWS) {
            tile.rows = at_most(a->count - row, TILE_ROWS);
            if (!bjx_multiply_signals(tile, bjx_signal_rows(rows, row, tile.rows), turned, 0,
                                      pass->stop))
                return false;
            for (size_t k = 0; k < tile.rows; k++)
                admit(lists.scores + (row + k) * SHORTLIST, lists.cols + (row + k) * SHORTLIST,
                      bjx_signal_row(tile, k), col, cols.rows);
        }
    }
    return true;
}

/* Packs the lists into a sparse matrix of squared distances, and returns the largest. */
static double measure_lists(const side *a, const side *b, shortlists lists, int32_t *offsets) {
    double largest = 0;
    int32_t count = offsets[0] = 0;
    for (size_t row = 0; row < a->count; offsets[++row] = count)
        for (size_t k = row * SHORTLIST; k < (row + 1) * SHORTLIST && lists.cols[k] >= 0; k++) {
            const float *x = bjx_signal_row(a->embedding, (size_t)a->nodes[row]);
            const float *y = bjx_signal_row(b->embedding, (size_t)b->nodes[lists.cols[k]]);
            float square = 0;
            for (size_t col = 0; col < a->embedding.cols; col++)
                square += (x[col] - y[col]) * (x[col] - y[col]);
            lists.cols[count] = lists.cols[k];
            lists.scores[count++] = square;
            largest = bjx_max(largest, square);
        }
    return largest;
}

static void drop_paired(side *nodes) {
    size_t kept = 0;
    for (size_t k = 0; k < nodes->count; k++)
        if (nodes->nodes[k] >= 0)
            nodes->nodes[kept++] = nodes->nodes[k];
    nodes->count = kept;
}

static bjx_error pair_nearest(const bjx_pass *pass, side *a, side *b, int64_t *mapping,
                              bjx_fault *fault) {
    shortlists lists;
    lists.scores = BJX_TAKE(pass->workspace, a->count * SHORTLIST, float);
    lists.cols = BJX_TAKE(pass->workspace, a->count * SHORTLIST, int32_t);
    int32_t *offsets = BJX_TAKE(pass->workspace, a->count + 1, int32_t);
    if (!find_nearest(pass, a, b, lists))
        return bjx_pass_error(pass, fault);
    bjx_assign_options options = {.has_cost_limit = true,
                                  .cost_limit = 1 + measure_lists(a, b, lists, offsets)};
    bjx_matrix distances = {lists.scores,
                            BJX_FLOAT32,
                            a->count,
                            b->count,
                            .offsets = offsets,
                            .indices = lists.cols,
                            .index_type = BJX_INT32};
    bjx_assignment answer;
    BJX_TRY(assign(pass, &distances, options, &answer, fault));
    for (size_t k = 0; k < answer.pair_count; k++) {
        mapping[a->nodes[answer.rows[k]]] = b->nodes[answer.cols[k]];
        a->nodes[answer.rows[k]] = b->nodes[answer.cols[k]] = -1;
    }
    drop_paired(a);
    drop_paired(b);
    return BJX_OK;
}

static side every_node(bjx_signal embedding, bjx_workspace *workspace) {
    side all = {embedding, BJX_TAKE(workspace, embedding.rows, int32_t), embedding.rows};
    for (size_t node = 0; all.nodes && node < all.count; node++)
        all.nodes[node] = (int32_t)node;
    return all;
}

static bjx_error pair_embeddings(const bjx_pass *pass, const bjx_siamese *pair, int64_t *mapping,
                                 bjx_fault *fault) {
    side a = every_node(pair->a.nodes, pass->workspace),
         b = every_node(pair->b.nodes, pass->workspace);
    BJX_TRY(bjx_pass_error(pass, fault));
    bjx_mark mark = pass->workspace->top;
    for (double most_left = INFINITY; a.count && b.count && (double)a.count <= most_left;) {
        most_left = (double)a.count * (1 - LEAST_PROGRESS);
        BJX_TRY(pair_nearest(pass, &a, &b, mapping, fault));
        bjx_rewind(pass->workspace, mark);
    }
    return BJX_OK;
}

bjx_error bjx_choose_partners(const bjx_pass *pass, const bjx_siamese *pair, int64_t *mapping,
                              bjx_fault *fault) {
    for (size_t row = 0; row < pair->a.nodes.rows; row++)
        mapping[row] = -1;
    bjx_signal scores = pair->scores;
    if (!scores.values)
        return pair_embeddings(pass, pair, mapping, fault);
    bjx_matrix matrix = {scores.values, BJX_FLOAT32, scores.rows, scores.cols,
                         .stride = scores.stride};
    bjx_assignment answer;
    BJX_TRY(assign(pass, &matrix, (bjx_assign_options){.maximize = true}, &answer, fault));
    for (size_t k = 0; k < answer.pair_count; k++)
        mapping[answer.rows[k]] = answer.cols[k];
    return BJX_OK;
}
