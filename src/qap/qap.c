/* The public call: checks the problem, runs a method, and settles the bound and the status. */
#include "base/random.h"
#include "base/scalar.h"
#include "base/status.h"
#include "qap/bounds.h"
#include "qap/faq.h"
#include "qap/sdp.h"
#include "qap/search/landscape.h"
#include "qap/search/population.h"
#include "qap/two_opt.h"

#include <math.h>
#include <string.h>

/* The default method tries for a proof up to these sizes, without and with a time limit. */
static const size_t LARGEST_PROVED = 12;
static const size_t LARGEST_PROVED_IN_TIME = 20;
static const int64_t MOST_DEFAULT_NODES = 100000;

/* Up to this size, the proof always ends within its nodes, and sooner than a search. */
static const size_t LARGEST_UNSEARCHED = 8;

/* From here on a descent from random takes so long that FAQ is the better start. */
static const size_t LEAST_STARTED_BY_FAQ = 300;

/* Rough nanoseconds per n³: a dense Gilmore-Lawler bound, a step of FAQ, filling the table of swaps
 * once it outgrows the caches, and a last descent. The first two also sort or assign, per n². */
static const double BOUND_WORK = 0.35, FAQ_STEP_WORK = 0.06, TABLE_WORK = 0.15, POLISH_WORK = 2;
static const double WORK_PER_CELL = 150;

/* Without a time limit, the bound may take this long beside a search, and beside a quick method. */
static const double MOST_BOUND_WORK = 3e9, MOST_QUICK_BOUND_WORK = 1e8;

/* With fewer steps than this, FAQ does worse than plain swaps in the same time. */
static const double LEAST_FAQ_STEPS = 3;

/* Shares of the time that is left. */
static const double BOUND_SHARE = 0.1;
static const double PROOF_SHARE = 0.5;
static const double FAQ_SHARE = 0.7;
static const double TABLE_SHARE = 0.1;
static const double POLISH_SHARE = 0.02;

typedef struct solver {
    const bjx_qap_options *options;
    bjx_qap_run run;
    bjx_qap_model model;
    bjx_record record;
    bjx_qap_result *result;
    int32_t *placement; /* scratch */
    bool is_unconverged, is_cut_short;
} solver;

typedef bjx_error (*step)(solver *state);

const char *bjx_qap_method_name(bjx_qap_method method) {
    static const char *const names[] = {"auto", "faq", "sdp", "exact", "2opt"};
    return (size_t)method < sizeof names / sizeof *names ? names[method] : NULL;
}

static bool is_timed(const solver *state) {
    return state->run.stop->deadline < INFINITY;
}

static bool is_done(const solver *state) {
    return bjx_stop_poll(state->run.stop) || bjx_is_good_enough(&state->record);
}

/* Runs a step under an earlier deadline, which then ends only that step. */
static bjx_error with_share_of_time(solver *state, double share, step action) {
    bjx_stop *stop = state->run.stop;
    double deadline = stop->deadline, now = bjx_now();
    stop->deadline = now + share * (deadline - now);
    bjx_error error = action(state);
    stop->stopped &= bjx_now() < stop->deadline;
    stop->deadline = deadline;
    return error;
}

/* In nanoseconds; infinite without a limit. */
static double work_left(const solver *state) {
    return 1e9 * (state->run.stop->deadline - bjx_now());
}

static bjx_error bound_at_root(solver *state) {
    int64_t nodes = 0;
    return bjx_branch_and_bound(&state->run, 1, &state->record, &nodes);
}

static bjx_error find_bounds(solver *state) {
    const bjx_qap_model *model = &state->model;
    if (state->options->skips_bound || state->run.stop->stopped)
        return BJX_OK;
    bjx_offer_bound(&state->record, bjx_moment_bound(model, state->run.stop));
    double n = (double)model->n, share = bjx_nonzero_share(model->n, model->flow);
    double most = state->options->method == BJX_QAP_AUTO ? MOST_BOUND_WORK : MOST_QUICK_BOUND_WORK;
    if (n * n * (n * share * BOUND_WORK + WORK_PER_CELL) >
        bjx_min(BOUND_SHARE * work_left(state), most))
        return BJX_OK;
    return with_share_of_time(state, 2 * BOUND_SHARE, bound_at_root);
}

static bjx_error search(solver *state, bool until_deadline) {
    bjx_search_options options = {
        .seed = bjx_random_bits(&(bjx_random){state->options->seed}) + until_deadline,
        .joins_record = state->options->start || state->model.n >= LEAST_STARTED_BY_FAQ,
        .is_timed = until_deadline,
    };
    if (state->model.n < 2 || is_done(state))
        return BJX_OK;
    return bjx_search(&state->run, &options, &state->record, &state->result->iterations);
}

static bjx_error search_fully(solver *state) {
    return search(state, is_timed(state));
}

static bjx_error descend(solver *state) {
    bool restarts = state->options->method == BJX_QAP_TWO_OPT;
    BJX_TRY(bjx_two_opt(&state->model, restarts, &state->run, state->placement,
                        &state->result->iterations));
    bjx_offer_placement(&state->record, state->placement);
    return BJX_OK;
}

static bjx_error polish(solver *state) {
    memcpy(state->placement, state->record.placement, state->model.n * sizeof *state->placement);
    return is_done(state) ? BJX_OK : descend(state);
}

static bjx_error try_to_prove(solver *state) {
    int64_t nodes = 0, most = is_timed(state) ? INT64_MAX : MOST_DEFAULT_NODES;
    return is_done(state) ? BJX_OK
                          : bjx_branch_and_bound(&state->run, most, &state->record, &nodes);
}

static bjx_error run_faq(solver *state) {
    bool is_named = state->options->method == BJX_QAP_FAQ;
    bjx_faq_result found = {.placement = state->placement};
    BJX_TRY(bjx_faq(&state->model, is_named ? &state->options->faq : &(bjx_faq_options){0},
                    &state->run, &found));
    bjx_offer_placement(&state->record, found.placement);
    state->result->iterations += found.iterations;
    state->is_cut_short = is_named && found.is_cut_short;
    return BJX_OK;
}

static bjx_error solve_small(solver *state) {
    BJX_TRY(state->model.n <= LARGEST_UNSEARCHED ? polish(state) : search(state, false));
    BJX_TRY(with_share_of_time(state, PROOF_SHARE, try_to_prove));
    return is_timed(state) ? search(state, true) : BJX_OK;
}

/* The search may have rounded the matrices, so the true ones have the last word. */
static bjx_error solve_middling(solver *state) {
    if (state->model.n < BJX_LEAST_ROUNDED)
        return search_fully(state);
    double share =
        bjx_min(POLISH_WORK * pow((double)state->model.n, 3) / work_left(state), POLISH_SHARE);
    BJX_TRY(with_share_of_time(state, 1 - share, search_fully));
    return polish(state);
}

/* Takes those of FAQ and the table of swaps that there is time for. */
static bjx_error solve_large(solver *state) {
    double n = (double)state->model.n, left = work_left(state);
    bool affords_faq = LEAST_FAQ_STEPS * n * n * (n * FAQ_STEP_WORK + WORK_PER_CELL / 2) < left;
    bool affords_table = n * n * (n * TABLE_WORK + WORK_PER_CELL / 2) < TABLE_SHARE * left;
    if (affords_faq && !state->options->start && !is_done(state))
        BJX_TRY(with_share_of_time(state, affords_table ? FAQ_SHARE : 1 - POLISH_SHARE, run_faq));
    if (!affords_table)
        BJX_TRY(polish(state));
    return search_fully(state);
}

static bjx_error run_auto(solver *state) {
    size_t n = state->model.n;
    BJX_TRY(find_bounds(state));
    if (n <= (is_timed(state) ? LARGEST_PROVED_IN_TIME : LARGEST_PROVED))
        return solve_small(state);
    return n < LEAST_STARTED_BY_FAQ ? solve_middling(state) : solve_large(state);
}

static bjx_error run_exact(solver *state) {
    if (state->model.n > BJX_MOST_BRANCHED)
        return bjx_invalid(state->run.fault, "the method exact takes a size of %d at most, not %zu",
                           BJX_MOST_BRANCHED, state->model.n);
    BJX_TRY(find_bounds(state));
    BJX_TRY(search(state, false));
    state->result->iterations = 0;
    return is_done(state) ? BJX_OK
                          : bjx_branch_and_bound(&state->run, INT64_MAX, &state->record,
                                                 &state->result->iterations);
}

/* Rounding comes first and ignores the limit, as n is small and a stopped solve is to count. */
static bjx_error relax_and_round(solver *state, bool splits_flow, double *relaxed) {
    bjx_sdp_result found = {.relaxed = relaxed};
    bjx_stop endless = {.deadline = INFINITY};
    bjx_qap_run rounding = state->run;
    rounding.stop = &endless;
    BJX_TRY(bjx_sdp(&state->model, &(bjx_sdp_options){.splits_flow = splits_flow}, &state->run,
                    &found));
    BJX_TRY(bjx_qap_round(&rounding, state->model.n, relaxed, state->placement));
    bjx_offer_placement(&state->record, state->placement);
    bjx_offer_bound(&state->record, found.bound);
    state->result->iterations += found.iterations;
    state->is_unconverged &= !found.has_converged;
    return BJX_OK;
}

static bjx_error run_sdp(solver *state) {
    size_t n = state->model.n > BJX_QAP_MAX_SDP_SIDE ? 0 : state->model.n;
    double *relaxed = BJX_TAKE(state->run.workspace, n * n, double);
    if (!relaxed)
        return bjx_out_of_memory(state->run.fault);
    state->is_unconverged = true;
    BJX_TRY(relax_and_round(state, false, relaxed));
    return is_done(state) ? BJX_OK : relax_and_round(state, true, relaxed);
}

/* Leaves the caller's start, or a random one, in `placement`. */
static bjx_error choose_start(solver *state) {
    const bjx_qap_options *options = state->options;
    const bjx_qap_run *run = &state->run;
    int32_t *placement = state->placement;
    if (options->start) {
        bool *is_taken = BJX_TAKE(run->workspace, state->model.n, bool);
        if (!is_taken)
            return bjx_out_of_memory(run->fault);
        BJX_TRY(bjx_qap_check_permutation(state->model.instance, options->start, run->workspace,
                                          run->fault));
        bjx_qap_contract(&state->model, options->start, is_taken, placement);
    } else {
        bjx_random random = {options->seed};
        for (int32_t i = 0; i < (int32_t)state->model.n; i++) {
            int32_t other = bjx_random_below(&random, i + 1);
            placement[i] = other < i ? placement[other] : i;
            placement[other] = i;
        }
    }
    if (options->start || options->method == BJX_QAP_AUTO || options->method == BJX_QAP_EXACT ||
        run->stop->stopped)
        bjx_offer_placement(&state->record, placement);
    return BJX_OK;
}

static bjx_error run_method(solver *state) {
    static const step METHODS[] = {run_auto, run_faq, run_sdp, run_exact, descend};
    bjx_qap_method method = state->options->method;
    bjx_stop *stop = state->run.stop;
    BJX_TRY(choose_start(state));
    if (!stop->stopped)
        BJX_TRY(METHODS[method](state));
    state->is_cut_short |= stop->stopped && (method != BJX_QAP_AUTO || bjx_now() < stop->deadline);
    if (method == BJX_QAP_FAQ || method == BJX_QAP_TWO_OPT)
        BJX_TRY(find_bounds(state));
    state->record.is_exhausted |= state->model.real_count == 0 || state->model.n == 1;
    bjx_close_record(&state->record);
    state->result->status = bjx_is_proved(&state->record) ? BJX_OPTIMAL
                            : state->is_cut_short         ? BJX_STOPPED
                            : state->is_unconverged       ? BJX_UNCONVERGED
                                                          : BJX_FEASIBLE;
    return BJX_OK;
}

static bjx_error check_options(const bjx_qap_options *options, bjx_fault *fault) {
    if (!bjx_qap_method_name(options->method))
        return bjx_invalid(fault, "the method is unknown");
    if (options->has_target && isnan(options->target))
        return bjx_invalid(fault, "target is NaN; give a number");
    if (options->faq.max_iterations < 0 || !(options->faq.tolerance >= 0))
        return bjx_invalid(fault, "FAQ's iterations and tolerance must be positive");
    return BJX_OK;
}

static bjx_error solve(const bjx_qap_problem *problem, solver *state) {
    const bjx_qap_run *run = &state->run;
    double started = bjx_now();
    bjx_qap_instance instance;
    BJX_TRY(check_options(state->options, run->fault));
    BJX_TRY(bjx_stop_start(run->stop, &state->options->control, run->fault));
    BJX_TRY(bjx_qap_check(problem, run->workspace, &instance, run->fault));
    BJX_TRY(bjx_qap_model_of(&instance, run, &state->model));
    state->record =
        bjx_take_record(&state->model, state->options, started, run->workspace, state->result);
    state->placement = BJX_TAKE(run->workspace, state->model.n, int32_t);
    return run->workspace->failed ? bjx_out_of_memory(run->fault) : run_method(state);
}

bjx_error bjx_qap(const bjx_qap_problem *problem, const bjx_qap_options *options,
                  bjx_workspace *workspace, bjx_qap_result *result) {
    static const bjx_qap_options DEFAULTS = {0};
    options = options ? options : &DEFAULTS;
    bjx_scratch scratch;
    bjx_stop stop;
    solver state = {
        options,
        {bjx_scratch_open(&scratch, workspace), &stop, options->control.threads, &result->fault},
        .result = result};
    result->iterations = 0;
    bjx_error error = solve(problem, &state);
    bjx_scratch_close(&scratch);
    return error;
}
