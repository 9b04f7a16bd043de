/* Checking known pairs and mappings against the graphs as they were given. */
#include "base/matrix.h"
#include "base/status.h"
#include "match/model.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Beside a directed graph, an undirected edge is two. */
int64_t bjx_common_edges(const bjx_graph *a, const bjx_graph *b, const int64_t *mapping) {
    bool is_directed = a->is_directed || b->is_directed;
    int64_t count = 0;
    for (int32_t node = 0; node < (int32_t)a->node_count; node++)
        for (int32_t k = a->offsets[node]; mapping[node] >= 0 && k < a->offsets[node + 1]; k++) {
            int32_t other = a->neighbors[k];
            if ((is_directed || other >= node) && mapping[other] >= 0)
                count += bjx_edge_weight(b, (size_t)mapping[node], (size_t)mapping[other]) != 0;
        }
    return count;
}

bjx_error bjx_read_known(const bjx_match_problem *problem, int32_t *of_a, int32_t *of_b,
                         bjx_fault *fault) {
    int32_t *partners[] = {of_a, of_b};
    const size_t counts[] = {problem->a->node_count, problem->b->node_count};
    memset(of_a, -1, counts[0] * sizeof *of_a);
    memset(of_b, -1, counts[1] * sizeof *of_b);
    for (size_t k = 0; k < problem->known_count; k++) {
        const int64_t *pair = problem->known + 2 * k;
        for (int side = 0; side < 2; side++)
            if ((uint64_t)pair[side] >= counts[side])
                return bjx_invalid(
                    fault, "known pair %zu has node %" PRId64 " of %c, which has %zu nodes, from 0",
                    k, pair[side], "ab"[side], counts[side]);
        for (int side = 0; side < 2; side++) {
            int32_t *partner = &partners[side][pair[side]];
            if (*partner >= 0 && *partner != pair[!side])
                return bjx_invalid(fault, "known pair %zu gives node %d of %c a second partner", k,
                                   (int)pair[side], "ab"[side]);
            *partner = (int32_t)pair[!side];
        }
    }
    return BJX_OK;
}

bjx_error bjx_check_mapping(const bjx_match_problem *problem, const int64_t *mapping,
                            int32_t *holders, bjx_fault *fault) {
    size_t count = problem->b->node_count;
    memset(holders, -1, count * sizeof *holders);
    for (int32_t node = 0; node < (int32_t)problem->a->node_count; node++) {
        int64_t partner = mapping[node];
        if (partner == -1)
            continue;
        if ((uint64_t)partner >= count)
            return bjx_invalid(
                fault, "node %d of a has the partner %" PRId64 ", but b has %zu nodes, from 0",
                node, partner, count);
        if (holders[partner] >= 0)
            return bjx_invalid(fault, "nodes %d and %d of a both have node %d of b",
                               holders[partner], node, (int)partner);
        holders[partner] = node;
    }
    return BJX_OK;
}

static bjx_finding judge(const bjx_match_problem *problem, const bjx_match_claim *claim,
                         const int32_t *known, int32_t *holders, bjx_verdict *verdict) {
    size_t count = problem->a->node_count, paired = 0;
    bjx_fault *fault = &verdict->fault;
    if (claim->count != count) {
        bjx_invalid(fault, "the mapping has %zu entries, but a has %zu nodes", claim->count, count);
        return claim->count < count ? BJX_FOUND_INCOMPLETE : BJX_FOUND_BAD_PAIR;
    }
    if (bjx_check_mapping(problem, claim->mapping, holders, fault) != BJX_OK)
        return BJX_FOUND_BAD_PAIR;
    for (size_t node = 0; node < count; node++) {
        paired += claim->mapping[node] >= 0;
        if (known[node] >= 0 && known[node] != claim->mapping[node]) {
            bjx_invalid(fault,
                        "node %zu of a is known to be node %d of b, but is not paired with it",
                        node, known[node]);
            return BJX_FOUND_BAD_PAIR;
        }
    }
    int64_t common = bjx_common_edges(problem->a, problem->b, claim->mapping);
    verdict->total = bjx_integer_total(common);
    if (paired < count && paired < problem->b->node_count) {
        bjx_invalid(fault, "only %zu nodes are paired, and both graphs have more", paired);
        return BJX_FOUND_INCOMPLETE;
    }
    if (claim->common_edges && claim->common_edges->value != (double)common) {
        bjx_invalid(fault, "the answer claims %s common edges, but has %" PRId64,
                    bjx_total_text(*claim->common_edges).characters, common);
        return BJX_FOUND_WRONG_TOTAL;
    }
    bjx_invalid(fault,
                "the %zu pairs are valid and keep %" PRId64
                " common edges; whether others keep more is not checked",
                paired, common);
    return BJX_FOUND_FEASIBLE;
}

bjx_error bjx_verify_match(const bjx_match_problem *problem, const bjx_match_claim *claim,
                           bjx_workspace *workspace, bjx_verdict *verdict) {
    bjx_scratch scratch;
    workspace = bjx_scratch_open(&scratch, workspace);
    *verdict = (bjx_verdict){.total = bjx_integer_total(0)};
    int32_t *of_a = BJX_TAKE(workspace, problem->a->node_count, int32_t);
    int32_t *of_b = BJX_TAKE(workspace, problem->b->node_count, int32_t);
    bjx_error error = workspace->failed ? bjx_out_of_memory(&verdict->fault)
                                        : bjx_read_known(problem, of_a, of_b, &verdict->fault);
    if (error == BJX_OK) {
        verdict->finding = judge(problem, claim, of_a, of_b, verdict);
        verdict->accepted = verdict->finding == BJX_FOUND_FEASIBLE;
    }
    bjx_scratch_close(&scratch);
    return error;
}
