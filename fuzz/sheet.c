/* Tables of text under headings, saved sweeps, and QAPLIB's solutions. */
#include "bijex/sheet.h"

#include "bijex/sweep.h"
#include "support/fuzz.h"

#include <stdlib.h>

static const char HEADINGS[] = "task|sensor|city|facility|row";

static void read_sheet(char decimal, const uint8_t *bytes, size_t size) {
    bjx_sheet sheet;
    bjx_fault fault = {0};
    if (!was_read(bjx_read_sheet(bytes, size, HEADINGS, decimal, &sheet, &fault), &fault))
        return;
    assert(bjx_sheet_column(&sheet, HEADINGS) >= 0);
    for (size_t row = 0; row < sheet.rows; row++)
        for (size_t col = 0; col < sheet.cols; col++) {
            bjx_total number;
            was_read(bjx_sheet_number(&sheet, row, col, &number, &fault), &fault);
        }
    bjx_sheet_free(&sheet);
}

static void read_solution(size_t facilities, const uint8_t *bytes, size_t size) {
    bjx_qaplib_solution solution;
    bjx_fault fault = {0};
    if (was_read(bjx_read_qaplib_solution(bytes, size, facilities, &solution, &fault), &fault))
        free(solution.permutation);
}

/* The sweep of seeds/sweep.csv. */
static void resume_sweep(const uint8_t *bytes, size_t size) {
    bjx_sweep_options options = {.nodes = 6,
                                 .degrees = (double[]){2},
                                 .degree_count = 1,
                                 .noises = (double[]){0, 0.5},
                                 .noise_count = 2,
                                 .methods = (bjx_match_method[]){BJX_MATCH_FAQ, BJX_MATCH_LOWRANK},
                                 .method_count = 2,
                                 .trials = 1};
    bjx_sweep sweep;
    bjx_fault fault = {0};
    bjx_error error = bjx_open_sweep(&options, &sweep, &fault);
    assert(error == BJX_OK);
    if (was_read(bjx_resume_sweep(bytes, size, &sweep, &fault), &fault)) {
        free(bjx_write_sweep(&sweep));
        free(bjx_plot_sweep(&sweep, ""));
    }
    free(sweep.rows);
}

void fuzz(unsigned variant, const uint8_t *bytes, size_t size) {
    read_sheet("\0.,"[variant % 3], bytes, size);
    read_solution(variant, bytes, size);
    resume_sweep(bytes, size);
}
