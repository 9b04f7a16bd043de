/* Belief propagation, for sparse graphs. Messages run between pairs of links, and each pair of
 * nodes sums over the partial matchings of their neighbours.
 *
 * Rows are updated a colour at a time, and no two of one colour are linked. The ends of a link then
 * take turns, so one array holds whichever of its two messages is newer. */
#include "base/parallel.h"
#include "base/random.h"
#include "base/scalar.h"
#include "base/status.h"
#include "match/methods.h"
#include "match/soft.h"

#include <math.h>
#include <string.h>

/* The noise that is assumed, and the factor by which later rounds may stray from it. Noisier graphs
 * are solved more often by assuming too little, and each by a value of its own. */
static const double ASSUMED_NOISE = 0.19;
static const double NOISE_SPREAD = 1.3;

/* From 0, where the permutation is enforced by Sinkhorn's scaling, to 1, by Bethe's. The first
 * finds an answer more often, so this applies only once the rows are decided. */
static const double SHARPENING = 0.7;

/* Sweeps of a run, and rounds of each balancing. More of either seldom change the outcome. */
static const int BALANCING_ROUNDS = 3;
static const int MOST_SWEEPS = 60;

/* Sweeps end once this decided, if that has changed by less than the tolerance. */
static const double LEAST_DECIDEDNESS = 0.5;
static const double DECIDEDNESS_TOLERANCE = 0.002;

/* A common link counts for less by 1 + this times the squared difference of its strengths. */
static const double STRICTNESS = 2;

/* The most times that a sweep balances, however many colours there are. */
static const int32_t MOST_BALANCINGS = 6;

/* Rough nanoseconds for a message. */
static const double MESSAGE_WORK = 0.7;

typedef struct worker_room {
    bjx_channel *channels;
    float *logits, *scratch;
} worker_room;

typedef struct beliefs {
    const bjx_match_model *model;
    bjx_soft soft;
    bjx_slots slots;
    float *messages;     /* a line of slots for each link of the rows */
    int32_t *message_of; /* by end of a link: its line */
    int32_t colour_count;
    int32_t *by_colour, *colour_starts;
    const int32_t *batch; /* the rows being updated */
    float link_odds, sharpening;
    int workers;
    worker_room rooms[BJX_MAX_WORKERS];
} beliefs;

static int32_t greatest_degree(const bjx_side *side) {
    int32_t greatest = 0;
    for (int32_t node = 0; node < side->count; node++)
        greatest =
            bjx_degree(&side->links, node) > greatest ? bjx_degree(&side->links, node) : greatest;
    return greatest;
}

/* Sorts the numbers below `count` by their keys, which are no greater. `starts` has room for
 * count + 3, and receives where each key begins. */
static void sort_by_key(const int32_t *keys, int32_t count, int32_t *starts, int32_t *order) {
    memset(starts, 0, ((size_t)count + 3) * sizeof *starts);
    for (int32_t k = 0; k < count; k++)
        starts[keys[k] + 2]++;
    for (int32_t key = 0; key <= count; key++)
        starts[key + 2] += starts[key + 1];
    for (int32_t k = 0; k < count; k++)
        order[starts[keys[k] + 1]++] = k;
}

static void fill_slots(const bjx_side *cols, const int32_t *places, bjx_slots *slots) {
    const bjx_graph *links = &cols->links;
    for (size_t slot = 0; slot < slots->count; slot++)
        slots->reverse[slot] = (int32_t)slots->count;
    for (int32_t col = 0; col < cols->count; col++)
        for (int32_t k = links->offsets[col]; k < links->offsets[col + 1]; k++) {
            int32_t other = links->neighbors[k], back = bjx_find_edge(links, other, col);
            size_t slot = slots->first[places[col] / BJX_STRIP] + places[col] % BJX_STRIP +
                          (k - links->offsets[col]) * BJX_STRIP;
            slots->reverse[slot] = slots->first[places[other] / BJX_STRIP] +
                                   places[other] % BJX_STRIP +
                                   (back - links->offsets[other]) * BJX_STRIP;
            if (slots->out) {
                slots->out[slot] = cols->out[k];
                slots->in[slot] = cols->in[k];
            }
        }
}

/* Degrees descend, so that the greatest share a strip. */
static void lay_out_columns(beliefs *state, bjx_workspace *workspace) {
    const bjx_side *cols = &state->model->cols;
    bjx_slots *slots = &state->slots;
    slots->strip_count = state->soft.stride / BJX_STRIP;
    slots->first = BJX_TAKE(workspace, slots->strip_count + 1, int32_t);
    int32_t *order = BJX_TAKE(workspace, cols->count, int32_t);
    int32_t *places = BJX_TAKE(workspace, cols->count, int32_t);
    int32_t *starts = BJX_TAKE(workspace, cols->count + 3, int32_t);
    if (workspace->failed)
        return;
    for (int32_t col = 0; col < cols->count; col++)
        places[col] = cols->count - bjx_degree(&cols->links, col);
    sort_by_key(places, cols->count, starts, order);
    for (int32_t place = 0; place < cols->count; place++)
        places[order[place]] = place;
    state->soft.order = order;
    slots->first[0] = 0;
    for (size_t strip = 0; strip < slots->strip_count; strip++)
        slots->first[strip + 1] =
            slots->first[strip] + BJX_STRIP * bjx_degree(&cols->links, order[strip * BJX_STRIP]);
    slots->count = (size_t)slots->first[slots->strip_count];
    slots->reverse = BJX_TAKE(workspace, slots->count, int32_t);
    if (!state->model->is_plain && (slots->out = BJX_TAKE(workspace, 2 * slots->count, float)))
        slots->in = (float *)memset(slots->out, 0, 2 * slots->count * sizeof(float)) + slots->count;
    if (!workspace->failed)
        fill_slots(cols, places, slots);
}

/* Greedily, from a random row on. Also numbers the links. */
static void colour_rows(beliefs *state, uint64_t seed, bjx_workspace *workspace) {
    const bjx_graph *links = &state->model->rows.links;
    int32_t count = state->model->rows.count, lines = 0;
    int32_t *colours = BJX_TAKE(workspace, count, int32_t),
            *seen_by = BJX_TAKE(workspace, count, int32_t);
    state->by_colour = BJX_TAKE(workspace, count, int32_t);
    state->colour_starts = BJX_TAKE(workspace, count + 3, int32_t);
    state->message_of = BJX_TAKE(workspace, links->offsets[count], int32_t);
    if (workspace->failed)
        return;
    memset(colours, -1, count * sizeof *colours);
    memset(seen_by, -1, count * sizeof *seen_by);
    int32_t first = bjx_random_below(&(bjx_random){seed}, count);
    for (int32_t step = 0; step < count; step++) {
        int32_t row = (first + step) % count, colour = 0;
        for (int32_t k = links->offsets[row]; k < links->offsets[row + 1]; k++) {
            int32_t other = links->neighbors[k];
            if (colours[other] >= 0)
                seen_by[colours[other]] = row;
            state->message_of[k] =
                colours[other] < 0 ? lines++ : state->message_of[bjx_find_edge(links, other, row)];
        }
        while (seen_by[colour] == row)
            colour++;
        colours[row] = colour;
        state->colour_count += colour == state->colour_count;
    }
    sort_by_key(colours, count, state->colour_starts, state->by_colour);
}

static bjx_error open_beliefs(beliefs *state, const bjx_qap_run *run, uint64_t seed) {
    const bjx_match_model *model = state->model;
    bjx_workspace *workspace = run->workspace;
    state->soft = bjx_take_soft(model, run);
    lay_out_columns(state, workspace);
    colour_rows(state, seed, workspace);
    size_t count = model->rows.links.edge_count * state->slots.count;
    size_t degree = (size_t)greatest_degree(&model->rows);
    size_t scratch = bjx_update_scratch(&state->slots, degree, greatest_degree(&model->cols));
    /* All the workers' scratch may be an eighth of the messages. */
    size_t most_workers = 1 + count / (8 * scratch + 1);
    state->workers = bjx_worker_count(run->threads, MESSAGE_WORK * (double)count / MOST_BALANCINGS);
    state->workers = (size_t)state->workers < most_workers ? state->workers : (int)most_workers;
    state->messages = BJX_TAKE(workspace, count, float);
    for (int worker = 0; worker < state->workers; worker++)
        state->rooms[worker] =
            (worker_room){BJX_TAKE(workspace, degree, bjx_channel),
                          bjx_take_rows(&state->soft, 1, run), BJX_TAKE(workspace, scratch, float)};
    if (workspace->failed)
        return bjx_out_of_memory(run->fault);
    for (size_t line = 0; line < model->rows.links.edge_count; line++) {
        if (bjx_stop_after(run->stop, (int64_t)state->slots.count))
            break;
        for (size_t slot = 0; slot < state->slots.count; slot++)
            state->messages[line * state->slots.count + slot] = 1;
    }
    return BJX_OK;
}

static void update_row(void *context, size_t index, int worker, bjx_stop *stop) {
    const beliefs *state = context;
    const bjx_side *rows = &state->model->rows;
    const bjx_soft *soft = &state->soft;
    const worker_room *room = &state->rooms[worker];
    int32_t row = state->batch[index], first = rows->links.offsets[row];
    int32_t degree = bjx_degree(&rows->links, row);
    if (bjx_stop_after(stop, (int64_t)(degree * state->slots.count + soft->stride)))
        return;
    for (int32_t k = first; k < first + degree; k++)
        room->channels[k - first] =
            (bjx_channel){state->messages + (size_t)state->message_of[k] * state->slots.count,
                          bjx_soft_row(soft, rows->links.neighbors[k]), rows->out[k], rows->in[k]};
    soft->loops->update_row(&(bjx_row_update){&state->slots, room->channels, degree,
                                              state->link_odds, (float)STRICTNESS, room->scratch},
                            room->logits);
    soft->loops->sharpen(bjx_soft_row(soft, row), state->sharpening, soft->stride, room->logits);
    bjx_set_soft_row(soft, row, room->logits, BJX_AFFINITY_NATS);
}

static void sweep(beliefs *state, bjx_stop *stop) {
    int32_t rows = state->model->rows.count, balanced_to = 0;
    for (int32_t colour = 0; colour < state->colour_count; colour++) {
        int32_t begin = state->colour_starts[colour], end = state->colour_starts[colour + 1];
        state->batch = state->by_colour + begin;
        bjx_parallel_for((size_t)(end - begin), state->workers, stop, update_row, state);
        if (end == rows || (end - balanced_to) * MOST_BALANCINGS >= rows) {
            bjx_balance(&state->soft, BALANCING_ROUNDS, stop);
            balanced_to = end;
        }
    }
}

/* The likelihood ratio of a common link, under the noise model of bijex/graph.h. */
static double odds_of_link(const bjx_match_model *model, double noise) {
    double density = bjx_min((bjx_mean_degree(&model->cols) + 0.1) / model->cols.count, 0.5);
    double added = noise * density / (1 - density);
    return (1 - noise) * (1 - added) / (noise * added);
}

bjx_demand bjx_demand_of_beliefs(const bjx_match_model *model) {
    double row_degree = greatest_degree(&model->rows), col_degree = greatest_degree(&model->cols);
    double slots = bjx_link_ends(&model->cols) + BJX_STRIP * col_degree;
    double cells = (double)model->rows.count * model->cols.count;
    double messages = bjx_link_ends(&model->rows) * slots;
    return (bjx_demand){MOST_SWEEPS * MESSAGE_WORK * (messages + 5 * cells),
                        sizeof(float) * (messages * 9 / 16 + cells +
                                         row_degree * (slots + 3 * BJX_STRIP * col_degree))};
}

bjx_error bjx_propagate_beliefs(const bjx_match_model *model, const bjx_qap_run *run,
                                bjx_attempt *attempt) {
    double stray = attempt->round ? 2 * bjx_random_unit(&(bjx_random){~attempt->seed}) - 1 : 0;
    beliefs state = {
        model, .link_odds = (float)odds_of_link(model, ASSUMED_NOISE * pow(NOISE_SPREAD, stray))};
    BJX_TRY(open_beliefs(&state, run, attempt->seed));
    if (bjx_must_wind_up(run, attempt))
        return BJX_OK;
    double before = 0;
    for (int sweeps = 0; sweeps < MOST_SWEEPS && !bjx_must_wind_up(run, attempt); sweeps++) {
        sweep(&state, run->stop);
        double decidedness = run->stop->stopped ? 0 : bjx_decidedness(&state.soft);
        if (decidedness > LEAST_DECIDEDNESS && fabs(decidedness - before) < DECIDEDNESS_TOLERANCE)
            break;
        before = decidedness;
        if (decidedness > LEAST_DECIDEDNESS && !bjx_is_clustered(model))
            state.sharpening = (float)SHARPENING;
    }
    attempt->has_chances = true;
    return bjx_round_soft(&state.soft, run, attempt->placement, attempt->chances);
}
