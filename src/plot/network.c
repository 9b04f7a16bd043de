/* Pictures of the residual network's first pass, after the report's figures. */
#include "bijex/plot.h"

#include "base/status.h"
#include "linear/call.h"
#include "linear/resnet/resnet.h"
#include "plot/chart.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_SIDE = 8,     /* rows or columns whose panels still fit a screen */
    MOST_SAMPLES = 512 /* about a panel's pixels, twice over */
};

static const bjx_point PANEL = {170, 90}, PANEL_GAP = {34, 26}, WHOLE_PANEL = {640, 320};
static const double AXIS_ROOM = 40, LEGEND_ROOM = 30;

typedef struct curve_style {
    bjx_template layer_template;
    const char *name, *stroke;
} curve_style;

/* In drawing order, so that the settled curves lie over the oscillating one. */
static const curve_style TEMPLATES[] = {
    {BJX_TEMPLATE_UNSTABLE, "unstable", "stroke=\"" BJX_ORANGE "\" stroke-opacity=\"0.6\""},
    {BJX_TEMPLATE_BASELINE, "baseline", "stroke=\"#cc79a7\" stroke-width=\"3\""},
    {BJX_TEMPLATE_PRUNED, "pruned", "stroke=\"#009e73\" stroke-width=\"1.5\""},
    {BJX_TEMPLATE_FAST, "fast", "stroke=\"" BJX_BLUE "\" stroke-width=\"1.5\""},
};

enum {
    TEMPLATE_COUNT = sizeof TEMPLATES / sizeof *TEMPLATES,
    UNSTABLE = 0,
    FAST = TEMPLATE_COUNT - 1
};

typedef struct sample {
    double layer, decided;
    float outputs[MOST_SIDE][MOST_SIDE];
} sample;

/* Every `stride`th layer; the stride doubles whenever the room runs out. */
typedef struct history {
    const bjx_source *source;
    int64_t layers, stride;
    size_t count;
    bjx_status status;
    sample samples[MOST_SAMPLES];
} history;

static void record(void *context, const bjx_network *network) {
    history *h = context;
    if (h->count == MOST_SAMPLES) {
        for (size_t k = 0; k < MOST_SAMPLES / 2; k++)
            h->samples[k] = h->samples[2 * k];
        h->count /= 2;
        h->stride *= 2;
    }
    if (++h->layers % h->stride != 0)
        return;
    sample *now = &h->samples[h->count++];
    *now = (sample){.layer = (double)h->layers, .decided = bjx_decided_share(network)};
    const bjx_neurons *all = &network->neurons;
    bool flips = h->source->transposed;
    for (size_t k = 0; k < all->count && bjx_node_count(network) <= 2 * MOST_SIDE; k++) {
        int32_t i = all->row[k];
        int32_t j = all->col[k] - network->rows;
        if (i < MOST_SIDE && j < MOST_SIDE)
            now->outputs[flips ? j : i][flips ? i : j] = (float)all->y[k];
    }
}

static bjx_error run(const bjx_matrix *cost, const bjx_assign_options *options, int64_t most_layers,
                     history *h, bjx_fault *fault) {
    bjx_assignment answer = {0};
    bjx_network_watcher watcher = {record, h, most_layers};
    bjx_call call;
    bjx_error error = bjx_open_call(&call, options, NULL, NULL, &answer);
    call.watcher = &watcher;
    h->source = &call.source;
    h->stride = 1;
    h->count = 1; /* layer 0, all zeros */
    size_t pairs = cost->rows < cost->cols ? cost->rows : cost->cols;
    answer.rows = BJX_TAKE(call.solver.workspace, pairs, int64_t);
    answer.cols = BJX_TAKE(call.solver.workspace, pairs, int64_t);
    if (!error)
        error = call.solver.workspace->failed ? bjx_out_of_memory(&answer.fault)
                                              : bjx_solve_matrix(&call, cost);
    h->source = NULL;
    h->status = answer.status;
    *fault = answer.fault;
    return bjx_close_call(&call, error);
}

/* The unstable template runs last, for as long as the slowest of the others. */
static bjx_error run_templates(const bjx_matrix *cost, bjx_assign_options options,
                               history *histories, bjx_fault *fault) {
    int64_t longest = 1;
    for (int k = TEMPLATE_COUNT; k-- > 0;) {
        options.network = (bjx_network_options){TEMPLATES[k].layer_template, 0};
        BJX_TRY(run(cost, &options, k == UNSTABLE ? longest : 0, &histories[k], fault));
        longest = histories[k].layers > longest ? histories[k].layers : longest;
    }
    return BJX_OK;
}

/* The output of neuron (row, col), or the decided share in percent if `row` is negative. */
static void draw_history(bjx_svg *svg, const bjx_chart *chart, const history *h, int row, int col,
                         const char *stroke) {
    bjx_point values[MOST_SAMPLES];
    size_t count = 0;
    for (; count < h->count && h->samples[count].layer <= chart->greatest.x; count++) {
        const sample *each = &h->samples[count];
        values[count] =
            (bjx_point){each->layer, row < 0 ? 100 * each->decided : each->outputs[row][col]};
    }
    bjx_chart_curve(svg, chart, values, count, stroke);
}

static double last_layer(const history *histories, int count) {
    double layers = 1;
    for (int k = 0; k < count; k++)
        layers = fmax(layers, (double)histories[k].layers);
    return bjx_round_number_above(layers);
}

static char *draw_rate(const history *h, const char *title) {
    bjx_chart chart = {
        {BJX_SVG_MARGIN + AXIS_ROOM, BJX_SVG_HEADING + 16}, WHOLE_PANEL, {last_layer(h, 1), 100}};
    char caption[128];
    (void)snprintf(caption, sizeof caption,
                   "Rows with an output of 0.99 or more. The run ends as %s, after %lld layers.",
                   bjx_status_name(h->status), (long long)h->layers);
    bjx_svg svg;
    if (!bjx_svg_open(
            &svg, (bjx_point){chart.corner.x + chart.size.x, chart.corner.y + chart.size.y + 20},
            title, caption))
        return NULL;
    bjx_chart_axes(&svg, &chart, 5, "layer", "matching rate, %");
    draw_history(&svg, &chart, h, -1, 0, TEMPLATES[FAST].stroke);
    return bjx_svg_close(&svg);
}

static void draw_legend(bjx_svg *svg) {
    for (int k = 0; k < TEMPLATE_COUNT; k++) {
        bjx_point start = {BJX_SVG_MARGIN + 110 * k, BJX_SVG_HEADING};
        bjx_svg_line(svg, start, (bjx_point){start.x + 24, start.y}, TEMPLATES[k].stroke);
        bjx_svg_text(svg, (bjx_point){start.x + 30, start.y + 4}, "", TEMPLATES[k].name);
    }
}

static char *draw_outputs(const bjx_matrix *cost, const history *histories, int count,
                          const char *title) {
    bjx_point origin = {BJX_SVG_MARGIN + AXIS_ROOM / 2,
                        BJX_SVG_HEADING + 12 + (count > 1 ? LEGEND_ROOM : 0)};
    bjx_point step = {PANEL.x + PANEL_GAP.x, PANEL.y + PANEL_GAP.y};
    bjx_svg svg;
    if (!bjx_svg_open(&svg,
                      (bjx_point){origin.x + step.x * (double)cost->cols - PANEL_GAP.x,
                                  origin.y + step.y * (double)cost->rows},
                      title, "The output of the neuron for each row and column, by layer."))
        return NULL;
    if (count > 1)
        draw_legend(&svg);
    for (int row = 0; row < (int)cost->rows; row++) {
        for (int col = 0; col < (int)cost->cols; col++) {
            bjx_chart chart = {{origin.x + step.x * col, origin.y + step.y * row},
                               PANEL,
                               {last_layer(histories, count), 1}};
            char name[40];
            (void)snprintf(name, sizeof name, "row %d, column %d", row, col);
            bjx_chart_axes(&svg, &chart, 2, row + 1 == (int)cost->rows ? "layer" : NULL, name);
            for (int k = 0; k < count; k++)
                draw_history(&svg, &chart, &histories[k], row, col,
                             TEMPLATES[count > 1 ? k : FAST].stroke);
        }
    }
    return bjx_svg_close(&svg);
}

char *bjx_plot_network(const bjx_matrix *cost, const bjx_assign_options *options,
                       bjx_network_figure figure, const char *title, bjx_error *error,
                       bjx_fault *fault) {
    bjx_assign_options chosen = options ? *options : (bjx_assign_options){0};
    chosen.method = BJX_METHOD_RESNET;
    chosen.trace = NULL;
    if (figure != BJX_FIGURE_RATE && (cost->rows > MOST_SIDE || cost->cols > MOST_SIDE)) {
        *error = bjx_invalid(fault,
                             "a panel for each neuron needs at most %d rows and columns; "
                             "the figure rate takes any size",
                             MOST_SIDE);
        return NULL;
    }
    int count = figure == BJX_FIGURE_TEMPLATES ? TEMPLATE_COUNT : 1;
    history *histories = calloc(count, sizeof *histories);
    *error = !histories  ? bjx_out_of_memory(fault)
             : count > 1 ? run_templates(cost, chosen, histories, fault)
                         : run(cost, &chosen, 0, histories, fault);
    char *document = *error                      ? NULL
                     : figure == BJX_FIGURE_RATE ? draw_rate(histories, title)
                                                 : draw_outputs(cost, histories, count, title);
    free(histories);
    if (!document && !*error)
        *error = bjx_out_of_memory(fault);
    return document;
}
