#include "plan_events.h"

#include "process.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* An event while it is applied. Each member is taken out of the object as it is read. */
typedef struct event {
    json_t *unread, *members;
    bjx_planner *planner;
    bjx_plan_input *input;
    bjx_fault *fault;
} event;

__attribute__((format(printf, 2, 3))) static bool refuse(const event *given, const char *format,
                                                         ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(given->fault->message, sizeof given->fault->message, format, arguments);
    va_end(arguments);
    return false;
}

static json_t *take(const event *given, const char *key) {
    json_object_del(given->unread, key);
    return json_object_get(given->members, key);
}

/* Other members are the user's own, but a misspelt or misplaced one must not pass for such. */
static bool is_all_read(const event *given) {
    static const char *const known[] = {"task",   "sensor",   "costs",     "capacity", "available",
                                        "demand", "required", "skip_cost", "after"};
    for (void *at = json_object_iter(given->unread); at;
         at = json_object_iter_next(given->unread, at))
        for (size_t k = 0; k < sizeof known / sizeof *known; k++)
            if (bjx_name_distance(json_object_iter_key(at), known[k]) <= (int)strlen(known[k]) / 3)
                return refuse(given, "this event takes no \"%.80s\"", json_object_iter_key(at));
    return true;
}

static bool look_up_sensor(const event *given, const char *name, int64_t *col) {
    if (bjx_names_look_up(given->input->sensors, name, strlen(name), "sensor", col, given->fault))
        return false;
    return (size_t)*col < given->input->problems.matrices->cols ||
           refuse(given, "the sensor \"%.80s\" is only in the previous plan", name);
}

static bool take_sensor(const event *given, int64_t *col) {
    bjx_numeral digits;
    const char *name = bjx_json_to_name(take(given, "sensor"), &digits);
    return name ? look_up_sensor(given, name, col) : refuse(given, "\"sensor\" must give a name");
}

static bool take_task(const event *given, const char *key, int64_t *row) {
    bjx_numeral digits;
    const char *name = bjx_json_to_name(take(given, key), &digits);
    if (!name)
        return refuse(given, "\"%s\" must give the name of a task", key);
    return !bjx_names_look_up(given->input->tasks, name, strlen(name), "task", row, given->fault);
}

static bool take_open_task(const event *given, int64_t *row) {
    return take_task(given, "task", row) &&
           (!bjx_planner_task(given->planner, *row).done ||
            refuse(given, "the task \"%.80s\" is already done",
                   bjx_name_at(given->input->tasks, (size_t)*row)));
}

/* The takers of settings leave a value alone if its member is absent. */
static bool take_count(const event *given, const char *key, int64_t *count) {
    const json_t *value = take(given, key);
    bjx_total number;
    return !value || (bjx_json_to_number(value, &number) && bjx_to_count(number.value, count)) ||
           refuse(given, "\"%s\" must be a whole number from 0", key);
}

static bool take_flag(const event *given, const char *key, bool *flag) {
    const json_t *value = take(given, key);
    if (json_is_boolean(value))
        *flag = json_is_true(value);
    return !value || json_is_boolean(value) || refuse(given, "\"%s\" must be true or false", key);
}

/* null gives NaN. */
static bool read_cost(const event *given, const json_t *value, const char *key, bjx_total *cost) {
    *cost = (bjx_total){.value = NAN};
    return json_is_null(value) || bjx_json_to_number(value, cost) ||
           refuse(given, "\"%.80s\" must be a number or null", key);
}

static bool take_task_settings(const event *given, bjx_task *task) {
    const json_t *skip_cost = take(given, "skip_cost");
    bjx_total number = {.value = task->skip_cost};
    if (skip_cost && !read_cost(given, skip_cost, "skip_cost", &number))
        return false;
    task->skip_cost = isnan(number.value) ? INFINITY : number.value;
    const json_t *after = take(given, "after");
    if (json_is_null(after))
        task->after = -1;
    else if (after && !take_task(given, "after", &task->after))
        return false;
    return take_count(given, "demand", &task->demand) &&
           take_flag(given, "required", &task->required);
}

/* Takes "costs", an object by sensor, and "sensor" with "cost". */
static bool take_costs(const event *given, bjx_sensor_cost *costs, size_t *count) {
    json_t *by_sensor = take(given, "costs");
    if (by_sensor && !json_is_object(by_sensor))
        return refuse(given, "\"costs\" must be an object, with a cost for each sensor's name");
    for (void *at = json_object_iter(by_sensor); at; at = json_object_iter_next(by_sensor, at)) {
        const char *name = json_object_iter_key(at);
        bjx_sensor_cost *next = &costs[(*count)++];
        if (!look_up_sensor(given, name, &next->col) ||
            !read_cost(given, json_object_iter_value(at), name, &next->cost))
            return false;
    }
    if (!json_object_get(given->members, "sensor") && !json_object_get(given->members, "cost"))
        return true;
    bjx_sensor_cost *next = &costs[(*count)++];
    return take_sensor(given, &next->col) &&
           read_cost(given, take(given, "cost"), "cost", &next->cost);
}

static bool edit_task(const event *given, int64_t row, bjx_task task) {
    size_t count = 0;
    bjx_sensor_cost *costs =
        bjx_allocate(json_object_size(json_object_get(given->members, "costs")) + 1, sizeof *costs);
    bool is_right = take_task_settings(given, &task) && take_costs(given, costs, &count) &&
                    is_all_read(given) &&
                    !bjx_planner_set_task(given->planner, row, task, costs, count, given->fault);
    free(costs);
    if (is_right && given->input->options.after &&
        (size_t)row < given->input->problems.matrices->rows)
        ((int64_t *)given->input->options.after)[row] = task.after;
    return is_right;
}

static bool edit_sensor(const event *given, const bool *available) {
    int64_t col = 0;
    if (!take_sensor(given, &col))
        return false;
    bjx_sensor sensor = bjx_planner_sensor(given->planner, col);
    sensor.available = available ? *available : sensor.available;
    if (!take_count(given, "capacity", &sensor.capacity) || !is_all_read(given) ||
        bjx_planner_set_sensor(given->planner, col, sensor, given->fault))
        return false;
    ((int64_t *)given->input->options.capacity)[col] = sensor.capacity;
    ((bool *)given->input->options.available)[col] = sensor.available;
    return true;
}

static bool sensor_up(const event *given) {
    return edit_sensor(given, &(bool){true});
}

static bool sensor_down(const event *given) {
    return edit_sensor(given, &(bool){false});
}

static void set_or_fail(const event *given, int64_t row, bjx_task task) {
    bjx_fail_on(bjx_planner_set_task(given->planner, row, task, NULL, 0, given->fault), "--follow",
                given->fault);
}

/* A task that is done may come again. It forgets its old costs, and those that waited for it do
 * not go back to waiting. */
static void forget_finished_task(const event *given, int64_t row) {
    set_or_fail(given, row, bjx_planner_task(given->planner, row));
    for (int64_t other = 0; (size_t)other < bjx_names_count(given->input->tasks); other++) {
        bjx_task task = bjx_planner_task(given->planner, other);
        if (task.after != row)
            continue;
        task.after = -1;
        set_or_fail(given, other, task);
    }
}

static bool task_added(const event *given) {
    bjx_names *tasks = given->input->tasks;
    bjx_numeral digits;
    const char *name = bjx_json_to_name(take(given, "task"), &digits);
    if (!name || !name[strspn(name, " \t")])
        return refuse(given, "\"task\" must give the name of a task");
    if (!json_object_get(given->members, "costs") && !json_object_get(given->members, "cost"))
        return refuse(given,
                      "a new task needs \"costs\", with a cost for each sensor that can do it");
    int64_t row = bjx_names_find(tasks, name, strlen(name));
    if (row >= 0 && !bjx_planner_task(given->planner, row).done)
        return refuse(given, "there is already a task \"%.80s\"", name);
    if (row >= 0)
        forget_finished_task(given, row);
    if (!edit_task(given, row >= 0 ? row : (int64_t)bjx_names_count(tasks), BJX_DEFAULT_TASK))
        return false;
    bjx_add_name(tasks, name);
    return true;
}

static bool task_done(const event *given) {
    int64_t row = 0;
    if (!take_open_task(given, &row) || !is_all_read(given))
        return false;
    bjx_task task = BJX_DEFAULT_TASK;
    task.done = true;
    set_or_fail(given, row, task);
    return true;
}

static bool value_changed(const event *given) {
    static const char *const values[] = {"cost",     "costs",     "capacity", "demand",
                                         "required", "skip_cost", "after",    NULL};
    const char *const *value = values;
    while (*value && !json_object_get(given->members, *value))
        value++;
    if (!*value)
        return refuse(given, "give what changed, such as \"cost\", \"skip_cost\" or \"capacity\"");
    if (!json_object_get(given->members, "task"))
        return edit_sensor(given, NULL);
    int64_t row = 0;
    return take_open_task(given, &row) &&
           edit_task(given, row, bjx_planner_task(given->planner, row));
}

bool bjx_apply_event(json_t *members, bjx_planner *planner, bjx_plan_input *input,
                     bjx_fault *fault) {
    static const struct {
        const char *name;
        bool (*apply)(const event *given);
    } kinds[] = {{"sensor_up", sensor_up},
                 {"sensor_down", sensor_down},
                 {"task_added", task_added},
                 {"task_done", task_done},
                 {"value_changed", value_changed}};
    event given = {bjx_need(json_copy(members)), members, planner, input, fault};
    const char *name = json_string_value(take(&given, "event"));
    size_t kind = 0;
    while (name && kind < sizeof kinds / sizeof *kinds &&
           bjx_name_distance(name, kinds[kind].name) > 0)
        kind++;
    bool is_right = name && kind < sizeof kinds / sizeof *kinds
                        ? kinds[kind].apply(&given)
                        : refuse(&given, "\"event\" must be sensor_up, sensor_down, task_added, "
                                         "task_done or value_changed");
    json_decref(given.unread);
    return is_right;
}
