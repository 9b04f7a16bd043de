/* Tables, aligned for a person or as CSV for a spreadsheet. */
#ifndef BJX_CLI_TABLE_H
#define BJX_CLI_TABLE_H

#include "bijex/formats.h"

#include <stdio.h>

/* The digits of a total, which hide the rounding of a sum such as 0.1 + 0.2. */
#define BJX_TOTAL_DIGITS 15

/* Users' text if `text` is set, and otherwise a number. */
typedef struct bjx_cell {
    const char *text;
    bjx_total number;
} bjx_cell;

typedef struct bjx_table {
    const char *const *headings; /* NULL for a CSV that continues another */
    size_t rows, cols;
    const bjx_cell *cells; /* row by row */
} bjx_table;

static inline bjx_total bjx_whole_number(int64_t number) {
    return (bjx_total){.value = (double)number,
                       .is_integer = true,
                       .high = number < 0 ? -1 : 0,
                       .low = (uint64_t)number};
}

/* The name of a row or column, or its index if `names` is NULL. */
static inline bjx_cell bjx_label_cell(const bjx_names *names, int64_t index) {
    return (bjx_cell){names ? bjx_name_at(names, (size_t)index) : NULL, bjx_whole_number(index)};
}

/* Prints "title: a, b, c", up to as many as a person takes in; or nothing if there are none. */
void bjx_print_labels(FILE *out, const char *title, const bjx_names *names, const int64_t *indices,
                      size_t count);

/* Begins a CSV. Spreadsheets misread accents unless a byte-order mark says that they are UTF-8. */
void bjx_mark_csv_encoding(FILE *out, const bjx_names *rows, const bjx_names *cols);

/* Rounds floats to the digits that a person reads. */
void bjx_print_table(FILE *out, const bjx_table *table);

/* Numbers read back unchanged, and text cannot run as a formula. */
void bjx_write_csv(FILE *out, const bjx_table *table);

#endif
