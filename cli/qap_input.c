#include "qap_input.h"

#include "process.h"
#include "qap_saved.h"

#include <stdlib.h>
#include <string.h>

enum {
    FLOW,
    DISTANCE,
    LINEAR
};

/* A list of flows need not name a facility in both of its columns. */
static bjx_names *join_names(const bjx_matrix_file *file, const char *path) {
    if (!file->row_names)
        return NULL;
    bjx_names *joined = bjx_need(bjx_names_create());
    const bjx_names *sides[] = {file->row_names, file->col_names};
    for (size_t side = 0; side < 2; side++)
        for (size_t k = 0; k < bjx_names_count(sides[side]); k++) {
            const char *name = bjx_name_at(sides[side], k);
            int64_t index = 0;
            bjx_fault fault;
            if (side == 1 && !file->matrix.offsets)
                bjx_fail_on(bjx_names_look_up(joined, name, strlen(name), "row", &index, &fault),
                            path, &fault);
            if (bjx_names_add(joined, name, strlen(name)) < 0)
                bjx_fail("out of memory");
        }
    if (bjx_names_count(joined) > BJX_QAP_MAX_SIDE)
        bjx_fail("%s: it has %zu names; the limit is %d", path, bjx_names_count(joined),
                 BJX_QAP_MAX_SIDE);
    return joined;
}

/* Where each of a file's rows, or columns, belongs among the `wanted`. */
static int64_t *find_places(const bjx_names *given, size_t count, const bjx_names *wanted,
                            const char *kind, const char *path) {
    int64_t *places = bjx_allocate(count, sizeof *places);
    for (size_t k = 0; k < count; k++) {
        const char *name = bjx_name_at(given, k);
        bjx_fault fault;
        bjx_fail_on(bjx_names_look_up(wanted, name, strlen(name), kind, &places[k], &fault), path,
                    &fault);
    }
    return places;
}

/* Makes a dense copy in the order of the names. Cells that the file lacks are marked missing. */
static void arrange(const bjx_matrix_file *file, const char *path, int role, bjx_qap_input *input) {
    const bjx_names *rows = role == DISTANCE ? input->locations : input->facilities;
    const bjx_names *cols = role == FLOW ? input->facilities : input->locations;
    if (!rows || !cols)
        bjx_fail("%s: it has names, so flow and distance need them too", path);
    const bjx_matrix *from = &file->matrix;
    int64_t *row_places = find_places(file->row_names, from->rows, rows, "facility", path);
    int64_t *col_places = find_places(file->col_names, from->cols, cols, "location", path);
    size_t width = bjx_names_count(cols), cells = bjx_names_count(rows) * width;
    uint64_t *values = input->owned[role] = bjx_allocate(cells, sizeof *values + 1);
    uint8_t *missing = memset(values + cells, 1, cells);
    const int64_t *offsets = from->offsets, *indices = from->indices;
    bjx_matrix entries = {from->values, from->dtype, 1, offsets ? (size_t)offsets[from->rows] : 0,
                          .forbidden = from->forbidden};
    for (int64_t i = 0; i < (int64_t)from->rows; i++)
        for (int64_t k = offsets ? offsets[i] : 0;
             k < (offsets ? offsets[i + 1] : (int64_t)from->cols); k++) {
            size_t cell =
                (size_t)row_places[i] * width + (size_t)col_places[offsets ? indices[k] : k];
            bjx_total number = {0};
            missing[cell] = !bjx_cost_at(offsets ? &entries : from, offsets ? 0 : i, k, &number);
            memcpy(&values[cell], number.is_integer ? (void *)&number.low : &number.value,
                   sizeof *values);
        }
    input->matrices[role] = (bjx_matrix){values, from->dtype == BJX_INT32 ? BJX_INT64 : from->dtype,
                                         bjx_names_count(rows), width, .forbidden = missing};
    free(row_places);
    free(col_places);
}

static void take_matrix(const bjx_problems *from, size_t index, int role, bjx_qap_input *input) {
    const bjx_matrix_file *file = from->files[index];
    bjx_place infinity = file->plus_infinity.line ? file->plus_infinity : file->minus_infinity;
    if (infinity.line)
        bjx_fail("%s: line %lld, cell %lld: this is infinite; give a large number instead",
                 from->names[index], (long long)infinity.line, (long long)infinity.cell);
    input->matrices[role] = from->matrices[index];
    if (file->row_names)
        arrange(file, from->names[index], role, input);
}

static void read_linear(const char *path, const bjx_read_options *reading, bjx_qap_input *input) {
    bjx_read_options options = *reading;
    if (options.format == BJX_FORMAT_QAPLIB)
        options.format = BJX_FORMAT_AUTO;
    input->linear_file = bjx_read_problems((bjx_paths){(char *[]){(char *)path}, 1}, &options);
    if (input->linear_file.count != 1)
        bjx_fail("%s: --linear takes one matrix", path);
    take_matrix(&input->linear_file, 0, LINEAR, input);
    input->problem.linear = &input->matrices[LINEAR];
}

void bjx_read_qap(const bjx_problems *matrices, const bjx_qap_extras *extras,
                  const bjx_read_options *reading, bjx_qap_input *input) {
    if (matrices->count != 2)
        bjx_fail("%s: give one QAPLIB file, or a matrix of flows and then one of distances. "
                 "If this is QAPLIB in an unusual layout, add --format qaplib",
                 matrices->sources[0].input.name);
    *input = (bjx_qap_input){
        .name = matrices->source_count == 1
                    ? bjx_format_text("%s", matrices->sources[0].input.name)
                    : bjx_format_text("%s and %s", matrices->names[0], matrices->names[1]),
        .facilities = join_names(matrices->files[FLOW], matrices->names[FLOW]),
        .locations = join_names(matrices->files[DISTANCE], matrices->names[DISTANCE]),
    };
    take_matrix(matrices, FLOW, FLOW, input);
    take_matrix(matrices, DISTANCE, DISTANCE, input);
    input->problem.flow = input->matrices[FLOW];
    input->problem.distance = input->matrices[DISTANCE];
    if (extras->linear)
        read_linear(extras->linear, reading, input);
    if (extras->fixed) {
        bjx_input file = bjx_open_input(extras->fixed);
        input->problem.fixed = bjx_read_facility_pairs(&file, input, &input->problem.fixed_count);
        bjx_close_input(&file);
    }
}

void bjx_free_qap(bjx_qap_input *input) {
    for (int role = FLOW; role <= LINEAR; role++)
        free(input->owned[role]);
    free((void *)input->problem.fixed);
    free(input->name);
    bjx_names_destroy(input->facilities);
    bjx_names_destroy(input->locations);
    bjx_free_problems(&input->linear_file);
}

void bjx_fail_on_qap(bjx_error error, const bjx_qap_input *input, const bjx_fault *fault) {
    if (error == BJX_OK)
        return;
    const bjx_names *rows = strncmp(fault->message, "distance", strlen("distance"))
                                ? input->facilities
                                : input->locations;
    const bjx_names *cols =
        strncmp(fault->message, "flow", strlen("flow")) ? input->locations : input->facilities;
    if (rows && cols && fault->row >= 0 && fault->col >= 0)
        bjx_fail("%s: %s (\"%s\", \"%s\")", input->name, fault->message,
                 bjx_name_at(rows, (size_t)fault->row), bjx_name_at(cols, (size_t)fault->col));
    bjx_fail("%s: %s", input->name, fault->message);
}
