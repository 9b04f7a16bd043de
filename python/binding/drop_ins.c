/* SciPy's linear_sum_assignment and lap's lapjv, with their conversions, results and errors. */
#include "arguments.h"
#include "assignment.h"
#include "call.h"
#include "matrix.h"

#include <string.h>

/* Accepts what a cast to a 2-D array of doubles would, but reads in place where it can. */
static bool read_like_numpy(PyObject *object, bool maximize, bjx_py_matrix *matrix) {
    if (bjx_py_is_numeric_array(object))
        return bjx_py_read_array(object, matrix);
    if (bjx_py_is_nested_list(object)) {
        if (bjx_py_read_lists(object, "cost", bjx_py_forbidding(maximize), matrix))
            return true;
        if (!PyErr_ExceptionMatches(PyExc_ValueError))
            return false;
        PyErr_Clear();
        bjx_py_release_matrix(matrix);
        *matrix = (bjx_py_matrix){0};
    }
    PyObject *array = PyArray_FROM_OT(object, NPY_FLOAT64);
    if (!array)
        return false;
    int dimensions = PyArray_NDIM((PyArrayObject *)array);
    if (dimensions != 2)
        PyErr_Format(PyExc_ValueError, "expected a matrix (2-D array), got a %d array", dimensions);
    bool done = dimensions == 2 && bjx_py_read_array(array, matrix);
    Py_DECREF(array);
    return done;
}

static size_t shorter_side(const bjx_matrix *matrix) {
    return matrix->rows < matrix->cols ? matrix->rows : matrix->cols;
}

/* Fills only `rows` and `cols`. An infeasible problem is no failure here. */
static bool solve_pairs(const bjx_py_matrix *cost, bjx_assign_options *options,
                        bjx_assignment *answer) {
    bjx_py_call call;
    bjx_py_call_begin(&call, bjx_py_matrix_size(cost), &options->control);
    bjx_error error = bjx_assign(&cost->view, options, call.workspace, answer);
    if (!bjx_py_call_end(&call))
        return false;
    if (error == BJX_INVALID_INPUT && answer->fault.row >= 0)
        PyErr_Format(PyExc_ValueError, "matrix contains invalid numeric entries: %s",
                     answer->fault.message);
    else if (error != BJX_OK)
        bjx_py_raise(error, &answer->fault, NULL);
    return error == BJX_OK;
}

/* ---- SciPy ---- */

static PyObject *solve_as_scipy(const bjx_py_matrix *cost, bjx_assign_options *options) {
    PyObject *rows = bjx_py_new_vector(shorter_side(&cost->view), NPY_INT64);
    PyObject *cols = rows ? bjx_py_new_vector(shorter_side(&cost->view), NPY_INT64) : NULL;
    PyObject *result = NULL;
    if (cols) {
        bjx_assignment answer = {.rows = bjx_py_data(rows), .cols = bjx_py_data(cols)};
        bool solved = solve_pairs(cost, options, &answer);
        if (solved && answer.status == BJX_INFEASIBLE)
            PyErr_Format(PyExc_ValueError, "cost matrix is infeasible: %s", answer.fault.message);
        else if (solved)
            result = PyTuple_Pack(2, rows, cols);
    }
    Py_XDECREF(rows);
    Py_XDECREF(cols);
    return result;
}

PyDoc_STRVAR(linear_sum_assignment_doc,
             "linear_sum_assignment(cost_matrix, maximize=False)\n--\n\n"
             "Replaces scipy.optimize.linear_sum_assignment.\n\n"
             "Returns (row_ind, col_ind), the pairs of least total cost, with rows ascending.\n"
             "inf (-inf when maximising) forbids a pair. Raises ValueError for NaN, and if the\n"
             "allowed pairs do not suffice.\n");

static PyObject *linear_sum_assignment(PyObject *Py_UNUSED(module), PyObject *const *args,
                                       Py_ssize_t count, PyObject *keywords) {
    enum {
        COST,
        MAXIMIZE,
        PARAMETERS
    };
    static bjx_py_signature signature = {"linear_sum_assignment", 1, 2,
                                         .names = {"cost_matrix", "maximize"}};
    PyObject *values[PARAMETERS] = {0};
    bjx_assign_options options = {0};
    bjx_py_matrix cost = {0};
    PyObject *result = NULL;
    if (bjx_py_parse(&signature, args, count, keywords, values) &&
        bjx_py_read_flag(values[MAXIMIZE], &options.maximize) &&
        read_like_numpy(values[COST], options.maximize, &cost))
        result = solve_as_scipy(&cost, &options);
    bjx_py_release_matrix(&cost);
    return result;
}

/* ---- lap ---- */

/* For each of `count` rows or columns, its partner or -1. */
static PyObject *list_partners(size_t count, const int64_t *own, const int64_t *other,
                               size_t pair_count) {
    PyObject *array = bjx_py_new_vector(count, NPY_INT32);
    if (!array)
        return NULL;
    int32_t *partners = memset(bjx_py_data(array), -1, count * sizeof(int32_t));
    for (size_t k = 0; k < pair_count; k++)
        partners[own[k]] = (int32_t)other[k];
    return array;
}

static PyObject *present_as_lap(const bjx_assignment *answer, bool return_cost) {
    PyObject *x = list_partners(answer->row_count, answer->rows, answer->cols, answer->pair_count);
    PyObject *y =
        x ? list_partners(answer->col_count, answer->cols, answer->rows, answer->pair_count) : NULL;
    double total = answer->status == BJX_INFEASIBLE ? INFINITY : answer->total.value;
    PyObject *opt = y ? PyFloat_FromDouble(total) : NULL;
    PyObject *result = NULL;
    if (opt)
        result = return_cost ? PyTuple_Pack(3, opt, x, y) : PyTuple_Pack(2, x, y);
    Py_XDECREF(opt);
    Py_XDECREF(x);
    Py_XDECREF(y);
    return result;
}

static PyObject *solve_as_lap(const bjx_py_matrix *cost, bjx_assign_options *options,
                              bool extend_cost, bool return_cost) {
    if (cost->view.rows != cost->view.cols && !extend_cost)
        return PyErr_Format(PyExc_ValueError,
                            "Square cost array expected, but it is %zu x %zu; "
                            "pass extend_cost=True if that is meant",
                            cost->view.rows, cost->view.cols);
    size_t room = shorter_side(&cost->view);
    int64_t *pairs = PyMem_Malloc(2 * room * sizeof *pairs);
    if (!pairs)
        return PyErr_NoMemory();
    bjx_assignment answer = {.rows = pairs, .cols = pairs + room};
    PyObject *result =
        solve_pairs(cost, options, &answer) ? present_as_lap(&answer, return_cost) : NULL;
    PyMem_Free(pairs);
    return result;
}

PyDoc_STRVAR(lapjv_doc,
             "lapjv(cost, extend_cost=False, cost_limit=1e999, return_cost=True)\n--\n\n"
             "Replaces lap.lapjv.\n\n"
             "Returns (opt, x, y), or (x, y) without return_cost: row i takes column x[i],\n"
             "column j takes row y[j], and -1 is unmatched. opt is the pairs' total cost, or inf\n"
             "if the allowed pairs do not suffice. A matrix that is not square needs extend_cost.\n"
             "Only pairs below cost_limit are made.\n");

static PyObject *lapjv(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                       PyObject *keywords) {
    enum {
        COST,
        EXTEND_COST,
        COST_LIMIT,
        RETURN_COST,
        PARAMETERS
    };
    static bjx_py_signature signature = {
        "lapjv", 1, PARAMETERS, .names = {"cost", "extend_cost", "cost_limit", "return_cost"}};
    PyObject *values[PARAMETERS] = {0};
    bjx_assign_options options = {.has_cost_limit = true, .cost_limit = INFINITY};
    bool extend_cost = false, return_cost = true;
    bjx_py_matrix cost = {0};
    PyObject *result = NULL;
    if (bjx_py_parse(&signature, args, count, keywords, values) &&
        bjx_py_read_flag(values[EXTEND_COST], &extend_cost) &&
        bjx_py_read_number(values[COST_LIMIT], "cost_limit", &options.cost_limit) &&
        bjx_py_read_flag(values[RETURN_COST], &return_cost) &&
        read_like_numpy(values[COST], false, &cost))
        result = solve_as_lap(&cost, &options, extend_cost, return_cost);
    bjx_py_release_matrix(&cost);
    return result;
}

PyMethodDef bjx_py_drop_in_functions[] = {
    BJX_PY_FUNCTION("linear_sum_assignment", linear_sum_assignment, linear_sum_assignment_doc),
    BJX_PY_FUNCTION("lapjv", lapjv, lapjv_doc),
    {0},
};
