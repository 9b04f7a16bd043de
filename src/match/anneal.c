#include "match/anneal.h"

#include "base/scalar.h"

#include <math.h>
#include <string.h>

/* Beyond this many columns their table of bits, of 32 MB, misses the caches too often to pay. */
static const int32_t MOST_TABLED_COLUMNS = 16384;

/* Of 256 proposals, those that follow a link. The rest go anywhere. */
static const int GUIDED_PROPOSALS = 224;

/* Steps of coldness. Each costs a pass over the links, which is kept to a small share of it. */
static const double MOST_STAGES = 200, LEAST_PASSES_PER_STAGE = 12;

/* Rough nanoseconds for a proposal, and for a link with and without the table. */
static const int64_t PROPOSAL_WORK = 16, TABLED_LINK_WORK = 1, MARKED_LINK_WORK = 3;

static size_t words_per_row(const bjx_side *cols) {
    return ((size_t)cols->count + 63) / 64;
}

static const uint64_t *table_links(const bjx_side *cols, bjx_workspace *workspace) {
    size_t words = words_per_row(cols);
    uint64_t *bits = BJX_TAKE(workspace, words * (size_t)cols->count, uint64_t);
    if (!bits)
        return NULL;
    memset(bits, 0, words * (size_t)cols->count * sizeof *bits);
    for (int32_t col = 0; col < cols->count; col++)
        for (int32_t k = cols->links.offsets[col]; k < cols->links.offsets[col + 1]; k++) {
            uint32_t other = (uint32_t)cols->links.neighbors[k];
            bits[(size_t)col * words + other / 64] |= (uint64_t)1 << other % 64;
        }
    return bits;
}

bjx_chain bjx_take_chain(const bjx_match_model *model, const bjx_chain *sibling, uint64_t seed,
                         bjx_workspace *workspace) {
    bool is_tabled = model->is_plain && model->cols.count <= MOST_TABLED_COLUMNS;
    bjx_chain chain = {
        model,
        .linked = sibling     ? sibling->linked
                  : is_tabled ? table_links(&model->cols, workspace)
                              : NULL,
        .marks = BJX_TAKE(workspace, model->cols.count, int32_t),
        .random = {bjx_random_bits(&(bjx_random){seed})},
        .placement = BJX_TAKE(workspace, model->rows.count, int32_t),
        .holders = BJX_TAKE(workspace, model->cols.count, int32_t),
        .earned = BJX_TAKE(workspace, model->rows.count, float),
        .best = BJX_TAKE(workspace, model->rows.count, int32_t),
    };
    if (chain.marks)
        memset(chain.marks, -1, model->cols.count * sizeof *chain.marks);
    return chain;
}

/* The agreement of the links of a row if it stood at `col`. Each neighbour's `earned` receives its
 * part, times `credit`. A stale mark is told by lying outside the column's links. */
__attribute__((always_inline)) static inline float weigh_links(const bjx_chain *chain, int32_t row,
                                                               int32_t col, int credit) {
    const bjx_match_model *model = chain->model;
    const int32_t *neighbors = model->rows.links.neighbors, *placement = chain->placement;
    int32_t begin = model->rows.links.offsets[row], end = model->rows.links.offsets[row + 1];
    if (chain->linked) {
        const uint64_t *bits = chain->linked + (size_t)col * words_per_row(&model->cols);
        int count = 0;
        for (int32_t k = begin; k < end; k++) {
            uint32_t other = (uint32_t)placement[neighbors[k]];
            int is_linked = (int)(bits[other / 64] >> other % 64 & 1);
            count += is_linked;
            if (credit)
                chain->earned[neighbors[k]] += (float)(credit * is_linked);
        }
        return (float)count;
    }
    const bjx_graph *links = &model->cols.links;
    int32_t first = links->offsets[col], degree = bjx_degree(links, col);
    for (int32_t l = first; l < first + degree; l++)
        chain->marks[links->neighbors[l]] = l;
    float sum = 0;
    for (int32_t k = begin; k < end; k++) {
        int32_t link = chain->marks[placement[neighbors[k]]];
        if ((uint32_t)(link - first) >= (uint32_t)degree)
            continue;
        float agreement = bjx_agreement(model, k, link);
        sum += agreement;
        if (credit)
            chain->earned[neighbors[k]] += (float)credit * agreement;
    }
    return sum;
}

static float affinity_of(const bjx_match_model *model, int32_t row, int32_t col) {
    return model->has_affinity && row >= 0 ? bjx_affinity(model, row, col) : 0;
}

/* Sums everything afresh, so that rounding cannot gather. */
static void take_stock(bjx_chain *chain) {
    const bjx_match_model *model = chain->model;
    chain->score = 0;
    for (int32_t row = 0; row < model->rows.count; row++) {
        float links = weigh_links(chain, row, chain->placement[row], 0);
        float affinity = affinity_of(model, row, chain->placement[row]);
        chain->earned[row] = links + affinity;
        chain->score += links / 2.0 + affinity;
    }
    if (chain->score > chain->best_score) {
        chain->best_score = chain->score;
        memcpy(chain->best, chain->placement, model->rows.count * sizeof *chain->best);
    }
}

void bjx_place_chain(bjx_chain *chain, const int32_t *placement) {
    const bjx_match_model *model = chain->model;
    memmove(chain->placement, placement, model->rows.count * sizeof *placement);
    memset(chain->holders, -1, model->cols.count * sizeof *chain->holders);
    for (int32_t row = 0; row < model->rows.count; row++)
        chain->holders[placement[row]] = row;
    chain->best_score = -INFINITY;
    take_stock(chain);
}

/* A row goes to a column, and the row that was there, if any, goes to where the first was. */
typedef struct swap {
    int32_t row, from, to, rival;
} swap;

static int32_t scaled(uint64_t bits, int32_t count) {
    return (int32_t)(((bits & UINT32_MAX) * (uint64_t)count) >> 32);
}

static int32_t propose_column(const bjx_chain *chain, int32_t row, uint64_t bits) {
    const bjx_graph *rows = &chain->model->rows.links, *cols = &chain->model->cols.links;
    int32_t degree = bjx_degree(rows, row);
    if (degree > 0 && (int)(bits & 255) < GUIDED_PROPOSALS) {
        int32_t beside =
            chain->placement[rows->neighbors[rows->offsets[row] + scaled(bits, degree)]];
        if ((degree = bjx_degree(cols, beside)) > 0)
            return cols->neighbors[cols->offsets[beside] + scaled(bits >> 32, degree)];
    }
    return scaled(bits >> 32, chain->model->cols.count);
}

/* About -log(uniform), from the bits of a float. */
static float exponential_draw(uint32_t random) {
    float uniform = (float)(int32_t)(random >> 1 | 1);
    int32_t bits = 0;
    memcpy(&bits, &uniform, sizeof bits);
    return (float)((127 + 31) * (1 << 23) - bits) * (float)(M_LN2 / (1 << 23));
}

/* The most that the links of a row could earn at a column. */
static float ceiling_of(const bjx_match_model *model, int32_t row, int32_t col) {
    if (row < 0)
        return 0;
    if (!model->is_plain)
        return model->rows.norms[row] * model->cols.norms[col];
    return (float)bjx_min(bjx_degree(&model->rows.links, row), bjx_degree(&model->cols.links, col));
}

static void put(bjx_chain *chain, swap move, int32_t row_at, int32_t rival_at) {
    chain->placement[move.row] = row_at;
    if (move.rival >= 0)
        chain->placement[move.rival] = rival_at;
}

/* What a link between the two rows gains by being turned round, which both of them count. */
static float gain_of_turning(const bjx_match_model *model, swap move) {
    if (!model->is_directed)
        return 0;
    int32_t row_link =
        move.rival < 0 ? -1 : bjx_find_edge(&model->rows.links, move.row, move.rival);
    int32_t col_link = row_link < 0 ? -1 : bjx_find_edge(&model->cols.links, move.from, move.to);
    if (col_link < 0)
        return 0;
    return (model->rows.out[row_link] - model->rows.in[row_link]) *
           (model->cols.in[col_link] - model->cols.out[col_link]);
}

static float earned_by(const bjx_chain *chain, swap move) {
    return chain->earned[move.row] + (move.rival >= 0 ? chain->earned[move.rival] : 0);
}

/* Whether the swap loses at most `allowance`. Most are ruled out by their ceilings alone. */
static bool is_acceptable(bjx_chain *chain, swap move, float allowance, int64_t *links_read) {
    const bjx_match_model *model = chain->model;
    float needed = earned_by(chain, move) - affinity_of(model, move.row, move.to) -
                   affinity_of(model, move.rival, move.from) - allowance;
    float rival_ceiling = ceiling_of(model, move.rival, move.from);
    if (ceiling_of(model, move.row, move.to) + rival_ceiling < needed)
        return false;
    put(chain, move, move.to, move.from);
    needed -= weigh_links(chain, move.row, move.to, 0);
    *links_read += bjx_degree(&model->rows.links, move.row) +
                   (chain->linked ? 0 : bjx_degree(&model->cols.links, move.to) / 3);
    if (move.rival >= 0 && rival_ceiling >= needed) {
        needed -= weigh_links(chain, move.rival, move.from, 0);
        *links_read += bjx_degree(&model->rows.links, move.rival) +
                       (chain->linked ? 0 : bjx_degree(&model->cols.links, move.from) / 3);
    }
    put(chain, move, move.from, move.to);
    return needed <= 0 && needed + gain_of_turning(model, move) <= 0;
}

static void make_swap(bjx_chain *chain, swap move) {
    weigh_links(chain, move.row, move.from, -1);
    if (move.rival >= 0)
        weigh_links(chain, move.rival, move.to, -1);
    put(chain, move, move.to, move.from);
    chain->holders[move.to] = move.row;
    chain->holders[move.from] = move.rival;
    float earned = weigh_links(chain, move.row, move.to, 1);
    if (move.rival >= 0)
        chain->earned[move.rival] = weigh_links(chain, move.rival, move.from, 1) +
                                    affinity_of(chain->model, move.rival, move.from);
    chain->earned[move.row] = earned + affinity_of(chain->model, move.row, move.to);
}

float bjx_move_row(bjx_chain *chain, int32_t row, int32_t col) {
    swap move = {row, chain->placement[row], col, chain->holders[col]};
    float before = earned_by(chain, move);
    make_swap(chain, move);
    return earned_by(chain, move) - before - gain_of_turning(chain->model, move);
}

static void run_stage(bjx_chain *chain, double coldness, int64_t work, bjx_stop *stop) {
    const bjx_match_model *model = chain->model;
    int64_t link_work = chain->linked ? TABLED_LINK_WORK : MARKED_LINK_WORK;
    float temperature = (float)(1 / coldness);
    for (int64_t spent = 0; work > 0 && !bjx_stop_after(stop, spent); work -= spent) {
        uint64_t bits = bjx_random_bits(&chain->random);
        int32_t row = scaled(bits, model->rows.count);
        int32_t to = propose_column(chain, row, bjx_random_bits(&chain->random));
        swap move = {row, chain->placement[row], to, chain->holders[to]};
        int64_t links_read = 0;
        if (to != move.from && bjx_is_allowed(model, row, to) &&
            is_acceptable(chain, move, temperature * exponential_draw((uint32_t)(bits >> 32)),
                          &links_read)) {
            make_swap(chain, move);
            links_read *= 4;
        }
        spent = PROPOSAL_WORK + links_read * link_work;
    }
}

void bjx_anneal(bjx_chain *chain, bjx_schedule schedule, bjx_stop *stop) {
    const bjx_side *rows = &chain->model->rows;
    double pass = (double)MARKED_LINK_WORK * (bjx_link_ends(rows) + rows->count);
    int stages = 1 + (int)bjx_min(schedule.work / (LEAST_PASSES_PER_STAGE * pass), MOST_STAGES);
    double rise = schedule.last_coldness / schedule.first_coldness;
    for (int stage = 1; stage <= stages && rows->count > 0 && !stop->stopped; stage++) {
        run_stage(chain, schedule.first_coldness * pow(rise, (double)stage / stages),
                  (int64_t)(schedule.work / stages), stop);
        take_stock(chain);
    }
}
