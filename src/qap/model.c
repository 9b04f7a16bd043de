#include "qap/model.h"

#include "base/matrix.h"
#include "base/status.h"

#include <string.h>

/* The side of the squares in which a matrix meets its transpose, so that both stay in cache. */
static const size_t TILE = 32;

static const size_t MOST_SAMPLED_ROWS = 256;

static double cell(const bjx_matrix *matrix, int32_t row, int32_t col) {
    return bjx_double_at(matrix, bjx_dense_index(matrix, (size_t)row, (size_t)col));
}

static size_t tile_end(size_t begin, size_t n) {
    return begin + TILE < n ? begin + TILE : n;
}

static void add_transposed_band(size_t n, size_t top, const double *matrix, double keep,
                                double scale, double *out) {
    for (size_t left = 0; left < n; left += TILE)
        for (size_t i = top; i < tile_end(top, n); i++)
            for (size_t j = left; j < tile_end(left, n); j++)
                out[i * n + j] = keep * matrix[i * n + j] + scale * matrix[j * n + i];
}

void bjx_add_transpose(size_t n, const double *matrix, double keep, double scale, double *out) {
    for (size_t top = 0; top < n; top += TILE)
        add_transposed_band(n, top, matrix, keep, scale, out);
}

static bool is_symmetric(size_t n, const double *matrix, bjx_stop *stop) {
    for (size_t top = 0; top < n && !bjx_stop_after(stop, (int64_t)(TILE * n)); top += TILE)
        for (size_t left = top; left < n; left += TILE)
            for (size_t i = top; i < tile_end(top, n); i++)
                for (size_t j = left; j < tile_end(left, n); j++)
                    if (matrix[i * n + j] != matrix[j * n + i])
                        return false;
    return true;
}

/* Lists the indices below `count` that have no fixed partner. */
static size_t list_free(const int32_t *partner, size_t count, int32_t *list) {
    size_t found = 0;
    for (size_t k = 0; k < count; k++)
        if (partner[k] < 0)
            list[found++] = (int32_t)k;
    return found;
}

/* The rows and columns `chosen`, times `sign`, and padded with zeros to n x n. */
static const double *select_square(const bjx_matrix *matrix, const int32_t *chosen, size_t count,
                                   size_t n, double sign, const bjx_qap_run *run) {
    if (matrix->dtype == BJX_FLOAT64 && !matrix->by_columns && sign == 1 && count == n && n > 0 &&
        bjx_line_stride(matrix) == n)
        return matrix->values;
    double *square = BJX_TAKE(run->workspace, n * n, double);
    for (size_t i = 0; square && i < n && !bjx_stop_after(run->stop, 4 * (int64_t)n); i++)
        for (size_t j = 0; j < n; j++)
            square[i * n + j] =
                i < count && j < count ? sign * cell(matrix, chosen[i], chosen[j]) : 0;
    return square;
}

/* Adds the traffic between a fixed facility and each free one, wherever that is put. */
static void fold_fixed_pair(const bjx_qap_model *model, int32_t facility, double sign,
                            double *routes, double *linear) {
    const bjx_qap_instance *instance = model->instance;
    size_t n = model->n;
    int32_t location = instance->fixed_location[facility];
    for (size_t l = 0; l < n; l++) {
        routes[l] = cell(&instance->distance, location, model->locations[l]);
        routes[n + l] = cell(&instance->distance, model->locations[l], location);
    }
    for (size_t i = 0; i < model->real_count; i++) {
        double out = sign * cell(&instance->flow, facility, model->facilities[i]);
        double in = sign * cell(&instance->flow, model->facilities[i], facility);
        for (size_t l = 0; (out != 0 || in != 0) && l < n; l++)
            linear[i * n + l] += out * routes[l] + in * routes[n + l];
    }
}

static double cost_among_fixed(const bjx_qap_instance *instance, int32_t facility) {
    const int32_t *fixed = instance->fixed_location;
    double cost = instance->linear.values ? cell(&instance->linear, facility, fixed[facility]) : 0;
    for (int32_t other = 0; other < (int32_t)instance->facility_count; other++)
        if (fixed[other] >= 0)
            cost += cell(&instance->flow, facility, other) *
                    cell(&instance->distance, fixed[facility], fixed[other]);
    return cost;
}

static void gather_linear(bjx_qap_model *model, double sign, const bjx_qap_run *run) {
    const bjx_qap_instance *instance = model->instance;
    size_t n = model->n;
    double *linear = BJX_TAKE(run->workspace, n * n, double);
    double *routes = BJX_TAKE(run->workspace, 2 * n, double);
    if (run->workspace->failed)
        return;
    for (size_t i = 0; i < n && !bjx_stop_after(run->stop, 4 * (int64_t)n); i++) {
        bool is_given = instance->linear.values && i < model->real_count;
        for (size_t l = 0; l < n; l++)
            linear[i * n + l] =
                is_given ? sign * cell(&instance->linear, model->facilities[i], model->locations[l])
                         : 0;
    }
    for (int32_t facility = 0; facility < (int32_t)instance->facility_count; facility++) {
        if (instance->fixed_location[facility] < 0 || bjx_stop_after(run->stop, (int64_t)(n * n)))
            continue;
        fold_fixed_pair(model, facility, sign, routes, linear);
        model->constant += sign * cost_among_fixed(instance, facility);
    }
    model->linear = linear;
}

bjx_error bjx_qap_model_of(const bjx_qap_instance *instance, const bjx_qap_run *run,
                           bjx_qap_model *model) {
    *model = (bjx_qap_model){
        .instance = instance,
        .facilities = BJX_TAKE(run->workspace, instance->facility_count, int32_t),
        .locations = BJX_TAKE(run->workspace, instance->location_count, int32_t),
    };
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    model->real_count =
        list_free(instance->fixed_location, instance->facility_count, model->facilities);
    size_t n = list_free(instance->fixed_facility, instance->location_count, model->locations);
    double sign = instance->maximize ? -1 : 1;
    model->n = n;
    model->flow =
        select_square(&instance->flow, model->facilities, model->real_count, n, sign, run);
    model->distance = select_square(&instance->distance, model->locations, n, n, 1, run);
    if (instance->linear.values || n < instance->location_count)
        gather_linear(model, sign, run);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    model->has_symmetric_flow = is_symmetric(n, model->flow, run->stop);
    model->has_symmetric_distance = is_symmetric(n, model->distance, run->stop);
    return BJX_OK;
}

void bjx_qap_expand(const bjx_qap_model *model, const int32_t *placement, int64_t *permutation) {
    for (size_t facility = 0; facility < model->instance->facility_count; facility++)
        permutation[facility] = model->instance->fixed_location[facility];
    for (size_t i = 0; i < model->real_count; i++)
        permutation[model->facilities[i]] = model->locations[placement[i]];
}

void bjx_qap_contract(const bjx_qap_model *model, const int64_t *permutation, bool *is_taken,
                      int32_t *placement) {
    memset(is_taken, 0, model->n * sizeof *is_taken);
    for (size_t i = 0; i < model->real_count; i++) {
        int32_t low = 0, high = (int32_t)model->n - 1;
        while (low < high) {
            int32_t middle = (low + high) / 2;
            if (model->locations[middle] < permutation[model->facilities[i]])
                low = middle + 1;
            else
                high = middle;
        }
        placement[i] = low;
        is_taken[low] = true;
    }
    for (size_t l = 0, next = model->real_count; l < model->n; l++)
        if (!is_taken[l])
            placement[next++] = (int32_t)l;
}

double bjx_nonzero_share(size_t n, const double *matrix) {
    /* A sample of the rows tells enough. */
    size_t step = 1 + n / MOST_SAMPLED_ROWS, seen = 0, nonzero = 0;
    for (size_t i = 0; i < n; i += step, seen += n)
        for (size_t j = 0; j < n; j++)
            nonzero += matrix[i * n + j] != 0;
    return seen ? (double)nonzero / (double)seen : 0;
}

static const double *transposed(size_t n, const double *matrix, double keep,
                                const bjx_qap_run *run) {
    double *out = BJX_TAKE(run->workspace, n * n, double);
    for (size_t top = 0; out && top < n && !bjx_stop_after(run->stop, (int64_t)(4 * TILE * n));
         top += TILE)
        add_transposed_band(n, top, matrix, keep, 1, out);
    return out;
}

int bjx_gradient_terms(const bjx_qap_model *model, const bjx_qap_run *run,
                       bjx_gradient_term terms[2]) {
    size_t n = model->n;
    terms[0] = (bjx_gradient_term){model->flow, model->distance, 1};
    if (!model->has_symmetric_flow && !model->has_symmetric_distance) {
        terms[1] = (bjx_gradient_term){transposed(n, model->flow, 0, run),
                                       transposed(n, model->distance, 0, run), 1};
        return 2;
    }
    if (!model->has_symmetric_flow)
        terms[0].left = transposed(n, model->flow, 1, run);
    else if (!model->has_symmetric_distance)
        terms[0].right = transposed(n, model->distance, 1, run);
    else
        terms[0].scale = 2;
    return 1;
}

bjx_assignment bjx_take_assignment(bjx_workspace *workspace, size_t n) {
    return (bjx_assignment){.rows = BJX_TAKE(workspace, n, int64_t),
                            .cols = BJX_TAKE(workspace, n, int64_t),
                            .u = BJX_TAKE(workspace, n, double),
                            .v = BJX_TAKE(workspace, n, double)};
}

static bool has_stopped(void *stop) {
    return bjx_stop_poll(stop);
}

static bjx_error solve_linear(const bjx_qap_run *run, size_t n, const double *cost,
                              bjx_assign_options options, bjx_assignment *answer) {
    options.control =
        (bjx_control){.threads = run->threads, .should_stop = has_stopped, .context = run->stop};
    bjx_matrix matrix = {.values = cost, .rows = n, .cols = n};
    bjx_error error = bjx_assign(&matrix, &options, run->workspace, answer);
    if (error != BJX_OK)
        *run->fault = answer->fault;
    return error;
}

bjx_error bjx_qap_assign(const bjx_qap_run *run, size_t n, const double *cost, bool is_warm,
                         bjx_assignment *answer) {
    return solve_linear(run, n, cost, (bjx_assign_options){.warm_start = is_warm ? answer : NULL},
                        answer);
}

bjx_error bjx_qap_round(const bjx_qap_run *run, size_t n, const double *weights,
                        int32_t *placement) {
    bjx_mark mark = run->workspace->top;
    bjx_assignment answer = bjx_take_assignment(run->workspace, n);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    BJX_TRY(solve_linear(run, n, weights, (bjx_assign_options){.maximize = true}, &answer));
    for (size_t i = 0; answer.pair_count == n && i < n; i++)
        placement[i] = (int32_t)answer.cols[i];
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}
