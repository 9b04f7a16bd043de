/* The verbs of the command. Each has a file of its own, a line here and a row in main.c. */
#ifndef BJX_CLI_VERBS_H
#define BJX_CLI_VERBS_H

typedef struct bjx_verb {
    const char *name;
    const char *summary;               /* one line, for the list of verbs */
    const char *usage;                 /* the forms of the call, and what it does */
    const char *examples;              /* the first line also stands in the general help */
    int (*run)(int argc, char **argv); /* argv[0] is the verb; returns the exit status */
} bjx_verb;

extern const bjx_verb bjx_assign_verb;
extern const bjx_verb bjx_qap_verb;
extern const bjx_verb bjx_match_verb;
extern const bjx_verb bjx_generate_verb;
extern const bjx_verb bjx_plan_verb;
extern const bjx_verb bjx_tsp_verb;
extern const bjx_verb bjx_train_verb;
extern const bjx_verb bjx_sweep_verb;
extern const bjx_verb bjx_verify_verb;

#endif
