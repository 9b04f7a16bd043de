/* The options that every form of linear assignment takes. */
#ifndef BIJEX_PYTHON_ASSIGN_H
#define BIJEX_PYTHON_ASSIGN_H

#include "arguments.h"
#include "assignment.h"

/* A signature ends with these names, and its array of values with this many slots. */
#define BJX_PY_ASSIGN_OPTION_NAMES                                                                 \
    "cost_limit", "maximize", "method", "time_limit", "threads", "template", "sigma"
enum {
    BJX_PY_ASSIGN_OPTIONS = 7
};

bool bjx_py_read_assign_options(PyObject *const values[BJX_PY_ASSIGN_OPTIONS],
                                bjx_assign_options *options);

#endif
