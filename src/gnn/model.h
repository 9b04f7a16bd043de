/* A model's weights, and where each tensor lies among them. */
#ifndef BJX_GNN_MODEL_H
#define BJX_GNN_MODEL_H

#include "bijex/model.h"
#include "gnn/signal.h"

enum {
    BJX_MOST_LAYERS = 64,
    BJX_MOST_WIDTH = 256,
    BJX_MOST_ROUNDS = 64,
    BJX_MOST_CURVE_POINTS = 50,
    BJX_MOST_TRAINING_STEPS = 10000000, /* a float counts them exactly */
    BJX_COMMAND_BYTES = 1024,
    BJX_MOST_TENSORS = 2 * BJX_MOST_LAYERS + 1
};

/* The rows of a layer's `norm` tensor. */
enum {
    BJX_BIAS_ROW,
    BJX_GAIN_ROW,
    BJX_SHIFT_ROW,
    BJX_NORM_ROWS
};

/* The columns of a round's weights. One for each operator on the edges follows. */
enum {
    BJX_OF_FIRST_SCORES,
    BJX_OF_LAST_SCORES,
    BJX_OF_OPERATORS
};

/* The last rows of the tour head. Before them is one for each operator on the edges. */
enum {
    BJX_HEAD_LENGTH_ROW,
    BJX_HEAD_BIAS_ROW,
    BJX_HEAD_OUTPUT_ROW,
    BJX_HEAD_EXTRA_ROWS
};

/* Its rows are padded with zeros. */
typedef struct bjx_tensor {
    char name[24];
    size_t offset, rows, cols;
} bjx_tensor;

struct bjx_model {
    bjx_model_shape shape;

    /* Each layer's `theta`, and but for the last its `norm`; then the head, if there is one. */
    bjx_tensor tensors[BJX_MOST_TENSORS];
    int tensor_count;
    size_t size; /* of `weights`, and of a gradient */
    float *weights;

    /* In a checkpoint: the optimiser's mean and size of each gradient, one array after the other.
     */
    float *moments;
    int64_t step;
    float loss_sum; /* since the curve's last point */

    char command[BJX_COMMAND_BYTES];
    bjx_curve_point curve[BJX_MOST_CURVE_POINTS];
    size_t curve_count;
};

#define BJX_BIT(kind) (1U << (kind))

enum {
    BJX_POWERS =
        BJX_BIT(BJX_OPERATOR_POWER2) | BJX_BIT(BJX_OPERATOR_POWER4) | BJX_BIT(BJX_OPERATOR_POWER8),
    BJX_CYCLES = BJX_BIT(BJX_OPERATOR_TRIANGLES) | BJX_BIT(BJX_OPERATOR_SQUARES) |
                 BJX_BIT(BJX_OPERATOR_PENTAGONS),
    BJX_NEARNESS = BJX_BIT(BJX_OPERATOR_KERNEL) | BJX_BIT(BJX_OPERATOR_RANK) |
                   BJX_BIT(BJX_OPERATOR_DETOUR) | BJX_BIT(BJX_OPERATOR_TREE) |
                   BJX_BIT(BJX_OPERATOR_BELIEF),
    BJX_ON_EDGES = BJX_BIT(BJX_OPERATOR_ADJACENCY) | BJX_CYCLES | BJX_NEARNESS
};

/* How many of the shape's operators are among these. */
static inline size_t bjx_count_operators(const bjx_model_shape *shape, uint32_t among) {
    return (size_t)__builtin_popcount(shape->operators & among);
}

static inline bool bjx_sees_coordinates(const bjx_model_shape *shape) {
    return shape->task == BJX_TASK_TSP && shape->preset == BJX_PRESET_POSTER;
}

static inline bool bjx_has_tour_head(const bjx_model_shape *shape) {
    return shape->task == BJX_TASK_TSP && shape->preset == BJX_PRESET_DEFAULT;
}

/* A node's inputs are its row sum in each operator that is not diagonal or constant. */
static inline size_t bjx_input_width(const bjx_model_shape *shape) {
    return bjx_count_operators(shape, BJX_ON_EDGES | BJX_POWERS) +
           (bjx_sees_coordinates(shape) ? 2 : 0);
}

static inline size_t bjx_embedding_width(const bjx_model_shape *shape) {
    return (size_t)shape->width * (bjx_has_tour_head(shape) ? 2 : 1);
}

/* A tensor's place in the weights, or in anything laid out like them. */
static inline bjx_signal bjx_tensor_in(const bjx_tensor *tensor, float *values) {
    return (bjx_signal){values + tensor->offset, tensor->rows, tensor->cols,
                        bjx_padded(tensor->cols)};
}

static inline bjx_signal bjx_theta_in(const bjx_model *model, int layer, float *values) {
    return bjx_tensor_in(&model->tensors[2 * layer], values);
}

static inline bjx_signal bjx_norm_in(const bjx_model *model, int layer, float *values) {
    return bjx_tensor_in(&model->tensors[2 * layer + 1], values);
}

static inline bjx_signal bjx_head_in(const bjx_model *model, float *values) {
    return bjx_tensor_in(&model->tensors[2 * model->shape.layers - 1], values);
}

/* Checks the shape, and allocates a model whose weights are zero. */
bjx_error bjx_model_create(const bjx_model_shape *shape, bjx_model **model, bjx_fault *fault);

/* Adds moments of zero. */
bjx_error bjx_model_add_moments(bjx_model *model, bjx_fault *fault);

void bjx_model_randomize(bjx_model *model, uint64_t seed);

/* Gives `given`, or if that is NULL the task's default, which `*owned` then holds to be freed. */
bjx_error bjx_model_for_task(bjx_model_task task, const bjx_model **given, bjx_model **owned,
                             bjx_fault *fault);

#define BJX_EMPTY_CHECKSUM 0xcbf29ce484222325U

/* Adds bytes to a 64-bit FNV-1a sum, four at a time. `size` is a multiple of 4. */
uint64_t bjx_checksum(uint64_t sum, const void *bytes, size_t size);

#endif
