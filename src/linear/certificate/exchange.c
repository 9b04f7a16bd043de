/* An improving exchange is a negative cycle in this graph, whose nodes are the slots, a source
 * that stands for the unmatched lines, and a sink.
 *
 *     matched slot -> other slot     its line moves there    new cost - old cost
 *     matched slot -> source         its line is left out    -old cost
 *     source -> slot                 an unmatched line joins new cost
 *     unmatched slot -> sink         the slot is taken       0
 *     sink -> matched slot           the slot is given up    0
 *     sink -> source, and back       one pair more, or fewer -limit, +limit
 *
 * Bellman-Ford lowers exact labels, which start at the hints, until no edge is violated or the
 * edges that last lowered each label close a cycle. Every edge carries a small slack, so that
 * rounding in the costs and hints raises no alarm. */
#include "linear/certificate/exchange.h"

#include "base/status.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    /* The work of one exact relaxation, where passing over a cost is 1. */
    RELAXATION_WORK = 32,
    /* Work per node between sweeps of the tree: fewer waste scans on stale labels. */
    WORK_PER_SWEEP = 64
};

/* Duals grow with the length of paths; hints past this multiple of the costs are nonsense. */
static const double LARGEST_HINT = 0x1p32;

typedef struct edge {
    size_t from, to;
    size_t line, entry; /* of the pair that it makes, or BJX_ABSENT */
} edge;

typedef struct search {
    bjx_checked_costs *costs;
    const bjx_checked_pairs *pairs;
    bjx_sum_format format;
    size_t nodes, source, sink;
    double slack;
    uint64_t *labels;
    double *ceilings; /* no less than the labels */
    edge *parents;    /* `from` is BJX_ABSENT at a root */
    size_t *queue, queue_start, queue_size;
    bool *queued;
    size_t *visitor, *path; /* for sweeps */
    size_t work;            /* since the last sweep */
} search;

static uint64_t *label_of(const search *s, size_t node) {
    return s->labels + node * s->format.limbs;
}

static bool is_matched(const search *s, size_t node) {
    return node < s->source && s->pairs->line_of_slot[node] != BJX_ABSENT;
}

static bjx_term chosen_cost(const search *s, size_t slot) {
    return bjx_cost_term(s->costs, s->pairs->entry_of_slot[slot]);
}

/* A double that is no less than `sum` for direction 1, and no more for -1. */
static double bound(const search *s, const uint64_t *sum, double direction) {
    double value = direction * bjx_sum_to_double(s->format, sum);
    return direction * (value == -INFINITY ? -DBL_MAX : value + fabs(value) * 0x1p-50);
}

static void enqueue(search *s, size_t node) {
    s->ceilings[node] = bound(s, label_of(s, node), 1);
    if (!s->queued[node])
        s->queue[(s->queue_start + s->queue_size++) % s->nodes] = node;
    s->queued[node] = true;
}

static size_t dequeue(search *s) {
    size_t node = s->queue[s->queue_start];
    s->queue_start = (s->queue_start + 1) % s->nodes;
    s->queue_size--;
    s->queued[node] = false;
    return node;
}

/* The weight of an edge is the sum of these two terms. */
static bjx_term leaving_term(const search *s, size_t from) {
    return is_matched(s, from) ? bjx_term_negated(chosen_cost(s, from)) : (bjx_term){0};
}

static bjx_term entering_term(const search *s, edge e) {
    if (e.entry != BJX_ABSENT)
        return bjx_cost_term(s->costs, e.entry);
    if (e.from < s->source || e.to < s->source)
        return (bjx_term){0};
    return bjx_term_of(e.to == s->sink ? s->costs->limit : -s->costs->limit);
}

/* What all the edges out of a node share: its label, the leaving term and the slack. */
static void depart(const search *s, size_t from, uint64_t *departure) {
    memcpy(departure, label_of(s, from), s->format.limbs * sizeof *departure);
    bjx_sum_add(s->format, departure, leaving_term(s, from));
    bjx_sum_add(s->format, departure, bjx_term_of(s->slack));
}

static void relax(search *s, const uint64_t *departure, edge e) {
    uint64_t arrival[BJX_SUM_MAX_LIMBS];
    memcpy(arrival, departure, s->format.limbs * sizeof *arrival);
    bjx_sum_add(s->format, arrival, entering_term(s, e));
    s->work += RELAXATION_WORK;
    if (!bjx_sum_less(s->format, arrival, label_of(s, e.to)))
        return;
    memcpy(label_of(s, e.to), arrival, s->format.limbs * sizeof *arrival);
    s->parents[e.to] = e;
    enqueue(s, e.to);
}

static void relax_plain(search *s, const uint64_t *departure, size_t from, size_t to) {
    relax(s, departure, (edge){from, to, BJX_ABSENT, BJX_ABSENT});
}

/* Doubles, rounded the safe way, dismiss nearly every edge without exact arithmetic. */
static void relax_line(search *s, const uint64_t *departure, size_t from, size_t line) {
    const bjx_matrix matrix = *s->costs->matrix;
    const double *ceilings = s->ceilings;
    /* A label falls by a whole unit or not at all, so half a unit dismisses the ties. */
    double lowest = bound(s, departure, -1) + ldexp(0.5, s->format.unit);
    if (bjx_dtype_is_integer(matrix.dtype) && s->costs->largest >= 0x1p53)
        lowest -= 0x1p12; /* more than the rounding of a 64-bit cost */
    bjx_cost_line read = bjx_read_cost_line(s->costs, line);
    for (size_t k = 0; k < read.count; k++) {
        size_t slot = bjx_slot_at(&matrix, read, k);
        if (__builtin_expect(lowest + read.values[k] <= ceilings[slot], false) &&
            read.values[k] < INFINITY && slot != from)
            relax(s, departure, (edge){from, slot, line, read.first_entry + k});
    }
    s->work += read.count;
    (void)bjx_stop_after(&s->costs->stop, (int64_t)read.count + RELAXATION_WORK);
}

static void scan(search *s, size_t node) {
    uint64_t departure[BJX_SUM_MAX_LIMBS];
    depart(s, node, departure);
    if (node == s->source) {
        for (size_t line = 0; line < s->costs->lines && !s->costs->stop.stopped; line++)
            if (s->pairs->slot_of_line[line] == BJX_ABSENT)
                relax_line(s, departure, node, line);
    } else if (node == s->sink) {
        for (size_t slot = 0; slot < s->source; slot++)
            if (is_matched(s, slot))
                relax_plain(s, departure, node, slot);
    } else if (is_matched(s, node)) {
        relax_line(s, departure, node, s->pairs->line_of_slot[node]);
        relax_plain(s, departure, node, s->source);
    } else {
        relax_plain(s, departure, node, s->sink);
    }
    if (node >= s->source && s->costs->has_limit)
        relax_plain(s, departure, node, node == s->sink ? s->source : s->sink);
}

/* Carries lowered labels down the tree of parents, which spares a pass over the costs for each
 * level. Returns a node on a cycle of parents, or BJX_ABSENT. */
static size_t sweep(search *s) {
    for (size_t node = 0; node < s->nodes; node++)
        s->visitor[node] = BJX_ABSENT;
    for (size_t start = 0; start < s->nodes; start++) {
        size_t depth = 0;
        size_t node = start;
        for (; s->visitor[node] == BJX_ABSENT && s->parents[node].from != BJX_ABSENT;
             node = s->parents[node].from) {
            s->visitor[node] = start;
            s->path[depth++] = node;
        }
        if (s->visitor[node] == start)
            return node;
        while (depth > 0) {
            edge e = s->parents[s->path[--depth]];
            /* A parent that is not queued has already passed its label on. */
            if (!s->queued[e.from])
                continue;
            uint64_t departure[BJX_SUM_MAX_LIMBS];
            depart(s, e.from, departure);
            relax(s, departure, e);
        }
    }
    s->work = 0;
    return BJX_ABSENT;
}

static void add_hint(const search *s, uint64_t *label, double hint) {
    if (fabs(hint) / LARGEST_HINT <= s->costs->largest)
        bjx_sum_add(s->format, label, bjx_term_of(s->costs->sign * hint));
}

static void label_slot(const search *s, size_t slot) {
    uint64_t *label = label_of(s, slot);
    if (s->pairs->slot_duals) {
        add_hint(s, label, s->pairs->slot_duals[slot]);
    } else if (s->pairs->line_duals && is_matched(s, slot)) {
        add_hint(s, label, -s->pairs->line_duals[s->pairs->line_of_slot[slot]]);
        bjx_sum_add(s->format, label, chosen_cost(s, slot));
        bjx_sum_add(s->format, label, bjx_term_of(-s->costs->limit));
    }
}

/* Gives the source and sink labels that agree with optimal duals. */
static void label_ends(const search *s) {
    if (s->costs->has_limit) {
        bjx_sum_add(s->format, label_of(s, s->source), bjx_term_of(-s->costs->limit));
        return;
    }
    uint64_t *sink = label_of(s, s->sink);
    for (size_t slot = 0; slot < s->source; slot++)
        if (is_matched(s, slot) && bjx_sum_less(s->format, sink, label_of(s, slot)))
            memcpy(sink, label_of(s, slot), s->format.limbs * sizeof *sink);
}

/* Returns a node on a cycle that is negative in spite of the slack, or BJX_ABSENT. */
static size_t find_negative_cycle(search *s) {
    memset(s->labels, 0, s->nodes * s->format.limbs * sizeof *s->labels);
    for (size_t slot = 0; slot < s->source; slot++)
        label_slot(s, slot);
    label_ends(s);
    for (size_t node = 0; node < s->nodes; node++) {
        s->parents[node].from = BJX_ABSENT;
        enqueue(s, node);
    }
    size_t on_cycle = BJX_ABSENT;
    while (s->queue_size > 0 && on_cycle == BJX_ABSENT && !s->costs->stop.stopped) {
        scan(s, dequeue(s));
        if (s->work > WORK_PER_SWEEP * s->nodes)
            on_cycle = sweep(s);
    }
    return on_cycle;
}

static void count_pairs(const search *s, edge e, bjx_exchange *exchange) {
    if (is_matched(s, e.from)) {
        exchange->broken++;
        if (exchange->made == 0) {
            exchange->line = s->pairs->line_of_slot[e.from];
            exchange->slot = e.from;
        }
    }
    if (e.entry != BJX_ABSENT) {
        exchange->made++;
        exchange->line = e.line;
        exchange->slot = e.to;
    }
}

static bjx_exchange weigh_cycle(const search *s, size_t on_cycle, bjx_tolerance tolerance) {
    bjx_exchange exchange = {0};
    uint64_t change[BJX_SUM_MAX_LIMBS] = {0};
    uint64_t stand_ins[BJX_SUM_MAX_LIMBS] = {0};
    size_t node = on_cycle;
    do {
        edge e = s->parents[node];
        const bjx_term terms[] = {leaving_term(s, e.from), entering_term(s, e)};
        for (size_t k = 0; k < 2; k++) {
            bjx_sum_add(s->format, change, terms[k]);
            if (ldexp((double)terms[k].magnitude, terms[k].exponent) >= tolerance.stand_in)
                bjx_sum_add(s->format, stand_ins, terms[k]);
        }
        count_pairs(s, e, &exchange);
        node = e.from;
    } while (node != on_cycle);
    exchange.gain = -bjx_sum_to_double(s->format, change);
    bool cancel = bjx_sum_to_double(s->format, stand_ins) == 0;
    exchange.found = exchange.gain > (cancel ? tolerance.beside_stand_ins : tolerance.overall);
    return exchange;
}

bjx_error bjx_find_exchange(bjx_checked_costs *costs, const bjx_checked_pairs *pairs,
                            bjx_tolerance tolerance, bjx_workspace *workspace,
                            bjx_exchange *exchange, bjx_fault *fault) {
    size_t nodes = costs->slots + 2;
    search s = {.costs = costs,
                .pairs = pairs,
                .format = costs->format,
                .nodes = nodes,
                .source = nodes - 2,
                .sink = nodes - 1,
                /* No cycle is longer, so the slack hides no gain above the tolerance. */
                .slack = tolerance.beside_stand_ins / (double)(pairs->count + 3)};
    s.labels = BJX_TAKE(workspace, nodes * s.format.limbs, uint64_t);
    s.ceilings = BJX_TAKE(workspace, nodes, double);
    s.parents = BJX_TAKE(workspace, nodes, edge);
    s.queue = BJX_TAKE(workspace, nodes, size_t);
    s.queued = BJX_TAKE(workspace, nodes, bool);
    s.visitor = BJX_TAKE(workspace, nodes, size_t);
    s.path = BJX_TAKE(workspace, nodes, size_t);
    if (workspace->failed)
        return bjx_out_of_memory(fault);
    memset(s.queued, 0, nodes * sizeof *s.queued);

    *exchange = (bjx_exchange){0};
    while (!exchange->found) {
        size_t on_cycle = find_negative_cycle(&s);
        if (on_cycle == BJX_ABSENT)
            break;
        *exchange = weigh_cycle(&s, on_cycle, tolerance);
        /* If its gain is too small to count, more slack hides the cycle from the next search. */
        s.slack =
            fmax(fmax(2 * s.slack, DBL_TRUE_MIN), exchange->gain / (double)(exchange->broken + 1));
    }
    return BJX_OK;
}
