/* Training the graph neural network of bijex/model.h.
 *
 * The same options give the same model, bit for bit: on any number of threads, on every
 * instruction set, and however often training is resumed from a checkpoint. */
#ifndef BIJEX_TRAIN_H
#define BIJEX_TRAIN_H

#include "bijex/model.h"
#include "bijex/tsp.h"

/* The most nodes or cities of an instance to train on. */
#define BJX_TRAINING_MAX_NODES 2048

/* For `rounds`, where 0 means the default. */
#define BJX_NO_ROUNDS (-1)

/* Each instance draws a value between the ends. Two zeros mean the default, unless `is_given`. */
typedef struct bjx_range {
    double low, high;
    bool is_given;
} bjx_range;

typedef enum bjx_training_graphs {
    BJX_USUAL_GRAPHS, /* both kinds; for the poster's preset, random ones */
    BJX_RANDOM_GRAPHS,
    BJX_REGULAR_GRAPHS,
    BJX_BOTH_GRAPHS,
} bjx_training_graphs;

#define BJX_TRAINING_GRAPHS_NAMES "default", "random", "regular", "both"

typedef enum bjx_objective {
    BJX_OBJECTIVE_LABELS, /* imitate the known answers */
    BJX_OBJECTIVE_LENGTH, /* shorten the tours that its own search finds */
} bjx_objective;

#define BJX_OBJECTIVE_NAMES "labels", "length"

/* A solved instance: two graphs and their true mapping, in which -1 means unknown; or cities and a
 * good tour. */
typedef struct bjx_example {
    const bjx_graph *a, *b;
    const bjx_tsp_problem *cities;
    const int64_t *answer;
} bjx_example;

typedef struct bjx_training_progress {
    int64_t step, steps;
    double seconds, seconds_left;
    double loss;  /* of recent steps */
    double score; /* the latest of the learning curve, or NaN */
} bjx_training_progress;

/* Everything is borrowed. A zero takes the default of the task and the preset. */
typedef struct bjx_train_options {
    bjx_model_shape shape;
    const bjx_model *start; /* optional: weights to begin from, whose shape then holds */

    int64_t steps;
    int batch;
    double learning_rate;
    double cooldown; /* the last share of the steps, over which the rate falls to zero */
    bjx_objective objective;
    uint64_t seed;

    /* Of generated instances. Cities are uniform in a square, and bjx_tsp solves each once. */
    bjx_range nodes;
    bjx_training_graphs graphs;
    bjx_range degree, noise;
    int64_t instances; /* how many sets of cities are used in turn */

    /* Optional, in place of generated instances. The last tenth, up to 64, are held out. */
    const bjx_example *examples;
    size_t example_count;

    /* Optional: a checkpoint of a run with the same options, to go on from. */
    const bjx_model *resume;

    /* Optional, and called on the calling thread: the first after each step, and the second at
     * least every ten seconds and when training is stopped. False from the second stops training.
     */
    void (*on_progress)(void *context, const bjx_training_progress *progress);
    bool (*on_checkpoint)(void *context, const bjx_model *checkpoint);
    void *context;

    bjx_control control;
} bjx_train_options;

/* Allocates `*model`, or after an error sets it to NULL. If training was stopped, the model is a
 * checkpoint, and can be used as it is. For an error in an example, `fault->row` is its index. */
BJX_API bjx_error bjx_train(const bjx_train_options *options, bjx_model **model, bjx_fault *fault);

#endif
