/* Checking a caller's problem, and the totals of its answers. */
#ifndef BJX_QAP_PROBLEM_H
#define BJX_QAP_PROBLEM_H

#include "bijex/qap.h"

/* The extremes of a matrix's entries, widened to include 0, and the sums of those of each sign. */
typedef struct bjx_extent {
    double least, most, negative_sum, positive_sum;
    bool is_whole;
} bjx_extent;

/* A valid problem with dense matrices. */
typedef struct bjx_qap_instance {
    size_t facility_count, location_count;
    bjx_matrix flow, distance, linear; /* `linear.values` is NULL if there is none */
    bjx_extent flow_extent, distance_extent, linear_extent;
    int32_t *fixed_location; /* of each facility, or -1 */
    int32_t *fixed_facility; /* of each location, or -1 */
    bool maximize;
    bool is_integer;  /* by type, so that totals are exact */
    bool is_whole;    /* by value */
    double magnitude; /* no total's terms have a greater sum of magnitudes */
} bjx_qap_instance;

/* `instance` borrows from `problem` and from `workspace`. */
bjx_error bjx_qap_check(const bjx_qap_problem *problem, bjx_workspace *workspace,
                        bjx_qap_instance *instance, bjx_fault *fault);

/* An error unless each facility has a location of its own and the fixed pairs are kept. */
bjx_error bjx_qap_check_permutation(const bjx_qap_instance *instance, const int64_t *permutation,
                                    bjx_workspace *workspace, bjx_fault *fault);

bjx_total bjx_qap_total(const bjx_qap_instance *instance, const int64_t *permutation);

#endif
