/* Checking an answer, from any solver, with code that shares nothing with bijex's solvers. */
#ifndef BIJEX_VERIFY_H
#define BIJEX_VERIFY_H

#include "bijex/assign.h"

/* An answer to be checked. The arrays are borrowed. */
typedef struct bjx_assignment_claim {
    size_t pair_count;
    const int64_t *rows, *cols; /* pair k is (rows[k], cols[k]), 0-based and in any order */

    /* Optional. With `is_integer` it is read from `high` and `low`, and otherwise from `value`. */
    const bjx_total *total;

    /* Optional: one dual per row and one per column, as in bjx_assignment. They are only hints:
     * good ones make the check quick, and wrong ones cost time. */
    const double *u, *v;
} bjx_assignment_claim;

typedef enum bjx_finding {
    BJX_FOUND_OPTIMAL,      /* the answer is right */
    BJX_FOUND_BEST_PARTIAL, /* the problem is infeasible, and this is a best largest matching */
    BJX_FOUND_BAD_PAIR,     /* out of range, forbidden, or using a row or column twice */
    BJX_FOUND_WRONG_TOTAL,  /* the claimed total is not that of the pairs */
    BJX_FOUND_INCOMPLETE,   /* more pairs can be made */
    BJX_FOUND_SUBOPTIMAL,   /* a better answer exists */
    BJX_FOUND_NOTHING_YET,  /* cut short by bjx_control */
    BJX_FOUND_FEASIBLE,     /* right, for a hard problem whose optimum is not checked */
} bjx_finding;

typedef struct bjx_verdict {
    bjx_finding finding;
    bool accepted;   /* the finding is optimal, best partial or feasible */
    bjx_total total; /* of the pairs' own costs; zero after a bad pair */
    bjx_fault fault; /* always filled: the finding in words, or the error, and its place if any */
} bjx_verdict;

/* "optimal", "best_partial", "bad_pair", "wrong_total", "incomplete", "suboptimal", "stopped" or
 * "feasible". */
BJX_API const char *bjx_finding_name(bjx_finding finding);

/* Checks that `claim` answers the problem that `cost` and `options` pose to bjx_assign: that its
 * pairs are allowed, that its total is theirs, and that no exchange of pairs improves on it.
 * A wrong answer is a finding. Only a bad problem, or a lack of memory, is an error.
 *
 * Integer costs are checked exactly. With float costs, an exchange counts if it gains more than
 * 1e-12 of the chosen costs' summed magnitudes. A chosen cost far above the rest, such as 1e18
 * for "cannot", is left out of that sum, so that it hides no error among the others.
 *
 * `options` may be NULL, and its warm start is ignored. Good hints make this about one pass over
 * the costs; the worst case is min(n, m) passes. Memory is O(n + m). */
BJX_API bjx_error bjx_verify_assignment(const bjx_matrix *cost, const bjx_assign_options *options,
                                        const bjx_assignment_claim *claim, bjx_workspace *workspace,
                                        bjx_verdict *verdict);

#endif
