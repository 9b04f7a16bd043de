/* Shortest augmenting paths, each carrying as much as it can. A column is left through every row
 * that sends to it. */
#include "linear/exact/classes/classes.h"
#include "linear/exact/shortlists/scan.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct visit {
    double base; /* the distance to the row, less its own net cost */
    int32_t row;
} visit;

typedef struct tree {
    bjx_transport *problem;
    const bjx_scan_kernels *kernels;
    size_t words;
    uint64_t *senders; /* by column, a bit for each row */
    uint64_t *visited; /* a bit for each row */
    visit *visits;
    int32_t visit_count;
    int32_t *via_col; /* by row */
    /* By column. Once it is settled, `known` is -inf, so that nothing improves it, and `open` is
     * +inf, so that it is never the nearest. */
    double *known, *open, *settled_at;
    int32_t *via_row;
    const double *zeros;
    bjx_scan scan;
} tree;

static void relax(tree *t, visit from) {
    const double *costs = t->scan.costs = bjx_transport_row(t->problem, from.row);
    const double *price = t->scan.prices = t->problem->price;
    int32_t count = t->kernels->improvable(&t->scan, t->known, from.base, INFINITY);
    for (int32_t hit = 0; hit < count; hit++) {
        int32_t col = t->scan.found[hit];
        t->known[col] = t->open[col] = costs[col] - price[col] + from.base;
        t->via_row[col] = from.row;
    }
}

static void settle(tree *t, int32_t col, double distance) {
    t->known[col] = -INFINITY;
    t->open[col] = INFINITY;
    t->settled_at[col] = distance;
    for (size_t word = 0; word < t->words; word++) {
        uint64_t set = t->senders[col * t->words + word] & ~t->visited[word];
        for (t->visited[word] |= set; set; set &= set - 1) {
            int32_t row = (int32_t)word * 64 + __builtin_ctzll(set);
            double own = bjx_transport_row(t->problem, row)[col] - t->problem->price[col];
            t->visits[t->visit_count++] = (visit){distance - own, row};
            t->via_col[row] = col;
        }
    }
}

/* Returns the nearest column with room, or -1. */
static int32_t grow(tree *t, int32_t start) {
    for (int32_t col = 0; col < t->problem->cols; col++)
        t->known[col] = t->open[col] = t->settled_at[col] = INFINITY;
    memset(t->visited, 0, t->words * sizeof *t->visited);
    t->visited[start / 64] = (uint64_t)1 << start % 64;
    t->visits[0] = (visit){0, start};
    t->visit_count = 1;
    for (int32_t next = 0;;) {
        while (next < t->visit_count)
            relax(t, t->visits[next++]);
        t->scan.costs = t->open;
        t->scan.prices = t->zeros;
        double distance = t->kernels->least(&t->scan);
        if (!(distance < BJX_SAFE_RANGE))
            return -1;
        int32_t count = t->kernels->improvable(&t->scan, NULL, -distance, DBL_MIN);
        for (int32_t hit = 0; hit < count; hit++)
            if (t->problem->room[t->scan.found[hit]] > 0)
                return t->scan.found[hit];
        for (int32_t hit = 0; hit < count; hit++)
            settle(t, t->scan.found[hit], distance);
    }
}

static void send(const tree *t, int32_t row, int32_t col, int32_t amount) {
    int32_t *sent = bjx_sent_at(t->problem, row, col);
    uint64_t *word = &t->senders[col * t->words + row / 64];
    *sent += amount;
    *word = (*word & ~((uint64_t)1 << row % 64)) | (uint64_t)(*sent > 0) << row % 64;
}

static void augment(const tree *t, int32_t start, int32_t end) {
    bjx_transport *problem = t->problem;
    for (int32_t col = 0; col < problem->cols; col++)
        problem->price[col] -= bjx_max(t->open[end] - t->settled_at[col], 0);
    int32_t amount =
        problem->supply[start] < problem->room[end] ? problem->supply[start] : problem->room[end];
    for (int32_t row = t->via_row[end]; row != start; row = t->via_row[t->via_col[row]]) {
        int32_t sent = *bjx_sent_at(problem, row, t->via_col[row]);
        amount = sent < amount ? sent : amount;
    }
    problem->supply[start] -= amount;
    problem->room[end] -= amount;
    int32_t col = end;
    for (int32_t row = t->via_row[end]; row != start; row = t->via_row[col]) {
        send(t, row, col, amount);
        col = t->via_col[row];
        send(t, row, col, -amount);
    }
    send(t, start, col, amount);
}

static bool take_tree(tree *t, bjx_transport *problem, bjx_workspace *workspace) {
    size_t rows = (size_t)problem->rows;
    size_t cols = (size_t)problem->cols;
    size_t padded = bjx_round_up(cols + 1, BJX_SCAN_PADDING);
    *t = (tree){problem, BJX_SIMD_SELECT(bjx_scan), (rows + 63) / 64, .scan.cols = problem->cols};
    problem->sent = BJX_TAKE(workspace, rows * cols, int32_t);
    problem->price = BJX_TAKE(workspace, cols, double);
    t->senders = BJX_TAKE(workspace, cols * t->words, uint64_t);
    t->visited = BJX_TAKE(workspace, t->words, uint64_t);
    t->visits = BJX_TAKE(workspace, rows, visit);
    t->via_col = BJX_TAKE(workspace, rows, int32_t);
    t->known = BJX_TAKE(workspace, cols, double);
    t->open = BJX_TAKE(workspace, cols, double);
    t->settled_at = BJX_TAKE(workspace, cols, double);
    t->via_row = BJX_TAKE(workspace, cols, int32_t);
    t->scan.scratch = BJX_TAKE(workspace, padded, double);
    t->scan.found = BJX_TAKE(workspace, padded, int32_t);
    double *zeros = BJX_TAKE(workspace, cols, double);
    if (workspace->failed)
        return false;
    t->zeros = memset(zeros, 0, cols * sizeof *zeros);
    memset(problem->sent, 0, rows * cols * sizeof *problem->sent);
    memset(problem->price, 0, cols * sizeof *problem->price);
    memset(t->senders, 0, cols * t->words * sizeof *t->senders);
    return true;
}

bjx_outcome bjx_solve_transport(bjx_transport *problem, const bjx_solver *solver) {
    tree t;
    if (!take_tree(&t, problem, solver->workspace))
        return BJX_NO_MEMORY;
    for (int32_t row = 0; row < problem->rows; row++)
        while (problem->supply[row] > 0) {
            int32_t end = grow(&t, row);
            if (end < 0)
                return BJX_NO_MATCHING;
            augment(&t, row, end);
            if (bjx_stop_after(solver->stop, (int64_t)t.visit_count * problem->cols))
                return BJX_HALTED;
        }
    return BJX_SOLVED;
}
