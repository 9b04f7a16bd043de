/* Greedy choices, then bids, then shortest augmenting paths, all over whole rows. */
#include "linear/exact/whole_rows/bids.h"
#include "linear/exact/whole_rows/paths.h"

/* Rows are fetched a few at a time, and so are still in the cache for the greedy choice. */
enum {
    ROWS_PER_FETCH = 16
};

/* With fewer rows free than this share, searching at once beats starting over with bids. */
enum {
    ROWS_PER_FREE_FOR_BIDS = 4
};

/* A row's background is flat if its mean lies within this share of its range from the top. */
static const double FLAT_SHARE = 0.12;
enum {
    ROWS_FOR_BACKGROUND = 16
};

/* From this many rows, it declines once the first quarter of the searches has made one visit
 * for this many costs. */
enum {
    ROWS_FOR_DECLINING = 450,
    COSTS_PER_VISIT_FOR_DECLINING = 20
};

/* Rounding gathers from search to search, so the slack for ties grows with the rows. */
enum {
    ROWS_FOR_USUAL_SLACK = 64
};

BJX_INLINE void fetch_padded(const bjx_source *source, int first, double *costs, int width) {
    static const double PADDING[2 * WIDTH_STEP] = {
        -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY,
        INFINITY,  INFINITY,  INFINITY,  INFINITY,  INFINITY,  INFINITY,  INFINITY,  INFINITY};
    int end = first + ROWS_PER_FETCH < source->rows ? first + ROWS_PER_FETCH : source->rows;
    source->fetch(source, first, end - first, costs + (ptrdiff_t)first * width, width);
    for (int row = first; row < end && source->cols < width; row++) {
        double *last_step = costs + (ptrdiff_t)(row + 1) * width - WIDTH_STEP;
        EACH_VECTOR(lane, WIDTH_STEP) {
            bjx_vec padding = bjx_vec_load(PADDING + (width - source->cols) + lane);
            bjx_vec_store(
                last_step + lane,
                bjx_vec_if_less(padding, bjx_vec_fill(0), bjx_vec_load(last_step + lane), padding));
        }
    }
}

/* Copies the costs and, at prices of 0, gives each row a free column at its least cost.
 * Returns the summed magnitudes of the least costs, or NaN if a cost is out of range. */
BJX_INLINE double choose_greedily(matching *m, const bjx_source *source, double *copy, int width) {
    bjx_vec checksum = {0}; /* NaN survives a sum, though not a minimum */
    double magnitudes = 0;
    free_all_cols(m, width);
    int waiting_count = 0;
    for (int row = 0; row < m->rows; row++) {
        if (row % ROWS_PER_FETCH == 0)
            fetch_padded(source, row, copy, width);
        const double *costs = row_costs(m, row, width);
        bjx_vec least = bjx_vec_load(costs);
        bjx_vec sum = least;
        for (int col = BJX_LANES; col < width; col += BJX_LANES) {
            least = bjx_vec_min(least, bjx_vec_load(costs + col));
            sum += bjx_vec_load(costs + col);
        }
        checksum += sum;
        least = bjx_vec_least(least);
        m->least_cost[row] = least[0];
        bool skips = m->skip && m->skip[row] <= least[0];
        magnitudes += fabs(least[0] < INFINITY && !skips ? least[0] : 0);

        unsigned col = first_at_most(m, costs, least, width).free;
        int found = (col < NONE) & !skips & (least[0] < INFINITY);
        pair_if(m, found, row, col & -found, width);
        m->col_of[row] -= skips * (BJX_FREE - BJX_SKIPPED);
        m->waiting[waiting_count] = row;
        waiting_count += !found & !skips;
    }
    m->waiting_count = waiting_count;
    return bjx_vec_has_nan(checksum) || magnitudes > BJX_SAFE_RANGE ? NAN : magnitudes;
}

/* Takes over a guess: its prices, and those of its pairs that have their least net cost. */
BJX_INLINE void keep_tight_pairs(matching *m, const int32_t *guess, const double *price,
                                 int width) {
    memcpy(m->price, price, m->cols * sizeof *price);
    m->has_raised_prices = true;
    free_all_cols(m, width);
    double magnitudes = 0;
    for (int row = 0; row < m->rows; row++)
        magnitudes += guess[row] < 0 ? 0 : fabs(row_costs(m, row, width)[guess[row]]);
    m->tie_slack = magnitudes < BJX_SAFE_RANGE ? BJX_TIE_SLACK * magnitudes / m->rows : 0;
    for (int row = 0; row < m->rows; row++) {
        int col = guess[row];
        double least = bjx_min(least_net_cost(m, row, width), BJX_SAFE_RANGE);
        int is_kept = col >= 0 && net_cost(m, row, col, width) <= least + m->tie_slack;
        keep_or_wait(m, is_kept, row, col, width);
    }
}

/* Whether rows have a few good columns and about the same high cost for the rest, as gates and
 * kernels leave them. Reducing the columns would make every row tie for those that suit none. */
BJX_INLINE bool has_flat_background(const matching *m, int width) {
    if (m->rows < ROWS_FOR_BACKGROUND)
        return false;
    for (int row = m->rows / 6; row < m->rows; row += m->rows / 3) {
        const double *costs = row_costs(m, row, width);
        double greatest = costs[0];
        double sum = 0;
        for (int col = 0; col < m->cols; col++) {
            greatest = bjx_max(costs[col], greatest);
            sum += costs[col];
        }
        if (!(greatest - sum / m->cols <= FLAT_SHARE * (greatest - m->least_cost[row])))
            return false;
    }
    return true;
}

BJX_INLINE bjx_outcome search_from_waiting_rows(matching *m, int width) {
    m->visits = 0;
    for (int k = 0; k < m->waiting_count; k++) {
        if (width > WORD && m->rows >= ROWS_FOR_DECLINING && 4 * k < m->waiting_count &&
            m->visits > m->rows * m->cols / COSTS_PER_VISIT_FOR_DECLINING)
            return BJX_DECLINED;
        bjx_outcome outcome = search(m, m->waiting[k], width);
        if (outcome != BJX_SOLVED)
            return outcome;
    }
    return BJX_SOLVED;
}

BJX_INLINE double measure_gap(const matching *m, const double *paid, int width) {
    double gap = 0;
    for (int row = 0; row < m->rows; row++) {
        int col = m->col_of[row];
        /* While prices have only fallen from 0, no net cost lies below its row's least cost. */
        if (!m->has_raised_prices && col >= 0 && paid[row] - m->price[col] == m->least_cost[row])
            continue;
        double other = least_net_cost(m, row, width);
        if (m->skip && col >= 0)
            other = bjx_min(other, m->skip[row]);
        gap += bjx_row_gap(paid[row] - (col >= 0 ? m->price[col] : 0), other);
    }
    return gap;
}

BJX_INLINE bjx_outcome solve_at_width(const bjx_source *source, double *costs,
                                      bjx_solution *solution, int width) {
    matching m;
    m.rows = source->rows;
    m.cols = source->cols;
    m.costs = costs;
    m.has_raised_prices = false;
    m.skip = source->skip;
    m.col_of = solution->col_of;
    EACH_VECTOR(col, width) {
        bjx_vec_store(m.price + col, bjx_vec_fill(0));
    }
    int32_t guess[BJX_WHOLE_ROWS_SIDE];
    bool is_warm = solution->is_warm && bjx_is_balanced(source);
    if (is_warm)
        memcpy(guess, solution->col_of, m.rows * sizeof *guess);

    double least_costs = choose_greedily(&m, source, costs, width);
    if (isnan(least_costs))
        return BJX_OUT_OF_RANGE;
    m.tie_slack = BJX_TIE_SLACK * least_costs / ROWS_FOR_USUAL_SLACK;
    bool was_greedy = m.waiting_count == 0;
    if (!was_greedy && is_warm)
        keep_tight_pairs(&m, guess, solution->price, width);
    if (bjx_is_balanced(source) && m.waiting_count > 1 + m.rows / ROWS_PER_FREE_FOR_BIDS &&
        !has_flat_background(&m, width)) {
        reduce_columns(&m, width);
        run_bidding(&m, bjx_largest_bid(least_costs / m.rows), width);
    }
    bjx_outcome outcome = search_from_waiting_rows(&m, width);
    if (outcome != BJX_SOLVED)
        return outcome;

    for (int row = 0; row < m.rows; row++) {
        int col = m.col_of[row];
        solution->paid[row] = *(col >= 0 ? row_costs(&m, row, width) + col : m.skip + row);
    }
    EACH_VECTOR(col, width) {
        bjx_vec_store(solution->price + col, bjx_vec_load(m.price + col));
    }
    solution->gap = was_greedy ? 0 : measure_gap(&m, solution->paid, width);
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

const bjx_whole_rows_kernels BJX_SIMD_NAME(bjx_whole_rows) = {solve};
