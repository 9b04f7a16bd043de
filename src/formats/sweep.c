/* A sweep's table as CSV. */
#include "bijex/sweep.h"

#include "base/status.h"
#include "bijex/sheet.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum kind {
    TEXT,
    WHOLE,
    REAL
} kind;

typedef struct column {
    const char *heading, *as_found; /* the second is as bjx_sheet_column takes it */
    kind kind;
    size_t offset;
} column;

#define COLUMN(field, kind)                                                                        \
    { #field, #field, kind, offsetof(bjx_sweep_row, field) }

/* The settings, which tell a row from every other; then what was measured. */
static const column COLUMNS[] = {
    COLUMN(graphs, TEXT),
    COLUMN(nodes, WHOLE),
    COLUMN(degree, REAL),
    COLUMN(noise, REAL),
    COLUMN(method, TEXT),
    COLUMN(model, TEXT),
    COLUMN(trials, WHOLE),
    COLUMN(seed, WHOLE),
    COLUMN(accuracy, REAL),
    COLUMN(error, REAL),
    {"edge_ratio", "edgeratio", REAL, offsetof(bjx_sweep_row, edge_ratio)},
    COLUMN(seconds, REAL),
    COLUMN(easy, WHOLE),
    COLUMN(hard, WHOLE),
    COLUMN(impossible, WHOLE),
    COLUMN(regime, TEXT),
};

enum {
    COLUMN_COUNT = sizeof COLUMNS / sizeof *COLUMNS,
    SETTINGS_BYTES = offsetof(bjx_sweep_row, accuracy)
};

static void write_cell(FILE *out, const bjx_sweep_row *row, const column *of) {
    const void *field = (const char *)row + of->offset;
    if (of->kind == TEXT)
        (void)fputs(field, out);
    else if (of->kind == WHOLE)
        (void)fprintf(out, "%" PRIu64, *(const uint64_t *)field);
    else
        (void)fputs(bjx_numeral_of((bjx_total){.value = *(const double *)field}, 0).text, out);
}

char *bjx_write_sweep(const bjx_sweep *sweep) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (size_t col = 0; col < COLUMN_COUNT; col++)
        (void)fprintf(out, "%s%c", COLUMNS[col].heading, col + 1 < COLUMN_COUNT ? ',' : '\n');
    for (const bjx_sweep_row *row = sweep->rows; row < sweep->rows + sweep->row_count; row++)
        for (size_t col = 0; *row->regime && col < COLUMN_COUNT; col++) {
            write_cell(out, row, &COLUMNS[col]);
            (void)fputc(col + 1 < COLUMN_COUNT ? ',' : '\n', out);
        }
    bool has_failed = ferror(out);
    if (fclose(out) == 0 && !has_failed)
        return text;
    free(text);
    return NULL;
}

static bjx_error read_cell(const bjx_sheet *sheet, size_t line, const column *of,
                           bjx_sweep_row *row, bjx_fault *fault) {
    int64_t col = bjx_sheet_column(sheet, of->as_found);
    if (col < 0)
        return bjx_invalid(fault, "this is not a saved sweep: it has no column %s", of->heading);
    void *field = (char *)row + of->offset;
    const char *text = bjx_sheet_cell(sheet, line, (size_t)col);
    if (of->kind == TEXT) {
        size_t room =
            of->offset == offsetof(bjx_sweep_row, model) ? sizeof row->model : sizeof row->method;
        (void)snprintf(field, room, "%s", text);
        return BJX_OK;
    }
    bjx_total number;
    BJX_TRY(bjx_sheet_number(sheet, line, (size_t)col, &number, fault));
    if (!(number.value >= 0 && isfinite(number.value)))
        return bjx_invalid(fault, "line %" PRId64 ": the %s is not a number from 0",
                           sheet->lines[line], of->heading);
    if (of->kind == WHOLE)
        *(uint64_t *)field = strtoull(text, NULL, 10);
    else
        *(double *)field = number.value;
    return BJX_OK;
}

static bjx_error take_over(const bjx_sheet *sheet, size_t line, bjx_sweep *sweep,
                           bjx_fault *fault) {
    bjx_sweep_row saved = {0};
    for (size_t col = 0; col < COLUMN_COUNT; col++)
        BJX_TRY(read_cell(sheet, line, &COLUMNS[col], &saved, fault));
    if (strcmp(saved.regime, "easy") != 0 && strcmp(saved.regime, "hard") != 0 &&
        strcmp(saved.regime, "impossible") != 0)
        return bjx_invalid(fault, "line %" PRId64 ": the regime is not easy, hard or impossible",
                           sheet->lines[line]);
    for (bjx_sweep_row *row = sweep->rows; row < sweep->rows + sweep->row_count; row++)
        if (memcmp((const char *)row, (const char *)&saved, SETTINGS_BYTES) == 0) {
            *row = saved;
            return BJX_OK;
        }
    return bjx_invalid(fault,
                       "line %" PRId64 " is of a sweep with other settings; repeat them, or save "
                       "this sweep under another name",
                       sheet->lines[line]);
}

/* A point's class depends on all its methods, so one that lacks any is measured again. */
static void forget_partial_points(bjx_sweep *sweep) {
    for (size_t first = 0; first < sweep->row_count; first += sweep->method_count) {
        bool is_whole = true;
        for (size_t k = first; k < first + sweep->method_count; k++)
            is_whole &= *sweep->rows[k].regime != '\0';
        for (size_t k = first; !is_whole && k < first + sweep->method_count; k++)
            memset(sweep->rows[k].regime, 0, sizeof sweep->rows[k].regime);
    }
}

bjx_error bjx_resume_sweep(const void *csv, size_t size, bjx_sweep *sweep, bjx_fault *fault) {
    if (size == 0)
        return BJX_OK;
    bjx_sheet sheet;
    bjx_error error = bjx_read_sheet(csv, size, "regime", 0, &sheet, fault);
    if (error != BJX_OK) {
        bjx_fault_append(fault, "; so it is not a saved sweep");
        return error;
    }
    if (sheet.rows > BJX_SWEEP_MAX_ROWS)
        error = bjx_invalid(fault, "a saved sweep has at most %d rows", BJX_SWEEP_MAX_ROWS);
    for (size_t line = 0; error == BJX_OK && line < sheet.rows; line++)
        error = take_over(&sheet, line, sweep, fault);
    forget_partial_points(sweep);
    bjx_sheet_free(&sheet);
    return error;
}
