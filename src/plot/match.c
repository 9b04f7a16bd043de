/* The picture of a matching: the first graph laid out by springs, with the second laid on it. */
#include "bijex/graph_files.h"

#include "base/random.h"
#include "plot/svg.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NODES = 1200,      /* the layout takes the square of this */
    MOST_EDGE_ENDS = 24000, /* more only fill the page with ink */
    MOST_LABELLED = 60,
    LAYOUT_STEPS = 150,
};

/* The pull to the middle, which keeps loose parts on the page. */
static const double GRAVITY = 0.6;

/* Pairs below this confidence are drawn hollow. */
static const double DOUBTFUL = 0.5;

static const bjx_point LABEL_OFFSET = {7, -6};
static const double LABEL_ROOM = 90;

typedef struct picture {
    const bjx_graph *a, *b;
    const bjx_match_result *answer;
    int32_t count, nodes[MOST_NODES];
    bjx_point spots[MOST_NODES], forces[MOST_NODES];
    int32_t *place_of[2]; /* of each node of a, and of each node of b's partner; or -1 */
} picture;

/* Breadth first, so that a part of a large graph hangs together. */
static void choose_nodes(picture *view) {
    const bjx_graph *a = view->a;
    int32_t *place_of = view->place_of[0];
    int64_t ends = 0;
    for (int32_t root = 0, next = 0;
         root < (int32_t)a->node_count && view->count < MOST_NODES && ends < MOST_EDGE_ENDS;
         root++) {
        if (place_of[root] < 0)
            view->nodes[place_of[root] = view->count++] = root;
        for (; next < view->count; next++)
            for (int32_t k = a->offsets[view->nodes[next]]; k < a->offsets[view->nodes[next] + 1];
                 k++) {
                int32_t node = a->neighbors[k];
                if (place_of[node] >= 0 || view->count == MOST_NODES || ends >= MOST_EDGE_ENDS)
                    continue;
                view->nodes[place_of[node] = view->count++] = node;
                for (int32_t l = a->offsets[node]; l < a->offsets[node + 1]; l++)
                    ends += 2 * (place_of[a->neighbors[l]] >= 0);
            }
    }
    for (int32_t k = 0; k < view->count; k++)
        if (view->answer->mapping[view->nodes[k]] >= 0)
            view->place_of[1][view->answer->mapping[view->nodes[k]]] = k;
}

/* Pushes two nodes apart by `push` times the distance between them. */
static void add_force(picture *view, int32_t i, int32_t j, double push) {
    bjx_point force = {push * (view->spots[i].x - view->spots[j].x),
                       push * (view->spots[i].y - view->spots[j].y)};
    view->forces[i] = (bjx_point){view->forces[i].x + force.x, view->forces[i].y + force.y};
    view->forces[j] = (bjx_point){view->forces[j].x - force.x, view->forces[j].y - force.y};
}

static double squared_distance(bjx_point p, bjx_point q) {
    return (p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y) + 1e-9;
}

/* Fruchterman and Reingold's forces, with a step that shrinks. */
static void lay_out(picture *view) {
    const bjx_graph *a = view->a;
    double side = sqrt(view->count),
           pull = 4 / (4 + a->offsets[a->node_count] / (a->node_count + 1.0));
    bjx_random random = {0};
    for (int32_t i = 0; i < view->count; i++) {
        view->spots[i].x = side * (bjx_random_unit(&random) - 0.5);
        view->spots[i].y = side * (bjx_random_unit(&random) - 0.5);
    }
    for (int step = LAYOUT_STEPS; step > 0; step--) {
        for (int32_t i = 0; i < view->count; i++)
            view->forces[i] = (bjx_point){-GRAVITY * view->spots[i].x, -GRAVITY * view->spots[i].y};
        for (int32_t i = 0; i < view->count; i++) {
            for (int32_t j = 0; j < i; j++)
                add_force(view, i, j, 1 / squared_distance(view->spots[i], view->spots[j]));
            for (int32_t k = a->offsets[view->nodes[i]]; k < a->offsets[view->nodes[i] + 1]; k++) {
                int32_t j = view->place_of[0][a->neighbors[k]];
                if (j >= 0)
                    add_force(view, i, j,
                              -pull * sqrt(squared_distance(view->spots[i], view->spots[j])));
            }
        }
        double longest = side / 3 * pow((double)step / LAYOUT_STEPS, 2);
        for (int32_t i = 0; i < view->count; i++) {
            double scale =
                fmin(0.1, longest / sqrt(squared_distance(view->forces[i], (bjx_point){0})));
            view->spots[i].x += scale * view->forces[i].x;
            view->spots[i].y += scale * view->forces[i].y;
        }
    }
}

/* The edges of one graph, 0 for a and 1 for b, that the other graph has or lacks. */
static void draw_edges(bjx_svg *svg, const picture *view, int side, bool shared,
                       const char *style) {
    const bjx_graph *graphs[] = {view->a, view->b}, *graph = graphs[side];
    const int64_t *mapping = view->answer->mapping;
    bjx_svg_begin_group(svg, style);
    for (int32_t i = 0; i < view->count; i++) {
        int64_t from[] = {view->nodes[i], mapping[view->nodes[i]]};
        for (int32_t k = from[side] < 0 ? 0 : graph->offsets[from[side]];
             from[side] >= 0 && k < graph->offsets[from[side] + 1]; k++) {
            int32_t j = view->place_of[side][graph->neighbors[k]];
            if (j < 0 || j == i || (j < i && !graph->is_directed))
                continue;
            int64_t to[] = {view->nodes[j], mapping[view->nodes[j]]};
            if (shared ==
                (from[1] >= 0 && to[1] >= 0 &&
                 bjx_edge_weight(graphs[!side], (size_t)from[!side], (size_t)to[!side]) != 0))
                bjx_svg_line(svg, view->spots[i], view->spots[j], "");
        }
    }
    bjx_svg_end_group(svg);
}

static void draw_nodes(bjx_svg *svg, const picture *view, const bjx_names *names) {
    double radius = fmax(1.6, fmin(4, 45 / sqrt(view->count)));
    const double *confidence = view->answer->confidence;
    for (int32_t i = 0; i < view->count; i++)
        bjx_svg_circle(svg, view->spots[i], radius,
                       confidence && confidence[view->nodes[i]] < DOUBTFUL
                           ? "fill=\"white\" stroke=\"black\" stroke-width=\"0.7\""
                           : "");
    for (int32_t i = 0; view->count <= MOST_LABELLED && i < view->count; i++) {
        bjx_numeral number = bjx_numeral_of((bjx_total){.value = view->nodes[i]}, 0);
        bjx_svg_text(
            svg, (bjx_point){view->spots[i].x + LABEL_OFFSET.x, view->spots[i].y + LABEL_OFFSET.y},
            "", names ? bjx_name_at(names, (size_t)view->nodes[i]) : number.text);
    }
}

static char *draw(picture *view, const bjx_names *names, const char *title) {
    choose_nodes(view);
    lay_out(view);
    bjx_frame frame = bjx_empty_frame();
    for (int32_t i = 0; i < view->count; i++)
        bjx_widen_frame(&frame, view->spots[i]);
    for (int32_t i = 0; i < view->count; i++)
        view->spots[i] = bjx_on_page(&frame, view->spots[i]);
    char part[64] = "", caption[256];
    if ((size_t)view->count < view->a->node_count)
        (void)snprintf(part, sizeof part, " Shows %d of %zu nodes.", view->count,
                       view->a->node_count);
    (void)snprintf(
        caption, sizeof caption,
        "%" PRId64
        " common edges. Blue: kept. Orange: lost. Grey: only in the second. Hollow: doubtful.%s",
        view->answer->common_edges, part);
    bjx_point corner = bjx_on_page(&frame, (bjx_point){frame.greatest.x, frame.least.y});
    corner.x += view->count <= MOST_LABELLED ? LABEL_ROOM : 0;
    bjx_svg svg;
    if (!bjx_svg_open(&svg, corner, title, caption))
        return NULL;
    bjx_svg_begin_group(&svg, view->count <= MOST_LABELLED ? "stroke-width=\"1.6\""
                                                           : "stroke-width=\"0.7\"");
    draw_edges(&svg, view, 1, false,
               "stroke=\"" BJX_GREY "\" stroke-opacity=\"0.4\" stroke-dasharray=\"3 3\"");
    draw_edges(&svg, view, 0, true, "stroke=\"" BJX_BLUE "\" stroke-opacity=\"0.7\"");
    draw_edges(&svg, view, 0, false, "stroke=\"" BJX_ORANGE "\"");
    bjx_svg_end_group(&svg);
    draw_nodes(&svg, view, names);
    return bjx_svg_close(&svg);
}

char *bjx_plot_match(const bjx_match_problem *problem, const bjx_match_result *answer,
                     const bjx_names *names, const char *title) {
    size_t count = problem->a->node_count + problem->b->node_count + 1;
    picture *view = malloc(sizeof *view);
    int32_t *places = malloc(count * sizeof *places);
    char *document = NULL;
    if (view && places) {
        memset(places, -1, count * sizeof *places);
        *view = (picture){problem->a, problem->b, answer,
                          .place_of = {places, places + problem->a->node_count}};
        document = draw(view, names, title);
    }
    free(view);
    free(places);
    return document;
}
