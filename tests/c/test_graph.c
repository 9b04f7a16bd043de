/* Building graphs, the random models and the noise model. */
#include "bijex/graph.h"
#include "support/harness.h"

#include <math.h>

static bjx_fault fault;

TEST(repeats_merge_and_weights_add) {
    const int64_t ends[] = {2, 0, 0, 2, 1, 1, 0, 1};
    const double weights[] = {1.5, 2, 4, 0};
    bjx_graph graph;
    assert_int_equal(
        bjx_graph_from_edges(&(bjx_edge_list){4, 4, false, ends, weights}, &graph, &fault), BJX_OK);
    assert_int_equal(graph.edge_count, 2);
    assert_true(bjx_edge_weight(&graph, 0, 2) == 3.5 && bjx_edge_weight(&graph, 2, 0) == 3.5);
    assert_true(bjx_edge_weight(&graph, 1, 1) == 4 && bjx_edge_weight(&graph, 0, 1) == 0);
    bjx_graph_free(&graph);
    assert_int_equal(
        bjx_graph_from_edges(&(bjx_edge_list){4, 4, false, ends, NULL}, &graph, &fault), BJX_OK);
    assert_int_equal(graph.edge_count, 3);
    assert_null(graph.weights);
    bjx_graph_free(&graph);
    assert_int_equal(
        bjx_graph_from_edges(&(bjx_edge_list){2, 4, false, ends, NULL}, &graph, &fault),
        BJX_INVALID_INPUT);
}

TEST(a_matrix_is_directed_unless_symmetric) {
    double cells[] = {0, 2, 0, 2, 0, 1, 0, 1, 0};
    bjx_matrix matrix = {cells, BJX_FLOAT64, 3, 3, .by_columns = true};
    bjx_graph graph;
    assert_int_equal(bjx_graph_from_matrix(&matrix, &graph, &fault), BJX_OK);
    assert_true(!graph.is_directed && graph.edge_count == 2);
    bjx_graph_free(&graph);
    cells[2] = 7;
    assert_int_equal(bjx_graph_from_matrix(&matrix, &graph, &fault), BJX_OK);
    assert_true(graph.is_directed && graph.edge_count == 5 && bjx_edge_weight(&graph, 2, 0) == 7);
    bjx_graph_free(&graph);
    cells[2] = NAN;
    assert_int_equal(bjx_graph_from_matrix(&matrix, &graph, &fault), BJX_INVALID_INPUT);
    assert_true(fault.row == 2 && fault.col == 0);
}

TEST(regular_graphs_exist_at_every_degree) {
    for (size_t n = 1; n <= 24; n++)
        for (size_t degree = 0; degree < n; degree += 1 + n % 2) {
            bjx_graph graph;
            bjx_graph_recipe recipe = {BJX_GRAPH_REGULAR, n, .degree = (double)degree};
            assert_int_equal(bjx_generate_graph(&recipe, n, &graph, &fault), BJX_OK);
            assert_int_equal(graph.edge_count, n * degree / 2);
            for (size_t node = 0; node <= n; node++)
                assert_int_equal(graph.offsets[node], node * degree);
            bjx_graph_free(&graph);
        }
}

TEST(noise_drops_its_share_and_keeps_the_density) {
    enum {
        N = 600
    };
    for (bjx_graph_model model = 0; bjx_graph_model_name(model); model++) {
        bjx_graph graph, copy;
        int64_t truth[N];
        assert_int_equal(
            bjx_generate_graph(&(bjx_graph_recipe){model, N, 60, 3, 0.25}, 1, &graph, &fault),
            BJX_OK);
        assert_int_equal(bjx_noisy_copy(&graph, 0.3, 1, &copy, truth, &fault), BJX_OK);
        double kept = 0, crossing = 0, entries = graph.offsets[N];
        for (int node = 0; node < N; node++)
            for (int32_t k = graph.offsets[node]; k < graph.offsets[node + 1]; k++) {
                kept += bjx_edge_weight(&copy, truth[node], truth[graph.neighbors[k]]);
                crossing += node / 200 != graph.neighbors[k] / 200;
            }
        assert_true(fabs(entries / N - 60) < 2 && fabs(copy.offsets[N] / entries - 1) < 0.02);
        assert_true(fabs(kept / entries - 0.7) < 0.015);
        assert_true(fabs(crossing / entries - (model == BJX_GRAPH_BLOCKS ? 0.25 : 2.0 / 3)) <
                    0.015);
        bjx_graph_free(&graph);
        bjx_graph_free(&copy);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeats_merge_and_weights_add),
        cmocka_unit_test(a_matrix_is_directed_unless_symmetric),
        cmocka_unit_test(regular_graphs_exist_at_every_degree),
        cmocka_unit_test(noise_drops_its_share_and_keeps_the_density),
    };
    return RUN_TESTS(tests);
}
