/* Annealing over swaps, most of which move a row beside the column of one of its neighbours. */
#ifndef BJX_MATCH_ANNEAL_H
#define BJX_MATCH_ANNEAL_H

#include "base/random.h"
#include "match/model.h"

/* Belongs to one thread. */
typedef struct bjx_chain {
    const bjx_match_model *model;
    const uint64_t *linked; /* a bit for each pair of columns, or NULL; chains may share it */
    int32_t *marks;         /* in its place, by column: the last link that led there */
    bjx_random random;
    int32_t *placement, *holders; /* each column's row, or -1 */
    float *earned;                /* by row: the agreement of its links, and its affinity */
    double score;
    int32_t *best; /* since the chain was placed */
    double best_score;
} bjx_chain;

/* A loss of 1 is accepted with probability exp(-coldness). */
typedef struct bjx_schedule {
    double first_coldness, last_coldness;
    double work; /* in nanoseconds, roughly */
} bjx_schedule;

/* `sibling` is NULL or a chain on the same graphs. Test `workspace->failed`. */
bjx_chain bjx_take_chain(const bjx_match_model *model, const bjx_chain *sibling, uint64_t seed,
                         bjx_workspace *workspace);

void bjx_place_chain(bjx_chain *chain, const int32_t *placement);

void bjx_anneal(bjx_chain *chain, bjx_schedule schedule, bjx_stop *stop);

/* Swaps the row with whatever is at the column, and returns the gain. Leaves `score` behind. */
float bjx_move_row(bjx_chain *chain, int32_t row, int32_t col);

/* Takes over the parts of another placement that improve the chain's, and places the chain there.
 */
bjx_error bjx_transplant(bjx_chain *chain, const int32_t *donor, const bjx_qap_run *run);

#endif
