#include "base/sort.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *a, const void *b) {
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

double bjx_sort_for_median(double *values, int32_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return count > 0 ? values[count / 2] : 0;
}

/* Moves the values below `pivot` to the front, with no branch on them. Returns how many. */
static int32_t partition(double *values, int32_t count, double pivot) {
    int32_t below = 0;
    for (int32_t k = 0; k < count; k++) {
        double value = values[k];
        values[k] = values[below];
        values[below] = value;
        below += value < pivot;
    }
    return below;
}

void bjx_select(double *values, int32_t count, int32_t rank) {
    bjx_random random = {0};
    while (count > 1) {
        double pivot = values[bjx_random_below(&random, count)];
        int32_t below = partition(values, count, pivot);
        if (rank < below) {
            count = below;
            continue;
        }
        if (below == 0) {
            below = partition(values, count, nextafter(pivot, INFINITY));
            if (rank < below || below == 0)
                return;
        }
        values += below;
        count -= below;
        rank -= below;
    }
}
