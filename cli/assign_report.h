/* What `bijex assign` found, and its forms as a table, JSON, CSV and SVG. */
#ifndef BJX_CLI_ASSIGN_REPORT_H
#define BJX_CLI_ASSIGN_REPORT_H

#include "output.h"
#include "problems.h"

/* What a plot shows. The network's figures follow the last, in their own order. */
enum {
    BJX_DRAW_COSTS,
    BJX_DRAW_GRAPH,
    BJX_DRAW_NETWORK
};

typedef struct bjx_assign_report {
    const bjx_problems *problems;
    const bjx_assign_options *options;
    const bjx_metric *metric; /* set if the two matrices are sets of points */
    bool is_batch;            /* answer k is that of problem k */
    bool is_ranking;          /* answer k is the one problem's (k + 1)th best */
    bool is_cut_short;        /* the ranking was stopped */
    int figure;
    char *picture; /* drawn before any file is begun, since drawing can fail */
    bjx_assignment *answers;
    size_t count;
} bjx_assign_report;

char *bjx_draw_assign_report(const bjx_assign_report *report);

/* These take a bjx_assign_report. */
extern const bjx_writers bjx_assign_writers;

#endif
