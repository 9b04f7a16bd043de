/* Reading graphs and pairs of their nodes, and drawing a matching. docs/match.md describes the
 * formats. */
#ifndef BIJEX_GRAPH_FILES_H
#define BIJEX_GRAPH_FILES_H

#include "bijex/formats.h"
#include "bijex/match.h"

typedef struct bjx_graph_file {
    bjx_graph graph;
    bjx_names *names; /* of the nodes; NULL for a matrix without them */
} bjx_graph_file;

/* Reads a list of edges or an adjacency matrix; a format in `options`, which may be NULL, says that
 * it is a matrix. A list's nodes are numbered in the order of their names, whatever the order of
 * its lines, and `is_directed` applies to it alone.
 *
 * After an error there is nothing to free, and the message gives the line. */
BJX_API bjx_error bjx_read_graph(const void *bytes, size_t size, const bjx_read_options *options,
                                 bool is_directed, bjx_graph_file *file, bjx_fault *fault);

/* Frees the arrays, and zeroes `file`. */
BJX_API void bjx_graph_file_free(bjx_graph_file *file);

typedef enum bjx_edge_likeness {
    BJX_UNLIKE_EDGES,
    BJX_MAYBE_EDGES, /* its lines could also be costs */
    BJX_SURELY_EDGES,
} bjx_edge_likeness;

/* Looks only at the first lines. */
BJX_API bjx_edge_likeness bjx_edge_likeness_of(const void *bytes, size_t size);

/* Finds a node by its name or, if the file has none, by its number from 0. `kind` is as in
 * bjx_names_look_up. */
BJX_API bjx_error bjx_find_node(const bjx_graph_file *file, const char *name, const char *kind,
                                int64_t *node, bjx_fault *fault);

/* Reads lines of a node of `a` and a node of `b`, into a mapping with room for the nodes of `a`;
 * the rest get -1. A node with two partners is an error. So is an unknown node, unless there is a
 * `skipped` to count such lines in. */
BJX_API bjx_error bjx_read_node_pairs(const void *bytes, size_t size, const bjx_graph_file *a,
                                      const bjx_graph_file *b, int64_t *mapping, size_t *skipped,
                                      bjx_fault *fault);

/* The graph `a` with its kept and lost edges, and those that only `b` has, as in bijex/plot.h. Of a
 * large graph it draws one neighbourhood. `names` are a's, or NULL. */
BJX_API char *bjx_plot_match(const bjx_match_problem *problem, const bjx_match_result *answer,
                             const bjx_names *names, const char *title);

#endif
