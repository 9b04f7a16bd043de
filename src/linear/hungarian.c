/* Written to be read beside the report, and so O(n⁴): every dual update starts its tree afresh.
 *
 * The reduced matrix is updated in place, as in the report's figures. That makes its zeros exact
 * in floating point too, so each update is sure to add an edge. */
#include "linear/hungarian.h"

#include "linear/exact/gap.h"

#include <math.h>
#include <string.h>

static bool is_stopped(const bjx_hungarian *h, int64_t rows_read) {
    return bjx_stop_after(h->solver->stop, rows_read * h->m);
}

/* Figure 1: takes from each row its least cost, and then the same from each column. */
static bjx_outcome reduce(bjx_hungarian *h, bjx_row_reader *reader) {
    memset(h->v, 0, h->m * sizeof *h->v);
    for (int32_t i = 0; i < h->n; i++) {
        bjx_row costs = bjx_read_row(h->source, i, reader->buffer);
        double least = bjx_least_net_cost(reader, i, costs, h->v);
        if (least != INFINITY && !(fabs(least) < BJX_SAFE_RANGE))
            return BJX_OUT_OF_RANGE;
        h->u[i] = least < INFINITY ? least : 0;
        double *reduced = bjx_reduced_row(h, i);
        for (int32_t j = 0; j < h->m; j++)
            reduced[j] = INFINITY;
        for (int32_t k = 0; k < costs.count; k++)
            reduced[bjx_col_at(costs, k)] = costs.costs[k] - h->u[i];
        reduced[h->m] = h->source->skip ? h->source->skip[i] - h->u[i] : INFINITY;
        if (is_stopped(h, 4))
            return BJX_HALTED;
    }
    /* Where columns may stay unassigned, their duals must start at 0. */
    for (int32_t j = 0; j < h->m && bjx_is_balanced(h->source); j++) {
        double least = INFINITY;
        for (int32_t i = 0; i < h->n; i++)
            least = bjx_min(bjx_reduced_row(h, i)[j], least);
        h->v[j] = least < BJX_SAFE_RANGE ? least : 0;
        for (int32_t i = 0; i < h->n; i++)
            bjx_reduced_row(h, i)[j] -= h->v[j];
        if (is_stopped(h, 8))
            return BJX_HALTED;
    }
    return BJX_SOLVED;
}

static void assign(bjx_hungarian *h, int32_t i, int32_t j) {
    h->phi[i] = j < h->m ? j : BJX_SKIPPED;
    h->row[j] = j < h->m ? i : BJX_FREE;
}

/* Figure 2: each row takes its first unassigned zero. */
static void assign_zeros(bjx_hungarian *h) {
    for (int32_t i = 0; i < h->n && !is_stopped(h, 1); i++)
        for (int32_t j = 0; j <= h->m && h->phi[i] == BJX_FREE; j++)
            if (bjx_reduced_row(h, i)[j] == 0 && h->row[j] == BJX_FREE)
                assign(h, i, j);
}

/* Any column of LV \ SV will do. An unassigned one ends the search soonest. */
static int32_t next_labelled_column(const bjx_hungarian *h) {
    int32_t first = BJX_FREE;
    for (int32_t j = 0; j <= h->m; j++) {
        if (!h->in_lv[j] || h->in_sv[j])
            continue;
        if (h->row[j] == BJX_FREE)
            return j;
        first = first == BJX_FREE ? j : first;
    }
    return first;
}

/* Procedure Alternate(k): grows a tree of zeros from row k. Returns the sink, an unassigned
 * column, or BJX_FREE if it fails. */
static int32_t alternate(bjx_hungarian *h, int32_t k) {
    memset(h->in_su, 0, h->n * sizeof(bool));
    memset(h->in_lv, 0, (h->m + 1) * sizeof(bool));
    memset(h->in_sv, 0, (h->m + 1) * sizeof(bool));
    for (int32_t i = k; !is_stopped(h, 2);) {
        h->in_su[i] = true;
        const double *reduced = bjx_reduced_row(h, i);
        for (int32_t j = 0; j <= h->m; j++) {
            if (reduced[j] == 0 && !h->in_lv[j]) {
                h->pred[j] = i;
                h->in_lv[j] = true;
            }
        }
        int32_t j = next_labelled_column(h);
        if (j == BJX_FREE || h->row[j] == BJX_FREE)
            return j;
        h->in_sv[j] = true;
        i = h->row[j];
    }
    return BJX_FREE;
}

/* Reassigns the rows on the path from row k to the sink. */
static void augment(bjx_hungarian *h, int32_t k, int32_t sink) {
    for (int32_t j = sink, i = BJX_FREE; i != k;) {
        i = h->pred[j];
        int32_t vacated = h->phi[i];
        assign(h, i, j);
        j = vacated;
    }
}

/* Equation (6): the least reduced cost from a scanned row to a column that is not labelled. */
static double find_delta(const bjx_hungarian *h) {
    double delta = INFINITY;
    for (int32_t i = 0; i < h->n; i++) {
        if (!h->in_su[i] || is_stopped(h, 1))
            continue;
        const double *reduced = bjx_reduced_row(h, i);
        for (int32_t j = 0; j <= h->m; j++)
            delta = bjx_min(h->in_lv[j] ? INFINITY : reduced[j], delta);
    }
    return delta;
}

/* Equations (7) and (8). Entries of SU x LV gain and lose alike, so the tree keeps its zeros. */
static void update_duals(bjx_hungarian *h, double delta, double *fall) {
    for (int32_t j = 0; j <= h->m; j++)
        fall[j] = h->in_lv[j] ? delta : 0;
    for (int32_t j = 0; j < h->m; j++)
        h->v[j] -= fall[j];
    for (int32_t i = 0; i < h->n && !is_stopped(h, 1); i++) {
        double rise = h->in_su[i] ? delta : 0;
        h->u[i] += rise;
        double *reduced = bjx_reduced_row(h, i);
        for (int32_t j = 0, m = h->m; j <= m; j++)
            reduced[j] += fall[j] - rise;
    }
}

/* The report's Hungarian(O⁴) Algorithm. */
static bjx_outcome assign_rows(bjx_hungarian *h, double *scratch) {
    for (int32_t k = 0; k < h->n; k++) {
        while (h->phi[k] == BJX_FREE) {
            int32_t sink = alternate(h, k);
            if (sink != BJX_FREE) {
                augment(h, k, sink);
                bjx_trace_augmentation(h, k, sink);
                continue;
            }
            double delta = find_delta(h);
            if (h->solver->stop->stopped)
                return BJX_HALTED;
            if (delta > BJX_SAFE_RANGE)
                return delta == INFINITY ? BJX_NO_MATCHING : BJX_OUT_OF_RANGE;
            update_duals(h, delta, scratch);
            bjx_trace_dual_update(h, k, delta);
        }
    }
    return BJX_SOLVED;
}

bjx_outcome bjx_solve_hungarian(const bjx_source *source, const bjx_solver *solver,
                                bjx_solution *solution) {
    bjx_workspace *workspace = solver->workspace;
    size_t n = (size_t)source->rows;
    size_t cols = (size_t)source->cols + 1;
    bjx_hungarian h = {.source = source,
                       .solver = solver,
                       .n = source->rows,
                       .m = source->cols,
                       .v = solution->price,
                       .phi = solution->col_of};
    h.reduced = BJX_TAKE(workspace, n * cols, double);
    h.u = BJX_TAKE(workspace, n, double);
    h.row = BJX_TAKE(workspace, cols, int32_t);
    h.pred = BJX_TAKE(workspace, cols, int32_t);
    h.in_su = BJX_TAKE(workspace, n, bool);
    h.in_lv = BJX_TAKE(workspace, cols, bool);
    h.in_sv = BJX_TAKE(workspace, cols, bool);
    bjx_row_reader reader = bjx_take_row_reader(workspace, source);
    if (workspace->failed)
        return BJX_NO_MEMORY;
    memset(h.phi, BJX_FREE, n * sizeof *h.phi);
    memset(h.row, BJX_FREE, cols * sizeof *h.row);

    bjx_outcome outcome = reduce(&h, &reader);
    if (outcome != BJX_SOLVED)
        return outcome;
    assign_zeros(&h);
    bjx_trace_reduction(&h);
    outcome = assign_rows(&h, reader.scan.scratch);
    if (outcome == BJX_SOLVED && !bjx_measure_gap(&reader, solver->stop, solution))
        outcome = BJX_HALTED;
    if (outcome == BJX_HALTED)
        bjx_read_paid(source, reader.buffer, solution);
    return outcome;
}
