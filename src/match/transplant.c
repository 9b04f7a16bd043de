/* Recombining two placements. Methods go wrong in different places, and annealing cannot move a
 * whole cluster, so clusters are taken over from the other placement wherever that gains. */
#include "match/anneal.h"

#include "base/status.h"

#include <string.h>

/* Clusters that one trial may move, each to mend the worst damage of those before. */
static const int MOST_CLUSTERS = 6;

/* Moves of all the trials, for each row. Without it, each might move one giant cluster. */
static const int64_t MOST_MOVES_PER_ROW = 12;

/* A gain must pass this, which rounding cannot. */
static const float LEAST_GAIN = 1e-3F;

typedef struct move {
    int32_t row, from, rival;
} move;

typedef struct surgery {
    bjx_chain *chain;
    const int32_t *donor;
    int32_t *queue;
    int32_t *trial_of; /* by row: the last trial that moved it to the donor's column */
    move *log;
    int32_t moves;
    int64_t all_moves;
    float gain;
} surgery;

static bool differs(const surgery *state, int32_t row) {
    return state->chain->placement[row] != state->donor[row];
}

/* The cluster is the rows that differ and that the donor's common links join to `root`. */
static void move_cluster(surgery *state, int32_t root, int32_t trial, bjx_stop *stop) {
    bjx_chain *chain = state->chain;
    const bjx_graph *rows = &chain->model->rows.links, *cols = &chain->model->cols.links;
    int32_t count = 0;
    state->trial_of[state->queue[count++] = root] = trial;
    for (int32_t next = 0; next < count; next++) {
        int32_t row = state->queue[next], col = state->donor[row];
        if (bjx_stop_after(stop, 30 * (int64_t)bjx_degree(rows, row)))
            return;
        for (int32_t k = rows->offsets[row]; k < rows->offsets[row + 1]; k++) {
            int32_t other = rows->neighbors[k];
            if (state->trial_of[other] != trial && differs(state, other) &&
                bjx_find_edge(cols, col, state->donor[other]) >= 0)
                state->trial_of[state->queue[count++] = other] = trial;
        }
        if (!differs(state, row))
            continue;
        state->log[state->moves++] = (move){row, chain->placement[row], chain->holders[col]};
        state->gain += bjx_move_row(chain, row, col);
    }
}

/* Of the rows that were pushed aside, the one whose links are worst off; or -1. */
static int32_t worst_displaced(const surgery *state) {
    const bjx_chain *chain = state->chain;
    int32_t worst = -1;
    float most_loss = 0;
    for (const move *made = state->log; made < state->log + state->moves; made++) {
        if (made->rival < 0 || !differs(state, made->rival))
            continue;
        float norm = chain->model->rows.norms[made->rival],
              loss = norm * norm - chain->earned[made->rival];
        worst = loss > most_loss ? made->rival : worst;
        most_loss = loss > most_loss ? loss : most_loss;
    }
    return worst;
}

/* A trial is numbered by the row that it starts from. */
static void try_from(surgery *state, int32_t trial, bjx_stop *stop) {
    int32_t kept = state->moves = 0, next = trial;
    float best = LEAST_GAIN;
    state->gain = 0;
    for (int clusters = 0; clusters < MOST_CLUSTERS && next >= 0 && !stop->stopped; clusters++) {
        move_cluster(state, next, trial, stop);
        if (state->gain > best) {
            best = state->gain;
            kept = state->moves;
        }
        next = worst_displaced(state);
    }
    state->all_moves += state->moves;
    while (state->moves > kept) {
        move made = state->log[--state->moves];
        bjx_move_row(state->chain, made.row, made.from);
    }
}

bjx_error bjx_transplant(bjx_chain *chain, const int32_t *donor, const bjx_qap_run *run) {
    const bjx_side *rows = &chain->model->rows;
    bjx_mark mark = run->workspace->top;
    surgery state = {chain, donor, BJX_TAKE(run->workspace, rows->count, int32_t),
                     BJX_TAKE(run->workspace, rows->count, int32_t),
                     .log = BJX_TAKE(run->workspace, rows->count, move)};
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    memset(state.trial_of, -1, rows->count * sizeof *state.trial_of);
    for (int32_t row = 0; row < rows->count && !run->stop->stopped; row++)
        if (state.trial_of[row] < 0 && differs(&state, row) &&
            state.all_moves < MOST_MOVES_PER_ROW * rows->count)
            try_from(&state, row, run->stop);
    bjx_place_chain(chain, chain->placement);
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}
