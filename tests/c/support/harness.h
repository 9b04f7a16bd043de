/* cmocka, and what every test program shares. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "bijex/base.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* The exit status of a test program: 77, a skip, if the processor lacks the instruction set. */
#define RUN_TESTS(tests) (lacks_instruction_set() ? 77 : cmocka_run_group_tests(tests, NULL, NULL))

static inline bool lacks_instruction_set(void) {
    const char *wanted = getenv("BIJEX_SIMD");
    return wanted && strcmp(wanted, bjx_simd_name()) != 0;
}

/* Zeroed memory for `count` items. Never NULL. */
static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        abort();
    return memory;
}

static inline void assert_says(const bjx_fault *fault, const char *words) {
    if (!strstr(fault->message, words))
        fail_msg("\"%s\" lacks \"%s\"", fault->message, words);
}

#endif
