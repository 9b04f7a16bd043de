#include "plan/model.h"

#include <stdlib.h>

void bjx_free_model(bjx_model *model) {
    for (int32_t row = 0; model->jobs && row < model->rows; row++)
        free(model->jobs[row].block);
    free(model->jobs);
    free(model->model_row);
    bjx_workspace_clear(&model->pair_arena);
}

bool bjx_lay_out_job(bjx_model *model, bjx_job *job, bool is_dense, bool has_remainders,
                     bool has_own_block) {
    size_t count = (size_t)job->entries.count;
    int32_t units = bjx_most_units(job);
    size_t room = (size_t)(units > job->previous_count ? units : job->previous_count);
    size_t pair_bytes = bjx_round_up(room * (sizeof(bjx_kept) + sizeof(int32_t)), sizeof(double));
    size_t entry_bytes =
        count * (sizeof(double) * (1 + has_remainders) + sizeof(int32_t) * !is_dense);
    job->block = has_own_block ? malloc(pair_bytes + entry_bytes + 1) : NULL;
    char *pairs = has_own_block ? job->block : bjx_take(&model->pair_arena, pair_bytes, 1);
    if (!pairs)
        return false;
    double *costs =
        has_own_block ? (void *)(pairs + pair_bytes) : bjx_take(model->arena, entry_bytes, 1);
    if (!costs)
        return false;
    job->previous = (bjx_kept *)pairs;
    job->held = (int32_t *)(job->previous + room);
    job->entries.costs = costs;
    job->entries.remainders = has_remainders ? costs + count : NULL;
    job->entries.cols = is_dense ? NULL : (int32_t *)(costs + count * (1 + has_remainders));
    return true;
}

void bjx_discount_previous(const bjx_model *model, bjx_job *job) {
    const bjx_entries *entries = &job->entries;
    for (int32_t k = 0; k < job->previous_count; k++) {
        int32_t position = bjx_entry_position(entries, job->previous[k].col);
        if (position < 0)
            continue;
        job->previous[k].cost = entries->costs[position];
        entries->costs[position] -= model->change_penalty;
        if (entries->remainders && entries->costs[position] < INFINITY)
            entries->costs[position] += entries->remainders[position];
    }
}

void bjx_restore_previous(bjx_job *job) {
    for (int32_t k = 0; k < job->previous_count; k++) {
        int32_t position = bjx_entry_position(&job->entries, job->previous[k].col);
        if (position >= 0)
            job->entries.costs[position] = job->previous[k].cost;
    }
}

static bool has_changed(const bjx_job *job) {
    for (int32_t k = 0; k < job->held_count; k++)
        if (!bjx_find_previous(job, job->held[k]))
            return true;
    return job->held_count != job->previous_count;
}

void bjx_commit_plan(bjx_model *model) {
    model->has_previous = true;
    for (bjx_job *job = model->jobs; job < model->jobs + model->rows; job++) {
        if (!has_changed(job))
            continue;
        bjx_restore_previous(job);
        job->previous_count = job->held_count;
        for (int32_t k = 0; k < job->held_count; k++)
            job->previous[k].col = job->held[k];
        bjx_discount_previous(model, job);
        job->is_edited = true;
    }
}

void bjx_note_magnitude(bjx_model *model, double cost) {
    if (cost == 0 || !isfinite(cost))
        return;
    model->least = bjx_min(fabs(cost), model->least);
    model->greatest = bjx_max(fabs(cost), model->greatest);
}
