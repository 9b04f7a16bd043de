#include "linear/ranking/detours.h"

#include "linear/exact/shortlists/heap.h"

#include <math.h>
#include <string.h>

/* The relative error allowed for in one move's excess, a few roundings, and in a sum of them. */
static const double MOVE_ERROR = 0x1p-49, SUM_ERROR = 0x1p-30;

/* A search visits at most one row for this many columns, and so costs about as much as reading a
 * row. More, or longer lists, would spare few further solves. */
enum {
    LISTED_MOVES = 4,
    COLUMNS_PER_VISIT = 8
};

/* A row's cheapest moves in ascending order. The last only bounds all that are not listed. */
typedef struct moves {
    double excess[LISTED_MOVES + 1];
    int32_t col[LISTED_MOVES + 1];
    double skipping;
} moves;

struct bjx_detours {
    const bjx_source *source;
    const bjx_solution *optimum;
    moves *moves_of;
    int32_t *holder;    /* by column; `rows` if it is free */
    double *least_into; /* by column: the least that filling or leaving it costs, so far */
    double *buffer;

    double *distance; /* by row */
    int32_t *seen, seen_count;
    bjx_heap heap;
};

bjx_detours *bjx_take_detours(const bjx_source *source, bjx_workspace *workspace) {
    size_t rows = (size_t)source->rows;
    bjx_detours *d = BJX_TAKE(workspace, 1, bjx_detours);
    if (!d)
        return NULL;
    *d = (bjx_detours){.source = source, .moves_of = BJX_TAKE(workspace, rows, moves)};
    d->holder = BJX_TAKE(workspace, source->cols, int32_t);
    d->least_into = BJX_TAKE(workspace, source->cols, double);
    d->buffer = BJX_TAKE(workspace, bjx_row_pitch(source), double);
    d->distance = BJX_TAKE(workspace, rows, double);
    d->seen = BJX_TAKE(workspace, rows, int32_t);
    d->heap = bjx_take_heap(workspace, rows);
    for (size_t row = 0; row < rows && !workspace->failed; row++)
        d->distance[row] = INFINITY;
    return workspace->failed ? NULL : d;
}

void bjx_start_detours(bjx_detours *d, const bjx_solution *optimum) {
    d->optimum = optimum;
    for (int32_t col = 0; col < d->source->cols; col++) {
        d->holder[col] = d->source->rows;
        d->least_into[col] =
            bjx_is_balanced(d->source) ? INFINITY : bjx_max(-optimum->price[col], 0);
    }
    for (int32_t row = 0; row < d->source->rows; row++)
        if (optimum->col_of[row] >= 0)
            d->holder[optimum->col_of[row]] = row;
}

/* A lower bound on cost - price - own, which is 0 if doubles overflow. */
static double least_excess(double cost, double price, double own, double own_error) {
    double error = MOVE_ERROR * (fabs(cost) + fabs(price)) + own_error;
    return cost == INFINITY ? INFINITY : bjx_max(cost - price - own - error, 0);
}

static void insert_move(moves *list, int32_t col, double excess) {
    int k = LISTED_MOVES;
    for (; k > 0 && excess < list->excess[k - 1]; k--) {
        list->excess[k] = list->excess[k - 1];
        list->col[k] = list->col[k - 1];
    }
    list->excess[k] = excess;
    list->col[k] = col;
}

/* Added to a cost, in place of a branch. */
static const double CLOSING[2] = {0, INFINITY};

/* Returns the least excess of a move that earlier rows leave open. */
static double list_moves(bjx_detours *d, int32_t i, const bool *excluded, double skip) {
    const bjx_solution *optimum = d->optimum;
    int32_t own_col = optimum->col_of[i];
    double own_price = own_col >= 0 ? optimum->price[own_col] : 0;
    double own = optimum->paid[i] - own_price;
    double own_error = MOVE_ERROR * (fabs(optimum->paid[i]) + fabs(own_price));
    moves list = {.skipping = own_col >= 0 ? least_excess(skip, 0, own, own_error) : INFINITY};
    for (int k = 0; k <= LISTED_MOVES; k++)
        list.excess[k] = INFINITY;
    double least = list.skipping;
    bjx_row row = bjx_read_row(d->source, i, d->buffer);
    for (int32_t k = 0; k < row.count; k++) {
        int32_t col = bjx_col_at(row, k);
        if (col == own_col || (excluded && excluded[col]))
            continue;
        double excess = least_excess(row.costs[k], optimum->price[col], own, own_error);
        d->least_into[col] = bjx_min(excess, d->least_into[col]);
        least = bjx_min(excess + CLOSING[d->holder[col] < i], least);
        if (excess < list.excess[LISTED_MOVES])
            insert_move(&list, col, excess);
    }
    d->moves_of[i] = list;
    return least;
}

static void reach(bjx_detours *d, int32_t row, double distance) {
    if (distance >= d->distance[row])
        return;
    if (d->distance[row] == INFINITY) {
        d->seen[d->seen_count++] = row;
        bjx_heap_push(&d->heap, row, distance);
    } else {
        bjx_heap_lower(&d->heap, row, distance);
    }
    d->distance[row] = distance;
}

/* Reaches the rows that `row` could displace. Returns a bound on the detours that end with its
 * move: into the column of `start`, or elsewhere with that column refilled. */
static double visit(bjx_detours *d, int32_t start, int32_t row, double refilling) {
    const moves *list = &d->moves_of[row];
    double ending =
        bjx_min(bjx_max(list->excess[LISTED_MOVES], refilling), list->skipping + refilling);
    for (int k = 0; k < LISTED_MOVES && list->excess[k] < ending; k++) {
        int32_t holder = d->holder[list->col[k]];
        if (holder == start || holder == d->source->rows)
            ending = bjx_min(list->excess[k] + (holder == start ? 0 : refilling), ending);
        else if (holder > start)
            reach(d, holder, d->distance[row] + list->excess[k]);
    }
    return d->distance[row] + ending;
}

static double search(bjx_detours *d, int32_t start, double refilling) {
    double bound = INFINITY;
    bjx_heap_clear(&d->heap);
    reach(d, start, 0);
    for (int32_t visits = d->source->cols / COLUMNS_PER_VISIT;
         visits > 0 && bjx_heap_least(&d->heap) + refilling < bound; visits--)
        bound = bjx_min(visit(d, start, bjx_heap_pop(&d->heap), refilling), bound);
    bound = bjx_min(bjx_heap_least(&d->heap) + refilling, bound);
    for (; d->seen_count > 0; d->seen_count--)
        d->distance[d->seen[d->seen_count - 1]] = INFINITY;
    return bound;
}

double bjx_bound_detour(bjx_detours *d, int32_t row, const bool *excluded, double skip) {
    int32_t col = d->optimum->col_of[row];
    double refilling = col >= 0 ? d->least_into[col] : 0;
    double moving = list_moves(d, row, excluded, skip);
    if (moving == INFINITY || (refilling == INFINITY && bjx_is_balanced(d->source)))
        return INFINITY;
    double bound = bjx_max(search(d, row, refilling), moving + refilling) * (1 - SUM_ERROR);
    return bjx_min(bound, BJX_SAFE_RANGE);
}
