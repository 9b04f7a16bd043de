/* Lessons and exams in matching. */
#include "base/status.h"
#include "gnn/partners.h"
#include "learn/course.h"

#include <inttypes.h>
#include <math.h>

static bjx_error work_on_pair(const bjx_example *example, bool is_exam, const bjx_pass *pass,
                              double *result, bjx_fault *fault) {
    bjx_siamese pair;
    if (!bjx_embed_pair(pass, example->a, example->b, &pair) || !bjx_score_pair(pass, &pair) ||
        (!is_exam && !bjx_learn_from_pair(pass, &pair, example->answer, result)) || !is_exam)
        return bjx_pass_error(pass, fault);
    int64_t *mapping = BJX_TAKE(pass->workspace, example->a->node_count, int64_t);
    BJX_TRY(bjx_choose_partners(pass, &pair, mapping, fault));
    size_t known = 0, right = 0;
    for (size_t node = 0; node < example->a->node_count; node++) {
        known += example->answer[node] >= 0;
        right += example->answer[node] >= 0 && mapping[node] == example->answer[node];
    }
    *result = (double)right / (double)known;
    return BJX_OK;
}

static bjx_graph_recipe draw_recipe(const bjx_course *course, bjx_random *random) {
    bjx_training_graphs kinds = course->recipe->graphs;
    bool is_regular =
        kinds == BJX_BOTH_GRAPHS ? bjx_random_below(random, 2) : kinds == BJX_REGULAR_GRAPHS;
    bjx_graph_recipe recipe = {.model = is_regular ? BJX_GRAPH_REGULAR : BJX_GRAPH_RANDOM,
                               .node_count = bjx_draw_node_count(course, random)};
    /* A denser graph is the complement of a sparser one, and may leave no room for the noise. */
    recipe.degree = bjx_min(bjx_draw_from(course->recipe->degree, random),
                            floor((double)(recipe.node_count - 1) / 2));
    if (is_regular) {
        recipe.degree = round(recipe.degree);
        recipe.node_count += recipe.node_count * (size_t)recipe.degree % 2;
    }
    return recipe;
}

bjx_error bjx_work_on_graphs(const bjx_course *course, bjx_exercise *exercise, const bjx_pass *pass,
                             double *result, bjx_fault *fault) {
    if (exercise->example)
        return work_on_pair(exercise->example, exercise->is_exam, pass, result, fault);
    bjx_random random = {exercise->seed};
    bjx_graph_recipe recipe = draw_recipe(course, &random);
    double noise = bjx_draw_from(course->recipe->noise, &random);
    uint64_t seed = bjx_random_bits(&random);
    int64_t *truth = BJX_TAKE(pass->workspace, recipe.node_count, int64_t);
    if (!truth)
        return bjx_out_of_memory(fault);
    bjx_graph a, b = {0};
    BJX_TRY(bjx_generate_graph(&recipe, seed, &a, fault));
    bjx_error error = bjx_noisy_copy(&a, noise, seed, &b, truth, fault);
    if (error == BJX_OK)
        error = work_on_pair(&(bjx_example){.a = &a, .b = &b, .answer = truth}, exercise->is_exam,
                             pass, result, fault);
    bjx_graph_free(&a);
    bjx_graph_free(&b);
    return error;
}

static uint64_t add_graph(uint64_t sum, const bjx_graph *graph) {
    size_t entries = (size_t)graph->offsets[graph->node_count];
    sum = bjx_checksum(sum, graph->offsets, graph->node_count * sizeof *graph->offsets);
    sum = bjx_checksum(sum, graph->neighbors, entries * sizeof *graph->neighbors);
    return bjx_checksum(sum, graph->weights, graph->weights ? entries * sizeof *graph->weights : 0);
}

bjx_error bjx_check_graphs_example(const bjx_example *example, const bjx_pass *pass,
                                   uint64_t *checksum, bjx_fault *fault) {
    if (!example->a || !example->b || !example->answer)
        return bjx_invalid(fault, "it needs two graphs and their mapping");
    size_t rows = example->a->node_count, cols = example->b->node_count, known = 0;
    if (rows > BJX_TRAINING_MAX_NODES || cols > BJX_TRAINING_MAX_NODES)
        return bjx_invalid(fault, "a graph has %zu nodes; the limit for training is %d",
                           rows > cols ? rows : cols, BJX_TRAINING_MAX_NODES);
    bool *is_taken = BJX_TAKE(pass->workspace, cols + 1, bool);
    if (!is_taken)
        return bjx_out_of_memory(fault);
    memset(is_taken, 0, cols);
    for (size_t node = 0; node < rows; node++) {
        int64_t partner = example->answer[node];
        if (partner == -1)
            continue;
        if (partner < 0 || partner >= (int64_t)cols || is_taken[partner])
            return bjx_invalid(fault,
                               "node %zu is mapped to %" PRId64
                               ", which is not a node of the second graph, or is taken",
                               node, partner);
        is_taken[partner] = true;
        known++;
    }
    if (!known)
        return bjx_invalid(fault, "its mapping pairs no nodes");
    *checksum = add_graph(add_graph(*checksum, example->a), example->b);
    *checksum = bjx_checksum(*checksum, example->answer, rows * sizeof *example->answer);
    return BJX_OK;
}
