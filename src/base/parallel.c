#include "base/parallel.h"

#include "base/helpers.h"

#include <sched.h>
#include <time.h>

/* Nanoseconds of work that repay waking a thread. */
static const double WORK_PER_WORKER = 150000;

/* The caller waits this long by yielding, since most loops end together, and then by naps. */
static const double SECONDS_BEFORE_NAPPING = 0.002;
static const struct timespec NAP = {.tv_nsec = 200000};

typedef struct team {
    size_t count;
    bjx_task task;
    void *context;
    atomic_size_t next_index;
    atomic_int running;
    atomic_bool stopped;
} team;

typedef struct member {
    _Alignas(64) team *team;
    int number;
    bjx_stop stop;
    bjx_helper *helper;
} member;

int bjx_worker_count(int threads, double work) {
    double merited = work / WORK_PER_WORKER;
    if (threads == 1 || merited < 2)
        return 1;
    int allowed = threads ? threads : bjx_core_count();
    if (allowed > BJX_MAX_WORKERS)
        allowed = BJX_MAX_WORKERS;
    return merited < allowed ? (int)merited : allowed;
}

static void work(void *argument) {
    member *self = argument;
    team *shared = self->team;
    for (size_t index = 0; (index = atomic_fetch_add(&shared->next_index, 1)) < shared->count;)
        shared->task(shared->context, index, self->number, &self->stop);
    atomic_fetch_sub(&shared->running, 1);
}

/* Only the calling thread may ask the stop callback, so it cannot just sleep until the others end.
 */
static void wait_while_polling(member *caller) {
    double began = bjx_now();
    while (atomic_load(&caller->team->running) > 0) {
        bjx_stop_poll(&caller->stop);
        if (bjx_now() - began < SECONDS_BEFORE_NAPPING)
            sched_yield();
        else
            nanosleep(&NAP, NULL);
    }
}

static void run_team(team *shared, int workers, bjx_stop *stop) {
    member members[BJX_MAX_WORKERS];
    int started = 0;
    for (; started < workers; started++) {
        member *next = &members[started];
        *next = (member){.team = shared,
                         .number = started,
                         .stop = bjx_stop_for_worker(stop, &shared->stopped, started)};
        atomic_fetch_add(&shared->running, 1);
        next->helper = started > 0 ? bjx_hire(work, next) : NULL;
        if (started > 0 && !next->helper) {
            atomic_fetch_sub(&shared->running, 1);
            break;
        }
    }
    work(&members[0]);
    wait_while_polling(&members[0]);
    for (int k = 1; k < started; k++)
        bjx_release(members[k].helper);
    stop->next_question = members[0].stop.next_question;
    stop->stopped |= atomic_load(&shared->stopped);
    bjx_stop_poll(stop);
}

void bjx_parallel_for(size_t count, int workers, bjx_stop *stop, bjx_task task, void *context) {
    if (workers > 1 && count > 1) {
        team shared = {.count = count, .task = task, .context = context};
        run_team(&shared, count < (size_t)workers ? (int)count : workers, stop);
        return;
    }
    for (size_t index = 0; index < count; index++)
        task(context, index, 0, stop);
}
