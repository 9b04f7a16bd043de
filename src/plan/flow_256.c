/* The flow for stand-ins such as 1e18 beside ordinary costs, and the longest integers. */
#define LIMBS 4
#include "plan/flow/solve.h"

const bjx_flow_width bjx_flow_256 = {64 * LIMBS, create_flow, destroy_flow, solve_flow};
