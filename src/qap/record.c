#include "qap/record.h"

#include "base/matrix.h"
#include "base/scalar.h"

#include <math.h>
#include <string.h>

/* Covers a bound's sums and linear assignment, relative to its terms' summed magnitudes. */
static const double ROUNDING = 4e-12;

/* How near to a float total a bound must come to prove it. */
static const double FLOAT_TOLERANCE = 1e-9;

static double sign_of(const bjx_record *record) {
    return record->model->instance->maximize ? -1 : 1;
}

/* Every flow meets its worst distance. No term is positive, so a bound of 0 is exact. */
static double crude_bound(const bjx_qap_instance *instance) {
    const bjx_extent *flow = &instance->flow_extent, *distance = &instance->distance_extent;
    double count = (double)instance->facility_count;
    double bound =
        instance->maximize
            ? -flow->positive_sum * distance->most - flow->negative_sum * distance->least -
                  count * instance->linear_extent.most
            : flow->positive_sum * distance->least + flow->negative_sum * distance->most +
                  count * instance->linear_extent.least;
    bound *= 1 + 0x1p-52 * (count * count + 8);
    return instance->is_whole ? ceil(bound) : bound;
}

bjx_record bjx_take_record(const bjx_qap_model *model, const bjx_qap_options *options,
                           double started, bjx_workspace *workspace, bjx_qap_result *result) {
    double crude = crude_bound(model->instance);
    return (bjx_record){model,
                        options,
                        result,
                        started,
                        .placement = BJX_TAKE(workspace, model->n, int32_t),
                        .trial = BJX_TAKE(workspace, model->instance->facility_count, int64_t),
                        .crude_bound = crude,
                        .bound = crude};
}

static bjx_int128 exact_value(bjx_total total) {
    return (bjx_int128)((bjx_uint128)total.high << 64 | total.low);
}

void bjx_report_progress(const bjx_record *record) {
    const bjx_qap_options *options = record->options;
    if (!options->on_progress || !record->has_answer)
        return;
    double total = record->result->total.value;
    bjx_qap_progress progress = {bjx_now() - record->started, total,
                                 bjx_is_proved(record) ? total
                                                       : sign_of(record) * record->bound + 0.0};
    options->on_progress(options->context, &progress);
}

static bool is_less(bjx_total a, bjx_total b) {
    return a.is_integer ? exact_value(a) < exact_value(b) : a.value < b.value;
}

void bjx_offer_placement(bjx_record *record, const int32_t *placement) {
    const bjx_qap_instance *instance = record->model->instance;
    bjx_qap_result *result = record->result;
    bjx_qap_expand(record->model, placement, record->trial);
    bjx_total total = bjx_qap_total(instance, record->trial);
    if (record->has_answer &&
        !(instance->maximize ? is_less(result->total, total) : is_less(total, result->total)))
        return;
    record->has_answer = true;
    result->total = total;
    for (size_t i = 0; i < instance->facility_count; i++)
        result->permutation[i] = record->trial[i];
    memmove(record->placement, placement, record->model->n * sizeof *placement);
    bjx_report_progress(record);
}

static double made_safe(const bjx_record *record, double bound) {
    const bjx_qap_instance *instance = record->model->instance;
    /* The negative terms come to no more than the crude bound, so the positive ones are limited
     * too, and a huge cost that the bound avoids does not blunt it. */
    bound -= ROUNDING * (fabs(bound) - 2 * record->crude_bound);
    return instance->is_whole ? ceil(bound) : bound;
}

void bjx_offer_bound(bjx_record *record, double bound) {
    bound = made_safe(record, bound);
    if (bound > record->bound) {
        record->bound = bound;
        bjx_report_progress(record);
    }
}

static bool reaches_total(const bjx_record *record, double safe_bound) {
    bjx_total total = record->result->total;
    double cost = sign_of(record) * total.value;
    if (!total.is_integer)
        return safe_bound >= cost - FLOAT_TOLERANCE * fabs(cost);
    /* Past 2^53 the total's double may have been rounded down to the bound. */
    return fabs(cost) < 0x1p53 ? safe_bound >= cost : safe_bound > cost;
}

bool bjx_rules_out(const bjx_record *record, double bound) {
    return record->has_answer &&
           reaches_total(record, bjx_max(made_safe(record, bound), record->bound));
}

bool bjx_is_proved(const bjx_record *record) {
    return record->is_exhausted || bjx_rules_out(record, -INFINITY);
}

bool bjx_is_good_enough(const bjx_record *record) {
    const bjx_qap_options *options = record->options;
    return bjx_is_proved(record) ||
           (options->has_target && record->has_answer &&
            sign_of(record) * (record->result->total.value - options->target) <= 0);
}

void bjx_close_record(bjx_record *record) {
    bjx_qap_result *result = record->result;
    double bound = sign_of(record) * record->bound + 0.0, total = result->total.value;
    bjx_report_progress(record);
    result->bound = result->total;
    result->gap = 0;
    if (bjx_is_proved(record))
        return;
    result->bound = result->total.is_integer ? bjx_integer_total((bjx_int128)bound)
                                             : (bjx_total){.value = bound};
    result->gap = fabs(total - bound) / bjx_max(fabs(total), fabs(bound));
}
