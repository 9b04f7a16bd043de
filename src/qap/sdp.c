/* Solves the conic program of splitting.h by the alternating direction method of multipliers. */
#include "qap/sdp.h"

#include "base/scalar.h"
#include "base/status.h"
#include "linalg/linalg.h"
#include "qap/splitting.h"

#include <math.h>
#include <string.h>

static const double DEFAULT_TOLERANCE = 1e-4;
static const int DEFAULT_ITERATIONS = 5000;

/* Longer steps converge sooner, up to 2, where they no longer converge. */
static const double RELAXATION = 1.6;

/* Each linear solve starts from the last, so a rough one will do. */
static const double SOLVE_REDUCTION = 0.1;
static const int MOST_SOLVE_STEPS = 40;

/* Iterations between tests of convergence, each of which costs about one. */
static const int ITERATIONS_PER_CHECK = 20;

/* The penalty follows the residuals' ratio only past this, since each change upsets the method. */
static const double IMBALANCE = 4;

/* Covers the rounding of eigenvectors in the bound, relative to the program's scale. */
static const double BOUND_MARGIN = 1e-10;

typedef struct solver {
    const bjx_qap_run *run;
    bjx_splitting program;
    double penalty;
    double *x, *residual, *direction, *image; /* one for each variable */
    double *cone_point, *dual, *rows;         /* one for each constraint; dual is over penalty */
    double *vectors, *values;                 /* of a semidefinite block */
    bjx_assignment assignment;
} solver;

static double dot(size_t count, const double *a, const double *b) {
    double sums[4] = {0};
    for (size_t k = 0; k + 4 <= count; k += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += a[k + lane] * b[k + lane];
    for (size_t k = count - count % 4; k < count; k++)
        sums[0] += a[k] * b[k];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* Minimises cost·x + penalty/2 |Kx + offset - cone_point - dual|², by conjugate gradients. */
static void update_variables(solver *state) {
    const bjx_splitting *program = &state->program;
    size_t count = program->variable_count;
    double *residual = state->residual, *direction = state->direction;
    bjx_splitting_apply(program, state->x, state->rows);
    for (size_t k = 0; k < program->constraint_count; k++)
        state->rows[k] =
            state->cone_point[k] + state->dual[k] - program->offset[k] - state->rows[k];
    bjx_splitting_adjoint(program, state->rows, residual);
    for (size_t k = 0; k < count; k++)
        direction[k] = residual[k] -= program->cost[k] / state->penalty;
    double squares = dot(count, residual, residual);
    double enough = squares * SOLVE_REDUCTION * SOLVE_REDUCTION + 1e-28;
    for (int step = 0; step < MOST_SOLVE_STEPS && squares > enough; step++) {
        if (bjx_stop_poll(state->run->stop))
            return;
        bjx_splitting_apply(program, direction, state->rows);
        bjx_splitting_adjoint(program, state->rows, state->image);
        double length = squares / dot(count, direction, state->image), before = squares;
        for (size_t k = 0; k < count; k++) {
            state->x[k] += length * direction[k];
            residual[k] -= length * state->image[k];
        }
        squares = dot(count, residual, residual);
        for (size_t k = 0; k < count; k++)
            direction[k] = residual[k] + squares / before * direction[k];
    }
}

/* Gives the dual a block's negative part, negated. Built as a square, it is surely semidefinite. */
static bjx_error split_block(solver *state, const bjx_split_part *part) {
    size_t side = state->program.n + part->rank, negative = 0;
    double *vectors = state->vectors;
    memcpy(vectors, state->cone_point + part->begin, side * side * sizeof *vectors);
    BJX_TRY(bjx_eigen(side, vectors, state->values, state->run->workspace, state->run->fault));
    for (; negative < side && state->values[negative] < 0; negative++)
        for (size_t i = 0; i < side; i++)
            vectors[negative * side + i] *= sqrt(-state->values[negative]);
    bjx_multiply(&(bjx_product){side, negative, side, .left = {vectors, side, true},
                                .right = {vectors, side, false}, .scale = 1,
                                .out = state->dual + part->begin, .out_stride = side});
    return BJX_OK;
}

/* Splits a target into cone_point - dual, in the cone and its dual. Leaves Kx + offset in rows. */
static bjx_error project(solver *state) {
    const bjx_splitting *program = &state->program;
    double *target = state->cone_point, *dual = state->dual;
    bjx_splitting_apply(program, state->x, state->rows);
    for (size_t k = 0; k < program->constraint_count; k++) {
        state->rows[k] += program->offset[k];
        target[k] = RELAXATION * state->rows[k] + (1 - RELAXATION) * target[k] - dual[k];
    }
    BJX_TRY(split_block(state, &program->parts[0]));
    BJX_TRY(split_block(state, &program->parts[1]));
    for (size_t k = program->signs_begin; k < program->constraint_count; k++)
        dual[k] = k < program->zeros_begin ? bjx_max(-target[k], 0) : -target[k];
    for (size_t k = 0; k < program->constraint_count; k++)
        target[k] += dual[k];
    return BJX_OK;
}

/* For any dual in its cone, a permutation costs at least residual·x - dual·offset, where residual
 * is cost - K'dual. The part in X is a linear assignment, and |Y±| is |B±|. */
static bjx_error improve_bound(solver *state, double *bound) {
    const bjx_splitting *program = &state->program;
    size_t n = program->n;
    BJX_TRY(bjx_qap_assign(state->run, n, state->residual, false, &state->assignment));
    if (state->assignment.status != BJX_OPTIMAL)
        return BJX_OK;
    double constant = state->penalty * dot(program->constraint_count, state->dual, program->offset);
    double value = state->assignment.total.value - constant;
    for (size_t which = 0; which < 2; which++) {
        const double *rest = state->residual + (1 + which) * n * n;
        value -= sqrt(dot(n * n, rest, rest)) * program->parts[which].norm;
    }
    *bound = bjx_max(*bound, value - BOUND_MARGIN * ((double)n + fabs(constant)));
    return BJX_OK;
}

/* Whether both residuals are small. Leaves the dual one in `residual`, and balances them. */
static bool check_residuals(solver *state, double tolerance) {
    const bjx_splitting *program = &state->program;
    size_t variables = program->variable_count, constraints = program->constraint_count;
    bjx_splitting_adjoint(program, state->dual, state->residual);
    for (size_t k = 0; k < variables; k++)
        state->residual[k] = program->cost[k] - state->penalty * state->residual[k];
    for (size_t k = 0; k < constraints; k++)
        state->rows[k] -= state->cone_point[k];
    double primal = sqrt(dot(constraints, state->rows, state->rows) /
                         (1 + dot(constraints, state->cone_point, state->cone_point)));
    double dual = sqrt(dot(variables, state->residual, state->residual) /
                       (1 + dot(variables, program->cost, program->cost)));
    if (primal < tolerance && dual < tolerance)
        return true;
    double change = primal > IMBALANCE * dual ? 1.5 : dual > IMBALANCE * primal ? 1 / 1.5 : 1;
    state->penalty *= change;
    for (size_t k = 0; k < constraints; k++)
        state->dual[k] /= change;
    return false;
}

static bjx_error iterate(solver *state, const bjx_sdp_options *options, bjx_sdp_result *result) {
    double tolerance = options->tolerance > 0 ? options->tolerance : DEFAULT_TOLERANCE;
    int most = options->max_iterations ? options->max_iterations : DEFAULT_ITERATIONS;
    while (result->iterations < most && !result->has_converged) {
        update_variables(state);
        if (bjx_stop_poll(state->run->stop))
            break;
        BJX_TRY(project(state));
        if (++result->iterations % ITERATIONS_PER_CHECK == 0) {
            result->has_converged = check_residuals(state, tolerance);
            BJX_TRY(improve_bound(state, &result->bound));
        }
    }
    return BJX_OK;
}

static double *take_zeros(bjx_workspace *workspace, size_t count) {
    double *zeros = BJX_TAKE(workspace, count, double);
    return zeros ? memset(zeros, 0, count * sizeof *zeros) : NULL;
}

static bjx_error open_solver(solver *state) {
    bjx_workspace *workspace = state->run->workspace;
    size_t n = state->program.n;
    state->x = take_zeros(workspace, state->program.variable_count);
    state->residual = take_zeros(workspace, state->program.variable_count);
    state->direction = take_zeros(workspace, state->program.variable_count);
    state->image = take_zeros(workspace, state->program.variable_count);
    state->cone_point = take_zeros(workspace, state->program.constraint_count);
    state->dual = take_zeros(workspace, state->program.constraint_count);
    state->rows = take_zeros(workspace, state->program.constraint_count);
    state->vectors = take_zeros(workspace, 4 * n * n);
    state->values = take_zeros(workspace, 2 * n);
    state->assignment = bjx_take_assignment(workspace, n);
    return workspace->failed ? bjx_out_of_memory(state->run->fault) : BJX_OK;
}

bjx_error bjx_sdp(const bjx_qap_model *model, const bjx_sdp_options *options,
                  const bjx_qap_run *run, bjx_sdp_result *result) {
    size_t n = model->n;
    *result = (bjx_sdp_result){result->relaxed, .bound = -INFINITY, .has_converged = n == 0};
    if (n > BJX_QAP_MAX_SDP_SIDE)
        return bjx_invalid(run->fault, "the method sdp takes a size of %d at most, not %zu",
                           BJX_QAP_MAX_SDP_SIDE, n);
    if (n == 0)
        return BJX_OK;
    BJX_TRY(bjx_linalg_open(run->fault));
    bjx_mark mark = run->workspace->top;
    solver state = {.run = run, .penalty = 1};
    BJX_TRY(bjx_split(model, options->splits_flow, run, &state.program));
    BJX_TRY(open_solver(&state));
    BJX_TRY(iterate(&state, options, result));
    result->bound = result->bound * state.program.unit - state.program.slack + model->constant;
    bjx_add_transpose(n, state.x, !options->splits_flow, options->splits_flow, result->relaxed);
    for (size_t k = 0; k < n * n; k++)
        result->relaxed[k] = bjx_max(result->relaxed[k], 0);
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}
