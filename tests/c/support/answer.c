#include "support/answer.h"

#include "support/enumerate.h"
#include "support/harness.h"

#include <math.h>

bjx_assignment make_answer(size_t rows, size_t cols) {
    size_t pairs = rows < cols ? rows : cols;
    return (bjx_assignment){.rows = allocate(pairs, sizeof(int64_t)),
                            .cols = allocate(pairs, sizeof(int64_t)),
                            .u = allocate(rows, sizeof(double)),
                            .v = allocate(cols, sizeof(double)),
                            .unmatched_rows = allocate(rows, sizeof(int64_t)),
                            .unmatched_cols = allocate(cols, sizeof(int64_t)),
                            .competing_rows = allocate(rows, sizeof(int64_t)),
                            .competing_cols = allocate(cols, sizeof(int64_t))};
}

void free_answer(bjx_assignment *answer) {
    void *arrays[] = {answer->rows,
                      answer->cols,
                      answer->u,
                      answer->v,
                      answer->unmatched_rows,
                      answer->unmatched_cols,
                      answer->competing_rows,
                      answer->competing_cols};
    for (size_t k = 0; k < COUNT(arrays); k++)
        free(arrays[k]);
}

bjx_assignment_claim claim_of(const bjx_assignment *answer) {
    return (bjx_assignment_claim){.pair_count = answer->pair_count,
                                  .rows = answer->rows,
                                  .cols = answer->cols,
                                  .total = &answer->total,
                                  .u = answer->u,
                                  .v = answer->v};
}

bjx_assignment solve(const problem *p, bjx_workspace *workspace) {
    bjx_assignment answer = make_answer(p->matrix.rows, p->matrix.cols);
    bjx_error error = bjx_assign(&p->matrix, &p->options, workspace, &answer);
    require(p, error == BJX_OK, answer.fault.message);
    return answer;
}

bool have_same_pairs(const bjx_assignment *left, const bjx_assignment *right) {
    size_t bytes = left->pair_count * sizeof(int64_t);
    return left->pair_count == right->pair_count && memcmp(left->rows, right->rows, bytes) == 0 &&
           memcmp(left->cols, right->cols, bytes) == 0;
}

static bool ascend(const int64_t *indices, size_t count) {
    for (size_t k = 1; k < count; k++)
        if (indices[k - 1] >= indices[k])
            return false;
    return true;
}

/* Marks indices below `side`, none of which may be marked already. */
static void mark(const problem *p, bool *marks, size_t side, const int64_t *indices, size_t count) {
    for (size_t k = 0; k < count; k++) {
        REQUIRE(p, (uint64_t)indices[k] < side && !marks[indices[k]]);
        marks[indices[k]] = true;
    }
}

static void check_side(const problem *p, size_t side, const int64_t *matched, size_t pair_count,
                       const int64_t *unmatched) {
    REQUIRE(p, pair_count <= side && ascend(unmatched, side - pair_count));
    bool *marks = allocate(side, sizeof *marks);
    mark(p, marks, side, matched, pair_count);
    mark(p, marks, side, unmatched, side - pair_count);
    free(marks);
}

void check_matching(const problem *p, const bjx_assignment *answer) {
    REQUIRE(p, answer->row_count == p->matrix.rows && answer->col_count == p->matrix.cols);
    check_side(p, p->matrix.rows, answer->rows, answer->pair_count, answer->unmatched_rows);
    check_side(p, p->matrix.cols, answer->cols, answer->pair_count, answer->unmatched_cols);
    REQUIRE(p, ascend(answer->rows, answer->pair_count));
    for (size_t k = 0; k < answer->pair_count; k++)
        REQUIRE(p, entry_at(p, answer->rows[k], answer->cols[k]) >= 0);
}

static void check_competition(const problem *p, const bjx_assignment *answer) {
    size_t rows = answer->competing_row_count;
    size_t cols = answer->competing_col_count;
    bool is_tall = p->matrix.rows > p->matrix.cols;
    REQUIRE(p, is_tall ? cols > rows : rows > cols);
    REQUIRE(p, ascend(answer->competing_rows, rows) && ascend(answer->competing_cols, cols));
    bool *has_row = allocate(p->matrix.rows, sizeof(bool));
    bool *has_col = allocate(p->matrix.cols, sizeof(bool));
    mark(p, has_row, p->matrix.rows, answer->competing_rows, rows);
    mark(p, has_col, p->matrix.cols, answer->competing_cols, cols);
    for (int64_t row = 0; row < (int64_t)p->matrix.rows; row++)
        for (int64_t col = 0; col < (int64_t)p->matrix.cols; col++)
            if (is_tall ? has_col[col] && !has_row[row] : has_row[row] && !has_col[col])
                require(p, entry_at(p, row, col) < 0, "a competitor has another choice");
    free(has_row);
    free(has_col);
}

/* Not negative where the duals are feasible. */
static double reduced_cost(const problem *p, const bjx_assignment *answer, int64_t row,
                           int64_t col) {
    double reduced = cost_at(p, row, col) - p->options.cost_limit - answer->u[row] - answer->v[col];
    return p->options.maximize ? -reduced : reduced;
}

static void check_longer_side(const problem *p, const double *duals, size_t side,
                              const int64_t *unmatched, size_t pair_count, double rounding) {
    for (size_t k = 0; k < side; k++)
        REQUIRE(p, (p->options.maximize ? -duals[k] : duals[k]) <= rounding);
    for (size_t k = 0; k < side - pair_count; k++)
        REQUIRE(p, fabs(duals[unmatched[k]]) <= rounding);
}

static void check_duals(const problem *p, const bjx_assignment *answer) {
    size_t rows = p->matrix.rows;
    size_t cols = p->matrix.cols;
    double scale = 1 + fabs(p->options.cost_limit);
    for (size_t k = 0; k < answer->pair_count; k++)
        scale += fabs(answer->u[answer->rows[k]]) + fabs(answer->v[answer->cols[k]]);
    double rounding = 1e-12 * scale;
    for (int64_t row = 0; row < (int64_t)rows; row++)
        for (int64_t col = 0; col < (int64_t)cols; col++)
            REQUIRE(p, reduced_cost(p, answer, row, col) >= -rounding);
    for (size_t k = 0; k < answer->pair_count; k++)
        REQUIRE(p, reduced_cost(p, answer, answer->rows[k], answer->cols[k]) <= rounding);
    if (p->options.has_cost_limit || rows > cols)
        check_longer_side(p, answer->u, rows, answer->unmatched_rows, answer->pair_count, rounding);
    if (p->options.has_cost_limit || cols > rows)
        check_longer_side(p, answer->v, cols, answer->unmatched_cols, answer->pair_count, rounding);
}

static void check_by_enumeration(const problem *p, const bjx_assignment *answer) {
    ranking all = rank_matchings(p);
    matching best = all.matchings[0];
    free(all.matchings);
    REQUIRE(p, p->options.has_cost_limit || answer->pair_count == best.pair_count);
    REQUIRE(p, scores_agree(p, score_of(p, answer->pair_count, answer->rows, answer->cols),
                            best.score));
}

void check_answer(const problem *p, const bjx_assignment *answer) {
    check_matching(p, answer);
    if (p->matrix.rows <= TINY_SIDE && p->matrix.cols <= TINY_SIDE)
        check_by_enumeration(p, answer);
    bjx_assignment_claim claim = claim_of(answer);
    bjx_verdict verdict;
    bjx_error error = bjx_verify_assignment(&p->matrix, &p->options, &claim, NULL, &verdict);
    require(p, error == BJX_OK && verdict.accepted, verdict.fault.message);
    REQUIRE(p, answer->total.is_integer == bjx_dtype_is_integer(p->matrix.dtype));
    bool is_feasible = verdict.finding == BJX_FOUND_OPTIMAL;
    REQUIRE(p, answer->status == (is_feasible ? BJX_OPTIMAL : BJX_INFEASIBLE));
    if (!is_feasible)
        check_competition(p, answer);
    else if (p->exponent <= 0) /* the duals of costs near overflow may be infinite */
        check_duals(p, answer);
}
