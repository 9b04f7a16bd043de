/* Where the solvers that multiply matrices find BLAS and LAPACK.
 *
 * By default the library loads OpenBLAS when a solver first needs it, so a program that never does
 * pays nothing for it at start-up. BLAS runs on its own threads, which bjx_control does not govern:
 * set OPENBLAS_NUM_THREADS for those. */
#ifndef BIJEX_BLAS_H
#define BIJEX_BLAS_H

#include "bijex/base.h"

/* Returns the routine of a lower-case name such as "dgemm", or NULL. Routines have the Fortran
 * interface with 32-bit integers. Called on a thread that called a solver. */
typedef void *(*bjx_blas_finder)(const char *name);

/* Replaces OpenBLAS with the program's own BLAS and LAPACK. Call it before any solver. */
BJX_API void bjx_use_blas(bjx_blas_finder find);

#endif
