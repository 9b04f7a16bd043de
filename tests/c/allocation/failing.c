/* The linker sends the library's allocations here. */
#include "failing.h"

#include <stdatomic.h>

/* How many allocations succeed before one fails; negative when none is to. */
static atomic_long countdown = -1;

static bool should_fail(void) {
    return atomic_fetch_sub(&countdown, 1) == 0;
}

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
void *failing_malloc(size_t size) __asm__("__wrap_malloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *failing_realloc(void *memory, size_t size) __asm__("__wrap_realloc");

void *failing_malloc(size_t size) {
    return should_fail() ? NULL : real_malloc(size);
}

void *failing_calloc(size_t count, size_t size) {
    return should_fail() ? NULL : real_calloc(count, size);
}

void *failing_realloc(void *memory, size_t size) {
    return should_fail() ? NULL : real_realloc(memory, size);
}

void fail_after(long spared) {
    countdown = spared;
}

bool stop_failing(void) {
    return atomic_exchange(&countdown, -1) < 0;
}

void survive(job run, const void *argument) {
    bool has_failed = true;
    for (long spared = 0; has_failed; spared++) {
        fail_after(spared);
        bjx_error error = run(argument);
        has_failed = stop_failing();
        if (error != (has_failed ? BJX_OUT_OF_MEMORY : BJX_OK))
            fail_msg("error %d with %ld allocations spared", error, spared);
        assert_true(has_failed || spared > 0);
    }
}

bjx_error discard(char *document) {
    bjx_error error = document ? BJX_OK : BJX_OUT_OF_MEMORY;
    free(document);
    return error;
}

int main(void) {
    return test_linear() + test_files() + test_searches() + test_learning() > 0;
}
