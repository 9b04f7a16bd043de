#include "base/stop.h"

#include "base/status.h"

#include <math.h>
#include <time.h>

/* Reading the clock costs about 30 units of work. */
enum {
    WORK_PER_POLL = 100000
};

/* The callback may be slow: Python's has to take the interpreter's lock. */
static const double SECONDS_PER_QUESTION = 0.02;

double bjx_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bjx_error bjx_stop_start(bjx_stop *stop, const bjx_control *control, bjx_fault *fault) {
    if (!(control->time_limit >= 0))
        return bjx_invalid(fault, "time_limit is %g; give a positive number of seconds",
                           control->time_limit);
    if (control->threads < 0)
        return bjx_invalid(fault, "threads is %d; give a positive number", control->threads);
    *stop = (bjx_stop){
        .deadline = control->time_limit > 0 ? bjx_now() + control->time_limit : INFINITY,
        .should_stop = control->should_stop,
        .context = control->context,
        .work_until_poll = WORK_PER_POLL,
    };
    return BJX_OK;
}

bjx_stop bjx_stop_for_worker(const bjx_stop *parent, atomic_bool *team, int worker) {
    bjx_stop stop = *parent;
    stop.team = team;
    if (worker != 0)
        stop.should_stop = NULL;
    return stop;
}

static bool caller_wants_to_stop(bjx_stop *stop, double now) {
    if (!stop->should_stop || now < stop->next_question)
        return false;
    stop->next_question = now + SECONDS_PER_QUESTION;
    return stop->should_stop(stop->context);
}

bool bjx_stop_poll(bjx_stop *stop) {
    if (!stop->stopped) {
        double now = bjx_now();
        stop->stopped = now >= stop->deadline || (stop->team && atomic_load(stop->team)) ||
                        caller_wants_to_stop(stop, now);
    }
    if (stop->stopped && stop->team)
        atomic_store(stop->team, true);
    stop->work_until_poll = stop->stopped ? -1 : WORK_PER_POLL;
    return stop->stopped;
}

static bool has_stopped(void *stop) {
    return bjx_stop_poll(stop);
}

bjx_control bjx_control_within(bjx_stop *stop) {
    return (bjx_control){.threads = 1, .should_stop = has_stopped, .context = stop};
}
