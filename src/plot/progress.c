/* A search's best total over time. Most gains come early, so time runs on a logarithmic axis. */
#include "bijex/formats.h"
#include "bijex/plot.h"
#include "plot/svg.h"

#include <math.h>

static const double LEFT = BJX_SVG_MARGIN + 84, WIDTH = 520, HEIGHT = 300;
static const double EARLIEST = 1e-5;
static const int LEVELS = 4;

typedef struct axes {
    double first_power, last_power; /* of ten, in seconds */
    double least, most;
} axes;

static bjx_point point_at(const axes *range, double seconds, double total) {
    double across = (log10(fmax(seconds, EARLIEST)) - range->first_power) /
                    (range->last_power - range->first_power);
    double down =
        range->most > range->least ? (range->most - total) / (range->most - range->least) : 0.5;
    return (bjx_point){LEFT + WIDTH * across, BJX_SVG_HEADING + HEIGHT * down};
}

/* The first total is that of a random start, and would flatten the rest. */
static size_t first_shown(const bjx_qap_progress *history, size_t count) {
    size_t first = 0;
    while (first < count && history[first].total == history[0].total)
        first++;
    return first < count ? first : 0;
}

static axes fit_axes(const bjx_qap_progress *history, size_t count) {
    axes range = {floor(log10(fmax(history[0].seconds, EARLIEST))),
                  floor(log10(fmax(history[count - 1].seconds, EARLIEST))) + 1, INFINITY,
                  -INFINITY};
    for (size_t k = 0; k < count; k++) {
        range.least = fmin(range.least, history[k].total);
        range.most = fmax(range.most, history[k].total);
    }
    return range;
}

static bjx_numeral numeral(double value, int digits) {
    return bjx_numeral_of((bjx_total){.value = value}, digits);
}

static void draw_grid(bjx_svg *svg, const axes *range) {
    static const char *const RULE = "stroke=\"#e5e7eb\"";
    double bottom = BJX_SVG_HEADING + HEIGHT;
    bjx_svg_begin_group(svg, "font-size=\"11\" fill=\"" BJX_GREY "\"");
    for (int power = (int)range->first_power; power <= (int)range->last_power; power++) {
        double x = point_at(range, pow(10, power), 0).x;
        bjx_svg_line(svg, (bjx_point){x, BJX_SVG_HEADING}, (bjx_point){x, bottom}, RULE);
        bjx_svg_text(svg, (bjx_point){x, bottom + 18}, "text-anchor=\"middle\"",
                     numeral(pow(10, power), 6).text);
    }
    for (int level = 0; level <= (range->most > range->least ? LEVELS : 0); level++) {
        double total = range->least + (range->most - range->least) * level / LEVELS;
        double y = point_at(range, 1, total).y;
        bjx_svg_line(svg, (bjx_point){LEFT, y}, (bjx_point){LEFT + WIDTH, y}, RULE);
        bjx_svg_text(svg, (bjx_point){LEFT - 8, y + 4}, "text-anchor=\"end\"",
                     numeral(total, 9).text);
    }
    bjx_svg_text(svg, (bjx_point){LEFT + WIDTH / 2, bottom + 36}, "text-anchor=\"middle\"",
                 "seconds");
    bjx_svg_end_group(svg);
}

static void draw_steps(bjx_svg *svg, const axes *range, const bjx_qap_progress *history,
                       size_t count) {
    bjx_point last = point_at(range, history[0].seconds, history[0].total);
    bjx_svg_begin_group(svg, "stroke=\"" BJX_BLUE "\" stroke-width=\"2\" stroke-linecap=\"round\"");
    for (size_t k = 1; k < count; k++) {
        bjx_point next = point_at(range, history[k].seconds, history[k].total);
        bjx_svg_line(svg, last, (bjx_point){next.x, last.y}, "");
        bjx_svg_line(svg, (bjx_point){next.x, last.y}, next, "");
        last = next;
    }
    bjx_svg_end_group(svg);
    bjx_svg_circle(svg, last, 4, "fill=\"" BJX_ORANGE "\"");
}

char *bjx_plot_progress(const bjx_qap_progress *history, size_t count, const char *title) {
    const bjx_qap_progress *last = &history[count - 1];
    char caption[200];
    (void)snprintf(caption, sizeof caption,
                   "Best total over time: %s after %s s, with a bound of %s",
                   numeral(last->total, 15).text, numeral(last->seconds, 3).text,
                   numeral(last->bound, 15).text);
    size_t first = first_shown(history, count);
    axes range = fit_axes(history + first, count - first);
    bjx_svg svg;
    if (!bjx_svg_open(&svg, (bjx_point){LEFT + WIDTH + 12, BJX_SVG_HEADING + HEIGHT + 36}, title,
                      caption))
        return NULL;
    draw_grid(&svg, &range);
    draw_steps(&svg, &range, history + first, count - first);
    return bjx_svg_close(&svg);
}
