/* A verb's options, as one table that both parses them and prints their help. */
#ifndef BJX_CLI_OPTIONS_H
#define BJX_CLI_OPTIONS_H

#include "bijex/assign.h"
#include "bijex/formats.h"
#include "input.h"
#include "verbs.h"

/* Stores the value of `text` in `target` and returns NULL, or returns what it expected. */
typedef const char *(*bjx_parser)(const char *text, void *target);

typedef struct bjx_option {
    const char *name;
    const char *placeholder; /* of its argument, or NULL for a flag */
    bjx_parser parse;
    void *target;
    const char *help;
} bjx_option;

const char *bjx_parse_flag(const char *text, void *target);       /* bool */
const char *bjx_parse_text(const char *text, void *target);       /* const char * */
const char *bjx_parse_count(const char *text, void *target);      /* int, from 1 */
const char *bjx_parse_seed(const char *text, void *target);       /* uint64_t */
const char *bjx_parse_seconds(const char *text, void *target);    /* double, above 0 */
const char *bjx_parse_format(const char *text, void *target);     /* bjx_format */
const char *bjx_parse_decimal(const char *text, void *target);    /* char */
const char *bjx_parse_cost_limit(const char *text, void *target); /* bjx_assign_options */

/* A target for bjx_parse_choice. */
typedef struct bjx_choice {
    const char *const *names; /* ends with NULL */
    int index;
    bool is_given;
} bjx_choice;

const char *bjx_parse_choice(const char *text, void *target);
const char *bjx_parse_positive(const char *text, void *target); /* double */

/* Rows that several verbs share, for a bjx_assign_options, a bjx_control and a bjx_read_options. */
/* clang-format off */
#define BJX_OBJECTIVE_OPTIONS(options)                                                             \
    {"maximize", NULL, bjx_parse_flag, &(options)->maximize, "seek the greatest total"},           \
    {"cost-limit", "X", bjx_parse_cost_limit, (options),                                           \
     "make only pairs below X, or above X when maximising"}
#define BJX_CONTROL_OPTIONS(control)                                                               \
    {"time-limit", "SECONDS", bjx_parse_seconds, &(control)->time_limit, "stop after this long"},  \
    {"threads", "N", bjx_parse_count, &(control)->threads, "use at most N (default: all cores)"}
#define BJX_READ_OPTIONS(options)                                                                  \
    {"format", "NAME", bjx_parse_format, &(options)->format,                                       \
     "table, plain, orlib, orlib-sparse, qaplib, mtx or npy"},                             \
    {"decimal", "MARK", bjx_parse_decimal, &(options)->decimal,                                    \
     "point or comma, where the numbers leave it in doubt"},                                       \
    {"encoding", "NAME", bjx_parse_text, &bjx_input_encoding,                                      \
     "of the text, such as cp1252 (default: utf-8)"}
/* clang-format on */

/* The arguments that are not options. */
typedef struct bjx_paths {
    char **items;
    size_t count;
} bjx_paths;

/* Fills the targets of `options`, which end with a zeroed row. Answers --help and exits. */
bjx_paths bjx_parse_options(const bjx_verb *verb, const bjx_option *options, int argc, char **argv);

#endif
