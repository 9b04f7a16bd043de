/* Placements read back: the JSON or CSV that `bijex qap` writes, or a QAPLIB solution. */
#ifndef BJX_CLI_QAP_SAVED_H
#define BJX_CLI_QAP_SAVED_H

#include "qap_input.h"

/* Reads the columns facility and location as pairs of indices, end to end, for free(). */
int64_t *bjx_read_facility_pairs(const bjx_input *file, const bjx_qap_input *input, size_t *count);

/* Whether `answer` is one to a quadratic assignment of these matrices. */
bool bjx_is_qap_answer(const bjx_problems *matrices, const bjx_input *answer);

/* The permutation is for free(). Fails if the file is not an answer. */
bjx_qaplib_solution bjx_read_placement(const bjx_input *file, const bjx_qap_input *input);

/* The verdict on a saved placement. */
bjx_verdict bjx_judge_placement(const bjx_problems *matrices, const bjx_qap_extras *extras,
                                const bjx_read_options *reading, const bjx_input *answer);

#endif
