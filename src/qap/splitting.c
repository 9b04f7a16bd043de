#include "qap/splitting.h"

#include "base/scalar.h"
#include "base/status.h"
#include "linalg/linalg.h"

#include <math.h>
#include <string.h>

/* Weights of the constraints on sums, over √n. Heavier ones hold sooner but slow the others. */
static const double SUM_WEIGHT = 3;

static double norm_of(size_t count, const double *values) {
    double largest = 0, squares = 0;
    for (size_t k = 0; k < count; k++)
        largest = bjx_max(largest, fabs(values[k]));
    for (size_t k = 0; largest > 0 && k < count; k++)
        squares += (values[k] / largest) * (values[k] / largest);
    return largest * sqrt(squares);
}

/* Writes the symmetric part, scaled so that its eigenvalues are about 1. Returns the divisor. */
static double normalise(size_t n, const double *matrix, double *out, double *antisymmetric_norm) {
    bjx_add_transpose(n, matrix, 0.5, -0.5, out);
    *antisymmetric_norm = norm_of(n * n, out);
    bjx_add_transpose(n, matrix, 0.5, 0.5, out);
    double norm = norm_of(n * n, out);
    double divisor = norm > 0 ? norm / sqrt((double)n) : 1;
    for (size_t k = 0; k < n * n; k++)
        out[k] /= divisor;
    return divisor;
}

static void find_row_extremes(bjx_splitting *program, const double *matrix) {
    size_t n = program->n;
    for (size_t i = 0; i < n; i++) {
        double low = matrix[i * n + (i + 1) % n], high = low;
        for (size_t j = 0; j < n; j++)
            if (j != i) {
                low = bjx_min(low, matrix[i * n + j]);
                high = bjx_max(high, matrix[i * n + j]);
            }
        program->profiles[BJX_ROW_LOW * n + i] = low;
        program->profiles[BJX_ROW_HIGH * n + i] = high;
    }
}

/* Turns the eigenvectors into the rows of R₋' and then R₊', and finds each part's profiles. */
static void take_roots(bjx_splitting *program, double *vectors, const double *values) {
    size_t n = program->n, negative = 0;
    while (negative < n && values[negative] < 0)
        negative++;
    program->parts[0] = (bjx_split_part){n - negative, vectors + negative * n,
                                         .norm = norm_of(n - negative, values + negative)};
    program->parts[1] = (bjx_split_part){negative, vectors, .norm = norm_of(negative, values)};
    for (size_t k = 0; k < n; k++) {
        double *row = vectors + k * n, sum = 0;
        size_t side = k < negative;
        for (size_t i = 0; i < n; i++)
            sum += row[i] *= sqrt(fabs(values[k]));
        for (size_t i = 0; i < n; i++) {
            program->profiles[(BJX_DIAGONAL + side) * n + i] += row[i] * row[i];
            program->profiles[(BJX_ROW_SUM + side) * n + i] += row[i] * sum;
        }
    }
}

static void lay_out(bjx_splitting *program) {
    size_t n = program->n, next = 0;
    for (bjx_split_part *part = program->parts; part < program->parts + 2; part++) {
        part->begin = next;
        next += (n + part->rank) * (n + part->rank);
    }
    program->signs_begin = next;
    program->zeros_begin = next + 3 * n * n;
    program->constraint_count = program->zeros_begin + 6 * n;
}

static double sum_weight(const bjx_splitting *program) {
    return SUM_WEIGHT / sqrt((double)program->n);
}

/* Subtracts X times the profiles, given as `products`, from the constraints that have them. */
static void subtract_products(const bjx_splitting *program, double *z) {
    size_t n = program->n;
    const double *products = program->products;
    double *above = z + program->signs_begin + n * n, *below = above + n * n;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            above[i * n + j] -= products[BJX_ROW_LOW * n + i];
            below[i * n + j] += products[BJX_ROW_HIGH * n + i];
        }
        above[i * n + i] = below[i * n + i] = 0;
    }
    for (size_t k = BJX_DIAGONAL * n; k < BJX_PROFILES * n; k++)
        z[program->zeros_begin + k] -=
            products[k] * (k < BJX_ROW_SUM * n ? 1 : sum_weight(program));
}

static void fill_offset(bjx_splitting *program) {
    size_t n = program->n;
    double *offset = program->offset;
    memset(offset, 0, program->constraint_count * sizeof *offset);
    for (const bjx_split_part *part = program->parts; part < program->parts + 2; part++)
        for (size_t side = n + part->rank, k = n; k < side; k++)
            offset[part->begin + k * side + k] = 1;
    for (size_t k = 0; k < 2 * n; k++)
        offset[program->zeros_begin + k] = -sum_weight(program);
    for (size_t begin = 0; begin < BJX_PROFILES * n; begin += n) {
        double mean = 0;
        for (size_t i = 0; i < n; i++)
            mean += program->profiles[begin + i] / (double)n;
        for (size_t i = 0; i < n; i++) {
            program->profiles[begin + i] -= mean;
            program->products[begin + i] = mean;
        }
    }
    subtract_products(program, offset);
}

/* The cost of Y₊ is in place. Large linear costs set the unit, so that nothing overflows. */
static void fill_cost(bjx_splitting *program, const double *linear, bool is_transposed) {
    size_t n = program->n, cells = n * n;
    double *cost = program->cost, quadratic_unit = program->unit;
    memset(cost, 0, cells * sizeof *cost);
    if (linear)
        bjx_add_transpose(n, linear, !is_transposed, is_transposed, cost);
    program->unit = bjx_max(bjx_max(quadratic_unit, norm_of(cells, cost) / (double)n), 0x1p-1000);
    for (size_t k = 0; k < cells; k++) {
        cost[k] /= program->unit;
        cost[cells + k] *= quadratic_unit / program->unit;
        cost[2 * cells + k] = -cost[cells + k];
    }
}

bjx_error bjx_split(const bjx_qap_model *model, bool splits_flow, const bjx_qap_run *run,
                    bjx_splitting *program) {
    size_t n = model->n;
    bjx_workspace *workspace = run->workspace;
    *program = (bjx_splitting){.n = n,
                               .variable_count = 3 * n * n,
                               .cost = BJX_TAKE(workspace, 3 * n * n, double),
                               .profiles = BJX_TAKE(workspace, BJX_PROFILES * n, double),
                               .products = BJX_TAKE(workspace, BJX_PROFILES * n, double)};
    double *split = BJX_TAKE(workspace, n * n, double), *values = BJX_TAKE(workspace, n, double);
    if (workspace->failed)
        return bjx_out_of_memory(run->fault);
    double whole_rest = 0, split_rest = 0;
    program->unit = normalise(n, splits_flow ? model->distance : model->flow, program->cost + n * n,
                              &whole_rest) *
                    normalise(n, splits_flow ? model->flow : model->distance, split, &split_rest);
    program->slack = whole_rest * split_rest;
    fill_cost(program, model->linear, splits_flow);

    memset(program->profiles, 0, BJX_PROFILES * n * sizeof(double));
    find_row_extremes(program, split);
    BJX_TRY(bjx_eigen(n, split, values, workspace, run->fault));
    take_roots(program, split, values);
    lay_out(program);
    program->offset = BJX_TAKE(workspace, program->constraint_count, double);
    if (workspace->failed)
        return bjx_out_of_memory(run->fault);
    fill_offset(program);
    return BJX_OK;
}

static void fill_block(const bjx_split_part *part, size_t n, const double *x, const double *y,
                       double *block) {
    size_t side = n + part->rank;
    bjx_multiply(&(bjx_product){n, n, part->rank, .left = {x, n, false},
                                .right = {part->root, n, true}, .scale = 1, .out = block + n,
                                .out_stride = side});
    for (size_t i = 0; i < n; i++)
        memcpy(block + i * side, y + i * n, n * sizeof *y);
    for (size_t k = n; k < side; k++)
        for (size_t i = 0; i < side; i++)
            block[k * side + i] = i < n ? block[i * side + k] : 0;
}

void bjx_splitting_apply(const bjx_splitting *program, const double *x, double *z) {
    size_t n = program->n, cells = n * n;
    const double *plus = x + cells, *minus = plus + cells;
    double *signs = z + program->signs_begin, *zeros = z + program->zeros_begin;
    double weight = sum_weight(program);
    fill_block(&program->parts[0], n, x, plus, z + program->parts[0].begin);
    fill_block(&program->parts[1], n, x, minus, z + program->parts[1].begin);
    memset(zeros, 0, 6 * n * sizeof *zeros);
    for (size_t i = 0; i < n; i++) {
        double row_sum = 0;
        for (size_t j = 0, k = i * n; j < n; j++, k++) {
            signs[k] = x[k];
            signs[cells + k] = plus[k] - minus[k];
            signs[2 * cells + k] = minus[k] - plus[k];
            row_sum += x[k];
            zeros[n + j] += weight * x[k];
            zeros[BJX_ROW_SUM * n + j] += weight * plus[k];
            zeros[(BJX_ROW_SUM + 1) * n + j] += weight * minus[k];
        }
        zeros[i] = weight * row_sum;
        zeros[BJX_DIAGONAL * n + i] = plus[i * n + i];
        zeros[(BJX_DIAGONAL + 1) * n + i] = minus[i * n + i];
    }
    bjx_multiply(&(bjx_product){BJX_PROFILES, n, n, .left = {program->profiles, n, false},
                                .right = {x, n, true}, .scale = 1, .out = program->products,
                                .out_stride = n});
    subtract_products(program, z);
}

/* The adjoint of subtract_products. */
static void collect_products(const bjx_splitting *program, const double *z) {
    size_t n = program->n;
    const double *above = z + program->signs_begin + n * n, *below = above + n * n;
    for (size_t i = 0; i < n; i++) {
        double low = above[i * n + i], high = -below[i * n + i];
        for (size_t j = 0; j < n; j++) {
            low -= above[i * n + j];
            high += below[i * n + j];
        }
        program->products[BJX_ROW_LOW * n + i] = low;
        program->products[BJX_ROW_HIGH * n + i] = high;
    }
    for (size_t k = BJX_DIAGONAL * n; k < BJX_PROFILES * n; k++)
        program->products[k] =
            -z[program->zeros_begin + k] * (k < BJX_ROW_SUM * n ? 1 : sum_weight(program));
}

static void collect_part(const bjx_splitting *program, size_t which, const double *z, double *x) {
    const bjx_split_part *part = &program->parts[which];
    size_t n = program->n, side = n + part->rank;
    const double *block = z + part->begin, *zeros = z + program->zeros_begin;
    const double *above = z + program->signs_begin + n * n, *below = above + n * n;
    const double *sums = zeros + (BJX_ROW_SUM + which) * n;
    double *y = x + (1 + which) * n * n, half = which ? -0.5 : 0.5, weight = sum_weight(program);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            double box = above[i * n + j] + above[j * n + i] - below[i * n + j] - below[j * n + i];
            y[i * n + j] = y[j * n + i] =
                block[i * side + j] + half * box + weight * (sums[i] + sums[j]) / 2;
        }
        y[i * n + i] =
            block[i * side + i] + weight * sums[i] + zeros[(BJX_DIAGONAL + which) * n + i];
    }
    bjx_multiply(&(bjx_product){n, part->rank, n, .left = {block + n, side, false},
                                .right = {part->root, n, false}, .scale = 2, .keep = 1, .out = x,
                                .out_stride = n});
}

void bjx_splitting_adjoint(const bjx_splitting *program, const double *z, double *x) {
    size_t n = program->n;
    const double *signs = z + program->signs_begin, *zeros = z + program->zeros_begin;
    double weight = sum_weight(program);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            x[i * n + j] = signs[i * n + j] + weight * (zeros[i] + zeros[n + j]);
    collect_products(program, z);
    bjx_multiply(&(bjx_product){n, BJX_PROFILES, n, .left = {program->products, n, true},
                                .right = {program->profiles, n, false}, .scale = 1, .keep = 1,
                                .out = x, .out_stride = n});
    collect_part(program, 0, z, x);
    collect_part(program, 1, z, x);
}
