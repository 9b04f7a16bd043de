/* JSON whose integers may pass int64, where Jansson's stop. */
#ifndef BJX_CLI_JSON_H
#define BJX_CLI_JSON_H

#include "bijex/base.h"
#include "input.h"
#include "table.h"

#include <jansson.h>
#include <stdio.h>

/* An object that is written as its members come, one to a line. */
typedef struct bjx_json_object {
    FILE *out;
    bool has_members;
    bool is_one_line; /* set it before the first member */
} bjx_json_object;

bjx_json_object bjx_json_begin(FILE *out);
void bjx_json_end(bjx_json_object *object);

/* A float that is not finite is written as null. */
void bjx_json_text(bjx_json_object *object, const char *key, const char *text);
void bjx_json_flag(bjx_json_object *object, const char *key, bool flag);
void bjx_json_number(bjx_json_object *object, const char *key, bjx_total number);
void bjx_json_integers(bjx_json_object *object, const char *key, const int64_t *items,
                       size_t count);
void bjx_json_reals(bjx_json_object *object, const char *key, const double *items, size_t count);

/* The names that have these indices. */
void bjx_json_names(bjx_json_object *object, const char *key, const bjx_names *names,
                    const int64_t *indices, size_t count);

/* A list of the table's rows: objects if it has headings, and otherwise lists. */
void bjx_json_table(bjx_json_object *object, const char *key, const bjx_table *table);

/* A list of [row, column], each by name or, where the names are NULL, by index. */
void bjx_json_pairs(bjx_json_object *object, const char *key, const bjx_names *row_names,
                    const int64_t *rows, const bjx_names *col_names, const int64_t *cols,
                    size_t count);

/* Whether the input begins as an object or an array does. */
bool bjx_is_json(const bjx_input *input);

/* Parses a document, or fails. Read its numbers with bjx_json_to_number. */
json_t *bjx_json_parse(const bjx_input *input);

/* As bjx_json_parse, but gives NULL and `error` in place of failing. */
json_t *bjx_json_try_parse(const bjx_input *input, json_error_t *error);

/* A string, or a whole number written out in `digits`; otherwise NULL. */
const char *bjx_json_to_name(const json_t *value, bjx_numeral *digits);

/* False if `value` is not a number. */
bool bjx_json_to_number(const json_t *value, bjx_total *number);

#endif
