/* Text with two nodes on each line: a list of edges, or of pairs. */
#ifndef BJX_FORMATS_GRAPH_LINES_H
#define BJX_FORMATS_GRAPH_LINES_H

#include "formats/text.h"

typedef struct bjx_pair_lines {
    bjx_text text;      /* before the first pair, and then on each in turn */
    int64_t columns[3]; /* the 0-based cells of the two nodes, and of the weight or -1 */
    int64_t width;      /* the most cells that a line may have */
    bool has_headings;
    char *name; /* scratch, as long as the text */
} bjx_pair_lines;

/* The cells of one line that matter. Those that it lacks are empty. */
typedef struct bjx_pair_line {
    bjx_span cells[3];
    int64_t width; /* up to the last cell that is filled */
} bjx_pair_line;

/* Finds the separator and the columns, and passes any titles and headings. Leaves `name` NULL. */
bjx_pair_lines bjx_open_pair_lines(bjx_span bytes);

/* Passes comments. False at the end of the text. */
bool bjx_next_pair_line(bjx_pair_lines *lines, bjx_pair_line *line);

/* Copies the name of a line's first or second node into `lines->name`. */
bjx_error bjx_copy_node_name(const bjx_pair_lines *lines, const bjx_pair_line *line, int side,
                             bjx_fault *fault);

static inline bool bjx_is_empty(bjx_span cell) {
    return cell.begin == cell.end;
}

static inline bjx_span bjx_span_of_bytes(const void *bytes, size_t size) {
    const char *begin = size ? bytes : "";
    return (bjx_span){begin, begin + size};
}

#endif
