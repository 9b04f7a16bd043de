/* Problems whose rows and columns both fall into a few classes of equals, such as ages or zones.
 * They shrink to a small transportation problem, and the costs are read only once. */
#ifndef BJX_LINEAR_CLASSES_H
#define BJX_LINEAR_CLASSES_H

#include "linear/exact/solve.h"

/* classes.c */
/* As bjx_solve_in_doubles, ignoring any guess. Gives BJX_DECLINED, at little cost, if there are
 * many classes; and leaves problems that are infeasible, out of range or stopped to the other
 * solvers too. */
bjx_outcome bjx_solve_by_classes(const bjx_source *source, const bjx_solver *solver,
                                 bjx_solution *solution);

/* The rows or the columns of a source. */
typedef struct bjx_classes {
    int32_t count;
    int32_t *class_of;      /* by member */
    int32_t *first, *sizes; /* by class */
} bjx_classes;

/* find.c */
/* Fills both, and returns BJX_SOLVED, unless either would pass `most`. */
bjx_outcome bjx_find_classes(const bjx_source *source, const bjx_solver *solver, int32_t most,
                             bjx_classes *rows, bjx_classes *cols);

/* Rows with supplies, to be sent at least cost to columns with room. */
typedef struct bjx_transport {
    int32_t rows, cols;
    const double *costs;    /* by row and then column, within the safe range or +inf */
    int32_t *supply, *room; /* both are used up */
    int32_t *sent;          /* by column and then row */
    double *price;          /* at most 0, and 0 where room is left */
} bjx_transport;

static inline const double *bjx_transport_row(const bjx_transport *problem, int32_t row) {
    return problem->costs + (size_t)row * problem->cols;
}

static inline int32_t *bjx_sent_at(const bjx_transport *problem, int32_t row, int32_t col) {
    return &problem->sent[(size_t)col * problem->rows + row];
}

/* transport.c */
/* Takes and fills `sent` and `price`. */
bjx_outcome bjx_solve_transport(bjx_transport *problem, const bjx_solver *solver);

#endif
