/* Lends SciPy's BLAS and LAPACK to the library, so that a process holds no second copy. */
#include "binding.h"

static void *find_in(const char *module_name, const char *name) {
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *table = module ? PyObject_GetAttrString(module, "__pyx_capi__") : NULL;
    PyObject *capsule = table ? PyDict_GetItemString(table, name) : NULL;
    void *routine = capsule ? PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)) : NULL;
    Py_XDECREF(table);
    Py_XDECREF(module);
    return routine;
}

/* A failed import leaves its exception set, for bjx_py_raise to pass on. */
void *bjx_py_find_blas(const char *name) {
    PyGILState_STATE lock = PyGILState_Ensure();
    void *routine = find_in("scipy.linalg.cython_blas", name);
    if (!routine && !PyErr_Occurred())
        routine = find_in("scipy.linalg.cython_lapack", name);
    PyGILState_Release(lock);
    return routine;
}
