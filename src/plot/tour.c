/* The picture of a tour. */
#include "bijex/tsp_files.h"

#include "plot/svg.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LABELLED = 60, /* cities whose names can still be told apart */
    MOST_DOTTED = 5000, /* more dots only hide the tour */
};

static const bjx_point LABEL_OFFSET = {7, -6};
static const double LABEL_CHARACTER = 7; /* a generous width */

static double coordinate(const bjx_matrix *points, size_t city, int64_t axis) {
    bjx_total value = {0};
    bjx_cost_at(points, (int64_t)city, axis, &value);
    return value.value;
}

/* North is up, and a degree of longitude is as wide as it is in the middle of the cities. Of the
 * two usual edges for a map, the one that leaves them closer together is taken. */
static void project(const bjx_matrix *points, bjx_point *spots) {
    double latitudes = 0;
    double facing = 0;
    for (size_t city = 0; city < points->rows; city++) {
        latitudes += coordinate(points, city, 0);
        facing += cos(coordinate(points, city, 1) * M_PI / 180);
    }
    double middle = facing < 0 ? 180 : 0;
    double width = cos(latitudes / (double)points->rows * M_PI / 180);
    for (size_t city = 0; city < points->rows; city++)
        spots[city] = (bjx_point){remainder(coordinate(points, city, 1) - middle, 360) * width,
                                  coordinate(points, city, 0)};
}

static void locate(const bjx_tsp_problem *problem, const double *display, bjx_point *spots) {
    const bjx_matrix *data = &problem->data;
    if (problem->metric == BJX_TSP_GREAT_CIRCLE || problem->metric == BJX_TSPLIB_GEO) {
        project(data, spots);
        return;
    }
    for (size_t city = 0; city < data->rows; city++) {
        double angle = 2 * M_PI * (double)city / (double)data->rows;
        if (problem->metric != BJX_TSP_MATRIX)
            spots[city] = (bjx_point){coordinate(data, city, 0), coordinate(data, city, 1)};
        else if (display)
            spots[city] = (bjx_point){display[2 * city], display[2 * city + 1]};
        else
            spots[city] = (bjx_point){sin(angle), cos(angle)};
    }
}

static void draw_route(bjx_svg *svg, const bjx_tsp_result *answer, bool is_path,
                       const bjx_point *spots) {
    size_t count = answer->city_count;
    bjx_svg_begin_group(svg, "fill=\"none\" stroke=\"" BJX_BLUE "\" stroke-linejoin=\"round\"");
    bjx_svg_begin_polyline(svg);
    for (size_t k = 0; k < count + !is_path; k++)
        bjx_svg_polyline_to(svg, spots[answer->tour[k % count]]);
    bjx_svg_end_polyline(svg,
                         count > MOST_DOTTED ? "stroke-width=\"0.4\"" : "stroke-width=\"1.5\"");
    bjx_svg_end_group(svg);
}

static void draw_cities(bjx_svg *svg, const bjx_tsp_result *answer, const bjx_names *names,
                        const bjx_point *spots) {
    size_t count = answer->city_count;
    double radius = fmax(1.2, fmin(4, 50 / sqrt((double)count)));
    for (size_t city = 0; count <= MOST_DOTTED && city < count; city++)
        bjx_svg_circle(svg, spots[city], radius, "");
    bjx_svg_circle(svg, spots[answer->tour[0]], radius + 2, "fill=\"" BJX_ORANGE "\"");
    for (size_t city = 0; count <= MOST_LABELLED && city < count; city++) {
        bjx_numeral number = bjx_numeral_of((bjx_total){.value = (double)city}, 0);
        bjx_svg_text(svg,
                     (bjx_point){spots[city].x + LABEL_OFFSET.x, spots[city].y + LABEL_OFFSET.y},
                     "", names ? bjx_name_at(names, city) : number.text);
    }
}

static double label_room(size_t count, const bjx_names *names) {
    size_t longest = 2;
    for (size_t city = 0; names && count <= MOST_LABELLED && city < count; city++) {
        size_t length = strlen(bjx_name_at(names, city));
        longest = length > longest ? length : longest;
    }
    return LABEL_CHARACTER * (double)longest;
}

static char *draw(const bjx_tsp_problem *problem, const bjx_tsp_result *answer,
                  const bjx_names *names, bjx_point *spots, const char *title) {
    size_t count = answer->city_count;
    bjx_frame frame = bjx_empty_frame();
    for (size_t city = 0; city < count; city++)
        bjx_widen_frame(&frame, spots[city]);
    for (size_t city = 0; city < count; city++)
        spots[city] = bjx_on_page(&frame, spots[city]);

    char caption[256];
    (void)snprintf(caption, sizeof caption, "%s: %zu cit%s, total %s. The first is orange.",
                   bjx_status_name(answer->status), count, count == 1 ? "y" : "ies",
                   bjx_numeral_of(answer->total, 10).text);
    bjx_point corner = bjx_on_page(&frame, (bjx_point){frame.greatest.x, frame.least.y});
    corner.x += label_room(count, names);
    bjx_svg svg;
    if (!bjx_svg_open(&svg, corner, title, caption))
        return NULL;
    if (count > 0) {
        draw_route(&svg, answer, problem->is_path, spots);
        draw_cities(&svg, answer, names, spots);
    }
    return bjx_svg_close(&svg);
}

char *bjx_plot_tour(const bjx_tsp_problem *problem, const bjx_tsp_result *answer,
                    const bjx_names *names, const double *display, const char *title) {
    bjx_point *spots = calloc(answer->city_count + 1, sizeof *spots);
    if (!spots)
        return NULL;
    locate(problem, display, spots);
    char *document = draw(problem, answer, names, spots, title);
    free(spots);
    return document;
}
