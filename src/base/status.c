#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *bjx_status_name(bjx_status status) {
    static const char *const names[] = {"optimal", "feasible", "stopped", "unconverged",
                                        "infeasible"};
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown";
}

__attribute__((format(printf, 2, 0))) static void append(bjx_fault *fault, const char *format,
                                                         va_list arguments) {
    size_t used = strlen(fault->message);
    (void)vsnprintf(fault->message + used, sizeof fault->message - used, format, arguments);
}

void bjx_fault_append(bjx_fault *fault, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(fault, format, arguments);
    va_end(arguments);
}

bjx_error bjx_invalid(bjx_fault *fault, const char *format, ...) {
    *fault = (bjx_fault){.row = -1, .col = -1};
    va_list arguments;
    va_start(arguments, format);
    append(fault, format, arguments);
    va_end(arguments);
    return BJX_INVALID_INPUT;
}

bjx_error bjx_invalid_at(bjx_fault *fault, int64_t row, int64_t col, const char *format, ...) {
    *fault = (bjx_fault){.row = row, .col = col};
    va_list arguments;
    va_start(arguments, format);
    append(fault, format, arguments);
    va_end(arguments);
    return BJX_INVALID_INPUT;
}

bjx_error bjx_out_of_memory(bjx_fault *fault) {
    *fault = (bjx_fault){.row = -1, .col = -1, .message = "out of memory"};
    return BJX_OUT_OF_MEMORY;
}
