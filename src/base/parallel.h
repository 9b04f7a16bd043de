/* The library's only use of threads: a loop that several share. */
#ifndef BJX_BASE_PARALLEL_H
#define BJX_BASE_PARALLEL_H

#include "base/stop.h"

#define BJX_MAX_WORKERS 64

/* `worker` numbers the thread, from 0 for the caller's, and `stop` is that thread's own. */
typedef void (*bjx_task)(void *context, size_t index, int worker, bjx_stop *stop);

/* How many workers a job merits, given bjx_control.threads and its work in nanoseconds. */
int bjx_worker_count(int threads, double work);

/* Runs `task` once for every index below `count`, also after a stop, on up to `workers` threads.
 * Threads that cannot be started leave their share to the others. */
void bjx_parallel_for(size_t count, int workers, bjx_stop *stop, bjx_task task, void *context);

#endif
