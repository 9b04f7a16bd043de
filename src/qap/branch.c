/* Depth-first branch and bound. A facility at a location costs at least its flows, ascending,
 * times that location's distances, descending; a linear assignment on those costs is the bound of
 * Gilmore and Lawler. Its duals rule out most children without a visit. */
#include "qap/bounds.h"

#include "base/scalar.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Some hundredths of a second. */
static const int64_t NODES_PER_REPORT = 4096;

typedef struct link {
    double weight;
    int32_t other; /* the model's number for the far end */
} link;

/* The facilities, or the locations, that a node leaves free. */
typedef struct side {
    int32_t *members;
    link *links; /* for each member, those to the others, in the order that the bound pairs them */
} side;

typedef struct node {
    size_t size, real_count; /* empty places come last among the facilities, and never branch */
    side facilities, locations;
    double cost;    /* of what is placed */
    double *linear; /* size x size: each free pair's own cost, and that with what is placed */
} node;

typedef struct tree {
    const bjx_qap_model *model;
    const bjx_qap_run *run;
    bjx_record *record;
    int32_t *placement;
    int64_t nodes, most_nodes;
    bool is_cut_short;
} tree;

static node take_node(bjx_workspace *workspace, size_t size, size_t real_count) {
    return (node){
        size, real_count,
        .facilities = {BJX_TAKE(workspace, size, int32_t), BJX_TAKE(workspace, size * size, link)},
        .locations = {BJX_TAKE(workspace, size, int32_t), BJX_TAKE(workspace, size * size, link)},
        .linear = BJX_TAKE(workspace, size * size, double)};
}

static int by_weight(const void *a, const void *b) {
    double left = ((const link *)a)->weight, right = ((const link *)b)->weight;
    return (left > right) - (left < right);
}

/* Distances are negated, so that both sides ascend. Beside a symmetric matrix the other may be
 * averaged with its transpose, which evens it out and so raises the bound. */
static void sort_links(const tree *search, const double *matrix, double sign, bool is_averaged,
                       side *out) {
    size_t n = search->model->n;
    for (size_t i = 0; i < n && !bjx_stop_after(search->run->stop, 100 * (int64_t)n); i++) {
        link *links = out->links + i * (n - 1), *next = links;
        out->members[i] = (int32_t)i;
        for (size_t j = 0; j < n; j++) {
            double there = matrix[i * n + j], back = is_averaged ? matrix[j * n + i] : there;
            if (j != i)
                *next++ = (link){sign * (there + back) / 2, (int32_t)j};
        }
        qsort(links, n - 1, sizeof *links, by_weight);
    }
}

static void fill_root(const tree *search, node *root) {
    const bjx_qap_model *model = search->model;
    size_t n = model->n;
    root->cost = model->constant;
    sort_links(search, model->flow, 1, model->has_symmetric_distance, &root->facilities);
    sort_links(search, model->distance, -1, model->has_symmetric_flow, &root->locations);
    for (size_t i = 0; i < n; i++)
        for (size_t l = 0; l < n; l++)
            root->linear[i * n + l] = model->flow[i * n + i] * model->distance[l * n + l] +
                                      (model->linear ? model->linear[i * n + l] : 0);
}

static void remove_member(const side *from, size_t size, size_t removed, side *to) {
    int32_t gone = from->members[removed], *member = to->members;
    link *next = to->links;
    for (size_t k = 0; k < size; k++) {
        if (k == removed)
            continue;
        *member++ = from->members[k];
        for (const link *old = from->links + k * (size - 1), *end = old + size - 1; old < end;
             old++) {
            *next = *old;
            next += old->other != gone;
        }
    }
}

/* The child's facilities are in place already, being the same for all its siblings. */
static void fill_child(const tree *search, const node *parent, size_t row, size_t col,
                       node *child) {
    const bjx_qap_model *model = search->model;
    size_t n = model->n, size = child->size;
    size_t facility = (size_t)parent->facilities.members[row];
    size_t location = (size_t)parent->locations.members[col];
    search->placement[facility] = (int32_t)location;
    child->cost = parent->cost + parent->linear[row * parent->size + col];
    remove_member(&parent->locations, parent->size, col, &child->locations);
    for (size_t r = 0; r < size; r++) {
        size_t i = (size_t)child->facilities.members[r];
        double out = model->flow[facility * n + i], in = model->flow[i * n + facility];
        const double *old = parent->linear + (r + (r >= row)) * parent->size;
        for (size_t c = 0; c < size; c++) {
            size_t l = (size_t)child->locations.members[c];
            child->linear[r * size + c] = old[c + (c >= col)] +
                                          out * model->distance[location * n + l] +
                                          in * model->distance[l * n + location];
        }
    }
}

/* `routes` is scratch, for the distances by rank and then by location. */
static void find_least_costs(const tree *search, const node *here, double *restrict routes,
                             double *restrict costs) {
    size_t size = here->size;
    for (size_t c = 0; c < size; c++)
        for (size_t k = 0; k + 1 < size; k++)
            routes[k * size + c] = here->locations.links[c * (size - 1) + k].weight;
    memcpy(costs, here->linear, size * size * sizeof *costs);
    for (size_t r = 0; r < size && !bjx_stop_after(search->run->stop, (int64_t)(size * size)); r++)
        for (size_t k = 0; k + 1 < size; k++) {
            double flow = here->facilities.links[r * (size - 1) + k].weight;
            for (size_t c = 0; flow != 0 && c < size; c++)
                costs[r * size + c] -= flow * routes[k * size + c];
        }
}

/* Turns costs into bounds on the children. The duals may be rounded, and far larger than any cost,
 * so what that could hide is taken off. */
static void bound_children(size_t size, const bjx_assignment *answer, double bound, double *costs) {
    double duals = 0;
    for (size_t k = 0; k < size; k++)
        duals += fabs(answer->u[k]) + fabs(answer->v[k]);
    for (size_t r = 0; r < size; r++)
        for (size_t c = 0; c < size; c++)
            costs[r * size + c] =
                bound +
                bjx_max(costs[r * size + c] - answer->u[r] - answer->v[c] - 0x1p-44 * duals, 0);
}

/* The facility whose children come nearest to being ruled out. */
static size_t choose_row(const tree *search, const node *here, const double *bounds) {
    double total = search->record->result->total.value;
    double ceiling = search->model->instance->maximize ? -total : total, least = INFINITY;
    size_t chosen = 0;
    for (size_t r = 0; r < here->real_count; r++) {
        double room = 0;
        for (size_t c = 0; c < here->size; c++)
            room += bjx_max(ceiling - bounds[r * here->size + c], 0);
        if (room < least) {
            least = room;
            chosen = r;
        }
    }
    return chosen;
}

static bjx_error visit(tree *search, const node *here);

static bjx_error visit_children(tree *search, const node *here, double *bounds) {
    size_t size = here->size, row = choose_row(search, here, bounds);
    node child = take_node(search->run->workspace, size - 1, here->real_count - 1);
    if (search->run->workspace->failed)
        return bjx_out_of_memory(search->run->fault);
    remove_member(&here->facilities, size, row, &child.facilities);
    bounds += row * size;
    for (size_t left = size; left > 0 && !search->is_cut_short; left--) {
        size_t col = 0;
        for (size_t c = 1; c < size; c++)
            col = bounds[c] < bounds[col] ? c : col;
        if (bjx_rules_out(search->record, bounds[col]))
            break;
        bounds[col] = INFINITY;
        fill_child(search, here, row, col, &child);
        BJX_TRY(visit(search, &child));
    }
    return BJX_OK;
}

static void offer_leaf(tree *search, const node *leaf) {
    for (size_t k = 0; k < leaf->size; k++)
        search->placement[leaf->facilities.members[k]] = leaf->locations.members[k];
    if (!bjx_rules_out(search->record, leaf->cost))
        bjx_offer_placement(search->record, search->placement);
}

static bjx_error visit(tree *search, const node *here) {
    const bjx_qap_run *run = search->run;
    size_t size = here->size;
    if (here->real_count == 0) {
        offer_leaf(search, here);
        return BJX_OK;
    }
    bjx_mark mark = run->workspace->top;
    double *costs = BJX_TAKE(run->workspace, 2 * size * size, double);
    bjx_assignment answer = bjx_take_assignment(run->workspace, size);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    find_least_costs(search, here, costs + size * size, costs);
    if (!run->stop->stopped)
        BJX_TRY(bjx_qap_assign(run, size, costs, false, &answer));
    double bound = here->cost + answer.total.value;
    if (size == search->model->n && !run->stop->stopped)
        bjx_offer_bound(search->record, bound);
    if (++search->nodes % NODES_PER_REPORT == 0)
        bjx_report_progress(search->record);
    search->is_cut_short = run->stop->stopped || search->nodes >= search->most_nodes ||
                           bjx_is_good_enough(search->record);
    if (!search->is_cut_short && !bjx_rules_out(search->record, bound)) {
        bound_children(size, &answer, bound, costs);
        BJX_TRY(visit_children(search, here, costs));
    }
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}

bjx_error bjx_branch_and_bound(const bjx_qap_run *run, int64_t most_nodes, bjx_record *record,
                               int64_t *nodes) {
    const bjx_qap_model *model = record->model;
    bjx_mark mark = run->workspace->top;
    tree search = {model, run, record, BJX_TAKE(run->workspace, model->n, int32_t),
                   .most_nodes = most_nodes};
    node root = take_node(run->workspace, model->n, model->real_count);
    if (run->workspace->failed)
        return bjx_out_of_memory(run->fault);
    fill_root(&search, &root);
    if (!run->stop->stopped)
        BJX_TRY(visit(&search, &root));
    record->is_exhausted |= !search.is_cut_short && !run->stop->stopped;
    *nodes = search.nodes;
    bjx_rewind(run->workspace, mark);
    return BJX_OK;
}
