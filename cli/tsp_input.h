/* A travelling salesman's problem as the command line poses it, and saved tours of it. */
#ifndef BJX_CLI_TSP_INPUT_H
#define BJX_CLI_TSP_INPUT_H

#include "bijex/tsp_files.h"
#include "options.h"

typedef struct bjx_tsp_extras {
    bjx_tsp_data data;
    const char *start, *end; /* each a name or an index */
} bjx_tsp_extras;

const char *bjx_parse_tsp_data(const char *text, void *target); /* bjx_tsp_data */

/* clang-format off */
#define BJX_TSP_OPTIONS(extras)                                                                    \
    {"data", "KIND", bjx_parse_tsp_data, &(extras)->data,                                          \
     "what a tour's numbers are: distances, points or latlon"},                                    \
    {"start", "CITY", bjx_parse_text, &(extras)->start, "begin the tour here"},                    \
    {"end", "CITY", bjx_parse_text, &(extras)->end, "end here, and do not return"}
/* clang-format on */

/* `input` must outlive the file. */
bjx_tsp_file bjx_pose_tsp(const bjx_input *input, const bjx_read_options *reading,
                          const bjx_tsp_extras *extras);

/* Whether the input is a tour: TSPLIB's, or the JSON or CSV that `bijex tsp` writes. */
bool bjx_is_tour(const bjx_input *input);

/* The cities of such an input, in order, for free(). */
int64_t *bjx_read_saved_tour(const bjx_input *input, const bjx_tsp_file *file, size_t *count);

bjx_verdict bjx_judge_tour(const char *problem_path, const bjx_read_options *reading,
                           const bjx_tsp_extras *extras, const bjx_input *answer);

#endif
