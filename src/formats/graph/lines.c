#include "formats/graph/lines.h"

#include "bijex/graph_files.h"
#include "formats/dialect.h"
#include "formats/headings.h"

enum {
    SAMPLED_LINES = 24,
    MOST_TITLES = 4, /* headings included */
};

static const char *const HEADINGS[] = {
    "source|from|src|start|origin|pre|head|left|first|sourceid|sourcenode|fromnode|fromnodeid|"
    "nodea",
    "target|to|dst|dest|destination|end|post|tail|right|second|targetid|targetnode|tonode|tonodeid|"
    "nodeb",
    "weight|weights|w|value|strength|count|score|synapses",
};

/* These may as well be the names of the first two nodes. */
static const char *const NUMBERED_HEADINGS[] = {
    "node1|id1|vertex1|name1|gene1|protein1|user1|genea|proteina",
    "node2|id2|vertex2|name2|gene2|protein2|user2|geneb|proteinb",
};

/* Or the fence round a list that was pasted from Markdown. */
static bool is_comment(bjx_span rest) {
    while (rest.begin < rest.end && bjx_is_blank(*rest.begin))
        rest.begin++;
    size_t length = (size_t)(rest.end - rest.begin);
    return (length > 0 && (*rest.begin == '#' || *rest.begin == '%')) ||
           (length >= 3 && memcmp(rest.begin, "```", 3) == 0);
}

bool bjx_next_pair_line(bjx_pair_lines *lines, bjx_pair_line *line) {
    bjx_text *text = &lines->text;
    do {
        if (!bjx_next_line(text))
            return false;
    } while (is_comment(text->line));
    *line = (bjx_pair_line){0};
    while (text->next) {
        bjx_span rest = {text->next, text->line.end};
        bool is_spaced = text->dialect.separator == ' ' || text->dialect.separator == '\t';
        if ((is_spaced && is_comment(rest)) || !bjx_next_cell(text))
            break;
        /* NetworkX writes an edge's attributes as a dictionary, to the end of the line. */
        if (text->place.cell == 3 && !bjx_is_empty(text->cell) && *text->cell.begin == '{') {
            text->cell.end = text->line.end;
            text->next = NULL;
        }
        line->width = bjx_is_empty(text->cell) ? line->width : text->place.cell;
        for (int k = 0; k < 3; k++)
            if (lines->columns[k] == text->place.cell - 1)
                line->cells[k] = text->cell;
    }
    return true;
}

bjx_error bjx_copy_node_name(const bjx_pair_lines *lines, const bjx_pair_line *line, int side,
                             bjx_fault *fault) {
    bjx_text at = {.cell = line->cells[side],
                   .place = {lines->text.place.line, lines->columns[side] + 1}};
    char *out = lines->name;
    if (bjx_is_empty(at.cell))
        return bjx_invalid_text(fault, at.place, "a node is missing here");
    return bjx_copy_cell(&at, &out, fault);
}

static bool is_number(bjx_span cell) {
    return bjx_kind_under_either_mark(cell) <= BJX_WIDE_INTEGER;
}

typedef struct sample {
    bjx_text texts[SAMPLED_LINES];
    bjx_pair_line lines[SAMPLED_LINES];
    int count;
} sample;

static void take_sample(bjx_pair_lines lines, sample *start) {
    for (start->count = 0;
         start->count < SAMPLED_LINES && bjx_next_pair_line(&lines, &start->lines[start->count]);
         start->count++)
        start->texts[start->count] = lines.text;
}

/* Whether the line names the two columns of nodes, which it then gives. */
static bool find_columns(const sample *start, int k, int64_t *columns) {
    int64_t found[2];
    for (int side = 0; side < 2; side++)
        found[side] = bjx_find_heading(start->texts[k], HEADINGS[side]);
    if (found[0] >= 0 && found[1] >= 0) {
        memcpy(columns, found, sizeof found);
        return true;
    }
    const bjx_span *cells = start->lines[k].cells,
                   *next = start->lines[k + 1 < start->count ? k + 1 : k].cells;
    return bjx_is_heading(cells[0], NUMBERED_HEADINGS[0]) &&
           bjx_is_heading(cells[1], NUMBERED_HEADINGS[1]) &&
           (next[0].end - next[0].begin < 2 || memcmp(cells[0].begin, next[0].begin, 2) != 0);
}

/* How many of the first lines have a word where all that follow have a number or nothing. */
static int words_above_numbers(const sample *start, int cell) {
    int words = 0, numbers = 0;
    for (int k = 0; k < start->count; k++) {
        bjx_span text = start->lines[k].cells[cell];
        if (is_number(text))
            numbers++;
        else if (!bjx_is_empty(text) && numbers > 0)
            return 0;
        else if (!bjx_is_empty(text))
            words = k + 1;
    }
    return numbers > 0 && words <= MOST_TITLES ? words : 0;
}

/* The last line of titles and headings, or -1. */
static int find_headings(const sample *start, int64_t *columns) {
    for (int k = 0; k < start->count && k < MOST_TITLES; k++)
        if (find_columns(start, k, columns))
            return k;
    int words = words_above_numbers(start, 0);
    if (words > 0 && !is_number(start->lines[words - 1].cells[1]))
        return words - 1;
    words = words_above_numbers(start, 2);
    return words > 0 && !is_number(start->lines[words - 1].cells[0]) ? words - 1 : -1;
}

/* Under headings, weights are the column so named, or a lone third one that holds numbers. */
static void use_headings(const sample *start, int k, bjx_pair_lines *lines) {
    int64_t named = bjx_find_heading(start->texts[k], HEADINGS[2]);
    bool is_third = start->lines[k].width <= 3 && lines->columns[0] + lines->columns[1] == 1 &&
                    k + 1 < start->count &&
                    (start->lines[k].width < 3 || is_number(start->lines[k + 1].cells[2]));
    lines->text = start->texts[k];
    lines->has_headings = true;
    lines->columns[2] = named >= 0 ? named : is_third ? 2 : -1;
    lines->width = start->lines[k].width > 3 ? start->lines[k].width : 3;
}

bjx_pair_lines bjx_open_pair_lines(bjx_span bytes) {
    bjx_pair_lines lines = {bjx_open_with_names(bytes), {0, 1, 2}, .width = 3};
    bjx_pair_lines first = lines;
    bjx_pair_line line;
    if (!bjx_next_pair_line(&first, &line))
        return lines;
    /* Comments, and dictionaries of attributes, must not choose the separator. */
    bjx_span rest = {first.text.line.begin, bytes.end};
    const char *brace = memchr(rest.begin, '{', (size_t)(first.text.line.end - rest.begin));
    rest.end = brace && first.text.line.end[-1] == '}' ? brace : rest.end;
    lines.text.dialect.separator = bjx_open_with_names(rest).dialect.separator;
    sample start;
    take_sample(lines, &start);
    int heading = find_headings(&start, lines.columns);
    if (heading >= 0)
        use_headings(&start, heading, &lines);
    else if (start.count > 0 && start.lines[0].width > lines.width)
        lines.width = start.lines[0].width;
    return lines;
}

bjx_edge_likeness bjx_edge_likeness_of(const void *bytes, size_t size) {
    bjx_pair_lines lines = bjx_open_pair_lines(bjx_span_of_bytes(bytes, size));
    sample start;
    take_sample(lines, &start);
    bool has_pair = false, has_weight = false, has_numbered_end = false;
    for (const bjx_pair_line *line = start.lines; line < start.lines + start.count; line++) {
        if (line->width > (lines.has_headings ? lines.width : 3) || bjx_is_empty(line->cells[0]) ||
            (line->width > 2 && lines.columns[2] < 0 && lines.columns[0] + lines.columns[1] == 1 &&
             is_number(line->cells[1])))
            return BJX_UNLIKE_EDGES;
        has_pair |= !bjx_is_empty(line->cells[1]);
        has_weight |= !bjx_is_empty(line->cells[2]) && *line->cells[2].begin != '{';
        has_numbered_end |=
            bjx_kind_under_either_mark(line->cells[1]) != BJX_TEXT && !bjx_is_empty(line->cells[1]);
    }
    bool is_declared = lines.has_headings && bjx_find_heading(lines.text, "source") >= 0;
    return !has_pair                                           ? BJX_UNLIKE_EDGES
           : !has_weight && (is_declared || !has_numbered_end) ? BJX_SURELY_EDGES
                                                               : BJX_MAYBE_EDGES;
}
