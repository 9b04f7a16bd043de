/* Tables of text under headings, as people save them from spreadsheets. docs/formats.md lists
 * what is taken. For a table of costs with names, see bjx_read_matrix. */
#ifndef BIJEX_SHEET_H
#define BIJEX_SHEET_H

#include "bijex/formats.h"

/* What people write above each kind of column, as bjx_sheet_column takes it. */
#define BJX_TASK_HEADINGS "task|tasks|taskname|taskid|tasksensor|job|jobs|target|targets|row"
#define BJX_SENSOR_HEADINGS "sensor|sensors|sensorname|sensorid|resource|worker|col|column"
#define BJX_COST_HEADINGS "cost|costs|value|weight|distance|score"

/* Cells are terminated UTF-8, without their quotes and outer spaces. */
typedef struct bjx_sheet {
    size_t rows, cols;
    const char **headings; /* by column; "" where there is none */
    const char **cells;    /* row by row */
    int64_t heading_line;
    int64_t *lines; /* by row */
    char decimal;   /* 0 if the numbers leave it in doubt */
    char *text;     /* what the cells point into */
} bjx_sheet;

/* Reads the rows under the first line that has one of the `expected` headings, written as for
 * bjx_sheet_column. `decimal` is as in bjx_read_options. After an error there is nothing to free,
 * and the message gives the line. Time and memory are linear in `size`. */
BJX_API bjx_error bjx_read_sheet(const void *bytes, size_t size, const char *expected, char decimal,
                                 bjx_sheet *sheet, bjx_fault *fault);

/* Frees the arrays, and zeroes `sheet`. */
BJX_API void bjx_sheet_free(bjx_sheet *sheet);

/* The first column with one of the `headings`, or -1. They are lowercase letters and digits, parted
 * by bars, as in "skipcost|penalty". A sheet's heading may differ in case, spaces and punctuation,
 * and may end with a remark in brackets. */
BJX_API int64_t bjx_sheet_column(const bjx_sheet *sheet, const char *headings);

static inline const char *bjx_sheet_cell(const bjx_sheet *sheet, size_t row, size_t col) {
    return sheet->cells[row * sheet->cols + col];
}

/* The number in a cell, which may be infinite. A blank, a dash or N/A gives NaN. Other text is an
 * error that gives the line. */
BJX_API bjx_error bjx_sheet_number(const bjx_sheet *sheet, size_t row, size_t col,
                                   bjx_total *number, bjx_fault *fault);

#endif
