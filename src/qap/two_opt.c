#include "qap/two_opt.h"

#include "base/status.h"

#include <math.h>

typedef struct descent {
    const bjx_qap_model *model;
    bjx_gradient_term terms[2];
    int term_count;
    int32_t *placement;
    bjx_stop *stop;
    int64_t tried;
} descent;

/* A sum of products, and enough to tell a gain from its rounding. */
typedef struct change {
    double sum, magnitude;
} change;

static void add(change *to, double term) {
    to->sum += term;
    to->magnitude += fabs(term);
}

static bool swap_gains(const descent *state, size_t r, size_t s) {
    const int32_t *placement = state->placement;
    size_t n = state->model->n, from = (size_t)placement[r], to = (size_t)placement[s];
    const double *a = state->model->flow, *b = state->model->distance,
                 *linear = state->model->linear;
    change total = {0};
    for (const bjx_gradient_term *part = state->terms; part < state->terms + state->term_count;
         part++) {
        const double *left = part->left, *right = part->right;
        for (size_t k = 0; k < n; k++)
            if (k != r && k != s)
                add(&total, part->scale * (left[r * n + k] - left[s * n + k]) *
                                (right[to * n + placement[k]] - right[from * n + placement[k]]));
    }
    add(&total, (a[r * n + r] - a[s * n + s]) * (b[to * n + to] - b[from * n + from]));
    add(&total, (a[r * n + s] - a[s * n + r]) * (b[to * n + from] - b[from * n + to]));
    if (linear) {
        add(&total, linear[r * n + to] - linear[r * n + from]);
        add(&total, linear[s * n + from] - linear[s * n + to]);
    }
    return total.sum < -0x1p-51 * (double)(n + 4) * total.magnitude;
}

static bool try_swap(descent *state, size_t r, size_t s) {
    state->tried++;
    if (bjx_stop_after(state->stop, 2 * (int64_t)state->model->n) || r == s ||
        !swap_gains(state, r, s))
        return false;
    int32_t from = state->placement[r];
    state->placement[r] = state->placement[s];
    state->placement[s] = from;
    return true;
}

static bool make_first_gain(descent *state) {
    for (size_t r = 0; r < state->model->real_count && !state->stop->stopped; r++)
        for (size_t s = r; s < state->model->n; s++)
            if (try_swap(state, r, s))
                return true;
    return false;
}

/* By diagonals, so that every facility has had some tries when time runs out. */
static bool make_every_gain(descent *state) {
    bool has_gained = false;
    for (size_t apart = 1, n = state->model->n; 2 * apart <= n && !state->stop->stopped; apart++)
        for (size_t r = 0; r < n; r++)
            has_gained |= try_swap(state, r, (r + apart) % n);
    return has_gained;
}

bjx_error bjx_two_opt(const bjx_qap_model *model, bool restarts, const bjx_qap_run *run,
                      int32_t *placement, int64_t *tried) {
    bjx_mark mark = run->workspace->top;
    descent state = {model, .placement = placement, .stop = run->stop};
    state.term_count = bjx_gradient_terms(model, run, state.terms);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    while (restarts ? make_first_gain(&state) : make_every_gain(&state)) {
    }
    *tried += state.tried;
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}
