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
    WORD = BJX_SCAN_PADDING
};

typedef struct group_minima {
    bjx_vec least[GROUP_VECTORS];
} group_minima;

BJX_INLINE group_minima no_minima(void) {
    group_minima minima;
    BJX_UNROLL
    for (int k = 0; k < GROUP_VECTORS; k++)
        minima.least[k] = bjx_vec_fill(INFINITY);
    return minima;
}

BJX_INLINE void add_net_costs(const double *costs, const double *prices, double *net,
                              group_minima *minima, bjx_vec *checksums) {
    BJX_UNROLL
    for (size_t k = 0; k < GROUP_VECTORS; k++) {
        bjx_vec values = bjx_vec_load(costs + k * BJX_LANES) - bjx_vec_load(prices + k * BJX_LANES);
        bjx_vec_store(net + k * BJX_LANES, values);
        minima->least[k] = bjx_vec_min(minima->least[k], values);
        checksums[k] += values; /* NaN survives a sum, though not a minimum */
    }
}

/* Fills scan->net, padded with +inf. False if a cost is NaN. */
BJX_INLINE bool compute_net_costs(const bjx_scan *scan, group_minima *minima) {
    const double *costs = scan->costs;
    const double *prices = scan->prices;
    double *net = scan->net;
    size_t cols = (size_t)scan->cols;
    size_t whole = cols - cols % GROUPS;
    bjx_vec checksums[GROUP_VECTORS] = {0};

    /* The tail comes first, so that its stores have settled when they are loaded as vectors. */
    for (size_t col = whole; col < bjx_round_up(cols, WORD); col += BJX_LANES)
        bjx_vec_store(net + col, bjx_vec_fill(INFINITY));
    for (size_t col = whole; col < cols; col++)
        net[col] = costs[col] - prices[col];
    const char *next = scan->next_row ? scan->next_row : (const char *)net;
    size_t next_size = scan->next_row ? scan->next_cost_size : 0;
    for (size_t col = 0; col < whole; col += GROUPS) {
        __builtin_prefetch(next + col * next_size, 0, 2);
        __builtin_prefetch(next + (col + GROUPS / 2) * next_size, 0, 2);
        add_net_costs(costs + col, prices + col, net + col, minima, checksums);
    }
    static const double ZEROS[GROUPS];
    if (whole < cols)
        add_net_costs(net + whole, ZEROS, net + whole, minima, checksums);

    BJX_UNROLL
    for (int k = 1; k < GROUP_VECTORS; k++)
        checksums[0] += checksums[k];
    return !bjx_vec_has_nan(checksums[0]);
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

BJX_INLINE uint64_t word_below(const double *net, double bound, bool or_equal) {
    uint64_t set = 0;
    BJX_UNROLL
    for (int col = 0; col < WORD; col += BJX_LANES) {
        bjx_vec values = bjx_vec_load(net + col);
        set |= (or_equal ? bjx_vec_at_most(values, bjx_vec_fill(bound))
                         : bjx_vec_less(values, bjx_vec_fill(bound)))
               << col;
    }
    return set;
}

/* Gathers the words that have hits, and then their bits, with no branch on either. */
BJX_INLINE int32_t collect_below(const bjx_scan *scan, double bound) {
    enum {
        BATCH = 64
    };
    int32_t count = 0;
    for (int32_t start = 0; start < scan->cols; start += BATCH * WORD) {
        uint64_t sets[BATCH + 1];
        int32_t first_cols[BATCH + 1];
        size_t words = 0;
        for (int32_t col = start; col < scan->cols && col < start + BATCH * WORD; col += WORD) {

            uint64_t set = word_below(scan->net + col, bound, false);
            sets[words] = set;
            first_cols[words] = col;
            words += set != 0;
        }
        sets[words] = 0;
        uint64_t set = sets[0];
        for (size_t word = 0; word < words;) {
            scan->found[count++] = first_cols[word] + __builtin_ctzll(set);
            uint64_t following = sets[word + 1];
            set &= set - 1;
            word += set == 0;
            set |= following & -(uint64_t)(set == 0);
        }
    }
    return count;
}

/* Deals the columns found into groups afresh, for a lower bound that fewer lie below. */
static int32_t thin_out(const bjx_scan *scan, int32_t count, double *bound) {
    _Alignas(64) double values[GROUPS];
    for (int group = 0; group < GROUPS; group++)
        values[group] = INFINITY;
    for (int32_t k = 0; k < count; k++)
        values[k % GROUPS] = bjx_min(values[k % GROUPS], scan->net[scan->found[k]]);
    group_minima minima;
    memcpy(&minima, values, sizeof values);
    *bound = ranked_minimum(&minima);
    int32_t kept = 0;
    for (int32_t k = 0; k < count; k++) {
        scan->found[kept] = scan->found[k];
        kept += scan->net[scan->found[k]] < *bound;
    }
    return kept;
}

static int32_t find_free_tie(const bjx_scan *scan, double most) {
    int32_t words = (scan->cols + WORD - 1) / WORD;
    for (int32_t k = 0, word = scan->first_tie / WORD; k < words; k++) {
        uint64_t set = scan->free_cols[word];
        if (set && (set &= word_below(scan->net + (size_t)word * WORD, most, true)))
            return word * WORD + __builtin_ctzll(set);
        word = word + 1 < words ? word + 1 : 0;
    }
    return BJX_FREE;
}

/* Adds columns whose net costs lie from `least` to `most`. */
static int32_t add_ties(const bjx_scan *scan, int32_t count, double least, double most) {
    int32_t free_col = count == 0 && scan->free_cols ? find_free_tie(scan, most) : BJX_FREE;
    if (free_col != BJX_FREE)
        scan->found[count++] = free_col;
    int32_t words = (scan->cols + WORD - 1) / WORD;
    uint64_t from_first = ~(uint64_t)0 << (scan->first_tie % WORD);
    for (int32_t k = 0, word = scan->first_tie / WORD; k <= words; k++) {
        const double *net = scan->net + (size_t)word * WORD;
        uint64_t set = word_below(net, most, true);
        set &= k == 0 ? from_first : k == words ? ~from_first : set;
        for (; set; set &= set - 1) {
            int32_t bit = __builtin_ctzll(set);
            scan->found[count] = word * WORD + bit;
            count += net[bit] >= least && scan->found[count] != free_col;
            if (count == LENGTH_WITH_TIES)
                return count;
        }
        word = word + 1 < words ? word + 1 : 0;
    }
    return count;
}

static int32_t shortlist(const bjx_scan *scan, double *bound) {
    group_minima minima = no_minima();
    if (!compute_net_costs(scan, &minima))
        return -1;
    double least = least_of(&minima);
    if (least < -BJX_SAFE_RANGE)
        return -1;
    *bound = bjx_min(ranked_minimum(&minima), scan->skip);
    double tied = least + scan->tie_slack;
    int32_t count = *bound <= tied && *bound < scan->skip ? 0 : collect_below(scan, *bound);
    while (count > BJX_SHORTLIST_ROOM)
        count = thin_out(scan, count, bound);
    if (*bound == scan->skip)
        return count;
    if (*bound <= tied) {
        *bound = least;
        return add_ties(scan, 0, least, tied);
    }
    return count < BOUND_RANK - 1 ? add_ties(scan, count, *bound, *bound) : count;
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
            set |= bjx_vec_less(bjx_vec_load(costs + col) - bjx_vec_load(prices + col) + base,
                                bjx_vec_min(bjx_vec_load(distance + col), bjx_vec_fill(limit)))
                   << lane;
        }
        for (; set; set &= set - 1)
            scan->found[count++] = start + __builtin_ctzll(set);
    }
    for (int32_t col = start; col < scan->cols; col++) {
        scan->found[count] = col;
        count += costs[col] - prices[col] + base < bjx_min(distance[col], limit);
    }
    return count;
}

static double least_net_cost(const bjx_scan *scan) {
    group_minima minima = no_minima();
    if (compute_net_costs(scan, &minima))
        return least_of(&minima);
    /* A checksum also fails where huge costs of both signs overflow. */
    for (int32_t col = 0; col < scan->cols; col++)
        if (isnan(scan->net[col]))
            return NAN;
    return least_of(&minima);
}

const bjx_scan_kernels BJX_SIMD_NAME(bjx_scan) = {shortlist, improvable, least_net_cost};
