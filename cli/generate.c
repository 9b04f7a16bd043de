/* `bijex generate`: a graph, a noisy and shuffled copy, and the true pairs. */
#include "match_input.h"
#include "output.h"
#include "process.h"
#include "table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const int DEFAULT_NODES = 50;
static const double DEFAULT_DEGREE = 10, DEFAULT_MIXING = 0.2, DEFAULT_NOISE = 0.05;

typedef struct pair {
    bjx_graph_file a, b;
    int64_t *truth;
} pair;

static const char *parse_amount(const char *text, void *target) {
    char *end = NULL;
    *(double *)target = strtod(text, &end);
    return end != text && !*end && *(double *)target >= 0 ? NULL : "a number, 0 or more";
}

/* A node without edges has a line to itself. */
static void write_graph(FILE *out, const void *context) {
    static const char *const headings[] = {"source", "target", "weight"};
    const bjx_graph_file *file = context;
    const bjx_graph *graph = &file->graph;
    bool *is_listed = bjx_allocate(graph->node_count, sizeof *is_listed);
    bjx_cell cells[3];
    bjx_table line = {headings, 0, graph->weights ? 3 : 2, cells};
    bjx_mark_csv_encoding(out, file->names, NULL);
    bjx_write_csv(out, &line);
    line = (bjx_table){NULL, 1, line.cols, cells};
    for (int32_t node = 0; node < (int32_t)graph->node_count; node++)
        for (int32_t k = graph->offsets[node]; k < graph->offsets[node + 1]; k++) {
            is_listed[node] = is_listed[graph->neighbors[k]] = true;
            cells[0] = bjx_label_cell(file->names, node);
            cells[1] = bjx_label_cell(file->names, graph->neighbors[k]);
            cells[2] = (bjx_cell){.number.value = graph->weights ? graph->weights[k] : 1};
            if (graph->is_directed || graph->neighbors[k] >= node)
                bjx_write_csv(out, &line);
        }
    cells[1] = cells[2] = (bjx_cell){.text = ""};
    for (size_t node = 0; node < graph->node_count; node++) {
        cells[0] = bjx_label_cell(file->names, (int64_t)node);
        if (!is_listed[node])
            bjx_write_csv(out, &line);
    }
    free(is_listed);
}

static void write_truth(FILE *out, const void *context) {
    static const char *const headings[] = {"node_a", "node_b"};
    const pair *made = context;
    bjx_mark_csv_encoding(out, made->a.names, NULL);
    for (size_t node = 0; node < made->a.graph.node_count; node++) {
        bjx_cell cells[] = {bjx_label_cell(made->a.names, (int64_t)node),
                            bjx_label_cell(NULL, made->truth[node])};
        bjx_write_csv(out, &(bjx_table){node ? NULL : headings, 1, 2, cells});
    }
}

static void write_pair(const char *folder, const pair *made, bjx_paths inputs) {
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        bjx_fail("%s: %s", folder, strerror(errno));
    char *paths[] = {bjx_format_text("%s/a.csv", folder), bjx_format_text("%s/b.csv", folder),
                     bjx_format_text("%s/truth.csv", folder)};
    for (int k = 0; k < 3; k++)
        bjx_check_destinations(&(bjx_destinations){.output = paths[k]}, inputs);
    bjx_write_file(paths[0], write_graph, &made->a);
    bjx_write_file(paths[1], write_graph, &made->b);
    bjx_write_file(paths[2], write_truth, made);
    char *next = bjx_format_text("bijex match %s %s --truth %s%s", paths[0], paths[1], paths[2],
                                 made->a.graph.is_directed ? " --directed" : "");
    bjx_print(stdout, "%zu nodes; %zu and %zu edges, %lld in common. To match them:\n  ",
              made->a.graph.node_count, made->a.graph.edge_count, made->b.graph.edge_count,
              (long long)bjx_common_edges(&made->a.graph, &made->b.graph, made->truth));
    bjx_print_safely(stdout, next);
    bjx_print(stdout, "\n");
    free(next);
    for (int k = 0; k < 3; k++)
        free(paths[k]);
}

static bool find_model(const char *name, bjx_graph_model *model) {
    for (*model = 0; bjx_graph_model_name(*model); ++*model)
        if (strcasecmp(name, bjx_graph_model_name(*model)) == 0)
            return true;
    return false;
}

static int run(int argc, char **argv) {
    bjx_graph_recipe recipe = {.degree = DEFAULT_DEGREE, .mixing = DEFAULT_MIXING};
    bjx_read_options reading = {0};
    int nodes = DEFAULT_NODES;
    double noise = DEFAULT_NOISE;
    uint64_t seed = 0;
    bool is_directed = false;
    const char *folder = NULL;
    const bjx_option options[] = {
        {"output", "FOLDER", bjx_parse_text, &folder, "to write a.csv, b.csv and truth.csv in"},
        {"noise", "Q", parse_amount, &noise, "the share of the edges to move (default: 0.05)"},
        {"nodes", "N", bjx_parse_count, &nodes, "of a model's graph (default: 50)"},
        {"degree", "D", parse_amount, &recipe.degree, "its mean degree (default: 10)"},
        {"blocks", "N", bjx_parse_count, &recipe.blocks, "how many communities (default: 2)"},
        {"mixing", "X", parse_amount, &recipe.mixing,
         "the share of edges between them (default: 0.2)"},
        {"seed", "N", bjx_parse_seed, &seed, "of the random choices (default: 0)"},
        BJX_DIRECTED_OPTION(&is_directed),
        BJX_READ_OPTIONS(&reading),
        {0},
    };
    bjx_paths paths = bjx_parse_options(&bjx_generate_verb, options, argc, argv);
    if (paths.count != 1 || !folder)
        bjx_fail("generate needs random, regular, blocks or a graph's file, and --output FOLDER");
    pair made = {0};
    bjx_fault fault;
    recipe.node_count = (size_t)nodes;
    if (!find_model(paths.items[0], &recipe.model))
        made.a = bjx_open_graph(paths.items[0], &reading, is_directed);
    else if (is_directed)
        bjx_fail("the models are undirected; --directed describes a file");
    else
        bjx_fail_on(bjx_generate_graph(&recipe, seed, &made.a.graph, &fault), paths.items[0],
                    &fault);
    made.truth = bjx_allocate(made.a.graph.node_count, sizeof *made.truth);
    bjx_fail_on(bjx_noisy_copy(&made.a.graph, noise, seed, &made.b.graph, made.truth, &fault),
                paths.items[0], &fault);
    write_pair(folder, &made, paths);
    bjx_graph_file_free(&made.a);
    bjx_graph_file_free(&made.b);
    free(made.truth);
    return BJX_EXIT_ANSWERED;
}

const bjx_verb bjx_generate_verb = {
    .name = "generate",
    .summary = "make two graphs to match, and their true pairs",
    .usage = "Usage: bijex generate random|regular|blocks --output FOLDER [options]\n"
             "       bijex generate GRAPH --output FOLDER [options]\n\n"
             "Draws a graph from a model, or reads yours. The second graph is a copy that\n"
             "drops each edge with the probability --noise, gains as many at random, and has\n"
             "its nodes shuffled.\n",
    .examples = "  bijex generate random --nodes 500 --degree 4 --noise 0.25 --output pair\n"
                "  bijex generate roads.txt --noise 0.1 --seed 7 --output pair\n",
    .run = run,
};
