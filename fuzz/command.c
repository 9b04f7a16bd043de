/* What only the command reads: plan's tables and events, fixed pairs, and saved answers.
 *
 * It runs a verb in this process. A refusal, which would end the process and so frees nothing,
 * jumps back here instead; that is why scripts/fuzz does not look for leaks in this target. */
#include "support/fuzz.h"
#include "verbs.h"

#include <getopt.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define INPUT "/dev/stdin"
#define COSTS "examples/telescopes/costs.csv"
#define TASKS "--tasks=examples/telescopes/tasks.csv"
#define ROADS "fuzz/seeds/edges.csv"
#define WORKSHOP "examples/workshop_flow.csv", "examples/workshop_distance.csv"

enum {
    MOST_WORDS = 8
};

typedef struct call {
    const bjx_verb *verb;
    char *words[MOST_WORDS];
} call;

static const call calls[] = {
    {&bjx_plan_verb, {"plan", COSTS, "--sensors", INPUT}},
    {&bjx_plan_verb, {"plan", COSTS, "--tasks", INPUT, "--output=-"}},
    {&bjx_plan_verb, {"plan", COSTS, "--previous", INPUT, "--change-penalty=5", "--plot=-"}},
    {&bjx_plan_verb, {"plan", COSTS, TASKS, "--follow"}},
    {&bjx_plan_verb, {"plan", "examples/costs.txt", "--previous", INPUT, "--json"}},
    {&bjx_assign_verb, {"assign", "examples/costs.txt", "--warm-start", INPUT}},
    {&bjx_qap_verb, {"qap", WORKSHOP, "--linear", INPUT, "--method=2opt"}},
    {&bjx_verify_verb, {"verify", "examples/costs.txt", INPUT}},
    {&bjx_verify_verb, {"verify", COSTS, INPUT, "--json"}},
    {&bjx_verify_verb, {"verify", COSTS, INPUT, TASKS}},
    {&bjx_verify_verb, {"verify", WORKSHOP, INPUT}},
    {&bjx_verify_verb, {"verify", WORKSHOP, "fuzz/seeds/placement.json", "--fixed", INPUT}},
    {&bjx_verify_verb, {"verify", "fuzz/seeds/qaplib.dat", INPUT}},
    {&bjx_verify_verb, {"verify", "fuzz/seeds/places.csv", INPUT}},
    {&bjx_verify_verb, {"verify", "fuzz/seeds/coordinates.tsp", INPUT}},
    {&bjx_verify_verb, {"verify", ROADS, ROADS, INPUT}},
    {&bjx_match_verb, {"match", ROADS, ROADS, "--similarity", INPUT}},
};

static jmp_buf refusal;

_Noreturn void return_from_exit(int status) __asm__("__wrap__Exit");

void return_from_exit(int status) {
    longjmp(refusal, status + 1);
}

static void put_on_standard_input(const uint8_t *bytes, size_t size) {
    int file = memfd_create("input", 0);
    bool is_placed = pwrite(file, bytes, size, 0) == (ssize_t)size && dup2(file, STDIN_FILENO) == 0;
    assert(is_placed);
    close(file);
    rewind(stdin);
}

void fuzz(unsigned variant, const uint8_t *bytes, size_t size) {
    call chosen = calls[variant % (sizeof calls / sizeof *calls)];
    put_on_standard_input(bytes, size);
    /* A refusal may leave one file open, which has the lowest free number. */
    int lowest_free = dup(STDIN_FILENO);
    close(lowest_free);
    if (setjmp(refusal) != 0) {
        close(lowest_free);
        return;
    }
    int count = 0;
    while (chosen.words[count])
        count++;
    optind = 0;
    chosen.verb->run(count, chosen.words);
}
