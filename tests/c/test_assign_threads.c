/* Batches, threads and fork. Programs whose names end in _threads also run under TSan. */
#include "support/answer.h"
#include "support/harness.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BATCH_SIZE = 48,
    CALLERS = 8
};

typedef struct batch {
    problem problems[BATCH_SIZE];
    bjx_matrix costs[BATCH_SIZE];
    bjx_assignment answers[BATCH_SIZE];
    bjx_error error;
    size_t failed;
} batch;

static batch *make_batch(size_t most) {
    batch *b = allocate(1, sizeof *b);
    for (size_t k = 0; k < BATCH_SIZE; k++) {
        recipe r = random_recipe(k, 0, most);
        r.maximize = r.has_limit = false;
        b->problems[k] = make_problem(r);
        b->costs[k] = b->problems[k].matrix;
        b->answers[k] = make_answer(r.rows, r.cols);
    }
    return b;
}

static void free_batch(batch *b) {
    for (size_t k = 0; k < BATCH_SIZE; k++) {
        free_answer(&b->answers[k]);
        free_problem(&b->problems[k]);
    }
    free(b);
}

static void *solve_batch(void *context) {
    batch *b = context;
    const bjx_assign_options options = {.control = {.threads = 3}};
    b->error = bjx_assign_batch(b->costs, BATCH_SIZE, &options, b->answers, &b->failed);
    return NULL;
}

static void check_batch(const batch *b) {
    assert_int_equal(b->error, BJX_OK);
    for (size_t k = 0; k < BATCH_SIZE; k++)
        check_answer(&b->problems[k], &b->answers[k]);
}

TEST(a_batch_gives_the_answers_of_single_calls) {
    batch *b = make_batch(160);
    solve_batch(b);
    check_batch(b);
    for (size_t k = 0; k < BATCH_SIZE; k++) {
        bjx_assignment single = solve(&b->problems[k], NULL);
        REQUIRE(&b->problems[k], have_same_pairs(&single, &b->answers[k]));
        free_answer(&single);
    }
    const bjx_assign_options again = {.warm_start = b->answers};
    b->error = bjx_assign_batch(b->costs, BATCH_SIZE, &again, b->answers, &b->failed);
    check_batch(b);
    free_batch(b);
}

TEST(a_batch_names_its_first_bad_problem) {
    batch *b = make_batch(160);
    const double unknown = NAN;
    b->costs[17] = b->costs[30] = (bjx_matrix){.values = &unknown, .rows = 1, .cols = 1};
    solve_batch(b);
    assert_int_equal(b->error, BJX_INVALID_INPUT);
    assert_int_equal(b->failed, 17);
    assert_says(&b->answers[17].fault, "NaN");
    free_batch(b);
}

TEST(the_pairs_do_not_depend_on_the_thread_count) {
    const cost_pattern patterns[] = {UNIFORM, PLANE};
    for (size_t k = 0; k < COUNT(patterns); k++) {
        problem p = make_problem(
            (recipe){.rows = 1200, .cols = 1200, .dtype = BJX_INT32, .pattern = patterns[k]});
        p.options.control.threads = 1;
        bjx_assignment alone = solve(&p, NULL);
        p.options.control.threads = 4;
        bjx_assignment together = solve(&p, NULL);
        check_answer(&p, &together);
        REQUIRE(&p, have_same_pairs(&alone, &together));
        free_answer(&alone);
        free_answer(&together);
        free_problem(&p);
    }
}

TEST(many_threads_may_call_at_once) {
    batch *batches[CALLERS];
    pthread_t callers[CALLERS];
    for (size_t k = 0; k < CALLERS; k++)
        batches[k] = make_batch(30 + k);
    for (size_t k = 0; k < CALLERS; k++)
        assert_int_equal(pthread_create(&callers[k], NULL, solve_batch, batches[k]), 0);
    for (size_t k = 0; k < CALLERS; k++)
        assert_int_equal(pthread_join(callers[k], NULL), 0);
    for (size_t k = 0; k < CALLERS; k++) {
        check_batch(batches[k]);
        free_batch(batches[k]);
    }
}

TEST(a_forked_child_can_use_threads) {
    batch *in_parent = make_batch(160);
    batch *in_child = make_batch(160);
    solve_batch(in_parent);
    pid_t child = fork();
    if (child == 0) {
        solve_batch(in_child);
        bool agree = in_child->error == BJX_OK;
        for (size_t k = 0; k < BATCH_SIZE; k++)
            agree = agree && have_same_pairs(&in_parent->answers[k], &in_child->answers[k]);
        _exit(agree ? 0 : 1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    free_batch(in_parent);
    free_batch(in_child);
}

/* A thread that let the signal through would end the program. */
TEST(sleeping_threads_leave_signals_to_the_program) {
    batch *b = make_batch(160);
    solve_batch(b);
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    assert_int_equal(pthread_sigmask(SIG_BLOCK, &wanted, NULL), 0);
    assert_int_equal(kill(getpid(), SIGUSR1), 0);
    int caught = 0;
    assert_int_equal(sigwait(&wanted, &caught), 0);
    assert_int_equal(caught, SIGUSR1);
    free_batch(b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_gives_the_answers_of_single_calls),
        cmocka_unit_test(a_batch_names_its_first_bad_problem),
        cmocka_unit_test(the_pairs_do_not_depend_on_the_thread_count),
        cmocka_unit_test(many_threads_may_call_at_once),
        cmocka_unit_test(a_forked_child_can_use_threads),
        cmocka_unit_test(sleeping_threads_leave_signals_to_the_program),
    };
    return RUN_TESTS(tests);
}
