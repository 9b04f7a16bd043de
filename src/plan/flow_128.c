/* The flow for nearly every problem. */
#define LIMBS 2
#include "plan/flow/solve.h"

const bjx_flow_width bjx_flow_128 = {64 * LIMBS, create_flow, destroy_flow, solve_flow};
