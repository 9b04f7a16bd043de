#include "call.h"

#include "arguments.h"

#include <float.h>
#include <math.h>
#include <time.h>

enum {
    /* Up to here a solve takes microseconds; winning the lock back can take milliseconds. */
    LARGEST_SIZE_UNDER_LOCK = 64,
    /* Touching fresh pages can take as long as an easy solve, but more would be missed. */
    MOST_KEPT_BYTES = 32 << 20,
    /* The library asks every 20 ms. Skipping some spares short solves from taking the lock. */
    QUESTIONS_PER_SIGNAL_CHECK = 2,
};

/* Guarded by the interpreter's lock. NULL while a call has it. */
static bjx_workspace *spare_workspace;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

bool bjx_py_read_control(PyObject *time_limit, PyObject *threads, bjx_control *control) {
    size_t thread_count = 0;
    if (!bjx_py_read_number(time_limit, "time_limit", &control->time_limit) ||
        !bjx_py_read_count(threads, "threads", 1, &thread_count))
        return false;
    control->threads = thread_count < INT_MAX ? (int)thread_count : INT_MAX;
    /* Here None is no limit, and zero a budget that has run out. The library refuses less. */
    if (bjx_py_given(time_limit) && control->time_limit >= 0)
        control->time_limit += now();
    return true;
}

static bool handler_raised(void *context) {
    bjx_py_call *call = context;
    if (call->interrupted || ++call->questions % QUESTIONS_PER_SIGNAL_CHECK != 0)
        return call->interrupted;
    if (call->thread)
        PyEval_RestoreThread(call->thread);
    call->interrupted = PyErr_CheckSignals() < 0;
    if (call->thread)
        call->thread = PyEval_SaveThread();
    return call->interrupted;
}

void bjx_py_call_begin(bjx_py_call *call, size_t size, bjx_control *control) {
    *call = (bjx_py_call){0};
    if (control) {
        control->should_stop = handler_raised;
        control->context = call;
        if (control->time_limit > 0)
            control->time_limit = fmax(control->time_limit - now(), DBL_MIN);
    }
    call->workspace = spare_workspace ? spare_workspace : bjx_workspace_create();
    spare_workspace = NULL;
    if (size > LARGEST_SIZE_UNDER_LOCK)
        call->thread = PyEval_SaveThread();
}

bool bjx_py_call_end(bjx_py_call *call) {
    bjx_workspace_trim(call->workspace, MOST_KEPT_BYTES);
    if (call->thread)
        PyEval_RestoreThread(call->thread);
    if (spare_workspace)
        bjx_workspace_destroy(call->workspace);
    else
        spare_workspace = call->workspace;
    return !call->interrupted;
}

PyObject *bjx_py_raise(bjx_error error, const bjx_fault *fault, PyObject *names) {
    static bjx_py_helper raise_invalid = {.module = "bijex._errors", .name = "raise_invalid"};
    if (PyErr_Occurred())
        return NULL;
    if (error == BJX_OUT_OF_MEMORY)
        return PyErr_NoMemory();
    /* %s replaces a character that the message's length cut in two. */
    return bjx_py_call_helper(&raise_invalid, "(NLLO)", PyUnicode_FromFormat("%s", fault->message),
                              (long long)fault->row, (long long)fault->col, bjx_py_or_none(names));
}
