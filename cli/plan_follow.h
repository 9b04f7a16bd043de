/* `bijex plan --follow`: a line of JSON out for each event in. */
#ifndef BJX_CLI_PLAN_FOLLOW_H
#define BJX_CLI_PLAN_FOLLOW_H

#include "output.h"
#include "plan_input.h"

/* Reads standard input to its end, and keeps the files of `to` current. Returns the exit status. */
int bjx_follow_plan(bjx_plan_input *input, const bjx_destinations *to);

#endif
