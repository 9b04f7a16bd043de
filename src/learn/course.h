/* The instances that a network learns from and is examined on. Each follows from its number. */
#ifndef BJX_LEARN_COURSE_H
#define BJX_LEARN_COURSE_H

#include "base/random.h"
#include "bijex/train.h"
#include "gnn/operators.h"

typedef struct bjx_course {
    const bjx_train_options *recipe;
    size_t exam_count;
    size_t taught_count; /* of the examples */

    /* For generated cities: the best tour of each exam and then of each instance, a row to each,
     * found when first wanted. A row of zeros has none yet. */
    uint16_t *tours;
} bjx_course;

/* One instance, drawn for a lesson or an exam. */
typedef struct bjx_exercise {
    const bjx_example *example; /* or NULL, for one to be generated */
    uint64_t seed;              /* of the instance */
    uint16_t *tour;             /* its row of the course's tours, if it needs one */
    bool is_exam;
    bjx_random random; /* for choices that differ each time the instance is used */
} bjx_exercise;

/* A lesson adds to the pass's gradient, and gives the loss; an exam gives the score. Neither result
 * means anything after a stop. */
bjx_error bjx_work_on_graphs(const bjx_course *course, bjx_exercise *exercise, const bjx_pass *pass,
                             double *result, bjx_fault *fault);
bjx_error bjx_work_on_cities(const bjx_course *course, bjx_exercise *exercise, const bjx_pass *pass,
                             double *result, bjx_fault *fault);

/* These also add the example to a checksum. */
bjx_error bjx_check_graphs_example(const bjx_example *example, const bjx_pass *pass,
                                   uint64_t *checksum, bjx_fault *fault);
bjx_error bjx_check_cities_example(const bjx_example *example, const bjx_pass *pass,
                                   uint64_t *checksum, bjx_fault *fault);

static inline double bjx_draw_from(bjx_range range, bjx_random *random) {
    return range.low + (range.high - range.low) * bjx_random_unit(random);
}

static inline size_t bjx_draw_node_count(const bjx_course *course, bjx_random *random) {
    bjx_range nodes = course->recipe->nodes;
    return (size_t)nodes.low +
           (size_t)bjx_random_below(random, (int32_t)(nodes.high - nodes.low) + 1);
}

#endif
