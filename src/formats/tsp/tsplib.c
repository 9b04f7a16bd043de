/* TSPLIB 95: lines of "KEYWORD : value", then sections of numbers, in which line breaks mean
 * nothing except that each city's coordinates share a line. */
#include "base/status.h"
#include "formats/readers.h"
#include "formats/tsp/readers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SAMPLED_LINES = 100 /* enough to get past any comments */
};

typedef struct weight_type {
    const char *name;
    bjx_tsp_metric metric;
    size_t axes;
} weight_type;

static const weight_type WEIGHT_TYPES[] = {
    {"explicit", BJX_TSP_MATRIX, 2},
    {"euc_2d", BJX_TSPLIB_EUC, 2},
    {"euc_3d", BJX_TSPLIB_EUC, 3},
    {"ceil_2d", BJX_TSPLIB_CEIL, 2},
    {"att", BJX_TSPLIB_ATT, 2},
    {"geo", BJX_TSPLIB_GEO, 2},
    {"man_2d", BJX_TSPLIB_MAN, 2},
    {"man_3d", BJX_TSPLIB_MAN, 3},
    {"max_2d", BJX_TSPLIB_MAX, 2},
    {"max_3d", BJX_TSPLIB_MAX, 3},
    {"xray1", BJX_TSPLIB_XRAY1, 3},
    {"xray2", BJX_TSPLIB_XRAY2, 3},
    {0},
};

/* Which parts of each row are listed. A triangle by columns is the other triangle by rows. */
typedef struct weight_format {
    const char *name;
    bool has_lower, has_diagonal, has_upper;
} weight_format;

static const weight_format WEIGHT_FORMATS[] = {
    {"full_matrix", 1, 1, 1},    {"upper_row", 0, 0, 1},
    {"lower_col", 0, 0, 1},      {"lower_row", 1, 0, 0},
    {"upper_col", 1, 0, 0},      {"upper_diag_row", 0, 1, 1},
    {"lower_diag_col", 0, 1, 1}, {"lower_diag_row", 1, 1, 0},
    {"upper_diag_col", 1, 1, 0}, {0},
};

typedef struct parser {
    bjx_text text;
    bjx_span keyword, word; /* of the last line, and the first word of its value */
    bool has_dimension;
    size_t dimension;
    const weight_type *type;
    const weight_format *format;
    bjx_tsp_file *file;
    bjx_fault *fault;
} parser;

static bjx_span take_word(bjx_span *rest) {
    while (rest->begin < rest->end && (bjx_is_blank(*rest->begin) || *rest->begin == ':'))
        rest->begin++;
    bjx_span word = {rest->begin, rest->begin};
    while (word.end < rest->end && !bjx_is_blank(*word.end) && *word.end != ':')
        word.end++;
    rest->begin = word.end;
    return word;
}

/* Moves to the next line, and to the end of it if it has a value. */
static bool next_keyword(parser *self) {
    if (!bjx_next_line(&self->text))
        return false;
    bjx_span rest = self->text.line;
    self->keyword = take_word(&rest);
    self->text.next = rest.begin + (rest.begin < rest.end && *rest.begin == ':');
    self->word = take_word(&rest);
    if (self->word.begin == self->word.end)
        self->text.next = NULL;
    return true;
}

static bool is_keyword(const parser *self, const char *lowercase) {
    return bjx_span_is(self->keyword, lowercase);
}

bjx_tsp_contents bjx_tsplib_contents(bjx_span bytes) {
    parser self = {.text = bjx_text_open(bytes)};
    bool has_type = false;
    for (int line = 0; line < SAMPLED_LINES && next_keyword(&self); line++) {
        if (bjx_is_digit(*self.text.line.begin))
            break;
        if (is_keyword(&self, "tour_section"))
            return BJX_HOLDS_TSPLIB_TOUR;
        bool has_colon = memchr(self.keyword.end, ':', self.text.line.end - self.keyword.end);
        has_type |= is_keyword(&self, "edge_weight_type") ||
                    is_keyword(&self, "node_coord_section") ||
                    (has_colon && is_keyword(&self, "dimension")) ||
                    (has_colon && is_keyword(&self, "type") && bjx_span_is(self.word, "tsp"));
    }
    return has_type ? BJX_HOLDS_TSPLIB : BJX_HOLDS_OTHER;
}

static bjx_error refuse(const parser *self, const char *reason) {
    return bjx_invalid_text(
        self->fault, bjx_line_of(&self->text), "%s%s%s %s", bjx_excerpt_of(self->keyword).text,
        self->word.begin == self->word.end ? "" : " ", bjx_excerpt_of(self->word).text, reason);
}

/* False at the end of the file or of the section. */
static bool next_number(parser *self, bjx_value *value) {
    while (!bjx_next_value(&self->text, value)) {
        parser ahead = *self;
        if (!next_keyword(&ahead) || is_keyword(&ahead, "eof") ||
            memchr(ahead.keyword.begin, '_', ahead.keyword.end - ahead.keyword.begin))
            return false;
        self->text = ahead.text;
        bjx_restart_line(&self->text);
    }
    return true;
}

static bjx_error refuse_short(const parser *self, size_t found, size_t promised, const char *what) {
    return bjx_invalid_text(self->fault, bjx_line_of(&self->text),
                            "the file is cut short: it has %zu of the %zu %s that DIMENSION %zu "
                            "promises",
                            found, promised, what, self->dimension);
}

static bjx_error refuse_cell(const parser *self, const char *expected) {
    return bjx_invalid_text(self->fault, self->text.place, "\"%s\" is not %s",
                            bjx_excerpt_of(self->text.cell).text, expected);
}

static bjx_error check_city(const parser *self, bjx_value value) {
    if (value.kind == BJX_INTEGER && value.integer >= 1 && (size_t)value.integer <= self->dimension)
        return BJX_OK;
    refuse_cell(self, "the number of a city");
    bjx_fault_append(self->fault, ", from 1 to %zu", self->dimension);
    return BJX_INVALID_INPUT;
}

static bjx_error read_point(parser *self, size_t axes, bool may_have_more, double *point) {
    for (size_t axis = 0; axis < axes; axis++) {
        bjx_value value;
        if (!bjx_next_value(&self->text, &value))
            return bjx_invalid_text(self->fault, bjx_line_of(&self->text),
                                    "the line is cut short: it has %zu of its %zu coordinates",
                                    axis, axes);
        if (value.kind != BJX_INTEGER && value.kind != BJX_REAL)
            return refuse_cell(self, "a finite coordinate");
        point[axis] = value.kind == BJX_INTEGER ? (double)value.integer : value.real;
    }
    if (bjx_next_cell(&self->text) && !may_have_more)
        return bjx_invalid_text(self->fault, self->text.place,
                                "the EDGE_WEIGHT_TYPE has only %zu coordinates", axes);
    self->text.next = NULL;
    return BJX_OK;
}

static bjx_error read_points(parser *self, bool are_for_display, double **points) {
    size_t axes = are_for_display ? 2 : self->type->axes;
    size_t count = self->dimension;
    free(*points);
    *points = calloc(count * axes * sizeof(double) + count + 1, 1);
    if (!*points)
        return bjx_out_of_memory(self->fault);
    bool *is_read = (bool *)(*points + count * axes);
    for (size_t k = 0; k < count; k++) {
        bjx_value city;
        if (!next_number(self, &city))
            return refuse_short(self, k, count, "cities");
        BJX_TRY(check_city(self, city));
        if (is_read[city.integer - 1])
            return bjx_invalid_text(self->fault, bjx_line_of(&self->text),
                                    "city %" PRId64 " is listed twice", city.integer);
        is_read[city.integer - 1] = true;
        BJX_TRY(read_point(self, axes, are_for_display, *points + (city.integer - 1) * axes));
    }
    return BJX_OK;
}

static bjx_error read_coordinates(parser *self) {
    bjx_matrix *matrix = &self->file->numbers.matrix;
    double *points = (double *)matrix->values;
    bjx_error error = read_points(self, false, &points);
    *matrix = (bjx_matrix){.values = points, .rows = self->dimension, .cols = self->type->axes};
    return error;
}

static bjx_error read_weights(parser *self, size_t count, bjx_values *values) {
    size_t most = (size_t)(self->text.rest.end - self->text.line.begin) / 2 + 1;
    BJX_TRY(bjx_values_reserve(values, (count < most ? count : most) + 1, self->fault));
    while (values->count < count) {
        bjx_value value;
        if (!next_number(self, &value))
            return refuse_short(self, values->count, count, "weights");
        if (value.kind > BJX_WIDE_INTEGER && value.kind != BJX_PLUS_INFINITY)
            return refuse_cell(self, "a weight");
        BJX_TRY(bjx_values_append(values, value, &self->text, self->fault));
        bjx_values_append_run(values, &self->text, count - values->count);
    }
    return bjx_values_finish(values, &self->file->numbers, self->fault);
}

/* Replaces a triangle of items of `size` bytes with the whole matrix. */
static bool mirror(const parser *self, const void **items, size_t size) {
    const weight_format *format = self->format;
    size_t side = self->dimension;
    char *whole = calloc(side * side + 1, size);
    const char *next = *items;
    for (size_t row = 0; whole && row < side; row++) {
        size_t begin = format->has_lower ? 0 : row + !format->has_diagonal;
        size_t end = format->has_upper ? side : row + format->has_diagonal;
        for (size_t col = begin; col < end; col++, next += size) {
            memcpy(whole + (row * side + col) * size, next, size);
            memcpy(whole + (col * side + row) * size, next, size);
        }
    }
    free((void *)*items);
    *items = whole;
    return whole;
}

static bjx_error read_matrix(parser *self) {
    const weight_format *format = self->format;
    if (!format || self->type->metric != BJX_TSP_MATRIX)
        return refuse(self, "needs EDGE_WEIGHT_TYPE EXPLICIT and an EDGE_WEIGHT_FORMAT before it");
    size_t side = self->dimension;
    size_t count = (format->has_lower + format->has_upper) * (side * (side - 1) / 2) +
                   format->has_diagonal * side;
    bjx_matrix_file_free(&self->file->numbers);
    bjx_values values = BJX_NO_VALUES;
    bjx_error error = read_weights(self, count, &values);
    bjx_values_free(&values);
    BJX_TRY(error);
    bjx_matrix *matrix = &self->file->numbers.matrix;
    matrix->rows = matrix->cols = side;
    if (format->has_lower && format->has_upper)
        return BJX_OK;
    const void *forbidden = matrix->forbidden;
    bool is_done = mirror(self, &matrix->values, bjx_dtype_size(matrix->dtype)) &&
                   (!forbidden || mirror(self, &forbidden, 1));
    matrix->forbidden = forbidden;
    return is_done ? BJX_OK : bjx_out_of_memory(self->fault);
}

/* Reads up to `most` cities, counted from 0, and the -1 that ends them. */
static bjx_error read_cities(parser *self, size_t most, int64_t **cities, size_t *count) {
    free(*cities);
    *cities = malloc((most + 1) * sizeof **cities);
    if (!*cities)
        return bjx_out_of_memory(self->fault);
    bjx_value city;
    for (*count = 0; next_number(self, &city); ++*count) {
        if (city.kind == BJX_INTEGER && city.integer == -1)
            break;
        BJX_TRY(check_city(self, city));
        if (*count == most)
            return bjx_invalid_text(self->fault, self->text.place, "the list is too long");
        (*cities)[*count] = city.integer - 1;
    }
    return BJX_OK;
}

static bjx_error read_fixed_edges(parser *self) {
    bjx_tsp_problem *problem = &self->file->problem;
    int64_t *ends = (int64_t *)problem->fixed_edges;
    size_t count = 0;
    bjx_error error = read_cities(self, 4 * self->dimension, &ends, &count);
    problem->fixed_edges = ends;
    problem->fixed_count = count / 2;
    if (error == BJX_OK && count % 2)
        return bjx_invalid_text(self->fault, bjx_line_of(&self->text),
                                "the last fixed edge has only one end");
    return error;
}

static bjx_error read_section(parser *self) {
    if (!self->has_dimension || !self->type)
        return refuse(self, "needs DIMENSION and EDGE_WEIGHT_TYPE before it");
    bjx_error error = BJX_OK;
    if (is_keyword(self, "edge_weight_section"))
        error = read_matrix(self);
    else if (!is_keyword(self, "display_data_section") && !is_keyword(self, "node_coord_section"))
        error = read_fixed_edges(self);
    else if (is_keyword(self, "display_data_section") || self->type->metric == BJX_TSP_MATRIX)
        error = read_points(self, true, &self->file->display);
    else
        error = read_coordinates(self);
    bjx_value extra;
    if (error == BJX_OK && next_number(self, &extra))
        return bjx_invalid_text(self->fault, self->text.place,
                                "\"%s\" is more than the section holds for DIMENSION %zu",
                                bjx_excerpt_of(self->text.cell).text, self->dimension);
    return error;
}

static bjx_error read_dimension(parser *self) {
    bjx_value value = bjx_cell_value(self->word, '.');
    if (self->has_dimension)
        return refuse(self, "repeats the keyword");
    if (value.kind != BJX_INTEGER || value.integer < 0 || value.integer > BJX_TSP_MAX_CITIES) {
        refuse(self, "must be a whole number");
        bjx_fault_append(self->fault, "; the limit is %d cities", BJX_TSP_MAX_CITIES);
        return BJX_INVALID_INPUT;
    }
    self->has_dimension = true;
    self->dimension = (size_t)value.integer;
    return BJX_OK;
}

static bjx_error read_weight_type(parser *self) {
    if (self->type)
        return refuse(self, "repeats the keyword");
    for (self->type = WEIGHT_TYPES; self->type->name; self->type++)
        if (bjx_span_is(self->word, self->type->name))
            return BJX_OK;
    return refuse(self, "is not supported; list the weights, as EXPLICIT");
}

static bjx_error read_weight_format(parser *self) {
    for (self->format = WEIGHT_FORMATS; self->format->name; self->format++)
        if (bjx_span_is(self->word, self->format->name))
            return BJX_OK;
    self->format = NULL;
    return bjx_span_is(self->word, "function") ? BJX_OK : refuse(self, "is not one of TSPLIB's");
}

static bjx_error read_entry(parser *self) {
    if (is_keyword(self, "type"))
        return bjx_span_is(self->word, "tsp") || bjx_span_is(self->word, "atsp")
                   ? BJX_OK
                   : refuse(self, "is not supported; the problem must be a TSP or an ATSP");
    if (is_keyword(self, "dimension"))
        return read_dimension(self);
    if (is_keyword(self, "edge_weight_type"))
        return read_weight_type(self);
    if (is_keyword(self, "edge_weight_format"))
        return read_weight_format(self);
    if (is_keyword(self, "node_coord_section") || is_keyword(self, "edge_weight_section") ||
        is_keyword(self, "display_data_section") || is_keyword(self, "fixed_edges_section") ||
        is_keyword(self, "fixed_edges"))
        return read_section(self);
    if (self->keyword.begin == self->keyword.end)
        return BJX_OK;
    bool is_section = self->word.begin == self->word.end &&
                      memchr(self->keyword.begin, '_', self->keyword.end - self->keyword.begin);
    if (is_section || bjx_is_digit(*self->keyword.begin))
        return refuse(self, "is not part of a TSP or an ATSP");
    return BJX_OK;
}

bjx_error bjx_read_tsplib(bjx_span bytes, bjx_tsp_file *file, bjx_fault *fault) {
    parser self = {.text = bjx_text_open(bytes), .file = file, .fault = fault};
    while (next_keyword(&self) && !is_keyword(&self, "eof"))
        BJX_TRY(read_entry(&self));
    if (!self.type || !file->numbers.matrix.values)
        return bjx_invalid(fault, "the file is cut short: it has no %s",
                           !self.type                            ? "EDGE_WEIGHT_TYPE"
                           : self.type->metric == BJX_TSP_MATRIX ? "EDGE_WEIGHT_SECTION"
                                                                 : "NODE_COORD_SECTION");
    file->problem.metric = self.type->metric;
    return BJX_OK;
}

bjx_error bjx_read_tour(const void *bytes, size_t size, int64_t **tour, size_t *count,
                        bjx_fault *fault) {
    const char *begin = size ? bytes : "";
    parser self = {.text = bjx_text_open((bjx_span){begin, begin + size}),
                   .dimension = BJX_TSP_MAX_CITIES,
                   .fault = fault};
    *tour = NULL;
    while (next_keyword(&self)) {
        if (!is_keyword(&self, "tour_section"))
            continue;
        bjx_error error =
            read_cities(&self, size / 2 < self.dimension ? size / 2 : self.dimension, tour, count);
        if (error != BJX_OK) {
            free(*tour);
            *tour = NULL;
        }
        return error;
    }
    return bjx_invalid(fault, "the file has no TOUR_SECTION");
}

char *bjx_write_tour(const int64_t *tour, size_t count) {
    char *text = malloc((count + 5) * sizeof "-9223372036854775808");
    if (!text)
        return NULL;
    char *end =
        text + sprintf(text, "NAME : tour\nTYPE : TOUR\nDIMENSION : %zu\nTOUR_SECTION\n", count);
    for (size_t k = 0; k < count; k++)
        end += sprintf(end, "%" PRId64 "\n", tour[k] + 1);
    (void)sprintf(end, "-1\nEOF\n");
    return text;
}
