/* A model, recast for swaps. Up to a constant and a factor, a placement p costs
 *
 *     Σ linear[i][p[i]] + Σ over the terms, and over i < j, of flow[i][j] * distance[p[i]][p[j]].
 *
 * The first term's matrices are symmetric. A second, antisymmetric, term is needed only if neither
 * of the model's matrices is symmetric. Diagonals are zero, having gone into the linear costs. */
#ifndef BJX_QAP_SEARCH_LANDSCAPE_H
#define BJX_QAP_SEARCH_LANDSCAPE_H

#include "qap/model.h"

/* Facilities are taken in blocks of this many. Padding comes first, where the triangle of swaps
 * is thinnest, so a row by facility begins `lead` zeros before its element 0. */
#define BJX_BLOCK 16

/* From this size on, values that are not small integers are scaled and rounded to such, if that
 * keeps them apart. The search is then four times as fast, which matters more than near ties. */
#define BJX_LEAST_ROUNDED 64

typedef struct bjx_term {
    void *flow;     /* rows by facility, `pitch` apart */
    void *distance; /* n x n */
    /* If narrow: rows 2m and 2m + 1 of the flow, as pairs of int16. */
    uint32_t *flow_pairs;
} bjx_term;

typedef struct bjx_landscape {
    int32_t n, lead, pitch;

    /* Values are int32, and differences within a matrix fit int16. Otherwise they are doubles. */
    bool is_narrow;
    int term_count;
    bjx_term terms[2];
    void *linear; /* one row by facility for each location, or NULL */

    /* Twins, whose swap changes nothing, are made neighbours, and such swaps are left out. */
    int32_t *model_facility; /* the model's number for each facility */
    int32_t *first_twin;     /* by facility: j is swapped only with those before this */

    size_t *column; /* by facility: the swap of i < j is cell column[j] + i * BJX_BLOCK */
    size_t cell_count;
} bjx_landscape;

/* After a stop, the landscape is unfit for use. */
bjx_error bjx_landscape_of(const bjx_qap_model *model, const bjx_qap_run *run,
                           bjx_landscape *landscape);

static inline size_t bjx_value_size(const bjx_landscape *landscape) {
    return landscape->is_narrow ? sizeof(int32_t) : sizeof(double);
}

/* Zeroed rows by facility, pointing at element 0 of the first; or NULL. */
void *bjx_take_facility_rows(const bjx_landscape *landscape, size_t rows, size_t size,
                             bjx_workspace *workspace);

/* About the nanoseconds that one move takes. The same on every machine, so that runs repeat. */
double bjx_move_work(const bjx_landscape *landscape);

#endif
