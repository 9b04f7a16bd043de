/* What the verifiers of every verb share. */
#ifndef BIJEX_PYTHON_VERIFY_H
#define BIJEX_PYTHON_VERIFY_H

#include "binding.h"

#include "bijex/verify.h"

static inline const void *bjx_py_data_or_null(PyObject *array) {
    return PyArray_Check(array) ? bjx_py_data(array) : NULL;
}

/* `parts` is what bijex._verify splits a total into. */
bool bjx_py_read_total(PyObject *parts, bjx_total *total);

/* The fields of a bijex.Verdict. */
PyObject *bjx_py_from_verdict(const bjx_verdict *verdict);

#endif
