#include "base/workspace.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Chunks double between these sizes: few allocations, and little unused at the end. Under ASan each
 * request gets a chunk of its own, so that its end is watched and a test can make it fail. */
enum {
    FIRST_CHUNK_BYTES = 1 << 15,
#ifdef BJX_SEPARATE_CHUNKS
    LARGEST_SHARED_CHUNK_BYTES = 0
#else
    LARGEST_SHARED_CHUNK_BYTES = 1 << 24
#endif
};

enum {
    HUGE_PAGE_BYTES = 1 << 21
};

struct bjx_chunk {
    bjx_chunk *next;
    char *start;
    size_t bytes;
};

bjx_workspace *bjx_workspace_create(void) {
    return calloc(1, sizeof(bjx_workspace));
}

void bjx_workspace_destroy(bjx_workspace *workspace) {
    if (workspace)
        bjx_workspace_clear(workspace);
    free(workspace);
}

void bjx_workspace_trim(bjx_workspace *workspace, size_t bytes) {
    if (!workspace)
        return;
    bjx_chunk **link = &workspace->chunks;
    for (; *link && (*link)->bytes < bytes; link = &(*link)->next)
        bytes -= (*link)->bytes;
    while (*link) {
        bjx_chunk *chunk = *link;
        *link = chunk->next;
        free(chunk);
    }
}

void bjx_workspace_clear(bjx_workspace *workspace) {
    bjx_workspace_trim(workspace, 0);
    *workspace = (bjx_workspace){0};
}

/* Solvers jump about in their large arrays, and with small pages most jumps would miss the
 * processor's page table. It is only advice, so failure does not matter. */
static void advise_huge_pages(char *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    size_t lead = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    if (bytes >= lead + HUGE_PAGE_BYTES)
        (void)madvise(memory + lead, (bytes - lead) & -(size_t)HUGE_PAGE_BYTES, MADV_HUGEPAGE);
#endif
}

static bjx_chunk *create_chunk(size_t bytes, const bjx_chunk *previous) {
    size_t usual = previous ? 2 * previous->bytes : FIRST_CHUNK_BYTES;
    if (usual > LARGEST_SHARED_CHUNK_BYTES)
        usual = LARGEST_SHARED_CHUNK_BYTES;
    if (bytes < usual)
        bytes = usual;
    bjx_chunk *chunk = malloc(sizeof *chunk + BJX_ALIGNMENT + bytes);
    if (!chunk)
        return NULL;
    advise_huge_pages((char *)chunk, bytes);
    char *payload = (char *)(chunk + 1);
    *chunk = (bjx_chunk){.start = payload + (-(uintptr_t)payload % BJX_ALIGNMENT), .bytes = bytes};
    return chunk;
}

void *bjx_take_from_next_chunk(bjx_workspace *workspace, size_t count, size_t size) {
    if (size && count > PTRDIFF_MAX / 2 / size) {
        workspace->failed = true;
        return NULL;
    }
    size_t bytes = (count * size + BJX_ALIGNMENT - 1) & ~(size_t)(BJX_ALIGNMENT - 1);
    bjx_chunk **link = workspace->top.chunk ? &workspace->top.chunk->next : &workspace->chunks;
    bjx_chunk *chunk = *link;
    /* A spare chunk that is too small is replaced, so that growing calls leave no litter. */
    if (!chunk || chunk->bytes < bytes) {
        chunk = create_chunk(bytes, workspace->top.chunk);
        if (!chunk) {
            workspace->failed = true;
            return NULL;
        }
        chunk->next = *link ? (*link)->next : NULL;
        free(*link);
        *link = chunk;
    }
    workspace->top = (bjx_mark){chunk, chunk->start + bytes, chunk->start + chunk->bytes};
    return chunk->start;
}
