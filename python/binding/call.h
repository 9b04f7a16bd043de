/* What surrounds a call into the library: the interpreter's lock, Ctrl-C, scratch and errors. */
#ifndef BIJEX_PYTHON_CALL_H
#define BIJEX_PYTHON_CALL_H

#include "binding.h"

typedef struct bjx_py_call {
    bjx_workspace *workspace; /* to pass to the library; may be NULL */
    PyThreadState *thread;    /* set while the lock is released */
    unsigned questions;
    bool interrupted;
} bjx_py_call;

/* Starts the clock, so that converting the input counts against the limit: `control->time_limit`
 * holds a deadline until bjx_py_call_begin turns it into the time that is left. */
bool bjx_py_read_control(PyObject *time_limit, PyObject *threads, bjx_control *control);

/* The size of a call that takes too long to hold the interpreter's lock, however small its input.
 */
#define BJX_PY_LONG_CALL SIZE_MAX

/* `size` is the input's rows plus columns. `control`, if any, is made to watch for Ctrl-C.
 * No Python object may be touched until bjx_py_call_end. */
void bjx_py_call_begin(bjx_py_call *call, size_t size, bjx_control *control);

/* False if a signal handler raised an exception during the call. */
bool bjx_py_call_end(bjx_py_call *call);

/* Raises ValueError or MemoryError. `names` is NULL or the labels (of rows, of columns), which
 * the message then uses for the fault's place. Returns NULL. */
PyObject *bjx_py_raise(bjx_error error, const bjx_fault *fault, PyObject *names);

#endif
