/* Choosing the reader for a travelling salesman's file, and making distances of a table. */
#include "base/status.h"
#include "formats/readers.h"
#include "formats/tsp/readers.h"

#include <math.h>
#include <stdlib.h>

/* A list of pairs becomes a matrix, whose memory grows with the square of this. */
enum {
    MOST_LISTED_CITIES = 10000
};

const char *bjx_tsp_data_name(bjx_tsp_data data) {
    static const char *const names[] = {"auto", "distances", "points", "latlon"};
    return (size_t)data < sizeof names / sizeof *names ? names[data] : NULL;
}

static bool has_empty_diagonal(const bjx_matrix *numbers) {
    bjx_total cost;
    for (int64_t k = 0; k < (int64_t)numbers->rows; k++)
        if (bjx_cost_at(numbers, k, k, &cost) && cost.value != 0 && cost.value != INFINITY)
            return false;
    return true;
}

bjx_error bjx_choose_metric(const bjx_matrix *numbers, bjx_tsp_data data, bjx_tsp_metric *metric,
                            bjx_fault *fault) {
    bool may_be_points = !numbers->offsets && (numbers->cols == 2 || numbers->cols == 3);
    bool is_square = numbers->rows == numbers->cols;
    if (data == BJX_DATA_AUTO && may_be_points && is_square && !has_empty_diagonal(numbers))
        return bjx_invalid(fault, "%zu x %zu numbers may be points or distances; say which",
                           numbers->rows, numbers->cols);
    if (data == BJX_DATA_AUTO && !may_be_points && !is_square)
        return bjx_invalid(fault,
                           "%zu x %zu numbers are neither a square of distances nor two or three "
                           "coordinates for each city; say so if they are points",
                           numbers->rows, numbers->cols);
    if (data == BJX_DATA_AUTO)
        data = is_square ? BJX_DATA_DISTANCES : BJX_DATA_POINTS;
    *metric = data == BJX_DATA_DISTANCES ? BJX_TSP_MATRIX
              : data == BJX_DATA_POINTS  ? BJX_TSP_EUCLIDEAN
                                         : BJX_TSP_GREAT_CIRCLE;
    return BJX_OK;
}

static bjx_span span_of(const void *bytes, size_t size) {
    const char *begin = size ? bytes : "";
    return (bjx_span){begin, begin + size};
}

static bool is_text(bjx_span bytes) {
    bjx_fault ignored;
    return bjx_check_is_text(bytes, &ignored) == BJX_OK;
}

bjx_tsp_contents bjx_tsp_contents_of(const void *bytes, size_t size) {
    bjx_span all = span_of(bytes, size);
    if (!is_text(all))
        return BJX_HOLDS_OTHER;
    bjx_tsp_contents contents = bjx_tsplib_contents(all);
    if (contents == BJX_HOLDS_OTHER && bjx_signs_of_places(all) == BJX_SURELY_PLACES)
        return BJX_HOLDS_PLACES;
    return contents;
}

/* A dense, square matrix under construction. */
typedef struct square {
    char *values;
    uint8_t *forbidden;
    size_t side, item_size;
} square;

static void copy_row(square *to, const bjx_matrix *from, size_t row, const int64_t *col_cities) {
    size_t begin = from->offsets ? (size_t)bjx_sparse_index(from, from->offsets, row) : 0;
    size_t end =
        from->offsets ? (size_t)bjx_sparse_index(from, from->offsets, row + 1) : from->cols;
    for (size_t k = begin; k < end; k++) {
        size_t col = from->offsets ? (size_t)bjx_sparse_index(from, from->indices, k) : k;
        size_t source = from->offsets ? k : bjx_dense_index(from, row, k);
        size_t target = row * to->side + (col_cities ? (size_t)col_cities[col] : col);
        memcpy(to->values + target * to->item_size,
               (const char *)from->values + source * to->item_size, to->item_size);
        to->forbidden[target] = from->forbidden && from->forbidden[source];
    }
}

/* A table that gives each pair in just one direction, as a mileage chart does, is symmetric. */
static void mirror_if_halved(square *table) {
    size_t side = table->side;
    for (size_t row = 0; row < side; row++)
        for (size_t col = 0; col < row; col++)
            if (table->forbidden[row * side + col] == table->forbidden[col * side + row])
                return;
    for (size_t row = 0; row < side; row++)
        for (size_t col = 0; col < side; col++)
            if (table->forbidden[row * side + col] && row != col)
                memcpy(table->values + (row * side + col) * table->item_size,
                       table->values + (col * side + row) * table->item_size, table->item_size);
    memset(table->forbidden, 0, side * side);
}

static bjx_error make_square(bjx_matrix_file *numbers, size_t side, const int64_t *col_cities,
                             bjx_fault *fault) {
    const bjx_matrix *given = &numbers->matrix;
    if (given->offsets && side > MOST_LISTED_CITIES)
        return bjx_invalid(fault, "the list of distances has %zu cities; the limit is %d", side,
                           MOST_LISTED_CITIES);
    size_t item_size = bjx_dtype_size(given->dtype);
    square table = {calloc(side * side + 1, item_size), malloc(side * side + 1), side, item_size};
    if (table.values && table.forbidden) {
        memset(table.forbidden, 1, side * side);
        for (size_t row = 0; row < given->rows; row++)
            copy_row(&table, given, row, col_cities);
        if (!numbers->plus_infinity.line)
            mirror_if_halved(&table);
    }
    bjx_matrix matrix = {.values = table.values,
                         .dtype = given->dtype,
                         .rows = side,
                         .cols = side,
                         .forbidden = table.forbidden};
    bjx_matrix_file_free(numbers);
    numbers->matrix = matrix;
    return table.values && table.forbidden ? BJX_OK : bjx_out_of_memory(fault);
}

/* Columns may come in another order than rows. A list may name a city on one side only. */
static bjx_error match_columns(bjx_tsp_file *file, int64_t *col_cities, bjx_fault *fault) {
    const bjx_matrix *matrix = &file->numbers.matrix;
    for (size_t col = 0; col < matrix->cols; col++) {
        const char *name = bjx_name_at(file->numbers.col_names, col);
        if (!matrix->offsets)
            BJX_TRY(
                bjx_names_look_up(file->names, name, strlen(name), "row", &col_cities[col], fault));
        else if ((col_cities[col] = bjx_names_add(file->names, name, strlen(name))) < 0)
            return bjx_out_of_memory(fault);
    }
    return make_square(&file->numbers, bjx_names_count(file->names), col_cities, fault);
}

static bjx_error read_table(bjx_span bytes, const bjx_read_options *options, bjx_tsp_data data,
                            bjx_tsp_file *file, bjx_fault *fault) {
    bjx_matrix_file *numbers = &file->numbers;
    const bjx_matrix *matrix = &numbers->matrix;
    BJX_TRY(
        bjx_read_matrix(bytes.begin, (size_t)(bytes.end - bytes.begin), options, numbers, fault));
    BJX_TRY(bjx_check_infinities(numbers, false, fault));
    if (numbers->is_stack)
        return bjx_invalid(fault, "the array has three dimensions; give one problem");
    file->names = numbers->row_names;
    numbers->row_names = NULL;
    bool is_named_list = file->names && matrix->offsets;
    if (!is_named_list)
        BJX_TRY(bjx_choose_metric(matrix, data, &file->problem.metric, fault));
    if (file->problem.metric != BJX_TSP_MATRIX || (matrix->rows != matrix->cols && !is_named_list))
        return BJX_OK;
    if (!file->names)
        return matrix->offsets || matrix->forbidden
                   ? make_square(numbers, matrix->rows, NULL, fault)
                   : BJX_OK;
    int64_t *col_cities = malloc((matrix->cols + 1) * sizeof *col_cities);
    bjx_error error =
        col_cities ? match_columns(file, col_cities, fault) : bjx_out_of_memory(fault);
    free(col_cities);
    return error;
}

static bjx_error read_any(bjx_span bytes, const bjx_read_options *options, bjx_tsp_data data,
                          bjx_tsp_file *file, bjx_fault *fault) {
    if (!bjx_tsp_data_name(data))
        return bjx_invalid(fault, "the kind of data is unknown");
    if ((options && options->format != BJX_FORMAT_AUTO) || !is_text(bytes))
        return read_table(bytes, options, data, file, fault);
    if (bjx_tsplib_contents(bytes) != BJX_HOLDS_OTHER)
        return bjx_read_tsplib(bytes, file, fault);
    if (data != BJX_DATA_DISTANCES && bjx_signs_of_places(bytes) != BJX_NO_PLACES)
        return bjx_read_places(bytes, options ? options->decimal : '\0', data, file, fault);
    return read_table(bytes, options, data, file, fault);
}

bjx_error bjx_read_tsp(const void *bytes, size_t size, const bjx_read_options *options,
                       bjx_tsp_data data, bjx_tsp_file *file, bjx_fault *fault) {
    *file = (bjx_tsp_file){0};
    bjx_error error = read_any(span_of(bytes, size), options, data, file, fault);
    file->problem.data = file->numbers.matrix;
    if (error != BJX_OK)
        bjx_tsp_file_free(file);
    return error;
}

void bjx_tsp_file_free(bjx_tsp_file *file) {
    bjx_matrix_file_free(&file->numbers);
    bjx_names_destroy(file->names);
    free(file->display);
    free((void *)file->problem.fixed_edges);
    *file = (bjx_tsp_file){0};
}
