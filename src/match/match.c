/* The public call: checks the problem, runs a method, and judges its answer. */
#include "base/status.h"
#include "match/search.h"

#include <math.h>
#include <string.h>

/* In the order of bjx_match_method. */
static const struct {
    const char *name;
    bjx_match_step run;
} METHODS[] = {
    {"auto", NULL},         {"lowrank", bjx_match_low_rank}, {"sdp", bjx_match_sdp},
    {"faq", bjx_match_faq}, {"gnn", bjx_match_gnn},
};

/* Of the time that is left, for the default method and for a named one. The rest judges the answer.
 */
static const double SEARCH_SHARE = 0.75, NAMED_SHARE = 0.9;

const char *bjx_match_method_name(bjx_match_method method) {
    return (size_t)method < sizeof METHODS / sizeof *METHODS ? METHODS[method].name : NULL;
}

static bjx_error offer_start(const bjx_match_problem *problem, bjx_match_search *search) {
    const int64_t *start = search->options->start;
    int32_t *holders = BJX_TAKE(search->run.workspace, problem->b->node_count, int32_t);
    if (!holders)
        return bjx_out_of_memory(search->run.fault);
    BJX_TRY(bjx_check_mapping(problem, start, holders, search->run.fault));
    for (size_t node = 0; !search->model->is_swapped && node < problem->a->node_count; node++)
        holders[node] = (int32_t)start[node];
    bjx_offer(search, holders, "start");
    return BJX_OK;
}

static bjx_error find_placement(const bjx_match_problem *problem, bjx_match_search *search) {
    const bjx_match_options *options = search->options;
    bool is_named = options->method != BJX_MATCH_AUTO;
    if (options->start)
        BJX_TRY(offer_start(problem, search));
    else if (is_named && search->model->rows.count > 0)
        BJX_TRY(bjx_try_method(search, METHODS[options->method].run, METHODS[options->method].name,
                               0, NAMED_SHARE, 0));
    else
        BJX_TRY(bjx_choose_and_run(search));
    return !is_named || options->polish ? bjx_polish(search) : BJX_OK;
}

/* Pairs of unrelated graphs have no confidence, and nor have any if time runs out. */
static bjx_error judge(bjx_match_search *search, float *confidence, bjx_match_result *result) {
    const bjx_match_options *options = search->options;
    bool is_searched = options->method == BJX_MATCH_AUTO && !options->start;
    bool may_move = options->method == BJX_MATCH_AUTO || options->polish;
    bjx_standing standing = BJX_UNTESTED;
    if (is_searched)
        BJX_TRY(bjx_test_standing(search, &standing));
    result->is_related = standing == BJX_STANDS_OUT || bjx_is_plainly_related(search) ||
                         (standing == BJX_UNTESTED && bjx_seems_related(search));
    if (!result->is_related || !(result->confidence || may_move) || search->run.stop->stopped)
        return BJX_OK;
    BJX_TRY(bjx_take_samples(search, may_move, confidence));
    for (int32_t row = 0; standing == BJX_HAS_RIVAL && row < search->model->rows.count; row++)
        confidence[row] /= 2;
    return bjx_allow_for_symmetry(search, confidence);
}

static void fill_result(const bjx_match_problem *problem, const bjx_match_search *search,
                        const float *confidence, bjx_match_result *result) {
    const bjx_match_model *model = search->model;
    for (size_t node = 0; node < problem->a->node_count; node++) {
        result->mapping[node] = -1;
        if (result->confidence)
            result->confidence[node] = 0;
    }
    for (int32_t row = 0; row < model->rows.count; row++) {
        int32_t col = search->placement[row], node = model->is_swapped ? col : row;
        result->mapping[node] = model->is_swapped ? row : col;
        if (result->confidence)
            result->confidence[node] =
                model->known_col[row] >= 0 ? 1 : round(1e3 * confidence[row]) / 1e3;
    }
    result->common_edges = bjx_common_edges(problem->a, problem->b, result->mapping);
    result->noise = search->evidence.noise;
    result->found_by = search->found_by;
    result->status = bjx_is_unbeatable(search)                           ? BJX_OPTIMAL
                     : search->is_cut_short || search->run.stop->stopped ? BJX_STOPPED
                     : search->is_unconverged                            ? BJX_UNCONVERGED
                                                                         : BJX_FEASIBLE;
}

static bjx_error solve(const bjx_match_problem *problem, bjx_match_model *model,
                       bjx_match_search *search, bjx_match_result *result) {
    const bjx_match_options *options = search->options;
    const bjx_qap_run *run = &search->run;
    if (!bjx_match_method_name(options->method))
        return bjx_invalid(run->fault, "the method is unknown");
    if (options->start && options->method != BJX_MATCH_AUTO)
        return bjx_invalid(run->fault, "only the default method takes a start");
    if (options->model && options->method != BJX_MATCH_GNN)
        return bjx_invalid(run->fault, "a model is for the gnn method; name it too");
    BJX_TRY(bjx_stop_start(run->stop, &options->control, run->fault));
    BJX_TRY(bjx_open_match_model(problem, run, model));
    BJX_TRY(bjx_count_triangles(&model->rows, run));
    BJX_TRY(bjx_count_triangles(&model->cols, run));
    BJX_TRY(bjx_open_search(search));
    float *confidence = BJX_TAKE(run->workspace, model->rows.count, float);
    if (!confidence)
        return bjx_out_of_memory(run->fault);
    memset(confidence, 0, model->rows.count * sizeof *confidence);
    bjx_stop *whole = run->stop;
    bjx_stop part =
        bjx_begin_share_of_time(whole, options->method == BJX_MATCH_AUTO ? SEARCH_SHARE : 1);
    search->run.stop = &part;
    bjx_error error = find_placement(problem, search);
    search->run.stop = whole;
    bjx_end_share_of_time(whole, &part);
    search->is_cut_short |= part.stopped;
    BJX_TRY(error);
    BJX_TRY(judge(search, confidence, result));
    bjx_report_stage(search, "done");
    fill_result(problem, search, confidence, result);
    return BJX_OK;
}

bjx_error bjx_match(const bjx_match_problem *problem, const bjx_match_options *options,
                    bjx_workspace *workspace, bjx_match_result *result) {
    static const bjx_match_options DEFAULTS = {0};
    options = options ? options : &DEFAULTS;
    bjx_scratch scratch;
    bjx_stop stop;
    bjx_match_model model = {0};
    bjx_match_search search = {
        &model,
        options,
        {bjx_scratch_open(&scratch, workspace), &stop, options->control.threads, &result->fault},
        .started = bjx_now()};
    bjx_error error = solve(problem, &model, &search, result);
    bjx_close_match_model(&model);
    bjx_scratch_close(&scratch);
    return error;
}
