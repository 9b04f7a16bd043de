/* Points, row callbacks, warm starts and the k best, against the same checks as a matrix. */
#include "support/answer.h"
#include "support/enumerate.h"
#include "support/harness.h"

#include <math.h>

/* A packed matrix of doubles, with the other choices at random. */
static recipe plain_recipe(uint64_t seed, size_t most) {
    recipe r = random_recipe(seed, 0, most);
    r.dtype = BJX_FLOAT64;
    r.layout = PACKED;
    r.by_columns = false;
    return r;
}

static double distance(const problem *x, int64_t i, const problem *y, int64_t j,
                       bjx_metric metric) {
    double squares = 0;
    double steps = 0;
    double products[3] = {0};
    for (int64_t axis = 0; axis < (int64_t)x->matrix.cols; axis++) {
        double a = cost_at(x, i, axis);
        double b = cost_at(y, j, axis);
        squares += (a - b) * (a - b);
        steps += fabs(a - b);
        products[0] += a * b;
        products[1] += a * a;
        products[2] += b * b;
    }
    const double distances[] = {[BJX_SQEUCLIDEAN] = squares,
                                [BJX_EUCLIDEAN] = sqrt(squares),
                                [BJX_MANHATTAN] = steps,
                                [BJX_COSINE] = 1 - products[0] / sqrt(products[1] * products[2])};
    return distances[metric];
}

static problem make_points(uint64_t seed, size_t count, size_t width, bjx_metric metric) {
    recipe r = random_recipe(seed, 0, 1);
    return make_problem(
        (recipe){.seed = r.seed,
                 .rows = count,
                 .cols = width,
                 .dtype = metric == BJX_COSINE ? BJX_FLOAT32 : r.dtype,
                 .pattern = metric != BJX_COSINE && r.maximize ? FEW_VALUES : UNIFORM,
                 .layout = r.has_limit ? PADDED : PACKED,
                 .by_columns = r.by_columns});
}

TEST(points_give_the_optimum_of_their_distance_matrix) {
    for (uint64_t seed = 0; seed < 240; seed++) {
        bjx_metric metric = (bjx_metric)(seed % 4);
        recipe r = plain_recipe(seed, seed % 15 ? 40 : 400);
        r.pattern = UNIFORM;
        r.forbidden_share = 0;
        size_t width = (metric == BJX_COSINE ? 5 : 1) + seed % 7 * (seed % 3);
        problem p = make_problem(r);
        problem x = make_points(seed + 1000, r.rows, width, metric);
        problem y = make_points(seed + 2000, r.cols, width, metric);
        for (int64_t i = 0; i < (int64_t)r.rows; i++)
            for (int64_t j = 0; j < (int64_t)r.cols; j++)
                ((double *)p.values)[entry_at(&p, i, j)] = distance(&x, i, &y, j, metric);
        if (r.has_limit && r.rows > 0 && r.cols > 0)
            p.options.cost_limit = 1.01 * cost_at(&p, 0, 0);
        bjx_assignment answer = make_answer(r.rows, r.cols);
        bjx_error error =
            bjx_assign_points(&x.matrix, &y.matrix, metric, &p.options, NULL, &answer);
        require(&p, error == BJX_OK, answer.fault.message);
        check_answer(&p, &answer);
        free_answer(&answer);
        free_problem(&x);
        free_problem(&y);
        free_problem(&p);
    }
}

TEST(bad_points_are_refused) {
    const double values[] = {1, 2, 0, 0, NAN, 1};
    const bjx_matrix good = {.values = values, .rows = 1, .cols = 2};
    const bjx_matrix narrow = {.values = values, .rows = 1, .cols = 1};
    const bjx_matrix zero = {.values = values + 2, .rows = 1, .cols = 2};
    const bjx_matrix unknown = {.values = values + 4, .rows = 1, .cols = 2};
    bjx_assignment answer = make_answer(1, 1);
    assert_int_equal(bjx_assign_points(&good, &narrow, BJX_EUCLIDEAN, NULL, NULL, &answer),
                     BJX_INVALID_INPUT);
    assert_int_equal(bjx_assign_points(&good, &zero, BJX_COSINE, NULL, NULL, &answer),
                     BJX_INVALID_INPUT);
    assert_int_equal(bjx_assign_points(&unknown, &good, BJX_MANHATTAN, NULL, NULL, &answer),
                     BJX_INVALID_INPUT);
    free_answer(&answer);
}

static void fill_row(void *context, size_t row, double *costs) {
    const problem *p = context;
    for (size_t col = 0; col < p->matrix.cols; col++)
        costs[col] = cost_at(p, (int64_t)row, (int64_t)col);
}

TEST(a_row_callback_serves_as_a_matrix) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        problem p = make_problem(plain_recipe(seed, seed % 25 ? 30 : 350));
        bjx_row_callback rows = {p.matrix.rows, p.matrix.cols, fill_row, &p};
        bjx_assignment answer = make_answer(rows.rows, rows.cols);
        bjx_error error = bjx_assign_rows(&rows, &p.options, NULL, &answer);
        bool is_allowed = rows.rows <= rows.cols || rows.cols == 0 || p.options.has_cost_limit;
        REQUIRE(&p, error == (is_allowed ? BJX_OK : BJX_INVALID_INPUT));
        if (is_allowed)
            check_answer(&p, &answer);
        free_answer(&answer);
        free_problem(&p);
    }
}

TEST(a_warm_start_follows_changed_rows) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        problem p = make_problem(plain_recipe(seed, seed % 20 ? 40 : 350));
        bjx_assignment answer = solve(&p, NULL);
        p.options.warm_start = &answer;
        for (int64_t row = 0; row < (int64_t)p.matrix.rows; row += 9)
            for (int64_t col = 0; col < (int64_t)p.matrix.cols; col += 2)
                if (entry_at(&p, row, col) >= 0)
                    ((double *)p.values)[entry_at(&p, row, col)] /= 2;
        REQUIRE(&p, bjx_assign(&p.matrix, &p.options, NULL, &answer) == BJX_OK);
        check_answer(&p, &answer);
        free_answer(&answer);
        free_problem(&p);
    }
}

static void spoil(bjx_assignment *start, uint64_t seed) {
    static const double nonsense[] = {NAN, INFINITY, -INFINITY, 1e300, -1e18, 0.1};
    for (size_t k = 0; k < start->row_count; k += 2)
        start->u[k] = nonsense[(seed + k) % COUNT(nonsense)];
    for (size_t k = 0; k < start->col_count; k += 3)
        start->v[k] = nonsense[(seed / 3 + k) % COUNT(nonsense)];
    for (size_t k = 0; k < start->pair_count; k += 4)
        start->cols[k] = (int64_t)(k * k % 7 * 9) - 1;
}

TEST(a_wrong_warm_start_changes_no_optimum) {
    for (uint64_t seed = 0; seed < 600; seed++) {
        size_t most = seed % 61 ? 30 : 300;
        problem p = make_problem(random_recipe(seed, 0, most));
        recipe other = random_recipe(seed + 1000, 0, most);
        if (seed % 2) {
            other.rows = p.matrix.rows;
            other.cols = p.matrix.cols;
        }
        problem earlier = make_problem(other);
        bjx_assignment start = solve(&earlier, NULL);
        if (seed % 3 == 0)
            spoil(&start, seed / 3);
        p.options.warm_start = &start;
        bjx_assignment answer = solve(&p, NULL);
        check_answer(&p, &answer);
        free_answer(&answer);
        free_answer(&start);
        free_problem(&earlier);
        free_problem(&p);
    }
}

enum {
    MOST_RANKS = 40
};

typedef struct collector {
    const problem *p;
    size_t count, enough;
    matching found[MOST_RANKS];
} collector;

static bool collect(void *context, const bjx_assignment *answer) {
    collector *c = context;
    REQUIRE(c->p, c->count < c->enough);
    REQUIRE(c->p, answer->status == (c->count ? BJX_FEASIBLE : BJX_OPTIMAL));
    check_matching(c->p, answer);
    for (size_t k = 0; k < c->count; k++) {
        matching *m = &c->found[k];
        bjx_assignment earlier = {.pair_count = m->pair_count, .rows = m->rows, .cols = m->cols};
        REQUIRE(c->p, !have_same_pairs(&earlier, answer));
    }
    matching *m = &c->found[c->count++];
    m->pair_count = answer->pair_count;
    memcpy(m->rows, answer->rows, m->pair_count * sizeof *m->rows);
    memcpy(m->cols, answer->cols, m->pair_count * sizeof *m->cols);
    m->score = score_of(c->p, m->pair_count, m->rows, m->cols);
    return c->count < c->enough;
}

TEST(the_k_best_are_those_of_enumeration) {
    for (uint64_t seed = 0; seed < 2000; seed++) {
        problem p = make_problem(random_recipe(seed, 0, 5));
        size_t k = 1 + seed % MOST_RANKS;
        collector c = {.p = &p, .enough = seed % 7 ? k : (k + 1) / 2};
        bjx_assignment best = make_answer(p.matrix.rows, p.matrix.cols);
        REQUIRE(&p,
                bjx_assign_k_best(&p.matrix, k, &p.options, NULL, &best, collect, &c) == BJX_OK);
        ranking all = rank_matchings(&p);
        size_t expected = all.count < c.enough ? all.count : c.enough;
        REQUIRE(&p, c.count == (best.status == BJX_INFEASIBLE ? 0 : expected));
        for (size_t rank = 0; rank < c.count; rank++)
            REQUIRE(&p, scores_agree(&p, c.found[rank].score, all.matchings[rank].score));
        if (c.enough == k)
            check_answer(&p, &best);
        free(all.matchings);
        free_answer(&best);
        free_problem(&p);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_give_the_optimum_of_their_distance_matrix),
        cmocka_unit_test(bad_points_are_refused),
        cmocka_unit_test(a_row_callback_serves_as_a_matrix),
        cmocka_unit_test(a_warm_start_follows_changed_rows),
        cmocka_unit_test(a_wrong_warm_start_changes_no_optimum),
        cmocka_unit_test(the_k_best_are_those_of_enumeration),
    };
    return RUN_TESTS(tests);
}
