#include "match/kernels.h"

#include "gnn/floats.h"

_Static_assert(BJX_STRIP == BJX_PADDING, "row sums go by strips");

/* No chance counts as nearer to 1 than this, where floats can no longer tell. */
static const float CERTAINTY = 1.00001F;

/* Added to what may be tiny, so that its products stay clear of the slow subnormal floats. */
static const float UNDERFLOW_GUARD = 1e-9F;

/* Rounds of the messages within one pair of neighbourhoods. More change little. */
enum {
    INNER_ROUNDS = 2
};

/* For positive numbers, to about 1e-5. */
BJX_INLINE floats logarithm(floats x) {
    typedef int32_t whole_numbers __attribute__((vector_size(BJX_VECTOR_BYTES)));
    const int32_t half_root_two = 0x3f3504f3;
    whole_numbers twos = ((whole_numbers)x - half_root_two) >> 23;
    floats rest = (floats)((float_bits)x - ((float_bits)twos << 23));
    floats t = (rest - 1) / (rest + 1), square = t * t;
    return __builtin_convertvector(twos, floats) * (float)M_LN2 +
           t * (2 + square * (2.0F / 3 + square * 0.4F));
}

static void exponentiate(const float *logits, const float *prices, size_t stride, float *row) {
    floats tops = fill(-INFINITY);
    for (size_t k = 0; k < stride; k += LANES)
        tops = larger(tops, load(logits + k) + load(prices + k));
    float top = tops[0];
    for (int lane = 1; lane < LANES; lane++)
        top = tops[lane] > top ? tops[lane] : top;
    row_sum sum = {0};
    for (size_t k = 0; k < stride; k += LANES) {
        floats power = exponential(load(logits + k) + load(prices + k) - top);
        sum.parts[k / LANES % PARTS] += power;
        store(row + k, power);
    }
    float scale = 1 / total_of(sum);
    for (size_t k = 0; k < stride; k += LANES)
        store(row + k, load(row + k) * scale);
}

static void rescale(float *row, const float *scales, float mass, size_t stride, float *sums) {
    row_sum sum = {0};
    for (size_t k = 0; k < stride; k += BJX_STRIP)
        for (size_t part = 0; part < PARTS; part++)
            sum.parts[part] += load(row + k + part * LANES) * load(scales + k + part * LANES);
    float scale = mass / total_of(sum);
    for (size_t k = 0; k < stride; k += LANES) {
        floats chances = larger(load(row + k) * load(scales + k) * scale, fill(BJX_LEAST_CHANCE));
        store(row + k, chances);
        store(sums + k, load(sums + k) + chances);
    }
}

static void sharpen(const float *row, float weight, size_t stride, float *logits) {
    for (size_t k = 0; k < stride; k += LANES)
        store(logits + k, load(logits + k) - weight * logarithm(CERTAINTY - load(row + k)));
}

static void cap(float *row, float most, size_t stride) {
    for (size_t k = 0; k < stride; k += LANES)
        store(row + k, load(row + k) * most / (most + load(row + k)));
}

static float room_under(const float *row, float most, size_t stride) {
    row_sum sum = {0};
    for (size_t k = 0; k < stride; k += LANES)
        sum.parts[k / LANES % PARTS] += load(row + k) * larger(most - load(row + k), fill(0));
    return total_of(sum) / most;
}

static float weighted_squares(const float *weights, const float *values, size_t stride) {
    row_sum sum = {0};
    for (size_t k = 0; k < stride; k += BJX_STRIP)
        for (size_t part = 0; part < PARTS; part++) {
            floats value = load(values + k + part * LANES);
            sum.parts[part] += load(weights + k + part * LANES) * (value * value + UNDERFLOW_GUARD);
        }
    return total_of(sum);
}

/* Sums `vectors` vectors of the lines of `x` that are a node's neighbours, times their strengths.
 */
BJX_INLINE void spread(const bjx_graph *links, const float *strengths, int32_t node, const float *x,
                       size_t stride, size_t vectors, float *out) {
    floats sums[4 * PARTS] = {0};
    for (int32_t k = links->offsets[node]; k < links->offsets[node + 1]; k++) {
        const float *line = x + (size_t)links->neighbors[k] * stride;
        for (size_t v = 0; v < vectors; v++)
            sums[v] += strengths[k] * load(line + v * LANES);
    }
    for (size_t v = 0; v < vectors; v++)
        store(out + v * LANES, sums[v]);
}

/* The strip is turned on its side, so that X B is a sum of lines too. */
static void commute(const bjx_commutator *job, int32_t first_row, float *scratch) {
    size_t stride = job->stride, cols = (size_t)job->cols->count;
    size_t height = (size_t)(job->rows->count - first_row);
    height = height < BJX_STRIP ? height : BJX_STRIP;
    float *turned = scratch, *product = scratch + BJX_STRIP * stride;
    const float *x = job->x + (size_t)first_row * stride;
    for (size_t col = 0; col < cols; col++)
        for (size_t line = 0; line < BJX_STRIP; line++)
            turned[col * BJX_STRIP + line] = line < height ? x[line * stride + col] : 0;
    for (size_t col = 0; col < cols; col++)
        spread(&job->cols->links, job->col_strengths, (int32_t)col, turned, BJX_STRIP, PARTS,
               product + col * BJX_STRIP);
    for (size_t line = 0; line < height; line++) {
        int32_t row = first_row + (int32_t)line;
        float *out = job->out + (size_t)row * stride;
        size_t k = 0;
        for (; k + 4 * LANES <= stride; k += 4 * LANES)
            spread(&job->rows->links, job->row_strengths, row, job->x + k, stride, 4, out + k);
        for (; k < stride; k += LANES)
            spread(&job->rows->links, job->row_strengths, row, job->x + k, stride, 1, out + k);
        for (size_t col = 0; col < cols; col++)
            out[col] -= product[col * BJX_STRIP + line];
    }
}

/* By slot, the neighbour's chance of the slot's column if this link were left out, times `odds`. */
static void find_cavities(const bjx_slots *slots, const bjx_channel *channel, float odds,
                          float *cavities) {
    for (size_t strip = 0; strip < slots->strip_count; strip++)
        for (size_t lane = 0; lane < BJX_STRIP; lane += LANES) {
            floats chance = load(channel->chances + strip * BJX_STRIP + lane);
            floats rest = CERTAINTY - chance;
            for (size_t k = (size_t)slots->first[strip] + lane; k < (size_t)slots->first[strip + 1];
                 k += BJX_STRIP) {
                floats part = chance * load(channel->message + k);
                store(cavities + k, odds * part / (rest + part) + UNDERFLOW_GUARD);
            }
        }
    cavities[slots->count] = 0;
}

BJX_INLINE floats gather(const float *values, const int32_t *indices) {
    floats gathered;
    for (int lane = 0; lane < LANES; lane++)
        gathered[lane] = values[indices[lane]];
    return gathered;
}

/* The links of a row against those of a vector of columns, as `height` x `width` matrices. */
typedef struct neighborhoods {
    size_t height, width;
    floats *odds;          /* of laying the two links on each other */
    floats *across, *down; /* how free each is of its other partners */
    floats *column_sums;
} neighborhoods;

BJX_INLINE void fill_odds(const bjx_row_update *update, size_t first, neighborhoods pairs) {
    const bjx_slots *slots = update->slots;
    for (size_t k = 0; k < pairs.height; k++)
        for (size_t l = 0; l < pairs.width; l++) {
            size_t slot = first + l * BJX_STRIP;
            floats odds =
                gather(update->scratch + k * (slots->count + BJX_STRIP), slots->reverse + slot);
            if (slots->out) {
                floats out = load(slots->out + slot) - update->channels[k].out;
                floats in = load(slots->in + slot) - update->channels[k].in;
                odds /= 1 + update->strictness * (out * out + in * in);
            }
            pairs.odds[k * pairs.width + l] = odds;
            pairs.down[k * pairs.width + l] = fill(1);
        }
}

/* One round of belief propagation over the partial matchings of the two sets of links. */
BJX_INLINE void exchange(neighborhoods pairs) {
    const floats one = fill(1);
    for (size_t l = 0; l < pairs.width; l++)
        pairs.column_sums[l] = one;
    for (size_t k = 0, at = 0; k < pairs.height; k++, at += pairs.width) {
        floats sum = one;
        for (size_t l = 0; l < pairs.width; l++)
            sum += pairs.odds[at + l] * pairs.down[at + l];
        for (size_t l = 0; l < pairs.width; l++) {
            pairs.across[at + l] = 1 / larger(one, sum - pairs.odds[at + l] * pairs.down[at + l]);
            pairs.column_sums[l] += pairs.odds[at + l] * pairs.across[at + l];
        }
    }
    for (size_t k = 0, at = 0; k < pairs.height; k++, at += pairs.width)
        for (size_t l = 0; l < pairs.width; l++)
            pairs.down[at + l] =
                1 / larger(one, pairs.column_sums[l] - pairs.odds[at + l] * pairs.across[at + l]);
}

/* Bethe's estimate of the log of the sum over those matchings. A message is the share of the sum
 * that is left without its two links. */
BJX_INLINE floats conclude(const bjx_row_update *update, size_t first, neighborhoods pairs) {
    floats logs = fill(0);
    for (size_t k = 0, at = 0; k < pairs.height; k++, at += pairs.width) {
        floats sum = fill(1), unmatched = fill(1);
        for (size_t l = 0; l < pairs.width; l++) {
            floats freedom = pairs.across[at + l] * pairs.down[at + l];
            floats apart = 1 / (1 + pairs.odds[at + l] * freedom);
            sum += pairs.odds[at + l] * pairs.down[at + l];
            unmatched *= apart;
            store(update->channels[k].message + first + l * BJX_STRIP, freedom * apart);
        }
        logs += logarithm(larger(sum * unmatched, fill(1e-30F)));
    }
    for (size_t l = 0; l < pairs.width; l++)
        logs += logarithm(pairs.column_sums[l]);
    return logs;
}

static void update_row(const bjx_row_update *update, float *logits) {
    const bjx_slots *slots = update->slots;
    size_t height = (size_t)update->degree, line = slots->count + BJX_STRIP;
    for (size_t k = 0; k < height; k++)
        find_cavities(slots, &update->channels[k], update->link_odds, update->scratch + k * line);
    floats *odds = (floats *)(update->scratch + height * line);
    for (size_t strip = 0; strip < slots->strip_count; strip++) {
        size_t width = (size_t)(slots->first[strip + 1] - slots->first[strip]) / BJX_STRIP;
        size_t size = height * width;
        neighborhoods pairs = {height, width, odds, odds + size, odds + 2 * size, odds + 3 * size};
        for (size_t lane = 0; lane < BJX_STRIP; lane += LANES) {
            size_t first = (size_t)slots->first[strip] + lane;
            fill_odds(update, first, pairs);
            for (int round = 0; round < INNER_ROUNDS; round++)
                exchange(pairs);
            store(logits + strip * BJX_STRIP + lane, conclude(update, first, pairs));
        }
    }
}

const bjx_match_kernels BJX_SIMD_NAME(bjx_match_loops) = {
    exponentiate, rescale, sharpen, cap, room_under, weighted_squares, commute, update_row,
};
