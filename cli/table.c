#include "table.h"

#include "process.h"

#include <csv.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum {
    SHOWN_DIGITS = 12, /* enough for cents among billions, and short of rounding noise */
    GAP = 2,
    MOST_LISTED = 20, /* JSON has them all */
};

/* In a terminal's columns. What cannot be printed is shown as one mark. */
static int width_of(const char *text) {
    int width = 0;
    while (*text) {
        wchar_t character = (unsigned char)*text;
        int length = character < 0x80 ? 1 : mbtowc(&character, text, strlen(text));
        int columns = length > 1 ? wcwidth(character) : 1;
        width += columns < 0 ? 1 : columns;
        text += length > 1 ? length : 1;
    }
    return width;
}

static int width_of_cell(bjx_cell cell) {
    return width_of(cell.text ? cell.text : bjx_numeral_of(cell.number, SHOWN_DIGITS).text);
}

static void print_cell(FILE *out, const char *text, int width, bool to_the_left, bool is_last) {
    int padding = width - width_of(text);
    bjx_print(out, "%*s", to_the_left ? 0 : padding, "");
    bjx_print_safely(out, text);
    if (is_last)
        bjx_print(out, "\n");
    else
        bjx_print(out, "%*s", GAP + (to_the_left ? padding : 0), "");
}

void bjx_print_table(FILE *out, const bjx_table *table) {
    if (table->rows == 0)
        return;
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    int *widths = bjx_allocate(table->cols, sizeof *widths);
    for (size_t col = 0; col < table->cols; col++) {
        widths[col] = width_of(table->headings[col]);
        for (size_t row = 0; row < table->rows; row++) {
            int width = width_of_cell(table->cells[row * table->cols + col]);
            widths[col] = width > widths[col] ? width : widths[col];
        }
        print_cell(out, table->headings[col], widths[col], table->cells[col].text != NULL,
                   col + 1 == table->cols);
    }
    for (size_t row = 0; row < table->rows; row++)
        for (size_t col = 0; col < table->cols; col++) {
            bjx_cell cell = table->cells[row * table->cols + col];
            print_cell(out, cell.text ? cell.text : bjx_numeral_of(cell.number, SHOWN_DIGITS).text,
                       widths[col], cell.text != NULL, col + 1 == table->cols);
        }
    free(widths);
}

void bjx_print_labels(FILE *out, const char *title, const bjx_names *names, const int64_t *indices,
                      size_t count) {
    if (count == 0)
        return;
    bjx_print(out, "%s:", title);
    for (size_t k = 0; k < count && k < MOST_LISTED; k++) {
        bjx_cell label = bjx_label_cell(names, indices[k]);
        bjx_print(out, "%s ", k ? "," : "");
        bjx_print_safely(out, label.text ? label.text : bjx_numeral_of(label.number, 0).text);
    }
    if (count > MOST_LISTED)
        bjx_print(out, " and %zu more", count - MOST_LISTED);
    bjx_print(out, "\n");
}

static bool are_ascii(const bjx_names *names) {
    for (size_t k = 0; k < bjx_names_count(names); k++)
        for (const char *at = bjx_name_at(names, k); *at; at++)
            if (*at & 0x80)
                return false;
    return true;
}

void bjx_mark_csv_encoding(FILE *out, const bjx_names *rows, const bjx_names *cols) {
    if (!are_ascii(rows) || !are_ascii(cols))
        bjx_print(out, "\xef\xbb\xbf");
}

/* Spreadsheets take a leading apostrophe to mean that what follows is text. */
static void write_text(FILE *out, const char *text) {
    bool could_be_formula = *text && strchr("=+-@\t\r", *text);
    char *field = bjx_format_text("%s%s", could_be_formula ? "'" : "", text);
    if (*field)
        csv_fwrite(out, field, strlen(field));
    free(field);
}

void bjx_write_csv(FILE *out, const bjx_table *table) {
    for (size_t col = 0; table->headings && col < table->cols; col++)
        bjx_print(out, "%s%c", table->headings[col], col + 1 < table->cols ? ',' : '\n');
    for (size_t k = 0; k < table->rows * table->cols; k++) {
        if (table->cells[k].text)
            write_text(out, table->cells[k].text);
        else
            (void)fputs(bjx_numeral_of(table->cells[k].number, 0).text, out);
        (void)fputc((k + 1) % table->cols ? ',' : '\n', out);
    }
}
