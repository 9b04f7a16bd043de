/* Listing who may bid for what. */
#include "plan/tolls/market.h"

#include <string.h>

/* Counts each column's customers two places ahead in `offsets`. */
static void list_bidders(bjx_market *market, const int32_t *every_col) {
    const bjx_model *model = market->model;
    memset(market->offsets, 0, ((size_t)market->idle + 3) * sizeof *market->offsets);
    int32_t unit = 0;
    for (const bjx_job *job = model->jobs; job < model->jobs + model->rows; job++) {
        bjx_bidder who = {.cols = job->entries.cols ? job->entries.cols : every_col,
                          .costs = job->entries.costs,
                          .skip = bjx_skip_estimate(job->task, market->flow_skip),
                          .count = job->entries.count,
                          .units = {unit, unit + bjx_active_units(model, job)}};
        for (int32_t k = 0; k < who.count && unit < who.units.end; k++)
            market->offsets[who.cols[k] + 2]++;
        while (unit < who.units.end)
            market->bidders[unit++] = who;
    }
}

/* A counting sort. `offsets` runs one column ahead, so that filling leaves it right. */
static void list_customers(bjx_market *market) {
    for (int32_t col = 0; col <= market->idle; col++)
        market->offsets[col + 2] += market->offsets[col + 1];
    for (int32_t unit = 0; unit < market->units; unit = market->bidders[unit].units.end) {
        const bjx_bidder *who = &market->bidders[unit];
        for (int32_t k = 0; k < who->count; k++)
            market->customers[market->offsets[who->cols[k] + 1]++] =
                (bjx_customer){who->costs[k], who->units};
    }
}

/* A sensor with a place more than it has customers is never full, whatever its capacity. */
static bool open_stalls(bjx_market *market, bjx_workspace *workspace) {
    size_t places = 0;
    for (int32_t col = 0; col <= market->idle; col++) {
        int32_t capacity =
            col < market->idle ? bjx_usable_capacity(market->model->sensors[col]) : 1;
        int32_t most = (int32_t)(market->offsets[col + 1] - market->offsets[col]) + 1;
        market->stalls[col].room = capacity < most ? capacity : most;
        market->tolls[col] = capacity ? 0 : INFINITY;
        places += (size_t)market->stalls[col].room;
    }
    bjx_bid *bids = BJX_TAKE(workspace, places, bjx_bid);
    for (int32_t col = 0; bids && col <= market->idle; bids += market->stalls[col++].room)
        market->stalls[col].bids = bids;
    return bids != NULL;
}

bool bjx_open_market(bjx_market *market, bjx_workspace *workspace) {
    size_t nodes = (size_t)market->idle + 1;
    market->stalls = BJX_TAKE(workspace, nodes, bjx_stall);
    market->bidders = BJX_TAKE(workspace, market->units, bjx_bidder);
    market->seats = BJX_TAKE(workspace, market->units, bjx_seat);
    market->offsets = BJX_TAKE(workspace, nodes + 2, int64_t);
    market->customers = BJX_TAKE(workspace, market->entries, bjx_customer);
    market->queue.room = market->units > market->idle ? market->units : market->idle;
    market->queue.items = BJX_TAKE(workspace, market->queue.room, int32_t);
    market->scratch = BJX_TAKE(workspace, nodes, double);
    int32_t *every_col = BJX_TAKE(workspace, nodes, int32_t);
    if (workspace->failed)
        return false;
    for (int32_t col = 0; col <= market->idle; col++)
        every_col[col] = col;
    list_bidders(market, every_col);
    list_customers(market);
    return open_stalls(market, workspace);
}
