/* The reader of each format. bjx_read_matrix frees whatever they leave in a bjx_reading. */
#ifndef BJX_FORMATS_READERS_H
#define BJX_FORMATS_READERS_H

#include "formats/headings.h"
#include "formats/values.h"

/* The 0-based place of an entry of a sparse matrix. */
typedef struct bjx_entry {
    uint32_t row, col;
} bjx_entry;

typedef struct bjx_reading {
    bjx_text text;
    bjx_text heading; /* on the last title, or on line 0 */
    bool guessing;    /* the caller named no format */
    bjx_values values;
    bjx_entry *entries; /* of a sparse file: one for each value */
    size_t entry_capacity;
    bjx_matrix_file *file;
    bjx_fault *fault;
} bjx_reading;

/* How the entries of a square matrix stand for their mirror images. */
typedef enum bjx_symmetry {
    BJX_GENERAL,
    BJX_SYMMETRIC,
    BJX_SKEW_SYMMETRIC,
} bjx_symmetry;

/* These begin with the next line of the text, and fill the file. */
bjx_error bjx_read_plain(bjx_reading *reading);
bjx_error bjx_read_orlib(bjx_reading *reading); /* or QAPLIB */
bjx_error bjx_read_orlib_sparse(bjx_reading *reading);
bjx_error bjx_read_mtx(bjx_reading *reading, bjx_span banner_words);

bjx_error bjx_read_named(bjx_reading *reading, bjx_layout layout, char decimal);
bjx_error bjx_read_npy(bjx_span bytes, bjx_matrix_file *file, bjx_fault *fault);

/* The words after a Matrix Market banner between `start` and the next line, or a span of NULLs. */
bjx_span bjx_find_mtx_banner(const char *start, const bjx_text *text);

/* Tells OR-Library's two formats, and QAPLIB's, from a plain matrix. */
bjx_error bjx_guess_layout(const bjx_text *text, bjx_format *format, bjx_fault *fault);

/* Explains bytes that are plainly not UTF-8 text. */
bjx_error bjx_check_is_text(bjx_span bytes, bjx_fault *fault);

/* Reads the next cell as a whole number that is not negative. */
bool bjx_next_count(bjx_text *text, size_t *count);

/* Refuses a shape past BJX_MAX_SIDE, or one that would take far more memory than its file. */
bjx_error bjx_check_shape(size_t rows, size_t cols, size_t file_size, bjx_fault *fault);

/* Appends the value last read, and after it the mirror image if `symmetry` has one. */
bjx_error bjx_append_mirrored(bjx_reading *reading, bjx_value value, bjx_symmetry symmetry);

/* Makes room for an entry for each value. */
bjx_error bjx_reserve_entries(bjx_reading *reading);

/* Makes the entries a sparse matrix, whose shape is already in the file, and finds any repeat. */
bjx_error bjx_build_rows(bjx_reading *reading, bool *has_repeat, bjx_entry *repeated);

/* Reads lines of 1-based row, column and, unless `is_pattern`, value, to the end of the text, into
 * a sparse matrix whose shape is already in the file. Counts the lines in `*line_count`. */
bjx_error bjx_read_entries(bjx_reading *reading, bool is_pattern, bjx_symmetry symmetry,
                           size_t *line_count);

#endif
