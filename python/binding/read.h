/* What the readers of different problems share. */
#ifndef BIJEX_PYTHON_READ_H
#define BIJEX_PYTHON_READ_H

#include "bijex/names.h"
#include "binding.h"

/* A list of str, or None for NULL. */
PyObject *bjx_py_list_or_none(const bjx_names *names);

/* As bjx_read_options has it. */
bool bjx_py_read_decimal(PyObject *value, char *decimal);

#endif
