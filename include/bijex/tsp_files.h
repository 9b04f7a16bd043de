/* Reading travelling-salesman problems and tours. docs/tsp.md describes the formats. */
#ifndef BIJEX_TSP_FILES_H
#define BIJEX_TSP_FILES_H

#include "bijex/formats.h"
#include "bijex/tsp.h"

/* What a table of numbers holds. */
typedef enum bjx_tsp_data {
    BJX_DATA_AUTO,
    BJX_DATA_DISTANCES,
    BJX_DATA_POINTS,
    BJX_DATA_LATLON,
} bjx_tsp_data;

/* "auto", "distances", "points" or "latlon"; NULL past the last. */
BJX_API const char *bjx_tsp_data_name(bjx_tsp_data data);

/* The metric for `numbers`. By default a square matrix holds distances, and one of two or three
 * columns holds points; one that could be either is an error. */
BJX_API bjx_error bjx_choose_metric(const bjx_matrix *numbers, bjx_tsp_data data,
                                    bjx_tsp_metric *metric, bjx_fault *fault);

typedef enum bjx_tsp_contents {
    BJX_HOLDS_OTHER,
    BJX_HOLDS_TSPLIB,
    BJX_HOLDS_TSPLIB_TOUR,
    BJX_HOLDS_PLACES, /* a table with headings for coordinates, and no sign of being one of costs */
} bjx_tsp_contents;

/* Looks only at the first lines. */
BJX_API bjx_tsp_contents bjx_tsp_contents_of(const void *bytes, size_t size);

/* What a column of places with this heading holds: "latitude", "longitude", "x", "y", "z" or
 * "name"; or NULL. */
BJX_API const char *bjx_coordinate_of(const char *heading);

/* A problem, and the arrays that it points to. */
typedef struct bjx_tsp_file {
    bjx_tsp_problem problem; /* a closed tour from city 0 */
    bjx_names *names;        /* of the cities, or NULL */
    double *display;         /* x and y at which to draw each city of a matrix, or NULL */
    bjx_matrix_file numbers;
} bjx_tsp_file;

/* Reads TSPLIB's TSP and ATSP, a table of places, or whatever bjx_read_matrix takes. `options` may
 * be NULL. If `file->numbers.in_place`, the bytes must outlive `file`. After an error there is
 * nothing to free, and the message gives the line. */
BJX_API bjx_error bjx_read_tsp(const void *bytes, size_t size, const bjx_read_options *options,
                               bjx_tsp_data data, bjx_tsp_file *file, bjx_fault *fault);

/* Frees the arrays, and zeroes `file`. */
BJX_API void bjx_tsp_file_free(bjx_tsp_file *file);

/* Reads the first tour of a TSPLIB tour file, counted from 0, into an array for free(). */
BJX_API bjx_error bjx_read_tour(const void *bytes, size_t size, int64_t **tour, size_t *count,
                                bjx_fault *fault);

/* A TSPLIB tour file, as text for free(); or NULL if memory runs out. */
BJX_API char *bjx_write_tour(const int64_t *tour, size_t count);

/* The tour over its cities, as in bijex/plot.h. `names` and `display` are optional, and as in
 * bjx_tsp_file. Without `display`, the cities of a matrix stand in a circle. */
BJX_API char *bjx_plot_tour(const bjx_tsp_problem *problem, const bjx_tsp_result *answer,
                            const bjx_names *names, const double *display, const char *title);

#endif
