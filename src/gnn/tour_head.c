/* The poster scores a pair by the cosine of its embeddings. The default head halves each embedding
 * into f and g, and scores w · relu(fᵢ + fⱼ + gᵢgⱼ + the pair's own features, mapped linearly). */
#include "gnn/tour_head.h"

#include "gnn/exponential.h"

#include <math.h>

static const float LEAST_SQUARED_LENGTH = 1e-12F;

static bool score_by_cosine(const bjx_pass *pass, bjx_tour_scores *edges) {
    const bjx_family *family = &edges->cities.family;
    const bjx_product_kernels *products = BJX_PRODUCTS;
    bjx_signal nodes = edges->cities.nodes;
    bjx_signal unit = edges->directions = bjx_take_zeros(pass->workspace, nodes.rows, nodes.cols);
    edges->inverse_lengths = BJX_TAKE(pass->workspace, nodes.rows, float);
    if (pass->workspace->failed)
        return false;
    for (size_t city = 0; city < nodes.rows; city++) {
        const float *row = bjx_signal_row(nodes, city);
        float inverse = 1 / sqrtf(products->dot(row, row, nodes.stride) + LEAST_SQUARED_LENGTH);
        edges->inverse_lengths[city] = inverse;
        products->add_scaled(bjx_signal_row(unit, city), inverse, row, nodes.stride);
    }
    for (size_t city = 0; city < nodes.rows; city++)
        for (size_t k = family->offsets[city]; k < family->offsets[city + 1]; k++)
            edges->scores[k] =
                products->dot(bjx_signal_row(unit, city),
                              bjx_signal_row(unit, family->neighbors[k]), unit.stride);
    return true;
}

static void cosine_back(const bjx_tour_scores *edges, const float *slopes, bjx_signal by_nodes) {
    const bjx_family *family = &edges->cities.family;
    const bjx_product_kernels *products = BJX_PRODUCTS;
    bjx_signal unit = edges->directions;
    for (size_t city = 0; city < unit.rows; city++)
        for (size_t k = family->offsets[city]; k < family->offsets[city + 1]; k++) {
            size_t ends[] = {city, (size_t)family->neighbors[k]};
            for (int side = 0; side < 2; side++)
                products->add_scaled(bjx_signal_row(by_nodes, ends[side]),
                                     slopes[k] * edges->inverse_lengths[ends[side]],
                                     bjx_signal_row(unit, ends[!side]), unit.stride);
        }
    for (size_t city = 0; city < unit.rows; city++) {
        float *slope = bjx_signal_row(by_nodes, city);
        const float *direction = bjx_signal_row(unit, city);
        products->add_scaled(slope, -products->dot(slope, direction, unit.stride), direction,
                             unit.stride);
    }
}

static void list_features(const bjx_family *family, bjx_signal features) {
    for (size_t edge = 0; edge < features.rows; edge++) {
        float *next = bjx_signal_row(features, edge);
        for (size_t k = 0; k < family->count; k++)
            if (family->operators[k].unscaled)
                *next++ = family->operators[k].unscaled[edge];
        next[BJX_HEAD_LENGTH_ROW] = family->lengths[edge];
        next[BJX_HEAD_BIAS_ROW] = 1;
    }
}

static void join_ends(float *restrict hidden, const float *from, const float *to, size_t width) {
    for (size_t k = 0; k < width; k++) {
        float sum = hidden[k] + (from[k] + to[k]) + from[width + k] * to[width + k];
        hidden[k] = sum > 0 ? sum : 0;
    }
}

static bool score_by_head(const bjx_pass *pass, bjx_tour_scores *edges) {
    const bjx_family *family = &edges->cities.family;
    const bjx_product_kernels *products = BJX_PRODUCTS;
    bjx_signal head = bjx_head_in(pass->model, pass->model->weights);
    bjx_signal nodes = edges->cities.nodes;
    size_t feature_count = head.rows - 1;
    edges->features = bjx_take_signal(pass->workspace, bjx_entry_count(family), feature_count);
    edges->hidden = bjx_take_signal(pass->workspace, bjx_entry_count(family), head.cols);
    if (pass->workspace->failed)
        return false;
    list_features(family, edges->features);
    if (!bjx_multiply_signals(edges->hidden, edges->features,
                              bjx_signal_rows(head, 0, feature_count), 0, pass->stop))
        return false;
    for (size_t city = 0; city < nodes.rows; city++)
        for (size_t k = family->offsets[city]; k < family->offsets[city + 1]; k++) {
            float *hidden = bjx_signal_row(edges->hidden, k);
            join_ends(hidden, bjx_signal_row(nodes, city),
                      bjx_signal_row(nodes, family->neighbors[k]), head.cols);
            edges->scores[k] =
                products->dot(hidden, bjx_signal_row(head, feature_count), head.stride);
        }
    return true;
}

static void join_ends_back(const float *slope, const float *other, float *restrict by_end,
                           size_t width) {
    for (size_t k = 0; k < width; k++)
        by_end[k] += slope[k];
    for (size_t k = 0; k < width; k++)
        by_end[width + k] += slope[k] * other[width + k];
}

/* Replaces each edge's hidden values with the slopes by them. */
static void head_back(const bjx_pass *pass, const bjx_tour_scores *edges, const float *slopes,
                      bjx_signal by_nodes) {
    const bjx_family *family = &edges->cities.family;
    const bjx_product_kernels *products = BJX_PRODUCTS;
    bjx_signal nodes = edges->cities.nodes, by_head = bjx_head_in(pass->model, pass->gradient);
    size_t last = by_head.rows - 1, width = by_head.cols;
    const float *output = bjx_signal_row(bjx_head_in(pass->model, pass->model->weights), last);
    for (size_t city = 0; city < nodes.rows; city++)
        for (size_t k = family->offsets[city]; k < family->offsets[city + 1]; k++) {
            float *hidden = bjx_signal_row(edges->hidden, k), slope = slopes[k];
            size_t to = (size_t)family->neighbors[k];
            products->add_scaled(bjx_signal_row(by_head, last), slope, hidden, by_head.stride);
            for (size_t col = 0; col < width; col++)
                hidden[col] = (hidden[col] > 0 ? slope : 0) * output[col];
            join_ends_back(hidden, bjx_signal_row(nodes, to), bjx_signal_row(by_nodes, city),
                           width);
            join_ends_back(hidden, bjx_signal_row(nodes, city), bjx_signal_row(by_nodes, to),
                           width);
        }
    products->dense(bjx_signal_rows(by_head, 0, last), edges->features, edges->hidden,
                    BJX_LEFT_TRANSPOSED | BJX_ADDING);
}

static bool score_once(const bjx_pass *pass, bjx_tour_scores *edges) {
    edges->scores = BJX_TAKE(pass->workspace, bjx_entry_count(&edges->cities.family), float);
    if (!edges->scores || !bjx_run_layers(pass, &edges->cities))
        return false;
    return bjx_has_tour_head(&pass->model->shape) ? score_by_head(pass, edges)
                                                  : score_by_cosine(pass, edges);
}

bool bjx_score_edges(const bjx_pass *pass, int rounds, bjx_tour_scores *edges) {
    bjx_pass rehearsal = *pass;
    rehearsal.gradient = NULL;
    bjx_family *family = &edges->cities.family;
    bjx_mark mark = pass->workspace->top;
    for (int round = 0; round < rounds; round++) {
        if (!score_once(&rehearsal, edges))
            return false;
        bjx_edge_chances(pass->model, edges, family->values[BJX_OPERATOR_BELIEF]);
        bjx_rewind(pass->workspace, mark);
        if (!bjx_refresh_family(pass, family))
            return false;
    }
    return score_once(pass, edges);
}

bool bjx_score_edges_back(const bjx_pass *pass, const bjx_tour_scores *edges, const float *slopes) {
    bjx_signal nodes = edges->cities.nodes;
    bjx_signal by_nodes = bjx_take_zeros(pass->workspace, nodes.rows, nodes.cols);
    if (pass->workspace->failed)
        return false;
    if (bjx_has_tour_head(&pass->model->shape))
        head_back(pass, edges, slopes, by_nodes);
    else
        cosine_back(edges, slopes, by_nodes);
    return bjx_run_layers_back(pass, &edges->cities, by_nodes);
}

static float logistic(float score) {
    float small = bjx_exp(-fabsf(score));
    return (score > 0 ? 1 : small) / (1 + small);
}

void bjx_edge_chances(const bjx_model *model, const bjx_tour_scores *edges, float *chances) {
    const bjx_family *family = &edges->cities.family;
    if (bjx_has_tour_head(&model->shape)) {
        for (size_t k = 0; k < bjx_entry_count(family); k++)
            chances[k] = logistic(edges->scores[k]);
        return;
    }
    /* A softmax of each row, which is shared between the city's two edges. */
    for (size_t city = 0; city < family->node_count; city++) {
        float sum = 0;
        for (size_t k = family->offsets[city]; k < family->offsets[city + 1]; k++)
            sum += chances[k] = bjx_exp(edges->scores[k] - 1);
        for (size_t k = family->offsets[city]; k < family->offsets[city + 1]; k++)
            chances[k] *= 2 / sum;
    }
}

double bjx_tour_loss(const bjx_model *model, const bjx_tour_scores *edges, const int32_t *next,
                     float *slopes) {
    const bjx_family *family = &edges->cities.family;
    bool is_logistic = bjx_has_tour_head(&model->shape);
    float weight = 0.5F / (float)family->node_count;
    double loss = 0;
    bjx_edge_chances(model, edges, slopes);
    for (int32_t city = 0; city < (int32_t)family->node_count; city++)
        for (size_t k = family->offsets[city]; k < family->offsets[city + 1]; k++) {
            int32_t to = family->neighbors[k];
            bool is_used = next[city] == to || next[to] == city;
            if (is_logistic)
                loss -= logf(logistic(is_used ? edges->scores[k] : -edges->scores[k]));
            else if (is_used)
                loss -= logf(slopes[k] / 2);
            slopes[k] = (slopes[k] - (float)is_used) * weight;
        }
    return loss * weight;
}
