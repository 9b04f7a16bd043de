/* The form in which every method sees a problem. The graph with fewer nodes gives the rows, and the
 * other the columns. A placement gives each row a column of its own. */
#ifndef BJX_MATCH_MODEL_H
#define BJX_MATCH_MODEL_H

#include "bijex/match.h"
#include "graph/builder.h"
#include "qap/model.h"

/* One graph. Its links are its edges without direction, weight or loops. Strengths are its weights
 * with their long tail drawn in, and scaled to about 1. */
typedef struct bjx_side {
    const bjx_graph *given;
    int32_t count;
    bjx_graph links;
    bool owns_links;
    float *out,
        *in;      /* by link: the strength to the neighbour and from it; one array if undirected */
    float *loops; /* by node */
    float *norms; /* by node: the root of what its links would earn against themselves */
    float *triangles;  /* by node */
    double clustering; /* the share of the paths of two links that close, beyond the density */
} bjx_side;

typedef struct bjx_match_model {
    bjx_side rows, cols;
    bool is_swapped; /* the rows are b's nodes */
    bool is_directed;
    bool is_plain; /* neither directed nor weighted */

    int32_t known_count;
    int32_t *known_col, *known_row; /* of each row and each column, or -1 */

    /* What a pair earns on its own. */
    bool has_affinity;
    const float *similarity;     /* rows x columns, or NULL */
    bjx_graph sparse_similarity; /* in its place: edges from rows to columns, or zeroed */
    const int32_t *shunned;      /* optional: a column for each row to keep away from, or -1 */
    const bjx_graph *visits;     /* optional: chances of pairs, which break near ties */
} bjx_match_model;

/* Checks the problem. Close the model whatever the outcome. */
bjx_error bjx_open_match_model(const bjx_match_problem *problem, const bjx_qap_run *run,
                               bjx_match_model *model);
void bjx_close_match_model(bjx_match_model *model);

/* Fills `triangles` and `clustering`. */
bjx_error bjx_count_triangles(bjx_side *side, const bjx_qap_run *run);

/* The geometric mean of the sizes of a weighted graph's weights, which no outlier moves far. */
double bjx_typical_weight(const bjx_graph *graph);

static inline bool bjx_has_similarity(const bjx_match_model *model) {
    return model->similarity || model->sparse_similarity.offsets;
}

float bjx_similarity(const bjx_match_model *model, int32_t row, int32_t col);

/* The similarity, the agreement of loops, and what `shunned` and `visits` add. */
float bjx_affinity(const bjx_match_model *model, int32_t row, int32_t col);

static inline bool bjx_is_allowed(const bjx_match_model *model, int32_t row, int32_t col) {
    return model->known_col[row] >= 0 ? model->known_col[row] == col : model->known_row[col] < 0;
}

/* What two links earn if they are laid on each other. */
static inline float bjx_agreement(const bjx_match_model *model, int32_t row_link,
                                  int32_t col_link) {
    float forward = model->rows.out[row_link] * model->cols.out[col_link];
    return model->is_directed ? forward + model->rows.in[row_link] * model->cols.in[col_link]
                              : forward;
}

static inline int32_t bjx_link_ends(const bjx_side *side) {
    return side->links.offsets[side->count];
}

static inline double bjx_mean_degree(const bjx_side *side) {
    return side->count ? (double)bjx_link_ends(side) / side->count : 0;
}

/* Whether both have so many triangles that their links are far from independent. */
static inline bool bjx_is_clustered(const bjx_match_model *model) {
    const double most_by_chance = 0.06;
    return model->rows.clustering > most_by_chance && model->cols.clustering > most_by_chance;
}

/* Makes a placement of `partial`, where rows may have -1: imposes the known pairs, and gives the
 * other rows the columns that are left. `is_taken` is scratch for the columns. */
void bjx_complete_placement(const bjx_match_model *model, int32_t *partial, bool *is_taken);

/* An error unless the known pairs name nodes, and agree. Fills each node's partner, or -1. */
bjx_error bjx_read_known(const bjx_match_problem *problem, int32_t *of_a, int32_t *of_b,
                         bjx_fault *fault);

/* An error unless each node of a has -1 or a node of b to itself. `holders` is scratch for b. */
bjx_error bjx_check_mapping(const bjx_match_problem *problem, const int64_t *mapping,
                            int32_t *holders, bjx_fault *fault);

#endif
