#include "problems.h"

#include "process.h"

#include <stdlib.h>

static bjx_source read_source(const char *path, const bjx_read_options *options) {
    bjx_source source = {.input = bjx_open_input(path)};
    bjx_fault fault;
    bjx_fail_on(
        bjx_read_matrix(source.input.bytes, source.input.size, options, &source.file, &fault),
        source.input.name, &fault);
    if (!source.file.in_place)
        bjx_close_input(&source.input);
    return source;
}

bjx_problems bjx_read_problems(bjx_paths paths, const bjx_read_options *options) {
    bjx_source *sources = bjx_allocate(paths.count, sizeof *sources);
    bjx_problems problems = {.sources = sources, .source_count = paths.count};
    for (size_t k = 0; k < paths.count; k++) {
        sources[k] = read_source(paths.items[k], options);
        problems.count += sources[k].file.count;
        problems.is_batch |= k > 0 || sources[k].file.is_stack;
    }
    problems.matrices = bjx_allocate(problems.count, sizeof *problems.matrices);
    problems.files = bjx_allocate(problems.count, sizeof(bjx_matrix_file *));
    problems.names = bjx_allocate(problems.count, sizeof *problems.names);
    for (size_t k = 0, next = 0; k < paths.count; k++)
        for (size_t index = 0; index < sources[k].file.count; index++, next++) {
            const char *name = sources[k].input.name;
            problems.matrices[next] = bjx_matrix_file_at(&sources[k].file, index);
            problems.files[next] = &sources[k].file;
            problems.names[next] = sources[k].file.is_stack
                                       ? bjx_format_text("%s[%zu]", name, index)
                                       : bjx_format_text("%s", name);
        }
    return problems;
}

void bjx_check_direction(const bjx_problems *problems, bool maximize) {
    bjx_fault fault;
    for (size_t k = 0; k < problems->source_count; k++)
        if (problems->sources[k].file.format == BJX_FORMAT_QAPLIB)
            bjx_fail("%s: this holds two matrices, as QAPLIB files do; solve it with `bijex qap`",
                     problems->sources[k].input.name);
    for (size_t k = 0; k < problems->source_count; k++)
        bjx_fail_on(bjx_check_infinities(&problems->sources[k].file, maximize, &fault),
                    problems->sources[k].input.name, &fault);
}

void bjx_free_problems(bjx_problems *problems) {
    for (size_t k = 0; k < problems->count; k++)
        free(problems->names[k]);
    for (size_t k = 0; k < problems->source_count; k++) {
        bjx_matrix_file_free(&problems->sources[k].file);
        bjx_close_input(&problems->sources[k].input);
    }
    free(problems->names);
    free(problems->files);
    free(problems->matrices);
    free(problems->sources);
}
