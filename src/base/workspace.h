/* A stack of scratch memory. Take all the arrays of a step, then test `failed` once. */
#ifndef BJX_BASE_WORKSPACE_H
#define BJX_BASE_WORKSPACE_H

#include "bijex/base.h"

/* One cache line, and the widest vector. */
#define BJX_ALIGNMENT 64

typedef struct bjx_chunk bjx_chunk;

/* A place in the stack. */
typedef struct bjx_mark {
    bjx_chunk *chunk; /* NULL before the first chunk */
    char *next, *end;
} bjx_mark;

/* A zeroed workspace is empty and ready. */
struct bjx_workspace {
    bjx_mark top;
    bjx_chunk *chunks;
    bool failed; /* a request was refused since the last rewind */
};

void *bjx_take_from_next_chunk(bjx_workspace *workspace, size_t count, size_t size);

/* Uninitialised, aligned memory for `count` items, or NULL. */
static inline void *bjx_take(bjx_workspace *workspace, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        bytes >= (uintptr_t)workspace->top.end - (uintptr_t)workspace->top.next)
        return bjx_take_from_next_chunk(workspace, count, size);
    void *memory = workspace->top.next;
    workspace->top.next += (bytes + BJX_ALIGNMENT - 1) & ~(size_t)(BJX_ALIGNMENT - 1);
    return memory;
}

#define BJX_TAKE(workspace, count, type) ((type *)bjx_take(workspace, count, sizeof(type)))

/* Gives back all that was taken since `workspace->top` was `mark`. */
static inline void bjx_rewind(bjx_workspace *workspace, bjx_mark mark) {
    workspace->top = mark;
    workspace->failed = false;
}

/* Frees the memory of a workspace, and leaves it empty. */
void bjx_workspace_clear(bjx_workspace *workspace);

/* The scratch memory of one public call: the caller's workspace, or a temporary one. */
typedef struct bjx_scratch {
    bjx_workspace *workspace;
    bjx_workspace temporary;
    bjx_mark start;
} bjx_scratch;

static inline bjx_workspace *bjx_scratch_open(bjx_scratch *scratch, bjx_workspace *given) {
    scratch->temporary = (bjx_workspace){0};
    scratch->workspace = given ? given : &scratch->temporary;
    scratch->start = scratch->workspace->top;
    return scratch->workspace;
}

static inline void bjx_scratch_close(bjx_scratch *scratch) {
    bjx_rewind(scratch->workspace, scratch->start);
    if (scratch->temporary.chunks)
        bjx_workspace_clear(&scratch->temporary);
}

#endif
