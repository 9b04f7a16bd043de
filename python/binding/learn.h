/* What the verbs that take a model share with bijex.train. */
#ifndef BIJEX_PYTHON_LEARN_H
#define BIJEX_PYTHON_LEARN_H

#include "matrix.h"

#include "bijex/tsp.h"

/* Decodes the bytes of a bijex.Model, for the caller to free. None gives NULL. */
bool bjx_py_read_model(PyObject *contents, bjx_model **model);

PyObject *bjx_py_from_model(const bjx_model *model);

/* `parts` is a bijex._tsp.Posed, which must outlive the problem. */
bool bjx_py_read_cities(PyObject *parts, bjx_py_matrix *data, bjx_tsp_problem *problem);

#endif
