/* Many problems at once, a whole problem to a thread. */
#include "base/parallel.h"
#include "base/status.h"
#include "linear/call.h"

/* Nanoseconds that an easy problem takes: at all, and for each cost. */
static const double WORK_PER_PROBLEM = 200, WORK_PER_COST = 1;

/* Threads take problems in runs, so that tiny ones do not fight over the counter, and in enough
 * runs to finish together. */
enum {
    RUNS_PER_WORKER = 32
};

typedef struct worker {
    _Alignas(BJX_ALIGNMENT) bjx_workspace workspace;
    bjx_error error; /* the first that it met, which is at its lowest index */
    size_t failed;
} worker;

typedef struct batch {
    const bjx_matrix *costs;
    bjx_assignment *results;
    size_t count, run_length;
    const bjx_assign_options *options;
    int threads_per_problem;
    worker workers[BJX_MAX_WORKERS];
} batch;

static double estimate_work(const bjx_matrix *cost) {
    return WORK_PER_PROBLEM + WORK_PER_COST * (double)cost->rows * (double)cost->cols;
}

static void solve_run(void *context, size_t run, int number, bjx_stop *stop) {
    batch *all = context;
    worker *self = &all->workers[number];
    bjx_assign_options options = *all->options;
    options.trace = NULL;
    options.control.threads = all->threads_per_problem;
    size_t first = run * all->run_length;
    for (size_t k = first; k < first + all->run_length && k < all->count && !self->error; k++) {
        if (all->options->warm_start)
            options.warm_start = &all->options->warm_start[k];
        bjx_call call;
        bjx_error error = bjx_open_call(&call, &options, &self->workspace, stop, &all->results[k]);
        self->error =
            bjx_close_call(&call, error ? error : bjx_solve_matrix(&call, &all->costs[k]));
        self->failed = k;
    }
}

bjx_error bjx_assign_batch(const bjx_matrix *costs, size_t count, const bjx_assign_options *options,
                           bjx_assignment *results, size_t *failed) {
    static const bjx_assign_options DEFAULTS = {0};
    options = options ? options : &DEFAULTS;
    *failed = 0;
    if (count == 0)
        return BJX_OK;
    bjx_stop stop;
    BJX_TRY(bjx_stop_start(&stop, &options->control, &results[0].fault));

    double work = 0;
    for (size_t k = 0; k < count; k++)
        work += estimate_work(&costs[k]);
    int workers = bjx_worker_count(options->control.threads, work);
    batch all = {.costs = costs,
                 .results = results,
                 .count = count,
                 .run_length = count / ((size_t)workers * RUNS_PER_WORKER) + 1,
                 .options = options,
                 .threads_per_problem = count == 1 ? workers : 1};
    bjx_parallel_for((count + all.run_length - 1) / all.run_length, workers, &stop, solve_run,
                     &all);

    bjx_error error = BJX_OK;
    for (worker *each = all.workers; each < all.workers + workers; each++) {
        bjx_workspace_clear(&each->workspace);
        if (each->error && (!error || each->failed < *failed)) {
            error = each->error;
            *failed = each->failed;
        }
    }
    return error;
}
