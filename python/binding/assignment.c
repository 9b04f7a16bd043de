#include "assignment.h"

#include "arguments.h"
#include "call.h"
#include "spare.h"

#include <string.h>

static PyTypeObject *assignment_type;

typedef enum array_field {
    ROWS,
    COLS,
    U,
    V,
    UNMATCHED_ROWS,
    UNMATCHED_COLS,
    COMPETING_ROWS,
    COMPETING_COLS,
    ARRAY_FIELDS,
} array_field;

_Static_assert((int)ARRAY_FIELDS == BJX_PY_ASSIGNMENT_ARRAYS, "each array has a slot");

/* Indices and duals are equally wide. */
typedef struct span {
    void *data;
    size_t count;
} span;

static span get_span(const bjx_assignment *answer, array_field field) {
    switch (field) {
    case ROWS:
        return (span){answer->rows, answer->pair_count};
    case COLS:
        return (span){answer->cols, answer->pair_count};
    case U:
        return (span){answer->u, answer->row_count};
    case V:
        return (span){answer->v, answer->col_count};
    case UNMATCHED_ROWS:
        return (span){answer->unmatched_rows, answer->row_count - answer->pair_count};
    case UNMATCHED_COLS:
        return (span){answer->unmatched_cols, answer->col_count - answer->pair_count};
    case COMPETING_ROWS:
        return (span){answer->competing_rows, answer->competing_row_count};
    default:
        return (span){answer->competing_cols, answer->competing_col_count};
    }
}

static bjx_assignment *answer_of(PyObject *self) {
    return &((bjx_py_assignment *)self)->answer;
}

/* ---- Life cycle ---- */

static bjx_py_assignment *allocate(size_t rows, size_t cols, bool has_lock) {
    /* The library refuses larger sides, with its own message, before it writes any array. */
    if (rows > BJX_MAX_SIDE || cols > BJX_MAX_SIDE)
        rows = cols = 0;
    size_t size = sizeof(bjx_py_assignment) + bjx_assignment_bytes(rows, cols);
    size_t kind = 0;
    bjx_py_assignment *self = has_lock ? bjx_py_take_block(size, &kind) : malloc(size);
    if (self) {
        self->block_kind = kind;
        self->answer.competing_row_count = self->answer.competing_col_count = 0;
        bjx_assignment_place(&self->answer, rows, cols, self->block);
    }
    return self;
}

PyObject *bjx_py_adopt_assignment(bjx_py_assignment *copy, PyObject *names) {
    memset((void *)copy->arrays, 0, sizeof copy->arrays);
    copy->names = names;
    Py_XINCREF(names);
    return PyObject_Init(&copy->header, assignment_type);
}

bjx_py_assignment *bjx_py_new_assignment(size_t rows, size_t cols, PyObject *names) {
    bjx_py_assignment *self = allocate(rows, cols, true);
    if (self)
        bjx_py_adopt_assignment(self, names);
    else
        PyErr_NoMemory();
    return self;
}

bjx_py_assignment *bjx_py_copy_assignment(const bjx_assignment *answer) {
    bjx_py_assignment *self = allocate(answer->row_count, answer->col_count, false);
    if (!self)
        return NULL;
    bjx_assignment *copy = &self->answer;
    copy->status = answer->status;
    copy->total = answer->total;
    copy->network = answer->network;
    copy->row_count = answer->row_count;
    copy->col_count = answer->col_count;
    copy->pair_count = answer->pair_count;
    copy->competing_row_count = answer->competing_row_count;
    copy->competing_col_count = answer->competing_col_count;
    for (array_field field = 0; field < ARRAY_FIELDS; field++) {
        span from = get_span(answer, field);
        if (from.count > 0)
            memcpy(get_span(copy, field).data, from.data, from.count * sizeof(int64_t));
    }
    return self;
}

static void deallocate(PyObject *self) {
    bjx_py_assignment *result = (bjx_py_assignment *)self;
    for (array_field field = 0; field < ARRAY_FIELDS; field++)
        Py_XDECREF(result->arrays[field]);
    Py_XDECREF(result->names);
    bjx_py_give_back(self, result->block_kind);
    Py_DECREF((PyObject *)assignment_type);
}

PyObject *bjx_py_deliver_assignment(bjx_py_assignment *result, bjx_error error) {
    static bjx_py_helper raise_infeasible = {.module = "bijex._errors", .name = "raise_infeasible"};
    if (error == BJX_OK && result->answer.status != BJX_INFEASIBLE)
        return &result->header;
    if (error != BJX_OK)
        bjx_py_raise(error, &result->answer.fault, result->names);
    else
        bjx_py_call_helper(&raise_infeasible, "(sO)", result->answer.fault.message, result);
    Py_DECREF(&result->header);
    return NULL;
}

bool bjx_py_read_assignment(PyObject *value, const char *name, const bjx_assignment **answer) {
    if (!bjx_py_given(value))
        return true;
    if (!Py_IS_TYPE(value, assignment_type)) {
        PyErr_Format(PyExc_ValueError, "%s is a %R; give the Assignment from an earlier solve",
                     name, Py_TYPE(value));
        return false;
    }
    *answer = answer_of(value);
    return true;
}

/* ---- Attributes ---- */

/* A copy, made once. A view would not own its data, which SciPy's sparse indexing demands. */
static PyObject *get_array(PyObject *self, void *closure) {
    array_field field = *(const array_field *)closure;
    PyObject **array = &((bjx_py_assignment *)self)->arrays[field];
    if (!*array) {
        span from = get_span(answer_of(self), field);
        *array = bjx_py_new_vector(from.count, field == U || field == V ? NPY_FLOAT64 : NPY_INT64);
        if (!*array)
            return NULL;
        memcpy(bjx_py_data(*array), from.data, from.count * sizeof(int64_t));
    }
    return Py_NewRef(*array);
}

PyObject *bjx_py_from_total(const bjx_total *total) {
    if (!total->is_integer)
        return PyFloat_FromDouble(total->value);
    if (total->high == ((int64_t)total->low < 0 ? -1 : 0))
        return PyLong_FromLongLong((int64_t)total->low);
    bool negative = total->high < 0;
    unsigned long long low = negative ? -total->low : total->low;
    unsigned long long high = negative ? ~(uint64_t)total->high + !low : (uint64_t)total->high;
    char digits[sizeof "-" + 32];
    PyOS_snprintf(digits, sizeof digits, "%s%llx%016llx", negative ? "-" : "", high, low);
    return PyLong_FromString(digits, NULL, 16);
}

static PyObject *get_total(PyObject *self, void *Py_UNUSED(closure)) {
    return bjx_py_from_total(&answer_of(self)->total);
}

static PyObject *get_status(PyObject *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(bjx_status_name(answer_of(self)->status));
}

#define NETWORK_FORMAT "(LLLddd)"

static PyObject *network_values(const bjx_network_report *report) {
    const bjx_network_report r = report->passes ? *report : (bjx_network_report){0};
    return Py_BuildValue(NETWORK_FORMAT, (long long)r.passes, (long long)r.layers,
                         (long long)r.second_pass_layers, r.decided, r.soft_cost, r.gap);
}

static PyObject *get_network(PyObject *self, void *Py_UNUSED(closure)) {
    static bjx_py_helper report_type = {.module = "bijex._results", .name = "NetworkReport"};
    const bjx_network_report *report = &answer_of(self)->network;
    return report->passes ? bjx_py_call_helper(&report_type, "N", network_values(report))
                          : Py_NewRef(Py_None);
}

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(closure)) {
    const bjx_assignment *answer = answer_of(self);
    return Py_BuildValue("nn", (Py_ssize_t)answer->row_count, (Py_ssize_t)answer->col_count);
}

static PyObject *get_names(PyObject *self, void *closure) {
    PyObject *names = ((bjx_py_assignment *)self)->names;
    return names ? PySequence_GetItem(names, *(const array_field *)closure == COLS)
                 : Py_NewRef(Py_None);
}

static PyObject *get_pairs(PyObject *self, void *Py_UNUSED(closure)) {
    static bjx_py_helper list_pairs = {.module = "bijex._results", .name = "list_pairs"};
    return bjx_py_call_helper(&list_pairs, "(O)", self);
}

static PyObject *represent(PyObject *self) {
    static bjx_py_helper describe = {.module = "bijex._results", .name = "describe_assignment"};
    return bjx_py_call_helper(&describe, "(O)", self);
}

#define FIELD(name) (&(array_field){name})

static PyGetSetDef attributes[] = {
    {"rows", get_array, NULL, "The paired rows, ascending.", FIELD(ROWS)},
    {"cols", get_array, NULL, "cols[k] is paired with rows[k].", FIELD(COLS)},
    {"u", get_array, NULL, "The dual of each row.", FIELD(U)},
    {"v", get_array, NULL, "The dual of each column.", FIELD(V)},
    {"unmatched_rows", get_array, NULL, "The rows in no pair.", FIELD(UNMATCHED_ROWS)},
    {"unmatched_cols", get_array, NULL, "The columns in no pair.", FIELD(UNMATCHED_COLS)},
    {"competing_rows", get_array, NULL, "See InfeasibleError.", FIELD(COMPETING_ROWS)},
    {"competing_cols", get_array, NULL, "See InfeasibleError.", FIELD(COMPETING_COLS)},
    {"total", get_total, NULL, "The sum of the pairs' costs; an exact int for integers.", NULL},
    {"status", get_status, NULL, "'optimal', 'feasible', 'stopped', 'unconverged' or 'infeasible'.",
     NULL},
    {"network", get_network, NULL, "The NetworkReport of the method 'resnet', else None.", NULL},
    {"shape", get_shape, NULL, "The problem's numbers of rows and columns.", NULL},
    {"pairs", get_pairs, NULL, "A list of (row, column), by name if the input has names.", NULL},
    {"row_names", get_names, NULL, "The input's row labels, or None.", FIELD(ROWS)},
    {"col_names", get_names, NULL, "The input's column labels, or None.", FIELD(COLS)},
    {0},
};

/* ---- Pickling ---- */

static PyObject *reduce(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    const bjx_assignment *answer = answer_of(self);
    PyObject *arrays = PyTuple_New(ARRAY_FIELDS);
    for (array_field field = 0; arrays && field < ARRAY_FIELDS; field++) {
        span array = get_span(answer, field);
        PyObject *bytes =
            PyBytes_FromStringAndSize(array.data, (Py_ssize_t)(array.count * sizeof(int64_t)));
        if (!bytes || PyTuple_SetItem(arrays, field, bytes) < 0)
            Py_CLEAR(arrays);
    }
    return Py_BuildValue("N(i(diLK)NON)", PyObject_GetAttrString(self, "_restore"),
                         (int)answer->status, answer->total.value, (int)answer->total.is_integer,
                         (long long)answer->total.high, (unsigned long long)answer->total.low,
                         arrays, bjx_py_or_none(((bjx_py_assignment *)self)->names),
                         network_values(&answer->network));
}

/* Points `answer` at the pickled arrays, and checks that their lengths agree. */
static bool view_pickled_arrays(PyObject *arrays, bjx_assignment *answer) {
    span spans[ARRAY_FIELDS];
    for (array_field field = 0; field < ARRAY_FIELDS; field++) {
        PyObject *bytes = PyTuple_GetItem(arrays, field);
        char *data = NULL;
        Py_ssize_t length = 0;
        if (!bytes || PyBytes_AsStringAndSize(bytes, &data, &length) < 0)
            return false;
        spans[field] = (span){data, (size_t)length / sizeof(int64_t)};
    }
    *answer = (bjx_assignment){
        .row_count = spans[U].count,
        .col_count = spans[V].count,
        .pair_count = spans[ROWS].count,
        .rows = spans[ROWS].data,
        .cols = spans[COLS].data,
        .u = spans[U].data,
        .v = spans[V].data,
        .unmatched_rows = spans[UNMATCHED_ROWS].data,
        .unmatched_cols = spans[UNMATCHED_COLS].data,
        .competing_row_count = spans[COMPETING_ROWS].count,
        .competing_col_count = spans[COMPETING_COLS].count,
        .competing_rows = spans[COMPETING_ROWS].data,
        .competing_cols = spans[COMPETING_COLS].data,
    };
    bool agree = answer->competing_row_count <= answer->row_count &&
                 answer->competing_col_count <= answer->col_count &&
                 answer->row_count <= BJX_MAX_SIDE && answer->col_count <= BJX_MAX_SIDE;
    for (array_field field = 0; field < ARRAY_FIELDS; field++)
        agree = agree && get_span(answer, field).count == spans[field].count;
    if (!agree)
        PyErr_SetString(PyExc_ValueError, "the pickled Assignment is damaged");
    return agree;
}

static PyObject *restore(PyObject *Py_UNUSED(type), PyObject *args) {
    int status = 0, is_integer = 0;
    double value = 0;
    long long high = 0;
    unsigned long long low = 0;
    PyObject *arrays = NULL, *names = NULL;
    bjx_assignment answer;
    bjx_network_report network;
    long long counts[3];
    if (!PyArg_ParseTuple(args, "i(diLK)OO" NETWORK_FORMAT, &status, &value, &is_integer, &high,
                          &low, &arrays, &names, &counts[0], &counts[1], &counts[2],
                          &network.decided, &network.soft_cost, &network.gap) ||
        !view_pickled_arrays(arrays, &answer))
        return NULL;
    answer.status = (bjx_status)status;
    answer.network = (bjx_network_report){counts[0],       counts[1],         counts[2],
                                          network.decided, network.soft_cost, network.gap};
    answer.total = (bjx_total){value, is_integer, high, low};
    bjx_py_assignment *copy = bjx_py_copy_assignment(&answer);
    return copy ? bjx_py_adopt_assignment(copy, names == Py_None ? NULL : names) : PyErr_NoMemory();
}

static PyMethodDef methods[] = {
    {"__reduce__", reduce, METH_NOARGS, NULL},
    {"_restore", restore, METH_VARARGS | METH_CLASS, NULL},
    {0},
};

bool bjx_py_add_assignment_type(PyObject *module) {
    static PyType_Slot slots[] = {
        {Py_tp_doc, "The pairs that a solver chose: row rows[k] takes column cols[k]."},
        {Py_tp_dealloc, deallocate},
        {Py_tp_repr, represent},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {0},
    };
    static PyType_Spec spec = {
        .name = "bijex.Assignment",
        .basicsize = sizeof(bjx_py_assignment),
        .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
        .slots = slots,
    };
    assignment_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return assignment_type && PyModule_AddType(module, assignment_type) == 0;
}
