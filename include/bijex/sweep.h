/* Where graph matching gets hard: recovery of a planted matching, over degree and noise.
 *
 * A sweep is a table with a row for each degree, noise and method. Open it, take over what an
 * earlier run saved, and measure each point that is left: in any order, anywhere. Only the
 * timings differ from one run to the next. */
#ifndef BIJEX_SWEEP_H
#define BIJEX_SWEEP_H

#include "bijex/match.h"
#include "bijex/model.h"

#define BJX_SWEEP_MAX_ROWS 10000
#define BJX_SWEEP_MAX_TRIALS 10000

/* An answer recovers the planted matching if it has at least this share of it. */
#define BJX_RECOVERED_SHARE 0.5

/* Everything is borrowed. A zero, or an empty list, takes the default. */
typedef struct bjx_sweep_options {
    bjx_graph_model graphs; /* random or regular */
    int64_t nodes;          /* 100 */
    const double *degrees;  /* 3, 6 and 12 */
    size_t degree_count;
    const double *noises; /* 0 to 0.5, by 0.05 */
    size_t noise_count;
    const bjx_match_method *methods; /* auto, gnn and lowrank */
    size_t method_count;
    const bjx_model *model; /* for gnn; NULL for the built-in one */
    int64_t trials;         /* 10 pairs of graphs at each point, the same for every method */
    uint64_t seed;
} bjx_sweep_options;

/* Its fields are the columns of the CSV, and each takes a multiple of 8 bytes. */
typedef struct bjx_sweep_row {
    char graphs[16];
    int64_t nodes;
    double degree, noise;
    char method[16];
    char model[24]; /* for gnn, a checksum of its weights */
    int64_t trials;
    uint64_t seed;

    double accuracy, error; /* the mean share of nodes matched rightly, and its standard error */
    double edge_ratio;      /* the answers' common edges, over those of the planted matchings */
    double seconds;         /* the mean for one pair, on one thread */

    /* Of the point, so alike in its rows: how many trials fell in each class. In an easy one some
     * method recovered the matching. In an impossible one, an answer that did not has as many
     * common edges as any known that does. The rest are hard. */
    int64_t easy, hard, impossible;
    char regime[16]; /* the commonest class; empty until the point is measured */
} bjx_sweep_row;

/* The rows of a point, one for each method, are next to each other. */
typedef struct bjx_sweep {
    bjx_sweep_row *rows; /* for the caller to free() */
    size_t row_count, method_count;
} bjx_sweep;

/* Allocates the rows, none of them measured. Degrees and noises are sorted, and repeats dropped. */
BJX_API bjx_error bjx_open_sweep(const bjx_sweep_options *options, bjx_sweep *sweep,
                                 bjx_fault *fault);

/* Takes over the points in the text of bjx_write_sweep. A row that is not one of this sweep is an
 * error, since saving the sweep in its place would lose it. */
BJX_API bjx_error bjx_resume_sweep(const void *csv, size_t size, bjx_sweep *sweep,
                                   bjx_fault *fault);

/* Measures the `method_count` rows of one point, with its trials spread over threads. If stopped,
 * it leaves them as they were. `control` may be NULL. */
BJX_API bjx_error bjx_measure_point(bjx_sweep_row *rows, size_t method_count,
                                    const bjx_model *model, const bjx_control *control,
                                    bjx_fault *fault);

/* The measured rows as CSV, and as SVG: for the caller to free(), or NULL if memory runs out. */
BJX_API char *bjx_write_sweep(const bjx_sweep *sweep);
BJX_API char *bjx_plot_sweep(const bjx_sweep *sweep, const char *title);

#endif
