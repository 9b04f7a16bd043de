#include "base/status.h"

#include "base/matrix.h"

#include <inttypes.h>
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

bjx_number_text bjx_total_text(bjx_total total) {
    bjx_number_text text;
    if (!total.is_integer) {
        (void)snprintf(text.characters, sizeof text.characters, "%.15g", total.value);
        return text;
    }
    const uint64_t split = UINT64_C(10000000000000000000);
    bjx_uint128 bits = (bjx_uint128)total.high << 64 | total.low;
    bjx_uint128 magnitude = total.high < 0 ? -bits : bits;
    uint64_t upper = (uint64_t)(magnitude / split);
    /* A precision of 0 prints nothing for an upper part of 0. */
    (void)snprintf(text.characters, sizeof text.characters, "%s%.0" PRIu64 "%.*" PRIu64,
                   total.high < 0 ? "-" : "", upper, upper ? 19 : 1, (uint64_t)(magnitude % split));
    return text;
}
