#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size > 0)
        fuzz(bytes[0], bytes + 1, size - 1);
    return 0;
}

bool was_read(bjx_error error, const bjx_fault *fault) {
    assert(error == BJX_OK || (error == BJX_INVALID_INPUT && strlen(fault->message) > 0));
    return error == BJX_OK;
}

void check_names(const bjx_names *names, size_t count) {
    assert(!names || bjx_names_count(names) == count);
    for (size_t k = 0; k < bjx_names_count(names); k++) {
        const char *name = bjx_name_at(names, k);
        assert(bjx_names_find(names, name, strlen(name)) == (int64_t)k);
    }
}
