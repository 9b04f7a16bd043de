/* Pictures of answers, as SVG.
 *
 * Each function returns a NUL-terminated document for the caller to free(), or NULL if memory runs
 * out. `title` is any text; it is escaped. The answer is one that bijex gave for these inputs. */
#ifndef BIJEX_PLOT_H
#define BIJEX_PLOT_H

#include "bijex/assign.h"

/* The matrix with its chosen cells marked: shaded by cost and labelled as far as its size allows,
 * and otherwise one dot per pair. */
BJX_API char *bjx_plot_assignment(const bjx_matrix *cost, const bjx_assignment *answer,
                                  const char *title);

/* Both sets of points, by their first two coordinates, with a line for each pair. */
BJX_API char *bjx_plot_points(const bjx_matrix *x, const bjx_matrix *y,
                              const bjx_assignment *answer, const char *title);

#endif
