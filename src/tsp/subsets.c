#include "tsp/subsets.h"

#include "base/scalar.h"

enum {
    MOST = BJX_TSP_EXACT_CITIES,
    UNREACHED = MOST + 1
};

/* Keeps any sum of MOST floats finite. */
static const double SHRINK = 1.0 / 32;

/* Two doubles hold a sum of 64-bit integers exactly, and one of floats to twice their digits. */
typedef struct cost {
    bjx_sum length;
    int32_t forbidden; /* edges taken, or UNREACHED */
    int32_t previous;  /* city */
} cost;

/* Cities are turned round so that the start is the last, and is in no subset. */
typedef struct programme {
    int start;
    cost edges[MOST][MOST];
    uint32_t must_precede[MOST], must_follow[MOST], must_adjoin[MOST]; /* sets of cities */
    cost *paths; /* by subset and its last city: the best path from the start through it */
} programme;

static cost cost_of_edge(const bjx_cities *cities, int32_t from, int32_t to) {
    double distance = bjx_distance(cities, from, to);
    if (distance == INFINITY)
        return (cost){.forbidden = 1};
    if (!cities->is_integer)
        return (cost){.length = {cities->largest > 1 ? SHRINK * distance : distance, 0}};
    bjx_int128 rest = bjx_whole_distance(cities, from, to) - (bjx_int128)distance;
    return (cost){.length = {distance, (double)rest}};
}

static int turned(const bjx_tsp_problem *problem, int count, int64_t city) {
    return (int)((city - problem->start + count - 1) % count);
}

static void pose(programme *self, const bjx_cities *cities, const bjx_tsp_problem *problem) {
    int count = cities->count;
    for (int32_t from = 0; from < count; from++)
        for (int32_t to = 0; to < count; to++)
            if (from != to)
                self->edges[turned(problem, count, from)][turned(problem, count, to)] =
                    cost_of_edge(cities, from, to);
    for (size_t k = 0; k < problem->fixed_count; k++) {
        int from = turned(problem, count, problem->fixed_edges[2 * k]);
        int to = turned(problem, count, problem->fixed_edges[2 * k + 1]);
        (cities->is_directed ? self->must_follow : self->must_adjoin)[from] |= 1U << to;
        (cities->is_directed ? self->must_precede : self->must_adjoin)[to] |= 1U << from;
    }
    if (problem->is_path) {
        int end = turned(problem, count, problem->end);
        self->edges[end][self->start] = (cost){0};
        self->must_follow[end] |= 1U << self->start;
    }
}

/* Whether `to` may come straight after `from`, once the others of `visited` are behind. */
static bool may_follow(const programme *self, uint32_t visited, int from, int to) {
    uint32_t start = 1U << self->start;
    bool is_last = (visited | 1U << to) == start - 1;
    uint32_t behind = self->must_adjoin[to] & (visited | (is_last ? 0 : start));
    return !((behind | self->must_precede[to]) & ~(1U << from)) &&
           !(self->must_follow[from] & ~(1U << to));
}

static void relax(cost *best, cost path, int from, const cost *edge) {
    path.forbidden += edge->forbidden;
    if (path.forbidden > best->forbidden)
        return;
    bjx_add(&path.length, edge->length.rounded);
    path.length.lost += edge->length.lost;
    path.previous = from;
    if (path.forbidden < best->forbidden ||
        path.length.rounded - best->length.rounded < best->length.lost - path.length.lost)
        *best = path;
}

static cost *path_of(const programme *self, uint32_t subset, int last) {
    return &self->paths[(size_t)subset * self->start + last];
}

static cost best_path(const programme *self, uint32_t visited, int to) {
    cost best = {.forbidden = UNREACHED};
    if (!visited && may_follow(self, 0, self->start, to))
        relax(&best, (cost){0}, self->start, &self->edges[self->start][to]);
    for (uint32_t rest = visited; rest; rest &= rest - 1) {
        int from = __builtin_ctz(rest);
        bool is_allowed = to == self->start ? !(self->must_follow[from] & ~(1U << to)) &&
                                                  !(self->must_precede[to] & ~(1U << from))
                                            : may_follow(self, visited, from, to);
        if (is_allowed)
            relax(&best, *path_of(self, visited, from), from, &self->edges[from][to]);
    }
    return best;
}

bool bjx_solve_by_subsets(const bjx_cities *cities, const bjx_tsp_problem *problem, int64_t *tour,
                          bjx_workspace *workspace, bjx_stop *stop) {
    int count = cities->count;
    uint32_t all = (1U << (count - 1)) - 1;
    programme self = {.start = count - 1,
                      .paths = BJX_TAKE(workspace, (size_t)(all + 1) * (count - 1), cost)};
    if (workspace->failed)
        return false;
    pose(&self, cities, problem);
    for (uint32_t subset = 1; subset <= all; subset++) {
        if (bjx_stop_after(stop, (int64_t)count * count))
            return false;
        for (uint32_t rest = subset; rest; rest &= rest - 1) {
            int last = __builtin_ctz(rest);
            *path_of(&self, subset, last) = best_path(&self, subset & ~(1U << last), last);
        }
    }
    tour[0] = problem->start;
    int city = best_path(&self, all, self.start).previous;
    for (int place = count - 1; place > 0; place--) {
        tour[place] = (city + problem->start + 1) % count;
        int previous = path_of(&self, all, city)->previous;
        all &= ~(1U << city);
        city = previous;
    }
    return true;
}
