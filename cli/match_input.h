/* The files of a graph matching: its graphs, what is known of their nodes, and its answers. */
#ifndef BJX_CLI_MATCH_INPUT_H
#define BJX_CLI_MATCH_INPUT_H

#include "bijex/graph_files.h"
#include "problems.h"

typedef struct bjx_match_extras {
    bool directed;
    const char *known, *similarity; /* paths, or NULL */
} bjx_match_extras;

/* clang-format off */
#define BJX_DIRECTED_OPTION(flag)                                                                  \
    {"directed", NULL, bjx_parse_flag, (flag), "a listed edge runs from its first node to its second"}
#define BJX_MATCH_OPTIONS(extras)                                                                  \
    BJX_DIRECTED_OPTION(&(extras)->directed),                                                      \
    {"known", "FILE", bjx_parse_text, &(extras)->known, "pairs of nodes to keep, one to a line"}
/* clang-format on */

typedef struct bjx_match_input {
    bjx_match_problem problem;
    bjx_graph_file a, b;
    char *name; /* for messages and titles */

    bjx_problems similarity_file;
    bjx_graph named_similarity; /* its entries, by the nodes' numbers */
    bjx_matrix similarity;
} bjx_match_input;

/* These fail on bad input. */
bjx_graph_file bjx_open_graph(const char *path, const bjx_read_options *reading, bool is_directed);
void bjx_read_match(bjx_paths paths, const bjx_match_extras *extras,
                    const bjx_read_options *reading, bjx_match_input *input);
void bjx_free_match(bjx_match_input *input);

/* From the JSON or CSV that match writes, or any list of pairs; for free(). `skipped` is as in
 * bjx_read_node_pairs. */
int64_t *bjx_read_mapping(const char *path, const bjx_match_input *input, size_t *skipped);

/* Whether it is JSON with a mapping, or CSV with the headings that match writes. */
bool bjx_is_mapping(const bjx_input *answer);

bjx_verdict bjx_judge_mapping(bjx_paths paths, const bjx_match_extras *extras,
                              const bjx_read_options *reading, const bjx_input *answer);

#endif
