#include "formats/headings.h"

#include "formats/dialect.h"

#include <inttypes.h>

enum {
    SAMPLED_LINES = 40,   /* enough to get past any titles */
    LONGEST_HEADING = 31, /* of those that mean something here */
};

bool bjx_is_heading(bjx_span cell, const char *headings) {
    char word[LONGEST_HEADING];
    size_t length = 0;
    for (const char *at = cell.begin; at < cell.end && *at != '(' && *at != '['; at++) {
        char letter = (char)(*at | 0x20);
        if (!bjx_is_digit(*at) && (letter < 'a' || letter > 'z'))
            continue;
        if (length == sizeof word)
            return false;
        word[length++] = letter;
    }
    for (size_t size = 0; *headings; headings += size + (headings[size] == '|')) {
        size = strcspn(headings, "|");
        if (size == length && memcmp(headings, word, length) == 0)
            return true;
    }
    return false;
}

int64_t bjx_find_heading(bjx_text line, const char *headings) {
    bjx_restart_line(&line);
    while (bjx_next_cell(&line))
        if (bjx_is_heading(line.cell, headings))
            return line.place.cell - 1;
    return -1;
}

/* What the filled cells of a line are. The counts of numbers and words leave out the first. */
typedef struct outline {
    bjx_text before, line;
    int64_t first, last, filled;
    int64_t numbers, words;
    bjx_span opening;
    bool opens_with_word, second_is_word;
} outline;

static outline outline_of(bjx_text before, bjx_text line) {
    outline found = {.before = before, .line = line, .opening = line.line};
    while (bjx_next_cell(&line)) {
        bjx_kind kind = bjx_kind_under_either_mark(line.cell);
        if (kind == BJX_BLANK)
            continue;
        found.last = line.place.cell - 1;
        if (found.filled++ == 0) {
            found.first = found.last;
            found.opening = line.cell;
            found.opens_with_word = kind == BJX_TEXT;
            continue;
        }
        found.second_is_word |= kind == BJX_TEXT && found.last == found.first + 1;
        found.numbers += kind <= BJX_WIDE_INTEGER;
        found.words += kind == BJX_TEXT;
    }
    return found;
}

typedef struct sample {
    outline lines[SAMPLED_LINES];
    int count;
} sample;

static bool is_all_words(const outline *line) {
    return line->words > 0 && line->numbers == 0;
}

static bool could_be_costs(const outline *line) {
    return line->filled > 1 && line->words <= (line->numbers > 0);
}

/* The first row of costs, or `count`. A line such as "Version,3" is followed by wider headings. */
static int find_first_row(const sample *start) {
    int first = start->count;
    int64_t widest_heading = 0;
    for (int k = start->count - 1; k >= 0; k--) {
        const outline *line = &start->lines[k];
        if (is_all_words(line) && first == k + 1 && first < start->count &&
            line->last > widest_heading)
            widest_heading = line->last;
        else if (could_be_costs(line) && line->last >= widest_heading)
            first = k;
    }
    return first;
}

/* Whether a line starts a cell later than the next, as headings do above an empty corner. */
static bool has_empty_corner(const sample *start, int k) {
    const outline *line = &start->lines[k];
    return k + 1 < start->count && line->first == line[1].first + 1 && line->last >= line[1].last &&
           line->filled == line->last - line->first + 1;
}

/* Elsewhere than first, only the plainest heading marks the names of rows. */
static int64_t find_task_column(const outline *line) {
    return bjx_find_heading(line->line, "task|tasks|taskname");
}

static bool declares_itself(const outline *line) {
    return line->filled > 1 &&
           (bjx_is_heading(line->opening, BJX_TASK_HEADINGS) || find_task_column(line) >= 0 ||
            (bjx_find_heading(line->line, BJX_TASK_HEADINGS) >= 0 &&
             bjx_find_heading(line->line, BJX_SENSOR_HEADINGS) >= 0));
}

/* The line of headings, or -1. A row with a slip of the pen must not displace it. */
static int find_headings(const sample *start, int first_row) {
    int64_t width = first_row < start->count ? start->lines[first_row].last : 0;
    int found = -1;
    int too_narrow = -1;
    for (int k = 0; k < first_row; k++) {
        const outline *line = &start->lines[k];
        if (line->filled < 2 && !has_empty_corner(start, k))
            continue;
        if (line->last >= width && declares_itself(line))
            return k;
        if (line->last < width)
            too_narrow = k;
        else if (found < 0 || (line->numbers == 0 && line->last == width))
            found = k;
    }
    if (found >= 0 || first_row == start->count)
        return found;
    bool has_numbers_for_names =
        declares_itself(&start->lines[first_row]) || has_empty_corner(start, first_row);
    return has_numbers_for_names ? first_row : too_narrow;
}

/* Whether most lines from `from` on have a word as their first cell, and as their second. */
static void find_word_columns(const sample *start, int from, bool *first, bool *second) {
    int firsts = 0;
    int seconds = 0;
    for (int k = from; k < start->count; k++) {
        firsts += start->lines[k].opens_with_word;
        seconds += start->lines[k].second_is_word;
    }
    *first = 2 * firsts > start->count - from;
    *second = 2 * seconds > start->count - from;
}

/* Lists may have their columns in any order, and others beside them, if the headings say so. */
static bool find_list_columns(const outline *headings, bjx_layout *layout) {
    int64_t task = bjx_find_heading(headings->line, BJX_TASK_HEADINGS);
    int64_t sensor = bjx_find_heading(headings->line, BJX_SENSOR_HEADINGS);
    int64_t cost = bjx_find_heading(headings->line, BJX_COST_HEADINGS);
    if (cost < 0 && headings->last == headings->first + 2)
        cost = 3 * (headings->first + 1) - task - sensor;
    if (task < 0 || sensor < 0 || cost < 0)
        return false;
    layout->row_name = task;
    layout->col_name = sensor;
    layout->cost = cost;
    return true;
}

bool bjx_find_layout(bjx_text text, bool is_table, bjx_layout *layout) {
    sample start = {.count = 0};
    for (bjx_text before = text; start.count < SAMPLED_LINES && bjx_next_line(&text); before = text)
        start.lines[start.count++] = outline_of(before, text);
    int first_row = find_first_row(&start);
    int heading = find_headings(&start, first_row);
    if (heading < 0 && first_row == start.count)
        return false;
    if (heading < 0 && is_table && !start.lines[first_row].second_is_word)
        heading = first_row;
    const outline *top = &start.lines[heading < 0 ? first_row : heading];
    bool has_corner = heading >= 0 && has_empty_corner(&start, heading);
    bool names_rows = false;
    bool names_cols = false;
    find_word_columns(&start, heading < 0 ? first_row : heading + 1, &names_rows, &names_cols);

    int64_t margin = top->first - has_corner;
    *layout = (bjx_layout){.body = heading < 0 ? top->before : top->line,
                           .width = top->last + 1,
                           .row_name = margin,
                           .col_name = margin + 1,
                           .cost = margin + 2};
    if (heading >= 0 && find_task_column(top) > margin)
        layout->row_name = find_task_column(top);
    layout->is_list = (heading >= 0 && find_list_columns(top, layout)) ||
                      (names_cols && layout->width == margin + 3 && layout->row_name == margin);
    if (heading >= 0)
        layout->heading = top->line;
    layout->is_certain = names_rows || (layout->is_list && names_cols) || declares_itself(top) ||
                         (has_corner && top->opens_with_word);
    return heading >= 0 || layout->is_list;
}

bjx_error bjx_finish_named_row(bjx_text *line, int64_t width, int64_t heading_line,
                               bjx_fault *fault) {
    bool has_extra = false;
    while (bjx_next_cell(line))
        has_extra |= line->cell.begin != line->cell.end;
    if (!has_extra && line->place.cell >= width)
        return BJX_OK;
    return bjx_invalid_text(fault, bjx_line_of(line),
                            "this row has %" PRId64 " cell%s, but line %" PRId64 " has %" PRId64,
                            line->place.cell, line->place.cell == 1 ? "" : "s", heading_line,
                            width);
}

bjx_error bjx_copy_cell(const bjx_text *text, char **out, bjx_fault *fault) {
    bjx_span cell = text->cell;
    /* An apostrophe keeps such text from running as a formula. */
    if (cell.end - cell.begin > 1 && *cell.begin == '\'' && strchr("=+-@", cell.begin[1]))
        cell.begin++;
    for (const char *at = cell.begin; at < cell.end;) {
        int length = bjx_printable_length(at, cell.end);
        if (length == 0 && (*at == '\0' || (unsigned char)*at >= 0x80))
            return bjx_invalid_text(fault, text->place,
                                    "\"%s\" is not UTF-8; set the encoding option to the file's, "
                                    "such as cp1252",
                                    bjx_excerpt_of(cell).text);
        bool is_pair = at + 1 < cell.end && (!memcmp(at, "\"\"", 2) || !memcmp(at, "\r\n", 2));
        at += is_pair;
        if (*at == '\n' || *at == '\r' || *at == '\t') {
            *(*out)++ = ' ';
            at++;
            continue;
        }
        do
            *(*out)++ = *at++;
        while (--length > 0);
    }
    *(*out)++ = '\0';
    return BJX_OK;
}
