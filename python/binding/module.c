/* The module bijex._core. */
#define BJX_PY_IMPORTS_NUMPY
#include "assignment.h"

#include "bijex/blas.h"

PyObject *bjx_py_call_helper(bjx_py_helper *helper, const char *format, ...) {
    if (!helper->function) {
        PyObject *module = PyImport_ImportModule(helper->module);
        if (!module)
            return NULL;
        helper->function = PyObject_GetAttrString(module, helper->name);
        Py_DECREF(module);
        if (!helper->function)
            return NULL;
    }
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *result = arguments ? PyObject_CallObject(helper->function, arguments) : NULL;
    Py_XDECREF(arguments);
    return result;
}

static PyObject *simd_name(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    return PyUnicode_FromString(bjx_simd_name());
}

static PyMethodDef module_functions[] = {
    {"simd_name", simd_name, METH_NOARGS,
     "simd_name()\n--\n\n"
     "The instruction set in use: 'avx512', 'avx2' or 'baseline'.\n\n"
     "It is the best that the processor has, or a lesser one that BIJEX_SIMD names."},
    {0},
};

static bool fill_module(PyObject *module) {
    PyMethodDef *const tables[] = {
        bjx_py_assign_functions,  bjx_py_batch_functions,
        bjx_py_drop_in_functions, bjx_py_network_functions,
        bjx_py_qap_functions,     bjx_py_match_functions,
        bjx_py_plan_functions,    bjx_py_read_functions,
        bjx_py_tsp_functions,     bjx_py_model_functions,
        bjx_py_sweep_functions,   bjx_py_train_functions,
        bjx_py_verify_functions,  NULL,
    };
    for (PyMethodDef *const *table = tables; *table; table++)
        if (PyModule_AddFunctions(module, *table) < 0)
            return false;
    return PyModule_AddStringConstant(module, "__version__", BJX_VERSION) == 0 &&
           bjx_py_add_assignment_type(module);
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {
        PyModuleDef_HEAD_INIT,
        .m_name = "bijex._core",
        .m_size = -1,
        .m_methods = module_functions,
    };
    import_array();
    bjx_use_blas(bjx_py_find_blas);
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill_module(module))
        Py_CLEAR(module);
    return module;
}
