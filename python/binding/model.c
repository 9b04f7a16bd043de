/* The half of bijex.Model that reads its bytes. */
#include "call.h"
#include "graph.h"
#include "learn.h"

#include "bijex/plot.h"

bool bjx_py_read_model(PyObject *contents, bjx_model **model) {
    *model = NULL;
    char *bytes = NULL;
    Py_ssize_t size = 0;
    if (contents == Py_None)
        return true;
    if (PyBytes_AsStringAndSize(contents, &bytes, &size) < 0)
        return false;
    bjx_fault fault;
    bjx_error error = bjx_model_decode(bytes, (size_t)size, model, &fault);
    return error == BJX_OK || bjx_py_raise(error, &fault, NULL);
}

PyObject *bjx_py_from_model(const bjx_model *model) {
    void *bytes = NULL;
    size_t size = 0;
    bjx_fault fault;
    bjx_error error = bjx_model_encode(model, &bytes, &size, &fault);
    PyObject *contents = error == BJX_OK ? PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size)
                                         : bjx_py_raise(error, &fault, NULL);
    free(bytes);
    return contents;
}

static PyObject *builtin_model(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *name = NULL;
    if (!PyArg_ParseTuple(args, "s", &name))
        return NULL;
    bjx_model *model = NULL;
    bjx_fault fault;
    bjx_error error = bjx_model_builtin(name, &model, &fault);
    PyObject *contents =
        error == BJX_OK ? bjx_py_from_model(model) : bjx_py_raise(error, &fault, NULL);
    bjx_model_free(model);
    return contents;
}

static PyObject *list_curve(const bjx_model_facts *facts) {
    PyObject *points = PyList_New(0);
    for (size_t k = 0; points && k < facts->curve_count; k++) {
        bjx_curve_point at = facts->curve[k];
        PyObject *point = Py_BuildValue("Ldd", (long long)at.step, at.loss, at.score);
        if (!point || PyList_Append(points, point) < 0)
            Py_CLEAR(points);
        Py_XDECREF(point);
    }
    return points;
}

static PyObject *describe_model(PyObject *Py_UNUSED(module), PyObject *contents) {
    static const char *const TASKS[] = {BJX_TASK_NAMES}, *const PRESETS[] = {BJX_PRESET_NAMES};
    bjx_model *model = NULL;
    if (!bjx_py_read_model(contents, &model) || !model)
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    bjx_model_facts facts = bjx_model_describe(model);
    const bjx_model_shape *shape = &facts.shape;
    PyObject *fields =
        Py_BuildValue("sssiiinsNN", TASKS[shape->task], PRESETS[shape->preset],
                      bjx_list_operators(shape->operators).text, shape->layers, shape->width,
                      shape->rounds, (Py_ssize_t)facts.parameter_count, facts.command,
                      list_curve(&facts), PyBool_FromLong(facts.is_checkpoint));
    bjx_model_free(model);
    return fields;
}

static PyObject *plot_learning(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *contents = NULL;
    const char *title = NULL;
    bjx_model *model = NULL;
    if (!PyArg_ParseTuple(args, "Ss", &contents, &title) || !bjx_py_read_model(contents, &model))
        return NULL;
    bjx_model_facts facts = bjx_model_describe(model);
    char *document = bjx_plot_learning(&facts, title);
    PyObject *text = document ? PyUnicode_FromString(document) : PyErr_NoMemory();
    free(document);
    bjx_model_free(model);
    return text;
}

static PyObject *run_network(const bjx_model *model, const bjx_graph *graph) {
    size_t width = bjx_model_describe(model).embedding_width;
    PyObject *values = bjx_py_new_vector(graph->node_count * width, NPY_FLOAT32);
    if (!values)
        return NULL;
    float *embedding = bjx_py_data(values);
    bjx_control control = {0};
    bjx_fault fault;
    bjx_py_call call;
    bjx_py_call_begin(&call, BJX_PY_LONG_CALL, &control);
    bjx_error error = bjx_embed(model, graph, &control, embedding, &fault);
    if (bjx_py_call_end(&call) && error == BJX_OK)
        return values;
    Py_DECREF(values);
    return bjx_py_raise(error, &fault, NULL);
}

static PyObject *embed(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *contents = NULL, *packed = NULL, *values = NULL;
    bjx_model *model = NULL;
    bjx_graph graph = {0};
    if (PyArg_ParseTuple(args, "SO", &contents, &packed) && bjx_py_read_model(contents, &model) &&
        bjx_py_read_graph(packed, "the graph", &graph))
        values = run_network(model, &graph);
    bjx_graph_free(&graph);
    bjx_model_free(model);
    return values;
}

PyMethodDef bjx_py_model_functions[] = {
    {"builtin_model", builtin_model, METH_VARARGS, NULL},
    {"describe_model", describe_model, METH_O, NULL},
    {"embed", embed, METH_VARARGS, NULL},
    {"plot_learning", plot_learning, METH_VARARGS, NULL},
    {0},
};
