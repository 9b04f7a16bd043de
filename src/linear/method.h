/* The named methods of bjx_assign_options, which run in place of the default solver. */
#ifndef BJX_LINEAR_METHOD_H
#define BJX_LINEAR_METHOD_H

#include "linear/call.h"

bjx_error bjx_check_method(const bjx_assign_options *options, bjx_fault *fault);

/* Solves call->source into call->solution. Gives BJX_DECLINED if the network does not converge. */
bjx_outcome bjx_run_method(bjx_call *call);

#endif
