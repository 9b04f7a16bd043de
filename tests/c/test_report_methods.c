/* The Hungarian method, the residual network and the soft assignment, on every kind of input. */
#include "bijex/soft.h"
#include "support/answer.h"
#include "support/harness.h"

#include <math.h>

TEST(the_hungarian_method_is_exact) {
    for (uint64_t seed = 0; seed < 600; seed++) {
        problem p = make_problem(random_recipe(seed, 1, seed % 10 ? 6 : 50));
        p.options.method = BJX_METHOD_HUNGARIAN;
        bjx_assignment answer = solve(&p, NULL);
        check_answer(&p, &answer);
        free_answer(&answer);
        free_problem(&p);
    }
}

static double objective(const problem *p, const bjx_assignment *answer) {
    double limit = p->options.has_cost_limit ? p->options.cost_limit : 0;
    return answer->total.value - limit * (double)answer->pair_count;
}

TEST(the_network_agrees_with_the_exact_solver) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        recipe r = random_recipe(seed, 1, 24);
        r.pattern %= STAND_INS; /* the patterns from there on are past what it can certify */
        r.forbidden_share = r.has_limit ? r.forbidden_share : 0;
        problem p = make_problem(r);
        bjx_assignment exact = solve(&p, NULL);
        p.options.method = BJX_METHOD_RESNET;
        bjx_assignment answer = solve(&p, NULL);
        check_matching(&p, &answer);
        REQUIRE(&p, answer.status == BJX_OPTIMAL);
        REQUIRE(&p, fabs(objective(&p, &answer) - objective(&p, &exact)) <=
                        1e-9 * (1 + fabs(exact.total.value)));
        free_answer(&exact);
        free_answer(&answer);
        free_problem(&p);
    }
}

enum {
    ROWS = 3,
    COLS = 5,
    CELLS = ROWS * COLS
};

static double soft_loss(const double *costs, const double *upstream, bjx_soft_assignment *result) {
    bjx_matrix matrix = {.values = costs, .rows = ROWS, .cols = COLS};
    assert_int_equal(bjx_soft_assign(&matrix, &(bjx_soft_options){.smoothing = 1}, NULL, result),
                     BJX_OK);
    assert_int_equal(result->status, BJX_OPTIMAL);
    double loss = 0;
    for (int k = 0; k < CELLS; k++)
        loss += result->weights[k] * upstream[k];
    return loss;
}

TEST(the_soft_gradient_matches_finite_differences) {
    double costs[CELLS], upstream[CELLS], weights[CELLS], gradient[CELLS];
    bjx_random random = {1};
    for (int k = 0; k < CELLS; k++) {
        costs[k] = bjx_random_unit(&random);
        upstream[k] = bjx_random_unit(&random);
    }
    bjx_soft_assignment result = {.weights = weights};
    double loss = soft_loss(costs, upstream, &result);
    assert_int_equal(bjx_soft_assign_vjp(&result, ROWS, COLS, upstream,
                                         &(bjx_soft_options){.smoothing = 1}, NULL, gradient),
                     BJX_OK);
    for (int k = 0; k < CELLS; k++) {
        costs[k] += 1e-5;
        assert_true(fabs((soft_loss(costs, upstream, &result) - loss) / 1e-5 - gradient[k]) < 1e-4);
        costs[k] -= 1e-5;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hungarian_method_is_exact),
        cmocka_unit_test(the_network_agrees_with_the_exact_solver),
        cmocka_unit_test(the_soft_gradient_matches_finite_differences),
    };
    return RUN_TESTS(tests);
}
