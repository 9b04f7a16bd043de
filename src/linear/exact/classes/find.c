/* Classes are found on the matrix as it is stored: first of its lines, and then of the positions
 * along them, from one line of each class. Both are checked byte for byte. */
#include "linear/exact/census.h"
#include "linear/exact/classes/classes.h"

#include <string.h>

/* It gives up if this many lines have no twin among them, relative to the root of the classes
 * allowed. A problem within the limit then shows about four pairs. */
static const double PROBE_PER_ROOT = 3;

static bjx_classes take_classes(bjx_workspace *workspace, int32_t members, int32_t most) {
    bjx_classes classes = {.class_of = BJX_TAKE(workspace, members, int32_t)};
    classes.first = BJX_TAKE(workspace, most, int32_t);
    classes.sizes = BJX_TAKE(workspace, (size_t)most + 1, int32_t);
    return classes;
}

/* False if the member starts one class too many. */
static bool enrol(bjx_classes *classes, int32_t member, int32_t eldest, int32_t most) {
    if (eldest == member) {
        if (classes->count == most)
            return false;
        classes->first[classes->count] = member;
        classes->sizes[classes->count] = 0;
        classes->class_of[member] = classes->count++;
    }
    classes->class_of[member] = classes->class_of[eldest];
    classes->sizes[classes->class_of[member]]++;
    return true;
}

typedef struct finder {
    const bjx_source *source;
    const bjx_solver *solver;
    int32_t line_count, length, most;
    bjx_classes *lines, *positions;
} finder;

static const char *line_at(const finder *f, int32_t line) {
    return f->source->lines + line * f->source->stored_pitch;
}

static bjx_outcome classify_lines(const finder *f) {
    bjx_workspace *workspace = f->solver->workspace;
    bjx_census census = bjx_open_census(workspace, f->line_count, (size_t)f->most + 1, f->length,
                                        f->source->stored_cost_size);
    *f->lines = take_classes(workspace, f->line_count, f->most);
    if (workspace->failed)
        return BJX_NO_MEMORY;
    int32_t probe = (int32_t)(PROBE_PER_ROOT * __builtin_sqrt(f->most));
    for (int32_t line = 0; line < f->line_count; line++)
        if (!enrol(f->lines, line, bjx_find_eldest(&census, line, line_at(f, line)), f->most) ||
            (line == probe && f->lines->count > probe) ||
            bjx_stop_after(f->solver->stop, 64 + f->length / 4))
            return BJX_DECLINED;
    return BJX_SOLVED;
}

static void hash_positions(const finder *f, uint64_t *hashes) {
    size_t size = f->source->stored_cost_size;
    memset(hashes, 0, f->length * sizeof *hashes);
    for (int32_t k = 0; k < f->lines->count && !bjx_stop_after(f->solver->stop, f->length); k++) {
        const char *costs = line_at(f, f->lines->first[k]);
        for (int32_t at = 0; at < f->length; at++)
            hashes[at] = bjx_fold_bits(hashes[at], bjx_cost_bits(costs, at, size));
    }
}

static bool are_positions_equal(const finder *f, const int32_t *eldest) {
    size_t size = f->source->stored_cost_size;
    uint64_t differences = 0;
    for (int32_t k = 0; k < f->lines->count && !bjx_stop_after(f->solver->stop, f->length); k++) {
        const char *costs = line_at(f, f->lines->first[k]);
        for (int32_t at = 0; at < f->length; at++)
            differences |= bjx_cost_bits(costs, at, size) ^ bjx_cost_bits(costs, eldest[at], size);
    }
    return differences == 0 && !f->solver->stop->stopped;
}

static bjx_outcome classify_positions(const finder *f) {
    bjx_workspace *workspace = f->solver->workspace;
    bjx_census census =
        bjx_open_census(workspace, f->length, (size_t)f->most + 1, 1, sizeof(uint64_t));
    uint64_t *hashes = BJX_TAKE(workspace, f->length, uint64_t);
    int32_t *eldest = BJX_TAKE(workspace, f->length, int32_t);
    *f->positions = take_classes(workspace, f->length, f->most);
    if (workspace->failed)
        return BJX_NO_MEMORY;
    hash_positions(f, hashes);
    for (int32_t at = 0; at < f->length; at++) {
        eldest[at] = bjx_find_eldest(&census, at, &hashes[at]);
        if (!enrol(f->positions, at, eldest[at], f->most))
            return BJX_DECLINED;
    }
    return are_positions_equal(f, eldest) ? BJX_SOLVED : BJX_DECLINED;
}

bjx_outcome bjx_find_classes(const bjx_source *source, const bjx_solver *solver, int32_t most,
                             bjx_classes *rows, bjx_classes *cols) {
    finder f = source->stored
                   ? (finder){source, solver, source->rows, source->cols, most, rows, cols}
                   : (finder){source, solver, source->cols, source->rows, most, cols, rows};
    bjx_outcome outcome = classify_lines(&f);
    return outcome == BJX_SOLVED ? classify_positions(&f) : outcome;
}
