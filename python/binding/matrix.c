#include "matrix.h"

const int bjx_py_numpy_types[] = {
    [BJX_FLOAT64] = NPY_FLOAT64, [BJX_FLOAT32] = NPY_FLOAT32, [BJX_INT64] = NPY_INT64,
    [BJX_INT32] = NPY_INT32,     [BJX_UINT64] = NPY_UINT64,
};

/* The narrowest of the library's types that holds the array's values. False if none does. */
static bool find_dtype(PyArrayObject *array, bjx_dtype *dtype) {
    static const bjx_dtype narrowest_first[] = {BJX_INT32, BJX_INT64, BJX_UINT64, BJX_FLOAT32,
                                                BJX_FLOAT64};
    int type = PyArray_TYPE(array);
    for (*dtype = 0; *dtype <= BJX_UINT64; ++*dtype)
        if (bjx_py_numpy_types[*dtype] == type)
            return true;
    for (size_t k = 0; k < sizeof narrowest_first / sizeof *narrowest_first; k++) {
        *dtype = narrowest_first[k];
        if (PyArray_CanCastSafely(type, bjx_py_numpy_types[*dtype]))
            return true;
    }
    return false;
}

bool bjx_py_is_numeric_array(PyObject *object) {
    bjx_dtype dtype = BJX_FLOAT64;
    return PyArray_Check(object) && PyArray_NDIM((PyArrayObject *)object) == 2 &&
           find_dtype((PyArrayObject *)object, &dtype);
}

/* Stores in `*owner` the object as a packed, aligned, native array, and returns its data. */
static const void *pack(PyObject *object, int type, bool by_columns, PyObject **owner) {
    *owner = PyArray_FROM_OTF(object, type, by_columns ? NPY_ARRAY_IN_FARRAY : NPY_ARRAY_IN_ARRAY);
    return *owner ? bjx_py_data(*owner) : NULL;
}

/* Sets the view's order and stride. False if the array has to be packed, in that order. */
static bool find_layout(PyArrayObject *array, bjx_matrix *view) {
    if (PyArray_IS_C_CONTIGUOUS(array))
        return true;
    view->by_columns = true;
    if (PyArray_IS_F_CONTIGUOUS(array))
        return true;
    const npy_intp *steps = PyArray_STRIDES(array);
    view->by_columns = labs(steps[0]) < labs(steps[1]);
    npy_intp item = PyArray_ITEMSIZE(array);
    npy_intp along = steps[view->by_columns ? 0 : 1], across = steps[view->by_columns ? 1 : 0];
    npy_intp length = PyArray_DIM(array, view->by_columns ? 0 : 1);
    if (along != item || across % item != 0 || across < length * item)
        return false;
    view->stride = (size_t)(across / item);
    return true;
}

static bool view_array(PyArrayObject *array, bool must_be_packed, bjx_py_matrix *matrix) {
    bjx_matrix *view = &matrix->view;
    view->rows = (size_t)PyArray_DIM(array, 0);
    view->cols = (size_t)PyArray_DIM(array, 1);
    find_dtype(array, &view->dtype);
    int type = bjx_py_numpy_types[view->dtype];
    if (find_layout(array, view) && PyArray_TYPE(array) == type && PyArray_ISBEHAVED_RO(array) &&
        !(must_be_packed && view->stride)) {
        matrix->values = Py_NewRef((PyObject *)array);
        view->values = PyArray_DATA(array);
        return true;
    }
    view->stride = 0;
    view->values = pack((PyObject *)array, type, view->by_columns, &matrix->values);
    return matrix->values != NULL;
}

bool bjx_py_read_array(PyObject *array, bjx_py_matrix *matrix) {
    return view_array((PyArrayObject *)array, false, matrix);
}

static bool read_masked(PyArrayObject *values, PyObject *mask, bjx_py_matrix *matrix) {
    if (!view_array(values, true, matrix))
        return false;
    matrix->view.forbidden = pack(mask, NPY_BOOL, matrix->view.by_columns, &matrix->forbidden);
    return matrix->forbidden != NULL;
}

/* `layout` is a bijex._inputs.SparseLayout, whose lengths have been checked. */
static bool read_sparse(PyArrayObject *values, PyObject *layout, bjx_py_matrix *matrix) {
    Py_ssize_t rows = 0, cols = 0;
    int by_columns = 0;
    PyArrayObject *offsets = NULL, *indices = NULL;
    if (!PyArg_ParseTuple(layout, "(nn)pO!O!", &rows, &cols, &by_columns, &PyArray_Type, &offsets,
                          &PyArray_Type, &indices))
        return false;
    bjx_matrix *view = &matrix->view;
    bool narrow = PyArray_TYPE(offsets) == NPY_INT32 && PyArray_TYPE(indices) == NPY_INT32;
    *view = (bjx_matrix){.rows = (size_t)rows,
                         .cols = (size_t)cols,
                         .by_columns = by_columns,
                         .index_type = narrow ? BJX_INT32 : BJX_INT64};
    find_dtype(values, &view->dtype);
    int type = bjx_py_numpy_types[view->dtype], index_type = bjx_py_numpy_types[view->index_type];
    view->values = pack((PyObject *)values, type, false, &matrix->values);
    if (matrix->values)
        view->offsets = pack((PyObject *)offsets, index_type, false, &matrix->offsets);
    if (matrix->offsets)
        view->indices = pack((PyObject *)indices, index_type, false, &matrix->indices);
    return matrix->indices != NULL;
}

/* `parts` is a bijex._inputs.Parts. */
static bool read_parts(PyObject *parts, const char *name, double forbidding,
                       bjx_py_matrix *matrix) {
    PyObject *values = NULL, *mask = NULL, *layout = NULL, *names = NULL;
    if (!PyArg_UnpackTuple(parts, "Parts", 4, 4, &values, &mask, &layout, &names))
        return false;
    if (names != Py_None)
        matrix->names = Py_NewRef(names);
    if (!PyArray_Check(values))
        return bjx_py_read_lists(values, name, forbidding, matrix);
    if (layout != Py_None)
        return read_sparse((PyArrayObject *)values, layout, matrix);
    if (mask != Py_None)
        return read_masked((PyArrayObject *)values, mask, matrix);
    return bjx_py_read_array(values, matrix);
}

bool bjx_py_read_matrix(PyObject *object, const char *name, double forbidding,
                        bjx_py_matrix *matrix) {
    static bjx_py_helper unwrap = {.module = "bijex._inputs", .name = "unwrap"};
    if (PyArray_CheckExact(object) && bjx_py_is_numeric_array(object))
        return bjx_py_read_array(object, matrix);
    if (bjx_py_is_nested_list(object))
        return bjx_py_read_lists(object, name, forbidding, matrix);
    PyObject *parts = bjx_py_call_helper(&unwrap, "(Osd)", object, name, forbidding);
    if (!parts)
        return false;
    bool done = bjx_py_is_numeric_array(parts) ? bjx_py_read_array(parts, matrix)
                                               : read_parts(parts, name, forbidding, matrix);
    Py_DECREF(parts);
    return done;
}
