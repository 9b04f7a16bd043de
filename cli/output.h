/* Output files, which appear whole or not at all. */
#ifndef BJX_CLI_OUTPUT_H
#define BJX_CLI_OUTPUT_H

#include "options.h"

#include <stdio.h>

/* Where a verb's answer goes. A path of "-" is standard output, and replaces the table. */
typedef struct bjx_destinations {
    bool json;
    const char *output, *plot;
} bjx_destinations;

/* clang-format off */
#define BJX_DESTINATION_OPTIONS(to)                                                                \
    {"json", NULL, bjx_parse_flag, &(to)->json, "print JSON in place of the table"},               \
    {"output", "F.csv", bjx_parse_text, &(to)->output, "write the answer as CSV, or as F.json"},   \
    {"plot", "F.svg", bjx_parse_text, &(to)->plot, "draw the answer"}
/* clang-format on */

/* Writes one form of an answer. */
typedef void (*bjx_writer)(FILE *out, const void *answer);

typedef struct bjx_writers {
    bjx_writer table, json, csv, svg;
} bjx_writers;

/* In either letter case. `extension` begins with its dot. */
bool bjx_has_extension(const char *path, const char *extension);

/* Fails, before any time is spent, if a file could not be written or would replace an input. */
void bjx_check_destinations(const bjx_destinations *to, bjx_paths inputs);

/* Writes a document that the library made, or fails if it is NULL. */
void bjx_put_and_free(FILE *out, char *document);

void bjx_write_file(const char *path, bjx_writer write, const void *answer);

/* Prints the answer and writes its files. */
void bjx_deliver(const bjx_destinations *to, const bjx_writers *writers, const void *answer);

#endif
