/* The half of bijex.train that calls the library. bijex._train packs the arguments. */
#include "arguments.h"
#include "call.h"
#include "graph.h"
#include "learn.h"

#include "bijex/train.h"

static const double SECONDS_PER_REPORT = 0.1;

/* What an example points into. */
typedef struct example_parts {
    bjx_graph a, b;
    bjx_py_matrix data;
    bjx_tsp_problem cities;
} example_parts;

typedef struct session {
    bjx_train_options options;
    bjx_model *start, *resume;
    bjx_example *examples;
    example_parts *parts;
    PyObject *report, *save; /* functions, or None */
    bjx_py_call call;
    double reported;
} session;

/* An exception stops training, and is raised when it returns. */
static void report_progress(void *context, const bjx_training_progress *progress) {
    session *self = context;
    bool is_due = progress->seconds >= self->reported + SECONDS_PER_REPORT;
    if (self->call.interrupted || !(is_due || progress->step == progress->steps))
        return;
    self->reported = progress->seconds;
    PyGILState_STATE lock = PyGILState_Ensure();
    PyObject *result = PyObject_CallFunction(
        self->report, "LLdddd", (long long)progress->step, (long long)progress->steps,
        progress->seconds, progress->seconds_left, progress->loss, progress->score);
    self->call.interrupted = !result;
    Py_XDECREF(result);
    PyGILState_Release(lock);
}

/* Also runs after Ctrl-C, whose exception waits meanwhile. */
static bool save_checkpoint(void *context, const bjx_model *checkpoint) {
    session *self = context;
    PyGILState_STATE lock = PyGILState_Ensure();
    PyObject *type = NULL, *value = NULL, *trace = NULL;
    PyErr_Fetch(&type, &value, &trace);
    PyObject *result = PyObject_CallFunction(self->save, "(N)", bjx_py_from_model(checkpoint));
    bool is_saved = result != NULL;
    self->call.interrupted |= !is_saved;
    Py_XDECREF(result);
    if (type)
        PyErr_Restore(type, value, trace);
    PyGILState_Release(lock);
    return is_saved;
}

static bool read_example(session *self, PyObject *item, size_t index) {
    example_parts *parts = &self->parts[index];
    PyObject *first = NULL, *second = NULL, *answer = NULL;
    if (!PyArg_ParseTuple(item, "OOO!", &first, &second, &PyArray_Type, &answer))
        return false;
    self->examples[index] =
        (bjx_example){&parts->a, &parts->b, &parts->cities, bjx_py_data(answer)};
    bool is_match = self->options.shape.task == BJX_TASK_MATCH;
    if (is_match ? !bjx_py_read_graph(first, "a", &parts->a) ||
                       !bjx_py_read_graph(second, "b", &parts->b)
                 : !bjx_py_read_cities(first, &parts->data, &parts->cities))
        return false;
    size_t wanted = is_match ? parts->a.node_count : parts->cities.data.rows;
    size_t given = (size_t)PyArray_DIM((PyArrayObject *)answer, 0);
    if (given != wanted)
        PyErr_Format(PyExc_ValueError, "example %zu has %zu %s, but its answer has %zu", index,
                     wanted, is_match ? "nodes" : "cities", given);
    return given == wanted;
}

static bool read_examples(session *self, PyObject *list) {
    if (list == Py_None)
        return true;
    size_t count = (size_t)PyList_Size(list);
    self->options.examples = self->examples = calloc(count + 1, sizeof *self->examples);
    self->parts = calloc(count + 1, sizeof *self->parts);
    if (!self->examples || !self->parts)
        return PyErr_NoMemory();
    self->options.example_count = count;
    for (size_t k = 0; k < count; k++)
        if (!read_example(self, PyList_GetItem(list, (Py_ssize_t)k), k))
            return false;
    return true;
}

static bool read_setting(PyObject *settings, const char *name, size_t least, int *value) {
    size_t count = 0;
    PyObject *given = PyDict_GetItemString(settings, name);
    bool is_read = bjx_py_read_count(given, name, least, &count);
    *value = count < INT_MAX ? (int)count : INT_MAX;
    if (bjx_py_given(given) && count == 0)
        *value = BJX_NO_ROUNDS;
    return is_read;
}

static bool read_named(PyObject *settings, const char *name, const char *const *choices,
                       int *value) {
    return bjx_py_read_choice(PyDict_GetItemString(settings, name), name, choices, value);
}

static bool read_range(PyObject *settings, const char *name, bjx_range *range) {
    PyObject *ends = PyDict_GetItemString(settings, name);
    range->is_given = bjx_py_given(ends);
    return !range->is_given || PyArg_ParseTuple(ends, "dd", &range->low, &range->high);
}

static bool read_operators(PyObject *names, uint32_t *operators) {
    if (!bjx_py_given(names))
        return true;
    const char *text = PyUnicode_AsUTF8AndSize(names, NULL);
    bjx_fault fault;
    return text && (bjx_parse_operators(text, operators, &fault) == BJX_OK ||
                    bjx_py_raise(BJX_INVALID_INPUT, &fault, NULL));
}

static bool read_settings(PyObject *from, bjx_train_options *o) {
    int task = 0, preset = 0, graphs = 0, objective = 0, steps = 0, instances = 0;
    bool is_read =
        read_named(from, "task", (const char *const[]){BJX_TASK_NAMES, NULL}, &task) &&
        read_named(from, "preset", (const char *const[]){BJX_PRESET_NAMES, NULL}, &preset) &&
        read_named(from, "graphs", (const char *const[]){BJX_TRAINING_GRAPHS_NAMES, NULL},
                   &graphs) &&
        read_named(from, "objective", (const char *const[]){BJX_OBJECTIVE_NAMES, NULL},
                   &objective) &&
        read_operators(PyDict_GetItemString(from, "operators"), &o->shape.operators) &&
        read_setting(from, "layers", 1, &o->shape.layers) &&
        read_setting(from, "width", 1, &o->shape.width) &&
        read_setting(from, "rounds", 0, &o->shape.rounds) &&
        read_setting(from, "steps", 1, &steps) && read_setting(from, "batch", 1, &o->batch) &&
        read_setting(from, "instances", 1, &instances) && read_range(from, "nodes", &o->nodes) &&
        read_range(from, "degree", &o->degree) && read_range(from, "noise", &o->noise) &&
        bjx_py_read_number(PyDict_GetItemString(from, "learning_rate"), "learning_rate",
                           &o->learning_rate) &&
        bjx_py_read_number(PyDict_GetItemString(from, "cooldown"), "cooldown", &o->cooldown);
    o->shape.task = task;
    o->shape.preset = preset;
    o->graphs = graphs;
    o->objective = objective;
    o->steps = steps;
    o->instances = instances;
    return is_read;
}

static PyObject *run(session *self) {
    bjx_train_options *options = &self->options;
    options->start = self->start;
    options->resume = self->resume;
    options->on_progress = self->report == Py_None ? NULL : report_progress;
    options->on_checkpoint = self->save == Py_None ? NULL : save_checkpoint;
    options->context = self;
    bjx_model *model = NULL;
    bjx_fault fault;
    bjx_py_call_begin(&self->call, BJX_PY_LONG_CALL, &options->control);
    bjx_error error = bjx_train(options, &model, &fault);
    fault.row = -1; /* an example's number, which the message has */
    PyObject *contents = bjx_py_call_end(&self->call) && error == BJX_OK
                             ? bjx_py_from_model(model)
                             : bjx_py_raise(error, &fault, NULL);
    bjx_model_free(model);
    return contents;
}

static PyObject *train(PyObject *Py_UNUSED(module), PyObject *args) {
    session self = {0};
    PyObject *settings = NULL, *examples = NULL, *start = NULL, *resume = NULL;
    PyObject *time_limit = NULL, *threads = NULL, *contents = NULL;
    unsigned long long seed = 0;
    if (PyArg_ParseTuple(args, "O!OOOOOKOO", &PyDict_Type, &settings, &examples, &start, &resume,
                         &self.report, &self.save, &seed, &time_limit, &threads) &&
        bjx_py_read_control(time_limit, threads, &self.options.control) &&
        read_settings(settings, &self.options) && read_examples(&self, examples) &&
        bjx_py_read_model(start, &self.start) && bjx_py_read_model(resume, &self.resume)) {
        self.options.seed = seed;
        contents = run(&self);
    }
    for (size_t k = 0; k < self.options.example_count; k++) {
        bjx_graph_free(&self.parts[k].a);
        bjx_graph_free(&self.parts[k].b);
        bjx_py_release_matrix(&self.parts[k].data);
    }
    free(self.examples);
    free(self.parts);
    bjx_model_free(self.start);
    bjx_model_free(self.resume);
    return contents;
}

PyMethodDef bjx_py_train_functions[] = {
    {"train", train, METH_VARARGS, NULL},
    {0},
};
