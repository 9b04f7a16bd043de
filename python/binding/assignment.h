/* bijex.Assignment: an answer and its arrays in one allocation. */
#ifndef BIJEX_PYTHON_ASSIGNMENT_H
#define BIJEX_PYTHON_ASSIGNMENT_H

#include "binding.h"

#include "bijex/assign.h"

enum {
    BJX_PY_ASSIGNMENT_ARRAYS = 8
};

typedef struct bjx_py_assignment {
    PyObject header;
    PyObject *arrays[BJX_PY_ASSIGNMENT_ARRAYS]; /* NumPy's, each NULL until first asked for */
    PyObject *names;                            /* (of rows, of columns), or NULL */
    size_t block_kind;                          /* see spare.h */
    bjx_assignment answer;
    int64_t block[];
} bjx_py_assignment;

bool bjx_py_add_assignment_type(PyObject *module);

/* An object whose `answer` is ready for the library to fill. */
bjx_py_assignment *bjx_py_new_assignment(size_t rows, size_t cols, PyObject *names);

/* Copies `answer` without the interpreter's lock; NULL, and no exception, if memory runs out.
 * The copy is plain memory, to be freed with free(), until it is adopted. */
bjx_py_assignment *bjx_py_copy_assignment(const bjx_assignment *answer);
PyObject *bjx_py_adopt_assignment(bjx_py_assignment *copy, PyObject *names);

/* Takes over `result` and returns it, or raises what the library's call reported. */
PyObject *bjx_py_deliver_assignment(bjx_py_assignment *result, bjx_error error);

/* Borrows the answer inside an Assignment; leaves `*answer` alone if none is given. */
bool bjx_py_read_assignment(PyObject *value, const char *name, const bjx_assignment **answer);

/* An exact int for integer costs, else a float. */
PyObject *bjx_py_from_total(const bjx_total *total);

#endif
