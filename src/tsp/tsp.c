/* Choosing the method, and stating what its tour is known to be. */
#include "bijex/tsp.h"

#include "base/scalar.h"
#include "base/status.h"
#include "tsp/christofides.h"
#include "tsp/learned.h"
#include "tsp/search.h"
#include "tsp/subsets.h"
#include "tsp/twins.h"

/* Up to here the programme over subsets is quicker than a search and its proof. */
enum {
    FEW_CITIES = 9
};

typedef struct call {
    bjx_tsp_problem problem;
    const bjx_tsp_options *options;
    bjx_workspace *workspace;
    bjx_tsp_result *result;
    bjx_stop stop;
    bjx_cities cities;
    bjx_instance instance;
    bool is_brief, has_tour; /* as in bjx_search_job */
} call;

const char *bjx_tsp_method_name(bjx_tsp_method method) {
    static const char *const names[] = {"auto", "christofides", "gnn"};
    return (size_t)method < sizeof names / sizeof *names ? names[method] : NULL;
}

static bjx_tour_length measure(call *self) {
    bjx_tour_length length =
        bjx_measure_tour(&self->cities, self->result->tour, self->problem.is_path, NULL);
    self->result->total = length.total;
    return length;
}

/* Either way round a closed, symmetric tour will do: the lower neighbour comes second. */
static void choose_direction(call *self) {
    int64_t *tour = self->result->tour;
    int32_t last = self->cities.count - 1;
    if (last < 2 || self->cities.is_directed || self->problem.is_path || tour[1] < tour[last])
        return;
    for (int32_t first = 1; first < last; first++, last--) {
        int64_t city = tour[first];
        tour[first] = tour[last];
        tour[last] = city;
    }
}

/* `is_proved` says that no tour is better, or if this one is forbidden, that every one is. */
static void conclude(call *self, bool is_proved) {
    bjx_tsp_result *result = self->result;
    choose_direction(self);
    if (measure(self).forbidden_leg >= 0) {
        result->status = is_proved ? BJX_INFEASIBLE : BJX_UNCONVERGED;
        result->has_bound = false;
        bjx_invalid(&result->fault, is_proved ? "every tour takes a forbidden edge"
                                              : "no tour without a forbidden edge was found; a "
                                                "longer time limit may find one");
    } else if (is_proved) {
        result->status = BJX_OPTIMAL;
        result->has_bound = true;
        result->bound = result->total;
    } else {
        result->status = BJX_FEASIBLE;
    }
    if (!is_proved && self->stop.stopped && bjx_now() < self->stop.deadline)
        result->status = BJX_STOPPED;
    double total = result->total.value;
    double bound = result->bound.value;
    result->gap = !result->has_bound ? NAN
                  : total == bound   ? 0
                                     : (total - bound) / bjx_max(fabs(total), fabs(bound));
}

static bool bound_proves(call *self, int64_t weight) {
    bjx_tsp_result *result = self->result;
    bjx_tour_length length = measure(self);
    result->has_bound = bjx_true_bound(&self->instance, weight, &result->bound);
    if (length.forbidden_leg >= 0)
        return weight > INT64_MIN && bjx_length_of(&self->instance, weight) == INFINITY;
    if (!result->has_bound)
        return false;
    if (self->cities.is_integer)
        return result->bound.high == length.total.high && result->bound.low == length.total.low;
    return isfinite(length.magnitude) &&
           length.total.value - result->bound.value <= BJX_TOUR_TOLERANCE * length.magnitude;
}

static bjx_error open_instance(call *self) {
    return bjx_instance_open(&self->instance, &self->cities, &self->problem, self->workspace,
                             &self->stop, &self->result->fault);
}

static bjx_error search_and_prove(call *self) {
    BJX_TRY(open_instance(self));
    int32_t count = self->cities.count;
    bjx_tsp_result *result = self->result;
    bool is_small = count <= BJX_TSP_EXACT_CITIES;
    bool is_proved = false;
    bjx_stop never = {.deadline = INFINITY};
    if (count > FEW_CITIES) {
        bjx_search_job job = {&self->instance, self->options, is_small || self->is_brief,
                              self->has_tour, .tour = result->tour};
        if (!bjx_search_tours(&job, self->workspace, &self->stop))
            return bjx_out_of_memory(&result->fault);
        is_proved = bound_proves(self, job.bound);
    }
    if (!is_proved && is_small)
        is_proved =
            bjx_solve_by_subsets(&self->cities, &self->problem, result->tour, self->workspace,
                                 count > FEW_CITIES ? &self->stop : &never);
    if (self->workspace->failed)
        return bjx_out_of_memory(&result->fault);
    conclude(self, is_proved);
    return BJX_OK;
}

/* Unless distances are sure to obey the triangle inequality, the answer without twins proves
 * nothing, and only gives the whole problem its first tour. */
static bjx_error run_auto(call *self) {
    call fewer = *self;
    bjx_twin_cities twins =
        bjx_set_twins_aside(&fewer.cities, &fewer.problem, self->workspace, &fewer.stop);
    if (self->workspace->failed)
        return bjx_out_of_memory(&self->result->fault);
    if (twins.count > 0) {
        fewer.is_brief = self->cities.metric == BJX_TSP_MATRIX || self->cities.is_integer;
        BJX_TRY(search_and_prove(&fewer));
        bjx_restore_twins(&twins, self->result->tour, fewer.cities.count);
        if (!fewer.is_brief)
            return BJX_OK;
    }
    self->stop = fewer.stop;
    self->has_tour = twins.count > 0;
    return search_and_prove(self);
}

static bjx_error run_christofides(call *self) {
    bjx_fault *fault = &self->result->fault;
    const char *obstacle = self->cities.is_directed     ? "asymmetric distances"
                           : self->cities.has_forbidden ? "forbidden edges"
                           : self->problem.fixed_count  ? "fixed edges"
                                                        : NULL;
    if (obstacle)
        return bjx_invalid(fault, "christofides cannot take %s; use the default method", obstacle);
    if (self->cities.count > BJX_CHRISTOFIDES_MAX_CITIES)
        return bjx_invalid(fault, "there are %d cities; the limit for christofides is %d",
                           self->cities.count, BJX_CHRISTOFIDES_MAX_CITIES);
    BJX_TRY(open_instance(self));
    if (!bjx_christofides(&self->instance, self->result->tour, self->workspace, &self->stop))
        return bjx_out_of_memory(fault);
    conclude(self, false);
    if (self->stop.stopped)
        self->result->status = BJX_STOPPED;
    return BJX_OK;
}

static bjx_error follow_model(call *self, const bjx_model *model) {
    bjx_fault *fault = &self->result->fault;
    BJX_TRY(bjx_check_learnable(model, &self->problem, &self->cities, fault));
    BJX_TRY(bjx_check_beam(self->options->beam, self->cities.count, fault));
    bjx_mark mark = self->workspace->top;
    bjx_pass pass = {.model = model, .workspace = self->workspace, .stop = &self->stop};
    bjx_find_learned_tour(&pass, &self->cities, (int32_t)self->problem.start, self->options->beam,
                          self->result->tour);
    BJX_TRY(bjx_pass_error(&pass, fault));
    bjx_rewind(self->workspace, mark);
    self->has_tour = true;
    if (self->options->polish && !self->stop.stopped)
        return search_and_prove(self);
    conclude(self, false);
    if (self->stop.stopped)
        self->result->status = BJX_STOPPED;
    return BJX_OK;
}

static bjx_error run_gnn(call *self) {
    const bjx_model *model = self->options->model;
    bjx_model *owned = NULL;
    bjx_error error = bjx_model_for_task(BJX_TASK_TSP, &model, &owned, &self->result->fault);
    if (error == BJX_OK)
        error = follow_model(self, model);
    bjx_model_free(owned);
    return error;
}

static bjx_error solve(call *self) {
    bjx_tsp_result *result = self->result;
    bjx_fault *fault = &result->fault;
    if (!bjx_tsp_method_name(self->options->method))
        return bjx_invalid(fault, "the method is unknown");
    bool is_gnn = self->options->method == BJX_TSP_GNN;
    if (!is_gnn && (self->options->model || self->options->beam || self->options->polish))
        return bjx_invalid(fault, "model, beam and polish are for the gnn method; name it too");
    BJX_TRY(bjx_stop_start(&self->stop, &self->options->control, fault));
    BJX_TRY(bjx_cities_open(&self->cities, &self->problem, self->workspace, fault));
    result->city_count = (size_t)self->cities.count;
    result->has_bound = false;
    result->bound = (bjx_total){0};
    if (self->cities.count == 0) {
        conclude(self, true);
        return BJX_OK;
    }
    if (!result->tour)
        return bjx_invalid(fault, "the result has no room for the tour");
    if (is_gnn)
        return run_gnn(self);
    return self->options->method == BJX_TSP_AUTO ? run_auto(self) : run_christofides(self);
}

bjx_error bjx_tsp(const bjx_tsp_problem *problem, const bjx_tsp_options *options,
                  bjx_workspace *workspace, bjx_tsp_result *result) {
    static const bjx_tsp_options defaults = {0};
    bjx_scratch scratch;
    call self = {.problem = *problem,
                 .options = options ? options : &defaults,
                 .workspace = bjx_scratch_open(&scratch, workspace),
                 .result = result};
    bjx_error error = solve(&self);
    bjx_scratch_close(&scratch);
    return error;
}
