/* `bijex verify`: checks saved answers against their problems. */
#include "bijex/verify.h"

#include "json.h"
#include "match_input.h"
#include "plan_saved.h"
#include "problems.h"
#include "process.h"
#include "qap_saved.h"
#include "saved.h"
#include "tsp_input.h"

#include <inttypes.h>
#include <math.h>

static bool is_same_cost(bjx_total claimed, bjx_total actual) {
    if (claimed.is_integer && actual.is_integer)
        return claimed.high == actual.high && claimed.low == actual.low;
    double tolerance = actual.is_integer ? 0 : BJX_SAVED_PRECISION * fabs(actual.value);
    return fabs(claimed.value - actual.value) <= tolerance;
}

/* A CSV claims a cost for each pair, where JSON claims their total. */
static void check_costs(const bjx_matrix *cost, const bjx_saved *saved, bjx_verdict *verdict) {
    for (size_t k = 0; saved->costs && k < saved->answer.pair_count; k++) {
        int64_t row = saved->answer.rows[k];
        int64_t col = saved->answer.cols[k];
        bjx_total actual;
        if (!bjx_cost_at(cost, row, col, &actual) || is_same_cost(saved->costs[k], actual))
            continue;
        verdict->finding = BJX_FOUND_WRONG_TOTAL;
        verdict->accepted = false;
        (void)snprintf(
            verdict->fault.message, sizeof verdict->fault.message,
            "the answer gives row %" PRId64 ", column %" PRId64 " the cost %s, but it is %s", row,
            col, bjx_numeral_of(saved->costs[k], 0).text, bjx_numeral_of(actual, 0).text);
        return;
    }
}

static bjx_verdict judge(const bjx_matrix *cost, const char *name, const bjx_saved *saved,
                         bjx_assign_options options) {
    const bjx_assignment *answer = &saved->answer;
    bool duals_fit = answer->row_count == cost->rows && answer->col_count == cost->cols;
    bjx_assignment_claim claim = {.pair_count = answer->pair_count,
                                  .rows = answer->rows,
                                  .cols = answer->cols,
                                  .total = saved->has_total ? &answer->total : NULL,
                                  .u = duals_fit ? answer->u : NULL,
                                  .v = duals_fit ? answer->v : NULL};
    bjx_verdict verdict;
    bjx_start_solving(&options.control);
    bjx_fail_on(bjx_verify_assignment(cost, &options, &claim, NULL, &verdict), name,
                &verdict.fault);
    if (verdict.finding != BJX_FOUND_BAD_PAIR)
        check_costs(cost, saved, &verdict);
    return verdict;
}

/* The problem is never taken from the answer, which could then pass by posing an easier one. */
static void print_other_objective(const bjx_assign_options *recorded,
                                  const bjx_assign_options *given) {
    if (recorded->maximize && !given->maximize)
        bjx_print(stdout, "The answer was made with --maximize; give that here too.\n");
    if (recorded->has_cost_limit &&
        (!given->has_cost_limit || given->cost_limit != recorded->cost_limit))
        bjx_print(stdout, "The answer was made with --cost-limit %s; give that here too.\n",
                  bjx_numeral_of((bjx_total){.value = recorded->cost_limit}, 0).text);
}

/* `name` is NULL outside a batch. */
static void print_verdict(const bjx_verdict *verdict, const char *name) {
    if (name) {
        bjx_print_safely(stdout, name);
        bjx_print(stdout, ": ");
    }
    const char *refusal = verdict->finding == BJX_FOUND_NOTHING_YET ? "undecided" : "rejected";
    bjx_print(stdout, "%s: %s\n", verdict->accepted ? "accepted" : refusal, verdict->fault.message);
}

static void write_verdict(const bjx_verdict *verdict, const char *name) {
    bjx_json_object object = bjx_json_begin(stdout);
    if (name)
        bjx_json_text(&object, "problem", name);
    bjx_json_flag(&object, "accepted", verdict->accepted);
    bjx_json_text(&object, "finding", bjx_finding_name(verdict->finding));
    bjx_json_text(&object, "message", verdict->fault.message);
    if (verdict->finding != BJX_FOUND_BAD_PAIR)
        bjx_json_number(&object, "total", verdict->total);
    bjx_json_end(&object);
}

static bool verify_each(const bjx_problems *problems, const bjx_saved *saved,
                        const bjx_assign_options *options, bool json) {
    bool all_accepted = true;
    bjx_print(stdout, "%s", json && problems->is_batch ? "[" : "");
    for (size_t k = 0; k < problems->count; k++) {
        bjx_verdict verdict =
            judge(&problems->matrices[k], problems->names[k], &saved[k], *options);
        const char *name = problems->is_batch ? problems->names[k] : NULL;
        all_accepted &= verdict.accepted;
        if (json) {
            bjx_print(stdout, "%s", k ? ", " : "");
            write_verdict(&verdict, name);
            continue;
        }
        print_verdict(&verdict, name);
        if (!verdict.accepted)
            print_other_objective(&saved[k].options, options);
    }
    if (json)
        bjx_print(stdout, "%s\n", problems->is_batch ? "]" : "");
    return all_accepted;
}

static int conclude(bjx_verdict verdict, bjx_input *answer, bool json) {
    (json ? write_verdict : print_verdict)(&verdict, NULL);
    bjx_print(stdout, "%s", json ? "\n" : "");
    bjx_close_input(answer);
    return verdict.accepted ? BJX_EXIT_ANSWERED : BJX_EXIT_UNANSWERED;
}

static int verify_placement(bjx_problems *matrices, const bjx_qap_extras *extras,
                            const bjx_read_options *reading, bjx_input *answer, bool json) {
    bjx_verdict verdict = bjx_judge_placement(matrices, extras, reading, answer);
    bjx_free_problems(matrices);
    return conclude(verdict, answer, json);
}

static int run(int argc, char **argv) {
    bjx_assign_options objective = {0};
    bjx_read_options reading = {0};
    bjx_qap_extras extras = {0};
    bjx_match_extras nodes = {0};
    bjx_tsp_extras route = {0};
    bjx_plan_paths tables = {0};
    bjx_plan_options aims = {0};
    bool json = false;
    const bjx_option options[] = {
        BJX_OBJECTIVE_OPTIONS(&objective),
        BJX_PLAN_OPTIONS(&tables, &aims),
        BJX_QAP_OPTIONS(&extras),
        BJX_MATCH_OPTIONS(&nodes),
        BJX_TSP_OPTIONS(&route),
        BJX_CONTROL_OPTIONS(&objective.control),
        {"json", NULL, bjx_parse_flag, &json, "print the verdict as JSON"},
        BJX_READ_OPTIONS(&reading),
        {0},
    };
    bjx_paths paths = bjx_parse_options(&bjx_verify_verb, options, argc, argv);
    if (paths.count < 2)
        bjx_fail("verify needs a problem and an answer; see `bijex verify --help`");
    const char *answer_path = paths.items[--paths.count];

    bjx_input answer = bjx_open_input(answer_path);
    aims.maximize = objective.maximize;
    aims.control = objective.control;
    if (tables.sensors || tables.tasks || tables.previous || bjx_is_plan(&answer))
        return conclude(bjx_judge_plan(paths, tables, &reading, aims, &answer), &answer, json);
    if (nodes.known || nodes.directed || (paths.count == 2 && bjx_is_mapping(&answer)))
        return conclude(bjx_judge_mapping(paths, &nodes, &reading, &answer), &answer, json);
    if (paths.count == 1 && bjx_is_tour(&answer))
        return conclude(bjx_judge_tour(paths.items[0], &reading, &route, &answer), &answer, json);
    bjx_problems problems = bjx_read_problems(paths, &reading);
    if (extras.linear || extras.fixed || bjx_is_qap_answer(&problems, &answer))
        return verify_placement(&problems, &extras, &reading, &answer, json);
    bjx_check_direction(&problems, objective.maximize);
    bjx_saved *saved = bjx_read_saved(answer, problems.files, problems.count);
    bool accepted = verify_each(&problems, saved, &objective, json);
    bjx_free_saved(saved, problems.count);
    bjx_free_problems(&problems);
    return accepted ? BJX_EXIT_ANSWERED : BJX_EXIT_UNANSWERED;
}

const bjx_verb bjx_verify_verb = {
    .name = "verify",
    .summary = "check an answer, from any solver",
    .usage = "Usage: bijex verify PROBLEM... ANSWER [options]\n\n"
             "Checks that the answer's pairs are allowed, that its total is theirs, and that\n"
             "no better answer exists. ANSWER is JSON with \"rows\" and \"cols\", or CSV with the\n"
             "columns row, col and, if you like, cost. Indices count from 0. Give --maximize\n"
             "and --cost-limit as they were given to the solver. For a plan, give the\n"
             "tables and the penalty that plan was given.\n\n"
             "For an answer of qap, or a QAPLIB solution, give the files that qap takes. Its\n"
             "placement and total are checked, but not whether a better one exists.\n"
             "The same goes for a tour: TSPLIB's, or the JSON or CSV that tsp writes.\n"
             "For an answer of match, give its two graphs.\n",
    .examples = "  bijex verify costs.txt answer.json\n"
                "  bijex verify scores.csv pairs.csv --maximize\n"
                "  bijex assign costs.txt --json | bijex verify costs.txt -\n",
    .run = run,
};
