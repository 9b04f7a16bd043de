/* Points in space allow their near neighbours, but come in any order. The solver then waits on
 * memory at every step, where in breadth-first order the next row is nearly always in the cache. */
#include "linear/exact/renumber.h"

#include "linear/exact/shortlists/engine.h"

#include <string.h>

enum {
    FEWEST_ENTRIES = 1 << 18,   /* fewer fit the cache anyway */
    ENTRIES_IN_PROBE = 1 << 11, /* enough to tell a neighbourhood from a tree */
    ENTRIES_PER_NEW_COLUMN = 2, /* in a neighbourhood, most columns have been met before */
    ROWS_PER_RIVAL = 4,         /* with fewer rivals, rows are seldom read out of turn */
    ROWS_AHEAD = 6,             /* whose entries are fetched before their turn */
};

typedef struct renumbering {
    const bjx_source *source;
    /* Each row hangs on one of its columns, in a list, and is queued when that column is met. */
    int32_t *first_row, *next_row;
    int32_t *old_rows, *new_cols; /* by new row, and by old column */
    int32_t queued_rows, named_cols;
    int32_t next_seed;

    int64_t *offsets;
    int32_t *cols;
    double *costs;
} renumbering;

/* On its cheapest column, which is the least likely to lie far from its others. Returns how many
 * found a rival there. */
static int32_t hang_rows(renumbering *r) {
    int32_t rivals = 0;
    const bjx_source *source = r->source;
    memset(r->first_row, BJX_FREE, source->cols * sizeof(int32_t));
    memset(r->new_cols, BJX_FREE, source->cols * sizeof(int32_t));
    for (int32_t i = 0; i < source->rows; i++) {
        bjx_row row = bjx_read_row(source, i, NULL);
        int32_t cheapest = 0;
        double least = INFINITY;
        for (int32_t k = 0; k < row.count; k++) {
            cheapest += (k - cheapest) & -(int32_t)(row.costs[k] < least);
            least = bjx_min(row.costs[k], least);
        }
        int32_t col = row.count > 0 ? row.cols[cheapest] : 0;
        r->next_row[i] = r->first_row[col];
        r->first_row[col] = i;
        rivals += r->next_row[i] != BJX_FREE;
    }
    return rivals;
}

static int32_t meet_column(renumbering *r, int32_t col) {
    if (r->new_cols[col] == BJX_FREE) {
        r->new_cols[col] = r->named_cols++;
        for (int32_t row = r->first_row[col]; row != BJX_FREE; row = r->next_row[row]) {
            r->old_rows[r->queued_rows++] = row;
            __builtin_prefetch(&r->source->offsets[row]);
        }
    }
    return r->new_cols[col];
}

static void copy_row(renumbering *r, int32_t i) {
    const bjx_source *source = r->source;
    while (r->queued_rows == i)
        meet_column(r, r->next_seed++);
    if (i + ROWS_AHEAD < r->queued_rows) {
        bjx_row ahead = bjx_read_row(source, r->old_rows[i + ROWS_AHEAD], NULL);
        __builtin_prefetch(ahead.cols);
        __builtin_prefetch(ahead.cols + ahead.count);
        __builtin_prefetch(ahead.costs);
        __builtin_prefetch(ahead.costs + ahead.count);
    }
    bjx_row row = bjx_read_row(source, r->old_rows[i], NULL);
    int64_t begin = r->offsets[i];
    for (int32_t k = 0; k < row.count; k++) {
        r->cols[begin + k] = meet_column(r, row.cols[k]);
        r->costs[begin + k] = row.costs[k];
    }
    r->offsets[i + 1] = begin + row.count;
}

static bjx_outcome copy_rows(renumbering *r, bjx_stop *stop) {
    bool is_probing = true;
    r->offsets[0] = 0;
    for (int32_t i = 0; i < r->source->rows; i++) {
        copy_row(r, i);
        if (is_probing && r->offsets[i + 1] >= ENTRIES_IN_PROBE) {
            if ((int64_t)r->named_cols * ENTRIES_PER_NEW_COLUMN > r->offsets[i + 1])
                return BJX_DECLINED;
            is_probing = false;
        }
        /* The caller's own solve then stops at once, and leaves a valid matching. */
        if (bjx_stop_after(stop, 16 * (r->offsets[i + 1] - r->offsets[i] + 1)))
            return BJX_DECLINED;
    }
    while (r->named_cols < r->source->cols)
        meet_column(r, r->next_seed++);
    return BJX_SOLVED;
}

static void number_back(const renumbering *r, const bjx_solution *solved, bjx_solution *solution) {
    int32_t *old_cols = r->first_row;
    for (int32_t col = 0; col < r->source->cols; col++) {
        old_cols[r->new_cols[col]] = col;
        solution->price[col] = solved->price[r->new_cols[col]];
    }
    for (int32_t row = 0; row < r->source->rows; row++) {
        int32_t col = solved->col_of[row];
        solution->col_of[r->old_rows[row]] = col >= 0 ? old_cols[col] : col;
        solution->paid[r->old_rows[row]] = col == BJX_FREE ? 0 : solved->paid[row];
    }
    solution->gap = solved->gap;
}

bjx_outcome bjx_solve_renumbered(const bjx_source *source, const bjx_solver *solver,
                                 bjx_solution *solution) {
    size_t entries = (size_t)bjx_cost_count(source);
    if (entries < FEWEST_ENTRIES)
        return BJX_DECLINED;
    bjx_workspace *workspace = solver->workspace;
    renumbering r = {.source = source, .first_row = BJX_TAKE(workspace, source->cols, int32_t)};
    r.next_row = BJX_TAKE(workspace, source->rows, int32_t);
    r.old_rows = BJX_TAKE(workspace, source->rows, int32_t);
    r.new_cols = BJX_TAKE(workspace, source->cols, int32_t);
    r.offsets = BJX_TAKE(workspace, (size_t)source->rows + 1, int64_t);
    r.cols = BJX_TAKE(workspace, entries, int32_t);
    r.costs = BJX_TAKE(workspace, entries, double);
    double *skip = source->skip ? BJX_TAKE(workspace, source->rows, double) : NULL;
    bjx_solution solved = bjx_take_solution(workspace, source);
    if (workspace->failed)
        return BJX_NO_MEMORY;
    if (hang_rows(&r) < source->rows / ROWS_PER_RIVAL ||
        copy_rows(&r, solver->stop) == BJX_DECLINED)
        return BJX_DECLINED;
    for (int32_t row = 0; skip && row < source->rows; row++)
        skip[row] = source->skip[r.old_rows[row]];

    bjx_source copy = {.rows = source->rows,
                       .cols = source->cols,
                       .skip = skip,
                       .offsets = r.offsets,
                       .entry_cols = r.cols,
                       .entry_costs = r.costs};
    bjx_outcome outcome = bjx_run_engine(&copy, solver, false, &solved);
    if (outcome == BJX_SOLVED || outcome == BJX_HALTED)
        number_back(&r, &solved, solution);
    return outcome;
}
