/* Rows that the caller computes. */
#include "base/status.h"
#include "linear/source/source.h"

/* A guess at the nanoseconds that a callback takes for one cost. */
static const double WORK_PER_COST = 5;

static void fetch(const bjx_source *source, int32_t first, int32_t count, double *buffer,
                  size_t pitch) {
    const bjx_row_callback *callback = source->data;
    for (int32_t row = first; row < first + count; row++, buffer += pitch) {
        callback->fill(callback->context, row, buffer);
        for (int32_t col = 0; source->negated && col < source->cols; col++)
            buffer[col] = -buffer[col];
    }
}

bjx_error bjx_callback_source(const bjx_row_callback *callback, bjx_reading reading,
                              bjx_source *source, bjx_fault *fault) {
    if (!callback->fill)
        return bjx_invalid(fault, "the row callback has no function");
    BJX_TRY(bjx_shape_check(callback->rows, callback->cols, "the problem", fault));
    if (callback->rows > callback->cols && callback->cols > 0 && !reading.may_skip)
        return bjx_invalid(fault,
                           "the row callback has %zu rows but %zu columns; make the shorter side "
                           "the rows",
                           callback->rows, callback->cols);
    *source = (bjx_source){.rows = (int32_t)callback->rows,
                           .cols = (int32_t)callback->cols,
                           .negated = reading.negate,
                           .is_serial = true,
                           .fetch = fetch,
                           .panel = 1,
                           .work_per_cost = WORK_PER_COST,
                           .data = callback};
    return BJX_OK;
}
