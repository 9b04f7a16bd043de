/* Rows of distances between two point sets, computed when they are needed. */
#include "base/status.h"
#include "linear/source/fetch.h"

#include <math.h>
#include <string.h>

/* Squared distances between points within this range cannot overflow. */
static const double LARGEST_COORDINATE = 1e145;

/* From this many dimensions on, a panel of rows saves more memory traffic than it makes. */
enum {
    PANEL = 16,
    DIMENSIONS_FOR_PANEL = 12
};

/* Nanoseconds to compute a distance. */
static const double WORK_PER_DISTANCE = 0.3, WORK_PER_DIMENSION = 0.12;

/* Scaling by the largest coordinate first keeps the squares from underflowing. */
static void scale_to_unit_length(double *point, size_t dimensions, size_t step, double largest) {
    double squares = 0;
    for (size_t axis = 0; axis < dimensions; axis++) {
        point[axis * step] /= largest;
        squares += point[axis * step] * point[axis * step];
    }
    double length = sqrt(squares);
    for (size_t axis = 0; axis < dimensions; axis++)
        point[axis * step] /= length;
}

/* Copies the points in blocks of `block`, each coordinate after coordinate. */
static bjx_error copy_points(const bjx_matrix *points, const char *name, bjx_metric metric,
                             size_t block, double *out, bjx_fault *fault) {
    for (size_t i = 0; i < points->rows; i++) {
        double *point = out + (i - i % block) * points->cols + i % block;
        double largest = 0;
        for (size_t axis = 0; axis < points->cols; axis++) {
            double value = bjx_double_at(points, bjx_dense_index(points, i, axis));
            if (!(fabs(value) <= LARGEST_COORDINATE))
                return bjx_invalid_at(fault, (int64_t)i, (int64_t)axis,
                                      "%s has %g at row %zu, column %zu; coordinates must be "
                                      "finite and within %g of zero",
                                      name, value, i, axis, LARGEST_COORDINATE);
            point[axis * block] = value;
            largest = bjx_max(largest, fabs(value));
        }
        if (metric != BJX_COSINE)
            continue;
        if (largest == 0)
            return bjx_invalid_at(fault, (int64_t)i, -1,
                                  "row %zu of %s is a zero vector, which has no cosine distance; "
                                  "remove it or use another metric",
                                  i, name);
        scale_to_unit_length(point, points->cols, block, largest);
    }
    return BJX_OK;
}

/* Through the kernel, so that the distance is the very same. */
static double cost_at(const bjx_source *source, int32_t row, int32_t col) {
    bjx_point_sets sets = *(const bjx_point_sets *)source->data;
    sets.col_points += (col - col % BJX_ROW_PADDING) * sets.dimensions;
    bjx_source block = {.cols = BJX_ROW_PADDING, .negated = source->negated, .data = &sets};
    double costs[BJX_ROW_PADDING];
    source->fetch(&block, row, 1, costs, BJX_ROW_PADDING);
    return costs[col % BJX_ROW_PADDING];
}

static bjx_error check_points(const bjx_matrix *x, const bjx_matrix *y, bjx_metric metric,
                              bjx_fault *fault) {
    if (x->offsets || y->offsets || x->forbidden || y->forbidden)
        return bjx_invalid(fault, "points must be dense, with no coordinate missing");
    BJX_TRY(bjx_matrix_check(x, "x", fault));
    BJX_TRY(bjx_matrix_check(y, "y", fault));
    if (x->cols != y->cols && x->rows > 0 && y->rows > 0)
        return bjx_invalid(fault, "the points of x have %zu coordinates, but those of y have %zu",
                           x->cols, y->cols);
    if ((unsigned)metric > BJX_COSINE)
        return bjx_invalid(fault, "the metric is unknown");
    return BJX_OK;
}

bjx_error bjx_points_source(const bjx_matrix *x, const bjx_matrix *y, bjx_metric metric,
                            bjx_reading reading, bjx_workspace *workspace, bjx_source *source,
                            bjx_fault *fault) {
    BJX_TRY(check_points(x, y, metric, fault));
    bool transposed = x->rows > y->rows;
    const bjx_matrix *rows = transposed ? y : x;
    const bjx_matrix *cols = transposed ? x : y;
    size_t padded_size = bjx_round_up(cols->rows, BJX_ROW_PADDING) * cols->cols;
    bjx_point_sets *sets = BJX_TAKE(workspace, 1, bjx_point_sets);
    double *row_points = BJX_TAKE(workspace, rows->rows * rows->cols, double);
    double *col_points = BJX_TAKE(workspace, padded_size, double);
    if (workspace->failed)
        return bjx_out_of_memory(fault);

    if (padded_size > 0)
        memset(col_points, 0, padded_size * sizeof *col_points);
    BJX_TRY(copy_points(rows, transposed ? "y" : "x", metric, 1, row_points, fault));
    BJX_TRY(copy_points(cols, transposed ? "x" : "y", metric, BJX_ROW_PADDING, col_points, fault));
    *sets = (bjx_point_sets){metric, cols->cols, row_points, col_points};
    *source = (bjx_source){
        .rows = (int32_t)rows->rows,
        .cols = (int32_t)cols->rows,
        .transposed = transposed,
        .negated = reading.negate,
        .fetch = BJX_SIMD_SELECT(bjx_fetch)->distances,
        .panel = cols->cols >= DIMENSIONS_FOR_PANEL ? PANEL : 1,
        .work_per_cost = WORK_PER_DISTANCE + WORK_PER_DIMENSION * (double)cols->cols,
        .cost_at = cost_at,
        .data = sets,
    };
    return BJX_OK;
}
