#include "linear/source/fetch.h"

#include "simd/vector.h"

/* Without AVX-512 no instruction converts 64-bit integers. Each half is planted in the mantissa
 * of a power of two, and the sum of the two rounds once. */
BJX_INLINE bjx_vec convert_64_bits(bjx_vec_bits bits, bool is_signed) {
#ifdef __AVX512DQ__
    if (is_signed)
        return _mm512_cvtepi64_pd((__m512i)bits);
#endif
    bjx_vec high =
        (bjx_vec)((bits >> 32) ^ (is_signed ? 0x4530000080000000U : 0x4530000000000000U));
    bjx_vec low = (bjx_vec)((bits & 0xffffffffU) | 0x4330000000000000U);
    return (high - (0x1p84 + 0x1p52 + (is_signed ? 0x1p63 : 0))) + low;
}

#define ELEMENT(type, lane)                                                                        \
    ((const type *)values)[index + ((lane) < count ? (lane) : count - 1) * step]

/* Elements `step` apart, the last repeated if `count` does not fill the lanes. With constant
 * arguments this becomes one load and one conversion. */
BJX_INLINE bjx_vec load_elements(const void *values, bjx_dtype dtype, size_t index, size_t step,
                                 size_t count) {
    switch (dtype) {
    case BJX_FLOAT64:
        return (bjx_vec){BJX_EACH_LANE(ELEMENT, double)};
    case BJX_FLOAT32:
        return (bjx_vec){BJX_EACH_LANE(ELEMENT, float)};
    case BJX_INT32:
        return (bjx_vec){BJX_EACH_LANE(ELEMENT, int32_t)};
    default:
        return convert_64_bits((bjx_vec_bits){BJX_EACH_LANE(ELEMENT, uint64_t)},
                               dtype == BJX_INT64);
    }
}

/* Rows to convert: element (row, col) is at origin + row * row_step + col * col_step. */
typedef struct panel {
    size_t origin, row_step, col_step;
    size_t rows, cols;
    double sign;
    double *buffer;
    size_t pitch;
} panel;

/* How many lines ahead to prefetch when reading across lines, which hardware does not foresee. */
enum {
    LINES_AHEAD = 24
};

BJX_INLINE void convert_vector(const void *values, bjx_dtype dtype, panel p, size_t row, size_t col,
                               size_t count) {
    bjx_vec costs = load_elements(values, dtype, p.origin + row * p.row_step + col * p.col_step,
                                  p.col_step, count);
    bjx_vec_store(p.buffer + row * p.pitch + col, costs * p.sign);
}

/* In both orders, the last vector of a row overlaps the one before it. */
BJX_INLINE void convert_along_lines(const void *values, bjx_dtype dtype, panel p) {
    p.col_step = 1;
    for (size_t row = 0; row < p.rows; row++) {
        for (size_t col = 0; col + BJX_LANES < p.cols; col += BJX_LANES)
            convert_vector(values, dtype, p, row, col, BJX_LANES);
        convert_vector(values, dtype, p, row, p.cols - BJX_LANES, BJX_LANES);
    }
}

BJX_INLINE void convert_across_lines(const void *values, bjx_dtype dtype, panel p) {
    p.row_step = 1;
    size_t size = bjx_dtype_size(dtype);
    for (size_t next = 0; next < p.cols; next += BJX_LANES) {
        size_t col = next + BJX_LANES < p.cols ? next : p.cols - BJX_LANES;
        if (p.rows > 1 && col + LINES_AHEAD + BJX_LANES <= p.cols) {
            for (size_t line = col + LINES_AHEAD; line < col + LINES_AHEAD + BJX_LANES; line++) {
                const char *start = (const char *)values + (p.origin + line * p.col_step) * size;
                __builtin_prefetch(start);
                __builtin_prefetch(start + (p.rows - 1) * size);
            }
        }
        for (size_t row = 0; row < p.rows; row++)
            convert_vector(values, dtype, p, row, col, BJX_LANES);
    }
}

BJX_INLINE void convert_panel(const void *values, bjx_dtype dtype, panel p) {
    if (p.cols < BJX_LANES)
        for (size_t row = 0; row < p.rows && p.cols > 0; row++)
            convert_vector(values, dtype, p, row, 0, p.cols);
    else if (p.col_step == 1)
        convert_along_lines(values, dtype, p);
    else
        convert_across_lines(values, dtype, p);
}

static void fetch_matrix(const bjx_source *source, int32_t first, int32_t count, double *buffer,
                         size_t pitch) {
    const bjx_matrix *matrix = source->data;
    bool along_lines = source->transposed == matrix->by_columns;
    panel p = {.row_step = along_lines ? bjx_line_stride(matrix) : 1,
               .col_step = along_lines ? 1 : bjx_line_stride(matrix),
               .rows = (size_t)count,
               .cols = (size_t)source->cols,
               .sign = source->negated ? -1 : 1,
               .buffer = buffer,
               .pitch = pitch};
    p.origin = first * p.row_step;

    if (matrix->dtype == BJX_FLOAT64) {
        convert_panel(matrix->values, BJX_FLOAT64, p);
    } else if (matrix->dtype == BJX_FLOAT32) {
        convert_panel(matrix->values, BJX_FLOAT32, p);
    } else if (matrix->dtype == BJX_INT64) {
        convert_panel(matrix->values, BJX_INT64, p);
    } else if (matrix->dtype == BJX_INT32) {
        convert_panel(matrix->values, BJX_INT32, p);
    } else {
        convert_panel(matrix->values, BJX_UINT64, p);
    }

    for (size_t row = 0; matrix->forbidden && row < p.rows; row++) {
        const uint8_t *forbidden = matrix->forbidden + p.origin + row * p.row_step;
        double *costs = buffer + row * pitch;
        for (size_t col = 0; col < p.cols; col++) {
            const double choices[2] = {costs[col], INFINITY};
            costs[col] = choices[forbidden[col * p.col_step] != 0];
        }
    }
}

/* Lines to convert at a time: few enough for the first-level cache. */
enum {
    LINES_PER_BATCH = 16
};

/* Reads along the lines instead, so that each lane follows one row. */
static bool least_across_lines(const bjx_source *source, double *buffer, double *costs,
                               double *cols) {
    bjx_source lines = *source;
    lines.transposed = !source->transposed;
    lines.cols = source->rows;
    size_t pitch = bjx_row_pitch(&lines);
    int32_t batch = (int32_t)(source->panel * bjx_row_pitch(source) / pitch);
    batch = batch < LINES_PER_BATCH ? batch : LINES_PER_BATCH;
    memset(buffer, 0, batch * pitch * sizeof *buffer);
    for (size_t row = 0; row < pitch; row++) {
        costs[row] = INFINITY;
        cols[row] = 0;
    }
    bjx_vec checksum = {0}; /* NaN survives a sum, though not a minimum */
    for (int32_t first = 0; first < source->cols; first += batch) {
        int32_t count = source->cols - first < batch ? source->cols - first : batch;
        fetch_matrix(&lines, first, count, buffer, pitch);
        for (size_t row = 0; row < (size_t)source->rows; row += BJX_LANES) {
            bjx_vec least = bjx_vec_load(costs + row);
            bjx_vec least_col = bjx_vec_load(cols + row);
            bjx_vec col = bjx_vec_fill(first);
            bjx_vec sum = {0};
            for (int32_t line = 0; line < count; line++, col += 1) {
                bjx_vec next = bjx_vec_load(buffer + line * pitch + row);
                least_col = bjx_vec_if_less(next, least, col, least_col);
                least = bjx_vec_min(next, least);
                sum += next;
            }
            checksum += sum;
            bjx_vec_store(costs + row, least);
            bjx_vec_store(cols + row, least_col);
        }
    }
    return !bjx_vec_has_nan(checksum);
}

enum {
    BLOCK_VECTORS = BJX_ROW_PADDING / BJX_LANES
};

/* The distances from one point to a block of others. */
BJX_INLINE void measure_block(bjx_metric metric, const double *point, const double *block,
                              size_t dimensions, double sign, double *out) {
    bjx_vec sums[BLOCK_VECTORS] = {0};
    for (size_t axis = 0; axis < dimensions; axis++, block += BJX_ROW_PADDING) {
        BJX_UNROLL
        for (size_t k = 0; k < BLOCK_VECTORS; k++) {
            bjx_vec others = bjx_vec_load(block + k * BJX_LANES);
            bjx_vec step = others - point[axis];
            sums[k] += metric == BJX_COSINE      ? others * point[axis]
                       : metric == BJX_MANHATTAN ? bjx_vec_abs(step)
                                                 : step * step;
        }
    }
    BJX_UNROLL
    for (size_t k = 0; k < BLOCK_VECTORS; k++) {
        bjx_vec distances = metric == BJX_COSINE      ? bjx_vec_max(1 - sums[k], bjx_vec_fill(0))
                            : metric == BJX_EUCLIDEAN ? bjx_vec_sqrt(sums[k])
                                                      : sums[k];
        bjx_vec_store(out + k * BJX_LANES, distances * sign);
    }
}

/* A block stays in the first-level cache while all the rows pass over it. */
BJX_INLINE void measure_panel(bjx_metric metric, const bjx_source *source, size_t first,
                              size_t count, double *buffer, size_t pitch) {
    const bjx_point_sets sets = *(const bjx_point_sets *)source->data;
    double sign = source->negated ? -1 : 1;
    for (size_t col = 0; col < (size_t)source->cols; col += BJX_ROW_PADDING)
        for (size_t row = 0; row < count; row++)
            measure_block(metric, sets.row_points + (first + row) * sets.dimensions,
                          sets.col_points + col * sets.dimensions, sets.dimensions, sign,
                          buffer + row * pitch + col);
}

static void fetch_distances(const bjx_source *source, int32_t first, int32_t count, double *buffer,
                            size_t pitch) {
    bjx_metric metric = ((const bjx_point_sets *)source->data)->metric;
    if (metric == BJX_SQEUCLIDEAN)
        measure_panel(BJX_SQEUCLIDEAN, source, first, count, buffer, pitch);
    else if (metric == BJX_EUCLIDEAN)
        measure_panel(BJX_EUCLIDEAN, source, first, count, buffer, pitch);
    else if (metric == BJX_MANHATTAN)
        measure_panel(BJX_MANHATTAN, source, first, count, buffer, pitch);
    else
        measure_panel(BJX_COSINE, source, first, count, buffer, pitch);
}

const bjx_fetch_kernels BJX_SIMD_NAME(bjx_fetch) = {fetch_matrix, fetch_distances,
                                                    least_across_lines};
