#include "spare.h"

#include <stdlib.h>

/* A block of kind k has k steps. Larger blocks are left to malloc. */
enum {
    STEP = 256,
    KINDS = 512,
    MOST_SPARE_STEPS = 16384
};

static void *first_spare[KINDS]; /* each block begins with a pointer to the next */
static size_t spare_steps;

void *bjx_py_take_block(size_t size, size_t *kind) {
    *kind = size / STEP + 1 < KINDS ? size / STEP + 1 : 0;
    void *block = first_spare[*kind];
    if (!block)
        return malloc(*kind ? *kind * STEP : size);
    first_spare[*kind] = *(void **)block;
    spare_steps -= *kind;
    return block;
}

void bjx_py_give_back(void *block, size_t kind) {
    if (kind == 0 || spare_steps + kind > MOST_SPARE_STEPS) {
        free(block);
        return;
    }
    *(void **)block = first_spare[kind];
    first_spare[kind] = block;
    spare_steps += kind;
}
