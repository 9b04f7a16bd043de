/* Checks an answer against the caller's own matrices, with none of the search's arithmetic. */
#include "base/scalar.h"
#include "base/status.h"
#include "base/workspace.h"
#include "qap/problem.h"

#include <math.h>

/* Another solver may sum in another order. The first allows for that where terms cancel. */
static const double ROUNDING = 1e-15;
static const double FLOAT_TOLERANCE = 1e-9;

static bool agrees(const bjx_qap_instance *instance, bjx_total claimed, bjx_total actual) {
    if (claimed.is_integer && actual.is_integer)
        return claimed.high == actual.high && claimed.low == actual.low;
    double allowed = FLOAT_TOLERANCE * fabs(actual.value) +
                     bjx_min(ROUNDING * instance->magnitude, FLOAT_TOLERANCE);
    return fabs(claimed.value - actual.value) <= (actual.is_integer ? 0 : allowed);
}

/* Some solvers list the facility at each location instead. */
static bjx_error note_inverse(const bjx_qap_instance *instance, const bjx_qap_claim *claim,
                              bjx_workspace *workspace, bjx_fault *fault) {
    if (instance->facility_count != instance->location_count)
        return BJX_OK;
    int64_t *inverse = BJX_TAKE(workspace, claim->count, int64_t);
    if (!inverse)
        return bjx_out_of_memory(fault);
    for (size_t k = 0; k < claim->count; k++)
        inverse[claim->permutation[k]] = (int64_t)k;
    if (agrees(instance, *claim->total, bjx_qap_total(instance, inverse)))
        bjx_fault_append(fault, "; the stated total is that of the inverse, so the answer seems to "
                                "list the facility at each location");
    return BJX_OK;
}

static bjx_error judge(const bjx_qap_problem *problem, const bjx_qap_claim *claim,
                       bjx_workspace *workspace, bjx_verdict *verdict) {
    bjx_fault *fault = &verdict->fault;
    bjx_qap_instance instance;
    BJX_TRY(bjx_qap_check(problem, workspace, &instance, fault));
    if (claim->count != instance.facility_count) {
        verdict->finding =
            claim->count < instance.facility_count ? BJX_FOUND_INCOMPLETE : BJX_FOUND_BAD_PAIR;
        bjx_invalid(fault, "the answer lists %zu locations, but there are %zu facilities",
                    claim->count, instance.facility_count);
        return BJX_OK;
    }
    bjx_error error = bjx_qap_check_permutation(&instance, claim->permutation, workspace, fault);
    if (error != BJX_OK)
        return error == BJX_INVALID_INPUT ? BJX_OK : error;

    verdict->total = bjx_qap_total(&instance, claim->permutation);
    verdict->accepted = !claim->total || agrees(&instance, *claim->total, verdict->total);
    verdict->finding = verdict->accepted ? BJX_FOUND_FEASIBLE : BJX_FOUND_WRONG_TOTAL;
    if (verdict->accepted) {
        bjx_invalid(fault, "each facility has a location of its own, and the total is %s",
                    bjx_total_text(verdict->total).characters);
        return BJX_OK;
    }
    bjx_invalid(fault, "the answer states the total %s, but its permutation gives %s",
                bjx_total_text(*claim->total).characters,
                bjx_total_text(verdict->total).characters);
    return note_inverse(&instance, claim, workspace, fault);
}

bjx_error bjx_verify_qap(const bjx_qap_problem *problem, const bjx_qap_claim *claim,
                         bjx_workspace *workspace, bjx_verdict *verdict) {
    *verdict = (bjx_verdict){.finding = BJX_FOUND_BAD_PAIR};
    bjx_scratch scratch;
    bjx_error error = judge(problem, claim, bjx_scratch_open(&scratch, workspace), verdict);
    bjx_scratch_close(&scratch);
    return error;
}
