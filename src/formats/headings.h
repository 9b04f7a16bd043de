/* Finding the headings of a table with names, and reading its rows and names. */
#ifndef BJX_FORMATS_HEADINGS_H
#define BJX_FORMATS_HEADINGS_H

#include "bijex/sheet.h"
#include "formats/text.h"

/* Whether a cell is one of `headings`; see bjx_sheet_column. */
bool bjx_is_heading(bjx_span cell, const char *headings);

/* The 0-based place of the first cell of the line that is one of `headings`, or -1. */
int64_t bjx_find_heading(bjx_text line, const char *headings);

/* A table of costs with names. Places of cells count from 0. */
typedef struct bjx_layout {
    bjx_text heading; /* on the headings, or on line 0 if there are none */
    bjx_text body;    /* before the first row */
    int64_t width;    /* up to the last heading */
    int64_t row_name; /* the cell that names the row */
    bool is_list;     /* each line is one pair, with these two cells: */
    int64_t col_name, cost;
    bool is_certain; /* it cannot be taken for a plain matrix */
} bjx_layout;

/* `text` comes from bjx_open_with_names. False if it has no headings and is no list of pairs.
 * If it `is_table` for sure, a first line of numbers is taken for headings. */
bool bjx_find_layout(bjx_text text, bool is_table, bjx_layout *layout);

/* Checks the rest of a line, whose cells up to `width` have been read, against the headings. */
bjx_error bjx_finish_named_row(bjx_text *line, int64_t width, int64_t heading_line,
                               bjx_fault *fault);

/* Writes the last cell read as its author meant it, with a terminator, and moves `*out` past that.
 * There must be room for one byte more than the cell has. */
bjx_error bjx_copy_cell(const bjx_text *text, char **out, bjx_fault *fault);

#endif
