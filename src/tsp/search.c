/* The search goes in rounds: refine the guide, breed a new population, try for a proof. Each round
 * is larger than the last, and a time limit decides how many there are. */
#include "tsp/search.h"

#include "base/parallel.h"
#include "base/scalar.h"
#include "tsp/branch.h"
#include "tsp/guide.h"
#include "tsp/population.h"

#include <string.h>

/* More members find shorter tours, in time that grows a little faster than their count. */
enum {
    FEWEST_MEMBERS = 6,
    USUAL_MEMBERS = 30,
    FIRST_TIMED_MEMBERS = 100,
    MOST_MEMBERS = 400,
};
static const double NODES_PER_MEMBER = 4;    /* of a small instance */
static const double USUAL_TOTAL_NODES = 2e5; /* of all the members, without a time limit */
static const double MOST_MEMBER_BYTES = 2e8;

/* In a given time, many tours from 3-opt steps breed better than a few from 5-opt steps. The 5-opt
 * steps pay where there are few members, and where fixed edges leave most moves out of reach. */
static const bjx_chain_shape FIRST_CHAINS = {3, 5};
static const bjx_chain_shape STRONG_CHAINS = {5, 3};
static const double NODES_PER_STEP = 40;
enum {
    FEWEST_STEPS = 3,
    MOST_STEPS = 15
};

/* Without a time limit, a wider gap earns more rounds: the first tour may have misled the guide. */
static const double DOUBTFUL_GAP = 0.03;

/* The briefest useful round takes this many times as long as the first tour did. */
static const double STARTS_PER_ROUND = 5;

/* Of the time that is left: for the guide, and for building members. Breeding needs the rest. */
static const double GUIDE_SHARE = 0.08;
static const double BUILDING_SHARE = 0.4;

enum {
    GUIDED_ROUNDS = 3,      /* later ones would hardly raise the bound */
    IDLE_GENERATIONS = 3,   /* a population that stays the same for this many has converged */
    MOST_PROVED_NODES = 400 /* branching seldom finishes on more */
};

/* Nanoseconds to build a member, for each node; and those given to the first try at a proof. */
static const double WORK_PER_NODE = 4000;
static const double PROOF_WORK = 3e5;

typedef struct search {
    const bjx_instance *instance;
    const bjx_tsp_options *options;
    bjx_workspace *workspace;
    bjx_stop *stop;
    double started;
    bjx_guide guide;
    bjx_tours tours;
    bjx_tour best; /* only its nodes and length are kept up */
} search;

static bool is_over(const search *self) {
    return self->stop->stopped || self->workspace->failed ||
           self->guide.bound >= bjx_proving_bound(self->instance, self->best.length);
}

/* +inf without a limit. */
static double seconds_left(const search *self) {
    return self->stop->deadline - bjx_now();
}

static void report(const search *self) {
    if (!self->options->on_progress)
        return;
    bjx_total bound = {.value = -INFINITY};
    bjx_true_bound(self->instance, self->guide.bound, &bound);
    bjx_tsp_progress progress = {bjx_now() - self->started,
                                 bjx_length_of(self->instance, self->best.length), bound.value};
    self->options->on_progress(self->options->context, &progress);
}

static void copy_nodes(bjx_tour *to, const bjx_tour *from) {
    memcpy(to->nodes, from->nodes, from->count * sizeof *from->nodes);
    to->length = from->length;
}

static void keep_shortest_member(search *self) {
    const bjx_tour *shortest = bjx_shortest_member(&self->tours);
    if (shortest->length < self->best.length)
        copy_nodes(&self->best, shortest);
    report(self);
}

static void find_first_tour(search *self, const int64_t *given) {
    bjx_guide *guide = &self->guide;
    int32_t count = self->instance->count;
    int workers = bjx_worker_count(self->options->control.threads, WORK_PER_NODE * count);
    bjx_tours_open(&self->tours, guide, workers, self->options->seed, self->workspace);
    self->best = bjx_take_tour(count, self->workspace);
    if (self->workspace->failed)
        return;
    bjx_breeder *breeder = self->tours.breeders;
    bjx_random *random = &self->tours.random;
    if (given) {
        bjx_nodes_in_order(self->instance, given, self->best.nodes);
        bjx_weigh_tour(&self->best, &guide->space);
    } else {
        bjx_build_greedily(&breeder->greedy, &guide->graph.edges, guide->ranking, 0, random,
                           &self->best, self->stop);
    }
    if (!self->stop->stopped)
        bjx_improve_tour(&breeder->search, FIRST_CHAINS, random, &self->best, self->stop);
    if (!self->stop->stopped && seconds_left(self) < STARTS_PER_ROUND * (bjx_now() - self->started))
        bjx_improve_tour(&breeder->search, STRONG_CHAINS, random, &self->best, self->stop);
    report(self);
}

static int32_t members_for(const search *self, int round) {
    double nodes = self->instance->count;
    double members = bjx_min(FEWEST_MEMBERS + nodes / NODES_PER_MEMBER, USUAL_MEMBERS);
    if (self->stop->deadline == INFINITY)
        return (int32_t)bjx_max(bjx_min(members, USUAL_TOTAL_NODES / nodes), 1);
    if (nodes > MOST_PROVED_NODES)
        members = FIRST_TIMED_MEMBERS;
    members = bjx_min(ldexp(members, round), MOST_MEMBERS);
    members = bjx_min(members, MOST_MEMBER_BYTES / (double)bjx_member_bytes(self->instance->count));
    return (int32_t)bjx_max(members, 1);
}

static bjx_chain_shape chains_for(const search *self, int32_t members) {
    if (self->instance->cities.is_directed || members == 1)
        return STRONG_CHAINS;
    double steps = bjx_min(self->instance->count / NODES_PER_STEP, MOST_STEPS);
    return (bjx_chain_shape){3, (int32_t)bjx_max(steps, FEWEST_STEPS)};
}

static void build_members(search *self, int32_t size) {
    bjx_tours *tours = &self->tours;
    tours->shape = chains_for(self, size);
    bool is_timed = self->stop->deadline < INFINITY;
    double until = bjx_now() + BUILDING_SHARE * seconds_left(self);
    /* Batches are only for watching the clock and showing progress. */
    int32_t batch = tours->workers * (1 + USUAL_MEMBERS * 10 / self->instance->count);
    while (tours->count < size && !is_over(self) && !(is_timed && bjx_now() > until)) {
        int32_t left = size - tours->count;
        bjx_add_members(tours, left < batch ? left : batch, self->workspace, self->stop);
        if (!self->workspace->failed)
            keep_shortest_member(self);
    }
}

static void breed_until_converged(search *self) {
    for (int idle = 0; idle < IDLE_GENERATIONS && !is_over(self);) {
        idle = bjx_breed_tours(&self->tours, self->stop) ? 0 : idle + 1;
        keep_shortest_member(self);
    }
}

/* The best tour so far joins only at the end, since its offspring would crowd out the others. */
static void evolve(search *self, int32_t size) {
    bjx_tours *tours = &self->tours;
    bjx_tour champion = bjx_take_tour(self->best.count, self->workspace);
    bjx_empty_population(tours, size, self->workspace);
    if (self->workspace->failed)
        return;
    copy_nodes(&champion, &self->best);
    build_members(self, size);
    if (is_over(self) || tours->count < 2)
        return;
    bjx_take_census(tours, self->stop);
    breed_until_converged(self);
    if (is_over(self))
        return;
    bjx_weigh_tour(&champion, &self->guide.space);
    bjx_replace_longest(tours, &champion);
    breed_until_converged(self);
}

static void play_round(search *self, int round) {
    int32_t count = self->instance->count;
    int32_t size = members_for(self, round);
    if (round < GUIDED_ROUNDS)
        bjx_refine_guide(&self->guide, &self->best, GUIDE_SHARE * seconds_left(self));
    bjx_mark mark = self->workspace->top;
    if (!is_over(self))
        evolve(self, size);
    /* A proof starts afresh, so its budget grows faster than the rounds do. */
    double work = ldexp(PROOF_WORK, 2 * round);
    if (!is_over(self) && count <= MOST_PROVED_NODES &&
        bjx_prove_tour(&self->tours.breeders->greedy, &self->best, work, self->workspace,
                       self->stop))
        self->guide.bound = bjx_proving_bound(self->instance, self->best.length);
    if (!self->workspace->failed)
        bjx_rewind(self->workspace, mark);
}

static bool merits_round(const search *self, int round, bool is_brief) {
    if (round == 0 || is_brief)
        return round == 0;
    if (self->stop->deadline < INFINITY)
        return true;
    double length = bjx_length_of(self->instance, self->best.length);
    double bound = bjx_length_of(self->instance, self->guide.bound);
    return round < GUIDED_ROUNDS && !(length - bound < DOUBTFUL_GAP * fabs(length));
}

bool bjx_search_tours(bjx_search_job *job, bjx_workspace *workspace, bjx_stop *stop) {
    const bjx_instance *instance = job->instance;
    search self = {.instance = instance,
                   .options = job->options,
                   .workspace = workspace,
                   .stop = stop,
                   .started = bjx_now()};
    bjx_guide_open(&self.guide, instance, workspace, stop);
    if (!workspace->failed)
        find_first_tour(&self, job->has_tour ? job->tour : NULL);
    for (int round = 0; !is_over(&self) && merits_round(&self, round, job->is_brief); round++) {
        play_round(&self, round);
        bjx_stop_poll(stop);
    }
    if (workspace->failed)
        return false;
    bjx_cities_in_order(instance, self.best.nodes, job->tour);
    job->bound = self.guide.bound;
    return true;
}
