/* The Hungarian method's steps, as text for a person. */
#include "linear/hungarian.h"

static bool is_traced(const bjx_hungarian *h) {
    return h->solver->trace && h->solver->trace->source == h->source;
}

static void put_set(const bjx_trace *trace, const char *name, const bool *members, int32_t count) {
    bjx_trace_text(trace, "%s = {", name);
    for (int32_t k = 0, found = 0; k < count; k++)
        if (members[k])
            bjx_trace_text(trace, found++ ? " %d" : "%d", k);
    bjx_trace_text(trace, "}");
}

static void put_duals(const bjx_trace *trace, const char *name, const double *duals,
                      int32_t count) {
    bjx_trace_text(trace, "  %s = (", name);
    for (int32_t k = 0; k < count; k++)
        bjx_trace_text(trace, k ? " %.10g" : "%.10g", duals[k] + 0);
    bjx_trace_text(trace, ")\n");
}

static void put_state(const bjx_hungarian *h) {
    const bjx_trace *trace = h->solver->trace;
    put_duals(trace, "u", h->u, h->n);
    put_duals(trace, "v", h->v, h->m);
    for (int32_t i = 0; i < h->n; i++) {
        for (int32_t j = 0; j < h->m + (h->source->skip != NULL); j++) {
            bool is_assigned = h->phi[i] == (j < h->m ? j : BJX_SKIPPED);
            bjx_trace_text(trace, " %7.4g%s", bjx_reduced_row(h, i)[j] + 0,
                           is_assigned ? "*" : " ");
        }
        bjx_trace_text(trace, "\n");
    }
    bjx_trace_text(trace, "  matching:");
    for (int32_t i = 0; i < h->n; i++)
        if (h->phi[i] >= 0)
            bjx_trace_text(trace, " %d->%d", i, h->phi[i]);
    bjx_trace_text(trace, "\n\n");
}

void bjx_trace_reduction(const bjx_hungarian *h) {
    if (!is_traced(h))
        return;
    const bjx_trace *trace = h->solver->trace;
    bjx_trace_text(trace, "Each step shows the duals and the reduced costs; * marks a pair.\n");
    if (h->source->negated)
        bjx_trace_text(trace, "The values are negated, and their sum is minimised.\n");
    if (h->source->transposed)
        bjx_trace_text(trace, "Rows and columns are exchanged.\n");
    if (h->source->skip)
        bjx_trace_text(trace, "The last column leaves a row unmatched, at the cost limit.\n");
    bjx_trace_text(trace, "\nReduce, and assign zeros.\n");
    put_state(h);
}

void bjx_trace_dual_update(const bjx_hungarian *h, int32_t k, double delta) {
    if (!is_traced(h))
        return;
    const bjx_trace *trace = h->solver->trace;
    bjx_trace_text(trace, "Alternate(%d) fails with ", k);
    put_set(trace, "SU", h->in_su, h->n);
    put_set(trace, " and LV", h->in_lv, h->m);
    bjx_trace_text(trace, ". Update the duals by delta = %.10g.\n", delta);
    put_state(h);
}

void bjx_trace_augmentation(const bjx_hungarian *h, int32_t k, int32_t sink) {
    if (!is_traced(h))
        return;
    bjx_trace_text(h->solver->trace, "Alternate(%d) reaches column %d. Augment.\n", k, sink);
    put_state(h);
}
