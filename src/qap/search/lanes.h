/* Vectors of the including file's `value`, which is compared as a `rank`. */

enum {
    LANES = BJX_VECTOR_BYTES / sizeof(value),
    BLOCK_VECTORS = BJX_BLOCK / LANES
};

typedef value values __attribute__((vector_size(BJX_VECTOR_BYTES)));
typedef rank ranks __attribute__((vector_size(BJX_VECTOR_BYTES)));
typedef __typeof__((ranks){0} < (ranks){0}) mask;

/* Blocks are aligned, so these are too. */
BJX_INLINE values load(const value *from) {
    return *(const values *)from;
}

BJX_INLINE void store(value *to, values from) {
    *(values *)to = from;
}

BJX_INLINE values fill(value scalar) {
    return scalar - (values){0};
}

BJX_INLINE ranks choose(mask condition, ranks yes, ranks no) {
    return (ranks)((condition & (mask)yes) | (~condition & (mask)no));
}

BJX_INLINE ranks load_indices(const int32_t *from) {
    typedef int32_t indices __attribute__((vector_size(LANES * sizeof(int32_t))));
    return __builtin_convertvector(*(const indices *)from, ranks);
}
