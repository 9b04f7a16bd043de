/* Every matching of a tiny problem, scored in 128-bit fixed point. */
#ifndef TESTS_ENUMERATE_H
#define TESTS_ENUMERATE_H

#include "base/matrix.h"
#include "support/problem.h"

#define TINY_SIDE 6

typedef struct matching {
    size_t pair_count;
    int64_t rows[TINY_SIDE], cols[TINY_SIDE];
    bjx_int128 score;
} matching;

typedef struct ranking {
    size_t count;
    matching *matchings; /* best first; the caller frees them */
} ranking;

/* The matchings that are answers: all of them under a limit, and otherwise the largest. */
ranking rank_matchings(const problem *p);

/* What the solver minimises. */
bjx_int128 score_of(const problem *p, size_t pair_count, const int64_t *rows, const int64_t *cols);

/* Exact for integer costs; for floats, to within the rounding of costs that are not stand-ins. */
bool scores_agree(const problem *p, bjx_int128 left, bjx_int128 right);

#endif
