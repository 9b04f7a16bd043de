/* What only C can reach of planning. tests/python/test_plan.py checks the optima. */
#include "base/random.h"
#include "bijex/plan.h"
#include "support/harness.h"

#include <math.h>

enum {
    MOST_ROWS = 900,
    MOST_COLS = 90
};

/* The same problem as a planner holds, in arrays that bjx_plan takes. */
typedef struct mirror {
    double costs[MOST_ROWS * MOST_COLS];
    int64_t capacity[MOST_COLS], demand[MOST_ROWS];
    double skip_cost[MOST_ROWS];
    bool required[MOST_ROWS];
    bjx_matrix matrix;
    bjx_plan_options options;
    bjx_random random;
    uint32_t most_capacity, most_demand;
} mirror;

static uint32_t below(mirror *problem, size_t bound) {
    return bjx_random_below(&problem->random, (uint32_t)bound);
}

/* Wide enough apart that the best plan is the only one with its total. */
static double random_cost(mirror *problem) {
    return below(problem, 4) == 0 ? NAN : (1 << 20) + (double)below(problem, 1 << 30);
}

static void draw_task(mirror *problem, size_t row) {
    for (size_t col = 0; col < problem->matrix.cols; col++)
        problem->costs[row * problem->matrix.cols + col] = random_cost(problem);
    problem->demand[row] = below(problem, problem->most_demand + 1);
    problem->skip_cost[row] = below(problem, 2) ? INFINITY : 1 << 28;
    problem->required[row] = below(problem, 8) == 0;
}

static mirror *make_mirror(size_t rows, size_t cols, uint32_t most_capacity, uint32_t most_demand) {
    mirror *problem = allocate(1, sizeof *problem);
    problem->random.state = rows + most_capacity;
    problem->most_capacity = most_capacity;
    problem->most_demand = most_demand;
    problem->matrix = (bjx_matrix){.values = problem->costs, .rows = rows, .cols = cols};
    problem->options = (bjx_plan_options){.capacity = problem->capacity,
                                          .demand = problem->demand,
                                          .skip_cost = problem->skip_cost,
                                          .required = problem->required};
    for (size_t row = 0; row < rows; row++)
        draw_task(problem, row);
    for (size_t col = 0; col < cols; col++)
        problem->capacity[col] = below(problem, most_capacity + 1);
    return problem;
}

static void edit_both(mirror *problem, bjx_planner *planner) {
    size_t cols = problem->matrix.cols;
    bjx_fault fault;
    if (below(problem, 2)) {
        int64_t col = below(problem, cols);
        problem->capacity[col] =
            (int64_t)below(problem, problem->most_capacity + 1) * (below(problem, 4) > 0);
        bjx_sensor sensor = {problem->capacity[col], true};
        assert_int_equal(bjx_planner_set_sensor(planner, col, sensor, &fault), BJX_OK);
        return;
    }
    size_t row = below(problem, 4) ? below(problem, problem->matrix.rows) : problem->matrix.rows++;
    draw_task(problem, row);
    bjx_sensor_cost costs[MOST_COLS];
    for (size_t col = 0; col < cols; col++)
        costs[col] = (bjx_sensor_cost){(int64_t)col, {.value = problem->costs[row * cols + col]}};
    bjx_task task = {problem->demand[row], -1, problem->skip_cost[row], problem->required[row],
                     false};
    assert_int_equal(bjx_planner_set_task(planner, (int64_t)row, task, costs, cols, &fault),
                     BJX_OK);
}

static void follow_edits(mirror *problem) {
    bjx_planner *planner = NULL;
    bjx_fault fault;
    assert_int_equal(bjx_planner_create(&problem->matrix, &problem->options, &planner, &fault),
                     BJX_OK);
    for (int round = 0; round < 60; round++) {
        for (uint32_t edits = below(problem, 5); edits > 0; edits--)
            edit_both(problem, planner);
        bjx_plan_result warm;
        bjx_plan_result cold;
        if (round % 20 == 10) {
            assert_int_equal(bjx_planner_solve(planner, &(bjx_control){.time_limit = 1e-9}, &warm),
                             BJX_OK);
            bjx_plan_result_free(&warm);
        }
        assert_int_equal(bjx_planner_solve(planner, NULL, &warm), BJX_OK);
        assert_int_equal(bjx_plan(&problem->matrix, &problem->options, NULL, &cold), BJX_OK);
        assert_int_equal(warm.status, cold.status);
        assert_int_equal(warm.pair_count, cold.pair_count);
        assert_true(warm.total.value == cold.total.value);
        bjx_plan_result_free(&warm);
        bjx_plan_result_free(&cold);
    }
    bjx_planner_destroy(planner);
    free(problem);
}

TEST(a_planner_agrees_with_planning_afresh) {
    follow_edits(make_mirror(700, 3, 600, 3));
    follow_edits(make_mirror(700, 12, 60, 3));
    follow_edits(make_mirror(80, 80, 1, 1));
    follow_edits(make_mirror(200, 80, 1, 1));
    follow_edits(make_mirror(80, 80, 4, 4));
}

TEST(a_refused_edit_changes_nothing) {
    const int64_t costs[] = {INT64_MAX, INT64_MAX - 1, 1, 1};
    bjx_matrix matrix = {.values = costs, .dtype = BJX_INT64, .rows = 2, .cols = 2};
    bjx_planner *planner = NULL;
    bjx_fault fault;
    assert_int_equal(bjx_planner_create(&matrix, NULL, &planner, &fault), BJX_OK);
    const bjx_sensor_cost edits[] = {{0, {.value = 0.5}}, {1, {.value = -INFINITY}}};
    assert_int_equal(bjx_planner_set_task(planner, 0, BJX_DEFAULT_TASK, edits, 2, &fault),
                     BJX_INVALID_INPUT);
    assert_says(&fault, "task 0 on sensor 1 costs -inf");
    assert_int_equal(bjx_planner_set_task(planner, 3, BJX_DEFAULT_TASK, NULL, 0, &fault),
                     BJX_INVALID_INPUT);
    assert_int_equal(bjx_planner_set_sensor(planner, 2, (bjx_sensor){1, true}, &fault),
                     BJX_INVALID_INPUT);
    bjx_plan_result plan;
    assert_int_equal(bjx_planner_solve(planner, NULL, &plan), BJX_OK);
    assert_true(plan.total.is_integer && plan.total.low == INT64_MAX);
    bjx_plan_result_free(&plan);
    bjx_planner_destroy(planner);
}

/* Each loss of a sensor moves the prices by a dear skip, until the planner has to start afresh. */
TEST(a_planner_outlasts_the_drift_of_its_prices) {
    const double costs[] = {1, 2, 5, 3};
    bjx_planner *planner = NULL;
    bjx_fault fault;
    assert_int_equal(bjx_planner_create(&(bjx_matrix){.values = costs, .rows = 2, .cols = 2}, NULL,
                                        &planner, &fault),
                     BJX_OK);
    for (int round = 0; round < 10000; round++) {
        bjx_plan_result plan;
        assert_int_equal(bjx_planner_set_sensor(planner, 0, (bjx_sensor){round % 3, true}, &fault),
                         BJX_OK);
        assert_int_equal(bjx_planner_solve(planner, NULL, &plan), BJX_OK);
        assert_true(plan.total.value == (round % 3 ? 4 : 2));
        bjx_plan_result_free(&plan);
    }
    bjx_planner_destroy(planner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_planner_agrees_with_planning_afresh),
        cmocka_unit_test(a_refused_edit_changes_nothing),
        cmocka_unit_test(a_planner_outlasts_the_drift_of_its_prices),
    };
    return RUN_TESTS(tests);
}
