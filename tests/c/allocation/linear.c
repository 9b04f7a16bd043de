#include "base/status.h"
#include "bijex/plot.h"
#include "bijex/soft.h"
#include "failing.h"
#include "support/answer.h"

enum {
    MOST_SIDE = 150
};

typedef bjx_error (*solver)(const problem *p, bjx_assignment *answer);

/* The first problem falls into classes, if it is large enough. */
static recipe recipe_of(uint64_t seed, size_t most) {
    return seed == 0 ? (recipe){.rows = most, .cols = most, .pattern = LINE}
                     : random_recipe(seed, most / 2, most);
}

/* Each failure must be reported or overcome. */
static void fail_each_allocation(solver call, size_t most) {
    size_t reported = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        problem p = make_problem(recipe_of(seed, most));
        bjx_assignment answer = make_answer(p.matrix.rows, p.matrix.cols);
        bool has_failed = true;
        for (long spared = 0; has_failed; spared++) {
            fail_after(spared);
            bjx_error error = call(&p, &answer);
            has_failed = stop_failing();
            if (error == BJX_OK) {
                check_answer(&p, &answer);
                continue;
            }
            REQUIRE(&p, has_failed && error == BJX_OUT_OF_MEMORY);
            assert_says(&answer.fault, "out of memory");
            reported++;
        }
        free_answer(&answer);
        free_problem(&p);
    }
    assert_true(reported > 0);
}

static bjx_error assign_and_verify(const problem *p, bjx_assignment *answer) {
    bjx_error error = bjx_assign(&p->matrix, &p->options, NULL, answer);
    if (error != BJX_OK)
        return error;
    bjx_assignment_claim claim = claim_of(answer);
    bjx_verdict verdict;
    error = bjx_verify_assignment(&p->matrix, &p->options, &claim, NULL, &verdict);
    answer->fault = verdict.fault;
    return error;
}

TEST(assign_and_verify_survive) {
    fail_each_allocation(assign_and_verify, 300);
}

static bjx_error assign_batch(const problem *p, bjx_assignment *answer) {
    size_t failed = 0;
    return bjx_assign_batch(&p->matrix, 1, &p->options, answer, &failed);
}

TEST(a_batch_survives) {
    fail_each_allocation(assign_batch, 150);
}

static bjx_error assign_by_hungarian(const problem *p, bjx_assignment *answer) {
    bjx_assign_options options = p->options;
    options.method = BJX_METHOD_HUNGARIAN;
    return bjx_assign(&p->matrix, &options, NULL, answer);
}

TEST(the_hungarian_method_survives) {
    fail_each_allocation(assign_by_hungarian, 80);
}

static bjx_error assign_by_network(const void *cost) {
    const bjx_matrix *matrix = cost;
    bjx_assignment answer = {.rows = (int64_t[MOST_SIDE]){0}, .cols = (int64_t[MOST_SIDE]){0}};
    BJX_TRY(bjx_assign(matrix, &(bjx_assign_options){.method = BJX_METHOD_RESNET}, NULL, &answer));
    assert_int_equal(answer.pair_count, matrix->rows);
    return discard(bjx_plot_assignment(matrix, &answer, ""));
}

static bjx_error draw_network(const void *cost) {
    bjx_error error = BJX_OK;
    bjx_fault fault;
    for (bjx_network_figure k = 0; k <= BJX_FIGURE_TEMPLATES && error == BJX_OK; k++)
        free(bjx_plot_network(cost, &(bjx_assign_options){0}, k, "", &error, &fault));
    return error;
}

static bjx_error soften_and_differentiate(const void *cost) {
    const bjx_matrix *matrix = cost;
    bjx_soft_options options = {.smoothing = 2};
    bjx_soft_assignment soft = {.weights = (double[MOST_SIDE]){0}};
    BJX_TRY(bjx_soft_assign(matrix, &options, NULL, &soft));
    return bjx_soft_assign_vjp(&soft, matrix->rows, matrix->cols, (double[MOST_SIDE]){1, 2, 3},
                               &options, NULL, (double[MOST_SIDE]){0});
}

static void survive_on(job run, size_t rows, size_t cols) {
    problem p = make_problem(
        (recipe){.rows = rows, .cols = cols, .dtype = BJX_INT32, .pattern = FEW_VALUES});
    survive(run, &p.matrix);
    free_problem(&p);
}

TEST(the_network_survives) {
    survive_on(assign_by_network, MOST_SIDE, MOST_SIDE);
    survive_on(draw_network, 3, 3);
    survive_on(soften_and_differentiate, 5, 6);
}

static bjx_error assign_points(const void *points) {
    bjx_assignment answer = {.rows = (int64_t[MOST_SIDE]){0}, .cols = (int64_t[MOST_SIDE]){0}};
    BJX_TRY(bjx_assign_points(points, points, BJX_EUCLIDEAN, NULL, NULL, &answer));
    return discard(bjx_plot_points(points, points, &answer, ""));
}

TEST(points_survive) {
    survive_on(assign_points, MOST_SIDE, 3);
}

static bool keep_going(__attribute__((unused)) void *context,
                       __attribute__((unused)) const bjx_assignment *answer) {
    return true;
}

static bjx_error assign_k_best(const problem *p, bjx_assignment *answer) {
    return bjx_assign_k_best(&p->matrix, 6, &p->options, NULL, answer, keep_going, NULL);
}

TEST(the_k_best_survive) {
    fail_each_allocation(assign_k_best, 16);
}

static const bjx_plan_options *all_required(void) {
    static bool required[MOST_SIDE];
    static const bjx_plan_options options = {.required = required};
    memset(required, true, sizeof required);
    return &options;
}

/* Plans, adds a task, and plans again. */
static bjx_error follow_a_plan(const void *cost) {
    const bjx_matrix *matrix = cost;
    bjx_planner *planner = NULL;
    bjx_plan_result plan = {0};
    bjx_error error = bjx_planner_create(matrix, all_required(), &planner, &plan.fault);
    for (int round = 0; round < 3 && error == BJX_OK; round++) {
        error = bjx_planner_solve(planner, NULL, &plan);
        assert_true(error != BJX_OK || plan.pair_count == matrix->cols);
        bjx_plan_result_free(&plan);
        if (error == BJX_OK)
            error = bjx_planner_set_task(planner, (int64_t)matrix->rows + round, BJX_DEFAULT_TASK,
                                         &(bjx_sensor_cost){0, {.value = 7}}, 1, &plan.fault);
    }
    bjx_planner_destroy(planner);
    return error;
}

static bjx_error plan_verify_and_draw(const void *cost) {
    const bjx_matrix *matrix = cost;
    bjx_plan_result plan;
    BJX_TRY(bjx_plan(matrix, NULL, NULL, &plan));
    bjx_assignment_claim claim = {plan.pair_count, plan.rows, .cols = plan.cols};
    bjx_verdict verdict;
    bjx_error error = bjx_verify_plan(matrix, NULL, &claim, NULL, &verdict);
    if (error == BJX_OK)
        error = discard(bjx_plot_plan(matrix->cols, NULL, &plan, ""));
    bjx_plan_result_free(&plan);
    return error;
}

/* Each task can use three sensors, which take several tasks. */
static bjx_error plan_sparsely(const void *cost) {
    const bjx_matrix *matrix = cost;
    static uint8_t forbidden[MOST_SIDE * MOST_SIDE];
    static int64_t capacity[MOST_SIDE];
    for (size_t cell = 0; cell < matrix->rows * matrix->cols; cell++) {
        forbidden[cell] = (cell + cell / matrix->cols) % matrix->cols >= 3;
        capacity[cell % matrix->cols] = 4;
    }
    bjx_matrix masked = *matrix;
    masked.forbidden = forbidden;
    bjx_plan_result plan;
    BJX_TRY(bjx_plan(&masked, &(bjx_plan_options){.capacity = capacity}, NULL, &plan));
    assert_int_equal(plan.pair_count, 4 * matrix->cols);
    bjx_plan_result_free(&plan);
    return BJX_OK;
}

TEST(plans_survive) {
    survive_on(plan_sparsely, 90, 20);
    survive_on(follow_a_plan, 40, 4);
    survive_on(follow_a_plan, 40, 36);
    survive_on(plan_verify_and_draw, 40, 36);
}

int test_linear(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(assign_and_verify_survive),
        cmocka_unit_test(a_batch_survives),
        cmocka_unit_test(the_hungarian_method_survives),
        cmocka_unit_test(the_network_survives),
        cmocka_unit_test(points_survive),
        cmocka_unit_test(the_k_best_survive),
        cmocka_unit_test(plans_survive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
