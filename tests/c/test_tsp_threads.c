/* The travelling salesman's parts against plain references, and its search over threads. */
#include "base/random.h"
#include "bijex/tsp_files.h"
#include "support/harness.h"
#include "tsp/guide.h"
#include "tsp/matching.h"

enum {
    MOST = 300,
    MOST_MATCHED = 14
};

typedef struct fixture {
    double values[MOST * MOST];
    bjx_tsp_problem problem;
    bjx_workspace workspace;
    bjx_stop stop;
    bjx_instance instance;
} fixture;

/* Coordinates and distances are whole numbers below `range`, so a small range makes many ties. */
static fixture *make_fixture(uint64_t seed, size_t count, bjx_tsp_metric metric, int32_t range,
                             bool is_directed) {
    fixture *self = allocate(1, sizeof *self);
    bjx_random random = {seed};
    size_t cols = metric == BJX_TSP_MATRIX ? count : metric >= BJX_TSPLIB_XRAY1 ? 3 : 2;
    for (size_t row = 0; row < count; row++)
        for (size_t col = 0; col < cols; col++)
            self->values[row * cols + col] = metric == BJX_TSP_MATRIX && !is_directed && col < row
                                                 ? self->values[col * cols + row]
                                                 : bjx_random_below(&random, range);
    self->problem = (bjx_tsp_problem){metric, .data = {self->values, .rows = count, .cols = cols}};
    self->stop = (bjx_stop){.deadline = INFINITY};
    bjx_cities cities;
    bjx_fault fault;
    assert_int_equal(bjx_cities_open(&cities, &self->problem, &self->workspace, &fault), BJX_OK);
    assert_int_equal(bjx_instance_open(&self->instance, &cities, &self->problem, &self->workspace,
                                       &self->stop, &fault),
                     BJX_OK);
    return self;
}

static void free_fixture(fixture *self) {
    bjx_workspace_clear(&self->workspace);
    free(self);
}

static int64_t lightest_matching(const bjx_instance *instance) {
    static int64_t best[1 << MOST_MATCHED];
    uint32_t all = (1U << instance->count) - 1;
    for (uint32_t set = 1; set <= all; set++) {
        best[set] = INT64_MAX;
        uint32_t others = set & (set - 1);
        for (uint32_t rest = __builtin_parity(set) ? 0 : others; rest; rest &= rest - 1) {
            int64_t weight = best[others & ~(rest & -rest)] +
                             bjx_weight(instance, __builtin_ctz(set), __builtin_ctz(rest));
            best[set] = weight < best[set] ? weight : best[set];
        }
    }
    return best[all];
}

TEST(the_matching_is_the_lightest) {
    for (uint64_t seed = 0; seed < 600; seed++) {
        int32_t count = 2 * (1 + (int32_t)(seed % (MOST_MATCHED / 2)));
        fixture *f =
            make_fixture(seed, (size_t)count, seed % 3 ? BJX_TSP_EUCLIDEAN : BJX_TSP_MATRIX,
                         seed % 5 ? 1000 : 4, false);
        int32_t nodes[MOST_MATCHED];
        int32_t mates[MOST_MATCHED];
        for (int32_t k = 0; k < count; k++)
            nodes[k] = k;
        bjx_match_perfectly(&f->instance, nodes, count, mates, &f->workspace, &f->stop);
        int64_t weight = 0;
        for (int32_t k = 0; k < count; k++) {
            assert_true(mates[k] != k && mates[mates[k]] == k);
            weight += k < mates[k] ? bjx_weight(&f->instance, k, mates[k]) : 0;
        }
        assert_int_equal(weight, lightest_matching(&f->instance));
        free_fixture(f);
    }
}

/* Prim's method over every pair. */
static int64_t lightest_tree(const bjx_space *space) {
    int64_t reach[MOST] = {0};
    bool is_joined[MOST] = {0};
    int32_t count = space->instance->count;
    for (int32_t k = 1; k < count; k++)
        reach[k] = INT64_MAX;
    int64_t weight = 0;
    for (int32_t next = 0; next >= 0;) {
        int32_t joined = next;
        is_joined[joined] = true;
        weight += reach[joined];
        next = -1;
        for (int32_t k = 0; k < count; k++) {
            int64_t edge = bjx_penalised(space, joined, k);
            reach[k] = edge < reach[k] ? edge : reach[k];
            next = !is_joined[k] && (next < 0 || reach[k] < reach[next]) ? k : next;
        }
    }
    return weight;
}

TEST(the_boxes_hide_no_edge_of_the_least_tree) {
    for (uint64_t seed = 0; seed < 44; seed++) {
        fixture *f =
            make_fixture(seed, 150, seed % (BJX_TSPLIB_XRAY2 + 1), seed % 2 ? 90 : 9, false);
        bjx_space space;
        bjx_edge_set tree;
        bjx_space_open(&space, &f->instance, &f->workspace);
        bjx_random random = {seed};
        for (int32_t k = 0; k < f->instance.count; k++)
            space.penalties[k] =
                (int64_t)((bjx_random_unit(&random) - 0.5) * 5 * f->instance.scale);
        bjx_space_refresh(&space);
        bjx_edge_set_open(&tree, &space, MOST, &f->workspace);
        bjx_add_spanning_tree(&tree, 0, &f->workspace, &f->stop);
        int64_t weight = 0;
        for (int32_t k = 0; k < tree.edges.count; k++)
            weight += bjx_penalised(&space, tree.edges.items[k].a, tree.edges.items[k].b);
        assert_int_equal(weight, lightest_tree(&space));
        free_fixture(f);
    }
}

static bjx_tsp_result solve(const fixture *f, bjx_tsp_options options, int64_t *tour) {
    bjx_tsp_result result = {.tour = tour};
    assert_int_equal(bjx_tsp(&f->problem, &options, NULL, &result), BJX_OK);
    bjx_tour_claim claim = {tour, result.city_count, &result.total};
    bjx_verdict verdict;
    assert_int_equal(bjx_verify_tour(&f->problem, &claim, NULL, &verdict), BJX_OK);
    assert_true(verdict.accepted &&
                (!result.has_bound || result.bound.value <= result.total.value));
    return result;
}

TEST(the_tour_does_not_depend_on_the_threads) {
    for (int is_directed = 0; is_directed < 2; is_directed++) {
        fixture *f = make_fixture(1, MOST >> is_directed,
                                  is_directed ? BJX_TSP_MATRIX : BJX_TSP_EUCLIDEAN, 1000, true);
        f->problem.is_path = true;
        f->problem.end = 9;
        f->problem.fixed_edges = (int64_t[]){3, 4, 4, 5, 0, 8};
        f->problem.fixed_count = 3;
        int64_t tours[2][MOST] = {0};
        for (int k = 0; k < 2; k++)
            assert_true(solve(f, (bjx_tsp_options){.control.threads = 1 + 2 * k}, tours[k]).gap <
                        0.03);
        assert_memory_equal(tours[0], tours[1], sizeof tours[0]);
        free_fixture(f);
    }
}

static void note_progress(void *context, const bjx_tsp_progress *progress) {
    bjx_tsp_progress *last = context;
    assert_true(progress->total <= last->total && progress->bound >= last->bound);
    *last = *progress;
}

static bool has_bound(void *context) {
    return ((const bjx_tsp_progress *)context)->bound > 0;
}

TEST(the_caller_sees_progress_and_can_stop) {
    fixture *f = make_fixture(2, MOST, BJX_TSP_EUCLIDEAN, 1000, false);
    bjx_tsp_progress last = {0, INFINITY, -INFINITY};
    bjx_tsp_options options = {
        .control = {1000, 2, has_bound, &last}, .on_progress = note_progress, .context = &last};
    assert_int_equal(solve(f, options, (int64_t[MOST]){0}).status, BJX_STOPPED);
    free_fixture(f);
}

TEST(a_file_cut_anywhere_is_read_or_refused) {
    static const char *const files[] = {
        "TYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\n"
        "EDGE_WEIGHT_SECTION\n1 inf\n3\nFIXED_EDGES_SECTION\n1 2\n-1\nDISPLAY_DATA_SECTION\n"
        "1 0 0\n2 1 1\n3 2 2\nEOF",
        "DIMENSION : 2\nEDGE_WEIGHT_TYPE : GEO\nNODE_COORD_SECTION\n1 0 0\n2 1 1",
        "name,lat,lon\nA,1,2\n\"B\",3,4",
        "from,to,distance\nA,B,1\nB,C,2\nA,C,3",
    };
    for (size_t k = 0; k < COUNT(files); k++)
        for (size_t size = 0; size <= strlen(files[k]); size++) {
            char *bytes = memcpy(allocate(size, 1), files[k], size);
            bjx_tsp_file file;
            bjx_fault fault;
            bjx_error error = bjx_read_tsp(bytes, size, NULL, BJX_DATA_AUTO, &file, &fault);
            assert_true(error == BJX_OK || (error == BJX_INVALID_INPUT && files[k][size]));
            bjx_tsp_file_free(&file);
            free(bytes);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_matching_is_the_lightest),
        cmocka_unit_test(the_boxes_hide_no_edge_of_the_least_tree),
        cmocka_unit_test(the_tour_does_not_depend_on_the_threads),
        cmocka_unit_test(the_caller_sees_progress_and_can_stop),
        cmocka_unit_test(a_file_cut_anywhere_is_read_or_refused),
    };
    return RUN_TESTS(tests);
}
