/* Greedy choices, then bids, then shortest augmenting paths, all over whole rows.
 *
 * Rows are padded with +inf to `width` columns. Every function is inlined, so that the narrowest
 * widths become constants and their loops vanish. */
#include "linear/exact/small.h"

#include "simd/vector.h"

enum {
    WIDTH_STEP = BJX_ROW_PADDING
};

/* Bids per row without an increment. More rarely settle a row sooner than a search would. */
enum {
    BIDS_PER_ROW = 3
};

/* An auction repays its phases from this many rows, if a share of them is still free. */
enum {
    ROWS_FOR_AUCTION = 40,
    FREE_SHARE_FOR_AUCTION = 6
};
enum {
    AUCTION_PHASES = 3,
    AUCTION_BIDS_PER_ROW = 30,
    ROWS_PER_UNFINISHED_BID = 20
};
static const double FIRST_INCREMENT = 0.2, INCREMENT_RATIO = 6;

/* Rounding gathers from search to search, so the slack for ties grows with the rows. */
enum {
    ROWS_FOR_USUAL_SLACK = 64
};

enum {
    WORD = 64,
    WORDS = BJX_SMALL_SIDE / WORD
};

typedef struct small {
    int rows, cols;
    const double *costs, *skip;
    int32_t *col_of;
    double tie_slack;
    bool has_raised_prices;
    uint64_t free_cols[WORDS];
    int waiting_count;
    int32_t waiting[BJX_SMALL_SIDE]; /* the free rows */
    int32_t row_of[BJX_SMALL_SIDE];
    double least_cost[BJX_SMALL_SIDE]; /* by row */
    _Alignas(64) double price[BJX_SMALL_SIDE];
} small;

#define EACH_VECTOR(col, width) for (int col = 0; (col) < (width); (col) += BJX_LANES)
#define EACH_WORD(word, width) for (int word = 0; (word)*WORD < (width); (word)++)

/* The columns of one word whose values are at most `bound`, as bits. */
BJX_INLINE uint64_t word_at_most(const double *values, bjx_vec bound, int word, int width) {
    int count = width - word * WORD;
    values += (ptrdiff_t)word * WORD;
    uint64_t set = 0;
    if (count >= WORD) {
        BJX_UNROLL
        EACH_VECTOR(col, WORD) {
            set |= bjx_vec_at_most(bjx_vec_load(values + col), bound) << col;
        }
        return set;
    }
    for (int col = 0; col < count; col += WIDTH_STEP) {
        uint64_t step = 0;
        EACH_VECTOR(lane, WIDTH_STEP) {
            step |= bjx_vec_at_most(bjx_vec_load(values + col + lane), bound) << lane;
        }
        set |= step << col;
    }
    return set;
}

/* The first column whose value is at most some bound, and the first such that is free. */
typedef struct firsts {
    unsigned any, free; /* NONE or more if there is none */
} firsts;

enum {
    NONE = 1 << 20
};

BJX_INLINE unsigned first_of(uint64_t set, int word, unsigned earlier) {
    unsigned col = (unsigned)(word * WORD + __builtin_ctzll(set | (uint64_t)1 << 63));
    col |= NONE & -(unsigned)(set == 0);
    return col < earlier ? col : earlier;
}

BJX_INLINE firsts first_at_most(const small *s, const double *values, bjx_vec bound, int width) {
    firsts found = {~0U, ~0U};
    EACH_WORD(word, width) {
        uint64_t set = word_at_most(values, bound, word, width);
        found.any = first_of(set, word, found.any);
        found.free = first_of(set & s->free_cols[word], word, found.free);
    }
    return found;
}

BJX_INLINE const double *row_costs(const small *s, int row, int width) {
    return s->costs + (ptrdiff_t)row * width;
}

BJX_INLINE bjx_vec net_costs(const small *s, int row, int col, int width) {
    return bjx_vec_load(row_costs(s, row, width) + col) - bjx_vec_load(s->price + col);
}

BJX_INLINE double net_cost(const small *s, int row, int col, int width) {
    return row_costs(s, row, width)[col] - s->price[col];
}

BJX_INLINE double least_net_cost(const small *s, int row, int width) {
    bjx_vec least = bjx_vec_fill(INFINITY);
    EACH_VECTOR(col, width) {
        least = bjx_vec_min(least, net_costs(s, row, col, width));
    }
    return bjx_vec_least(least)[0];
}

BJX_INLINE void pair(small *s, int row, unsigned col, int width) {
    s->col_of[row] = (int32_t)col;
    s->row_of[col] = row;
    s->free_cols[width <= WORD ? 0 : col / WORD] &= ~((uint64_t)1 << col % WORD);
}

/* Pairs a row with a free column, or leaves it free. No branch: `pairs` is often a coin toss. */
BJX_INLINE void pair_if(small *s, int pairs, int row, unsigned col, int width) {
    s->col_of[row] = BJX_FREE + (((int32_t)col - BJX_FREE) & -pairs);
    s->row_of[col] += (row - BJX_FREE) & -pairs;
    s->free_cols[width <= WORD ? 0 : col / WORD] ^= (uint64_t)pairs << col % WORD;
}

BJX_INLINE void keep_or_wait(small *s, int is_kept, int row, int col, int width) {
    pair_if(s, is_kept, row, col & -is_kept, width);
    s->waiting[s->waiting_count] = row;
    s->waiting_count += !is_kept;
}

BJX_INLINE void free_all_cols(small *s, int width) {
    EACH_WORD(word, width) {
        int spare = (word + 1) * WORD - s->cols;
        s->free_cols[word] = ~(uint64_t)0 >> (spare > 0 ? spare : 0);
    }
    for (int col = 0; col < width; col++)
        s->row_of[col] = BJX_FREE;
    s->waiting_count = 0;
}

BJX_INLINE void free_everything(small *s, int width) {
    free_all_cols(s, width);
    for (int row = 0; row < s->rows; row++)
        s->waiting[row] = row;
    s->waiting_count = s->rows;
}

/* At prices of 0, gives each row a free column at its least cost.
 * Returns the summed magnitudes of the least costs, or NaN if a cost is out of range. */
BJX_INLINE double choose_greedily(small *s, int width) {
    bjx_vec checksum = {0}; /* NaN survives a sum, though not a minimum */
    double magnitudes = 0;
    free_all_cols(s, width);
    int waiting_count = 0;
    for (int row = 0; row < s->rows; row++) {
        const double *costs = row_costs(s, row, width);
        bjx_vec least = bjx_vec_load(costs);
        bjx_vec sum = least;
        for (int col = BJX_LANES; col < width; col += BJX_LANES) {
            least = bjx_vec_min(least, bjx_vec_load(costs + col));
            sum += bjx_vec_load(costs + col);
        }
        checksum += sum;
        least = bjx_vec_least(least);
        s->least_cost[row] = least[0];
        bool skips = s->skip && s->skip[row] <= least[0];
        magnitudes += fabs(least[0] < INFINITY && !skips ? least[0] : 0);

        unsigned col = first_at_most(s, costs, least, width).free;
        int found = (col < NONE) & !skips & (least[0] < INFINITY);
        pair_if(s, found, row, col & -found, width);
        s->col_of[row] -= skips * (BJX_FREE - BJX_SKIPPED);
        s->waiting[waiting_count] = row;
        waiting_count += !found & !skips;
    }
    s->waiting_count = waiting_count;
    return bjx_vec_has_nan(checksum) || magnitudes > BJX_SAFE_RANGE ? NAN : magnitudes;
}

/* Prices each column at its least cost, or at 0 if that is out of range. */
BJX_INLINE void reduce_columns(small *s, int width) {

    EACH_VECTOR(col, width) {
        bjx_vec least = bjx_vec_fill(INFINITY);
        for (int row = 0; row < s->rows; row++)
            least = bjx_vec_min(least, bjx_vec_load(row_costs(s, row, width) + col));

        bjx_vec_store(s->price + col,
                      bjx_vec_if_less(least, bjx_vec_fill(BJX_SAFE_RANGE), least, (bjx_vec){0}));
    }
    s->has_raised_prices = true;
    /* A pair at its column's least cost has a net cost of 0, and none is lower. */
    free_all_cols(s, width);
    for (int row = 0; row < s->rows; row++) {
        int col = s->col_of[row] < 0 ? 0 : s->col_of[row];
        int is_kept = (s->col_of[row] >= 0) & (net_cost(s, row, col, width) == 0);
        keep_or_wait(s, is_kept, row, col, width);
    }
}

/* Free rows take their best columns in turn, and lower the price until their second best is
 * better by `increment`. With no increment, every matched row keeps its least net cost.
 * For balanced problems. */
BJX_INLINE int bid(small *s, double increment, double largest_bid, int bids, int rows_to_leave,
                   int width) {
    _Alignas(64) double net[BJX_SMALL_SIDE];
    enum {
        RING = 2 * BJX_SMALL_SIDE
    };
    int32_t queue[RING];
    int ties = 0;
    unsigned head = 0;
    unsigned tail = (unsigned)s->waiting_count;
    for (unsigned k = 0; k < tail; k++)
        queue[k] = s->waiting[k];
    s->waiting_count = 0;
    for (; (int)(tail - head) > rows_to_leave && bids > 0; bids--) {
        int row = queue[head++ % RING];
        bjx_vec_top2 top = {bjx_vec_fill(INFINITY), bjx_vec_fill(INFINITY)};
        EACH_VECTOR(col, width) {
            bjx_vec costs = net_costs(s, row, col, width);
            bjx_vec_store(net + col, costs);
            top = bjx_vec_top2_add(top, costs);
        }
        top = bjx_vec_top2_least(top);
        firsts best = first_at_most(s, net, top.best + s->tie_slack, width);
        double lead = top.second[0] - top.best[0];
        unsigned col = best.free < NONE ? best.free : best.any;
        bool is_tied = !(lead > s->tie_slack);
        ties += is_tied;
        if ((is_tied && increment == 0 && best.free >= NONE) || top.best[0] > BJX_SAFE_RANGE) {
            s->waiting[s->waiting_count++] = row;
            continue;
        }
        double drop = (is_tied ? 0 : bjx_min(lead, largest_bid)) + increment;
        STAT(bids);
        bjx_vec_set_element(s->price, col, bjx_vec_fill(s->price[col] - drop));
        queue[tail % RING] = s->row_of[col];
        tail += s->row_of[col] != BJX_FREE;
        pair(s, row, col, width);
    }
    while (head != tail)
        s->waiting[s->waiting_count++] = queue[head++ % RING];
    return ties;
}

/* The mean excess of a net cost over its row's least, in a few rows. It is 0 if neighbouring rows
 * can often exchange columns for nothing: an auction would blur those ties, and slow the search. */
BJX_INLINE double net_cost_spread(const small *s, int width) {
    double sum = 0;
    int count = 0;
    int ties = 0;
    for (int row = s->rows / 8; row < s->rows; row += s->rows / 4) {
        const double *costs = row_costs(s, row, width);
        const double *above = row_costs(s, row - 1, width);
        double least = least_net_cost(s, row, width);
        for (int col = 1 + row % 2; col < s->cols; col += 2) {
            double excess = costs[col] - s->price[col] - least;
            double gain = (costs[col] - costs[col - 1]) - (above[col] - above[col - 1]);
            sum += excess < BJX_SAFE_RANGE ? excess : 0;
            count += excess < BJX_SAFE_RANGE;
            ties += fabs(gain) <= 16 * s->tie_slack;
        }
    }
    return ties * P(41, 16) < count ? sum / count : 0;
}

/* Leaves only matched rows that have their least net cost. One loop serves every phase, since
 * each inlined copy of `bid` is large. */
BJX_INLINE void run_bidding(small *s, double largest_bid, int width) {
    double increment = 0;
    for (int phase = -1;; phase++) {
        int ties = bid(s, increment, largest_bid,
                       s->rows * (increment ? AUCTION_BIDS_PER_ROW : P(26, BIDS_PER_ROW)),
                       increment ? s->rows / ROWS_PER_UNFINISHED_BID : 0, width);
        if (phase < 0 && s->rows >= P(24, ROWS_FOR_AUCTION) && ties < P(25, 0.15) * s->rows &&
            s->waiting_count > s->rows / P(27, FREE_SHARE_FOR_AUCTION))
            increment = P(32, FIRST_INCREMENT) * INCREMENT_RATIO * net_cost_spread(s, width);
        if (increment == 0)
            return;
        increment = phase + 1 < P(28, AUCTION_PHASES) ? increment / INCREMENT_RATIO : 0;
        free_everything(s, width);
    }
}

/* Takes over a guess: its prices, and those of its pairs that have their least net cost. */
BJX_INLINE void keep_tight_pairs(small *s, const int32_t *guess, const double *price, int width) {
    memcpy(s->price, price, s->cols * sizeof *price);
    s->has_raised_prices = true;
    free_all_cols(s, width);
    double magnitudes = 0;
    for (int row = 0; row < s->rows; row++)
        magnitudes += guess[row] < 0 ? 0 : fabs(row_costs(s, row, width)[guess[row]]);
    s->tie_slack = magnitudes < BJX_SAFE_RANGE ? BJX_TIE_SLACK * magnitudes / s->rows : 0;
    for (int row = 0; row < s->rows; row++) {
        int col = guess[row];
        double least = bjx_min(least_net_cost(s, row, width), BJX_SAFE_RANGE);
        int is_kept = col >= 0 && net_cost(s, row, col, width) <= least + s->tie_slack;
        keep_or_wait(s, is_kept, row, col, width);
    }
}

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
    _Alignas(64) double distance[BJX_SMALL_SIDE];   /* +inf once settled */
    _Alignas(64) double open_price[BJX_SMALL_SIDE]; /* -inf once settled, so never reached again */
    _Alignas(64) double via_batch[BJX_SMALL_SIDE];
    int visit_count;
    visit visits[BJX_SMALL_SIDE + 1]; /* the start, and the holders of the settled columns */
} tree;

/* Relaxes the batch at `first`, repeating its last row to fill `unrolled` places. Returns the least
 * distance to a column that is not settled. */
BJX_INLINE double relax(const small *s, tree *t, int first, int unrolled, int width) {
    const double *costs[BATCH];
    double bases[BATCH];
    for (int k = 0, size = t->visits[first].batch_size; k < unrolled; k++) {
        const visit *visited = &t->visits[first + (k == 0 || k < size ? k : size - 1)];
        costs[k] = row_costs(s, visited->row, width);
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
    STAT(visits);
    return bjx_vec_least(least)[0];
}

/* The row through which a column was reached. */
BJX_INLINE int row_before(const small *s, const tree *t, int col, int width) {
    const visit *batch = &t->visits[(int)t->via_batch[col]];
    int best = 0;
    for (int k = 1; k < batch->batch_size; k++)
        if (row_costs(s, batch[k].row, width)[col] + batch[k].base <
            row_costs(s, batch[best].row, width)[col] + batch[best].base)
            best = k;
    return batch[best].row;
}

/* Ends a search at distance `length`, where `row` moves to `col` or is skipped. */
BJX_INLINE void augment(small *s, const tree *t, int row, int col, double length, int width) {
    for (int k = 1; k < t->visit_count; k++) {
        double short_by = length - t->visits[k].distance;
        s->price[s->col_of[t->visits[k].row]] -= short_by > s->tie_slack ? short_by : 0;
    }
    for (;;) {
        int vacated = s->col_of[row];
        if (col == BJX_SKIPPED)
            s->col_of[row] = BJX_SKIPPED;
        else
            pair(s, row, col, width);
        if (row == t->visits[0].row)
            return;
        col = vacated;
        row = row_before(s, t, col, width);
    }
}

/* Settles every column at `distance`, unless one is free: then returns that one. */
BJX_INLINE int settle_ties(const small *s, tree *t, double distance, int width) {
    uint64_t tied[WORDS];
    tied[0] = 0;
    unsigned words = 0;
    unsigned free_col = NONE;
    EACH_WORD(word, width) {
        tied[word] = word_at_most(t->distance, bjx_vec_fill(distance + s->tie_slack), word, width);
        words |= (unsigned)(tied[word] != 0) << word;
        free_col = first_of(tied[word] & s->free_cols[word], word, free_col);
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
            int row = s->row_of[col];
            t->visits[count++] = (visit){row, 1, distance - net_cost(s, row, col, width), distance};
        } while (set &= set - 1);
    } while (width > WORD && (words &= words - 1));
    t->visit_count = count;
    return BJX_FREE;
}

BJX_INLINE bjx_outcome search(small *s, int start, int width) {
    tree t;
    t.visits[0] = (visit){.row = start, .batch_size = 1};
    t.visit_count = 1;
    EACH_VECTOR(col, width) {
        bjx_vec_store(t.distance + col, bjx_vec_fill(INFINITY));
        bjx_vec_store(t.open_price + col, bjx_vec_load(s->price + col));
        bjx_vec_store(t.via_batch + col, bjx_vec_fill(0));
    }
    double skip_distance = INFINITY;
    int skipping_row = BJX_FREE;
    double distance = -INFINITY;
    for (int next = 0;;) {
        int first = next++;
        double nearest = 0;
        if (next == t.visit_count) {
            nearest = relax(s, &t, first, 1, width);
        } else {
            next = first + BATCH < t.visit_count ? first + BATCH : t.visit_count;
            t.visits[first].batch_size = next - first;
            nearest = relax(s, &t, first, BATCH, width);
        }
        for (int k = first; s->skip && k < next; k++) {
            double skipping = t.visits[k].base + s->skip[t.visits[k].row];
            skipping_row = skipping < skip_distance ? t.visits[k].row : skipping_row;
            skip_distance = bjx_min(skipping, skip_distance);
        }
        nearest = bjx_min(nearest, skip_distance);
        if (next == t.visit_count)
            distance = nearest;
        else if (nearest > distance + s->tie_slack)
            continue;
        if (distance > BJX_SAFE_RANGE)
            return distance == INFINITY ? BJX_NO_MATCHING : BJX_OUT_OF_RANGE;
        int col = nearest == skip_distance ? BJX_SKIPPED : settle_ties(s, &t, distance, width);
        if (col != BJX_FREE) {
            int row = col == BJX_SKIPPED ? skipping_row : row_before(s, &t, col, width);
            augment(s, &t, row, col, distance, width);
            return BJX_SOLVED;
        }
    }
}

BJX_INLINE double measure_gap(const small *s, const double *paid, int width) {
    double gap = 0;
    for (int row = 0; row < s->rows; row++) {
        int col = s->col_of[row];
        /* While prices have only fallen from 0, no net cost lies below its row's least cost. */
        if (!s->has_raised_prices && col >= 0 && paid[row] - s->price[col] == s->least_cost[row])
            continue;
        double other = least_net_cost(s, row, width);
        if (s->skip && col >= 0)
            other = bjx_min(other, s->skip[row]);
        gap += bjx_row_gap(paid[row] - (col >= 0 ? s->price[col] : 0), other);
    }
    return gap;
}

BJX_INLINE void fetch_padded(const bjx_source *source, double *costs, int width) {
    static const double PADDING[2 * WIDTH_STEP] = {
        -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY,
        INFINITY,  INFINITY,  INFINITY,  INFINITY,  INFINITY,  INFINITY,  INFINITY,  INFINITY};
    source->fetch(source, 0, source->rows, costs, width);
    for (int row = 0; row < source->rows && source->cols < width; row++) {
        double *last_step = costs + (ptrdiff_t)(row + 1) * width - WIDTH_STEP;
        EACH_VECTOR(lane, WIDTH_STEP) {
            bjx_vec padding = bjx_vec_load(PADDING + (width - source->cols) + lane);
            bjx_vec_store(
                last_step + lane,
                bjx_vec_if_less(padding, bjx_vec_fill(0), bjx_vec_load(last_step + lane), padding));
        }
    }
}

BJX_INLINE bjx_outcome solve_at_width(const bjx_source *source, double *costs,
                                      bjx_solution *solution, int width) {
    small s;
    s.rows = source->rows;
    s.cols = source->cols;
    s.costs = costs;
    s.has_raised_prices = false;
    s.skip = source->skip;
    s.col_of = solution->col_of;
    EACH_VECTOR(col, width) {
        bjx_vec_store(s.price + col, bjx_vec_fill(0));
    }
    int32_t guess[BJX_SMALL_SIDE];
    bool is_warm = solution->is_warm && bjx_is_balanced(source);
    if (is_warm)
        memcpy(guess, solution->col_of, s.rows * sizeof *guess);
    fetch_padded(source, costs, width);

    double least_costs = choose_greedily(&s, width);
    if (isnan(least_costs))
        return BJX_OUT_OF_RANGE;
    s.tie_slack = BJX_TIE_SLACK * least_costs / ROWS_FOR_USUAL_SLACK;
    bool was_greedy = s.waiting_count == 0;
    if (!was_greedy && is_warm)
        keep_tight_pairs(&s, guess, solution->price, width);
    if (bjx_is_balanced(source) && s.waiting_count > 1 + s.rows / P(31, 4)) {
        reduce_columns(&s, width);
        run_bidding(&s, bjx_largest_bid(least_costs / s.rows), width);
    }
    for (int k = 0; k < s.waiting_count; k++) {
        bjx_outcome outcome = search(&s, s.waiting[k], width);
        if (outcome != BJX_SOLVED)
            return outcome;
    }

    for (int row = 0; row < s.rows; row++) {
        int col = s.col_of[row];
        solution->paid[row] = *(col >= 0 ? row_costs(&s, row, width) + col : s.skip + row);
    }
    EACH_VECTOR(col, width) {
        bjx_vec_store(solution->price + col, bjx_vec_load(s.price + col));
    }
    solution->gap = was_greedy ? 0 : measure_gap(&s, solution->paid, width);
    return BJX_SOLVED;
}

static bjx_outcome solve(const bjx_source *source, double *costs, bjx_solution *solution) {
    int width = (int)bjx_round_up(source->cols, WIDTH_STEP);
    if (width == 8)
        return solve_at_width(source, costs, solution, 8);
    if (width == 16)
        return solve_at_width(source, costs, solution, 16);
    if (width == 32)
        return solve_at_width(source, costs, solution, 32);
    if (width <= 64) /* the same call, compiled for sets of one word */
        return solve_at_width(source, costs, solution, width);
    return solve_at_width(source, costs, solution, width);
}

const bjx_small_kernels BJX_SIMD_NAME(bjx_small) = {solve};
