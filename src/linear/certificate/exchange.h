/* The search for an exchange of pairs that lowers the cost of a matching. */
#ifndef BJX_CERTIFICATE_EXCHANGE_H
#define BJX_CERTIFICATE_EXCHANGE_H

#include "linear/certificate/costs.h"

typedef struct bjx_checked_pairs {
    size_t count;
    size_t *slot_of_line, *line_of_slot, *entry_of_slot; /* BJX_ABSENT where unmatched */
    const double *line_duals, *slot_duals;               /* hints, or NULL */
} bjx_checked_pairs;

/* Which gains are too small to count. Zeroed, every gain counts. */
typedef struct bjx_tolerance {
    double overall;
    /* An exchange in which the costs of magnitude `stand_in` or more cancel out is held to
     * `beside_stand_ins` instead. */
    double stand_in, beside_stand_ins;
} bjx_tolerance;

typedef struct bjx_exchange {
    bool found;
    double gain;
    size_t made, broken; /* numbers of pairs */
    size_t line, slot;   /* a pair that it makes or, if there is none, breaks */
} bjx_exchange;

/* Without a cost limit, only exchanges that keep the number of pairs are tried. Finds none if
 * `costs->stop` ends the search. */
bjx_error bjx_find_exchange(bjx_checked_costs *costs, const bjx_checked_pairs *pairs,
                            bjx_tolerance tolerance, bjx_workspace *workspace,
                            bjx_exchange *exchange, bjx_fault *fault);

#endif
