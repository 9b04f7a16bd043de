/* The verifier, judged by enumeration and by cases with known answers. No solver takes part. */
#include "bijex/verify.h"
#include "support/enumerate.h"
#include "support/harness.h"

#include <float.h>
#include <math.h>

static const int64_t IDENTITY[] = {0, 1, 2, 3};

static bjx_verdict verify(const bjx_matrix *cost, const bjx_assign_options *options,
                          bjx_assignment_claim claim) {
    bjx_verdict verdict;
    assert_int_equal(bjx_verify_assignment(cost, options, &claim, NULL, &verdict), BJX_OK);
    return verdict;
}

/* The finding when row k of a square matrix of doubles takes cols[k]. */
static bjx_finding judge(size_t n, const double *values, const int64_t *cols) {
    bjx_matrix cost = {.values = values, .rows = n, .cols = n};
    return verify(&cost, NULL,
                  (bjx_assignment_claim){.pair_count = n, .rows = IDENTITY, .cols = cols})
        .finding;
}

static void check_finding(const problem *p, const matching *claimed, const matching *best,
                          bjx_random *random) {
    static const double hints[] = {0, 1, -3.5, 700, 1e18, -DBL_MAX, DBL_TRUE_MIN, INFINITY, NAN};
    double duals[TINY_SIDE];
    for (size_t k = 0; k < TINY_SIDE; k++)
        duals[k] = hints[bjx_random_below(random, COUNT(hints))];
    bjx_assignment_claim claim = {
        .pair_count = claimed->pair_count, .rows = claimed->rows, .cols = claimed->cols};
    claim.u = bjx_random_below(random, 2) ? duals : NULL;
    claim.v = bjx_random_below(random, 2) ? duals : NULL;
    bjx_verdict verdict = verify(&p->matrix, &p->options, claim);

    bool is_complete = p->options.has_cost_limit || best->pair_count == p->matrix.rows ||
                       best->pair_count == p->matrix.cols;
    bjx_finding expected = is_complete ? BJX_FOUND_OPTIMAL : BJX_FOUND_BEST_PARTIAL;
    if (!p->options.has_cost_limit && claimed->pair_count < best->pair_count)
        expected = BJX_FOUND_INCOMPLETE;
    else if (!scores_agree(p, claimed->score, best->score))
        expected = BJX_FOUND_SUBOPTIMAL;
    require(p, verdict.finding == expected, verdict.fault.message);
}

TEST(agrees_with_enumeration) {
    for (uint64_t seed = 0; seed < 4000; seed++) {
        problem p = make_problem(random_recipe(seed, 0, 5));
        ranking all = rank_matchings(&p);
        bjx_random random = {seed};
        for (size_t rank = 0; rank < all.count; rank += 1 + rank / 2)
            check_finding(&p, &all.matchings[rank], &all.matchings[0], &random);
        matching shorter = all.matchings[0];
        if (shorter.pair_count > 0 && !p.options.has_cost_limit) {
            shorter.pair_count--;
            check_finding(&p, &shorter, &all.matchings[0], &random);
        }
        free(all.matchings);
        free_problem(&p);
    }
}

TEST(names_a_bad_pair) {
    const double values[] = {1, INFINITY, 3, 4};
    const bjx_matrix cost = {.values = values, .rows = 2, .cols = 2};
    const struct {
        int64_t rows[2], cols[2];
        const char *words;
    } cases[] = {{{0, 2}, {0, 1}, "row 2 and column 1 lies outside"},
                 {{0, 1}, {0, -1}, "row 1 and column -1 lies outside"},
                 {{1, 1}, {0, 1}, "its row a second time"},
                 {{0, 1}, {0, 0}, "its column a second time"},
                 {{1, 0}, {0, 1}, "row 0 and column 1 is forbidden"}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        bjx_assignment_claim claim = {
            .pair_count = 2, .rows = cases[k].rows, .cols = cases[k].cols};
        bjx_verdict verdict = verify(&cost, NULL, claim);
        assert_int_equal(verdict.finding, BJX_FOUND_BAD_PAIR);
        assert_false(verdict.accepted);
        assert_says(&verdict.fault, cases[k].words);
    }
}

TEST(checks_a_total_past_64_bits) {
    const uint64_t values[] = {UINT64_MAX - 1, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    const bjx_matrix cost = {.values = values, .dtype = BJX_UINT64, .rows = 2, .cols = 2};
    bjx_total total = {.is_integer = true, .high = 1, .low = UINT64_MAX - 2};
    bjx_assignment_claim claim = {
        .pair_count = 2, .rows = IDENTITY, .cols = IDENTITY, .total = &total};
    assert_true(verify(&cost, NULL, claim).accepted);
    total.low++;
    bjx_verdict verdict = verify(&cost, NULL, claim);
    assert_int_equal(verdict.finding, BJX_FOUND_WRONG_TOTAL);
    assert_says(&verdict.fault,
                "36893488147419103230, but the pairs add up to 36893488147419103229");
}

TEST(forgives_rounding_and_no_more) {
    assert_int_equal(judge(2, (double[]){0.1, 0.3, 0, 0.2}, IDENTITY), BJX_FOUND_OPTIMAL);
    assert_int_equal(judge(2, (double[]){1 + 1.9e-12, 1, 1, 1}, IDENTITY), BJX_FOUND_OPTIMAL);
    assert_int_equal(judge(2, (double[]){1 + 1e-11, 1, 1, 1}, IDENTITY), BJX_FOUND_SUBOPTIMAL);
    assert_int_equal(judge(2, (double[]){0, -DBL_TRUE_MIN, 0, 0}, IDENTITY), BJX_FOUND_SUBOPTIMAL);
}

TEST(sees_past_huge_costs) {
    const double huge[] = {1e18, 1e100, DBL_MAX};
    for (size_t k = 0; k < COUNT(huge); k++) {
        double h = huge[k];
        const double chosen[] = {h, h, h, 1, 2, 9, 1, 2.001, 9};
        assert_int_equal(judge(3, chosen, (int64_t[]){2, 1, 0}), BJX_FOUND_OPTIMAL);
        assert_int_equal(judge(3, chosen, (int64_t[]){2, 0, 1}), BJX_FOUND_SUBOPTIMAL);
        assert_int_equal(judge(3, (double[]){h, h, h, 1, 2, 9, 1, 7, 9}, IDENTITY),
                         BJX_FOUND_SUBOPTIMAL);
        /* The only exchange takes two huge costs, which cancel. */
        double cycle[] = {1, h, INFINITY, INFINITY, 1, -h, 3, INFINITY, 1};
        assert_int_equal(judge(3, cycle, IDENTITY), BJX_FOUND_OPTIMAL);
        cycle[6] = 2.999;
        assert_int_equal(judge(3, cycle, IDENTITY), BJX_FOUND_SUBOPTIMAL);
    }
}

/* Under costs i * j, only the reversal is optimal, and the duals lie along one long path. */
TEST(finds_one_swap_in_a_large_problem) {
    enum {
        N = 300
    };
    problem p = make_problem((recipe){.rows = N, .cols = N, .pattern = PRODUCT});
    int64_t rows[N];
    int64_t cols[N];
    for (int64_t k = 0; k < N; k++)
        cols[N - 1 - k] = rows[k] = k;
    bjx_assignment_claim claim = {.pair_count = N, .rows = rows, .cols = cols};
    assert_true(verify(&p.matrix, NULL, claim).accepted);

    bjx_assign_options hurried = {.control = {.time_limit = 1e-9}};
    assert_int_equal(verify(&p.matrix, &hurried, claim).finding, BJX_FOUND_NOTHING_YET);

    cols[100]--;
    cols[101]++;
    bjx_verdict verdict = verify(&p.matrix, NULL, claim);
    assert_says(&verdict.fault, "exchange of 2 pairs for 2, improves it by 1");
    free_problem(&p);
}

TEST(rejects_a_bad_problem) {
    const double values[] = {1, 2, NAN, 4};
    const bjx_matrix cost = {.values = values, .rows = 2, .cols = 2, .by_columns = true};
    const bjx_assignment_claim claim = {0};
    bjx_verdict verdict;
    assert_int_equal(bjx_verify_assignment(&cost, NULL, &claim, NULL, &verdict), BJX_INVALID_INPUT);
    assert_says(&verdict.fault, "row 0, column 1 is NaN");
    assert_false(verdict.accepted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_enumeration),
        cmocka_unit_test(names_a_bad_pair),
        cmocka_unit_test(checks_a_total_past_64_bits),
        cmocka_unit_test(forgives_rounding_and_no_more),
        cmocka_unit_test(sees_past_huge_costs),
        cmocka_unit_test(finds_one_swap_in_a_large_problem),
        cmocka_unit_test(rejects_a_bad_problem),
    };
    return RUN_TESTS(tests);
}
