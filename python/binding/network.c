/* soft_assign, its gradient, and the network's figures. */
#include "assign.h"
#include "call.h"
#include "matrix.h"

#include "bijex/plot.h"
#include "bijex/soft.h"

static PyObject *new_weights(size_t rows, size_t cols) {
    npy_intp shape[] = {(npy_intp)rows, (npy_intp)cols};
    return PyArray_SimpleNew(2, shape, NPY_FLOAT64);
}

/* Takes over `array` and returns (array, status), or raises. */
static PyObject *deliver(bjx_py_call *call, bjx_error error, const bjx_soft_assignment *result,
                         PyObject *array, PyObject *names) {
    if (bjx_py_call_end(call) && error == BJX_OK)
        return Py_BuildValue("Ns", array, bjx_status_name(result->status));
    Py_DECREF(array);
    return bjx_py_raise(error, &result->fault, names);
}

static PyObject *soft_assign(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                             PyObject *keywords) {
    enum {
        COST,
        SMOOTHING,
        MAXIMIZE,
        TIME_LIMIT,
        PARAMETERS
    };
    static bjx_py_signature signature = {"soft_assign", PARAMETERS, PARAMETERS,
                                         .names = {"cost", "smoothing", "maximize", "time_limit"}};
    PyObject *values[PARAMETERS] = {0};
    bjx_soft_options options = {0};
    bjx_py_matrix cost = {0};
    PyObject *answer = NULL;
    if (bjx_py_parse(&signature, args, count, keywords, values) &&
        bjx_py_read_number(values[SMOOTHING], "smoothing", &options.smoothing) &&
        bjx_py_read_flag(values[MAXIMIZE], &options.maximize) &&
        bjx_py_read_control(values[TIME_LIMIT], NULL, &options.control) &&
        bjx_py_read_matrix(values[COST], "cost", bjx_py_forbidding(options.maximize), &cost))
        answer = new_weights(cost.view.rows, cost.view.cols);
    if (answer) {
        bjx_soft_assignment result = {.weights = bjx_py_data(answer)};
        bjx_py_call call;
        bjx_py_call_begin(&call, BJX_PY_LONG_CALL, &options.control);
        bjx_error error = bjx_soft_assign(&cost.view, &options, NULL, &result);
        answer = deliver(&call, error, &result, answer, cost.names);
    }
    bjx_py_release_matrix(&cost);
    return answer;
}

/* The arrays are C-ordered doubles of one 2-D shape. */
static PyObject *soft_assign_vjp(PyObject *Py_UNUSED(module), PyObject *args) {
    PyArrayObject *weights = NULL, *upstream = NULL;
    bjx_soft_options options = {0};
    int maximize = 0;
    if (!PyArg_ParseTuple(args, "O!O!dp", &PyArray_Type, &weights, &PyArray_Type, &upstream,
                          &options.smoothing, &maximize))
        return NULL;
    options.maximize = maximize;
    size_t rows = (size_t)PyArray_DIM(weights, 0), cols = (size_t)PyArray_DIM(weights, 1);
    PyObject *gradient = new_weights(rows, cols);
    if (!gradient)
        return NULL;
    bjx_soft_assignment forward = {.weights = PyArray_DATA(weights)};
    const double *from = PyArray_DATA(upstream);
    double *to = bjx_py_data(gradient);
    bjx_py_call call;
    bjx_py_call_begin(&call, BJX_PY_LONG_CALL, &options.control);
    bjx_error error = bjx_soft_assign_vjp(&forward, rows, cols, from, &options, NULL, to);
    return deliver(&call, error, &forward, gradient, NULL);
}

static PyObject *draw(const bjx_py_matrix *cost, bjx_assign_options *options,
                      bjx_network_figure figure, const char *title) {
    bjx_error error = BJX_OK;
    bjx_fault fault;
    bjx_py_call call;
    bjx_py_call_begin(&call, BJX_PY_LONG_CALL, &options->control);
    char *document = bjx_plot_network(&cost->view, options, figure, title, &error, &fault);
    PyObject *text = bjx_py_call_end(&call) && document ? PyUnicode_FromString(document)
                                                        : bjx_py_raise(error, &fault, cost->names);
    free(document);
    return text;
}

PyDoc_STRVAR(plot_network_doc,
             "plot_network(cost, figure='rate', *, title='', maximize=False, cost_limit=None,\n"
             "             template='fast', sigma=None, time_limit=None)\n--\n\n"
             "Run the residual network, and return a picture of its first pass as SVG text.\n\n"
             "figure: 'rate', the share of the rows decided by layer; or, for up to 8 x 8,\n"
             "    'outputs', each neuron's output by layer, or 'templates', the same for every\n"
             "    template.\n\n"
             "The other arguments are those of assign.\n");

static PyObject *plot_network(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                              PyObject *keywords) {
    enum {
        COST,
        FIGURE,
        TITLE,
        OPTIONS
    };
    static bjx_py_signature signature = {
        "plot_network", 1, 2, .names = {"cost", "figure", "title", BJX_PY_ASSIGN_OPTION_NAMES}};
    static const char *const figures[] = {BJX_NETWORK_FIGURE_NAMES, NULL};
    PyObject *values[OPTIONS + BJX_PY_ASSIGN_OPTIONS] = {0};
    bjx_assign_options options;
    int figure = BJX_FIGURE_RATE;
    const char *title = "";
    bjx_py_matrix cost = {0};
    PyObject *result = NULL;
    if (bjx_py_parse(&signature, args, count, keywords, values) &&
        bjx_py_read_assign_options(values + OPTIONS, &options) &&
        bjx_py_read_choice(values[FIGURE], "figure", figures, &figure) &&
        (!values[TITLE] || (title = PyUnicode_AsUTF8AndSize(values[TITLE], NULL))) &&
        bjx_py_read_matrix(values[COST], "cost", bjx_py_forbidding(options.maximize), &cost))
        result = draw(&cost, &options, (bjx_network_figure)figure, title);
    bjx_py_release_matrix(&cost);
    return result;
}

PyMethodDef bjx_py_network_functions[] = {
    BJX_PY_FUNCTION("soft_assign", soft_assign, NULL),
    {"soft_assign_vjp", soft_assign_vjp, METH_VARARGS, NULL},
    BJX_PY_FUNCTION("plot_network", plot_network, plot_network_doc),
    {0},
};
