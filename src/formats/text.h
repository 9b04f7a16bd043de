/* Splitting text into lines and cells, and reading what a cell holds. */
#ifndef BJX_FORMATS_TEXT_H
#define BJX_FORMATS_TEXT_H

#include "bijex/formats.h"
#include "formats/number.h"

typedef struct bjx_span {
    const char *begin, *end;
} bjx_span;

typedef struct bjx_dialect {
    char separator; /* ',', ';', a tab, or ' ' for any run of spaces and tabs */
    char decimal;
} bjx_dialect;

/* A place in a text. Copy it to look ahead. */
typedef struct bjx_text {
    bjx_dialect dialect;
    char newline;
    bool has_names;   /* so a cell may hold # or, in quotes, a line ending */
    bjx_span line;    /* without its comment or its ending */
    bjx_span rest;    /* of the text, after this line */
    const char *next; /* where the next cell begins, or NULL at the end of the line */
    bjx_span cell;    /* the last one read, without outer blanks or quotes */
    bjx_place place;  /* of that cell */
} bjx_text;

/* A text before its first line, with cells parted by blanks and decimal points. */
bjx_text bjx_text_open(bjx_span bytes);

/* Moves to the next line that is neither empty nor a comment. */
bool bjx_next_line(bjx_text *text);

/* Moves back to the first cell of the line. */
void bjx_restart_line(bjx_text *text);

/* Moves to the next cell of the line, without reading its value. */
bool bjx_next_cell(bjx_text *text);

/* Moves to the next cell of the line, and reads it. */
bool bjx_next_value(bjx_text *text, bjx_value *value);

/* What a cell holds. Its number may have thousands separators and a typographic minus. */
bjx_value bjx_cell_value(bjx_span cell, char decimal);

/* Whether the span is `lowercase`, in either letter case. */
bool bjx_span_is(bjx_span span, const char *lowercase);

/* The bytes of the character at `at`, or 0 if it is a control character or not UTF-8. */
int bjx_printable_length(const char *at, const char *end);

/* The start of a span, fit to be shown in a message. */
typedef struct bjx_excerpt {
    char text[48];
} bjx_excerpt;

bjx_excerpt bjx_excerpt_of(bjx_span span);

/* Errors whose messages begin with the line, and with the cell if `place.cell` is not 0. */
__attribute__((format(printf, 3, 4), cold)) bjx_error
bjx_invalid_text(bjx_fault *fault, bjx_place place, const char *format, ...);

static inline bjx_place bjx_line_of(const bjx_text *text) {
    return (bjx_place){.line = text->place.line};
}

static inline bool bjx_is_blank(char c) {
    return c == ' ' || c == '\t';
}

/* Between commas, a decimal comma stands only in quotes. A bare number then has no mark, which
 * a digit expresses, since none can follow a run of digits. */
static inline char bjx_unquoted_mark(bjx_dialect dialect) {
    return (char)(dialect.decimal == dialect.separator ? '0' : dialect.decimal);
}

/* Reads the cell at `*next` if it is a number and nothing else, and moves `*next` on, as in
 * bjx_text. Scanning may look past the line, as no number runs over its ending. */
__attribute__((always_inline)) static inline bool
bjx_scan_bare_cell(const bjx_text *text, const char **next, bjx_span *cell, bjx_value *value) {
    const char *begin = *next;
    while (begin < text->line.end && *begin == ' ')
        begin++;
    const char *end =
        bjx_scan_number(begin, text->rest.end, bjx_unquoted_mark(text->dialect), value);
    if (!end || (end != text->line.end && *end != text->dialect.separator))
        return false;
    *cell = (bjx_span){begin, end};
    *next = end == text->line.end ? NULL : end + 1;
    return true;
}

#endif
