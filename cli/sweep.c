/* `bijex sweep`: how well methods recover a planted matching, over degree and noise. */
#include "bijex/sweep.h"

#include "json.h"
#include "model.h"
#include "output.h"
#include "process.h"
#include "progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    MOST_METHODS = 16,
    COLUMNS = 8
};

typedef struct numbers {
    double values[BJX_SWEEP_MAX_ROWS];
    size_t count;
} numbers;

typedef struct methods {
    bjx_match_method values[MOST_METHODS];
    size_t count;
} methods;

/* Numbers, and runs written FIRST:LAST:STEP, between commas. */
static const char *parse_numbers(const char *text, void *target) {
    numbers *list = target;
    for (char *end = NULL;; text = end + 1) {
        double parts[3] = {0, 0, 1};
        int count = 0;
        do {
            const char *part = count ? end + 1 : text;
            parts[count++] = strtod(part, &end);
            count = end > part ? count : 0;
        } while (count % 3 && *end == ':');
        double steps = count == 1 ? 0 : floor((parts[1] - parts[0]) / parts[2] + 1e-9);
        if (count == 0 || (*end && *end != ',') ||
            !(steps >= 0 && steps + (double)list->count < BJX_SWEEP_MAX_ROWS))
            return "numbers such as 0.1,0.2, or a run such as 0:0.5:0.05";
        for (int k = 0; k <= (int)steps; k++)
            list->values[list->count++] = round((parts[0] + k * parts[2]) * 1e12) / 1e12;
        if (!*end)
            return NULL;
    }
}

static const char *parse_methods(const char *text, void *target) {
    methods *list = target;
    while (*(text += strspn(text, ", "))) {
        size_t length = strcspn(text, ", ");
        bjx_match_method method = BJX_MATCH_AUTO;
        const char *name = NULL;
        while ((name = bjx_match_method_name(method)) &&
               (strlen(name) != length || strncasecmp(text, name, length) != 0))
            method++;
        if (!name || list->count == MOST_METHODS)
            return "some of auto, gnn, lowrank, sdp and faq, between commas";
        list->values[list->count++] = method;
        text += length;
    }
    return NULL;
}

static bjx_cell cell_of(double value, double precision) {
    return (bjx_cell){.number.value = round(value * precision) / precision};
}

static void write_rows(FILE *out, const bjx_sweep *sweep, bjx_json_object *object) {
    static const char *const headings[COLUMNS] = {"degree", "noise",      "method",  "accuracy",
                                                  "error",  "edge_ratio", "seconds", "regime"};
    bjx_cell *cells = bjx_allocate(COLUMNS * sweep->row_count, sizeof *cells);
    bjx_table table = {headings, 0, COLUMNS, cells};
    double precision = object ? 1e6 : 1e3;
    for (const bjx_sweep_row *row = sweep->rows; row < sweep->rows + sweep->row_count; row++) {
        bjx_cell line[COLUMNS] = {{.number.value = row->degree},
                                  {.number.value = row->noise},
                                  {.text = row->method},
                                  cell_of(row->accuracy, precision),
                                  cell_of(row->error, precision),
                                  cell_of(row->edge_ratio, precision),
                                  cell_of(row->seconds, precision),
                                  {.text = row->regime}};
        if (*row->regime)
            memcpy(cells + COLUMNS * table.rows++, line, sizeof line);
    }
    if (object)
        bjx_json_table(object, "rows", &table);
    else
        bjx_print_table(out, &table);
    free(cells);
}

static bool is_finished(const bjx_sweep *sweep) {
    for (size_t k = 0; k < sweep->row_count; k++)
        if (!*sweep->rows[k].regime)
            return false;
    return true;
}

static void print_table(FILE *out, const void *sweep) {
    write_rows(out, sweep, NULL);
    if (!is_finished(sweep))
        bjx_print(out, "stopped; with --output, the same command goes on from here\n");
}

static void write_json(FILE *out, const void *sweep) {
    bjx_json_object object = bjx_json_begin(out);
    bjx_json_text(&object, "status", is_finished(sweep) ? "finished" : "stopped");
    write_rows(out, sweep, &object);
    bjx_json_end(&object);
    bjx_print(out, "\n");
}

static void write_csv(FILE *out, const void *sweep) {
    bjx_put_and_free(out, bjx_write_sweep(sweep));
}

static void write_svg(FILE *out, const void *sweep) {
    bjx_put_and_free(out, bjx_plot_sweep(sweep, "Recovery of a planted matching"));
}

/* Takes over what the output file holds. Returns its path if each point is to be saved there. */
static const char *resume(bjx_sweep *sweep, const char *path) {
    struct stat file;
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 ||
        bjx_has_extension(path, ".json"))
        return NULL;
    if (stat(path, &file) != 0)
        return path;
    if (!S_ISREG(file.st_mode))
        return NULL;
    bjx_input input = bjx_open_input(path);
    bjx_fault fault;
    bjx_fail_on(bjx_resume_sweep(input.bytes, input.size, sweep, &fault), path, &fault);
    bjx_close_input(&input);
    return path;
}

static void measure(bjx_sweep *sweep, const bjx_model *model, bjx_control limits,
                    const char *path) {
    size_t step = sweep->method_count;
    for (size_t first = 0; first < sweep->row_count; first += step) {
        bjx_sweep_row *rows = sweep->rows + first;
        if (*rows->regime)
            continue;
        bjx_show_line(bjx_seconds_so_far(), "point %zu of %zu: degree %g, noise %g",
                      first / step + 1, sweep->row_count / step, rows->degree, rows->noise);
        bjx_control control = limits;
        bjx_start_solving(&control);
        bjx_fault fault;
        bjx_error error = bjx_measure_point(rows, step, model, &control, &fault);
        if (error != BJX_OK)
            bjx_end_progress();
        bjx_fail_on(error, "sweep", &fault);
        if (!*rows->regime)
            break;
        if (path)
            bjx_write_file(path, write_csv, sweep);
    }
    bjx_end_progress();
}

static int run(int argc, char **argv) {
    static numbers degrees, noises;
    degrees.count = noises.count = 0;
    methods chosen = {0};
    bjx_choice graphs = {.names = (const char *const[]){"random", "regular", NULL}};
    int nodes = 0, trials = 0;
    uint64_t seed = 0;
    const char *model_name = NULL;
    bjx_control control = {0};
    bjx_destinations to = {0};
    const bjx_option options[] = {
        {"graphs", "KIND", bjx_parse_choice, &graphs, "random or regular"},
        {"nodes", "N", bjx_parse_count, &nodes, "of each graph (default: 100)"},
        {"degree", "LIST", parse_numbers, &degrees, "mean degrees (default: 3,6,12)"},
        {"noise", "LIST", parse_numbers, &noises, "shares of edges changed (default: 0:0.5:0.05)"},
        {"methods", "LIST", parse_methods, &chosen, "of match (default: auto,gnn,lowrank)"},
        BJX_MODEL_OPTION(&model_name),
        {"trials", "N", bjx_parse_count, &trials, "pairs of graphs at each point (default: 10)"},
        {"seed", "N", bjx_parse_seed, &seed, "of the graphs (default: 0)"},
        BJX_CONTROL_OPTIONS(&control),
        BJX_DESTINATION_OPTIONS(&to),
        {0},
    };
    bjx_paths paths = bjx_parse_options(&bjx_sweep_verb, options, argc, argv);
    if (paths.count)
        bjx_fail("sweep takes no file, and lists have no spaces; see `bijex sweep --help`");
    bjx_check_destinations(&to, (bjx_paths){(char **)&model_name, model_name != NULL});
    bjx_model *model = bjx_open_model(model_name);
    bjx_sweep_options grid = {
        graphs.index,  nodes,        degrees.values, degrees.count, noises.values, noises.count,
        chosen.values, chosen.count, model,          trials,        seed};
    bjx_sweep sweep;
    bjx_fault fault;
    bjx_fail_on(bjx_open_sweep(&grid, &sweep, &fault), "sweep", &fault);
    measure(&sweep, model, control, resume(&sweep, to.output));
    bjx_deliver(&to, &(bjx_writers){print_table, write_json, write_csv, write_svg}, &sweep);
    int status = is_finished(&sweep) ? BJX_EXIT_ANSWERED : BJX_EXIT_UNANSWERED;
    free(sweep.rows);
    bjx_model_free(model);
    return status;
}

const bjx_verb bjx_sweep_verb = {
    .name = "sweep",
    .summary = "map where graph matching gets hard",
    .usage = "Usage: bijex sweep [options]\n\n"
             "Matches generated graphs with noisy, shuffled copies, and reports how much of the\n"
             "planted matching each method recovers. Each point is classed easy, hard or\n"
             "impossible. --output F.csv is saved after every point: the same command, or one\n"
             "with more degrees or noises, measures only what the file lacks.\n",
    .examples = "  bijex sweep --output sweep.csv --plot sweep.svg\n"
                "  bijex sweep --graphs regular --nodes 50 --degree 10 --noise 0:0.1:0.02\n"
                "  bijex sweep --methods gnn,sdp --model poster-random --nodes 50 --degree 10\n",
    .run = run,
};
