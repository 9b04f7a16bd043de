/* The matrices of several files, with each stack taken apart. */
#ifndef BJX_CLI_PROBLEMS_H
#define BJX_CLI_PROBLEMS_H

#include "input.h"
#include "options.h"

typedef struct bjx_source {
    bjx_input input;
    bjx_matrix_file file;
} bjx_source;

typedef struct bjx_problems {
    size_t count;
    bjx_matrix *matrices;
    const bjx_matrix_file **files; /* by problem, for the names of rows and columns */
    char **names;                  /* such as "costs.txt" or "frames.npy[3]" */
    bool is_batch;                 /* several files or a stack, even one of a single matrix */
    bjx_source *sources;
    size_t source_count;
} bjx_problems;

bjx_problems bjx_read_problems(bjx_paths paths, const bjx_read_options *options);

/* Fails if a file is not of linear costs, or has an infinity of the wrong sign. */
void bjx_check_direction(const bjx_problems *problems, bool maximize);

void bjx_free_problems(bjx_problems *problems);

#endif
