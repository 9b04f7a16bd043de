/* The `bijex` command: finds the verb and runs it. */
#include "process.h"
#include "verbs.h"

#include <string.h>

static const bjx_verb *const verbs[] = {
    &bjx_assign_verb, &bjx_plan_verb,  &bjx_qap_verb,   &bjx_match_verb,  &bjx_generate_verb,
    &bjx_tsp_verb,    &bjx_train_verb, &bjx_sweep_verb, &bjx_verify_verb, NULL,
};

static void print_help(FILE *out) {
    bjx_print(out, "bijex finds the best one-to-one pairing.\n\n"
                   "Usage: bijex VERB FILE... [options]\n\nVerbs:\n");
    for (const bjx_verb *const *verb = verbs; *verb; verb++)
        bjx_print(out, "  %-10s%s\n", (*verb)->name, (*verb)->summary);
    bjx_print(out, "\nExamples:\n");
    for (const bjx_verb *const *verb = verbs; *verb; verb++)
        bjx_print(out, "%.*s\n", (int)strcspn((*verb)->examples, "\n"), (*verb)->examples);
    bjx_print(out, "\n`bijex VERB --help` lists a verb's options; `bijex --version` the version.\n"
                   "Exit status: 0 answered; 1 infeasible, stopped or rejected; 2 bad input.\n");
}

static int run_verb(int argc, char **argv) {
    for (const bjx_verb *const *verb = verbs; *verb; verb++)
        if (strcmp(argv[0], (*verb)->name) == 0)
            return (*verb)->run(argc, argv);
    bjx_fail("\"%s\" is not a verb. To solve a file, run `bijex assign FILE`; `bijex --help` lists "
             "the other verbs",
             argv[0]);
}

static int run(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return BJX_EXIT_BAD_INPUT;
    }
    if (argc > 2 && strcmp(argv[1], "help") == 0)
        return run_verb(2, (char *[]){argv[2], "--help", NULL});
    if (strcmp(argv[1], "--version") == 0)
        bjx_print(stdout, "bijex %s (%s)\n", BJX_VERSION, bjx_simd_name());
    else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        print_help(stdout);
    else
        return run_verb(argc - 1, argv + 1);
    return BJX_EXIT_ANSWERED;
}

int main(int argc, char **argv) {
    bjx_start_process();
    return bjx_end_process(run(argc, argv));
}
