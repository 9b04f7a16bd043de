/* The bytes of a file or, for "-", of standard input, unpacked if they are gzip. */
#ifndef BJX_CLI_INPUT_H
#define BJX_CLI_INPUT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct bjx_input {
    const char *name; /* for messages */
    char *bytes;      /* read-only, without a terminator */
    size_t size;
    bool is_mapped;
} bjx_input;

/* The encoding that text is converted from, or NULL for UTF-8. */
extern const char *bjx_input_encoding;

bjx_input bjx_open_input(const char *path);

/* Releases the bytes, and keeps the name. May be repeated. */
void bjx_close_input(bjx_input *input);

#endif
