#include "plan_follow.h"

#include "plan_events.h"
#include "plan_report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct follower {
    bjx_plan_input *input;
    const bjx_destinations *to;
    bjx_planner *planner;
    bjx_plan_result last; /* the last plan that was not stopped */
    int64_t line;         /* 0 before the first event */
    int exit_status;
} follower;

static bjx_json_object begin_line(const follower *state) {
    bjx_json_object object = bjx_json_begin(stdout);
    object.is_one_line = true;
    bjx_json_number(&object, "line", bjx_whole_number(state->line));
    return object;
}

static void end_line(bjx_json_object *object) {
    bjx_json_end(object);
    bjx_print(stdout, "\n");
    if (fflush(stdout) != 0)
        bjx_fail("cannot write to standard output: %s", strerror(errno));
}

/* Most shortfalls stay as they were, and there may be many. */
static void write_new_shortfalls(bjx_json_object *object, const follower *state,
                                 const bjx_plan_result *plan) {
    bjx_shortfall *fresh = bjx_allocate(plan->unserved_count, sizeof *fresh);
    size_t count = 0;
    const bjx_plan_result *last = &state->last;
    for (size_t k = 0, old = 0; k < plan->unserved_count; k++) {
        bjx_shortfall now = plan->unserved[k];
        while (old < last->unserved_count && last->unserved[old].row < now.row)
            old++;
        if (old == last->unserved_count || last->unserved[old].row != now.row ||
            last->unserved[old].units != now.units || last->unserved[old].reason != now.reason)
            fresh[count++] = now;
    }
    bjx_json_shortfalls(object, state->input, fresh, count);
    free(fresh);
}

static void write_nothing(FILE *out, const void *answer) {
    (void)out, (void)answer;
}

/* A stopped solve leaves the last plan standing, so only its status is written. */
static void solve_and_write(follower *state) {
    bjx_plan_result plan;
    bjx_fail_on(bjx_planner_solve(state->planner, &state->input->options.control, &plan),
                state->input->problems.names[0], &plan.fault);
    state->exit_status = bjx_plan_exit_status(&plan);
    bjx_plan_report report = {state->input, &plan};
    bjx_writers files = bjx_plan_writers;
    files.table = write_nothing;
    if (plan.status != BJX_STOPPED)
        bjx_deliver(state->to, &files, &report);

    bjx_json_object object = begin_line(state);
    if (plan.status == BJX_STOPPED) {
        bjx_json_text(&object, "status", bjx_status_name(plan.status));
        bjx_plan_result_free(&plan);
    } else {
        bjx_json_plan_outcome(&object, &report);
        if (!state->last.rows)
            bjx_json_plan_pairs(&object, &report);
        bjx_json_plan_changes(&object, &report);
        write_new_shortfalls(&object, state, &plan);
        bjx_plan_result_free(&state->last);
        state->last = plan;
    }
    end_line(&object);
}

static void handle_line(follower *state, const bjx_input *line) {
    json_error_t syntax;
    bjx_fault fault = {.message = "an event is a JSON object on one line"};
    json_t *event = bjx_json_try_parse(line, &syntax);
    if (json_is_object(event) && bjx_apply_event(event, state->planner, state->input, &fault)) {
        solve_and_write(state);
    } else {
        bjx_json_object object = begin_line(state);
        bjx_json_text(&object, "error", event ? fault.message : syntax.text);
        end_line(&object);
    }
    json_decref(event);
}

int bjx_follow_plan(bjx_plan_input *input, const bjx_destinations *to) {
    follower state = {.input = input, .to = to};
    bjx_plan_options untimed = input->options;
    untimed.control.time_limit = 0;
    bjx_fault fault;
    bjx_fail_on(bjx_planner_create(input->problems.matrices, &untimed, &state.planner, &fault),
                input->problems.names[0], &fault);
    solve_and_write(&state);

    bjx_input line = {0};
    size_t room = 0;
    for (ssize_t length = 0; (length = getline(&line.bytes, &room, stdin)) >= 0;) {
        state.line++;
        line.size = (size_t)length;
        if (strspn(line.bytes, " \t\r\n") < line.size)
            handle_line(&state, &line);
    }
    if (!feof(stdin))
        bjx_fail("standard input: %s", strerror(errno));
    free(line.bytes);
    bjx_plan_result_free(&state.last);
    bjx_planner_destroy(state.planner);
    return state.exit_status;
}
