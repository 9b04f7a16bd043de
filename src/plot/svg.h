/* Writing an SVG document into memory. A `style` is trusted attributes; `text` may be anything. */
#ifndef BJX_PLOT_SVG_H
#define BJX_PLOT_SVG_H

#include <stdbool.h>
#include <stdio.h>

/* Colours that stay apart for colour-blind readers. */
#define BJX_BLUE "#0b62a4"
#define BJX_ORANGE "#d55e00"
#define BJX_GREY "#6b7280"

/* The space round a drawing, and that which its title and caption take above it. */
#define BJX_SVG_MARGIN 24.0
#define BJX_SVG_HEADING 72.0

typedef struct bjx_svg {
    FILE *stream;
    char *document;
    size_t size;
    bool failed;
} bjx_svg;

typedef struct bjx_point {
    double x, y;
} bjx_point;

/* The bounds of some points, which map onto the page at one scale for both axes, with y upwards. */
typedef struct bjx_frame {
    bjx_point least, greatest;
    double extent; /* the longer side */
} bjx_frame;

bjx_frame bjx_empty_frame(void);
void bjx_widen_frame(bjx_frame *frame, bjx_point point);
bjx_point bjx_on_page(const bjx_frame *frame, bjx_point point);

/* Begins a page for a drawing that ends at `corner`, widened if the title or caption need it.
 * Returns false if memory runs out. */
bool bjx_svg_open(bjx_svg *svg, bjx_point corner, const char *title, const char *caption);

/* Returns the document, or NULL if memory ran out at any step. */
char *bjx_svg_close(bjx_svg *svg);

/* Shapes within a group share its style, and add their own to it. */
void bjx_svg_begin_group(bjx_svg *svg, const char *style);
void bjx_svg_end_group(bjx_svg *svg);

void bjx_svg_rectangle(bjx_svg *svg, bjx_point corner, bjx_point size, const char *style);
void bjx_svg_circle(bjx_svg *svg, bjx_point centre, double radius, const char *style);
void bjx_svg_line(bjx_svg *svg, bjx_point from, bjx_point to, const char *style);
/* Nothing else may be drawn between these. */
void bjx_svg_begin_polyline(bjx_svg *svg);
void bjx_svg_polyline_to(bjx_svg *svg, bjx_point point);
void bjx_svg_end_polyline(bjx_svg *svg, const char *style);

void bjx_svg_text(bjx_svg *svg, bjx_point baseline, const char *style, const char *text);

#endif
