/* What every verb shares: errors, outcomes, matrices, limits and workspaces.
 *
 * The library never prints, exits or handles signals. It keeps no thread between calls, so it
 * survives fork, and any number of threads may call it at once, each with its own workspace.
 * A zeroed options struct always means the defaults. */
#ifndef BIJEX_BASE_H
#define BIJEX_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BJX_VERSION "0.1.0"

#ifdef __cplusplus
#define BJX_API extern "C" __attribute__((visibility("default")))
#else
#define BJX_API __attribute__((visibility("default")))
#endif

/* The most rows or columns that a problem may have. */
#define BJX_MAX_SIDE 100000000

/* Whether a call could do its job. What it found is a bjx_status. */
typedef enum bjx_error {
    BJX_OK,
    BJX_INVALID_INPUT,
    BJX_OUT_OF_MEMORY,
} bjx_error;

typedef enum bjx_status {
    BJX_OPTIMAL,     /* proved best */
    BJX_FEASIBLE,    /* complete, but not proved best */
    BJX_STOPPED,     /* cut short by bjx_control; the answer may be partial */
    BJX_UNCONVERGED, /* an iterative method did not settle */
    BJX_INFEASIBLE,  /* no complete answer exists */
} bjx_status;

/* Why a call failed or a problem is infeasible. Left untouched otherwise. */
typedef struct bjx_fault {
    int64_t row, col; /* the 0-based place, each -1 if there is none */
    char message[320];
} bjx_fault;

typedef enum bjx_dtype {
    BJX_FLOAT64,
    BJX_FLOAT32,
    BJX_INT64,
    BJX_INT32,
    BJX_UINT64,
} bjx_dtype;

/* A borrowed view of a dense or sparse matrix, stored as lines: its rows, or with `by_columns`
 * (Fortran order, CSC) its columns. Arrays are aligned for their element type. */
typedef struct bjx_matrix {
    const void *values;
    bjx_dtype dtype;
    size_t rows, cols;
    bool by_columns;
    size_t stride; /* dense: elements from one line to the next, or 0 if lines are packed */

    /* Optional: one byte per element of `values`, at the same index. Nonzero forbids the pair,
     * whatever its value. */
    const uint8_t *forbidden;

    /* Set `offsets` for a sparse matrix: line k holds the entries offsets[k] to offsets[k+1] - 1
     * of `indices` and `values`, in any order and without repeats. Absent pairs are forbidden. */
    const void *offsets, *indices;
    bjx_dtype index_type; /* of both arrays: BJX_INT32 or BJX_INT64 */
} bjx_matrix;

/* A sum of costs. That of integer costs is also given exactly, as high * 2^64 + low. */
typedef struct bjx_total {
    double value; /* rounded; infinite if the sum overflows a double */
    bool is_integer;
    int64_t high;
    uint64_t low;
} bjx_total;

/* How long a solver may run, and on how many threads. */
typedef struct bjx_control {
    double time_limit; /* wall seconds, set-up included; 0 for none */
    int threads;       /* the most to use where they pay; 0 for all cores */
    /* Optional. Asked about every 20 ms, and only on the thread that called the solver. */
    bool (*should_stop)(void *context);
    void *context;
} bjx_control;

/* Scratch memory that repeated calls can share, one call at a time, to avoid allocating.
 * Every call that takes one also takes NULL. */
typedef struct bjx_workspace bjx_workspace;

/* Returns NULL if memory runs out. */
BJX_API bjx_workspace *bjx_workspace_create(void);
BJX_API void bjx_workspace_destroy(bjx_workspace *workspace);

/* Between calls, frees the workspace's memory down to at most `bytes`. */
BJX_API void bjx_workspace_trim(bjx_workspace *workspace, size_t bytes);

/* "optimal", "feasible", "stopped", "unconverged" or "infeasible". */
BJX_API const char *bjx_status_name(bjx_status status);

/* The instruction set in use: "avx512", "avx2" or "baseline". It is the best that the processor
 * has, or a lesser one that the environment variable BIJEX_SIMD names at the first call. */
BJX_API const char *bjx_simd_name(void);

#endif
