/* Each edge has a toll, which falls as its chance rises. A path is judged by the tolls that it has
 * paid, and by a bound on those to come: half of the two cheapest that each unvisited city has
 * left. So it pays at once for passing by a city that needed it. Of two paths through the same
 * cities to the same end, only the shorter goes on. */
#include "tsp/beam.h"

#include "base/random.h"

/* No edge is surer than this either way, so that the beam can overrule the network. */
static const float LEAST_DOUBT = 0.02F;

/* The cheapest edges of a city that are tried. Each step takes time in the square of this. */
enum {
    MOST_ROADS = 32
};

typedef struct road {
    double distance;
    float toll;
    int32_t to;
} road;

/* A path one city longer than one of the beam. */
typedef struct path {
    double length;
    uint64_t key; /* a hash of its cities */
    float score;
    float ends; /* the part of the score that bounds the tolls at its two ends */
    int32_t parent, city;
} path;

typedef struct step {
    int32_t parent, city;
} step;

/* Half tolls, which an unvisited city has left once a path has moved on. */
typedef struct outlook {
    float before, after; /* its two cheapest, with and without the path's end */
    float onward;        /* its cheapest to another unvisited city */
} outlook;

typedef struct beam {
    const bjx_beam_job *job;
    size_t words; /* in a set of cities */
    uint64_t *city_keys;
    road *roads;   /* a row for each city, cheapest first */
    float dearest; /* the toll between cities that are not neighbours */

    path *paths, *offers;
    size_t path_count, offer_count;
    uint64_t *visited, *next_visited;
    int32_t *slots; /* a hash table of offers, or -1 */
    size_t slot_mask;
    float *scores;
    step *steps; /* `width` for each length of path */
} beam;

static bool has_city(const uint64_t *set, int32_t city) {
    return set[city / 64] >> (city % 64) & 1;
}

static size_t road_count(const beam *self, int32_t city) {
    size_t edges = self->job->family->offsets[city + 1] - self->job->family->offsets[city];
    return edges < MOST_ROADS ? edges : MOST_ROADS;
}

static road *roads_of(const beam *self, int32_t city) {
    return self->roads + city * (MOST_ROADS + 1);
}

static void offer(beam *self, int32_t parent, road taken, float toll, float ends) {
    const path *from = &self->paths[parent];
    int32_t city = taken.to;
    path made = {from->length + taken.distance,
                 from->key ^ self->city_keys[city],
                 from->score + from->ends - toll - ends,
                 ends,
                 parent,
                 city};
    size_t slot = (from->key + 2 * self->city_keys[city]) & self->slot_mask;
    for (; self->slots[slot] >= 0; slot = (slot + 1) & self->slot_mask) {
        path *rival = &self->offers[self->slots[slot]];
        if (rival->key == made.key && rival->city == city) {
            float score = rival->score > made.score ? rival->score : made.score;
            if (made.length < rival->length)
                *rival = made;
            rival->score = score;
            return;
        }
    }
    self->slots[slot] = (int32_t)self->offer_count;
    self->offers[self->offer_count++] = made;
}

int32_t bjx_nearest_unvisited(const bjx_cities *cities, int32_t from, const uint64_t *visited) {
    int32_t nearest = -1;
    double least = INFINITY;
    for (int32_t first = 0; first < cities->count; first += 64)
        for (uint64_t left = ~visited[first / 64]; left; left &= left - 1) {
            int32_t city = first + __builtin_ctzll(left);
            double distance = city < cities->count ? bjx_distance(cities, from, city) : INFINITY;
            if (distance < least) {
                least = distance;
                nearest = city;
            }
        }
    return nearest;
}

static outlook look_from(const beam *self, int32_t city, const uint64_t *visited, int32_t end) {
    const road *last = roads_of(self, city) + road_count(self, city);
    float cheapest[2] = {self->dearest, self->dearest}, to_end = self->dearest;
    float onward = self->dearest;
    int found = 0;
    for (const road *next = roads_of(self, city); found < 2 && next < last; next++) {
        bool is_unvisited = !has_city(visited, next->to);
        if (is_unvisited || next->to == self->job->start)
            cheapest[found++] = next->toll;
        else if (next->to == end)
            to_end = next->toll;
        onward = is_unvisited && next->toll < onward ? next->toll : onward;
    }
    float second = to_end < cheapest[1] ? to_end : cheapest[1];
    return (outlook){(cheapest[0] + second) / 2, (cheapest[0] + cheapest[1]) / 2, onward / 2};
}

/* Returns the work. */
static size_t extend(beam *self, int32_t parent) {
    const bjx_beam_job *job = self->job;
    const uint64_t *visited = self->visited + parent * self->words;
    int32_t city = self->paths[parent].city;
    const road *roads = roads_of(self, city);
    size_t count = road_count(self, city);
    outlook outlooks[MOST_ROADS];
    float lost = 0, at_start = look_from(self, job->start, visited, -1).onward;
    for (size_t k = 0; k < count; k++)
        if (!has_city(visited, roads[k].to)) {
            outlooks[k] = look_from(self, roads[k].to, visited, city);
            lost += outlooks[k].after - outlooks[k].before;
        }
    bool is_stuck = true;
    for (size_t k = 0; k < count; k++)
        if (!has_city(visited, roads[k].to)) {
            offer(self, parent, roads[k], roads[k].toll + lost - outlooks[k].after,
                  at_start + outlooks[k].onward);
            is_stuck = false;
        }
    if (!is_stuck)
        return 20 * count;
    int32_t to = bjx_nearest_unvisited(job->cities, city, visited);
    outlook there = look_from(self, to, visited, city);
    offer(self, parent, (road){bjx_distance(job->cities, city, to), .to = to},
          self->dearest - there.after, at_start + there.onward);
    return (size_t)job->cities->count;
}

/* The score of the given rank from the highest, by Hoare's selection. Reorders `scores`. */
static float select_score(float *scores, int64_t count, int64_t rank) {
    for (int64_t low = 0, high = count - 1; low < high;) {
        float pivot = scores[rank];
        int64_t left = low, right = high;
        while (left <= right) {
            while (scores[left] > pivot)
                left++;
            while (scores[right] < pivot)
                right--;
            if (left <= right) {
                float score = scores[left];
                scores[left++] = scores[right];
                scores[right--] = score;
            }
        }
        low = right < rank ? left : low;
        high = rank < left ? right : high;
    }
    return scores[rank];
}

static void keep_best(beam *self, size_t width, step *steps) {
    size_t count = self->offer_count, ties = width < count ? width : count;
    for (size_t k = 0; k < count; k++)
        self->scores[k] = self->offers[k].score;
    float least = select_score(self->scores, (int64_t)count, (int64_t)ties - 1);
    for (size_t k = 0; k < count; k++)
        ties -= self->offers[k].score > least;
    self->path_count = 0;
    for (const path *next = self->offers; next < self->offers + count; next++) {
        if (next->score < least || (next->score == least && ties == 0))
            continue;
        ties -= next->score == least;
        uint64_t *visited = self->next_visited + self->path_count * self->words;
        memcpy(visited, self->visited + next->parent * self->words, self->words * sizeof *visited);
        visited[next->city / 64] |= (uint64_t)1 << (next->city % 64);
        steps[self->path_count] = (step){next->parent, next->city};
        self->paths[self->path_count++] = *next;
    }
    uint64_t *spare = self->visited;
    self->visited = self->next_visited;
    self->next_visited = spare;
}

static size_t slots_for(size_t offers) {
    size_t count = 2;
    while (count < 2 * offers)
        count *= 2;
    return count;
}

static bool advance(beam *self, step *steps, bjx_workspace *workspace, bjx_stop *stop) {
    size_t room = 0;
    for (size_t k = 0; k < self->path_count; k++)
        room += road_count(self, self->paths[k].city);
    bjx_mark mark = workspace->top;
    self->slot_mask = slots_for(room) - 1;
    self->slots = BJX_TAKE(workspace, self->slot_mask + 1, int32_t);
    self->offers = BJX_TAKE(workspace, room, path);
    self->scores = BJX_TAKE(workspace, room, float);
    if (workspace->failed)
        return false;
    memset(self->slots, -1, (self->slot_mask + 1) * sizeof *self->slots);
    self->offer_count = 0;
    for (int32_t parent = 0; parent < (int32_t)self->path_count; parent++)
        if (bjx_stop_after(stop, (int64_t)extend(self, parent)))
            break;
    keep_best(self, stop->stopped ? 1 : (size_t)self->job->width, steps);
    bjx_rewind(workspace, mark);
    return true;
}

/* The log-odds against the edge. A chance that is NaN counts as the least. */
static float toll_of(float chance) {
    float held = (float)bjx_min(bjx_max(chance, LEAST_DOUBT), 1 - LEAST_DOUBT);
    return logf((1 - held) / held);
}

static void list_roads(beam *self, int32_t city) {
    const bjx_beam_job *job = self->job;
    road *roads = roads_of(self, city);
    int count = 0;
    for (size_t k = job->family->offsets[city]; k < job->family->offsets[city + 1]; k++) {
        int32_t to = job->family->neighbors[k];
        road next = {bjx_distance(job->cities, city, to), toll_of(job->chances[k]), to};
        int place = count;
        for (; place > 0 && next.toll < roads[place - 1].toll; place--)
            roads[place] = roads[place - 1];
        roads[place] = next;
        count += count < MOST_ROADS;
    }
}

static bool open_beam(beam *self, bjx_workspace *workspace) {
    const bjx_beam_job *job = self->job;
    size_t cities = job->family->node_count;
    size_t width = (size_t)job->width;
    self->dearest = toll_of(0);
    self->words = (cities + 63) / 64;
    self->city_keys = BJX_TAKE(workspace, cities, uint64_t);
    self->roads = BJX_TAKE(workspace, cities * (MOST_ROADS + 1), road);
    self->paths = BJX_TAKE(workspace, width, path);
    self->visited = BJX_TAKE(workspace, width * self->words, uint64_t);
    self->next_visited = BJX_TAKE(workspace, width * self->words, uint64_t);
    self->steps = BJX_TAKE(workspace, width * cities, step);
    if (workspace->failed)
        return false;
    bjx_random random = {0};
    for (int32_t city = 0; city < (int32_t)cities; city++) {
        self->city_keys[city] = bjx_random_bits(&random);
        list_roads(self, city);
    }
    memset(self->visited, 0, self->words * sizeof *self->visited);
    self->visited[job->start / 64] = (uint64_t)1 << (job->start % 64);
    self->paths[0] = (path){.city = job->start};
    self->path_count = 1;
    return true;
}

bool bjx_search_beam(const bjx_beam_job *job, int64_t *tour, bjx_workspace *workspace,
                     bjx_stop *stop) {
    beam self = {.job = job};
    if (!open_beam(&self, workspace))
        return false;
    size_t cities = job->family->node_count, width = (size_t)job->width, best = 0;
    for (size_t place = 1; place < cities; place++)
        if (!advance(&self, self.steps + place * width, workspace, stop))
            return false;
    for (size_t k = 0; k < self.path_count; k++) {
        self.paths[k].length += bjx_distance(job->cities, self.paths[k].city, job->start);
        best = self.paths[k].length < self.paths[best].length ? k : best;
    }
    for (size_t place = cities - 1; place > 0; place--) {
        step taken = self.steps[place * width + best];
        tour[place] = taken.city;
        best = (size_t)taken.parent;
    }
    tour[0] = job->start;
    return true;
}
