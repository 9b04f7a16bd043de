/* Reading cost matrices from the bytes of a file, and writing costs as text. docs/formats.md
 * describes the formats. Nothing here depends on the locale, and decimals round correctly. */
#ifndef BIJEX_FORMATS_H
#define BIJEX_FORMATS_H

#include "bijex/names.h"

typedef enum bjx_format {
    BJX_FORMAT_AUTO,         /* tell from the contents; a file that fits two formats is an error */
    BJX_FORMAT_PLAIN,        /* one line of numbers per row */
    BJX_FORMAT_ORLIB,        /* n, then n² costs */
    BJX_FORMAT_ORLIB_SPARSE, /* n, then lines of 1-based row, column and cost */
    BJX_FORMAT_MTX,          /* Matrix Market */
    BJX_FORMAT_NPY,          /* NumPy */
    BJX_FORMAT_TABLE,        /* named rows by named columns, or lines of two names and a cost */
    BJX_FORMAT_QAPLIB,       /* n, then n² flows and n² distances: a stack of two matrices */
} bjx_format;

typedef struct bjx_read_options {
    bjx_format format;
    char decimal; /* of a plain matrix or table: '.', ',' or 0 to tell from the contents */
    /* Refuse numbers under headings, where the first column may as well be names. */
    bool expects_names;
} bjx_read_options;

/* Where a number stands in a text file. */
typedef struct bjx_place {
    int64_t line; /* from 1; 0 if there is no such number */
    int64_t cell; /* of that line, from 1 */
} bjx_place;

/* What a file holds. */
typedef struct bjx_matrix_file {
    bjx_format format;

    /* Dense and packed, in either order, or sparse by rows with int64 indices. Text gives the
     * first of int32, int64, uint64 and float64 that holds all its numbers. */
    bjx_matrix matrix;
    bool in_place; /* `matrix.values` points into the bytes that were read */

    bjx_names *row_names, *col_names; /* NULL unless the format is BJX_FORMAT_TABLE */

    /* A 3-D array is `count` matrices like `matrix`, end to end. Otherwise `count` is 1. */
    bool is_stack;
    size_t count;

    /* The first inf and -inf of a text file. Integers cannot hold them, so `matrix.forbidden`
     * marks both alike, and only bjx_check_infinities can tell a wrong sign. */
    bjx_place plus_infinity, minus_infinity;
} bjx_matrix_file;

/* "auto", "plain", "orlib", "orlib-sparse", "mtx", "npy", "table" or "qaplib"; NULL past the last
 * format. */
BJX_API const char *bjx_format_name(bjx_format format);

/* Reads `size` bytes, which need no terminator. Text is ASCII or UTF-8. `options` may be NULL.
 *
 * If `file->in_place`, the bytes must outlive `file`. After an error there is nothing to free, and
 * the message gives the line. Time and memory are linear in `size`. */
BJX_API bjx_error bjx_read_matrix(const void *bytes, size_t size, const bjx_read_options *options,
                                  bjx_matrix_file *file, bjx_fault *fault);

/* Frees the arrays, and zeroes `file`. */
BJX_API void bjx_matrix_file_free(bjx_matrix_file *file);

/* A view of the matrix numbered `index`, which is below `file->count`. */
BJX_API bjx_matrix bjx_matrix_file_at(const bjx_matrix_file *file, size_t index);

/* An error if a text file has -inf and is to be minimised, or inf and is to be maximised. */
BJX_API bjx_error bjx_check_infinities(const bjx_matrix_file *file, bool maximize,
                                       bjx_fault *fault);

/* Gives the cost of a pair, or false if the pair is outside the matrix, absent or masked.
 * `matrix` is valid. Takes time in proportion to the line if it is sparse. */
BJX_API bool bjx_cost_at(const bjx_matrix *matrix, int64_t row, int64_t col, bjx_total *cost);

typedef struct bjx_qaplib_solution {
    size_t count;
    int64_t *permutation;  /* from 0, for the caller to free(); not checked */
    bool counts_from_zero; /* as the file was written; it does if it has a 0 */
    bool has_total;
    bjx_total total;
} bjx_qaplib_solution;

/* Reads the locations of `facilities` facilities, parted by blanks or commas. A size and a total,
 * or a total alone, may stand before them. After an error there is nothing to free. */
BJX_API bjx_error bjx_read_qaplib_solution(const void *bytes, size_t size, size_t facilities,
                                           bjx_qaplib_solution *solution, bjx_fault *fault);

typedef struct bjx_numeral {
    char text[48];
} bjx_numeral;

/* An integer is written in full. A float gets at most `digits` significant digits, up to 17, or
 * with 0 as many as it needs to be read back unchanged. */
BJX_API bjx_numeral bjx_numeral_of(bjx_total number, int digits);

#endif
