#include "plan_saved.h"

#include "bijex/sheet.h"
#include "json.h"
#include "process.h"

#include <stdlib.h>
#include <string.h>

/* An unknown task is -1, and an unknown sensor is added to the names, after those of the costs. */
typedef struct saved_plan {
    int64_t *rows, *cols;
    size_t count;
    bool has_total;
    bjx_total total;
} saved_plan;

static saved_plan make_room(size_t count) {
    return (saved_plan){.rows = bjx_allocate(count, sizeof(int64_t)),
                        .cols = bjx_allocate(count, sizeof(int64_t))};
}

static void add_pair(saved_plan *saved, bjx_plan_input *input, const char *task,
                     const char *sensor) {
    saved->rows[saved->count] = bjx_names_find(input->tasks, task, strlen(task));
    saved->cols[saved->count++] = bjx_add_name(input->sensors, sensor);
}

static saved_plan read_csv(const bjx_input *file, bjx_plan_input *input) {
    bjx_sheet sheet;
    bjx_fault fault;
    bjx_fail_on(bjx_read_sheet(file->bytes, file->size, BJX_TASK_HEADINGS, '.', &sheet, &fault),
                file->name, &fault);
    size_t task = (size_t)bjx_sheet_column(&sheet, BJX_TASK_HEADINGS);
    int64_t sensor = bjx_sheet_column(&sheet, BJX_SENSOR_HEADINGS);
    if (sensor < 0)
        bjx_fail("%s: a plan needs the columns task and sensor", file->name);
    saved_plan saved = make_room(sheet.rows);
    for (size_t row = 0; row < sheet.rows; row++)
        if (!bjx_is_nobody(&sheet, row, (size_t)sensor, input->sensors))
            add_pair(&saved, input, bjx_sheet_cell(&sheet, row, task),
                     bjx_sheet_cell(&sheet, row, (size_t)sensor));
    bjx_sheet_free(&sheet);
    return saved;
}

static saved_plan read_json(const bjx_input *file, bjx_plan_input *input) {
    json_t *document = bjx_json_parse(file);
    const json_t *list = json_object_get(document, "pairs");
    saved_plan saved = make_room(json_array_size(list));
    bool is_right = json_is_array(list);
    for (size_t k = 0; is_right && k < json_array_size(list); k++) {
        const json_t *pair = json_array_get(list, k);
        bjx_numeral digits[2];
        const char *task = bjx_json_to_name(json_array_get(pair, 0), &digits[0]);
        const char *sensor = bjx_json_to_name(json_array_get(pair, 1), &digits[1]);
        is_right = task && sensor;
        if (is_right)
            add_pair(&saved, input, task, sensor);
    }
    if (!is_right)
        bjx_fail("%s: a plan needs \"pairs\", a list of [task, sensor]", file->name);
    saved.has_total = bjx_json_to_number(json_object_get(document, "total"), &saved.total);
    json_decref(document);
    return saved;
}

static saved_plan read_plan(const bjx_input *file, bjx_plan_input *input) {
    return bjx_is_json(file) ? read_json(file, input) : read_csv(file, input);
}

/* Tasks and sensors come and go, so the previous plan may name some that the costs lack. */
void bjx_read_previous_plan(const char *path, bjx_plan_input *input) {
    bjx_input file = bjx_open_input(path);
    saved_plan saved = read_plan(&file, input);
    bool knows_a_name = saved.count == 0;
    size_t kept = 0;
    for (size_t k = 0; k < saved.count; k++) {
        knows_a_name |=
            saved.rows[k] >= 0 || (size_t)saved.cols[k] < input->problems.matrices->cols;
        saved.rows[kept] = saved.rows[k];
        saved.cols[kept] = saved.cols[k];
        kept += saved.rows[k] >= 0;
    }
    if (!knows_a_name)
        bjx_fail("%s: none of its tasks and sensors is in %s", file.name, input->problems.names[0]);
    input->options.previous_count = kept;
    input->options.previous_rows = saved.rows;
    input->options.previous_cols = saved.cols;
    bjx_close_input(&file);
}

bool bjx_is_plan(const bjx_input *answer) {
    static const char member[] = "\"shortfalls\":";
    if (bjx_is_json(answer))
        return memmem(answer->bytes, answer->size, member, strlen(member)) != NULL;
    bjx_sheet sheet;
    bjx_fault fault;
    bool is_plan =
        bjx_succeeded(bjx_read_sheet(answer->bytes, answer->size, "task", '.', &sheet, &fault)) &&
        bjx_sheet_column(&sheet, "sensor") >= 0;
    bjx_sheet_free(&sheet);
    return is_plan;
}

bjx_verdict bjx_judge_plan(bjx_paths costs, bjx_plan_paths tables, const bjx_read_options *reading,
                           bjx_plan_options options, const bjx_input *answer) {
    bjx_plan_input input = {.options = options};
    bjx_read_plan_input(costs, tables, reading, &input);
    saved_plan saved = read_plan(answer, &input);
    bjx_assignment_claim claim = {.pair_count = saved.count,
                                  .rows = saved.rows,
                                  .cols = saved.cols,
                                  .total = saved.has_total ? &saved.total : NULL};
    bjx_verdict verdict;
    bjx_start_solving(&input.options.control);
    bjx_fail_on(bjx_verify_plan(input.problems.matrices, &input.options, &claim, NULL, &verdict),
                input.problems.names[0], &verdict.fault);
    free(saved.rows);
    free(saved.cols);
    bjx_free_plan_input(&input);
    return verdict;
}
