/* Fails each allocation of a job in turn. LeakSanitizer sees what a failure leaves behind. */
#ifndef TESTS_FAILING_H
#define TESTS_FAILING_H

#include "support/harness.h"

/* Lets so many allocations succeed, and fails the next. */
void fail_after(long spared);

/* Whether it came to that. No allocation fails from here on. */
bool stop_failing(void);

/* A job frees what it makes, and returns the first error. */
typedef bjx_error (*job)(const void *argument);

/* The job must report each failure, and succeed when there is none. */
void survive(job run, const void *argument);

/* Frees a document, such as a plot. */
bjx_error discard(char *document);

/* The groups of tests, which each return how many failed. */
int test_linear(void);
int test_files(void);
int test_searches(void);
int test_learning(void);

#endif
