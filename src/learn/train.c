/* The training loop. Each instance has a gradient of its own, and these are summed in order, so
 * the threads that computed them make no difference. */
#include "base/parallel.h"
#include "base/status.h"
#include "learn/course.h"
#include "learn/recipe.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_EXAMS = 64,
    EXAMPLES_PER_EXAM = 10,
    DESKS_PER_WORKER = 8 /* more even out the threads' loads, and take more memory */
};

/* The time between checkpoints doubles from the first of these up to the second. */
static const double FIRST_CHECKPOINT_SECONDS = 0.01, CHECKPOINT_SECONDS = 10;

static const double WARM_UP_SHARE = 0.02;
static const float MEAN_DECAY = 0.9F;

/* By preset: Adam, and the poster's Adamax. The norm is that of one instance's gradient. */
static const float SIZE_DECAY[] = {0.99F, 0.999F};
static const float LARGEST_NORM[] = {2, 40};

/* Where one instance is worked on. */
typedef struct desk {
    float *gradient; /* zero between instances */
    double result;
    bjx_error error;
    bjx_fault fault;
} desk;

typedef struct trainer {
    bjx_train_options recipe;
    bjx_course course;
    bjx_model *model;
    bjx_fault *fault;
    bjx_stop stop;

    int workers;
    bjx_workspace own, workspaces[BJX_MAX_WORKERS];
    desk *desks;
    size_t desk_count;
    float *gradient;
    bjx_signal transposed[BJX_MOST_LAYERS];

    bool is_exam;   /* of the instances now on the desks */
    uint64_t first; /* the number of the first of them */
} trainer;

static uint64_t scramble(uint64_t seed, uint64_t number) {
    bjx_random random = {seed};
    random.state = bjx_random_bits(&random) ^ number;
    return bjx_random_bits(&random);
}

static bjx_exercise draw_exercise(const trainer *self, uint64_t number) {
    const bjx_train_options *recipe = &self->recipe;
    const bjx_course *course = &self->course;
    bjx_exercise made = {.is_exam = self->is_exam, .random = {scramble(~recipe->seed, number)}};
    if (recipe->examples) {
        size_t index = self->is_exam ? recipe->example_count - 1 - number
                                     : bjx_random_bits(&made.random) % course->taught_count;
        made.example = &recipe->examples[index];
        return made;
    }
    /* There are at least as many instances as a batch has, so no two threads share a tour. */
    bool is_solved = course->tours && (self->is_exam || recipe->objective == BJX_OBJECTIVE_LABELS);
    if (!self->is_exam)
        number = MOST_EXAMS + (is_solved ? number % (uint64_t)recipe->instances : number);
    made.seed = scramble(recipe->seed, number);
    made.tour = is_solved ? course->tours + number * (size_t)recipe->nodes.high : NULL;
    return made;
}

static void work_at_desk(void *context, size_t index, int worker, bjx_stop *stop) {
    trainer *self = context;
    desk *place = &self->desks[index];
    bjx_pass pass = {.model = self->model,
                     .workspace = &self->workspaces[worker],
                     .stop = stop,
                     .gradient = self->is_exam ? NULL : place->gradient,
                     .transposed = self->transposed};
    place->error = BJX_OK;
    if (stop->stopped)
        return;
    bjx_exercise exercise = draw_exercise(self, self->first + index);
    place->error =
        (self->model->shape.task == BJX_TASK_MATCH ? bjx_work_on_graphs : bjx_work_on_cities)(
            &self->course, &exercise, &pass, &place->result, &place->fault);
    bjx_rewind(pass.workspace, (bjx_mark){0});
}

static bjx_error add_clipped(trainer *self, const desk *place) {
    size_t size = self->model->size;
    float norm = sqrtf(BJX_PRODUCTS->dot(place->gradient, place->gradient, size));
    float largest = LARGEST_NORM[self->model->shape.preset];
    if (!isfinite(norm) || !isfinite((float)place->result))
        return bjx_invalid(self->fault, "training diverged at step %lld; lower the learning rate",
                           (long long)self->model->step + 1);
    BJX_PRODUCTS->move_scaled(self->gradient, norm > largest ? largest / norm : 1, place->gradient,
                              size);
    return BJX_OK;
}

/* Gives the mean result of `count` instances, and for lessons sums their gradients. */
static bjx_error work_through(trainer *self, bool is_exam, uint64_t first, size_t count,
                              double *mean) {
    self->is_exam = is_exam;
    *mean = 0;
    for (size_t done = 0; done < count; done += self->desk_count) {
        size_t now = count - done < self->desk_count ? count - done : self->desk_count;
        self->first = first + done;
        bjx_parallel_for(now, self->workers, &self->stop, work_at_desk, self);
        for (const desk *place = self->desks; !self->stop.stopped && place < self->desks + now;
             place++) {
            if (place->error != BJX_OK) {
                *self->fault = place->fault;
                return place->error;
            }
            if (!is_exam)
                BJX_TRY(add_clipped(self, place));
            *mean += place->result / (double)count;
        }
    }
    return BJX_OK;
}

/* By squaring, since pow rounds differently from one system to the next. */
static double power_of(double base, int64_t exponent) {
    double power = 1;
    for (; exponent; exponent /= 2) {
        power *= exponent % 2 ? base : 1;
        base *= base;
    }
    return power;
}

static void descend(trainer *self) {
    const bjx_train_options *recipe = &self->recipe;
    bjx_model *model = self->model;
    bool is_poster = model->shape.preset == BJX_PRESET_POSTER;
    double steps = (double)recipe->steps, done = (double)model->step++;
    double rate = recipe->learning_rate / (1 - power_of(MEAN_DECAY, model->step));
    if (done > steps * (1 - recipe->cooldown))
        rate *= (steps - done) / (steps * recipe->cooldown);
    if (!is_poster)
        rate *= bjx_min((done + 1) / (steps * WARM_UP_SHARE), 1) *
                sqrt(1 - power_of(SIZE_DECAY[model->shape.preset], model->step));
    bjx_descent_step step = {.gradient_scale = 1 / (float)recipe->batch,
                             .rate = (float)rate,
                             .mean_decay = MEAN_DECAY,
                             .size_decay = SIZE_DECAY[model->shape.preset],
                             .is_adamax = is_poster};
    BJX_STEPS->descend(&step, self->gradient, model->moments, model->moments + model->size,
                       model->weights, model->size);
}

static bjx_error take_step(trainer *self, double *loss) {
    bjx_model *model = self->model;
    for (int layer = 1; layer < model->shape.layers; layer++)
        bjx_transpose_signal(self->transposed[layer], bjx_theta_in(model, layer, model->weights));
    memset(self->gradient, 0, model->size * sizeof *self->gradient);
    size_t batch = (size_t)self->recipe.batch;
    BJX_TRY(work_through(self, false, (uint64_t)model->step * batch, batch, loss));
    if (!self->stop.stopped) {
        descend(self);
        model->loss_sum += (float)*loss;
    }
    return BJX_OK;
}

/* Exams come no closer than this many steps, so that they take a small share of the time. */
static int64_t steps_per_exam(const trainer *self) {
    int64_t spread = (self->recipe.steps + BJX_MOST_CURVE_POINTS - 1) / BJX_MOST_CURVE_POINTS;
    int64_t fewest = 4 * (int64_t)self->course.exam_count / self->recipe.batch;
    return spread > fewest ? spread : fewest;
}

static bjx_error examine_if_due(trainer *self) {
    bjx_model *model = self->model;
    int64_t since =
        model->step - (model->curve_count ? model->curve[model->curve_count - 1].step : 0);
    bool is_due = since >= steps_per_exam(self) || (since > 0 && model->step == self->recipe.steps);
    if (!is_due || model->curve_count == BJX_MOST_CURVE_POINTS)
        return BJX_OK;
    double score = 0;
    BJX_TRY(work_through(self, true, 0, self->course.exam_count, &score));
    if (!self->stop.stopped) {
        /* In floats, as a file holds them. */
        model->curve[model->curve_count++] =
            (bjx_curve_point){model->step, model->loss_sum / (float)since, (float)score};
        model->loss_sum = 0;
    }
    return BJX_OK;
}

static bjx_error run(trainer *self) {
    const bjx_train_options *recipe = &self->recipe;
    bjx_model *model = self->model;
    double started = bjx_now(), next_checkpoint = started + FIRST_CHECKPOINT_SECONDS;
    int64_t first_step = model->step;
    bjx_training_progress progress = {.steps = recipe->steps};
    BJX_TRY(examine_if_due(self));
    while (model->step < recipe->steps && !bjx_stop_poll(&self->stop)) {
        double loss = 0;
        BJX_TRY(take_step(self, &loss));
        BJX_TRY(examine_if_due(self));
        if (self->stop.stopped)
            break;
        double done = (double)(model->step - first_step), now = bjx_now();
        progress.step = model->step;
        progress.seconds = now - started;
        progress.seconds_left = progress.seconds / done * (double)(recipe->steps - model->step);
        progress.loss += (loss - progress.loss) / bjx_min(done, (double)steps_per_exam(self));
        progress.score = model->curve_count ? model->curve[model->curve_count - 1].score : NAN;
        if (recipe->on_progress)
            recipe->on_progress(recipe->context, &progress);
        if (recipe->on_checkpoint && now > next_checkpoint) {
            next_checkpoint = now + bjx_min(progress.seconds, CHECKPOINT_SECONDS);
            if (!recipe->on_checkpoint(recipe->context, model))
                return BJX_OK;
        }
    }
    if (!self->stop.stopped) {
        free(model->moments);
        model->moments = NULL;
    } else if (recipe->on_checkpoint) {
        recipe->on_checkpoint(recipe->context, model);
    }
    return BJX_OK;
}

static bjx_error check_examples(trainer *self, uint64_t *checksum) {
    const bjx_train_options *recipe = &self->recipe;
    if (recipe->examples && recipe->example_count == 0)
        return bjx_invalid(self->fault, "there are no examples");
    bjx_pass pass = {.model = self->model, .workspace = &self->own};
    for (size_t k = 0; recipe->examples && k < recipe->example_count; k++) {
        bjx_fault cause;
        bjx_error error = (recipe->shape.task == BJX_TASK_MATCH ? bjx_check_graphs_example
                                                                : bjx_check_cities_example)(
            &recipe->examples[k], &pass, checksum, &cause);
        if (error != BJX_OK) {
            bjx_invalid_at(self->fault, (int64_t)k, -1, "example %zu: %s", k, cause.message);
            return error;
        }
        bjx_rewind(&self->own, (bjx_mark){0});
    }
    return BJX_OK;
}

static bjx_error resume(trainer *self, const bjx_model *saved) {
    bjx_model *model = self->model;
    if (!saved->moments)
        return bjx_invalid(self->fault, "the checkpoint is a finished model; to train it further, "
                                        "give it as the model to start from");
    if (strcmp(saved->command, model->command) != 0 || saved->size != model->size ||
        saved->step > self->recipe.steps)
        return bjx_invalid(self->fault,
                           "the checkpoint is of a run with other options; remove it, or repeat "
                           "them: %s",
                           saved->command);
    memcpy(model->weights, saved->weights, model->size * sizeof(float));
    memcpy(model->moments, saved->moments, 2 * model->size * sizeof(float));
    memcpy(model->curve, saved->curve, sizeof model->curve);
    model->curve_count = saved->curve_count;
    model->step = saved->step;
    model->loss_sum = saved->loss_sum;
    return BJX_OK;
}

static bjx_error open_model(trainer *self) {
    const bjx_train_options *recipe = &self->recipe;
    uint64_t checksum = BJX_EMPTY_CHECKSUM;
    BJX_TRY(bjx_model_create(&recipe->shape, &self->model, self->fault));
    BJX_TRY(bjx_model_add_moments(self->model, self->fault));
    BJX_TRY(check_examples(self, &checksum));
    bjx_write_command(recipe, checksum, self->model->command);
    if (recipe->resume)
        return resume(self, recipe->resume);
    if (recipe->start)
        memcpy(self->model->weights, recipe->start->weights, self->model->size * sizeof(float));
    else
        bjx_model_randomize(self->model, recipe->seed);
    return BJX_OK;
}

static bjx_error open_course(trainer *self) {
    const bjx_train_options *recipe = &self->recipe;
    bjx_course *course = &self->course;
    *course = (bjx_course){.recipe = recipe, .exam_count = MOST_EXAMS};
    if (recipe->examples) {
        size_t held_out = recipe->example_count / EXAMPLES_PER_EXAM;
        held_out = held_out < MOST_EXAMS ? held_out : MOST_EXAMS;
        course->taught_count = recipe->example_count - held_out;
        course->exam_count = held_out ? held_out : recipe->example_count;
    } else if (recipe->shape.task == BJX_TASK_TSP) {
        course->tours =
            calloc((size_t)(MOST_EXAMS + recipe->instances) * (size_t)recipe->nodes.high,
                   sizeof *course->tours);
        if (!course->tours)
            return bjx_out_of_memory(self->fault);
    }
    return BJX_OK;
}

static bjx_error open_desks(trainer *self) {
    const bjx_model *model = self->model;
    size_t batch = (size_t)self->recipe.batch;
    double work = (double)batch * (double)model->size * self->recipe.nodes.high / 4;
    self->workers = bjx_worker_count(self->recipe.control.threads, work);
    size_t wanted = self->workers > 1 ? (size_t)self->workers * DESKS_PER_WORKER : 1;
    self->desk_count = wanted < batch ? wanted : batch;
    self->desks = BJX_TAKE(&self->own, self->desk_count, desk);
    self->gradient = BJX_TAKE(&self->own, model->size, float);
    for (size_t k = 0; self->desks && k < self->desk_count; k++)
        self->desks[k].gradient = bjx_take_zeros(&self->own, 1, model->size).values;
    for (int layer = 1; layer < model->shape.layers; layer++) {
        bjx_signal theta = bjx_theta_in(model, layer, model->weights);
        self->transposed[layer] = bjx_take_zeros(&self->own, theta.cols, theta.rows);
    }
    return self->own.failed ? bjx_out_of_memory(self->fault) : BJX_OK;
}

static bjx_error train(trainer *self) {
    BJX_TRY(bjx_stop_start(&self->stop, &self->recipe.control, self->fault));
    BJX_TRY(bjx_complete_recipe(&self->recipe, self->fault));
    BJX_TRY(open_model(self));
    BJX_TRY(open_course(self));
    BJX_TRY(open_desks(self));
    return run(self);
}

bjx_error bjx_train(const bjx_train_options *options, bjx_model **model, bjx_fault *fault) {
    trainer self = {.recipe = *options, .fault = fault};
    bjx_error error = train(&self);
    for (int worker = 0; worker < BJX_MAX_WORKERS; worker++)
        bjx_workspace_clear(&self.workspaces[worker]);
    bjx_workspace_clear(&self.own);
    free(self.course.tours);
    if (error != BJX_OK)
        bjx_model_free(self.model);
    *model = error == BJX_OK ? self.model : NULL;
    return error;
}
