/* Lists of edges, adjacency matrices and pairs of nodes. A tiny graph is also matched and drawn. */
#include "bijex/graph_files.h"
#include "support/fuzz.h"

#include <stdlib.h>

enum {
    MOST_MATCHED_NODES = 5, /* more would take the time from the readers */
};

static void match_with_a_copy(const bjx_graph_file *file, unsigned variant) {
    int64_t mapping[MOST_MATCHED_NODES];
    double confidence[MOST_MATCHED_NODES];
    bjx_graph copy;
    bjx_match_result answer = {.mapping = mapping, .confidence = confidence};
    bjx_error error =
        bjx_noisy_copy(&file->graph, variant & 8 ? 0.3 : 0, variant, &copy, mapping, &answer.fault);
    assert(error == BJX_OK);
    bjx_match_problem problem = {&file->graph, .b = &copy};
    error = bjx_match(&problem, &(bjx_match_options){.control.threads = 1}, NULL, &answer);
    assert(error == BJX_OK);
    bjx_verdict verdict;
    error = bjx_verify_match(&problem, &(bjx_match_claim){copy.node_count, .mapping = mapping},
                             NULL, &verdict);
    assert(error == BJX_OK && verdict.accepted);
    for (size_t node = 0; node < copy.node_count; node++)
        assert(confidence[node] >= 0 && confidence[node] <= 1);
    free(bjx_plot_match(&problem, &answer, file->names, ""));
    bjx_graph_free(&copy);
}

void fuzz(unsigned variant, const uint8_t *bytes, size_t size) {
    bjx_read_options options = {.decimal = "\0\0.,"[variant / 2 % 4]};
    bjx_graph_file file;
    bjx_fault fault = {0};
    bjx_edge_likeness_of(bytes, size);
    if (!was_read(bjx_read_graph(bytes, size, &options, variant % 2, &file, &fault), &fault))
        return;
    check_names(file.names, file.graph.node_count);
    int64_t *mapping = calloc(file.graph.node_count + 1, sizeof *mapping);
    size_t skipped = 0;
    was_read(bjx_read_node_pairs(bytes, size, &file, &file, mapping, variant & 8 ? &skipped : NULL,
                                 &fault),
             &fault);
    free(mapping);
    if (file.graph.node_count <= MOST_MATCHED_NODES)
        match_with_a_copy(&file, variant);
    bjx_graph_file_free(&file);
}
