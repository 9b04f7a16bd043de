/* Plain matrices: one line of cells per row. */
#include "base/status.h"
#include "formats/dialect.h"
#include "formats/readers.h"

#include <inttypes.h>
#include <stdlib.h>

/* Fewer numbers than this count upwards too often by chance to be taken for labels. */
static const size_t LEAST_LABELS = 3;

typedef struct grid {
    size_t rows, width;
    int64_t first_line;
    size_t indent;         /* the blank cells that open the first row */
    size_t *blanks;        /* in each column */
    bjx_place first_short; /* the end of the first line that lacks its last cell */
} grid;

static bjx_error refuse_ragged(const grid *cells, bjx_place end, bjx_fault *fault) {
    return bjx_invalid_text(fault, (bjx_place){.line = end.line},
                            "this row has %" PRId64 " cell%s, but line %" PRId64 " has %zu",
                            end.cell, end.cell == 1 ? "" : "s", cells->first_line, cells->width);
}

/* Separators at the end of a line are harmless: any number too many, or, if the last column turns
 * out to be empty, one too few. */
static bjx_error finish_row(bjx_reading *reading, grid *cells) {
    bjx_text *text = &reading->text;
    bool has_extra = false;
    while (bjx_next_cell(text))
        has_extra |= text->cell.begin != text->cell.end;
    size_t found = (size_t)text->place.cell;
    if (has_extra || found + 1 < cells->width)
        return refuse_ragged(cells, text->place, reading->fault);
    cells->rows++;
    if (found >= cells->width)
        return BJX_OK;
    if (!cells->first_short.line)
        cells->first_short = text->place;
    cells->blanks[found]++;
    return bjx_values_append(&reading->values, (bjx_value){.kind = BJX_BLANK}, text,
                             reading->fault);
}

static bjx_error read_row(bjx_reading *reading, grid *cells) {
    bjx_text *text = &reading->text;
    for (size_t col = 0; col < cells->width; col++) {
        col += bjx_values_append_run(&reading->values, text, cells->width - col);
        bjx_value value;
        if (col == cells->width || !bjx_next_value(text, &value))
            break;
        cells->blanks[col] += value.kind == BJX_BLANK;
        cells->indent += value.kind == BJX_BLANK && cells->rows == 0 && col == cells->indent;
        BJX_TRY(bjx_values_append(&reading->values, value, text, reading->fault));
    }
    return finish_row(reading, cells);
}

/* The cells of the heading, if none is blank; otherwise 0. */
static size_t count_column_names(bjx_text heading) {
    while (bjx_next_cell(&heading))
        if (heading.cell.begin == heading.cell.end)
            return 0;
    return (size_t)heading.place.cell;
}

static bjx_error keep_columns(bjx_reading *reading, grid *cells, size_t first, size_t end) {
    size_t *order = malloc((cells->rows * (end - first) + 1) * sizeof *order);
    if (!order)
        return bjx_out_of_memory(reading->fault);
    size_t count = 0;
    for (size_t row = 0; row < cells->rows; row++)
        for (size_t col = first; col < end; col++)
            order[count++] = row * cells->width + col;
    bjx_error error = bjx_values_gather(&reading->values, order, count, reading->fault);
    free(order);
    cells->width = end - first;
    cells->indent -= first;
    return error;
}

/* Empty columns at either side are a spreadsheet's margins, unless the heading names them. */
static bjx_error drop_margins(bjx_reading *reading, grid *cells) {
    if (count_column_names(reading->heading) == cells->width)
        return BJX_OK;
    size_t first = 0;
    size_t end = cells->width;
    while (first < end && cells->blanks[end - 1] == cells->rows)
        end--;
    while (first < end && cells->blanks[first] == cells->rows)
        first++;
    for (size_t col = first; col < end; col++)
        if (cells->blanks[col] == cells->rows && reading->text.dialect.separator == '\t' &&
            cells->rows > 1)
            return bjx_invalid_text(reading->fault,
                                    (bjx_place){cells->first_line, (int64_t)col + 1},
                                    "this column is empty throughout; part cells with single tabs, "
                                    "or write N/A in it to forbid its pairs");
    return end - first == cells->width ? BJX_OK : keep_columns(reading, cells, first, end);
}

/* Whether `count` values, `step` apart, are 0, 1, 2... or 1, 2, 3... */
static bool counts_up(const bjx_values *values, size_t first, size_t step, size_t count) {
    bjx_matrix view = {.values = values->data, .dtype = values->dtype};
    double start = count ? bjx_double_at(&view, first) : -1;
    for (size_t k = 0, at = first; k < count; k++, at += step)
        if (bjx_double_at(&view, at) != start + (double)k ||
            (values->forbidden && values->forbidden[at]))
            return false;
    return start == 0 || start == 1;
}

/* As an OR-Library file does once a spreadsheet has padded its first line with separators. */
static bool begins_with_its_size(const bjx_reading *reading, const grid *cells) {
    const bjx_values *values = &reading->values;
    bjx_matrix view = {.values = values->data, .dtype = values->dtype};
    return cells->width >= LEAST_LABELS && cells->rows == cells->width + 1 && values->forbidden &&
           bjx_double_at(&view, 0) == (double)cells->width &&
           !memchr(values->forbidden + 1, 0, cells->width - 1);
}

/* What a table may have in place of costs, as pandas and spreadsheets write them, or NULL. */
static const char *suspected_labels(const bjx_reading *reading, const grid *cells) {
    const bjx_values *values = &reading->values;
    size_t rows = cells->rows;
    size_t width = cells->width;
    if (width > 1 && rows > 1 && cells->indent > 0 && counts_up(values, 1, 1, width - 1) &&
        counts_up(values, width, width, rows - 1))
        return "the first row and column count upwards like labels";
    if (reading->text.dialect.separator != ' ' && width >= LEAST_LABELS && rows == width + 1 &&
        counts_up(values, 0, 1, width))
        return "the first row counts upwards like labels";
    if (begins_with_its_size(reading, cells))
        return "this row holds only the number of rows";
    if (!reading->heading.place.line || (size_t)bjx_count_cells(reading->heading) != width)
        return NULL;
    if (values->forbidden && !memchr(values->forbidden, 0, width))
        return "this row has no numbers, and may belong to the heading";
    if (width == 3 && bjx_find_heading(reading->heading, BJX_COST_HEADINGS) == 2)
        return "the heading suggests a list of pairs";
    if ((rows >= LEAST_LABELS || width == rows + 1) && counts_up(values, 0, width, rows))
        return "the first column counts upwards like labels";
    return NULL;
}

static bjx_error read_grid(bjx_reading *reading, grid *cells) {
    do
        BJX_TRY(read_row(reading, cells));
    while (bjx_next_line(&reading->text));
    if (cells->first_short.line && cells->blanks[cells->width - 1] < cells->rows)
        return refuse_ragged(cells, cells->first_short, reading->fault);
    BJX_TRY(drop_margins(reading, cells));

    const char *suspicion = reading->guessing ? suspected_labels(reading, cells) : NULL;
    if (suspicion)
        return bjx_invalid_text(reading->fault, (bjx_place){.line = cells->first_line},
                                "%s; set the format to table if the file has names, or to plain if "
                                "it has only costs",
                                suspicion);
    reading->file->matrix.rows = cells->rows;
    reading->file->matrix.cols = cells->width;
    return bjx_check_shape(cells->rows, cells->width, reading->values.count, reading->fault);
}

bjx_error bjx_read_plain(bjx_reading *reading) {
    if (!bjx_next_line(&reading->text))
        return BJX_OK;
    grid cells = {.width = (size_t)bjx_count_cells(reading->text),
                  .first_line = reading->text.place.line};
    cells.blanks = calloc(cells.width, sizeof *cells.blanks);
    if (!cells.blanks)
        return bjx_out_of_memory(reading->fault);
    bjx_error error = read_grid(reading, &cells);
    free(cells.blanks);
    return error;
}
