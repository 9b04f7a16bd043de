/* An auction for the places at each sensor, which gives sparse plans their start.
 *
 * A unit of demand bids for its best sensor what it would lose by going to its second best, plus an
 * increment. A full sensor turns out its lowest bidder, and its toll is the lowest bid that it
 * keeps. Then each sensor that has both a toll and room cuts the toll until a unit comes. Phases of
 * shrinking increments bring the tolls close to the best prices; how close affects only speed. */
#ifndef BJX_PLAN_TOLLS_MARKET_H
#define BJX_PLAN_TOLLS_MARKET_H

#include "linear/exact/bidding.h"
#include "plan/model.h"

typedef struct bjx_bid {
    double amount;
    int32_t unit;
} bjx_bid;

/* A sensor's places. */
typedef struct bjx_stall {
    bjx_bid *bids; /* a heap, with the lowest first; kept only while units bid */
    int32_t load, room;
} bjx_stall;

/* The units of one task. */
typedef struct bjx_units {
    int32_t first, end;
} bjx_units;

typedef struct bjx_bidder {
    const int32_t *cols;
    const double *costs;
    double skip;
    int32_t count;
    bjx_units units;
} bjx_bidder;

/* A task, as one of its sensors sees it. */
typedef struct bjx_customer {
    double cost;
    bjx_units units;
} bjx_customer;

typedef struct bjx_seat {
    double paid;
    int32_t col;
} bjx_seat;

typedef struct bjx_market {
    bjx_model *model;
    int64_t entries;
    /* The flow's dear skip is so far above any likely path that it would add phases. */
    double flow_skip, dear_skip;
    double grain; /* of the costs, or 0 */
    double last_increment;

    int32_t units;
    int32_t idle;  /* the column after the sensors, with no toll, for units that have no sensor */
    double *tolls; /* +inf for a closed sensor */
    bjx_stall *stalls;
    bjx_bidder *bidders; /* by unit */
    bjx_seat *seats;     /* by unit */
    int64_t *offsets;    /* by column, into `customers` */
    bjx_customer *customers;
    bjx_ring queue;  /* of the units that are to bid, or of the sensors that are to cut */
    double *scratch; /* as long as a row */
    bjx_stop *stop;
    int64_t work_left; /* in this phase */
} bjx_market;

/* market.c */
/* Takes and fills the arrays, but for `tolls`, which is given. False if memory runs out. */
bool bjx_open_market(bjx_market *market, bjx_workspace *workspace);

/* scales.c */
/* Sets the dear skip, the grain and the last increment. */
void bjx_choose_scales(bjx_market *market);

/* phase.c */
/* Seats every unit afresh, within `increment` of its least net cost. False if it is stopped, or
 * takes more than `work`. */
bool bjx_run_toll_phase(bjx_market *market, double increment, int64_t work);
/* The best seat that a unit could move to; it may cost +inf. */
bjx_seat bjx_second_choice(bjx_market *market, int32_t unit);

/* margins.c */
/* After the last phase, where costs have few ties. False if memory runs out. */
bool bjx_widen_margins(bjx_market *market, bjx_workspace *workspace);

#endif
