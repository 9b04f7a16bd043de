/* Model files. One that is accepted must survive being written, read again and run. */
#include "bijex/tsp.h"

#include "support/fuzz.h"

#include <stdlib.h>

enum {
    NODES = 5
};

static void run(const bjx_model *model) {
    static const double POINTS[2 * NODES] = {0, 0, 1, 0, 1, 1, 0, 1, 3, 2};
    static const int64_t ENDS[] = {0, 1, 1, 2, 2, 0, 2, 3};
    bjx_model_facts facts = bjx_model_describe(model);
    if (facts.shape.task == BJX_TASK_TSP) {
        bjx_tsp_problem cities = {BJX_TSP_EUCLIDEAN,
                                  .data = {POINTS, BJX_FLOAT64, NODES, .cols = 2}};
        bjx_tsp_result result = {.tour = (int64_t[NODES]){0}};
        bjx_tsp_options options = {.method = BJX_TSP_GNN, .model = model, .beam = 3};
        assert(bjx_tsp(&cities, &options, NULL, &result) == BJX_OK);
        bjx_verdict verdict;
        bjx_verify_tour(&cities, &(bjx_tour_claim){.tour = result.tour, .count = NODES}, NULL,
                        &verdict);
        assert(verdict.finding == BJX_FOUND_FEASIBLE);
        return;
    }
    bjx_graph graph;
    bjx_fault fault;
    float *embedding = calloc(NODES * facts.embedding_width, sizeof *embedding);
    bjx_edge_list edges = {.node_count = NODES, .edge_count = 4, .ends = ENDS};
    assert(bjx_graph_from_edges(&edges, &graph, &fault) == BJX_OK);
    assert(bjx_embed(model, &graph, NULL, embedding, &fault) == BJX_OK);
    bjx_graph_free(&graph);
    free(embedding);
}

void fuzz(unsigned variant, const uint8_t *bytes, size_t size) {
    (void)variant;
    bjx_model *model = NULL, *again = NULL;
    bjx_fault fault = {0};
    if (!was_read(bjx_model_decode(bytes, size, &model, &fault), &fault))
        return;
    void *written = NULL;
    assert(bjx_model_encode(model, &written, &size, &fault) == BJX_OK);
    assert(bjx_model_decode(written, size, &again, &fault) == BJX_OK);
    run(again);
    free(written);
    bjx_model_free(again);
    bjx_model_free(model);
}
