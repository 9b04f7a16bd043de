#include "learn/recipe.h"

#include "base/status.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    MOST_BATCH = 4096,
    FEWEST_NODES = 5,
    MOST_STORED_CITIES = 500000000,
    USES_PER_INSTANCE = 16 /* fewer spend the time on solving; more let the network learn by rote */
};

/* A gentler rate, for weights that are already good. */
static const double FINE_TUNING_SHARE = 0.1;

enum {
    POSTER_OPERATORS = BJX_BIT(BJX_OPERATOR_IDENTITY) | BJX_BIT(BJX_OPERATOR_MEAN) |
                       BJX_BIT(BJX_OPERATOR_DEGREE) | BJX_BIT(BJX_OPERATOR_ADJACENCY) |
                       BJX_BIT(BJX_OPERATOR_POWER2) | BJX_BIT(BJX_OPERATOR_POWER4),
    MATCH_OPERATORS = BJX_BIT(BJX_OPERATOR_IDENTITY) | BJX_BIT(BJX_OPERATOR_ADJACENCY) |
                      BJX_BIT(BJX_OPERATOR_TRIANGLES) | BJX_BIT(BJX_OPERATOR_SQUARES),
    TOUR_OPERATORS = BJX_BIT(BJX_OPERATOR_IDENTITY) | BJX_NEARNESS
};

/* By task, and then by preset. */
static const bjx_train_options DEFAULTS[2][2] = {
    {{.shape = {.operators = MATCH_OPERATORS, .layers = 8, .width = 32, .rounds = 24},
      .steps = 16000,
      .batch = 16,
      .learning_rate = 0.01,
      .cooldown = 0.8,
      .nodes = {.low = 30, .high = 120},
      .graphs = BJX_BOTH_GRAPHS,
      .degree = {.low = 3, .high = 20},
      .noise = {.low = 0, .high = 0.2}},
     {.shape = {.operators = POSTER_OPERATORS, .layers = 22, .width = 20},
      .steps = 60000,
      .batch = 32,
      .learning_rate = 0.001,
      .nodes = {.low = 50, .high = 50},
      .graphs = BJX_RANDOM_GRAPHS,
      .degree = {.low = 10, .high = 10},
      .noise = {.low = 0, .high = 0.05}}},
    {{.shape = {.operators = TOUR_OPERATORS, .layers = 6, .width = 64, .rounds = 4},
      .steps = 24000,
      .batch = 16,
      .learning_rate = 0.008,
      .cooldown = 0.8,
      .nodes = {.low = 20, .high = 100}},
     {.shape = {.operators = POSTER_OPERATORS, .layers = 20, .width = 32},
      .steps = 60000,
      .batch = 32,
      .learning_rate = 0.001,
      .nodes = {.low = 20, .high = 20}}},
};

#define FILL(field) (recipe->field = recipe->field ? recipe->field : usual->field)

static bool is_given(bjx_range range) {
    return range.is_given || range.low != 0 || range.high != 0;
}

static void fill_range(bjx_range *range, bjx_range usual) {
    if (!is_given(*range))
        *range = usual;
}

static void fill_defaults(bjx_train_options *recipe) {
    const bjx_train_options *usual = &DEFAULTS[recipe->shape.task][recipe->shape.preset];
    /* A tour's rounds and its belief come together, so leaving out one leaves out both. */
    uint32_t belief = usual->shape.operators & BJX_BIT(BJX_OPERATOR_BELIEF);
    if (recipe->shape.operators && belief & ~recipe->shape.operators && !recipe->shape.rounds)
        recipe->shape.rounds = BJX_NO_ROUNDS;
    if (!recipe->shape.operators)
        recipe->shape.operators = usual->shape.operators & ~(recipe->shape.rounds < 0 ? belief : 0);
    FILL(shape.layers);
    FILL(shape.width);
    if (!recipe->start)
        FILL(shape.rounds);
    if (recipe->shape.rounds == BJX_NO_ROUNDS)
        recipe->shape.rounds = 0;
    if (recipe->start && recipe->learning_rate == 0)
        recipe->learning_rate = usual->learning_rate * FINE_TUNING_SHARE;
    FILL(steps);
    FILL(batch);
    FILL(learning_rate);
    FILL(cooldown);
    FILL(graphs);
    fill_range(&recipe->nodes, usual->nodes);
    fill_range(&recipe->degree, usual->degree);
    fill_range(&recipe->noise, usual->noise);
}

static bjx_error check(const char *name, double value, double least, double most,
                       bjx_fault *fault) {
    if (value >= least && value <= most)
        return BJX_OK;
    return bjx_invalid(fault, "%s is %.10g; give a number from %.10g to %.10g", name, value, least,
                       most);
}

static bjx_error check_range(const char *name, bjx_range range, double least, double most,
                             bjx_fault *fault) {
    BJX_TRY(check(name, range.low, least, most, fault));
    return check(name, range.high, range.low, most, fault);
}

static bjx_error adopt_shape(bjx_train_options *recipe, bjx_fault *fault) {
    bjx_model *none = NULL;
    BJX_TRY(bjx_model_for_task(recipe->shape.task, &recipe->start, &none, fault));
    const bjx_model_shape *asked = &recipe->shape;
    if (asked->preset || asked->operators || asked->layers || asked->width || asked->rounds)
        return bjx_invalid(fault, "the model to start from sets the preset, operators, layers, "
                                  "width and rounds; leave them out");
    recipe->shape = recipe->start->shape;
    return BJX_OK;
}

static bjx_error check_relevance(const bjx_train_options *given, bjx_fault *fault) {
    bool is_match = given->shape.task == BJX_TASK_MATCH;
    bool describes_graphs = given->graphs || is_given(given->degree) || is_given(given->noise);
    if (given->examples && (describes_graphs || is_given(given->nodes) || given->instances))
        return bjx_invalid(fault, "nodes, graphs, degree, noise and instances describe generated "
                                  "instances; leave them out when giving examples");
    if (!is_match && describes_graphs)
        return bjx_invalid(fault, "graphs, degree and noise are for match, not for tsp");
    if (is_match && (given->instances || given->objective != BJX_OBJECTIVE_LABELS))
        return bjx_invalid(fault, "instances and the length objective are for tsp, not for match");
    return BJX_OK;
}

bjx_error bjx_complete_recipe(bjx_train_options *recipe, bjx_fault *fault) {
    if ((unsigned)recipe->shape.task > BJX_TASK_TSP ||
        (unsigned)recipe->shape.preset > BJX_PRESET_POSTER ||
        (unsigned)recipe->graphs > BJX_BOTH_GRAPHS ||
        (unsigned)recipe->objective > BJX_OBJECTIVE_LENGTH)
        return bjx_invalid(fault, "the task, preset, kind of graph or objective is unknown");
    BJX_TRY(check_relevance(recipe, fault));
    if (recipe->start)
        BJX_TRY(adopt_shape(recipe, fault));
    fill_defaults(recipe);
    BJX_TRY(check("steps", (double)recipe->steps, 1, BJX_MOST_TRAINING_STEPS, fault));
    BJX_TRY(check("batch", recipe->batch, 1, MOST_BATCH, fault));
    BJX_TRY(check("the learning rate", recipe->learning_rate, 0, 1, fault));
    BJX_TRY(check("cooldown", recipe->cooldown, 0, 1, fault));
    BJX_TRY(check_range("nodes", recipe->nodes, FEWEST_NODES, BJX_TRAINING_MAX_NODES, fault));
    recipe->nodes = (bjx_range){(int)recipe->nodes.low, (int)recipe->nodes.high, true};
    if (recipe->shape.task == BJX_TASK_MATCH) {
        BJX_TRY(check_range("degree", recipe->degree, 1, BJX_TRAINING_MAX_NODES, fault));
        return check_range("noise", recipe->noise, 0, 1, fault);
    }
    int64_t most = MOST_STORED_CITIES / (int64_t)recipe->nodes.high;
    if (recipe->instances == 0) {
        int64_t merited = recipe->batch * (recipe->steps / USES_PER_INSTANCE + 1);
        recipe->instances = merited < most ? merited : most;
    }
    return check("instances", (double)recipe->instances, recipe->batch, (double)most, fault);
}

__attribute__((format(printf, 2, 3))) static void append(char *command, const char *format, ...) {
    size_t length = strlen(command);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(command + length, BJX_COMMAND_BYTES - length, format, arguments);
    va_end(arguments);
}

static void append_range(char *command, const char *name, bjx_range range) {
    append(command, " --%s %.15g", name, range.low);
    if (range.high != range.low)
        append(command, ":%.15g", range.high);
}

static void append_shape(char *command, const bjx_model_shape *shape) {
    static const char *const PRESETS[] = {BJX_PRESET_NAMES};
    append(command, " --preset %s --operators %s --layers %d --width %d", PRESETS[shape->preset],
           bjx_list_operators(shape->operators).text, shape->layers, shape->width);
    append(command, " --rounds %d", shape->rounds);
}

static void append_instances(char *command, const bjx_train_options *recipe) {
    static const char *const GRAPHS[] = {BJX_TRAINING_GRAPHS_NAMES};
    append_range(command, "nodes", recipe->nodes);
    if (recipe->shape.task == BJX_TASK_MATCH) {
        append(command, " --graphs %s", GRAPHS[recipe->graphs]);
        append_range(command, "degree", recipe->degree);
        append_range(command, "noise", recipe->noise);
    } else if (recipe->objective == BJX_OBJECTIVE_LABELS) {
        append(command, " --instances %" PRId64, recipe->instances);
    }
}

void bjx_write_command(const bjx_train_options *recipe, uint64_t examples_checksum,
                       char command[BJX_COMMAND_BYTES]) {
    static const char *const TASKS[] = {BJX_TASK_NAMES};
    *command = '\0';
    append(command, "bijex train %s", TASKS[recipe->shape.task]);
    if (recipe->examples)
        append(command, " EXAMPLES...");
    else
        append_instances(command, recipe);
    if (recipe->start)
        append(command, " --model MODEL");
    else
        append_shape(command, &recipe->shape);
    if (recipe->objective == BJX_OBJECTIVE_LENGTH)
        append(command, " --objective length");
    append(command, " --steps %" PRId64 " --batch %d --learning-rate %.15g", recipe->steps,
           recipe->batch, recipe->learning_rate);
    if (recipe->cooldown > 0)
        append(command, " --cooldown %.15g", recipe->cooldown);
    append(command, " --seed %" PRIu64, recipe->seed);
    uint64_t sum = examples_checksum;
    if (recipe->start)
        sum = bjx_checksum(sum, recipe->start->weights, recipe->start->size * sizeof(float));
    if (recipe->examples || recipe->start)
        append(command, " # inputs %016" PRIx64, sum);
}
