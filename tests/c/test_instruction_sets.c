/* The pairs are the same as with the baseline kernels, ties included. */
#include "support/answer.h"
#include "support/harness.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PROBLEM_COUNT = 500
};

/* Shared with the child that fills it. */
static uint64_t *baseline_digests;

static problem numbered_problem(uint64_t number) {
    if (number % 50 == 1) /* past the sizes that are solved over whole rows */
        return make_problem(random_recipe(number, 520, 600));
    return make_problem(random_recipe(number, 1, number % 25 == 0 ? 400 : number % 4 ? 40 : 130));
}

static uint64_t digest_of_pairs(const problem *p) {
    bjx_assignment answer = solve(p, NULL);
    bjx_random digest = {0};
    for (size_t k = 0; k < answer.pair_count; k++)
        digest.state = bjx_random_bits(&digest) + (uint64_t)(answer.rows[k] << 32 | answer.cols[k]);
    free_answer(&answer);
    return digest.state;
}

/* A process chooses its kernels once, so this must come before any call to the library. */
static bool solve_in_baseline_child(void) {
    baseline_digests = mmap(NULL, PROBLEM_COUNT * sizeof *baseline_digests, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = baseline_digests == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        setenv("BIJEX_SIMD", "baseline", 1);
        for (uint64_t number = 0; number < PROBLEM_COUNT; number++) {
            problem p = numbered_problem(number);
            baseline_digests[number] = digest_of_pairs(&p);
            free_problem(&p);
        }
        _exit(0);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

TEST(the_pairs_are_those_of_the_baseline) {
    for (uint64_t number = 0; number < PROBLEM_COUNT; number++) {
        problem p = numbered_problem(number);
        REQUIRE(&p, digest_of_pairs(&p) == baseline_digests[number]);
        free_problem(&p);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_pairs_are_those_of_the_baseline)};
    return solve_in_baseline_child() ? RUN_TESTS(tests) : EXIT_FAILURE;
}
