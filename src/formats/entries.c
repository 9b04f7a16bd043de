/* Lists of row, column and value, which become sparse matrices. */
#include "base/status.h"
#include "formats/readers.h"

#include <inttypes.h>
#include <stdlib.h>

static bjx_value negated(bjx_value value) {
    if (value.kind == BJX_REAL || value.kind == BJX_WIDE_INTEGER)
        value.real = -value.real;
    else if (value.kind == BJX_INTEGER && value.integer == INT64_MIN)
        value.kind = BJX_UNSIGNED;
    else if (value.kind == BJX_INTEGER)
        value.integer = -value.integer;
    else if (value.kind == BJX_UNSIGNED)
        value = (bjx_value){BJX_WIDE_INTEGER, {.real = -(double)(uint64_t)value.integer}};
    else if (value.kind == BJX_PLUS_INFINITY || value.kind == BJX_MINUS_INFINITY)
        value.kind = value.kind == BJX_PLUS_INFINITY ? BJX_MINUS_INFINITY : BJX_PLUS_INFINITY;
    return value;
}

bjx_error bjx_append_mirrored(bjx_reading *reading, bjx_value value, bjx_symmetry symmetry) {
    BJX_TRY(bjx_values_append(&reading->values, value, &reading->text, reading->fault));
    if (symmetry == BJX_GENERAL)
        return BJX_OK;
    return bjx_values_append(&reading->values, symmetry == BJX_SYMMETRIC ? value : negated(value),
                             &reading->text, reading->fault);
}

static bjx_error read_index(bjx_text *text, size_t count, const char *name, uint32_t *index,
                            bjx_fault *fault) {
    size_t number = 0;
    int64_t cells_before = text->place.cell;
    if (bjx_next_count(text, &number) && number >= 1 && number <= count) {
        *index = (uint32_t)(number - 1);
        return BJX_OK;
    }
    if (text->place.cell == cells_before)
        return bjx_invalid_text(fault, bjx_line_of(text), "the entry has no %s", name);
    return bjx_invalid_text(fault, text->place, "\"%s\" is not a %s from 1 to %zu",
                            bjx_excerpt_of(text->cell).text, name, count);
}

static bjx_error read_place(bjx_text *text, const bjx_matrix *shape, bjx_entry *entry,
                            bjx_fault *fault) {
    BJX_TRY(read_index(text, shape->rows, "row", &entry->row, fault));
    return read_index(text, shape->cols, "column", &entry->col, fault);
}

bjx_error bjx_reserve_entries(bjx_reading *reading) {
    if (reading->entry_capacity >= reading->values.capacity)
        return BJX_OK;
    bjx_entry *entries = realloc(reading->entries, reading->values.capacity * sizeof *entries);
    if (!entries)
        return bjx_out_of_memory(reading->fault);
    reading->entries = entries;
    reading->entry_capacity = reading->values.capacity;
    return BJX_OK;
}

static bjx_error read_entry(bjx_reading *reading, bool is_pattern, bjx_symmetry symmetry) {
    bjx_text *text = &reading->text;
    bjx_entry entry = {0};
    BJX_TRY(read_place(text, &reading->file->matrix, &entry, reading->fault));
    bjx_value value = {BJX_INTEGER, {1}};
    if (!is_pattern && !bjx_next_value(text, &value))
        return bjx_invalid_text(reading->fault, bjx_line_of(text), "the entry has no cost");
    size_t first = reading->values.count;
    BJX_TRY(bjx_append_mirrored(reading, value, entry.row == entry.col ? BJX_GENERAL : symmetry));
    if (text->next && bjx_next_cell(text))
        return bjx_invalid_text(reading->fault, text->place, "\"%s\" follows a complete entry",
                                bjx_excerpt_of(text->cell).text);
    BJX_TRY(bjx_reserve_entries(reading));
    reading->entries[first] = entry;
    if (reading->values.count > first + 1)
        reading->entries[first + 1] = (bjx_entry){entry.col, entry.row};
    return BJX_OK;
}

/* A counting sort by row. `offsets` is zeroed, with two elements more than there are rows. */
static void sort_by_row(const bjx_reading *reading, int64_t *offsets, int64_t *indices,
                        size_t *order) {
    for (size_t k = 0; k < reading->values.count; k++)
        offsets[reading->entries[k].row + 2]++;
    for (size_t row = 0; row < reading->file->matrix.rows; row++)
        offsets[row + 2] += offsets[row + 1];
    for (size_t k = 0; k < reading->values.count; k++) {
        int64_t slot = offsets[reading->entries[k].row + 1]++;
        indices[slot] = reading->entries[k].col;
        order[slot] = k;
    }
}

static bjx_error sort_into_rows(bjx_reading *reading) {
    bjx_matrix *matrix = &reading->file->matrix;
    size_t count = reading->values.count;
    int64_t *offsets = calloc(matrix->rows + 2, sizeof *offsets);
    int64_t *indices = malloc((count + 1) * sizeof *indices);
    size_t *order = malloc((count + 1) * sizeof *order);
    matrix->offsets = offsets;
    matrix->indices = indices;
    matrix->index_type = BJX_INT64;
    if (!offsets || !indices || !order) {
        free(order);
        return bjx_out_of_memory(reading->fault);
    }
    sort_by_row(reading, offsets, indices, order);
    bjx_error error = bjx_values_gather(&reading->values, order, count, reading->fault);
    free(order);
    return error;
}

/* Reads the text again to find the two lines, which spares every entry a line number. */
static bjx_error refuse_repeat(const bjx_reading *reading, bjx_text text, bjx_entry repeated,
                               bjx_symmetry symmetry) {
    int64_t first_line = 0;
    bjx_entry entry = {0};
    while (bjx_next_line(&text)) {
        BJX_TRY(read_place(&text, &reading->file->matrix, &entry, reading->fault));
        bool is_same = entry.row == repeated.row && entry.col == repeated.col;
        bool is_mirror = entry.row == repeated.col && entry.col == repeated.row;
        if (!is_same && !(is_mirror && symmetry != BJX_GENERAL))
            continue;
        if (first_line)
            break;
        first_line = text.place.line;
    }
    return bjx_invalid_text(reading->fault, bjx_line_of(&text),
                            "row %" PRIu32 ", column %" PRIu32
                            " already has a cost, from line %" PRId64,
                            entry.row + 1, entry.col + 1, first_line);
}

bjx_error bjx_build_rows(bjx_reading *reading, bool *has_repeat, bjx_entry *repeated) {
    BJX_TRY(sort_into_rows(reading));
    const bjx_matrix *matrix = &reading->file->matrix;
    const int64_t *offsets = matrix->offsets;
    const int64_t *indices = matrix->indices;
    uint32_t *seen_in = calloc(matrix->cols + 1, sizeof *seen_in); /* a row, from 1 */
    if (!seen_in)
        return bjx_out_of_memory(reading->fault);
    *has_repeat = false;
    for (uint32_t row = 0; row < matrix->rows && !*has_repeat; row++)
        for (int64_t k = offsets[row]; k < offsets[row + 1] && !*has_repeat; k++) {
            *repeated = (bjx_entry){row, (uint32_t)indices[k]};
            *has_repeat = seen_in[repeated->col] == row + 1;
            seen_in[repeated->col] = row + 1;
        }
    free(seen_in);
    return BJX_OK;
}

bjx_error bjx_read_entries(bjx_reading *reading, bool is_pattern, bjx_symmetry symmetry,
                           size_t *line_count) {
    bjx_text start = reading->text;
    for (*line_count = 0; bjx_next_line(&reading->text); ++*line_count)
        BJX_TRY(read_entry(reading, is_pattern, symmetry));
    bool has_repeat = false;
    bjx_entry repeated = {0};
    BJX_TRY(bjx_build_rows(reading, &has_repeat, &repeated));
    return has_repeat ? refuse_repeat(reading, start, repeated, symmetry) : BJX_OK;
}
