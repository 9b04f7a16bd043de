#include "support/enumerate.h"

#include "support/harness.h"

#include <math.h>

enum {
    FRACTION_BITS = 56,
    MOST_MATCHINGS = 13327 /* of any size, in a 6 x 6 problem */
};

static bjx_int128 fixed_point(const problem *p, double value) {
    return (bjx_int128)ldexp(value, FRACTION_BITS - p->exponent);
}

bjx_int128 score_of(const problem *p, size_t pair_count, const int64_t *rows, const int64_t *cols) {
    bjx_int128 score = -fixed_point(p, p->options.cost_limit) * (bjx_int128)pair_count;
    for (size_t k = 0; k < pair_count; k++) {
        size_t entry = (size_t)entry_at(p, rows[k], cols[k]);
        score += bjx_dtype_is_integer(p->matrix.dtype)
                     ? bjx_integer_at(&p->matrix, entry) * ((bjx_int128)1 << FRACTION_BITS)
                     : fixed_point(p, bjx_double_at(&p->matrix, entry));
    }
    return p->options.maximize ? -score : score;
}

bool scores_agree(const problem *p, bjx_int128 left, bjx_int128 right) {
    double gap = ldexp(fabs((double)(left - right)), -FRACTION_BITS);
    return gap <= (bjx_dtype_is_integer(p->matrix.dtype) ? 0 : 1e-8);
}

static void record(const problem *p, matching found, ranking *all) {
    if (!p->options.has_cost_limit && all->count > 0) {
        if (found.pair_count < all->matchings[0].pair_count)
            return;
        if (found.pair_count > all->matchings[0].pair_count)
            all->count = 0;
    }
    found.score = score_of(p, found.pair_count, found.rows, found.cols);
    all->matchings[all->count++] = found;
}

static void extend(const problem *p, matching start, int64_t row, unsigned used, ranking *all) {
    if (row == (int64_t)p->matrix.rows) {
        record(p, start, all);
        return;
    }
    for (int64_t col = 0; col < (int64_t)p->matrix.cols; col++) {
        if (used >> col & 1 || entry_at(p, row, col) < 0)
            continue;
        matching longer = start;
        longer.rows[longer.pair_count] = row;
        longer.cols[longer.pair_count++] = col;
        extend(p, longer, row + 1, used | 1U << col, all);
    }
    extend(p, start, row + 1, used, all);
}

static int by_score(const void *left, const void *right) {
    const matching *first = left;
    const matching *second = right;
    return (first->score > second->score) - (first->score < second->score);
}

ranking rank_matchings(const problem *p) {
    ranking all = {.matchings = malloc(MOST_MATCHINGS * sizeof(matching))};
    if (!all.matchings)
        abort();
    extend(p, (matching){0}, 0, 0, &all);
    qsort(all.matchings, all.count, sizeof *all.matchings, by_score);
    return all;
}
