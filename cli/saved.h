/* Assignments read back from the JSON or CSV that `bijex assign` writes. */
#ifndef BJX_CLI_SAVED_H
#define BJX_CLI_SAVED_H

#include "bijex/assign.h"
#include "bijex/formats.h"

typedef struct bjx_saved {
    bjx_assignment answer; /* its pairs; also its duals and shape, if `u` and `v` are set */
    bool has_total;
    bjx_total *costs;           /* of each pair, or NULL */
    bjx_assign_options options; /* the objective that the file records */
} bjx_saved;

/* Reads one answer for each of `count` problems, or fails. If `files` is not NULL, the pairs of
 * a problem that has names are read by name. */
bjx_saved *bjx_read_saved(const char *path, const bjx_matrix_file *const *files, size_t count);

void bjx_free_saved(bjx_saved *saved, size_t count);

#endif
