/* The default search: tabu walks from placements bred in a population. */
#ifndef BJX_QAP_SEARCH_POPULATION_H
#define BJX_QAP_SEARCH_POPULATION_H

#include "qap/record.h"

typedef struct bjx_search_options {
    uint64_t seed;
    bool joins_record; /* the record's answer is good enough to be a founder */
    bool is_timed;     /* run until the stop's deadline, rather than for an amount of work */
} bjx_search_options;

/* Ends early once the record is good enough. Adds its moves to `*moves`. The model has n >= 2. */
bjx_error bjx_search(const bjx_qap_run *run, const bjx_search_options *options, bjx_record *record,
                     int64_t *moves);

#endif
