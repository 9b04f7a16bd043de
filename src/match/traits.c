/* A trait sums a term over a node's neighbours, and a term is a product of traits. Its order is the
 * number of edges in the tree that it counts. Terms are made orthogonal in rising order, after
 * which a trait of order k is close to Gaussian, with a correlation of s^k between partners if
 * edges have one of s. */
#include "match/traits.h"

#include "base/scalar.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

enum {
    MOST_TRAITS = BJX_TRAITS - 2, /* two places hold the nodes' own parts of the likelihood */
    MOST_TERMS = 96,
    MOST_ORDER = 7,
};

/* The s that is assumed. Too low a value only makes less of the deep traits. */
static const double EDGE_CORRELATION = 0.78;

/* Terms are drawn in to this many deviations, or a few hubs would be all that they told of. */
static const double LARGEST_DEVIATION = 6;

/* A term that keeps less of its variance than this is rounding error. */
static const double LEAST_NOVELTY = 1e-4;

/* Values are for the rows' nodes, and then for the columns'. */
typedef struct term {
    float *values;
    int order;
    int last_factor; /* its own place if it is a trait; so each product is made once */
} term;

typedef struct basis {
    const bjx_match_model *model;
    bjx_stop *stop;
    size_t rows, nodes;
    float *memory;
    term terms[MOST_TERMS];
    int term_count, trait_count;
} basis;

static double mean_product(const float *left, const float *right, size_t count) {
    double total = 0;
    size_t k = 0;
    for (; k + 64 <= count; k += 64) {
        float sums[8] = {0};
        for (size_t at = 0; at < 64; at += 8)
            for (size_t lane = 0; lane < 8; lane++)
                sums[lane] += left[k + at + lane] * right[k + at + lane];
        total += ((sums[0] + sums[4]) + (sums[1] + sums[5])) +
                 ((sums[2] + sums[6]) + (sums[3] + sums[7]));
    }
    for (; k < count; k++)
        total += left[k] * right[k];
    return total / (double)count;
}

static void centre(float *values, size_t count) {
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += values[k];
    float mean = (float)(sum / (double)count);
    for (size_t k = 0; k < count; k++)
        values[k] -= mean;
}

static void scale_by(float *values, size_t count, double factor) {
    for (size_t k = 0; k < count; k++)
        values[k] *= (float)factor;
}

/* Where the next term is to be written, or NULL if there are enough. */
static float *next_values(basis *state) {
    bool is_full = state->term_count == MOST_TERMS || state->trait_count == MOST_TRAITS;
    if (is_full || bjx_stop_after(state->stop, (int64_t)state->nodes * (state->term_count + 8)))
        return NULL;
    return state->memory + (size_t)state->term_count * state->nodes;
}

/* Keeps what is new in the values, if anything is. `last_factor` is -1 for a trait. */
static void add_term(basis *state, float *values, int order, int last_factor) {
    size_t nodes = state->nodes;
    double size = mean_product(values, values, nodes);
    centre(values, state->rows);
    centre(values + state->rows, nodes - state->rows);
    double variance = mean_product(values, values, nodes);
    if (!(variance > 1e-8 * size))
        return;
    float squeeze = (float)(1 / (variance * LARGEST_DEVIATION * LARGEST_DEVIATION));
    for (size_t k = 0; k < nodes; k++)
        values[k] /= sqrtf(1 + squeeze * values[k] * values[k]);
    centre(values, nodes);
    for (const term *other = state->terms; other < state->terms + state->term_count; other++) {
        float shared = (float)mean_product(values, other->values, nodes);
        for (size_t k = 0; k < nodes; k++)
            values[k] -= shared * other->values[k];
    }
    double novelty = mean_product(values, values, nodes);
    if (!(novelty > LEAST_NOVELTY * variance))
        return;
    scale_by(values, nodes, 1 / sqrt(novelty));
    state->terms[state->term_count] =
        (term){values, order, last_factor < 0 ? state->term_count : last_factor};
    state->term_count++;
    state->trait_count += last_factor < 0;
}

typedef enum measure {
    LINKS,
    STRENGTH_OUT,
    STRENGTH_IN,
    TRIANGLES,
} measure;

/* As the root of its ratio to the graph's own mean, so that all counts vary about as much. */
static void fill_measure(const bjx_side *side, measure kind, float *values) {
    const float *strengths = kind == STRENGTH_OUT ? side->out : side->in;
    double total = 0;
    for (int32_t node = 0; node < side->count; node++) {
        values[node] = kind == TRIANGLES ? side->triangles[node] : 0;
        for (int32_t k = side->links.offsets[node];
             kind != TRIANGLES && k < side->links.offsets[node + 1]; k++)
            values[node] += kind == LINKS ? 1 : fabsf(strengths[k]);
        total += values[node];
    }
    for (int32_t node = 0; total > 0 && node < side->count; node++)
        values[node] = sqrtf(values[node] * (float)(side->count / total) + 0.1F);
}

static void add_measure(basis *state, measure kind, int order) {
    float *values = next_values(state);
    if (!values)
        return;
    fill_measure(&state->model->rows, kind, values);
    fill_measure(&state->model->cols, kind, values + state->rows);
    add_term(state, values, order, -1);
}

static void sum_neighbors(const bjx_side *side, const float *values, float *sums) {
    for (int32_t node = 0; node < side->count; node++) {
        float sum = 0;
        for (int32_t k = side->links.offsets[node]; k < side->links.offsets[node + 1]; k++)
            sum += (side->out[k] + side->in[k]) * values[side->links.neighbors[k]];
        sums[node] = sum / (side->norms[node] + 1e-9F);
    }
}

static void add_products(basis *state, int order) {
    for (int first = 0, count = state->term_count; first < count; first++)
        for (int factor = state->terms[first].last_factor; factor < count; factor++) {
            const term *left = &state->terms[first], *right = &state->terms[factor];
            float *values = NULL;
            if (right->last_factor != factor || left->order + right->order != order ||
                !(values = next_values(state)))
                continue;
            for (size_t k = 0; k < state->nodes; k++)
                values[k] = left->values[k] * right->values[k];
            add_term(state, values, order, factor);
        }
}

static void add_sums(basis *state, int order) {
    const bjx_match_model *model = state->model;
    for (int k = 0, count = state->term_count; k < count; k++) {
        float *sums = NULL;
        if (state->terms[k].order != order - 1 || !(sums = next_values(state)) ||
            bjx_stop_after(state->stop,
                           bjx_link_ends(&model->rows) + (int64_t)bjx_link_ends(&model->cols)))
            continue;
        sum_neighbors(&model->rows, state->terms[k].values, sums);
        sum_neighbors(&model->cols, state->terms[k].values + state->rows, sums + state->rows);
        add_term(state, sums, order, -1);
    }
}

/* With correlation r, the log-likelihood ratio of x and y is
 * (r x y - r² (x² + y²) / 2) / (1 - r²) - log(1 - r²) / 2. */
static void pack(const basis *state, float *packed) {
    size_t place = 0;
    for (int k = 0;
         k < state->term_count && !bjx_stop_after(state->stop, 8 * (int64_t)state->nodes); k++) {
        if (state->terms[k].last_factor != k)
            continue;
        double r = pow(EDGE_CORRELATION, state->terms[k].order), rest = 1 - r * r;
        float scale = (float)sqrt(r / rest), constant = (float)(-log(rest) / 4);
        for (size_t node = 0; node < state->nodes; node++) {
            float *traits = packed + node * BJX_TRAITS, x = scale * state->terms[k].values[node];
            bool is_col = node >= state->rows;
            traits[place] = x;
            traits[MOST_TRAITS + is_col] += constant - (float)r * x * x / 2;
            traits[MOST_TRAITS + !is_col] = 1;
        }
        place++;
    }
}

bjx_error bjx_find_traits(const bjx_match_model *model, const bjx_qap_run *run,
                          bjx_traits *traits) {
    size_t rows = (size_t)model->rows.count, nodes = rows + (size_t)model->cols.count;
    float *packed = BJX_TAKE(run->workspace, nodes * BJX_TRAITS, float);
    bjx_mark mark = run->workspace->top;
    basis state = {model, run->stop, rows, nodes,
                   .memory = BJX_TAKE(run->workspace, MOST_TERMS * nodes, float)};
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    memset(packed, 0, nodes * BJX_TRAITS * sizeof *packed);
    add_measure(&state, STRENGTH_OUT, 1);
    if (model->is_directed)
        add_measure(&state, STRENGTH_IN, 1);
    if (!model->is_plain)
        add_measure(&state, LINKS, 2);
    for (int order = 2; order <= MOST_ORDER; order++) {
        add_products(&state, order);
        add_sums(&state, order);
        if (order == 3)
            add_measure(&state, TRIANGLES, order);
    }
    pack(&state, packed);
    *traits = (bjx_traits){packed, packed + rows * BJX_TRAITS};
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}
