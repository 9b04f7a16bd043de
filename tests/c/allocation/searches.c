#include "base/status.h"
#include "bijex/graph_files.h"
#include "bijex/qap.h"
#include "bijex/tsp_files.h"
#include "failing.h"

enum {
    MOST_SIDE = 120,
    MOST_CITIES = 960,
};

static bjx_matrix scattered(size_t rows, size_t cols) {
    static int32_t values[MOST_SIDE * MOST_SIDE];
    for (int32_t k = 0; k < MOST_SIDE * MOST_SIDE; k++)
        values[k] = k * k % 9973;
    return (bjx_matrix){values, BJX_INT32, rows, .cols = cols};
}

typedef struct placing {
    bjx_qap_problem problem;
    bjx_qap_options options;
} placing;

static bjx_error place_and_verify(const void *argument) {
    const placing *given = argument;
    bjx_qap_result result = {.permutation = (int64_t[MOST_SIDE]){0}};
    BJX_TRY(bjx_qap(&given->problem, &given->options, NULL, &result));
    bjx_qap_claim claim = {given->problem.flow.rows, result.permutation, &result.total};
    bjx_verdict verdict;
    BJX_TRY(bjx_verify_qap(&given->problem, &claim, NULL, &verdict));
    assert_true(verdict.accepted);
    return BJX_OK;
}

TEST(quadratic_assignment) {
    placing small = {{scattered(3, 3), scattered(6, 6), .fixed_count = 1, (int64_t[]){0, 5}},
                     {.control.threads = 1}};
    for (; bjx_qap_method_name(small.options.method); small.options.method++)
        survive(place_and_verify, &small);
    survive(place_and_verify, &(placing){{scattered(70, 70), .distance = scattered(70, 70)},
                                         {.control = {.time_limit = 0.01, .threads = 1}}});
}

typedef struct touring {
    bjx_tsp_problem problem;
    bjx_tsp_options options;
} touring;

static bjx_error tour_verify_and_draw(const void *argument) {
    const touring *given = argument;
    bjx_tsp_result result = {.tour = (int64_t[MOST_CITIES]){0}};
    BJX_TRY(bjx_tsp(&given->problem, &given->options, NULL, &result));
    bjx_tour_claim claim = {result.tour, result.city_count, &result.total};
    bjx_verdict verdict;
    BJX_TRY(bjx_verify_tour(&given->problem, &claim, NULL, &verdict));
    assert_true(verdict.accepted);
    return discard(bjx_plot_tour(&given->problem, &result, NULL, NULL, ""));
}

TEST(the_travelling_salesman) {
    const touring cases[] = {
        {.problem = {BJX_TSP_EUCLIDEAN, .data = scattered(9, 2)}},
        {.problem = {BJX_TSP_EUCLIDEAN, .data = scattered(40, 2), .is_path = true, .end = 7}},
        {.problem = {BJX_TSP_MATRIX, .data = scattered(20, 20)}},
        {{BJX_TSP_EUCLIDEAN, .data = scattered(MOST_CITIES, 2)}, {.method = BJX_TSP_CHRISTOFIDES}},
    };
    for (size_t k = 0; k < COUNT(cases); k++)
        survive(tour_verify_and_draw, &cases[k]);
}

static bjx_error generate_pair(const void *recipe) {
    bjx_graph a;
    bjx_graph b;
    bjx_fault fault;
    BJX_TRY(bjx_generate_graph(recipe, 1, &a, &fault));
    bjx_error error = bjx_noisy_copy(&a, 0.1, 2, &b, (int64_t[MOST_SIDE]){0}, &fault);
    if (error == BJX_OK)
        bjx_graph_free(&b);
    bjx_graph_free(&a);
    return error;
}

TEST(random_graphs) {
    bjx_graph_recipe recipe = {.node_count = MOST_SIDE, .degree = 4};
    for (; bjx_graph_model_name(recipe.model); recipe.model++)
        survive(generate_pair, &recipe);
}

typedef struct matching {
    bjx_match_problem problem;
    bjx_match_options options;
} matching;

static bjx_error match_verify_and_draw(const void *argument) {
    const matching *given = argument;
    bjx_match_result result = {.mapping = (int64_t[MOST_SIDE]){0},
                               .confidence = (double[MOST_SIDE]){0}};
    BJX_TRY(bjx_match(&given->problem, &given->options, NULL, &result));
    bjx_match_claim claim = {given->problem.a->node_count, .mapping = result.mapping};
    bjx_verdict verdict;
    BJX_TRY(bjx_verify_match(&given->problem, &claim, NULL, &verdict));
    assert_true(verdict.accepted);
    return discard(bjx_plot_match(&given->problem, &result, NULL, ""));
}

static void survive_matching(size_t nodes, double noise, bjx_match_options options) {
    bjx_graph a;
    bjx_graph b;
    bjx_fault fault;
    bjx_graph_recipe recipe = {.node_count = nodes, .degree = 3};
    assert_int_equal(bjx_generate_graph(&recipe, 1, &a, &fault), BJX_OK);
    assert_int_equal(bjx_noisy_copy(&a, noise, 2, &b, (int64_t[MOST_SIDE]){0}, &fault), BJX_OK);
    survive(match_verify_and_draw, &(matching){{&a, .b = &b}, options});
    bjx_graph_free(&a);
    bjx_graph_free(&b);
}

TEST(graph_matching) {
    for (bjx_match_method method = BJX_MATCH_AUTO; bjx_match_method_name(method); method++)
        survive_matching(6, 0.3, (bjx_match_options){.method = method, .polish = true});
    survive_matching(50, 0.02, (bjx_match_options){0});
}

int test_searches(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quadratic_assignment),
        cmocka_unit_test(the_travelling_salesman),
        cmocka_unit_test(random_graphs),
        cmocka_unit_test(graph_matching),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
