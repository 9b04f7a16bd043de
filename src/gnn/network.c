#include "gnn/network.h"

#include "base/status.h"

/* Blocks stand side by side without padding, and are filled from the left: the padding that each
 * one writes is overwritten by the next. The last needs room for its own. */
static bjx_signal take_blocks(bjx_workspace *workspace, size_t rows, size_t count, size_t width) {
    bjx_signal blocks = bjx_take_signal(workspace, rows, (count - 1) * width + bjx_padded(width));
    blocks.cols = count * width;
    return blocks;
}

static bjx_layer_trace take_trace(const bjx_pass *pass, const bjx_family *family) {
    size_t width = (size_t)pass->model->shape.width;
    size_t widest_input = width > family->inputs.cols ? width : family->inputs.cols;
    bjx_layer_trace trace = {
        .gathered = take_blocks(pass->workspace, family->node_count, family->count, widest_input)};
    trace.activation.mixed = bjx_take_signal(pass->workspace, family->node_count, width);
    trace.activation.moments = bjx_take_signal(pass->workspace, 2, width);
    return trace;
}

static bool mix(const bjx_pass *pass, const bjx_family *family, int layer, bjx_signal in,
                bjx_signal gathered, bjx_signal out) {
    for (size_t k = 0; k < family->count; k++)
        if (!bjx_apply(&family->operators[k], bjx_signal_columns(gathered, k * in.cols, in.cols),
                       in, 0, pass->stop))
            return false;
    bjx_signal theta = bjx_theta_in(pass->model, layer, pass->model->weights);
    return bjx_multiply_signals(out, gathered, theta, 0, pass->stop);
}

static bool is_residual(const bjx_model *model, int layer) {
    return model->shape.preset == BJX_PRESET_DEFAULT && layer > 0 &&
           layer < model->shape.layers - 1;
}

bool bjx_run_layers(const bjx_pass *pass, bjx_embedding *embedding) {
    const bjx_model *model = pass->model;
    const bjx_family *family = &embedding->family;
    bjx_workspace *workspace = pass->workspace;
    int layers = model->shape.layers;
    embedding->nodes =
        bjx_take_signal(workspace, family->node_count, bjx_embedding_width(&model->shape));
    embedding->traces = BJX_TAKE(workspace, layers, bjx_layer_trace);
    bjx_mark mark = workspace->top;
    bjx_signal hidden = bjx_take_signal(workspace, family->node_count, (size_t)model->shape.width);
    for (int layer = 0; !workspace->failed && layer < layers; layer++)
        embedding->traces[layer] =
            layer == 0 || pass->gradient ? take_trace(pass, family) : embedding->traces[0];
    if (workspace->failed)
        return false;
    for (int layer = 0; layer < layers; layer++) {
        bjx_layer_trace *trace = &embedding->traces[layer];
        bjx_signal mixed = layer == layers - 1 ? embedding->nodes : trace->activation.mixed;
        if (!mix(pass, family, layer, layer ? hidden : family->inputs, trace->gathered, mixed))
            return false;
        if (layer == layers - 1)
            break;
        bjx_signal norm = bjx_norm_in(model, layer, model->weights);
        trace->activation.bias = bjx_signal_row(norm, BJX_BIAS_ROW);
        trace->activation.gain = bjx_signal_row(norm, BJX_GAIN_ROW);
        trace->activation.shift = bjx_signal_row(norm, BJX_SHIFT_ROW);
        BJX_STEPS->activate(&trace->activation,
                            is_residual(model, layer) ? hidden : (bjx_signal){0}, hidden);
    }
    if (!pass->gradient)
        bjx_rewind(workspace, mark);
    return true;
}

/* The slopes of the loss by the signals of one layer. */
typedef struct slopes {
    bjx_signal hidden, mixed, gathered;
} slopes;

static bool mix_back(const bjx_pass *pass, const bjx_embedding *embedding, int layer,
                     bjx_signal out_slope, const slopes *by) {
    const bjx_family *family = &embedding->family;
    if (!bjx_multiply_signals(bjx_theta_in(pass->model, layer, pass->gradient),
                              embedding->traces[layer].gathered, out_slope,
                              BJX_LEFT_TRANSPOSED | BJX_ADDING, pass->stop))
        return false;
    if (layer == 0)
        return true;
    if (!bjx_multiply_signals(by->gathered, out_slope, pass->transposed[layer], 0, pass->stop))
        return false;
    size_t width = by->hidden.cols;
    for (size_t k = 0; k < family->count; k++)
        if (!bjx_apply(&family->operators[k], by->hidden,
                       bjx_signal_columns(by->gathered, k * width, width),
                       k || is_residual(pass->model, layer) ? BJX_ADDING : 0, pass->stop))
            return false;
    return true;
}

bool bjx_run_layers_back(const bjx_pass *pass, const bjx_embedding *embedding, bjx_signal slope) {
    const bjx_model *model = pass->model;
    size_t nodes = embedding->family.node_count, width = (size_t)model->shape.width;
    slopes by;
    by.hidden = bjx_take_signal(pass->workspace, nodes, width);
    by.mixed = bjx_take_signal(pass->workspace, nodes, width);
    by.gathered = take_blocks(pass->workspace, nodes, embedding->family.count, width);
    if (pass->workspace->failed)
        return false;
    bjx_clear_signal(by.gathered);
    int layer = model->shape.layers - 1;
    bool is_going = mix_back(pass, embedding, layer, slope, &by);
    while (is_going && --layer >= 0) {
        bjx_signal norm = bjx_norm_in(model, layer, pass->gradient);
        bjx_activation_slopes into = {.mixed = by.mixed,
                                      .bias = bjx_signal_row(norm, BJX_BIAS_ROW),
                                      .gain = bjx_signal_row(norm, BJX_GAIN_ROW),
                                      .shift = bjx_signal_row(norm, BJX_SHIFT_ROW)};
        BJX_STEPS->activate_back(&embedding->traces[layer].activation, by.hidden, &into);
        is_going = mix_back(pass, embedding, layer, by.mixed, &by);
    }
    return is_going;
}

bjx_error bjx_pass_error(const bjx_pass *pass, bjx_fault *fault) {
    return pass->workspace->failed ? bjx_out_of_memory(fault) : BJX_OK;
}

static bjx_error embed(const bjx_pass *pass, const bjx_graph *graph, float *out, bjx_fault *fault) {
    bjx_embedding embedding;
    if (!bjx_open_family(pass, graph, &embedding.family) || !bjx_run_layers(pass, &embedding)) {
        BJX_TRY(bjx_pass_error(pass, fault));
        return bjx_invalid(fault, "the network was stopped before its last layer");
    }
    bjx_signal nodes = embedding.nodes;
    for (size_t node = 0; node < nodes.rows; node++)
        memcpy(out + node * nodes.cols, bjx_signal_row(nodes, node), nodes.cols * sizeof *out);
    return BJX_OK;
}

bjx_error bjx_embed(const bjx_model *model, const bjx_graph *graph, const bjx_control *control,
                    float *embedding, bjx_fault *fault) {
    bjx_stop stop;
    BJX_TRY(bjx_stop_start(&stop, control ? control : &(bjx_control){0}, fault));
    bjx_model *owned = NULL;
    bjx_workspace workspace = {0};
    bjx_error error = bjx_model_for_task(BJX_TASK_MATCH, &model, &owned, fault);
    if (error == BJX_OK)
        error = bjx_check_node_count(model, graph->node_count, fault);
    if (error == BJX_OK && graph->node_count)
        error = embed(&(bjx_pass){.model = model, .workspace = &workspace, .stop = &stop}, graph,
                      embedding, fault);
    bjx_workspace_clear(&workspace);
    bjx_model_free(owned);
    return error;
}
