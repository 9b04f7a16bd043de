#include "qap/problem.h"

#include "base/matrix.h"
#include "base/scalar.h"
#include "base/status.h"
#include "base/workspace.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* For loops that are compiled again for the commonest element types. */
#define INLINE static inline __attribute__((always_inline))

/* Both leave room for the sums of a few totals. */
static const double LARGEST_INTEGER_MAGNITUDE = 0x1p126;
static const double LARGEST_FLOAT_MAGNITUDE = 1e290;

/* Where a masked cell can only mean 0. */
typedef enum blank_rule {
    NO_BLANKS,
    BLANK_DIAGONAL,
    ANY_BLANKS,
} blank_rule;

static bjx_error check_square(const bjx_matrix *matrix, const char *name, bjx_fault *fault) {
    if (matrix->rows != matrix->cols)
        return bjx_invalid(fault, "%s is %zu x %zu, but must be square", name, matrix->rows,
                           matrix->cols);
    if (matrix->rows > BJX_QAP_MAX_SIDE)
        return bjx_invalid(fault, "%s has %zu rows; the limit is %d", name, matrix->rows,
                           BJX_QAP_MAX_SIDE);
    return BJX_OK;
}

static bjx_error check_shapes(const bjx_qap_problem *problem, bjx_fault *fault) {
    BJX_TRY(check_square(&problem->flow, "flow", fault));
    BJX_TRY(check_square(&problem->distance, "distance", fault));
    size_t facilities = problem->flow.rows, locations = problem->distance.rows;
    if (facilities > locations)
        return bjx_invalid(fault,
                           "flow has %zu facilities, but distance has only %zu locations; each "
                           "facility needs a location of its own",
                           facilities, locations);
    const bjx_matrix *linear = problem->linear;
    if (linear && (linear->rows != facilities || linear->cols != locations))
        return bjx_invalid(fault,
                           "linear is %zu x %zu, but must be facilities x locations, %zu x %zu",
                           linear->rows, linear->cols, facilities, locations);
    return BJX_OK;
}

static bjx_error refuse_cell(const bjx_matrix *matrix, const char *name, size_t line, size_t place,
                             const char *content, bjx_fault *fault) {
    size_t row = matrix->by_columns ? place : line, col = matrix->by_columns ? line : place;
    return bjx_invalid_at(fault, (int64_t)row, (int64_t)col,
                          "%s is %s at row %zu, column %zu; every cell needs a finite number", name,
                          content, row, col);
}

/* Copies the entries that are there into a dense matrix of zeros. */
static bjx_error make_plain(bjx_matrix *matrix, const char *name, blank_rule blanks,
                            bjx_workspace *workspace, bjx_fault *fault) {
    size_t size = bjx_dtype_size(matrix->dtype), length = bjx_line_length(matrix);
    char *values = bjx_take(workspace, matrix->rows * matrix->cols, size);
    if (!values)
        return bjx_out_of_memory(fault);
    memset(values, 0, matrix->rows * matrix->cols * size);
    const void *offsets = matrix->offsets;
    for (size_t line = 0; line < bjx_line_count(matrix); line++) {
        size_t begin = offsets ? (size_t)bjx_sparse_index(matrix, offsets, line)
                               : line * bjx_line_stride(matrix);
        size_t end = offsets ? (size_t)bjx_sparse_index(matrix, offsets, line + 1) : begin + length;
        for (size_t k = begin; k < end; k++) {
            size_t place =
                offsets ? (size_t)bjx_sparse_index(matrix, matrix->indices, k) : k - begin;
            if (!matrix->forbidden || !matrix->forbidden[k])
                memcpy(values + (line * length + place) * size,
                       (const char *)matrix->values + k * size, size);
            else if (blanks == NO_BLANKS || (blanks == BLANK_DIAGONAL && place != line))
                return refuse_cell(matrix, name, line, place, "missing", fault);
        }
    }
    *matrix = (bjx_matrix){values, matrix->dtype, matrix->rows, matrix->cols,
                           .by_columns = matrix->by_columns};
    return BJX_OK;
}

/* Two at a time, since a long chain of sums would set the pace. A NaN or infinity spoils the sums.
 */
INLINE bjx_extent measure_as(bjx_matrix matrix, bjx_dtype dtype) {
    matrix.dtype = dtype;
    bjx_extent extent = {.is_whole = true};
    size_t length = bjx_line_length(&matrix), stride = bjx_line_stride(&matrix);
    for (size_t line = 0; line < bjx_line_count(&matrix); line++)
        for (size_t k = line * stride, end = k + length; k < end; k += 2) {
            double a = bjx_double_at(&matrix, k),
                   b = k + 1 < end ? bjx_double_at(&matrix, k + 1) : 0;
            extent.least = bjx_min(extent.least, bjx_min(a, b));
            extent.most = bjx_max(extent.most, bjx_max(a, b));
            extent.negative_sum += ((a - fabs(a)) + (b - fabs(b))) / 2;
            extent.positive_sum += ((a + fabs(a)) + (b + fabs(b))) / 2;
            if (!bjx_dtype_is_integer(dtype) && extent.is_whole)
                extent.is_whole = a == floor(a) && b == floor(b);
        }
    return extent;
}

static bjx_error measure(const bjx_matrix *matrix, const char *name, bjx_extent *extent,
                         bjx_fault *fault) {
    *extent = matrix->dtype == BJX_FLOAT64 ? measure_as(*matrix, BJX_FLOAT64)
              : matrix->dtype == BJX_INT64 ? measure_as(*matrix, BJX_INT64)
                                           : measure_as(*matrix, matrix->dtype);
    if (isfinite(extent->positive_sum - extent->negative_sum))
        return BJX_OK;
    for (size_t line = 0; line < bjx_line_count(matrix); line++)
        for (size_t place = 0; place < bjx_line_length(matrix); place++) {
            double value = bjx_double_at(matrix, line * bjx_line_stride(matrix) + place);
            if (!isfinite(value))
                return refuse_cell(matrix, name, line, place, isnan(value) ? "NaN" : "infinite",
                                   fault);
        }
    return bjx_invalid(fault, "the sum of %s overflows; scale it down", name);
}

static bjx_error read_matrix(bjx_matrix *matrix, const char *name, blank_rule blanks,
                             bjx_workspace *workspace, bjx_extent *extent, bjx_fault *fault) {
    BJX_TRY(bjx_matrix_check(matrix, name, fault));
    if (matrix->offsets || matrix->forbidden)
        BJX_TRY(make_plain(matrix, name, blanks, workspace, fault));
    return measure(matrix, name, extent, fault);
}

static bjx_error fix_pair(bjx_qap_instance *instance, int64_t facility, int64_t location,
                          bjx_fault *fault) {
    if ((uint64_t)facility >= instance->facility_count ||
        (uint64_t)location >= instance->location_count)
        return bjx_invalid(fault,
                           "the fixed pair (%" PRId64 ", %" PRId64
                           ") is outside the %zu facilities "
                           "and %zu locations, which count from 0",
                           facility, location, instance->facility_count, instance->location_count);
    int32_t *place = &instance->fixed_location[facility];
    int32_t *holder = &instance->fixed_facility[location];
    if (*place >= 0 && *place != location)
        return bjx_invalid_at(fault, facility, location,
                              "facility %d is fixed to two locations, %d and %d", (int)facility,
                              *place, (int)location);
    if (*holder >= 0 && *holder != facility)
        return bjx_invalid_at(fault, facility, location,
                              "facilities %d and %d are both fixed to location %d", *holder,
                              (int)facility, (int)location);
    *place = (int32_t)location;
    *holder = (int32_t)facility;
    return BJX_OK;
}

static bjx_error read_fixed(const bjx_qap_problem *problem, bjx_workspace *workspace,
                            bjx_qap_instance *instance, bjx_fault *fault) {
    instance->fixed_location = BJX_TAKE(workspace, instance->location_count, int32_t);
    instance->fixed_facility = BJX_TAKE(workspace, instance->location_count, int32_t);
    if (workspace->failed)
        return bjx_out_of_memory(fault);
    for (size_t k = 0; k < instance->location_count; k++)
        instance->fixed_location[k] = instance->fixed_facility[k] = -1;
    for (size_t k = 0; k < problem->fixed_count; k++)
        BJX_TRY(fix_pair(instance, problem->fixed[2 * k], problem->fixed[2 * k + 1], fault));
    return BJX_OK;
}

static double largest(const bjx_extent *extent) {
    return bjx_max(-extent->least, extent->most);
}

static bjx_error check_magnitude(bjx_qap_instance *instance, bjx_fault *fault) {
    const bjx_extent *flow = &instance->flow_extent, *distance = &instance->distance_extent;
    double flow_sum = flow->positive_sum - flow->negative_sum;
    double distance_sum = distance->positive_sum - distance->negative_sum;
    instance->magnitude = bjx_min(flow_sum * largest(distance), largest(flow) * distance_sum) +
                          (double)instance->facility_count * largest(&instance->linear_extent);
    if (instance->is_integer && instance->magnitude > LARGEST_INTEGER_MAGNITUDE)
        return bjx_invalid(fault, "totals could pass 2^126, the limit for integers; give floats");
    if (!(instance->magnitude + flow_sum + distance_sum < LARGEST_FLOAT_MAGNITUDE))
        return bjx_invalid(fault, "totals could pass %g; scale the matrices down",
                           LARGEST_FLOAT_MAGNITUDE);
    return BJX_OK;
}

bjx_error bjx_qap_check(const bjx_qap_problem *problem, bjx_workspace *workspace,
                        bjx_qap_instance *instance, bjx_fault *fault) {
    BJX_TRY(check_shapes(problem, fault));
    *instance = (bjx_qap_instance){
        .facility_count = problem->flow.rows,
        .location_count = problem->distance.rows,
        .flow = problem->flow,
        .distance = problem->distance,
        .linear = problem->linear ? *problem->linear : (bjx_matrix){.dtype = BJX_INT32},
        .maximize = problem->maximize,
    };
    instance->is_integer = bjx_dtype_is_integer(instance->flow.dtype) &&
                           bjx_dtype_is_integer(instance->distance.dtype) &&
                           bjx_dtype_is_integer(instance->linear.dtype);
    BJX_TRY(read_fixed(problem, workspace, instance, fault));
    BJX_TRY(
        read_matrix(&instance->flow, "flow", ANY_BLANKS, workspace, &instance->flow_extent, fault));
    BJX_TRY(read_matrix(&instance->distance, "distance", BLANK_DIAGONAL, workspace,
                        &instance->distance_extent, fault));
    BJX_TRY(read_matrix(&instance->linear, "linear", NO_BLANKS, workspace, &instance->linear_extent,
                        fault));
    instance->is_whole = instance->flow_extent.is_whole && instance->distance_extent.is_whole &&
                         instance->linear_extent.is_whole;
    return check_magnitude(instance, fault);
}

bjx_error bjx_qap_check_permutation(const bjx_qap_instance *instance, const int64_t *permutation,
                                    bjx_workspace *workspace, bjx_fault *fault) {
    int32_t *holder = BJX_TAKE(workspace, instance->location_count, int32_t);
    if (!holder)
        return bjx_out_of_memory(fault);
    memset(holder, -1, instance->location_count * sizeof *holder);
    for (int32_t facility = 0; facility < (int32_t)instance->facility_count; facility++) {
        int64_t location = permutation[facility];
        int32_t fixed = instance->fixed_location[facility];
        if ((uint64_t)location >= instance->location_count)
            return bjx_invalid(fault,
                               "facility %d is at location %" PRId64 ", but they run from 0 to %zu",
                               facility, location, instance->location_count - 1);
        if (holder[location] >= 0)
            return bjx_invalid(fault, "facilities %d and %d are both at location %d",
                               holder[location], facility, (int)location);
        if (fixed >= 0 && fixed != location)
            return bjx_invalid(fault, "facility %d is at location %d, but is fixed to %d", facility,
                               (int)location, fixed);
        holder[location] = facility;
    }
    return BJX_OK;
}

typedef struct running_total {
    bjx_int128 exact;
    bjx_sum rounded;
} running_total;

/* Follows the flow's lines, whichever way it is stored. */
INLINE running_total sum_traffic(const bjx_qap_instance *instance, const int64_t *permutation,
                                 bjx_dtype flow_type, bjx_dtype distance_type, bool is_integer) {
    bjx_matrix flow = instance->flow, distance = instance->distance;
    flow.dtype = flow_type;
    distance.dtype = distance_type;
    bool is_crossed = flow.by_columns != distance.by_columns;
    size_t line_step = is_crossed ? 1 : bjx_line_stride(&distance);
    size_t place_step = is_crossed ? bjx_line_stride(&distance) : 1;
    running_total total = {0};
    for (size_t line = 0; line < flow.rows; line++)
        for (size_t place = 0; place < flow.rows; place++) {
            size_t link = line * bjx_line_stride(&flow) + place;
            size_t route =
                (size_t)permutation[line] * line_step + (size_t)permutation[place] * place_step;
            if (is_integer)
                total.exact += bjx_integer_at(&flow, link) * bjx_integer_at(&distance, route);
            else
                bjx_add(&total.rounded,
                        bjx_double_at(&flow, link) * bjx_double_at(&distance, route));
        }
    return total;
}

bjx_total bjx_qap_total(const bjx_qap_instance *instance, const int64_t *permutation) {
    bjx_dtype flow = instance->flow.dtype, distance = instance->distance.dtype;
    bool is_integer = instance->is_integer;
    running_total total = flow == BJX_FLOAT64 && distance == flow
                              ? sum_traffic(instance, permutation, BJX_FLOAT64, BJX_FLOAT64, false)
                          : flow == BJX_INT64 && distance == flow && is_integer
                              ? sum_traffic(instance, permutation, BJX_INT64, BJX_INT64, true)
                              : sum_traffic(instance, permutation, flow, distance, is_integer);
    const bjx_matrix *linear = &instance->linear;
    for (size_t i = 0; linear->values && i < instance->facility_count; i++) {
        size_t cell = bjx_dense_index(linear, i, (size_t)permutation[i]);
        if (is_integer)
            total.exact += bjx_integer_at(linear, cell);
        else
            bjx_add(&total.rounded, bjx_double_at(linear, cell));
    }
    return is_integer ? bjx_integer_total(total.exact)
                      : (bjx_total){.value = bjx_sum_value(total.rounded)};
}
