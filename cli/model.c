#include "model.h"

#include "input.h"
#include "process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bjx_model *bjx_open_model(const char *name) {
    if (!name)
        return NULL;
    bjx_model *model = NULL;
    bjx_fault fault;
    if (!strpbrk(name, "./") && strcmp(name, "-") != 0 && access(name, F_OK) != 0) {
        if (bjx_model_builtin(name, &model, &fault) != BJX_OK)
            bjx_fail("%s: there is no such file, and %s", name, fault.message);
        return model;
    }
    /* The encoding that the user names is that of the text files. */
    const char *encoding = bjx_input_encoding;
    bjx_input_encoding = NULL;
    bjx_input input = bjx_open_input(name);
    bjx_input_encoding = encoding;
    bjx_fail_on(bjx_model_decode(input.bytes, input.size, &model, &fault), input.name, &fault);
    bjx_close_input(&input);
    return model;
}

void bjx_write_model(FILE *out, const void *model) {
    void *bytes = NULL;
    size_t size = 0;
    bjx_fault fault;
    bjx_fail_on(bjx_model_encode(model, &bytes, &size, &fault), "the model", &fault);
    (void)fwrite(bytes, 1, size, out);
    free(bytes);
}
