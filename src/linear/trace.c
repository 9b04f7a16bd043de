#include "linear/trace.h"

#include <stdarg.h>
#include <stdio.h>

void bjx_trace_text(const bjx_trace *trace, const char *format, ...) {
    char text[160];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    trace->write(trace->context, text);
}
