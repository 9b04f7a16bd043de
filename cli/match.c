/* `bijex match`: pairs the nodes of two graphs. */
#include "json.h"
#include "match_input.h"
#include "model.h"
#include "output.h"
#include "process.h"
#include "progress.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_METHODS = 8
};

typedef struct report {
    bjx_match_input input;
    bjx_match_result result;
    int64_t *truth; /* optional */
    size_t skipped; /* true pairs with a node that the graphs lack */
} report;

static void note_progress(void *context, const bjx_match_progress *progress) {
    (void)context;
    bjx_show_line(progress->seconds, "%s", progress->stage);
}

/* The true pairs that were found, and in `count` all of them. */
static size_t count_right(const report *found, size_t *count) {
    size_t right = *count = 0;
    for (size_t node = 0; node < found->input.a.graph.node_count; node++) {
        *count += found->truth[node] >= 0;
        right += found->truth[node] >= 0 && found->truth[node] == found->result.mapping[node];
    }
    return right;
}

/* The cells are for free(). Without confidences, the table has no headings. */
static bjx_table tabulate(const report *found, size_t cols) {
    static const char *const headings[] = {"node_a", "node_b", "confidence"};
    const bjx_match_input *input = &found->input;
    bjx_cell *cells = bjx_allocate(cols * input->a.graph.node_count + 1, sizeof *cells);
    bjx_table table = {cols == 3 ? headings : NULL, 0, cols, cells};
    for (size_t node = 0; node < input->a.graph.node_count; node++) {
        if (found->result.mapping[node] < 0)
            continue;
        bjx_cell *row = cells + cols * table.rows++;
        row[0] = bjx_label_cell(input->a.names, (int64_t)node);
        row[1] = bjx_label_cell(input->b.names, found->result.mapping[node]);
        row[2] = (bjx_cell){.number.value = found->result.confidence[node]};
    }
    return table;
}

static void write_pairs(FILE *out, const report *found, void (*write)(FILE *, const bjx_table *)) {
    bjx_table pairs = tabulate(found, 3);
    write(out, &pairs);
    free((void *)pairs.cells);
}

static void print_unpaired(FILE *out, const report *found) {
    size_t total = found->input.a.graph.node_count, count = 0;
    int64_t *nodes = bjx_allocate(total, sizeof *nodes);
    for (size_t node = 0; node < total; node++)
        if (found->result.mapping[node] < 0)
            nodes[count++] = (int64_t)node;
    bjx_print_labels(out, "unpaired", found->input.a.names, nodes, count);
    free(nodes);
}

static void print_table(FILE *out, const void *context) {
    const report *found = context;
    const bjx_match_result *result = &found->result;
    write_pairs(out, found, bjx_print_table);
    print_unpaired(out, found);
    bjx_print(out, "common edges %" PRId64 ", of %zu and %zu (%s, by %s)\n", result->common_edges,
              found->input.a.graph.edge_count, found->input.b.graph.edge_count,
              bjx_status_name(result->status), result->found_by);
    if (result->is_related)
        bjx_print(out, "The graphs are related, with noise of about %.2f.\n", result->noise);
    else if (result->status == BJX_STOPPED)
        bjx_print(
            out,
            "Time ran out before this was shown to be better than unrelated graphs would give.\n");
    else
        bjx_print(
            out, "This is no better than unrelated graphs would give: do not rely on the pairs.\n");
    if (!found->truth)
        return;
    size_t count = 0, right = count_right(found, &count);
    bjx_print(out, "accuracy %.3f: %zu of %zu true pairs\n", (double)right / (double)count, right,
              count);
    if (found->skipped)
        bjx_print(out, "Left out: %zu more, with a node that the graphs lack.\n", found->skipped);
}

static void write_csv(FILE *out, const void *context) {
    const report *found = context;
    bjx_mark_csv_encoding(out, found->input.a.names, found->input.b.names);
    write_pairs(out, found, bjx_write_csv);
}

static void write_json(FILE *out, const void *context) {
    const report *found = context;
    const bjx_match_result *result = &found->result;
    size_t count = found->input.a.graph.node_count;
    bjx_json_object object = bjx_json_begin(out);
    bjx_json_text(&object, "status", bjx_status_name(result->status));
    bjx_json_number(&object, "common_edges", bjx_whole_number(result->common_edges));
    bjx_json_flag(&object, "related", result->is_related);
    bjx_json_number(&object, "noise", (bjx_total){.value = result->noise});
    bjx_json_text(&object, "found_by", result->found_by);
    bjx_json_integers(&object, "mapping", result->mapping, count);
    bjx_json_reals(&object, "confidence", result->confidence, count);
    if (found->input.a.names || found->input.b.names) {
        bjx_table pairs = tabulate(found, 2);
        bjx_json_table(&object, "pairs", &pairs);
        free((void *)pairs.cells);
    }
    if (found->truth) {
        size_t right = count_right(found, &count);
        bjx_json_number(&object, "accuracy", (bjx_total){.value = (double)right / (double)count});
    }
    bjx_json_end(&object);
    bjx_print(out, "\n");
}

static void write_svg(FILE *out, const void *context) {
    const report *found = context;
    char *document = bjx_need(bjx_plot_match(&found->input.problem, &found->result,
                                             found->input.a.names, found->input.name));
    (void)fputs(document, out);
    free(document);
}

static void read_truth(const char *path, report *found) {
    found->truth = bjx_read_mapping(path, &found->input, &found->skipped);
    for (size_t node = 0; node < found->input.a.graph.node_count; node++)
        if (found->truth[node] >= 0)
            return;
    bjx_fail("%s: no line pairs a node of the first graph with one of the second", path);
}

static int solve_and_report(bjx_match_options *options, bjx_destinations to, report *found) {
    static const bjx_writers writers = {print_table, write_json, write_csv, write_svg};
    bjx_match_result *result = &found->result;
    result->mapping = bjx_allocate(found->input.a.graph.node_count, sizeof *result->mapping);
    result->confidence = bjx_allocate(found->input.a.graph.node_count, sizeof *result->confidence);
    options->on_progress = note_progress;
    bjx_start_solving(&options->control);
    bjx_error error = bjx_match(&found->input.problem, options, NULL, result);
    bjx_end_progress();
    bjx_fail_on(error, found->input.name, &result->fault);
    if (bjx_was_interrupted())
        to.output = to.plot = NULL;
    bjx_deliver(&to, &writers, found);
    free(result->mapping);
    free(result->confidence);
    bool is_cut_short = result->status == BJX_STOPPED && options->method != BJX_MATCH_AUTO;
    return is_cut_short || result->status == BJX_UNCONVERGED ? BJX_EXIT_UNANSWERED
                                                             : BJX_EXIT_ANSWERED;
}

static int run(int argc, char **argv) {
    const char *methods[MOST_METHODS + 1] = {0};
    for (int k = 0; k < MOST_METHODS; k++)
        methods[k] = bjx_match_method_name((bjx_match_method)k);
    bjx_match_options chosen = {0};
    bjx_choice method = {.names = methods};
    bjx_match_extras extras = {0};
    bjx_read_options reading = {0};
    bjx_destinations to = {0};
    const char *truth = NULL, *start = NULL, *model_name = NULL;
    const bjx_option options[] = {
        BJX_MATCH_OPTIONS(&extras),
        {"similarity", "FILE", bjx_parse_text, &extras.similarity,
         "what each pair earns, where a common edge earns 1"},
        {"truth", "FILE", bjx_parse_text, &truth, "score the answer against these pairs"},
        {"method", "NAME", bjx_parse_choice, &method, "gnn, lowrank, sdp or faq (default: auto)"},
        BJX_MODEL_OPTION(&model_name),
        {"polish", NULL, bjx_parse_flag, &chosen.polish, "anneal a named method's answer"},
        {"start", "FILE", bjx_parse_text, &start, "polish these pairs, in place of a search"},
        {"seed", "N", bjx_parse_seed, &chosen.seed, "of the random choices (default: 0)"},
        BJX_CONTROL_OPTIONS(&chosen.control),
        BJX_DESTINATION_OPTIONS(&to),
        BJX_READ_OPTIONS(&reading),
        {0},
    };
    bjx_paths paths = bjx_parse_options(&bjx_match_verb, options, argc, argv);
    bjx_check_destinations(&to, paths);
    const char *others[] = {extras.known, extras.similarity, truth, model_name};
    for (size_t k = 0; k < sizeof others / sizeof *others; k++)
        bjx_check_destinations(&to, (bjx_paths){(char **)&others[k], others[k] != NULL});

    bjx_model *model = bjx_open_model(model_name);
    chosen.model = model;
    report found = {0};
    bjx_read_match(paths, &extras, &reading, &found.input);
    if (truth)
        read_truth(truth, &found);
    chosen.method = (bjx_match_method)method.index;
    chosen.start = start ? bjx_read_mapping(start, &found.input, NULL) : NULL;
    int status = solve_and_report(&chosen, to, &found);
    free((void *)chosen.start);
    bjx_model_free(model);
    free(found.truth);
    bjx_free_match(&found.input);
    return status;
}

const bjx_verb bjx_match_verb = {
    .name = "match",
    .summary = "pair the nodes of two graphs so that their edges agree",
    .usage = "Usage: bijex match A B [options]\n\n"
             "Pairs each node of the smaller graph with one of the other, gives each pair a\n"
             "confidence, and says if the graphs seem unrelated. A graph is a list of edges,\n"
             "with two nodes and perhaps a weight on each line, or an adjacency matrix such\n"
             "as a Matrix Market file.\n",
    .examples = "  bijex match old.csv new.csv --output pairs.csv\n"
                "  bijex match left.txt right.txt --directed --known anchors.csv --plot edges.svg\n"
                "  bijex match pair/a.csv pair/b.csv --truth pair/truth.csv --method faq\n",
    .run = run,
};
