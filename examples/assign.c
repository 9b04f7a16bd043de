/* Pairs three workers with three jobs. The second worker cannot do the first job. */
#include <bijex/assign.h>

#include <math.h>
#include <stdio.h>

int main(void) {
    const double hours[3][3] = {{4, 1, 3}, {INFINITY, 0, 5}, {3, 2, 2}};
    bjx_matrix cost = {.values = hours, .dtype = BJX_FLOAT64, .rows = 3, .cols = 3};
    int64_t workers[3], jobs[3];
    bjx_assignment answer = {.rows = workers, .cols = jobs};

    if (bjx_assign(&cost, NULL, NULL, &answer) != BJX_OK || answer.status == BJX_INFEASIBLE) {
        (void)fprintf(stderr, "%s\n", answer.fault.message);
        return 1;
    }
    for (size_t k = 0; k < answer.pair_count; k++)
        printf("worker %d takes job %d\n", (int)workers[k], (int)jobs[k]);
    printf("%g hours in all\n", answer.total.value);
    return 0;
}
