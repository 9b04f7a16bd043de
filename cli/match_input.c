#include "match_input.h"

#include "bijex/sheet.h"
#include "process.h"
#include "saved.h"

#include <stdlib.h>
#include <string.h>

static const char *const KINDS[] = {"node of the first graph", "node of the second graph"};

bjx_graph_file bjx_open_graph(const char *path, const bjx_read_options *reading, bool is_directed) {
    bjx_input input = bjx_open_input(path);
    bjx_graph_file file;
    bjx_fault fault;
    bjx_fail_on(bjx_read_graph(input.bytes, input.size, reading, is_directed, &file, &fault),
                input.name, &fault);
    bjx_close_input(&input);
    return file;
}

static int64_t node_of(const char *name, int side, const bjx_match_input *input, const char *path) {
    int64_t node = 0;
    bjx_fault fault;
    bjx_fail_on(bjx_find_node(side ? &input->b : &input->a, name, KINDS[side], &node, &fault), path,
                &fault);
    return node;
}

/* Names are trusted over numbers, as they survive a change to the files. */
static int64_t *from_json(const json_t *document, const bjx_match_input *input, size_t *count,
                          const char *path) {
    const json_t *pairs = json_object_get(document, "pairs");
    if (!json_is_array(pairs))
        return bjx_json_indices(document, "mapping", count, path);
    *count = input->a.graph.node_count;
    int64_t *mapping = memset(bjx_allocate(*count, sizeof *mapping), -1, *count * sizeof *mapping);
    for (size_t k = 0; k < json_array_size(pairs); k++) {
        int64_t nodes[2];
        for (int side = 0; side < 2; side++) {
            bjx_numeral digits;
            const char *name =
                bjx_json_to_name(json_array_get(json_array_get(pairs, k), side), &digits);
            if (!name)
                bjx_fail("%s: item %zu of \"pairs\" is not two names", path, k);
            nodes[side] = node_of(name, side, input, path);
        }
        if (mapping[nodes[0]] >= 0)
            bjx_fail("%s: item %zu of \"pairs\" repeats a node", path, k);
        mapping[nodes[0]] = nodes[1];
    }
    return mapping;
}

typedef struct saved_mapping {
    int64_t *mapping;
    size_t count;
    bool has_common_edges;
    bjx_total common_edges;
} saved_mapping;

static saved_mapping read_saved(const bjx_input *file, const bjx_match_input *input,
                                size_t *skipped) {
    saved_mapping saved = {.count = input->a.graph.node_count};
    if (!bjx_is_json(file)) {
        bjx_fault fault;
        saved.mapping = bjx_allocate(saved.count, sizeof *saved.mapping);
        bjx_fail_on(bjx_read_node_pairs(file->bytes, file->size, &input->a, &input->b,
                                        saved.mapping, skipped, &fault),
                    file->name, &fault);
        return saved;
    }
    json_t *document = bjx_json_parse(file);
    const json_t *common_edges = json_object_get(document, "common_edges");
    saved.mapping = from_json(document, input, &saved.count, file->name);
    saved.has_common_edges = common_edges != NULL;
    if (common_edges && !bjx_json_to_number(common_edges, &saved.common_edges))
        bjx_fail("%s: \"common_edges\" is not a number", file->name);
    json_decref(document);
    return saved;
}

int64_t *bjx_read_mapping(const char *path, const bjx_match_input *input, size_t *skipped) {
    bjx_input file = bjx_open_input(path);
    saved_mapping saved = read_saved(&file, input, skipped);
    if (saved.count != input->a.graph.node_count)
        bjx_fail("%s: the mapping has %zu entries, but the first graph has %zu nodes", file.name,
                 saved.count, input->a.graph.node_count);
    bjx_close_input(&file);
    return saved.mapping;
}

static void read_known(const char *path, bjx_match_input *input) {
    int64_t *mapping = bjx_read_mapping(path, input, NULL);
    int64_t *known = bjx_allocate(2 * input->a.graph.node_count, sizeof *known);
    input->problem.known = known;
    for (int64_t node = 0; node < (int64_t)input->a.graph.node_count; node++)
        if (mapping[node] != -1) {
            *known++ = node;
            *known++ = mapping[node];
            input->problem.known_count++;
        }
    free(mapping);
}

static void arrange_similarity(const bjx_matrix_file *file, const char *path,
                               bjx_match_input *input) {
    const bjx_matrix *from = &file->matrix;
    const int64_t *offsets = from->offsets, *indices = from->indices;
    size_t room = offsets ? (size_t)offsets[from->rows] : from->rows * from->cols, count = 0;
    bjx_matrix entries = {from->values, from->dtype, 1, room, .forbidden = from->forbidden};
    int64_t *ends = bjx_allocate(2 * room, sizeof *ends),
            *cols = bjx_allocate(from->cols, sizeof *cols);
    double *values = bjx_allocate(room, sizeof *values);
    for (size_t col = 0; col < from->cols; col++)
        cols[col] = node_of(bjx_name_at(file->col_names, col), 1, input, path);
    for (size_t row = 0, k = 0; row < from->rows; row++) {
        int64_t node = node_of(bjx_name_at(file->row_names, row), 0, input, path);
        for (; k < (offsets ? (size_t)offsets[row + 1] : (row + 1) * from->cols); k++) {
            bjx_total value = {0};
            bjx_cost_at(&entries, 0, (int64_t)k, &value);
            ends[2 * count] = node;
            ends[2 * count + 1] = cols[offsets ? (size_t)indices[k] : k - row * from->cols];
            values[count++] = value.value;
        }
    }
    size_t rows = input->a.graph.node_count, width = input->b.graph.node_count;
    bjx_graph *graph = &input->named_similarity;
    bjx_fault fault;
    bjx_fail_on(bjx_graph_from_edges(
                    &(bjx_edge_list){rows > width ? rows : width, count, true, ends, values}, graph,
                    &fault),
                path, &fault);
    for (size_t k = 0; !graph->weights && k < count; k++)
        values[k] = 1;
    if (graph->weights)
        free(values);
    else
        graph->weights = values;
    input->similarity = (bjx_matrix){graph->weights,
                                     BJX_FLOAT64,
                                     rows,
                                     width,
                                     .offsets = graph->offsets,
                                     .indices = graph->neighbors,
                                     .index_type = BJX_INT32};
    free(ends);
    free(cols);
}

static bool is_numbered(const bjx_names *names) {
    for (size_t k = 0; k < bjx_names_count(names); k++)
        if (strspn(bjx_name_at(names, k), "0123456789") < strlen(bjx_name_at(names, k)))
            return false;
    return true;
}

static void read_similarity(const char *path, char decimal, bjx_match_input *input) {
    input->similarity_file = bjx_read_problems((bjx_paths){(char *[]){(char *)path}, 1},
                                               &(bjx_read_options){.decimal = decimal});
    if (input->similarity_file.count != 1)
        bjx_fail("%s: --similarity takes one matrix", path);
    const bjx_matrix_file *file = input->similarity_file.files[0];
    input->similarity = file->matrix;
    input->problem.similarity = &input->similarity;
    if (file->plus_infinity.line || file->minus_infinity.line)
        bjx_fail("%s: a similarity must be finite; give certain pairs with --known", path);
    if (file->row_names)
        arrange_similarity(file, path, input);
    else if (!is_numbered(input->a.names) || !is_numbered(input->b.names))
        bjx_fail("%s: the nodes have names, so the similarities need them too", path);
}

void bjx_read_match(bjx_paths paths, const bjx_match_extras *extras,
                    const bjx_read_options *reading, bjx_match_input *input) {
    if (paths.count != 2)
        bjx_fail("a matching needs two graphs; see `bijex match --help`");
    *input =
        (bjx_match_input){{&input->a.graph, .b = &input->b.graph},
                          .name = bjx_format_text("%s and %s", paths.items[0], paths.items[1])};
    input->a = bjx_open_graph(paths.items[0], reading, extras->directed);
    input->b = bjx_open_graph(paths.items[1], reading, extras->directed);
    if (extras->known)
        read_known(extras->known, input);
    if (extras->similarity)
        read_similarity(extras->similarity, reading->decimal, input);
}

void bjx_free_match(bjx_match_input *input) {
    free((void *)input->problem.known);
    free(input->name);
    bjx_graph_file_free(&input->a);
    bjx_graph_file_free(&input->b);
    bjx_graph_free(&input->named_similarity);
    bjx_free_problems(&input->similarity_file);
}

bool bjx_is_mapping(const bjx_input *answer) {
    if (bjx_is_json(answer)) {
        json_t *document = bjx_json_parse(answer);
        bool has_mapping =
            json_object_get(document, "mapping") || json_object_get(document, "common_edges");
        json_decref(document);
        return has_mapping;
    }
    bjx_sheet sheet;
    bjx_fault fault;
    if (bjx_read_sheet(answer->bytes, answer->size, "nodea", 0, &sheet, &fault) != BJX_OK)
        return false;
    bjx_sheet_free(&sheet);
    return true;
}

bjx_verdict bjx_judge_mapping(bjx_paths paths, const bjx_match_extras *extras,
                              const bjx_read_options *reading, const bjx_input *answer) {
    bjx_match_input input;
    bjx_read_match(paths, extras, reading, &input);
    saved_mapping saved = read_saved(answer, &input, NULL);
    bjx_match_claim claim = {saved.count, saved.mapping,
                             saved.has_common_edges ? &saved.common_edges : NULL};
    bjx_verdict verdict;
    bjx_fail_on(bjx_verify_match(&input.problem, &claim, NULL, &verdict), input.name,
                &verdict.fault);
    free(saved.mapping);
    bjx_free_match(&input);
    return verdict;
}
