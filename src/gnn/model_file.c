/* Models as safetensors files. docs/gnn.md lists their tensors and metadata. */
#include "base/status.h"
#include "gnn/safetensors.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FORMAT "bijex-gnn"
#define VERSION "1"

enum {
    NAME_BYTES = 32,
    HEADER_BYTES_PER_TENSOR = 160,
    CURVE_COLUMNS = 3
};

static const char *const TASK_NAMES[] = {BJX_TASK_NAMES, NULL};
static const char *const PRESET_NAMES[] = {BJX_PRESET_NAMES, NULL};

/* The tensors of a model's file, in order, and where their values are in memory. */
typedef struct contents {
    char names[BJX_MOST_STORED_TENSORS][NAME_BYTES];
    bjx_signal tensors[BJX_MOST_STORED_TENSORS];
    size_t count;
    float curve[BJX_MOST_CURVE_POINTS][CURVE_COLUMNS];
    float progress[2]; /* the step, and the sum of losses */
} contents;

static void add(contents *list, const char *prefix, const char *name, bjx_signal tensor) {
    (void)snprintf(list->names[list->count], NAME_BYTES, "%s%.23s", prefix, name);
    list->tensors[list->count++] = tensor;
}

static void list_contents(const bjx_model *model, contents *list) {
    list->count = 0;
    for (const bjx_tensor *t = model->tensors; t < model->tensors + model->tensor_count; t++) {
        add(list, "", t->name, bjx_tensor_in(t, model->weights));
        if (model->moments) {
            add(list, "mean.", t->name, bjx_tensor_in(t, model->moments));
            add(list, "size.", t->name, bjx_tensor_in(t, model->moments + model->size));
        }
    }
    if (model->moments)
        add(list, "", "progress", (bjx_signal){list->progress, 1, 2, 2});
    if (model->curve_count)
        add(list, "", "curve",
            (bjx_signal){list->curve[0], model->curve_count, CURVE_COLUMNS, CURVE_COLUMNS});
}

static size_t bytes_of(bjx_signal tensor) {
    return tensor.rows * tensor.cols * sizeof(float);
}

static uint64_t checksum_of(const contents *list) {
    uint64_t sum = BJX_EMPTY_CHECKSUM;
    for (const bjx_signal *t = list->tensors; t < list->tensors + list->count; t++)
        for (size_t row = 0; row < t->rows; row++)
            sum = bjx_checksum(sum, bjx_signal_row(*t, row), t->cols * sizeof(float));
    return sum;
}

/* Returns its length, which is padded with spaces to align the data. */
static size_t write_header(const bjx_model *model, const contents *list, char *text, size_t room) {
    const bjx_model_shape *shape = &model->shape;
    size_t length = (size_t)snprintf(
        text, room,
        "{\"__metadata__\":{\"format\":\"" FORMAT "\",\"version\":\"" VERSION "\",\"task\":\"%s\","
        "\"preset\":\"%s\",\"operators\":\"%s\",\"layers\":\"%d\",\"width\":\"%d\","
        "\"rounds\":\"%d\",\"command\":\"%s\",\"checksum\":\"%016" PRIx64 "\"}",
        TASK_NAMES[shape->task], PRESET_NAMES[shape->preset],
        bjx_list_operators(shape->operators).text, shape->layers, shape->width, shape->rounds,
        model->command, checksum_of(list));
    for (size_t k = 0, begin = 0; k < list->count; begin += bytes_of(list->tensors[k++]))
        length += (size_t)snprintf(
            text + length, room - length,
            ",\"%s\":{\"dtype\":\"F32\",\"shape\":[%zu,%zu],\"data_offsets\":[%zu,%zu]}",
            list->names[k], list->tensors[k].rows, list->tensors[k].cols, begin,
            begin + bytes_of(list->tensors[k]));
    text[length++] = '}';
    while (length % sizeof(uint64_t))
        text[length++] = ' ';
    return length;
}

bjx_error bjx_model_encode(const bjx_model *model, void **bytes, size_t *size, bjx_fault *fault) {
    contents list = {.progress = {(float)model->step, model->loss_sum}};
    for (size_t k = 0; k < model->curve_count; k++) {
        list.curve[k][0] = (float)model->curve[k].step;
        list.curve[k][1] = (float)model->curve[k].loss;
        list.curve[k][2] = (float)model->curve[k].score;
    }
    list_contents(model, &list);
    size_t header_room = 2 * BJX_COMMAND_BYTES + list.count * HEADER_BYTES_PER_TENSOR, data = 0;
    for (size_t k = 0; k < list.count; k++)
        data += bytes_of(list.tensors[k]);
    char *file = *bytes = malloc(sizeof(uint64_t) + header_room + data);
    if (!file)
        return bjx_out_of_memory(fault);
    uint64_t header_size = write_header(model, &list, file + sizeof header_size, header_room);
    memcpy(file, &header_size, sizeof header_size);
    *size = sizeof header_size + header_size;
    for (const bjx_signal *t = list.tensors; t < list.tensors + list.count; t++)
        for (size_t row = 0; row < t->rows; row++, *size += t->cols * sizeof(float))
            memcpy(file + *size, bjx_signal_row(*t, row), t->cols * sizeof(float));
    return BJX_OK;
}

typedef struct note {
    char text[BJX_COMMAND_BYTES];
} note;

/* Empty if there is none. */
static note note_of(const bjx_safetensors *file, const char *key) {
    note found = {""};
    for (size_t k = 0; k < file->note_count; k++)
        if (bjx_quoted_is(file->keys[k], key))
            bjx_unquote(file->notes[k], found.text, sizeof found.text);
    /* Only an escape can have put it there, and it would need one again. */
    for (char *quote = found.text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    return found;
}

static const bjx_stored_tensor *find_tensor(const bjx_safetensors *file, const char *name) {
    for (size_t k = 0; k < file->tensor_count; k++)
        if (bjx_quoted_is(file->tensors[k].name, name))
            return &file->tensors[k];
    return NULL;
}

/* Reads a whole number, or with `names` the index of one. */
static bjx_error read_setting(const bjx_safetensors *file, const char *key,
                              const char *const *names, int *value, bjx_fault *fault) {
    note given = note_of(file, key);
    for (*value = 0; names && names[*value]; ++*value)
        if (strcmp(given.text, names[*value]) == 0)
            return BJX_OK;
    size_t digits = strspn(given.text, "0123456789");
    if (names || digits == 0 || digits > 6 || given.text[digits])
        return bjx_invalid(fault, "the model's metadata gives its %s as '%.40s'", key, given.text);
    *value = (int)strtol(given.text, NULL, 10);
    return BJX_OK;
}

static bjx_error read_shape(const bjx_safetensors *file, bjx_model_shape *shape, bjx_fault *fault) {
    if (strcmp(note_of(file, "format").text, FORMAT) != 0)
        return bjx_invalid(fault, "this safetensors file is not a bijex model: its metadata lacks "
                                  "the format " FORMAT);
    if (strcmp(note_of(file, "version").text, VERSION) != 0)
        return bjx_invalid(fault,
                           "the model has format version '%.20s', and this bijex reads " VERSION,
                           note_of(file, "version").text);
    int task = 0, preset = 0;
    BJX_TRY(read_setting(file, "task", TASK_NAMES, &task, fault));
    BJX_TRY(read_setting(file, "preset", PRESET_NAMES, &preset, fault));
    *shape = (bjx_model_shape){.task = task, .preset = preset};
    BJX_TRY(read_setting(file, "layers", NULL, &shape->layers, fault));
    BJX_TRY(read_setting(file, "width", NULL, &shape->width, fault));
    BJX_TRY(read_setting(file, "rounds", NULL, &shape->rounds, fault));
    BJX_TRY(bjx_parse_operators(note_of(file, "operators").text, &shape->operators, fault));
    /* Checked before allocating, so that a small file cannot ask for much memory. */
    if ((shape->layers - 2.0) * shape->width * shape->width > (double)file->data_size)
        return bjx_invalid(fault, "the model file is too small for %d layers of width %d",
                           shape->layers, shape->width);
    return BJX_OK;
}

static bjx_error read_tensor(const bjx_safetensors *file, const char *name, bjx_signal into,
                             bjx_fault *fault) {
    const bjx_stored_tensor *stored = find_tensor(file, name);
    if (!stored)
        return bjx_invalid(fault, "the model lacks the tensor %s", name);
    if (!bjx_quoted_is(stored->dtype, "F32") || stored->rank != 2 ||
        stored->shape[0] != into.rows || stored->shape[1] != into.cols ||
        stored->end - stored->begin != bytes_of(into))
        return bjx_invalid(fault, "the model's tensor %s must be %zu x %zu, of float32", name,
                           into.rows, into.cols);
    for (size_t row = 0; row < into.rows; row++) {
        float *values = bjx_signal_row(into, row);
        memcpy(values, file->data + stored->begin + row * into.cols * sizeof(float),
               into.cols * sizeof(float));
        for (size_t col = 0; col < into.cols; col++)
            if (!isfinite(values[col]))
                return bjx_invalid(fault, "the model's tensor %s is not finite at [%zu, %zu]", name,
                                   row, col);
    }
    return BJX_OK;
}

static int64_t step_of(float stored) {
    return (int64_t)bjx_min(bjx_max(stored, 0), BJX_MOST_TRAINING_STEPS);
}

static bjx_error read_contents(const bjx_safetensors *file, bjx_model *model, bjx_fault *fault) {
    const bjx_stored_tensor *curve = find_tensor(file, "curve");
    if (curve)
        model->curve_count = (size_t)bjx_min((double)curve->shape[0], BJX_MOST_CURVE_POINTS);
    if (find_tensor(file, "progress"))
        BJX_TRY(bjx_model_add_moments(model, fault));
    contents list = {0};
    list_contents(model, &list);
    for (size_t k = 0; k < list.count; k++)
        BJX_TRY(read_tensor(file, list.names[k], list.tensors[k], fault));
    if (list.count != file->tensor_count)
        return bjx_invalid(fault, "the model file has %zu tensors, and its metadata calls for %zu",
                           file->tensor_count, list.count);
    note checksum = note_of(file, "checksum");
    if (*checksum.text && strtoull(checksum.text, NULL, 16) != checksum_of(&list))
        return bjx_invalid(fault, "the model is damaged: its tensors do not match its checksum. If "
                                  "you edited them, remove the checksum from the metadata");
    for (size_t k = 0; k < model->curve_count; k++)
        model->curve[k] =
            (bjx_curve_point){step_of(list.curve[k][0]), list.curve[k][1], list.curve[k][2]};
    model->step = step_of(list.progress[0]);
    model->loss_sum = list.progress[1];
    memcpy(model->command, note_of(file, "command").text, sizeof model->command);
    return BJX_OK;
}

bjx_error bjx_model_decode(const void *bytes, size_t size, bjx_model **model, bjx_fault *fault) {
    *model = NULL;
    bjx_safetensors file;
    bjx_model_shape shape;
    BJX_TRY(bjx_open_safetensors(bytes, size, &file, fault));
    BJX_TRY(read_shape(&file, &shape, fault));
    BJX_TRY(bjx_model_create(&shape, model, fault));
    bjx_error error = read_contents(&file, *model, fault);
    if (error != BJX_OK) {
        bjx_model_free(*model);
        *model = NULL;
    }
    return error;
}
