/* Matrix Market files: a banner, a line of sizes, then entries or the values column by column. */
#include "base/status.h"
#include "formats/readers.h"

#include <stdlib.h>

#define BANNER "%%matrixmarket"

typedef struct banner {
    bool is_coordinate, is_pattern, is_real;
    bjx_symmetry symmetry;
} banner;

bjx_span bjx_find_mtx_banner(const char *start, const bjx_text *text) {
    bjx_text first = *text;
    const char *end = bjx_next_line(&first) ? first.line.begin : text->rest.end;
    const ptrdiff_t length = sizeof BANNER - 1;
    for (const char *at = start; end - at >= length; at++) {
        if (!bjx_span_is((bjx_span){at, at + length}, BANNER))
            continue;
        bjx_span words = {at + length, at + length};
        while (words.end < end && *words.end != '\n' && *words.end != '\r')
            words.end++;
        return words;
    }
    return (bjx_span){0};
}

/* Reads one of the NULL-ended `choices`, and gives its index. */
static bjx_error read_choice(bjx_text *words, const char *const *choices, int *index,
                             bjx_fault *fault) {
    if (!bjx_next_cell(words))
        words->cell.begin = words->cell.end;
    for (*index = 0; choices[*index]; ++*index)
        if (bjx_span_is(words->cell, choices[*index]))
            return BJX_OK;
    bjx_invalid(fault, "the Matrix Market banner has \"%s\" in place of %s",
                bjx_excerpt_of(words->cell).text, choices[0]);
    for (int k = 1; choices[k]; k++)
        bjx_fault_append(fault, "%s%s", choices[k + 1] ? ", " : " or ", choices[k]);
    return BJX_INVALID_INPUT;
}

static bjx_error read_banner(bjx_span line, banner *kind, bjx_fault *fault) {
    static const char *const objects[] = {"matrix", NULL};
    static const char *const layouts[] = {"coordinate", "array", NULL};
    static const char *const fields[] = {"pattern",          "real", "double", "integer",
                                         "unsigned-integer", NULL};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", NULL};
    if (!line.begin)
        return bjx_invalid(fault, "the file does not begin with %%%%MatrixMarket");
    bjx_text words = {.dialect.separator = ' ', .line = line, .next = line.begin};
    int index = 0;
    BJX_TRY(read_choice(&words, objects, &index, fault));
    BJX_TRY(read_choice(&words, layouts, &index, fault));
    kind->is_coordinate = index == 0;
    /* An array cannot be a pattern. */
    BJX_TRY(read_choice(&words, fields + !kind->is_coordinate, &index, fault));
    kind->is_pattern = bjx_span_is(words.cell, "pattern");
    kind->is_real = bjx_span_is(words.cell, "real") || bjx_span_is(words.cell, "double");
    BJX_TRY(read_choice(&words, symmetries, &index, fault));
    kind->symmetry = (bjx_symmetry)index;
    return BJX_OK;
}

/* Gives the number of lines that are to follow. */
static bjx_error read_sizes(bjx_reading *reading, banner kind, size_t *promised) {
    bjx_text *text = &reading->text;
    bjx_matrix *matrix = &reading->file->matrix;
    if (!bjx_next_line(text) || !bjx_next_count(text, &matrix->rows) ||
        !bjx_next_count(text, &matrix->cols) ||
        (kind.is_coordinate && !bjx_next_count(text, promised)) || bjx_next_cell(text))
        return bjx_invalid_text(reading->fault, bjx_line_of(text), "expected the numbers of %s",
                                kind.is_coordinate ? "rows, columns and entries"
                                                   : "rows and columns");
    size_t n = matrix->rows;
    if (kind.symmetry != BJX_GENERAL && n != matrix->cols)
        return bjx_invalid_text(reading->fault, bjx_line_of(text),
                                "a symmetric matrix cannot be %zu x %zu", n, matrix->cols);
    BJX_TRY(bjx_check_shape(n, matrix->cols, (size_t)(text->rest.end - text->rest.begin),
                            reading->fault));
    if (kind.is_coordinate)
        return BJX_OK;
    if (kind.symmetry == BJX_GENERAL)
        *promised = n * matrix->cols;
    else
        *promised = kind.symmetry == BJX_SYMMETRIC ? n * (n + 1) / 2 : n * (n - 1) / 2;
    return BJX_OK;
}

/* The values are the lower triangle by columns, each followed by its mirror image. */
static bjx_error unfold_triangle(bjx_reading *reading, bjx_symmetry symmetry) {
    size_t n = reading->file->matrix.rows;
    size_t zero = reading->values.count;
    BJX_TRY(bjx_append_mirrored(reading, (bjx_value){.kind = BJX_INTEGER}, BJX_GENERAL));
    size_t *order = malloc((n * n + 1) * sizeof *order);
    if (!order)
        return bjx_out_of_memory(reading->fault);
    size_t next = 0;
    for (size_t col = 0; col < n; col++) {
        order[col * n + col] = zero;
        for (size_t row = col + (symmetry == BJX_SKEW_SYMMETRIC); row < n; row++) {
            order[col * n + row] = next++;
            order[row * n + col] = next++;
        }
    }
    bjx_error error = bjx_values_gather(&reading->values, order, n * n, reading->fault);
    free(order);
    return error;
}

static bjx_error read_array(bjx_reading *reading, bjx_symmetry symmetry, size_t *found) {
    reading->file->matrix.by_columns = true;
    for (; bjx_next_line(&reading->text); ++*found) {
        bjx_value value = {.kind = BJX_BLANK};
        bjx_next_value(&reading->text, &value);
        BJX_TRY(bjx_append_mirrored(reading, value, symmetry));
        if (bjx_next_cell(&reading->text))
            return bjx_invalid_text(reading->fault, reading->text.place,
                                    "a Matrix Market array has one value on each line");
    }
    return BJX_OK;
}

bjx_error bjx_read_mtx(bjx_reading *reading, bjx_span banner_words) {
    banner kind = {0};
    size_t promised = 0;
    size_t found = 0;
    BJX_TRY(read_banner(banner_words, &kind, reading->fault));
    BJX_TRY(read_sizes(reading, kind, &promised));
    bjx_place header = bjx_line_of(&reading->text);
    if (kind.is_real)
        reading->values = (bjx_values){.dtype = BJX_FLOAT64, .has_real = true};
    BJX_TRY(kind.is_coordinate ? bjx_read_entries(reading, kind.is_pattern, kind.symmetry, &found)
                               : read_array(reading, kind.symmetry, &found));
    if (found != promised)
        return bjx_invalid_text(reading->fault, header,
                                "the header promises %zu entries, but the file holds %zu", promised,
                                found);
    bool is_folded = !kind.is_coordinate && kind.symmetry != BJX_GENERAL;
    return is_folded ? unfold_triangle(reading, kind.symmetry) : BJX_OK;
}
