/* A running account of a method's steps, for bjx_assign_options.trace. */
#ifndef BJX_LINEAR_TRACE_H
#define BJX_LINEAR_TRACE_H

#include "linear/source/source.h"

typedef struct bjx_trace {
    const bjx_source *source; /* the caller's problem; those derived from it are not traced */
    void (*write)(void *context, const char *text);
    void *context;
} bjx_trace;

/* Writes at most a line. */
__attribute__((format(printf, 2, 3))) void bjx_trace_text(const bjx_trace *trace,
                                                          const char *format, ...);

#endif
