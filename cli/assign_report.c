#include "assign_report.h"

#include "bijex/plot.h"
#include "json.h"
#include "process.h"
#include "table.h"

#include <math.h>
#include <stdlib.h>

typedef struct labels {
    const bjx_names *rows, *cols; /* either may be NULL */
} labels;

static labels labels_of(const bjx_assign_report *report, size_t index) {
    const bjx_matrix_file *const *files = report->problems->files + (report->is_batch ? index : 0);
    return (labels){files[0]->row_names,
                    report->metric ? files[1]->row_names : files[0]->col_names};
}

static bjx_matrix point_of(const bjx_matrix *points, int64_t index, double *coordinates) {
    for (size_t k = 0; k < points->cols; k++) {
        bjx_total coordinate = {0};
        bjx_cost_at(points, index, (int64_t)k, &coordinate);
        coordinates[k] = coordinate.value;
    }
    return (bjx_matrix){.values = coordinates, .rows = 1, .cols = points->cols};
}

/* The total of a problem of one pair, so that the metrics stay in the library. */
static bjx_total distance_of(const bjx_assign_report *report, int64_t row, int64_t col) {
    const bjx_matrix *sets = report->problems->matrices;
    double *coordinates = bjx_allocate(2 * sets[0].cols, sizeof *coordinates);
    bjx_matrix x = point_of(&sets[0], row, coordinates);
    bjx_matrix y = point_of(&sets[1], col, coordinates + x.cols);
    int64_t pair[2];
    bjx_assignment result = {.rows = &pair[0], .cols = &pair[1]};
    bjx_fail_on(bjx_assign_points(&x, &y, *report->metric, NULL, NULL, &result), "the points",
                &result.fault);
    free(coordinates);
    return result.total;
}

/* The cells of row, col and cost for each pair of an answer, after `label` if there is one. */
static bjx_cell *pair_cells(const bjx_assign_report *report, size_t index, const bjx_cell *label) {
    const bjx_assignment *answer = &report->answers[index];
    const bjx_matrix *cost = &report->problems->matrices[report->is_batch ? index : 0];
    bjx_cell *cells = bjx_allocate(answer->pair_count * (label ? 4 : 3), sizeof *cells);
    bjx_cell *next = cells;
    labels names = labels_of(report, index);
    for (size_t k = 0; k < answer->pair_count; k++, next += 3) {
        if (label)
            *next++ = *label;
        next[0] = bjx_label_cell(names.rows, answer->rows[k]);
        next[1] = bjx_label_cell(names.cols, answer->cols[k]);
        if (report->metric)
            next[2].number = distance_of(report, answer->rows[k], answer->cols[k]);
        else
            bjx_cost_at(cost, answer->rows[k], answer->cols[k], &next[2].number);
    }
    return cells;
}

static void print_network(FILE *out, const bjx_assignment *answer) {
    const bjx_network_report *network = &answer->network;
    bjx_print(out, "first pass: %lld layers, %.1f%% decided, soft cost %.10g\n",
              (long long)network->layers, 100 * network->decided, network->soft_cost);
    if (network->passes > 1)
        bjx_print(out, "second pass: %lld layers, %lld passes in all\n",
                  (long long)network->second_pass_layers, (long long)network->passes);
    if (isfinite(network->gap))
        bjx_print(out, "certified to within %.3g\n", network->gap);
    if (answer->status == BJX_UNCONVERGED)
        bjx_print(out, "The network has not converged; these are the pairs that it leans to.\n");
}

/* This follows the pairs, so that it stays on the screen however many they are. */
static void print_summary(FILE *out, const bjx_assignment *answer, labels names) {
    bjx_print_labels(out, "unmatched rows", names.rows, answer->unmatched_rows,
                     answer->row_count - answer->pair_count);
    bjx_print_labels(out, "unmatched columns", names.cols, answer->unmatched_cols,
                     answer->col_count - answer->pair_count);
    bjx_print(out, "total %s (%s, %zu pair%s)\n",
              bjx_numeral_of(answer->total, BJX_TOTAL_DIGITS).text, bjx_status_name(answer->status),
              answer->pair_count, answer->pair_count == 1 ? "" : "s");
    if (answer->status == BJX_INFEASIBLE)
        bjx_print(out, "%s\nThis is the best of the largest partial matchings.\n",
                  answer->fault.message);
    if (answer->status == BJX_INFEASIBLE && names.rows) {
        bjx_print_labels(out, "competing rows", names.rows, answer->competing_rows,
                         answer->competing_row_count);
        bjx_print_labels(out, "competing columns", names.cols, answer->competing_cols,
                         answer->competing_col_count);
    }
    if (answer->network.passes > 0)
        print_network(out, answer);
    if (answer->status == BJX_STOPPED)
        bjx_print(out, "The solver was stopped; these are the pairs that it had made.\n");
}

static void print_tables(FILE *out, const void *context) {
    static const char *const headings[] = {"row", "col", "cost"};
    const bjx_assign_report *report = context;
    for (size_t k = 0; k < report->count; k++) {
        bjx_print(out, "%s", k ? "\n" : "");
        if (report->is_batch) {
            bjx_print_safely(out, report->problems->names[k]);
            bjx_print(out, "\n");
        } else if (report->is_ranking) {
            bjx_print(out, "rank %zu\n", k + 1);
        }
        bjx_cell *cells = pair_cells(report, k, NULL);
        bjx_print_table(out, &(bjx_table){headings, report->answers[k].pair_count, 3, cells});
        free(cells);
        print_summary(out, &report->answers[k], labels_of(report, k));
    }
    if (report->is_cut_short)
        bjx_print(out, "\nThe ranking was stopped here.\n");
}

static void write_csv(FILE *out, const void *context) {
    const bjx_assign_report *report = context;
    const char *const headings[] = {report->is_batch ? "problem" : "rank", "row", "col", "cost"};
    bool is_labelled = report->is_batch || report->is_ranking;
    bjx_table table = {.headings = headings + !is_labelled, .cols = 3 + is_labelled};
    if (report->count > 0)
        bjx_mark_csv_encoding(out, labels_of(report, 0).rows, labels_of(report, 0).cols);
    bjx_write_csv(out, &table);
    for (size_t k = 0; k < report->count; k++) {
        bjx_cell label = {report->is_batch ? report->problems->names[k] : NULL,
                          bjx_whole_number((int64_t)k + 1)};
        bjx_cell *cells = pair_cells(report, k, is_labelled ? &label : NULL);
        bjx_write_csv(out, &(bjx_table){NULL, report->answers[k].pair_count, table.cols, cells});
        free(cells);
    }
}

static void write_network(bjx_json_object *object, const bjx_network_report *network) {
    bjx_json_number(object, "passes", bjx_whole_number(network->passes));
    bjx_json_number(object, "layers", bjx_whole_number(network->layers));
    bjx_json_number(object, "second_pass_layers", bjx_whole_number(network->second_pass_layers));
    bjx_json_number(object, "decided", (bjx_total){.value = network->decided});
    bjx_json_number(object, "soft_cost", (bjx_total){.value = network->soft_cost});
    bjx_json_number(object, "gap", (bjx_total){.value = network->gap});
}

static void write_answer(bjx_json_object *object, const bjx_assignment *answer, labels names) {
    size_t pairs = answer->pair_count;
    bjx_json_text(object, "status", bjx_status_name(answer->status));
    bjx_json_number(object, "total", answer->total);
    bjx_json_integers(object, "rows", answer->rows, pairs);
    bjx_json_integers(object, "cols", answer->cols, pairs);
    if (names.rows || names.cols)
        bjx_json_pairs(object, "pairs", names.rows, answer->rows, names.cols, answer->cols, pairs);
    bjx_json_integers(object, "unmatched_rows", answer->unmatched_rows, answer->row_count - pairs);
    bjx_json_integers(object, "unmatched_cols", answer->unmatched_cols, answer->col_count - pairs);
    bjx_json_reals(object, "u", answer->u, answer->row_count);
    bjx_json_reals(object, "v", answer->v, answer->col_count);
    if (answer->network.passes > 0)
        write_network(object, &answer->network);
    if (answer->status != BJX_INFEASIBLE)
        return;
    bjx_json_integers(object, "competing_rows", answer->competing_rows,
                      answer->competing_row_count);
    bjx_json_integers(object, "competing_cols", answer->competing_cols,
                      answer->competing_col_count);
    bjx_json_text(object, "message", answer->fault.message);
}

static void write_json(FILE *out, const void *context) {
    const bjx_assign_report *report = context;
    const bjx_assign_options *options = report->options;
    bool is_list = report->is_batch || report->is_ranking;
    bjx_print(out, "%s", is_list ? "[" : "");
    for (size_t k = 0; k < report->count; k++) {
        bjx_print(out, "%s", k ? ", " : "");
        bjx_json_object object = bjx_json_begin(out);
        if (report->is_batch)
            bjx_json_text(&object, "problem", report->problems->names[k]);
        write_answer(&object, &report->answers[k], labels_of(report, k));
        if (options->maximize)
            bjx_json_flag(&object, "maximize", true);
        if (options->has_cost_limit && isfinite(options->cost_limit))
            bjx_json_number(&object, "cost_limit", (bjx_total){.value = options->cost_limit});
        bjx_json_end(&object);
    }
    bjx_print(out, "%s\n", is_list ? "]" : "");
}

static char *draw(const bjx_assign_report *report, const char *title) {
    const bjx_matrix *matrices = report->problems->matrices;
    if (report->figure == BJX_DRAW_GRAPH)
        return bjx_plot_bipartite(report->answers, title);
    if (report->figure == BJX_DRAW_COSTS)
        return report->metric ? bjx_plot_points(&matrices[0], &matrices[1], report->answers, title)
                              : bjx_plot_assignment(&matrices[0], report->answers, title);
    bjx_error error = BJX_OK;
    bjx_fault fault;
    char *document = bjx_plot_network(&matrices[0], report->options,
                                      report->figure - BJX_DRAW_NETWORK, title, &error, &fault);
    bjx_fail_on(error, title, &fault);
    return document;
}

char *bjx_draw_assign_report(const bjx_assign_report *report) {
    char *const *names = report->problems->names;
    char *title = report->metric ? bjx_format_text("%s and %s", names[0], names[1]) : NULL;
    char *document = bjx_need(draw(report, title ? title : names[0]));
    free(title);
    return document;
}

static void write_svg(FILE *out, const void *context) {
    (void)fputs(((const bjx_assign_report *)context)->picture, out);
}

const bjx_writers bjx_assign_writers = {print_tables, write_json, write_csv, write_svg};
