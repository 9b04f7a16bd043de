/* A sweep: accuracy against noise for each degree, and under those a map of the regimes. */
#include "bijex/sweep.h"

#include "bijex/formats.h"
#include "plot/chart.h"

#include <math.h>
#include <string.h>

static const bjx_point PANEL = {240, 160}, GUTTER = {44, 62};
static const double LEFT = BJX_SVG_MARGIN + 24, LEGEND_HEIGHT = 40, MAP_ROW = 26;

/* Otter's constant. At large degree, known polynomial methods need a squared correlation above it.
 */
static const double OTTER = 0.338;

enum {
    PANELS_PER_ROW = 3,
    DIVISIONS = 5
};

#define GREEN "#009e73"
static const char *const COLOURS[] = {BJX_BLUE, BJX_ORANGE, GREEN, "#cc79a7", "#111827"};

#define LINE(dashes) "fill=\"none\" stroke=\"#111827\" stroke-dasharray=\"" dashes "\""
static const char *const THRESHOLD_STYLES[] = {LINE("2 3"), LINE("7 3")};
static const char *const THRESHOLD_NAMES[] = {"s² = 0.338", "degree × s = 1"};

static const char *const REGIMES[] = {"easy", "hard", "impossible"};

typedef struct page {
    bjx_svg svg;
    const bjx_sweep *sweep;
    size_t degree_count, rows_per_degree;
    double most_noise;
} page;

typedef struct style {
    char text[96];
} style;

static const char *colour_of(size_t method) {
    return COLOURS[method % (sizeof COLOURS / sizeof *COLOURS)];
}

static style style_of(size_t method, bool is_filled) {
    style made;
    size_t length = (size_t)snprintf(made.text, sizeof made.text,
                                     "stroke=\"%s\" stroke-width=\"1.5\"", colour_of(method));
    if (is_filled)
        (void)snprintf(made.text + length, sizeof made.text - length, " fill=\"%s\"",
                       colour_of(method));
    return made;
}

static bjx_numeral degree_of(const page *self, size_t index) {
    return bjx_numeral_of(
        (bjx_total){.value = self->sweep->rows[index * self->rows_per_degree].degree}, 6);
}

static void draw_method(page *self, const bjx_chart *chart, const bjx_sweep_row *rows,
                        size_t method) {
    size_t step = self->sweep->method_count;
    bjx_svg_begin_polyline(&self->svg);
    for (size_t k = method; k < self->rows_per_degree; k += step)
        if (*rows[k].regime)
            bjx_svg_polyline_to(
                &self->svg, bjx_chart_place(chart, (bjx_point){rows[k].noise, rows[k].accuracy}));
    bjx_svg_end_polyline(&self->svg, style_of(method, false).text);
    bjx_svg_begin_group(&self->svg, style_of(method, true).text);
    for (const bjx_sweep_row *row = rows + method; row < rows + self->rows_per_degree;
         row += step) {
        if (!*row->regime)
            continue;
        bjx_point low = {row->noise, fmax(row->accuracy - row->error, 0)};
        bjx_point high = {row->noise, fmin(row->accuracy + row->error, 1)};
        bjx_svg_line(&self->svg, bjx_chart_place(chart, low), bjx_chart_place(chart, high), "");
        bjx_svg_circle(&self->svg, bjx_chart_place(chart, (bjx_point){row->noise, row->accuracy}),
                       1.5, "");
    }
    bjx_svg_end_group(&self->svg);
}

static void draw_panels(page *self) {
    for (size_t k = 0; k < self->sweep->method_count; k++) {
        bjx_point at = {LEFT + 96 * (double)k, BJX_SVG_HEADING};
        bjx_svg_line(&self->svg, at, (bjx_point){at.x + 18, at.y}, style_of(k, false).text);
        bjx_svg_text(&self->svg, (bjx_point){at.x + 24, at.y + 4}, "font-size=\"12\"",
                     self->sweep->rows[k].method);
    }
    for (size_t k = 0; k < self->degree_count; k++) {
        size_t across = k % PANELS_PER_ROW, down = k / PANELS_PER_ROW;
        bjx_chart chart = {{LEFT + (double)across * (PANEL.x + GUTTER.x),
                            BJX_SVG_HEADING + LEGEND_HEIGHT + (double)down * (PANEL.y + GUTTER.y)},
                           PANEL,
                           {self->most_noise, 1}};
        char name[80];
        (void)snprintf(name, sizeof name, "accuracy at degree %s", degree_of(self, k).text);
        bjx_chart_axes(&self->svg, &chart, DIVISIONS, "noise", name);
        for (size_t method = 0; method < self->sweep->method_count; method++)
            draw_method(self, &chart, self->sweep->rows + k * self->rows_per_degree, method);
    }
}

/* Shapes as well as colours tell the regimes apart. */
static void draw_regime(bjx_svg *svg, bjx_point at, const char *regime) {
    if (strcmp(regime, REGIMES[0]) == 0)
        bjx_svg_circle(svg, at, 6, "fill=\"" GREEN "\"");
    else if (strcmp(regime, REGIMES[1]) == 0)
        bjx_svg_rectangle(svg, (bjx_point){at.x - 6, at.y - 6}, (bjx_point){12, 12},
                          "fill=\"" BJX_ORANGE "\"");
    else if (*regime)
        bjx_svg_circle(svg, at, 5, "fill=\"white\" stroke=\"" BJX_GREY "\" stroke-width=\"2\"");
}

static bjx_point on_map(const page *self, const bjx_chart *map, size_t degree, double noise) {
    return (bjx_point){map->corner.x + map->size.x * noise / self->most_noise,
                       map->corner.y + map->size.y - ((double)degree + 0.5) * MAP_ROW};
}

/* The edges' correlation is s = 1 - noise / (1 - density). Both hold only as graphs grow large. */
static void draw_thresholds(page *self, const bjx_chart *map) {
    for (int which = 0; which < 2; which++) {
        for (size_t k = 0; k < self->degree_count; k++) {
            const bjx_sweep_row *row = self->sweep->rows + k * self->rows_per_degree;
            double correlation = which ? 1 / row->degree : sqrt(OTTER);
            double noise = (1 - correlation) * (1 - row->degree / (double)(row->nodes - 1));
            bjx_point at = on_map(self, map, k, noise);
            if (noise >= 0 && noise <= self->most_noise)
                bjx_svg_line(&self->svg, (bjx_point){at.x, at.y - MAP_ROW / 2},
                             (bjx_point){at.x, at.y + MAP_ROW / 2}, THRESHOLD_STYLES[which]);
        }
        bjx_point key = {LEFT + 290 + 120 * which, map->corner.y - 20};
        bjx_svg_line(&self->svg, key, (bjx_point){key.x + 18, key.y}, THRESHOLD_STYLES[which]);
        bjx_svg_text(&self->svg, (bjx_point){key.x + 24, key.y + 4}, "font-size=\"12\"",
                     THRESHOLD_NAMES[which]);
    }
}

static void draw_map(page *self, const bjx_chart *map) {
    const bjx_sweep *sweep = self->sweep;
    bjx_svg *svg = &self->svg;
    for (int k = 0; k < 3; k++) {
        bjx_point key = {LEFT + 50 + 66 * k, map->corner.y - 20};
        draw_regime(svg, key, REGIMES[k]);
        bjx_svg_text(svg, (bjx_point){key.x + 12, key.y + 4}, "font-size=\"12\"", REGIMES[k]);
    }
    bjx_svg_begin_group(svg, "fill=\"" BJX_GREY "\" font-size=\"11\" text-anchor=\"middle\"");
    bjx_svg_text(svg, (bjx_point){LEFT - 6, map->corner.y - 5}, "", "degree");
    for (size_t k = 0; k < self->degree_count; k++) {
        bjx_point at = on_map(self, map, k, 0);
        bjx_svg_line(svg, at, on_map(self, map, k, self->most_noise), "stroke=\"#e5e7eb\"");
        bjx_svg_text(svg, (bjx_point){at.x - 12, at.y + 4}, "text-anchor=\"end\"",
                     degree_of(self, k).text);
    }
    double bottom = map->corner.y + map->size.y;
    for (int k = 0; k <= DIVISIONS; k++) {
        bjx_total noise = {.value = self->most_noise * k / DIVISIONS};
        bjx_svg_text(svg, (bjx_point){on_map(self, map, 0, noise.value).x, bottom + 14}, "",
                     bjx_numeral_of(noise, 6).text);
    }
    bjx_svg_text(svg, (bjx_point){LEFT + map->size.x / 2, bottom + 29}, "", "noise");
    bjx_svg_end_group(svg);
    for (size_t k = 0; k < sweep->row_count; k += sweep->method_count)
        draw_regime(svg, on_map(self, map, k / self->rows_per_degree, sweep->rows[k].noise),
                    sweep->rows[k].regime);
    if (strcmp(sweep->rows->graphs, "random") == 0)
        draw_thresholds(self, map);
}

char *bjx_plot_sweep(const bjx_sweep *sweep, const char *title) {
    const bjx_sweep_row *rows = sweep->rows;
    page self = {.sweep = sweep, .rows_per_degree = 1};
    while (self.rows_per_degree < sweep->row_count &&
           rows[self.rows_per_degree].degree == rows->degree)
        self.rows_per_degree++;
    self.degree_count = sweep->row_count / self.rows_per_degree;
    self.most_noise = bjx_round_number_above(fmax(rows[self.rows_per_degree - 1].noise, 0.01));
    size_t down = (self.degree_count + PANELS_PER_ROW - 1) / PANELS_PER_ROW;
    double across = self.degree_count < PANELS_PER_ROW ? 2 : PANELS_PER_ROW;
    bjx_chart map = {
        .corner = {LEFT,
                   BJX_SVG_HEADING + LEGEND_HEIGHT + (double)down * (PANEL.y + GUTTER.y) + 24},
        .size = {across * (PANEL.x + GUTTER.x) - GUTTER.x, MAP_ROW * (double)self.degree_count}};
    char caption[160];
    (void)snprintf(caption, sizeof caption,
                   "%lld pairs of %s graphs of %lld nodes at each point; bars are standard errors",
                   (long long)rows->trials, rows->graphs, (long long)rows->nodes);
    bjx_point corner = {LEFT + map.size.x + 12, map.corner.y + map.size.y + 30};
    if (!bjx_svg_open(&self.svg, corner, title, caption))
        return NULL;
    draw_panels(&self);
    draw_map(&self, &map);
    return bjx_svg_close(&self.svg);
}
