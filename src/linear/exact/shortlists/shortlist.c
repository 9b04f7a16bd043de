/* Keeping the rows' shortlists and bounds. */
#include "base/parallel.h"
#include "linear/exact/shortlists/engine.h"

/* Nanoseconds to make a shortlist from a row's net costs. */
enum {
    WORK_PER_SHORTLIST = 150
};

/* Rows that a thread scans in one go; a multiple of every source's panel. */
enum {
    ROWS_PER_TASK = 16
};

/* Each rival makes two rows be fetched alone, and that is slower than a panel of them. The pass
 * for favourites cannot be stopped, so it is kept to a few hundredths of a second. */
enum {
    ROWS_PER_RIVAL = 6,
    MOST_COSTS_FOR_FAVOURITES = 1 << 25
};

/* Rows that follow within this many count as being read in order. */
enum {
    ROWS_IN_ORDER = 2
};

static void take_scanners(bjx_engine *engine, int count) {
    bjx_workspace *workspace = engine->solver->workspace;
    size_t padded_cols = bjx_round_up((size_t)engine->cols + 1, BJX_SCAN_PADDING);
    size_t row_room = engine->source->panel * bjx_row_pitch(engine->source);
    engine->scanners = BJX_TAKE(workspace, count, bjx_scanner);
    engine->scanner_count = count;
    for (int k = 0; k < count && !workspace->failed; k++) {
        engine->scanners[k] = (bjx_scanner){.rows = BJX_TAKE(workspace, row_room, double)};
        engine->scanners[k].scratch = BJX_TAKE(workspace, padded_cols, double);
        engine->scanners[k].found = BJX_TAKE(workspace, padded_cols, int32_t);
    }
}

static void list_sparse_rows(bjx_engine *engine) {
    const bjx_source *source = engine->source;
    engine->list_cols = source->entry_cols;
    engine->list_costs = source->entry_costs;
    for (int32_t row = 0; row < engine->rows; row++) {
        int64_t begin = source->offsets[row];
        engine->lists[row] =
            (bjx_shortlist){begin, (int32_t)(source->offsets[row + 1] - begin), INFINITY};
    }
    int in_range = 1;
    for (int64_t entry = 0; entry < source->offsets[engine->rows]; entry++)
        in_range &= source->entry_costs[entry] >= -BJX_SAFE_RANGE;
    if (!in_range)
        engine->outcome = BJX_OUT_OF_RANGE;
}

void bjx_take_shortlists(bjx_engine *engine) {
    const bjx_source *source = engine->source;
    bjx_workspace *workspace = engine->solver->workspace;
    engine->lists = BJX_TAKE(workspace, engine->rows, bjx_shortlist);
    if (source->offsets) {
        take_scanners(engine, 1);
        if (!workspace->failed)
            list_sparse_rows(engine);
        return;
    }
    engine->scan_work = WORK_PER_SHORTLIST + (int64_t)(source->work_per_cost * engine->cols);
    take_scanners(engine, bjx_worker_count(source->is_serial ? 1 : engine->solver->threads,
                                           (double)engine->scan_work * engine->rows));
    engine->panel = BJX_TAKE(workspace, source->panel * bjx_row_pitch(source), double);
    size_t room = (size_t)engine->rows * BJX_SHORTLIST_ROOM;
    engine->list_cols = engine->dense_list_cols = BJX_TAKE(workspace, room, int32_t);
    engine->list_costs = engine->dense_list_costs = BJX_TAKE(workspace, room, double);
    if (!workspace->failed)
        bjx_forget_shortlists(engine);
}

void bjx_forget_shortlists(bjx_engine *engine) {
    for (int32_t row = 0; row < engine->rows; row++)
        engine->lists[row] = (bjx_shortlist){(int64_t)row * BJX_SHORTLIST_ROOM, 0, -INFINITY};
}

void bjx_lower_bounds(bjx_engine *engine, double rise) {
    if (engine->source->offsets)
        return;
    double largest_price = 0;
    for (int32_t col = 0; col < engine->cols; col++)
        largest_price = bjx_max(fabs(engine->price[col]), largest_price);
    for (int32_t row = 0; row < engine->rows; row++) {
        double *bound = &engine->lists[row].bound;
        if (*bound < INFINITY)
            *bound -= rise + BJX_ROUNDING * (fabs(*bound) + fabs(rise) + largest_price);
    }
}

/* `scan` comes with the row's costs and its rule for ties. */
static void list_row(const bjx_engine *engine, bjx_scanner *scanner, int32_t row, bjx_scan *scan) {
    scan->cols = engine->cols;
    scan->prices = engine->price;
    scan->skip = bjx_skip_cost(engine, row);

    scan->scratch = scanner->scratch;
    scan->found = scanner->found;
    bjx_shortlist *list = &engine->lists[row];
    list->count = engine->kernels->shortlist(scan, &list->bound);
    if (list->count < 0) {
        scanner->out_of_range = true;
        *list = (bjx_shortlist){list->begin, 0, INFINITY};
    }
    int32_t *cols = engine->dense_list_cols + list->begin;
    double *costs = engine->dense_list_costs + list->begin;
    for (int32_t k = 0, count = list->count; k < count; k++) {
        cols[k] = scan->found[k];
        costs[k] = scan->costs[scan->found[k]];
    }
}

const double *bjx_dense_row(bjx_engine *engine, int32_t row) {
    const bjx_source *source = engine->source;
    size_t pitch = bjx_row_pitch(source);
    if (engine->twin_costs)
        return engine->twin_costs[engine->eldest_twin[row]];
    /* A panel repays its cost only while rows are wanted in order. */
    bool is_in_order = row > engine->last_row_read && row <= engine->last_row_read + ROWS_IN_ORDER;
    engine->last_row_read = row;
    if (row >= engine->panel_end || row < engine->panel_first) {
        if (source->panel == 1 || !is_in_order)
            return bjx_read_row(source, row, engine->scanners[0].rows).costs;
        engine->panel_first = row;
        engine->panel_end = row + source->panel < engine->rows ? row + source->panel : engine->rows;
        source->fetch(source, row, engine->panel_end - row, engine->panel, pitch);
    }
    return engine->panel + (row - engine->panel_first) * pitch;
}

void bjx_rescan(bjx_engine *engine, int32_t row, double slack) {
    row = bjx_eldest_twin(engine, row);
    bjx_scanner *scanner = &engine->scanners[0];
    bjx_scan scan = {.costs = bjx_dense_row(engine, row),

                     .tie_slack = slack,
                     .free_cols = engine->free_cols,
                     .first_tie = bjx_random_below(&engine->random, engine->cols)};
    list_row(engine, scanner, row, &scan);
    engine->rescans++;
    if (scanner->out_of_range)
        engine->outcome = BJX_OUT_OF_RANGE;
    bjx_count_work(engine, engine->scan_work);
}

void bjx_list_favourites(bjx_engine *engine) {
    const bjx_source *source = engine->source;
    if (!source->find_least || (int64_t)engine->rows * engine->cols > MOST_COSTS_FOR_FAVOURITES)
        return;
    bjx_scanner *scanner = &engine->scanners[0];
    const double *costs = scanner->scratch;
    const double *cols = engine->by_col;
    bool in_range = source->find_least(source, scanner->rows, scanner->scratch, engine->by_col);
    bjx_count_work(engine, (int64_t)engine->rows * engine->cols / 4);
    int32_t *admirers = scanner->found;
    for (int32_t row = 0; row < engine->rows; row++)
        admirers[(int32_t)cols[row]] = 0;
    int32_t rivals = 0;
    for (int32_t row = 0; row < engine->rows; row++) {
        rivals += admirers[(int32_t)cols[row]]++ > 0;
        in_range &= costs[row] >= -BJX_SAFE_RANGE;
    }
    /* A full scan reports what is out of range. */
    for (int32_t row = 0; in_range && rivals * ROWS_PER_RIVAL <= engine->rows && row < engine->rows;
         row++) {
        bjx_shortlist *list = &engine->lists[row];
        *list = (bjx_shortlist){list->begin, 1, costs[row]};
        engine->dense_list_cols[list->begin] = (int32_t)cols[row];
        engine->dense_list_costs[list->begin] = costs[row];
    }
}

static bool is_unlisted(const bjx_engine *engine, int32_t row) {
    return engine->lists[row].bound == -INFINITY;
}

static void scan_panel(const bjx_engine *engine, bjx_scanner *scanner, int32_t first, int32_t end) {
    const bjx_source *source = engine->source;
    while (first < end && !is_unlisted(engine, first))
        first++;
    while (first < end && !is_unlisted(engine, end - 1))
        end--;
    size_t pitch = bjx_row_pitch(source);
    if (!source->is_in_place && first < end)
        source->fetch(source, first, end - first, scanner->rows, pitch);
    for (int32_t row = first; row < end; row++) {
        /* Ties start on the diagonal: rows then want different ones, and constant costs give
         * the identity. */
        bjx_scan scan = {.costs = source->is_in_place ? bjx_stored_row(source, row)
                                                      : scanner->rows + (row - first) * pitch,
                         .upcoming = bjx_stored_row(source, row + (row + 1 < engine->rows)),
                         .upcoming_cost_size = source->stored ? source->stored_cost_size : 0,
                         .first_tie = row % engine->cols};
        if (is_unlisted(engine, row))
            list_row(engine, scanner, row, &scan);
    }
}

static void scan_task(void *context, size_t index, int worker, bjx_stop *stop) {
    const bjx_engine *engine = context;
    int32_t panel = engine->source->panel;
    int32_t first = (int32_t)index * ROWS_PER_TASK;
    int32_t end = first + ROWS_PER_TASK < engine->rows ? first + ROWS_PER_TASK : engine->rows;
    for (; first < end && !bjx_stop_after(stop, engine->scan_work * panel); first += panel)
        scan_panel(engine, &engine->scanners[worker], first,
                   first + panel < end ? first + panel : end);
}

void bjx_scan_unlisted(bjx_engine *engine) {
    if (engine->source->offsets || !bjx_is_running(engine))
        return;
    int64_t work = 0;
    for (int32_t row = 0; row < engine->rows; row++)
        work += is_unlisted(engine, row) ? engine->scan_work : 0;
    bjx_parallel_for((engine->rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK,
                     bjx_worker_count(engine->scanner_count, (double)work), engine->solver->stop,
                     scan_task, engine);
    engine->work += work;
    bjx_count_work(engine, 0);
    for (int k = 0; k < engine->scanner_count; k++)
        if (engine->scanners[k].out_of_range)
            engine->outcome = BJX_OUT_OF_RANGE;
}
