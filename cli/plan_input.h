/* A planning problem, gathered from the files that `bijex plan` is given. */
#ifndef BJX_CLI_PLAN_INPUT_H
#define BJX_CLI_PLAN_INPUT_H

#include "bijex/plan.h"
#include "bijex/sheet.h"
#include "problems.h"

typedef struct bjx_plan_paths {
    const char *sensors, *tasks, *previous; /* each may be NULL */
} bjx_plan_paths;

const char *bjx_parse_penalty(const char *text, void *target); /* double, from 0 */

/* clang-format off */
#define BJX_PLAN_OPTIONS(tables, options)                                                          \
    {"sensors", "F.csv", bjx_parse_text, &(tables)->sensors, "sensor, capacity, available"},       \
    {"tasks", "F.csv", bjx_parse_text, &(tables)->tasks,                                           \
     "task, demand, required, skip_cost, after, done"},                                            \
    {"previous", "PLAN.csv", bjx_parse_text, &(tables)->previous, "the plan to change from"},      \
    {"change-penalty", "X", bjx_parse_penalty, &(options)->change_penalty,                         \
     "the cost of not keeping a previous pair"}
/* clang-format on */

typedef struct bjx_plan_input {
    bjx_problems problems;
    /* The file's names or, if it has none, the indices as text. Sensors that only the previous plan
     * has come last. */
    bjx_names *tasks, *sensors;
    bool has_names;
    bjx_plan_options options; /* its arrays are owned */
} bjx_plan_input;

/* Reads the costs, and fills the names and arrays of `input->options`; or fails. */
void bjx_read_plan_input(bjx_paths costs, bjx_plan_paths tables, const bjx_read_options *reading,
                         bjx_plan_input *input);
void bjx_free_plan_input(bjx_plan_input *input);

/* As bjx_names_add, but fails if memory runs out. */
int64_t bjx_add_name(bjx_names *names, const char *text);

/* Whether a cell is blank, a dash or N/A, and that is none of the `names`, which may be NULL. */
bool bjx_is_nobody(const bjx_sheet *sheet, size_t row, size_t col, const bjx_names *names);

/* Reads a capacity or a demand: a whole number from 0, or infinity. */
bool bjx_to_count(double number, int64_t *count);

#endif
