/* Whether the best placement stands out from those unlike it. */
#include "base/scalar.h"
#include "base/status.h"
#include "match/search.h"

#include <math.h>

/* It does if the best of those falls short by this share of its score beyond chance, and by this
 * many times the root of that. A second search that was hurried must fall shorter still. */
static const double LEAST_LEAD = 0.08, LEAST_LEAD_DEVIATIONS = 0.9, HURRIED_FACTOR = 2;

/* With less noise than this, only a symmetry can give a plainly related placement a rival. */
static const double LEAST_TESTED_NOISE = 0.01;

/* Hubs resemble each other in unrelated graphs too, so their pairs are not shunned. */
static const double HUB_DEGREE_RATIO = 3;

static void shun_best(const bjx_match_search *search, int32_t *shunned) {
    const bjx_match_model *model = search->model;
    double hub_degree = HUB_DEGREE_RATIO * (bjx_mean_degree(&model->rows) + 1);
    for (int32_t row = 0; row < model->rows.count; row++) {
        bool is_free =
            model->known_col[row] < 0 && bjx_degree(&model->rows.links, row) <= hub_degree;
        shunned[row] = is_free ? search->placement[row] : -1;
    }
}

static double least_lead(const bjx_match_search *search) {
    double excess = bjx_max(search->score - search->evidence.chance_score, 1);
    return LEAST_LEAD * excess + LEAST_LEAD_DEVIATIONS * sqrt(excess);
}

static bjx_error search_again(const bjx_match_search *search, bjx_match_search *rival) {
    BJX_TRY(bjx_open_search(rival));
    if (bjx_is_plainly_related(search) || search->is_cut_short)
        return bjx_repeat_method(rival, search->found_by);
    BJX_TRY(bjx_choose_and_run(rival));
    bool is_hopeless = search->score - rival->score > HURRIED_FACTOR * least_lead(search);
    return is_hopeless ? BJX_OK : bjx_polish(rival);
}

static bool needs_test(const bjx_match_search *search) {
    const bjx_match_model *model = search->model;
    if (search->run.stop->stopped || model->rows.count == model->known_count)
        return false;
    return !bjx_is_plainly_related(search) ||
           (!search->is_cut_short && search->evidence.noise > LEAST_TESTED_NOISE);
}

static bjx_standing compare(bjx_match_search *search, bjx_match_search *rival) {
    double lead = fabs(search->score - rival->score);
    if (rival->score > search->score)
        bjx_offer(search, rival->placement, rival->found_by);
    search->is_cut_short |= rival->is_cut_short || rival->run.stop->stopped;
    double least = least_lead(search);
    if (lead <= least)
        return BJX_HAS_RIVAL;
    if (search->is_cut_short &&
        (rival->has_broken_off || rival->run.stop->stopped || lead <= HURRIED_FACTOR * least))
        return BJX_UNTESTED;
    return BJX_STANDS_OUT;
}

bjx_error bjx_test_standing(bjx_match_search *search, bjx_standing *standing) {
    if (!needs_test(search))
        return BJX_OK;
    const bjx_qap_run *run = &search->run;
    bjx_mark mark = run->workspace->top;
    int32_t *shunned = BJX_TAKE(run->workspace, search->model->rows.count, int32_t);
    if (!shunned)
        return bjx_out_of_memory(run->fault);
    shun_best(search, shunned);
    bjx_match_model model = *search->model;
    model.shunned = shunned;
    model.has_affinity = true;
    bjx_stop stop = bjx_begin_share_of_time(run->stop, 0.5);
    bjx_match_search rival = {&model, search->options, *run, .started = search->started};
    rival.run.stop = &stop;
    BJX_TRY(search_again(search, &rival));
    bjx_end_share_of_time(run->stop, &stop);
    *standing = compare(search, &rival);
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}
