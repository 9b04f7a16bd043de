/* The verifier's view of a problem: always minimised, and read in the order of storage.
 * A line is a stored row or column, a slot is a place along it, and an entry indexes `values`. */
#ifndef BJX_CERTIFICATE_COSTS_H
#define BJX_CERTIFICATE_COSTS_H

#include "base/matrix.h"
#include "base/stop.h"
#include "base/workspace.h"
#include "bijex/assign.h"
#include "linear/certificate/exact_sum.h"

/* No line, slot or entry. */
#define BJX_ABSENT SIZE_MAX

typedef struct bjx_checked_costs {
    const bjx_matrix *matrix;
    size_t lines, slots;
    double sign; /* -1 when maximising; applied to the limit and to every cost that is read */
    bool has_limit;
    double limit;
    double largest;        /* magnitude of any allowed cost, or of the limit */
    bjx_sum_format format; /* holds sums of the costs and the limit exactly */
    double *buffer;        /* one line */
    bjx_stop stop;
} bjx_checked_costs;

typedef struct bjx_cost_line {
    size_t first_entry, count;
    const double *values; /* +inf where forbidden, and rounded past 2^53; valid until next read */
} bjx_cost_line;

/* Checks every cost, unless `costs->stop` ends that early. */
bjx_error bjx_checked_costs_open(bjx_checked_costs *costs, const bjx_matrix *matrix,
                                 const bjx_assign_options *options, bjx_workspace *workspace,
                                 bjx_fault *fault);

bjx_cost_line bjx_read_cost_line(bjx_checked_costs *costs, size_t line);

/* The slot of a line's k-th value. */
static inline size_t bjx_slot_at(const bjx_matrix *matrix, bjx_cost_line line, size_t k) {
    if (!matrix->offsets)
        return k;
    return (size_t)bjx_sparse_index(matrix, matrix->indices, line.first_entry + k);
}

/* BJX_ABSENT if the pair is forbidden. */
size_t bjx_find_entry(const bjx_checked_costs *costs, size_t line, size_t slot);

bjx_term bjx_cost_term(const bjx_checked_costs *costs, size_t entry);

#endif
