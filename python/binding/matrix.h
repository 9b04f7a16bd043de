/* Turns what users pass into a bjx_matrix, in place where the library can read it. */
#ifndef BIJEX_PYTHON_MATRIX_H
#define BIJEX_PYTHON_MATRIX_H

#include "binding.h"

#include <math.h>

/* Start from {0}, and release it whether or not it was read. */
typedef struct bjx_py_matrix {
    bjx_matrix view;
    PyObject *values, *forbidden, *offsets, *indices; /* the arrays behind `view`, or NULL */
    PyObject *names;                                  /* (of rows, of columns), or NULL */
} bjx_py_matrix;

/* The value that forbids a pair. Where none does, pass NAN. */
static inline double bjx_py_forbidding(bool maximize) {
    return maximize ? -INFINITY : INFINITY;
}

/* Takes nested lists, arrays and all that bijex._inputs unwraps. `name` is for messages. */
bool bjx_py_read_matrix(PyObject *object, const char *name, double forbidding,
                        bjx_py_matrix *matrix);

/* Whether `object` is a 2-D array whose values fit one of the library's types. */
bool bjx_py_is_numeric_array(PyObject *object);

/* Takes an array that passes bjx_py_is_numeric_array, ignoring any mask. */
bool bjx_py_read_array(PyObject *array, bjx_py_matrix *matrix);

/* Whether `object` is a list or tuple of lists or tuples. */
bool bjx_py_is_nested_list(PyObject *object);

/* Takes a nested list. Integers stay exact, also beside `forbidding`. */
bool bjx_py_read_lists(PyObject *lists, const char *name, double forbidding, bjx_py_matrix *matrix);

/* Rows plus columns, the measure that bjx_py_call_begin takes. */
static inline size_t bjx_py_matrix_size(const bjx_py_matrix *matrix) {
    return matrix->view.rows + matrix->view.cols;
}

static inline void bjx_py_release_matrix(bjx_py_matrix *matrix) {
    Py_CLEAR(matrix->values);
    Py_CLEAR(matrix->forbidden);
    Py_CLEAR(matrix->offsets);
    Py_CLEAR(matrix->indices);
    Py_CLEAR(matrix->names);
}

/* NumPy's number for each bjx_dtype. */
extern const int bjx_py_numpy_types[];

#endif
