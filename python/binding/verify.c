/* The half of bijex.verify that checks an assignment. */
#include "verify.h"

#include "assign.h"
#include "call.h"
#include "matrix.h"

/* Duals of another shape are no use even as hints. */
static const double *read_hints(PyObject *array, size_t count) {
    const double *duals = bjx_py_data_or_null(array);
    return duals && (size_t)PyArray_DIM((PyArrayObject *)array, 0) == count ? duals : NULL;
}

bool bjx_py_read_total(PyObject *parts, bjx_total *total) {
    int is_integer = 0;
    long long high = 0;
    unsigned long long low = 0;
    if (!PyArg_ParseTuple(parts, "dpLK", &total->value, &is_integer, &high, &low))
        return false;
    *total = (bjx_total){total->value, is_integer, high, low};
    return true;
}

/* `parts` is a bijex._verify._Claim, whose arrays are packed and of the library's types. */
static bool read_claim(PyObject *parts, const bjx_matrix *cost, bjx_assignment_claim *claim,
                       bjx_total *total) {
    PyObject *rows = NULL, *cols = NULL, *claimed_total = NULL, *u = NULL, *v = NULL;
    if (!PyArg_ParseTuple(parts, "O!O!OOO", &PyArray_Type, &rows, &PyArray_Type, &cols,
                          &claimed_total, &u, &v))
        return false;
    *claim = (bjx_assignment_claim){
        .pair_count = (size_t)PyArray_DIM((PyArrayObject *)rows, 0),
        .rows = bjx_py_data_or_null(rows),
        .cols = bjx_py_data_or_null(cols),
        .total = claimed_total == Py_None ? NULL : total,
        .u = read_hints(u, cost->rows),
        .v = read_hints(v, cost->cols),
    };
    return !claim->total || bjx_py_read_total(claimed_total, total);
}

PyObject *bjx_py_from_verdict(const bjx_verdict *verdict) {
    return Py_BuildValue("NsNs", PyBool_FromLong(verdict->accepted),
                         bjx_finding_name(verdict->finding), bjx_py_from_total(&verdict->total),
                         verdict->fault.message);
}

static PyObject *judge(const bjx_py_matrix *cost, bjx_assign_options *options,
                       const bjx_assignment_claim *claim) {
    bjx_verdict verdict;
    bjx_py_call call;
    bjx_py_call_begin(&call, bjx_py_matrix_size(cost), &options->control);
    bjx_error error = bjx_verify_assignment(&cost->view, options, claim, call.workspace, &verdict);
    if (!bjx_py_call_end(&call))
        return NULL;
    if (error != BJX_OK)
        return bjx_py_raise(error, &verdict.fault, cost->names);
    return bjx_py_from_verdict(&verdict);
}

static PyObject *verify_assignment(PyObject *Py_UNUSED(module), PyObject *const *args,
                                   Py_ssize_t count, PyObject *keywords) {
    enum {
        COST,
        CLAIM,
        OPTIONS
    };
    static bjx_py_signature signature = {"verify_assignment", 2, 2,
                                         .names = {"cost", "claim", BJX_PY_ASSIGN_OPTION_NAMES}};
    PyObject *values[OPTIONS + BJX_PY_ASSIGN_OPTIONS] = {0};
    bjx_assign_options options;
    bjx_assignment_claim claim;
    bjx_total total;
    bjx_py_matrix cost = {0};
    PyObject *result = NULL;
    if (bjx_py_parse(&signature, args, count, keywords, values) &&
        bjx_py_read_assign_options(values + OPTIONS, &options) &&
        bjx_py_read_matrix(values[COST], "cost", bjx_py_forbidding(options.maximize), &cost) &&
        read_claim(values[CLAIM], &cost.view, &claim, &total))
        result = judge(&cost, &options, &claim);
    bjx_py_release_matrix(&cost);
    return result;
}

PyMethodDef bjx_py_verify_functions[] = {
    BJX_PY_FUNCTION("verify_assignment", verify_assignment, NULL),
    {0},
};
