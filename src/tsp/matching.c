/* One alternating tree is grown at a time, from an unmatched vertex, until it reaches another.
 *
 * A blossom is a vertex, or an odd ring of blossoms. A vertex's price includes the duals of the
 * rings around it, so the slack of an edge between two outermost blossoms is its weight less the
 * prices of its ends. Weights are doubled, which keeps every step of the prices whole. */
#include "tsp/matching.h"

/* In nanoseconds. */
enum {
    WORK_PER_VERTEX = 10
};

/* How a step of the prices changes those within an outermost blossom. */
typedef enum label {
    INNER = -1,
    UNREACHED = 0,
    OUTER = 1,
} label;

typedef struct arc {
    int32_t from, to; /* vertices */
} arc;

typedef struct blossom {
    int32_t parent;         /* the ring that holds it, or -1 */
    int32_t next, previous; /* in that ring */
    arc onward;             /* to `next` */
    int32_t first;          /* of its own ring, the one that holds the base; -1 if it has none */
    int32_t base;           /* the vertex that is not matched within it */
    int64_t dual;           /* of a ring */
    label label;
    arc entry; /* from its parent in the tree; `from` is -1 at the root */
    int64_t stamp;
} blossom;

typedef struct vertex {
    int64_t price;
    int64_t slack;   /* to `nearest`; a lower bound if that has joined its blossom since */
    int32_t nearest; /* of the outer vertices in other blossoms, or -1 */
    int32_t top;     /* its outermost blossom */
} vertex;

typedef struct matcher {
    const bjx_instance *instance;
    const int32_t *nodes;
    int32_t count;
    int32_t *mates;
    vertex *vertices;
    blossom *blossoms; /* the vertices, then room for as many rings */
    int32_t unused;    /* a ring that is not in use, and through `next` the others */
    int64_t stamp;
    bjx_stop *stop;
} matcher;

static arc reversed(arc edge) {
    return (arc){edge.to, edge.from};
}

static int64_t slack_of(const matcher *self, int32_t a, int32_t b) {
    return 2 * bjx_weight(self->instance, self->nodes[a], self->nodes[b]) -
           self->vertices[a].price - self->vertices[b].price;
}

static blossom *top_of(const matcher *self, int32_t member) {
    return &self->blossoms[self->vertices[member].top];
}

static void offer(matcher *self, int32_t outer, int32_t other) {
    vertex *target = &self->vertices[other];
    if (target->top == self->vertices[outer].top)
        return;
    int64_t slack = slack_of(self, outer, other);
    if (target->nearest < 0 || slack < target->slack) {
        target->slack = slack;
        target->nearest = outer;
    }
}

/* Moves the vertices of blossom `index` to `top`, and offers them if they have become outer. */
static void claim(matcher *self, int32_t index, int32_t top, bool are_new_outers) {
    if (index >= self->count) {
        int32_t child = self->blossoms[index].first;
        do
            claim(self, child, top, are_new_outers);
        while ((child = self->blossoms[child].next) != self->blossoms[index].first);
        return;
    }
    self->vertices[index].top = top;
    if (are_new_outers && !bjx_stop_after(self->stop, WORK_PER_VERTEX * (int64_t)self->count))
        for (int32_t other = 0; other < self->count; other++)
            offer(self, index, other);
}

static void enter(matcher *self, int32_t index, label new_label, arc entry) {
    self->blossoms[index].label = new_label;
    self->blossoms[index].entry = entry;
    if (new_label == OUTER)
        claim(self, index, index, true);
}

/* The blossom above one in the tree, or -1. */
static int32_t above(const matcher *self, int32_t index) {
    int32_t from = self->blossoms[index].entry.from;
    return from < 0 ? -1 : self->vertices[from].top;
}

static int32_t meeting_point(matcher *self, int32_t a, int32_t b) {
    self->stamp++;
    for (; a >= 0; a = above(self, a))
        self->blossoms[a].stamp = self->stamp;
    while (self->blossoms[b].stamp != self->stamp)
        b = above(self, b);
    return b;
}

static void chain(matcher *self, int32_t from, int32_t to, arc onward) {
    self->blossoms[from].next = to;
    self->blossoms[from].onward = onward;
    self->blossoms[to].previous = from;
}

/* A tight edge between two outer blossoms closes an odd ring. */
static void shrink(matcher *self, arc edge) {
    blossom *blossoms = self->blossoms;
    int32_t a = self->vertices[edge.from].top;
    int32_t b = self->vertices[edge.to].top;
    int32_t first = meeting_point(self, a, b);
    chain(self, a, b, edge);
    for (; a != first; a = above(self, a))
        chain(self, above(self, a), a, blossoms[a].entry);
    for (; b != first; b = above(self, b))
        chain(self, b, above(self, b), reversed(blossoms[b].entry));
    int32_t ring = self->unused;
    self->unused = blossoms[ring].next;
    blossoms[ring] = (blossom){.parent = -1,
                               .first = first,
                               .base = blossoms[first].base,
                               .label = OUTER,
                               .entry = blossoms[first].entry};
    claim(self, ring, ring, false);
    for (int32_t child = first; blossoms[child].parent < 0; child = blossoms[child].next) {
        blossoms[child].parent = ring;
        if (blossoms[child].label == INNER)
            claim(self, child, ring, true);
    }
}

static int32_t child_holding(const matcher *self, int32_t ring, int32_t member) {
    while (self->blossoms[member].parent != ring)
        member = self->blossoms[member].parent;
    return member;
}

/* Whether the way round a ring from a child to the first is of even length going forwards. */
static bool goes_forwards(const matcher *self, int32_t ring, int32_t child) {
    bool is_odd = false;
    for (int32_t at = self->blossoms[ring].first; at != child; at = self->blossoms[at].next)
        is_odd = !is_odd;
    return is_odd;
}

/* Moves `child` one place round its ring, and returns the edge that it crossed. */
static arc advance(const matcher *self, int32_t *child, bool forwards) {
    const blossom *from = &self->blossoms[*child];
    *child = forwards ? from->next : from->previous;
    return forwards ? from->onward : reversed(self->blossoms[*child].onward);
}

/* An inner ring whose dual is spent gives way to its children, those on its even side in the tree.
 */
static void expand(matcher *self, int32_t ring) {
    blossom *blossoms = self->blossoms;
    int32_t first = blossoms[ring].first;
    int32_t child = child_holding(self, ring, blossoms[ring].entry.to);
    bool forwards = goes_forwards(self, ring, child);
    for (int32_t at = first; blossoms[at].parent >= 0; at = blossoms[at].next) {
        blossoms[at].parent = -1;
        blossoms[at].label = UNREACHED;
        claim(self, at, at, false);
    }
    enter(self, child, INNER, blossoms[ring].entry);
    for (label next = OUTER; child != first; next = -next) {
        arc edge = advance(self, &child, forwards);
        enter(self, child, next, edge);
    }
    blossoms[ring] = (blossom){.parent = -1, .first = -1, .next = self->unused};
    self->unused = ring;
}

/* Rematches the inside of a blossom so that `base` is the vertex left over. */
static void rebase(matcher *self, int32_t index, int32_t base) {
    blossom *ring = &self->blossoms[index];
    if (ring->base == base)
        return;
    int32_t new_first = child_holding(self, index, base);
    bool forwards = goes_forwards(self, index, new_first);
    rebase(self, new_first, base);
    for (int32_t child = new_first; child != ring->first;) {
        advance(self, &child, forwards);
        int32_t before = child;
        arc edge = advance(self, &child, forwards);
        rebase(self, before, edge.from);
        rebase(self, child, edge.to);
        self->mates[edge.from] = edge.to;
        self->mates[edge.to] = edge.from;
    }
    ring->first = new_first;
    ring->base = base;
}

/* Matches `edge`, which leads from the tree to an unmatched vertex, and flips the path above. */
static void augment(matcher *self, arc edge) {
    for (;;) {
        int32_t outer = self->vertices[edge.from].top;
        rebase(self, outer, edge.from);
        rebase(self, self->vertices[edge.to].top, edge.to);
        self->mates[edge.from] = edge.to;
        self->mates[edge.to] = edge.from;
        int32_t inner = above(self, outer);
        if (inner < 0)
            return;
        edge = self->blossoms[inner].entry;
    }
}

/* The vertex whose edge next becomes tight, or the ring whose dual is next spent. */
static int32_t next_event(const matcher *self, int64_t *step) {
    int32_t event = -1;
    *step = INT64_MAX;
    for (int32_t k = 0; k < self->count; k++) {
        const vertex *at = &self->vertices[k];
        const blossom *top = &self->blossoms[at->top];
        bool is_inner = top->label == INNER;
        if (is_inner ? at->top == k : at->nearest < 0)
            continue;
        int64_t room = is_inner ? top->dual : top->label == OUTER ? at->slack / 2 : at->slack;
        /* Among ties an unmatched vertex comes first, as it ends the search. */
        if (room < *step || (room == *step && top->label == UNREACHED && self->mates[k] < 0)) {
            *step = room;
            event = is_inner ? at->top : k;
        }
    }
    return event;
}

static void move_prices(matcher *self, int64_t step) {
    for (int32_t k = 0; k < self->count && step > 0; k++) {
        vertex *at = &self->vertices[k];
        blossom *top = &self->blossoms[at->top];
        at->price += top->label * step;
        at->slack -= at->nearest < 0 ? 0 : (1 + top->label) * step;
        top->dual += top->base == k ? top->label * step : 0;
    }
}

static void find_nearest(matcher *self, int32_t member) {
    self->vertices[member].nearest = -1;
    for (int32_t k = 0; k < self->count; k++)
        if (top_of(self, k)->label == OUTER)
            offer(self, k, member);
}

static void grow_tree(matcher *self, int32_t root) {
    for (int32_t k = 0; k < self->count; k++) {
        self->vertices[k].nearest = -1;
        top_of(self, k)->label = UNREACHED;
    }
    enter(self, self->vertices[root].top, OUTER, (arc){-1, root});
    while (!bjx_stop_after(self->stop, WORK_PER_VERTEX * (int64_t)self->count)) {
        int64_t step = 0;
        int32_t event = next_event(self, &step);
        move_prices(self, step);
        if (event >= self->count) {
            expand(self, event);
            continue;
        }
        arc edge = {self->vertices[event].nearest, event};
        const blossom *reached = top_of(self, event);
        int32_t mate = self->mates[reached->base];
        if (reached == top_of(self, edge.from)) {
            find_nearest(self, event);
        } else if (reached->label == OUTER) {
            shrink(self, edge);
        } else if (mate >= 0) {
            enter(self, self->vertices[event].top, INNER, edge);
            enter(self, self->vertices[mate].top, OUTER, (arc){reached->base, mate});
        } else {
            augment(self, edge);
            return;
        }
    }
}

/* Prices each vertex at half its lightest edge. */
static void set_first_prices(matcher *self) {
    for (int32_t a = 0; a < self->count; a++) {
        int64_t lightest = INT64_MAX;
        if (bjx_stop_after(self->stop, WORK_PER_VERTEX * (int64_t)self->count))
            return;
        for (int32_t b = 0; b < self->count; b++) {
            int64_t weight =
                a == b ? INT64_MAX : bjx_weight(self->instance, self->nodes[a], self->nodes[b]);
            lightest = weight < lightest ? weight : lightest;
        }
        self->vertices[a].price = lightest;
    }
}

void bjx_match_perfectly(const bjx_instance *instance, const int32_t *nodes, int32_t count,
                         int32_t *mates, bjx_workspace *workspace, bjx_stop *stop) {
    matcher self = {.instance = instance,
                    .nodes = nodes,
                    .count = count,
                    .mates = mates,
                    .vertices = BJX_TAKE(workspace, count, vertex),
                    .blossoms = BJX_TAKE(workspace, 2 * (size_t)count, blossom),
                    .unused = count,
                    .stop = stop};
    if (workspace->failed)
        return;
    for (int32_t k = 0; k < count; k++) {
        mates[k] = -1;
        self.vertices[k] = (vertex){.top = k};
        self.blossoms[k] = (blossom){.parent = -1, .first = -1, .base = k};
        self.blossoms[count + k] = (blossom){.parent = -1, .first = -1, .next = count + k + 1};
    }
    set_first_prices(&self);
    for (int32_t root = 0; root < count && !stop->stopped; root++)
        if (mates[root] < 0)
            grow_tree(&self, root);
    for (int32_t k = 0, waiting = -1; k < count; k++) {
        if (mates[k] >= 0)
            continue;
        if (waiting >= 0)
            mates[mates[k] = waiting] = k;
        waiting = waiting < 0 ? k : -1;
    }
}
