#include "gnn/model.h"

#include "base/random.h"
#include "base/status.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char *const OPERATOR_NAMES[] = {BJX_OPERATOR_NAMES};
static const char *const TASK_NAMES[] = {BJX_TASK_NAMES};

/* Small, so that an untrained network is unsure, and that a deep one starts like a shallow one. */
static const double LAST_LAYER_SCALE = 0.3;
static const float RESIDUAL_GAIN = 0.3F;

/* A round starts by heeding the embeddings' scores, and the common edges a little. */
static const float FIRST_TRUST_IN_EDGES = 0.25F;

bjx_operator_list bjx_list_operators(uint32_t operators) {
    bjx_operator_list list = {""};
    size_t length = 0;
    for (int k = 0; k < BJX_OPERATOR_COUNT; k++)
        if (operators & BJX_BIT(k))
            length += (size_t)snprintf(list.text + length, sizeof list.text - length, "%s%s",
                                       length ? "," : "", OPERATOR_NAMES[k]);
    return list;
}

bjx_error bjx_parse_operators(const char *names, uint32_t *operators, bjx_fault *fault) {
    static const char SEPARATORS[] = ", ";
    *operators = 0;
    for (names += strspn(names, SEPARATORS); *names; names += strspn(names, SEPARATORS)) {
        size_t length = strcspn(names, SEPARATORS);
        int k = 0;
        while (k < BJX_OPERATOR_COUNT && (strlen(OPERATOR_NAMES[k]) != length ||
                                          strncasecmp(names, OPERATOR_NAMES[k], length) != 0))
            k++;
        if (k == BJX_OPERATOR_COUNT)
            return bjx_invalid(fault, "there is no operator '%.*s'; choose from %s",
                               length < 40 ? (int)length : 40, names, bjx_list_operators(~0U).text);
        *operators |= BJX_BIT(k);
        names += length;
    }
    return *operators ? BJX_OK : bjx_invalid(fault, "the list of operators is empty");
}

static bjx_error check_range(const char *name, int value, int least, int most, bjx_fault *fault) {
    if (value < least || value > most)
        return bjx_invalid(fault, "%s is %d; give a number from %d to %d", name, value, least,
                           most);
    return BJX_OK;
}

static bjx_error check_shape(const bjx_model_shape *shape, bjx_fault *fault) {
    if ((unsigned)shape->task > BJX_TASK_TSP || (unsigned)shape->preset > BJX_PRESET_POSTER ||
        shape->operators >> BJX_OPERATOR_COUNT)
        return bjx_invalid(fault, "the task, the preset or an operator is unknown");
    bool is_match = shape->task == BJX_TASK_MATCH;
    uint32_t foreign = is_match ? BJX_NEARNESS
                       : shape->preset == BJX_PRESET_POSTER
                           ? BJX_CYCLES | BJX_BIT(BJX_OPERATOR_BELIEF)
                           : BJX_CYCLES | BJX_POWERS;
    if (shape->operators & foreign)
        return bjx_invalid(fault, "this model for %s cannot use %s", TASK_NAMES[shape->task],
                           bjx_list_operators(shape->operators & foreign).text);
    if (!(shape->operators & (BJX_ON_EDGES | BJX_POWERS)))
        return bjx_invalid(fault, "no operator sees the edges; add one, such as adjacency");
    if (!is_match && !shape->rounds != !(shape->operators & BJX_BIT(BJX_OPERATOR_BELIEF)))
        return bjx_invalid(fault, "for tsp, rounds and the belief operator need each other");
    BJX_TRY(check_range("layers", shape->layers, 1, BJX_MOST_LAYERS, fault));
    BJX_TRY(check_range("width", shape->width, 2, BJX_MOST_WIDTH, fault));
    return check_range("rounds", shape->rounds, 0, BJX_MOST_ROUNDS, fault);
}

static void add_tensor(bjx_model *model, const char *name, int layer, size_t rows, size_t cols) {
    bjx_tensor *tensor = &model->tensors[model->tensor_count++];
    *tensor = (bjx_tensor){.offset = model->size, .rows = rows, .cols = cols};
    if (layer < 0)
        (void)snprintf(tensor->name, sizeof tensor->name, "%s", name);
    else
        (void)snprintf(tensor->name, sizeof tensor->name, "layers.%d.%s", layer, name);
    model->size += rows * bjx_padded(cols);
}

static void lay_out(bjx_model *model) {
    const bjx_model_shape *shape = &model->shape;
    size_t width = (size_t)shape->width;
    for (int layer = 0; layer < shape->layers; layer++) {
        bool is_last = layer == shape->layers - 1;
        size_t inputs = bjx_count_operators(shape, ~0U) * (layer ? width : bjx_input_width(shape));
        add_tensor(model, "theta", layer, inputs, is_last ? bjx_embedding_width(shape) : width);
        if (!is_last)
            add_tensor(model, "norm", layer, BJX_NORM_ROWS, width);
    }
    size_t on_edges = bjx_count_operators(shape, BJX_ON_EDGES);
    if (shape->task == BJX_TASK_MATCH && shape->rounds)
        add_tensor(model, "rounds", -1, (size_t)shape->rounds, BJX_OF_OPERATORS + on_edges);
    if (bjx_has_tour_head(shape))
        add_tensor(model, "head", -1, on_edges + BJX_HEAD_EXTRA_ROWS, width);
}

static float *allocate_zeros(size_t count) {
    float *values = aligned_alloc(BJX_ALIGNMENT, count * sizeof(float));
    return values ? memset(values, 0, count * sizeof(float)) : NULL;
}

bjx_error bjx_model_create(const bjx_model_shape *shape, bjx_model **model, bjx_fault *fault) {
    *model = NULL;
    BJX_TRY(check_shape(shape, fault));
    bjx_model *made = calloc(1, sizeof *made);
    if (!made)
        return bjx_out_of_memory(fault);
    made->shape = *shape;
    lay_out(made);
    made->weights = allocate_zeros(made->size);
    if (!made->weights) {
        free(made);
        return bjx_out_of_memory(fault);
    }
    *model = made;
    return BJX_OK;
}

bjx_error bjx_model_add_moments(bjx_model *model, bjx_fault *fault) {
    model->moments = allocate_zeros(2 * model->size);
    return model->moments ? BJX_OK : bjx_out_of_memory(fault);
}

void bjx_model_free(bjx_model *model) {
    if (model) {
        free(model->weights);
        free(model->moments);
    }
    free(model);
}

/* Uniform, with a variance of scale² / fan_in. */
static void draw(bjx_signal tensor, double scale, size_t fan_in, bjx_random *random) {
    double reach = scale * sqrt(3 / (double)fan_in);
    for (size_t row = 0; row < tensor.rows; row++)
        for (size_t col = 0; col < tensor.cols; col++)
            bjx_signal_row(tensor, row)[col] = (float)(reach * (2 * bjx_random_unit(random) - 1));
}

void bjx_model_randomize(bjx_model *model, uint64_t seed) {
    const bjx_model_shape *shape = &model->shape;
    bjx_random random = {seed};
    for (int layer = 0; layer < shape->layers; layer++) {
        bool is_last = layer == shape->layers - 1;
        bjx_signal theta = bjx_theta_in(model, layer, model->weights);
        draw(theta, is_last ? LAST_LAYER_SCALE : 1, theta.rows, &random);
        bool is_residual = layer > 0 && shape->preset == BJX_PRESET_DEFAULT;
        for (int col = 0; !is_last && col < shape->width; col++)
            bjx_signal_row(bjx_norm_in(model, layer, model->weights), BJX_GAIN_ROW)[col] =
                is_residual ? RESIDUAL_GAIN : 1;
    }
    for (int round = 0; shape->task == BJX_TASK_MATCH && round < shape->rounds; round++) {
        float *weights = bjx_signal_row(bjx_head_in(model, model->weights), round);
        weights[BJX_OF_FIRST_SCORES] = 1;
        if (shape->operators & BJX_BIT(BJX_OPERATOR_ADJACENCY))
            weights[BJX_OF_OPERATORS] = FIRST_TRUST_IN_EDGES;
    }
    if (bjx_has_tour_head(shape)) {
        bjx_signal head = bjx_head_in(model, model->weights);
        draw(head, 1, head.rows, &random);
    }
}

bjx_model_facts bjx_model_describe(const bjx_model *model) {
    bjx_model_facts facts = {.shape = model->shape,
                             .embedding_width = bjx_embedding_width(&model->shape),
                             .command = model->command,
                             .curve = model->curve,
                             .curve_count = model->curve_count,
                             .is_checkpoint = model->moments != NULL};
    for (int k = 0; k < model->tensor_count; k++)
        facts.parameter_count += model->tensors[k].rows * model->tensors[k].cols;
    return facts;
}

bjx_error bjx_model_for_task(bjx_model_task task, const bjx_model **given, bjx_model **owned,
                             bjx_fault *fault) {
    *owned = NULL;
    if (!*given) {
        BJX_TRY(bjx_model_builtin(TASK_NAMES[task], owned, fault));
        *given = *owned;
    }
    if ((*given)->shape.task != task)
        return bjx_invalid(fault, "the model was trained for %s; give one trained for %s",
                           TASK_NAMES[(*given)->shape.task], TASK_NAMES[task]);
    return BJX_OK;
}

uint64_t bjx_checksum(uint64_t sum, const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        sum = (sum ^ word) * 0x100000001b3U;
    }
    return sum;
}
