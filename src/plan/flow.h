/* The solver: a least-cost flow among the sensors, in exact fixed-point numbers.
 *
 * Every sensor is a node with a price, and one more node takes the demand that is left unserved.
 * Each unit of demand sits where its cost less the price is least. A sensor with too many units
 * passes one on along a shortest path of moves, and prices fall so that this stays true. The same
 * repair serves a first solve and every later change.
 *
 * The aims are folded into one number per pair. The code is in flow/, once for every width. */
#ifndef BJX_PLAN_FLOW_H
#define BJX_PLAN_FLOW_H

#include "plan/model.h"

/* The powers of two that a problem's numbers are built from. */
typedef struct bjx_scale {
    int unit;      /* the lowest bit; every cost is a multiple of it */
    int tie;       /* the discount on a previous pair, below any real difference */
    int dear_skip; /* leaving demand that has no skip cost; above any path of moves */
} bjx_scale;

/* Bits above `dear_skip`. Prices drift by a few dear skips at most in each solve, and a flow whose
 * prices have used half of these starts afresh. */
#define BJX_FLOW_HEADROOM 20

typedef struct bjx_flow bjx_flow;

typedef struct bjx_flow_width {
    int bits;
    /* NULL if memory runs out. The flow borrows the model. */
    bjx_flow *(*create)(bjx_model *model, bjx_scale scale);
    void (*destroy)(bjx_flow *flow);
    /* Follows the model's edits, and writes the plan into it. After any outcome but BJX_SOLVED
     * the flow is fit only to be destroyed; BJX_OUT_OF_RANGE asks for a new one. */
    bjx_outcome (*solve)(bjx_flow *flow, const bjx_solver *solver);
} bjx_flow_width;

extern const bjx_flow_width bjx_flow_128, bjx_flow_256, bjx_flow_widest;

#endif
