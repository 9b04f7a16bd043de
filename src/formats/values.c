#include "formats/values.h"

#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 1024,
    LEAST_FOR_HUGE_PAGES = 8 << 20, /* bytes; below this, rounding up to 2 MiB wastes too much */
};

static bjx_matrix view_of(const bjx_values *values) {
    return (bjx_matrix){.values = values->data, .dtype = values->dtype};
}

/* Faults on small pages would add a third to the time of reading. The advice covers the block's
 * first and last pages whole, or realloc could no longer move it without a copy. */
static void prefer_huge_pages(void *data, size_t bytes) {
#ifdef MADV_HUGEPAGE
    size_t into_page = (uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE);
    if (bytes >= LEAST_FOR_HUGE_PAGES)
        (void)madvise((char *)data - into_page, bytes + into_page, MADV_HUGEPAGE);
#else
    (void)data, (void)bytes;
#endif
}

bjx_error bjx_values_reserve(bjx_values *values, size_t capacity, bjx_fault *fault) {
    if (capacity <= values->capacity)
        return BJX_OK;
    /* Room for the widest type lets values widen in place; untouched pages cost nothing. */
    void *data = realloc(values->data, capacity * sizeof(double));
    if (!data)
        return bjx_out_of_memory(fault);
    values->data = data;
    prefer_huge_pages(data, capacity * sizeof(double));
    if (values->forbidden) {
        uint8_t *forbidden = realloc(values->forbidden, capacity);
        if (!forbidden)
            return bjx_out_of_memory(fault);
        memset(forbidden + values->capacity, 0, capacity - values->capacity);
        values->forbidden = forbidden;
    }
    values->capacity = capacity;
    return BJX_OK;
}

/* Works backwards, and by memcpy, since the old and new elements overlap. */
static void widen(bjx_values *values, bjx_dtype dtype) {
    bjx_matrix old = view_of(values);
    for (size_t k = values->count; k-- > 0;) {
        char *slot = (char *)values->data + k * sizeof(double);
        if (dtype == BJX_FLOAT64)
            memcpy(slot, &(double){bjx_double_at(&old, k)}, sizeof(double));
        else
            memcpy(slot, &(int64_t){(int64_t)bjx_integer_at(&old, k)}, sizeof(int64_t));
    }
    values->dtype = dtype;
}

static bool any_negative(const bjx_values *values) {
    bjx_matrix view = view_of(values);
    for (size_t k = 0; k < values->count; k++)
        if (bjx_integer_at(&view, k) < 0)
            return true;
    return false;
}

/* The narrowest type that holds the values and one more number. */
static bjx_dtype type_with(const bjx_values *values, bjx_value value) {
    if (values->dtype == BJX_FLOAT64 || value.kind == BJX_REAL || value.kind == BJX_WIDE_INTEGER)
        return BJX_FLOAT64;
    if (values->dtype == BJX_UINT64)
        return value.kind == BJX_INTEGER && value.integer < 0 ? BJX_FLOAT64 : BJX_UINT64;
    if (value.kind == BJX_UNSIGNED)
        return any_negative(values) ? BJX_FLOAT64 : BJX_UINT64;
    return value.integer == (int32_t)value.integer ? values->dtype : BJX_INT64;
}

static double as_double(bjx_value value) {
    if (value.kind == BJX_UNSIGNED)
        return (double)(uint64_t)value.integer;
    return value.kind == BJX_INTEGER ? (double)value.integer : value.real;
}

static void append_number(bjx_values *values, bjx_value value, bjx_place place) {
    bjx_dtype dtype = type_with(values, value);
    if (dtype != values->dtype) {
        widen(values, dtype);
        if (dtype == BJX_FLOAT64)
            values->first_rounded = place;
    }
    values->has_real |= value.kind == BJX_REAL;
    if (dtype == BJX_FLOAT64)
        ((double *)values->data)[values->count++] = as_double(value);
    else if (dtype == BJX_INT32)
        ((int32_t *)values->data)[values->count++] = (int32_t)value.integer;
    else
        ((int64_t *)values->data)[values->count++] = value.integer;
}

static bjx_error append_forbidden(bjx_values *values, bjx_kind kind, bjx_place place,
                                  bjx_fault *fault) {
    if (!values->forbidden)
        values->forbidden = calloc(values->capacity, 1);
    if (!values->forbidden)
        return bjx_out_of_memory(fault);
    bjx_place *first = kind == BJX_PLUS_INFINITY ? &values->plus_infinity : &values->minus_infinity;
    if (kind == BJX_BLANK || kind == BJX_FORBIDDEN)
        values->has_signless = true;
    else if (!first->line)
        *first = place;
    values->forbidden[values->count] = 1;
    append_number(values, (bjx_value){.kind = BJX_INTEGER}, place);
    return BJX_OK;
}

#define QUOTED(words) #words
#define TEXT_OF(macro) QUOTED(macro)

static bjx_error refuse(bjx_kind kind, const bjx_text *source, bjx_fault *fault) {
    const char *cause = "is not a number";
    if (source->cell.end - source->cell.begin > BJX_MAX_NUMBER_LENGTH)
        cause = "is too long: a number may have " TEXT_OF(BJX_MAX_NUMBER_LENGTH) " characters";
    else if (kind == BJX_OUT_OF_RANGE)
        cause = "is past the range of a double";
    else if (kind == BJX_NAN)
        cause = "is not a cost; write inf or N/A to forbid a pair";
    else if (bjx_cell_value(source->cell, source->dialect.decimal == '.' ? ',' : '.').kind ==
             BJX_REAL)
        cause = "has another decimal mark than the rest of the file";
    return bjx_invalid_text(fault, source->place, "\"%s\" %s", bjx_excerpt_of(source->cell).text,
                            cause);
}

bjx_error bjx_values_append(bjx_values *values, bjx_value value, const bjx_text *source,
                            bjx_fault *fault) {
    if (value.kind >= BJX_OUT_OF_RANGE)
        return refuse(value.kind, source, fault);
    if (values->count == values->capacity)
        BJX_TRY(bjx_values_reserve(values, 2 * values->count + FIRST_CAPACITY, fault));
    if (value.kind >= BJX_BLANK)
        return append_forbidden(values, value.kind, source->place, fault);
    append_number(values, value, source->place);
    return BJX_OK;
}

/* Stores a number that leaves the type, and what is known of it, as they are. */
static inline bool store_alike(const bjx_values *values, size_t index, bjx_value value) {
    if (value.kind <= BJX_REAL && values->has_real)
        ((double *)values->data)[index] = as_double(value);
    else if (value.kind == BJX_INTEGER && values->dtype == BJX_INT32 &&
             value.integer == (int32_t)value.integer)
        ((int32_t *)values->data)[index] = (int32_t)value.integer;
    else if (value.kind == BJX_INTEGER && values->dtype == BJX_INT64)
        ((int64_t *)values->data)[index] = value.integer;
    else
        return false;
    return true;
}

size_t bjx_values_append_run(bjx_values *values, bjx_text *source, size_t most) {
    /* Copies stay in registers, where no store can alias them. */
    const bjx_values store = *values;
    const bjx_text text = *source;
    size_t room = store.capacity - store.count;
    size_t taken = 0;
    const char *next = text.next;
    for (const char *after = next; next && taken < (most < room ? most : room); next = after) {
        bjx_span cell;
        bjx_value value;
        if (!bjx_scan_bare_cell(&text, &after, &cell, &value) ||
            !store_alike(&store, store.count + taken, value))
            break;
        taken++;
    }
    source->next = next;
    source->place.cell += (int64_t)taken;
    values->count += taken;
    return taken;
}

bjx_error bjx_values_gather(bjx_values *values, const size_t *order, size_t count,
                            bjx_fault *fault) {
    size_t capacity = count + 1;
    void *data = malloc(capacity * sizeof(double));
    uint8_t *forbidden = values->forbidden ? calloc(capacity, 1) : NULL;
    if (!data || (values->forbidden && !forbidden)) {
        free(data);
        free(forbidden);
        return bjx_out_of_memory(fault);
    }
    const char *from = values->data;
    char *to = data;
    for (size_t k = 0; k < count; k++) {
        if (values->dtype == BJX_INT32)
            memcpy(to + 4 * k, from + 4 * order[k], 4);
        else
            memcpy(to + 8 * k, from + 8 * order[k], 8);
        if (forbidden)
            forbidden[k] = values->forbidden[order[k]];
    }
    bjx_values_free(values);
    values->data = data;
    values->forbidden = forbidden;
    values->count = count;
    values->capacity = capacity;
    return BJX_OK;
}

/* A mask costs the solver time, and floats can hold their own infinities. */
static void drop_needless_mask(bjx_values *values) {
    if (!values->forbidden)
        return;
    bool one_sign = !values->plus_infinity.line != !values->minus_infinity.line;
    if (values->dtype == BJX_FLOAT64 && one_sign && !values->has_signless) {
        for (size_t k = 0; k < values->count; k++)
            if (values->forbidden[k])
                ((double *)values->data)[k] = values->plus_infinity.line ? INFINITY : -INFINITY;
    } else if (memchr(values->forbidden, 1, values->count)) {
        return;
    }
    free(values->forbidden);
    values->forbidden = NULL;
}

bjx_error bjx_values_finish(bjx_values *values, bjx_matrix_file *file, bjx_fault *fault) {
    if (values->dtype == BJX_FLOAT64 && !values->has_real)
        return bjx_invalid_text(fault, values->first_rounded,
                                "with this number the integers fit neither int64 nor uint64; add "
                                "\".0\" to it to solve in floating point");
    drop_needless_mask(values);
    file->matrix.values = values->data;
    file->matrix.dtype = values->dtype;
    file->matrix.forbidden = values->forbidden;
    file->plus_infinity = values->plus_infinity;
    file->minus_infinity = values->minus_infinity;
    *values = BJX_NO_VALUES;
    return BJX_OK;
}

void bjx_values_free(bjx_values *values) {
    free(values->data);
    free(values->forbidden);
}
