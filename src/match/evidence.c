#include "match/evidence.h"

#include "base/scalar.h"

#include <math.h>
#include <string.h>

/* A search overstates agreement, so the coldness never assumes less noise than this. */
static const double LEAST_NOISE = 0.02;

/* Over the pairs of rows, and their columns. A directed link is two cells. */
typedef struct tally {
    double cells, in_rows, in_cols, in_both;
    double expected;                             /* in both, from the degrees */
    double sum_x, sum_y, sum_xx, sum_yy, sum_xy; /* of the strengths of the cells in both */
} tally;

static void count_cell(tally *sums, double x, double y) {
    if (x == 0 || y == 0)
        return;
    sums->in_both++;
    sums->sum_x += x;
    sums->sum_y += y;
    sums->sum_xx += x * x;
    sums->sum_yy += y * y;
    sums->sum_xy += x * y;
}

/* Counts each link from both its ends. */
static tally take_tally(const bjx_match_model *model, const int32_t *placement, bool *is_taken) {
    const bjx_side *rows = &model->rows, *cols = &model->cols;
    tally sums = {.cells = (double)rows->count * (rows->count - 1)};
    memset(is_taken, 0, cols->count * sizeof *is_taken);
    for (int32_t row = 0; row < rows->count; row++)
        is_taken[placement[row]] = true;
    for (int32_t row = 0; row < rows->count; row++) {
        int32_t col = placement[row];
        for (int32_t l = cols->links.offsets[col]; l < cols->links.offsets[col + 1]; l++)
            sums.in_cols += is_taken[cols->links.neighbors[l]] && cols->out[l] != 0;
        for (int32_t k = rows->links.offsets[row]; k < rows->links.offsets[row + 1]; k++) {
            if (rows->out[k] == 0)
                continue;
            int32_t other = placement[rows->links.neighbors[k]],
                    link = bjx_find_edge(&cols->links, col, other);
            double degrees = (double)bjx_degree(cols->given, col) * bjx_degree(&cols->links, other);
            sums.in_rows++;
            sums.expected += bjx_min(degrees / (bjx_link_ends(cols) + 1), 1);
            if (link >= 0)
                count_cell(&sums, rows->out[k], cols->out[link]);
        }
    }
    return sums;
}

static double surprise_of(double count, double expected) {
    return count > 0 ? count * log(count / bjx_max(expected, 0.5)) : 0;
}

/* The squared correlation of the strengths of the cells in both; 0 if they are all alike. */
static double shared_variance(const tally *sums) {
    double n = sums->in_both, xx = n * sums->sum_xx - sums->sum_x * sums->sum_x;
    double yy = n * sums->sum_yy - sums->sum_y * sums->sum_y,
           xy = n * sums->sum_xy - sums->sum_x * sums->sum_y;
    bool vary = xx > 1e-6 * n * sums->sum_xx && yy > 1e-6 * n * sums->sum_yy;
    return vary && xy > 0 ? bjx_min(xy * xy / (xx * yy), 1 - LEAST_NOISE) : 0;
}

/* In nats, for cells that are independent. */
static double surprise(const tally *sums) {
    double both = sums->in_both, expected = bjx_min(sums->expected, both);
    double neither = sums->cells - sums->in_rows - sums->in_cols;
    return surprise_of(both, expected) +
           surprise_of(sums->in_rows - both, sums->in_rows - expected) +
           surprise_of(sums->in_cols - both, sums->in_cols - expected) +
           surprise_of(neither + both, neither + expected) -
           both * log(1 - shared_variance(sums)) / 2;
}

/* Of the odds on a common link; or, where nearly all cells are links, from Gaussian strengths. */
static double coldness_of(const tally *sums) {
    double kept = bjx_min(sums->in_both, (1 - LEAST_NOISE) * bjx_min(sums->in_rows, sums->in_cols));
    double neither = sums->cells - sums->in_rows - sums->in_cols + kept;
    double odds = (kept + 1) * (bjx_max(neither, 0) + 1) /
                  ((sums->in_rows - kept + 1) * (sums->in_cols - kept + 1));
    double shared = shared_variance(sums);
    bool is_full = sums->in_both > sums->cells / 2 && shared > 0;
    return bjx_max(is_full ? bjx_min(4 * sqrt(shared) / (1 - shared), 8) : log(odds), 1);
}

/* With weights, only an exact copy is sure to be best. */
static bool is_covered(const bjx_match_model *model, const int32_t *placement) {
    const bjx_graph *a = model->rows.given, *b = model->cols.given;
    int64_t alike = 0, in_a = a->offsets[a->node_count], in_b = b->offsets[b->node_count];
    for (size_t row = 0; row < a->node_count; row++)
        for (int32_t k = a->offsets[row]; k < a->offsets[row + 1]; k++)
            alike += bjx_weight_at(a, k) ==
                     bjx_edge_weight(b, placement[row], placement[a->neighbors[k]]);
    return a->weights || b->weights ? alike == in_a && alike == in_b
                                    : alike == in_a || alike == in_b;
}

bjx_evidence bjx_weigh_placement(const bjx_match_model *model, const int32_t *placement,
                                 bool *is_taken) {
    tally sums = take_tally(model, placement, is_taken);
    double fewer = bjx_min(sums.in_rows, sums.in_cols), copies = model->is_directed ? 1 : 2;
    double placements = 0;
    for (int32_t k = model->known_count; k < model->rows.count; k++)
        placements += log(model->cols.count - k);
    double typical = sums.in_both > 0 ? sums.sum_x * sums.sum_y / (sums.in_both * sums.in_both) : 0;
    return (bjx_evidence){
        .noise = fewer > 0 ? 1 - sums.in_both / fewer : 0,
        .coldness = coldness_of(&sums),
        .chance_score = bjx_min(sums.expected, sums.in_both) * typical / copies,
        .significance = surprise(&sums) / copies / (placements + 1),
        .is_perfect = sums.in_both == fewer && is_covered(model, placement),
    };
}
