#include "gnn/operators.h"

#include "base/status.h"
#include "gnn/edge_values.h"
#include "graph/builder.h"

#include <math.h>

/* A dense product is faster where at least one cell in this many is an edge. */
enum {
    CELLS_PER_DENSE_ENTRY = 3
};

/* Multiplications between polls, and about how many take a nanosecond. */
enum {
    PRODUCTS_PER_BAND = 1 << 23,
    LEAST_BAND_ROWS = 20,
    PRODUCTS_PER_WORK = 16
};

static size_t band_height(size_t products_per_row, size_t rows_left) {
    if (products_per_row * rows_left < PRODUCTS_PER_BAND)
        return rows_left;
    size_t height = LEAST_BAND_ROWS + PRODUCTS_PER_BAND / (products_per_row + 1);
    return height < rows_left ? height : rows_left;
}

bool bjx_multiply_signals(bjx_signal out, bjx_signal left, bjx_signal right, int flags,
                          bjx_stop *stop) {
    size_t per_row = right.rows * out.cols;
    for (size_t row = 0, height = 0; row < out.rows; row += height) {
        height = band_height(per_row, out.rows - row);
        BJX_PRODUCTS->dense(bjx_signal_rows(out, row, height),
                            flags & BJX_LEFT_TRANSPOSED ? bjx_signal_columns(left, row, height)
                                                        : bjx_signal_rows(left, row, height),
                            right, flags);
        if (bjx_stop_after(stop, (int64_t)(height * per_row / PRODUCTS_PER_WORK)))
            return false;
    }
    return true;
}

static void apply_mean(bjx_signal out, bjx_signal in, int flags) {
    float share = 1 / (float)in.rows, one = 1, means[BJX_MOST_WIDTH];
    bjx_signal mean = {means, 1, out.cols, BJX_MOST_WIDTH};
    /* With a stride of 0, one number stands for a whole column. */
    BJX_PRODUCTS->dense(mean, (bjx_signal){&share, in.rows, 1, 0}, in, BJX_LEFT_TRANSPOSED);
    BJX_PRODUCTS->dense(out, (bjx_signal){&one, in.rows, 1, 0}, mean, flags);
}

bool bjx_apply(const bjx_graph_operator *matrix, bjx_signal out, bjx_signal in, int flags,
               bjx_stop *stop) {
    if (matrix->kind == BJX_OPERATOR_MEAN) {
        apply_mean(out, in, flags);
        return true;
    }
    if (matrix->dense.values)
        return bjx_multiply_signals(out, matrix->dense, in, flags, stop);
    size_t per_row = (matrix->sparse.offsets[out.rows] / (out.rows + 1) + 1) * out.cols;
    for (size_t row = 0, height = 0; row < out.rows; row += height) {
        height = band_height(per_row, out.rows - row);
        bjx_sparse_rows band = matrix->sparse;
        band.offsets += row;
        BJX_PRODUCTS->sparse(bjx_signal_rows(out, row, height), band, in, flags);
        if (bjx_stop_after(stop, (int64_t)(height * per_row)))
            return false;
    }
    return true;
}

/* Sets `scaled` so that `rows` rows of it have a mean square length of 1. */
static void scale_to_unit_rows(float *scaled, const float *values, size_t count, size_t rows) {
    double squares = 0;
    for (size_t k = 0; k < count; k++)
        squares += (double)values[k] * values[k];
    double scale = squares > 0 ? sqrt((double)rows / squares) : 0;
    for (size_t k = 0; k < count; k++)
        scaled[k] = (float)(values[k] * scale);
}

static bjx_signal spread(const bjx_family *family, const float *values, bjx_workspace *workspace) {
    bjx_signal dense = bjx_take_zeros(workspace, family->node_count, family->node_count);
    for (size_t row = 0; dense.values && row < dense.rows; row++)
        for (size_t k = family->offsets[row]; k < family->offsets[row + 1]; k++)
            bjx_signal_row(dense, row)[family->neighbors[k]] = values[k];
    return dense;
}

static bool make_on_edges(const bjx_family *family, const float *values, bjx_workspace *workspace,
                          bjx_graph_operator *made) {
    size_t nodes = family->node_count, entries = bjx_entry_count(family);
    float *scaled = BJX_TAKE(workspace, entries, float);
    if (!scaled)
        return false;
    scale_to_unit_rows(scaled, values, entries, nodes);
    made->unscaled = values;
    made->sparse = (bjx_sparse_rows){family->offsets, family->neighbors, scaled};
    if (nodes * nodes <= CELLS_PER_DENSE_ENTRY * entries)
        made->dense = spread(family, scaled, workspace);
    return !workspace->failed;
}

static bool make_diagonal(const bjx_family *family, const float *weights, bjx_workspace *workspace,
                          bjx_graph_operator *made) {
    size_t nodes = family->node_count;
    size_t *offsets = BJX_TAKE(workspace, nodes + 1, size_t);
    int32_t *cols = BJX_TAKE(workspace, nodes, int32_t);
    float *values = BJX_TAKE(workspace, nodes, float);
    if (workspace->failed)
        return false;
    offsets[0] = 0;
    for (size_t node = 0; node < nodes; node++) {
        double degree = 0;
        for (size_t k = family->offsets[node]; k < family->offsets[node + 1]; k++)
            degree += weights[k];
        offsets[node + 1] = node + 1;
        cols[node] = (int32_t)node;
        values[node] = made->kind == BJX_OPERATOR_DEGREE ? (float)degree : 1;
    }
    scale_to_unit_rows(values, values, nodes, nodes);
    made->sparse = (bjx_sparse_rows){offsets, cols, values};
    return true;
}

/* Replaces `power` with its square: capped at 1 for matching, and rescaled for tours. */
static bool square(const bjx_pass *pass, bjx_signal *power) {
    bjx_signal next = bjx_take_signal(pass->workspace, power->rows, power->cols);
    if (pass->workspace->failed || !bjx_multiply_signals(next, *power, *power, 0, pass->stop))
        return false;
    if (pass->model->shape.task == BJX_TASK_TSP)
        scale_to_unit_rows(next.values, next.values, bjx_signal_size(next), next.rows);
    else
        for (size_t k = 0; k < bjx_signal_size(next); k++)
            next.values[k] = (float)bjx_max(bjx_min(next.values[k], 1), -1);
    *power = next;
    return true;
}

static bool make_power(const bjx_pass *pass, bjx_signal power, bjx_graph_operator *made) {
    made->dense = bjx_take_signal(pass->workspace, power.rows, power.cols);
    if (made->dense.values)
        scale_to_unit_rows(made->dense.values, power.values, bjx_signal_size(power), power.rows);
    return made->dense.values != NULL;
}

static bool make_operators(const bjx_pass *pass, bjx_family *family) {
    float *const *values = family->values;
    family->count = 0;
    uint32_t wanted = pass->model->shape.operators;
    const float *weights = values[BJX_OPERATOR_ADJACENCY];
    bjx_signal power =
        wanted & BJX_POWERS ? spread(family, weights, pass->workspace) : (bjx_signal){0};
    for (bjx_operator kind = 0; kind < BJX_OPERATOR_COUNT; kind++) {
        bool is_power = BJX_BIT(kind) & BJX_POWERS;
        if (is_power && (wanted & BJX_POWERS) >> kind && !square(pass, &power))
            return false;
        if (!(wanted & BJX_BIT(kind)))
            continue;
        bjx_graph_operator *made = &family->operators[family->count++];
        *made = (bjx_graph_operator){.kind = kind};
        if (is_power       ? !make_power(pass, power, made)
            : values[kind] ? !make_on_edges(family, values[kind], pass->workspace, made)
                           : !make_diagonal(family, weights, pass->workspace, made))
            return false;
    }
    return true;
}

/* A wide spread is narrowed, but a narrow one is not widened: it may be nothing but noise. */
static void standardise(bjx_signal inputs, size_t col) {
    double mean = 0, variance = 0;
    for (size_t row = 0; row < inputs.rows; row++)
        mean += bjx_signal_row(inputs, row)[col];
    mean /= (double)inputs.rows;
    for (size_t row = 0; row < inputs.rows; row++) {
        double deviation = bjx_signal_row(inputs, row)[col] - mean;
        variance += deviation * deviation;
    }
    double scale = 1 / sqrt(1 + variance / (double)inputs.rows);
    for (size_t row = 0; row < inputs.rows; row++) {
        float *value = bjx_signal_row(inputs, row) + col;
        *value = (float)((*value - mean) * scale);
    }
}

static bool make_inputs(const bjx_pass *pass, bjx_family *family) {
    size_t nodes = family->node_count, col = 0;
    bjx_signal inputs =
        bjx_take_zeros(pass->workspace, nodes, bjx_input_width(&pass->model->shape));
    bjx_signal sums = bjx_take_signal(pass->workspace, nodes, 1);
    float one[BJX_PADDING] = {1};
    if (pass->workspace->failed)
        return false;
    for (size_t k = 0; k < family->count; k++) {
        if (!(BJX_BIT(family->operators[k].kind) & (BJX_ON_EDGES | BJX_POWERS)))
            continue;
        if (!bjx_apply(&family->operators[k], sums, (bjx_signal){one, nodes, 1, 0}, 0, pass->stop))
            return false;
        for (size_t node = 0; node < nodes; node++)
            bjx_signal_row(inputs, node)[col] = *bjx_signal_row(sums, node);
        col++;
    }
    for (size_t node = 0; col < inputs.cols && node < nodes; node++)
        memcpy(bjx_signal_row(inputs, node) + col, family->points + 2 * node, 2 * sizeof(float));
    for (col = 0; col < inputs.cols; col++)
        standardise(inputs, col);
    family->inputs = inputs;
    return true;
}

bool bjx_refresh_family(const bjx_pass *pass, bjx_family *family) {
    return make_operators(pass, family) && make_inputs(pass, family);
}

/* Copies an undirected graph's edges, and makes room for the values on them. */
static bool take_edges(const bjx_pass *pass, const bjx_graph *graph, bjx_family *family) {
    size_t nodes = graph->node_count, entries = (size_t)graph->offsets[nodes];
    size_t *offsets = BJX_TAKE(pass->workspace, nodes + 1, size_t);
    int32_t *neighbors = BJX_TAKE(pass->workspace, entries, int32_t);
    uint32_t wanted =
        (pass->model->shape.operators | BJX_BIT(BJX_OPERATOR_ADJACENCY)) & BJX_ON_EDGES;
    *family = (bjx_family){.node_count = nodes, .offsets = offsets, .neighbors = neighbors};
    for (int kind = 0; kind < BJX_OPERATOR_COUNT; kind++)
        if (wanted & BJX_BIT(kind))
            family->values[kind] = bjx_take_zeros(pass->workspace, 1, entries).values;
    if (pass->workspace->failed)
        return false;
    for (size_t node = 0; node <= nodes; node++)
        offsets[node] = (size_t)graph->offsets[node];
    for (size_t k = 0; k < entries; k++)
        neighbors[k] = graph->neighbors[k];
    return true;
}

static bool open_undirected(const bjx_pass *pass, const bjx_graph *graph, bjx_family *family) {
    if (!take_edges(pass, graph, family))
        return false;
    int32_t entries = graph->offsets[graph->node_count];
    double usual = graph->weights ? 0 : 1;
    for (int32_t k = 0; graph->weights && k < entries; k++)
        usual += fabs(graph->weights[k]) / entries;
    for (int32_t k = 0; k < entries; k++)
        family->values[BJX_OPERATOR_ADJACENCY][k] =
            usual > 0 ? (float)(bjx_weight_at(graph, k) / usual) : 1;
    if (pass->model->shape.operators & BJX_CYCLES && !bjx_count_cycles(pass, family))
        return false;
    return bjx_refresh_family(pass, family);
}

bool bjx_open_family(const bjx_pass *pass, const bjx_graph *graph, bjx_family *family) {
    if (!graph->is_directed)
        return open_undirected(pass, graph, family);
    bjx_graph_builder builder = {.node_count = graph->node_count, .adds_weights = true};
    for (int32_t node = 0; node < (int32_t)graph->node_count; node++)
        for (int32_t k = graph->offsets[node]; k < graph->offsets[node + 1]; k++)
            bjx_add_edge(&builder, node, graph->neighbors[k], bjx_weight_at(graph, k) / 2);
    bjx_graph undirected;
    bjx_fault fault;
    if (bjx_build_graph(&builder, &undirected, &fault) != BJX_OK) {
        pass->workspace->failed = true;
        return false;
    }
    bool is_open = open_undirected(pass, &undirected, family);
    bjx_graph_free(&undirected);
    return is_open;
}

bool bjx_open_tour_family(const bjx_pass *pass, const bjx_graph *graph, const float *points,
                          bjx_family *family) {
    if (!take_edges(pass, graph, family))
        return false;
    bool is_poster = pass->model->shape.preset == BJX_PRESET_POSTER;
    for (size_t k = 0; k < bjx_entry_count(family); k++)
        family->values[BJX_OPERATOR_ADJACENCY][k] =
            is_poster ? (float)(M_SQRT2 - graph->weights[k]) : 1;
    family->points = points;
    return bjx_rate_nearness(pass, family, graph->weights) && bjx_refresh_family(pass, family);
}

bjx_error bjx_check_node_count(const bjx_model *model, size_t node_count, bjx_fault *fault) {
    bool is_dense = model->shape.operators & BJX_POWERS || bjx_sees_coordinates(&model->shape);
    if (is_dense && node_count > BJX_DENSE_MODEL_MAX_NODES)
        return bjx_invalid(fault,
                           "there are %zu nodes; the limit is %d for a model with dense "
                           "operators, so use the default model",
                           node_count, BJX_DENSE_MODEL_MAX_NODES);
    return BJX_OK;
}
