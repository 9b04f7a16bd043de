/* A soft placement: the chance of each column for each row, balanced by Sinkhorn's scaling. */
#ifndef BJX_MATCH_SOFT_H
#define BJX_MATCH_SOFT_H

#include "match/kernels.h"

typedef struct bjx_soft {
    const bjx_match_model *model;
    const bjx_match_kernels *loops;
    size_t rows, cols, stride;
    const int32_t *order; /* optional: the model's column for each of these */
    float *chances;       /* one more row holds each column's chance of staying free */
    float *prices;        /* the logarithms of the columns' scales so far */
    float *scales, *sums;
} bjx_soft;

/* A flat soft placement, and zeroed rows as wide. Test `workspace->failed`, and the stop. */
bjx_soft bjx_take_soft(const bjx_match_model *model, const bjx_qap_run *run);
float *bjx_take_rows(const bjx_soft *soft, size_t rows, const bjx_qap_run *run);

static inline float *bjx_soft_row(const bjx_soft *soft, size_t row) {
    return soft->chances + row * soft->stride;
}

/* Sets a row from its log-likelihoods, which it spoils. Adds the affinities times `coldness`, and
 * keeps the known pairs. Different rows may be set at once. */
void bjx_set_soft_row(const bjx_soft *soft, size_t row, float *logits, float coldness);

void bjx_balance(bjx_soft *soft, int rounds, bjx_stop *stop);

/* The mean of each row's greatest chance. */
double bjx_decidedness(const bjx_soft *soft);

/* The placement with the greatest sum of chances, or after a stop a rough one. `chances` is
 * NULL or receives those of its pairs. */
bjx_error bjx_round_soft(const bjx_soft *soft, const bjx_qap_run *run, int32_t *placement,
                         float *chances);

/* The placement with the greatest sum of `scores`, which are rows x columns and may be sparse. It
 * is partial after a stop, and leaves the known pairs to bjx_complete_placement. */
bjx_error bjx_round_scores(const bjx_matrix *scores, const bjx_qap_run *run, int32_t *placement);

#endif
