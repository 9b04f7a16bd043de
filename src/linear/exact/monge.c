/* Products such as weight x time, and convex distances along a line, are solved by pairing rows
 * and columns in sorted order. They are also the worst case for shortlists, since all rows agree
 * on which columns are good. The guess is only a start: the solver checks it like any other. */
#include "linear/exact/monge.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

/* A test passes by chance half the time, and tells nothing if it meets a tie. */
enum {
    PASSES_NEEDED = 12,
    PASSES_PER_FAILURE = 4,
    MOST_TESTS = 96,
    TESTS_FOR_FIRST_PASS = 24
};

/* Each round about halves the distance to the ends of the order. */
enum {
    MOST_ROUNDS = 40
};

typedef struct two {
    int32_t first, second;
} two;

typedef struct keyed {
    double key;
    int32_t index;
} keyed;

static two pick_two(bjx_random *random, int32_t count) {
    int32_t first = bjx_random_below(random, count / 2);
    return (two){first, count / 2 + bjx_random_below(random, count - count / 2)};
}

/* The sign of what exchanging two rows' columns gains; 0 if that is only rounding. */
static int exchange_sign(const bjx_source *source, two rows, two cols) {
    double kept = source->cost_at(source, rows.first, cols.first) +
                  source->cost_at(source, rows.second, cols.second);
    double exchanged = source->cost_at(source, rows.first, cols.second) +
                       source->cost_at(source, rows.second, cols.first);
    double noise = 1e-6 * (fabs(kept) + fabs(exchanged));
    return (kept - exchanged > noise) - (exchanged - kept > noise);
}

/* In a Monge matrix, that sign is the product of one for the rows and one for the columns. */
static bool looks_sorted(const bjx_source *source) {
    bjx_random random = {0};
    int passes = 0;
    int failures = 0;
    for (int test = 0; test < (passes ? MOST_TESTS : TESTS_FOR_FIRST_PASS); test++) {
        two rows[2];
        two cols[2];
        for (int k = 0; k < 2; k++) {
            rows[k] = pick_two(&random, source->rows);
            cols[k] = pick_two(&random, source->cols);
        }
        int product = 1;
        for (int k = 0; k < 4 && product; k++)
            product *= exchange_sign(source, rows[k / 2], cols[k % 2]);
        passes += product > 0;
        failures += product < 0;
        if (failures * PASSES_PER_FAILURE > passes + (source->rows > 256 ? PASSES_PER_FAILURE : 0))
            return false;
        if (passes >= PASSES_NEEDED + failures * PASSES_PER_FAILURE)
            return true;
    }
    return false;
}

/* Keys the columns by the difference of two rows, or the rows by that of two columns. Sets `ends`
 * to those with the greatest and least keys, and returns the keys' range, or NaN. */
static double key_by_difference(const bjx_source *source, bool keys_cols, two lines, keyed *keys,
                                two *ends) {
    *ends = (two){0, 0};
    double checksum = 0;
    for (int32_t k = 0; k < source->rows; k++) {
        double key = keys_cols ? source->cost_at(source, lines.second, k) -
                                     source->cost_at(source, lines.first, k)
                               : source->cost_at(source, k, lines.second) -
                                     source->cost_at(source, k, lines.first);
        keys[k] = (keyed){-key, k};
        checksum += fabs(key);
        ends->first = keys[k].key < keys[ends->first].key ? k : ends->first;
        ends->second = keys[k].key > keys[ends->second].key ? k : ends->second;
    }
    return checksum < BJX_SAFE_RANGE ? keys[ends->second].key - keys[ends->first].key : NAN;
}

/* A stable merge sort, since qsort may order ties differently from one platform to the next.
 * `keys` has room for twice `count`; returns the half that is sorted. */
static keyed *sort_by_key(keyed *keys, int32_t count) {
    keyed *from = keys;
    keyed *to = keys + count;
    for (int32_t run = 1; run < count; run *= 2) {
        for (int32_t start = 0; start < count; start += 2 * run) {
            int32_t middle = start + run < count ? start + run : count;
            int32_t end = middle + run < count ? middle + run : count;
            int32_t left = start;
            int32_t right = middle;
            keyed *out = to + start;
            while (left < middle && right < end) {
                int32_t takes_right = from[right].key < from[left].key;
                *out++ = from[left + ((right - left) & -takes_right)];
                right += takes_right;
                left += 1 - takes_right;
            }
            while (left < middle)
                *out++ = from[left++];
            while (right < end)
                *out++ = from[right++];
        }
        keyed *merged = to;
        to = from;
        from = merged;
    }
    return from;
}

/* The difference of the first and last rows orders all the columns, and the other way about.
 * Each side's ends are found from the other's, in turn. */
static bool find_orders(const bjx_source *source, keyed *rows, keyed *cols) {
    bjx_random random = {0};
    two row_ends = {0, 0};
    two col_ends = {0, 0};
    double range = 0;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (range == 0)
            row_ends = pick_two(&random, source->rows);
        double before = key_by_difference(source, true, row_ends, cols, &col_ends);
        range = key_by_difference(source, false, col_ends, rows, &row_ends);
        if (isnan(before) || isnan(range))
            return false;
        if (range > 0 && range <= before)
            return true;
    }
    return false;
}

/* Each price lies midway between what the two neighbouring rows allow. */
static bool chain_prices(const bjx_source *source, const keyed *rows, const keyed *cols,
                         bjx_solution *solution) {
    double price = 0;
    for (int32_t k = 0; k < source->rows; k++) {
        for (int32_t row = k - 1; k > 0 && row <= k; row++)
            price += 0.5 * (source->cost_at(source, rows[row].index, cols[k].index) -
                            source->cost_at(source, rows[row].index, cols[k - 1].index));
        if (!(fabs(price) < BJX_SAFE_RANGE))
            return false;
        solution->col_of[rows[k].index] = cols[k].index;
        solution->price[cols[k].index] = price;
    }
    return true;
}

void bjx_guess_sorted_pairing(const bjx_source *source, bjx_workspace *workspace,
                              bjx_solution *solution) {
    if (!looks_sorted(source))
        return;
    keyed *rows = BJX_TAKE(workspace, 2 * (size_t)source->rows, keyed);
    keyed *cols = BJX_TAKE(workspace, 2 * (size_t)source->cols, keyed);
    solution->is_warm = !workspace->failed && find_orders(source, rows, cols) &&
                        chain_prices(source, sort_by_key(rows, source->rows),
                                     sort_by_key(cols, source->cols), solution);
}
