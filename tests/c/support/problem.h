/* Seeded assignment problems of every type, layout and pattern. */
#ifndef TESTS_PROBLEM_H
#define TESTS_PROBLEM_H

#include "base/random.h"
#include "bijex/assign.h"

typedef enum cost_pattern {
    UNIFORM,
    FEW_VALUES,
    CONSTANT,
    PRODUCT, /* i * j */
    PLANE,   /* distances */
    LINE,    /* distances between whole numbers */
    CLONED_COLUMNS,
    OFFSETS,   /* row + column + a little noise */
    STAND_INS, /* small costs among 1e18 */
    EXTREMES,  /* integers at the ends of their type; floats near overflow or underflow */
    PATTERN_COUNT
} cost_pattern;

typedef enum cost_layout {
    PACKED,
    PADDED,
    MASKED, /* forbidden pairs hold NaN or a tempting cost under a mask */
    SPARSE_32,
    SPARSE_64,
    LAYOUT_COUNT
} cost_layout;

/* All that determines a problem. */
typedef struct recipe {
    uint64_t seed;
    size_t rows, cols;
    bjx_dtype dtype;
    cost_pattern pattern;
    cost_layout layout;
    bool by_columns, maximize, has_limit;
    double forbidden_share;
} recipe;

typedef struct problem {
    recipe recipe;
    bjx_matrix matrix;
    bjx_assign_options options;
    int exponent;     /* float costs are of ordinary size when divided by 2^exponent */
    int64_t *entries; /* row-major: where each cell lies in `values`, or -1 if it is forbidden */
    void *values, *offsets, *indices;
    uint8_t *forbidden;
} problem;

/* Draws every choice at random, and the sides from `least` to `most`; half are square. */
recipe random_recipe(uint64_t seed, size_t least, size_t most);

problem make_problem(recipe r);
void free_problem(problem *p);

static inline int64_t entry_at(const problem *p, int64_t row, int64_t col) {
    return p->entries[(size_t)row * p->matrix.cols + (size_t)col];
}

/* Rounded. That of a forbidden pair is +inf, or -inf when maximising. */
double cost_at(const problem *p, int64_t row, int64_t col);

/* Fails the test unless `condition` holds, and prints the recipe. */
void require(const problem *p, bool condition, const char *what);
#define REQUIRE(p, condition) require(p, condition, #condition)

#endif
