/* The files of a quadratic assignment: its matrices, its fixed pairs and its answers. */
#ifndef BJX_CLI_QAP_INPUT_H
#define BJX_CLI_QAP_INPUT_H

#include "bijex/qap.h"
#include "problems.h"

/* The files that options name. Each may be NULL. */
typedef struct bjx_qap_extras {
    const char *linear, *fixed;
} bjx_qap_extras;

/* clang-format off */
#define BJX_QAP_OPTIONS(extras)                                                                    \
    {"linear", "FILE", bjx_parse_text, &(extras)->linear,                                          \
     "add a cost for each facility at each location"},                                             \
    {"fixed", "F.csv", bjx_parse_text, &(extras)->fixed,                                           \
     "pairs to keep, in the columns facility and location"}
/* clang-format on */

typedef struct bjx_qap_input {
    bjx_qap_problem problem;
    char *name;                        /* for messages and titles */
    bjx_names *facilities, *locations; /* each NULL if numbered */

    bjx_problems linear_file;
    bjx_matrix matrices[3]; /* flow, distance and linear; those with names are in their order */
    void *owned[3];
} bjx_qap_input;

/* Takes flow and distance from `matrices`, which must outlive `input`, or fails. */
void bjx_read_qap(const bjx_problems *matrices, const bjx_qap_extras *extras,
                  const bjx_read_options *reading, bjx_qap_input *input);
void bjx_free_qap(bjx_qap_input *input);

/* As bjx_fail_on, and says which names the fault's numbers stand for. */
void bjx_fail_on_qap(bjx_error error, const bjx_qap_input *input, const bjx_fault *fault);

#endif
