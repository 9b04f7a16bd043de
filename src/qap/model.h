/* The form in which every method sees a problem: square, in doubles, to be minimised, and with the
 * fixed pairs folded into the linear costs.
 *
 *     bjx_qap_check(&problem, workspace, &instance, fault);
 *     bjx_qap_model_of(&instance, &run, &model);
 *     bjx_faq(&model, ...);                          gives a placement
 *     bjx_qap_expand(&model, placement, permutation);
 *
 * A placement gives each of the model's n facilities one of its n locations. */
#ifndef BJX_QAP_MODEL_H
#define BJX_QAP_MODEL_H

#include "base/stop.h"
#include "base/workspace.h"
#include "qap/problem.h"

/* What every step of a solve needs. After a stop, steps return BJX_OK with `stop->stopped` set. */
typedef struct bjx_qap_run {
    bjx_workspace *workspace;
    bjx_stop *stop;
    int threads;
    bjx_fault *fault;
} bjx_qap_run;

/* bjx_faq and bjx_sdp read only the first group, which a caller may also fill by hand. */
typedef struct bjx_qap_model {
    size_t n;
    const double *flow, *distance; /* n x n, row by row */
    const double *linear;          /* the same, or NULL */
    double constant;
    bool has_symmetric_flow, has_symmetric_distance;

    const bjx_qap_instance *instance;
    size_t real_count; /* the facilities after these stand for empty locations, and are all 0 */
    int32_t *facilities, *locations; /* their numbers in the instance */
} bjx_qap_model;

/* After a stop, the model is fit only for bjx_qap_expand and bjx_qap_contract. */
bjx_error bjx_qap_model_of(const bjx_qap_instance *instance, const bjx_qap_run *run,
                           bjx_qap_model *model);

/* The instance's permutation for a placement, and the reverse. `is_taken` is scratch for n. */
void bjx_qap_expand(const bjx_qap_model *model, const int32_t *placement, int64_t *permutation);
void bjx_qap_contract(const bjx_qap_model *model, const int64_t *permutation, bool *is_taken,
                      int32_t *placement);

/* Writes the transpose of an n x n matrix, times `scale`, plus `keep` times the matrix. */
void bjx_add_transpose(size_t n, const double *matrix, double keep, double scale, double *out);

double bjx_nonzero_share(size_t n, const double *matrix);

/* At a matrix P, the quadratic part's gradient is the sum over the terms of scale * left' P right.
 */
typedef struct bjx_gradient_term {
    const double *left, *right;
    double scale;
} bjx_gradient_term;

/* Returns how many: two only if neither matrix is symmetric. Test `workspace->failed` and the stop.
 */
int bjx_gradient_terms(const bjx_qap_model *model, const bjx_qap_run *run,
                       bjx_gradient_term terms[2]);

/* An answer with room for the pairs and duals of an n x n problem. Test `workspace->failed`. */
bjx_assignment bjx_take_assignment(bjx_workspace *workspace, size_t n);

/* Solves an n x n linear assignment. If `is_warm`, it starts from what `answer` holds. */
bjx_error bjx_qap_assign(const bjx_qap_run *run, size_t n, const double *cost, bool is_warm,
                         bjx_assignment *answer);

/* The placement nearest to the n x n matrix `weights`. Left alone after a stop. */
bjx_error bjx_qap_round(const bjx_qap_run *run, size_t n, const double *weights,
                        int32_t *placement);

#endif
