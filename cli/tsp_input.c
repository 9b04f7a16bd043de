#include "tsp_input.h"

#include "bijex/sheet.h"
#include "process.h"
#include "saved.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Those of the other verbs' answers, in which "city" may be a name. */
#define OTHER_HEADINGS "row|col|task|sensor|facility"

const char *bjx_parse_tsp_data(const char *text, void *target) {
    bjx_tsp_data *data = target;
    for (*data = BJX_DATA_AUTO; bjx_tsp_data_name(*data); ++*data)
        if (strcasecmp(text, bjx_tsp_data_name(*data)) == 0)
            return NULL;
    return "distances, points or latlon";
}

/* By name if the cities have names, and otherwise by index. */
static int64_t city_of(const bjx_tsp_file *file, const char *text, const char *subject) {
    int64_t city = 0;
    bjx_fault fault;
    if (file->names) {
        bjx_fail_on(bjx_names_look_up(file->names, text, strlen(text), "city", &city, &fault),
                    subject, &fault);
        return city;
    }
    char *end = NULL;
    city = strtoll(text, &end, 10);
    if (end == text || *end)
        bjx_fail("%s: \"%s\" is not an index, and the cities have no names", subject, text);
    return city;
}

bjx_tsp_file bjx_pose_tsp(const bjx_input *input, const bjx_read_options *reading,
                          const bjx_tsp_extras *extras) {
    bjx_tsp_file file;
    bjx_fault fault;
    bjx_fail_on(bjx_read_tsp(input->bytes, input->size, reading, extras->data, &file, &fault),
                input->name, &fault);
    if (extras->start)
        file.problem.start = city_of(&file, extras->start, "--start");
    if (extras->end)
        file.problem.end = city_of(&file, extras->end, "--end");
    file.problem.is_path = extras->end != NULL;
    return file;
}

bool bjx_is_tour(const bjx_input *input) {
    if (bjx_is_json(input)) {
        json_t *document = bjx_json_parse(input);
        bool has_tour = json_object_get(document, "tour") != NULL;
        json_decref(document);
        return has_tour;
    }
    if (bjx_tsp_contents_of(input->bytes, input->size) == BJX_HOLDS_TSPLIB_TOUR)
        return true;
    bjx_sheet sheet;
    bjx_fault fault;
    bjx_error error =
        bjx_read_sheet(input->bytes, input->size, "city|" OTHER_HEADINGS, 0, &sheet, &fault);
    bool has_cities = bjx_succeeded(error) && bjx_sheet_column(&sheet, OTHER_HEADINGS) < 0;
    bjx_sheet_free(&sheet);
    return has_cities;
}

typedef struct saved_tour {
    int64_t *cities;
    size_t count;
    bool has_total;
    bjx_total total;
    double *legs; /* NULL, or a claimed distance for each stop; NaN for none */
} saved_tour;

/* Names are trusted over indices, as they survive a reordering of the file. */
static void read_json(const bjx_input *input, const bjx_tsp_file *file, saved_tour *saved) {
    json_t *document = bjx_json_parse(input);
    const json_t *names = json_object_get(document, "cities");
    saved->cities = bjx_json_indices(document, "tour", &saved->count, input->name);
    for (size_t k = 0; file->names && json_array_size(names) == saved->count && k < saved->count;
         k++)
        if (json_is_string(json_array_get(names, k)))
            saved->cities[k] =
                city_of(file, json_string_value(json_array_get(names, k)), input->name);
    const json_t *total = json_object_get(document, "total");
    saved->has_total = total && !json_is_null(total);
    if (saved->has_total && !bjx_json_to_number(total, &saved->total))
        bjx_fail("%s: \"total\" is not a number", input->name);
    json_decref(document);
}

static void read_csv(const bjx_input *input, const bjx_tsp_file *file, saved_tour *saved) {
    bjx_sheet sheet;
    bjx_fault fault;
    bjx_fail_on(bjx_read_sheet(input->bytes, input->size, "city", 0, &sheet, &fault), input->name,
                &fault);
    size_t city = (size_t)bjx_sheet_column(&sheet, "city");
    int64_t leg = bjx_sheet_column(&sheet, "leg");
    saved->count = sheet.rows;
    saved->cities = bjx_allocate(sheet.rows, sizeof *saved->cities);
    saved->legs = leg < 0 ? NULL : bjx_allocate(sheet.rows, sizeof *saved->legs);
    for (size_t k = 0; k < sheet.rows; k++) {
        saved->cities[k] = city_of(file, bjx_sheet_cell(&sheet, k, city), input->name);
        bjx_total length;
        if (leg < 0)
            continue;
        bjx_fail_on(bjx_sheet_number(&sheet, k, (size_t)leg, &length, &fault), input->name, &fault);
        saved->legs[k] = length.value;
    }
    bjx_sheet_free(&sheet);
}

static saved_tour read_saved(const bjx_input *input, const bjx_tsp_file *file) {
    saved_tour saved = {0};
    bjx_fault fault;
    if (bjx_is_json(input))
        read_json(input, file, &saved);
    else if (bjx_tsp_contents_of(input->bytes, input->size) != BJX_HOLDS_TSPLIB_TOUR)
        read_csv(input, file, &saved);
    else
        bjx_fail_on(bjx_read_tour(input->bytes, input->size, &saved.cities, &saved.count, &fault),
                    input->name, &fault);
    return saved;
}

int64_t *bjx_read_saved_tour(const bjx_input *input, const bjx_tsp_file *file, size_t *count) {
    saved_tour saved = read_saved(input, file);
    free(saved.legs);
    *count = saved.count;
    return saved.cities;
}

static void check_legs(const saved_tour *saved, const bjx_total *legs, bjx_verdict *verdict) {
    for (size_t k = 0; verdict->accepted && saved->legs && k < saved->count; k++) {
        if (!(fabs(saved->legs[k] - legs[k].value) > BJX_SAVED_PRECISION * fabs(legs[k].value)))
            continue;
        verdict->finding = BJX_FOUND_WRONG_TOTAL;
        verdict->accepted = false;
        (void)snprintf(verdict->fault.message, sizeof verdict->fault.message,
                       "the answer gives stop %zu a leg of %s, but it is %s", k,
                       bjx_numeral_of((bjx_total){.value = saved->legs[k]}, 0).text,
                       bjx_numeral_of(legs[k], 0).text);
    }
}

bjx_verdict bjx_judge_tour(const char *problem_path, const bjx_read_options *reading,
                           const bjx_tsp_extras *extras, const bjx_input *answer) {
    bjx_input input = bjx_open_input(problem_path);
    bjx_tsp_file file = bjx_pose_tsp(&input, reading, extras);
    saved_tour saved = read_saved(answer, &file);
    bjx_tour_claim claim = {saved.cities, saved.count, saved.has_total ? &saved.total : NULL};
    bjx_total *legs = bjx_allocate(saved.count, sizeof *legs);
    bjx_verdict verdict;
    bjx_fail_on(bjx_verify_tour(&file.problem, &claim, legs, &verdict), input.name, &verdict.fault);
    check_legs(&saved, legs, &verdict);
    if (verdict.finding == BJX_FOUND_FEASIBLE || verdict.finding == BJX_FOUND_WRONG_TOTAL) {
        size_t used = strlen(verdict.fault.message);
        (void)snprintf(verdict.fault.message + used, sizeof verdict.fault.message - used,
                       "; its total is %s", bjx_numeral_of(verdict.total, 0).text);
    }
    free(legs);
    free(saved.cities);
    free(saved.legs);
    bjx_tsp_file_free(&file);
    bjx_close_input(&input);
    return verdict;
}
