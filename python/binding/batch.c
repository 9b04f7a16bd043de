/* The local half of bijex.assign_batch. */
#include "assign.h"

#include "call.h"
#include "matrix.h"

/* The library takes arrays of structs, so each problem's are gathered from its objects. */
typedef struct batch {
    size_t count, size;
    bjx_py_matrix *matrices;
    bjx_matrix *views;
    bjx_assignment *answers, *warm_starts;
    PyObject *results; /* a list of Assignments */
    size_t failed;     /* the problem that the pending exception is about, or `count` */
} batch;

static bool open_batch(batch *problems, size_t count, bool warm) {
    *problems = (batch){
        .count = count,
        .matrices = PyMem_Calloc(count, sizeof(bjx_py_matrix)),
        .views = PyMem_Calloc(count, sizeof(bjx_matrix)),
        .answers = PyMem_Calloc(count, sizeof(bjx_assignment)),
        .warm_starts = warm ? PyMem_Calloc(count, sizeof(bjx_assignment)) : NULL,
        .results = PyList_New(0),
        .failed = count,
    };
    if (problems->matrices && problems->views && problems->answers && problems->results &&
        (problems->warm_starts || !warm))
        return true;
    PyErr_NoMemory();
    return false;
}

static void close_batch(batch *problems) {
    for (size_t k = 0; problems->matrices && k < problems->count; k++)
        bjx_py_release_matrix(&problems->matrices[k]);
    PyMem_Free(problems->matrices);
    PyMem_Free(problems->views);
    PyMem_Free(problems->answers);
    PyMem_Free(problems->warm_starts);
    Py_XDECREF(problems->results);
}

static bool add_problem(batch *problems, size_t k, PyObject *cost, PyObject *warm_start,
                        bool maximize) {
    bjx_py_matrix *matrix = &problems->matrices[k];
    const bjx_assignment *start = NULL;
    if (!bjx_py_read_matrix(cost, "cost", bjx_py_forbidding(maximize), matrix) ||
        !bjx_py_read_assignment(warm_start, "warm_start", &start))
        return false;
    bjx_py_assignment *result =
        bjx_py_new_assignment(matrix->view.rows, matrix->view.cols, matrix->names);
    if (!result)
        return false;
    problems->size += bjx_py_matrix_size(matrix);
    problems->views[k] = matrix->view;
    problems->answers[k] = result->answer;
    if (start && problems->warm_starts)
        problems->warm_starts[k] = *start;
    bool added = PyList_Append(problems->results, &result->header) == 0;
    Py_DECREF(&result->header);
    return added;
}

static bool add_problems(batch *problems, PyObject *costs, PyObject *warm_starts, bool maximize) {
    for (size_t k = 0; k < problems->count; k++) {
        PyObject *cost = PyTuple_GetItem(costs, (Py_ssize_t)k);
        PyObject *start =
            problems->warm_starts ? PyTuple_GetItem(warm_starts, (Py_ssize_t)k) : Py_None;
        if (!start || !add_problem(problems, k, cost, start, maximize)) {
            problems->failed = k;
            return false;
        }
    }
    return true;
}

static bool deliver(batch *problems, size_t k, bjx_error error) {
    PyObject *item = Py_NewRef(PyList_GetItem(problems->results, (Py_ssize_t)k));
    ((bjx_py_assignment *)item)->answer = problems->answers[k];
    item = bjx_py_deliver_assignment((bjx_py_assignment *)item, error);
    if (!item) {
        problems->failed = k;
        return false;
    }
    Py_DECREF(item);
    return true;
}

static bool solve(batch *problems, bjx_assign_options *options) {
    if (problems->count == 0)
        return true;
    size_t failed = 0;
    options->warm_start = problems->warm_starts;
    bjx_py_call call;
    bjx_py_call_begin(&call, problems->size, &options->control);
    bjx_error error =
        bjx_assign_batch(problems->views, problems->count, options, problems->answers, &failed);
    if (!bjx_py_call_end(&call))
        return false;
    if (error != BJX_OK)
        return deliver(problems, failed, error);
    for (size_t k = 0; k < problems->count; k++)
        if (!deliver(problems, k, BJX_OK))
            return false;
    return true;
}

/* Makes the pending ValueError say which problem it is about. */
static void name_problem(size_t index) {
    static bjx_py_helper raise_for = {.module = "bijex._errors", .name = "raise_for_problem"};
    if (!PyErr_ExceptionMatches(PyExc_ValueError))
        return;
    PyObject *type = NULL, *error = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    bjx_py_call_helper(&raise_for, "(On)", error, (Py_ssize_t)index);
    Py_XDECREF(type);
    Py_XDECREF(error);
    Py_XDECREF(traceback);
}

/* `costs` is a tuple, and `warm_starts` one as long or None. Errors count from `first_index`. */
static PyObject *assign_batch(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                              PyObject *keywords) {
    enum {
        COSTS,
        WARM_STARTS,
        FIRST_INDEX,
        OPTIONS
    };
    static bjx_py_signature signature = {
        "assign_batch", 3, 3,
        .names = {"costs", "warm_starts", "first_index", BJX_PY_ASSIGN_OPTION_NAMES}};
    PyObject *values[OPTIONS + BJX_PY_ASSIGN_OPTIONS] = {0};
    bjx_assign_options options;
    size_t first_index = 0;
    if (!bjx_py_parse(&signature, args, count, keywords, values) ||
        !bjx_py_read_assign_options(values + OPTIONS, &options) ||
        !bjx_py_read_count(values[FIRST_INDEX], "first_index", 0, &first_index))
        return NULL;
    Py_ssize_t problem_count = PyTuple_Size(values[COSTS]);
    if (problem_count < 0)
        return NULL;

    batch problems;
    PyObject *results = NULL;
    if (open_batch(&problems, (size_t)problem_count, bjx_py_given(values[WARM_STARTS])) &&
        add_problems(&problems, values[COSTS], values[WARM_STARTS], options.maximize) &&
        solve(&problems, &options))
        results = Py_NewRef(problems.results);
    else if (problems.failed < problems.count)
        name_problem(first_index + problems.failed);
    close_batch(&problems);
    return results;
}

PyMethodDef bjx_py_batch_functions[] = {
    BJX_PY_FUNCTION("assign_batch", assign_batch, NULL),
    {0},
};
