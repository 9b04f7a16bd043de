/* The life of the process: its clock, Ctrl-C, memory, messages and exit status. */
#ifndef BJX_CLI_PROCESS_H
#define BJX_CLI_PROCESS_H

#include "bijex/base.h"

#include <stdio.h>

enum {
    BJX_EXIT_ANSWERED,
    BJX_EXIT_UNANSWERED, /* infeasible, stopped, unconverged or rejected */
    BJX_EXIT_BAD_INPUT,
};

void bjx_start_process(void);
double bjx_seconds_so_far(void);

/* Flushes standard output and returns `status`. After Ctrl-C it ends by that signal instead, so
 * that a calling script stops too. */
int bjx_end_process(int status);

/* From here on, Ctrl-C stops the solver that gets `control`, and a second one ends the process.
 * Also takes the time spent so far off its limit. */
void bjx_start_solving(bjx_control *control);

/* From here on, Ctrl-C ends the process at once. */
void bjx_stop_catching_interrupts(void);

bool bjx_was_interrupted(void);

/* Names the file that is being written, or with NULL none. It is removed if the process fails, or
 * is ended by a signal that can be caught. */
void bjx_set_unfinished_file(const char *path);

/* Prints the message to standard error, and exits with BJX_EXIT_BAD_INPUT. */
__attribute__((format(printf, 1, 2))) _Noreturn void bjx_fail(const char *format, ...);

/* Fails with the fault's message, after `subject`, unless `error` is BJX_OK. */
void bjx_fail_on(bjx_error error, const char *subject, const bjx_fault *fault);

/* For trying whether a file is of some kind: false for bad input, but fails if memory ran out. */
bool bjx_succeeded(bjx_error error);

/* Returns `memory`, or fails if it is NULL. */
__attribute__((returns_nonnull)) void *bjx_need(void *memory);

/* Zeroed memory, and formatted text, for free(). */
__attribute__((returns_nonnull)) void *bjx_allocate(size_t count, size_t size);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *bjx_format_text(const char *format,
                                                                             ...);

/* As fprintf. Errors are left on the stream, to be found when it is closed. */
__attribute__((format(printf, 2, 3))) void bjx_print(FILE *out, const char *format, ...);

/* Prints users' text with each control character as "?", so that it cannot steer a terminal. */
void bjx_print_safely(FILE *out, const char *text);

#endif
