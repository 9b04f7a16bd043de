/* Trained graph neural networks, for the `gnn` method of bijex/match.h and bijex/tsp.h.
 * bijex/train.h makes them, and docs/gnn.md states their equations.
 *
 * A model never changes, so any number of threads may use it. It gives the same bits on every
 * instruction set. */
#ifndef BIJEX_MODEL_H
#define BIJEX_MODEL_H

#include "bijex/graph.h"

/* The most nodes for a model with powers of A, which are dense. */
#define BJX_DENSE_MODEL_MAX_NODES 2048

/* Larger graphs are matched by their embeddings alone, in memory linear in their edges. */
#define BJX_ROUNDS_MAX_NODES 2048

typedef struct bjx_model bjx_model;

typedef enum bjx_model_task {
    BJX_TASK_MATCH,
    BJX_TASK_TSP,
} bjx_model_task;

#define BJX_TASK_NAMES "match", "tsp"

typedef enum bjx_preset {
    BJX_PRESET_DEFAULT, /* residual layers; Sinkhorn's scaling, or a head that scores near pairs */
    BJX_PRESET_POSTER,  /* as in Nowak, Villar, Bandeira and Bruna (2017) */
} bjx_preset;

#define BJX_PRESET_NAMES "default", "poster"

/* Each is a symmetric matrix on the nodes. All but the powers stay sparse. */
typedef enum bjx_operator {
    BJX_OPERATOR_IDENTITY,
    BJX_OPERATOR_DEGREE,
    BJX_OPERATOR_MEAN,
    BJX_OPERATOR_ADJACENCY,
    BJX_OPERATOR_POWER2, /* min(A², 1) */
    BJX_OPERATOR_POWER4, /* the same, of that */
    BJX_OPERATOR_POWER8,

    /* For matching: each edge weighs the closed non-backtracking walks through it. */
    BJX_OPERATOR_TRIANGLES,
    BJX_OPERATOR_SQUARES,
    BJX_OPERATOR_PENTAGONS,

    /* For tours: each pair of near cities weighs more as it is... */
    BJX_OPERATOR_KERNEL, /* shorter */
    BJX_OPERATOR_RANK,   /* earlier among the neighbours of its two cities */
    BJX_OPERATOR_DETOUR, /* dearer to replace by two legs through a third city */
    BJX_OPERATOR_TREE,   /* cheaper to force into a minimum spanning tree */
    BJX_OPERATOR_BELIEF, /* likelier to be in the tour, by the round before */

    BJX_OPERATOR_COUNT
} bjx_operator;

#define BJX_OPERATOR_NAMES                                                                         \
    "identity", "degree", "mean", "adjacency", "power2", "power4", "power8", "triangles",          \
        "squares", "pentagons", "kernel", "rank", "detour", "tree", "belief"

typedef struct bjx_model_shape {
    bjx_model_task task;
    bjx_preset preset;
    uint32_t operators; /* bit k for bjx_operator k */
    int layers, width;
    int rounds; /* how often the scores are revised in the light of the last ones */
} bjx_model_shape;

/* One point of a learning curve. */
typedef struct bjx_curve_point {
    int64_t step;
    double loss; /* the mean since the last point */
    /* On held-out instances: the share of nodes matched rightly, or tour length over the best. */
    double score;
} bjx_curve_point;

/* The pointers last as long as the model. */
typedef struct bjx_model_facts {
    bjx_model_shape shape;
    size_t parameter_count, embedding_width;
    const char *command; /* that trains it; from a file, so not to be trusted */
    const bjx_curve_point *curve;
    size_t curve_count;
    bool is_checkpoint; /* its training is unfinished, and can be resumed */
} bjx_model_facts;

/* The models inside the library. The first two are the defaults. */
#define BJX_BUILTIN_MODEL_NAMES "match", "tsp", "poster-random", "poster-regular", "poster-tsp"

/* These two allocate `*model`, or after an error set it to NULL. The bytes are those of a
 * safetensors file, and are not kept. */
BJX_API bjx_error bjx_model_builtin(const char *name, bjx_model **model, bjx_fault *fault);
BJX_API bjx_error bjx_model_decode(const void *bytes, size_t size, bjx_model **model,
                                   bjx_fault *fault);

/* Allocates the bytes of a safetensors file, which the caller passes to free(). */
BJX_API bjx_error bjx_model_encode(const bjx_model *model, void **bytes, size_t *size,
                                   bjx_fault *fault);

BJX_API void bjx_model_free(bjx_model *model);

BJX_API bjx_model_facts bjx_model_describe(const bjx_model *model);

/* Reads names of operators, separated by commas, into a bjx_model_shape's `operators`. */
BJX_API bjx_error bjx_parse_operators(const char *names, uint32_t *operators, bjx_fault *fault);

typedef struct bjx_operator_list {
    char text[16 * BJX_OPERATOR_COUNT];
} bjx_operator_list;

/* As bjx_parse_operators reads them. */
BJX_API bjx_operator_list bjx_list_operators(uint32_t operators);

/* Gives each node a row of `embedding_width` floats, by a model for matching. Directions are
 * ignored. `control` may be NULL; being stopped by it is an error. Without powers of A, memory is
 * linear in the edges. */
BJX_API bjx_error bjx_embed(const bjx_model *model, const bjx_graph *graph,
                            const bjx_control *control, float *embedding, bjx_fault *fault);

#endif
