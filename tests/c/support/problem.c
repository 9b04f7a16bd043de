#include "support/problem.h"

#include "base/matrix.h"
#include "support/harness.h"

#include <math.h>

static size_t below(bjx_random *random, size_t bound) {
    return (size_t)bjx_random_below(random, (int32_t)bound);
}

recipe random_recipe(uint64_t seed, size_t least, size_t most) {
    static const double forbidden_shares[] = {0, 0, 0, 0.1, 0.6, 0.98};
    bjx_random random = {seed};
    recipe r = {.seed = bjx_random_bits(&random)};
    r.rows = least + below(&random, most - least + 1);
    r.cols = below(&random, 2) ? r.rows : least + below(&random, most - least + 1);
    r.dtype = (bjx_dtype)below(&random, BJX_UINT64 + 1);
    r.pattern = (cost_pattern)below(&random, PATTERN_COUNT);
    r.layout = below(&random, 3) ? (cost_layout)below(&random, LAYOUT_COUNT) : PACKED;
    r.by_columns = below(&random, 2);
    r.maximize = below(&random, 3) == 0;
    r.has_limit = below(&random, 4) == 0;
    r.forbidden_share = forbidden_shares[below(&random, COUNT(forbidden_shares))];
    return r;
}

/* Uniform in [0, 1), and the same for the same arguments. */
static double noise(const recipe *r, uint64_t first, uint64_t second) {
    bjx_random random = {r->seed + (first << 32) + second};
    random.state = bjx_random_bits(&random);
    return bjx_random_unit(&random);
}

static double pattern_value(const recipe *r, size_t row, size_t col) {
    const uint64_t x = UINT32_MAX;
    const uint64_t y = UINT32_MAX - 1;
    double cell = noise(r, row, col);
    double stand_in = (r->dtype == BJX_INT32 ? 2e9 : 1e18) * (r->maximize ? -1 : 1);
    switch (r->pattern) {
    case FEW_VALUES:
        return floor(4 * cell) - 1;
    case CONSTANT:
        return 7;
    case PRODUCT:
        return (double)(row * col);
    case PLANE:
        return 1000 *
               hypot(noise(r, row, x) - noise(r, x, col), noise(r, row, y) - noise(r, y, col));
    case LINE:
        return fabs(floor(60 * noise(r, row, x)) - floor(60 * noise(r, x, col)));
    case CLONED_COLUMNS:
        return 100 * noise(r, row, col / 3 % 11);
    case OFFSETS:
        return floor(1000 * noise(r, row, x)) + floor(1000 * noise(r, x, col)) + floor(3 * cell);
    case STAND_INS:
        return noise(r, col, row + x / 2) * (double)r->cols < 2 ? 1 + 50 * cell : stand_in;
    default:
        return 1000 * cell - 300;
    }
}

/* Near one end of the type's range or the other, as the bits of a signed integer. */
static uint64_t extreme_bits(double value, int width) {
    uint64_t step = (uint64_t)fabs(value);
    uint64_t lowest = UINT64_MAX << (width - 1);
    return step % 2 ? lowest + step / 100 : ~lowest - step / 100;
}

static void store(const problem *p, size_t entry, double value) {
    bool is_extreme = p->recipe.pattern == EXTREMES;
    if (p->matrix.dtype == BJX_FLOAT64) {
        ((double *)p->values)[entry] = ldexp(value, p->exponent);
    } else if (p->matrix.dtype == BJX_FLOAT32) {
        ((float *)p->values)[entry] = (float)ldexp(value, p->exponent);
    } else if (p->matrix.dtype == BJX_INT32) {
        ((int32_t *)p->values)[entry] =
            is_extreme ? (int32_t)extreme_bits(value, 32) : (int32_t)value;
    } else if (p->matrix.dtype == BJX_INT64) {
        ((int64_t *)p->values)[entry] =
            is_extreme ? (int64_t)extreme_bits(value, 64) : (int64_t)value;
    } else {
        ((uint64_t *)p->values)[entry] =
            is_extreme ? extreme_bits(value, 64) ^ UINT64_C(1) << 63 : (uint64_t)fabs(value);
    }
}

static void store_index(const problem *p, void *array, size_t k, size_t index) {
    if (p->matrix.index_type == BJX_INT32)
        ((int32_t *)array)[k] = (int32_t)index;
    else
        ((int64_t *)array)[k] = (int64_t)index;
}

static void forbid(const problem *p, size_t entry) {
    double worst = p->recipe.maximize ? -INFINITY : INFINITY;
    if (!p->forbidden) {
        store(p, entry, worst);
        return;
    }
    p->forbidden[entry] = 1;
    store(p, entry, bjx_dtype_is_integer(p->matrix.dtype) || entry % 2 ? 0 : NAN);
}

/* Fills a line from `entry` on, and returns where a sparse matrix's next line starts. */
static size_t fill_line(const problem *p, size_t line, size_t entry) {
    const recipe *r = &p->recipe;
    size_t length = bjx_line_length(&p->matrix);
    for (size_t k = 0; k < length; k++) {
        size_t slot = p->offsets ? (k + line) % length : k; /* sparse lines are not sorted */
        size_t row = r->by_columns ? slot : line;
        size_t col = r->by_columns ? line : slot;
        bool allowed = noise(r, row + (1U << 20), col) >= r->forbidden_share;
        p->entries[row * r->cols + col] = allowed ? (int64_t)entry : -1;
        if (allowed && p->offsets)
            store_index(p, p->indices, entry, slot);
        if (allowed)
            store(p, entry++, pattern_value(r, row, col));
        else if (!p->offsets)
            forbid(p, entry++);
    }
    return entry;
}

static void lay_out(problem *p) {
    const recipe *r = &p->recipe;
    bjx_matrix *matrix = &p->matrix;
    if (r->layout == PADDED)
        matrix->stride = bjx_line_length(matrix) + 3;
    size_t room = bjx_line_count(matrix) * bjx_line_stride(matrix);
    matrix->values = p->values = allocate(room, bjx_dtype_size(r->dtype));
    if (r->layout >= SPARSE_32) {
        matrix->index_type = r->layout == SPARSE_32 ? BJX_INT32 : BJX_INT64;
        size_t size = bjx_dtype_size(matrix->index_type);
        matrix->offsets = p->offsets = allocate(bjx_line_count(matrix) + 1, size);
        matrix->indices = p->indices = allocate(room, size);
    } else if (r->layout == MASKED || (r->forbidden_share > 0 && bjx_dtype_is_integer(r->dtype))) {
        matrix->forbidden = p->forbidden = allocate(room, 1);
    }
}

/* A limit near some cost, at times equal to it and at times between two integers. */
static double choose_limit(const problem *p) {
    size_t cells = p->recipe.rows * p->recipe.cols;
    int64_t entry = cells ? p->entries[p->recipe.seed % cells] : -1;
    double cost = entry < 0 ? 0 : bjx_double_at(&p->matrix, (size_t)entry);
    return cost + ldexp(0.5 * (double)(p->recipe.seed / 7 % 3), p->exponent);
}

problem make_problem(recipe r) {
    problem p = {
        .recipe = r,
        .matrix = {.dtype = r.dtype, .rows = r.rows, .cols = r.cols, .by_columns = r.by_columns},
        .options = {.maximize = r.maximize, .has_cost_limit = r.has_limit},
        .entries = allocate(r.rows * r.cols, sizeof(int64_t))};
    if (r.pattern == EXTREMES && r.dtype == BJX_FLOAT64)
        p.exponent = r.seed % 2 ? 1014 : -1070;
    if (r.pattern == EXTREMES && r.dtype == BJX_FLOAT32)
        p.exponent = r.seed % 2 ? 118 : -145;
    lay_out(&p);
    size_t end = 0;
    for (size_t line = 0; line < bjx_line_count(&p.matrix); line++) {
        end = fill_line(&p, line, p.offsets ? end : line * bjx_line_stride(&p.matrix));
        if (p.offsets)
            store_index(&p, p.offsets, line + 1, end);
    }
    p.options.cost_limit = r.has_limit ? choose_limit(&p) : 0;
    return p;
}

void free_problem(problem *p) {
    free(p->entries);
    free(p->values);
    free(p->offsets);
    free(p->indices);
    free(p->forbidden);
}

double cost_at(const problem *p, int64_t row, int64_t col) {
    int64_t entry = entry_at(p, row, col);
    if (entry < 0)
        return p->options.maximize ? -INFINITY : INFINITY;
    return bjx_double_at(&p->matrix, (size_t)entry);
}

void require(const problem *p, bool condition, const char *what) {
    const recipe *r = &p->recipe;
    if (!condition)
        fail_msg("%s\n(recipe){.seed = %lluU, .rows = %zu, .cols = %zu, .dtype = %d, "
                 ".pattern = %d, .layout = %d, .by_columns = %d, .maximize = %d, .has_limit = %d, "
                 ".forbidden_share = %g}",
                 what, (unsigned long long)r->seed, r->rows, r->cols, r->dtype, r->pattern,
                 r->layout, r->by_columns, r->maximize, r->has_limit, r->forbidden_share);
}
