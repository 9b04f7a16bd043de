#include "gnn/safetensors.h"

#include "base/status.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "safetensors files are little-endian");

typedef struct cursor {
    const char *at, *end;
} cursor;

static bool accept(cursor *text, char mark) {
    while (text->at < text->end && *text->at && strchr(" \t\r\n", *text->at))
        text->at++;
    if (text->at == text->end || (mark && *text->at != mark))
        return false;
    text->at += mark != 0;
    return true;
}

/* Skips white space, and says whether anything follows. */
static bool has_more(cursor *text) {
    return accept(text, 0);
}

static bool read_string(cursor *text, bjx_quoted *string) {
    if (!accept(text, '"'))
        return false;
    string->start = text->at;
    while (text->at < text->end && *text->at != '"')
        text->at += *text->at == '\\' && text->at + 1 < text->end ? 2 : 1;
    string->length = (size_t)(text->at - string->start);
    return accept(text, '"');
}

static bool read_size(cursor *text, size_t *size) {
    if (!has_more(text))
        return false;
    const char *first = text->at;
    for (*size = 0; text->at < text->end && *text->at >= '0' && *text->at <= '9'; text->at++)
        if (__builtin_mul_overflow(*size, 10, size) ||
            __builtin_add_overflow(*size, *text->at - '0', size))
            return false;
    return text->at > first;
}

/* Counts them all, and keeps the first two. */
static bool read_sizes(cursor *text, size_t sizes[2], size_t *count) {
    *count = 0;
    if (!accept(text, '['))
        return false;
    if (accept(text, ']'))
        return true;
    do {
        size_t unkept = 0;
        if (!read_size(text, *count < 2 ? &sizes[*count] : &unkept))
            return false;
        ++*count;
    } while (accept(text, ','));
    return accept(text, ']');
}

typedef bool (*member_reader)(cursor *text, bjx_quoted key, void *target);

static bool read_object(cursor *text, member_reader read_member, void *target) {
    if (!accept(text, '{'))
        return false;
    if (accept(text, '}'))
        return true;
    do {
        bjx_quoted key;
        if (!read_string(text, &key) || !accept(text, ':') || !read_member(text, key, target))
            return false;
    } while (accept(text, ','));
    return accept(text, '}');
}

static bool read_note(cursor *text, bjx_quoted key, void *target) {
    bjx_safetensors *file = target;
    if (file->note_count == BJX_MOST_NOTES)
        return false;
    file->keys[file->note_count] = key;
    return read_string(text, &file->notes[file->note_count++]);
}

static bool read_tensor_field(cursor *text, bjx_quoted key, void *target) {
    bjx_stored_tensor *tensor = target;
    if (bjx_quoted_is(key, "dtype"))
        return read_string(text, &tensor->dtype);
    if (bjx_quoted_is(key, "shape"))
        return read_sizes(text, tensor->shape, &tensor->rank);
    size_t offsets[2] = {0}, count = 0;
    bool is_read = bjx_quoted_is(key, "data_offsets") && read_sizes(text, offsets, &count);
    tensor->begin = offsets[0];
    tensor->end = offsets[1];
    return is_read && count == 2 && tensor->begin <= tensor->end;
}

static bool read_entry(cursor *text, bjx_quoted key, void *target) {
    bjx_safetensors *file = target;
    if (bjx_quoted_is(key, "__metadata__"))
        return read_object(text, read_note, file);
    if (file->tensor_count == BJX_MOST_STORED_TENSORS)
        return false;
    bjx_stored_tensor *tensor = &file->tensors[file->tensor_count++];
    *tensor = (bjx_stored_tensor){.name = key};
    return read_object(text, read_tensor_field, tensor);
}

bjx_error bjx_open_safetensors(const char *bytes, size_t size, bjx_safetensors *file,
                               bjx_fault *fault) {
    uint64_t header_size = 0;
    if (size <= sizeof header_size || bytes[sizeof header_size] != '{')
        return bjx_invalid(fault, "this is not a safetensors file; `bijex train` writes models");
    memcpy(&header_size, bytes, sizeof header_size);
    if (header_size > size - sizeof header_size)
        return bjx_invalid(fault, "the model file is cut short within its header");
    cursor text = {bytes + sizeof header_size, bytes + sizeof header_size + header_size};
    file->data = text.end;
    file->data_size = size - sizeof header_size - header_size;
    file->tensor_count = file->note_count = 0;
    if (!read_object(&text, read_entry, file) || has_more(&text))
        return bjx_invalid(fault,
                           "the header is damaged, or is not that of a bijex model, at byte %td",
                           text.at - bytes);
    size_t needed = 0;
    for (size_t k = 0; k < file->tensor_count; k++)
        needed = file->tensors[k].end > needed ? file->tensors[k].end : needed;
    if (needed != file->data_size)
        return bjx_invalid(
            fault, "the model file is %s: its tensors take %zu bytes, and it has %zu",
            needed > file->data_size ? "cut short" : "too long", needed, file->data_size);
    return BJX_OK;
}

bool bjx_quoted_is(bjx_quoted quoted, const char *text) {
    return quoted.start && quoted.length == strlen(text) &&
           !memcmp(quoted.start, text, quoted.length);
}

void bjx_unquote(bjx_quoted quoted, char *text, size_t room) {
    size_t length = 0;
    for (; length < quoted.length && length + 1 < room; length++) {
        char next = quoted.start[length];
        text[length] = next >= ' ' && next <= '~' && next != '\\' ? next : '?';
    }
    text[length] = '\0';
}
