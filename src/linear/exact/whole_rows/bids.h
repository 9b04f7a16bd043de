/* Column reduction and bidding over whole rows, for balanced problems. */
#ifndef BJX_LINEAR_WHOLE_ROWS_BIDS_H
#define BJX_LINEAR_WHOLE_ROWS_BIDS_H

#include "linear/exact/whole_rows/matching.h"

/* Bids per row without an increment. More rarely settle a row sooner than a search would. */
enum {
    BIDS_PER_ROW = 2
};

/* An auction repays its phases from this many rows, if enough are still free and few tie. */
enum {
    ROWS_FOR_AUCTION = 40,
    ROWS_PER_FREE_FOR_AUCTION = 4,
    ROWS_PER_TIE_FOR_AUCTION = 7,
    COSTS_PER_TIE_FOR_AUCTION = 16
};

/* Three coarse phases leave the searches short at these sizes. */
enum {
    AUCTION_PHASES = 3,
    AUCTION_BIDS_PER_ROW = 30,
    ROWS_PER_UNFINISHED_BID = 20
};
static const double FIRST_INCREMENT = 0.2, INCREMENT_RATIO = 6;

/* Prices each column at its least cost, or at 0 if that is out of range. */
BJX_INLINE void reduce_columns(matching *m, int width) {

    memcpy(m->price, m->costs, width * sizeof(double));
    for (int row = 1; row < m->rows; row += 2) {
        const double *costs = row_costs(m, row, width);
        const double *next_costs = row + 1 < m->rows ? costs + width : costs;
        EACH_VECTOR(col, width) {
            bjx_vec least = bjx_vec_min(bjx_vec_load(costs + col), bjx_vec_load(next_costs + col));
            bjx_vec_store(m->price + col, bjx_vec_min(least, bjx_vec_load(m->price + col)));
        }
    }
    EACH_VECTOR(col, width) {
        bjx_vec least = bjx_vec_load(m->price + col);

        bjx_vec_store(m->price + col,
                      bjx_vec_if_less(least, bjx_vec_fill(BJX_SAFE_RANGE), least, (bjx_vec){0}));
    }
    m->has_raised_prices = true;
    /* A pair at its column's least cost has a net cost of 0, and none is lower. */
    free_all_cols(m, width);
    for (int row = 0; row < m->rows; row++) {
        int col = m->col_of[row] < 0 ? 0 : m->col_of[row];
        int is_kept = (m->col_of[row] >= 0) & (net_cost(m, row, col, width) == 0);
        keep_or_wait(m, is_kept, row, col, width);
    }
}

/* Free rows take their best columns in turn, and lower the price until their second best is
 * better by `increment`. With no increment, every matched row keeps its least net cost.
 * Returns how many bids met a tie. */
BJX_INLINE int bid(matching *m, double increment, double largest_bid, int bids, int rows_to_leave,
                   int width) {
    _Alignas(64) double net[BJX_WHOLE_ROWS_SIDE];
    enum {
        RING = 2 * BJX_WHOLE_ROWS_SIDE
    };
    int32_t queue[RING];
    int ties = 0;
    unsigned head = 0;
    unsigned tail = (unsigned)m->waiting_count;
    for (unsigned k = 0; k < tail; k++)
        queue[k] = m->waiting[k];
    m->waiting_count = 0;
    for (; (int)(tail - head) > rows_to_leave && bids > 0; bids--) {
        int row = queue[head++ % RING];
        bjx_vec_top2 top = {bjx_vec_fill(INFINITY), bjx_vec_fill(INFINITY)};
        EACH_VECTOR(col, width) {
            bjx_vec costs = net_costs(m, row, col, width);
            bjx_vec_store(net + col, costs);
            top = bjx_vec_top2_add(top, costs);
        }
        top = bjx_vec_top2_least(top);
        firsts best = first_at_most(m, net, top.best + m->tie_slack, width);
        double lead = top.second[0] - top.best[0];
        unsigned col = best.free < NONE ? best.free : best.any;
        bool is_tied = !(lead > m->tie_slack);
        ties += is_tied;
        if ((is_tied && increment == 0 && best.free >= NONE) || top.best[0] > BJX_SAFE_RANGE) {
            m->waiting[m->waiting_count++] = row;
            continue;
        }
        double drop = (is_tied ? 0 : bjx_min(lead, largest_bid)) + increment;
        bjx_vec_set_element(m->price, col, bjx_vec_fill(m->price[col] - drop));
        queue[tail % RING] = m->row_of[col];
        tail += m->row_of[col] != BJX_FREE;
        pair(m, row, col, width);
    }
    while (head != tail)
        m->waiting[m->waiting_count++] = queue[head++ % RING];
    return ties;
}

/* The mean excess of a net cost over its row's least, in a few rows. It is 0 if neighbouring rows
 * can often exchange columns for nothing: an auction would blur those ties, and slow the search. */
BJX_INLINE double net_cost_spread(const matching *m, int width) {
    double sum = 0;
    int count = 0;
    int ties = 0;
    for (int row = m->rows / 8; row < m->rows; row += m->rows / 4) {
        const double *costs = row_costs(m, row, width);
        const double *above = row_costs(m, row - 1, width);
        double least = least_net_cost(m, row, width);
        for (int col = 1 + row % 2; col < m->cols; col += 2) {
            double excess = costs[col] - m->price[col] - least;
            double gain = (costs[col] - costs[col - 1]) - (above[col] - above[col - 1]);
            sum += excess < BJX_SAFE_RANGE ? excess : 0;
            count += excess < BJX_SAFE_RANGE;
            ties += fabs(gain) <= 16 * m->tie_slack;
        }
    }
    return ties * COSTS_PER_TIE_FOR_AUCTION < count ? sum / count : 0;
}

/* Leaves only matched rows that have their least net cost. One loop serves every phase, since
 * each inlined copy of `bid` is large. */
BJX_INLINE void run_bidding(matching *m, double largest_bid, int width) {
    double increment = 0;
    for (int phase = -1;; phase++) {
        int ties = bid(m, increment, largest_bid,
                       m->rows * (increment ? AUCTION_BIDS_PER_ROW : BIDS_PER_ROW),
                       increment ? m->rows / ROWS_PER_UNFINISHED_BID : 0, width);
        if (phase < 0 && m->rows >= ROWS_FOR_AUCTION && ties < m->rows / ROWS_PER_TIE_FOR_AUCTION &&
            m->waiting_count > m->rows / ROWS_PER_FREE_FOR_AUCTION)
            increment = FIRST_INCREMENT * INCREMENT_RATIO * net_cost_spread(m, width);
        if (increment == 0)
            return;
        increment = phase + 1 < AUCTION_PHASES ? increment / INCREMENT_RATIO : 0;
        free_everything(m, width);
    }
}

#endif
