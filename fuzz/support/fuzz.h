/* What a fuzz target defines, and what it may use. */
#ifndef BJX_FUZZ_H
#define BJX_FUZZ_H

#include "bijex/names.h"

#include <assert.h>

/* Defined by each target. `variant` is the input's first byte, and chooses among the options;
 * the rest is the file. Every seed is tried with the variants 0 to 31. */
void fuzz(unsigned variant, const uint8_t *bytes, size_t size);

/* Returns whether a reader took its file, and checks that a refusal comes with a reason. */
bool was_read(bjx_error error, const bjx_fault *fault);

/* Checks that `names` is NULL, or has `count` names that each find themselves. */
void check_names(const bjx_names *names, size_t count);

#endif
