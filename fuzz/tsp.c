/* TSPLIB's problems and tours, and tables of places. A tiny problem is also solved and drawn. */
#include "bijex/tsp_files.h"
#include "support/fuzz.h"

#include <stdlib.h>

enum {
    MOST_SOLVED_CITIES = 7, /* more would take the time from the readers */
    DATA_COUNT = BJX_DATA_LATLON + 1,
};

static void solve_and_verify(const bjx_tsp_file *file) {
    int64_t tour[MOST_SOLVED_CITIES];
    bjx_tsp_result answer = {.tour = tour};
    bjx_tsp_options options = {.control.threads = 1};
    if (bjx_tsp(&file->problem, &options, NULL, &answer) != BJX_OK || answer.status != BJX_OPTIMAL)
        return;
    bjx_tour_claim claim = {tour, answer.city_count, &answer.total};
    bjx_verdict verdict;
    bjx_error error = bjx_verify_tour(&file->problem, &claim, NULL, &verdict);
    assert(error == BJX_OK && verdict.accepted);
    free(bjx_plot_tour(&file->problem, &answer, file->names, file->display, ""));
}

static void read_problem(unsigned variant, const uint8_t *bytes, size_t size) {
    bjx_read_options options = {.decimal = "\0.,"[variant / DATA_COUNT % 3]};
    bjx_tsp_data data = (bjx_tsp_data)(variant % DATA_COUNT);
    bjx_tsp_file file;
    bjx_fault fault = {0};
    if (!was_read(bjx_read_tsp(bytes, size, &options, data, &file, &fault), &fault))
        return;
    check_names(file.names, file.problem.data.rows);
    if (file.problem.data.rows <= MOST_SOLVED_CITIES)
        solve_and_verify(&file);
    bjx_tsp_file_free(&file);
}

static void read_tour(const uint8_t *bytes, size_t size) {
    int64_t *tour = NULL;
    size_t count = 0;
    bjx_fault fault = {0};
    if (!was_read(bjx_read_tour(bytes, size, &tour, &count, &fault), &fault))
        return;
    free(bjx_write_tour(tour, count));
    free(tour);
}

void fuzz(unsigned variant, const uint8_t *bytes, size_t size) {
    if (bjx_tsp_contents_of(bytes, size) == BJX_HOLDS_TSPLIB_TOUR || variant == UINT8_MAX)
        read_tour(bytes, size);
    read_problem(variant, bytes, size);
}
