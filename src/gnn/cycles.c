/* Non-backtracking walks between the two ends of each edge. With B₁ = A and B₂ = A² - D, those of
 * length k + 1 are Bₖ₊₁ = BₖA - Bₖ₋₁(D - I). One row is in memory at a time. */
#include "gnn/edge_values.h"

/* The number of walks from the current node to each other. */
typedef struct walks {
    int64_t *counts;
    int32_t *reached; /* the nodes whose count is not zero; one more place is written to */
    size_t reached_count;
} walks;

static walks take_walks(bjx_workspace *workspace, size_t node_count) {
    walks made = {BJX_TAKE(workspace, node_count, int64_t),
                  BJX_TAKE(workspace, node_count + 1, int32_t), 0};
    if (made.counts)
        memset(made.counts, 0, node_count * sizeof *made.counts);
    return made;
}

static void forget(walks *row) {
    for (size_t k = 0; k < row->reached_count; k++)
        row->counts[row->reached[k]] = 0;
    row->reached_count = 0;
}

/* Adds a step from `node` to `count` walks. Returns the work. */
static size_t step_from(const bjx_family *family, int32_t node, int64_t count, walks *longer) {
    size_t first = family->offsets[node], end = family->offsets[node + 1];
    walks next = *longer;
    for (size_t k = first; count && k < end; k++) {
        int32_t neighbor = family->neighbors[k];
        next.reached[next.reached_count] = neighbor;
        next.reached_count += next.counts[neighbor] == 0;
        next.counts[neighbor] += count;
    }
    *longer = next;
    return end - first;
}

static int64_t sum_around(const bjx_family *family, int32_t node, const walks *row) {
    int64_t sum = 0;
    for (size_t k = family->offsets[node]; k < family->offsets[node + 1]; k++)
        sum += row->counts[family->neighbors[k]];
    return sum;
}

static int64_t other_edges(const bjx_family *family, int32_t node) {
    return (int64_t)(family->offsets[node + 1] - family->offsets[node]) - 1;
}

/* Returns the work. */
static size_t count_at(const bjx_family *family, int32_t node, walks *two, walks *three) {
    float *const *values = family->values;
    size_t first = family->offsets[node], end = family->offsets[node + 1], work = 1;
    for (size_t k = first; k < end; k++)
        work += step_from(family, family->neighbors[k], 1, two);
    two->counts[node] = 0;
    for (size_t k = 0; values[BJX_OPERATOR_PENTAGONS] && k < two->reached_count; k++)
        work += step_from(family, two->reached[k], two->counts[two->reached[k]], three);
    for (size_t k = first; values[BJX_OPERATOR_PENTAGONS] && k < end; k++)
        three->counts[family->neighbors[k]] -= other_edges(family, family->neighbors[k]);
    for (size_t k = first; k < end; k++) {
        int32_t to = family->neighbors[k];
        int64_t others = other_edges(family, to);
        if (values[BJX_OPERATOR_TRIANGLES])
            values[BJX_OPERATOR_TRIANGLES][k] = (float)two->counts[to];
        if (values[BJX_OPERATOR_SQUARES])
            values[BJX_OPERATOR_SQUARES][k] = (float)(sum_around(family, to, two) - others);
        if (values[BJX_OPERATOR_PENTAGONS])
            values[BJX_OPERATOR_PENTAGONS][k] =
                (float)(sum_around(family, to, three) - two->counts[to] * others);
    }
    forget(two);
    forget(three);
    return 3 * work;
}

static void subtract_mean(float *values, size_t count) {
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += values[k];
    for (size_t k = 0; k < count; k++)
        values[k] = (float)(values[k] - sum / (double)count);
}

bool bjx_count_cycles(const bjx_pass *pass, const bjx_family *family) {
    float *const *values = family->values;
    bjx_mark mark = pass->workspace->top;
    walks two = take_walks(pass->workspace, family->node_count);
    walks three = take_walks(pass->workspace, family->node_count);
    if (pass->workspace->failed)
        return false;
    for (size_t node = 0; node < family->node_count; node++) {
        size_t work = count_at(family, (int32_t)node, &two, &three);
        if (bjx_stop_after(pass->stop, (int64_t)work))
            return false;
    }
    for (int kind = BJX_OPERATOR_TRIANGLES; kind <= BJX_OPERATOR_PENTAGONS; kind++)
        if (values[kind])
            subtract_mean(values[kind], bjx_entry_count(family));
    bjx_rewind(pass->workspace, mark);
    return true;
}
