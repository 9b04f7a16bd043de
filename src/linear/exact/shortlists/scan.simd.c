/* A row is read once, in blocks of GROUPS columns. Each block leaves one vector of minima, and only
 * the few blocks whose minima are low enough are read again. */
#include "linear/exact/shortlists/scan.h"

#include "linear/exact/solve.h"
#include "simd/vector.h"

/* A row's columns are dealt into GROUPS groups, the same on every target, and the bound is the
 * BOUND_RANK-th least of the groups' minima. On random costs about 17 columns lie below it. */
enum {
    GROUPS = 16,
    GROUP_VECTORS = GROUPS / BJX_LANES,
    BOUND_RANK = 11
};

/* Ties fill a shortlist up to this length. */
enum {
    LENGTH_WITH_TIES = 16
};

enum {
    WORD = 64,
    BLOCKS_PER_WORD = WORD / GROUPS
};

typedef struct group_minima {
    bjx_vec least[GROUP_VECTORS];
} group_minima;

/* A row that has been read. */
typedef struct blocks {
    const double *costs, *prices;
    double *minima;
    int32_t count, whole_count;
    _Alignas(64) double tail[GROUPS]; /* the net costs of a last, short block, padded with +inf */
} blocks;

BJX_INLINE bjx_vec net_costs(const blocks *row, int32_t block, size_t vector) {
    static const double ZEROS[GROUPS];
    bool is_whole = block < row->whole_count;
    const double *costs = is_whole ? row->costs + (size_t)block * GROUPS : row->tail;
    const double *prices = is_whole ? row->prices + (size_t)block * GROUPS : ZEROS;
    return bjx_vec_load(costs + vector * BJX_LANES) - bjx_vec_load(prices + vector * BJX_LANES);
}

BJX_INLINE double net_cost(const blocks *row, int32_t col) {
    return row->costs[col] - row->prices[col];
}

/* Returns the sum of the net costs: NaN survives that, though not a minimum. */
BJX_INLINE bjx_vec read_block(const blocks *row, int32_t block, group_minima *groups) {
    bjx_vec least = {0};
    bjx_vec sum = {0};
    BJX_UNROLL
    for (size_t k = 0; k < GROUP_VECTORS; k++) {
        bjx_vec net = net_costs(row, block, k);
        groups->least[k] = bjx_vec_min(groups->least[k], net);
        least = k ? bjx_vec_min(least, net) : net;
        sum = k ? sum + net : net;
    }
    bjx_vec_store(row->minima + (size_t)block * BJX_LANES, least);
    return sum;
}

/* False if a cost is NaN, or if huge ones of both signs overflow. */
BJX_INLINE bool read_row(const bjx_scan *scan, blocks *row, group_minima *groups) {
    row->costs = scan->costs;
    row->prices = scan->prices;
    row->minima = scan->scratch;
    row->whole_count = scan->cols / GROUPS;
    row->count = (scan->cols + GROUPS - 1) / GROUPS;
    BJX_UNROLL
    for (size_t k = 0; k < GROUP_VECTORS; k++) {
        groups->least[k] = bjx_vec_fill(INFINITY);
        bjx_vec_store(row->tail + k * BJX_LANES, bjx_vec_fill(INFINITY));
    }
    /* The tail comes first, so that its stores have settled when they are loaded as vectors. */
    for (int32_t col = row->whole_count * GROUPS; col < scan->cols; col++)
        row->tail[col % GROUPS] = net_cost(row, col);

    bjx_vec checksum = {0};
    const char *upcoming = scan->upcoming ? scan->upcoming : (const char *)scan->prices;
    size_t half_block = scan->upcoming_cost_size * GROUPS / 2;
    for (int32_t block = 0; block < row->whole_count; block++, upcoming += 2 * half_block) {
        __builtin_prefetch(upcoming, 0, 2);
        __builtin_prefetch(upcoming + half_block, 0, 2);
        checksum += read_block(row, block, groups);
    }
    if (row->whole_count < row->count)
        checksum += read_block(row, row->whole_count, groups);
    return !bjx_vec_has_nan(checksum);
}

BJX_INLINE double least_of(const group_minima *minima) {
    bjx_vec least = minima->least[0];
    BJX_UNROLL
    for (int k = 1; k < GROUP_VECTORS; k++)
        least = bjx_vec_min(least, minima->least[k]);
    return bjx_vec_least(least)[0];
}

/* The greatest minimum that fewer than BOUND_RANK others lie below. */
BJX_INLINE double ranked_minimum(const group_minima *minima) {
    _Alignas(64) double values[GROUPS];
    memcpy(values, minima, sizeof values);
    group_minima negated;
    BJX_UNROLL
    for (int k = 0; k < GROUP_VECTORS; k++) {
        bjx_vec_bits below = {0};
        BJX_UNROLL
        for (int group = 0; group < GROUPS; group++)
            below -= (bjx_vec_bits)(bjx_vec_fill(values[group]) < minima->least[k]);
        bjx_vec count = (bjx_vec)(below | 0x4330000000000000U); /* plus 2^52 */
        negated.least[k] = bjx_vec_if_less(count, bjx_vec_fill(0x1p52 + BOUND_RANK),
                                           -minima->least[k], bjx_vec_fill(INFINITY));
    }
    return -least_of(&negated);
}

BJX_INLINE uint64_t lanes_below(bjx_vec values, double bound, bool or_equal) {
    return or_equal ? bjx_vec_at_most(values, bjx_vec_fill(bound))
                    : bjx_vec_less(values, bjx_vec_fill(bound));
}

BJX_INLINE bool has_col_below(const blocks *row, int32_t block, double bound, bool or_equal) {
    return lanes_below(bjx_vec_load(row->minima + (size_t)block * BJX_LANES), bound, or_equal);
}

BJX_INLINE uint64_t cols_below(const blocks *row, int32_t block, double bound, bool or_equal) {
    uint64_t set = 0;
    BJX_UNROLL
    for (size_t k = 0; k < GROUP_VECTORS; k++)
        set |= lanes_below(net_costs(row, block, k), bound, or_equal) << k * BJX_LANES;
    return set;
}

/* Gathers the blocks that have hits, their sets of columns, and then the columns, with no branch
 * on any of them. */
BJX_INLINE int32_t collect_below(const blocks *row, double bound, int32_t *found) {
    enum {
        BATCH = 256
    };
    int32_t count = 0;
    for (int32_t start = 0; start < row->count; start += BATCH) {
        int32_t end = start + BATCH < row->count ? start + BATCH : row->count;
        int32_t hits[BATCH + 1];
        size_t hit_count = 0;
        for (int32_t block = start; block < end; block++) {
            hits[hit_count] = block;
            hit_count += has_col_below(row, block, bound, false);
        }
        uint32_t sets[BATCH + 1];
        for (size_t hit = 0; hit < hit_count; hit++)
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): each one counted was written */
            sets[hit] = (uint32_t)cols_below(row, hits[hit], bound, false);
        sets[hit_count] = 0;
        uint32_t set = sets[0];
        for (size_t hit = 0; hit < hit_count;) {
            found[count++] = hits[hit] * GROUPS + __builtin_ctz(set);
            uint32_t following = sets[hit + 1];
            set &= set - 1;
            hit += set == 0;
            set |= following & -(uint32_t)(set == 0);
        }
    }
    return count;
}

/* Deals the columns found into groups afresh, for a lower bound that fewer lie below. */
static int32_t thin_out(const blocks *row, int32_t *found, int32_t count, double *bound) {
    _Alignas(64) double values[GROUPS];
    for (int group = 0; group < GROUPS; group++)
        values[group] = INFINITY;
    for (int32_t k = 0; k < count; k++)
        values[k % GROUPS] = bjx_min(values[k % GROUPS], net_cost(row, found[k]));
    group_minima minima;
    memcpy(&minima, values, sizeof values);
    *bound = ranked_minimum(&minima);
    int32_t kept = 0;
    for (int32_t k = 0; k < count; k++) {
        found[kept] = found[k];
        kept += net_cost(row, found[k]) < *bound;
    }
    return kept;
}

static int32_t block_after(const blocks *row, int32_t block) {
    return block + 1 < row->count ? block + 1 : 0;
}

static int32_t find_free_tie(const bjx_scan *scan, const blocks *row, double most) {
    for (int32_t k = 0, block = scan->first_tie / GROUPS; k < row->count; k++) {
        uint64_t set = (uint16_t)(scan->free_cols[block / BLOCKS_PER_WORD] >>
                                  block % BLOCKS_PER_WORD * GROUPS);
        if ((set & -(uint64_t)has_col_below(row, block, most, true)) &&
            (set &= cols_below(row, block, most, true)))
            return block * GROUPS + __builtin_ctzll(set);
        block = block_after(row, block);
    }
    return BJX_FREE;
}

/* Adds columns whose net costs lie from `least` to `most`. */
static int32_t add_ties(const bjx_scan *scan, const blocks *row, int32_t count, double least,
                        double most) {
    int32_t free_col = count == 0 && scan->free_cols ? find_free_tie(scan, row, most) : BJX_FREE;
    if (free_col != BJX_FREE)
        scan->found[count++] = free_col;
    uint64_t from_first = ~(uint64_t)0 << (scan->first_tie % GROUPS);
    int32_t block = scan->first_tie / GROUPS;
    for (int32_t k = 0; k <= row->count; k++, block = block_after(row, block)) {
        if (!has_col_below(row, block, most, true))
            continue;
        uint64_t set = cols_below(row, block, most, true);
        set &= k == 0 ? from_first : k == row->count ? ~from_first : set;
        for (; set; set &= set - 1) {
            int32_t col = scan->found[count] = block * GROUPS + __builtin_ctzll(set);
            count += net_cost(row, col) >= least && col != free_col;
            if (count == LENGTH_WITH_TIES)
                return count;
        }
    }
    return count;
}

static int32_t shortlist(const bjx_scan *scan, double *bound) {
    blocks row;
    group_minima minima;
    if (!read_row(scan, &row, &minima))
        return -1;
    double least = least_of(&minima);
    if (least < -BJX_SAFE_RANGE)
        return -1;
    *bound = bjx_min(ranked_minimum(&minima), scan->skip);
    double tied = least + scan->tie_slack;
    int32_t count =
        *bound <= tied && *bound < scan->skip ? 0 : collect_below(&row, *bound, scan->found);
    while (count > BJX_SHORTLIST_ROOM)
        count = thin_out(&row, scan->found, count, bound);
    if (*bound == scan->skip)
        return count;
    if (*bound <= tied) {
        *bound = least;
        return add_ties(scan, &row, 0, least, tied);
    }
    return count < BOUND_RANK - 1 ? add_ties(scan, &row, count, *bound, *bound) : count;
}

static int32_t improvable(const bjx_scan *scan, const double *distance, double base, double limit) {
    const double *costs = scan->costs;
    const double *prices = scan->prices;
    int32_t count = 0;
    int32_t start = 0;
    for (; start + WORD <= scan->cols; start += WORD) {
        uint64_t set = 0;
        BJX_UNROLL
        for (int lane = 0; lane < WORD; lane += BJX_LANES) {
            int32_t col = start + lane;
            bjx_vec most = bjx_vec_fill(limit);
            most = distance ? bjx_vec_min(bjx_vec_load(distance + col), most) : most;
            set |= bjx_vec_less(bjx_vec_load(costs + col) - bjx_vec_load(prices + col) + base, most)
                   << lane;
        }
        for (; set; set &= set - 1)
            scan->found[count++] = start + __builtin_ctzll(set);
    }
    for (int32_t col = start; col < scan->cols; col++) {
        scan->found[count] = col;
        count +=
            costs[col] - prices[col] + base < (distance ? bjx_min(distance[col], limit) : limit);
    }
    return count;
}

static double least_net_cost(const bjx_scan *scan) {
    blocks row;
    group_minima minima;
    bool is_suspect = !read_row(scan, &row, &minima);
    for (int32_t col = 0; is_suspect && col < scan->cols; col++)
        if (isnan(net_cost(&row, col)))
            return NAN;
    return least_of(&minima);
}

const bjx_scan_kernels BJX_SIMD_NAME(bjx_scan) = {shortlist, improvable, least_net_cost};
