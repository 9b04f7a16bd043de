/* Growth, for graphs of any size: pairs the surest row, which makes its neighbours surer, and so
 * on. It starts from the known pairs, and from rows whose traits single out a column. A right pair
 * spreads over the graph, while a wrong one peters out and is dropped by the next pass. */
#include "base/random.h"
#include "base/scalar.h"
#include "base/status.h"
#include "linalg/linalg.h"
#include "match/methods.h"
#include "match/traits.h"

#include <math.h>
#include <string.h>

enum {
    HUNCHES = 4,    /* columns that a row considers before any neighbour is placed */
    BAND_ROWS = 64, /* compared with all the columns in one product */
    DRAWN_STARTS = 32,
    LEVELS = 128, /* of sureness, in the queue */
    LEVELS_PER_NAT = 4,
    LEVEL_OF_EVEN_ODDS = 48,
};

/* Pairs whose traits are compared. One good start is enough, so large graphs try only some rows. */
static const double MOST_COMPARISONS = 4e8, LEAST_COMPARED_ROWS = 1024;

/* A column with more links than this tells its neighbours' rows too little to repay reading. */
static const int32_t MOST_FOLLOWED_LINKS = 2000;

/* In nats: the cost of a link to a placed node that the other graph lacks, and how far behind a
 * column may be for its traits to be worth a look. */
static const float MISS_COST = 1.6F;
static const float LARGEST_LAG = 16;

/* Behind a single front the traits only break ties: on a lattice they tell of nothing but noise. */
static const float FRONT_TRAIT_WEIGHT = 0.03F;

/* A pair outlasts a pass if at least this share of its links agree, and this many. */
static const double LEAST_AGREEING_SHARE = 0.5;
static const int MOST_PASSES = 8;
static const int LEAST_AGREEING = 3;

/* Rough nanoseconds for each path of two links, and for a comparison of traits. */
static const double PATH_WORK = 30, COMPARISON_WORK = 2;

typedef struct row_state {
    int32_t hunches[HUNCHES];      /* -1 where there are fewer */
    int32_t placed_links;          /* to rows that are placed */
    int32_t next_review;           /* at this many of them */
    int32_t level, previous, next; /* in the queue; the level is -1 outside it */
} row_state;

typedef struct col_state {
    int32_t holder, placed_links;
    int32_t votes; /* from the neighbours of the row under review */
    float clash;   /* of those links' strengths */
} col_state;

typedef struct growth {
    const bjx_match_model *model;
    bjx_stop *stop;
    bjx_traits traits;
    int32_t *placement;
    row_state *rows;
    col_state *cols;
    int32_t *candidates;
    int32_t heads[LEVELS];
    float link_gain;    /* in nats */
    bool has_one_front; /* hunches wait until no placed row has a neighbour left */
} growth;

static void leave_queue(growth *state, int32_t row) {
    row_state *entry = &state->rows[row];
    if (entry->level < 0)
        return;
    *(entry->previous < 0 ? &state->heads[entry->level] : &state->rows[entry->previous].next) =
        entry->next;
    if (entry->next >= 0)
        state->rows[entry->next].previous = entry->previous;
    entry->level = -1;
}

static void join_queue(growth *state, int32_t row, int32_t level) {
    leave_queue(state, row);
    if (level < 0)
        return;
    row_state *entry = &state->rows[row];
    entry->level = level;
    entry->previous = -1;
    entry->next = state->heads[level];
    if (entry->next >= 0)
        state->rows[entry->next].previous = row;
    state->heads[level] = row;
}

static float likeness(const growth *state, int32_t row, int32_t col) {
    const bjx_match_model *model = state->model;
    float weight = state->has_one_front ? FRONT_TRAIT_WEIGHT : 1;
    return weight * bjx_resemblance(&state->traits, row, col) +
           (model->has_affinity ? BJX_AFFINITY_NATS * bjx_affinity(model, row, col) : 0);
}

static void keep_likest(const growth *state, int32_t row, const float *resemblances) {
    const bjx_match_model *model = state->model;
    int32_t *hunches = state->rows[row].hunches;
    float values[HUNCHES] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    for (int32_t col = 0; col < model->cols.count; col++) {
        float value = resemblances[col];
        if (model->has_affinity)
            value += BJX_AFFINITY_NATS * bjx_affinity(model, row, col);
        if (value <= values[HUNCHES - 1])
            continue;
        int place = HUNCHES - 1;
        for (; place > 0 && value > values[place - 1]; place--) {
            values[place] = values[place - 1];
            hunches[place] = hunches[place - 1];
        }
        values[place] = value;
        hunches[place] = col;
    }
}

static double compared_rows(const bjx_match_model *model) {
    return bjx_min(model->rows.count,
                   bjx_max(MOST_COMPARISONS / model->cols.count, LEAST_COMPARED_ROWS));
}

static bjx_error find_hunches(growth *state, const bjx_qap_run *run, bjx_attempt *attempt) {
    size_t n = (size_t)state->model->rows.count, m = (size_t)state->model->cols.count;
    float *band = BJX_TAKE(run->workspace, BAND_ROWS * m, float);
    if (!band)
        return bjx_out_of_memory(run->fault);
    for (size_t row = 0; row < n; row++)
        memset(state->rows[row].hunches, -1, sizeof state->rows[row].hunches);
    bjx_random random = {attempt->seed};
    double share = compared_rows(state->model) / (double)n,
           enough = (bjx_now() + attempt->deadline) / 2;
    for (size_t top = 0; top < n && !bjx_stop_poll(run->stop) && bjx_now() < enough;
         top += BAND_ROWS) {
        size_t height = n - top < BAND_ROWS ? n - top : BAND_ROWS;
        if (bjx_random_unit(&random) >= share)
            continue;
        bjx_multiply(&(bjx_product){height,
                                    BJX_TRAITS,
                                    m,
                                    {state->traits.of_rows + top * BJX_TRAITS, BJX_TRAITS, false},
                                    {state->traits.of_cols, BJX_TRAITS, true},
                                    1,
                                    0,
                                    band,
                                    m,
                                    true});
        for (size_t k = 0; k < height && !bjx_stop_after(run->stop, (int64_t)m); k++)
            keep_likest(state, (int32_t)(top + k), band + k * m);
    }
    return BJX_OK;
}

static float clash_of(const bjx_match_model *model, int32_t row_link, int32_t col_link) {
    float out = model->rows.out[row_link] - model->cols.in[col_link];
    float in = model->rows.in[row_link] - model->cols.out[col_link];
    return logf(1 + 2 * (out * out + in * in));
}

/* Lists the free columns beside those of the row's neighbours, and then its hunches. */
static int32_t gather_votes(growth *state, int32_t row) {
    const bjx_match_model *model = state->model;
    const bjx_graph *rows = &model->rows.links, *cols = &model->cols.links;
    int32_t count = 0;
    for (int32_t k = rows->offsets[row]; k < rows->offsets[row + 1]; k++) {
        int32_t beside = state->placement[rows->neighbors[k]];
        if (beside < 0 || bjx_degree(cols, beside) > MOST_FOLLOWED_LINKS)
            continue;
        bjx_stop_after(state->stop, 8 * (int64_t)bjx_degree(cols, beside));
        for (int32_t l = cols->offsets[beside]; l < cols->offsets[beside + 1]; l++) {
            col_state *col = &state->cols[cols->neighbors[l]];
            if (col->holder >= 0)
                continue;
            state->candidates[count] = cols->neighbors[l];
            count += col->votes++ == 0;
            col->clash += model->is_plain ? 0 : clash_of(model, k, l);
        }
    }
    for (int k = 0; k < HUNCHES; k++) {
        int32_t col = state->rows[row].hunches[k];
        if (col >= 0 && state->cols[col].holder < 0 && state->cols[col].votes == 0)
            state->candidates[count++] = col;
    }
    return count;
}

/* In nats, against a column that shares no link with the row. */
static float support_of(const growth *state, const col_state *col) {
    return (float)col->votes * (state->link_gain + 2 * MISS_COST) -
           (float)col->placed_links * MISS_COST - col->clash;
}

/* The level of the odds on the row's likeliest column, or -1 if it has none. */
static int32_t review(growth *state, int32_t row, int32_t *likeliest) {
    int32_t count = gather_votes(state, row);
    float most_support = -INFINITY, best = -INFINITY;
    float second = logf((float)state->model->cols.count),
          rivals = 1; /* all others: rivals * e^second */
    for (int32_t k = 0; k < count; k++)
        most_support =
            (float)bjx_max(most_support, support_of(state, &state->cols[state->candidates[k]]));
    for (int32_t k = 0; k < count; k++) {
        col_state *col = &state->cols[state->candidates[k]];
        float value = support_of(state, col);
        *col = (col_state){col->holder, .placed_links = col->placed_links};
        if (value > most_support - LARGEST_LAG)
            value += likeness(state, row, state->candidates[k]);
        if (value > best) {
            *likeliest = state->candidates[k];
            float beaten = best;
            best = value;
            value = beaten;
        }
        if (value > second) {
            rivals = 1 + rivals * expf(second - value);
            second = value;
        } else if (value > second - LARGEST_LAG / 4) {
            rivals += expf(value - second);
        }
    }
    double level = LEVEL_OF_EVEN_ODDS + LEVELS_PER_NAT * (best - second - logf(rivals));
    if (state->has_one_front && state->rows[row].placed_links == 0)
        level = 0;
    return count ? (int32_t)bjx_max(0, bjx_min(level, LEVELS - 1)) : -1;
}

static void place(growth *state, int32_t row, int32_t col) {
    const bjx_graph *rows = &state->model->rows.links, *cols = &state->model->cols.links;
    state->placement[row] = col;
    state->cols[col].holder = row;
    for (int32_t k = rows->offsets[row]; k < rows->offsets[row + 1]; k++)
        state->rows[rows->neighbors[k]].placed_links++;
    for (int32_t l = cols->offsets[col]; l < cols->offsets[col + 1]; l++)
        state->cols[cols->neighbors[l]].placed_links++;
}

/* Reviews thin out as a row's placed links grow, so that a hub costs no more than its links. */
static void requeue(growth *state, int32_t row) {
    row_state *entry = &state->rows[row];
    int32_t ignored = 0;
    if (state->placement[row] >= 0 || entry->placed_links < entry->next_review ||
        state->stop->stopped)
        return;
    entry->next_review = entry->placed_links + entry->placed_links / 4 + 1;
    join_queue(state, row, review(state, row, &ignored));
}

static void begin_pass(growth *state, const int32_t *kept) {
    const bjx_match_model *model = state->model;
    memset(state->heads, -1, sizeof state->heads);
    for (int32_t col = 0; col < model->cols.count; col++)
        state->cols[col] = (col_state){.holder = -1};
    for (int32_t row = 0; row < model->rows.count; row++) {
        state->rows[row].placed_links = state->rows[row].next_review = 0;
        state->rows[row].level = state->placement[row] = -1;
    }
    for (int32_t row = 0; row < model->rows.count; row++)
        if (kept[row] >= 0)
            place(state, row, kept[row]);
    for (int32_t row = 0; row < model->rows.count; row++)
        requeue(state, row);
}

/* A row may have lost its column since it was queued, so it is reviewed again when its turn comes.
 */
static void spread(growth *state) {
    const bjx_graph *links = &state->model->rows.links;
    while (!bjx_stop_after(state->stop, LEVELS)) {
        int32_t level = LEVELS - 1, col = 0;
        while (level >= 0 && state->heads[level] < 0)
            level--;
        if (level < 0)
            return;
        int32_t row = state->heads[level], actual = review(state, row, &col);
        join_queue(state, row, actual < level ? actual : -1);
        if (actual < level)
            continue;
        place(state, row, col);
        for (int32_t k = links->offsets[row]; k < links->offsets[row + 1]; k++)
            requeue(state, links->neighbors[k]);
    }
}

/* Fills `kept` with the pairs that are to outlast the pass, and counts the ends of common links. */
static int64_t weed(const growth *state, int32_t *kept) {
    const bjx_match_model *model = state->model;
    const bjx_graph *rows = &model->rows.links, *cols = &model->cols.links;
    int64_t total = 0;
    for (int32_t row = 0; row < model->rows.count; row++) {
        int32_t col = state->placement[row], agreeing = 0;
        kept[row] = model->known_col[row];
        if (col < 0 || bjx_stop_after(state->stop, 16 * (int64_t)bjx_degree(rows, row)))
            continue;
        for (int32_t k = rows->offsets[row]; k < rows->offsets[row + 1]; k++) {
            int32_t beside = state->placement[rows->neighbors[k]];
            agreeing += beside >= 0 && bjx_find_edge(cols, col, beside) >= 0;
        }
        total += agreeing;
        if (agreeing >= LEAST_AGREEING &&
            agreeing >=
                LEAST_AGREEING_SHARE * sqrt((double)bjx_degree(rows, row) * bjx_degree(cols, col)))
            kept[row] = col;
    }
    return total;
}

/* Fronts that start apart seldom meet in register on a lattice. So later rounds start from one row,
 * the surest of a random few. */
static void keep_one_hunch(growth *state, uint64_t seed, int32_t *kept) {
    bjx_random random = {seed};
    int32_t surest = -1, best_level = -1, best_col = 0;
    begin_pass(state, kept);
    for (int draw = 0; draw < DRAWN_STARTS; draw++) {
        int32_t row = bjx_random_below(&random, state->model->rows.count), col = 0;
        int32_t level = kept[row] < 0 ? review(state, row, &col) : -1;
        if (level > best_level) {
            best_level = level;
            surest = row;
            best_col = col;
        }
    }
    if (surest >= 0 && state->model->known_count == 0)
        kept[surest] = best_col;
    state->has_one_front = true;
}

bjx_demand bjx_demand_of_growth(const bjx_match_model *model) {
    double paths = bjx_link_ends(&model->rows) * (bjx_mean_degree(&model->cols) + 20);
    return (bjx_demand){.work = PATH_WORK * paths * (model->is_plain ? 1 : 4) +
                                COMPARISON_WORK * compared_rows(model) * model->cols.count};
}

bjx_error bjx_grow(const bjx_match_model *model, const bjx_qap_run *run, bjx_attempt *attempt) {
    size_t n = (size_t)model->rows.count;
    growth state = {model,
                    run->stop,
                    .placement = BJX_TAKE(run->workspace, n, int32_t),
                    .rows = BJX_TAKE(run->workspace, n, row_state),
                    .cols = BJX_TAKE(run->workspace, model->cols.count, col_state),
                    .candidates = BJX_TAKE(run->workspace, model->cols.count + 1, int32_t),
                    .link_gain =
                        (float)log(model->cols.count / (bjx_mean_degree(&model->cols) + 1))};
    int32_t *kept = BJX_TAKE(run->workspace, n, int32_t);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    BJX_TRY(bjx_linalg_open(run->fault));
    BJX_TRY(bjx_find_traits(model, run, &state.traits));
    BJX_TRY(find_hunches(&state, run, attempt));
    memcpy(kept, model->known_col, n * sizeof *kept);
    if (attempt->round > 0)
        keep_one_hunch(&state, attempt->seed, kept);
    int64_t best = -1;
    for (int pass = 0; pass < MOST_PASSES && !bjx_must_wind_up(run, attempt); pass++) {
        begin_pass(&state, kept);
        spread(&state);
        int64_t total = weed(&state, kept), before = best;
        if (total > best) {
            best = total;
            memcpy(attempt->placement, state.placement, n * sizeof *kept);
        }
        if (total <= before + before / 500 || total == bjx_link_ends(&model->rows))
            break;
    }
    return BJX_OK;
}
