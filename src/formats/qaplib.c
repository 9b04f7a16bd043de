/* QAPLIB's solution files. Its instances are laid out as OR-Library's are, and read with them. */
#include "base/status.h"
#include "formats/dialect.h"
#include "formats/readers.h"

#include <stdlib.h>

static size_t count_cells(bjx_text text, int64_t *on_first_line) {
    size_t count = 0;
    while (bjx_next_line(&text)) {
        int64_t cells = bjx_count_cells(text);
        *on_first_line = count ? *on_first_line : cells;
        count += (size_t)cells;
    }
    return count;
}

static bjx_error read_number(bjx_text *text, bool is_whole, bjx_value *value, bjx_fault *fault) {
    while (!bjx_next_value(text, value))
        if (!bjx_next_line(text))
            return bjx_invalid(fault, "the solution ends too soon");
    if (is_whole ? value->kind == BJX_INTEGER && value->integer >= 0 : value->kind <= BJX_REAL)
        return BJX_OK;
    return bjx_invalid_text(fault, text->place, "\"%s\" is not %s", bjx_excerpt_of(text->cell).text,
                            is_whole ? "a size or a location" : "a total");
}

static bjx_error read_solution(bjx_text text, size_t facilities, bjx_qaplib_solution *solution,
                               bjx_fault *fault) {
    int64_t on_first_line = 0;
    size_t count = count_cells(text, &on_first_line);
    size_t header = count == facilities       ? 0
                    : on_first_line <= 2      ? (size_t)on_first_line
                    : count == facilities + 2 ? 2
                                              : 0;
    bjx_value value = {0};
    for (size_t k = header; k > 0; k--)
        BJX_TRY(read_number(&text, k == 2, &value, fault));
    solution->has_total = header > 0;
    solution->total = value.kind == BJX_INTEGER ? bjx_integer_total(value.integer)
                                                : (bjx_total){.value = value.real};
    solution->permutation = calloc(count + 1, sizeof *solution->permutation);
    if (!solution->permutation)
        return bjx_out_of_memory(fault);
    for (; solution->count < count - header; solution->count++) {
        BJX_TRY(read_number(&text, true, &value, fault));
        solution->permutation[solution->count] = value.integer;
        solution->counts_from_zero |= value.integer == 0;
    }
    for (size_t k = 0; k < solution->count; k++)
        solution->permutation[k] -= !solution->counts_from_zero;
    return BJX_OK;
}

bjx_error bjx_read_qaplib_solution(const void *bytes, size_t size, size_t facilities,
                                   bjx_qaplib_solution *solution, bjx_fault *fault) {
    *solution = (bjx_qaplib_solution){0};
    char *copy = malloc(size + 1);
    if (!copy)
        return bjx_out_of_memory(fault);
    for (size_t k = 0; k < size; k++)
        copy[k] = (char)(((const char *)bytes)[k] == ',' ? ' ' : ((const char *)bytes)[k]);
    bjx_span span = {copy, copy + size};
    bjx_prepare_numbers();
    bjx_error error = bjx_check_is_text(span, fault);
    if (error == BJX_OK)
        error = read_solution(bjx_text_open(span), facilities, solution, fault);
    free(copy);
    if (error != BJX_OK) {
        free(solution->permutation);
        *solution = (bjx_qaplib_solution){0};
    }
    return error;
}
