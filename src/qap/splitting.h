/* The relaxation as a conic program: minimise cost·x such that Kx + offset lies in a cone.
 *
 * With B = B₊ - B₋ and B± = R±R±', x is X, Y₊ and Y₋, each n x n. The constraints are, in order:
 *     [Y± XR±; . I] semidefinite, that is, Y± ⪰ X B± X';
 *     X, (Y₊ - Y₋)[i][j] - (X low)[i] and (X high)[i] - (Y₊ - Y₋)[i][j] not negative, for i ≠ j;
 *     X's sums less 1, diag Y± - X diag B± and Y± e - X B± e zero. */
#ifndef BJX_QAP_SPLITTING_H
#define BJX_QAP_SPLITTING_H

#include "qap/model.h"

/* The vectors that X multiplies. */
enum {
    BJX_ROW_LOW,
    BJX_ROW_HIGH,
    BJX_DIAGONAL,                   /* two, for B₊ and B₋ */
    BJX_ROW_SUM = BJX_DIAGONAL + 2, /* likewise */
    BJX_PROFILES = BJX_ROW_SUM + 2
};

typedef struct bjx_split_part {
    size_t rank;
    double *root; /* R', rank x n */
    size_t begin; /* of its block, of side n + rank, among the constraints */
    double norm;  /* of B±, by Frobenius */
} bjx_split_part;

typedef struct bjx_splitting {
    size_t n;
    size_t variable_count, constraint_count;
    size_t signs_begin, zeros_begin; /* where those constraints begin */
    bjx_split_part parts[2];
    double *cost, *offset;
    double unit;  /* the model's cost for a cost of 1 here */
    double slack; /* the most that the matrices' antisymmetric parts can change the model's cost */

    /* BJX_PROFILES x n. X's rows sum to 1, so each profile's mean is moved to the offset. */
    double *profiles;
    double *products; /* scratch, as large */
} bjx_splitting;

/* With `splits_flow`, X is the transpose of the model's. */
bjx_error bjx_split(const bjx_qap_model *model, bool splits_flow, const bjx_qap_run *run,
                    bjx_splitting *program);

/* z = Kx, and x = K'z. Y± and the semidefinite blocks are symmetric. */
void bjx_splitting_apply(const bjx_splitting *program, const double *x, double *z);
void bjx_splitting_adjoint(const bjx_splitting *program, const double *z, double *x);

#endif
