/* Nested lists as matrices. NumPy would round large integers that stand beside an infinity, or
 * on both sides of 2^63, and could not say which cell is not a number. */
#include "call.h"
#include "matrix.h"

/* Often enough for Ctrl-C, and never for a small matrix. */
enum {
    ROWS_PER_SIGNAL_CHECK = 32
};

typedef enum cell_kind {
    SIGNED,    /* a negative integer that fits int64 */
    SMALL,     /* an integer that fits both int64 and uint64 */
    UNSIGNED,  /* an integer that fits only uint64 */
    OVERSIZED, /* an integer that fits neither, held as a float */
    FORBIDDEN,
    FLOAT,
    CELL_KINDS,
} cell_kind;

typedef union cell {
    int64_t as_signed;
    uint64_t as_unsigned;
    double as_float;
} cell;

/* Cells are first stored each in its own type, because the matrix's is known only at the end. */
typedef struct list_reader {
    const char *name;
    double forbidding;
    bjx_py_matrix *matrix;
    cell *cells;
    uint8_t *kinds;
    unsigned kinds_seen; /* one bit for each */
} list_reader;

static bool is_list(PyObject *object) {
    return PyList_CheckExact(object) || PyTuple_CheckExact(object);
}

/* A new reference, since converting a cell can run code that changes the list. */
static PyObject *get_item(PyObject *list, size_t k) {
    PyObject *item = PyList_CheckExact(list) ? PyList_GetItem(list, (Py_ssize_t)k)
                                             : PySequence_GetItem(list, (Py_ssize_t)k);
    return PyList_CheckExact(list) ? Py_XNewRef(item) : item;
}

bool bjx_py_is_nested_list(PyObject *object) {
    if (!is_list(object))
        return false;
    bool nested = true;
    for (size_t k = 0; nested && k < (size_t)Py_SIZE(object); k++) {
        PyObject *row = get_item(object, k);
        nested = is_list(row);
        Py_DECREF(row);
    }
    return nested;
}

static bool saw(const list_reader *reader, cell_kind kind) {
    return reader->kinds_seen >> kind & 1;
}

static bool refuse_cell(const list_reader *reader, size_t index, const char *complaint) {
    size_t cols = reader->matrix->view.cols;
    bjx_fault fault = {.row = (int64_t)(index / cols), .col = (int64_t)(index % cols)};
    PyOS_snprintf(fault.message, sizeof fault.message, "in %s, row %zu, column %zu %s",
                  reader->name, index / cols, index % cols, complaint);
    bjx_py_raise(BJX_INVALID_INPUT, &fault, reader->matrix->names);
    return false;
}

static bool refuse_value(const list_reader *reader, size_t index, PyObject *value) {
    if (!PyErr_ExceptionMatches(PyExc_Exception))
        return false;
    bool too_large = PyErr_ExceptionMatches(PyExc_OverflowError);
    PyErr_Clear();
    PyObject *complaint = too_large ? PyUnicode_FromString("is too large for a float")
                                    : PyUnicode_FromFormat("is %.60A, not a real number", value);
    const char *text = complaint ? PyUnicode_AsUTF8AndSize(complaint, NULL) : NULL;
    if (text)
        refuse_cell(reader, index, text);
    Py_XDECREF(complaint);
    return false;
}

/* The readers of one cell return CELL_KINDS, with an exception set, on failure. */
static cell_kind read_float(PyObject *value, double forbidding, cell *out) {
    out->as_float = PyFloat_AsDouble(value);
    if (out->as_float == -1 && PyErr_Occurred())
        return CELL_KINDS;
    return out->as_float == forbidding ? FORBIDDEN : FLOAT;
}

static cell_kind read_int(PyObject *value, cell *out) {
    int overflow = 0;
    out->as_signed = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (!overflow)
        return out->as_signed < 0 ? SIGNED : SMALL;
    out->as_unsigned = PyLong_AsUnsignedLongLong(value);
    if (!PyErr_Occurred())
        return UNSIGNED;
    PyErr_Clear();
    return read_float(value, NAN, out) == FLOAT ? OVERSIZED : CELL_KINDS;
}

/* A NumPy scalar, a one-element tensor, a Fraction: whatever has __index__ or __float__. */
static cell_kind read_other(PyObject *value, double forbidding, cell *out) {
    if (PyArray_IsScalar(value, Bool)) {
        out->as_signed = PyObject_IsTrue(value);
        return SMALL;
    }
    if (PyArray_IsScalar(value, ComplexFloating)) {
        PyErr_SetNone(PyExc_TypeError);
        return CELL_KINDS;
    }
    PyObject *integer = PyIndex_Check(value) ? PyNumber_Index(value) : NULL;
    if (!integer) {
        PyErr_Clear();
        return read_float(value, forbidding, out);
    }
    cell_kind kind = read_int(integer, out);
    Py_DECREF(integer);
    return kind;
}

static bool read_row(list_reader *reader, PyObject *row, size_t row_index) {
    size_t cols = reader->matrix->view.cols;
    for (size_t col = 0; col < cols; col++) {
        size_t index = row_index * cols + col;
        cell *out = &reader->cells[index];
        PyObject *value = get_item(row, col);
        if (!value)
            return false;
        cell_kind kind = PyFloat_CheckExact(value)  ? read_float(value, reader->forbidding, out)
                         : PyLong_CheckExact(value) ? read_int(value, out)
                                                    : read_other(value, reader->forbidding, out);
        bool done = kind != CELL_KINDS || refuse_value(reader, index, value);
        Py_DECREF(value);
        if (!done)
            return false;
        reader->kinds[index] = (uint8_t)kind;
        reader->kinds_seen |= 1U << kind;
    }
    return true;
}

static bool read_rows(list_reader *reader, PyObject *lists) {
    for (size_t k = 0; k < reader->matrix->view.rows; k++) {
        if ((k + 1) % ROWS_PER_SIGNAL_CHECK == 0 && PyErr_CheckSignals() < 0)
            return false;
        PyObject *row = get_item(lists, k);
        bool done = row && read_row(reader, row, k);
        Py_XDECREF(row);
        if (!done)
            return false;
    }
    return true;
}

static bool find_shape(PyObject *lists, const char *name, bjx_matrix *view) {
    view->rows = (size_t)Py_SIZE(lists);
    for (size_t k = 0; k < view->rows; k++) {
        PyObject *row = get_item(lists, k);
        size_t length = (size_t)Py_SIZE(row);
        Py_DECREF(row);
        if (k > 0 && length != view->cols) {
            PyErr_Format(PyExc_ValueError, "row %zu of %s has length %zu, but row 0 has length %zu",
                         k, name, length, view->cols);
            return false;
        }
        view->cols = length;
    }
    return true;
}

static void finish_as_floats(const list_reader *reader, size_t count) {
    reader->matrix->view.dtype = BJX_FLOAT64;
    if (!saw(reader, SIGNED) && !saw(reader, SMALL) && !saw(reader, UNSIGNED))
        return;
    for (size_t k = 0; k < count; k++) {
        cell *value = &reader->cells[k];
        if (reader->kinds[k] <= SMALL)
            value->as_float = (double)value->as_signed;
        else if (reader->kinds[k] == UNSIGNED)
            value->as_float = (double)value->as_unsigned;
    }
}

static size_t first_of_kind(const list_reader *reader, cell_kind kind) {
    size_t index = 0;
    while (reader->kinds[index] != kind)
        index++;
    return index;
}

static bool finish_as_integers(const list_reader *reader, size_t count) {
    if (saw(reader, OVERSIZED))
        return refuse_cell(reader, first_of_kind(reader, OVERSIZED),
                           "does not fit 64 bits; write it as a float, or as an infinity to "
                           "forbid the pair");
    if (saw(reader, UNSIGNED) && saw(reader, SIGNED))
        return refuse_cell(reader, first_of_kind(reader, UNSIGNED),
                           "needs uint64, but other cells are negative; write it as a float, or "
                           "as an infinity to forbid the pair");
    reader->matrix->view.dtype = saw(reader, UNSIGNED) ? BJX_UINT64 : BJX_INT64;
    if (!saw(reader, FORBIDDEN))
        return true;
    for (size_t k = 0; k < count; k++) {
        reader->kinds[k] = reader->kinds[k] == FORBIDDEN;
        if (reader->kinds[k])
            reader->cells[k].as_signed = 0;
    }
    reader->matrix->view.forbidden = reader->kinds;
    return true;
}

bool bjx_py_read_lists(PyObject *lists, const char *name, double forbidding,
                       bjx_py_matrix *matrix) {
    if (!find_shape(lists, name, &matrix->view))
        return false;
    /* One array holds the cells, then their kinds, which become the mask. */
    npy_intp shape[] = {sizeof(cell) + 1, (npy_intp)matrix->view.rows, (npy_intp)matrix->view.cols};
    matrix->values = PyArray_SimpleNew(3, shape, NPY_UINT8);
    if (!matrix->values)
        return false;
    size_t count = matrix->view.rows * matrix->view.cols;
    cell *cells = bjx_py_data(matrix->values);
    list_reader reader = {name, forbidding, matrix, cells, (uint8_t *)(cells + count), 0};
    matrix->view.values = cells;
    if (!read_rows(&reader, lists))
        return false;
    bool has_integers = (reader.kinds_seen & ~(1U << FORBIDDEN | 1U << FLOAT)) != 0;
    if (has_integers && !saw(&reader, FLOAT))
        return finish_as_integers(&reader, count);
    finish_as_floats(&reader, count);
    return true;
}
