/* The state of a solve over whole rows.
 *
 * Rows are padded with +inf to `width` columns. Every function that takes it is inlined into
 * solver.simd.c, so that the narrowest widths become constants and their loops vanish. */
#ifndef BJX_LINEAR_WHOLE_ROWS_MATCHING_H
#define BJX_LINEAR_WHOLE_ROWS_MATCHING_H

#include "linear/exact/whole_rows/solver.h"
#include "simd/vector.h"

enum {
    WIDTH_STEP = BJX_ROW_PADDING
};

enum {
    WORD = 64,
    WORDS = BJX_WHOLE_ROWS_SIDE / WORD
};

typedef struct matching {
    int rows, cols;
    const double *costs, *skip;
    int32_t *col_of;
    double tie_slack;
    bool has_raised_prices;
    uint64_t free_cols[WORDS];
    int waiting_count;
    int visits;                           /* to rows, by all searches so far */
    int32_t waiting[BJX_WHOLE_ROWS_SIDE]; /* the free rows */
    int32_t row_of[BJX_WHOLE_ROWS_SIDE];
    double least_cost[BJX_WHOLE_ROWS_SIDE]; /* by row */
    _Alignas(64) double price[BJX_WHOLE_ROWS_SIDE];
} matching;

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

BJX_INLINE firsts first_at_most(const matching *m, const double *values, bjx_vec bound, int width) {
    firsts found = {~0U, ~0U};
    EACH_WORD(word, width) {
        uint64_t set = word_at_most(values, bound, word, width);
        found.any = first_of(set, word, found.any);
        found.free = first_of(set & m->free_cols[word], word, found.free);
    }
    return found;
}

BJX_INLINE const double *row_costs(const matching *m, int row, int width) {
    return m->costs + (ptrdiff_t)row * width;
}

BJX_INLINE bjx_vec net_costs(const matching *m, int row, int col, int width) {
    return bjx_vec_load(row_costs(m, row, width) + col) - bjx_vec_load(m->price + col);
}

BJX_INLINE double net_cost(const matching *m, int row, int col, int width) {
    return row_costs(m, row, width)[col] - m->price[col];
}

BJX_INLINE double least_net_cost(const matching *m, int row, int width) {
    bjx_vec least = bjx_vec_fill(INFINITY);
    EACH_VECTOR(col, width) {
        least = bjx_vec_min(least, net_costs(m, row, col, width));
    }
    return bjx_vec_least(least)[0];
}

BJX_INLINE void pair(matching *m, int row, unsigned col, int width) {
    m->col_of[row] = (int32_t)col;
    m->row_of[col] = row;
    m->free_cols[width <= WORD ? 0 : col / WORD] &= ~((uint64_t)1 << col % WORD);
}

/* Pairs a row with a free column, or leaves it free. No branch: `pairs` is often a coin toss. */
BJX_INLINE void pair_if(matching *m, int pairs, int row, unsigned col, int width) {
    m->col_of[row] = BJX_FREE + (((int32_t)col - BJX_FREE) & -pairs);
    m->row_of[col] += (row - BJX_FREE) & -pairs;
    m->free_cols[width <= WORD ? 0 : col / WORD] ^= (uint64_t)pairs << col % WORD;
}

BJX_INLINE void keep_or_wait(matching *m, int is_kept, int row, int col, int width) {
    pair_if(m, is_kept, row, col & -is_kept, width);
    m->waiting[m->waiting_count] = row;
    m->waiting_count += !is_kept;
}

BJX_INLINE void free_all_cols(matching *m, int width) {
    EACH_WORD(word, width) {
        int spare = (word + 1) * WORD - m->cols;
        m->free_cols[word] = ~(uint64_t)0 >> (spare > 0 ? spare : 0);
    }
    for (int col = 0; col < width; col++)
        m->row_of[col] = BJX_FREE;
    m->waiting_count = 0;
}

BJX_INLINE void free_everything(matching *m, int width) {
    free_all_cols(m, width);
    for (int row = 0; row < m->rows; row++)
        m->waiting[row] = row;
    m->waiting_count = m->rows;
}

#endif
