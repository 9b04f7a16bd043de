/* The halves of bijex.match, generate, read and verify that deal with graphs. bijex._match packs
 * the arguments. */
#include "arguments.h"
#include "call.h"
#include "graph.h"
#include "learn.h"
#include "read.h"
#include "verify.h"

#include "bijex/graph_files.h"

enum {
    MOST_CHOICES = 8,
};

static size_t length_of(PyObject *array) {
    return (size_t)PyArray_DIM((PyArrayObject *)array, 0);
}

static bool succeeded(bjx_error error, const bjx_fault *fault) {
    return error == BJX_OK || bjx_py_raise(error, fault, NULL);
}

/* A message about one of two graphs must say which. */
static bool was_built(bjx_error error, const char *name, const bjx_fault *fault) {
    if (error != BJX_INVALID_INPUT)
        return succeeded(error, fault);
    PyErr_Format(PyExc_ValueError, "%s: %s", name, fault->message);
    return false;
}

bool bjx_py_read_graph(PyObject *packed, const char *name, bjx_graph *graph) {
    bjx_fault fault;
    *graph = (bjx_graph){0};
    if (PyTuple_Size(packed) == 1) {
        bjx_py_matrix matrix = {0};
        bool is_read = bjx_py_read_matrix(PyTuple_GetItem(packed, 0), name, NAN, &matrix) &&
                       was_built(bjx_graph_from_matrix(&matrix.view, graph, &fault), name, &fault);
        bjx_py_release_matrix(&matrix);
        return is_read;
    }
    PyObject *ends = NULL, *weights = NULL;
    Py_ssize_t node_count = 0;
    int is_directed = 0;
    if (!PyArg_ParseTuple(packed, "nO!Op", &node_count, &PyArray_Type, &ends, &weights,
                          &is_directed))
        return false;
    bjx_edge_list edges = {(size_t)node_count, length_of(ends), is_directed, bjx_py_data(ends),
                           bjx_py_data_or_null(weights)};
    return was_built(bjx_graph_from_edges(&edges, graph, &fault), name, &fault);
}

/* The fields of a bijex.Graph, with the edges flat. */
static PyObject *describe(const bjx_graph *graph, const bjx_names *names) {
    PyObject *ends = bjx_py_new_vector(2 * graph->edge_count, NPY_INT64);
    PyObject *weights =
        graph->weights ? bjx_py_new_vector(graph->edge_count, NPY_FLOAT64) : Py_NewRef(Py_None);
    if (ends && weights)
        bjx_list_edges(graph, bjx_py_data(ends), graph->weights ? bjx_py_data(weights) : NULL);
    return Py_BuildValue("nNNNN", (Py_ssize_t)graph->node_count, ends, weights,
                         PyBool_FromLong(graph->is_directed), bjx_py_list_or_none(names));
}

/* Start from {0}, and release it whether or not it was read. */
typedef struct posed {
    bjx_match_problem problem;
    bjx_graph a, b;
    bjx_py_matrix similarity;
} posed;

/* `parts` is a bijex._match.Posed. */
static bool read_problem(PyObject *parts, posed *read) {
    PyObject *a = NULL, *b = NULL, *known = NULL, *similarity = NULL;
    if (!PyArg_ParseTuple(parts, "OOO!O", &a, &b, &PyArray_Type, &known, &similarity))
        return false;
    read->problem = (bjx_match_problem){&read->a, &read->b, length_of(known), bjx_py_data(known),
                                        similarity == Py_None ? NULL : &read->similarity.view};
    return bjx_py_read_graph(a, "a", &read->a) && bjx_py_read_graph(b, "b", &read->b) &&
           (similarity == Py_None ||
            bjx_py_read_matrix(similarity, "similarity", NAN, &read->similarity));
}

static void release_problem(posed *read) {
    bjx_graph_free(&read->a);
    bjx_graph_free(&read->b);
    bjx_py_release_matrix(&read->similarity);
}

static bool has_entry_for_each_node(PyObject *mapping, const bjx_graph *a) {
    if (length_of(mapping) != a->node_count)
        PyErr_Format(PyExc_ValueError, "the mapping has %zu entries, but a has %zu nodes",
                     length_of(mapping), a->node_count);
    return !PyErr_Occurred();
}

/* The leading fields of a bijex.Matching. */
static PyObject *solve(const bjx_match_problem *problem, bjx_match_options *options) {
    PyObject *mapping = bjx_py_new_vector(problem->a->node_count, NPY_INT64);
    PyObject *confidence = bjx_py_new_vector(problem->a->node_count, NPY_FLOAT64);
    PyObject *fields = NULL;
    if (mapping && confidence) {
        bjx_match_result result = {.mapping = bjx_py_data(mapping),
                                   .confidence = bjx_py_data(confidence)};
        bjx_py_call call;
        bjx_py_call_begin(&call, BJX_PY_LONG_CALL, &options->control);
        bjx_error error = bjx_match(problem, options, call.workspace, &result);
        if (bjx_py_call_end(&call) && succeeded(error, &result.fault))
            fields =
                Py_BuildValue("OLOsNds", mapping, (long long)result.common_edges, confidence,
                              bjx_status_name(result.status), PyBool_FromLong(result.is_related),
                              result.noise, result.found_by);
    }
    Py_XDECREF(mapping);
    Py_XDECREF(confidence);
    return fields;
}

static PyObject *match(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *methods[MOST_CHOICES + 1] = {0};
    for (int k = 0; k < MOST_CHOICES; k++)
        methods[k] = bjx_match_method_name((bjx_match_method)k);
    PyObject *parts = NULL, *method_name = NULL, *start = NULL, *time_limit = NULL, *threads = NULL,
             *contents = NULL, *result = NULL;
    bjx_model *model = NULL;
    unsigned long long seed = 0;
    int method = BJX_MATCH_AUTO, polish = 0;
    bjx_match_options options = {0};
    posed read = {0};
    if (PyArg_ParseTuple(args, "O!OOpOKOO", &PyTuple_Type, &parts, &method_name, &contents, &polish,
                         &start, &seed, &time_limit, &threads) &&
        bjx_py_read_control(time_limit, threads, &options.control) &&
        bjx_py_read_choice(method_name, "method", methods, &method) &&
        bjx_py_read_model(contents, &model) && read_problem(parts, &read) &&
        (start == Py_None || has_entry_for_each_node(start, &read.a))) {
        options.method = (bjx_match_method)method;
        options.seed = seed;
        options.model = model;
        options.polish = polish;
        options.start = bjx_py_data_or_null(start);
        result = solve(&read.problem, &options);
    }
    bjx_model_free(model);
    release_problem(&read);
    return result;
}

static PyObject *verify_match(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parts = NULL, *mapping = NULL, *claimed = NULL, *result = NULL;
    posed read = {0};
    bjx_total common_edges;
    if (PyArg_ParseTuple(args, "O!O!O", &PyTuple_Type, &parts, &PyArray_Type, &mapping, &claimed) &&
        (claimed == Py_None || bjx_py_read_total(claimed, &common_edges)) &&
        read_problem(parts, &read)) {
        bjx_match_claim claim = {length_of(mapping), bjx_py_data(mapping),
                                 claimed == Py_None ? NULL : &common_edges};
        bjx_verdict verdict;
        if (succeeded(bjx_verify_match(&read.problem, &claim, NULL, &verdict), &verdict.fault))
            result = bjx_py_from_verdict(&verdict);
    }
    release_problem(&read);
    return result;
}

static PyObject *generate_graph(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *models[MOST_CHOICES + 1] = {0};
    for (int k = 0; k < MOST_CHOICES; k++)
        models[k] = bjx_graph_model_name((bjx_graph_model)k);
    PyObject *model_name = NULL, *nodes = NULL;
    bjx_graph_recipe recipe = {0};
    unsigned long long seed = 0;
    int model = 0;
    if (!PyArg_ParseTuple(args, "OOdidK", &model_name, &nodes, &recipe.degree, &recipe.blocks,
                          &recipe.mixing, &seed) ||
        !bjx_py_read_choice(model_name, "the model", models, &model) ||
        !bjx_py_read_count(nodes, "nodes", 1, &recipe.node_count))
        return NULL;
    recipe.model = (bjx_graph_model)model;
    bjx_graph graph;
    bjx_fault fault;
    PyObject *result = succeeded(bjx_generate_graph(&recipe, seed, &graph, &fault), &fault)
                           ? describe(&graph, NULL)
                           : NULL;
    bjx_graph_free(&graph);
    return result;
}

/* The graph with its edges in order, and none repeated. */
static PyObject *plain_graph(PyObject *Py_UNUSED(module), PyObject *packed) {
    bjx_graph graph;
    PyObject *result =
        bjx_py_read_graph(packed, "the graph", &graph) ? describe(&graph, NULL) : NULL;
    bjx_graph_free(&graph);
    return result;
}

/* The graph, its copy and the truth. */
static PyObject *noisy_copy(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *given = NULL, *truth = NULL, *result = NULL;
    double noise = 0;
    unsigned long long seed = 0;
    bjx_graph graph = {0}, copy = {0};
    bjx_fault fault;
    if (PyArg_ParseTuple(args, "OdK", &given, &noise, &seed) &&
        bjx_py_read_graph(given, "the graph", &graph) &&
        (truth = bjx_py_new_vector(graph.node_count, NPY_INT64)) &&
        succeeded(bjx_noisy_copy(&graph, noise, seed, &copy, bjx_py_data(truth), &fault), &fault))
        result = Py_BuildValue("NNO", describe(&graph, NULL), describe(&copy, NULL), truth);
    Py_XDECREF(truth);
    bjx_graph_free(&graph);
    bjx_graph_free(&copy);
    return result;
}

static PyObject *read_graph(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *contents = NULL, *decimal = NULL;
    int is_directed = 0;
    bjx_read_options options = {0};
    if (!PyArg_ParseTuple(args, "O!Op", &PyArray_Type, &contents, &decimal, &is_directed) ||
        !bjx_py_read_decimal(decimal, &options.decimal))
        return NULL;
    const void *bytes = bjx_py_data(contents);
    size_t size = length_of(contents);
    bjx_graph_file file;
    bjx_fault fault;
    bjx_py_call call;
    bjx_py_call_begin(&call, size, NULL);
    bjx_error error = bjx_read_graph(bytes, size, &options, is_directed, &file, &fault);
    bjx_py_call_end(&call);
    PyObject *result = succeeded(error, &fault) ? describe(&file.graph, file.names) : NULL;
    bjx_graph_file_free(&file);
    return result;
}

static PyObject *edge_likeness_of(PyObject *Py_UNUSED(module), PyObject *contents) {
    static const char *const kinds[] = {NULL, "maybe", "surely"};
    return Py_BuildValue("z",
                         kinds[bjx_edge_likeness_of(bjx_py_data(contents), length_of(contents))]);
}

/* NULL without an exception for None. */
static bjx_names *read_names(PyObject *list) {
    bjx_names *names = list == Py_None ? NULL : bjx_names_create();
    for (Py_ssize_t k = 0; names && k < PyList_Size(list); k++) {
        Py_ssize_t length = 0;
        const char *text = PyUnicode_AsUTF8AndSize(PyList_GetItem(list, k), &length);
        /* Names that differ only in case cannot be listed, so the nodes go by number. */
        if (!text || bjx_names_add(names, text, (size_t)length) != k) {
            bjx_names_destroy(names);
            return NULL;
        }
    }
    return names;
}

static PyObject *draw(const bjx_match_problem *problem, PyObject *mapping, PyObject *confidence,
                      PyObject *labels, const char *title) {
    bjx_match_result answer = {.mapping = bjx_py_data(mapping),
                               .confidence = bjx_py_data(confidence)};
    bjx_verdict verdict;
    if (!has_entry_for_each_node(confidence, problem->a) ||
        !succeeded(bjx_verify_match(
                       problem, &(bjx_match_claim){length_of(mapping), .mapping = answer.mapping},
                       NULL, &verdict),
                   &verdict.fault) ||
        !succeeded(verdict.accepted ? BJX_OK : BJX_INVALID_INPUT, &verdict.fault))
        return NULL;
    answer.common_edges = (int64_t)verdict.total.low;
    bjx_names *names = read_names(labels);
    char *text = PyErr_Occurred() ? NULL : bjx_plot_match(problem, &answer, names, title);
    PyObject *document = text               ? PyUnicode_FromString(text)
                         : PyErr_Occurred() ? NULL
                                            : PyErr_NoMemory();
    bjx_names_destroy(names);
    free(text);
    return document;
}

static PyObject *plot_match(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *parts = NULL, *mapping = NULL, *confidence = NULL, *labels = NULL, *result = NULL;
    const char *title = NULL;
    posed read = {0};
    if (PyArg_ParseTuple(args, "O!O!O!Os", &PyTuple_Type, &parts, &PyArray_Type, &mapping,
                         &PyArray_Type, &confidence, &labels, &title) &&
        read_problem(parts, &read))
        result = draw(&read.problem, mapping, confidence, labels, title);
    release_problem(&read);
    return result;
}

PyMethodDef bjx_py_match_functions[] = {
    {"match", match, METH_VARARGS, NULL},
    {"verify_match", verify_match, METH_VARARGS, NULL},
    {"plot_match", plot_match, METH_VARARGS, NULL},
    {"generate_graph", generate_graph, METH_VARARGS, NULL},
    {"noisy_copy", noisy_copy, METH_VARARGS, NULL},
    {"plain_graph", plain_graph, METH_O, NULL},
    {"read_graph", read_graph, METH_VARARGS, NULL},
    {"edge_likeness_of", edge_likeness_of, METH_O, NULL},
    {0},
};
