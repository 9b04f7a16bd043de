/* Fails each allocation of a call in turn. The linker sends the library's allocations here. */
#include "bijex/formats.h"
#include "bijex/plan.h"
#include "bijex/qap.h"
#include "bijex/tsp.h"
#include "support/answer.h"
#include "support/files.h"
#include "support/harness.h"

#include <stdatomic.h>

/* How many allocations succeed before one fails; negative when none is to. */
static atomic_long countdown = -1;

static bool should_fail(void) {
    return atomic_fetch_sub(&countdown, 1) == 0;
}

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
void *failing_malloc(size_t size) __asm__("__wrap_malloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *failing_realloc(void *memory, size_t size) __asm__("__wrap_realloc");

void *failing_malloc(size_t size) {
    return should_fail() ? NULL : real_malloc(size);
}

void *failing_calloc(size_t count, size_t size) {
    return should_fail() ? NULL : real_calloc(count, size);
}

void *failing_realloc(void *memory, size_t size) {
    return should_fail() ? NULL : real_realloc(memory, size);
}

typedef bjx_error (*solver)(const problem *p, bjx_assignment *answer);

/* Each failure must be reported or overcome, and LeakSanitizer sees what it leaves behind. */
static void fail_each_allocation(solver call, size_t most) {
    size_t reported = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        problem p = make_problem(random_recipe(seed, most / 2, most));
        bjx_assignment answer = make_answer(p.matrix.rows, p.matrix.cols);
        bool has_failed = true;
        for (long spared = 0; has_failed; spared++) {
            countdown = spared;
            bjx_error error = call(&p, &answer);
            has_failed = atomic_exchange(&countdown, -1) < 0;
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

TEST(the_network_survives) {
    problem p =
        make_problem((recipe){.rows = 150, .cols = 150, .dtype = BJX_INT32, .pattern = FEW_VALUES});
    bjx_assignment exact = solve(&p, NULL);
    bjx_assignment answer = make_answer(p.matrix.rows, p.matrix.cols);
    p.options.method = BJX_METHOD_RESNET;
    bool has_failed = true;
    for (long spared = 0; has_failed; spared++) {
        countdown = spared;
        bjx_error error = bjx_assign(&p.matrix, &p.options, NULL, &answer);
        has_failed = atomic_exchange(&countdown, -1) < 0;
        assert_int_equal(error, has_failed ? BJX_OUT_OF_MEMORY : BJX_OK);
    }
    assert_int_equal(answer.total.low, exact.total.low);
    free_answer(&exact);
    free_answer(&answer);
    free_problem(&p);
}

static bool keep_going(__attribute__((unused)) void *context,
                       __attribute__((unused)) const bjx_assignment *answer) {
    return true;
}

static bjx_error assign_k_best(const problem *p, bjx_assignment *answer) {
    return bjx_assign_k_best(&p->matrix, 60, &p->options, NULL, answer, keep_going, NULL);
}

TEST(the_k_best_survive) {
    fail_each_allocation(assign_k_best, 30);
}

/* Plans, adds a task, and plans again. */
static bjx_error follow_a_plan(const bjx_matrix *cost, const bjx_plan_options *options,
                               bjx_plan_result *plan) {
    bjx_planner *planner = NULL;
    bjx_error error = bjx_planner_create(cost, options, &planner, &plan->fault);
    for (int round = 0; round < 3 && error == BJX_OK; round++) {
        bjx_plan_result_free(plan);
        error = bjx_planner_solve(planner, NULL, plan);
        if (error == BJX_OK)
            error = bjx_planner_set_task(planner, (int64_t)cost->rows + round, BJX_DEFAULT_TASK,
                                         &(bjx_sensor_cost){0, {.value = 7}}, 1, &plan->fault);
    }
    bjx_planner_destroy(planner);
    return error;
}

TEST(a_planner_survives) {
    enum {
        ROWS = 40,
        MOST_COLS = 36
    };
    double costs[ROWS * MOST_COLS];
    bool required[ROWS];
    for (size_t k = 0; k < COUNT(costs); k++) {
        costs[k] = (double)(k * k % 101);
        required[k % ROWS] = true;
    }
    for (size_t cols = 4; cols <= MOST_COLS; cols += MOST_COLS - 4) {
        bjx_matrix cost = {.values = costs, .rows = ROWS, .cols = cols};
        bool has_failed = true;
        for (long spared = 0; has_failed; spared++) {
            bjx_plan_result plan = {0};
            countdown = spared;
            bjx_error error =
                follow_a_plan(&cost, &(bjx_plan_options){.required = required}, &plan);
            has_failed = atomic_exchange(&countdown, -1) < 0;
            assert_int_equal(error, has_failed ? BJX_OUT_OF_MEMORY : BJX_OK);
            assert_true(has_failed || plan.pair_count == cols);
            bjx_plan_result_free(&plan);
        }
    }
}

TEST(the_readers_survive) {
    for (size_t k = 0; k < SAMPLE_FILE_COUNT; k++) {
        sample_file sample = sample_file_at(k);
        bool has_failed = true;
        for (long spared = 0; has_failed; spared++) {
            bjx_matrix_file file;
            bjx_fault fault;
            countdown = spared;
            bjx_error error = bjx_read_matrix(sample.bytes, sample.size, NULL, &file, &fault);
            has_failed = atomic_exchange(&countdown, -1) < 0;
            assert_int_equal(error, has_failed ? BJX_OUT_OF_MEMORY : BJX_OK);
            bjx_matrix_file_free(&file);
        }
    }
}

#ifndef BJX_LINEAR_ONLY
TEST(quadratic_assignment_survives) {
    enum {
        N = 70
    };
    static int32_t values[N * N];
    for (int32_t k = 0; k < N * N; k++)
        values[k] = k * k % 97;
    bjx_qap_problem given = {.flow = {values, BJX_INT32, 3, .cols = 3},
                             .distance = {values, BJX_INT32, N, .cols = N},
                             .fixed_count = 1,
                             .fixed = (int64_t[]){0, 5}};
    for (bjx_qap_method method = BJX_QAP_AUTO; bjx_qap_method_name(method); method++) {
        bjx_qap_options options = {.method = method, .control = {.time_limit = 0.02, .threads = 1}};
        bool has_failed = true;
        for (long spared = 0; has_failed; spared++) {
            bjx_qap_result result = {.permutation = (int64_t[3]){0}};
            countdown = spared;
            bjx_error error = bjx_qap(&given, &options, NULL, &result);
            has_failed = atomic_exchange(&countdown, -1) < 0;
            assert_int_equal(error, has_failed ? BJX_OUT_OF_MEMORY : BJX_OK);
        }
    }
}

TEST(the_travelling_salesman_survives) {
    enum {
        N = 120
    };
    static int32_t values[N * N];
    for (int32_t k = 0; k < N * N; k++)
        values[k] = k * k % 9973;
    const bjx_tsp_problem problems[] = {
        {BJX_TSP_EUCLIDEAN, .data = {values, BJX_INT32, N, .cols = 2}},
        {BJX_TSP_EUCLIDEAN, .data = {values, BJX_INT32, N * 8, .cols = 2}},
        {BJX_TSP_EUCLIDEAN, .data = {values, BJX_INT32, 9, .cols = 2}},
        {BJX_TSP_MATRIX, .data = {values, BJX_INT32, N / 2, .cols = N / 2}},
    };
    for (size_t k = 0; k < COUNT(problems); k++) {
        bjx_tsp_options options = {.method = k == 1 ? BJX_TSP_CHRISTOFIDES : BJX_TSP_AUTO};
        bool has_failed = true;
        for (long spared = 0; has_failed; spared++) {
            bjx_tsp_result result = {.tour = (int64_t[N * 8]){0}};
            countdown = spared;
            bjx_error error = bjx_tsp(&problems[k], &options, NULL, &result);
            has_failed = atomic_exchange(&countdown, -1) < 0;
            assert_int_equal(error, has_failed ? BJX_OUT_OF_MEMORY : BJX_OK);
        }
    }
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(assign_and_verify_survive),
        cmocka_unit_test(a_batch_survives),
        cmocka_unit_test(the_hungarian_method_survives),
        cmocka_unit_test(the_network_survives),
        cmocka_unit_test(the_k_best_survive),
        cmocka_unit_test(a_planner_survives),
        cmocka_unit_test(the_readers_survive),
#ifndef BJX_LINEAR_ONLY
        cmocka_unit_test(quadratic_assignment_survives),
        cmocka_unit_test(the_travelling_salesman_survives),
#endif
    };
    return RUN_TESTS(tests);
}
