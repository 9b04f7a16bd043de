#include "bijex/sheet.h"

#include "base/status.h"
#include "formats/dialect.h"
#include "formats/readers.h"

#include <math.h>
#include <stdlib.h>

static bjx_span span_of(const char *text) {
    return (bjx_span){text, text + strlen(text)};
}

/* The cells up to the last that is filled. `*filled` counts those that are. */
static size_t used_width(bjx_text line, size_t *filled) {
    size_t width = 0;
    for (*filled = 0; bjx_next_cell(&line);)
        if (line.cell.begin != line.cell.end) {
            width = (size_t)line.place.cell;
            ++*filled;
        }
    return width;
}

/* A title may be the same word as a heading, but it stands alone. */
static bool move_to_headings(bjx_text *text, const char *expected, size_t *width) {
    bool is_found = false;
    for (bjx_text line = *text; bjx_next_line(&line);) {
        if (bjx_find_heading(line, expected) < 0)
            continue;
        size_t filled = 0;
        *width = used_width(line, &filled);
        *text = line;
        is_found = true;
        if (filled > 1)
            break;
    }
    return is_found;
}

/* Checks every row first, so that the cells cannot outnumber the bytes. */
static bjx_error count_rows(bjx_text text, bjx_sheet *sheet, bjx_fault *fault) {
    for (; bjx_next_line(&text); sheet->rows++) {
        while ((size_t)text.place.cell < sheet->cols && bjx_next_cell(&text))
            continue;
        BJX_TRY(bjx_finish_named_row(&text, (int64_t)sheet->cols, sheet->heading_line, fault));
    }
    return BJX_OK;
}

static bjx_error copy_cells(bjx_text text, bjx_sheet *sheet, bjx_fault *fault) {
    sheet->text = malloc((size_t)(text.rest.end - text.line.begin) + 1);
    sheet->headings = malloc(((sheet->rows + 1) * sheet->cols + 1) * sizeof *sheet->headings);
    sheet->lines = malloc((sheet->rows + 1) * sizeof *sheet->lines);
    if (!sheet->text || !sheet->headings || !sheet->lines)
        return bjx_out_of_memory(fault);
    sheet->cells = sheet->headings + sheet->cols;
    char *out = sheet->text;
    for (size_t line = 0; line <= sheet->rows; line++) {
        for (size_t col = 0; col < sheet->cols && bjx_next_cell(&text); col++) {
            sheet->headings[line * sheet->cols + col] = out;
            BJX_TRY(bjx_copy_cell(&text, &out, fault));
        }
        bjx_next_line(&text);
        sheet->lines[line] = text.place.line;
    }
    return BJX_OK;
}

bjx_error bjx_read_sheet(const void *bytes, size_t size, const char *expected, char decimal,
                         bjx_sheet *sheet, bjx_fault *fault) {
    *sheet = (bjx_sheet){.decimal = decimal};
    bjx_span all = {size ? bytes : "", NULL};
    all.end = all.begin + size;
    BJX_TRY(bjx_check_is_text(all, fault));
    bjx_text text = bjx_open_with_names(all);
    if (!move_to_headings(&text, expected, &sheet->cols))
        return bjx_invalid(fault, "the table needs a line of headings, with one such as \"%.*s\"",
                           (int)strcspn(expected, "|"), expected);
    sheet->heading_line = text.place.line;
    bjx_fault doubt;
    if (!decimal && bjx_choose_decimal(&text, &doubt) == BJX_OK)
        sheet->decimal = text.dialect.decimal;
    bjx_error error = count_rows(text, sheet, fault);
    if (error == BJX_OK)
        error = copy_cells(text, sheet, fault);
    if (error != BJX_OK)
        bjx_sheet_free(sheet);
    return error;
}

void bjx_sheet_free(bjx_sheet *sheet) {
    free(sheet->text);
    free(sheet->headings);
    free(sheet->lines);
    *sheet = (bjx_sheet){0};
}

int64_t bjx_sheet_column(const bjx_sheet *sheet, const char *headings) {
    for (size_t col = 0; col < sheet->cols; col++)
        if (bjx_is_heading(span_of(sheet->headings[col]), headings))
            return (int64_t)col;
    return -1;
}

bjx_error bjx_sheet_number(const bjx_sheet *sheet, size_t row, size_t col, bjx_total *number,
                           bjx_fault *fault) {
    bjx_span cell = span_of(bjx_sheet_cell(sheet, row, col));
    bjx_place place = {sheet->lines[row], (int64_t)col + 1};
    if (!sheet->decimal && strpbrk(cell.begin, ".,"))
        return bjx_refuse_doubtful_number(cell, place, fault);
    bjx_value value = bjx_cell_value(cell, sheet->decimal == ',' ? ',' : '.');
    if (value.kind == BJX_INTEGER)
        *number = bjx_integer_total(value.integer);
    else if (value.kind == BJX_UNSIGNED)
        *number = bjx_integer_total((uint64_t)value.integer);
    else if (value.kind <= BJX_WIDE_INTEGER)
        *number = (bjx_total){.value = value.real};
    else if (value.kind == BJX_PLUS_INFINITY || value.kind == BJX_MINUS_INFINITY)
        *number = (bjx_total){.value = value.kind == BJX_PLUS_INFINITY ? INFINITY : -INFINITY};
    else if (value.kind <= BJX_FORBIDDEN)
        *number = (bjx_total){.value = NAN};
    else
        return bjx_invalid_text(fault, place, "\"%s\" is not a number", bjx_excerpt_of(cell).text);
    return BJX_OK;
}
