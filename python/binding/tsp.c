/* The halves of bijex.tsp, read and verify that deal with tours. bijex._tsp packs the arguments. */
#include "arguments.h"
#include "assignment.h"
#include "call.h"
#include "learn.h"
#include "read.h"
#include "verify.h"

#include "bijex/tsp_files.h"

#include <string.h>

/* A search takes too long to hold the interpreter's lock, unless it has only this many cities. */
enum {
    MOST_CITIES_UNDER_LOCK = 8
};

static const char *const METRICS[] = {"matrix",      "euclidean",    "latlon",       "tsplib-euc",
                                      "tsplib-ceil", "tsplib-att",   "tsplib-man",   "tsplib-max",
                                      "tsplib-geo",  "tsplib-xray1", "tsplib-xray2", NULL};

static size_t length_of(PyObject *array) {
    return (size_t)PyArray_DIM((PyArrayObject *)array, 0);
}

static bool choose_metric(PyObject *name, bjx_tsp_problem *problem) {
    int metric = -1;
    if (!bjx_py_read_choice(name, "metric", METRICS, &metric))
        return false;
    problem->metric = (bjx_tsp_metric)metric;
    bjx_fault fault;
    bjx_error error =
        metric < 0 ? bjx_choose_metric(&problem->data, BJX_DATA_AUTO, &problem->metric, &fault)
                   : BJX_OK;
    return error == BJX_OK || bjx_py_raise(error, &fault, NULL);
}

bool bjx_py_read_cities(PyObject *parts, bjx_py_matrix *data, bjx_tsp_problem *problem) {
    PyObject *values = NULL, *metric = NULL, *fixed = NULL, *names = NULL;
    long long start = 0, end = 0;
    int is_path = 0;
    if (!PyArg_ParseTuple(parts, "OOO!LpLO", &values, &metric, &PyArray_Type, &fixed, &start,
                          &is_path, &end, &names))
        return false;
    bool is_matrix = metric == Py_None || PyUnicode_CompareWithASCIIString(metric, "matrix") == 0;
    if (PyErr_Occurred() ||
        !bjx_py_read_matrix(values, is_matrix ? "distances" : "points", INFINITY, data))
        return false;
    *problem = (bjx_tsp_problem){.data = data->view,
                                 .fixed_edges = bjx_py_data(fixed),
                                 .fixed_count = length_of(fixed),
                                 .start = start,
                                 .is_path = is_path,
                                 .end = end};
    return choose_metric(metric, problem);
}

static size_t size_of(const bjx_tsp_problem *problem) {
    size_t cities = problem->data.rows;
    return cities <= MOST_CITIES_UNDER_LOCK ? cities : BJX_PY_LONG_CALL;
}

/* The leading fields of a bijex.Tour, and then a message. */
static PyObject *solve(const bjx_tsp_problem *problem, bjx_tsp_options *options, PyObject *names) {
    PyObject *tour = bjx_py_new_vector(problem->data.rows, NPY_INT64);
    if (!tour)
        return NULL;
    bjx_tsp_result result = {.tour = bjx_py_data(tour)};
    bjx_py_call call;
    bjx_py_call_begin(&call, size_of(problem), &options->control);
    bjx_error error = bjx_tsp(problem, options, call.workspace, &result);
    if (!bjx_py_call_end(&call) || error != BJX_OK) {
        Py_DECREF(tour);
        return bjx_py_raise(error, &result.fault, names);
    }
    return Py_BuildValue("NNNNss", tour, bjx_py_from_total(&result.total),
                         result.has_bound ? bjx_py_from_total(&result.bound) : Py_NewRef(Py_None),
                         result.has_bound ? PyFloat_FromDouble(result.gap) : Py_NewRef(Py_None),
                         bjx_status_name(result.status), result.fault.message);
}

static PyObject *tsp(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *const methods[] = {bjx_tsp_method_name(BJX_TSP_AUTO),
                                   bjx_tsp_method_name(BJX_TSP_CHRISTOFIDES),
                                   bjx_tsp_method_name(BJX_TSP_GNN), NULL};
    PyObject *parts = NULL, *method_name = NULL, *time_limit = NULL, *threads = NULL;
    PyObject *contents = NULL, *beam = NULL;
    unsigned long long seed = 0;
    size_t width = 0;
    bjx_model *model = NULL;
    int method = BJX_TSP_AUTO, polish = 0;
    bjx_tsp_options options = {0};
    bjx_tsp_problem problem;
    bjx_py_matrix data = {0};
    PyObject *result = NULL;
    if (PyArg_ParseTuple(args, "O!(OOOp)KOO", &PyTuple_Type, &parts, &method_name, &contents, &beam,
                         &polish, &seed, &time_limit, &threads) &&
        bjx_py_read_control(time_limit, threads, &options.control) &&
        bjx_py_read_choice(method_name, "method", methods, &method) &&
        bjx_py_read_count(beam, "beam", 1, &width) && bjx_py_read_model(contents, &model) &&
        bjx_py_read_cities(parts, &data, &problem)) {
        options.method = (bjx_tsp_method)method;
        options.seed = seed;
        options.model = model;
        options.beam = width < INT_MAX ? (int)width : INT_MAX;
        options.polish = polish;
        result = solve(&problem, &options, data.names);
    }
    bjx_model_free(model);
    bjx_py_release_matrix(&data);
    return result;
}

static PyObject *judge(const bjx_tsp_problem *problem, PyObject *tour, const bjx_total *total) {
    bjx_tour_claim claim = {bjx_py_data(tour), length_of(tour), total};
    bjx_verdict verdict;
    bjx_py_call call;
    bjx_py_call_begin(&call, problem->data.rows, NULL);
    bjx_error error = bjx_verify_tour(problem, &claim, NULL, &verdict);
    bjx_py_call_end(&call);
    return error == BJX_OK ? bjx_py_from_verdict(&verdict)
                           : bjx_py_raise(error, &verdict.fault, NULL);
}

static PyObject *verify_tour(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parts = NULL, *tour = NULL, *claimed_total = NULL;
    bjx_tsp_problem problem;
    bjx_py_matrix data = {0};
    bjx_total total;
    PyObject *result = NULL;
    if (PyArg_ParseTuple(args, "O!O!O", &PyTuple_Type, &parts, &PyArray_Type, &tour,
                         &claimed_total) &&
        (claimed_total == Py_None || bjx_py_read_total(claimed_total, &total)) &&
        bjx_py_read_cities(parts, &data, &problem))
        result = judge(&problem, tour, claimed_total == Py_None ? NULL : &total);
    bjx_py_release_matrix(&data);
    return result;
}

static PyObject *copy_or_none(const void *items, size_t count, int type, size_t item_size) {
    if (!items)
        return Py_NewRef(Py_None);
    PyObject *array = bjx_py_new_vector(count, type);
    if (array)
        memcpy(bjx_py_data(array), items, count * item_size);
    return array;
}

/* The values, their shape and mask, the metric, the names and the fixed edges. */
static PyObject *describe(const bjx_tsp_file *file) {
    const bjx_tsp_problem *problem = &file->problem;
    const bjx_matrix *data = &problem->data;
    size_t count = data->rows * data->cols;
    return Py_BuildValue(
        "N(nn)NsNN",
        copy_or_none(data->values, count, bjx_py_numpy_types[data->dtype],
                     data->dtype == BJX_INT32 ? sizeof(int32_t) : sizeof(int64_t)),
        (Py_ssize_t)data->rows, (Py_ssize_t)data->cols,
        copy_or_none(data->forbidden, count, NPY_BOOL, 1), METRICS[problem->metric],
        bjx_py_list_or_none(file->names),
        copy_or_none(problem->fixed_edges, 2 * problem->fixed_count, NPY_INT64, sizeof(int64_t)));
}

static PyObject *contents_of(PyObject *Py_UNUSED(module), PyObject *contents) {
    static const char *const kinds[] = {NULL, "tsplib", "tour", "places"};
    return Py_BuildValue("z",
                         kinds[bjx_tsp_contents_of(bjx_py_data(contents), length_of(contents))]);
}

static PyObject *read_tour(PyObject *Py_UNUSED(module), PyObject *contents) {
    int64_t *tour = NULL;
    size_t count = 0;
    bjx_fault fault;
    bjx_error error =
        bjx_read_tour(bjx_py_data(contents), length_of(contents), &tour, &count, &fault);
    PyObject *array = error == BJX_OK ? copy_or_none(tour, count, NPY_INT64, sizeof *tour)
                                      : bjx_py_raise(error, &fault, NULL);
    free(tour);
    return array;
}

static PyObject *read_tsp(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *contents = NULL, *decimal = NULL;
    bjx_read_options options = {0};
    if (!PyArg_ParseTuple(args, "O!O", &PyArray_Type, &contents, &decimal) ||
        !bjx_py_read_decimal(decimal, &options.decimal))
        return NULL;
    const void *bytes = bjx_py_data(contents);
    size_t size = length_of(contents);
    bjx_tsp_file file;
    bjx_fault fault;
    bjx_py_call call;
    bjx_py_call_begin(&call, size, NULL);
    bjx_error error = bjx_read_tsp(bytes, size, &options, BJX_DATA_AUTO, &file, &fault);
    bjx_py_call_end(&call);
    PyObject *result = error == BJX_OK ? describe(&file) : bjx_py_raise(error, &fault, NULL);
    bjx_tsp_file_free(&file);
    return result;
}

static PyObject *write_tour(PyObject *Py_UNUSED(module), PyObject *tour) {
    char *text = bjx_write_tour(bjx_py_data(tour), length_of(tour));
    PyObject *result = text ? PyUnicode_FromString(text) : PyErr_NoMemory();
    free(text);
    return result;
}

static PyObject *coordinate_of(PyObject *Py_UNUSED(module), PyObject *heading) {
    const char *text = PyUnicode_AsUTF8AndSize(heading, NULL);
    return text ? Py_BuildValue("z", bjx_coordinate_of(text)) : NULL;
}

PyMethodDef bjx_py_tsp_functions[] = {
    {"tsp", tsp, METH_VARARGS, NULL},
    {"verify_tour", verify_tour, METH_VARARGS, NULL},
    {"read_tsp", read_tsp, METH_VARARGS, NULL},
    {"tsp_contents_of", contents_of, METH_O, NULL},
    {"read_tour", read_tour, METH_O, NULL},
    {"write_tour", write_tour, METH_O, NULL},
    {"coordinate_of", coordinate_of, METH_O, NULL},
    {0},
};
