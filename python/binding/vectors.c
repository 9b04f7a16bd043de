/* New 1-D arrays. NumPy takes as long to make and free two short ones as the library takes to
 * solve a tracker's frame, so those that nobody holds any more are handed out again, as zip()
 * does with its tuples. */
#include "binding.h"

enum {
    /* Longer arrays come from solves that dwarf their allocation. */
    LONGEST_REUSED = 32,
    /* Enough for one answer's rows and columns while the caller still holds the last one's. */
    KEPT_PER_LENGTH = 4,
    FRESH_FLAGS = NPY_ARRAY_OWNDATA | NPY_ARRAY_CARRAY | NPY_ARRAY_F_CONTIGUOUS,
};

typedef struct recent_vectors {
    PyObject *arrays[KEPT_PER_LENGTH];
    PyArray_Descr *descrs[KEPT_PER_LENGTH]; /* as made; NumPy's own are never freed */
    unsigned next;
} recent_vectors;

/* Guarded by the interpreter's lock. */
static recent_vectors recent[LONGEST_REUSED + 1];

/* Whether nobody can see the array, and its last holder left its shape, type and flags alone. */
static bool is_as_new(PyObject *object, const PyArray_Descr *descr, size_t count, int type) {
    PyArrayObject *array = (PyArrayObject *)object;
    return object && Py_REFCNT(object) == 1 && !((PyArrayObject_fields *)array)->weakreflist &&
           PyArray_DESCR(array) == descr && descr->type_num == type && PyArray_NDIM(array) == 1 &&
           (size_t)PyArray_DIM(array, 0) == count && PyArray_FLAGS(array) == FRESH_FLAGS;
}

PyObject *bjx_py_new_vector(size_t count, int type) {
    npy_intp length = (npy_intp)count;
    if (count > LONGEST_REUSED)
        return PyArray_SimpleNew(1, &length, type);
    recent_vectors *kept = &recent[count];
    for (int k = 0; k < KEPT_PER_LENGTH; k++)
        if (is_as_new(kept->arrays[k], kept->descrs[k], count, type))
            return Py_NewRef(kept->arrays[k]);

    PyObject *array = PyArray_SimpleNew(1, &length, type);
    if (!array)
        return NULL;
    unsigned slot = kept->next++ % KEPT_PER_LENGTH;
    PyObject *replaced = kept->arrays[slot];
    kept->arrays[slot] = Py_NewRef(array);
    kept->descrs[slot] = PyArray_DESCR((PyArrayObject *)array);
    Py_XDECREF(replaced);
    return array;
}
