/* Time limits and the caller's wish to stop, polled in proportion to the work done. */
#ifndef BJX_BASE_STOP_H
#define BJX_BASE_STOP_H

#include "bijex/base.h"

#include <stdatomic.h>

/* Belongs to one thread. Worker threads each take a bjx_stop_for_worker. */
typedef struct bjx_stop {
    double deadline; /* on the clock of bjx_now; infinite if there is none */
    double next_question;
    bool (*should_stop)(void *context);
    void *context;
    int64_t work_until_poll;
    bool stopped;
    atomic_bool *team; /* raised by whichever thread of a team stops first, or NULL */
} bjx_stop;

/* Monotonic seconds. */
double bjx_now(void);

/* Starts the clock, after checking `control`. */
bjx_error bjx_stop_start(bjx_stop *stop, const bjx_control *control, bjx_fault *fault);

/* The stop of one worker of a team. Only worker 0, the calling thread, asks the callback. */
bjx_stop bjx_stop_for_worker(const bjx_stop *parent, atomic_bool *team, int worker);

/* Reads the clock, and asks the callback if that is due. Once true, it stays true. */
bool bjx_stop_poll(bjx_stop *stop);

/* For a public solver called from within another: one thread, which stops when `stop` does. */
bjx_control bjx_control_within(bjx_stop *stop);

/* Counts `work`, in units of about a nanosecond, and polls when enough has gathered. */
static inline bool bjx_stop_after(bjx_stop *stop, int64_t work) {
    stop->work_until_poll -= work;
    return stop->work_until_poll < 0 && bjx_stop_poll(stop);
}

#endif
