/* Pictures of linear assignments. */
#include "bijex/plot.h"

#include "bijex/formats.h"
#include "plot/svg.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LABELLED = 30, /* rows or columns whose costs can still be read on one screen */
    MOST_SHADED = 120,  /* rows or columns whose cells can still be told apart */
    MOST_MARKS = 20000, /* more dots only fill the picture and slow the viewer */
    SHADES = 16,
};

static const double PLOT_SIDE = 720;
static const double ROW_HEIGHT = 34;

/* Room for the indices and the name of each axis. */
static const bjx_point AXIS_ROOM = {64, 36};

typedef struct caption {
    char text[256];
} caption;

static caption caption_of(const bjx_assignment *answer, const char *key) {
    caption result;
    (void)snprintf(result.text, sizeof result.text, "%s: %zu pair%s, total %s. %s",
                   bjx_status_name(answer->status), answer->pair_count,
                   answer->pair_count == 1 ? "" : "s", bjx_numeral_of(answer->total, 8).text, key);
    return result;
}

/* Every how many of `count` marks one is drawn. */
static size_t stride_for(size_t count) {
    return count > MOST_MARKS ? (count + MOST_MARKS - 1) / MOST_MARKS : 1;
}

typedef struct grid {
    const bjx_matrix *cost;
    bjx_point origin, cell;
    bool is_labelled, is_shaded;
    double bounds[SHADES - 1]; /* quantiles of the costs, so that one huge cost hides nothing */
} grid;

static bool allowed_cost(const bjx_matrix *cost, size_t row, size_t col, bjx_total *value) {
    return bjx_cost_at(cost, (int64_t)row, (int64_t)col, value) && isfinite(value->value);
}

static bjx_numeral label_of(bjx_total cost) {
    cost.is_integer &= fabs(cost.value) < 1e7;
    return bjx_numeral_of(cost, 4);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Finds the shades' bounds, and widens the cells to fit their labels. */
static bool survey_costs(grid *plot) {
    double *costs = malloc((plot->cost->rows * plot->cost->cols + 1) * sizeof *costs);
    if (!costs)
        return false;
    size_t count = 0;
    for (size_t row = 0; row < plot->cost->rows; row++)
        for (size_t col = 0; col < plot->cost->cols; col++) {
            bjx_total cost;
            if (!allowed_cost(plot->cost, row, col, &cost))
                continue;
            costs[count++] = cost.value;
            if (plot->is_labelled)
                plot->cell.x = fmax(plot->cell.x, 14 + 8 * (double)strlen(label_of(cost).text));
        }
    qsort(costs, count, sizeof *costs, compare_doubles);
    for (size_t k = 1; k < SHADES && count > 0; k++)
        plot->bounds[k - 1] = costs[k * count / SHADES];
    free(costs);
    return true;
}

static bjx_point place_of(const grid *plot, double row, double col) {
    return (bjx_point){plot->origin.x + col * plot->cell.x, plot->origin.y + row * plot->cell.y};
}

static void draw_cell(bjx_svg *svg, const grid *plot, size_t row, size_t col, const char *style,
                      const char *label_style) {
    bjx_total cost;
    bool allowed = allowed_cost(plot->cost, row, col, &cost);
    if (allowed)
        bjx_svg_rectangle(svg, place_of(plot, (double)row, (double)col), plot->cell, style);
    if (plot->is_labelled)
        bjx_svg_text(svg, place_of(plot, (double)row + 0.62, (double)col + 0.5), label_style,
                     allowed ? label_of(cost).text : "\xe2\x80\x93");
}

static void draw_costs(bjx_svg *svg, const grid *plot) {
    for (size_t row = 0; row < plot->cost->rows; row++)
        for (size_t col = 0; col < plot->cost->cols; col++) {
            bjx_total cost = {0};
            allowed_cost(plot->cost, row, col, &cost);
            int shade = 0;
            while (shade < SHADES - 1 && cost.value > plot->bounds[shade])
                shade++;
            char style[32];
            (void)snprintf(style, sizeof style, "fill=\"#%02x%02x%02x\"", 238 - 6 * shade,
                           244 - 4 * shade, 250 - 2 * shade);
            draw_cell(svg, plot, row, col, style, "");
        }
}

static void draw_pairs(bjx_svg *svg, const grid *plot, const bjx_assignment *answer) {
    bjx_svg_begin_group(svg, "fill=\"" BJX_ORANGE "\" font-weight=\"bold\"");
    for (size_t k = 0; k < answer->pair_count; k += stride_for(answer->pair_count)) {
        size_t row = (size_t)answer->rows[k];
        size_t col = (size_t)answer->cols[k];
        if (plot->is_shaded)
            draw_cell(svg, plot, row, col, "", "fill=\"white\"");
        else
            bjx_svg_circle(svg, place_of(plot, (double)row + 0.5, (double)col + 0.5),
                           answer->pair_count < 2000 ? 2.2 : 1.2, "");
    }
    bjx_svg_end_group(svg);
}

/* The least of 1, 2, 5, 10, 20... indices that span `room` pixels. */
static size_t tick_step(double cell, double room) {
    for (size_t power = 1;; power *= 10)
        for (size_t factor = 1; factor <= 5; factor += factor == 1 ? 1 : 3)
            if ((double)(factor * power) * cell >= room)
                return factor * power;
}

static bjx_numeral index_label(size_t index) {
    return bjx_numeral_of((bjx_total){.is_integer = true, .low = index}, 0);
}

static void draw_axes(bjx_svg *svg, const grid *plot) {
    const bjx_matrix *cost = plot->cost;
    bjx_point size = {(double)cost->cols * plot->cell.x, (double)cost->rows * plot->cell.y};
    bjx_svg_rectangle(svg, plot->origin, size, "fill=\"none\" stroke=\"#9ca3af\"");
    bjx_svg_begin_group(svg, "fill=\"" BJX_GREY "\"");
    bjx_svg_text(svg, (bjx_point){plot->origin.x + size.x / 2, plot->origin.y - 24}, "", "column");
    bjx_svg_text(svg, (bjx_point){plot->origin.x - 28, plot->origin.y - 8}, "", "row");
    size_t step = tick_step(plot->cell.x, plot->is_labelled ? 0 : 64);
    for (size_t col = 0; col < cost->cols; col += step)
        bjx_svg_text(svg, (bjx_point){place_of(plot, 0, (double)col + 0.5).x, plot->origin.y - 8},
                     "", index_label(col).text);
    step = tick_step(plot->cell.y, plot->is_labelled ? 0 : 40);
    for (size_t row = 0; row < cost->rows; row += step)
        bjx_svg_text(svg,
                     (bjx_point){plot->origin.x - 8, place_of(plot, (double)row + 0.5, 0).y + 4},
                     "text-anchor=\"end\"", index_label(row).text);
    bjx_svg_end_group(svg);
}

static grid lay_out(const bjx_matrix *cost) {
    size_t side = cost->rows > cost->cols ? cost->rows : cost->cols;
    grid plot = {.cost = cost,
                 .origin = {BJX_SVG_MARGIN + AXIS_ROOM.x, BJX_SVG_HEADING + AXIS_ROOM.y},
                 .is_labelled = side <= MOST_LABELLED,
                 .is_shaded = side <= MOST_SHADED};
    if (plot.is_labelled)
        plot.cell = (bjx_point){ROW_HEIGHT, ROW_HEIGHT};
    else if (plot.is_shaded)
        plot.cell.x = plot.cell.y = floor(PLOT_SIDE / (double)side);
    else
        plot.cell = (bjx_point){PLOT_SIDE / fmax((double)cost->cols, 1),
                                PLOT_SIDE / fmax((double)cost->rows, 1)};
    return plot;
}

char *bjx_plot_assignment(const bjx_matrix *cost, const bjx_assignment *answer, const char *title) {
    grid plot = lay_out(cost);
    if (plot.is_shaded && !survey_costs(&plot))
        return NULL;
    const char *key = "Orange cells are chosen; darker blue is larger.";
    if (!plot.is_shaded)
        key = stride_for(answer->pair_count) > 1 ? "Dots are a sample of the pairs."
                                                 : "Each dot is a pair.";
    bjx_svg svg;
    if (!bjx_svg_open(&svg, place_of(&plot, (double)cost->rows, (double)cost->cols), title,
                      caption_of(answer, key).text))
        return NULL;
    bjx_svg_begin_group(&svg, "text-anchor=\"middle\"");
    if (plot.is_shaded)
        draw_costs(&svg, &plot);
    draw_pairs(&svg, &plot, answer);
    draw_axes(&svg, &plot);
    bjx_svg_end_group(&svg);
    return bjx_svg_close(&svg);
}

typedef struct view {
    const bjx_matrix *sets[2];
    bjx_frame frame;
} view;

/* Halved, so that differences cannot overflow. Points on a line get a level for each set. */
static bjx_point coordinates_of(const view *scene, int set, size_t index) {
    bjx_total x = {0};
    bjx_total y = {.value = set ? 0 : scene->frame.extent / 2};
    bjx_cost_at(scene->sets[set], (int64_t)index, 0, &x);
    bjx_cost_at(scene->sets[set], (int64_t)index, 1, &y);
    return (bjx_point){x.value / 2, y.value / 2};
}

static void measure(view *scene) {
    bjx_frame frame = bjx_empty_frame();
    for (int set = 0; set < 2; set++)
        for (size_t k = 0; k < scene->sets[set]->rows; k++)
            bjx_widen_frame(&frame, coordinates_of(scene, set, k));
    scene->frame = frame;
}

static void draw_set(bjx_svg *svg, const view *scene, int set, const char *style) {
    size_t count = scene->sets[set]->rows;
    double radius = fmax(1, fmin(5, 60 / sqrt((double)count + 1)));
    bjx_svg_begin_group(svg, style);
    for (size_t k = 0; k < count; k += stride_for(count))
        bjx_svg_circle(svg, bjx_on_page(&scene->frame, coordinates_of(scene, set, k)), radius, "");
    bjx_svg_end_group(svg);
}

char *bjx_plot_points(const bjx_matrix *x, const bjx_matrix *y, const bjx_assignment *answer,
                      const char *title) {
    view scene = {.sets = {x, y}};
    measure(&scene);
    if (x->cols == 1)
        measure(&scene); /* the levels of the two sets follow from the first extent */
    const char *key = x->rows > MOST_MARKS || y->rows > MOST_MARKS
                          ? "A sample; the first set is blue, the second orange."
                          : "The first set is blue, the second orange.";
    bjx_svg svg;
    if (!bjx_svg_open(
            &svg,
            bjx_on_page(&scene.frame, (bjx_point){scene.frame.greatest.x, scene.frame.least.y}),
            title, caption_of(answer, key).text))
        return NULL;
    bjx_svg_begin_group(&svg, "stroke=\"" BJX_GREY "\"");
    for (size_t k = 0; k < answer->pair_count; k += stride_for(answer->pair_count))
        bjx_svg_line(
            &svg, bjx_on_page(&scene.frame, coordinates_of(&scene, 0, (size_t)answer->rows[k])),
            bjx_on_page(&scene.frame, coordinates_of(&scene, 1, (size_t)answer->cols[k])), "");
    bjx_svg_end_group(&svg);
    draw_set(&svg, &scene, 0, "fill=\"" BJX_BLUE "\"");
    draw_set(&svg, &scene, 1, "fill=\"" BJX_ORANGE "\"");
    return bjx_svg_close(&svg);
}

/* One side of a bipartite graph, spread over the whole height. */
typedef struct column_of_nodes {
    double x, top, step;
    size_t count;
} column_of_nodes;

static bjx_point node_at(column_of_nodes side, int64_t index) {
    return (bjx_point){side.x, side.top + side.step * ((double)index + 0.5)};
}

static void draw_nodes(bjx_svg *svg, column_of_nodes side, const char *name, double label_offset) {
    bjx_svg_text(svg, (bjx_point){side.x, side.top - 6}, "text-anchor=\"middle\"", name);
    for (size_t k = 0; k < side.count; k += stride_for(side.count)) {
        bjx_point centre = node_at(side, (int64_t)k);
        bjx_svg_circle(svg, centre, fmax(fmin(side.step / 3, 6), 0.6), "");
        char index[24];
        (void)snprintf(index, sizeof index, "%zu", k);
        if (side.count <= MOST_LABELLED)
            bjx_svg_text(svg, (bjx_point){centre.x + label_offset, centre.y + 4},
                         "text-anchor=\"middle\"", index);
    }
}

char *bjx_plot_bipartite(const bjx_assignment *answer, const char *title) {
    double longer = fmax((double)answer->row_count, (double)answer->col_count);
    double height = fmin(PLOT_SIDE, 2 * ROW_HEIGHT * longer);
    column_of_nodes rows = {AXIS_ROOM.x, BJX_SVG_HEADING + 16, height / (double)answer->row_count,
                            answer->row_count};
    column_of_nodes cols = {rows.x + PLOT_SIDE / 2, rows.top, height / (double)answer->col_count,
                            answer->col_count};
    bjx_svg svg;
    if (!bjx_svg_open(&svg, (bjx_point){cols.x + AXIS_ROOM.y, rows.top + height}, title,
                      caption_of(answer, "A line for each pair.").text))
        return NULL;
    bjx_svg_begin_group(&svg, longer <= MOST_LABELLED ? "stroke=\"" BJX_BLUE "\" stroke-width=\"2\""
                                                      : "stroke=\"" BJX_BLUE
                                                        "\" stroke-width=\"0.5\"");
    for (size_t k = 0; k < answer->pair_count; k += stride_for(answer->pair_count))
        bjx_svg_line(&svg, node_at(rows, answer->rows[k]), node_at(cols, answer->cols[k]), "");
    bjx_svg_end_group(&svg);
    draw_nodes(&svg, rows, "rows", -20);
    draw_nodes(&svg, cols, "columns", 20);
    return bjx_svg_close(&svg);
}
