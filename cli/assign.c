/* `bijex assign`: one matrix, a batch, a ranking or two sets of points. */
#include "assign_report.h"
#include "bijex/plot.h"
#include "process.h"
#include "saved.h"

#include <stdlib.h>
#include <string.h>

typedef struct settings {
    bjx_assign_options options;
    bjx_read_options reading;
    bjx_destinations to;
    const char *warm_start;
    int k_best;
    bool is_traced;
    bjx_choice metric, method, layer_template, figure;
} settings;

static const char *const METRICS[] = {[BJX_SQEUCLIDEAN] = "sqeuclidean",
                                      [BJX_EUCLIDEAN] = "euclidean",
                                      [BJX_MANHATTAN] = "manhattan",
                                      [BJX_COSINE] = "cosine",
                                      NULL};
static const char *const METHODS[] = {BJX_METHOD_NAMES, NULL};
static const char *const TEMPLATES[] = {BJX_TEMPLATE_NAMES, NULL};
static const char *const FIGURES[] = {"costs", "graph", BJX_NETWORK_FIGURE_NAMES, NULL};

static void write_trace(void *stream, const char *text) {
    bjx_print(stream, "%s", text);
}

static void choose_method(settings *chosen, const bjx_problems *problems) {
    bjx_assign_options *options = &chosen->options;
    options->method = (bjx_method)chosen->method.index;
    options->network.layer_template = (bjx_template)chosen->layer_template.index;
    if (chosen->figure.is_given && !chosen->to.plot)
        bjx_fail("--figure chooses what --plot draws; give --plot F.svg too");
    if (chosen->figure.index >= BJX_DRAW_NETWORK &&
        (options->method != BJX_METHOD_RESNET || chosen->metric.is_given))
        bjx_fail("--figure %s needs --method resnet and a matrix", FIGURES[chosen->figure.index]);
    if (!chosen->is_traced)
        return;
    if (problems->is_batch && !chosen->metric.is_given)
        bjx_fail("--trace follows one problem, not a batch");
    /* Standard output may be meant for a program. */
    const bjx_destinations *to = &chosen->to;
    options->trace = write_trace;
    options->trace_context = to->json || (to->output && strcmp(to->output, "-") == 0) ||
                                     (to->plot && strcmp(to->plot, "-") == 0)
                                 ? stderr
                                 : stdout;
}

static void check_points(const settings *chosen, const bjx_problems *problems) {
    if (problems->source_count != 2 || problems->count != 2 || problems->sources[0].file.count != 1)
        bjx_fail("--metric takes two files, each with one point to a row");
    if (chosen->k_best)
        bjx_fail("--k-best ranks the assignments of a matrix, and cannot be used with --metric");
    for (size_t k = 0; k < 2; k++)
        if (problems->matrices[k].offsets || problems->matrices[k].forbidden)
            bjx_fail("%s: every point needs all its coordinates, as finite numbers",
                     problems->names[k]);
}

static void check_costs(const settings *chosen, const bjx_problems *problems) {
    if (problems->is_batch && chosen->k_best)
        bjx_fail("--k-best takes one matrix, not a batch");
    if (problems->count != 1 && chosen->to.plot)
        bjx_fail("--plot draws one problem, not a batch");
    bjx_check_direction(problems, chosen->options.maximize);
}

/* The arrays are one block, which bjx_assignment_place carves up. */
typedef struct answer_list {
    bjx_assignment *answers;
    void **blocks;
    size_t count, capacity;
} answer_list;

static bjx_assignment *add_answer(answer_list *list, size_t rows, size_t cols) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 1;
        list->answers = bjx_need(realloc(list->answers, list->capacity * sizeof *list->answers));
        list->blocks = bjx_need(realloc(list->blocks, list->capacity * sizeof *list->blocks));
    }
    bjx_assignment *answer = &list->answers[list->count];
    *answer = (bjx_assignment){0};
    list->blocks[list->count] = bjx_allocate(bjx_assignment_bytes(rows, cols), 1);
    bjx_assignment_place(answer, rows, cols, list->blocks[list->count++]);
    return answer;
}

static void free_answers(answer_list *list) {
    for (size_t k = 0; k < list->count; k++)
        free(list->blocks[k]);
    free(list->blocks);
    free(list->answers);
}

static bool keep_copy(void *list, const bjx_assignment *answer) {
    size_t rows = answer->row_count;
    size_t cols = answer->col_count;
    size_t pairs = answer->pair_count;
    bjx_assignment *copy = add_answer(list, rows, cols);
    copy->status = answer->status;
    copy->total = answer->total;
    copy->row_count = rows;
    copy->col_count = cols;
    copy->pair_count = pairs;
    memcpy(copy->rows, answer->rows, pairs * sizeof *copy->rows);
    memcpy(copy->cols, answer->cols, pairs * sizeof *copy->cols);
    memcpy(copy->u, answer->u, rows * sizeof *copy->u);
    memcpy(copy->v, answer->v, cols * sizeof *copy->v);
    memcpy(copy->unmatched_rows, answer->unmatched_rows, (rows - pairs) * sizeof(int64_t));
    memcpy(copy->unmatched_cols, answer->unmatched_cols, (cols - pairs) * sizeof(int64_t));
    return true;
}

/* Where there is no ranking, the list gets the partial answer. Returns whether it was cut short. */
static bool rank(const settings *chosen, const bjx_problems *problems, answer_list *list) {
    const bjx_matrix *cost = &problems->matrices[0];
    answer_list alone = {0};
    bjx_assignment *best = add_answer(&alone, cost->rows, cost->cols);
    bjx_fail_on(bjx_assign_k_best(cost, (size_t)chosen->k_best, &chosen->options, NULL, best,
                                  keep_copy, list),
                problems->names[0], &best->fault);
    if (list->count == 0) {
        *list = alone;
        return false;
    }
    bool is_cut_short = best->status == BJX_STOPPED;
    free_answers(&alone);
    return is_cut_short;
}

static void solve_points(const settings *chosen, const bjx_problems *problems, answer_list *list) {
    const bjx_matrix *sets = problems->matrices;
    bjx_assignment *answer = add_answer(list, sets[0].rows, sets[1].rows);
    if (bjx_assign_points(&sets[0], &sets[1], (bjx_metric)chosen->metric.index, &chosen->options,
                          NULL, answer))
        bjx_fail("%s (x) and %s (y): %s", problems->names[0], problems->names[1],
                 answer->fault.message);
}

static void solve_each(const settings *chosen, const bjx_problems *problems, answer_list *list) {
    const bjx_matrix *costs = problems->matrices;
    for (size_t k = 0; k < problems->count; k++)
        add_answer(list, costs[k].rows, costs[k].cols);
    if (list->count == 0)
        return;
    size_t failed = 0;
    bjx_error error = list->count == 1 ? bjx_assign(costs, &chosen->options, NULL, list->answers)
                                       : bjx_assign_batch(costs, list->count, &chosen->options,
                                                          list->answers, &failed);
    if (error != BJX_OK)
        bjx_fail_on(error, problems->names[failed], &list->answers[failed].fault);
}

static int exit_status(const bjx_assign_report *report) {
    for (size_t k = 0; k < report->count; k++)
        if (report->answers[k].status != BJX_OPTIMAL && report->answers[k].status != BJX_FEASIBLE)
            return BJX_EXIT_UNANSWERED;
    return report->is_cut_short ? BJX_EXIT_UNANSWERED : BJX_EXIT_ANSWERED;
}

static int solve_and_report(settings *chosen, const bjx_problems *problems) {
    bjx_metric metric = (bjx_metric)chosen->metric.index;
    bjx_assign_report report = {.problems = problems,
                                .options = &chosen->options,
                                .metric = chosen->metric.is_given ? &metric : NULL,
                                .figure = chosen->figure.index,
                                .is_batch = problems->is_batch && !chosen->metric.is_given,
                                .is_ranking = chosen->k_best > 0};
    answer_list list = {0};
    bjx_start_solving(&chosen->options.control);
    if (report.metric)
        solve_points(chosen, problems, &list);
    else if (report.is_ranking)
        report.is_cut_short = rank(chosen, problems, &list);
    else
        solve_each(chosen, problems, &list);
    report.answers = list.answers;
    report.count = list.count;

    /* Whoever presses Ctrl-C does not mean to replace an earlier answer with part of one. */
    if (bjx_was_interrupted())
        chosen->to.output = chosen->to.plot = NULL;
    report.picture = chosen->to.plot ? bjx_draw_assign_report(&report) : NULL;
    bjx_deliver(&chosen->to, &bjx_assign_writers, &report);
    free(report.picture);
    int status = exit_status(&report);
    free_answers(&list);
    return status;
}

static int solve_from_warm_start(settings *chosen, const bjx_problems *problems) {
    size_t count = chosen->metric.is_given ? 1 : problems->count;
    bjx_saved *saved = bjx_read_saved(bjx_open_input(chosen->warm_start), NULL, count);
    bjx_assignment *starts = bjx_allocate(count, sizeof *starts);
    for (size_t k = 0; k < count; k++) {
        if (!saved[k].answer.u)
            bjx_fail("%s: a warm start needs the duals u and v, which --json prints",
                     chosen->warm_start);
        starts[k] = saved[k].answer;
    }
    chosen->options.warm_start = starts;
    int status = solve_and_report(chosen, problems);
    free(starts);
    bjx_free_saved(saved, count);
    return status;
}

static int run(int argc, char **argv) {
    settings chosen = {.metric = {.names = METRICS},
                       .method = {.names = METHODS},
                       .layer_template = {.names = TEMPLATES},
                       .figure = {.names = FIGURES}};
    const bjx_option options[] = {
        BJX_OBJECTIVE_OPTIONS(&chosen.options),
        {"metric", "NAME", bjx_parse_choice, &chosen.metric,
         "sqeuclidean, euclidean, manhattan or cosine"},
        {"k-best", "K", bjx_parse_count, &chosen.k_best, "list the K best assignments"},
        {"warm-start", "F.json", bjx_parse_text, &chosen.warm_start,
         "start from an earlier answer"},
        {"method", "NAME", bjx_parse_choice, &chosen.method, "auto (default), hungarian or resnet"},
        {"template", "NAME", bjx_parse_choice, &chosen.layer_template,
         "of resnet: fast (default), pruned, baseline or unstable"},
        {"sigma", "X", bjx_parse_positive, &chosen.options.network.sigma,
         "of resnet: the weight of f(h) in a layer"},
        {"trace", NULL, bjx_parse_flag, &chosen.is_traced, "show the steps of a named method"},
        {"figure", "NAME", bjx_parse_choice, &chosen.figure,
         "to plot: costs (default), graph, rate, outputs or templates"},
        BJX_CONTROL_OPTIONS(&chosen.options.control),
        BJX_DESTINATION_OPTIONS(&chosen.to),
        BJX_READ_OPTIONS(&chosen.reading),
        {0},
    };
    bjx_paths paths = bjx_parse_options(&bjx_assign_verb, options, argc, argv);
    if (paths.count == 0)
        bjx_fail(
            "assign needs a file of costs, or - for standard input; see `bijex assign --help`");
    bjx_check_destinations(&chosen.to, paths);

    bjx_problems problems = bjx_read_problems(paths, &chosen.reading);
    if (chosen.metric.is_given)
        check_points(&chosen, &problems);
    else
        check_costs(&chosen, &problems);
    choose_method(&chosen, &problems);
    int status = chosen.warm_start ? solve_from_warm_start(&chosen, &problems)
                                   : solve_and_report(&chosen, &problems);
    bjx_free_problems(&problems);
    return status;
}

const bjx_verb bjx_assign_verb = {
    .name = "assign",
    .summary = "pair rows with columns at least total cost",
    .usage = "Usage: bijex assign FILE... [options]\n"
             "       bijex assign POINTS POINTS --metric NAME [options]\n\n"
             "Pairs rows with columns at least total cost. Indices count from 0.\n"
             "A file is a table with names, a plain matrix, OR-Library, Matrix Market or .npy,\n"
             "and may be gzipped; - is standard input. inf, N/A, a dash or an empty cell\n"
             "forbids a pair. Several files, or a 3-D .npy, are solved as a batch.\n",
    .examples = "  bijex assign costs.txt\n"
                "  bijex assign scores.csv --maximize --output pairs.csv --plot pairs.svg\n"
                "  bijex assign frames.npy --cost-limit 0.7 --json\n"
                "  bijex assign before.csv after.csv --metric euclidean\n"
                "  bijex assign costs.txt --k-best 5\n"
                "  bijex assign today.txt --warm-start yesterday.json\n"
                "  bijex assign costs.txt --method hungarian --trace\n"
                "  bijex assign costs.txt --method resnet --plot layers.svg --figure outputs\n",
    .run = run,
};
