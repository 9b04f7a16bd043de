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

typedef bjx_uint128 col_set;

typedef struct small {
    int rows, cols;
    const double *costs, *skip;
    int32_t *col_of;
    col_set free_cols;
    int waiting_count;
    int32_t waiting[BJX_SMALL_SIDE]; /* the free rows */
    int32_t row_of[BJX_SMALL_SIDE];
    _Alignas(64) double price[BJX_SMALL_SIDE];
} small;

#define EACH_VECTOR(col, width) for (int col = 0; (col) < (width); (col) += BJX_LANES)

BJX_INLINE col_set only(int col, int width) {
    return width <= 64 ? (col_set)((uint64_t)1 << col) : (col_set)1 << col;
}

BJX_INLINE int first_of(col_set set, int width) {
    uint64_t low = (uint64_t)set;
    if (width <= 64)
        return __builtin_ctzll(low);
    uint64_t is_high = low == 0;
    return (int)(64 * is_high) + __builtin_ctzll(low | ((uint64_t)(set >> 64) & -is_high));
}

BJX_INLINE uint64_t word_at_most(const double *values, bjx_vec bound, int count) {
    uint64_t set = 0;
    for (int col = 0; col < count; col += WIDTH_STEP) {
        uint64_t step = 0;
        EACH_VECTOR(lane, WIDTH_STEP) {
            step |= bjx_vec_at_most(bjx_vec_load(values + col + lane), bound) << lane;
        }
        set |= step << col;
    }
    return set;
}

BJX_INLINE col_set cols_at_most(const double *values, bjx_vec bound, int width) {
    if (width <= 64)
        return word_at_most(values, bound, width);
    return word_at_most(values, bound, 64) | (col_set)word_at_most(values + 64, bound, width - 64)
                                                 << 64;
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

BJX_INLINE void pair(small *s, int row, int col, int width) {
    s->col_of[row] = col;
    s->row_of[col] = row;
    s->free_cols &= ~only(col, width);
}

BJX_INLINE void free_all_cols(small *s, int width) {
    s->free_cols = s->cols == BJX_SMALL_SIDE ? ~(col_set)0 : ((col_set)1 << s->cols) - 1;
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
    col_set free_cols = s->free_cols;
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
        bool skips = s->skip && s->skip[row] <= least[0];
        magnitudes += fabs(least[0] < INFINITY && !skips ? least[0] : 0);
        /* Without branches: whether a row finds a column is a coin toss. */
        col_set choices = cols_at_most(costs, least, width) & free_cols;
        choices &= -(col_set)(!skips & (least[0] < INFINITY));
        int found = choices != 0;
        int col = first_of(choices | only(width - 1, width), width);
        s->col_of[row] = found ? col : BJX_FREE - skips;
        s->row_of[col] += (row - BJX_FREE) & -found;
        free_cols ^= choices & -choices;
        s->waiting[waiting_count] = row;
        waiting_count += !found & !skips;
    }
    s->free_cols = free_cols;
    s->waiting_count = waiting_count;
    return bjx_vec_has_nan(checksum) || magnitudes > BJX_SAFE_RANGE ? NAN : magnitudes;
}

/* Prices each column at its least cost. False if that is out of range for some column. */
BJX_INLINE bool reduce_columns(small *s, int width) {
    col_set in_range = 0;
    EACH_VECTOR(col, width) {
        bjx_vec least = bjx_vec_fill(INFINITY);
        for (int row = 0; row < s->rows; row++)
            least = bjx_vec_min(least, bjx_vec_load(row_costs(s, row, width) + col));
        in_range |= (col_set)bjx_vec_less(least, bjx_vec_fill(BJX_SAFE_RANGE)) << col;
        bjx_vec_store(s->price + col,
                      bjx_vec_if_less(least, bjx_vec_fill(BJX_SAFE_RANGE), least, (bjx_vec){0}));
    }
    free_everything(s, width);
    return in_range == s->free_cols;
}

/* Free rows take their best columns in turn, and lower the price until their second best is
 * better by `increment`. With no increment, every matched row keeps its least net cost.
 * For balanced problems. */
BJX_INLINE void bid(small *s, double increment, double largest_bid, int bids, int rows_to_leave,
                    int width) {
    _Alignas(64) double net[BJX_SMALL_SIDE];
    uint8_t queue[256];
    unsigned head = 0;
    unsigned tail = (unsigned)s->waiting_count;
    for (unsigned k = 0; k < tail; k++)
        queue[k] = (uint8_t)s->waiting[k];
    s->waiting_count = 0;
    for (; (int)(tail - head) > rows_to_leave && bids > 0; bids--) {
        int row = queue[head++ % 256];
        bjx_vec_top2 top = {bjx_vec_fill(INFINITY), bjx_vec_fill(INFINITY)};
        EACH_VECTOR(col, width) {
            bjx_vec costs = net_costs(s, row, col, width);
            bjx_vec_store(net + col, costs);
            top = bjx_vec_top2_add(top, costs);
        }
        top = bjx_vec_top2_least(top);
        col_set best = cols_at_most(net, top.best, width);
        double drop = bjx_min(top.second[0] - top.best[0], largest_bid) + increment;
        if (drop == increment && (best & s->free_cols))
            best &= s->free_cols;
        else if (drop == 0 || top.best[0] > BJX_SAFE_RANGE)
            best = 0;
        if (!best) {
            s->waiting[s->waiting_count++] = row;
            continue;
        }
        int col = first_of(best, width);
        bjx_vec_set_element(s->price, col, bjx_vec_fill(s->price[col] - drop));
        queue[tail % 256] = (uint8_t)s->row_of[col];
        tail += s->row_of[col] != BJX_FREE;
        pair(s, row, col, width);
    }
    while (head != tail)
        s->waiting[s->waiting_count++] = queue[head++ % 256];
}

/* The mean excess of a net cost over its row's least, in a few rows, without stand-ins. */
BJX_INLINE double net_cost_spread(const small *s, double largest_bid, int width) {
    double sum = 0;
    int count = 0;
    for (int row = s->rows / 8; row < s->rows; row += s->rows / 4) {
        double least = least_net_cost(s, row, width);
        for (int col = row % 2; col < s->cols; col += 2) {
            double excess = net_cost(s, row, col, width) - least;
            sum += excess < 16 * largest_bid ? excess : 0;
            count += excess < 16 * largest_bid;
        }
    }
    return count ? sum / count : 0;
}

/* Leaves only matched rows that have their least net cost. One loop serves every phase, since
 * each inlined copy of `bid` is large. */
BJX_INLINE void run_bidding(small *s, double largest_bid, int width) {
    double increment = 0;
    for (int phase = -1;; phase++) {
        bid(s, increment, largest_bid, s->rows * (increment ? AUCTION_BIDS_PER_ROW : BIDS_PER_ROW),
            increment ? s->rows / ROWS_PER_UNFINISHED_BID : 0, width);
        if (phase < 0 && s->rows >= ROWS_FOR_AUCTION &&
            s->waiting_count > s->rows / FREE_SHARE_FOR_AUCTION)
            increment = FIRST_INCREMENT * net_cost_spread(s, largest_bid, width);
        else if (increment == 0)
            return;
        else
            increment = phase + 1 < AUCTION_PHASES ? increment / INCREMENT_RATIO : 0;
        free_everything(s, width);
    }
}

/* Takes over a guess: its prices, and those of its pairs that have their least net cost. */
BJX_INLINE void keep_tight_pairs(small *s, const int32_t *guess, const double *price, int width) {
    memcpy(s->price, price, s->cols * sizeof *price);
    free_all_cols(s, width);
    double magnitudes = 0;
    for (int row = 0; row < s->rows; row++)
        magnitudes += guess[row] < 0 ? 0 : fabs(row_costs(s, row, width)[guess[row]]);
    double slack = magnitudes < BJX_SAFE_RANGE ? BJX_TIE_SLACK * magnitudes / s->rows : 0;
    for (int row = 0; row < s->rows; row++) {
        int col = guess[row];
        double least = bjx_min(least_net_cost(s, row, width), BJX_SAFE_RANGE);
        if (col >= 0 && net_cost(s, row, col, width) <= least + slack)
            pair(s, row, col, width);
        else
            s->waiting[s->waiting_count++] = row;
    }
}

/* Dijkstra's tree from one free row. */
typedef struct tree {
    _Alignas(64) double distance[BJX_SMALL_SIDE];   /* +inf once settled */
    _Alignas(64) double open_price[BJX_SMALL_SIDE]; /* -inf once settled, so never reached again */
    _Alignas(64) double via_row[BJX_SMALL_SIDE];
    int settled_count;
    int32_t settled[BJX_SMALL_SIDE];
    double settled_at[BJX_SMALL_SIDE];
} tree;

/* Returns the least distance to a column that is not settled. */
BJX_INLINE bjx_vec relax(tree *t, const double *costs, int row, double base, int width) {
    bjx_vec least = bjx_vec_fill(INFINITY);
    for (int step = 0; step < width; step += WIDTH_STEP) {
        bjx_vec step_least = bjx_vec_fill(INFINITY);
        EACH_VECTOR(lane, WIDTH_STEP) {
            int col = step + lane;
            bjx_vec known = bjx_vec_load(t->distance + col);
            bjx_vec offered = bjx_vec_load(costs + col) - bjx_vec_load(t->open_price + col) + base;
            bjx_vec_store(t->via_row + col, bjx_vec_if_less(offered, known, bjx_vec_fill(row),
                                                            bjx_vec_load(t->via_row + col)));
            known = bjx_vec_min(offered, known);
            bjx_vec_store(t->distance + col, known);
            step_least = lane ? bjx_vec_min(step_least, known) : known;
        }
        least = bjx_vec_min(least, step_least);
    }
    return bjx_vec_least(least);
}

/* Ends a search at distance `length`, where `row` moves to `col` or is skipped. */
BJX_INLINE void augment(small *s, const tree *t, int start, int row, int col, double length,
                        int width) {
    for (int k = 0; k < t->settled_count; k++)
        s->price[t->settled[k]] += t->settled_at[k] - length;
    for (;;) {
        int vacated = s->col_of[row];
        if (col == BJX_SKIPPED)
            s->col_of[row] = BJX_SKIPPED;
        else
            pair(s, row, col, width);
        if (row == start)
            return;
        col = vacated;
        row = (int)t->via_row[col];
    }
}

BJX_INLINE bjx_outcome search(small *s, int start, int width) {
    tree t;
    t.settled_count = 0;
    EACH_VECTOR(col, width) {
        bjx_vec_store(t.distance + col, bjx_vec_fill(INFINITY));
        bjx_vec_store(t.open_price + col, bjx_vec_load(s->price + col));
        bjx_vec_store(t.via_row + col, bjx_vec_fill(0));
    }
    double skip_distance = INFINITY;
    int skipping_row = BJX_FREE;
    double base = 0; /* the distance to `row`, less its net cost */
    for (int row = start;;) {
        if (s->skip && base + s->skip[row] < skip_distance) {
            skip_distance = base + s->skip[row];
            skipping_row = row;
        }
        bjx_vec nearest = relax(&t, row_costs(s, row, width), row, base, width);
        double distance = bjx_min(nearest[0], skip_distance);
        if (distance > BJX_SAFE_RANGE)
            return distance == INFINITY ? BJX_NO_MATCHING : BJX_OUT_OF_RANGE;
        col_set tied = cols_at_most(t.distance, nearest, width);
        if (distance == skip_distance || (tied & s->free_cols)) {
            int col =
                distance == skip_distance ? BJX_SKIPPED : first_of(tied & s->free_cols, width);
            row = col == BJX_SKIPPED ? skipping_row : (int)t.via_row[col];
            augment(s, &t, start, row, col, distance, width);
            return BJX_SOLVED;
        }
        int col = first_of(tied, width);
        t.settled[t.settled_count] = col;
        t.settled_at[t.settled_count++] = distance;
        bjx_vec_set_element(t.distance, col, bjx_vec_fill(INFINITY));
        bjx_vec_set_element(t.open_price, col, bjx_vec_fill(-INFINITY));
        row = s->row_of[col];
        base = distance - net_cost(s, row, col, width);
    }
}

BJX_INLINE double measure_gap(const small *s, const double *paid, int width) {
    double gap = 0;
    for (int row = 0; row < s->rows; row++) {
        int col = s->col_of[row];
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
    bool was_greedy = s.waiting_count == 0;
    if (!was_greedy && is_warm)
        keep_tight_pairs(&s, guess, solution->price, width);
    if (bjx_is_balanced(source) && s.waiting_count > 1 + s.rows / 8) {
        if (!reduce_columns(&s, width))
            return BJX_OUT_OF_RANGE;
        run_bidding(&s, bjx_largest_bid(least_costs, s.rows), width);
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
