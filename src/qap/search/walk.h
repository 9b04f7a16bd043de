/* The tabu search, in the arithmetic that the including file defines. */
#include "qap/search/table.h"

typedef struct move {
    int32_t i, j; /* i < j */
    rank change;
} move;

/* The facility may not return to the location. That forbids one swap: with whoever is there. */
typedef struct ban {
    int32_t facility, location;
    int64_t until;
} ban;

typedef struct ban_list {
    ban bans[2 * BJX_MOST_TENURE + 2];
    int count;
} ban_list;

BJX_INLINE rank least_lane(ranks lanes) {
    rank least = lanes[0];
    BJX_UNROLL
    for (int lane = 1; lane < LANES; lane++)
        least = lanes[lane] < least ? lanes[lane] : least;
    return least;
}

/* The best swap that the last update saw, or one that changes the cost by WORST. */
static move find_best_swap(const bjx_walker *walker) {
    const bjx_landscape *landscape = walker->landscape;
    const value *own = walker->own, *column_least = walker->column_least;
    value *changes = walker->scratch[0];
    ranks worst = (ranks)fill(WORST), least = worst;
    for (int32_t j = -landscape->lead; j < landscape->n; j += LANES) {
        ranks column = (ranks)load(column_least + j);
        ranks change = choose(column < worst, (ranks)((values)column - load(own + j)), worst);
        store(changes + j, (values)change);
        least = least_of(least, change);
    }
    move best = {0, landscape->n - 1, least_lane(least)};
    if (!(best.change < WORST))
        return best;
    while ((rank)changes[best.j] != best.change)
        best.j--;
    const value *column = cell_of(walker, 0, best.j);
    while (column[best.i * BJX_BLOCK] - own[best.i] != column_least[best.j])
        best.i++;
    return best;
}

/* Applies the pending update and chooses a move. A banned one must change the cost by less than
 * `record`. Banned cells are given the worst value meanwhile, which spares the pass any test. */
static move choose_move(bjx_walker *walker, const ban_list *list, double record) {
    struct {
        value *cell;
        value before, after;
    } hidden[2 * BJX_MOST_TENURE + 2];
    const value *own = walker->own;
    const int32_t *first_twin = walker->landscape->first_twin;
    move best_banned = {.change = WORST};
    int count = 0;
    for (const ban *next = list->bans; next < list->bans + list->count; next++) {
        int32_t other = walker->holder[next->location];
        int32_t i = other < next->facility ? other : next->facility, j = other + next->facility - i;
        if (i >= first_twin[j])
            continue;
        value update = pending(walker, 0, i, j), *cell = cell_of(walker, i, j);
        rank change = (rank)(*cell + update - own[i] - own[j]);
        if (change < best_banned.change)
            best_banned = (move){i, j, change};
        hidden[count].cell = cell;
        hidden[count].before = (value)WORST + own[i] - update;
        hidden[count++].after = *cell + update;
    }
    for (int k = 0; k < count; k++)
        *hidden[k].cell = hidden[k].before;
    update_table(walker, 0);
    move best = find_best_swap(walker);
    for (int k = 0; k < count; k++)
        *hidden[k].cell = hidden[k].after;
    bool is_excused = best_banned.change < record || !(best.change < WORST);
    return is_excused && best_banned.change < best.change ? best_banned : best;
}

/* Most bans are brief, and the few long ones break cycles. */
BJX_INLINE void add_ban(ban_list *list, int32_t facility, int32_t location, int64_t now,
                        bjx_walk *walk) {
    double draw = bjx_random_unit(&walk->random);
    int64_t tenure = 1 + (int64_t)(4 * draw * draw * draw * walk->tenure);
    list->bans[list->count++] =
        (ban){facility, location, now + (tenure < BJX_MOST_TENURE ? tenure : BJX_MOST_TENURE)};
}

BJX_INLINE void lift_bans(ban_list *list, int64_t now) {
    int kept = 0;
    for (int k = 0; k < list->count; k++) {
        list->bans[kept] = list->bans[k];
        kept += list->bans[k].until > now;
    }
    list->count = kept;
}

/* From the matrices, since the table's doubles drift, and its integers wrap. */
static double cost_of(const bjx_walker *walker, const int32_t *placement) {
    const bjx_landscape *landscape = walker->landscape;
    size_t n = (size_t)landscape->n;
    double cost = 0;
    for (int32_t i = 0; i < landscape->n; i++) {
        value row = landscape->linear ? row_of(walker, landscape->linear, placement[i])[i] : 0;
        for (int t = 0; t < landscape->term_count; t++) {
            const value *flow = row_of(walker, landscape->terms[t].flow, i);
            const value *routes = (const value *)landscape->terms[t].distance + placement[i] * n;
            for (int32_t j = 0; j < i; j++)
                row += flow[j] * routes[placement[j]];
        }
        cost += (rank)row;
    }
    return cost;
}

static void walk_from(bjx_walker *walker, bjx_walk *walk, bjx_stop *stop) {
    int64_t most = walk->moves, work = (int64_t)bjx_move_work(walker->landscape);
    walk->moves = 0;
    walk->cost = INFINITY;
    if (!load_table(walker, walk->placement, stop))
        return;
    ban_list list;
    list.count = 0;
    double above_best = 0;
    for (; walk->moves < most && !bjx_stop_after(stop, work); walk->moves++) {
        move next = choose_move(walker, &list, -above_best);
        if (!(next.change < WORST))
            break;
        lift_bans(&list, walk->moves);
        add_ban(&list, next.i, walker->placement[next.i], walk->moves, walk);
        add_ban(&list, next.j, walker->placement[next.j], walk->moves, walk);
        make_swap(walker, next.i, next.j, (value)next.change);
        above_best += next.change;
        if (above_best < 0) {
            above_best = 0;
            memcpy(walk->placement, walker->placement, walker->landscape->n * sizeof(int32_t));
        }
    }
    walk->cost = cost_of(walker, walk->placement);
}
