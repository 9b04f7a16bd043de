/* The vector loops of matching. They give the same bits on every instruction set. */
#ifndef BJX_MATCH_KERNELS_H
#define BJX_MATCH_KERNELS_H

#include "match/model.h"
#include "simd/dispatch.h"

/* Floats in the widest vector. Rows are padded to a multiple of it. */
#define BJX_STRIP ((size_t)16)

/* The least entry of a soft placement, far enough from underflow to be multiplied. */
#define BJX_LEAST_CHANCE 1e-15F

/* The columns in order of degree, in strips. A strip has as many vectors of slots as its greatest
 * degree, and each link of a column has a slot in that column's lane. */
typedef struct bjx_slots {
    size_t strip_count, count;
    int32_t *first;   /* by strip, and one more: its first slot */
    int32_t *reverse; /* by slot: that of the same link at its other end; `count` if empty */
    float *out, *in;  /* by slot: strengths; NULL for a plain problem */
} bjx_slots;

/* One link of the row that is being updated. */
typedef struct bjx_channel {
    float *message;       /* by slot. Read as the neighbour left it, and replaced for it to read */
    const float *chances; /* the neighbour's row of the soft placement */
    float out, in;
} bjx_channel;

typedef struct bjx_row_update {
    const bjx_slots *slots;
    const bjx_channel *channels;
    int32_t degree;
    float link_odds;  /* how much likelier a placement is for each common link */
    float strictness; /* how fast that falls as their strengths differ */
    float *scratch;   /* see bjx_update_scratch */
} bjx_row_update;

/* In floats, for the greatest degrees of a row and of a column. */
static inline size_t bjx_update_scratch(const bjx_slots *slots, size_t row_degree,
                                        size_t col_degree) {
    return row_degree * (slots->count + BJX_STRIP) + (3 * row_degree + 1) * col_degree * BJX_STRIP;
}

/* out = A X - X B, for a strip of rows. */
typedef struct bjx_commutator {
    const bjx_side *rows, *cols;
    const float *row_strengths, *col_strengths;
    const float *x;
    float *out;
    size_t stride;
} bjx_commutator;

typedef struct bjx_match_kernels {
    /* row = exp(logits + prices), scaled to a sum of 1. */
    void (*exponentiate)(const float *logits, const float *prices, size_t stride, float *row);
    /* Multiplies the row by `scales` and then to a sum of `mass`, and adds it to `sums`. */
    void (*rescale)(float *row, const float *scales, float mass, size_t stride, float *sums);
    /* logits -= weight * log(1 - row) */
    void (*sharpen)(const float *row, float weight, size_t stride, float *logits);
    /* row = row / (1 + row / cap) */
    void (*cap)(float *row, float cap, size_t stride);
    /* The sum of row * max(1 - row / cap, 0). */
    float (*room_under)(const float *row, float cap, size_t stride);
    /* The sum of weights * values². */
    float (*weighted_squares)(const float *weights, const float *values, size_t stride);
    /* `scratch` holds 2 * BJX_STRIP * stride floats. */
    void (*commute)(const bjx_commutator *job, int32_t first_row, float *scratch);
    /* Passes a row's messages, and gives the log-likelihood of each of its columns. */
    void (*update_row)(const bjx_row_update *update, float *logits);
} bjx_match_kernels;

BJX_SIMD_DECLARE(bjx_match_kernels, bjx_match_loops);

#endif
