/* Preloaded into the command. The allocation numbered FAIL_AT, by whichever library, fails, or
 * raises FAIL_SIGNAL if that is set. FAIL_MARK names a file that is made when it does. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static atomic_long countdown = -1;

__attribute__((constructor)) static void start_counting(void) {
    countdown = strtol(getenv("FAIL_AT"), NULL, 10);
}

static bool should_fail(void) {
    if (atomic_fetch_sub(&countdown, 1) != 0)
        return false;
    close(creat(getenv("FAIL_MARK"), 0600));
    if (getenv("FAIL_SIGNAL"))
        raise((int)strtol(getenv("FAIL_SIGNAL"), NULL, 10));
    errno = ENOMEM;
    return true;
}

/* OpenBLAS is spared while it loads, as its Fortran run time would end the process. */
void *dlopen(const char *path, int mode) {
    void *(*real_dlopen)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    long paused = atomic_exchange(&countdown, -1);
    void *library = real_dlopen(path, mode);
    countdown = paused;
    return library;
}

void *malloc(size_t size) {
    return should_fail() ? NULL : real_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return should_fail() ? NULL : real_calloc(count, size);
}

void *realloc(void *memory, size_t size) {
    return should_fail() ? NULL : real_realloc(memory, size);
}
