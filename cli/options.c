#include "options.h"

#include "process.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    FIRST_CODE = 256, /* getopt_long's code for the first row, past all letters */
    HELP_COLUMN = 26,
};

const char *bjx_parse_flag(const char *text, void *target) {
    (void)text;
    *(bool *)target = true;
    return NULL;
}

const char *bjx_parse_text(const char *text, void *target) {
    *(const char **)target = text;
    return *text ? NULL : "a name";
}

/* NaN if the text is not a number. */
static double number_in(const char *text) {
    char *end = NULL;
    double number = strtod(text, &end);
    return end > text && *end == '\0' ? number : NAN;
}

const char *bjx_parse_count(const char *text, void *target) {
    double number = number_in(text);
    if (!(number >= 1 && number <= INT_MAX && number == floor(number)))
        return "a whole number from 1 to 2147483647";
    *(int *)target = (int)number;
    return NULL;
}

const char *bjx_parse_seed(const char *text, void *target) {
    errno = 0;
    *(uint64_t *)target = strtoull(text, NULL, 10);
    bool is_whole = *text && !text[strspn(text, "0123456789")];
    return is_whole && errno == 0 ? NULL : "a whole number from 0 to 2^64 - 1";
}

const char *bjx_parse_seconds(const char *text, void *target) {
    *(double *)target = number_in(text);
    return *(double *)target > 0 ? NULL : "a number of seconds above 0, such as 2.5";
}

const char *bjx_parse_cost_limit(const char *text, void *target) {
    bjx_assign_options *options = target;
    options->has_cost_limit = true;
    options->cost_limit = number_in(text);
    return isnan(options->cost_limit) ? "a number, such as 0.7" : NULL;
}

const char *bjx_parse_format(const char *text, void *target) {
    bjx_format *format = target;
    for (*format = BJX_FORMAT_AUTO; bjx_format_name(*format); ++*format)
        if (strcasecmp(text, bjx_format_name(*format)) == 0)
            return NULL;
    return "auto, plain, orlib, orlib-sparse, mtx, npy, table or qaplib";
}

const char *bjx_parse_decimal(const char *text, void *target) {
    bool is_comma = strcmp(text, ",") == 0 || strcasecmp(text, "comma") == 0;
    bool is_point = strcmp(text, ".") == 0 || strcasecmp(text, "point") == 0;
    *(char *)target = is_comma ? ',' : '.';
    return is_comma || is_point ? NULL : "point or comma";
}

const char *bjx_parse_positive(const char *text, void *target) {
    *(double *)target = number_in(text);
    return *(double *)target > 0 ? NULL : "a number above 0";
}

const char *bjx_parse_choice(const char *text, void *target) {
    static char expected[160];
    bjx_choice *choice = target;
    choice->is_given = true;
    size_t used = 0;
    for (int k = 0; choice->names[k]; k++) {
        choice->index = k;
        if (strcasecmp(text, choice->names[k]) == 0)
            return NULL;
        const char *joint = k == 0 ? "" : choice->names[k + 1] ? ", " : " or ";
        (void)snprintf(expected + used, sizeof expected - used, "%s%s", joint, choice->names[k]);
        used = strlen(expected);
    }
    return expected;
}

static void print_help(const bjx_verb *verb, const bjx_option *options) {
    bjx_print(stdout, "%s\nOptions:\n", verb->usage);
    for (; options->name; options++)
        bjx_print(stdout, "  --%s %-*s%s\n", options->name,
                  HELP_COLUMN - (int)(sizeof "  --" + strlen(options->name)),
                  options->placeholder ? options->placeholder : "", options->help);
    bjx_print(stdout, "\nExamples:\n%s", verb->examples);
}

static struct option *table_for_getopt(const bjx_option *options) {
    int count = 0;
    while (options[count].name)
        count++;
    struct option *table = bjx_allocate((size_t)count + 2, sizeof *table);
    for (int k = 0; k < count; k++)
        table[k] = (struct option){.name = options[k].name,
                                   .has_arg = options[k].placeholder != NULL,
                                   .val = FIRST_CODE + k};
    table[count] = (struct option){.name = "help", .val = 'h'};
    return table;
}

static _Noreturn void refuse(const bjx_verb *verb, const bjx_option *options, const char *word) {
    if (optopt >= FIRST_CODE) {
        const bjx_option *option = &options[optopt - FIRST_CODE];
        bjx_fail("--%s %s value", option->name, option->placeholder ? "needs a" : "takes no");
    }
    char letter[] = {'-', (char)optopt, '\0'};
    bjx_fail("%s is not an option of %s; `bijex %s --help` lists them", optopt ? letter : word,
             verb->name, verb->name);
}

bjx_paths bjx_parse_options(const bjx_verb *verb, const bjx_option *options, int argc,
                            char **argv) {
    struct option *table = table_for_getopt(options);
    opterr = 0;
    for (int code = 0; (code = getopt_long(argc, argv, "h", table, NULL)) != -1;) {
        if (code == 'h') {
            print_help(verb, options);
            _Exit(bjx_end_process(BJX_EXIT_ANSWERED));
        }
        if (code < FIRST_CODE)
            refuse(verb, options, argv[optind - 1]);
        const bjx_option *option = &options[code - FIRST_CODE];
        const char *expected = option->parse(optarg, option->target);
        if (expected)
            bjx_fail("--%s is \"%s\"; give %s", option->name, optarg, expected);
    }
    free(table);
    return (bjx_paths){argv + optind, (size_t)(argc - optind)};
}
