/* Murty's ranking. The assignments other than a ranked one fall into one part for each row: those
 * that agree with it on the rows before, and differ at that row. A part waits in the queue under a
 * bound from its parent's duals, and is solved, warm, only if that bound comes to the front. */
#include "base/status.h"
#include "linear/answer.h"
#include "linear/call.h"
#include "linear/exact/refine.h"
#include "linear/exact/wide.h"
#include "linear/ranking/detours.h"
#include "linear/source/subproblem.h"

#include <math.h>
#include <string.h>

typedef struct part part;
struct part {
    const part *parent;    /* NULL for the whole problem */
    int32_t row;           /* the first that is not fixed */
    bjx_solution *optimum; /* NULL while `key` is only a bound */
    part *child, *sibling; /* in the queue, a pairing heap */
    uint64_t key[];        /* the total, skips included, as a wide number */
};

typedef struct ranking {
    bjx_call *call;
    const bjx_source *source;
    bjx_workspace parts; /* they outlive the scratch of each solve */
    bjx_wide_format format;
    bool has_integer_totals;
    part *queue;
    int32_t *every_row; /* 0, 1, 2 and so on */

    /* The part being looked at. */
    double *skip;
    bool *is_closed;   /* by column: a fixed row holds it */
    bool *is_excluded; /* by column: the first open row may not take it */
    bjx_detours *detours;
    bjx_assignment answer;
} ranking;

/* On a tie, a solved part goes first: the other need never be solved. */
static part *meld(const ranking *r, part *a, part *b) {
    if (!a || !b)
        return a ? a : b;
    int order = bjx_wide_compare(&r->format, a->key, b->key);
    bool b_wins = order > 0 || (order == 0 && b->optimum && !a->optimum);
    part *winner = b_wins ? b : a;
    part *loser = b_wins ? a : b;
    loser->sibling = winner->child;
    winner->child = loser;
    return winner;
}

static part *pop(ranking *r) {
    part *top = r->queue;
    part *pairs = NULL;
    for (part *next = top->child; next;) {
        part *first = next;
        part *second = first->sibling;
        next = second ? second->sibling : NULL;
        part *pair = meld(r, first, second);
        pair->sibling = pairs;
        pairs = pair;
    }
    r->queue = NULL;
    for (part *next = NULL; pairs; pairs = next) {
        next = pairs->sibling;
        r->queue = meld(r, r->queue, pairs);
    }
    top->child = NULL;
    return top;
}

static part *take_part(ranking *r, const part *parent, int32_t row) {
    part *taken = bjx_take(&r->parts, 1, sizeof(part) + r->format.limbs * sizeof(uint64_t));
    if (taken)
        *taken = (part){.parent = parent, .row = row};
    return taken;
}

static void look_at(ranking *r, const part *current) {
    const bjx_source *source = r->source;
    memset(r->is_closed, 0, source->cols * sizeof *r->is_closed);
    memset(r->is_excluded, 0, source->cols * sizeof *r->is_excluded);
    for (int32_t row = 0; row < current->row; row++)
        if (current->parent->optimum->col_of[row] >= 0)
            r->is_closed[current->parent->optimum->col_of[row]] = true;
    for (int32_t row = current->row; row < source->rows; row++)
        r->skip[row] = source->skip ? source->skip[row] : INFINITY;
    /* Only the first open row has exclusions: the choices of the ancestors that split there. */
    for (const part *step = current; step->row == current->row && step->parent;
         step = step->parent) {
        int32_t col = step->parent->optimum->col_of[current->row];
        if (col >= 0)
            r->is_excluded[col] = true;
        else
            r->skip[current->row] = INFINITY;
    }
}

static void enqueue_solved(ranking *r, part *solved) {
    const bjx_solution *optimum = solved->optimum;
    bjx_wide_clear(&r->format, solved->key);
    for (int32_t row = 0; row < r->source->rows; row++) {
        int32_t col = optimum->col_of[row];
        if (col >= 0)
            bjx_wide_add_cost(&r->format, solved->key, r->source, row,
                              bjx_position_of(r->source, row, col), optimum->paid[row]);
        else
            bjx_wide_add_double(&r->format, solved->key, optimum->paid[row], 0);
    }
    r->queue = meld(r, r->queue, solved);
}

/* The part of a solution that concerns a subproblem, in its terms. */
static void start_from(const bjx_solution *parent, const bjx_subproblem *sub, bjx_solution *start) {
    for (int32_t row = 0; row < sub->source.rows; row++) {
        int32_t col = parent->col_of[sub->base_rows[row]];
        start->col_of[row] = col >= 0 ? sub->own_cols[col] : BJX_FREE;
    }
    start->is_warm = true;
    for (int32_t col = 0; col < sub->source.cols; col++) {
        start->price[col] = parent->price[sub->base_cols[col]];
        start->is_warm &= fabs(start->price[col]) < BJX_SAFE_RANGE;
    }
}

/* The parent's solution, with that of a subproblem in its place. NULL if memory runs out. */
static bjx_solution *combine(ranking *r, const bjx_solution *parent, const bjx_subproblem *sub,
                             const bjx_solution *solved) {
    bjx_solution *whole = BJX_TAKE(&r->parts, 1, bjx_solution);
    bjx_solution arrays = bjx_take_solution(&r->parts, r->source);
    if (r->parts.failed)
        return NULL;
    *whole = arrays;
    whole->gap = solved->gap;
    memcpy(whole->col_of, parent->col_of, sub->base_rows[0] * sizeof *whole->col_of);
    memcpy(whole->paid, parent->paid, sub->base_rows[0] * sizeof *whole->paid);
    memcpy(whole->price, parent->price, r->source->cols * sizeof *whole->price);
    for (int32_t row = 0; row < sub->source.rows; row++) {
        int32_t col = solved->col_of[row];
        whole->col_of[sub->base_rows[row]] = col >= 0 ? sub->base_cols[col] : col;
        whole->paid[sub->base_rows[row]] = solved->paid[row];
    }
    for (int32_t col = 0; col < sub->source.cols; col++)
        whole->price[sub->base_cols[col]] = solved->price[col];
    return whole;
}

/* A part with no assignment in it is dropped. */
static bjx_outcome solve_part(ranking *r, part *bounded) {
    bjx_workspace *workspace = r->call->solver.workspace;
    bjx_mark mark = workspace->top;
    look_at(r, bounded);
    bjx_subproblem sub = {.base = r->source,
                          .base_rows = r->every_row + bounded->row,
                          .row_count = r->source->rows - bounded->row,
                          .is_closed = r->is_closed,
                          .is_excluded = r->is_excluded};
    bjx_solution solution = bjx_take_solution(workspace, r->source);
    if (!bjx_cut_subproblem(&sub, workspace))
        return BJX_NO_MEMORY;
    sub.source.skip = r->source->skip ? r->skip + bounded->row : NULL;
    start_from(bounded->parent->optimum, &sub, &solution);
    bjx_outcome outcome = bjx_solve(&sub.source, &r->call->solver, &solution);
    if (outcome == BJX_SOLVED) {
        bounded->optimum = combine(r, bounded->parent->optimum, &sub, &solution);
        if (!bounded->optimum)
            return BJX_NO_MEMORY;
        enqueue_solved(r, bounded);
    }
    bjx_rewind(workspace, mark);
    if (bjx_stop_after(r->call->solver.stop, 4 * (int64_t)sub.source.rows * sub.source.cols))
        return BJX_HALTED;
    return outcome == BJX_NO_MATCHING ? BJX_SOLVED : outcome;
}

/* Goes from the last row up, so that the rows seen so far are those that may move. */
static bjx_outcome split(ranking *r, const part *ranked) {
    look_at(r, ranked);
    bjx_start_detours(r->detours, ranked->optimum);
    for (int32_t row = r->source->rows - 1; row >= ranked->row; row--) {
        double detour = bjx_bound_detour(r->detours, row,
                                         row == ranked->row ? r->is_excluded : NULL, r->skip[row]);
        if (bjx_stop_after(r->call->solver.stop, 8 * (int64_t)r->source->cols))
            return BJX_HALTED;
        if (detour == INFINITY)
            continue;
        part *child = take_part(r, ranked, row);
        if (!child)
            return BJX_NO_MEMORY;
        double extra = detour - ranked->optimum->gap;
        extra = r->has_integer_totals ? ceil(extra) : extra;
        bjx_wide_copy(&r->format, child->key, ranked->key);
        if (extra > 0 && extra < ldexp(1, r->format.top + 32))
            bjx_wide_add_double(&r->format, child->key, extra, 0);
        r->queue = meld(r, r->queue, child);
    }
    return BJX_SOLVED;
}

static bjx_outcome start_ranking(ranking *r) {
    const bjx_source *source = r->source;
    bjx_workspace *workspace = r->call->solver.workspace;
    bjx_outcome outcome = bjx_survey_costs(source, &r->call->solver, &r->format);
    if (outcome != BJX_SOLVED)
        return outcome;
    r->every_row = BJX_TAKE(workspace, source->rows, int32_t);
    for (int32_t row = 0; r->every_row && row < source->rows; row++)
        r->every_row[row] = row;
    r->skip = BJX_TAKE(workspace, source->rows, double);
    r->is_closed = BJX_TAKE(workspace, source->cols, bool);
    r->is_excluded = BJX_TAKE(workspace, source->cols, bool);
    r->detours = bjx_take_detours(source, workspace);
    r->has_integer_totals = bjx_has_integer_totals(source);
    const bjx_assignment *best = r->call->result;
    void *block = bjx_take(workspace, bjx_assignment_bytes(best->row_count, best->col_count), 1);
    part *whole = take_part(r, NULL, 0);
    if (workspace->failed || !whole)
        return BJX_NO_MEMORY;
    bjx_assignment_place(&r->answer, best->row_count, best->col_count, block);
    whole->optimum = &r->call->solution;
    enqueue_solved(r, whole);
    return BJX_SOLVED;
}

static bjx_outcome rank(ranking *r, size_t k, bjx_assignment_sink sink, void *context) {
    bjx_workspace *workspace = r->call->solver.workspace;
    bjx_outcome outcome = start_ranking(r);
    while (outcome == BJX_SOLVED && r->queue) {
        part *next = pop(r);
        if (!next->optimum) {
            outcome = solve_part(r, next);
            continue;
        }
        bjx_mark mark = workspace->top;
        if (bjx_write_answer(r->source, next->optimum, true, workspace, &r->answer))
            return BJX_NO_MEMORY;
        bjx_rewind(workspace, mark);
        r->answer.status = next->parent ? BJX_FEASIBLE : BJX_OPTIMAL;
        if (!sink(context, &r->answer) || --k == 0)
            break;
        outcome = split(r, next);
    }
    return outcome;
}

bjx_error bjx_assign_k_best(const bjx_matrix *cost, size_t k, const bjx_assign_options *options,
                            bjx_workspace *workspace, bjx_assignment *best,
                            bjx_assignment_sink sink, void *context) {
    bjx_call call;
    bjx_error error = bjx_open_call(&call, options, workspace, NULL, best);
    if (!error && call.options->method != BJX_METHOD_AUTO)
        error = bjx_invalid(&best->fault, "only the method auto can rank assignments");
    if (!error)
        error = bjx_solve_matrix(&call, cost);
    if (error || k == 0 || best->status != BJX_OPTIMAL)
        return bjx_close_call(&call, error);
    if (cost->rows == 0 || cost->cols == 0) {
        sink(context, best);
        return bjx_close_call(&call, BJX_OK);
    }
    ranking r = {.call = &call, .source = &call.source};
    bjx_outcome outcome = rank(&r, k, sink, context);
    bjx_workspace_clear(&r.parts);
    if (outcome == BJX_HALTED)
        best->status = BJX_STOPPED;
    return bjx_close_call(&call, bjx_outcome_error(outcome, &best->fault));
}
