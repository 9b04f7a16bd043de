/* Run-time choice among the builds of a kernel.
 *
 * The build compiles each *.simd.c once per instruction set. Such a file defines one table of
 * functions, named BJX_SIMD_NAME(table). Its header declares the builds with BJX_SIMD_DECLARE,
 * and other code reaches the right one with BJX_SIMD_SELECT. */
#ifndef BJX_SIMD_DISPATCH_H
#define BJX_SIMD_DISPATCH_H

typedef enum bjx_simd {
    BJX_SIMD_BASELINE,
    BJX_SIMD_AVX2,
    BJX_SIMD_AVX512,
} bjx_simd;

bjx_simd bjx_simd_level(void);

#define BJX_JOIN_EXPANDED(table, target) table##_##target
#define BJX_JOIN(table, target) BJX_JOIN_EXPANDED(table, target)
#define BJX_SIMD_NAME(table) BJX_JOIN(table, BJX_SIMD_TARGET)

#ifdef __x86_64__
#define BJX_SIMD_DECLARE(type, table)                                                              \
    extern const type table##_baseline, table##_avx2, table##_avx512
#define BJX_SIMD_SELECT(table)                                                                     \
    (bjx_simd_level() == BJX_SIMD_AVX2     ? &table##_avx2                                         \
     : bjx_simd_level() == BJX_SIMD_AVX512 ? &table##_avx512                                       \
                                           : &table##_baseline)
#else
#define BJX_SIMD_DECLARE(type, table) extern const type table##_baseline
#define BJX_SIMD_SELECT(table) (&table##_baseline)
#endif

#endif
