#include "base/helpers.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* A job, and what a new thread would have inherited from its caller. */
typedef struct order {
    void (*job)(void *argument); /* NULL ends the thread */
    void *argument;
    fenv_t arithmetic;
#ifdef CPU_COUNT
    cpu_set_t cores;
#endif
} order;

struct bjx_helper {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool has_order;
    order order;
    bjx_helper *next_asleep;
};

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static bjx_helper *first_asleep;
static bool watches_forks;

int bjx_core_count(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (int)online : 1;
}

static void give_order(bjx_helper *helper, const order *next) {
    pthread_mutex_lock(&helper->lock);
    helper->order = *next;
    helper->has_order = true;
    pthread_mutex_unlock(&helper->lock);
    pthread_cond_signal(&helper->wake);
}

static order await_order(bjx_helper *self) {
    pthread_mutex_lock(&self->lock);
    while (!self->has_order)
        pthread_cond_wait(&self->wake, &self->lock);
    self->has_order = false;
    order next = self->order;
    pthread_mutex_unlock(&self->lock);
    return next;
}

/* Linux often queues a waking thread behind its busy caller for a millisecond or more, though
 * another core is idle. So the helper wakes elsewhere, and then lets go of that rule. */
static void steer_elsewhere(const bjx_helper *helper, order *next) {
#ifdef CPU_COUNT
    int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof next->cores, &next->cores) != 0)
        return;
    cpu_set_t others = next->cores;
    if (CPU_COUNT(&others) > 1)
        CPU_CLR(here, &others);
    (void)pthread_setaffinity_np(helper->thread, sizeof others, &others);
#endif
}

static void *serve(void *self) {
    for (order next = await_order(self); next.job; next = await_order(self)) {
#ifdef CPU_COUNT
        (void)sched_setaffinity(0, sizeof next.cores, &next.cores);
#endif
        (void)fesetenv(&next.arithmetic);
        next.job(next.argument);
    }
    return NULL;
}

/* Signals are left to the program's own threads, but for those that a fault raises. */
static bool start_thread(bjx_helper *helper) {
    sigset_t blocked;
    sigset_t callers;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    bool started = pthread_create(&helper->thread, NULL, serve, helper) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return started;
}

static bjx_helper *create_helper(void) {
    bjx_helper *helper = malloc(sizeof *helper);
    if (!helper)
        return NULL;
    *helper = (bjx_helper){.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    if (start_thread(helper))
        return helper;
    free(helper);
    return NULL;
}

static void lock_and_empty_pool(void) {
    pthread_mutex_lock(&pool_lock);
    while (first_asleep) {
        bjx_helper *helper = first_asleep;
        first_asleep = helper->next_asleep;
        give_order(helper, &(order){0});
        pthread_join(helper->thread, NULL);
        pthread_cond_destroy(&helper->wake);
        pthread_mutex_destroy(&helper->lock);
        free(helper);
    }
}

static void unlock_pool(void) {
    pthread_mutex_unlock(&pool_lock);
}

__attribute__((constructor)) static void watch_forks(void) {
    watches_forks = pthread_atfork(lock_and_empty_pool, unlock_pool, unlock_pool) == 0;
}

__attribute__((destructor)) static void empty_pool(void) {
    lock_and_empty_pool();
    unlock_pool();
}

bjx_helper *bjx_hire(void (*job)(void *argument), void *argument) {
    pthread_mutex_lock(&pool_lock);
    bjx_helper *helper = first_asleep;
    if (helper)
        first_asleep = helper->next_asleep;
    unlock_pool();
    if (!helper && watches_forks)
        helper = create_helper();
    if (!helper)
        return NULL;
    order next = {.job = job, .argument = argument};
    (void)fegetenv(&next.arithmetic);
    steer_elsewhere(helper, &next);
    give_order(helper, &next);
    return helper;
}

void bjx_release(bjx_helper *helper) {
    pthread_mutex_lock(&pool_lock);
    helper->next_asleep = first_asleep;
    first_asleep = helper;
    unlock_pool();
}
