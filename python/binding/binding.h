/* Python's limited API and NumPy's, set up alike for every file of the extension. */
#ifndef BIJEX_PYTHON_BINDING_H
#define BIJEX_PYTHON_BINDING_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL bjx_py_numpy_api
#ifndef BJX_PY_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "bijex/base.h"

#include <stdlib.h>

/* Functions that return bool or a pointer set a Python exception when they give false or NULL. */

/* A row of a method table, for a function with METH_FASTCALL | METH_KEYWORDS parameters. */
#define BJX_PY_FUNCTION(name, function, doc)                                                       \
    { name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL | METH_KEYWORDS, doc }

/* Each file that defines Python functions lists them in one table, which module.c registers. */
extern PyMethodDef bjx_py_assign_functions[];
extern PyMethodDef bjx_py_batch_functions[];
extern PyMethodDef bjx_py_drop_in_functions[];
extern PyMethodDef bjx_py_match_functions[];
extern PyMethodDef bjx_py_model_functions[];
extern PyMethodDef bjx_py_network_functions[];
extern PyMethodDef bjx_py_qap_functions[];
extern PyMethodDef bjx_py_plan_functions[];
extern PyMethodDef bjx_py_read_functions[];
extern PyMethodDef bjx_py_sweep_functions[];
extern PyMethodDef bjx_py_train_functions[];
extern PyMethodDef bjx_py_tsp_functions[];
extern PyMethodDef bjx_py_verify_functions[];

/* A bjx_blas_finder. */
void *bjx_py_find_blas(const char *name);

/* A function written in Python, imported on first use and kept. */
typedef struct bjx_py_helper {
    const char *module, *name;
    PyObject *function;
} bjx_py_helper;

/* Calls `helper` with a tuple of arguments, described as for Py_BuildValue: "(Os)", say. */
PyObject *bjx_py_call_helper(bjx_py_helper *helper, const char *format, ...);

/* An uninitialised 1-D array; `type` is NumPy's number for its elements. */
PyObject *bjx_py_new_vector(size_t count, int type);

static inline void *bjx_py_data(PyObject *array) {
    return PyArray_DATA((PyArrayObject *)array);
}

static inline PyObject *bjx_py_or_none(PyObject *object) {
    return object ? object : Py_None;
}

#endif
