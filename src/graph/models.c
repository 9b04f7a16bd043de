/* Random graphs, and noisy copies. */
#include "base/random.h"
#include "base/scalar.h"
#include "base/status.h"
#include "graph/builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const int DEFAULT_BLOCKS = 2;

/* Clashes in a row, for each stub left, before a regular graph counts as stuck and starts again. */
static const int64_t CLASHES_PER_STUB = 8;

/* Keeps a copy's random numbers apart from those of a graph with the same seed. */
static const uint64_t COPY_STREAM = 0x6a09e667f3bcc908U;

const char *bjx_graph_model_name(bjx_graph_model model) {
    static const char *const names[] = {"random", "regular", "blocks"};
    return (size_t)model < sizeof names / sizeof *names ? names[model] : NULL;
}

/* Coins that each fall heads with one chance, tossed by drawing the gaps between heads. */
typedef struct coins {
    bjx_random *random;
    double log_tails;
    double tails_left;
} coins;

static void draw_gap(coins *tosses) {
    tosses->tails_left = tosses->log_tails < 0
                             ? floor(log1p(-bjx_random_unit(tosses->random)) / tosses->log_tails)
                             : INFINITY;
}

static coins open_coins(bjx_random *random, double chance) {
    coins tosses = {random, .log_tails = log1p(-bjx_min(chance, 1))};
    draw_gap(&tosses);
    return tosses;
}

/* Tosses for the numbers from `first` on, and returns the first with heads, or `end`. */
static int32_t next_heads(coins *tosses, int32_t first, int32_t end) {
    if (tosses->tails_left >= end - first) {
        tosses->tails_left -= end - first;
        return end;
    }
    int32_t heads = first + (int32_t)tosses->tails_left;
    draw_gap(tosses);
    return heads;
}

static void join_by_chance(bjx_graph_builder *builder, coins *tosses, int32_t node, int32_t first,
                           int32_t end) {
    for (int32_t other = first; (other = next_heads(tosses, other, end)) < end; other++)
        bjx_add_edge(builder, node, other, 1);
}

static bjx_error add_blocks(const bjx_graph_recipe *recipe, bjx_random *random,
                            bjx_graph_builder *builder, bjx_fault *fault) {
    int64_t n = (int64_t)recipe->node_count, blocks = 1;
    if (recipe->model == BJX_GRAPH_BLOCKS)
        blocks = recipe->blocks ? recipe->blocks : DEFAULT_BLOCKS;
    double mixing = blocks == 1 ? 0 : recipe->mixing;
    if (blocks < 1 || blocks > n)
        return bjx_invalid(fault, "blocks is %d; give a number from 1 to %d", (int)blocks, (int)n);
    if (!(mixing >= 0 && mixing <= 1))
        return bjx_invalid(fault, "mixing is %g; give a share from 0 to 1", mixing);
    double size = (double)n / (double)blocks;
    double within = recipe->degree * (1 - mixing), between = recipe->degree * mixing;
    if (within > size - 1 || between > (double)n - size)
        return bjx_invalid(fault, "blocks of %g nodes cannot hold degree %g with mixing %g", size,
                           recipe->degree, mixing);
    coins inner = open_coins(random, within > 0 ? within / (size - 1) : 0);
    coins outer = open_coins(random, between > 0 ? between / ((double)n - size) : 0);
    for (int64_t block = 0; block < blocks; block++) {
        int32_t first = (int32_t)(block * n / blocks), end = (int32_t)((block + 1) * n / blocks);
        for (int32_t node = first; node < end; node++) {
            join_by_chance(builder, &inner, node, node + 1, end);
            join_by_chance(builder, &outer, node, end, (int32_t)n);
        }
    }
    return BJX_OK;
}

/* A hash set of undirected edges, at most half full. */
typedef struct edge_set {
    uint64_t *slots; /* 0 where empty, which only a loop could be mistaken for */
    size_t size;     /* a power of two */
} edge_set;

/* False if it was there already. */
static bool insert_edge(edge_set set, int32_t u, int32_t v) {
    uint64_t key = u < v ? (uint64_t)u << 32 | (uint64_t)v : (uint64_t)v << 32 | (uint64_t)u;
    size_t slot = bjx_random_bits(&(bjx_random){key}) & (set.size - 1);
    for (; set.slots[slot]; slot = (slot + 1) & (set.size - 1))
        if (set.slots[slot] == key)
            return false;
    set.slots[slot] = key;
    return true;
}

/* Steger and Wormald's method: pairs stubs at random, and deals the clashes again. Leaves the edges
 * in `stubs`, or returns false if stuck. */
static bool pair_stubs(int32_t *stubs, int32_t count, edge_set set, bjx_random *random) {
    memset(set.slots, 0, set.size * sizeof *set.slots);
    for (int64_t clashes = 0; count > 0 && clashes < CLASHES_PER_STUB * count; clashes++) {
        for (int32_t last = count - 1; last >= count - 2; last--) {
            int32_t pick = bjx_random_below(random, last + 1), stub = stubs[pick];
            stubs[pick] = stubs[last];
            stubs[last] = stub;
        }
        int32_t u = stubs[count - 1], v = stubs[count - 2];
        if (u != v && insert_edge(set, u, v)) {
            count -= 2;
            clashes = 0;
        }
    }
    return count == 0;
}

/* A dense graph is the complement of a sparse one, which is less often stuck. */
static bjx_error add_regular(const bjx_graph_recipe *recipe, bjx_random *random,
                             bjx_graph_builder *builder, bjx_fault *fault) {
    int32_t n = (int32_t)recipe->node_count, degree = (int32_t)recipe->degree;
    if (degree != recipe->degree || (n % 2 && degree % 2))
        return bjx_invalid(fault,
                           "no regular graph has %d nodes of degree %g; give a whole degree, and "
                           "make it or the number of nodes even",
                           n, recipe->degree);
    bool is_complement = 2 * degree > n - 1;
    int32_t count = n * (is_complement ? n - 1 - degree : degree);
    edge_set set = {.size = 2};
    while (set.size < (is_complement ? (size_t)n * (size_t)n : (size_t)count))
        set.size *= 2;
    set.slots = malloc(set.size * sizeof *set.slots);
    int32_t *stubs = calloc((size_t)count + 1, sizeof *stubs);
    builder->failed = !set.slots || !stubs;
    if (!builder->failed) {
        for (int32_t k = 0; k < count; k++)
            stubs[k] = k % n;
        while (!pair_stubs(stubs, count, set, random))
            continue;
        for (int32_t k = 0; !is_complement && k < count; k += 2)
            bjx_add_edge(builder, stubs[k], stubs[k + 1], 1);
        for (int32_t u = 0; is_complement && u < n; u++)
            for (int32_t v = u + 1; v < n; v++)
                if (insert_edge(set, u, v))
                    bjx_add_edge(builder, u, v, 1);
    }
    free(set.slots);
    free(stubs);
    return BJX_OK;
}

bjx_error bjx_generate_graph(const bjx_graph_recipe *recipe, uint64_t seed, bjx_graph *graph,
                             bjx_fault *fault) {
    double n = (double)recipe->node_count;
    *graph = (bjx_graph){0};
    if (!bjx_graph_model_name(recipe->model))
        return bjx_invalid(fault, "the model is unknown");
    if (n == 0)
        return bjx_invalid(fault, "the graph needs at least one node");
    if (!(recipe->degree >= 0 && recipe->degree <= n - 1))
        return bjx_invalid(fault, "degree is %g; with %.0f nodes, give one from 0 to %.0f",
                           recipe->degree, n, n - 1);
    BJX_TRY(bjx_check_graph_size(n, n * recipe->degree / 2, fault));
    bjx_random random = {bjx_random_bits(&(bjx_random){seed})};
    bjx_graph_builder builder = {.node_count = recipe->node_count};
    BJX_TRY((recipe->model == BJX_GRAPH_REGULAR ? add_regular : add_blocks)(recipe, &random,
                                                                            &builder, fault));
    return bjx_build_graph(&builder, graph, fault);
}

/* The chance of a new edge that keeps the density, which leaves loops out. */
static double chance_of_new_edge(const bjx_graph *graph, double noise) {
    double n = (double)graph->node_count, joined = graph->offsets[graph->node_count];
    for (size_t node = 0; node < graph->node_count; node++)
        joined -= bjx_edge_weight(graph, node, node) != 0;
    return joined < n * (n - 1) ? noise * joined / (n * (n - 1) - joined) : 0;
}

static void add_noisy_edges(const bjx_graph *graph, double noise, bjx_random *random,
                            bjx_graph_builder *builder) {
    int32_t n = (int32_t)graph->node_count;
    coins tosses = open_coins(random, chance_of_new_edge(graph, noise));
    for (int32_t node = 0; node < n; node++) {
        int32_t first = graph->is_directed ? 0 : node;
        for (int32_t k = graph->offsets[node]; k < graph->offsets[node + 1]; k++)
            if (graph->neighbors[k] >= first && bjx_random_unit(random) >= noise)
                bjx_add_edge(builder, node, graph->neighbors[k], bjx_weight_at(graph, k));
        for (int32_t other = first; (other = next_heads(&tosses, other, n)) < n; other++)
            if (other != node && bjx_edge_weight(graph, node, other) == 0)
                bjx_add_edge(builder, node, other,
                             bjx_weight_at(graph, bjx_random_below(random, graph->offsets[n])));
    }
}

static void shuffle_nodes(bjx_graph_builder *builder, bjx_random *random, int64_t *truth) {
    for (int32_t node = 0; node < (int32_t)builder->node_count; node++) {
        int32_t other = bjx_random_below(random, node + 1);
        truth[node] = other < node ? truth[other] : node;
        truth[other] = node;
    }
    for (size_t k = 0; k < builder->count; k++) {
        builder->edges[k].from = (int32_t)truth[builder->edges[k].from];
        builder->edges[k].to = (int32_t)truth[builder->edges[k].to];
    }
}

bjx_error bjx_noisy_copy(const bjx_graph *graph, double noise, uint64_t seed, bjx_graph *copy,
                         int64_t *truth, bjx_fault *fault) {
    *copy = (bjx_graph){0};
    if (!(noise >= 0 && noise <= 1))
        return bjx_invalid(fault, "noise is %g; give a probability from 0 to 1", noise);
    bjx_random random = {bjx_random_bits(&(bjx_random){seed ^ COPY_STREAM})};
    bjx_graph_builder builder = {graph->node_count, .is_directed = graph->is_directed};
    add_noisy_edges(graph, noise, &random, &builder);
    if (truth)
        shuffle_nodes(&builder, &random, truth);
    return bjx_build_graph(&builder, copy, fault);
}
