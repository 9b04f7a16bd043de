#include "qap/two_opt.h"

#include <math.h>

/* A sum of products, and enough to tell a gain from its rounding. */
typedef struct change {
    double sum, magnitude;
} change;

static void add(change *to, double term) {
    to->sum += term;
    to->magnitude += fabs(term);
}

static bool swap_gains(const bjx_qap_model *model, const int32_t *placement, size_t r, size_t s) {
    size_t n = model->n, from = (size_t)placement[r], to = (size_t)placement[s];
    const double *a = model->flow, *b = model->distance, *linear = model->linear;
    change total = {0};
    for (size_t k = 0; k < n; k++) {
        size_t l = (size_t)placement[k];
        if (k == r || k == s)
            continue;
        add(&total, (a[r * n + k] - a[s * n + k]) * (b[to * n + l] - b[from * n + l]));
        add(&total, (a[k * n + r] - a[k * n + s]) * (b[l * n + to] - b[l * n + from]));
    }
    add(&total, (a[r * n + r] - a[s * n + s]) * (b[to * n + to] - b[from * n + from]));
    add(&total, (a[r * n + s] - a[s * n + r]) * (b[to * n + from] - b[from * n + to]));
    if (linear) {
        add(&total, linear[r * n + to] - linear[r * n + from]);
        add(&total, linear[s * n + from] - linear[s * n + to]);
    }
    return total.sum < -0x1p-51 * (double)(n + 4) * total.magnitude;
}

static bool make_first_gain(const bjx_qap_model *model, bjx_stop *stop, int32_t *placement,
                            int64_t *tried) {
    for (size_t r = 0; r < model->real_count; r++)
        for (size_t s = r; s < model->n && !bjx_stop_after(stop, 4 * (int64_t)model->n); s++) {
            ++*tried;
            if (s > r && swap_gains(model, placement, r, s)) {
                int32_t from = placement[r];
                placement[r] = placement[s];
                placement[s] = from;
                return true;
            }
        }
    return false;
}

int64_t bjx_two_opt(const bjx_qap_model *model, bjx_stop *stop, int32_t *placement) {
    int64_t tried = 0;
    while (make_first_gain(model, stop, placement, &tried)) {
    }
    return tried;
}
