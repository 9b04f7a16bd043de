/* Training, model files, the gnn methods and sweeps. */
#include "base/status.h"
#include "bijex/plot.h"
#include "bijex/sweep.h"
#include "bijex/train.h"
#include "failing.h"

static bjx_error find_tour(const bjx_model *model) {
    static const int32_t POINTS[] = {0, 0, 5, 1, 9, 4, 2, 8, 7, 7, 3, 3};
    bjx_tsp_problem cities = {BJX_TSP_EUCLIDEAN, .data = {POINTS, BJX_INT32, 6, .cols = 2}};
    bjx_tsp_result result = {.tour = (int64_t[6]){0}};
    return bjx_tsp(&cities, &(bjx_tsp_options){.method = BJX_TSP_GNN, .model = model}, NULL,
                   &result);
}

static bjx_error sweep_and_draw(const bjx_model *model) {
    bjx_sweep_options options = {.nodes = 12,
                                 .degrees = &(double){3},
                                 .degree_count = 1,
                                 .noises = &(double){0},
                                 .noise_count = 1,
                                 .methods = &(bjx_match_method){BJX_MATCH_GNN},
                                 .method_count = 1,
                                 .model = model,
                                 .trials = 1};
    bjx_sweep sweep;
    bjx_fault fault;
    BJX_TRY(bjx_open_sweep(&options, &sweep, &fault));
    bjx_error error = bjx_measure_point(sweep.rows, 1, model, NULL, &fault);
    if (error == BJX_OK)
        error = discard(bjx_plot_sweep(&sweep, ""));
    free(sweep.rows);
    return error;
}

static bjx_error save_and_use(const bjx_model *trained) {
    bjx_model_facts facts = bjx_model_describe(trained);
    BJX_TRY(discard(bjx_plot_learning(&facts, "")));
    void *bytes = NULL;
    size_t size = 0;
    bjx_model *model = NULL;
    bjx_fault fault;
    BJX_TRY(bjx_model_encode(trained, &bytes, &size, &fault));
    bjx_error error = bjx_model_decode(bytes, size, &model, &fault);
    if (error == BJX_OK)
        error = facts.shape.task == BJX_TASK_TSP ? find_tour(model) : sweep_and_draw(model);
    bjx_model_free(model);
    free(bytes);
    return error;
}

static bjx_error train_and_use(const void *options) {
    bjx_model *model = NULL;
    bjx_fault fault;
    BJX_TRY(bjx_train(options, &model, &fault));
    bjx_error error = save_and_use(model);
    bjx_model_free(model);
    return error;
}

TEST(the_graph_neural_network) {
    bjx_graph graph;
    bjx_fault fault;
    assert_int_equal(
        bjx_generate_graph(&(bjx_graph_recipe){.node_count = 6, .degree = 3}, 1, &graph, &fault),
        BJX_OK);
    bjx_example pair = {&graph, &graph, .answer = (int64_t[]){0, 1, 2, 3, 4, 5}};
    bjx_train_options options = {.shape = {.layers = 2, .width = 4, .rounds = 1},
                                 .steps = 1,
                                 .batch = 1,
                                 .examples = &pair,
                                 .example_count = 1,
                                 .control.threads = 1};
    survive(train_and_use, &options);
    bjx_graph_free(&graph);
    options.shape.task = BJX_TASK_TSP;
    options.examples = NULL;
    options.nodes = (bjx_range){.low = 6, .high = 6};
    survive(train_and_use, &options);
}

int test_learning(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_graph_neural_network)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
