/* A plan, and its forms as a table, JSON, CSV and SVG. */
#ifndef BJX_CLI_PLAN_REPORT_H
#define BJX_CLI_PLAN_REPORT_H

#include "json.h"
#include "output.h"
#include "plan_input.h"
#include "process.h"

typedef struct bjx_plan_report {
    const bjx_plan_input *input;
    const bjx_plan_result *plan;
} bjx_plan_report;

/* These take a bjx_plan_report. */
extern const bjx_writers bjx_plan_writers;

/* Members of the JSON forms. The first is the status and total and, if infeasible, why. */
void bjx_json_plan_outcome(bjx_json_object *object, const bjx_plan_report *report);
void bjx_json_plan_pairs(bjx_json_object *object, const bjx_plan_report *report);
void bjx_json_plan_changes(bjx_json_object *object, const bjx_plan_report *report);
void bjx_json_shortfalls(bjx_json_object *object, const bjx_plan_input *input,
                         const bjx_shortfall *shortfalls, size_t count);

static inline int bjx_plan_exit_status(const bjx_plan_result *plan) {
    return plan->status == BJX_OPTIMAL ? BJX_EXIT_ANSWERED : BJX_EXIT_UNANSWERED;
}

#endif
