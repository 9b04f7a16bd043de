/* Cost files of every format. A small one is also solved, and its answer verified. */
#include "bijex/formats.h"
#include "bijex/verify.h"
#include "support/fuzz.h"

#include <stdlib.h>

enum {
    MOST_SOLVED_SIDE = 64, /* larger problems would take the time from the readers */
    FORMAT_COUNT = BJX_FORMAT_QAPLIB + 1,
};

static void solve_and_verify(const bjx_matrix *cost, bool maximize) {
    bjx_assign_options options = {.maximize = maximize};
    bjx_assignment answer;
    void *block = malloc(bjx_assignment_bytes(cost->rows, cost->cols) + 1);
    bjx_assignment_place(&answer, cost->rows, cost->cols, block);
    if (bjx_assign(cost, &options, NULL, &answer) == BJX_OK) {
        bjx_assignment_claim claim = {answer.pair_count, answer.rows, answer.cols,
                                      .total = &answer.total};
        bjx_verdict verdict;
        bjx_error error = bjx_verify_assignment(cost, &options, &claim, NULL, &verdict);
        assert(error == BJX_OK && verdict.accepted);
    }
    free(block);
}

void fuzz(unsigned variant, const uint8_t *bytes, size_t size) {
    bjx_read_options options = {.format = (bjx_format)(variant % FORMAT_COUNT),
                                .expects_names = variant / FORMAT_COUNT % 2,
                                .decimal = "\0.,"[variant / FORMAT_COUNT / 2 % 3]};
    bjx_matrix_file file;
    bjx_fault fault = {0};
    if (!was_read(bjx_read_matrix(bytes, size, &options, &file, &fault), &fault))
        return;
    check_names(file.row_names, file.matrix.rows);
    check_names(file.col_names, file.matrix.cols);
    if (file.count > 0 && file.matrix.rows <= MOST_SOLVED_SIDE &&
        file.matrix.cols <= MOST_SOLVED_SIDE) {
        bjx_matrix last = bjx_matrix_file_at(&file, file.count - 1);
        solve_and_verify(&last, bjx_check_infinities(&file, false, &fault) != BJX_OK);
    }
    bjx_matrix_file_free(&file);
}
