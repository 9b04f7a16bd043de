#include "plan_report.h"

#include "bijex/plot.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static bjx_cell text_cell(const char *text) {
    return (bjx_cell){.text = text};
}

/* An index where the file has no names, unless the name came later. */
static bjx_cell task_cell(const bjx_plan_input *input, int64_t row) {
    bool is_named = input->has_names || (size_t)row >= input->problems.matrices->rows;
    return bjx_label_cell(is_named ? input->tasks : NULL, row);
}

static bjx_cell sensor_cell(const bjx_plan_input *input, int64_t col, bjx_cell none) {
    bool is_named = input->has_names || (size_t)col >= input->problems.matrices->cols;
    return col < 0 ? none : bjx_label_cell(is_named ? input->sensors : NULL, col);
}

static const char *in_words(bjx_reason reason) {
    static const char *const words[] = {[BJX_WAITING] = "it waits for another task",
                                        [BJX_NO_SENSOR] = "no further sensor can do it",
                                        [BJX_UNAVAILABLE] =
                                            "the sensors that could do it are unavailable",
                                        [BJX_TOO_COSTLY] = "serving it costs more than skipping it",
                                        [BJX_FULL] = "the sensors that suit it are full",
                                        [BJX_UNFINISHED] = "the solver was stopped"};
    return words[reason];
}

/* For free(). */
static char *explain(const bjx_plan_report *report, bjx_shortfall shortfall) {
    const bjx_plan_input *input = report->input;
    size_t row = (size_t)shortfall.row;
    bool is_as_read = input->options.after && row < input->problems.matrices->rows;
    if (shortfall.reason == BJX_WAITING && is_as_read && input->options.after[row] >= 0)
        return bjx_format_text("it waits for %s",
                               bjx_name_at(input->tasks, (size_t)input->options.after[row]));
    return bjx_format_text("%s", in_words(shortfall.reason));
}

static bjx_cell *change_cells(const bjx_plan_report *report, bjx_cell none) {
    bjx_cell *cells = bjx_allocate(3 * report->plan->change_count, sizeof *cells);
    for (size_t k = 0; k < report->plan->change_count; k++) {
        bjx_change change = report->plan->changes[k];
        cells[3 * k] = task_cell(report->input, change.row);
        cells[3 * k + 1] = sensor_cell(report->input, change.from, none);
        cells[3 * k + 2] = sensor_cell(report->input, change.to, none);
    }
    return cells;
}

/* `width` cells to a pair: its task, sensor and, from 3 on, cost. */
static bjx_cell *pair_cells(const bjx_plan_report *report, size_t width) {
    const bjx_plan_result *plan = report->plan;
    bjx_cell *cells = bjx_allocate(width * plan->pair_count, sizeof *cells);
    for (size_t k = 0; k < plan->pair_count; k++) {
        cells[width * k] = task_cell(report->input, plan->rows[k]);
        cells[width * k + 1] = sensor_cell(report->input, plan->cols[k], text_cell(""));
        if (width > 2)
            cells[width * k + 2].number = plan->costs[k];
    }
    return cells;
}

static void print_section(FILE *out, const char *const *headings, size_t rows, bjx_cell *cells) {
    bjx_print_table(out, &(bjx_table){headings, rows, 3, cells});
    bjx_print(out, "%s", rows ? "\n" : "");
}

static void print_unserved(FILE *out, const bjx_plan_report *report) {
    size_t count = report->plan->unserved_count;
    bjx_cell *cells = bjx_allocate(3 * count, sizeof *cells);
    for (size_t k = 0; k < count; k++) {
        bjx_shortfall shortfall = report->plan->unserved[k];
        cells[3 * k] = task_cell(report->input, shortfall.row);
        cells[3 * k + 1].number = bjx_whole_number(shortfall.units);
        cells[3 * k + 2].text = explain(report, shortfall);
    }
    print_section(out, (const char *[]){"unserved", "lacks", "because"}, count, cells);
    for (size_t k = 0; k < count; k++)
        free((char *)cells[3 * k + 2].text);
    free(cells);
}

static void print_summary(FILE *out, const bjx_plan_report *report) {
    const bjx_plan_result *plan = report->plan;
    bjx_print(out, "total %s (%s, %zu pair%s, %zu task%s unserved",
              bjx_numeral_of(plan->total, BJX_TOTAL_DIGITS).text, bjx_status_name(plan->status),
              plan->pair_count, plan->pair_count == 1 ? "" : "s", plan->unserved_count,
              plan->unserved_count == 1 ? "" : "s");
    if (report->input->options.previous_rows)
        bjx_print(out, ", %zu change%s", plan->change_count, plan->change_count == 1 ? "" : "s");
    bjx_print(out, ")\n");
    if (plan->status != BJX_INFEASIBLE)
        return;
    bjx_print(out, "Not every required task can be served; this is the best partial plan.\n");
    bjx_print_labels(out, "required tasks", report->input->tasks, plan->competing_rows,
                     plan->competing_row_count);
    bjx_print_labels(out, "compete for", report->input->sensors, plan->competing_cols,
                     plan->competing_col_count);
}

static void print_tables(FILE *out, const void *context) {
    const bjx_plan_report *report = context;
    bjx_cell *pairs = pair_cells(report, 3);
    bjx_cell *changes = change_cells(report, text_cell("-"));
    print_section(out, (const char *[]){"task", "sensor", "cost"}, report->plan->pair_count, pairs);
    print_unserved(out, report);
    print_section(out, (const char *[]){"changed", "from", "to"}, report->plan->change_count,
                  changes);
    print_summary(out, report);
    free(pairs);
    free(changes);
}

/* What the changes from `first` on say of a task and its sensor, or of its lack of one. */
static char *note_on(const bjx_plan_report *report, size_t first, int64_t row, int64_t col) {
    const bjx_plan_result *plan = report->plan;
    for (size_t k = first; k < plan->change_count && plan->changes[k].row == row; k++) {
        int64_t from = plan->changes[k].from;
        if (plan->changes[k].to == col)
            return from < 0 ? bjx_format_text("new")
                            : bjx_format_text("was on %s",
                                              bjx_name_at(report->input->sensors, (size_t)from));
    }
    return bjx_format_text("%s", "");
}

/* A line for each pair, and one without a sensor for each task that lacks some. */
static void write_csv(FILE *out, const void *context) {
    static const char *const headings[] = {"task",   "sensor",   "cost",
                                           "change", "unserved", "reason"};
    const bjx_plan_report *report = context;
    const bjx_plan_result *plan = report->plan;
    bjx_mark_csv_encoding(out, report->input->tasks, report->input->sensors);
    bjx_write_csv(out, &(bjx_table){.headings = headings, .cols = 6});
    bjx_cell blank = text_cell("");
    for (size_t pair = 0, lack = 0, change = 0;
         pair < plan->pair_count || lack < plan->unserved_count;) {
        bool is_pair = pair < plan->pair_count && (lack == plan->unserved_count ||
                                                   plan->rows[pair] <= plan->unserved[lack].row);
        int64_t row = is_pair ? plan->rows[pair] : plan->unserved[lack].row;
        int64_t col = is_pair ? plan->cols[pair] : -1;
        while (change < plan->change_count && plan->changes[change].row < row)
            change++;
        char *note = note_on(report, change, row, col);
        char *reason = is_pair ? NULL : explain(report, plan->unserved[lack]);
        bjx_cell cells[] = {task_cell(report->input, row),
                            sensor_cell(report->input, col, blank),
                            blank,
                            text_cell(note),
                            blank,
                            is_pair ? blank : text_cell(reason)};
        if (is_pair)
            cells[2] = (bjx_cell){.number = plan->costs[pair++]};
        else
            cells[4] = (bjx_cell){.number = bjx_whole_number(plan->unserved[lack++].units)};
        bjx_write_csv(out, &(bjx_table){NULL, 1, 6, cells});
        free(note);
        free(reason);
    }
}

void bjx_json_plan_outcome(bjx_json_object *object, const bjx_plan_report *report) {
    const bjx_plan_result *plan = report->plan;
    bjx_json_text(object, "status", bjx_status_name(plan->status));
    bjx_json_number(object, "total", plan->total);
    if (plan->status != BJX_INFEASIBLE)
        return;
    bjx_json_text(object, "message", plan->fault.message);
    bjx_json_integers(object, "competing_rows", plan->competing_rows, plan->competing_row_count);
    bjx_json_integers(object, "competing_cols", plan->competing_cols, plan->competing_col_count);
}

void bjx_json_plan_pairs(bjx_json_object *object, const bjx_plan_report *report) {
    bjx_cell *cells = pair_cells(report, 2);
    bjx_json_table(object, "pairs", &(bjx_table){NULL, report->plan->pair_count, 2, cells});
    free(cells);
}

void bjx_json_plan_changes(bjx_json_object *object, const bjx_plan_report *report) {
    bjx_cell *cells = change_cells(report, (bjx_cell){.number.value = NAN});
    bjx_json_table(
        object, "changes",
        &(bjx_table){(const char *[]){"task", "from", "to"}, report->plan->change_count, 3, cells});
    free(cells);
}

void bjx_json_shortfalls(bjx_json_object *object, const bjx_plan_input *input,
                         const bjx_shortfall *shortfalls, size_t count) {
    bjx_cell *cells = bjx_allocate(3 * count, sizeof *cells);
    for (size_t k = 0; k < count; k++) {
        cells[3 * k] = task_cell(input, shortfalls[k].row);
        cells[3 * k + 1].number = bjx_whole_number(shortfalls[k].units);
        cells[3 * k + 2].text = bjx_reason_name(shortfalls[k].reason);
    }
    bjx_json_table(object, "shortfalls",
                   &(bjx_table){(const char *[]){"task", "units", "reason"}, count, 3, cells});
    free(cells);
}

static void write_json(FILE *out, const void *context) {
    const bjx_plan_report *report = context;
    const bjx_plan_result *plan = report->plan;
    int64_t *unserved = bjx_allocate(plan->unserved_count, sizeof *unserved);
    for (size_t k = 0; k < plan->unserved_count; k++)
        unserved[k] = plan->unserved[k].row;
    bjx_json_object object = bjx_json_begin(out);
    bjx_json_plan_outcome(&object, report);
    bjx_json_integers(&object, "rows", plan->rows, plan->pair_count);
    bjx_json_integers(&object, "cols", plan->cols, plan->pair_count);
    bjx_json_plan_pairs(&object, report);
    bjx_json_integers(&object, "unserved", unserved, plan->unserved_count);
    bjx_json_shortfalls(&object, report->input, plan->unserved, plan->unserved_count);
    bjx_json_plan_changes(&object, report);
    bjx_json_end(&object);
    bjx_print(out, "\n");
    free(unserved);
}

static void write_svg(FILE *out, const void *context) {
    const bjx_plan_report *report = context;
    const bjx_plan_input *input = report->input;
    bjx_plan_options shown = input->options;
    shown.task_names = input->tasks;
    shown.sensor_names = input->sensors;
    char *document = bjx_need(bjx_plot_plan(input->problems.matrices->cols, &shown, report->plan,
                                            input->problems.names[0]));
    (void)fputs(document, out);
    free(document);
}

const bjx_writers bjx_plan_writers = {print_tables, write_json, write_csv, write_svg};
