/* Pictures of plans: a lane for each sensor, with a tag for each of its tasks. */
#include "bijex/plot.h"

#include "bijex/formats.h"
#include "formats/text.h"
#include "plot/svg.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_LANES = 200, /* more would not be read, and would slow the viewer */
    MOST_TAGS = 48,   /* in a lane */
};

static const double LANE_WIDTH = 760, LABEL_WIDTH = 200, CHARACTER_WIDTH = 6.8;
static const double TAG_HEIGHT = 24, GAP = 6;

/* In the order drawn, so that a long lane keeps its changes. */
typedef enum tag_kind {
    ARRIVED,
    DEPARTED,
    KEPT
} tag_kind;

typedef struct tag {
    int64_t lane, row; /* the lane after the sensors' holds what is unserved */
    tag_kind kind;
    int64_t other;      /* the sensor that it came from or went to, or -1 */
    const char *reason; /* if it is unserved */
} tag;

typedef struct picture {
    const bjx_plan_options *options;
    int64_t sensor_count, unserved_lane;
    tag *tags;
    size_t tag_count;
    bjx_svg *svg; /* NULL while the picture is only measured */
    bjx_point pen;
} picture;

typedef struct label {
    char text[160];
} label;

static bjx_excerpt name_of(const bjx_names *names, int64_t index) {
    bjx_excerpt digits;
    (void)snprintf(digits.text, sizeof digits.text, "%" PRId64, index);
    if ((size_t)index >= bjx_names_count(names))
        return digits;
    const char *name = bjx_name_at(names, (size_t)index);
    return bjx_excerpt_of((bjx_span){name, name + strlen(name)});
}

static int compare_tags(const void *first, const void *second) {
    const tag *a = first;
    const tag *b = second;
    if (a->lane != b->lane)
        return a->lane < b->lane ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a->row > b->row) - (a->row < b->row);
}

/* `*first` moves up to the task's changes, as tasks ascend. */
static tag tag_of(const bjx_plan_result *plan, size_t *first, int64_t row, int64_t col) {
    while (*first < plan->change_count && plan->changes[*first].row < row)
        ++*first;
    for (size_t k = *first; k < plan->change_count && plan->changes[k].row == row; k++)
        if (plan->changes[k].to == col)
            return (tag){col, row, ARRIVED, plan->changes[k].from, NULL};
    return (tag){col, row, KEPT, -1, NULL};
}

static void list_tags(picture *page, const bjx_plan_result *plan) {
    for (size_t k = 0, change = 0; k < plan->pair_count; k++)
        page->tags[page->tag_count++] = tag_of(plan, &change, plan->rows[k], plan->cols[k]);
    for (size_t k = 0, change = 0; k < plan->unserved_count; k++) {
        tag *next = &page->tags[page->tag_count++];
        *next = tag_of(plan, &change, plan->unserved[k].row, -1);
        next->lane = page->unserved_lane;
        next->reason = bjx_reason_name(plan->unserved[k].reason);
    }
    for (size_t k = 0; k < plan->change_count; k++) {
        bjx_change change = plan->changes[k];
        if (change.from >= 0)
            page->tags[page->tag_count++] =
                (tag){change.from, change.row, DEPARTED, change.to, NULL};
    }
    qsort(page->tags, page->tag_count, sizeof *page->tags, compare_tags);
}

static label words_of(const picture *page, tag item) {
    bjx_excerpt task = name_of(page->options->task_names, item.row);
    label words;
    if (item.reason)
        (void)snprintf(words.text, sizeof words.text, "%s (%s)", task.text, item.reason);
    else if (item.other >= 0)
        (void)snprintf(words.text, sizeof words.text, "%s %s %s", task.text,
                       item.kind == ARRIVED ? "\xe2\x86\x90" : "\xe2\x86\x92",
                       name_of(page->options->sensor_names, item.other).text);
    else
        (void)snprintf(words.text, sizeof words.text, "%s", task.text);
    return words;
}

static void draw_tag(picture *page, const char *text, tag_kind kind) {
    static const char *const boxes[] = {[ARRIVED] = "rx=\"5\" fill=\"" BJX_ORANGE "\"",
                                        [DEPARTED] = "rx=\"5\" fill=\"none\" stroke=\"" BJX_GREY
                                                     "\" stroke-dasharray=\"4 3\"",
                                        [KEPT] = "rx=\"5\" fill=\"#dbeafe\""};
    static const char *const letters[] = {
        [ARRIVED] = "fill=\"white\"", [DEPARTED] = "fill=\"" BJX_GREY "\"", [KEPT] = ""};
    double start = BJX_SVG_MARGIN + LABEL_WIDTH;
    double width = 2 * GAP + CHARACTER_WIDTH * (double)strlen(text);
    if (page->pen.x > start && page->pen.x + width > start + LANE_WIDTH)
        page->pen = (bjx_point){start, page->pen.y + TAG_HEIGHT + GAP};
    if (page->svg) {
        bjx_svg_rectangle(page->svg, page->pen, (bjx_point){width, TAG_HEIGHT}, boxes[kind]);
        bjx_svg_text(page->svg, (bjx_point){page->pen.x + GAP, page->pen.y + 16}, letters[kind],
                     text);
    }
    page->pen.x += width + GAP;
}

static void draw_lane_label(const picture *page, int64_t lane, size_t load) {
    const bjx_plan_options *options = page->options;
    label state = {"gone"};
    if (lane == page->unserved_lane)
        state = (label){""};
    else if (lane < page->sensor_count && options->available && !options->available[lane])
        state = (label){"unavailable"};
    else if (lane < page->sensor_count)
        (void)snprintf(state.text, sizeof state.text, "%zu of %" PRId64, load,
                       options->capacity ? options->capacity[lane] : 1);
    bjx_point at = {BJX_SVG_MARGIN, page->pen.y};
    bjx_svg_line(page->svg, (bjx_point){at.x, at.y - GAP},
                 (bjx_point){at.x + LABEL_WIDTH + LANE_WIDTH, at.y - GAP}, "stroke=\"#e5e7eb\"");
    bjx_svg_text(page->svg, (bjx_point){at.x, at.y + 10}, "font-weight=\"bold\"",
                 lane == page->unserved_lane ? "unserved"
                                             : name_of(options->sensor_names, lane).text);
    bjx_svg_text(page->svg, (bjx_point){at.x, at.y + 24}, "fill=\"" BJX_GREY "\"", state.text);
}

static void draw_lane(picture *page, int64_t lane, const tag *tags, size_t count) {
    size_t load = 0;
    for (size_t k = 0; k < count; k++)
        load += tags[k].kind != DEPARTED;
    if (page->svg)
        draw_lane_label(page, lane, load);
    page->pen.x = BJX_SVG_MARGIN + LABEL_WIDTH;
    for (size_t k = 0; k < count && k < MOST_TAGS; k++)
        draw_tag(page, words_of(page, tags[k]).text, tags[k].kind);
    if (count > MOST_TAGS) {
        label rest;
        (void)snprintf(rest.text, sizeof rest.text, "and %zu more", count - MOST_TAGS);
        draw_tag(page, rest.text, KEPT);
    }
    page->pen.y += TAG_HEIGHT + 2 * GAP;
}

/* Among too many sensors, only those with changes are drawn. Returns whether all were. */
static bool draw_lanes(picture *page, bool has_changes) {
    page->pen.y = BJX_SVG_HEADING + GAP;
    bool is_complete = page->unserved_lane <= MOST_LANES;
    const tag *next = page->tags;
    for (int64_t lane = 0, drawn = 0; lane <= page->unserved_lane; lane++) {
        const tag *first = next;
        while (next < page->tags + page->tag_count && next->lane == lane)
            next++;
        bool is_notable = next > first && (first->kind != KEPT || !has_changes);
        bool is_wanted = is_complete ? lane < page->sensor_count || next > first : is_notable;
        if (lane == page->unserved_lane ? next > first : is_wanted && drawn++ < MOST_LANES)
            draw_lane(page, lane, first, (size_t)(next - first));
    }
    return is_complete;
}

char *bjx_plot_plan(size_t sensor_count, const bjx_plan_options *options,
                    const bjx_plan_result *plan, const char *title) {
    static const bjx_plan_options DEFAULTS = {0};
    picture page = {.options = options ? options : &DEFAULTS,
                    .sensor_count = (int64_t)sensor_count,
                    .unserved_lane = (int64_t)sensor_count};
    for (size_t k = 0; k < plan->change_count; k++)
        if (plan->changes[k].from >= page.unserved_lane)
            page.unserved_lane = plan->changes[k].from + 1;
    page.tags =
        malloc((plan->pair_count + plan->unserved_count + plan->change_count + 1) * sizeof(tag));
    if (!page.tags)
        return NULL;
    list_tags(&page, plan);
    bool has_changes = plan->change_count > 0;
    bool is_complete = draw_lanes(&page, has_changes);

    char caption[256];
    (void)snprintf(caption, sizeof caption, "%s: %zu pair%s, total %s.%s%s",
                   bjx_status_name(plan->status), plan->pair_count,
                   plan->pair_count == 1 ? "" : "s", bjx_numeral_of(plan->total, 8).text,
                   has_changes ? " Orange tasks have moved; dashed ones have left." : "",
                   is_complete ? "" : " Only some sensors are shown.");
    bjx_svg svg;
    bjx_point corner = {BJX_SVG_MARGIN + LABEL_WIDTH + LANE_WIDTH, page.pen.y};
    page.svg = bjx_svg_open(&svg, corner, title, caption) ? &svg : NULL;
    draw_lanes(&page, has_changes);
    free(page.tags);
    return page.svg ? bjx_svg_close(&svg) : NULL;
}
