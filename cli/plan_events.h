/* The events of `bijex plan --follow`, as edits to a planner. */
#ifndef BJX_CLI_PLAN_EVENTS_H
#define BJX_CLI_PLAN_EVENTS_H

#include "json.h"
#include "plan_input.h"

/* Applies an event to the planner, and to the names and sensors of `input`. If it is bad, changes
 * nothing and returns false, with the reason in `fault`. */
bool bjx_apply_event(json_t *event, bjx_planner *planner, bjx_plan_input *input, bjx_fault *fault);

#endif
