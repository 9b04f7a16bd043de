/* Bringing a flow in line with its model: from nothing, or after edits. */
#ifndef BJX_PLAN_FLOW_SOLVE_H
#define BJX_PLAN_FLOW_SOLVE_H

#include "plan/flow/search.h"

enum {
    /* Each sample of the tasks is twice the last or, where repairs are cheap, 2^this times. */
    CROWDED_STEP_BITS = 2,
    LEAST_SAMPLED = 3, /* units, or one to a crowded sensor; fewer say too little about a price */
    MOST_SAMPLE_BITS = 30,
};

static inline bool is_sampled(int32_t row, int bits) {
    return (uint64_t)((uint32_t)row * 0x9e3779b9U) >> (32 - bits) == 0;
}

/* Drains what the sensor's price calls for or, where that leaves a choice, what it holds. */
static void drain(bjx_flow *flow, int32_t col) {
    node *sensor = &flow->nodes[col];
    int64_t drained = least_of((int64_t)sensor->load, sensor->capacity);
    if (is_less(flow->price[col], flow->price[flow->idle]))
        drained = sensor->capacity;
    else if (is_less(flow->price[flow->idle], flow->price[col]))
        drained = 0;
    set_drained(flow, sensor, drained);
}

static void balance(bjx_flow *flow) {
    for (int32_t col = 0; col < flow->idle; col++)
        drain(flow, col);
    for (int32_t at = 0; at <= flow->idle; at++)
        relieve(flow, at);
}

static void lift(bjx_flow *flow, int32_t row) {
    placing *task = &flow->placings[row];
    for (int32_t k = 0; k < task->unit_count; k++)
        leave(flow, &task->units[k]);
    flow->nodes[flow->idle].excess += task->unit_count;
    free(task->units);
    *task = (placing){0};
}

/* Puts each unit of a task where its net cost is least, whether or not there is room. */
static void place(bjx_flow *flow, int32_t row) {
    const bjx_job *job = &flow->model->jobs[row];
    placing *task = &flow->placings[row];
    int32_t units = bjx_active_units(flow->model, job);
    if (units == 0 || task->units || !is_running(flow))
        return;
    task->units = malloc(units * sizeof(unit) + shortlist_room(flow, job, units) * sizeof(choice));
    if (!task->units) {
        flow->outcome = BJX_NO_MEMORY;
        return;
    }
    task->shortlist = (choice *)(task->units + units);
    task->unit_count = units;
    int32_t count = flow->is_crowded ? find_best(flow, row, units) : rescan(flow, row);

    candidate skip = {.cost = skip_cost(flow, job), .col = flow->idle, .rank = RANK_FULL};
    task->skip_cost = skip.cost;
    skip.net = minus(skip.cost, flow->price[flow->idle]);
    for (int32_t k = 0; k < units; k++) {
        const candidate *taken =
            k < count && comes_before(&flow->best[k], &skip) ? &flow->best[k] : &skip;
        task->units[k] = (unit){.paid = taken->cost, .row = row, .node = taken->col};
    }
    for (int32_t k = 0; k < units; k++)
        join(flow, &task->units[k]);
    flow->nodes[flow->idle].excess -= units;
}

static void close_sensor(bjx_flow *flow, int32_t col) {
    node *sensor = &flow->nodes[col];
    while (sensor->load > 0)
        lift(flow, sensor->holders[sensor->load - 1].unit->row);
    sensor->is_open = false;
    flow->open_count--;
    flow->search.distance[col] = minus(zero(), unreached());
    flow->search.reach[col] = flow->price_estimate[col] = -INFINITY;
}

/* Its price is the highest at which no task prefers it. */
static void open_sensor(bjx_flow *flow, int32_t col) {
    const bjx_model *model = flow->model;
    amount price = flow->price[flow->idle];
    for (int pass = 0; pass < 1 + !flow->is_crowded && flow->is_started; pass++)
        for (int32_t row = 0; row < model->rows; row++) {
            placing *task = &flow->placings[row];
            if (!task->units || bjx_entry_cost(&model->jobs[row].entries, col) == INFINITY)
                continue;
            amount cost = cost_at(flow, &model->jobs[row], col);
            for (int32_t k = 0; pass == 0 && k < task->unit_count; k++) {
                amount most =
                    plus(minus(cost, task->units[k].paid), flow->price[task->units[k].node]);
                price = is_less(most, price) ? most : price;
            }
            if (pass == 1 && is_less(minus(cost, price), task->bound))
                task->bound = minus(cost, price);
        }
    count_work(flow, flow->is_started ? 32 * (int64_t)model->rows : 1);
    set_price(flow, col, price);
    flow->nodes[col].is_open = true;
    flow->open_count++;
    flow->search.distance[col] = unreached();
    flow->search.reach[col] = INFINITY;
}

/* Lifts the tasks that the model's edits concern, and opens and closes sensors. */
static void follow_edits(bjx_flow *flow) {
    bjx_model *model = flow->model;
    size_t old_room = flow->placing_room;
    flow->placings = with_room(flow, flow->placings, &flow->placing_room, (size_t)model->rows + 1,
                               sizeof *flow->placings);
    if (!is_running(flow))
        return;
    memset(flow->placings + old_room, 0, (flow->placing_room - old_room) * sizeof(placing));
    for (int32_t row = 0; row < model->rows; row++) {
        bjx_job *job = &model->jobs[row];
        if (flow->placings[row].units && (job->is_edited || bjx_is_waiting(model, job)))
            lift(flow, row);
        job->is_edited = false;
    }
    for (int32_t col = 0; col < flow->idle; col++) {
        node *sensor = &flow->nodes[col];
        sensor->capacity = bjx_usable_capacity(model->sensors[col]);
        if (sensor->is_open && sensor->capacity == 0)
            close_sensor(flow, col);
        else if (!sensor->is_open && sensor->capacity > 0 && is_running(flow))
            open_sensor(flow, col);
    }
}

/* Plans one task in 2^bits on that share of the capacities. Its prices suit the other tasks so well
 * that few need a search. Each sample holds the smaller ones. */
static void plan_sample(bjx_flow *flow, int bits, int64_t all_units) {
    const bjx_model *model = flow->model;
    double owed = 0.5;
    int64_t units = 0;
    for (int32_t row = 0; row < model->rows; row++)
        if (is_sampled(row, bits))
            units += bjx_active_units(model, &model->jobs[row]);
    for (int32_t col = 0; col < flow->idle; col++) {
        owed += bjx_usable_capacity(model->sensors[col]) * ((double)units / (double)all_units);
        flow->nodes[col].capacity = (int64_t)owed;
        owed -= floor(owed);
    }
    for (int32_t row = 0; row < model->rows; row++)
        if (is_sampled(row, bits))
            place(flow, row);
    balance(flow);
}

static bool start_from_guess(bjx_flow *flow) {
    if (!(flow->dear_skip_estimate < BJX_SAFE_RANGE))
        return false;
    bjx_outcome outcome = flow->is_crowded ? BJX_DECLINED
                                           : bjx_guess_plan(flow->model, flow->dear_skip_estimate,
                                                            flow->solver, flow->nets);
    if (outcome == BJX_DECLINED)
        outcome = bjx_guess_tolls(flow->model, flow->dear_skip_estimate, flow->solver, flow->nets);
    if (outcome != BJX_SOLVED && outcome != BJX_DECLINED)
        flow->outcome = outcome;
    double most = 4 * flow->dear_skip_estimate;
    for (int32_t at = 0; outcome == BJX_SOLVED && at <= flow->idle; at++)
        if (at == flow->idle || flow->nodes[at].is_open)
            set_price(flow, at,
                      amount_of(bjx_max(bjx_min(flow->nets[at], most), -most), flow->unit));
    return outcome == BJX_SOLVED;
}

/* A table of moves is the quicker wherever it is no longer than a sensor's shortlists together. */
static void start(bjx_flow *flow) {
    const bjx_model *model = flow->model;
    int64_t units = 0;
    for (int32_t row = 0; row < model->rows; row++)
        units += bjx_active_units(model, &model->jobs[row]);
    int64_t cols = model->cols;
    flow->is_crowded = cols <= SHORTLIST_SPARE || cols * cols <= SHORTLIST_SPARE * units;
    if (units == 0 || start_from_guess(flow))
        return;
    int step_bits = flow->is_crowded ? CROWDED_STEP_BITS : 1;
    int64_t least = flow->is_crowded && cols > LEAST_SAMPLED ? cols : LEAST_SAMPLED;
    int bits = 0;
    while (bits < MOST_SAMPLE_BITS && units >> (bits + step_bits) > least)
        bits += step_bits;
    for (; bits >= 0; bits -= step_bits)
        plan_sample(flow, bits, units);
}

static bool have_prices_drifted(const bjx_flow *flow) {
    amount most = flow->dear_skip;
    for (int bit = 0; bit < BJX_FLOW_HEADROOM / 2; bit++)
        most = plus(most, most);
    for (int32_t at = 0; at <= flow->idle; at++)
        if (is_less(most, flow->price[at]) || is_less(flow->price[at], minus(zero(), most)))
            return true;
    return false;
}

static void write_plan(const bjx_flow *flow) {
    for (int32_t row = 0; row < flow->model->rows; row++) {
        const placing *task = &flow->placings[row];
        bjx_job *job = &flow->model->jobs[row];
        job->held_count = 0;
        for (int32_t k = 0; k < task->unit_count; k++)
            if (task->units[k].node != flow->idle)
                job->held[job->held_count++] = task->units[k].node;
    }
}

static bjx_outcome solve_flow(bjx_flow *flow, const bjx_solver *solver) {
    flow->solver = solver;
    if (have_prices_drifted(flow))
        return BJX_OUT_OF_RANGE;
    follow_edits(flow);
    if (!flow->is_started && is_running(flow))
        start(flow);
    flow->is_started = true;
    for (int32_t row = 0; row < flow->model->rows && is_running(flow); row++)
        place(flow, row);
    balance(flow);
    if (flow->outcome != BJX_NO_MEMORY)
        write_plan(flow);
    return flow->outcome;
}

static void destroy_flow(bjx_flow *flow) {
    for (size_t row = 0; row < flow->placing_room; row++)
        free(flow->placings[row].units);
    for (int32_t at = 0; flow->nodes && at <= flow->idle; at++) {
        free(flow->nodes[at].holders);
        free(flow->nodes[at].moves);
    }
    free(flow->nodes);
    free(flow->placings);
    free(flow->best);
    free(flow->search.heap);
    bjx_workspace_clear(&flow->arena);
    free(flow);
}

static bool take_arrays(bjx_flow *flow) {
    bjx_workspace *arena = &flow->arena;
    size_t count = (size_t)flow->idle + 1;
    size_t padded = bjx_round_up(count, BJX_SCAN_PADDING);
    search *s = &flow->search;
    flow->nodes = calloc(count, sizeof *flow->nodes);
    flow->price = BJX_TAKE(arena, count, amount);
    flow->price_estimate = BJX_TAKE(arena, padded, double);
    flow->nets = BJX_TAKE(arena, padded, double);
    flow->found = BJX_TAKE(arena, padded + 1, int32_t);
    s->distance = BJX_TAKE(arena, count, amount);
    s->reach = BJX_TAKE(arena, padded, double);
    s->via = BJX_TAKE(arena, count, step);
    s->settled_at = BJX_TAKE(arena, count, amount);
    s->seen = BJX_TAKE(arena, count, int32_t);
    if (arena->failed || !flow->nodes)
        return false;
    for (size_t at = 0; at < padded; at++)
        s->reach[at] = flow->price_estimate[at] = -INFINITY;
    for (size_t at = 0; at < count; at++) {
        flow->price[at] = zero();
        s->distance[at] = at + 1 < count ? minus(zero(), unreached()) : unreached();
    }
    return true;
}

static bjx_flow *create_flow(bjx_model *model, bjx_scale scale) {
    bjx_flow *flow = malloc(sizeof *flow);
    if (!flow)
        return NULL;
    *flow = (bjx_flow){.model = model,
                       .unit = scale.unit,
                       .keep_discount = plus(amount_of(model->change_penalty, scale.unit),
                                             power_of_two(scale.tie - scale.unit)),
                       .half_tie = power_of_two(scale.tie - scale.unit - 1),
                       .dear_skip = power_of_two(scale.dear_skip - scale.unit),
                       .dear_skip_estimate = ldexp(1, scale.dear_skip),
                       .least_error = ldexp(4, scale.tie) + 0x1p-1020,
                       .idle = model->cols};
    if (take_arrays(flow))
        return flow;
    destroy_flow(flow);
    return NULL;
}

#endif
