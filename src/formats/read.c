/* Choosing the reader for a file. */
#include "base/status.h"
#include "formats/dialect.h"
#include "formats/readers.h"

#include <stdlib.h>

/* An answer takes memory for every row and column, filled or not. A file may have this many of
 * them beyond one for each of its bytes. */
static const size_t SPARE_SIDE = 2000000;

/* Binary files show a zero byte well within this many. */
static const size_t BYTES_TO_SNIFF = 256;

const char *bjx_format_name(bjx_format format) {
    static const char *const names[] = {"auto", "plain", "orlib", "orlib-sparse",
                                        "mtx",  "npy",   "table", "qaplib"};
    return (size_t)format < sizeof names / sizeof *names ? names[format] : NULL;
}

bool bjx_next_count(bjx_text *text, size_t *count) {
    bjx_value value;
    if (!bjx_next_value(text, &value) || value.kind != BJX_INTEGER || value.integer < 0)
        return false;
    *count = (size_t)value.integer;
    return true;
}

bjx_error bjx_check_shape(size_t rows, size_t cols, size_t file_size, bjx_fault *fault) {
    size_t side = rows > cols ? rows : cols;
    if (side > BJX_MAX_SIDE)
        return bjx_invalid(fault, "the matrix is %zu x %zu; the limit is %d rows or columns", rows,
                           cols, BJX_MAX_SIDE);
    if (side > SPARE_SIDE + file_size)
        return bjx_invalid(fault,
                           "the header promises %zu x %zu, but so short a file would leave nearly "
                           "all of that empty",
                           rows, cols);
    return BJX_OK;
}

static bool begins_with(bjx_span bytes, const char *lowercase) {
    size_t length = strlen(lowercase);
    return (size_t)(bytes.end - bytes.begin) >= length &&
           bjx_span_is((bjx_span){bytes.begin, bytes.begin + length}, lowercase);
}

bjx_error bjx_check_is_text(bjx_span bytes, bjx_fault *fault) {
    size_t size = (size_t)(bytes.end - bytes.begin);
    if (begins_with(bytes, "\xff\xfe") || begins_with(bytes, "\xfe\xff"))
        return bjx_invalid(
            fault, "the text is UTF-16; save it as UTF-8, or set the encoding option to utf-16");
    if (begins_with(bytes, "pk\x03\x04"))
        return bjx_invalid(fault, "this is a zip archive, as .xlsx and .npz files are; save the "
                                  "matrix as CSV or .npy");
    if (memchr(bytes.begin, 0, size < BYTES_TO_SNIFF ? size : BYTES_TO_SNIFF))
        return bjx_invalid(fault, "the file is neither UTF-8 text nor .npy");
    return BJX_OK;
}

static bjx_error read_numbers(bjx_reading *reading, char decimal) {
    bjx_text *text = &reading->text;
    bjx_format *format = &reading->file->format;
    const char *start = text->rest.begin;
    BJX_TRY(bjx_skip_titles(text, &reading->heading, reading->fault));
    bjx_span banner = bjx_find_mtx_banner(start, text);
    if (reading->guessing && banner.begin)
        *format = BJX_FORMAT_MTX;
    if (*format == BJX_FORMAT_MTX)
        return bjx_read_mtx(reading, banner);

    BJX_TRY(bjx_choose_dialect(text, decimal, reading->fault));
    if (reading->guessing)
        BJX_TRY(bjx_guess_layout(text, format, reading->fault));
    if (*format == BJX_FORMAT_PLAIN)
        return bjx_read_plain(reading);
    return *format == BJX_FORMAT_ORLIB_SPARSE ? bjx_read_orlib_sparse(reading)
                                              : bjx_read_orlib(reading);
}

static bjx_error read_text(bjx_reading *reading, bjx_span bytes, bjx_read_options options) {
    bool is_table = options.format == BJX_FORMAT_TABLE;
    if (!is_table && (!reading->guessing || bjx_opens_with_numbers(reading->text)))
        return read_numbers(reading, options.decimal);
    bjx_layout layout;
    bool has_layout = bjx_find_layout(bjx_open_with_names(bytes), is_table, &layout);
    if (has_layout && (is_table || layout.is_certain)) {
        reading->file->format = BJX_FORMAT_TABLE;
        return bjx_read_named(reading, layout, options.decimal);
    }
    if (is_table)
        return bjx_invalid(reading->fault, "a table needs a line that names its columns");
    if (has_layout && options.expects_names)
        return bjx_invalid_text(reading->fault, bjx_line_of(&layout.heading),
                                "the first column may hold names or costs; write \"task\" above "
                                "it, or set the format to table or plain");
    return read_numbers(reading, options.decimal);
}

static bjx_error read_any(bjx_span bytes, bjx_read_options options, bjx_matrix_file *file,
                          bjx_fault *fault) {
    bool guessing = file->format == BJX_FORMAT_AUTO;
    if (guessing && begins_with(bytes, "\x93numpy"))
        file->format = BJX_FORMAT_NPY;
    if (file->format == BJX_FORMAT_NPY)
        return bjx_read_npy(bytes, file, fault);

    BJX_TRY(bjx_check_is_text(bytes, fault));
    bjx_reading reading = {.text = bjx_text_open(bytes),
                           .guessing = guessing,
                           .values = BJX_NO_VALUES,
                           .file = file,
                           .fault = fault};
    bjx_error error = read_text(&reading, bytes, options);
    if (error == BJX_OK)
        error = bjx_values_finish(&reading.values, file, fault);
    bjx_values_free(&reading.values);
    free(reading.entries);
    return error;
}

bjx_error bjx_read_matrix(const void *bytes, size_t size, const bjx_read_options *options,
                          bjx_matrix_file *file, bjx_fault *fault) {
    bjx_read_options chosen = options ? *options : (bjx_read_options){0};
    *file = (bjx_matrix_file){.format = chosen.format, .count = 1};
    if (!bjx_format_name(chosen.format))
        return bjx_invalid(fault, "the format is unknown");
    if (chosen.decimal && chosen.decimal != '.' && chosen.decimal != ',')
        return bjx_invalid(fault, "the decimal mark must be a point or a comma");
    const char *begin = size ? bytes : "";
    bjx_error error = read_any((bjx_span){begin, begin + size}, chosen, file, fault);
    if (error != BJX_OK)
        bjx_matrix_file_free(file);
    return error;
}

void bjx_matrix_file_free(bjx_matrix_file *file) {
    if (!file->in_place)
        free((void *)file->matrix.values);
    free((void *)file->matrix.forbidden);
    free((void *)file->matrix.offsets);
    free((void *)file->matrix.indices);
    bjx_names_destroy(file->row_names);
    bjx_names_destroy(file->col_names);
    *file = (bjx_matrix_file){0};
}

bjx_matrix bjx_matrix_file_at(const bjx_matrix_file *file, size_t index) {
    bjx_matrix matrix = file->matrix;
    size_t offset = index * matrix.rows * matrix.cols * bjx_dtype_size(matrix.dtype);
    if (offset > 0)
        matrix.values = (const char *)matrix.values + offset;
    return matrix;
}

bjx_error bjx_check_infinities(const bjx_matrix_file *file, bool maximize, bjx_fault *fault) {
    bjx_place wrong = maximize ? file->plus_infinity : file->minus_infinity;
    if (!wrong.line)
        return BJX_OK;
    return bjx_invalid_text(fault, wrong, "%s is not allowed when %s; write %s to forbid a pair",
                            maximize ? "inf" : "-inf", maximize ? "maximising" : "minimising",
                            maximize ? "-inf" : "inf");
}
