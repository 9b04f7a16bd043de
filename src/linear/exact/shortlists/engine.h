/* The state shared by the steps that solve a large or sparse problem in doubles.
 *
 * Each row keeps a shortlist of its best columns, and a bound that the net cost of no other column
 * lies below. Prices only fall, so a bound stays true, and a whole row is read again only when its
 * bound comes to matter. A sparse row is its own shortlist, with an infinite bound. */
#ifndef BJX_LINEAR_SHORTLISTS_ENGINE_H
#define BJX_LINEAR_SHORTLISTS_ENGINE_H

#include "base/random.h"
#include "base/sort.h"
#include "linear/exact/bidding.h"
#include "linear/exact/shortlists/scan.h"
#include "linear/exact/solve.h"

#include <math.h>

typedef struct bjx_shortlist {
    int64_t begin; /* in list_cols and list_costs */
    int32_t count;
    double bound;
} bjx_shortlist;

/* One thread's memory for reading rows. */
typedef struct bjx_scanner {
    double *rows, *scratch;
    int32_t *found;
    bool out_of_range;
} bjx_scanner;

typedef struct bjx_search bjx_search;

typedef struct bjx_engine {
    const bjx_source *source;
    const bjx_solver *solver;
    const bjx_scan_kernels *kernels;
    int32_t rows, cols;

    /* The matching; the first three are the solution's. */
    int32_t *col_of;
    double *paid, *price;
    int32_t *row_of;
    uint64_t *free_cols; /* as bits */

    bjx_shortlist *lists;
    const int32_t *eldest_twin; /* by row: the row whose shortlist it shares; NULL if none do */
    const void **twin_costs;    /* by eldest twin: a copy of its row; NULL if rows are stored */
    const int32_t *list_cols;
    const double *list_costs;
    int32_t *dense_list_cols; /* the same arrays, where they may be written */
    double *dense_list_costs;

    bjx_scanner *scanners;
    int scanner_count;
    /* The rows last fetched together, for a source that has panels. */
    double *panel;
    int32_t panel_first, panel_end, last_row_read;

    bjx_search *search;
    int32_t *by_row; /* scratch, with room for one more */
    double *by_col;  /* scratch */

    double tie_slack;
    double largest_bid;
    bjx_random random;
    int64_t work; /* done so far, in estimated nanoseconds; the same on every machine */
    int64_t rescans;
    int64_t scan_work;   /* of reading one whole row */
    bjx_outcome outcome; /* every step gives up once this is not BJX_SOLVED */
} bjx_engine;

/* engine.c */
/* As bjx_solve_in_doubles. If it `may_decline`, it gives BJX_DECLINED for a problem whose ties
 * would be searched faster over whole rows. */
bjx_outcome bjx_run_engine(const bjx_source *source, const bjx_solver *solver, bool may_decline,
                           bjx_solution *solution);

/* shortlist.c */
void bjx_take_shortlists(bjx_engine *engine);
/* The costs of a dense row, until the next call. */
const double *bjx_dense_row(bjx_engine *engine, int32_t row);
/* Lists a dense row afresh, counting net costs within `slack` of its least as tied. */
void bjx_rescan(bjx_engine *engine, int32_t row, double slack);
/* Lists every row whose bound is -inf, over threads. */
void bjx_scan_unlisted(bjx_engine *engine);
/* At prices of 0, lists only each row's best column, if the source finds that cheaply and few
 * rows want the same one. */
void bjx_list_favourites(bjx_engine *engine);
void bjx_forget_shortlists(bjx_engine *engine);
/* Call before prices rise by at most `rise`, or, if it is negative, all fall by that much. */
void bjx_lower_bounds(bjx_engine *engine, double rise);

/* sample.c */
/* The mean magnitude of the costs chosen, or of the best where none is. */
double bjx_mean_cost(const bjx_engine *engine);
/* The mean excess of a net cost over its row's least, without stand-ins for "cannot". */
double bjx_net_cost_spread(const bjx_engine *engine);
/* How far the net costs of a typical shortlist reach past its best. */
double bjx_shortlist_depth(const bjx_engine *engine);
/* Whether most rows have many columns at their least net cost. It leaves them unlisted. */
bool bjx_has_tied_favourites(bjx_engine *engine);
/* The step that the listed costs are multiples of, such as 1 or 0.05; or 0 if there is none. */
double bjx_cost_grain(const bjx_engine *engine);

/* prices.c */
/* Starts from prices that cancel the columns' mean costs, if most rows want the same few. */
void bjx_cancel_column_bias(bjx_engine *engine);
/* With heavy ties, columns to spare and a strong bias among them, starts again from prices that
 * cancel it on as many as are needed. Without ties, a sample is too rough for that to pay. */
bool bjx_restart_on_cheap_columns(bjx_engine *engine);
/* Moves a balanced problem's prices together, so that they centre on 0 and keep their digits. */
void bjx_centre_prices(bjx_engine *engine);
/* Moves each price to a multiple of `grain`, up or down. */
void bjx_round_prices(bjx_engine *engine, double grain);
/* Lowers prices until few matched rows prefer another column. */
void bjx_sharpen_prices(bjx_engine *engine);

/* twins.c */
/* Lets equal rows share their shortlists. True if few distinct rows are left. */
bool bjx_find_twins(bjx_engine *engine);

/* auction.c */
/* Lets free rows bid with no increment, which keeps every matched row at its least net cost. */
void bjx_bid_exactly(bjx_engine *engine, int64_t bids);
/* Brings the prices close to optimal ones. `increment` is the first, or 0 to estimate it. */
void bjx_run_auction(bjx_engine *engine, double increment);

/* search.c */
bjx_search *bjx_take_search(const bjx_engine *engine);
/* Call before the first search, and whenever prices or the set of free columns change otherwise. */
void bjx_forget_searches(bjx_engine *engine);
/* Matches or skips a free row along a shortest augmenting path. */
void bjx_augment_from(bjx_engine *engine, int32_t row);
/* In an unbalanced problem whose rows are all settled, brings free columns back to a price of 0. */
void bjx_rescue_stranded_columns(bjx_engine *engine);

static inline int32_t bjx_eldest_twin(const bjx_engine *engine, int32_t row) {
    return engine->eldest_twin ? engine->eldest_twin[row] : row;
}

static inline bjx_shortlist *bjx_list_of(const bjx_engine *engine, int32_t row) {
    return &engine->lists[bjx_eldest_twin(engine, row)];
}

static inline bool bjx_is_balanced_and_sparse(const bjx_engine *engine) {
    return engine->source->offsets && bjx_is_balanced(engine->source);
}

static inline bool bjx_is_running(const bjx_engine *engine) {
    return engine->outcome == BJX_SOLVED;
}

static inline void bjx_count_work(bjx_engine *engine, int64_t work) {
    engine->work += work;
    if (bjx_stop_after(engine->solver->stop, work) && bjx_is_running(engine))
        engine->outcome = BJX_HALTED;
}

static inline double bjx_skip_cost(const bjx_engine *engine, int32_t row) {
    return engine->source->skip ? engine->source->skip[row] : INFINITY;
}

static inline int32_t bjx_count_free_rows(const bjx_engine *engine) {
    int32_t count = 0;
    for (int32_t row = 0; row < engine->rows; row++)
        count += engine->col_of[row] == BJX_FREE;
    return count;
}

/* Of a row that is matched or skipped. */
static inline double bjx_own_net_cost(const bjx_engine *engine, int32_t row) {
    int32_t col = engine->col_of[row];
    return engine->paid[row] - (col >= 0 ? engine->price[col] : 0);
}

/* Overwrites what the row and the column had. */
static inline void bjx_pair(bjx_engine *engine, int32_t row, int32_t col, double cost) {
    engine->col_of[row] = col;
    engine->paid[row] = cost;
    if (col == BJX_SKIPPED)
        return;
    engine->row_of[col] = row;
    engine->free_cols[col / 64] &= ~((uint64_t)1 << (col % 64));
}

static inline void bjx_free_col(bjx_engine *engine, int32_t col) {
    engine->row_of[col] = BJX_FREE;
    engine->free_cols[col / 64] |= (uint64_t)1 << (col % 64);
}

static inline void bjx_unpair(bjx_engine *engine, int32_t row) {
    if (engine->col_of[row] >= 0)
        bjx_free_col(engine, engine->col_of[row]);
    engine->col_of[row] = BJX_FREE;
}

static inline double bjx_listed_net_cost(const bjx_engine *engine, int64_t entry) {
    return engine->list_costs[entry] - engine->price[engine->list_cols[entry]];
}

/* Among a row's listed net costs. */
static inline bjx_choice bjx_choose(const bjx_engine *engine, int32_t row) {
    const bjx_shortlist *list = bjx_list_of(engine, row);
    bjx_choice choice = {INFINITY, INFINITY, list->begin};
    for (int64_t entry = list->begin; entry < list->begin + list->count; entry++)
        bjx_consider(&choice, bjx_listed_net_cost(engine, entry), entry);
    return choice;
}

/* GCC takes a function that only prefetches for one that does nothing, unless it is inlined. */
#define BJX_PREFETCHER static inline __attribute__((always_inline)) void

BJX_PREFETCHER bjx_prefetch_list(const bjx_engine *engine, int32_t row) {
    const bjx_shortlist *list = bjx_list_of(engine, row);
    __builtin_prefetch(engine->list_cols + list->begin);
    __builtin_prefetch(engine->list_cols + list->begin + list->count);
    __builtin_prefetch(engine->list_costs + list->begin);
    __builtin_prefetch(engine->list_costs + list->begin + list->count / 2);
    __builtin_prefetch(engine->list_costs + list->begin + list->count);
}

/* The entry of a free listed column whose net cost is at most `most`, or -1. */
static inline int64_t bjx_find_free_entry(const bjx_engine *engine, int32_t row, double most) {
    const bjx_shortlist *list = bjx_list_of(engine, row);
    for (int64_t entry = list->begin; entry < list->begin + list->count; entry++) {
        if ((engine->row_of[engine->list_cols[entry]] == BJX_FREE) &
            (bjx_listed_net_cost(engine, entry) <= most))
            return entry;
    }
    return -1;
}

/* The k-th of `count` evenly spaced rows. */
static inline int32_t bjx_sampled_row(const bjx_engine *engine, int k, int count) {
    return (int32_t)((2 * (int64_t)k + 1) * engine->rows / (2 * (int64_t)count));
}

/* Estimated nanoseconds to go through a row's shortlist. */
static inline int64_t bjx_list_work(const bjx_engine *engine, int32_t row) {
    return 16 + bjx_list_of(engine, row)->count;
}

#endif
