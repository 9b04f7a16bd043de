#include "saved.h"

#include "bijex/formats.h"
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

static int64_t *read_indices(const json_t *object, const char *key, size_t *count,
                             const char *name) {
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

static void read_object(const json_t *object, const char *name, bjx_saved *saved) {
    bjx_assignment *answer = &saved->answer;
    size_t col_count = 0;
    answer->rows = read_indices(object, "rows", &answer->pair_count, name);
    answer->cols = read_indices(object, "cols", &col_count, name);
    if (col_count != answer->pair_count)
        bjx_fail("%s: \"rows\" has %zu items, but \"cols\" has %zu", name, answer->pair_count,
                 col_count);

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

static void read_json(const bjx_input *input, bjx_saved *saved, size_t count) {
    json_t *document = bjx_json_parse(input);
    bool is_list = json_is_array(document);
    size_t found = is_list ? json_array_size(document) : 1;
    if (found != count)
        bjx_fail("%s: there must be one answer for each problem, but it has %zu for %zu",
                 input->name, found, count);
    for (size_t k = 0; k < count; k++)
        read_object(is_list ? json_array_get(document, k) : document, input->name, &saved[k]);
    json_decref(document);
}

static void read_pairs(const bjx_matrix *table, const char *name, bjx_saved *saved) {
    if (table->rows > 0 && table->cols != 2 && table->cols != 3)
        bjx_fail("%s: an answer is JSON, or CSV with the columns row, col and cost", name);
    bjx_assignment *answer = &saved->answer;
    answer->pair_count = table->rows;
    answer->rows = bjx_allocate(table->rows, sizeof *answer->rows);
    answer->cols = bjx_allocate(table->rows, sizeof *answer->cols);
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

bjx_saved *bjx_read_saved(const char *path, size_t count) {
    bjx_input input = bjx_open_input(path);
    bjx_saved *saved = bjx_allocate(count, sizeof *saved);
    if (bjx_is_json(&input))
        read_json(&input, saved, count);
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
