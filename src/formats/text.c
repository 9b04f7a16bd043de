#include "formats/text.h"

#include "base/status.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define MINUS_SIGN "\xe2\x88\x92"

static size_t length_of(bjx_span span) {
    return (size_t)(span.end - span.begin);
}

static bool take_prefix(bjx_span *span, const char *prefix) {
    size_t length = strlen(prefix);
    if (length_of(*span) < length || memcmp(span->begin, prefix, length) != 0)
        return false;
    span->begin += length;
    return true;
}

static const char *find_or_end(bjx_span span, char wanted) {
    const char *found = memchr(span.begin, wanted, length_of(span));
    return found ? found : span.end;
}

static bjx_span trimmed(bjx_span span) {
    while (span.begin < span.end && bjx_is_blank(*span.begin))
        span.begin++;
    while (span.begin < span.end && bjx_is_blank(span.end[-1]))
        span.end--;
    return span;
}

bool bjx_span_is(bjx_span span, const char *lowercase) {
    for (; span.begin < span.end && *lowercase; span.begin++, lowercase++) {
        char c = *span.begin;
        if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != *lowercase)
            return false;
    }
    return span.begin == span.end && !*lowercase;
}

bjx_text bjx_text_open(bjx_span bytes) {
    bjx_prepare_numbers();
    take_prefix(&bytes, "\xef\xbb\xbf");
    /* Spreadsheets on a Mac may end lines with a carriage return alone. */
    bool has_line_feed = find_or_end(bytes, '\n') + 1 < bytes.end;
    return (bjx_text){.dialect = {' ', '.'}, .newline = has_line_feed ? '\n' : '\r', .rest = bytes};
}

/* Such as #N/A or #DIV/0!, which must not hide its row as a comment would. */
static bool is_spreadsheet_error(bjx_span from_hash) {
    const char *at = from_hash.begin + 1;
    while (at < from_hash.end && ((*at >= 'A' && *at <= 'Z') || *at == '/' || *at == '0'))
        at++;
    bjx_span name = {from_hash.begin, at};
    return bjx_span_is(name, "#n/a") || bjx_span_is(name, "#nv") ||
           (length_of(name) > 1 && at < from_hash.end && (*at == '!' || *at == '?'));
}

static bjx_span without_comment(bjx_span line) {
    const char *hash = find_or_end(line, '#');
    if (hash < line.end && (hash == line.begin || bjx_is_blank(hash[-1])) &&
        !is_spreadsheet_error((bjx_span){hash, line.end}))
        line.end = hash;
    return line;
}

static bjx_span without_ending(bjx_span line) {
    while (line.begin < line.end &&
           (line.end[-1] == '\r' || line.end[-1] == '\n' || line.end[-1] == ' '))
        line.end--;
    return line;
}

/* Past the quoted text that opens a cell, or `cell.begin`. A stray quote is an ordinary letter. */
static const char *skip_quoted(bjx_span cell, char separator) {
    const char *at = cell.begin;
    while (at < cell.end && *at == ' ')
        at++;
    if (at == cell.end || *at != '"')
        return cell.begin;
    do {
        at = find_or_end((bjx_span){at + 1, cell.end}, '"');
        if (at++ == cell.end)
            return cell.begin;
    } while (at < cell.end && *at == '"');
    bool ends_cell = at == cell.end || *at == separator || (unsigned char)*at <= ' ';
    return ends_cell ? at : cell.begin;
}

static const char *end_of_line(const bjx_text *text) {
    bjx_span line = {text->rest.begin, find_or_end(text->rest, text->newline)};
    if (!text->has_names || find_or_end(line, '"') == line.end)
        return line.end;
    for (;; line.begin++) {
        line.begin = skip_quoted((bjx_span){line.begin, text->rest.end}, text->dialect.separator);
        if (line.begin > line.end)
            line.end = find_or_end((bjx_span){line.begin, text->rest.end}, text->newline);
        line.begin = find_or_end(line, text->dialect.separator);
        if (line.begin == line.end)
            return line.end;
    }
}

/* Among names, "#3" is a name, and only "# " begins a comment. */
static bool is_comment(const bjx_text *text, const char *first) {
    if (!text->has_names)
        return *first == '%';
    return *first == '#' && first == text->line.begin &&
           (first + 1 == text->line.end || first[1] == ' ');
}

static bool has_content(const bjx_text *text) {
    bjx_span line = text->line;
    for (const char *at = line.begin; at < line.end; at++)
        if (!bjx_is_blank(*at) && *at != ',' && *at != ';' && *at != '"')
            return !is_comment(text, at);
    return false;
}

bool bjx_next_line(bjx_text *text) {
    while (text->rest.begin < text->rest.end) {
        const char *end = end_of_line(text);
        bjx_span line = {text->rest.begin, end};
        text->line = without_ending(text->has_names ? line : without_comment(line));
        text->rest.begin = end + (end < text->rest.end);
        text->place.line++;
        if (has_content(text)) {
            bjx_restart_line(text);
            return true;
        }
    }
    text->next = NULL;
    return false;
}

void bjx_restart_line(bjx_text *text) {
    text->next = text->line.begin;
    text->place.cell = 0;
}

bool bjx_next_cell(bjx_text *text) {
    if (!text->next)
        return false;
    char separator = text->dialect.separator;
    bjx_span rest = {text->next, text->line.end};
    while (separator == ' ' && rest.begin < rest.end && bjx_is_blank(*rest.begin))
        rest.begin++;
    if (separator == ' ' && rest.begin == rest.end) {
        text->next = NULL;
        return false;
    }
    const char *end = skip_quoted(rest, separator);
    while (end < rest.end && *end != separator && (separator != ' ' || *end != '\t'))
        end++;
    bjx_span cell = trimmed((bjx_span){rest.begin, end});
    if (length_of(cell) >= 2 && *cell.begin == '"' && cell.end[-1] == '"')
        cell = trimmed((bjx_span){cell.begin + 1, cell.end - 1});
    text->cell = cell;
    text->next = end < rest.end ? end + 1 : NULL;
    text->place.cell++;
    return true;
}

static bjx_kind kind_of_word(bjx_span cell) {
    static const char *const forbidden[] = {"-",    "--",   "\xe2\x80\x93", "\xe2\x80\x94",
                                            "x",    "n/a",  "na",           "#n/a",
                                            "none", "null", MINUS_SIGN};
    bjx_span word = cell;
    bool negative = take_prefix(&word, "-") || take_prefix(&word, MINUS_SIGN);
    if (!negative)
        take_prefix(&word, "+");
    if (bjx_span_is(word, "inf") || bjx_span_is(word, "infinity") ||
        bjx_span_is(word, "\xe2\x88\x9e"))
        return negative ? BJX_MINUS_INFINITY : BJX_PLUS_INFINITY;
    for (size_t k = 0; k < sizeof forbidden / sizeof *forbidden; k++)
        if (bjx_span_is(cell, forbidden[k]))
            return BJX_FORBIDDEN;
    return bjx_span_is(word, "nan") ? BJX_NAN : BJX_TEXT;
}

/* Takes a thousands separator, if exactly three digits follow it. */
static bool take_group_mark(bjx_span *span, char decimal) {
    bjx_span after = *span;
    if (!take_prefix(&after, decimal == '.' ? "," : ".") && !take_prefix(&after, " ") &&
        !take_prefix(&after, "'") && !take_prefix(&after, "\xc2\xa0") &&
        !take_prefix(&after, "\xe2\x80\xaf") && !take_prefix(&after, "\xe2\x80\x99"))
        return false;
    uint64_t group = 0;
    if (bjx_scan_digits(after.begin, after.end, &group) != after.begin + 3)
        return false;
    *span = after;
    return true;
}

/* Copies a number without its thousands separators, and returns the end of the copy. */
static char *copy_bare_number(bjx_span cell, char decimal, char *copy) {
    if (take_prefix(&cell, MINUS_SIGN) || take_prefix(&cell, "-"))
        *copy++ = '-';
    const char *first = copy;
    while (cell.begin < cell.end && bjx_is_digit(*cell.begin))
        *copy++ = *cell.begin++;
    if (copy > first && copy - first <= 3 && *first != '0')
        for (; take_group_mark(&cell, decimal); copy += 3, cell.begin += 3)
            memcpy(copy, cell.begin, 3);
    memcpy(copy, cell.begin, length_of(cell));
    return copy + length_of(cell);
}

bjx_value bjx_cell_value(bjx_span cell, char decimal) {
    if (cell.begin == cell.end)
        return (bjx_value){.kind = BJX_BLANK};
    if (length_of(cell) > BJX_MAX_NUMBER_LENGTH)
        return (bjx_value){.kind = BJX_TEXT};
    char bare[BJX_MAX_NUMBER_LENGTH];
    const char *end = copy_bare_number(cell, decimal, bare);
    bjx_value value;
    if (bjx_scan_number(bare, end, decimal, &value) == end)
        return value;
    return (bjx_value){.kind = kind_of_word(cell)};
}

bool bjx_next_value(bjx_text *text, bjx_value *value) {
    if (text->next && bjx_scan_bare_cell(text, &text->next, &text->cell, value)) {
        text->place.cell++;
        return true;
    }
    if (!bjx_next_cell(text))
        return false;
    *value = bjx_cell_value(text->cell, text->dialect.decimal);
    return true;
}

int bjx_printable_length(const char *at, const char *end) {
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};
    unsigned char lead = (unsigned char)*at;
    if (lead < 0x80)
        return lead >= ' ' && lead != 0x7f;
    int length = lead < 0xc0 ? 0 : 2 + (lead >= 0xe0) + (lead >= 0xf0);
    if (length == 0 || lead > 0xf4 || end - at < length)
        return 0;
    uint32_t code = lead & (0x7fU >> length);
    for (int k = 1; k < length; k++) {
        if ((at[k] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[k] & 0x3f);
    }
    bool is_reserved = (code >= 0xd800 && code <= 0xdfff) || (code | 1) == 0xffff;
    return code >= least[length] && code <= 0x10ffff && !is_reserved ? length : 0;
}

bjx_excerpt bjx_excerpt_of(bjx_span span) {
    bjx_excerpt excerpt = {{0}};
    size_t used = 0;
    while (span.begin < span.end && used + 4 + sizeof "..." <= sizeof excerpt.text) {
        size_t length = (size_t)bjx_printable_length(span.begin, span.end);
        const char *shown = length ? span.begin : "?";
        length += length == 0;
        memcpy(excerpt.text + used, shown, length);
        used += length;
        span.begin += length;
    }
    if (span.begin < span.end)
        memcpy(excerpt.text + used, "...", sizeof "...");
    return excerpt;
}

bjx_error bjx_invalid_text(bjx_fault *fault, bjx_place place, const char *format, ...) {
    char cause[sizeof fault->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (place.cell == 0)
        return bjx_invalid(fault, "line %" PRId64 ": %s", place.line, cause);
    return bjx_invalid(fault, "line %" PRId64 ", cell %" PRId64 ": %s", place.line, place.cell,
                       cause);
}
