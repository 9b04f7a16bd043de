/* A growing array of the values of cells, in the narrowest type that holds them all. */
#ifndef BJX_FORMATS_VALUES_H
#define BJX_FORMATS_VALUES_H

#include "formats/text.h"

#define BJX_NO_VALUES ((bjx_values){.dtype = BJX_INT32})

typedef struct bjx_values {
    bjx_dtype dtype;
    size_t count, capacity;
    void *data;
    uint8_t *forbidden; /* NULL until a cell is; zero past `count` */
    bool has_signless;  /* some forbidden cell is not an infinity */
    bool has_real;      /* some cell is written as a float, so rounding is expected */
    bjx_place first_rounded, plus_infinity, minus_infinity;
} bjx_values;

/* Makes room for `capacity` values in all. */
bjx_error bjx_values_reserve(bjx_values *values, size_t capacity, bjx_fault *fault);

/* Appends any value, or explains why the cell that `source` last read is not a cost. */
bjx_error bjx_values_append(bjx_values *values, bjx_value value, const bjx_text *source,
                            bjx_fault *fault);

/* Appends up to `most` cells of the line, for as long as they are bare numbers that fit the type
 * and the room. This is where large files spend their time. Returns how many it took. */
size_t bjx_values_append_run(bjx_values *values, bjx_text *source, size_t most);

/* Replaces the values with the `count` whose indices are in `order`. */
bjx_error bjx_values_gather(bjx_values *values, const size_t *order, size_t count,
                            bjx_fault *fault);

/* Moves the values, their type and their mask into `file`. */
bjx_error bjx_values_finish(bjx_values *values, bjx_matrix_file *file, bjx_fault *fault);

void bjx_values_free(bjx_values *values);

#endif
