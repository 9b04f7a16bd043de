/* A planning problem, gathered from the files that `bijex plan` is given. */
#ifndef BJX_CLI_PLAN_INPUT_H
#define BJX_CLI_PLAN_INPUT_H

#include "bijex/plan.h"
#include "problems.h"

typedef struct bjx_plan_paths {
    const char *sensors, *tasks, *previous; /* each may be NULL */
} bjx_plan_paths;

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

/* Reads a capacity or a demand: a whole number from 0, or infinity. */
bool bjx_to_count(double number, int64_t *count);

#endif
