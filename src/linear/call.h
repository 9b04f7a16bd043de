/* The steps that the public calls of assign.h share. */
#ifndef BJX_LINEAR_CALL_H
#define BJX_LINEAR_CALL_H

#include "linear/exact/solve.h"

/* One problem on its way from the caller's input to the caller's result. */
typedef struct bjx_call {
    const bjx_assign_options *options;
    bjx_assignment *result;
    bjx_scratch scratch;
    bjx_stop own_stop;
    bjx_solver solver;
    bjx_reading reading;
    bjx_source source;
    bjx_solution solution;
    const struct bjx_network_watcher *watcher; /* or NULL */
} bjx_call;

/* Checks the options, which may be NULL. The clock starts now, unless `stop` is given.
 * Whatever this returns, end with bjx_close_call. */
bjx_error bjx_open_call(bjx_call *call, const bjx_assign_options *options, bjx_workspace *workspace,
                        bjx_stop *stop, bjx_assignment *result);

/* Makes the source from a matrix, solves it, and fills the result. */
bjx_error bjx_solve_matrix(bjx_call *call, const bjx_matrix *cost);

/* The error that an outcome amounts to, if any. */
bjx_error bjx_outcome_error(bjx_outcome outcome, bjx_fault *fault);

static inline bjx_error bjx_close_call(bjx_call *call, bjx_error error) {
    bjx_scratch_close(&call->scratch);
    return error;
}

#endif
