/* What the soft assignment and its gradient share. */
#ifndef BJX_LINEAR_RESNET_SOFT_H
#define BJX_LINEAR_RESNET_SOFT_H

#include "base/status.h"
#include "bijex/soft.h"

#include <math.h>

/* Within this of 0 a weight counts as absent, and within this of 1 a sum as full. */
#define BJX_NEGLIGIBLE_WEIGHT 1e-8

static inline bjx_error bjx_check_smoothing(const bjx_soft_options *options, bjx_fault *fault) {
    if (!options || !(options->smoothing > 0 && options->smoothing < INFINITY))
        return bjx_invalid(fault, "smoothing is %g; give a positive number, in the costs' units",
                           options ? options->smoothing : 0);
    return BJX_OK;
}

#endif
