/* `bijex train`: a graph neural network for match or tsp. */
#include "bijex/plot.h"
#include "json.h"
#include "model.h"
#include "output.h"
#include "process.h"
#include "progress.h"
#include "train_input.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct session {
    bjx_train_options options;
    bjx_destinations to;
    char *checkpoint;
    bjx_model *model;
} session;

static const char *score_name(const session *self) {
    return self->options.shape.task == BJX_TASK_MATCH ? "accuracy" : "ratio";
}

static void show_progress(void *context, const bjx_training_progress *progress) {
    char score[32] = "";
    if (!isnan(progress->score))
        (void)snprintf(score, sizeof score, "  %s %.4f", score_name(context), progress->score);
    long left = lround(progress->seconds_left);
    bjx_show_line(progress->seconds, "step %" PRId64 " of %" PRId64 "  loss %.4f%s  %ld:%02ld left",
                  progress->step, progress->steps, progress->loss, score, left / 60, left % 60);
}

static bool save_checkpoint(void *context, const bjx_model *checkpoint) {
    bjx_write_file(((const session *)context)->checkpoint, bjx_write_model, checkpoint);
    return true;
}

static void write_curve(const session *self, FILE *out, bjx_json_object *object) {
    const char *const headings[] = {"step", "loss", object ? "score" : score_name(self)};
    bjx_model_facts facts = bjx_model_describe(self->model);
    bjx_cell *cells = bjx_allocate(3 * facts.curve_count, sizeof *cells);
    for (size_t k = 0; k < facts.curve_count; k++) {
        cells[3 * k].number = bjx_whole_number(facts.curve[k].step);
        cells[3 * k + 1].number.value = round(facts.curve[k].loss * 1e5) / 1e5;
        cells[3 * k + 2].number.value = round(facts.curve[k].score * 1e5) / 1e5;
    }
    bjx_table table = {headings, facts.curve_count, 3, cells};
    if (object)
        bjx_json_table(object, "curve", &table);
    else if (facts.curve_count)
        bjx_print_table(out, &table);
    free(cells);
}

static void print_table(FILE *out, const void *context) {
    const session *self = context;
    bjx_model_facts facts = bjx_model_describe(self->model);
    write_curve(self, out, NULL);
    if (facts.is_checkpoint)
        bjx_print(out, "stopped; the same command goes on from ");
    else
        bjx_print(out, "%zu parameters, saved as ", facts.parameter_count);
    bjx_print_safely(out, facts.is_checkpoint ? self->checkpoint : self->to.output);
    bjx_print(out, "\n");
}

static void write_json(FILE *out, const void *context) {
    const session *self = context;
    bjx_model_facts facts = bjx_model_describe(self->model);
    bjx_json_object object = bjx_json_begin(out);
    bjx_json_text(&object, "status", facts.is_checkpoint ? "stopped" : "finished");
    bjx_json_text(&object, "command", facts.command);
    bjx_json_number(&object, "parameters", bjx_whole_number((int64_t)facts.parameter_count));
    write_curve(self, out, &object);
    bjx_json_end(&object);
    bjx_print(out, "\n");
}

static void write_svg(FILE *out, const void *context) {
    const session *self = context;
    bjx_model_facts facts = bjx_model_describe(self->model);
    bjx_put_and_free(out, bjx_plot_learning(&facts, self->to.output));
}

static int train_and_report(session *self, const bjx_examples *examples) {
    bjx_model *saved =
        access(self->checkpoint, F_OK) == 0 ? bjx_open_model(self->checkpoint) : NULL;
    self->options.resume = saved;
    self->options.examples = examples->items;
    self->options.example_count = examples->count;
    bjx_fault fault = {.row = -1};
    bjx_start_solving(&self->options.control);
    bjx_error error = bjx_train(&self->options, &self->model, &fault);
    bjx_end_progress();
    bool names_example = examples->count && fault.row >= 0;
    bjx_fail_on(error, names_example ? examples->names[fault.row] : self->to.output, &fault);

    bool is_finished = !bjx_model_describe(self->model).is_checkpoint;
    if (is_finished) {
        bjx_write_file(self->to.output, bjx_write_model, self->model);
        unlink(self->checkpoint);
    }
    bjx_deliver(&(bjx_destinations){.json = self->to.json, .plot = self->to.plot},
                &(bjx_writers){print_table, write_json, NULL, write_svg}, self);
    bjx_model_free(saved);
    bjx_model_free(self->model);
    return is_finished ? BJX_EXIT_ANSWERED : BJX_EXIT_UNANSWERED;
}

static const char *parse_range(const char *text, void *target) {
    bjx_range *range = target;
    char *end = NULL;
    range->is_given = true;
    range->low = range->high = strtod(text, &end);
    if (end > text && (*end == ':' || *end == '-')) {
        text = end + 1;
        range->high = strtod(text, &end);
    }
    return end > text && !*end ? NULL : "a number, or a range such as 20:50";
}

static const char *parse_operators(const char *text, void *target) {
    bjx_fault fault;
    bjx_fail_on(bjx_parse_operators(text, target, &fault), "--operators", &fault);
    return NULL;
}

static const char *parse_rounds(const char *text, void *target) {
    *(int *)target = BJX_NO_ROUNDS;
    return strcmp(text, "0") == 0 || !bjx_parse_count(text, target) ? NULL : "a whole number";
}

static const char *parse_long_count(const char *text, void *target) {
    int count = 0;
    const char *expected = bjx_parse_count(text, &count);
    *(int64_t *)target = count;
    return expected;
}

/* Returns the arguments after the task. */
static bjx_paths parse(session *self, const char **start, bjx_read_options *reading, int argc,
                       char **argv) {
    bjx_train_options *o = &self->options;
    bjx_choice task = {.names = (const char *const[]){BJX_TASK_NAMES, NULL}};
    bjx_choice preset = {.names = (const char *const[]){BJX_PRESET_NAMES, NULL}};
    bjx_choice graphs = {.names = (const char *const[]){BJX_TRAINING_GRAPHS_NAMES, NULL}};
    bjx_choice objective = {.names = (const char *const[]){BJX_OBJECTIVE_NAMES, NULL}};
    const bjx_option options[] = {
        {"output", "F", bjx_parse_text, &self->to.output, "the model (default: TASK.safetensors)"},
        {"plot", "F.svg", bjx_parse_text, &self->to.plot, "draw the learning curve"},
        {"json", NULL, bjx_parse_flag, &self->to.json, "print JSON in place of the table"},
        {"preset", "NAME", bjx_parse_choice, &preset, "default or poster"},
        {"operators", "LIST", parse_operators, &o->shape.operators, "such as identity,adjacency"},
        {"layers", "N", bjx_parse_count, &o->shape.layers, "of the network"},
        {"width", "N", bjx_parse_count, &o->shape.width, "of each layer"},
        {"rounds", "N", parse_rounds, &o->shape.rounds, "how often the scores are revised"},
        {"model", "F", bjx_parse_text, start, "fine-tune this file or built-in model"},
        {"objective", "NAME", bjx_parse_choice, &objective, "labels or, for tsp, length"},
        {"nodes", "LOW:HIGH", parse_range, &o->nodes, "the sizes of generated instances"},
        {"graphs", "KIND", bjx_parse_choice, &graphs, "for match: random, regular or both"},
        {"degree", "LOW:HIGH", parse_range, &o->degree, "for match: the mean degree"},
        {"noise", "LOW:HIGH", parse_range, &o->noise, "for match: the share of edges changed"},
        {"instances", "N", parse_long_count, &o->instances, "for tsp: how many to solve and reuse"},
        {"steps", "N", parse_long_count, &o->steps, "of the optimiser"},
        {"batch", "N", bjx_parse_count, &o->batch, "instances in each step"},
        {"learning-rate", "X", bjx_parse_positive, &o->learning_rate, "at its highest"},
        {"cooldown", "SHARE", bjx_parse_positive, &o->cooldown, "of the steps, as the rate falls"},
        {"seed", "N", bjx_parse_seed, &o->seed, "of the weights and instances (default: 0)"},
        BJX_CONTROL_OPTIONS(&o->control),
        BJX_READ_OPTIONS(reading),
        {0},
    };
    bjx_paths paths = bjx_parse_options(&bjx_train_verb, options, argc, argv);
    if (paths.count == 0 || bjx_parse_choice(paths.items[0], &task))
        bjx_fail("train needs a task, match or tsp; see `bijex train --help`");
    o->shape.task = task.index;
    o->shape.preset = preset.index;
    o->graphs = graphs.index;
    o->objective = objective.index;
    return (bjx_paths){paths.items + 1, paths.count - 1};
}

static int run(int argc, char **argv) {
    session self = {.options = {.on_progress = show_progress, .on_checkpoint = save_checkpoint}};
    self.options.context = &self;
    const char *start_name = NULL;
    bjx_read_options reading = {0};
    bjx_paths paths = parse(&self, &start_name, &reading, argc, argv);
    bool is_match = self.options.shape.task == BJX_TASK_MATCH;
    if (!self.to.output)
        self.to.output = is_match ? "match.safetensors" : "tsp.safetensors";
    if (strcmp(self.to.output, "-") == 0)
        bjx_fail("train cannot write its model to standard output; name a file");
    self.checkpoint = bjx_format_text("%s.checkpoint", self.to.output);
    bjx_check_destinations(&self.to, paths);
    bjx_check_destinations(&(bjx_destinations){.output = self.checkpoint}, paths);

    bjx_model *start = bjx_open_model(start_name);
    self.options.start = start;
    bjx_examples examples = bjx_read_examples(self.options.shape.task, paths, &reading);
    int status = train_and_report(&self, &examples);
    bjx_free_examples(&examples);
    bjx_model_free(start);
    free(self.checkpoint);
    return status;
}

const bjx_verb bjx_train_verb = {
    .name = "train",
    .summary = "train a graph neural network for match or tsp",
    .usage = "Usage: bijex train match [A B TRUTH]... [options]\n"
             "       bijex train tsp [CITIES TOUR]... [options]\n\n"
             "Trains a model for --method gnn, on generated instances or on the solved ones\n"
             "given. Progress is saved beside the model, as F.checkpoint: after a kill, Ctrl-C\n"
             "or --time-limit, the same command goes on to the same result.\n",
    .examples = "  bijex train match --nodes 100 --degree 4:8 --output sparse.safetensors\n"
                "  bijex train tsp --preset poster --plot curve.svg\n"
                "  bijex train tsp --model tsp --objective length --nodes 100 --steps 500\n"
                "  bijex train tsp monday.csv monday.tour tuesday.csv tuesday.tour --model tsp\n",
    .run = run,
};
