/* assign, assign_points and assign_k_best. */
#include "assign.h"

#include "call.h"
#include "matrix.h"

#include <stdio.h>

bool bjx_py_read_assign_options(PyObject *const values[BJX_PY_ASSIGN_OPTIONS],
                                bjx_assign_options *options) {
    enum {
        COST_LIMIT,
        MAXIMIZE,
        METHOD,
        TIME_LIMIT,
        THREADS,
        TEMPLATE,
        SIGMA
    };
    static const char *const methods[] = {BJX_METHOD_NAMES, NULL};
    static const char *const templates[] = {BJX_TEMPLATE_NAMES, NULL};
    int method = BJX_METHOD_AUTO, layer_template = BJX_TEMPLATE_FAST;
    *options = (bjx_assign_options){.has_cost_limit = bjx_py_given(values[COST_LIMIT])};
    bool are_valid = bjx_py_read_number(values[COST_LIMIT], "cost_limit", &options->cost_limit) &&
                     bjx_py_read_flag(values[MAXIMIZE], &options->maximize) &&
                     bjx_py_read_choice(values[METHOD], "method", methods, &method) &&
                     bjx_py_read_choice(values[TEMPLATE], "template", templates, &layer_template) &&
                     bjx_py_read_number(values[SIGMA], "sigma", &options->network.sigma) &&
                     bjx_py_read_control(values[TIME_LIMIT], values[THREADS], &options->control);
    options->method = (bjx_method)method;
    options->network.layer_template = (bjx_template)layer_template;
    if (are_valid && bjx_py_given(values[SIGMA]) && options->network.sigma == 0) {
        /* The library would take it for the default. */
        PyErr_SetString(PyExc_ValueError, "sigma is 0; give a weight above 0 and up to 2");
        return false;
    }
    return are_valid;
}

static PyObject *finish(bjx_py_call *call, bjx_py_assignment *result, bjx_error error) {
    if (bjx_py_call_end(call))
        return bjx_py_deliver_assignment(result, error);
    Py_DECREF(&result->header);
    return NULL;
}

/* ---- assign ---- */

static PyObject *solve_matrix(const bjx_py_matrix *cost, bjx_assign_options *options) {
    bjx_py_assignment *result =
        bjx_py_new_assignment(cost->view.rows, cost->view.cols, cost->names);
    if (!result)
        return NULL;
    bjx_py_call call;
    bjx_py_call_begin(&call, bjx_py_matrix_size(cost), &options->control);
    return finish(&call, result, bjx_assign(&cost->view, options, call.workspace, &result->answer));
}

static void write_trace(void *stream, const char *text) {
    (void)fputs(text, stream);
}

/* The trace is gathered without the interpreter's lock, and printed when the solve is over. */
static PyObject *solve_with_trace(const bjx_py_matrix *cost, bjx_assign_options *options) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return PyErr_NoMemory();
    options->trace = write_trace;
    options->trace_context = stream;
    PyObject *result = solve_matrix(cost, options);
    if (fclose(stream) == 0)
        PySys_FormatStdout("%s", text);
    free(text);
    return result;
}

PyDoc_STRVAR(
    assign_doc,
    "assign(cost, *, maximize=False, cost_limit=None, method='auto', warm_start=None,\n"
    "       time_limit=None, threads=None, template='fast', sigma=None, trace=False)\n--\n\n"
    "Pair rows with columns at least total cost, and return an Assignment.\n\n"
    "Every row or every column is paired, whichever are fewer.\n\n"
    "cost: nested lists, an array, a tensor, a DataFrame or a scipy.sparse matrix.\n"
    "    inf (-inf when maximising), a masked cell or an absent entry forbids a pair.\n"
    "maximize: find the greatest total instead.\n"
    "cost_limit: make only pairs below it, minimising the sum of (cost - cost_limit)\n"
    "    over matchings of any size. When maximising it is a floor.\n"
    "method: 'auto', or the report's 'hungarian' or 'resnet'.\n"
    "template, sigma: the layers of 'resnet': 'fast', 'pruned', 'baseline' or\n"
    "    'unstable', and the weight of f(h) in each.\n"
    "trace: print the steps of a named method.\n"
    "warm_start: the Assignment of a similar problem. It never changes the optimum.\n"
    "time_limit: seconds, after which the pairs made so far return as 'stopped'.\n"
    "threads: the most to use where they pay; by default all cores.\n\n"
    "Raises ValueError for bad input, and InfeasibleError if the allowed pairs do not\n"
    "suffice.\n\n"
    ">>> assign([[4, 1, 3], [2, 0, 5], [3, 2, 2]]).cols\n"
    "array([1, 0, 2])\n");

static PyObject *assign(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                        PyObject *keywords) {
    enum {
        COST,
        WARM_START,
        TRACE,
        OPTIONS
    };
    static bjx_py_signature signature = {
        "assign", 1, 1, .names = {"cost", "warm_start", "trace", BJX_PY_ASSIGN_OPTION_NAMES}};
    PyObject *values[OPTIONS + BJX_PY_ASSIGN_OPTIONS] = {0};
    bjx_assign_options options;
    bool is_traced = false;
    bjx_py_matrix cost = {0};
    PyObject *result = NULL;
    if (bjx_py_parse(&signature, args, count, keywords, values) &&
        bjx_py_read_assign_options(values + OPTIONS, &options) &&
        bjx_py_read_assignment(values[WARM_START], "warm_start", &options.warm_start) &&
        bjx_py_read_matrix(values[COST], "cost", bjx_py_forbidding(options.maximize), &cost) &&
        bjx_py_read_flag(values[TRACE], &is_traced))
        result = is_traced ? solve_with_trace(&cost, &options) : solve_matrix(&cost, &options);
    bjx_py_release_matrix(&cost);
    return result;
}

/* ---- assign_points ---- */

static PyObject *solve_points(const bjx_py_matrix *x, const bjx_py_matrix *y, bjx_metric metric,
                              bjx_assign_options *options) {
    static bjx_py_helper point_names = {.module = "bijex._inputs", .name = "point_names"};
    PyObject *names = NULL;
    if (x->names || y->names) {
        names = bjx_py_call_helper(&point_names, "(OO)", bjx_py_or_none(x->names),
                                   bjx_py_or_none(y->names));
        if (!names)
            return NULL;
    }
    bjx_py_assignment *result = bjx_py_new_assignment(x->view.rows, y->view.rows, names);
    Py_XDECREF(names);
    if (!result)
        return NULL;
    bjx_py_call call;
    bjx_py_call_begin(&call, bjx_py_matrix_size(x) + y->view.rows, &options->control);
    bjx_error error =
        bjx_assign_points(&x->view, &y->view, metric, options, call.workspace, &result->answer);
    /* A bad coordinate's place is in x or y, which the names of the pairs do not describe. */
    if (error != BJX_OK)
        result->answer.fault.row = result->answer.fault.col = -1;
    return finish(&call, result, error);
}

/* An empty list of points does not show how many coordinates they would have. */
static void match_width_if_empty(bjx_matrix *points, const bjx_matrix *others) {
    if (points->rows == 0 && points->cols == 0)
        points->cols = others->cols;
}

PyDoc_STRVAR(assign_points_doc,
             "assign_points(x, y, *, metric='sqeuclidean', maximize=False, cost_limit=None,\n"
             "              method='auto', warm_start=None, time_limit=None, threads=None)\n--\n\n"
             "Pair two sets of points at least total distance, without building the matrix.\n\n"
             "x, y: one point a row, with equally many coordinates. The answer's rows index x,\n"
             "    and its cols index y.\n"
             "metric: 'sqeuclidean', 'euclidean', 'manhattan' or 'cosine'.\n\n"
             "The other arguments are those of assign.\n\n"
             ">>> assign_points([[0, 0], [5, 5]], [[5, 4], [1, 0]]).cols\n"
             "array([1, 0])\n");

static PyObject *assign_points(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                               PyObject *keywords) {
    enum {
        X,
        Y,
        METRIC,
        WARM_START,
        OPTIONS
    };
    static bjx_py_signature signature = {
        "assign_points", 2, 2,
        .names = {"x", "y", "metric", "warm_start", BJX_PY_ASSIGN_OPTION_NAMES}};
    static const char *const metrics[] = {[BJX_SQEUCLIDEAN] = "sqeuclidean",
                                          [BJX_EUCLIDEAN] = "euclidean",
                                          [BJX_MANHATTAN] = "manhattan",
                                          [BJX_COSINE] = "cosine",
                                          NULL};
    PyObject *values[OPTIONS + BJX_PY_ASSIGN_OPTIONS] = {0};
    bjx_assign_options options;
    int metric = BJX_SQEUCLIDEAN;
    bjx_py_matrix x = {0}, y = {0};
    PyObject *result = NULL;
    if (bjx_py_parse(&signature, args, count, keywords, values) &&
        bjx_py_read_assign_options(values + OPTIONS, &options) &&
        bjx_py_read_assignment(values[WARM_START], "warm_start", &options.warm_start) &&
        bjx_py_read_choice(values[METRIC], "metric", metrics, &metric) &&
        bjx_py_read_matrix(values[X], "x", NAN, &x) &&
        bjx_py_read_matrix(values[Y], "y", NAN, &y)) {
        match_width_if_empty(&x.view, &y.view);
        match_width_if_empty(&y.view, &x.view);
        result = solve_points(&x, &y, (bjx_metric)metric, &options);
    }
    bjx_py_release_matrix(&x);
    bjx_py_release_matrix(&y);
    return result;
}

/* ---- assign_k_best ---- */

/* Answers gathered while the interpreter's lock is released. */
typedef struct ranking {
    bjx_py_assignment **answers;
    size_t count, capacity;
    bool out_of_memory;
} ranking;

static bool make_room(ranking *ranked) {
    if (ranked->count < ranked->capacity)
        return true;
    size_t capacity = 2 * ranked->capacity + 1;
    void *grown = realloc((void *)ranked->answers, capacity * sizeof(bjx_py_assignment *));
    if (grown) {
        ranked->answers = grown;
        ranked->capacity = capacity;
    }
    return grown != NULL;
}

static bool keep_answer(void *context, const bjx_assignment *answer) {
    ranking *ranked = context;
    bjx_py_assignment *copy = make_room(ranked) ? bjx_py_copy_assignment(answer) : NULL;
    if (copy)
        ranked->answers[ranked->count++] = copy;
    ranked->out_of_memory = !copy;
    return copy != NULL;
}

/* Moves the answers into a list or, if it is not `wanted`, frees them and returns NULL. */
static PyObject *close_ranking(ranking *ranked, bool wanted, PyObject *names) {
    PyObject *list = wanted ? PyList_New((Py_ssize_t)ranked->count) : NULL;
    for (size_t k = 0; k < ranked->count; k++) {
        if (list)
            PyList_SetItem(list, (Py_ssize_t)k, bjx_py_adopt_assignment(ranked->answers[k], names));
        else
            free(ranked->answers[k]);
    }
    free((void *)ranked->answers);
    return list;
}

static PyObject *rank(const bjx_py_matrix *cost, size_t k, bjx_assign_options *options) {
    bjx_py_assignment *best = bjx_py_new_assignment(cost->view.rows, cost->view.cols, cost->names);
    if (!best)
        return NULL;
    ranking ranked = {0};
    bjx_py_call call;
    /* Each answer takes about one more solve. */
    size_t size = bjx_py_matrix_size(cost) * (k < BJX_MAX_SIDE ? k : BJX_MAX_SIDE);
    bjx_py_call_begin(&call, size + bjx_py_matrix_size(cost), &options->control);
    bjx_error error = bjx_assign_k_best(&cost->view, k, options, call.workspace, &best->answer,
                                        keep_answer, &ranked);
    /* A last answer marked as stopped tells a short ranking from a complete one. */
    if (error == BJX_OK && best->answer.status == BJX_STOPPED) {
        if (ranked.count == 0)
            keep_answer(&ranked, &best->answer);
        else
            ranked.answers[ranked.count - 1]->answer.status = BJX_STOPPED;
    }
    PyObject *solved = finish(&call, best, ranked.out_of_memory ? BJX_OUT_OF_MEMORY : error);
    PyObject *list = close_ranking(&ranked, solved != NULL, cost->names);
    Py_XDECREF(solved);
    return list;
}

PyDoc_STRVAR(assign_k_best_doc,
             "assign_k_best(cost, k, *, maximize=False, cost_limit=None, method='auto',\n"
             "              warm_start=None, time_limit=None, threads=None)\n--\n\n"
             "Return a list of the k best Assignments, best first, or all if there are fewer.\n\n"
             "Under a cost limit they are ranked by the sum of (cost - cost_limit). If time runs\n"
             "out, the list is shorter and the status of its last item is 'stopped'.\n"
             "The other arguments are those of assign.\n\n"
             ">>> [answer.total for answer in assign_k_best([[1, 2], [3, 5]], 3)]\n"
             "[5, 6]\n");

static PyObject *assign_k_best(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count,
                               PyObject *keywords) {
    enum {
        COST,
        K,
        WARM_START,
        OPTIONS
    };
    static bjx_py_signature signature = {
        "assign_k_best", 2, 2, .names = {"cost", "k", "warm_start", BJX_PY_ASSIGN_OPTION_NAMES}};
    PyObject *values[OPTIONS + BJX_PY_ASSIGN_OPTIONS] = {0};
    bjx_assign_options options;
    size_t k = SIZE_MAX;
    bjx_py_matrix cost = {0};
    PyObject *result = NULL;
    if (bjx_py_parse(&signature, args, count, keywords, values) &&
        bjx_py_read_assign_options(values + OPTIONS, &options) &&
        bjx_py_read_assignment(values[WARM_START], "warm_start", &options.warm_start) &&
        bjx_py_read_count(values[K], "k", 0, &k) &&
        bjx_py_read_matrix(values[COST], "cost", bjx_py_forbidding(options.maximize), &cost))
        result = k == SIZE_MAX ? PyErr_Format(PyExc_ValueError, "k is None; give a whole number")
                               : rank(&cost, k, &options);
    bjx_py_release_matrix(&cost);
    return result;
}

PyMethodDef bjx_py_assign_functions[] = {
    BJX_PY_FUNCTION("assign", assign, assign_doc),
    BJX_PY_FUNCTION("assign_points", assign_points, assign_points_doc),
    BJX_PY_FUNCTION("assign_k_best", assign_k_best, assign_k_best_doc),
    {0},
};
