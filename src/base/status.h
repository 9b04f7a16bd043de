/* Reporting errors through a bjx_fault. */
#ifndef BJX_BASE_STATUS_H
#define BJX_BASE_STATUS_H

#include "bijex/base.h"

/* Returns from the calling function if `call` fails. */
#define BJX_TRY(call)                                                                              \
    do {                                                                                           \
        bjx_error error_ = (call);                                                                 \
        if (error_ != BJX_OK)                                                                      \
            return error_;                                                                         \
    } while (0)

/* These fill `fault` and return the error, to be passed on. */
__attribute__((format(printf, 2, 3), cold)) bjx_error bjx_invalid(bjx_fault *fault,
                                                                  const char *format, ...);
__attribute__((format(printf, 4, 5), cold)) bjx_error
bjx_invalid_at(bjx_fault *fault, int64_t row, int64_t col, const char *format, ...);
__attribute__((cold)) bjx_error bjx_out_of_memory(bjx_fault *fault);

/* Adds to the message, as far as there is room. */
__attribute__((format(printf, 2, 3), cold)) void bjx_fault_append(bjx_fault *fault,
                                                                  const char *format, ...);

typedef struct bjx_number_text {
    char characters[48];
} bjx_number_text;

/* A total for a message: an integer in full, a float to 15 digits. */
bjx_number_text bjx_total_text(bjx_total total);

#endif
