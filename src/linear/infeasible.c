/* Why there is no complete matching: by Hall's theorem, some rows allow too few columns. */
#include "base/status.h"
#include "linear/answer.h"

#include <math.h>
#include <string.h>

/* A message names this many; the result's arrays hold them all. */
enum {
    MOST_NAMED = 8
};

/* The rows, or the columns, of a source. */
typedef struct side {
    const char *name;
    int32_t size;
    bool *competes;
    size_t count;
} side;

/* Marks all that alternating paths reach from the rows left out. Every column reached is held,
 * since the matching is a largest one, so the columns are fewer than the rows. */
static bjx_outcome mark_competitors(const bjx_source *source, const bjx_solver *solver,
                                    const int32_t *col_of, side *rows, side *cols) {
    int32_t *queue = BJX_TAKE(solver->workspace, source->rows, int32_t);
    int32_t *row_of = BJX_TAKE(solver->workspace, source->cols, int32_t);
    double *buffer = BJX_TAKE(solver->workspace, bjx_row_pitch(source), double);
    if (solver->workspace->failed)
        return BJX_NO_MEMORY;
    memset(rows->competes, 0, source->rows * sizeof(bool));
    memset(cols->competes, 0, source->cols * sizeof(bool));
    for (int32_t row = 0; row < source->rows; row++) {
        if (col_of[row] >= 0)
            row_of[col_of[row]] = row;
        else
            queue[rows->count++] = row;
    }
    for (size_t next = 0; next < rows->count; next++) {
        rows->competes[queue[next]] = true;
        bjx_row row = bjx_read_row(source, queue[next], buffer);
        for (int32_t k = 0; k < row.count; k++) {
            int32_t col = bjx_col_at(row, k);
            if (row.costs[k] < INFINITY && !cols->competes[col]) {
                cols->competes[col] = true;
                cols->count++;
                queue[rows->count++] = row_of[col];
            }
        }
        if (bjx_stop_after(solver->stop, bjx_row_work(source, row)))
            return BJX_HALTED;
    }
    return BJX_SOLVED;
}

static void name_competitors(const side *members, bjx_fault *fault) {
    bjx_fault_append(fault, "%s%s", members->name, members->count == 1 ? "" : "s");
    size_t named = 0;
    for (int32_t k = 0; k < members->size && named < MOST_NAMED; k++)
        if (members->competes[k])
            bjx_fault_append(fault, named++ ? ", %d" : " %d", k);
    if (named < members->count)
        bjx_fault_append(fault, " and %zu more", members->count - named);
}

static void list_competitors(const side *members, int64_t *out, size_t *count) {
    *count = members->count;
    for (int32_t k = 0; out && k < members->size; k++)
        if (members->competes[k])
            *out++ = k;
}

static void describe(const side *rows, const side *cols, bjx_fault *fault) {
    bjx_invalid(fault, "no complete assignment exists: ");
    name_competitors(rows, fault);
    if (cols->count == 0) {
        bjx_fault_append(fault, " %s no allowed %s", rows->count == 1 ? "has" : "have", cols->name);
    } else {
        bjx_fault_append(fault, " compete for only ");
        name_competitors(cols, fault);
    }
    bjx_fault_append(fault, "; allow more pairs, or set a cost limit to leave some unmatched");
}

bjx_outcome bjx_explain_infeasible(const bjx_source *source, const bjx_solver *solver,
                                   const bjx_solution *solution, bjx_assignment *result) {
    side their_rows = {.name = "row", .size = (int32_t)result->row_count};
    side their_cols = {.name = "column", .size = (int32_t)result->col_count};
    their_rows.competes = BJX_TAKE(solver->workspace, their_rows.size, bool);
    their_cols.competes = BJX_TAKE(solver->workspace, their_cols.size, bool);
    side *rows = source->transposed ? &their_cols : &their_rows;
    side *cols = source->transposed ? &their_rows : &their_cols;
    bjx_outcome outcome = mark_competitors(source, solver, solution->col_of, rows, cols);
    if (outcome != BJX_SOLVED)
        return outcome;
    list_competitors(&their_rows, result->competing_rows, &result->competing_row_count);
    list_competitors(&their_cols, result->competing_cols, &result->competing_col_count);
    describe(rows, cols, &result->fault);
    return BJX_SOLVED;
}
