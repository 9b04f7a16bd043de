#ifndef BJX_BASE_SORT_H
#define BJX_BASE_SORT_H

#include <stdint.h>

/* Sorts values, none of them NaN, into ascending order. Returns the median, or 0 of none. */
double bjx_sort_for_median(double *values, int32_t count);

#endif
