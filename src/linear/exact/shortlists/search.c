/* Dijkstra's search for shortest alternating paths, over the shortlists.
 *
 * A visited row offers its listed columns, and enters the heap at the distance of its bound, where
 * an unlisted column might lie. If the search gets that far, it rescans the row; the second time,
 * it offers the whole row. All that a search knows of who holds a column is in `has_room` and
 * `visit_holders`. */
#include "linear/exact/shortlists/engine.h"
#include "linear/exact/shortlists/heap.h"

/* Estimated nanoseconds to settle a column, heap included. */
enum {
    WORK_PER_SETTLED = 100,
    WORK_PER_OFFER = 6
};

/* In place of a row: the path starts by freeing this column. */
enum {
    RELEASED = -1
};

typedef struct link {
    int32_t row;
    double cost;
} link;

typedef struct visit {
    double base; /* the distance to the row, less its own net cost */
    bool was_rescanned;
} visit;

struct bjx_search {
    double *distance; /* by column: +inf if unseen, -inf once settled */
    link *via;        /* by column */
    visit *visits;    /* by row */
    uint32_t number, *last_search_of_twins;
    bjx_heap heap; /* of columns, and of rows as cols + row */
    int32_t *seen, seen_count;

    /* Columns in the order settled. Those from `next_settled` on await a visit to their holder. */
    int32_t *settled, settled_count, next_settled;
    double *settled_at;
    /* Rows whose bound has been reached, each at most twice. */
    int32_t *due, due_count, next_due;
    /* Settled columns' holders that may have an unlisted tie with a free column. */
    int32_t *hopeful, hopeful_count;
    /* By row: no free column has a net cost up to this. Their prices stay put, so it stays true. */
    double *nothing_free_up_to;

    double level; /* the distance reached */
    double limit; /* nothing from here on matters */
    /* Looking for the nearest free column or skip: the one at `limit`. */
    int32_t end_row, end_col;
    /* Looking for every stranded column instead: how many are not yet settled. */
    bool seeks_stranded;
    int32_t stranded_left;
};

bjx_search *bjx_take_search(const bjx_engine *engine) {
    bjx_workspace *workspace = engine->solver->workspace;
    size_t rows = (size_t)engine->rows;
    size_t cols = (size_t)engine->cols;
    bjx_search *search = BJX_TAKE(workspace, 1, bjx_search);
    if (!search)
        return NULL;
    *search = (bjx_search){.distance = BJX_TAKE(workspace, cols, double)};
    search->via = BJX_TAKE(workspace, cols, link);
    search->visits = BJX_TAKE(workspace, rows, visit);
    search->heap = bjx_take_heap(workspace, rows + cols);
    search->seen = BJX_TAKE(workspace, cols, int32_t);
    search->settled = BJX_TAKE(workspace, cols, int32_t);
    search->settled_at = BJX_TAKE(workspace, cols, double);
    search->due = BJX_TAKE(workspace, 2 * rows, int32_t);
    search->last_search_of_twins = BJX_TAKE(workspace, rows, uint32_t);
    search->hopeful = BJX_TAKE(workspace, rows, int32_t);
    search->nothing_free_up_to = BJX_TAKE(workspace, rows, double);
    for (size_t col = 0; col < cols && !workspace->failed; col++)
        search->distance[col] = INFINITY;
    return search;
}

void bjx_forget_searches(bjx_engine *engine) {
    engine->search->number = 0;
    for (int32_t row = 0; row < engine->rows; row++) {
        engine->search->nothing_free_up_to[row] = -INFINITY;
        engine->search->last_search_of_twins[row] = 0;
    }
}

static void begin(bjx_search *search, bool seeks_stranded) {
    for (int32_t k = 0; k < search->seen_count; k++)
        search->distance[search->seen[k]] = INFINITY;
    bjx_heap_clear(&search->heap);
    search->number++;
    search->seen_count = search->settled_count = search->next_settled = 0;
    search->due_count = search->next_due = search->hopeful_count = 0;
    search->level = -INFINITY;
    search->limit = INFINITY;
    search->seeks_stranded = seeks_stranded;
    search->stranded_left = 0;
}

static bool has_room(const bjx_engine *engine, int32_t col) {
    return engine->row_of[col] == BJX_FREE;
}

static bool is_reached(const bjx_engine *engine, double distance) {
    return distance <= engine->search->level + engine->tie_slack;
}

static bool is_hopeful(const bjx_engine *engine, int32_t row) {
    double own = bjx_own_net_cost(engine, row);
    return bjx_list_of(engine, row)->bound <= own + engine->tie_slack &&
           own > engine->search->nothing_free_up_to[bjx_eldest_twin(engine, row)];
}

static void settle(const bjx_engine *engine, int32_t col) {
    bjx_search *search = engine->search;
    if (!search->seeks_stranded && !engine->source->offsets) {
        search->hopeful[search->hopeful_count] = engine->row_of[col];
        search->hopeful_count += is_hopeful(engine, engine->row_of[col]);
    }
    search->distance[col] = -INFINITY;
    search->settled[search->settled_count] = col;
    search->settled_at[search->settled_count++] = search->level;
}

static void end_at(bjx_search *search, int32_t row, int32_t col, double distance) {
    search->limit = distance;
    search->end_row = row;
    search->end_col = col;
}

/* `distance` is below the column's own. */
static inline void offer(const bjx_engine *engine, int32_t col, double distance, link via) {
    bjx_search *search = engine->search;
    if (distance >= search->limit)
        return;
    search->via[col] = via;
    if (has_room(engine, col) && !search->seeks_stranded) {
        end_at(search, via.row, col, distance);
        return;
    }
    bool is_new = search->distance[col] == INFINITY;
    if (is_new)
        search->seen[search->seen_count++] = col;
    if (is_new && !has_room(engine, col))
        __builtin_prefetch(bjx_list_of(engine, engine->row_of[col]));
    search->distance[col] = distance;
    if (is_reached(engine, distance))
        settle(engine, col);
    else if (is_new)
        bjx_heap_push(&search->heap, col, distance);
    else
        bjx_heap_lower(&search->heap, col, distance);
}

static void offer_shortlist(bjx_engine *engine, int32_t row) {
    bjx_search *search = engine->search;
    const bjx_shortlist *list = bjx_list_of(engine, row);
    const int32_t *cols = engine->list_cols + list->begin;
    const double *costs = engine->list_costs + list->begin;
    double base = search->visits[row].base;
    double limit = search->limit;

    /* Filtering first, without branches, leaves few offers to mispredict. */
    int32_t *found = engine->scanners[0].found;
    int32_t count = 0;
    for (int32_t k = 0, listed = list->count; k < listed; k++) {
        found[count] = k;
        count +=
            costs[k] - engine->price[cols[k]] + base < bjx_min(search->distance[cols[k]], limit);
    }
    for (int32_t hit = 0; hit < count; hit++) {
        int32_t k = found[hit];
        offer(engine, cols[k], costs[k] - engine->price[cols[k]] + base, (link){row, costs[k]});
    }

    double unlisted = list->bound + base;
    if (unlisted < search->limit && is_reached(engine, unlisted))
        search->due[search->due_count++] = row;
    else if (unlisted < search->limit)
        bjx_heap_push(&search->heap, engine->cols + row, unlisted);
    bjx_count_work(engine, WORK_PER_SETTLED + list->count);
}

static void offer_whole_row(bjx_engine *engine, int32_t row) {
    bjx_search *search = engine->search;
    bjx_scanner *scanner = &engine->scanners[0];
    double base = search->visits[row].base;
    bjx_scan scan = {.cols = engine->cols,
                     .costs = bjx_dense_row(engine, row),
                     .prices = engine->price,
                     .found = scanner->found};
    int32_t count = engine->kernels->improvable(&scan, search->distance, base, search->limit);
    for (int32_t hit = 0; hit < count; hit++) {
        int32_t col = scan.found[hit];
        offer(engine, col, scan.costs[col] - engine->price[col] + base,
              (link){row, scan.costs[col]});
    }
    bjx_count_work(engine, engine->scan_work / 2 + (int64_t)count * WORK_PER_OFFER);
}

static void visit_row(bjx_engine *engine, int32_t row, double base) {
    bjx_search *search = engine->search;
    if (engine->eldest_twin) {
        uint32_t *last_search = &search->last_search_of_twins[engine->eldest_twin[row]];
        if (*last_search == search->number)
            return;
        *last_search = search->number;
    }
    search->visits[row] = (visit){.base = base};
    double skipping = base + bjx_skip_cost(engine, row);
    if (skipping < search->limit && !search->seeks_stranded)
        end_at(search, row, BJX_SKIPPED, skipping);
    offer_shortlist(engine, row);
}

static void visit_holders(bjx_engine *engine, int32_t col) {
    int32_t row = engine->row_of[col];
    visit_row(engine, row, engine->search->level - (engine->paid[row] - engine->price[col]));
}

/* No unlisted column is nearer than the bound, so a free one that is at it ends the search. Where
 * one cost fills the row, as 0 or "no preference" does, any free column is. */
static bool guess_free_tie(bjx_engine *engine, int32_t row) {
    const bjx_source *source = engine->source;
    bjx_search *search = engine->search;
    if (!source->cost_at || search->seeks_stranded)
        return false;
    int32_t words = (engine->cols + 63) / 64;
    int32_t word = bjx_random_below(&engine->random, words);
    while (!engine->free_cols[word] && --words > 0)
        word = (word + 1) * 64 < engine->cols ? word + 1 : 0;
    if (!engine->free_cols[word])
        return false;
    int32_t col = word * 64 + __builtin_ctzll(engine->free_cols[word]);
    double cost = source->cost_at(source, row, col);
    if (!is_reached(engine, cost - engine->price[col] + search->visits[row].base))
        return false;
    offer(engine, col, search->level, (link){row, cost});
    return true;
}

static void look_past_bound(bjx_engine *engine, int32_t row) {
    if (guess_free_tie(engine, row))
        return;
    visit *visited = &engine->search->visits[row];
    if (visited->was_rescanned ||
        engine->search->nothing_free_up_to[bjx_eldest_twin(engine, row)] >=
            engine->search->level - visited->base) {
        offer_whole_row(engine, row);
        return;
    }
    visited->was_rescanned = true;
    bjx_rescan(engine, row, engine->tie_slack);
    offer_shortlist(engine, row);
}

/* Among heavy ties, a search can wander through most rows for want of the one that leads out. */
static void look_for_free_tie(bjx_engine *engine, int32_t row) {
    bjx_search *search = engine->search;
    if (!is_hopeful(engine, row)) /* a twin has looked since */
        return;
    double tied = bjx_own_net_cost(engine, row) + engine->tie_slack;
    int64_t entry = bjx_find_free_entry(engine, row, tied);
    if (entry < 0) {
        bjx_rescan(engine, row, engine->tie_slack);
        entry = bjx_find_free_entry(engine, row, tied);
    }
    if (entry >= 0)
        offer(engine, engine->list_cols[entry], search->level,
              (link){row, engine->list_costs[entry]});
    else if (bjx_list_of(engine, row)->bound <= tied)
        search->nothing_free_up_to[bjx_eldest_twin(engine, row)] = tied;
}

/* Takes all that ties for nearest from the heap. False if nothing is left before the limit. */
static bool advance_level(bjx_engine *engine) {
    bjx_search *search = engine->search;
    if (bjx_heap_least(&search->heap) + engine->tie_slack >= search->limit)
        return false;
    search->level = bjx_heap_least(&search->heap);
    if (search->level > BJX_SAFE_RANGE)
        engine->outcome = BJX_OUT_OF_RANGE;
    do {
        int32_t item = bjx_heap_pop(&search->heap);
        if (item >= engine->cols)
            search->due[search->due_count++] = item - engine->cols;
        else if (search->distance[item] != -INFINITY)
            settle(engine, item);
    } while (is_reached(engine, bjx_heap_least(&search->heap)));
    return true;
}

BJX_PREFETCHER prefetch_next_visit(const bjx_engine *engine) {
    const bjx_search *search = engine->search;
    int32_t item = search->next_settled + 1 < search->settled_count
                       ? search->settled[search->next_settled + 1]
                   : search->heap.count > 0 ? search->heap.items[0]
                                            : engine->cols;
    if (item < engine->cols && !has_room(engine, item)) {
        bjx_prefetch_list(engine, engine->row_of[item]);
        __builtin_prefetch(&engine->paid[engine->row_of[item]]);
    }
}

static void grow_tree(bjx_engine *engine) {
    bjx_search *search = engine->search;
    /* Among ties, shortlists and whole rows take turns at equal work: either may end it. */
    int64_t turn_ends = engine->work + engine->scan_work;
    while (bjx_is_running(engine) && !is_reached(engine, search->limit)) {
        bool has_settled = search->next_settled < search->settled_count;
        if (search->hopeful_count > 0) {
            look_for_free_tie(engine, search->hopeful[--search->hopeful_count]);
        } else if (search->next_due < search->due_count &&
                   (!has_settled || engine->work >= turn_ends)) {
            look_past_bound(engine, search->due[search->next_due++]);
            turn_ends = engine->work + engine->scan_work;
        } else if (has_settled) {
            int32_t col = search->settled[search->next_settled++];
            bjx_count_work(engine, WORK_PER_OFFER);
            prefetch_next_visit(engine);
            if (!has_room(engine, col))
                visit_holders(engine, col);
            else if (--search->stranded_left == 0)
                search->limit = search->level;
        } else if (!advance_level(engine)) {
            return;
        }
    }
}

/* Moves each row of the tree's path to `col` one step along it. */
static void shift_along_path(bjx_engine *engine, int32_t col, link via) {
    while (via.row != RELEASED) {
        int32_t vacated = engine->col_of[via.row];
        bjx_pair(engine, via.row, col, via.cost);
        if (vacated < 0)
            return;
        col = vacated;
        via = engine->search->via[col];
    }
    bjx_free_col(engine, col);
}

void bjx_augment_from(bjx_engine *engine, int32_t row) {
    bjx_search *search = engine->search;
    begin(search, false);
    visit_row(engine, row, 0);
    grow_tree(engine);
    if (bjx_is_running(engine) && search->limit > BJX_SAFE_RANGE)
        engine->outcome = search->limit == INFINITY ? BJX_NO_MATCHING : BJX_OUT_OF_RANGE;
    if (!bjx_is_running(engine))
        return;
    for (int32_t k = 0; k < search->settled_count; k++) {
        double short_by = search->limit - search->settled_at[k];
        engine->price[search->settled[k]] -= short_by > engine->tie_slack ? short_by : 0;
    }
    shift_along_path(engine, search->end_col,
                     search->end_col == BJX_SKIPPED
                         ? (link){search->end_row, bjx_skip_cost(engine, search->end_row)}
                         : search->via[search->end_col]);
}

/* A free column is stranded if its price is below 0. Filling it pays if some path that ends there
 * starts more cheaply: by freeing another column, at minus its price, or at a skipped row. One
 * tree grows from all those starts at once. False if no column is stranded. */
static bool grow_tree_to_stranded(bjx_engine *engine) {
    bjx_search *search = engine->search;
    begin(search, true);
    double deepest = 0;
    for (int32_t col = 0; col < engine->cols; col++) {
        if (has_room(engine, col) && engine->price[col] < 0) {
            search->stranded_left++;
            deepest = bjx_max(deepest, -engine->price[col]);
        }
    }
    if (search->stranded_left == 0)
        return false;
    search->level = 0;
    search->limit = 2 * (deepest + engine->tie_slack);
    for (int32_t col = 0; col < engine->cols; col++) {
        if (has_room(engine, col) && engine->price[col] == 0) {
            search->seen[search->seen_count++] = col;
            search->distance[col] = -INFINITY;
        } else {
            offer(engine, col, -engine->price[col], (link){RELEASED, 0});
        }
    }
    for (int32_t row = 0; row < engine->rows; row++)
        if (engine->col_of[row] == BJX_SKIPPED)
            visit_row(engine, row, -engine->paid[row]);
    bjx_count_work(engine, (int64_t)engine->cols * WORK_PER_OFFER);
    grow_tree(engine);
    return bjx_is_running(engine);
}

/* Raises each price by its column's distance, which makes every path of the tree tight. */
static void raise_prices(bjx_engine *engine) {
    const bjx_search *search = engine->search;
    bjx_lower_bounds(engine, search->level);
    for (int32_t col = 0; col < engine->cols; col++)
        if (search->distance[col] != -INFINITY)
            engine->price[col] = bjx_min(engine->price[col] + search->level, 0);
    for (int32_t k = 0; k < search->settled_count; k++) {
        int32_t col = search->settled[k];
        bool is_start = search->via[col].row == RELEASED;
        engine->price[col] = is_start ? 0 : bjx_min(engine->price[col] + search->settled_at[k], 0);
    }
}

/* Marks the rows on the path to `col` as used. False if it meets one that already is. */
static bool claim_path(bjx_engine *engine, int32_t col) {
    bjx_search *search = engine->search;
    while (col >= 0 && search->via[col].row != RELEASED) {
        int32_t row = search->via[col].row;
        if (search->visits[row].base == INFINITY)
            return false;
        search->visits[row].base = INFINITY;
        col = engine->col_of[row];
    }
    /* Two paths that share a column also share its holder, which comes later on both. */
    return true;
}

void bjx_rescue_stranded_columns(bjx_engine *engine) {
    bjx_search *search = engine->search;
    while (bjx_is_running(engine) && grow_tree_to_stranded(engine)) {
        raise_prices(engine);
        for (int32_t k = 0; k < search->settled_count; k++) {
            int32_t col = search->settled[k];
            if (has_room(engine, col) && engine->price[col] < 0 && claim_path(engine, col))
                shift_along_path(engine, col, search->via[col]);
        }
    }
}
