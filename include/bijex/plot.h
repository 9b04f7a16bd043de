/* Pictures of answers, as SVG.
 *
 * Each function returns a NUL-terminated document for the caller to free(), or NULL if memory runs
 * out. `title` is any text; it is escaped. The answer is one that bijex gave for these inputs. */
#ifndef BIJEX_PLOT_H
#define BIJEX_PLOT_H

#include "bijex/assign.h"
#include "bijex/model.h"
#include "bijex/plan.h"
#include "bijex/qap.h"

/* The matrix with its chosen cells marked: shaded by cost and labelled as far as its size allows,
 * and otherwise one dot per pair. */
BJX_API char *bjx_plot_assignment(const bjx_matrix *cost, const bjx_assignment *answer,
                                  const char *title);

/* Rows on the left and columns on the right, with a line for each pair. */
BJX_API char *bjx_plot_bipartite(const bjx_assignment *answer, const char *title);

typedef enum bjx_network_figure {
    BJX_FIGURE_RATE,      /* the share of the rows that are decided, by layer */
    BJX_FIGURE_OUTPUTS,   /* each neuron's output by layer, for up to 8 x 8 */
    BJX_FIGURE_TEMPLATES, /* the same, with every template overlaid */
} bjx_network_figure;

#define BJX_NETWORK_FIGURE_NAMES "rate", "outputs", "templates"

/* Runs the residual network, whatever method `options` names, and draws its first pass. With NULL,
 * `error` and `fault` say what went wrong. */
BJX_API char *bjx_plot_network(const bjx_matrix *cost, const bjx_assign_options *options,
                               bjx_network_figure figure, const char *title, bjx_error *error,
                               bjx_fault *fault);

/* Both sets of points, by their first two coordinates, with a line for each pair. */
BJX_API char *bjx_plot_points(const bjx_matrix *x, const bjx_matrix *y,
                              const bjx_assignment *answer, const char *title);

/* The best total over time, from at least one report of a search, in order. */
BJX_API char *bjx_plot_progress(const bjx_qap_progress *history, size_t count, const char *title);

/* A lane for each sensor, with its tasks, and those that have come or left marked. Of `options`,
 * which may be NULL, it reads the names, capacities and availability. */
BJX_API char *bjx_plot_plan(size_t sensor_count, const bjx_plan_options *options,
                            const bjx_plan_result *plan, const char *title);

/* The loss and the held-out score over the steps of a model's training. */
BJX_API char *bjx_plot_learning(const bjx_model_facts *model, const char *title);

#endif
