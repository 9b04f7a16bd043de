/* The half of bijex.read that parses a matrix file into arrays. */
#include "read.h"

#include "arguments.h"
#include "call.h"
#include "matrix.h"

#include "bijex/formats.h"

/* A capsule owns the parsed file, and is the base of every array that views it. */
static void free_file(PyObject *capsule) {
    bjx_matrix_file *file = PyCapsule_GetPointer(capsule, NULL);
    bjx_matrix_file_free(file);
    free(file);
}

static PyObject *own_new_file(void) {
    bjx_matrix_file *file = calloc(1, sizeof *file);
    if (!file)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(file, NULL, free_file);
    if (!capsule)
        free(file);
    return capsule;
}

static PyObject *view_or_none(const void *data, size_t count, int type, PyObject *owner) {
    if (!data)
        return Py_NewRef(Py_None);
    npy_intp length = (npy_intp)count;
    PyObject *array = PyArray_SimpleNewFromData(1, &length, type, (void *)data);
    if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(owner)) < 0)
        Py_CLEAR(array);
    return array;
}

/* The infinity that the text has, or 0. */
static double infinity_of(const bjx_matrix_file *file) {
    if (file->plus_infinity.line != 0)
        return INFINITY;
    return file->minus_infinity.line != 0 ? -INFINITY : 0;
}

PyObject *bjx_py_list_or_none(const bjx_names *names) {
    if (!names)
        return Py_NewRef(Py_None);
    PyObject *list = PyList_New((Py_ssize_t)bjx_names_count(names));
    for (size_t k = 0; list && k < bjx_names_count(names); k++) {
        PyObject *name = PyUnicode_FromString(bjx_name_at(names, k));
        if (!name || PyList_SetItem(list, (Py_ssize_t)k, name) < 0)
            Py_CLEAR(list);
    }
    return list;
}

/* The fields of a bijex._read._MatrixFile. */
static PyObject *describe(const bjx_matrix_file *file, PyObject *capsule, PyObject *bytes) {
    const bjx_matrix *matrix = &file->matrix;
    const int64_t *offsets = matrix->offsets;
    size_t count =
        offsets ? (size_t)offsets[matrix->rows] : file->count * matrix->rows * matrix->cols;
    int type = bjx_py_numpy_types[matrix->dtype];
    PyObject *values =
        count > 0 ? view_or_none(matrix->values, count, type, file->in_place ? bytes : capsule)
                  : bjx_py_new_vector(0, type);
    Py_ssize_t rows = (Py_ssize_t)matrix->rows, cols = (Py_ssize_t)matrix->cols;
    PyObject *shape = file->is_stack ? Py_BuildValue("nnn", (Py_ssize_t)file->count, rows, cols)
                                     : Py_BuildValue("nn", rows, cols);
    return Py_BuildValue("sNNNNNNdNN", bjx_format_name(file->format), values, shape,
                         PyBool_FromLong(matrix->by_columns),
                         view_or_none(matrix->forbidden, count, NPY_BOOL, capsule),
                         view_or_none(offsets, matrix->rows + 1, NPY_INT64, capsule),
                         view_or_none(matrix->indices, count, NPY_INT64, capsule),
                         infinity_of(file), bjx_py_list_or_none(file->row_names),
                         bjx_py_list_or_none(file->col_names));
}

/* `bytes` is a writable array of uint8, which the values may view. */
static PyObject *parse(PyObject *bytes, const bjx_read_options *options) {
    PyObject *capsule = own_new_file();
    if (!capsule)
        return NULL;
    bjx_matrix_file *file = PyCapsule_GetPointer(capsule, NULL);
    const void *data = bjx_py_data(bytes);
    size_t size = (size_t)PyArray_DIM((PyArrayObject *)bytes, 0);
    bjx_fault fault;
    bjx_py_call call;
    bjx_py_call_begin(&call, size, NULL);
    bjx_error error = bjx_read_matrix(data, size, options, file, &fault);
    bjx_py_call_end(&call);
    if (error != BJX_OK)
        *file = (bjx_matrix_file){0};
    else if (file->plus_infinity.line != 0)
        /* With infinities of both signs, it can be neither minimised nor maximised. */
        error = bjx_check_infinities(file, false, &fault);
    PyObject *result =
        error == BJX_OK ? describe(file, capsule, bytes) : bjx_py_raise(error, &fault, NULL);
    Py_DECREF(capsule);
    return result;
}

bool bjx_py_read_decimal(PyObject *value, char *decimal) {
    static const char *const marks[] = {".", ",", NULL};
    int choice = -1;
    if (!bjx_py_read_choice(value, "decimal", marks, &choice))
        return false;
    *decimal = choice < 0 ? '\0' : marks[choice][0];
    return true;
}

static PyObject *read_matrix(PyObject *Py_UNUSED(module), PyObject *args) {
    enum {
        MOST_FORMATS = 16
    };
    const char *formats[MOST_FORMATS + 1] = {0};
    for (int k = 0; k < MOST_FORMATS; k++)
        formats[k] = bjx_format_name((bjx_format)k);
    PyObject *bytes = NULL, *format_name = NULL, *decimal_name = NULL;
    int format = BJX_FORMAT_AUTO;
    bjx_read_options options = {0};
    if (!PyArg_ParseTuple(args, "O!OO", &PyArray_Type, &bytes, &format_name, &decimal_name) ||
        !bjx_py_read_choice(format_name, "format", formats, &format) ||
        !bjx_py_read_decimal(decimal_name, &options.decimal))
        return NULL;
    options.format = (bjx_format)format;
    return parse(bytes, &options);
}

PyMethodDef bjx_py_read_functions[] = {
    {"read_matrix", read_matrix, METH_VARARGS, NULL},
    {0},
};
