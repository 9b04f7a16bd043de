/* Shortest augmenting paths over whole rows. */
#ifndef BJX_LINEAR_WHOLE_ROWS_PATHS_H
#define BJX_LINEAR_WHOLE_ROWS_PATHS_H

#include "linear/exact/whole_rows/matching.h"

/* Rows at one distance are relaxed this many at a time, which shares most loads and stores. */
enum {
    BATCH = 4
};

typedef struct visit {
    int32_t row;
    int32_t batch_size; /* of the batch that starts here */
    double base;        /* the distance to the row, less its own net cost */
    double distance;
} visit;

/* Dijkstra's tree from one free row. */
typedef struct tree {
    _Alignas(64) double distance[BJX_WHOLE_ROWS_SIDE]; /* +inf once settled */
    _Alignas(
        64) double open_price[BJX_WHOLE_ROWS_SIDE]; /* -inf once settled, so never reached again */
    _Alignas(64) double via_batch[BJX_WHOLE_ROWS_SIDE];
    int visit_count;
    visit visits[BJX_WHOLE_ROWS_SIDE + 1]; /* the start, and the holders of the settled columns */
} tree;

/* Relaxes the batch at `first`, repeating its last row to fill `unrolled` places. Returns the least
 * distance to a column that is not settled. */
BJX_INLINE double relax(const matching *m, tree *t, int first, int unrolled, int width) {
    const double *costs[BATCH];
    double bases[BATCH];
    for (int k = 0, size = t->visits[first].batch_size; k < unrolled; k++) {
        const visit *visited = &t->visits[first + (k == 0 || k < size ? k : size - 1)];
        costs[k] = row_costs(m, visited->row, width);
        bases[k] = visited->base;
    }
    bjx_vec least = bjx_vec_fill(INFINITY);
    for (int step = 0; step < width; step += WIDTH_STEP) {
        bjx_vec step_least = bjx_vec_fill(INFINITY);
        EACH_VECTOR(lane, WIDTH_STEP) {
            int col = step + lane;
            bjx_vec offered = bjx_vec_load(costs[0] + col) + bases[0];
            for (int k = 1; k < unrolled; k++)
                offered = bjx_vec_min(offered, bjx_vec_load(costs[k] + col) + bases[k]);
            offered -= bjx_vec_load(t->open_price + col);
            bjx_vec known = bjx_vec_load(t->distance + col);
            bjx_vec_store(t->via_batch + col, bjx_vec_if_less(offered, known, bjx_vec_fill(first),
                                                              bjx_vec_load(t->via_batch + col)));
            known = bjx_vec_min(offered, known);
            bjx_vec_store(t->distance + col, known);
            step_least = lane ? bjx_vec_min(step_least, known) : known;
        }
        least = bjx_vec_min(least, step_least);
    }
    return bjx_vec_least(least)[0];
}

/* The row through which a column was reached. */
BJX_INLINE int row_before(const matching *m, const tree *t, int col, int width) {
    const visit *batch = &t->visits[(int)t->via_batch[col]];
    int best = 0;
    for (int k = 1; k < batch->batch_size; k++)
        if (row_costs(m, batch[k].row, width)[col] + batch[k].base <
            row_costs(m, batch[best].row, width)[col] + batch[best].base)
            best = k;
    return batch[best].row;
}

/* Ends a search at distance `length`, where `row` moves to `col` or is skipped. */
BJX_INLINE void augment(matching *m, const tree *t, int row, int col, double length, int width) {
    m->visits += t->visit_count;
    for (int k = 1; k < t->visit_count; k++) {
        double short_by = length - t->visits[k].distance;
        m->price[m->col_of[t->visits[k].row]] -= short_by > m->tie_slack ? short_by : 0;
    }
    for (;;) {
        int vacated = m->col_of[row];
        if (col == BJX_SKIPPED)
            m->col_of[row] = BJX_SKIPPED;
        else
            pair(m, row, col, width);
        if (row == t->visits[0].row)
            return;
        col = vacated;
        row = row_before(m, t, col, width);
    }
}

/* Settles every column at `distance`, unless one is free: then returns that one. */
BJX_INLINE int settle_ties(const matching *m, tree *t, double distance, int width) {
    uint64_t tied[WORDS];
    tied[0] = 0;
    unsigned words = 0;
    unsigned free_col = NONE;
    EACH_WORD(word, width) {
        tied[word] = word_at_most(t->distance, bjx_vec_fill(distance + m->tie_slack), word, width);
        words |= (unsigned)(tied[word] != 0) << word;
        free_col = first_of(tied[word] & m->free_cols[word], word, free_col);
    }
    if (free_col < NONE)
        return (int)free_col;
    int count = t->visit_count;
    do {
        int word = width <= WORD ? 0 : __builtin_ctz(words);
        uint64_t set = tied[word];
        do {
            int col = word * WORD + __builtin_ctzll(set);
            bjx_vec_set_element(t->distance, col, bjx_vec_fill(INFINITY));
            bjx_vec_set_element(t->open_price, col, bjx_vec_fill(-INFINITY));
            int row = m->row_of[col];
            t->visits[count++] = (visit){row, 1, distance - net_cost(m, row, col, width), distance};
        } while (set &= set - 1);
    } while (width > WORD && (words &= words - 1));
    t->visit_count = count;
    return BJX_FREE;
}

BJX_INLINE bjx_outcome search(matching *m, int start, int width) {
    tree t;
    t.visits[0] = (visit){.row = start, .batch_size = 1};
    t.visit_count = 1;
    EACH_VECTOR(col, width) {
        bjx_vec_store(t.distance + col, bjx_vec_fill(INFINITY));
        bjx_vec_store(t.open_price + col, bjx_vec_load(m->price + col));
        bjx_vec_store(t.via_batch + col, bjx_vec_fill(0));
    }
    double skip_distance = INFINITY;
    int skipping_row = BJX_FREE;
    double distance = -INFINITY;
    for (int next = 0;;) {
        int first = next++;
        double nearest = 0;
        if (next == t.visit_count) {
            nearest = relax(m, &t, first, 1, width);
        } else {
            next = first + BATCH < t.visit_count ? first + BATCH : t.visit_count;
            t.visits[first].batch_size = next - first;
            nearest = relax(m, &t, first, BATCH, width);
        }
        for (int k = first; m->skip && k < next; k++) {
            double skipping = t.visits[k].base + m->skip[t.visits[k].row];
            skipping_row = skipping < skip_distance ? t.visits[k].row : skipping_row;
            skip_distance = bjx_min(skipping, skip_distance);
        }
        nearest = bjx_min(nearest, skip_distance);
        if (next == t.visit_count)
            distance = nearest;
        else if (nearest > distance + m->tie_slack)
            continue;
        if (distance > BJX_SAFE_RANGE)
            return distance == INFINITY ? BJX_NO_MATCHING : BJX_OUT_OF_RANGE;
        int col = nearest == skip_distance ? BJX_SKIPPED : settle_ties(m, &t, distance, width);
        if (col != BJX_FREE) {
            int row = col == BJX_SKIPPED ? skipping_row : row_before(m, &t, col, width);
            augment(m, &t, row, col, distance, width);
            return BJX_SOLVED;
        }
    }
}

#endif
