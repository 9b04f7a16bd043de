/* `bijex plan`: tasks onto sensors, once or as events come. */
#include "plan_follow.h"
#include "plan_report.h"

#include <string.h>

typedef struct settings {
    bjx_plan_input input;
    bjx_plan_paths tables;
    bjx_read_options reading;
    bjx_destinations to;
    bool follow;
} settings;

static bool is_dash(const char *path) {
    return path && strcmp(path, "-") == 0;
}

/* The previous plan is no input here, since the new one may well replace it. */
static void check_paths(const settings *chosen, bjx_paths costs) {
    if (costs.count != 1)
        bjx_fail("plan takes one table of costs, or - for standard input; see `bijex plan --help`");
    const bjx_plan_paths *tables = &chosen->tables;
    char *inputs[] = {costs.items[0], (char *)(tables->sensors ? tables->sensors : costs.items[0]),
                      (char *)(tables->tasks ? tables->tasks : costs.items[0])};
    bjx_check_destinations(&chosen->to, (bjx_paths){inputs, 3});
    if (chosen->follow &&
        (is_dash(inputs[0]) || is_dash(inputs[1]) || is_dash(inputs[2]) ||
         is_dash(tables->previous) || is_dash(chosen->to.output) || is_dash(chosen->to.plot)))
        bjx_fail("--follow uses standard input and output for events; name a file in place of -");
    if (chosen->input.options.change_penalty > 0 && !tables->previous && !chosen->follow)
        bjx_fail("--change-penalty needs --previous or --follow");
}

static int plan_once(bjx_plan_input *input, bjx_destinations to) {
    bjx_plan_result plan;
    bjx_start_solving(&input->options.control);
    bjx_fail_on(bjx_plan(input->problems.matrices, &input->options, NULL, &plan),
                input->problems.names[0], &plan.fault);
    /* Part of a plan must not replace a whole one, which may be the previous plan. */
    if (plan.status == BJX_STOPPED || bjx_was_interrupted())
        to.output = to.plot = NULL;
    bjx_deliver(&to, &bjx_plan_writers, &(bjx_plan_report){input, &plan});
    int status = bjx_plan_exit_status(&plan);
    bjx_plan_result_free(&plan);
    return status;
}

static int run(int argc, char **argv) {
    settings chosen = {0};
    bjx_plan_options *aims = &chosen.input.options;
    const bjx_option options[] = {
        BJX_PLAN_OPTIONS(&chosen.tables, aims),
        {"follow", NULL, bjx_parse_flag, &chosen.follow,
         "re-plan for each event on standard input"},
        {"maximize", NULL, bjx_parse_flag, &aims->maximize, "seek the greatest total"},
        BJX_CONTROL_OPTIONS(&aims->control),
        BJX_DESTINATION_OPTIONS(&chosen.to),
        BJX_READ_OPTIONS(&chosen.reading),
        {0},
    };
    bjx_paths costs = bjx_parse_options(&bjx_plan_verb, options, argc, argv);
    chosen.to.json &= !chosen.follow;
    check_paths(&chosen, costs);
    bjx_read_plan_input(costs, chosen.tables, &chosen.reading, &chosen.input);
    int status = chosen.follow ? bjx_follow_plan(&chosen.input, &chosen.to)
                               : plan_once(&chosen.input, chosen.to);
    bjx_free_plan_input(&chosen.input);
    return status;
}

const bjx_verb bjx_plan_verb = {
    .name = "plan",
    .summary = "put tasks on sensors, and keep the plan current",
    .usage =
        "Usage: bijex plan COSTS.csv [options]\n\n"
        "Serves as much demand as possible, at least cost. COSTS has a row for each task\n"
        "and a column for each sensor, or lines of task, sensor and cost. A blank, a dash\n"
        "or N/A means that the sensor cannot do the task.\n\n"
        "With --follow, each line of standard input is an event, such as\n"
        "  {\"event\": \"sensor_down\", \"sensor\": \"Keck\"}    or sensor_up\n"
        "  {\"event\": \"task_added\", \"task\": \"Nova\", \"costs\": {\"Keck\": 4}}\n"
        "  {\"event\": \"task_done\", \"task\": \"Nova\"}\n"
        "  {\"event\": \"value_changed\", \"task\": \"Nova\", \"sensor\": \"Keck\", \"cost\": 6}\n",
    .examples = "  bijex plan costs.csv --sensors sensors.csv --tasks tasks.csv --output plan.csv\n"
                "  bijex plan costs.csv --previous plan.csv --change-penalty 5 --plot plan.svg\n"
                "  bijex plan costs.csv --follow < events.jsonl\n",
    .run = run,
};
