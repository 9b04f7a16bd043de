/* Making and checking the answers of the assignment solvers. */
#ifndef TESTS_ANSWER_H
#define TESTS_ANSWER_H

#include "bijex/verify.h"
#include "support/problem.h"

/* Every array is an allocation of its own, so that a sanitizer sees an overrun of any. */
bjx_assignment make_answer(size_t rows, size_t cols);
void free_answer(bjx_assignment *answer);

bjx_assignment_claim claim_of(const bjx_assignment *answer);

/* Calls bjx_assign, which must succeed. */
bjx_assignment solve(const problem *p, bjx_workspace *workspace);

/* Checks that the pairs are allowed and ascend, and that the unmatched are the rest. */
void check_matching(const problem *p, const bjx_assignment *answer);

/* Also checks the status, total, duals and competing rows, and that the verifier and, for a tiny
 * problem, enumeration find nothing better. */
void check_answer(const problem *p, const bjx_assignment *answer);

bool have_same_pairs(const bjx_assignment *left, const bjx_assignment *right);

#endif
