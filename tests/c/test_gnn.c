/* The written-out gradients against finite differences, and training's promise to repeat. */
#include "base/random.h"
#include "bijex/train.h"
#include "gnn/siamese.h"
#include "support/harness.h"
#include "tsp/learned.h"

#include <math.h>

enum {
    NODES = 19, /* more than one vector, and not a whole number of them */
    MATCH_OPERATORS = (BJX_BIT(BJX_OPERATOR_COUNT) - 1) & ~BJX_NEARNESS,
    POSTER_TOUR_OPERATORS =
        (BJX_BIT(BJX_OPERATOR_COUNT) - 1) & ~BJX_CYCLES & ~BJX_BIT(BJX_OPERATOR_BELIEF),
    TOUR_OPERATORS = POSTER_TOUR_OPERATORS & ~BJX_POWERS
};

/* Graphs of different sizes, with a node whose partner is unknown. */
static double loss_of_pair(const bjx_pass *pass) {
    bjx_graph a, b;
    bjx_fault fault;
    assert_int_equal(
        bjx_generate_graph(&(bjx_graph_recipe){.node_count = NODES, .degree = 4}, 1, &a, &fault),
        BJX_OK);
    assert_int_equal(bjx_generate_graph(&(bjx_graph_recipe){.node_count = NODES + 2, .degree = 9},
                                        2, &b, &fault),
                     BJX_OK);
    int64_t truth[NODES];
    for (int64_t node = 0; node < NODES; node++)
        truth[node] = node - 1;
    bjx_siamese pair;
    double loss = 0;
    assert_true(bjx_embed_pair(pass, &a, &b, &pair) && bjx_score_pair(pass, &pair) &&
                bjx_learn_from_pair(pass, &pair, truth, &loss));
    bjx_graph_free(&a);
    bjx_graph_free(&b);
    return loss;
}

static double loss_of_tour(const bjx_pass *pass) {
    double points[2 * NODES];
    int32_t next[NODES];
    bjx_random random = {3};
    for (int32_t k = 0; k < 2 * NODES; k++) {
        points[k] = bjx_random_unit(&random);
        next[k / 2] = (k / 2 + 1) % NODES;
    }
    bjx_tsp_problem problem = {BJX_TSP_EUCLIDEAN, .data = {points, BJX_FLOAT64, NODES, .cols = 2}};
    bjx_cities cities;
    bjx_fault fault;
    assert_int_equal(bjx_cities_open(&cities, &problem, pass->workspace, &fault), BJX_OK);
    bjx_tour_scores edges;
    float slopes[NODES * NODES];
    assert_true(bjx_score_cities(pass, &cities, 0, &edges));
    double loss = bjx_tour_loss(pass->model, &edges, next, slopes);
    assert_true(bjx_score_edges_back(pass, &edges, slopes));
    return loss;
}

static double loss_of(const bjx_model *model, float *gradient) {
    bjx_workspace workspace = {0};
    bjx_signal transposed[BJX_MOST_LAYERS];
    for (int layer = 0; layer < model->shape.layers; layer++) {
        bjx_signal theta = bjx_theta_in(model, layer, model->weights);
        transposed[layer] = bjx_take_zeros(&workspace, theta.cols, theta.rows);
        bjx_transpose_signal(transposed[layer], theta);
    }
    bjx_pass pass = {model, &workspace, &(bjx_stop){.deadline = INFINITY}, gradient, transposed};
    double loss = model->shape.task == BJX_TASK_MATCH ? loss_of_pair(&pass) : loss_of_tour(&pass);
    bjx_workspace_clear(&workspace);
    return loss;
}

/* Floats, and the kinks of ReLU, leave single differences rough; so each tensor is judged whole. */
static void check_tensor(bjx_model *model, const bjx_tensor *tensor, const float *gradient) {
    const float step = 5e-4F;
    float *unused = allocate(model->size, sizeof *unused);
    size_t stride = bjx_padded(tensor->cols), skip = 1 + tensor->rows * tensor->cols / 40 * 2;
    double error = 0, size = 0;
    for (size_t k = 0; k < tensor->rows * tensor->cols; k += skip) {
        size_t place = tensor->offset + k / tensor->cols * stride + k % tensor->cols;
        float weight = model->weights[place];
        model->weights[place] = weight + step;
        double above = loss_of(model, unused);
        model->weights[place] = weight - step;
        double slope = (above - loss_of(model, unused)) / (2 * step);
        model->weights[place] = weight;
        error += fabs(slope - gradient[place]);
        size += fabs(slope);
    }
    for (size_t k = 0; k < tensor->rows * stride; k++)
        assert_true(k % stride < tensor->cols || gradient[tensor->offset + k] == 0);
    if (!(size > 0 && error < 0.02 * size))
        fail_msg("%s is off by %g in %g", tensor->name, error, size);
    free(unused);
}

static void check_gradient(bjx_model_shape shape) {
    bjx_model *model = NULL;
    bjx_fault fault;
    assert_int_equal(bjx_model_create(&shape, &model, &fault), BJX_OK);
    bjx_model_randomize(model, 7);
    bjx_random random = {8};
    for (const bjx_tensor *t = model->tensors; t < model->tensors + model->tensor_count; t++)
        for (size_t k = 0; k < t->rows * t->cols; k++)
            bjx_signal_row(bjx_tensor_in(t, model->weights), k / t->cols)[k % t->cols] +=
                (float)(0.1 * (bjx_random_unit(&random) - 0.5));
    float *gradient = allocate(model->size, sizeof *gradient);
    loss_of(model, gradient);
    for (int k = 0; k < model->tensor_count; k++)
        check_tensor(model, &model->tensors[k], gradient);
    free(gradient);
    bjx_model_free(model);
}

TEST(matching_has_the_right_gradient) {
    check_gradient((bjx_model_shape){BJX_TASK_MATCH, BJX_PRESET_DEFAULT, MATCH_OPERATORS, 3, 6, 3});
    check_gradient((bjx_model_shape){BJX_TASK_MATCH, BJX_PRESET_POSTER, MATCH_OPERATORS, 3, 20, 0});
}

TEST(tours_have_the_right_gradient) {
    check_gradient((bjx_model_shape){BJX_TASK_TSP, BJX_PRESET_DEFAULT, TOUR_OPERATORS, 3, 6, 0});
    check_gradient(
        (bjx_model_shape){BJX_TASK_TSP, BJX_PRESET_POSTER, POSTER_TOUR_OPERATORS, 3, 6, 0});
}

static uint64_t checksum_after_training(bjx_model_task task, bjx_preset preset, int threads) {
    bjx_train_options options = {.shape = {task, preset, .layers = 3, .width = 40},
                                 .steps = 3,
                                 .batch = 5,
                                 .nodes = {.low = 17, .high = 40},
                                 .control.threads = threads};
    bjx_model *model = NULL;
    bjx_fault fault;
    assert_int_equal(bjx_train(&options, &model, &fault), BJX_OK);
    uint64_t sum = bjx_checksum(BJX_EMPTY_CHECKSUM, model->weights, model->size * sizeof(float));
    bjx_model_free(model);
    return sum;
}

TEST(threads_do_not_change_a_model) {
    for (bjx_model_task task = BJX_TASK_MATCH; task <= BJX_TASK_TSP; task++)
        assert_true(checksum_after_training(task, BJX_PRESET_DEFAULT, 1) ==
                    checksum_after_training(task, BJX_PRESET_DEFAULT, 3));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matching_has_the_right_gradient),
        cmocka_unit_test(tours_have_the_right_gradient),
        cmocka_unit_test(threads_do_not_change_a_model),
    };
    return RUN_TESTS(tests);
}
