/* A population of locally optimal tours, bred by edge assembly. The outcome does not depend on the
 * number of threads. */
#ifndef BJX_TSP_POPULATION_H
#define BJX_TSP_POPULATION_H

#include "tsp/crossover.h"
#include "tsp/greedy.h"
#include "tsp/guide.h"
#include "tsp/lin_kernighan.h"

/* What each thread needs to build and breed tours. */
typedef struct bjx_breeder {
    _Alignas(BJX_ALIGNMENT) bjx_greedy greedy;
    bjx_lin_kernighan search;
    bjx_crossover crossover;
} bjx_breeder;

/* How many tours take each of a node's edges to higher nodes. Rarer edges may find no slot. */
enum {
    BJX_CENSUS_SLOTS = 8
};

typedef struct bjx_census_row {
    int32_t nodes[BJX_CENSUS_SLOTS], counts[BJX_CENSUS_SLOTS];
} bjx_census_row;

typedef struct bjx_tours {
    const bjx_guide *guide;
    bjx_breeder *breeders;
    int workers;
    bjx_random random;
    bjx_chain_shape shape; /* for new members; set by the caller */
    uint64_t seed;         /* of the current population or generation */

    int32_t count;
    bjx_tour *members;
    bjx_rewiring *children; /* by member */
    double *entropy;        /* by count of an edge */
    bjx_census_row *census;
} bjx_tours;

/* The memory that a member takes. */
size_t bjx_member_bytes(int32_t node_count);

/* These three leave workspace->failed to be tested. */
void bjx_tours_open(bjx_tours *tours, const bjx_guide *guide, int workers, uint64_t seed,
                    bjx_workspace *workspace);
void bjx_empty_population(bjx_tours *tours, int32_t capacity, bjx_workspace *workspace);
void bjx_add_members(bjx_tours *tours, int32_t count, bjx_workspace *workspace, bjx_stop *stop);

/* To be called once the members are all there. */
void bjx_take_census(bjx_tours *tours, bjx_stop *stop);

/* Mates each member with the next in a random circle, and replaces it with the child that gains
 * most for the diversity that it costs. False if none had a shorter child. */
bool bjx_breed_tours(bjx_tours *tours, bjx_stop *stop);

/* Puts `tour`, which breeding may then change, in place of the longest member. */
void bjx_replace_longest(bjx_tours *tours, const bjx_tour *tour);

bjx_tour *bjx_shortest_member(const bjx_tours *tours);

#endif
