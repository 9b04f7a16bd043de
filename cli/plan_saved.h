/* Plans read back from the CSV or JSON that `bijex plan` writes. */
#ifndef BJX_CLI_PLAN_SAVED_H
#define BJX_CLI_PLAN_SAVED_H

#include "plan_input.h"

/* Fills the previous pairs of `input->options`, or fails. */
void bjx_read_previous_plan(const char *path, bjx_plan_input *input);

/* Whether an answer is a plan, and not an assignment. */
bool bjx_is_plan(const bjx_input *answer);

/* Checks a saved plan against the problem of these files, with the aims in `options`; or fails. */
bjx_verdict bjx_judge_plan(bjx_paths costs, bjx_plan_paths tables, const bjx_read_options *reading,
                           bjx_plan_options options, const bjx_input *answer);

#endif
