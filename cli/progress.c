#include "progress.h"

#include "process.h"

#include <stdarg.h>
#include <unistd.h>

static const double SECONDS_PER_REDRAW = 0.1;

static double last_drawn;

void bjx_show_line(double seconds, const char *format, ...) {
    if (seconds < last_drawn + SECONDS_PER_REDRAW || !isatty(STDERR_FILENO))
        return;
    last_drawn = seconds;
    va_list arguments;
    va_start(arguments, format);
    bjx_print(stderr, "\r%.1f s  ", seconds);
    (void)vfprintf(stderr, format, arguments);
    bjx_print(stderr, "\033[K");
    va_end(arguments);
}

void bjx_show_progress(double seconds, double total, double bound) {
    bjx_show_line(seconds, "best %.12g  bound %.12g", total, bound);
}

void bjx_end_progress(void) {
    if (last_drawn > 0)
        bjx_print(stderr, "\r\033[K");
    last_drawn = 0;
}
