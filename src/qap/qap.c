/* The public call: checks the problem, runs a method, and settles the bound and the status. */
#include "base/random.h"
#include "base/scalar.h"
#include "base/status.h"
#include "qap/bounds.h"
#include "qap/faq.h"
#include "qap/sdp.h"
#include "qap/search/population.h"
#include "qap/two_opt.h"

#include <math.h>

/* The default method tries for a proof up to these sizes, without and with a time limit. */
static const size_t LARGEST_PROVED = 12;
static const size_t LARGEST_PROVED_IN_TIME = 20;
static const int64_t MOST_DEFAULT_NODES = 100000;

/* From here on a descent from random takes so long that FAQ is the better start. */
static const size_t LEAST_STARTED_BY_FAQ = 300;

/* The Gilmore-Lawler bound takes about n³/3 + 150n² ns. It may have this many without a limit. */
static const double MOST_BOUND_WORK = 1e8;

/* Shares of the time that is left. */
static const double BOUND_SHARE = 0.1;
static const double PROOF_SHARE = 0.5;
static const double FAQ_SHARE = 0.6;

typedef struct solver {
    const bjx_qap_options *options;
    bjx_qap_run run;
    bjx_qap_model model;
    bjx_record record;
    bjx_qap_result *result;
    int32_t *placement; /* scratch */
    bool is_unconverged;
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
    return bjx_stop_poll(state->run.stop) || bjx_is_proved(&state->record);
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

static bjx_error find_bounds(solver *state) {
    bjx_stop *stop = state->run.stop;
    double n = (double)state->model.n;
    double allowed = is_timed(state) ? BOUND_SHARE * 1e9 * (stop->deadline - bjx_now()) : INFINITY;
    int64_t nodes = 0;
    if (state->options->skips_bound || stop->stopped)
        return BJX_OK;
    bjx_offer_bound(&state->record, bjx_moment_bound(&state->model, stop));
    if (n * n * (n / 3 + 150) > bjx_min(allowed, MOST_BOUND_WORK))
        return BJX_OK;
    return bjx_branch_and_bound(&state->run, 1, &state->record, &nodes);
}

static bjx_error search(solver *state, bool until_deadline, uint64_t stage) {
    bjx_search_options options = {
        .seed = bjx_random_bits(&(bjx_random){state->options->seed}) + stage,
        .joins_record = state->options->start || state->model.n >= LEAST_STARTED_BY_FAQ,
        .is_timed = until_deadline,
    };
    if (state->model.n < 2 || is_done(state))
        return BJX_OK;
    return bjx_search(&state->run, &options, &state->record, &state->result->iterations);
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
    return BJX_OK;
}

static bjx_error run_auto(solver *state) {
    size_t n = state->model.n;
    BJX_TRY(find_bounds(state));
    if (n <= (is_timed(state) ? LARGEST_PROVED_IN_TIME : LARGEST_PROVED)) {
        BJX_TRY(search(state, false, 1));
        BJX_TRY(with_share_of_time(state, PROOF_SHARE, try_to_prove));
        return is_timed(state) ? search(state, true, 0) : BJX_OK;
    }
    if (n >= LEAST_STARTED_BY_FAQ && !state->options->start && !is_done(state))
        BJX_TRY(with_share_of_time(state, FAQ_SHARE, run_faq));
    return search(state, is_timed(state), 0);
}

static bjx_error run_exact(solver *state) {
    if (state->model.n > BJX_MOST_BRANCHED)
        return bjx_invalid(state->run.fault, "the method exact takes a size of %d at most, not %zu",
                           BJX_MOST_BRANCHED, state->model.n);
    BJX_TRY(find_bounds(state));
    BJX_TRY(search(state, false, 0));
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

static bjx_error run_two_opt(solver *state) {
    state->result->iterations = bjx_two_opt(&state->model, state->run.stop, state->placement);
    bjx_offer_placement(&state->record, state->placement);
    return BJX_OK;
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
    static const step METHODS[] = {run_auto, run_faq, run_sdp, run_exact, run_two_opt};
    bjx_qap_method method = state->options->method;
    bjx_stop *stop = state->run.stop;
    BJX_TRY(choose_start(state));
    if (!stop->stopped)
        BJX_TRY(METHODS[method](state));
    bool is_cut_short = stop->stopped && (method != BJX_QAP_AUTO || bjx_now() < stop->deadline);
    if (method == BJX_QAP_FAQ || method == BJX_QAP_TWO_OPT)
        BJX_TRY(find_bounds(state));
    state->record.is_exhausted |= state->model.real_count == 0 || state->model.n == 1;
    bjx_close_record(&state->record);
    state->result->status = bjx_is_proved(&state->record) ? BJX_OPTIMAL
                            : is_cut_short                ? BJX_STOPPED
                            : state->is_unconverged       ? BJX_UNCONVERGED
                                                          : BJX_FEASIBLE;
    return BJX_OK;
}

static bjx_error check_options(const bjx_qap_options *options, bjx_fault *fault) {
    if (!bjx_qap_method_name(options->method))
        return bjx_invalid(fault, "the method is unknown");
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
