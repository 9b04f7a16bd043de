#include "linear/exact/gap.h"

#include <math.h>

bjx_row_reader bjx_take_row_reader(bjx_workspace *workspace, const bjx_source *source) {
    size_t padded_cols = bjx_round_up((size_t)source->cols + 1, BJX_SCAN_PADDING);
    bjx_row_reader reader = {.source = source,
                             .kernels = BJX_SIMD_SELECT(bjx_scan),
                             .scan = {.cols = source->cols, .skip = INFINITY}};
    reader.buffer = BJX_TAKE(workspace, bjx_row_pitch(source), double);
    reader.scan.scratch = BJX_TAKE(workspace, padded_cols, double);
    reader.scan.found = BJX_TAKE(workspace, padded_cols, int32_t);
    return reader;
}

double bjx_least_net_cost(bjx_row_reader *reader, int32_t i, bjx_row row, const double *price) {
    double least = reader->source->skip ? reader->source->skip[i] : INFINITY;
    if (!row.cols) {
        reader->scan.costs = row.costs;
        reader->scan.prices = price;
        return bjx_min(least, reader->kernels->least(&reader->scan));
    }
    for (int32_t k = 0; k < row.count && !isnan(least); k++)
        least = bjx_min(least, row.costs[k] - price[row.cols[k]]);
    return least;
}

int32_t bjx_find_cols_below(bjx_row_reader *reader, bjx_row row, const double *price,
                            double limit) {
    if (!row.cols) {
        reader->scan.costs = row.costs;
        reader->scan.prices = price;
        return reader->kernels->improvable(&reader->scan, NULL, 0, limit);
    }
    int32_t count = 0;
    for (int32_t k = 0; k < row.count; k++) {
        reader->scan.found[count] = row.cols[k];
        count += row.costs[k] - price[row.cols[k]] < limit;
    }
    return count;
}

bool bjx_measure_gap(bjx_row_reader *reader, bjx_stop *stop, bjx_solution *solution) {
    const bjx_source *source = reader->source;
    bjx_sum free_prices = {0};
    for (int32_t col = 0; col < source->cols; col++)
        bjx_add(&free_prices, solution->price[col]);
    double gap = 0;
    for (int32_t i = 0; i < source->rows; i++) {
        bjx_row row = bjx_read_row(source, i, reader->buffer);
        int32_t col = solution->col_of[i];
        double price = col >= 0 ? solution->price[col] : 0;
        solution->paid[i] = col >= 0 ? row.costs[bjx_position_of(source, i, col)] : source->skip[i];
        gap += bjx_row_gap(solution->paid[i] - price,
                           bjx_least_net_cost(reader, i, row, solution->price));
        bjx_add(&free_prices, -price);
        if (bjx_stop_after(stop, bjx_row_work(source, row)))
            return false;
    }
    solution->gap = gap + (bjx_is_balanced(source) ? 0 : bjx_max(-bjx_sum_value(free_prices), 0));
    return true;
}
