#include "plot/chart.h"

#include "bijex/formats.h"

#include <math.h>

/* Keeps a curve that runs along an edge clear of the frame. */
static const double INSET = 3;

double bjx_round_number_above(double value) {
    double power = pow(10, floor(log10(value)));
    return power * (value <= power ? 1 : value <= 2 * power ? 2 : value <= 5 * power ? 5 : 10);
}

bjx_point bjx_chart_place(const bjx_chart *chart, bjx_point value) {
    return (bjx_point){chart->corner.x + chart->size.x * value.x / chart->greatest.x,
                       chart->corner.y + INSET +
                           (chart->size.y - 2 * INSET) * (1 - value.y / chart->greatest.y)};
}

static void put_number(bjx_svg *svg, bjx_point baseline, const char *style, double value) {
    bjx_svg_text(svg, baseline, style, bjx_numeral_of((bjx_total){.value = value}, 6).text);
}

void bjx_chart_axes(bjx_svg *svg, const bjx_chart *chart, int divisions, const char *x_name,
                    const char *y_name) {
    bjx_point near = chart->corner;
    bjx_point far = {near.x + chart->size.x, near.y + chart->size.y};
    bjx_svg_begin_group(svg, "fill=\"" BJX_GREY "\" font-size=\"11\"");
    for (int k = 0; k <= divisions; k++) {
        bjx_point value = {chart->greatest.x * k / divisions, chart->greatest.y * k / divisions};
        bjx_point at = bjx_chart_place(chart, value);
        bjx_svg_line(svg, (bjx_point){near.x, at.y}, (bjx_point){far.x, at.y},
                     "stroke=\"#e5e7eb\"");
        if (x_name)
            put_number(svg, (bjx_point){at.x, far.y + 14}, "text-anchor=\"middle\"", value.x);
        if (y_name)
            put_number(svg, (bjx_point){near.x - 6, at.y + 4}, "text-anchor=\"end\"", value.y);
    }
    if (x_name)
        bjx_svg_text(svg, (bjx_point){(near.x + far.x) / 2, far.y + 29}, "text-anchor=\"middle\"",
                     x_name);
    if (y_name)
        bjx_svg_text(svg, (bjx_point){near.x, near.y - 5}, "", y_name);
    bjx_svg_rectangle(svg, near, chart->size, "fill=\"none\" stroke=\"#9ca3af\"");
    bjx_svg_end_group(svg);
}

void bjx_chart_curve(bjx_svg *svg, const bjx_chart *chart, const bjx_point *values, size_t count,
                     const char *style) {
    bjx_svg_begin_polyline(svg);
    for (size_t k = 0; k < count; k++)
        bjx_svg_polyline_to(svg, bjx_chart_place(chart, values[k]));
    bjx_svg_end_polyline(svg, style);
}
