#include "formats/dialect.h"

#include "base/status.h"

/* Ranked by how seldom they mean anything else. */
static const char SEPARATORS[] = ";\t,";

/* Enough for the rows of a table to outnumber its titles. */
static const int LINES_FOR_SEPARATOR = 24;

static bool holds(bjx_span span, char wanted) {
    return memchr(span.begin, wanted, (size_t)(span.end - span.begin)) != NULL;
}

int64_t bjx_count_cells(bjx_text line) {
    bjx_restart_line(&line);
    while (bjx_next_cell(&line))
        continue;
    return line.place.cell;
}

bjx_kind bjx_kind_under_either_mark(bjx_span cell) {
    bjx_kind kind = bjx_cell_value(cell, '.').kind;
    return kind == BJX_TEXT ? bjx_cell_value(cell, ',').kind : kind;
}

/* What the cells of a line are, when it is split at some separator. */
typedef struct census {
    int64_t cells, numbers;
    int64_t words, garbled; /* text that begins with a letter, and other text */
    bool begins_with_text;
} census;

static census take_census(bjx_text line, char separator) {
    census found = {0};
    line.dialect.separator = separator;
    for (bool begun = false; bjx_next_cell(&line); found.cells++) {
        bjx_kind kind = bjx_kind_under_either_mark(line.cell);
        if (kind == BJX_TEXT) {
            unsigned char first = (unsigned char)*line.cell.begin;
            bool is_word = first >= 0x80 || ((first | 0x20) >= 'a' && (first | 0x20) <= 'z');
            *(is_word ? &found.words : &found.garbled) += 1;
            found.begins_with_text |= !begun;
        }
        found.numbers += kind <= BJX_WIDE_INTEGER;
        begun |= kind != BJX_BLANK;
    }
    return found;
}

static bool has_text(census found) {
    return found.words + found.garbled > 0;
}

/* Blanks win over a tab or comma only if they alone leave no stray text, as in "1,5 2,5". */
static char separator_of(const bjx_text *line) {
    for (const char *separator = SEPARATORS; *separator; separator++) {
        if (!holds(line->line, *separator))
            continue;
        bool blanks_fit_better =
            has_text(take_census(*line, *separator)) && !has_text(take_census(*line, ' '));
        if (!blanks_fit_better)
            return *separator;
    }
    return ' ';
}

/* The width of the first line that has no text, or 0. */
static int64_t width_of_numbers(bjx_text text) {
    while (bjx_next_line(&text)) {
        census found = take_census(text, separator_of(&text));
        if (!has_text(found))
            return found.cells;
    }
    return 0;
}

/* A row with a slip of the pen must not pass for a title, or it would vanish unnoticed. */
static bool is_title(census found, int64_t width) {
    if (found.words > found.numbers + found.garbled)
        return true;
    bool cannot_be_a_row = width > 0 && found.cells != width;
    return cannot_be_a_row && found.begins_with_text &&
           found.words + found.garbled >= found.numbers;
}

bjx_error bjx_skip_titles(bjx_text *text, bjx_text *heading, bjx_fault *fault) {
    int64_t width = width_of_numbers(*text);
    *heading = *text;
    for (bjx_text line = *text; bjx_next_line(&line); *heading = *text = line) {
        line.dialect.separator = separator_of(&line);
        if (!is_title(take_census(line, line.dialect.separator), width))
            return BJX_OK;
    }
    if (heading->place.line == 0)
        return BJX_OK;
    return bjx_invalid_text(fault, bjx_line_of(heading),
                            "the file ends with \"%s\" and has no row of numbers",
                            bjx_excerpt_of(heading->line).text);
}

/* The first cell that reads as one number with a decimal point and another with a comma. */
typedef struct doubt {
    bjx_span cell;
    bjx_place place;
} doubt;

/* The mark of the first cell that only one mark can read, or 0. */
static char find_decisive_mark(bjx_text text, doubt *first_doubt) {
    while (bjx_next_line(&text)) {
        if (!holds(text.line, '.') && !holds(text.line, ','))
            continue;
        while (bjx_next_cell(&text)) {
            if (!holds(text.cell, '.') && !holds(text.cell, ','))
                continue;
            bool point_fits = bjx_cell_value(text.cell, '.').kind != BJX_TEXT;
            bool comma_fits = bjx_cell_value(text.cell, ',').kind != BJX_TEXT;
            if (point_fits != comma_fits)
                return point_fits ? '.' : ',';
            /* Between semicolons a comma is the usual mark; elsewhere, a point. */
            char unusual = text.dialect.separator == ';' ? '.' : ',';
            if (point_fits && holds(text.cell, unusual) && !first_doubt->place.line)
                *first_doubt = (doubt){text.cell, text.place};
        }
    }
    return 0;
}

bjx_error bjx_refuse_doubtful_number(bjx_span cell, bjx_place place, bjx_fault *fault) {
    return bjx_invalid_text(fault, place,
                            "\"%s\" may have decimals or thousands; set the decimal option to "
                            "the file's decimal mark",
                            bjx_excerpt_of(cell).text);
}

bjx_error bjx_choose_decimal(bjx_text *text, bjx_fault *fault) {
    char separator = text->dialect.separator;
    text->dialect.decimal = '.';
    if (separator != ';' && !holds(text->rest, separator == ',' ? '"' : ','))
        return BJX_OK;
    doubt first_doubt = {0};
    char mark = find_decisive_mark(*text, &first_doubt);
    if (!mark && first_doubt.place.line)
        return bjx_refuse_doubtful_number(first_doubt.cell, first_doubt.place, fault);
    if (mark == ',' || (!mark && separator == ';'))
        text->dialect.decimal = ',';
    return BJX_OK;
}

bjx_error bjx_choose_dialect(bjx_text *text, char decimal, bjx_fault *fault) {
    /* A first line of one cell, such as OR-Library's size, shows no separator. */
    bjx_text line = *text;
    char separator = ' ';
    for (int tries = 0; tries < 2 && bjx_next_line(&line); tries++) {
        separator = line.dialect.separator = separator_of(&line);
        if (bjx_count_cells(line) > 1)
            break;
    }
    text->dialect = (bjx_dialect){separator, decimal};
    return decimal ? BJX_OK : bjx_choose_decimal(text, fault);
}

bool bjx_opens_with_numbers(bjx_text text) {
    if (!bjx_next_line(&text))
        return true;
    text.dialect.separator = separator_of(&text);
    return !has_text(take_census(text, text.dialect.separator)) && bjx_next_cell(&text) &&
           text.cell.begin != text.cell.end;
}

/* The most lines in a row, near the start, that a separator splits into equally many cells. */
static int longest_even_run(bjx_text text, char separator) {
    text.dialect.separator = separator;
    int longest = 0;
    int run = 0;
    int64_t last_width = 0;
    for (int line = 0; line < LINES_FOR_SEPARATOR && bjx_next_line(&text); line++) {
        int64_t width = holds(text.line, separator) ? bjx_count_cells(text) : 1;
        run = width < 2 ? 0 : 1 + (width == last_width ? run : 0);
        longest = run > longest ? run : longest;
        last_width = width;
    }
    return longest;
}

/* Names may hold any separator, so no single line can settle it. */
bjx_text bjx_open_with_names(bjx_span bytes) {
    bjx_text text = bjx_text_open(bytes);
    text.has_names = true;
    int longest = 0;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        int run = longest_even_run(text, *separator);
        if (run > longest) {
            longest = run;
            text.dialect.separator = *separator;
        }
    }
    if (longest == 1 && longest_even_run(text, ' ') > 2)
        text.dialect.separator = ' ';
    return text;
}
