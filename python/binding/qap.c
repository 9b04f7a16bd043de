/* The halves of bijex.qap and bijex.verify that call the library. bijex._qap has made every array
 * that is not a matrix packed, of the library's type and of the right length. */
#include "arguments.h"
#include "assignment.h"
#include "call.h"
#include "matrix.h"
#include "verify.h"

#include "bijex/formats.h"
#include "bijex/qap.h"

#include <string.h>

enum {
    FLOW,
    DISTANCE,
    LINEAR,
    ROLES
};

typedef struct held_problem {
    bjx_py_matrix matrices[ROLES];
    bjx_qap_problem view;
} held_problem;

static size_t length_of(PyObject *array) {
    return (size_t)PyArray_DIM((PyArrayObject *)array, 0);
}

/* `parts` is (flow, distance, linear or None, fixed pairs). */
static bool read_problem(PyObject *parts, held_problem *problem) {
    static const char *const NAMES[ROLES] = {"flow", "distance", "linear"};
    PyObject *given[ROLES] = {0}, *fixed = NULL;
    if (!PyArg_ParseTuple(parts, "OOOO!", &given[FLOW], &given[DISTANCE], &given[LINEAR],
                          &PyArray_Type, &fixed))
        return false;
    int count = given[LINEAR] == Py_None ? LINEAR : ROLES;
    for (int role = FLOW; role < count; role++)
        if (!bjx_py_read_matrix(given[role], NAMES[role], NAN, &problem->matrices[role]))
            return false;
    problem->view =
        (bjx_qap_problem){problem->matrices[FLOW].view, problem->matrices[DISTANCE].view,
                          count == ROLES ? &problem->matrices[LINEAR].view : NULL, length_of(fixed),
                          .fixed = bjx_py_data(fixed)};
    return true;
}

static void release_problem(held_problem *problem) {
    for (int role = FLOW; role < ROLES; role++)
        bjx_py_release_matrix(&problem->matrices[role]);
}

static PyObject *solve(const bjx_qap_problem *problem, bjx_qap_options *options, PyObject *start) {
    options->start = bjx_py_data_or_null(start);
    if (options->start && length_of(start) != problem->flow.rows)
        return PyErr_Format(PyExc_ValueError, "start places %zu facilities, but there are %zu",
                            length_of(start), problem->flow.rows);
    PyObject *permutation = bjx_py_new_vector(problem->flow.rows, NPY_INT64);
    if (!permutation)
        return NULL;
    bjx_qap_result result = {.permutation = bjx_py_data(permutation)};
    bjx_py_call call;
    bjx_py_call_begin(&call, BJX_PY_LONG_CALL, &options->control);
    bjx_error error = bjx_qap(problem, options, call.workspace, &result);
    if (!bjx_py_call_end(&call) || error != BJX_OK) {
        Py_DECREF(permutation);
        return error != BJX_OK ? bjx_py_raise(error, &result.fault, NULL) : NULL;
    }
    return Py_BuildValue("NNNdsL", permutation, bjx_py_from_total(&result.total),
                         bjx_py_from_total(&result.bound), result.gap,
                         bjx_status_name(result.status), (long long)result.iterations);
}

/* `parts` is None, or (start or None, most iterations, tolerance) from SciPy's interface, which
 * has no use for a bound. */
static bool read_faq_options(PyObject *parts, bjx_qap_options *options) {
    PyObject *start = Py_None;
    options->skips_bound = parts != Py_None;
    if (parts != Py_None && !PyArg_ParseTuple(parts, "Oid", &start, &options->faq.max_iterations,
                                              &options->faq.tolerance))
        return false;
    options->faq.start = bjx_py_data_or_null(start);
    return true;
}

static PyObject *qap(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *methods[BJX_QAP_TWO_OPT + 2];
    for (int k = 0; k <= BJX_QAP_TWO_OPT + 1; k++)
        methods[k] = bjx_qap_method_name((bjx_qap_method)k);
    PyObject *parts = NULL, *method_name = NULL, *start = NULL, *time_limit = NULL, *threads = NULL;
    PyObject *faq = Py_None, *target = NULL, *result = NULL;
    int maximize = 0, method = BJX_QAP_AUTO;
    unsigned long long seed = 0;
    held_problem problem = {0};
    bjx_qap_options options = {0};
    if (PyArg_ParseTuple(args, "OpOOKOO|OO", &parts, &maximize, &method_name, &start, &seed,
                         &time_limit, &threads, &faq, &target) &&
        bjx_py_read_number(target, "target", &options.target) &&
        bjx_py_read_control(time_limit, threads, &options.control) &&
        bjx_py_read_choice(method_name, "method", methods, &method) &&
        read_faq_options(faq, &options) && read_problem(parts, &problem)) {
        problem.view.maximize = maximize;
        options.method = (bjx_qap_method)method;
        options.seed = seed;
        options.has_target = bjx_py_given(target);
        result = solve(&problem.view, &options, start);
    }
    release_problem(&problem);
    return result;
}

static PyObject *judge(const bjx_qap_problem *problem, const bjx_qap_claim *claim) {
    bjx_verdict verdict;
    bjx_py_call call;
    bjx_py_call_begin(&call, BJX_PY_LONG_CALL, NULL);
    bjx_error error = bjx_verify_qap(problem, claim, call.workspace, &verdict);
    bjx_py_call_end(&call);
    return error == BJX_OK ? bjx_py_from_verdict(&verdict)
                           : bjx_py_raise(error, &verdict.fault, NULL);
}

static PyObject *verify_qap(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parts = NULL, *permutation = NULL, *claimed = NULL, *result = NULL;
    held_problem problem = {0};
    bjx_total total;
    if (PyArg_ParseTuple(args, "OO!O", &parts, &PyArray_Type, &permutation, &claimed) &&
        (claimed == Py_None || bjx_py_read_total(claimed, &total)) && read_problem(parts, &problem))
        result =
            judge(&problem.view, &(bjx_qap_claim){length_of(permutation), bjx_py_data(permutation),
                                                  claimed == Py_None ? NULL : &total});
    release_problem(&problem);
    return result;
}

/* Gives (locations, total or None). */
static PyObject *read_qaplib_solution(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *bytes = NULL;
    Py_ssize_t facilities = 0;
    if (!PyArg_ParseTuple(args, "O!n", &PyArray_Type, &bytes, &facilities))
        return NULL;
    bjx_qaplib_solution solution;
    bjx_fault fault;
    bjx_error error = bjx_read_qaplib_solution(bjx_py_data(bytes), length_of(bytes),
                                               (size_t)facilities, &solution, &fault);
    if (error != BJX_OK)
        return bjx_py_raise(error, &fault, NULL);
    PyObject *permutation = bjx_py_new_vector(solution.count, NPY_INT64);
    if (permutation)
        memcpy(bjx_py_data(permutation), solution.permutation, solution.count * sizeof(int64_t));
    free(solution.permutation);
    return Py_BuildValue("NN", permutation,
                         solution.has_total ? bjx_py_from_total(&solution.total)
                                            : Py_NewRef(Py_None));
}

PyMethodDef bjx_py_qap_functions[] = {
    {"qap", qap, METH_VARARGS, NULL},
    {"verify_qap", verify_qap, METH_VARARGS, NULL},
    {"read_qaplib_solution", read_qaplib_solution, METH_VARARGS, NULL},
    {0},
};
