/* Assignments read back from the JSON or CSV that `bijex assign` writes. */
#ifndef BJX_CLI_SAVED_H
#define BJX_CLI_SAVED_H

#include "bijex/assign.h"
#include "bijex/formats.h"
#include "json.h"

/* Spreadsheets keep 15 digits of a float. */
#define BJX_SAVED_PRECISION 1e-14

typedef struct bjx_saved {
    bjx_assignment answer; /* its pairs; also its duals and shape, if `u` and `v` are set */
    bool has_total;
    bjx_total *costs;           /* of each pair, or NULL */
    bjx_assign_options options; /* the objective that the file records */
} bjx_saved;

/* Reads one answer for each of `count` problems, or fails. If `files` is not NULL, the pairs of
 * a problem that has names are read by name. Closes `input`. */
bjx_saved *bjx_read_saved(bjx_input input, const bjx_matrix_file *const *files, size_t count);

void bjx_free_saved(bjx_saved *saved, size_t count);

/* The list of indices under `key`, for free(); or fails, naming the file `name`. */
int64_t *bjx_json_indices(const json_t *object, const char *key, size_t *count, const char *name);

#endif
