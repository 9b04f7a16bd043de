/* The flow for costs that span the whole range of doubles. */
#define LIMBS BJX_MOST_LIMBS
#include "plan/flow/solve.h"

const bjx_flow_width bjx_flow_widest = {64 * LIMBS, create_flow, destroy_flow, solve_flow};
