/* The half of bijex.sweep that calls the library. Rows travel as the bytes of bjx_sweep_row. */
#include "arguments.h"
#include "call.h"
#include "learn.h"

#include "bijex/sweep.h"

#include <string.h>

enum {
    MOST_METHODS = 16
};

/* Frees the rows. */
static PyObject *give_rows(bjx_sweep *sweep, bjx_error error, const bjx_fault *fault) {
    PyObject *rows = error != BJX_OK || PyErr_Occurred()
                         ? bjx_py_raise(error, fault, NULL)
                         : Py_BuildValue("y#n", sweep->rows,
                                         (Py_ssize_t)(sweep->row_count * sizeof *sweep->rows),
                                         (Py_ssize_t)sweep->method_count);
    free(sweep->rows);
    return rows;
}

/* A converter for PyArg_ParseTuple, of what give_rows gave. The caller frees the rows. */
static int take_rows(PyObject *pair, void *target) {
    const char *bytes = NULL;
    Py_ssize_t size = 0, methods = 0;
    if (!PyArg_ParseTuple(pair, "y#n", &bytes, &size, &methods))
        return false;
    bjx_sweep *sweep = target;
    *sweep =
        (bjx_sweep){malloc((size_t)size + 1), (size_t)size / sizeof *sweep->rows, (size_t)methods};
    if (!sweep->rows)
        return PyErr_NoMemory() != NULL;
    memcpy(sweep->rows, bytes, (size_t)size);
    return true;
}

static bool read_methods(PyObject *names, bjx_match_method *methods, size_t *count) {
    const char *choices[MOST_METHODS] = {0};
    for (int k = 0; bjx_match_method_name(k); k++)
        choices[k] = bjx_match_method_name(k);
    /* More than this many must hold a repeat, which the library names. */
    for (*count = 0; *count < MOST_METHODS && (Py_ssize_t)*count < PyList_Size(names); ++*count) {
        int method = 0;
        if (!bjx_py_read_choice(PyList_GetItem(names, (Py_ssize_t)*count), "a method", choices,
                                &method))
            return false;
        methods[*count] = method;
    }
    return true;
}

static PyObject *open_sweep(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *kind = NULL, *nodes = NULL, *names = NULL, *contents = NULL, *trials = NULL;
    PyArrayObject *degrees = NULL, *noises = NULL;
    unsigned long long seed = 0;
    size_t node_count = 0, trial_count = 0, method_count = 0;
    int graphs = 0;
    bjx_match_method methods[MOST_METHODS];
    bjx_model *model = NULL;
    if (!PyArg_ParseTuple(args, "OOO!O!O!OOK", &kind, &nodes, &PyArray_Type, &degrees,
                          &PyArray_Type, &noises, &PyList_Type, &names, &contents, &trials,
                          &seed) ||
        !bjx_py_read_choice(kind, "graphs", (const char *const[]){"random", "regular", NULL},
                            &graphs) ||
        !bjx_py_read_count(nodes, "nodes", 1, &node_count) ||
        !bjx_py_read_count(trials, "trials", 1, &trial_count) ||
        !read_methods(names, methods, &method_count) || !bjx_py_read_model(contents, &model))
        return NULL;
    bjx_sweep_options options = {graphs,
                                 (int64_t)node_count,
                                 PyArray_DATA(degrees),
                                 (size_t)PyArray_DIM(degrees, 0),
                                 PyArray_DATA(noises),
                                 (size_t)PyArray_DIM(noises, 0),
                                 methods,
                                 method_count,
                                 model,
                                 (int64_t)trial_count,
                                 seed};
    bjx_sweep sweep;
    bjx_fault fault;
    bjx_error error = bjx_open_sweep(&options, &sweep, &fault);
    bjx_model_free(model);
    return give_rows(&sweep, error, &fault);
}

static PyObject *resume_sweep(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *csv = NULL;
    Py_ssize_t size = 0;
    bjx_sweep sweep;
    if (!PyArg_ParseTuple(args, "y#O&", &csv, &size, take_rows, &sweep))
        return NULL;
    bjx_fault fault;
    return give_rows(&sweep, bjx_resume_sweep(csv, (size_t)size, &sweep, &fault), &fault);
}

static PyObject *measure_point(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *contents = NULL, *time_limit = NULL, *threads = NULL;
    bjx_sweep point;
    if (!PyArg_ParseTuple(args, "OOOO&", &contents, &time_limit, &threads, take_rows, &point))
        return NULL;
    bjx_control control = {0};
    bjx_model *model = NULL;
    bjx_fault fault;
    bjx_error error = BJX_OK;
    if (bjx_py_read_control(time_limit, threads, &control) && bjx_py_read_model(contents, &model)) {
        bjx_py_call call;
        bjx_py_call_begin(&call, BJX_PY_LONG_CALL, &control);
        error = bjx_measure_point(point.rows, point.row_count, model, &control, &fault);
        bjx_py_call_end(&call);
    }
    bjx_model_free(model);
    return give_rows(&point, error, &fault);
}

/* As CSV or, given a title, as SVG. */
static PyObject *write_sweep(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *title = NULL;
    bjx_sweep sweep;
    if (!PyArg_ParseTuple(args, "zO&", &title, take_rows, &sweep))
        return NULL;
    char *document = title ? bjx_plot_sweep(&sweep, title) : bjx_write_sweep(&sweep);
    PyObject *text = document ? PyUnicode_FromString(document) : PyErr_NoMemory();
    free(document);
    free(sweep.rows);
    return text;
}

PyMethodDef bjx_py_sweep_functions[] = {
    {"open_sweep", open_sweep, METH_VARARGS, NULL},
    {"resume_sweep", resume_sweep, METH_VARARGS, NULL},
    {"measure_point", measure_point, METH_VARARGS, NULL},
    {"write_sweep", write_sweep, METH_VARARGS, NULL},
    {0},
};
