/* Each generation's children are planned before it and admitted after it, in order, so the threads
 * that raise them cannot affect the outcome. */
#include "qap/search/population.h"

#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"
#include "qap/search/plan.h"
#include "qap/search/tabu.h"

#include <math.h>
#include <string.h>

/* Without a time limit: moves per n², cut to a few seconds, but enough for a descent. */
static const double MOVES_PER_CELL = 100;
static const double MOST_DEFAULT_WORK = 2e9;
static const double LEAST_MOVES_PER_FACILITY = 3;

/* A child that differs from a member in at most this share competes with that member alone. */
static const double NICHE = 0.25;

/* A population has stalled after this many failed children in a row, for each member. */
static const int32_t PATIENCE = 3;

typedef struct member {
    int32_t *placement;
    double cost;
} member;

typedef struct child {
    bjx_breeding how;
    const int32_t *parents[2];
    bjx_walk walk;
} child;

typedef struct nursery {
    _Alignas(BJX_ALIGNMENT) bjx_breeder breeder;
    bjx_walker walker;
} nursery;

typedef struct search {
    const bjx_qap_run *run;
    const bjx_search_options *options;
    bjx_record *record;
    bjx_landscape landscape;
    const bjx_tabu_kernel *kernel;
    bjx_random random;
    int64_t moves, most_moves;

    bjx_plan plan;
    member members[BJX_MOST_MEMBERS], best;
    int32_t member_count, failures;

    child children[BJX_MOST_MEMBERS];
    nursery *nurseries;
    int workers;
    int32_t *scratch;
} search;

static void copy_placement(const search *state, int32_t *to, const int32_t *from) {
    memcpy(to, from, (size_t)state->landscape.n * sizeof *to);
}

static void raise_child(void *context, size_t index, int worker, bjx_stop *stop) {
    search *state = context;
    child *next = &state->children[index];
    nursery *place = &state->nurseries[worker];
    place->breeder.random = next->walk.random;
    if (!stop->stopped)
        bjx_breed(&place->breeder, next->how, next->parents[0], next->parents[1],
                  next->walk.placement);
    bjx_walk walk = next->walk;
    walk.random = place->breeder.random;
    state->kernel->walk(&place->walker, &walk, stop);
    next->walk = walk;
}

static void plan_child(search *state, bool is_founder, child *next) {
    const bjx_plan *plan = &state->plan;
    next->walk = (bjx_walk){next->walk.placement, plan->moves, plan->tenure,
                            .random = {bjx_random_bits(&state->random)}};
    next->how = BJX_START_AFRESH;
    if (is_founder)
        return;
    double draw = bjx_random_unit(&state->random);
    for (next->how = 0; next->how + 1 < BJX_BREEDINGS && draw >= plan->odds[next->how]; next->how++)
        draw -= plan->odds[next->how];
    int32_t count = state->member_count, first = bjx_random_below(&state->random, count);
    int32_t second = (first + 1 + bjx_random_below(&state->random, count - 1)) % count;
    next->parents[0] = state->members[first].placement;
    next->parents[1] = state->members[second].placement;
}

/* Twins may be exchanged freely, so they count as alike. */
static int32_t differences(const search *state, const int32_t *tenants, const int32_t *placement) {
    int32_t count = 0;
    for (int32_t i = 0; i < state->landscape.n; i++)
        count += tenants[placement[i]] != state->landscape.first_twin[i];
    return count;
}

/* The member that a newcomer must beat: its nearest, if that is near, and otherwise the worst. */
static member *find_rival(search *state, const int32_t *placement) {
    int32_t n = state->landscape.n, least = (int32_t)(NICHE * n) + 1;
    member *nearest = NULL, *worst = state->members;
    for (int32_t i = 0; i < n; i++)
        state->scratch[placement[i]] = state->landscape.first_twin[i];
    for (member *next = state->members; next < state->members + state->member_count; next++) {
        int32_t apart = differences(state, state->scratch, next->placement);
        nearest = apart < least ? next : nearest;
        least = apart < least ? apart : least;
        worst = next->cost > worst->cost ? next : worst;
    }
    return nearest ? nearest : worst;
}

static void admit(search *state, const int32_t *placement, double cost) {
    bool has_room = state->member_count < state->plan.size;
    member *rival =
        has_room ? &state->members[state->member_count++] : find_rival(state, placement);
    state->failures++;
    if (!has_room && !(cost < rival->cost))
        return;
    copy_placement(state, rival->placement, placement);
    rival->cost = cost;
    state->failures = 0;
}

static void offer_best(search *state, const bjx_walk *walk) {
    if (!(walk->cost < state->best.cost))
        return;
    state->best.cost = walk->cost;
    copy_placement(state, state->best.placement, walk->placement);
    for (int32_t i = 0; i < state->landscape.n; i++)
        state->scratch[state->landscape.model_facility[i]] = walk->placement[i];
    bjx_offer_placement(state->record, state->scratch);
}

static void raise_brood(search *state, int32_t count) {
    double work = (double)(count * state->plan.moves) * bjx_move_work(&state->landscape);
    bjx_parallel_for((size_t)count, bjx_worker_count(state->workers, work), state->run->stop,
                     raise_child, state);
    const bjx_walk *best = &state->children[0].walk;
    for (const child *next = state->children; next < state->children + count; next++) {
        /* Breeding and filling the table take about as long as n/2 moves. */
        state->moves += next->walk.moves + state->landscape.n / 2;
        best = next->walk.cost < best->cost ? &next->walk : best;
        if (next->walk.cost < INFINITY)
            admit(state, next->walk.placement, next->walk.cost);
    }
    offer_best(state, best);
    bjx_report_progress(state->record);
}

static double moves_left(const search *state) {
    if (!state->options->is_timed)
        return (double)(state->most_moves - state->moves);
    double seconds = state->run->stop->deadline - bjx_now();
    return seconds * 1e9 * state->workers / bjx_move_work(&state->landscape);
}

static bool is_over(const search *state) {
    return bjx_stop_poll(state->run->stop) || moves_left(state) <= 0 ||
           bjx_is_good_enough(state->record);
}

/* Small broods use their parents' gains sooner; large ones keep more threads busy. */
static int32_t brood_size(const search *state) {
    int32_t count = (state->plan.size + 1) / 2;
    return state->options->is_timed ? (int32_t)bjx_round_up((size_t)count, (size_t)state->workers)
                                    : count;
}

static void found_population(search *state, bool from_record) {
    int32_t count = state->plan.size;
    state->member_count = 0;
    for (int32_t k = 0; k < count; k++)
        plan_child(state, true, &state->children[k]);
    if (from_record) {
        for (int32_t i = 0; i < state->landscape.n; i++)
            state->scratch[i] = state->record->placement[state->landscape.model_facility[i]];
        state->children[0].how = BJX_COPY;
        state->children[0].parents[0] = state->scratch;
    }
    raise_brood(state, count);
}

static void breed_until_stalled(search *state) {
    while (!is_over(state) &&
           (state->failures < PATIENCE * state->plan.size || state->plan.size == 1)) {
        int32_t count = brood_size(state);
        for (int32_t k = 0; k < count; k++)
            plan_child(state, false, &state->children[k]);
        raise_brood(state, count);
    }
}

/* A population meets the best of earlier ones only once it has matured, or it would just copy. */
static void evolve(search *state, bjx_terrain terrain) {
    for (int64_t epoch = 0; !is_over(state); epoch++) {
        state->plan = bjx_plan_epoch(terrain, state->landscape.n, epoch, moves_left(state));
        found_population(state, state->plan.size == 1 ? epoch > 0 || state->options->joins_record
                                                      : epoch == 0 && state->options->joins_record);
        breed_until_stalled(state);
        if (epoch > 0 && !is_over(state)) {
            admit(state, state->best.placement, state->best.cost);
            breed_until_stalled(state);
        }
    }
}

static bjx_walker take_walker(const bjx_landscape *landscape, bjx_workspace *workspace) {
    size_t n = (size_t)landscape->n, size = bjx_value_size(landscape);
    bjx_walker walker = {landscape, BJX_TAKE(workspace, n, int32_t),
                         BJX_TAKE(workspace, n, int32_t),
                         .cells = bjx_take(workspace, landscape->cell_count, size)};
    void **rows[] = {&walker.own,        &walker.column_least, &walker.u[0],
                     &walker.v[0],       &walker.scratch[0],   &walker.scratch[1],
                     &walker.scratch[2], &walker.u[1],         &walker.v[1]};
    for (size_t k = 0; k < sizeof rows / sizeof *rows; k++)
        *rows[k] = bjx_take_facility_rows(landscape, 1, size, workspace);
    return walker;
}

static void take_memory(search *state) {
    bjx_workspace *workspace = state->run->workspace;
    size_t n = (size_t)state->landscape.n;
    state->scratch = BJX_TAKE(workspace, n, int32_t);
    state->best = (member){BJX_TAKE(workspace, n, int32_t), INFINITY};
    for (int k = 0; k < BJX_MOST_MEMBERS; k++) {
        state->members[k].placement = BJX_TAKE(workspace, n, int32_t);
        state->children[k].walk.placement = BJX_TAKE(workspace, n, int32_t);
    }
    state->nurseries = BJX_TAKE(workspace, state->workers, nursery);
    for (int k = 0; state->nurseries && k < state->workers; k++)
        state->nurseries[k] =
            (nursery){bjx_take_breeder(state->record->model, &state->landscape, workspace),
                      take_walker(&state->landscape, workspace)};
}

static bjx_error prepare_and_evolve(search *state) {
    const bjx_qap_run *run = state->run;
    const bjx_qap_model *model = state->record->model;
    BJX_TRY(bjx_landscape_of(model, run, &state->landscape));
    if (run->stop->stopped)
        return BJX_OK;
    double n = (double)model->n, move_work = bjx_move_work(&state->landscape);
    state->most_moves =
        (int64_t)bjx_max(bjx_min(MOVES_PER_CELL * n * n, MOST_DEFAULT_WORK / move_work),
                         LEAST_MOVES_PER_FACILITY * n);
    state->kernel = state->landscape.is_narrow ? BJX_SIMD_SELECT(bjx_narrow_tabu)
                                               : BJX_SIMD_SELECT(bjx_wide_tabu);
    state->workers = bjx_worker_count(run->threads, (double)state->most_moves * move_work);
    take_memory(state);
    double *scratch = BJX_TAKE(run->workspace, 3 * model->n, double);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    evolve(state, bjx_survey(model, scratch, run->stop));
    return BJX_OK;
}

bjx_error bjx_search(const bjx_qap_run *run, const bjx_search_options *options, bjx_record *record,
                     int64_t *moves) {
    bjx_mark mark = run->workspace->top;
    search state = {run, options, record, .random = {options->seed}};
    BJX_TRY(prepare_and_evolve(&state));
    *moves += state.moves;
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}
