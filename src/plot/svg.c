#include "plot/svg.h"

#include "formats/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

/* Generous widths in pixels, as the viewer chooses the font. */
static const double TITLE_CHARACTER = 11;
static const double CAPTION_CHARACTER = 6.4;

static const double FRAME_SIDE = 720;

bjx_frame bjx_empty_frame(void) {
    return (bjx_frame){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}, 0};
}

void bjx_widen_frame(bjx_frame *frame, bjx_point point) {
    frame->least = (bjx_point){fmin(frame->least.x, point.x), fmin(frame->least.y, point.y)};
    frame->greatest =
        (bjx_point){fmax(frame->greatest.x, point.x), fmax(frame->greatest.y, point.y)};
    frame->extent = fmax(frame->greatest.x - frame->least.x, frame->greatest.y - frame->least.y);
}

bjx_point bjx_on_page(const bjx_frame *frame, bjx_point point) {
    if (!(frame->extent > 0))
        return (bjx_point){BJX_SVG_MARGIN, BJX_SVG_HEADING};
    return (bjx_point){BJX_SVG_MARGIN + (point.x - frame->least.x) / frame->extent * FRAME_SIDE,
                       BJX_SVG_HEADING +
                           (frame->greatest.y - point.y) / frame->extent * FRAME_SIDE};
}

/* When a stream in memory cannot grow, glibc tells only the call that was writing. */
static void put_bytes(bjx_svg *svg, const char *bytes, size_t count) {
    svg->failed |= fwrite(bytes, 1, count, svg->stream) != count;
}

static void put(bjx_svg *svg, const char *markup) {
    put_bytes(svg, markup, strlen(markup));
}

__attribute__((format(printf, 2, 3))) static void print(bjx_svg *svg, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    svg->failed |= vfprintf(svg->stream, format, arguments) < 0;
    va_end(arguments);
}

/* To a tenth of a pixel, through integers, which no locale writes with a comma. */
static void put_pixels(bjx_svg *svg, double length) {
    long tenths = lround(fmax(length, 0) * 10);
    print(svg, "%ld.%ld", tenths / 10, tenths % 10);
}

static void put_length(bjx_svg *svg, const char *name, double length) {
    print(svg, " %s=\"", name);
    put_pixels(svg, length);
    put(svg, "\"");
}

static void put_escaped(bjx_svg *svg, const char *text) {
    for (const char *end = text + strlen(text); text < end;) {
        int length = bjx_printable_length(text, end);
        if (length == 0)
            put(svg, "&#xfffd;");
        else if (*text == '<' || *text == '>' || *text == '&')
            print(svg, "&#%d;", *text);
        else
            put_bytes(svg, text, (size_t)length);
        text += length ? length : 1;
    }
}

static void put_element(bjx_svg *svg, const char *tag, const char *const *names,
                        const double *lengths, const char *style, const char *ending) {
    print(svg, "<%s", tag);
    for (; *names; names++, lengths++)
        put_length(svg, *names, *lengths);
    print(svg, "%s%s%s", *style ? " " : "", style, ending);
}

void bjx_svg_rectangle(bjx_svg *svg, bjx_point corner, bjx_point size, const char *style) {
    put_element(svg, "rect", (const char *[]){"x", "y", "width", "height", NULL},
                (double[]){corner.x, corner.y, size.x, size.y}, style, "/>\n");
}

void bjx_svg_circle(bjx_svg *svg, bjx_point centre, double radius, const char *style) {
    put_element(svg, "circle", (const char *[]){"cx", "cy", "r", NULL},
                (double[]){centre.x, centre.y, radius}, style, "/>\n");
}

void bjx_svg_line(bjx_svg *svg, bjx_point from, bjx_point to, const char *style) {
    put_element(svg, "line", (const char *[]){"x1", "y1", "x2", "y2", NULL},
                (double[]){from.x, from.y, to.x, to.y}, style, "/>\n");
}

void bjx_svg_begin_polyline(bjx_svg *svg) {
    put(svg, "<polyline fill=\"none\" stroke-linejoin=\"round\" points=\"");
}

void bjx_svg_polyline_to(bjx_svg *svg, bjx_point point) {
    put_pixels(svg, point.x);
    put(svg, ",");
    put_pixels(svg, point.y);
    put(svg, " ");
}

void bjx_svg_end_polyline(bjx_svg *svg, const char *style) {
    print(svg, "\" %s/>\n", style);
}

void bjx_svg_text(bjx_svg *svg, bjx_point baseline, const char *style, const char *text) {
    put_element(svg, "text", (const char *[]){"x", "y", NULL}, (double[]){baseline.x, baseline.y},
                style, ">");
    put_escaped(svg, text);
    put(svg, "</text>\n");
}

void bjx_svg_begin_group(bjx_svg *svg, const char *style) {
    print(svg, "<g %s>\n", style);
}

void bjx_svg_end_group(bjx_svg *svg) {
    put(svg, "</g>\n");
}

bool bjx_svg_open(bjx_svg *svg, bjx_point corner, const char *title, const char *caption) {
    *svg = (bjx_svg){0};
    svg->stream = open_memstream(&svg->document, &svg->size);
    if (!svg->stream)
        return false;
    double heading =
        fmax(TITLE_CHARACTER * (double)strlen(title), CAPTION_CHARACTER * (double)strlen(caption));
    bjx_point page = {ceil(fmax(corner.x, BJX_SVG_MARGIN + heading)) + BJX_SVG_MARGIN,
                      ceil(corner.y) + BJX_SVG_MARGIN};
    print(svg,
          "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
          "viewBox=\"0 0 %.0f %.0f\" font-family=\"Helvetica, Arial, sans-serif\" "
          "font-size=\"12\" fill=\"#111827\">\n<title>",
          page.x, page.y, page.x, page.y);
    put_escaped(svg, title);
    put(svg, "</title>\n");
    bjx_svg_rectangle(svg, (bjx_point){0, 0}, page, "fill=\"white\"");
    bjx_svg_text(svg, (bjx_point){BJX_SVG_MARGIN, 34}, "font-size=\"16\" font-weight=\"bold\"",
                 title);
    bjx_svg_text(svg, (bjx_point){BJX_SVG_MARGIN, 54}, "fill=\"" BJX_GREY "\"", caption);
    return true;
}

char *bjx_svg_close(bjx_svg *svg) {
    put(svg, "</svg>\n");
    if (fclose(svg->stream) == 0 && !svg->failed)
        return svg->document;
    free(svg->document);
    return NULL;
}
