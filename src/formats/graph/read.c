/* Graphs from lists of edges and from matrices, and pairs of their nodes. */
#include "bijex/graph_files.h"

#include "base/status.h"
#include "formats/dialect.h"
#include "formats/graph/lines.h"
#include "formats/readers.h"
#include "graph/builder.h"

#include <inttypes.h>
#include <stdlib.h>

void bjx_graph_file_free(bjx_graph_file *file) {
    bjx_graph_free(&file->graph);
    bjx_names_destroy(file->names);
    file->names = NULL;
}

/* The number after 'weight': in a dictionary, or nothing. */
static bjx_span weight_attribute(bjx_span cell) {
    static const char KEY[] = "'weight': ";
    const char *key = memmem(cell.begin, (size_t)(cell.end - cell.begin), KEY, sizeof KEY - 1);
    bjx_span number = {key ? key + sizeof KEY - 1 : cell.end, NULL};
    for (number.end = number.begin;
         number.end < cell.end && *number.end != ',' && *number.end != '}';)
        number.end++;
    return number;
}

/* Leaves `weight` alone if the line has none. */
static bjx_error read_weight(const bjx_pair_lines *lines, bjx_span cell, bjx_graph_builder *builder,
                             double *weight, bjx_fault *fault) {
    bjx_place place = {lines->text.place.line, lines->columns[2] + 1};
    if (!bjx_is_empty(cell) && *cell.begin == '{')
        cell = weight_attribute(cell);
    if (bjx_is_empty(cell))
        return BJX_OK;
    char decimal = lines->text.dialect.decimal;
    size_t length = (size_t)(cell.end - cell.begin);
    if (!decimal && (memchr(cell.begin, '.', length) || memchr(cell.begin, ',', length)))
        return bjx_refuse_doubtful_number(cell, place, fault);
    bjx_value value = bjx_cell_value(cell, decimal == ',' ? ',' : '.');
    if (value.kind > BJX_WIDE_INTEGER)
        return bjx_invalid_text(fault, place,
                                "\"%s\" is not a weight; a line holds two nodes and perhaps a "
                                "finite number, and a name with spaces needs quotes",
                                bjx_excerpt_of(cell).text);
    *weight = value.kind == BJX_INTEGER    ? (double)value.integer
              : value.kind == BJX_UNSIGNED ? (double)(uint64_t)value.integer
                                           : value.real;
    builder->adds_weights = true;
    return BJX_OK;
}

static bjx_error check_width(const bjx_pair_lines *lines, const bjx_pair_line *line,
                             bjx_fault *fault) {
    if (line->width <= lines->width)
        return BJX_OK;
    return bjx_invalid_text(fault, bjx_line_of(&lines->text),
                            "this line has %" PRId64
                            " cells; give two nodes on each, and perhaps a weight",
                            line->width);
}

static bjx_error gather_edges(bjx_pair_lines *lines, bjx_names *names, bjx_graph_builder *builder,
                              bjx_fault *fault) {
    for (bjx_pair_line line; bjx_next_pair_line(lines, &line);) {
        int64_t ends[2] = {0};
        int end_count = bjx_is_empty(line.cells[1]) && bjx_is_empty(line.cells[2]) ? 1 : 2;
        BJX_TRY(check_width(lines, &line, fault));
        for (int side = 0; side < end_count; side++) {
            BJX_TRY(bjx_copy_node_name(lines, &line, side, fault));
            if ((ends[side] = bjx_names_add(names, lines->name, strlen(lines->name))) < 0)
                return bjx_out_of_memory(fault);
        }
        BJX_TRY(
            bjx_check_graph_size((double)bjx_names_count(names), (double)builder->count, fault));
        double weight = 1;
        BJX_TRY(read_weight(lines, line.cells[2], builder, &weight, fault));
        if (end_count == 2)
            bjx_add_edge(builder, (int32_t)ends[0], (int32_t)ends[1], weight);
    }
    return bjx_names_count(names)
               ? BJX_OK
               : bjx_invalid(fault, "the file has no edges; give two nodes on each line");
}

/* The whole number that a name is, without sign or leading zeros; or -1. */
static int64_t number_of(const char *name) {
    size_t length = strlen(name);
    if (length == 0 || length >= BJX_SAFE_DIGITS || strspn(name, "0123456789") < length ||
        (*name == '0' && length > 1))
        return -1;
    uint64_t number = 0;
    bjx_scan_digits(name, name + length, &number);
    return (int64_t)number;
}

typedef struct ranked {
    int64_t key;
    int32_t index; /* among the names as they came */
} ranked;

static int compare_keys(const void *a, const void *b) {
    int64_t first = ((const ranked *)a)->key, second = ((const ranked *)b)->key;
    return (first > second) - (first < second);
}

/* Replaces each key, a number or a rank, with the name's place among the `sorted`. Numbers that run
 * from 0, and skip no more than they use, are their own places. */
static bjx_error sort_names(const bjx_names *names, bool are_numbers, int64_t *keys, ranked *order,
                            bjx_names *sorted, bjx_fault *fault) {
    size_t count = bjx_names_count(names);
    for (size_t k = 0; k < count; k++)
        order[k] = (ranked){keys[k], (int32_t)k};
    qsort(order, count, sizeof *order, compare_keys);
    bool fills_gaps = are_numbers && order[0].key == 0 && order[count - 1].key < 2 * (int64_t)count;
    for (size_t k = 0; k < count; k++) {
        for (int64_t gap = (int64_t)bjx_names_count(sorted); fills_gaps && gap < order[k].key;
             gap++) {
            bjx_numeral name = bjx_numeral_of(bjx_integer_total(gap), 0);
            if (bjx_names_add(sorted, name.text, strlen(name.text)) < 0)
                return bjx_out_of_memory(fault);
        }
        const char *name = bjx_name_at(names, (size_t)order[k].index);
        if ((keys[order[k].index] = bjx_names_add(sorted, name, strlen(name))) < 0)
            return bjx_out_of_memory(fault);
    }
    return BJX_OK;
}

static bjx_error renumber(const bjx_names *names, bjx_graph_builder *builder, bjx_names *sorted,
                          bjx_fault *fault) {
    size_t count = bjx_names_count(names);
    int64_t *keys = calloc(count + 1, sizeof *keys);
    ranked *order = calloc(count + 1, sizeof *order);
    bjx_error error = keys && order ? BJX_OK : bjx_out_of_memory(fault);
    bool are_numbers = true;
    for (size_t k = 0; error == BJX_OK && k < count && are_numbers; k++)
        are_numbers = (keys[k] = number_of(bjx_name_at(names, k))) >= 0;
    if (error == BJX_OK && !are_numbers)
        error = bjx_names_rank(names, keys, fault);
    if (error == BJX_OK)
        error = sort_names(names, are_numbers, keys, order, sorted, fault);
    for (size_t k = 0; error == BJX_OK && k < builder->count; k++) {
        builder->edges[k].from = (int32_t)keys[builder->edges[k].from];
        builder->edges[k].to = (int32_t)keys[builder->edges[k].to];
    }
    builder->node_count = bjx_names_count(sorted);
    free(keys);
    free(order);
    return error;
}

static bjx_error read_list(bjx_pair_lines lines, char decimal, bool is_directed,
                           bjx_graph_file *file, bjx_fault *fault) {
    bjx_fault doubt;
    lines.text.dialect.decimal = decimal;
    if (!decimal && bjx_choose_decimal(&lines.text, &doubt) != BJX_OK)
        lines.text.dialect.decimal = 0;
    bjx_graph_builder builder = {.is_directed = is_directed};
    bjx_names *names = bjx_names_create();
    file->names = bjx_names_create();
    lines.name = malloc((size_t)(lines.text.rest.end - lines.text.rest.begin) + 1);
    bjx_error error = names && file->names && lines.name
                          ? gather_edges(&lines, names, &builder, fault)
                          : bjx_out_of_memory(fault);
    if (error == BJX_OK)
        error = renumber(names, &builder, file->names, fault);
    if (error == BJX_OK)
        error = bjx_build_graph(&builder, &file->graph, fault);
    free(builder.edges);
    free(lines.name);
    bjx_names_destroy(names);
    return error;
}

static bjx_error take_matrix(bjx_matrix_file *numbers, bjx_graph_file *file, bjx_fault *fault) {
    bjx_place infinity =
        numbers->plus_infinity.line ? numbers->plus_infinity : numbers->minus_infinity;
    if (numbers->count != 1)
        return bjx_invalid(fault, "the file holds %zu matrices; give one", numbers->count);
    if (infinity.line)
        return bjx_invalid_text(fault, infinity, "a weight must be finite; write 0 for no edge");
    BJX_TRY(bjx_graph_from_matrix(&numbers->matrix, &file->graph, fault));
    for (size_t k = 0; k < bjx_names_count(numbers->col_names); k++) {
        const char *name = bjx_name_at(numbers->col_names, k);
        if (bjx_names_find(numbers->row_names, name, strlen(name)) != (int64_t)k)
            return bjx_invalid(fault, "the rows and columns of an adjacency matrix need the same "
                                      "names, in the same order");
    }
    file->names = numbers->row_names;
    numbers->row_names = NULL;
    return BJX_OK;
}

/* Whether the text is as many lines as a line has cells. Three lines of three may be edges, unless
 * they hold only 0 and 1. */
static bool is_square(bjx_pair_lines lines) {
    int64_t count = 0, width = 0;
    bool is_binary = true, has_numbers = true;
    for (bjx_pair_line line; count <= width && bjx_next_pair_line(&lines, &line); count++) {
        width = line.width;
        has_numbers = bjx_kind_under_either_mark(line.cells[1]) != BJX_TEXT;
        for (int k = 0; k < 3; k++)
            is_binary &= bjx_span_is(line.cells[k], "0") || bjx_span_is(line.cells[k], "1");
    }
    bool is_listed = lines.has_headings && lines.columns[2] >= 0;
    return has_numbers && !is_listed &&
           (count == width || (lines.has_headings && count + 1 == width)) &&
           (width > 3 || (width == 3 && is_binary));
}

static bjx_error read_any(bjx_span bytes, const bjx_read_options *options, bool is_directed,
                          bjx_graph_file *file, bjx_fault *fault) {
    size_t size = (size_t)(bytes.end - bytes.begin);
    bjx_text text = bjx_text_open(bytes);
    if (options->format == BJX_FORMAT_AUTO &&
        !(size >= 6 && memcmp(bytes.begin, "\x93NUMPY", 6) == 0) &&
        !bjx_find_mtx_banner(text.rest.begin, &text).begin) {
        BJX_TRY(bjx_check_is_text(bytes, fault));
        bjx_pair_lines lines = bjx_open_pair_lines(bytes);
        if (!is_square(lines))
            return read_list(lines, options->decimal, is_directed, file, fault);
    }
    bjx_matrix_file numbers;
    BJX_TRY(bjx_read_matrix(bytes.begin, size, options, &numbers, fault));
    bjx_error error = take_matrix(&numbers, file, fault);
    bjx_matrix_file_free(&numbers);
    return error;
}

bjx_error bjx_read_graph(const void *bytes, size_t size, const bjx_read_options *options,
                         bool is_directed, bjx_graph_file *file, bjx_fault *fault) {
    *file = (bjx_graph_file){0};
    bjx_error error =
        read_any(bjx_span_of_bytes(bytes, size), options ? options : &(bjx_read_options){0},
                 is_directed, file, fault);
    if (error != BJX_OK)
        bjx_graph_file_free(file);
    return error;
}

bjx_error bjx_find_node(const bjx_graph_file *file, const char *name, const char *kind,
                        int64_t *node, bjx_fault *fault) {
    if (file->names)
        return bjx_names_look_up(file->names, name, strlen(name), kind, node, fault);
    if ((uint64_t)(*node = number_of(name)) < file->graph.node_count)
        return BJX_OK;
    return bjx_invalid(fault, "there is no %s \"%s\"; its %zu nodes are numbered from 0", kind,
                       bjx_excerpt_of((bjx_span){name, name + strlen(name)}).text,
                       file->graph.node_count);
}

/* The node's number, or -1, without the search for a suggestion. */
static int64_t node_named(const bjx_graph_file *file, const char *name) {
    int64_t node = file->names ? bjx_names_find(file->names, name, strlen(name)) : number_of(name);
    return (uint64_t)node < file->graph.node_count ? node : -1;
}

typedef struct pairing {
    const bjx_graph_file *files[2];
    int64_t *partners[2];
    size_t *skipped;
} pairing;

static bjx_error add_pair(const bjx_pair_lines *lines, const bjx_pair_line *line, bool is_first,
                          const pairing *pairs, bjx_fault *fault) {
    static const char *const KINDS[] = {"node of the first graph", "node of the second graph"};
    bjx_place place = bjx_line_of(&lines->text);
    int64_t nodes[2];
    for (int side = 0; side < 2; side++) {
        BJX_TRY(bjx_copy_node_name(lines, line, side, fault));
        if ((nodes[side] = node_named(pairs->files[side], lines->name)) >= 0)
            continue;
        if (is_first && bjx_is_heading(line->cells[0], "a|u") &&
            bjx_is_heading(line->cells[1], "b|v"))
            return BJX_OK;
        if (pairs->skipped) {
            ++*pairs->skipped;
            return BJX_OK;
        }
        bjx_fault cause;
        bjx_find_node(pairs->files[side], lines->name, KINDS[side], &nodes[side], &cause);
        return bjx_invalid_text(fault, place, "%s", cause.message);
    }
    for (int side = 0; side < 2; side++) {
        int64_t *partner = &pairs->partners[side][nodes[side]];
        if (*partner >= 0 && *partner != nodes[!side])
            return bjx_invalid_text(fault, place, "the %s \"%s\" already has another partner",
                                    KINDS[side], bjx_excerpt_of(line->cells[side]).text);
        *partner = nodes[!side];
    }
    return BJX_OK;
}

bjx_error bjx_read_node_pairs(const void *bytes, size_t size, const bjx_graph_file *a,
                              const bjx_graph_file *b, int64_t *mapping, size_t *skipped,
                              bjx_fault *fault) {
    BJX_TRY(bjx_check_is_text(bjx_span_of_bytes(bytes, size), fault));
    bjx_pair_lines lines = bjx_open_pair_lines(bjx_span_of_bytes(bytes, size));
    lines.name = malloc(size + 1);
    pairing pairs = {
        {a, b}, {mapping, malloc((b->graph.node_count + 1) * sizeof *mapping)}, skipped};
    bjx_error error = lines.name && pairs.partners[1] ? BJX_OK : bjx_out_of_memory(fault);
    for (int side = 0; error == BJX_OK && side < 2; side++)
        for (size_t node = 0; node < pairs.files[side]->graph.node_count; node++)
            pairs.partners[side][node] = -1;
    bjx_pair_line line;
    for (bool is_first = !lines.has_headings; error == BJX_OK && bjx_next_pair_line(&lines, &line);
         is_first = false)
        error = add_pair(&lines, &line, is_first, &pairs, fault);
    free(lines.name);
    free(pairs.partners[1]);
    return error;
}
