/* The layers that turn a graph's operators into an embedding of its nodes, and their gradient. */
#ifndef BJX_GNN_NETWORK_H
#define BJX_GNN_NETWORK_H

#include "gnn/operators.h"

typedef struct bjx_layer_trace {
    bjx_signal gathered; /* each operator times the layer's input, side by side */
    bjx_activation activation;
} bjx_layer_trace;

typedef struct bjx_embedding {
    bjx_family family;
    bjx_signal nodes;
    bjx_layer_trace *traces; /* in training, one for each layer */
} bjx_embedding;

/* Fills in the rest of an embedding whose family is open. */
bool bjx_run_layers(const bjx_pass *pass, bjx_embedding *embedding);

/* Adds to the pass's gradient, given the slope of the loss by the embedding. */
bool bjx_run_layers_back(const bjx_pass *pass, const bjx_embedding *embedding, bjx_signal slope);

/* The error, if any, of a step that returned false. */
bjx_error bjx_pass_error(const bjx_pass *pass, bjx_fault *fault);

#endif
