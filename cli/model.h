/* Models, as the command line names them. */
#ifndef BJX_CLI_MODEL_H
#define BJX_CLI_MODEL_H

#include "bijex/model.h"

#include <stdio.h>

/* clang-format off */
#define BJX_MODEL_OPTION(name)                                                                     \
    {"model", "F", bjx_parse_text, (name), "for gnn: a file from `bijex train`, or a built-in model"}
/* clang-format on */

/* The file of that name or, if there is none, the built-in model. NULL for NULL. */
bjx_model *bjx_open_model(const char *name);

/* A bjx_writer of a model's file. */
void bjx_write_model(FILE *out, const void *model);

#endif
