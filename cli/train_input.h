/* The solved instances that `bijex train` is given. */
#ifndef BJX_CLI_TRAIN_INPUT_H
#define BJX_CLI_TRAIN_INPUT_H

#include "bijex/train.h"
#include "options.h"

typedef struct bjx_examples {
    bjx_example *items; /* NULL if there are none */
    const char **names; /* of each one's first file */
    size_t count;
    struct bjx_example_files *files;
} bjx_examples;

bjx_examples bjx_read_examples(bjx_model_task task, bjx_paths paths,
                               const bjx_read_options *reading);

void bjx_free_examples(bjx_examples *examples);

#endif
