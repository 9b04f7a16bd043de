/* A row can change its column only for one whose net cost is within the gap of its own. A row with
 * no such rival keeps its column in every optimum, and that column is then a rival to no other.
 * The rows that this never settles are the core. Where costs fade over many orders of magnitude,
 * as a Gaussian kernel's do, it holds little but the faintest. */
#include "linear/exact/core.h"

#include "linear/exact/gap.h"
#include "linear/exact/refine.h"
#include "linear/source/subproblem.h"

#include <math.h>
#include <string.h>

/* A row with more rivals than this is left in the core, which keeps the memory linear. */
enum {
    MOST_RIVALS = 4
};

/* A core with more than this share of the rows is read faster as the whole problem. */
static const double LARGEST_SHARE = 0.6;

typedef struct peeling {
    const bjx_source *source;
    const bjx_solution *solution;
    int32_t *doubts; /* by row: the rivals not yet ruled out */
    /* Row i's rivals are links from i * MOST_RIVALS on, each in the chain of its column. */
    int64_t *first_link, *next_link;
    int32_t *rows; /* the settled ones, and after them the core */
    int32_t settled_count;
    bool *is_closed; /* by column: a settled row holds it */
} peeling;

static void link_rivals(peeling *p, bjx_row_reader *reader, int32_t i, bjx_row row) {
    const bjx_solution *solution = p->solution;
    int32_t own_col = solution->col_of[i];
    double own = solution->paid[i] - (own_col >= 0 ? solution->price[own_col] : 0);
    double limit = own + 2 * solution->gap + 4 * BJX_ROUNDING * fabs(own);
    int32_t count = bjx_find_cols_below(reader, row, solution->price, limit);
    bool may_skip = own_col >= 0 && p->source->skip && p->source->skip[i] < limit;
    p->doubts[i] = may_skip || count > MOST_RIVALS;
    for (int32_t k = 0; k < count && count <= MOST_RIVALS; k++) {
        int32_t col = reader->scan.found[k];
        int64_t link = (int64_t)i * MOST_RIVALS + k;
        if (col == own_col)
            continue;
        p->next_link[link] = p->first_link[col];
        p->first_link[col] = link;
        p->doubts[i]++;
    }
    if (p->doubts[i] == 0)
        p->rows[p->settled_count++] = i;
}

static void peel(peeling *p) {
    for (int32_t k = 0; k < p->settled_count; k++) {
        int32_t col = p->solution->col_of[p->rows[k]];
        if (col < 0)
            continue;
        p->is_closed[col] = true;
        for (int64_t link = p->first_link[col]; link >= 0; link = p->next_link[link])
            if (--p->doubts[link / MOST_RIVALS] == 0)
                p->rows[p->settled_count++] = (int32_t)(link / MOST_RIVALS);
    }
    for (int32_t row = 0, next = p->settled_count; row < p->source->rows; row++)
        if (p->doubts[row] > 0)
            p->rows[next++] = row;
}

static bjx_outcome find_core(peeling *p, const bjx_solver *solver) {
    const bjx_source *source = p->source;
    bjx_workspace *workspace = solver->workspace;
    bjx_row_reader reader = bjx_take_row_reader(workspace, source);
    p->doubts = BJX_TAKE(workspace, source->rows, int32_t);
    p->rows = BJX_TAKE(workspace, source->rows, int32_t);
    p->first_link = BJX_TAKE(workspace, source->cols, int64_t);
    p->next_link = BJX_TAKE(workspace, (size_t)source->rows * MOST_RIVALS, int64_t);
    p->is_closed = BJX_TAKE(workspace, source->cols, bool);
    if (workspace->failed)
        return BJX_NO_MEMORY;
    memset(p->first_link, -1, source->cols * sizeof *p->first_link);
    memset(p->is_closed, 0, source->cols * sizeof *p->is_closed);
    for (int32_t i = 0; i < source->rows; i++) {
        bjx_row row = bjx_read_row(source, i, reader.buffer);
        link_rivals(p, &reader, i, row);
        if (bjx_stop_after(solver->stop, bjx_row_work(source, row)))
            return BJX_HALTED;
    }
    peel(p);
    return BJX_SOLVED;
}

static bjx_outcome refine_rows(const peeling *p, const bjx_solver *solver, bjx_solution *solution) {
    const bjx_source *source = p->source;
    bjx_workspace *workspace = solver->workspace;
    bjx_subproblem core = {.base = source,
                           .base_rows = p->rows + p->settled_count,
                           .row_count = source->rows - p->settled_count,
                           .is_closed = p->is_closed};
    bjx_solution part = bjx_take_solution(workspace, source);
    double *skip = BJX_TAKE(workspace, core.row_count, double);
    if (!bjx_cut_subproblem(&core, workspace))
        return BJX_NO_MEMORY;
    core.source.skip = source->skip ? skip : NULL;
    /* The settled rows follow the core's, since what they pay bears on the accuracy due. */
    for (int32_t k = 0; k < source->rows; k++) {
        int32_t row = p->rows[(p->settled_count + k) % source->rows];
        int32_t col = solution->col_of[row];
        part.col_of[k] = col >= 0 ? core.own_cols[col] : col;
        part.paid[k] = solution->paid[row];
        if (source->skip && k < core.row_count)
            skip[k] = source->skip[row];
    }
    for (int32_t col = 0; col < core.source.cols; col++)
        part.price[col] = solution->price[core.base_cols[col]];
    bjx_outcome outcome = bjx_refine_part(&core.source, source, solver, &part);
    for (int32_t k = 0; k < core.row_count && outcome == BJX_SOLVED; k++) {
        int32_t col = part.col_of[k];
        solution->col_of[core.base_rows[k]] = col >= 0 ? core.base_cols[col] : col;
        solution->paid[core.base_rows[k]] = part.paid[k];
    }
    return outcome;
}

bjx_outcome bjx_refine_core(const bjx_source *source, const bjx_solver *solver,
                            bjx_solution *solution) {
    peeling p = {.source = source, .solution = solution};
    bjx_outcome outcome = find_core(&p, solver);
    if (outcome != BJX_SOLVED || p.settled_count == source->rows)
        return outcome;
    return source->rows - p.settled_count > LARGEST_SHARE * source->rows
               ? BJX_DECLINED
               : refine_rows(&p, solver, solution);
}
