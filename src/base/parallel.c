#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

/* Nanoseconds of work that repay starting and joining a thread. */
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
#ifdef CPU_COUNT
    cpu_set_t allowed;
#endif
} team;

typedef struct member {
    _Alignas(64) team *team;
    int number;
    bjx_stop stop;
    pthread_t thread;
} member;

static int core_count(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (int)online : 1;
}

int bjx_worker_count(int threads, double work) {
    double merited = work / WORK_PER_WORKER;
    if (threads == 1 || merited < 2)
        return 1;
    int allowed = threads ? threads : core_count();
    if (allowed > BJX_MAX_WORKERS)
        allowed = BJX_MAX_WORKERS;
    return merited < allowed ? (int)merited : allowed;
}

static void *work(void *argument) {
    member *self = argument;
    team *shared = self->team;
    for (size_t index = 0; (index = atomic_fetch_add(&shared->next_index, 1)) < shared->count;)
        shared->task(shared->context, index, self->number, &self->stop);
    atomic_fetch_sub(&shared->running, 1);
    return NULL;
}

#if defined(__GLIBC__) && defined(CPU_COUNT)
static void *work_on_any_core(void *argument) {
    const cpu_set_t *allowed = &((member *)argument)->team->allowed;
    (void)sched_setaffinity(0, sizeof *allowed, allowed);
    return work(argument);
}

/* Linux often queues a new thread behind its busy creator for a millisecond or more, though
 * another core is idle. So the thread starts elsewhere, and then lets go of that rule. */
static bool start_elsewhere(member *self) {
    cpu_set_t others = self->team->allowed;
    int here = sched_getcpu();
    pthread_attr_t attributes;
    if (here < 0 || CPU_COUNT(&others) < 2 || pthread_attr_init(&attributes) != 0)
        return false;
    CPU_CLR(here, &others);
    bool started = pthread_attr_setaffinity_np(&attributes, sizeof others, &others) == 0 &&
                   pthread_create(&self->thread, &attributes, work_on_any_core, self) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static bool start(member *self) {
    if (self->number == 1)
        (void)sched_getaffinity(0, sizeof self->team->allowed, &self->team->allowed);
    return start_elsewhere(self) || pthread_create(&self->thread, NULL, work, self) == 0;
}
#else
static bool start(member *self) {
    return pthread_create(&self->thread, NULL, work, self) == 0;
}
#endif

/* Only the calling thread may ask the stop callback, so it cannot just block in a join. */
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
        if (started > 0 && !start(next)) {
            atomic_fetch_sub(&shared->running, 1);
            break;
        }
    }
    work(&members[0]);
    wait_while_polling(&members[0]);
    for (int k = 1; k < started; k++)
        pthread_join(members[k].thread, NULL);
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
