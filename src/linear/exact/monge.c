/* Products such as weight x time, and convex distances along a line, are solved by pairing rows
 * and columns in sorted order. They are also the worst case for shortlists, since all rows agree
 * on which columns are good. The guess is only a start: the solver checks it like any other. */
#include "linear/exact/monge.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

/* The probe compares this many pairs of columns in each of this many triples of rows. */
enum {
    PROBED_PAIRS = 16,
    PROBED_TRIPLES = 4
};

/* Pairs agree by chance half the time; noise may make a few disagree. */
enum {
    AGREEMENTS_NEEDED = 12,
    AGREEMENTS_PER_DISSENT = 8
};

/* Ties make the probe long and unsure. Below this size they are solved quickly anyway. */
enum {
    ROWS_FOR_TIES = 100
};

/* Each round about halves the distance to the ends of the order. */
enum {
    MOST_ROUNDS = 40
};

/* A guess that is further from optimal than this is a worse start than none. So is any loose
 * one where this share of the moves leave the cost as it is: its prices would part those ties. */
enum {
    SAMPLED_MOVES = 128,
    LOSS_PER_GAIN = 30,
    MOVES_PER_TIE = 8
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

/* The sign of what two rows gain by exchanging two columns; 0 if that is only rounding. */
static int exchange_sign(const double *first, const double *second, int32_t left, int32_t right) {
    double kept = first[left] + second[right];
    double exchanged = first[right] + second[left];
    double noise = 1e-6 * (fabs(kept) + fabs(exchanged));
    return (kept - exchanged > noise) - (exchanged - kept > noise);
}

/* In a Monge matrix that sign is the product of one for the rows and one for the columns. So any
 * two pairs of rows agree on every pair of columns, or disagree on every one. `buffer` has room
 * for three rows. */
static bool looks_sorted(const bjx_source *source, double *buffer) {
    int32_t half = source->cols / 2;
    int agreements = 0;
    int dissents = 0;
    for (int triple = 0; triple < PROBED_TRIPLES; triple++) {
        const double *rows[3];
        for (int k = 0; k < 3; k++) {
            int64_t place = k * PROBED_TRIPLES + triple;
            rows[k] = bjx_read_row(source, (int32_t)(place * source->rows / (3 * PROBED_TRIPLES)),
                                   buffer + k * bjx_row_pitch(source))
                          .costs;
        }
        int same = 0;
        int opposite = 0;
        for (int32_t col = 0; col < half; col += (half - 1) / PROBED_PAIRS + 1) {
            int product = exchange_sign(rows[0], rows[1], col, col + half) *
                          exchange_sign(rows[1], rows[2], col, col + half);
            same += product > 0;
            opposite += product < 0;
        }
        agreements += same > opposite ? same : opposite;
        dissents += same > opposite ? opposite : same;
        if (dissents * AGREEMENTS_PER_DISSENT > agreements + AGREEMENTS_PER_DISSENT)
            return false;
        if (source->rows < ROWS_FOR_TIES && same + opposite < PROBED_PAIRS * 3 / 4)
            return false;
    }
    return agreements >= AGREEMENTS_NEEDED + dissents * (AGREEMENTS_PER_DISSENT / 2);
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

/* Each price lies midway between what the two neighbouring rows allow. The sum is compensated,
 * since its rounding would otherwise grow past the slack for ties. */
static bool chain_prices(const bjx_source *source, const keyed *rows, const keyed *cols,
                         bjx_solution *solution) {
    bjx_sum price = {0};
    for (int32_t k = 0; k < source->rows; k++) {
        for (int32_t row = k - 1; k > 0 && row <= k; row++) {
            bjx_add(&price, 0.5 * source->cost_at(source, rows[row].index, cols[k].index));
            bjx_add(&price, -0.5 * source->cost_at(source, rows[row].index, cols[k - 1].index));
        }
        if (!(fabs(bjx_sum_value(price)) < BJX_SAFE_RANGE))
            return false;
        solution->col_of[rows[k].index] = cols[k].index;
        solution->price[cols[k].index] = bjx_sum_value(price);
    }
    return true;
}

/* Whether sampled rows would gain little by moving, against what they would lose. */
static bool is_good_guess(const bjx_source *source, const bjx_solution *solution) {
    bjx_random random = {0};
    double gains = 0;
    double losses = 0;
    int moves = source->rows < SAMPLED_MOVES ? source->rows : SAMPLED_MOVES;
    int ties = 0;
    for (int k = 0; k < moves; k++) {
        int32_t row = bjx_random_below(&random, source->rows);
        int32_t own = solution->col_of[row];
        int32_t other = bjx_random_below(&random, source->cols);
        double rise = source->cost_at(source, row, other) - source->cost_at(source, row, own);
        double change = rise - (solution->price[other] - solution->price[own]);
        ties += rise == 0;
        gains += bjx_max(-change, 0);
        losses += bjx_max(change, 0);
    }
    return ties * MOVES_PER_TIE > moves ? gains <= BJX_TIE_SLACK * losses
                                        : gains * LOSS_PER_GAIN <= losses;
}

void bjx_guess_sorted_pairing(const bjx_source *source, bjx_workspace *workspace,
                              bjx_solution *solution) {
    double *buffer = BJX_TAKE(workspace, 3 * bjx_row_pitch(source), double);
    if (workspace->failed || !looks_sorted(source, buffer))
        return;
    keyed *rows = BJX_TAKE(workspace, 2 * (size_t)source->rows, keyed);
    keyed *cols = BJX_TAKE(workspace, 2 * (size_t)source->cols, keyed);
    solution->is_warm = !workspace->failed && find_orders(source, rows, cols) &&
                        chain_prices(source, sort_by_key(rows, source->rows),
                                     sort_by_key(cols, source->cols), solution) &&
                        is_good_guess(source, solution);
}
