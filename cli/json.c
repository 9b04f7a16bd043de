#include "json.h"

#include "bijex/formats.h"
#include "process.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef __int128 wide_integer;

enum {
    INT64_DIGITS = 18,  /* so many always fit */
    INT128_DIGITS = 38, /* likewise */
};

bjx_json_object bjx_json_begin(FILE *out) {
    bjx_print(out, "{");
    return (bjx_json_object){.out = out};
}

void bjx_json_end(bjx_json_object *object) {
    bjx_print(object->out, "%s}", object->is_one_line ? "" : "\n");
}

static void write_key(bjx_json_object *object, const char *key) {
    const char *space = !object->is_one_line ? "\n  " : object->has_members ? " " : "";
    bjx_print(object->out, "%s%s\"%s\": ", object->has_members ? "," : "", space, key);
    object->has_members = true;
}

static void write_text(FILE *out, const char *text) {
    json_t *string = json_string(text);
    if (!string) { /* a file's name need not be UTF-8 */
        char *ascii = bjx_need(strdup(text));
        for (char *at = ascii; *at; at++)
            *at = isascii(*at) ? *at : '?';
        string = bjx_need(json_string(ascii));
        free(ascii);
    }
    json_dumpf(string, out, JSON_ENCODE_ANY);
    json_decref(string);
}

void bjx_json_text(bjx_json_object *object, const char *key, const char *text) {
    write_key(object, key);
    write_text(object->out, text);
}

void bjx_json_flag(bjx_json_object *object, const char *key, bool flag) {
    write_key(object, key);
    bjx_print(object->out, "%s", flag ? "true" : "false");
}

/* A whole float keeps a fraction, so that readers can tell it from an exact integer. */
static void write_number(FILE *out, bjx_total number, int digits) {
    bjx_numeral numeral = bjx_numeral_of(number, digits);
    if (number.is_integer || isfinite(number.value))
        bjx_print(out, "%s%s", numeral.text,
                  number.is_integer || strpbrk(numeral.text, ".e") ? "" : ".0");
    else
        bjx_print(out, "null");
}

void bjx_json_number(bjx_json_object *object, const char *key, bjx_total number) {
    write_key(object, key);
    write_number(object->out, number, 0);
}

void bjx_json_integers(bjx_json_object *object, const char *key, const int64_t *items,
                       size_t count) {
    write_key(object, key);
    bjx_print(object->out, "[");
    for (size_t k = 0; k < count; k++)
        bjx_print(object->out, "%s%" PRId64, k ? ", " : "", items[k]);
    bjx_print(object->out, "]");
}

void bjx_json_reals(bjx_json_object *object, const char *key, const double *items, size_t count) {
    write_key(object, key);
    bjx_print(object->out, "[");
    for (size_t k = 0; k < count; k++) {
        (void)fputs(k ? ", " : "", object->out);
        write_number(object->out, (bjx_total){.value = items[k]}, 17);
    }
    bjx_print(object->out, "]");
}

void bjx_json_names(bjx_json_object *object, const char *key, const bjx_names *names,
                    const int64_t *indices, size_t count) {
    write_key(object, key);
    bjx_print(object->out, "[");
    for (size_t k = 0; k < count; k++) {
        (void)fputs(k ? ", " : "", object->out);
        write_text(object->out, bjx_name_at(names, (size_t)indices[k]));
    }
    bjx_print(object->out, "]");
}

void bjx_json_table(bjx_json_object *object, const char *key, const bjx_table *table) {
    FILE *out = object->out;
    const char *brackets = table->headings ? "{}" : "[]";
    write_key(object, key);
    bjx_print(out, "[");
    for (size_t row = 0; row < table->rows; row++) {
        bjx_print(out, "%s%c", row ? ", " : "", brackets[0]);
        for (size_t col = 0; col < table->cols; col++) {
            bjx_cell cell = table->cells[row * table->cols + col];
            bjx_print(out, "%s", col ? ", " : "");
            if (table->headings)
                bjx_print(out, "\"%s\": ", table->headings[col]);
            if (cell.text)
                write_text(out, cell.text);
            else
                write_number(out, cell.number, 0);
        }
        bjx_print(out, "%c", brackets[1]);
    }
    bjx_print(out, "]");
}

void bjx_json_pairs(bjx_json_object *object, const char *key, const bjx_names *row_names,
                    const int64_t *rows, const bjx_names *col_names, const int64_t *cols,
                    size_t count) {
    bjx_cell *cells = bjx_allocate(2 * count, sizeof *cells);
    for (size_t k = 0; k < count; k++) {
        cells[2 * k] = bjx_label_cell(row_names, rows[k]);
        cells[2 * k + 1] = bjx_label_cell(col_names, cols[k]);
    }
    bjx_json_table(object, key, &(bjx_table){NULL, count, 2, cells});
    free(cells);
}

static size_t after_byte_order_mark(const bjx_input *input) {
    return input->size >= 3 && memcmp(input->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

bool bjx_is_json(const bjx_input *input) {
    size_t at = after_byte_order_mark(input);
    while (at < input->size && isspace((unsigned char)input->bytes[at]))
        at++;
    return at < input->size && (input->bytes[at] == '{' || input->bytes[at] == '[');
}

/* The end of the string, number or single byte that begins at `at`. */
static const char *end_of_token(const char *at, const char *end) {
    if (*at == '"') {
        for (at++; at < end && *at != '"';)
            at += *at == '\\' && at + 1 < end ? 2 : 1;
        return at + (at < end);
    }
    const char *begin = at;
    while (at < end && *at && strchr("0123456789+-.eE", *at))
        at++;
    return at + (at == begin);
}

static bool is_integer(const char *begin, const char *end) {
    begin += begin < end && *begin == '-';
    for (const char *at = begin; at < end; at++)
        if (!isdigit((unsigned char)*at))
            return false;
    return begin < end;
}

/* Long integers go through Jansson as strings. */
json_t *bjx_json_try_parse(const bjx_input *input, json_error_t *error) {
    char *text = bjx_allocate(input->size + 2 * (input->size / INT64_DIGITS), 1);
    char *out = text;
    const char *end = input->bytes + input->size;
    for (const char *at = input->bytes + after_byte_order_mark(input); at < end;) {
        const char *token_end = end_of_token(at, end);
        bool is_long = token_end - at > INT64_DIGITS && is_integer(at, token_end);
        if (is_long)
            *out++ = '"';
        while (at < token_end)
            *out++ = *at++;
        if (is_long)
            *out++ = '"';
    }
    json_t *document = json_loadb(text, (size_t)(out - text), JSON_REJECT_DUPLICATES, error);
    free(text);
    return document;
}

json_t *bjx_json_parse(const bjx_input *input) {
    json_error_t error;
    json_t *document = bjx_json_try_parse(input, &error);
    if (!document)
        bjx_fail("%s: line %d: %s", input->name, error.line, error.text);
    return document;
}

const char *bjx_json_to_name(const json_t *value, bjx_numeral *digits) {
    *digits = bjx_numeral_of(bjx_whole_number(json_integer_value(value)), 0);
    return json_is_integer(value) ? digits->text : json_string_value(value);
}

bool bjx_json_to_number(const json_t *value, bjx_total *number) {
    wide_integer integer = json_integer_value(value);
    const char *text = json_string_value(value);
    size_t length = json_string_length(value);
    if (text && length > INT64_DIGITS && is_integer(text, text + length)) {
        if (length > INT128_DIGITS) {
            *number = (bjx_total){.value = strtod(text, NULL)};
            return true;
        }
        for (const char *digit = text + (*text == '-'); *digit; digit++)
            integer = integer * 10 + (*text == '-' ? '0' - *digit : *digit - '0');
    } else if (!json_is_integer(value)) {
        *number = (bjx_total){.value = json_real_value(value)};
        return json_is_real(value);
    }
    *number = (bjx_total){(double)integer, true, (int64_t)(integer >> 64), (uint64_t)integer};
    return true;
}
