/* Usage: time_call VERB FILE...
 * Prints the mean seconds that the library takes on matrices that it has already read. */
#include <bijex/assign.h>
#include <bijex/formats.h>
#include <bijex/match.h>
#include <bijex/plan.h>
#include <bijex/qap.h>
#include <bijex/tsp.h>

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const double LEAST_SECONDS = 0.2;
static const bjx_control ONE_THREAD = {.threads = 1};

/* `out` has room for twice the longest side. */
typedef bjx_error (*solver)(const bjx_matrix *input, bjx_workspace *workspace, int64_t *out);

static bjx_error assign(const bjx_matrix *input, bjx_workspace *workspace, int64_t *out) {
    bjx_assignment answer = {.rows = out, .cols = out + input->rows};
    return bjx_assign(input, &(bjx_assign_options){.control = ONE_THREAD}, workspace, &answer);
}

/* The sensors have just the room for all the tasks. */
static bjx_error plan(const bjx_matrix *input, bjx_workspace *workspace, int64_t *out) {
    for (size_t col = 0; col < input->cols; col++)
        out[col] = (int64_t)(input->rows / input->cols);
    bjx_plan_result answer;
    bjx_plan_options options = {.capacity = out, .control = ONE_THREAD};
    bjx_error error = bjx_plan(input, &options, workspace, &answer);
    bjx_plan_result_free(&answer);
    return error;
}

static bjx_error qap(const bjx_matrix *input, bjx_workspace *workspace, int64_t *out) {
    return bjx_qap(&(bjx_qap_problem){.flow = input[0], .distance = input[1]},
                   &(bjx_qap_options){.control = ONE_THREAD}, workspace,
                   &(bjx_qap_result){.permutation = out});
}

static bjx_error tsp(const bjx_matrix *input, bjx_workspace *workspace, int64_t *out) {
    return bjx_tsp(&(bjx_tsp_problem){.metric = BJX_TSP_EUCLIDEAN, .data = *input},
                   &(bjx_tsp_options){.control = ONE_THREAD}, workspace,
                   &(bjx_tsp_result){.tour = out});
}

static bjx_error match(const bjx_matrix *input, bjx_workspace *workspace, int64_t *out) {
    bjx_graph a = {0};
    bjx_graph b = {0};
    bjx_match_result answer = {.mapping = out};
    bool is_done = !bjx_graph_from_matrix(&input[0], &a, &answer.fault) &&
                   !bjx_graph_from_matrix(&input[1], &b, &answer.fault) &&
                   !bjx_match(&(bjx_match_problem){.a = &a, .b = &b},
                              &(bjx_match_options){.control = ONE_THREAD}, workspace, &answer);
    bjx_graph_free(&a);
    bjx_graph_free(&b);
    return is_done ? BJX_OK : BJX_INVALID_INPUT;
}

static solver solver_of(const char *verb) {
    static const struct {
        const char *name;
        solver solve;
    } VERBS[] = {{"assign", assign}, {"plan", plan}, {"qap", qap}, {"tsp", tsp}, {"match", match}};
    for (size_t k = 0; k < sizeof VERBS / sizeof *VERBS; k++)
        if (strcmp(verb, VERBS[k].name) == 0)
            return VERBS[k].solve;
    errx(2, "%s is not a verb", verb);
}

static bjx_matrix read_matrix(const char *path) {
    int descriptor = open(path, O_RDONLY);
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        err(2, "%s", path);
    bjx_matrix_file file;
    bjx_fault fault;
    if (bjx_read_matrix(bytes, size, NULL, &file, &fault))
        errx(2, "%s: %s", path, fault.message);
    return file.matrix;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char **argv) {
    if (argc < 3)
        errx(2, "usage: time_call VERB FILE...");
    solver solve = solver_of(argv[1]);
    bjx_matrix input[] = {read_matrix(argv[2]), read_matrix(argv[argc - 1])};
    int64_t *out = calloc(2 * (input->rows + input->cols), sizeof *out);
    bjx_workspace *workspace = bjx_workspace_create();
    double start = now();
    int calls = 0;
    for (; calls == 0 || now() - start < LEAST_SECONDS; calls++)
        if (!out || solve(input, workspace, out))
            errx(1, "%s failed", argv[1]);
    printf("%g\n", (now() - start) / calls);
    bjx_workspace_destroy(workspace);
    free(out);
    return 0;
}
