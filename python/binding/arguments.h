/* Matches a call's arguments to parameters, and reads the kinds of value that verbs share. */
#ifndef BIJEX_PYTHON_ARGUMENTS_H
#define BIJEX_PYTHON_ARGUMENTS_H

#include "binding.h"

enum {
    BJX_PY_MAX_PARAMETERS = 16
};

/* Declare one as static, with `interned` left zero. */
typedef struct bjx_py_signature {
    const char *function;
    int required, positional; /* how many leading parameters must be given, and may be unnamed */
    const char *names[BJX_PY_MAX_PARAMETERS];
    PyObject *interned[BJX_PY_MAX_PARAMETERS];
} bjx_py_signature;

/* Borrows each argument into the slot of its parameter. `values` starts as all NULL. */
bool bjx_py_parse(bjx_py_signature *signature, PyObject *const *args, Py_ssize_t count,
                  PyObject *keywords, PyObject **values);

static inline bool bjx_py_given(const PyObject *value) {
    return value && value != Py_None;
}

/* Each reader leaves its output alone if the value is not given. `name` is for messages. */
bool bjx_py_read_flag(PyObject *value, bool *flag);
bool bjx_py_read_number(PyObject *value, const char *name, double *number);

/* Counts past PY_SSIZE_T_MAX are clipped to it. */
bool bjx_py_read_count(PyObject *value, const char *name, size_t least, size_t *count);

/* `choices` ends with NULL. */
bool bjx_py_read_choice(PyObject *value, const char *name, const char *const *choices, int *choice);

#endif
