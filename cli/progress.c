#include "progress.h"

#include "process.h"

#include <unistd.h>

static const double SECONDS_PER_REDRAW = 0.1;

static double last_drawn;

void bjx_show_progress(double seconds, double total, double bound) {
    if (seconds < last_drawn + SECONDS_PER_REDRAW || !isatty(STDERR_FILENO))
        return;
    last_drawn = seconds;
    bjx_print(stderr, "\r%.1f s  best %.12g  bound %.12g\033[K", seconds, total, bound);
}

void bjx_end_progress(void) {
    if (last_drawn > 0)
        bjx_print(stderr, "\r\033[K");
    last_drawn = 0;
}
