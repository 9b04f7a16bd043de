/* NumPy's .npy files: a magic string, a Python dictionary that describes an array, and its bytes.
 */
#include "base/status.h"
#include "formats/readers.h"

#include <math.h>
#include <stdlib.h>

#define MAGIC "\x93NUMPY"

enum {
    MAX_DIMENSIONS = 3
};

typedef struct array {
    char kind; /* 'f', 'i', 'u' or 'b' */
    size_t item_size;
    bool is_big_endian, is_fortran;
    size_t shape[MAX_DIMENSIONS]; /* matrices, rows and columns */
    int dimensions;
    bjx_span data;
} array;

static const bool HOST_IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

static uint64_t load(const char *bytes, size_t size, bool is_big_endian) {
    uint64_t bits = 0;
    for (size_t k = 0; k < size; k++)
        bits = bits << 8 | (unsigned char)bytes[is_big_endian ? k : size - 1 - k];
    return bits;
}

static bjx_error split_file(bjx_span bytes, bjx_span *header, bjx_span *data, bjx_fault *fault) {
    const size_t length_at = sizeof MAGIC + 1;
    size_t size = (size_t)(bytes.end - bytes.begin);
    if (size < length_at + 4 || memcmp(bytes.begin, MAGIC, sizeof MAGIC - 1) != 0)
        return bjx_invalid(fault, "the file does not begin as a .npy file does");
    int version = (unsigned char)bytes.begin[sizeof MAGIC - 1];
    if (version < 1 || version > 3)
        return bjx_invalid(fault, "the .npy version is %d; 1 to 3 can be read", version);
    size_t header_at = length_at + (version == 1 ? 2 : 4);
    size_t length = load(bytes.begin + length_at, header_at - length_at, false);
    if (length > size - header_at)
        return bjx_invalid(fault, "the file ends inside its .npy header");
    *header = (bjx_span){bytes.begin + header_at, bytes.begin + header_at + length};
    *data = (bjx_span){header->end, bytes.end};
    return BJX_OK;
}

static void skip_any_of(bjx_span *span, const char *skipped) {
    while (span->begin < span->end && *span->begin && strchr(skipped, *span->begin))
        span->begin++;
}

/* The header from the value of `key` onwards; empty if there is none. */
static bjx_span value_of(bjx_span header, const char *key) {
    const char *found = memmem(header.begin, (size_t)(header.end - header.begin), key, strlen(key));
    header.begin = found ? found + strlen(key) : header.end;
    skip_any_of(&header, "'\": ");
    return header;
}

static bjx_error read_type(bjx_span value, array *layout, bjx_fault *fault) {
    static const char *const known[] = {"f8", "f4", "f2", "i8", "i4", "i2",
                                        "i1", "u8", "u4", "u2", "u1", "b1"};
    bjx_span name = {value.begin, value.begin};
    while (name.end < value.end && *name.end != '\'' && *name.end != '"')
        name.end++;
    bjx_span code = name;
    skip_any_of(&code, "<>|=");
    for (size_t k = 0; k < sizeof known / sizeof *known; k++) {
        if (code.end - code.begin != 2 || memcmp(code.begin, known[k], 2) != 0)
            continue;
        layout->kind = known[k][0];
        layout->item_size = (size_t)(known[k][1] - '0');
        layout->is_big_endian = *name.begin == '>' || (*name.begin != '<' && HOST_IS_BIG_ENDIAN);
        return BJX_OK;
    }
    return bjx_invalid(fault, "the array's type is \"%s\"; save real numbers of up to 64 bits",
                       bjx_excerpt_of(name).text);
}

static bjx_error read_shape(bjx_span value, array *layout, bjx_fault *fault) {
    size_t sizes[MAX_DIMENSIONS] = {0};
    skip_any_of(&value, "( ");
    for (; value.begin < value.end && bjx_is_digit(*value.begin); layout->dimensions++) {
        uint64_t size = 0;
        const char *end = bjx_scan_digits(value.begin, value.end, &size);
        if (layout->dimensions < MAX_DIMENSIONS)
            sizes[layout->dimensions] = end - value.begin > BJX_SAFE_DIGITS ? SIZE_MAX : size;
        value.begin = end;
        skip_any_of(&value, "L, ");
    }
    if (value.begin == value.end || *value.begin != ')')
        return bjx_invalid(fault, "the .npy header has no readable shape");
    if (layout->dimensions < 2 || layout->dimensions > MAX_DIMENSIONS)
        return bjx_invalid(fault, "the array is %d-D; give a matrix or a 3-D stack of them",
                           layout->dimensions);
    layout->shape[0] = 1;
    memcpy(layout->shape + MAX_DIMENSIONS - layout->dimensions, sizes,
           (size_t)layout->dimensions * sizeof *sizes);
    return BJX_OK;
}

static bjx_error check_size(const array *layout, bjx_fault *fault) {
    const size_t *shape = layout->shape;
    size_t held = (size_t)(layout->data.end - layout->data.begin);
    /* Doubles cannot overflow here, and are exact for any size that a file can have. */
    double promised =
        (double)shape[0] * (double)shape[1] * (double)shape[2] * (double)layout->item_size;
    if (promised != (double)held)
        return bjx_invalid(fault,
                           "the header promises %.0f bytes of values, but the file holds %zu",
                           promised, held);
    BJX_TRY(bjx_check_shape(shape[1], shape[2], held, fault));
    if (held > 0)
        return BJX_OK;
    /* Empty matrices take no bytes, yet each needs an answer as long as its other side. */
    BJX_TRY(bjx_check_shape(shape[0], 0, held, fault));
    return bjx_check_shape(shape[0] * shape[1], shape[0] * shape[2], held, fault);
}

static bjx_error read_header(bjx_span bytes, array *layout, bjx_fault *fault) {
    bjx_span header = bytes;
    BJX_TRY(split_file(bytes, &header, &layout->data, fault));
    BJX_TRY(read_type(value_of(header, "descr"), layout, fault));
    BJX_TRY(read_shape(value_of(header, "shape"), layout, fault));
    bjx_span order = value_of(header, "fortran_order");
    if (order.begin == order.end || (*order.begin != 'T' && *order.begin != 'F'))
        return bjx_invalid(fault, "the .npy header has no readable fortran_order");
    layout->is_fortran = *order.begin == 'T';
    return check_size(layout, fault);
}

static bjx_dtype dtype_for(const array *layout) {
    if (layout->kind == 'f')
        return layout->item_size == 8 ? BJX_FLOAT64 : BJX_FLOAT32;
    if (layout->item_size == 8)
        return layout->kind == 'u' ? BJX_UINT64 : BJX_INT64;
    return layout->kind == 'u' && layout->item_size == 4 ? BJX_INT64 : BJX_INT32;
}

static uint32_t float_bits_of_half(uint64_t half) {
    int exponent = (int)(half >> 10 & 0x1f);
    float fraction = (float)(half & 0x3ff);
    float size = exponent ? ldexpf(1024 + fraction, exponent - 25) : ldexpf(fraction, -24);
    if (exponent == 0x1f)
        size = fraction == 0 ? INFINITY : NAN;
    uint32_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    return bits | (uint32_t)(half >> 15 << 31);
}

/* The bits of an element, as its bjx_dtype has them. */
static uint64_t element_at(const array *layout, size_t index) {
    size_t size = layout->item_size;
    uint64_t bits = load(layout->data.begin + index * size, size, layout->is_big_endian);
    if (layout->kind == 'f' && size == 2)
        return float_bits_of_half(bits);
    uint64_t sign = layout->kind == 'i' && size < 4 ? (size == 1 ? 0x80 : 0x8000) : 0;
    return (bits ^ sign) - sign;
}

/* In Fortran order a stack's matrices are interleaved; this also parts them. */
static void convert(const array *layout, size_t new_size, void *values) {
    size_t count = layout->shape[0];
    size_t cells = layout->shape[1] * layout->shape[2];
    for (size_t matrix = 0, next = 0; matrix < count; matrix++)
        for (size_t cell = 0; cell < cells; cell++, next++) {
            uint64_t bits = element_at(layout, layout->is_fortran ? cell * count + matrix : next);
            if (new_size == 4)
                ((uint32_t *)values)[next] = (uint32_t)bits;
            else
                ((uint64_t *)values)[next] = bits;
        }
}

bjx_error bjx_read_npy(bjx_span bytes, bjx_matrix_file *file, bjx_fault *fault) {
    array layout = {0};
    BJX_TRY(read_header(bytes, &layout, fault));
    file->count = layout.shape[0];
    file->is_stack = layout.dimensions == 3;
    file->matrix = (bjx_matrix){.dtype = dtype_for(&layout),
                                .rows = layout.shape[1],
                                .cols = layout.shape[2],
                                .by_columns = layout.is_fortran};
    size_t size = bjx_dtype_size(file->matrix.dtype);
    file->in_place = size == layout.item_size && layout.is_big_endian == HOST_IS_BIG_ENDIAN &&
                     (uintptr_t)layout.data.begin % size == 0 &&
                     !(layout.is_fortran && file->count > 1);
    if (file->in_place) {
        file->matrix.values = layout.data.begin;
        return BJX_OK;
    }
    void *values = malloc(file->count * layout.shape[1] * layout.shape[2] * size + 1);
    if (!values)
        return bjx_out_of_memory(fault);
    convert(&layout, size, values);
    file->matrix.values = values;
    return BJX_OK;
}
