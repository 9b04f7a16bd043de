/* The library's threads. They sleep between jobs, since waking one takes a fifth of the time of
 * starting and joining it. Those asleep end before a fork, and when the library is unloaded. */
#ifndef BJX_BASE_HELPERS_H
#define BJX_BASE_HELPERS_H

typedef struct bjx_helper bjx_helper;

/* The cores that the calling thread may run on. */
int bjx_core_count(void);

/* Starts `job` on another thread. NULL if there is none to be had. */
bjx_helper *bjx_hire(void (*job)(void *argument), void *argument);

/* Offers the helper to later callers. Its job has nothing left to do. */
void bjx_release(bjx_helper *helper);

#endif
