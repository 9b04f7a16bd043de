#include "process.h"

#include <errno.h>
#include <float.h>
#include <jansson.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct timespec started;
static volatile sig_atomic_t interrupted;
static const char *_Atomic unfinished_file;

/* Jansson would take a lack of memory for bad syntax, or leave a string out. */
static void *allocate_for_jansson(size_t size) {
    return bjx_need(malloc(size));
}

void bjx_start_process(void) {
    clock_gettime(CLOCK_MONOTONIC, &started);
    (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes is reported, as a full disk is */
    json_set_alloc_funcs(allocate_for_jansson, free);
}

int bjx_end_process(int status) {
    if (fflush(stdout) != 0 || ferror(stdout))
        bjx_fail("cannot write to standard output: %s", strerror(errno));
    bjx_stop_catching_interrupts();
    if (interrupted)
        (void)raise(SIGINT);
    return status;
}

static void note_interrupt(int number) {
    (void)number;
    interrupted = 1;
}

static bool should_stop(void *context) {
    (void)context;
    return interrupted;
}

bool bjx_was_interrupted(void) {
    return interrupted;
}

/* A shell's background jobs ignore Ctrl-C, and must go on doing so. */
static void handle_interrupts(void (*handler)(int)) {
    struct sigaction action;
    if (sigaction(SIGINT, NULL, &action) != 0 || action.sa_handler == SIG_IGN)
        return;
    action =
        (struct sigaction){.sa_handler = handler, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
}

void bjx_stop_catching_interrupts(void) {
    handle_interrupts(SIG_DFL);
}

static void remove_unfinished_file(void) {
    const char *path = unfinished_file;
    if (path)
        unlink(path);
}

static void end_by_signal(int number) {
    remove_unfinished_file();
    (void)raise(number);
}

void bjx_set_unfinished_file(const char *path) {
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    const struct sigaction ending = {.sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND};
    unfinished_file = path;
    for (size_t k = 0; path && k < sizeof endings / sizeof *endings; k++) {
        struct sigaction action;
        if (sigaction(endings[k], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(endings[k], &ending, NULL);
    }
}

double bjx_seconds_so_far(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)(now.tv_sec - started.tv_sec) + (double)(now.tv_nsec - started.tv_nsec) * 1e-9;
}

void bjx_start_solving(bjx_control *control) {
    handle_interrupts(note_interrupt);
    control->should_stop = should_stop;
    if (control->time_limit > 0)
        control->time_limit = fmax(control->time_limit - bjx_seconds_so_far(), DBL_MIN);
}

void bjx_fail(const char *format, ...) {
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    remove_unfinished_file();
    (void)fflush(stdout);
    bjx_print(stderr, "bijex: ");
    bjx_print_safely(stderr, message);
    bjx_print(stderr, "\n");
    _Exit(BJX_EXIT_BAD_INPUT);
}

void bjx_fail_on(bjx_error error, const char *subject, const bjx_fault *fault) {
    if (error != BJX_OK)
        bjx_fail("%s: %s", subject, fault->message);
}

bool bjx_succeeded(bjx_error error) {
    if (error == BJX_OUT_OF_MEMORY)
        bjx_fail("out of memory");
    return error == BJX_OK;
}

void *bjx_need(void *memory) {
    if (!memory)
        bjx_fail("out of memory");
    return memory;
}

void *bjx_allocate(size_t count, size_t size) {
    return bjx_need(calloc(count ? count : 1, size ? size : 1));
}

char *bjx_format_text(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return bjx_need(length < 0 ? NULL : text);
}

void bjx_print(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(out, format, arguments);
    va_end(arguments);
}

void bjx_print_safely(FILE *out, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool is_wide_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        (void)fputc(*at < ' ' || *at == 0x7f || is_wide_control ? '?' : *at, out);
        at += is_wide_control;
    }
}
