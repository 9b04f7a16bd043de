/* Turns what bijex._graph.pack gives into a bjx_graph. */
#ifndef BIJEX_PYTHON_GRAPH_H
#define BIJEX_PYTHON_GRAPH_H

#include "matrix.h"

#include "bijex/graph.h"

/* `name` is for messages. After a failure there is nothing to free. */
bool bjx_py_read_graph(PyObject *packed, const char *name, bjx_graph *graph);

#endif
