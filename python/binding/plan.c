/* The half of bijex.plan that calls the library. bijex._plan prepares the arguments. */
#include "arguments.h"
#include "assignment.h"
#include "call.h"
#include "matrix.h"
#include "verify.h"

#include "bijex/plan.h"

#include <string.h>

/* Leaves `*names` NULL for None, and otherwise takes a list of different strings. */
static bool read_names(PyObject *list, bjx_names **names) {
    if (list == Py_None)
        return true;
    *names = bjx_names_create();
    bool has_memory = *names != NULL;
    for (Py_ssize_t k = 0; has_memory && k < PyList_Size(list); k++) {
        Py_ssize_t length = 0;
        const char *text = PyUnicode_AsUTF8AndSize(PyList_GetItem(list, k), &length);
        if (!text)
            return false;
        int64_t index = bjx_names_add(*names, text, (size_t)length);
        if (index >= 0 && index != k) {
            PyErr_Format(PyExc_ValueError, "%R and %R are the same name",
                         PyList_GetItem(list, index), PyList_GetItem(list, k));
            return false;
        }
        has_memory = index >= 0;
    }
    return has_memory || PyErr_NoMemory();
}

static PyObject *copy_indices(const int64_t *indices, size_t count) {
    PyObject *array = bjx_py_new_vector(count, NPY_INT64);
    if (array && count > 0)
        memcpy(bjx_py_data(array), indices, count * sizeof *indices);
    return array;
}

/* Rows of task, units and reason, end to end. */
static PyObject *list_shortfalls(const bjx_plan_result *result) {
    PyObject *array = bjx_py_new_vector(3 * result->unserved_count, NPY_INT64);
    for (size_t k = 0; array && k < result->unserved_count; k++) {
        int64_t *out = (int64_t *)bjx_py_data(array) + 3 * k;
        out[0] = result->unserved[k].row;
        out[1] = result->unserved[k].units;
        out[2] = result->unserved[k].reason;
    }
    return array;
}

/* The fields of a bijex.Plan, and the message. */
static PyObject *describe(const bjx_plan_result *result) {
    return Py_BuildValue("sNNNNNNNN", bjx_status_name(result->status),
                         bjx_py_from_total(&result->total),
                         copy_indices(result->rows, result->pair_count),
                         copy_indices(result->cols, result->pair_count), list_shortfalls(result),
                         copy_indices((const int64_t *)result->changes, 3 * result->change_count),
                         copy_indices(result->competing_rows, result->competing_row_count),
                         copy_indices(result->competing_cols, result->competing_col_count),
                         PyUnicode_FromFormat("%s", result->fault.message));
}

static PyObject *solve(const bjx_py_matrix *cost, bjx_plan_options *options) {
    bjx_plan_result result;
    bjx_py_call call;
    bjx_py_call_begin(&call, bjx_py_matrix_size(cost), &options->control);
    bjx_error error = bjx_plan(&cost->view, options, call.workspace, &result);
    PyObject *fields = NULL;
    if (bjx_py_call_end(&call))
        fields = error == BJX_OK ? describe(&result) : bjx_py_raise(error, &result.fault, NULL);
    bjx_plan_result_free(&result);
    return fields;
}

/* `parts` holds the rows, the columns and the total, as in a bijex._verify._Claim. */
static PyObject *judge(const bjx_py_matrix *cost, bjx_plan_options *options, PyObject *parts) {
    PyObject *rows = NULL, *cols = NULL, *claimed_total = NULL;
    bjx_total total;
    if (!PyArg_ParseTuple(parts, "O!O!O", &PyArray_Type, &rows, &PyArray_Type, &cols,
                          &claimed_total) ||
        (claimed_total != Py_None && !bjx_py_read_total(claimed_total, &total)))
        return NULL;
    bjx_assignment_claim claim = {.pair_count = (size_t)PyArray_DIM((PyArrayObject *)rows, 0),
                                  .rows = bjx_py_data(rows),
                                  .cols = bjx_py_data(cols),
                                  .total = claimed_total == Py_None ? NULL : &total};
    bjx_verdict verdict;
    bjx_py_call call;
    bjx_py_call_begin(&call, bjx_py_matrix_size(cost), &options->control);
    bjx_error error = bjx_verify_plan(&cost->view, options, &claim, call.workspace, &verdict);
    if (!bjx_py_call_end(&call))
        return NULL;
    return error == BJX_OK ? bjx_py_from_verdict(&verdict)
                           : bjx_py_raise(error, &verdict.fault, NULL);
}

/* Solves or, given a claim, checks it. Each setting is None or a packed array of the right type and
 * length. */
static PyObject *plan(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *values = NULL, *task_list = NULL, *sensor_list = NULL, *settings[8] = {0};
    PyObject *time_limit = NULL, *threads = NULL, *claim = NULL;
    bjx_plan_options options = {0};
    int maximize = 0;
    if (!PyArg_ParseTuple(args, "OOO(OOOOOOOO)dpOO|O", &values, &task_list, &sensor_list,
                          &settings[0], &settings[1], &settings[2], &settings[3], &settings[4],
                          &settings[5], &settings[6], &settings[7], &options.change_penalty,
                          &maximize, &time_limit, &threads, &claim) ||
        !bjx_py_read_control(time_limit, threads, &options.control))
        return NULL;
    options.maximize = maximize;
    options.capacity = bjx_py_data_or_null(settings[0]);
    options.available = bjx_py_data_or_null(settings[1]);
    options.demand = bjx_py_data_or_null(settings[2]);
    options.required = bjx_py_data_or_null(settings[3]);
    options.skip_cost = bjx_py_data_or_null(settings[4]);
    options.after = bjx_py_data_or_null(settings[5]);
    options.previous_rows = bjx_py_data_or_null(settings[6]);
    options.previous_cols = bjx_py_data_or_null(settings[7]);
    if (options.previous_rows)
        options.previous_count = (size_t)PyArray_DIM((PyArrayObject *)settings[6], 0);

    bjx_py_matrix cost = {0};
    bjx_names *tasks = NULL, *sensors = NULL;
    PyObject *fields = NULL;
    if (bjx_py_read_matrix(values, "cost", bjx_py_forbidding(maximize), &cost) &&
        read_names(task_list, &tasks) && read_names(sensor_list, &sensors)) {
        options.task_names = tasks;
        options.sensor_names = sensors;
        fields = claim ? judge(&cost, &options, claim) : solve(&cost, &options);
    }
    bjx_names_destroy(tasks);
    bjx_names_destroy(sensors);
    bjx_py_release_matrix(&cost);
    return fields;
}

/* Gives an index for each wanted name. An unknown one is -1 or, if `kind` is not None, an error. */
static PyObject *find_names(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *known = NULL, *wanted = NULL;
    const char *kind = NULL;
    if (!PyArg_ParseTuple(args, "O!O!z", &PyList_Type, &known, &PyList_Type, &wanted, &kind))
        return NULL;
    bjx_names *names = NULL;
    Py_ssize_t count = PyList_Size(wanted);
    PyObject *indices =
        read_names(known, &names) ? bjx_py_new_vector((size_t)count, NPY_INT64) : NULL;
    for (Py_ssize_t k = 0; indices && k < count; k++) {
        int64_t *index = (int64_t *)bjx_py_data(indices) + k;
        Py_ssize_t length = 0;
        const char *text = PyUnicode_AsUTF8AndSize(PyList_GetItem(wanted, k), &length);
        bjx_fault fault;
        if (text && !kind)
            *index = bjx_names_find(names, text, (size_t)length);
        else if (text && bjx_names_look_up(names, text, (size_t)length, kind, index, &fault))
            bjx_py_raise(BJX_INVALID_INPUT, &fault, NULL);
        if (PyErr_Occurred())
            Py_CLEAR(indices);
    }
    bjx_names_destroy(names);
    return indices;
}

static PyObject *reason_name(PyObject *Py_UNUSED(module), PyObject *number) {
    long reason = PyLong_AsLong(number);
    return PyErr_Occurred() ? NULL : PyUnicode_FromString(bjx_reason_name((bjx_reason)reason));
}

PyMethodDef bjx_py_plan_functions[] = {
    {"plan", plan, METH_VARARGS, NULL},
    {"find_names", find_names, METH_VARARGS, NULL},
    {"reason_name", reason_name, METH_O, NULL},
    {0},
};
