#include "linear/exact/classes/classes.h"

#include <math.h>

/* The small problem takes time cubic in its classes, and memory quadratic. It pays from this side,
 * with this many members to a class. */
enum {
    LEAST_SIDE = 256,
    MEMBERS_PER_CLASS = 5,
    MOST_CLASSES = 800
};

static bool has_one_skip_cost(const bjx_source *source) {
    bool is_same = true;
    for (int32_t row = 1; source->skip && row < source->rows; row++)
        is_same &= source->skip[row] == source->skip[0];
    return is_same;
}

/* Skipping is one more column, with room for every row. False if a cost is out of range. */
static bool tabulate(const bjx_source *source, const bjx_classes *rows, const bjx_classes *cols,
                     double *costs) {
    double skip = source->skip ? source->skip[0] : INFINITY;
    bool in_range = fabs(skip) < BJX_SAFE_RANGE || skip == INFINITY;
    for (int32_t row = 0; row < rows->count; row++) {
        for (int32_t col = 0; col < cols->count; col++) {
            double cost = source->cost_at(source, rows->first[row], cols->first[col]);
            in_range &= fabs(cost) < BJX_SAFE_RANGE || cost == INFINITY;
            *costs++ = cost < skip ? cost : INFINITY;
        }
        *costs++ = skip;
    }
    cols->sizes[cols->count] = source->rows + 1;
    return in_range;
}

static double measure_gap(const bjx_transport *small) {
    double gap = 0;
    for (int32_t row = 0; row < small->rows; row++) {
        const double *costs = bjx_transport_row(small, row);
        double least = INFINITY;
        for (int32_t col = 0; col < small->cols; col++)
            least = bjx_min(costs[col] - small->price[col], least);
        for (int32_t col = 0; col < small->cols; col++) {
            int32_t sent = *bjx_sent_at(small, row, col);
            gap += sent > 0 ? sent * bjx_row_gap(costs[col] - small->price[col], least) : 0;
        }
    }
    return gap;
}

/* Deals out the members of each class in order. `next_col` is scratch for the columns, and the
 * classes' `first` are used up. */
static void deal_out(const bjx_source *source, const bjx_transport *small, const bjx_classes *rows,
                     const bjx_classes *cols, int32_t *next_col, bjx_solution *solution) {
    for (int32_t col = source->cols - 1; col >= 0; col--) {
        next_col[col] = cols->first[cols->class_of[col]];
        cols->first[cols->class_of[col]] = col;
        solution->price[col] = small->price[cols->class_of[col]];
    }
    int32_t *next_class = small->supply; /* all 0, now that everything is sent */
    for (int32_t row = 0; row < source->rows; row++) {
        int32_t from = rows->class_of[row];
        while (*bjx_sent_at(small, from, next_class[from]) == 0)
            next_class[from]++;
        int32_t to = next_class[from];
        --*bjx_sent_at(small, from, to);
        solution->paid[row] = bjx_transport_row(small, from)[to];
        solution->col_of[row] = to < cols->count ? cols->first[to] : BJX_SKIPPED;
        if (to < cols->count)
            cols->first[to] = next_col[cols->first[to]];
    }
}

bjx_outcome bjx_solve_by_classes(const bjx_source *source, const bjx_solver *solver,
                                 bjx_solution *solution) {
    if (source->rows < LEAST_SIDE || source->cols < LEAST_SIDE || !source->lines ||
        !has_one_skip_cost(source))
        return BJX_DECLINED;
    bjx_classes rows;
    bjx_classes cols;
    int32_t most = (int32_t)bjx_min(sqrt((double)source->rows * source->cols) / MEMBERS_PER_CLASS,
                                    MOST_CLASSES);
    bjx_outcome outcome = bjx_find_classes(source, solver, most, &rows, &cols);
    if (outcome != BJX_SOLVED)
        return outcome;

    double *costs = BJX_TAKE(solver->workspace, (size_t)rows.count * (cols.count + 1), double);
    int32_t *next_col = BJX_TAKE(solver->workspace, source->cols, int32_t);
    if (solver->workspace->failed)
        return BJX_NO_MEMORY;
    if (!tabulate(source, &rows, &cols, costs))
        return BJX_DECLINED;
    bjx_transport small = {rows.count, cols.count + 1, costs, rows.sizes, .room = cols.sizes};
    outcome = bjx_solve_transport(&small, solver);
    if (outcome != BJX_SOLVED)
        return outcome == BJX_NO_MEMORY ? outcome : BJX_DECLINED;
    solution->gap = measure_gap(&small);
    deal_out(source, &small, &rows, &cols, next_col, solution);
    return BJX_SOLVED;
}
