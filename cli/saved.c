#include "saved.h"

#include "bijex/sheet.h"
#include "json.h"
#include "process.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Whole floats count, as a spreadsheet or NumPy may have written them. */
static bool to_index(bjx_total number, int64_t *index) {
    if (!(fabs(number.value) <= 0x1p53) || number.value != floor(number.value))
        return false;
    *index = (int64_t)number.value;
    return true;
}

int64_t *bjx_json_indices(const json_t *object, const char *key, size_t *count, const char *name) {
    const json_t *list = json_object_get(object, key);
    if (!json_is_array(list))
        bjx_fail("%s: the answer has no list \"%s\"", name, key);
    *count = json_array_size(list);
    int64_t *indices = bjx_allocate(*count, sizeof *indices);
    for (size_t k = 0; k < *count; k++) {
        bjx_total number;
        if (!bjx_json_to_number(json_array_get(list, k), &number) || !to_index(number, &indices[k]))
            bjx_fail("%s: item %zu of \"%s\" is not an index", name, k, key);
    }
    return indices;
}

/* Duals are only hints, so whatever is not a number counts as 0. */
static double *read_duals(const json_t *list, size_t *count) {
    *count = json_array_size(list);
    double *duals = bjx_allocate(*count, sizeof *duals);
    for (size_t k = 0; k < *count; k++) {
        bjx_total number;
        duals[k] = bjx_json_to_number(json_array_get(list, k), &number) ? number.value : 0;
    }
    return duals;
}

static int64_t index_of(const bjx_names *names, const char *text, const char *kind,
                        const char *name) {
    int64_t index = 0;
    bjx_fault fault;
    if (!text)
        bjx_fail("%s: each of the \"pairs\" must be two names", name);
    bjx_fail_on(bjx_names_look_up(names, text, strlen(text), kind, &index, &fault), name, &fault);
    return index;
}

static void make_room(bjx_assignment *answer, size_t pair_count) {
    answer->pair_count = pair_count;
    answer->rows = bjx_allocate(pair_count, sizeof *answer->rows);
    answer->cols = bjx_allocate(pair_count, sizeof *answer->cols);
}

static void read_named_pairs(const json_t *pairs, const char *name, const bjx_matrix_file *file,
                             bjx_assignment *answer) {
    make_room(answer, json_array_size(pairs));
    for (size_t k = 0; k < answer->pair_count; k++) {
        const json_t *pair = json_array_get(pairs, k);
        answer->rows[k] =
            index_of(file->row_names, json_string_value(json_array_get(pair, 0)), "row", name);
        answer->cols[k] =
            index_of(file->col_names, json_string_value(json_array_get(pair, 1)), "column", name);
    }
}

static void read_numbered_pairs(const json_t *object, const char *name, bjx_assignment *answer) {
    size_t col_count = 0;
    answer->rows = bjx_json_indices(object, "rows", &answer->pair_count, name);
    answer->cols = bjx_json_indices(object, "cols", &col_count, name);
    if (col_count != answer->pair_count)
        bjx_fail("%s: \"rows\" has %zu items, but \"cols\" has %zu", name, answer->pair_count,
                 col_count);
}

static void read_object(const json_t *object, const char *name, const bjx_matrix_file *file,
                        bjx_saved *saved) {
    bjx_assignment *answer = &saved->answer;
    const json_t *pairs = json_object_get(object, "pairs");
    if (file && file->row_names && json_is_array(pairs))
        read_named_pairs(pairs, name, file, answer);
    else
        read_numbered_pairs(object, name, answer);

    const json_t *total = json_object_get(object, "total");
    saved->has_total = total && !json_is_null(total);
    if (saved->has_total && !bjx_json_to_number(total, &answer->total))
        bjx_fail("%s: \"total\" is not a number", name);

    if (json_object_get(object, "u") && json_object_get(object, "v")) {
        answer->u = read_duals(json_object_get(object, "u"), &answer->row_count);
        answer->v = read_duals(json_object_get(object, "v"), &answer->col_count);
    }
    const json_t *limit = json_object_get(object, "cost_limit");
    saved->options =
        (bjx_assign_options){.maximize = json_is_true(json_object_get(object, "maximize")),
                             .has_cost_limit = json_is_number(limit),
                             .cost_limit = json_number_value(limit)};
}

static void read_json(const bjx_input *input, const bjx_matrix_file *const *files, bjx_saved *saved,
                      size_t count) {
    json_t *document = bjx_json_parse(input);
    bool is_list = json_is_array(document);
    size_t found = is_list ? json_array_size(document) : 1;
    if (found != count)
        bjx_fail("%s: there must be one answer for each problem, but it has %zu for %zu",
                 input->name, found, count);
    for (size_t k = 0; k < count; k++)
        read_object(is_list ? json_array_get(document, k) : document, input->name,
                    files ? files[k] : NULL, &saved[k]);
    json_decref(document);
}

static void read_pairs(const bjx_matrix *table, const char *name, bjx_saved *saved) {
    if (table->rows > 0 && table->cols != 2 && table->cols != 3)
        bjx_fail("%s: an answer is JSON, or CSV with the columns row, col and cost", name);
    bjx_assignment *answer = &saved->answer;
    make_room(answer, table->rows);
    saved->costs = table->cols == 3 ? bjx_allocate(table->rows, sizeof *saved->costs) : NULL;
    for (int64_t k = 0; k < (int64_t)table->rows; k++) {
        bjx_total row;
        bjx_total col;
        if (!bjx_cost_at(table, k, 0, &row) || !to_index(row, &answer->rows[k]) ||
            !bjx_cost_at(table, k, 1, &col) || !to_index(col, &answer->cols[k]) ||
            (saved->costs && !bjx_cost_at(table, k, 2, &saved->costs[k])))
            bjx_fail("%s: pair number %zu is not a row, a column and a cost", name, (size_t)k + 1);
    }
}

static void read_csv(const bjx_input *input, bjx_saved *saved) {
    static const char heading[] = "row,col,cost\n";
    bool has_no_pairs =
        input->size == strlen(heading) && !memcmp(input->bytes, heading, input->size);
    bjx_matrix_file file;
    bjx_fault fault;
    bjx_fail_on(bjx_read_matrix(input->bytes, has_no_pairs ? 0 : input->size,
                                &(bjx_read_options){.format = BJX_FORMAT_PLAIN}, &file, &fault),
                input->name, &fault);
    read_pairs(&file.matrix, input->name, saved);
    bjx_matrix_file_free(&file);
}

static void read_named_csv(const bjx_input *input, const bjx_matrix_file *file, bjx_saved *saved) {
    bjx_sheet sheet;
    bjx_fault fault;
    bjx_fail_on(bjx_read_sheet(input->bytes, input->size, "row|task", 0, &sheet, &fault),
                input->name, &fault);
    int64_t row = bjx_sheet_column(&sheet, "row|task");
    int64_t col = bjx_sheet_column(&sheet, "col|column|sensor");
    int64_t cost = bjx_sheet_column(&sheet, "cost");
    if (col < 0)
        bjx_fail("%s: an answer is JSON, or CSV with the columns row, col and cost", input->name);
    make_room(&saved->answer, sheet.rows);
    saved->costs = cost >= 0 ? bjx_allocate(sheet.rows, sizeof *saved->costs) : NULL;
    for (size_t k = 0; k < sheet.rows; k++) {
        saved->answer.rows[k] =
            index_of(file->row_names, bjx_sheet_cell(&sheet, k, (size_t)row), "row", input->name);
        saved->answer.cols[k] = index_of(file->col_names, bjx_sheet_cell(&sheet, k, (size_t)col),
                                         "column", input->name);
        if (saved->costs)
            bjx_fail_on(bjx_sheet_number(&sheet, k, (size_t)cost, &saved->costs[k], &fault),
                        input->name, &fault);
    }
    bjx_sheet_free(&sheet);
}

bjx_saved *bjx_read_saved(bjx_input input, const bjx_matrix_file *const *files, size_t count) {
    bjx_saved *saved = bjx_allocate(count, sizeof *saved);
    if (bjx_is_json(&input))
        read_json(&input, files, saved, count);
    else if (count == 1 && files && files[0]->row_names)
        read_named_csv(&input, files[0], saved);
    else if (count == 1)
        read_csv(&input, saved);
    else
        bjx_fail("%s: give the answers to a batch as JSON", input.name);
    bjx_close_input(&input);
    return saved;
}

void bjx_free_saved(bjx_saved *saved, size_t count) {
    for (size_t k = 0; saved && k < count; k++) {
        free(saved[k].answer.rows);
        free(saved[k].answer.cols);
        free(saved[k].answer.u);
        free(saved[k].answer.v);
        free(saved[k].costs);
    }
    free(saved);
}
