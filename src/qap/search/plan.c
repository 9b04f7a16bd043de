#include "qap/search/plan.h"

#include "base/scalar.h"

#include <math.h>

/* Noise has a concentration of 2 or less, and points in a plane one of about n / 3. */
static const double LEAST_CLUSTERED_CONCENTRATION = 3;
static const int PROBES = 3;

/* Of nonzero entries. With fewer, most swaps change little, and walks need to be pushed further. */
static const double MOST_SPARSE_SHARE = 0.2;

/* Short bans keep a walk near good ground; long ones carry it across plateaus. */
static const double SHORT_TENURE = 3;
static const double TENURE_PER_FACILITY = 0.1;

/* The lengths of walks. A short one, of n moves, is little more than a descent. */
static const int64_t MIDDLING_MOVES_PER_FACILITY = 10;
static const double LONG_MOVES_PER_CELL = 2;

/* About how many walks a population needs to converge. Less cuts it off; more makes it small. */
static const double SHORT_WALKS_PER_MEMBER = 80;
static const double MIDDLING_WALKS_PER_MEMBER = 50;
static const double LONG_WALKS_PER_MEMBER = 16;

/* Larger populations find better answers, later. */
static const double FEW_MEMBERS = 12;
static const double FIRST_MEMBERS = 32;
static const double MEMBERS_PER_EPOCH = 8;

/* out = matrix * in, less its mean, scaled to length 1. Returns the length that it had. */
static double apply_centred(size_t n, const double *matrix, double scale, const double *in,
                            double *out, bjx_stop *stop) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < n; i++) {
        double sum = 0;
        for (size_t j = bjx_stop_after(stop, 2 * (int64_t)n) ? n : 0; j < n; j++)
            sum += matrix[i * n + j] * in[j];
        out[i] = sum * scale;
        mean += out[i] / (double)n;
    }
    for (size_t i = 0; i < n; i++)
        squares += (out[i] - mean) * (out[i] - mean);
    for (size_t i = 0; i < n; i++)
        out[i] = squares > 0 ? (out[i] - mean) / sqrt(squares) : 0;
    return sqrt(squares);
}

/* How far a few directions dominate the matrix: a random vector is stretched more the second time
 * that it is multiplied, by the square root of this. */
static double concentration(size_t n, const double *matrix, const bjx_extent *extent,
                            double *scratch, bjx_stop *stop) {
    double *probe = scratch, *once = scratch + n, *twice = once + n;
    double scale = 1 / bjx_max(extent->most - extent->least, 0x1p-1000), first = 0, second = 0;
    bjx_random random = {0};
    for (int round = 0; round < PROBES; round++) {
        for (size_t i = 0; i < n; i++) {
            size_t other = (size_t)bjx_random_below(&random, (int32_t)i + 1);
            probe[i] = other < i ? probe[other] : 0;
            probe[other] = (i == n - 1 && n % 2 ? 0 : i % 2 ? 1 : -1) / sqrt((double)n);
        }
        double stretch = apply_centred(n, matrix, scale, probe, once, stop);
        double again = stretch * apply_centred(n, matrix, scale, once, twice, stop);
        first += stretch * stretch / PROBES;
        second += again * again / PROBES;
    }
    return first > 0 ? second / (first * first) : 0;
}

bjx_terrain bjx_survey(const bjx_qap_model *model, double *scratch, bjx_stop *stop) {
    size_t n = model->n;
    double flow = concentration(n, model->flow, &model->instance->flow_extent, scratch, stop);
    double distance =
        concentration(n, model->distance, &model->instance->distance_extent, scratch, stop);
    if (stop->stopped || bjx_max(flow, distance) > LEAST_CLUSTERED_CONCENTRATION)
        return BJX_CLUSTERED;
    double share =
        bjx_min(bjx_nonzero_share(n, model->flow), bjx_nonzero_share(n, model->distance));
    return share < MOST_SPARSE_SHARE ? BJX_SPARSE : BJX_RUGGED;
}

/* The largest population that can converge in the moves that are left. */
static int32_t affordable_size(double moves_left, int64_t moves, double walks_per_member,
                               double most) {
    return (int32_t)bjx_max(1, bjx_min(moves_left / (double)moves / walks_per_member, most));
}

static bjx_plan short_walks(int32_t n, double moves_left, double most_members) {
    return (bjx_plan){affordable_size(moves_left, n, SHORT_WALKS_PER_MEMBER, most_members), n,
                      SHORT_TENURE,
                      .odds = {[BJX_MIX_EVENLY] = 0.3,
                               [BJX_MIX_BY_REGION] = 0.3,
                               [BJX_SWAP_FACILITIES] = 0.2,
                               [BJX_SWAP_REGIONS] = 0.2}};
}

static bjx_plan middling_walks(int32_t n, double moves_left, double most_members, double tenure) {
    int64_t moves = MIDDLING_MOVES_PER_FACILITY * n;
    return (bjx_plan){affordable_size(moves_left, moves, MIDDLING_WALKS_PER_MEMBER, most_members),
                      moves, tenure, .odds[BJX_MIX_EVENLY] = 1};
}

static bjx_plan long_walks(int32_t n, double moves_left) {
    int64_t moves = (int64_t)bjx_max(
        n, bjx_min(LONG_MOVES_PER_CELL * n * n, moves_left / LONG_WALKS_PER_MEMBER));
    return (bjx_plan){affordable_size(moves_left, moves, LONG_WALKS_PER_MEMBER, FEW_MEMBERS), moves,
                      SHORT_TENURE, .odds[BJX_MIX_EVENLY] = 1};
}

/* Later populations vary, in case the survey misjudged, and may be larger. */
bjx_plan bjx_plan_epoch(bjx_terrain terrain, int32_t n, int64_t epoch, double moves_left) {
    double many = bjx_min(FIRST_MEMBERS + MEMBERS_PER_EPOCH * (double)epoch, BJX_MOST_MEMBERS);
    double long_tenure = SHORT_TENURE + TENURE_PER_FACILITY * n;
    bjx_plan plan;
    if (terrain == BJX_CLUSTERED && epoch % 4 != 3)
        plan = short_walks(n, moves_left, many);
    else if (terrain == BJX_RUGGED && epoch % 2 == 0)
        plan = long_walks(n, moves_left);
    else
        plan = middling_walks(n, moves_left, terrain == BJX_SPARSE ? many : FEW_MEMBERS,
                              terrain == BJX_RUGGED ? SHORT_TENURE : long_tenure);
    /* A lone member has nothing to mix with, and its walk must outlast a whole descent. */
    if (plan.size == 1)
        plan = (bjx_plan){1, plan.moves + 2 * (int64_t)n, plan.tenure, .odds[BJX_SHAKE] = 1};
    return plan;
}
