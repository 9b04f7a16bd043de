#include "base/random.h"
#include "bijex/qap.h"
#include "support/harness.h"

enum {
    MOST = 40
};

typedef struct sample {
    int64_t values[3][MOST * MOST];
    bjx_matrix linear;
    bjx_qap_problem problem;
} sample;

/* Bits of `shape`: symmetric flow, symmetric distance, linear costs, an empty location. */
static void make_sample(size_t n, int32_t range, unsigned shape, sample *out) {
    bjx_random random = {n * 16 + shape};
    for (unsigned which = 0; which < 3; which++)
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j < n; j++)
                out->values[which][i * n + j] = which < 2 && (shape >> which & 1) && j < i
                                                    ? out->values[which][j * n + i]
                                                    : bjx_random_below(&random, range) - range / 4;
    size_t facilities = n - (shape >> 3 & 1);
    out->linear = (bjx_matrix){out->values[2], BJX_INT64, facilities, n, .stride = n};
    out->problem =
        (bjx_qap_problem){.flow = {out->values[0], BJX_INT64, facilities, facilities, .stride = n},
                          .distance = {out->values[1], BJX_INT64, n, .cols = n},
                          .linear = shape & 4 ? &out->linear : NULL};
}

static bjx_qap_result solve(const sample *given, bjx_qap_options options, int64_t *permutation) {
    bjx_qap_result result = {.permutation = permutation};
    assert_int_equal(bjx_qap(&given->problem, &options, NULL, &result), BJX_OK);
    bjx_qap_claim claim = {given->problem.flow.rows, permutation, &result.total};
    bjx_verdict verdict;
    assert_int_equal(bjx_verify_qap(&given->problem, &claim, NULL, &verdict), BJX_OK);
    assert_true(verdict.accepted && result.bound.value <= result.total.value);
    return result;
}

/* The least total of those that agree with `permutation` before `next`. */
static double enumerate(const sample *given, int64_t *permutation, size_t next) {
    bjx_verdict verdict;
    bjx_verify_qap(&given->problem, &(bjx_qap_claim){given->problem.flow.rows, permutation, NULL},
                   NULL, &verdict);
    double least = verdict.total.value;
    for (size_t k = next; k < given->problem.distance.rows; k++) {
        int64_t kept = permutation[next];
        permutation[next] = permutation[k];
        permutation[k] = kept;
        double total = enumerate(given, permutation, next + 1);
        least = total < least ? total : least;
        permutation[k] = permutation[next];
        permutation[next] = kept;
    }
    return least;
}

TEST(methods_agree_with_enumeration) {
    static sample given;
    for (unsigned shape = 0; shape < 16; shape++) {
        int64_t permutation[MOST] = {0, 1, 2, 3, 4};
        make_sample(1 + shape % 5, 50, shape, &given);
        double least = enumerate(&given, permutation, 0);
        for (bjx_qap_method method = BJX_QAP_AUTO; bjx_qap_method_name(method); method++) {
            bjx_qap_result result = solve(&given, (bjx_qap_options){.method = method}, permutation);
            assert_true(result.bound.value <= least && least <= result.total.value);
            assert_true(result.status == BJX_OPTIMAL
                            ? result.total.value == least
                            : method != BJX_QAP_AUTO && method != BJX_QAP_EXACT);
        }
    }
}

/* A wrong cell in the table of swaps would leave some improving swap unseen. The ranges take the
 * int32 kernel with small values and near its limit, and the kernel of doubles. */
TEST(no_swap_improves_on_the_search) {
    static const int32_t RANGES[] = {9, 1500, 1000000};
    static sample given;
    for (unsigned shape = 0; shape < 16; shape++) {
        int64_t found[MOST], polished[MOST];
        make_sample(shape == 3 ? 33 : 14 + shape % 5, RANGES[shape % 3], shape, &given);
        double total = solve(&given, (bjx_qap_options){.control.threads = 1}, found).total.value;
        bjx_qap_options polish = {.method = BJX_QAP_TWO_OPT, .start = found};
        assert_true(solve(&given, polish, polished).total.value == total);
    }
}

TEST(threads_do_not_change_the_answer) {
    static sample given;
    int64_t alone[MOST] = {0}, together[MOST] = {0};
    make_sample(24, 100, 3, &given);
    int64_t moves = solve(&given, (bjx_qap_options){.control.threads = 1}, alone).iterations;
    assert_int_equal(solve(&given, (bjx_qap_options){.control.threads = 3}, together).iterations,
                     moves);
    assert_memory_equal(alone, together, sizeof alone);
}

static void count_report(void *count, const bjx_qap_progress *progress) {
    assert_true(progress->bound <= progress->total);
    ++*(int *)count;
}

static bool has_heard_enough(void *count) {
    return *(int *)count > 3;
}

TEST(the_caller_can_stop_a_search) {
    static sample given;
    int64_t permutation[MOST];
    int count = 0;
    make_sample(MOST, 100, 0, &given);
    bjx_qap_options options = {.on_progress = count_report,
                               .context = &count,
                               .control = {1000, 2, has_heard_enough, &count}};
    assert_int_equal(solve(&given, options, permutation).status, BJX_STOPPED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(methods_agree_with_enumeration),
        cmocka_unit_test(no_swap_improves_on_the_search),
        cmocka_unit_test(threads_do_not_change_the_answer),
        cmocka_unit_test(the_caller_can_stop_a_search),
    };
    return RUN_TESTS(tests);
}
