#include "linear/certificate/costs.h"

#include "base/status.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static bjx_cost_line locate_line(const bjx_matrix *matrix, size_t line) {
    if (!matrix->offsets)
        return (bjx_cost_line){.first_entry = line * bjx_line_stride(matrix),
                               .count = bjx_line_length(matrix)};
    size_t first = (size_t)bjx_sparse_index(matrix, matrix->offsets, line);
    size_t end = (size_t)bjx_sparse_index(matrix, matrix->offsets, line + 1);
    return (bjx_cost_line){.first_entry = first, .count = end - first};
}

bjx_cost_line bjx_read_cost_line(bjx_checked_costs *costs, size_t line) {
    /* Copies let the compiler lift the test of the element type out of the loop. */
    const bjx_matrix matrix = *costs->matrix;
    const double sign = costs->sign;
    double *values = costs->buffer;
    bjx_cost_line read = locate_line(&matrix, line);
    for (size_t k = 0; k < read.count; k++)
        values[k] = sign * bjx_double_at(&matrix, read.first_entry + k);
    for (size_t k = 0; matrix.forbidden && k < read.count; k++)
        values[k] = matrix.forbidden[read.first_entry + k] ? INFINITY : values[k];
    read.values = values;
    return read;
}

size_t bjx_find_entry(const bjx_checked_costs *costs, size_t line, size_t slot) {
    const bjx_matrix *matrix = costs->matrix;
    bjx_cost_line place = locate_line(matrix, line);
    size_t k = matrix->offsets ? 0 : slot;
    while (k < place.count && bjx_slot_at(matrix, place, k) != slot)
        k++;
    size_t entry = place.first_entry + k;
    bool allowed = k < place.count && !(matrix->forbidden && matrix->forbidden[entry]) &&
                   isfinite(bjx_double_at(matrix, entry));
    return allowed ? entry : BJX_ABSENT;
}

bjx_term bjx_cost_term(const bjx_checked_costs *costs, size_t entry) {
    if (!bjx_dtype_is_integer(costs->matrix->dtype))
        return bjx_term_of(costs->sign * bjx_double_at(costs->matrix, entry));
    bjx_int128 value = bjx_integer_at(costs->matrix, entry);
    return (bjx_term){.magnitude = (uint64_t)(value < 0 ? -value : value),
                      .negative = (value < 0) != (costs->sign < 0)};
}

static bjx_error bad_cell(const bjx_matrix *matrix, size_t line, size_t slot, const char *cause,
                          bjx_fault *fault) {
    int64_t row = (int64_t)(matrix->by_columns ? slot : line);
    int64_t col = (int64_t)(matrix->by_columns ? line : slot);
    return bjx_invalid_at(fault, row, col, "the cost at row %" PRId64 ", column %" PRId64 " is %s",
                          row, col, cause);
}

static bjx_error check_no_repeats(const bjx_checked_costs *costs, bjx_workspace *workspace,
                                  bjx_fault *fault) {
    size_t *last_line = BJX_TAKE(workspace, costs->slots, size_t);
    if (workspace->failed)
        return bjx_out_of_memory(fault);
    for (size_t slot = 0; slot < costs->slots; slot++)
        last_line[slot] = BJX_ABSENT;
    for (size_t line = 0; line < costs->lines; line++) {
        bjx_cost_line place = locate_line(costs->matrix, line);
        for (size_t k = 0; k < place.count; k++) {
            size_t slot = bjx_slot_at(costs->matrix, place, k);
            if (last_line[slot] == line)
                return bad_cell(costs->matrix, line, slot, "given twice; keep one", fault);
            last_line[slot] = line;
        }
    }
    return BJX_OK;
}

static const char *what_is_wrong(double cost, bool maximize) {
    if (isnan(cost))
        return maximize ? "NaN; use -inf to forbid a pair" : "NaN; use +inf to forbid a pair";
    return maximize ? "+inf; use -inf to forbid a pair" : "-inf; use +inf to forbid a pair";
}

/* Rejects NaN and the wrong infinity, and finds the range of the nonzero magnitudes. */
static bjx_error survey(bjx_checked_costs *costs, double *least, bjx_fault *fault) {
    double smallest = DBL_MAX;
    double largest = 0;
    for (size_t line = 0; line < costs->lines; line++) {
        bjx_cost_line read = bjx_read_cost_line(costs, line);
        for (size_t k = 0; k < read.count; k++) {
            double cost = read.values[k];
            double magnitude = fabs(cost);
            if (magnitude >= smallest && magnitude <= largest)
                continue;
            if (!(cost > -INFINITY))
                return bad_cell(costs->matrix, line, bjx_slot_at(costs->matrix, read, k),
                                what_is_wrong(cost, costs->sign < 0), fault);
            if (cost != 0 && cost != INFINITY) {
                smallest = fmin(smallest, magnitude);
                largest = fmax(largest, magnitude);
            }
        }
        if (bjx_stop_after(&costs->stop, (int64_t)read.count + 1))
            break;
    }
    *least = fmin(smallest, largest);
    costs->largest = largest;
    return BJX_OK;
}

static bjx_error choose_format(bjx_checked_costs *costs, bjx_fault *fault) {
    double least = 0;
    BJX_TRY(survey(costs, &least, fault));
    bool whole = bjx_dtype_is_integer(costs->matrix->dtype) || least == 0;
    int unit = whole ? 0 : bjx_term_of(least).exponent;
    if (costs->limit != 0) {
        bjx_term limit = bjx_term_of(costs->limit);
        int lowest_bit = limit.exponent + __builtin_ctzll(limit.magnitude);
        unit = lowest_bit < unit ? lowest_bit : unit;
        costs->largest = fmax(costs->largest, fabs(costs->limit));
    }
    costs->format = bjx_sum_format_for(unit, costs->largest);
    return BJX_OK;
}

bjx_error bjx_checked_costs_open(bjx_checked_costs *costs, const bjx_matrix *matrix,
                                 const bjx_assign_options *options, bjx_workspace *workspace,
                                 bjx_fault *fault) {
    *costs = (bjx_checked_costs){.matrix = matrix,
                                 .lines = bjx_line_count(matrix),
                                 .slots = bjx_line_length(matrix),
                                 .sign = options->maximize ? -1 : 1};
    BJX_TRY(bjx_stop_start(&costs->stop, &options->control, fault));
    BJX_TRY(bjx_matrix_check(matrix, "the cost matrix", fault));
    double limit = options->has_cost_limit ? costs->sign * options->cost_limit : INFINITY;
    if (!(limit > -INFINITY))
        return bjx_invalid(fault, "cost_limit is %g; give a finite number", options->cost_limit);
    costs->has_limit = limit < INFINITY;
    costs->limit = costs->has_limit ? limit : 0;
    costs->buffer = BJX_TAKE(workspace, costs->slots, double);
    if (workspace->failed)
        return bjx_out_of_memory(fault);
    if (matrix->offsets)
        BJX_TRY(check_no_repeats(costs, workspace, fault));
    return choose_format(costs, fault);
}
