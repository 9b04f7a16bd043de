#include "simd/dispatch.h"

#include "bijex/base.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>

static const char *const NAMES[] = {"baseline", "avx2", "avx512"};

static bjx_simd best_supported(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return BJX_SIMD_BASELINE;
#ifdef BJX_EMULATE_AVX512
    return BJX_SIMD_AVX512;
#else
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    return has_avx512 ? BJX_SIMD_AVX512 : BJX_SIMD_AVX2;
#endif
#else
    return BJX_SIMD_BASELINE;
#endif
}

static bjx_simd choose(void) {
    bjx_simd best = best_supported();
    const char *wanted = getenv("BIJEX_SIMD");
    for (bjx_simd level = BJX_SIMD_BASELINE; wanted && level < best; level++)
        if (strcasecmp(wanted, NAMES[level]) == 0)
            return level;
    return best;
}

bjx_simd bjx_simd_level(void) {
    /* Threads that race here all store the same value. */
    static atomic_int chosen = -1;
    int level = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (level < 0) {
        level = (int)choose();
        atomic_store_explicit(&chosen, level, memory_order_relaxed);
    }
    return (bjx_simd)level;
}

const char *bjx_simd_name(void) {
    return NAMES[bjx_simd_level()];
}
