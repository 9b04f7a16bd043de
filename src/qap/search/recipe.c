#include "qap/search/recipe.h"

#include "base/random.h"
#include "base/scalar.h"

#include <math.h>

/* A swap changes the cost by at most twice the load of a facility, which must then fit int32. */
static const double MOST_NARROW_LOAD = 0x1p30 - 1;

/* Rounding is refused if it merges more of the sampled pairs of values than this. */
static const double MOST_BLURRED_SHARE = 0.005;
static const int BLUR_SAMPLES = 8192;

/* Stand-ins are left this far above other values. More would cost the others their precision. */
static const double STAND_IN_RATIO = 0x1p20;

/* Leaves room for values that are rounded up. */
static const double ROUNDING_HEADROOM = 0.98;

static bool has_diagonal(size_t n, const double *matrix) {
    for (size_t i = 0; i < n; i++)
        if (matrix[i * n + i] != 0)
            return true;
    return false;
}

/* Whole numbers stay whole: where a half would arise, the cost is doubled instead. */
static bjx_recipe exact_recipe(const bjx_qap_model *model, bjx_stop *stop) {
    bjx_recipe chosen = {
        model,
        stop,
        .flow = {{model->flow, 1, .mirror = !model->has_symmetric_flow},
                 {model->flow, 1, .mirror = -1}},
        .distance = {{model->distance, 1, .mirror = !model->has_symmetric_distance},
                     {model->distance, 1, .mirror = -1}},
        .has_linear = model->linear || (has_diagonal(model->n, model->flow) &&
                                        has_diagonal(model->n, model->distance)),
    };
    chosen.term_count = model->has_symmetric_flow || model->has_symmetric_distance ? 1 : 2;
    chosen.linear_scale = chosen.term_count;
    if (model->has_symmetric_flow && model->has_symmetric_distance && chosen.has_linear)
        chosen.flow[0].own = 2;
    return chosen;
}

typedef struct spread {
    double range;        /* of the entries, 0 included */
    double heaviest_row; /* the greatest sum of magnitudes */
} spread;

static spread spread_of(const bjx_recipe *from, const bjx_blend *matrix) {
    size_t n = from->model->n;
    double least = 0, most = 0, heaviest = 0;
    for (size_t i = 0; i < n && !bjx_stop_after(from->stop, 4 * (int64_t)n); i++) {
        double sum = 0;
        for (size_t j = 0; j < n; j++) {
            double value = bjx_blended(matrix, n, i, j);
            least = bjx_min(least, value);
            most = bjx_max(most, value);
            sum += fabs(value);
        }
        heaviest = bjx_max(heaviest, sum);
    }
    return (spread){most - least, heaviest};
}

/* What must fit the narrow types. */
typedef struct demand {
    double flow_range, distance_range, load;
} demand;

static demand demand_of(const bjx_recipe *from) {
    size_t n = from->model->n;
    demand found = {0};
    for (size_t i = 0; from->has_linear && i < n && !bjx_stop_after(from->stop, (int64_t)n); i++)
        for (size_t l = 0; l < n; l++)
            found.load = bjx_max(found.load, 2 * fabs(bjx_linear_cost(from, i, l)));
    for (int t = 0; t < from->term_count; t++) {
        spread flow = spread_of(from, &from->flow[t]),
               distance = spread_of(from, &from->distance[t]);
        found.flow_range = bjx_max(found.flow_range, flow.range);
        found.distance_range = bjx_max(found.distance_range, distance.range);
        found.load += flow.range * distance.range + bjx_min(flow.heaviest_row * distance.range,
                                                            2 * flow.range * distance.heaviest_row);
    }
    return found;
}

static bool fits(demand needed) {
    return needed.flow_range <= INT16_MAX && needed.distance_range <= INT16_MAX &&
           needed.load <= MOST_NARROW_LOAD;
}

/* Whether rounding at this scale would merge more than a few values, with each other or with 0. */
static bool blurs(const bjx_blend *matrix, size_t n, double scale) {
    double different = 0, merged = 0;
    bjx_random random = {0};
    for (int sample = 0; sample < BLUR_SAMPLES; sample++) {
        size_t i = (size_t)bjx_random_below(&random, (int32_t)n);
        double value = bjx_blended(matrix, n, i, (size_t)bjx_random_below(&random, (int32_t)n));
        double other =
            sample % 2 ? bjx_blended(matrix, n, i, (size_t)bjx_random_below(&random, (int32_t)n))
                       : 0;
        different += value != other;
        merged += value != other && fabs(value - other) * scale < 1;
    }
    return merged > MOST_BLURRED_SHARE * different;
}

/* Scales both matrices to the same range, the widest that their load allows. */
static bool round_to_fit(bjx_recipe *from, demand needed) {
    size_t n = from->model->n;
    double range =
        ROUNDING_HEADROOM * bjx_min(INT16_MAX, sqrt(MOST_NARROW_LOAD / needed.load *
                                                    needed.flow_range * needed.distance_range));
    double flow_scale = range / needed.flow_range, distance_scale = range / needed.distance_range;
    if (n < BJX_LEAST_ROUNDED || !isnormal(flow_scale * distance_scale) ||
        blurs(&from->flow[0], n, flow_scale) || blurs(&from->distance[0], n, distance_scale))
        return false;
    bjx_recipe scaled = *from;
    scaled.linear_scale *= flow_scale * distance_scale;
    for (int t = 0; t < from->term_count; t++) {
        const bjx_blend *flow = &from->flow[t], *distance = &from->distance[t];
        scaled.flow[t] = (bjx_blend){flow->matrix, flow->own * flow_scale,
                                     flow->mirror * flow_scale, .is_rounded = true};
        scaled.distance[t] = (bjx_blend){distance->matrix, distance->own * distance_scale,
                                         distance->mirror * distance_scale, .is_rounded = true};
    }
    if (!fits(demand_of(&scaled)))
        return false;
    *from = scaled;
    return true;
}

static double cell_of(const bjx_recipe *from, const bjx_blend *matrix, size_t i, size_t j) {
    return matrix ? bjx_blended(matrix, from->model->n, i, j) : bjx_linear_cost(from, i, j);
}

/* Of a matrix or, for NULL, the linear costs. The ordinary values reach at least `ordinary`. */
static bjx_shrinking find_stand_ins(const bjx_recipe *from, const bjx_blend *matrix,
                                    double ordinary) {
    size_t n = from->model->n;
    double largest = 0, least_huge = INFINITY;
    for (size_t i = 0; i < n && !bjx_stop_after(from->stop, 4 * (int64_t)n); i++)
        for (size_t j = 0; j < n; j++)
            largest = bjx_max(largest, fabs(cell_of(from, matrix, i, j)));
    double threshold = largest / STAND_IN_RATIO;
    for (size_t i = 0; i < n && !bjx_stop_after(from->stop, 4 * (int64_t)n); i++)
        for (size_t j = 0; j < n; j++) {
            double size = fabs(cell_of(from, matrix, i, j));
            ordinary = size > threshold ? ordinary : bjx_max(ordinary, size);
            least_huge = size > threshold ? bjx_min(least_huge, size) : least_huge;
        }
    double factor = STAND_IN_RATIO * ordinary / least_huge;
    return (bjx_shrinking){threshold, factor < 1 ? factor : 0};
}

static void shrink_stand_ins(bjx_recipe *from) {
    bjx_shrinking flow = find_stand_ins(from, &from->flow[0], 0);
    bjx_shrinking distance = find_stand_ins(from, &from->distance[0], 0);
    for (int t = 0; t < from->term_count; t++) {
        from->flow[t].shrinking = flow;
        from->distance[t].shrinking = distance;
    }
    if (!from->has_linear)
        return;
    bjx_recipe quadratic = *from;
    quadratic.has_linear = false;
    double most_traffic = (double)from->model->n * demand_of(&quadratic).load;
    from->linear_shrinking = find_stand_ins(from, NULL, most_traffic / STAND_IN_RATIO);
}

bjx_recipe bjx_choose_recipe(const bjx_qap_model *model, bjx_stop *stop) {
    bjx_recipe chosen = exact_recipe(model, stop);
    demand needed = demand_of(&chosen);
    chosen.is_narrow = (model->instance->is_whole && fits(needed)) || round_to_fit(&chosen, needed);
    if (!chosen.is_narrow)
        shrink_stand_ins(&chosen);
    return chosen;
}
