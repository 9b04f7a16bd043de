/* Tours from a graph neural network. */
#ifndef BJX_TSP_LEARNED_H
#define BJX_TSP_LEARNED_H

#include "gnn/tour_head.h"
#include "tsp/cities.h"

/* Refuses a problem that the model cannot take. */
bjx_error bjx_check_learnable(const bjx_model *model, const bjx_tsp_problem *problem,
                              const bjx_cities *cities, bjx_fault *fault);

bjx_error bjx_check_beam(int beam, int32_t city_count, bjx_fault *fault);

/* Joins each of two or more cities to its nearest, or for the poster's preset to all, and runs the
 * network on that graph. */
bool bjx_score_cities(const bjx_pass *pass, const bjx_cities *cities, int rounds,
                      bjx_tour_scores *edges);

/* A `beam` of 0 is the model's usual. The tour is complete unless memory ran out. */
void bjx_find_learned_tour(const bjx_pass *pass, const bjx_cities *cities, int32_t start, int beam,
                           int64_t *tour);

#endif
