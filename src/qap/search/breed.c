#include "qap/search/breed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A shake makes up to one swap for this many facilities. More would lose what the parent knows. */
static const int32_t FACILITIES_PER_SHAKE = 10;

bjx_breeder bjx_take_breeder(const bjx_qap_model *model, const bjx_landscape *landscape,
                             bjx_workspace *workspace) {
    size_t n = model->n;
    return (bjx_breeder){
        model,
        landscape,
        .neighbours = {BJX_TAKE(workspace, n, bjx_neighbour),
                       BJX_TAKE(workspace, n, bjx_neighbour)},
        .sums = BJX_TAKE(workspace, n, double),
        .holder = BJX_TAKE(workspace, n, int32_t),
        .spare = BJX_TAKE(workspace, n, int32_t),
        .is_used = BJX_TAKE(workspace, n, bool),
    };
}

static void exchange(int32_t *items, int32_t i, int32_t j) {
    int32_t kept = items[i];
    items[i] = items[j];
    items[j] = kept;
}

static void invert(int32_t n, const int32_t *permutation, int32_t *inverse) {
    for (int32_t i = 0; i < n; i++)
        inverse[permutation[i]] = i;
}

static void clear(bjx_breeder *breeder, int32_t *child) {
    memset(child, -1, breeder->model->n * sizeof *child);
    memset(breeder->is_used, 0, breeder->model->n * sizeof *breeder->is_used);
}

static void place_if_free(bjx_breeder *breeder, int32_t *child, int32_t facility,
                          int32_t location) {
    if (child[facility] < 0 && !breeder->is_used[location]) {
        child[facility] = location;
        breeder->is_used[location] = true;
    }
}

static void place_rest_at_random(bjx_breeder *breeder, int32_t *child) {
    int32_t n = breeder->landscape->n, count = 0;
    for (int32_t location = 0; location < n; location++)
        if (!breeder->is_used[location])
            breeder->spare[count++] = location;
    for (int32_t facility = 0; facility < n; facility++)
        if (child[facility] < 0) {
            exchange(breeder->spare, bjx_random_below(&breeder->random, count), count - 1);
            child[facility] = breeder->spare[--count];
        }
}

static void mix_evenly(bjx_breeder *breeder, const int32_t *first, const int32_t *second,
                       int32_t *child) {
    for (int32_t i = 0; i < breeder->landscape->n; i++)
        place_if_free(breeder, child, i,
                      (bjx_random_bits(&breeder->random) & 1 ? first : second)[i]);
    for (int32_t i = 0; i < breeder->landscape->n; i++) {
        place_if_free(breeder, child, i, first[i]);
        place_if_free(breeder, child, i, second[i]);
    }
}

static int by_unlikeness(const void *a, const void *b) {
    const bjx_neighbour *left = a, *right = b;
    if (left->unlikeness != right->unlikeness)
        return left->unlikeness < right->unlikeness ? -1 : 1;
    return left->index - right->index;
}

/* Ranks all facilities, or all locations, by how their columns differ from a random one's. That
 * finds near locations and linked facilities alike, whichever matrix holds the distances. */
static void rank_neighbours(bjx_breeder *breeder, bool of_facilities, bjx_neighbour *ranked) {
    size_t n = breeder->model->n;
    const double *matrix = of_facilities ? breeder->model->flow : breeder->model->distance;
    double *restrict sums = breeder->sums;
    int32_t pivot = bjx_random_below(&breeder->random, (int32_t)n);
    memset(sums, 0, n * sizeof *sums);
    for (const double *row = matrix; row < matrix + n * n; row += n)
        for (size_t k = 0; k < n; k++)
            sums[k] += fabs(row[k] - row[pivot]);
    for (int32_t k = 0; k < (int32_t)n; k++)
        ranked[k] =
            (bjx_neighbour){sums[of_facilities ? breeder->landscape->model_facility[k] : k], k};
    qsort(ranked, n, sizeof *ranked, by_unlikeness);
}

/* From 2 to n/2, and likeliest where the ranking jumps, which is where a cluster ends. */
static int32_t choose_group_size(bjx_breeder *breeder, const bjx_neighbour *ranked) {
    int32_t size = 1;
    double sum = 0;
    for (int32_t k = 2; k <= breeder->landscape->n / 2; k++) {
        double jump = ranked[k].unlikeness - ranked[k - 1].unlikeness;
        sum += jump;
        if (bjx_random_unit(&breeder->random) * sum < jump)
            size = k;
    }
    return size;
}

static void mix_by_region(bjx_breeder *breeder, const int32_t *first, const int32_t *second,
                          int32_t *child) {
    int32_t n = breeder->landscape->n;
    bjx_neighbour *ranked = breeder->neighbours[0];
    rank_neighbours(breeder, false, ranked);
    int32_t size = choose_group_size(breeder, ranked);
    invert(n, second, breeder->holder);
    for (int32_t k = 0; k < size; k++)
        place_if_free(breeder, child, breeder->holder[ranked[k].index], ranked[k].index);
    for (int32_t i = 0; i < n; i++)
        place_if_free(breeder, child, i, first[i]);
}

static int32_t next_unused(bjx_breeder *breeder, const bjx_neighbour **ranked) {
    while (breeder->is_used[(*ranked)->index])
        ++*ranked;
    breeder->is_used[(*ranked)->index] = true;
    return (*ranked)->index;
}

/* `partners` is a placement if `of_facilities`, and otherwise its inverse. */
static void swap_groups(bjx_breeder *breeder, bool of_facilities, int32_t *partners) {
    rank_neighbours(breeder, of_facilities, breeder->neighbours[0]);
    rank_neighbours(breeder, of_facilities, breeder->neighbours[1]);
    const bjx_neighbour *one = breeder->neighbours[0], *other = breeder->neighbours[1];
    for (int32_t size = choose_group_size(breeder, one); size > 0; size--) {
        int32_t i = next_unused(breeder, &one);
        exchange(partners, i, next_unused(breeder, &other));
    }
}

static void shake(bjx_breeder *breeder, int32_t *child) {
    int32_t n = breeder->landscape->n;
    for (int32_t left = 2 + bjx_random_below(&breeder->random, 1 + n / FACILITIES_PER_SHAKE);
         left > 0; left--) {
        int32_t i = bjx_random_below(&breeder->random, n);
        exchange(child, i, bjx_random_below(&breeder->random, n));
    }
}

void bjx_breed(bjx_breeder *breeder, bjx_breeding how, const int32_t *first, const int32_t *second,
               int32_t *child) {
    int32_t n = breeder->landscape->n;
    clear(breeder, child);
    if (how == BJX_COPY) {
        memcpy(child, first, (size_t)n * sizeof *child);
    } else if (how == BJX_SWAP_REGIONS) {
        invert(n, first, breeder->holder);
        swap_groups(breeder, false, breeder->holder);
        invert(n, breeder->holder, child);
    } else if (how == BJX_SWAP_FACILITIES) {
        swap_groups(breeder, true, memcpy(child, first, (size_t)n * sizeof *child));
    } else if (how == BJX_SHAKE) {
        shake(breeder, memcpy(child, first, (size_t)n * sizeof *child));
    } else {
        if (how == BJX_MIX_EVENLY)
            mix_evenly(breeder, first, second, child);
        else if (how == BJX_MIX_BY_REGION)
            mix_by_region(breeder, first, second, child);
        place_rest_at_random(breeder, child);
    }
}
