#include "qap_saved.h"

#include "bijex/sheet.h"
#include "json.h"
#include "process.h"
#include "saved.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const SIDES[] = {"facility", "location"};

static int64_t index_of(const char *text, int side, const bjx_qap_input *input, const char *place) {
    const bjx_names *names = side ? input->locations : input->facilities;
    int64_t index = 0;
    bjx_fault fault;
    if (names) {
        bjx_fail_on(bjx_names_look_up(names, text, strlen(text), SIDES[side], &index, &fault),
                    place, &fault);
        return index;
    }
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text || *end || !(fabs(number) < 0x1p53) || number != floor(number))
        bjx_fail("%s: \"%s\" is not the number of a %s", place, text, SIDES[side]);
    return (int64_t)number;
}

int64_t *bjx_read_facility_pairs(const bjx_input *file, const bjx_qap_input *input, size_t *count) {
    bjx_sheet sheet;
    bjx_fault fault;
    bjx_fail_on(bjx_read_sheet(file->bytes, file->size, "facility", 0, &sheet, &fault), file->name,
                &fault);
    int64_t *pairs = bjx_allocate(2 * sheet.rows, sizeof *pairs);
    for (int side = 0; side < 2; side++) {
        int64_t col = bjx_sheet_column(&sheet, SIDES[side]);
        if (col < 0)
            bjx_fail("%s: there is no column \"%s\"", file->name, SIDES[side]);
        for (size_t row = 0; row < sheet.rows; row++) {
            char *place = bjx_format_text("%s: line %lld", file->name, (long long)sheet.lines[row]);
            pairs[2 * row + side] =
                index_of(bjx_sheet_cell(&sheet, row, (size_t)col), side, input, place);
            free(place);
        }
    }
    *count = sheet.rows;
    bjx_sheet_free(&sheet);
    return pairs;
}

static bool has_facility_column(const bjx_input *file) {
    bjx_sheet sheet;
    bjx_fault fault;
    if (!bjx_succeeded(bjx_read_sheet(file->bytes, file->size, "facility", 0, &sheet, &fault)))
        return false;
    bjx_sheet_free(&sheet);
    return true;
}

bool bjx_is_qap_answer(const bjx_problems *matrices, const bjx_input *answer) {
    if (matrices->count != 2)
        return false;
    if (matrices->files[0]->format == BJX_FORMAT_QAPLIB)
        return true;
    if (!bjx_is_json(answer))
        return true; /* the answers to a batch are always JSON */
    json_t *document = bjx_json_parse(answer);
    bool is_single = json_is_object(document) && json_object_get(document, "permutation");
    json_decref(document);
    return is_single;
}

/* Takes `pairs`, which may come in any order. */
static bjx_qaplib_solution from_pairs(int64_t *pairs, size_t count, const bjx_qap_input *input,
                                      const char *name) {
    size_t facilities = input->problem.flow.rows;
    bjx_qaplib_solution saved = {count, bjx_allocate(facilities + count, sizeof(int64_t)),
                                 .counts_from_zero = true};
    bool *is_seen = bjx_allocate(facilities, sizeof *is_seen);
    for (size_t k = 0; k < count; k++) {
        uint64_t facility = (uint64_t)pairs[2 * k];
        if (facility >= facilities || is_seen[facility])
            bjx_fail("%s: pair number %zu repeats a facility, or names one outside the problem",
                     name, k + 1);
        is_seen[facility] = true;
        saved.permutation[facility] = pairs[2 * k + 1];
    }
    free(is_seen);
    free(pairs);
    return saved;
}

/* Names are trusted over numbers, as they survive a reordering of the files. */
static bjx_qaplib_solution from_named_pairs(const json_t *list, const bjx_qap_input *input,
                                            const char *name) {
    size_t count = json_array_size(list);
    int64_t *pairs = bjx_allocate(2 * count, sizeof *pairs);
    for (size_t k = 0; k < 2 * count; k++) {
        const char *text = json_string_value(json_array_get(json_array_get(list, k / 2), k % 2));
        if (!text)
            bjx_fail("%s: item %zu of \"pairs\" is not two names", name, k / 2);
        pairs[k] = index_of(text, (int)(k % 2), input, name);
    }
    return from_pairs(pairs, count, input, name);
}

static bjx_qaplib_solution from_json(const bjx_input *file, const bjx_qap_input *input) {
    json_t *document = bjx_json_parse(file);
    const json_t *pairs = json_object_get(document, "pairs");
    const json_t *total = json_object_get(document, "total");
    bjx_qaplib_solution saved = {.counts_from_zero = true};
    if (json_is_array(pairs) && (input->facilities || input->locations))
        saved = from_named_pairs(pairs, input, file->name);
    else
        saved.permutation = bjx_json_indices(document, "permutation", &saved.count, file->name);
    saved.has_total = total && !json_is_null(total);
    if (saved.has_total && !bjx_json_to_number(total, &saved.total))
        bjx_fail("%s: \"total\" is not a number", file->name);
    json_decref(document);
    return saved;
}

bjx_qaplib_solution bjx_read_placement(const bjx_input *file, const bjx_qap_input *input) {
    if (bjx_is_json(file))
        return from_json(file, input);
    if (has_facility_column(file)) {
        size_t count = 0;
        int64_t *pairs = bjx_read_facility_pairs(file, input, &count);
        return from_pairs(pairs, count, input, file->name);
    }
    bjx_qaplib_solution saved;
    bjx_fault fault;
    if (bjx_read_qaplib_solution(file->bytes, file->size, input->problem.flow.rows, &saved, &fault))
        bjx_fail("%s: %s; give a QAPLIB solution, CSV with the columns facility and location, or "
                 "JSON, as the answers to a batch must be",
                 file->name, fault.message);
    return saved;
}

bjx_verdict bjx_judge_placement(const bjx_problems *matrices, const bjx_qap_extras *extras,
                                const bjx_read_options *reading, const bjx_input *answer) {
    bjx_qap_input input;
    bjx_read_qap(matrices, extras, reading, &input);
    bjx_qaplib_solution saved = bjx_read_placement(answer, &input);
    bjx_qap_claim claim = {saved.count, saved.permutation, saved.has_total ? &saved.total : NULL};
    bjx_verdict verdict;
    bjx_fail_on_qap(bjx_verify_qap(&input.problem, &claim, NULL, &verdict), &input, &verdict.fault);
    size_t used = strlen(verdict.fault.message);
    if (!saved.counts_from_zero && verdict.finding == BJX_FOUND_BAD_PAIR)
        (void)snprintf(verdict.fault.message + used, sizeof verdict.fault.message - used,
                       " (counting from 0, where the file counts from 1)");
    free(saved.permutation);
    bjx_free_qap(&input);
    return verdict;
}
