#include "qap/search/landscape.h"

#include "base/random.h"
#include "base/scalar.h"
#include "base/status.h"
#include "qap/search/recipe.h"

#include <string.h>

static uint64_t hash_of(double value, size_t place) {
    uint64_t bits = 0;
    value += 0.0; /* makes -0 into 0 */
    memcpy(&bits, &value, sizeof bits);
    return bjx_random_bits(&(bjx_random){bits + place * 0x2545f4914f6cdd1dU});
}

static uint64_t hash_of_link(const bjx_recipe *from, size_t i, size_t j) {
    size_t n = from->model->n;
    uint64_t hash = 0;
    for (int t = 0; t < from->term_count; t++)
        hash += hash_of(bjx_blended(&from->flow[t], n, i, j), 2 * j + (size_t)t);
    return hash;
}

static uint64_t hash_of_facility(const bjx_recipe *from, size_t i) {
    size_t n = from->model->n;
    uint64_t hash = 0;
    for (size_t j = 0; j < n; j++) {
        hash += j == i ? 0 : hash_of_link(from, i, j);
        hash += from->has_linear ? hash_of(bjx_linear_cost(from, i, j), 2 * n + j) : 0;
    }
    return hash;
}

/* Twins' rows agree once each is given their mutual link in place of its diagonal. A collision of
 * hashes could only hide a move from the search. */
static void group_twins(const bjx_recipe *from, uint64_t *hashes, bjx_landscape *landscape) {
    int32_t n = landscape->n, *order = landscape->model_facility;
    for (int32_t i = 0; i < n; i++) {
        order[i] = i;
        hashes[i] = bjx_stop_after(from->stop, 8 * (int64_t)n) ? 0 : hash_of_facility(from, i);
    }
    for (int32_t first = 0, end = 0; first < n; first = end) {
        size_t leader = (size_t)order[end++];
        for (int32_t k = end; k < n && !bjx_stop_after(from->stop, 10); k++) {
            size_t other = (size_t)order[k];
            if (hashes[leader] - hash_of_link(from, leader, other) !=
                    hashes[other] - hash_of_link(from, other, leader) ||
                (from->term_count == 2 &&
                 bjx_blended(&from->flow[1], (size_t)n, leader, other) != 0))
                continue;
            order[k] = order[end];
            order[end++] = (int32_t)other;
        }
        for (int32_t k = first; k < end; k++)
            landscape->first_twin[k] = first;
    }
}

static void put(const bjx_landscape *landscape, void *values, size_t index, double value) {
    if (landscape->is_narrow)
        ((int32_t *)values)[index] = (int32_t)value;
    else
        ((double *)values)[index] = value;
}

static void fill_rows(const bjx_recipe *from, size_t i, bjx_landscape *landscape) {
    size_t n = (size_t)landscape->n, pitch = (size_t)landscape->pitch;
    const int32_t *order = landscape->model_facility;
    for (int t = 0; t < landscape->term_count; t++) {
        bjx_term *term = &landscape->terms[t];
        for (size_t j = 0; j < n; j++) {
            double flow = bjx_blended(&from->flow[t], n, (size_t)order[i], (size_t)order[j]);
            put(landscape, term->flow, i * pitch + j, flow);
            put(landscape, term->distance, i * n + j, bjx_blended(&from->distance[t], n, i, j));
            if (landscape->is_narrow)
                term->flow_pairs[i / 2 * pitch + j] |= (uint32_t)(uint16_t)(int32_t)flow
                                                       << i % 2 * 16;
        }
    }
    for (size_t j = 0; from->has_linear && j < n; j++)
        put(landscape, landscape->linear, i * pitch + j,
            bjx_linear_cost(from, (size_t)order[j], i));
}

static void lay_out_cells(bjx_landscape *landscape) {
    for (int32_t first = -landscape->lead; first < landscape->n; first += BJX_BLOCK) {
        for (int32_t k = 0; k < BJX_BLOCK; k++)
            landscape->column[first + k] = landscape->cell_count + (size_t)k;
        landscape->cell_count += (size_t)(first + BJX_BLOCK) * BJX_BLOCK;
    }
}

void *bjx_take_facility_rows(const bjx_landscape *landscape, size_t rows, size_t size,
                             bjx_workspace *workspace) {
    size_t count = rows * (size_t)landscape->pitch;
    char *memory = bjx_take(workspace, count, size);
    return memory ? (char *)memset(memory, 0, count * size) + (size_t)landscape->lead * size : NULL;
}

static void take_arrays(const bjx_recipe *from, bjx_workspace *workspace,
                        bjx_landscape *landscape) {
    size_t n = (size_t)landscape->n, size = bjx_value_size(landscape);
    landscape->model_facility = BJX_TAKE(workspace, n, int32_t);
    landscape->first_twin = bjx_take_facility_rows(landscape, 1, sizeof(int32_t), workspace);
    landscape->column = bjx_take_facility_rows(landscape, 1, sizeof(size_t), workspace);
    if (from->has_linear)
        landscape->linear = bjx_take_facility_rows(landscape, n, size, workspace);
    for (bjx_term *term = landscape->terms; term < landscape->terms + landscape->term_count;
         term++) {
        term->flow = bjx_take_facility_rows(landscape, n, size, workspace);
        term->distance = bjx_take(workspace, n * n, size);
        if (landscape->is_narrow)
            term->flow_pairs = bjx_take_facility_rows(landscape, (n + 1) / 2, size, workspace);
    }
}

bjx_error bjx_landscape_of(const bjx_qap_model *model, const bjx_qap_run *run,
                           bjx_landscape *landscape) {
    size_t n = model->n, pitch = bjx_round_up(n, BJX_BLOCK);
    *landscape = (bjx_landscape){(int32_t)n, (int32_t)(pitch - n), .pitch = (int32_t)pitch};
    bjx_recipe from = bjx_choose_recipe(model, run->stop);
    landscape->term_count = from.term_count;
    landscape->is_narrow = from.is_narrow;
    if (run->stop->stopped)
        return BJX_OK;
    take_arrays(&from, run->workspace, landscape);
    uint64_t *hashes = BJX_TAKE(run->workspace, n, uint64_t);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    group_twins(&from, hashes, landscape);
    lay_out_cells(landscape);
    for (size_t i = 0; i < n && !bjx_stop_after(run->stop, 10 * (int64_t)n); i++)
        fill_rows(&from, i, landscape);
    return BJX_OK;
}

double bjx_move_work(const bjx_landscape *landscape) {
    double n = landscape->n, per_cell = landscape->is_narrow ? 0.055 : 0.25;
    return 120 + landscape->term_count * (3.5 * n + per_cell * n * n);
}
