/* Tables of costs with names: a grid of rows by columns, or a list of row, column and cost. */
#include "base/status.h"
#include "formats/dialect.h"
#include "formats/readers.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LONGEST_NAME = 4000 /* bytes */
};

/* Adds the last cell read to `names`, unless it is there. `kind` is for messages. */
static bjx_error read_name(const bjx_text *text, bjx_names *names, const char *kind, int64_t *index,
                           bjx_fault *fault) {
    char name[LONGEST_NAME + 1];
    char *end = name;
    if (text->cell.begin == text->cell.end)
        return bjx_invalid_text(fault, text->place, "the name of the %s is missing", kind);
    if (text->cell.end - text->cell.begin > LONGEST_NAME)
        return bjx_invalid_text(fault, text->place, "a name may have %d bytes at most",
                                LONGEST_NAME);
    BJX_TRY(bjx_copy_cell(text, &end, fault));
    *index = bjx_names_add(names, name, (size_t)(end - 1 - name));
    return *index < 0 ? bjx_out_of_memory(fault) : BJX_OK;
}

static bjx_error read_new_name(const bjx_text *text, bjx_names *names, const char *kind,
                               bjx_fault *fault) {
    int64_t count = (int64_t)bjx_names_count(names);
    int64_t index = 0;
    BJX_TRY(read_name(text, names, kind, &index, fault));
    if (index == count)
        return BJX_OK;
    return bjx_invalid_text(fault, text->place, "an earlier %s is named \"%s\" too", kind,
                            bjx_excerpt_of(text->cell).text);
}

/* A spreadsheet's sums must not be solved for as if they were one more task or sensor. */
static bjx_error check_not_total(const bjx_names *names, const char *kind, int64_t line,
                                 bjx_fault *fault) {
    size_t count = bjx_names_count(names);
    const char *last = count > 1 ? bjx_name_at(names, count - 1) : "";
    if (!bjx_is_heading((bjx_span){last, last + strlen(last)}, "total|totals|grandtotal|sum"))
        return BJX_OK;
    return bjx_invalid_text(fault, (bjx_place){.line = line},
                            "the last %s seems to hold totals; delete it or, if it holds costs, "
                            "move or rename it",
                            kind);
}

/* Remarks and, left of the names, row numbers, which may have no heading. */
static bool is_aside(bjx_span heading, bool is_left_of_names) {
    return bjx_is_heading(heading, "note|notes|comment|comments|remark|remarks|description") ||
           (is_left_of_names && (heading.begin == heading.end || bjx_span_is(heading, "#") ||
                                 bjx_is_heading(heading, "id|no|nr|number|index")));
}

typedef struct grid_column {
    size_t run; /* how many columns of costs follow one another from here */
    bool is_aside;
} grid_column;

static bjx_error read_column_names(bjx_reading *reading, const bjx_layout *layout,
                                   grid_column *columns) {
    bjx_text heading = layout->heading;
    for (int64_t cell = 0; cell < layout->width && bjx_next_cell(&heading); cell++) {
        columns[cell].is_aside = is_aside(heading.cell, cell < layout->row_name);
        columns[cell].run = cell != layout->row_name && !columns[cell].is_aside &&
                            heading.cell.begin != heading.cell.end;
        if (columns[cell].run)
            BJX_TRY(read_new_name(&heading, reading->file->col_names, "column", reading->fault));
    }
    for (int64_t cell = layout->width - 1; cell > 0; cell--)
        columns[cell - 1].run += columns[cell - 1].run ? columns[cell].run : 0;
    return check_not_total(reading->file->col_names, "column", heading.place.line, reading->fault);
}

static bjx_error read_grid_row(bjx_reading *reading, const bjx_layout *layout,
                               const grid_column *columns) {
    bjx_text *text = &reading->text;
    for (;;) {
        bjx_values_append_run(&reading->values, text, columns[text->place.cell].run);
        int64_t cell = text->place.cell;
        bjx_value value;
        if (cell == layout->width || !bjx_next_value(text, &value))
            break;
        if (columns[cell].run)
            BJX_TRY(bjx_values_append(&reading->values, value, text, reading->fault));
        else if (cell == layout->row_name)
            BJX_TRY(read_new_name(text, reading->file->row_names, "row", reading->fault));
        else if (value.kind != BJX_BLANK && !columns[cell].is_aside)
            return bjx_invalid_text(reading->fault, text->place,
                                    "\"%s\" is in a column that has no name on line %" PRId64,
                                    bjx_excerpt_of(text->cell).text, layout->heading.place.line);
    }
    return bjx_finish_named_row(text, layout->width, layout->heading.place.line, reading->fault);
}

static bjx_error read_grid(bjx_reading *reading, const bjx_layout *layout) {
    grid_column *columns = calloc((size_t)layout->width + 1, sizeof *columns);
    if (!columns)
        return bjx_out_of_memory(reading->fault);
    bjx_error error = read_column_names(reading, layout, columns);
    int64_t last_line = 0;
    for (; error == BJX_OK && bjx_next_line(&reading->text); last_line = reading->text.place.line)
        error = read_grid_row(reading, layout, columns);
    free(columns);
    return error ? error
                 : check_not_total(reading->file->row_names, "row", last_line, reading->fault);
}

/* Reads the names of a line into `entry`, and with `values` also its cost. */
static bjx_error read_pair(bjx_reading *reading, const bjx_layout *layout, bjx_values *values,
                           bjx_entry *entry) {
    bjx_text *text = &reading->text;
    int64_t row = 0;
    int64_t col = 0;
    for (int64_t cell = 0; cell < layout->width && bjx_next_cell(text); cell++) {
        if (cell == layout->row_name)
            BJX_TRY(read_name(text, reading->file->row_names, "row", &row, reading->fault));
        else if (cell == layout->col_name)
            BJX_TRY(read_name(text, reading->file->col_names, "column", &col, reading->fault));
        else if (cell == layout->cost && values)
            BJX_TRY(bjx_values_append(values, bjx_cell_value(text->cell, text->dialect.decimal),
                                      text, reading->fault));
    }
    *entry = (bjx_entry){(uint32_t)row, (uint32_t)col};
    int64_t top = layout->body.place.line + (layout->heading.place.line == 0);
    return bjx_finish_named_row(text, layout->width, top, reading->fault);
}

static bjx_excerpt excerpt_of_name(const bjx_names *names, size_t index) {
    const char *name = bjx_name_at(names, index);
    return bjx_excerpt_of((bjx_span){name, name + strlen(name)});
}

static bjx_error refuse_repeat(bjx_reading *reading, const bjx_layout *layout, bjx_entry repeated) {
    int64_t lines[2] = {0};
    reading->text = layout->body;
    for (int found = 0; found < 2 && bjx_next_line(&reading->text);) {
        bjx_entry entry = {0};
        BJX_TRY(read_pair(reading, layout, NULL, &entry));
        if (entry.row == repeated.row && entry.col == repeated.col)
            lines[found++] = reading->text.place.line;
    }
    return bjx_invalid_text(reading->fault, (bjx_place){.line = lines[1]},
                            "\"%s\" with \"%s\" already has a cost, from line %" PRId64,
                            excerpt_of_name(reading->file->row_names, repeated.row).text,
                            excerpt_of_name(reading->file->col_names, repeated.col).text, lines[0]);
}

static bjx_error read_list(bjx_reading *reading, const bjx_layout *layout) {
    while (bjx_next_line(&reading->text)) {
        bjx_entry entry = {0};
        BJX_TRY(read_pair(reading, layout, &reading->values, &entry));
        BJX_TRY(bjx_reserve_entries(reading));
        reading->entries[reading->values.count - 1] = entry;
    }
    return BJX_OK;
}

bjx_error bjx_read_named(bjx_reading *reading, bjx_layout layout, char decimal) {
    bjx_matrix_file *file = reading->file;
    layout.body.dialect.decimal = decimal;
    if (!decimal)
        BJX_TRY(bjx_choose_decimal(&layout.body, reading->fault));
    reading->text = layout.body;
    file->row_names = bjx_names_create();
    file->col_names = bjx_names_create();
    if (!file->row_names || !file->col_names)
        return bjx_out_of_memory(reading->fault);

    BJX_TRY(layout.is_list ? read_list(reading, &layout) : read_grid(reading, &layout));
    file->matrix.rows = bjx_names_count(file->row_names);
    file->matrix.cols = bjx_names_count(file->col_names);
    if (!layout.is_list)
        return BJX_OK;
    bjx_entry repeated = {0};
    bool has_repeat = false;
    BJX_TRY(bjx_build_rows(reading, &has_repeat, &repeated));
    return has_repeat ? refuse_repeat(reading, &layout, repeated) : BJX_OK;
}
