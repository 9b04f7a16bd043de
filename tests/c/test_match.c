/* Each method of the default on its own, and the chain's bookkeeping, on every instruction set. */
#include "match/search.h"
#include "support/harness.h"

#include <math.h>

enum {
    NODES = 70
};

static bjx_fault fault;

typedef struct planted {
    bjx_graph a, b;
    int64_t truth[NODES];
    bjx_workspace workspace;
    bjx_stop stop;
    bjx_qap_run run;
    bjx_match_model model;
} planted;

/* A rich graph has each edge of a plain one in one direction, with a weight. */
static void enrich(bjx_graph *graph) {
    int64_t *ends = allocate(2 * graph->edge_count, sizeof *ends);
    double *weights = allocate(graph->edge_count, sizeof *weights);
    bjx_edge_list edges = {graph->node_count, graph->edge_count, true, ends, weights};
    bjx_random random = {1};
    bjx_list_edges(graph, ends, NULL);
    for (size_t k = 0; k < graph->edge_count; k++)
        weights[k] = 1 + bjx_random_below(&random, 9);
    bjx_graph_free(graph);
    assert_int_equal(bjx_graph_from_edges(&edges, graph, &fault), BJX_OK);
    free(ends);
    free(weights);
}

static void plant(planted *pair, double noise, bool is_rich) {
    *pair = (planted){.stop = {.deadline = INFINITY},
                      .run = {&pair->workspace, &pair->stop, 2, &fault}};
    assert_int_equal(
        bjx_generate_graph(&(bjx_graph_recipe){.node_count = NODES, 8}, 3, &pair->a, &fault),
        BJX_OK);
    if (is_rich)
        enrich(&pair->a);
    assert_int_equal(bjx_noisy_copy(&pair->a, noise, 3, &pair->b, pair->truth, &fault), BJX_OK);
    assert_int_equal(bjx_open_match_model(&(bjx_match_problem){&pair->a, .b = &pair->b}, &pair->run,
                                          &pair->model),
                     BJX_OK);
    assert_int_equal(bjx_count_triangles(&pair->model.rows, &pair->run), BJX_OK);
    assert_int_equal(bjx_count_triangles(&pair->model.cols, &pair->run), BJX_OK);
}

static void uproot(planted *pair) {
    bjx_close_match_model(&pair->model);
    bjx_workspace_clear(&pair->workspace);
    bjx_graph_free(&pair->a);
    bjx_graph_free(&pair->b);
}

TEST(each_method_recovers_a_copy_without_polishing) {
    const bjx_match_step methods[] = {bjx_grow, bjx_relax, bjx_pass_messages,
                                      bjx_propagate_beliefs};
    for (size_t k = 0; k < 2 * COUNT(methods); k++) {
        planted pair;
        plant(&pair, 0.03, k % 2);
        int32_t placement[NODES], right = 0;
        bjx_attempt attempt = {.deadline = INFINITY, placement, (float[NODES]){0}};
        assert_int_equal(methods[k / 2](&pair.model, &pair.run, &attempt), BJX_OK);
        for (int row = 0; row < NODES; row++)
            right += placement[row] == pair.truth[row];
        assert_in_range(right, NODES - 3, NODES);
        uproot(&pair);
    }
}

TEST(a_move_gains_what_it_says) {
    for (int is_rich = 0; is_rich < 2; is_rich++) {
        planted pair;
        plant(&pair, 0.1, is_rich);
        bjx_chain chain = bjx_take_chain(&pair.model, NULL, 1, &pair.workspace);
        for (int row = 0; row < NODES; row++)
            chain.placement[row] = (int32_t)pair.truth[row];
        bjx_place_chain(&chain, chain.placement);
        for (int trial = 0; trial < 200; trial++) {
            double expected = chain.score;
            for (int moves = 0; moves < 3; moves++) {
                int32_t row = bjx_random_below(&chain.random, NODES);
                int32_t step = 1 + bjx_random_below(&chain.random, NODES - 1);
                expected += bjx_move_row(&chain, row, (chain.placement[row] + step) % NODES);
            }
            bjx_place_chain(&chain, chain.placement);
            assert_true(fabs(chain.score - expected) < 1e-3);
        }
        uproot(&pair);
    }
}

TEST(two_half_right_placements_make_a_right_one) {
    planted pair;
    plant(&pair, 0, false);
    int32_t halves[2][NODES];
    for (int row = 0; row < NODES; row++) {
        halves[0][row] = (int32_t)pair.truth[row < 3 ? (row + 1) % 3 : row];
        halves[1][row] = (int32_t)pair.truth[row >= 60 ? 60 + (row + 1) % 10 : row];
    }
    bjx_chain chain = bjx_take_chain(&pair.model, NULL, 1, &pair.workspace);
    bjx_place_chain(&chain, halves[0]);
    assert_int_equal(bjx_transplant(&chain, halves[1], &pair.run), BJX_OK);
    assert_true(chain.score == (double)pair.a.edge_count);
    uproot(&pair);
}

static bool stop_now(void *context) {
    return context == NULL;
}

TEST(a_stopped_call_gives_a_valid_mapping) {
    planted pair;
    plant(&pair, 0.5, false);
    bjx_match_problem problem = {&pair.a, &pair.b, 1, .known = (int64_t[]){5, 9}};
    bjx_match_result result = {.mapping = (int64_t[NODES]){0}};
    bjx_verdict verdict;
    assert_int_equal(
        bjx_match(&problem, &(bjx_match_options){.control.should_stop = stop_now}, NULL, &result),
        BJX_OK);
    assert_int_equal(result.status, BJX_STOPPED);
    assert_int_equal(bjx_verify_match(&problem,
                                      &(bjx_match_claim){NODES, .mapping = result.mapping}, NULL,
                                      &verdict),
                     BJX_OK);
    assert_true(verdict.accepted && verdict.total.value == (double)result.common_edges);
    uproot(&pair);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_method_recovers_a_copy_without_polishing),
        cmocka_unit_test(a_move_gains_what_it_says),
        cmocka_unit_test(two_half_right_placements_make_a_right_one),
        cmocka_unit_test(a_stopped_call_gives_a_valid_mapping),
    };
    return RUN_TESTS(tests);
}
