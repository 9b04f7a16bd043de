/* A source of rows: the one view of a problem that the exact solver has.
 *
 * Whatever the caller gave, a source minimises over doubles, with +inf for a forbidden pair, and
 * has no more rows than columns unless its rows may be skipped. Its sides may therefore be the
 * caller's, exchanged. */
#ifndef BJX_LINEAR_SOURCE_H
#define BJX_LINEAR_SOURCE_H

#include "base/matrix.h"
#include "base/scalar.h"
#include "base/workspace.h"
#include "bijex/assign.h"

/* A buffer for a row has room up to a multiple of the widest vector, and a fetch may use it. */
#define BJX_ROW_PADDING 8

typedef struct bjx_source bjx_source;

struct bjx_source {
    int32_t rows, cols;
    bool transposed, negated; /* against the caller's problem */
    bool is_integer;
    bool is_serial; /* only the calling thread may fetch */

    /* The cost of leaving each row unmatched, or NULL if none may be. */
    const double *skip;

    /* Dense sources write `count` rows, `pitch` apart. Fetching `panel` rows at once is cheapest,
     * and one row alone takes `work_per_cost` nanoseconds a column. */
    void (*fetch)(const bjx_source *source, int32_t first, int32_t count, double *buffer,
                  size_t pitch);
    int32_t panel;
    double work_per_cost;
    /* Optional: where each row is stored in one piece, `stored_pitch` bytes apart, and whether it
     * can be read there without conversion. */
    const char *stored;
    size_t stored_pitch, stored_cost_size;
    bool is_in_place;
    /* Optional: the same pointer or, where there is none, that of the columns; if equal bytes are
     * equal costs. */
    const char *lines;
    /* Optional, where it is much cheaper than fetching every row: finds each row's least cost and
     * the first column that has it. `buffer` has room for a panel, and the others for the rows,
     * padded. False if a cost is NaN. */
    bool (*find_least)(const bjx_source *source, double *buffer, double *costs, double *cols);
    /* Optional: one cost. */
    double (*cost_at)(const bjx_source *source, int32_t row, int32_t col);

    /* Sparse sources have these instead. */
    const int64_t *offsets;
    const int32_t *entry_cols;
    const double *entry_costs;

    /* Optional: what rounding took from the integer at a position of a bjx_row. */
    double (*remainder)(const bjx_source *source, int32_t row, int32_t position);

    const void *data; /* for the functions above */
};

/* The costs of one row. `cols` is NULL when it is dense, and position k is column k. */
typedef struct bjx_row {
    const double *costs;
    const int32_t *cols;
    int32_t count;
} bjx_row;

/* How to read the caller's costs. */
typedef struct bjx_reading {
    bool negate;
    bool may_skip;   /* `skip` is going to be set */
    bool keeps_rows; /* do not transpose a square matrix, even if it is stored by columns */
} bjx_reading;

/* Each of these borrows its input, and takes what else it needs from the workspace. */
void bjx_dense_source(const bjx_matrix *matrix, bjx_reading reading, bjx_source *source);
bjx_error bjx_sparse_source(const bjx_matrix *matrix, bjx_reading reading, bjx_workspace *workspace,
                            bjx_source *source, bjx_fault *fault);
bjx_error bjx_points_source(const bjx_matrix *x, const bjx_matrix *y, bjx_metric metric,
                            bjx_reading reading, bjx_workspace *workspace, bjx_source *source,
                            bjx_fault *fault);
bjx_error bjx_callback_source(const bjx_row_callback *callback, bjx_reading reading,
                              bjx_source *source, bjx_fault *fault);

/* A source whose costs are those of `base`, rewritten row by row. */
typedef struct bjx_derived_source {
    bjx_source source;
    const bjx_source *base;
    /* `out` may be `in.costs`. Called from several threads. */
    void (*rewrite)(const void *context, int32_t row, bjx_row in, double *out);
    const void *context;
} bjx_derived_source;

/* Fills `derived->source` from the other fields. False if memory runs out. */
bool bjx_derive_source(bjx_derived_source *derived, bjx_workspace *workspace);

static inline size_t bjx_row_pitch(const bjx_source *source) {
    return bjx_round_up((size_t)source->cols, BJX_ROW_PADDING);
}

static inline int64_t bjx_cost_count(const bjx_source *source) {
    return source->offsets ? source->offsets[source->rows] : (int64_t)source->rows * source->cols;
}

/* NULL if the row is not stored in one piece. */
static inline const void *bjx_stored_row(const bjx_source *source, int32_t row) {
    return source->stored ? source->stored + row * source->stored_pitch : NULL;
}

/* `buffer` has room for bjx_row_pitch doubles. */
static inline bjx_row bjx_read_row(const bjx_source *source, int32_t row, double *buffer) {
    if (source->offsets) {
        int64_t begin = source->offsets[row];
        return (bjx_row){source->entry_costs + begin, source->entry_cols + begin,
                         (int32_t)(source->offsets[row + 1] - begin)};
    }
    if (source->is_in_place)
        return (bjx_row){bjx_stored_row(source, row), NULL, source->cols};
    source->fetch(source, row, 1, buffer, bjx_row_pitch(source));
    return (bjx_row){buffer, NULL, source->cols};
}

/* Estimated nanoseconds to read a row and pass over it once without vectors. */
static inline int64_t bjx_row_work(const bjx_source *source, bjx_row row) {
    return 16 + (int64_t)((source->work_per_cost + 1) * row.count);
}

static inline int32_t bjx_col_at(bjx_row row, int32_t position) {
    return row.cols ? row.cols[position] : position;
}

/* Where a column lies in its row, or the row's length if it is absent. */
static inline int32_t bjx_position_of(const bjx_source *source, int32_t row, int32_t col) {
    if (!source->offsets)
        return col;
    int64_t entry = source->offsets[row];
    while (entry < source->offsets[row + 1] && source->entry_cols[entry] != col)
        entry++;
    return (int32_t)(entry - source->offsets[row]);
}

/* One cost, which is +inf if the pair is absent. */
static inline double bjx_read_cost(const bjx_source *source, int32_t row, int32_t col,
                                   double *buffer) {
    if (source->cost_at)
        return source->cost_at(source, row, col);
    bjx_row costs = bjx_read_row(source, row, buffer);
    int32_t position = bjx_position_of(source, row, col);
    return position < costs.count ? costs.costs[position] : __builtin_inf();
}

/* From this magnitude on, a double may hold a rounded integer. */
#define BJX_ROUNDED_INTEGERS 0x1p53

/* `cost`, which was read at this place, plus its remainder is the exact cost. */
static inline double bjx_remainder(const bjx_source *source, int32_t row, int32_t position,
                                   double cost) {
    bool may_be_rounded = source->remainder && __builtin_fabs(cost) >= BJX_ROUNDED_INTEGERS;
    return may_be_rounded ? source->remainder(source, row, position) : 0;
}

/* The remainder of matrix->values[index]. */
static inline double bjx_remainder_at(const bjx_matrix *matrix, size_t index, bool negate) {
    bjx_int128 lost = bjx_integer_at(matrix, index) - (bjx_int128)bjx_double_at(matrix, index);
    return (double)(int64_t)(negate ? -lost : lost);
}

/* Whether every column must be matched too. Otherwise prices are at most 0, and 0 if unmatched. */
static inline bool bjx_is_balanced(const bjx_source *source) {
    return source->rows == source->cols && !source->skip;
}

#endif
