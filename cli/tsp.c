/* `bijex tsp`: the shortest tour or path through the cities of one file. */
#include "json.h"
#include "model.h"
#include "output.h"
#include "process.h"
#include "progress.h"
#include "tsp_input.h"

#include <stdlib.h>
#include <strings.h>

enum {
    TOTAL_DIGITS = 12,
    MOST_PRINTED_STOPS = 1000 /* nobody reads more on a terminal */
};

typedef struct report {
    const char *name;
    const bjx_tsp_file *file;
    bjx_tsp_result result;
} report;

static const char *parse_method(const char *text, void *target) {
    bjx_tsp_method *method = target;
    for (*method = BJX_TSP_AUTO; bjx_tsp_method_name(*method); ++*method)
        if (strcasecmp(text, bjx_tsp_method_name(*method)) == 0)
            return NULL;
    return "auto, christofides or gnn";
}

/* Each stop, with the distance on to the next. */
static void write_stops(FILE *out, const report *self, void (*write)(FILE *, const bjx_table *)) {
    static const char *const headings[] = {"stop", "city", "leg"};
    size_t count = self->result.city_count;
    bjx_total *legs = bjx_allocate(count, sizeof *legs);
    bjx_cell *cells = bjx_allocate(3 * count, sizeof *cells);
    bjx_tour_claim claim = {.tour = self->result.tour, .count = count};
    bjx_verdict verdict;
    bjx_fail_on(bjx_verify_tour(&self->file->problem, &claim, legs, &verdict), self->name,
                &verdict.fault);
    for (size_t k = 0; k < count; k++) {
        cells[3 * k].number = bjx_whole_number((int64_t)k);
        cells[3 * k + 1] = bjx_label_cell(self->file->names, self->result.tour[k]);
        cells[3 * k + 2].number = legs[k];
    }
    write(out, &(bjx_table){headings, count, 3, cells});
    free(cells);
    free(legs);
}

static bool has_no_tour(const bjx_tsp_result *result) {
    return result->status == BJX_INFEASIBLE || result->status == BJX_UNCONVERGED;
}

static void print_table(FILE *out, const void *context) {
    const report *self = context;
    const bjx_tsp_result *result = &self->result;
    if (result->city_count <= MOST_PRINTED_STOPS)
        write_stops(out, self, bjx_print_table);
    else
        bjx_print(out, "--output or --json gives the stops.\n");
    bjx_print(out, "total %s%s (%s, %zu cit%s)\n", bjx_numeral_of(result->total, TOTAL_DIGITS).text,
              self->file->problem.metric == BJX_TSP_GREAT_CIRCLE ? " km" : "",
              bjx_status_name(result->status), result->city_count,
              result->city_count == 1 ? "y" : "ies");
    if (result->has_bound && result->status != BJX_OPTIMAL)
        bjx_print(out, "bound %s (gap %.3g%%)\n", bjx_numeral_of(result->bound, TOTAL_DIGITS).text,
                  100 * result->gap);
    if (has_no_tour(result))
        bjx_print(out, "%s\n", result->fault.message);
}

static void write_csv(FILE *out, const void *context) {
    const report *self = context;
    bjx_mark_csv_encoding(out, self->file->names, NULL);
    write_stops(out, self, bjx_write_csv);
}

static void write_names(bjx_json_object *object, const report *self) {
    const bjx_names *names = self->file->names;
    const int64_t *tour = self->result.tour;
    size_t count = self->result.city_count;
    int64_t *next = bjx_allocate(count, sizeof *next);
    for (size_t k = 0; k < count; k++)
        next[k] = tour[(k + 1) % count];
    bjx_json_names(object, "cities", names, tour, count);
    bjx_json_pairs(object, "pairs", names, tour, names, next,
                   count < 2 ? 0 : count - self->file->problem.is_path);
    free(next);
}

static void write_json(FILE *out, const void *context) {
    const report *self = context;
    const bjx_tsp_result *result = &self->result;
    bjx_json_object object = bjx_json_begin(out);
    bjx_json_text(&object, "status", bjx_status_name(result->status));
    bjx_json_number(&object, "total", result->total);
    bjx_json_number(&object, "bound",
                    result->has_bound ? result->bound : (bjx_total){.value = result->gap});
    bjx_json_number(&object, "gap", (bjx_total){.value = result->gap});
    bjx_json_integers(&object, "tour", result->tour, result->city_count);
    if (self->file->names)
        write_names(&object, self);
    if (has_no_tour(result))
        bjx_json_text(&object, "message", result->fault.message);
    bjx_json_end(&object);
    bjx_print(out, "\n");
}

static void write_svg(FILE *out, const void *context) {
    const report *self = context;
    const bjx_tsp_file *file = self->file;
    bjx_put_and_free(
        out, bjx_plot_tour(&file->problem, &self->result, file->names, file->display, self->name));
}

static void write_tsplib_tour(FILE *out, const void *context) {
    const report *self = context;
    bjx_put_and_free(out, bjx_write_tour(self->result.tour, self->result.city_count));
}

static void show_progress(void *context, const bjx_tsp_progress *progress) {
    (void)context;
    bjx_show_progress(progress->seconds, progress->total, progress->bound);
}

static int solve_and_report(report *self, bjx_tsp_options *options, bjx_destinations to) {
    bjx_tsp_result *result = &self->result;
    result->tour = bjx_allocate(self->file->problem.data.rows, sizeof *result->tour);
    bjx_start_solving(&options->control);
    bjx_error error = bjx_tsp(&self->file->problem, options, NULL, result);
    bjx_end_progress();
    bjx_fail_on(error, self->name, &result->fault);

    /* A tour with a forbidden edge must not replace an earlier answer. */
    if (has_no_tour(result))
        to.output = to.plot = NULL;
    bool wants_tour = to.output && bjx_has_extension(to.output, ".tour");
    bjx_writers writers = {print_table, write_json, wants_tour ? write_tsplib_tour : write_csv,
                           write_svg};
    bjx_deliver(&to, &writers, self);
    free(result->tour);
    return result->status <= BJX_FEASIBLE ? BJX_EXIT_ANSWERED : BJX_EXIT_UNANSWERED;
}

static int run(int argc, char **argv) {
    bjx_tsp_options solving = {.on_progress = show_progress};
    const char *model_name = NULL;
    bjx_tsp_extras extras = {0};
    bjx_read_options reading = {0};
    bjx_destinations to = {0};
    const bjx_option options[] = {
        BJX_TSP_OPTIONS(&extras),
        {"method", "NAME", parse_method, &solving.method, "auto, christofides or gnn"},
        BJX_MODEL_OPTION(&model_name),
        {"beam", "N", bjx_parse_count, &solving.beam, "for gnn: the paths to keep (default: 1000)"},
        {"polish", NULL, bjx_parse_flag, &solving.polish, "improve gnn's tour by local search"},
        {"seed", "N", bjx_parse_seed, &solving.seed, "of the search (default: 0)"},
        BJX_CONTROL_OPTIONS(&solving.control),
        BJX_DESTINATION_OPTIONS(&to),
        BJX_READ_OPTIONS(&reading),
        {0},
    };
    bjx_paths paths = bjx_parse_options(&bjx_tsp_verb, options, argc, argv);
    if (paths.count != 1)
        bjx_fail("tsp needs one file of cities, or - for standard input; see `bijex tsp --help`");
    bjx_check_destinations(&to, paths);
    bjx_check_destinations(&to, (bjx_paths){(char **)&model_name, model_name != NULL});

    bjx_model *model = bjx_open_model(model_name);
    solving.model = model;
    bjx_input input = bjx_open_input(paths.items[0]);
    bjx_tsp_file file = bjx_pose_tsp(&input, &reading, &extras);
    int status = solve_and_report(&(report){.name = input.name, .file = &file}, &solving, to);
    bjx_model_free(model);
    bjx_tsp_file_free(&file);
    bjx_close_input(&input);
    return status;
}

const bjx_verb bjx_tsp_verb = {
    .name = "tsp",
    .summary = "find the shortest tour of some cities",
    .usage = "Usage: bijex tsp FILE [options]\n\n"
             "Finds a short tour of all the cities, and a bound below which there is none.\n"
             "FILE is TSPLIB's TSP or ATSP; a CSV of places, with the headings x and y or\n"
             "latitude and longitude; or a matrix of distances or of points. A CITY is a name,\n"
             "or an index from 0 if there are none. With --time-limit the search goes on until\n"
             "then, or until the tour is proved best. --output F.tour writes TSPLIB's format.\n",
    .examples = "  bijex tsp places.csv --plot tour.svg\n"
                "  bijex tsp pr2392.tsp --time-limit 10 --output pr2392.tour\n"
                "  bijex tsp places.csv --start Lisbon --end Helsinki\n"
                "  bijex tsp points.txt --method christofides --json\n",
    .run = run,
};
