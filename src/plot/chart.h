/* Curves on a pair of axes that start at 0. */
#ifndef BJX_PLOT_CHART_H
#define BJX_PLOT_CHART_H

#include "plot/svg.h"

typedef struct bjx_chart {
    bjx_point corner, size; /* of the frame, in pixels */
    bjx_point greatest;     /* the values at its right and top edges */
} bjx_chart;

/* The least round number, 1, 2 or 5 times a power of ten, that is at least `value`. */
double bjx_round_number_above(double value);

/* Where a value lies on the page. */
bjx_point bjx_chart_place(const bjx_chart *chart, bjx_point value);

/* The frame, with `divisions` of each axis. Ticks are numbered along the axes that have a name. */
void bjx_chart_axes(bjx_svg *svg, const bjx_chart *chart, int divisions, const char *x_name,
                    const char *y_name);

void bjx_chart_curve(bjx_svg *svg, const bjx_chart *chart, const bjx_point *values, size_t count,
                     const char *style);

#endif
