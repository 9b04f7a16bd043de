/* bjx_assign on seeded problems of every size class, and on bad input. */
#include "support/answer.h"
#include "support/enumerate.h"
#include "support/harness.h"

#include <float.h>
#include <math.h>

static void check_recipe(recipe r, bjx_workspace *workspace) {
    problem p = make_problem(r);
    bjx_assignment answer = solve(&p, workspace);
    check_answer(&p, &answer);
    free_answer(&answer);
    free_problem(&p);
}

/* Every other problem uses a workspace that earlier ones have left dirty, and at times trimmed. */
static void check_random_problems(uint64_t count, size_t least, size_t most) {
    bjx_workspace *workspace = bjx_workspace_create();
    for (uint64_t seed = 0; seed < count; seed++) {
        check_recipe(random_recipe(seed + (most << 32), least, most), seed % 2 ? workspace : NULL);
        if (seed % 5 == 0)
            bjx_workspace_trim(workspace, (size_t)1 << seed % 23);
    }
    bjx_workspace_destroy(workspace);
}

TEST(solves_tiny_problems) {
    check_random_problems(4000, 0, TINY_SIDE - 1);
    check_random_problems(100, TINY_SIDE - 1, TINY_SIDE);
}

TEST(solves_small_problems) {
    check_random_problems(1000, 1, 34);
    check_random_problems(250, 30, 130);
}

TEST(solves_large_problems) {
    check_random_problems(40, 130, 400);
}

TEST(solves_every_pattern_as_a_plain_square) {
    for (cost_pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        recipe r = {.seed = pattern, .rows = 300, .cols = 300, .pattern = pattern};
        check_recipe(r, NULL);
        r.dtype = BJX_INT64;
        check_recipe(r, NULL);
    }
}

/* Smaller dense problems are solved over whole rows, and never meet a shortlist or an auction. */
TEST(solves_every_pattern_over_shortlists) {
    static const size_t shapes[][2] = {{700, 700}, {260, 1030}, {1030, 300}};
    for (cost_pattern pattern = 0; pattern < EXTREMES; pattern++) {
        for (size_t k = 0; k < COUNT(shapes); k++) {
            recipe r = {.seed = k, .rows = shapes[k][0], .cols = shapes[k][1], .pattern = pattern};
            r.dtype = (pattern + k) % 2 ? BJX_INT32 : BJX_FLOAT64;
            r.has_limit = (pattern + k) % 4 == 0;
            check_recipe(r, NULL);
        }
    }
}

TEST(solves_problems_of_few_classes) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        recipe r = random_recipe(seed, 300, 380);
        r.pattern = seed % 8 ? LINE : CONSTANT;
        r.layout = seed % 3 ? PACKED : PADDED;
        r.forbidden_share = 0;
        check_recipe(r, NULL);
    }
}

TEST(solves_thin_problems) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        recipe r = random_recipe(seed, 1, 30);
        *(seed % 2 ? &r.rows : &r.cols) = 600 + seed;
        check_recipe(r, NULL);
    }
}

TEST(needs_only_rows_and_cols) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        problem p = make_problem(random_recipe(seed, 0, 20));
        bjx_assignment full = solve(&p, NULL);
        int64_t rows[20];
        int64_t cols[20];
        bjx_assignment bare = {.rows = rows, .cols = cols};
        REQUIRE(&p, bjx_assign(&p.matrix, &p.options, NULL, &bare) == BJX_OK);
        REQUIRE(&p, bare.status == full.status && have_same_pairs(&bare, &full));
        free_answer(&full);
        free_problem(&p);
    }
}

TEST(fills_an_answer_placed_in_one_block) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        problem p = make_problem(random_recipe(seed, 0, 12));
        void *block = allocate(bjx_assignment_bytes(p.matrix.rows, p.matrix.cols), 1);
        bjx_assignment answer = {0};
        bjx_assignment_place(&answer, p.matrix.rows, p.matrix.cols, block);
        REQUIRE(&p, bjx_assign(&p.matrix, &p.options, NULL, &answer) == BJX_OK);
        check_answer(&p, &answer);
        free(block);
        free_problem(&p);
    }
}

static void set_cost(const problem *p, int64_t row, int64_t col, double cost) {
    if (p->matrix.dtype == BJX_FLOAT32)
        ((float *)p->values)[entry_at(p, row, col)] = (float)cost;
    else
        ((double *)p->values)[entry_at(p, row, col)] = cost;
}

TEST(is_not_misled_by_huge_costs_that_it_leaves_out) {
    for (uint64_t seed = 0; seed < 30; seed++) {
        size_t n = 7 + seed * seed / 3;
        problem p = make_problem((recipe){.seed = seed, .rows = n, .cols = n, .pattern = PLANE});
        for (int64_t k = 0; k < (int64_t)(n * n); k += 3 + (int64_t)n / 3 * 3 + 1)
            set_cost(&p, k / (int64_t)n, k % (int64_t)n, seed % 2 ? DBL_MAX : 1e30);
        bjx_assignment answer = solve(&p, NULL);
        check_answer(&p, &answer);
        free_answer(&answer);
        free_problem(&p);
    }
}

TEST(names_the_cell_of_a_nan_or_a_wrong_infinity) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        recipe r = random_recipe(seed, 1, seed % 10 ? 40 : 300);
        r.dtype = seed % 2 ? BJX_FLOAT32 : BJX_FLOAT64;
        r.forbidden_share = 0;
        problem p = make_problem(r);
        int64_t row = (int64_t)(r.seed % r.rows);
        int64_t col = (int64_t)((r.seed >> 32) % r.cols);
        double best = r.maximize ? INFINITY : -INFINITY;
        set_cost(&p, row, col, seed % 3 ? NAN : best);
        bjx_assignment answer = make_answer(r.rows, r.cols);
        REQUIRE(&p, bjx_assign(&p.matrix, &p.options, NULL, &answer) == BJX_INVALID_INPUT);
        REQUIRE(&p, answer.fault.row == row && answer.fault.col == col);
        free_answer(&answer);
        free_problem(&p);
    }
}

TEST(refuses_malformed_arguments) {
    const double values[] = {1, 2, 3, 4};
    const int32_t offsets[] = {0, 2, 4};
    const int32_t indices[] = {0, 1, 0, 2};
    const bjx_matrix good = {.values = values, .rows = 2, .cols = 2};
    const bjx_matrix sparse = {.values = values,
                               .rows = 2,
                               .cols = 2,
                               .offsets = offsets,
                               .indices = indices,
                               .index_type = BJX_INT32};
    const struct {
        bjx_matrix cost;
        bjx_assign_options options;
        const char *words;
    } cases[] = {
        {.cost = {.rows = 2, .cols = 2}, .words = "no values"},
        {.cost = {.values = values, .rows = 2, .cols = 2, .stride = 1}, .words = "stride"},
        {.cost = {.values = values, .rows = 1, .cols = BJX_MAX_SIDE + 1}, .words = "the limit is"},
        {.cost = sparse, .words = "index 2"},
        {good, {.has_cost_limit = true, .cost_limit = NAN}, "cost_limit"},
        {good, {.control = {.time_limit = -1}}, "time_limit"},
        {good, {.control = {.threads = -1}}, "threads"},
    };
    bjx_assignment answer = make_answer(2, 2);
    for (size_t k = 0; k < COUNT(cases); k++) {
        assert_int_equal(bjx_assign(&cases[k].cost, &cases[k].options, NULL, &answer),
                         BJX_INVALID_INPUT);
        assert_says(&answer.fault, cases[k].words);
    }
    free_answer(&answer);
}

static bool always(__attribute__((unused)) void *context) {
    return true;
}

TEST(returns_a_partial_matching_when_stopped) {
    const bjx_control controls[] = {{.time_limit = 1e-9}, {.should_stop = always}};
    for (size_t k = 0; k < 2 * COUNT(controls); k++) {
        problem p = make_problem((recipe){
            .rows = 600, .cols = 600, .pattern = PLANE, .layout = k < 2 ? PACKED : SPARSE_32});
        p.options.control = controls[k % 2];
        bjx_assignment answer = solve(&p, NULL);
        REQUIRE(&p, answer.status == BJX_STOPPED);
        check_matching(&p, &answer);
        free_answer(&answer);
        free_problem(&p);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solves_tiny_problems),
        cmocka_unit_test(solves_small_problems),
        cmocka_unit_test(solves_large_problems),
        cmocka_unit_test(solves_every_pattern_as_a_plain_square),
        cmocka_unit_test(solves_every_pattern_over_shortlists),
        cmocka_unit_test(solves_problems_of_few_classes),
        cmocka_unit_test(solves_thin_problems),
        cmocka_unit_test(needs_only_rows_and_cols),
        cmocka_unit_test(fills_an_answer_placed_in_one_block),
        cmocka_unit_test(is_not_misled_by_huge_costs_that_it_leaves_out),
        cmocka_unit_test(names_the_cell_of_a_nan_or_a_wrong_infinity),
        cmocka_unit_test(refuses_malformed_arguments),
        cmocka_unit_test(returns_a_partial_matching_when_stopped),
    };
    return RUN_TESTS(tests);
}
