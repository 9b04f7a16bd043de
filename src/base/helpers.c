#include "base/helpers.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

/* Among all the program's calls at once. Past this, callers do the work themselves. */
enum {
    MOST_HELPERS = 256
};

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
    bool has_thread, is_hired; /* guarded by the pool's lock */
};

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static bjx_helper helpers[MOST_HELPERS];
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
    *helper = (bjx_helper){.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    sigset_t blocked;
    sigset_t callers;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    helper->has_thread = pthread_create(&helper->thread, NULL, serve, helper) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return helper->has_thread;
}

static void lock_and_empty_pool(void) {
    pthread_mutex_lock(&pool_lock);
    for (bjx_helper *helper = helpers; helper < helpers + MOST_HELPERS; helper++) {
        if (!helper->has_thread || helper->is_hired)
            continue;
        give_order(helper, &(order){0});
        pthread_join(helper->thread, NULL);
        pthread_cond_destroy(&helper->wake);
        pthread_mutex_destroy(&helper->lock);
        helper->has_thread = false;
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

static bjx_helper *claim_helper(void) {
    pthread_mutex_lock(&pool_lock);
    bjx_helper *helper = helpers;
    while (helper < helpers + MOST_HELPERS && helper->is_hired)
        helper++;
    bool is_ready = helper < helpers + MOST_HELPERS && (helper->has_thread || start_thread(helper));
    if (is_ready)
        helper->is_hired = true;
    unlock_pool();
    return is_ready ? helper : NULL;
}

bjx_helper *bjx_hire(void (*job)(void *argument), void *argument) {
    bjx_helper *helper = watches_forks ? claim_helper() : NULL;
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
    helper->is_hired = false;
    unlock_pool();
}
