/* The header of a safetensors file: its length in 8 bytes, and then flat JSON that places each
 * tensor among the bytes that follow. See github.com/huggingface/safetensors. */
#ifndef BJX_GNN_SAFETENSORS_H
#define BJX_GNN_SAFETENSORS_H

#include "gnn/model.h"

enum {
    BJX_MOST_STORED_TENSORS = 3 * BJX_MOST_TENSORS + 2,
    BJX_MOST_NOTES = 64
};

/* The inside of a JSON string, with its escapes. */
typedef struct bjx_quoted {
    const char *start;
    size_t length;
} bjx_quoted;

typedef struct bjx_stored_tensor {
    bjx_quoted name, dtype;
    size_t rank, shape[2]; /* the first two sides */
    size_t begin, end;     /* within the data */
} bjx_stored_tensor;

typedef struct bjx_safetensors {
    const char *data;
    size_t data_size;
    bjx_stored_tensor tensors[BJX_MOST_STORED_TENSORS];
    size_t tensor_count;
    bjx_quoted keys[BJX_MOST_NOTES], notes[BJX_MOST_NOTES]; /* the metadata */
    size_t note_count;
} bjx_safetensors;

/* Borrows `bytes`. Checks that every tensor lies within them. */
bjx_error bjx_open_safetensors(const char *bytes, size_t size, bjx_safetensors *file,
                               bjx_fault *fault);

bool bjx_quoted_is(bjx_quoted quoted, const char *text);

/* Copies as much as fits. Whatever is not printable ASCII becomes a question mark. */
void bjx_unquote(bjx_quoted quoted, char *text, size_t room);

#endif
