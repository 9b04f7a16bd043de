#include "plan_input.h"

#include "plan_saved.h"
#include "process.h"
#include "table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_SLIPS = 2,      /* a heading this few letters from a setting's was meant for it */
    LEAST_FOR_SLIPS = 5, /* a shorter heading lies that near to many other words */
};

typedef struct table {
    const char *name;
    bjx_sheet sheet;
    size_t row; /* being read */
} table;

static table open_table(bjx_input input, const char *expected, char decimal) {
    table from = {.name = input.name};
    bjx_fault fault;
    bjx_fail_on(bjx_read_sheet(input.bytes, input.size, expected, decimal, &from.sheet, &fault),
                from.name, &fault);
    bjx_close_input(&input);
    return from;
}

static const char *cell_of(const table *from, size_t col) {
    return bjx_sheet_cell(&from->sheet, from->row, col);
}

static _Noreturn void refuse_cell(const table *from, size_t col, const char *expected) {
    bjx_fail("%s: line %" PRId64 ": %s is \"%s\"; give %s", from->name,
             from->sheet.lines[from->row], from->sheet.headings[col], cell_of(from, col), expected);
}

static int64_t index_in(const table *from, size_t col, const bjx_names *names, const char *kind) {
    const char *text = cell_of(from, col);
    int64_t index = 0;
    bjx_fault fault;
    if (!*text)
        refuse_cell(from, col, "a name");
    if (bjx_names_look_up(names, text, strlen(text), kind, &index, &fault) != BJX_OK)
        bjx_fail("%s: line %" PRId64 ": %s", from->name, from->sheet.lines[from->row],
                 fault.message);
    return index;
}

/* NaN for a blank, a dash or N/A. */
static double number_in(const table *from, size_t col) {
    bjx_total number;
    bjx_fault fault;
    bjx_fail_on(bjx_sheet_number(&from->sheet, from->row, col, &number, &fault), from->name,
                &fault);
    return number.value;
}

bool bjx_is_nobody(const bjx_sheet *sheet, size_t row, size_t col, const bjx_names *names) {
    const char *text = bjx_sheet_cell(sheet, row, col);
    bjx_total number;
    bjx_fault fault;
    return bjx_names_find(names, text, strlen(text)) < 0 &&
           bjx_sheet_number(sheet, row, col, &number, &fault) == BJX_OK && isnan(number.value);
}

bool bjx_to_count(double number, int64_t *count) {
    if (!(number >= 0) || number != floor(number))
        return false;
    *count = (int64_t)fmin(number, INT32_MAX);
    return true;
}

/* Each of these reads one cell into element `index` of an array. */
typedef void (*cell_reader)(const table *from, size_t col, const bjx_names *names, void *array,
                            int64_t index);

static void read_count(const table *from, size_t col, const bjx_names *names, void *array,
                       int64_t index) {
    (void)names;
    double number = number_in(from, col);
    if (!isnan(number) && !bjx_to_count(number, (int64_t *)array + index))
        refuse_cell(from, col, "a whole number from 0");
}

static void read_cost(const table *from, size_t col, const bjx_names *names, void *array,
                      int64_t index) {
    (void)names;
    double number = number_in(from, col);
    ((double *)array)[index] = isnan(number) ? INFINITY : number;
}

static bool is_among(const char *text, const char *const *words) {
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

/* Where yes is the default, a tick or a dash may mean either, since a blank cannot mean no. */
static void read_flag(const table *from, size_t col, const bjx_names *names, void *array,
                      int64_t index) {
    static const char *const yes[] = {"yes", "y",  "true", "t",    "1",   "1.0",  "1,0",
                                      "up",  "on", "ja",   "wahr", "oui", "vrai", NULL};
    static const char *const no[] = {"no",   "n",   "false", "f",      "0",   "0.0",  "0,0",
                                     "down", "off", "nein",  "falsch", "non", "faux", NULL};
    static const char *const ticks[] = {"x", "\xe2\x9c\x93", "\xe2\x9c\x94", NULL};
    (void)names;
    const char *text = cell_of(from, col);
    bool *flag = (bool *)array + index;
    if (is_among(text, yes) || is_among(text, no))
        *flag = is_among(text, yes);
    else if (!*flag && is_among(text, ticks))
        *flag = true;
    else if (*text && (*flag || !bjx_is_nobody(&from->sheet, from->row, col, NULL)))
        refuse_cell(from, col, "yes or no");
}

static void read_task(const table *from, size_t col, const bjx_names *names, void *array,
                      int64_t index) {
    if (!bjx_is_nobody(&from->sheet, from->row, col, names))
        ((int64_t *)array)[index] = index_in(from, col, names, "task");
}

typedef struct setting {
    const char *name, *headings;
    cell_reader read;
    void *array;
} setting;

/* Other columns are the user's own, but a misspelt setting must not pass for one. */
static void check_headings(const table *from, const setting *settings, size_t name_col) {
    const bjx_sheet *sheet = &from->sheet;
    bool has_setting = false;
    for (size_t col = 0; col < sheet->cols; col++)
        for (const setting *known = settings; known->name && col != name_col; known++) {
            const char *heading = sheet->headings[col];
            int64_t first = bjx_sheet_column(sheet, known->headings);
            has_setting |= first >= 0;
            bjx_sheet alone = {.cols = 1, .headings = &heading};
            if (bjx_sheet_column(&alone, known->headings) == 0 && (size_t)first != col)
                bjx_fail("%s: line %" PRId64 ": two columns give %s", from->name,
                         sheet->heading_line, known->name);
            if (first < 0 && strlen(known->name) >= LEAST_FOR_SLIPS &&
                bjx_name_distance(heading, known->name) <= MOST_SLIPS)
                bjx_fail("%s: line %" PRId64 ": there is no setting \"%s\"; the nearest is \"%s\"",
                         from->name, sheet->heading_line, heading, known->name);
        }
    if (!has_setting)
        bjx_fail("%s: line %" PRId64 ": no column is a setting, such as %s or %s", from->name,
                 sheet->heading_line, settings[0].name, settings[1].name);
}

/* Without a known heading, the names are in the first column that is filled. */
static size_t find_name_column(const table *from, const char *headings) {
    int64_t col = bjx_sheet_column(&from->sheet, headings);
    col = col < 0 ? bjx_sheet_column(&from->sheet, "name") : col;
    if (col >= 0)
        return (size_t)col;
    size_t first = 0;
    while (from->sheet.rows > 0 && first + 1 < from->sheet.cols && !*cell_of(from, first))
        first++;
    return first;
}

static void read_settings(const char *path, char decimal, const bjx_names *names, const char *kind,
                          const char *name_headings, const setting *settings) {
    char *expected = bjx_format_text("%s", name_headings);
    for (const setting *known = settings; known->name; known++) {
        char *longer = bjx_format_text("%s|%s", expected, known->headings);
        free(expected);
        expected = longer;
    }
    table from = open_table(bjx_open_input(path), expected, decimal);
    size_t name_col = find_name_column(&from, name_headings);
    check_headings(&from, settings, name_col);
    int64_t *lines = bjx_allocate(bjx_names_count(names), sizeof *lines);
    for (; from.row < from.sheet.rows; from.row++) {
        int64_t index = index_in(&from, name_col, names, kind);
        if (lines[index])
            bjx_fail("%s: line %" PRId64 ": the %s \"%s\" is on line %" PRId64 " too", from.name,
                     from.sheet.lines[from.row], kind, cell_of(&from, name_col), lines[index]);
        lines[index] = from.sheet.lines[from.row];
        for (const setting *known = settings; known->name; known++) {
            int64_t col = bjx_sheet_column(&from.sheet, known->headings);
            if (col >= 0)
                known->read(&from, (size_t)col, names, known->array, index);
        }
    }
    free(lines);
    free(expected);
    bjx_sheet_free(&from.sheet);
}

static void *filled(size_t count, const void *value, size_t size) {
    char *array = bjx_allocate(count, size);
    for (size_t k = 0; k < count; k++)
        memcpy(array + k * size, value, size);
    return array;
}

#define FILLED(count, type, value) filled(count, &(type){value}, sizeof(type))

static void read_sensors(const char *path, char decimal, bjx_plan_input *input) {
    size_t count = bjx_names_count(input->sensors);
    const setting settings[] = {
        {"capacity", "capacity|capacities|slots|maxtasks", read_count, FILLED(count, int64_t, 1)},
        {"available", "available|availability|up|online", read_flag, FILLED(count, bool, true)},
        {0},
    };
    input->options.capacity = settings[0].array;
    input->options.available = settings[1].array;
    if (path)
        read_settings(path, decimal, input->sensors, "sensor", BJX_SENSOR_HEADINGS, settings);
}

static void read_tasks(const char *path, char decimal, bjx_plan_input *input) {
    size_t count = bjx_names_count(input->tasks);
    const setting settings[] = {
        {"demand", "demand|sensorsneeded", read_count, FILLED(count, int64_t, 1)},
        {"required", "required|mandatory", read_flag, FILLED(count, bool, false)},
        {"skip_cost", "skipcost", read_cost, FILLED(count, double, INFINITY)},
        {"after", "after|dependson", read_task, FILLED(count, int64_t, -1)},
        {"done", "done", read_flag, FILLED(count, bool, false)},
        {0},
    };
    input->options.demand = settings[0].array;
    input->options.required = settings[1].array;
    input->options.skip_cost = settings[2].array;
    input->options.after = settings[3].array;
    input->options.done = settings[4].array;
    read_settings(path, decimal, input->tasks, "task", BJX_TASK_HEADINGS, settings);
}

int64_t bjx_add_name(bjx_names *names, const char *text) {
    int64_t index = bjx_names_add(names, text, strlen(text));
    if (index < 0)
        bjx_fail("out of memory");
    return index;
}

static bjx_names *number_up_to(size_t count) {
    bjx_names *names = bjx_need(bjx_names_create());
    for (size_t k = 0; k < count; k++)
        bjx_add_name(names, bjx_numeral_of(bjx_whole_number((int64_t)k), 0).text);
    return names;
}

void bjx_read_plan_input(bjx_paths costs, bjx_plan_paths tables, const bjx_read_options *reading,
                         bjx_plan_input *input) {
    bjx_read_options with_names = *reading;
    with_names.expects_names = true;
    input->problems = bjx_read_problems(costs, &with_names);
    if (input->problems.is_batch)
        bjx_fail(
            "plan takes one table of costs; give others with --sensors, --tasks and --previous");
    bjx_check_direction(&input->problems, input->options.maximize);
    bjx_matrix_file *file = &input->problems.sources->file;
    if (file->matrix.rows == 0 && file->matrix.cols == 0 && !file->row_names)
        bjx_fail("%s: the file is empty", input->problems.names[0]);
    input->has_names = file->row_names != NULL;
    if (input->has_names) {
        input->options.task_names = file->row_names;
        input->options.sensor_names = file->col_names;
    } else {
        file->row_names = number_up_to(file->matrix.rows);
        file->col_names = number_up_to(file->matrix.cols);
    }
    input->tasks = file->row_names;
    input->sensors = file->col_names;
    read_sensors(tables.sensors, reading->decimal, input);
    if (tables.tasks)
        read_tasks(tables.tasks, reading->decimal, input);
    if (tables.previous)
        bjx_read_previous_plan(tables.previous, input);
}

void bjx_free_plan_input(bjx_plan_input *input) {
    const bjx_plan_options *options = &input->options;
    const void *arrays[] = {options->capacity, options->available,     options->demand,
                            options->required, options->skip_cost,     options->after,
                            options->done,     options->previous_rows, options->previous_cols};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        free((void *)arrays[k]);
    bjx_free_problems(&input->problems);
}

const char *bjx_parse_penalty(const char *text, void *target) {
    char *end = NULL;
    *(double *)target = strtod(text, &end);
    return end > text && !*end && *(double *)target >= 0 ? NULL : "a number from 0, such as 2.5";
}
