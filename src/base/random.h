/* A local, seeded random generator (SplitMix64), the same on every platform. */
#ifndef BJX_BASE_RANDOM_H
#define BJX_BASE_RANDOM_H

#include <stdint.h>

typedef struct bjx_random {
    uint64_t state; /* any seed */
} bjx_random;

static inline uint64_t bjx_random_bits(bjx_random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Uniform in [0, bound). */
static inline int32_t bjx_random_below(bjx_random *random, int32_t bound) {
    return (int32_t)(((bjx_random_bits(random) >> 32) * (uint64_t)bound) >> 32);
}

/* Uniform in [0, 1). */
static inline double bjx_random_unit(bjx_random *random) {
    return (double)(bjx_random_bits(random) >> 11) * 0x1p-53;
}

#endif
