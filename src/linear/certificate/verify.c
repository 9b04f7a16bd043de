#include "bijex/verify.h"

#include "base/status.h"
#include "linear/certificate/exchange.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const double RELATIVE_TOLERANCE = 1e-12;

/* A stand-in for "cannot" is a cost that someone typed as huge, near the largest chosen one, when
 * that is so far above another chosen cost that sums of doubles would lose the latter. */
static const double SMALLEST_STAND_IN = 1e9;
static const double STAND_IN_SPREAD = 0x1p20;
static const double STAND_IN_RATIO = 0x1p40;

typedef struct audit {
    bjx_checked_costs costs;
    bjx_checked_pairs pairs;
    bjx_tolerance tolerance;
    bjx_workspace *workspace;
    bjx_verdict *verdict;
} audit;

const char *bjx_finding_name(bjx_finding finding) {
    static const char *const names[] = {"optimal",    "best_partial", "bad_pair", "wrong_total",
                                        "incomplete", "suboptimal",   "stopped",  "feasible"};
    return (size_t)finding < sizeof names / sizeof *names ? names[finding] : "unknown";
}

static bjx_int128 integer_of(bjx_total total) {
    return (bjx_int128)((bjx_uint128)total.high << 64 | total.low);
}

/* Records a finding, and returns the fault that is to receive its words. */
static bjx_fault *conclude(const audit *a, bjx_finding finding, int64_t row, int64_t col) {
    a->verdict->finding = finding;
    a->verdict->accepted = finding == BJX_FOUND_OPTIMAL || finding == BJX_FOUND_BEST_PARTIAL;
    a->verdict->fault = (bjx_fault){.row = row, .col = col};
    return &a->verdict->fault;
}

static bjx_fault *conclude_at(const audit *a, bjx_finding finding, size_t line, size_t slot) {
    bool by_columns = a->costs.matrix->by_columns;
    return conclude(a, finding, (int64_t)(by_columns ? slot : line),
                    (int64_t)(by_columns ? line : slot));
}

static bool is_decided(const audit *a) {
    return a->verdict->finding != BJX_FOUND_NOTHING_YET || a->costs.stop.stopped;
}

static size_t *take_absent(bjx_workspace *workspace, size_t count) {
    size_t *indices = BJX_TAKE(workspace, count, size_t);
    for (size_t k = 0; indices && k < count; k++)
        indices[k] = BJX_ABSENT;
    return indices;
}

/* Returns what is wrong with the pair, or NULL. */
static const char *add_pair(audit *a, int64_t row, int64_t col) {
    const bjx_matrix *matrix = a->costs.matrix;
    if ((uint64_t)row >= matrix->rows || (uint64_t)col >= matrix->cols)
        return "lies outside the matrix";
    size_t line = (size_t)(matrix->by_columns ? col : row);
    size_t slot = (size_t)(matrix->by_columns ? row : col);
    bool line_is_used = a->pairs.slot_of_line[line] != BJX_ABSENT;
    if (line_is_used || a->pairs.line_of_slot[slot] != BJX_ABSENT)
        return line_is_used == matrix->by_columns ? "uses its column a second time"
                                                  : "uses its row a second time";
    a->pairs.entry_of_slot[slot] = bjx_find_entry(&a->costs, line, slot);
    a->pairs.slot_of_line[line] = slot;
    a->pairs.line_of_slot[slot] = line;
    return a->pairs.entry_of_slot[slot] == BJX_ABSENT ? "is forbidden" : NULL;
}

static bjx_error check_pairs(audit *a, const bjx_assignment_claim *claim) {
    bool by_columns = a->costs.matrix->by_columns;
    a->pairs = (bjx_checked_pairs){.count = claim->pair_count,
                                   .line_duals = by_columns ? claim->v : claim->u,
                                   .slot_duals = by_columns ? claim->u : claim->v};
    a->pairs.slot_of_line = take_absent(a->workspace, a->costs.lines);
    a->pairs.line_of_slot = take_absent(a->workspace, a->costs.slots);
    a->pairs.entry_of_slot = take_absent(a->workspace, a->costs.slots);
    if (a->workspace->failed)
        return bjx_out_of_memory(&a->verdict->fault);
    for (size_t k = 0; k < claim->pair_count && !is_decided(a); k++) {
        int64_t row = claim->rows[k];
        int64_t col = claim->cols[k];
        const char *flaw = add_pair(a, row, col);
        if (flaw)
            bjx_fault_append(conclude(a, BJX_FOUND_BAD_PAIR, row, col),
                             "the pair of row %" PRId64 " and column %" PRId64 " %s", row, col,
                             flaw);
    }
    return BJX_OK;
}

static bjx_total total_of_pairs(const audit *a) {
    const bjx_matrix *matrix = a->costs.matrix;
    bool is_integer = bjx_dtype_is_integer(matrix->dtype);
    bjx_int128 integer_sum = 0;
    uint64_t float_sum[BJX_SUM_MAX_LIMBS] = {0};
    for (size_t slot = 0; slot < a->costs.slots; slot++) {
        size_t entry = a->pairs.entry_of_slot[slot];
        if (entry == BJX_ABSENT)
            continue;
        if (is_integer)
            integer_sum += bjx_integer_at(matrix, entry);
        else
            bjx_sum_add(a->costs.format, float_sum, bjx_term_of(bjx_double_at(matrix, entry)));
    }
    return is_integer ? bjx_integer_total(integer_sum)
                      : (bjx_total){.value = bjx_sum_to_double(a->costs.format, float_sum)};
}

/* 0 if the slot is unmatched. */
static double chosen_magnitude(const audit *a, size_t slot) {
    size_t entry = a->pairs.entry_of_slot[slot];
    return entry == BJX_ABSENT ? 0 : fabs(bjx_double_at(a->costs.matrix, entry));
}

static bjx_tolerance choose_tolerance(const audit *a) {
    if (bjx_dtype_is_integer(a->costs.matrix->dtype))
        return (bjx_tolerance){0};
    double smallest = INFINITY;
    double largest = 0;
    for (size_t slot = 0; slot < a->costs.slots; slot++) {
        double magnitude = chosen_magnitude(a, slot);
        smallest = magnitude > 0 ? fmin(smallest, magnitude) : smallest;
        largest = fmax(largest, magnitude);
    }
    bjx_tolerance tolerance = {.stand_in = INFINITY};
    if (largest > STAND_IN_RATIO * smallest)
        tolerance.stand_in = fmax(SMALLEST_STAND_IN, largest / STAND_IN_SPREAD);
    for (size_t slot = 0; slot < a->costs.slots; slot++) {
        double magnitude = chosen_magnitude(a, slot);
        tolerance.overall += RELATIVE_TOLERANCE * magnitude;
        if (magnitude < tolerance.stand_in)
            tolerance.beside_stand_ins += RELATIVE_TOLERANCE * magnitude;
    }
    return tolerance;
}

static void check_total(const audit *a, bjx_total claimed) {
    bjx_total total = a->verdict->total;
    double value = claimed.is_integer ? (double)integer_of(claimed) : claimed.value;
    bool agree = claimed.is_integer && total.is_integer
                     ? integer_of(claimed) == integer_of(total)
                     : value == total.value || fabs(value - total.value) <= a->tolerance.overall;
    if (!agree)
        bjx_fault_append(conclude(a, BJX_FOUND_WRONG_TOTAL, -1, -1),
                         "the total is given as %s, but the pairs add up to %s",
                         bjx_total_text(claimed).characters, bjx_total_text(total).characters);
}

static size_t most_pairs(const audit *a) {
    return a->costs.lines < a->costs.slots ? a->costs.lines : a->costs.slots;
}

/* Looks for an alternating path from an unmatched line to an unmatched slot. */
static bjx_error check_size(audit *a) {
    size_t *queue = BJX_TAKE(a->workspace, a->costs.lines, size_t);
    size_t *origin = take_absent(a->workspace, a->costs.lines);
    if (a->workspace->failed)
        return bjx_out_of_memory(&a->verdict->fault);
    size_t queued = 0;
    for (size_t line = 0; line < a->costs.lines; line++)
        if (a->pairs.slot_of_line[line] == BJX_ABSENT)
            origin[line] = queue[queued++] = line;
    for (size_t next = 0; next < queued && !is_decided(a); next++) {
        size_t start = origin[queue[next]];
        bjx_cost_line read = bjx_read_cost_line(&a->costs, queue[next]);
        (void)bjx_stop_after(&a->costs.stop, (int64_t)read.count + 1);
        for (size_t k = 0; k < read.count; k++) {
            if (read.values[k] == INFINITY)
                continue;
            size_t slot = bjx_slot_at(a->costs.matrix, read, k);
            size_t owner = a->pairs.line_of_slot[slot];
            if (owner == BJX_ABSENT) {
                bjx_fault *fault = conclude_at(a, BJX_FOUND_INCOMPLETE, start, slot);
                bjx_fault_append(fault,
                                 "the answer has only %zu of %zu pairs, though row %" PRId64
                                 " and column %" PRId64 " can both be given partners",
                                 a->pairs.count, most_pairs(a), fault->row, fault->col);
                return BJX_OK;
            }
            if (origin[owner] == BJX_ABSENT) {
                origin[owner] = start;
                queue[queued++] = owner;
            }
        }
    }
    return BJX_OK;
}

static bjx_error check_optimality(audit *a) {
    bjx_exchange exchange;
    BJX_TRY(bjx_find_exchange(&a->costs, &a->pairs, a->tolerance, a->workspace, &exchange,
                              &a->verdict->fault));
    if (!exchange.found)
        return BJX_OK;
    bjx_fault *fault = conclude_at(a, BJX_FOUND_SUBOPTIMAL, exchange.line, exchange.slot);
    bjx_fault_append(fault, "the answer is not optimal: %s row %" PRId64 " %s column %" PRId64,
                     exchange.made ? "pairing" : "parting", fault->row,
                     exchange.made ? "with" : "from", fault->col);
    if (exchange.made > 0 && exchange.broken > 0)
        bjx_fault_append(fault, ", in an exchange of %zu %s for %zu,", exchange.broken,
                         exchange.broken == 1 ? "pair" : "pairs", exchange.made);
    bjx_fault_append(fault, " improves it by %.15g", exchange.gain);
    return BJX_OK;
}

static void approve(const audit *a, bool is_partial) {
    bjx_number_text total = bjx_total_text(a->verdict->total);
    if (is_partial)
        bjx_fault_append(conclude(a, BJX_FOUND_BEST_PARTIAL, -1, -1),
                         "the problem is infeasible: only %zu of %zu pairs can be made, and these "
                         "are the best, with total %s",
                         a->pairs.count, most_pairs(a), total.characters);
    else
        bjx_fault_append(conclude(a, BJX_FOUND_OPTIMAL, -1, -1),
                         "the answer is optimal, with total %s", total.characters);
}

static bjx_error run_audit(audit *a, const bjx_assignment_claim *claim) {
    BJX_TRY(check_pairs(a, claim));
    if (is_decided(a))
        return BJX_OK;
    a->verdict->total = total_of_pairs(a);
    a->tolerance = choose_tolerance(a);
    if (claim->total)
        check_total(a, *claim->total);
    bool is_partial = !a->costs.has_limit && a->pairs.count < most_pairs(a);
    if (!is_decided(a) && is_partial)
        BJX_TRY(check_size(a));
    if (!is_decided(a))
        BJX_TRY(check_optimality(a));
    if (!is_decided(a))
        approve(a, is_partial);
    return BJX_OK;
}

bjx_error bjx_verify_assignment(const bjx_matrix *cost, const bjx_assign_options *options,
                                const bjx_assignment_claim *claim, bjx_workspace *workspace,
                                bjx_verdict *verdict) {
    static const bjx_assign_options defaults = {0};
    *verdict = (bjx_verdict){
        .finding = BJX_FOUND_NOTHING_YET,
        .fault = {.row = -1, .col = -1, .message = "the check was stopped before its verdict"}};
    if (claim->pair_count > 0 && (!claim->rows || !claim->cols))
        return bjx_invalid(&verdict->fault, "the answer has pairs, but no rows or no columns");
    bjx_scratch scratch;
    audit a = {.workspace = bjx_scratch_open(&scratch, workspace), .verdict = verdict};
    bjx_error error = bjx_checked_costs_open(&a.costs, cost, options ? options : &defaults,
                                             a.workspace, &verdict->fault);
    if (error == BJX_OK)
        error = run_audit(&a, claim);
    bjx_scratch_close(&scratch);
    return error;
}
