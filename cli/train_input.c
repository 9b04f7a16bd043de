#include "train_input.h"

#include "match_input.h"
#include "process.h"
#include "tsp_input.h"

#include <stdlib.h>

/* What one example points into. */
typedef struct bjx_example_files {
    bjx_match_input graphs;
    bjx_input input;
    bjx_tsp_file cities;
    int64_t *answer;
} files;

static bjx_example read_pair(char **paths, const bjx_read_options *reading, files *read) {
    size_t skipped = 0;
    bjx_read_match((bjx_paths){paths, 2}, &(bjx_match_extras){0}, reading, &read->graphs);
    read->answer = bjx_read_mapping(paths[2], &read->graphs, &skipped);
    const bjx_match_problem *problem = &read->graphs.problem;
    return (bjx_example){.a = problem->a, .b = problem->b, .answer = read->answer};
}

static bjx_example read_tour(char **paths, const bjx_read_options *reading, files *read) {
    read->input = bjx_open_input(paths[0]);
    read->cities = bjx_pose_tsp(&read->input, reading, &(bjx_tsp_extras){0});
    bjx_input tour = bjx_open_input(paths[1]);
    if (!bjx_is_tour(&tour))
        bjx_fail("%s is not a tour; give each file of cities, and then its tour", tour.name);
    size_t count = 0, wanted = read->cities.problem.data.rows;
    read->answer = bjx_read_saved_tour(&tour, &read->cities, &count);
    if (count != wanted)
        bjx_fail("%s has %zu stops, but %s has %zu cities", tour.name, count, read->input.name,
                 wanted);
    bjx_close_input(&tour);
    return (bjx_example){.cities = &read->cities.problem, .answer = read->answer};
}

bjx_examples bjx_read_examples(bjx_model_task task, bjx_paths paths,
                               const bjx_read_options *reading) {
    size_t each = task == BJX_TASK_MATCH ? 3 : 2;
    if (paths.count % each)
        bjx_fail("each example is %s, and there are %zu files",
                 task == BJX_TASK_MATCH ? "three files: two graphs and their true pairs"
                                        : "two files: the cities and their tour",
                 paths.count);
    bjx_examples examples = {.count = paths.count / each};
    if (examples.count == 0)
        return examples;
    examples.items = bjx_allocate(examples.count, sizeof *examples.items);
    examples.names = bjx_allocate(examples.count, sizeof *examples.names);
    examples.files = bjx_allocate(examples.count, sizeof *examples.files);
    for (size_t k = 0; k < examples.count; k++) {
        char **own = paths.items + k * each;
        examples.names[k] = own[0];
        examples.items[k] =
            (task == BJX_TASK_MATCH ? read_pair : read_tour)(own, reading, &examples.files[k]);
    }
    return examples;
}

void bjx_free_examples(bjx_examples *examples) {
    for (size_t k = 0; k < examples->count; k++) {
        files *read = &examples->files[k];
        if (examples->items[k].cities) {
            bjx_tsp_file_free(&read->cities);
            bjx_close_input(&read->input);
        } else {
            bjx_free_match(&read->graphs);
        }
        free(read->answer);
    }
    free(examples->items);
    free(examples->names);
    free(examples->files);
}
