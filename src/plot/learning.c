/* A model's learning curves, side by side. */
#include "bijex/plot.h"
#include "plot/chart.h"

#include <math.h>
#include <stdlib.h>

static const bjx_point PANEL = {320, 220};
static const double GUTTER = 56;

enum {
    DIVISIONS = 5
};

static void draw_panel(bjx_svg *svg, int place, const bjx_point *values, size_t count,
                       const char *name, const char *style) {
    bjx_point greatest = {1, 1e-3};
    for (size_t k = 0; k < count; k++)
        greatest = (bjx_point){fmax(greatest.x, values[k].x), fmax(greatest.y, values[k].y)};
    bjx_chart chart = {
        {BJX_SVG_MARGIN + GUTTER / 2 + place * (PANEL.x + GUTTER), BJX_SVG_HEADING + 12},
        PANEL,
        {greatest.x, bjx_round_number_above(greatest.y)}};
    bjx_chart_axes(svg, &chart, DIVISIONS, "step", name);
    bjx_chart_curve(svg, &chart, values, count, style);
}

char *bjx_plot_learning(const bjx_model_facts *model, const char *title) {
    bjx_model_facts facts = *model;
    bool is_match = facts.shape.task == BJX_TASK_MATCH;
    size_t count = facts.curve_count;
    char caption[120];
    (void)snprintf(caption, sizeof caption, "%d layers of width %d; %zu parameters",
                   facts.shape.layers, facts.shape.width, facts.parameter_count);
    bjx_point *losses = calloc(2 * count + 1, sizeof *losses);
    bjx_point corner = {BJX_SVG_MARGIN + 2 * (PANEL.x + GUTTER), BJX_SVG_HEADING + PANEL.y + 44};
    bjx_svg svg;
    if (!losses || !bjx_svg_open(&svg, corner, title, caption)) {
        free(losses);
        return NULL;
    }
    bjx_point *scores = losses + count;
    for (size_t k = 0; k < count; k++) {
        bjx_curve_point point = facts.curve[k];
        losses[k] = (bjx_point){(double)point.step, fmax(point.loss, 0)};
        scores[k] = (bjx_point){(double)point.step,
                                fmax(is_match ? point.score : 100 * (point.score - 1), 0)};
    }
    draw_panel(&svg, 0, losses, count, "training loss",
               "stroke-width=\"2\" stroke=\"" BJX_BLUE "\"");
    draw_panel(&svg, 1, scores, count,
               is_match ? "held-out accuracy" : "held-out tours, % longer than the best",
               "stroke-width=\"2\" stroke=\"" BJX_ORANGE "\"");
    free(losses);
    return bjx_svg_close(&svg);
}
