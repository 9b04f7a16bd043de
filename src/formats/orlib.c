/* OR-Library's assignment problems: n, then either n² costs or a list of pairs with their costs.
 * QAPLIB's are n and then 2n² numbers, some with their optimum beside n or at the end. */
#include "base/status.h"
#include "formats/dialect.h"
#include "formats/readers.h"

#include <stdio.h>

/* Enough to show the layout; splitting every line would double the time of reading. */
static const size_t LINES_TO_SPLIT = 100;

/* Saturates, since a header may hold any number. */
static size_t squared(size_t n) {
    return n > UINT32_MAX ? SIZE_MAX : n * n;
}

static size_t bytes_left(const bjx_text *text) {
    return (size_t)(text->rest.end - (text->next ? text->next : text->rest.begin));
}

/* The lines after the size. */
typedef struct outline {
    size_t lines;
    int64_t width;  /* 1 or 3 if all lines have that many cells, and otherwise 0 */
    bool are_pairs; /* each line begins with two indices from 1 to n */
} outline;

static bool next_is_index(bjx_text *text, size_t n) {
    size_t index = 0;
    return bjx_next_count(text, &index) && index >= 1 && index <= n;
}

/* Only the first lines are split: they settle the format unless the count of lines is in doubt. */
static outline outline_of(bjx_text text, size_t n, size_t lines_to_split) {
    outline found = {.are_pairs = true};
    for (; bjx_next_line(&text); found.lines++) {
        if (found.lines >= lines_to_split)
            continue;
        int64_t width = bjx_count_cells(text);
        if ((width != 1 && width != 3) || (found.lines > 0 && width != found.width))
            return (outline){.lines = found.lines + 1};
        found.width = width;
        for (int cell = 0; cell < 2; cell++)
            found.are_pairs &= next_is_index(&text, n);
    }
    return found;
}

static bjx_error refuse_ambiguous(const bjx_text *header, size_t n, bjx_format other,
                                  const char *description, bjx_fault *fault) {
    return bjx_invalid_text(fault, bjx_line_of(header),
                            "the numbers below may be a %zu x %zu matrix or %s; set the format to "
                            "orlib or %s",
                            n, n, description, bjx_format_name(other));
}

/* Whether a header of two numbers has two square matrices below it, rather than two columns. */
static bool has_two_squares(bjx_text header, size_t n) {
    size_t count = 0;
    if (n < 3 || bjx_next_cell(&header))
        return false;
    while (bjx_next_line(&header)) {
        int64_t width = bjx_count_cells(header);
        if (count == 0 && width <= 2)
            return false;
        count += (size_t)width;
    }
    return count % 2 == 0 && count / 2 == squared(n);
}

bjx_error bjx_guess_layout(const bjx_text *text, bjx_format *format, bjx_fault *fault) {
    bjx_text header = *text;
    size_t n = 0;
    *format = BJX_FORMAT_PLAIN;
    if (!bjx_next_line(&header) || !bjx_next_count(&header, &n))
        return BJX_OK;
    if (bjx_next_cell(&header)) {
        *format = has_two_squares(header, n) ? BJX_FORMAT_QAPLIB : BJX_FORMAT_PLAIN;
        return BJX_OK;
    }
    outline body = outline_of(header, n, LINES_TO_SPLIT);
    if (body.lines == 0)
        return BJX_OK;
    if (body.width == 1 && body.lines == squared(n) && n == 1)
        return refuse_ambiguous(&header, n, BJX_FORMAT_PLAIN, "the rest of one column", fault);
    if (body.width == 1 && body.lines != squared(n))
        return BJX_OK;
    bool fills_square = 3 * body.lines == squared(n);
    if (body.width == 3 && fills_square && outline_of(header, n, SIZE_MAX).are_pairs)
        return refuse_ambiguous(&header, n, BJX_FORMAT_ORLIB_SPARSE, "a list of pairs", fault);
    /* With fewer pairs than rows, a dense file cut short is the likelier reading. */
    bool is_sparse = body.width == 3 && !fills_square && body.lines >= n;
    is_sparse &= body.are_pairs || 3 * body.lines != 2 * squared(n);
    *format = is_sparse ? BJX_FORMAT_ORLIB_SPARSE : BJX_FORMAT_ORLIB;
    return BJX_OK;
}

static bjx_error read_size(bjx_reading *reading, size_t *n) {
    bjx_text *text = &reading->text;
    if (!bjx_next_line(text) || !bjx_next_count(text, n))
        return bjx_invalid_text(reading->fault, bjx_line_of(text),
                                "an OR-Library or QAPLIB file begins with its number of rows");
    reading->file->matrix.rows = reading->file->matrix.cols = *n;
    return BJX_OK;
}

static bjx_error refuse_count(const bjx_reading *reading, bjx_place header, size_t n,
                              const char *amount) {
    if (reading->file->format == BJX_FORMAT_QAPLIB)
        return bjx_invalid_text(
            reading->fault, header,
            "the header promises two matrices of %zu x %zu numbers, but the file holds %s", n, n,
            amount);
    bjx_invalid_text(reading->fault, header,
                     "the header promises %zu x %zu costs, but the file holds %s", n, n, amount);
    if (reading->guessing && reading->values.count > squared(n))
        bjx_fault_append(reading->fault, ", and QAPLIB's two matrices would be %zu", 2 * n * n);
    if (reading->guessing)
        bjx_fault_append(reading->fault, "; if it lists pairs, set the format to orlib-sparse");
    return BJX_INVALID_INPUT;
}

bjx_error bjx_read_orlib(bjx_reading *reading) {
    bjx_text *text = &reading->text;
    size_t n = 0;
    BJX_TRY(read_size(reading, &n));
    bjx_place header = bjx_line_of(text);
    bjx_matrix_file *file = reading->file;
    bool is_qaplib = file->format == BJX_FORMAT_QAPLIB;
    if (is_qaplib && bjx_count_cells(*text) == 2)
        bjx_next_cell(text);
    if (squared(n) > bytes_left(text))
        return refuse_count(reading, header, n, "fewer");
    BJX_TRY(bjx_values_reserve(&reading->values, n * n, reading->fault));
    do {
        while (text->next) {
            bjx_values_append_run(&reading->values, text, SIZE_MAX);
            bjx_value value;
            /* A blank that ends a line is only a last separator. */
            if (bjx_next_value(text, &value) && (value.kind != BJX_BLANK || text->next))
                BJX_TRY(bjx_values_append(&reading->values, value, text, reading->fault));
        }
    } while (bjx_next_line(text));
    if (!is_qaplib && reading->values.count == n * n)
        return BJX_OK;
    if ((is_qaplib || (reading->guessing && n > 0)) && reading->values.count / 2 == n * n) {
        file->format = BJX_FORMAT_QAPLIB;
        file->is_stack = true;
        file->count = 2;
        return BJX_OK;
    }
    char amount[sizeof "18446744073709551615"];
    (void)snprintf(amount, sizeof amount, "%zu", reading->values.count);
    return refuse_count(reading, header, n, amount);
}

bjx_error bjx_read_orlib_sparse(bjx_reading *reading) {
    size_t n = 0;
    BJX_TRY(read_size(reading, &n));
    if (bjx_next_cell(&reading->text))
        return bjx_invalid_text(reading->fault, reading->text.place,
                                "the number of rows must stand alone on its line");
    BJX_TRY(bjx_check_shape(n, n, bytes_left(&reading->text), reading->fault));
    size_t line_count = 0;
    return bjx_read_entries(reading, false, BJX_GENERAL, &line_count);
}
