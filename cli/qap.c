/* `bijex qap`: places facilities at locations. */
#include "bijex/plot.h"
#include "json.h"
#include "output.h"
#include "process.h"
#include "progress.h"
#include "qap_saved.h"
#include "table.h"

#include <stdlib.h>
#include <strings.h>

enum {
    TOTAL_DIGITS = 15
};

typedef struct report {
    bjx_qap_input input;
    bjx_qap_result result;
    bjx_qap_progress *history;
    size_t history_count, history_room;
} report;

static const char *parse_method(const char *text, void *target) {
    bjx_qap_method *method = target;
    for (*method = BJX_QAP_AUTO; bjx_qap_method_name(*method); ++*method)
        if (strcasecmp(text, bjx_qap_method_name(*method)) == 0)
            return NULL;
    return "auto, faq, sdp, exact or 2opt";
}

static const char *parse_target(const char *text, void *target) {
    bjx_qap_options *options = target;
    char *end = NULL;
    options->has_target = true;
    options->target = strtod(text, &end);
    return end > text && *end == '\0' ? NULL : "a number, such as 6124";
}

static void note_progress(void *context, const bjx_qap_progress *progress) {
    report *found = context;
    bjx_qap_progress *history = found->history;
    size_t count = found->history_count;
    bjx_show_progress(progress->seconds, progress->total, progress->bound);
    /* A level stretch needs only its two ends. */
    if (count >= 2 && history[count - 2].total == progress->total)
        found->history_count--;
    if (found->history_count == found->history_room) {
        found->history_room = 2 * found->history_room + 1;
        found->history = bjx_need(realloc(history, found->history_room * sizeof *history));
    }
    found->history[found->history_count++] = *progress;
}

/* The cells are for free(). */
static bjx_table tabulate(const report *found, const char *const *headings) {
    size_t count = found->input.problem.flow.rows;
    bjx_cell *cells = bjx_allocate(2 * count, sizeof *cells);
    for (size_t k = 0; k < count; k++) {
        cells[2 * k] = bjx_label_cell(found->input.facilities, (int64_t)k);
        cells[2 * k + 1] = bjx_label_cell(found->input.locations, found->result.permutation[k]);
    }
    return (bjx_table){headings, count, 2, cells};
}

static void write_pairs(FILE *out, const report *found, void (*write)(FILE *, const bjx_table *)) {
    bjx_table pairs = tabulate(found, (const char *[]){"facility", "location"});
    write(out, &pairs);
    free((void *)pairs.cells);
}

static void print_table(FILE *out, const void *context) {
    const report *found = context;
    const bjx_qap_result *result = &found->result;
    write_pairs(out, found, bjx_print_table);
    bjx_print(out, "total %s (%s)\n", bjx_numeral_of(result->total, TOTAL_DIGITS).text,
              bjx_status_name(result->status));
    bjx_print(out, "%s bound %s, gap %.2f%%\n", found->input.problem.maximize ? "upper" : "lower",
              bjx_numeral_of(result->bound, TOTAL_DIGITS).text, 100 * result->gap);
}

static void write_csv(FILE *out, const void *context) {
    const report *found = context;
    bjx_mark_csv_encoding(out, found->input.facilities, found->input.locations);
    write_pairs(out, found, bjx_write_csv);
}

static void write_json(FILE *out, const void *context) {
    const report *found = context;
    const bjx_qap_result *result = &found->result;
    size_t count = found->input.problem.flow.rows;
    bjx_json_object object = bjx_json_begin(out);
    bjx_json_text(&object, "status", bjx_status_name(result->status));
    bjx_json_number(&object, "total", result->total);
    bjx_json_number(&object, "bound", result->bound);
    bjx_json_number(&object, "gap", (bjx_total){.value = result->gap});
    bjx_json_integers(&object, "permutation", result->permutation, count);
    if (found->input.facilities || found->input.locations) {
        bjx_table pairs = tabulate(found, NULL);
        bjx_json_table(&object, "pairs", &pairs);
        free((void *)pairs.cells);
    }
    if (found->input.problem.maximize)
        bjx_json_flag(&object, "maximize", true);
    bjx_json_end(&object);
    bjx_print(out, "\n");
}

static void write_svg(FILE *out, const void *context) {
    const report *found = context;
    char *document =
        bjx_need(bjx_plot_progress(found->history, found->history_count, found->input.name));
    (void)fputs(document, out);
    free(document);
}

static int64_t *read_start(const char *path, const bjx_qap_input *input) {
    bjx_input file = bjx_open_input(path);
    bjx_qaplib_solution saved = bjx_read_placement(&file, input);
    if (saved.count != input->problem.flow.rows)
        bjx_fail("%s: it places %zu facilities, but there are %zu", file.name, saved.count,
                 input->problem.flow.rows);
    bjx_close_input(&file);
    return saved.permutation;
}

static int solve_and_report(bjx_qap_options *options, bjx_destinations to, report *found) {
    static const bjx_writers writers = {print_table, write_json, write_csv, write_svg};
    bjx_qap_result *result = &found->result;
    result->permutation = bjx_allocate(found->input.problem.flow.rows, sizeof(int64_t));
    options->on_progress = note_progress;
    options->context = found;
    bjx_start_solving(&options->control);
    bjx_error error = bjx_qap(&found->input.problem, options, NULL, result);
    bjx_end_progress();
    bjx_fail_on_qap(error, &found->input, &result->fault);
    if (bjx_was_interrupted())
        to.output = to.plot = NULL;
    bjx_deliver(&to, &writers, found);
    free(result->permutation);
    free(found->history);
    return result->status == BJX_OPTIMAL || result->status == BJX_FEASIBLE ? BJX_EXIT_ANSWERED
                                                                           : BJX_EXIT_UNANSWERED;
}

/* The files that options name are inputs too. */
static void check_destinations(const bjx_destinations *to, bjx_paths paths,
                               const bjx_qap_extras *extras) {
    bjx_check_destinations(to, paths);
    const char *others[] = {extras->linear, extras->fixed};
    for (size_t k = 0; k < 2; k++)
        bjx_check_destinations(to, (bjx_paths){(char **)&others[k], others[k] != NULL});
}

static int run(int argc, char **argv) {
    bjx_qap_options chosen = {0};
    bjx_qap_extras extras = {0};
    bjx_read_options reading = {0};
    bjx_destinations to = {0};
    bool maximize = false;
    const char *start = NULL;
    const bjx_option options[] = {
        {"maximize", NULL, bjx_parse_flag, &maximize, "seek the greatest total"},
        BJX_QAP_OPTIONS(&extras),
        {"method", "NAME", parse_method, &chosen.method, "faq, sdp, exact or 2opt (default: auto)"},
        {"start", "FILE", bjx_parse_text, &start, "begin from an earlier answer"},
        {"target", "X", parse_target, &chosen, "stop once the total is this good"},
        {"seed", "N", bjx_parse_seed, &chosen.seed, "of the random choices (default: 0)"},
        BJX_CONTROL_OPTIONS(&chosen.control),
        BJX_DESTINATION_OPTIONS(&to),
        BJX_READ_OPTIONS(&reading),
        {0},
    };
    bjx_paths paths = bjx_parse_options(&bjx_qap_verb, options, argc, argv);
    if (paths.count != 1 && paths.count != 2)
        bjx_fail(
            "qap needs a QAPLIB file, or files of flows and of distances; see `bijex qap --help`");
    check_destinations(&to, paths, &extras);

    bjx_problems matrices = bjx_read_problems(paths, &reading);
    report found = {0};
    bjx_read_qap(&matrices, &extras, &reading, &found.input);
    found.input.problem.maximize = maximize;
    chosen.start = start ? read_start(start, &found.input) : NULL;
    int status = solve_and_report(&chosen, to, &found);
    free((void *)chosen.start);
    bjx_free_qap(&found.input);
    bjx_free_problems(&matrices);
    return status;
}

const bjx_verb bjx_qap_verb = {
    .name = "qap",
    .summary = "place facilities so that flow times distance is least",
    .usage = "Usage: bijex qap QAPLIB-FILE [options]\n"
             "       bijex qap FLOW DISTANCE [options]\n\n"
             "Places each facility at a location of its own, so that the sum of flow times\n"
             "distance is least, and gives a bound on the best possible. FLOW and DISTANCE\n"
             "are square matrices, with or without names. Indices count from 0. With\n"
             "--time-limit it searches for that long, unless it proves the answer first.\n",
    .examples = "  bijex qap nug30.dat --time-limit 1\n"
                "  bijex qap flow.csv distance.csv --fixed doors.csv --output layout.csv\n"
                "  bijex qap tai100a.dat --time-limit 10 --plot progress.svg\n"
                "  bijex qap nug15.dat --method exact --json\n",
    .run = run,
};
