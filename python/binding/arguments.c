#include "arguments.h"

/* Keywords written in source code are interned, so comparing addresses finds them. */
static int find_by_address(const bjx_py_signature *signature, const PyObject *keyword) {
    for (int slot = 0; slot < BJX_PY_MAX_PARAMETERS; slot++)
        if (signature->interned[slot] == keyword)
            return slot;
    return -1;
}

static int find_by_text(bjx_py_signature *signature, PyObject *keyword) {
    for (int slot = 0; slot < BJX_PY_MAX_PARAMETERS && signature->names[slot]; slot++) {
        if (PyUnicode_CompareWithASCIIString(keyword, signature->names[slot]) != 0)
            continue;
        if (!signature->interned[slot])
            signature->interned[slot] = PyUnicode_InternFromString(signature->names[slot]);
        return signature->interned[slot] ? slot : -1;
    }
    PyErr_Format(PyExc_TypeError, "%s() got an unexpected keyword argument %R", signature->function,
                 keyword);
    return -1;
}

static bool match_keywords(bjx_py_signature *signature, PyObject *const *args, PyObject *keywords,
                           PyObject **values) {
    for (Py_ssize_t k = 0; k < Py_SIZE(keywords); k++) {
        PyObject *keyword = PyTuple_GetItem(keywords, k);
        int slot = find_by_address(signature, keyword);
        if (slot < 0)
            slot = find_by_text(signature, keyword);
        if (slot < 0)
            return false;
        if (values[slot]) {
            PyErr_Format(PyExc_TypeError, "%s() got multiple values for argument %R",
                         signature->function, keyword);
            return false;
        }
        values[slot] = args[k];
    }
    return true;
}

bool bjx_py_parse(bjx_py_signature *signature, PyObject *const *args, Py_ssize_t count,
                  PyObject *keywords, PyObject **values) {
    if (count > signature->positional) {
        PyErr_Format(PyExc_TypeError, "%s() takes at most %d positional argument%s (%zd given)",
                     signature->function, signature->positional,
                     signature->positional == 1 ? "" : "s", count);
        return false;
    }
    for (Py_ssize_t slot = 0; slot < count; slot++)
        values[slot] = args[slot];
    if (keywords && !match_keywords(signature, args + count, keywords, values))
        return false;
    for (Py_ssize_t slot = count; slot < signature->required; slot++) {
        if (!values[slot]) {
            PyErr_Format(PyExc_TypeError, "%s() missing required argument '%s'",
                         signature->function, signature->names[slot]);
            return false;
        }
    }
    return true;
}

bool bjx_py_read_flag(PyObject *value, bool *flag) {
    int truth = value ? PyObject_IsTrue(value) : *flag;
    *flag = truth > 0;
    return truth >= 0;
}

bool bjx_py_read_number(PyObject *value, const char *name, double *number) {
    if (!bjx_py_given(value))
        return true;
    *number = PyFloat_AsDouble(value);
    if (*number != -1 || !PyErr_Occurred())
        return true;
    PyErr_Format(PyExc_ValueError, "%s is %.80R; give one number that fits a float", name, value);
    return false;
}

bool bjx_py_read_count(PyObject *value, const char *name, size_t least, size_t *count) {
    if (!bjx_py_given(value))
        return true;
    Py_ssize_t number = PyNumber_AsSsize_t(value, NULL);
    if (number < (Py_ssize_t)least) {
        PyErr_Format(PyExc_ValueError, "%s is %.80R; give a whole number, at least %zu", name,
                     value, least);
        return false;
    }
    *count = (size_t)number;
    return true;
}

static void refuse_choice(PyObject *value, const char *name, const char *const *choices) {
    PyObject *listed = PyUnicode_FromFormat("'%s'", choices[0]);
    for (int k = 1; listed && choices[k]; k++) {
        PyObject *shorter = listed;
        listed =
            PyUnicode_FromFormat("%U%s'%s'", shorter, choices[k + 1] ? ", " : " or ", choices[k]);
        Py_DECREF(shorter);
    }
    if (listed)
        PyErr_Format(PyExc_ValueError, "%s is %.80R; give %U", name, value, listed);
    Py_XDECREF(listed);
}

bool bjx_py_read_choice(PyObject *value, const char *name, const char *const *choices,
                        int *choice) {
    if (!bjx_py_given(value))
        return true;
    for (int k = 0; choices[k] && PyUnicode_Check(value); k++) {
        if (PyUnicode_CompareWithASCIIString(value, choices[k]) == 0) {
            *choice = k;
            return true;
        }
    }
    refuse_choice(value, name, choices);
    return false;
}
