/* The files of models/, which the assembler copies into the library. */
#include "base/status.h"
#include "bijex/model.h"

#include <strings.h>

/* clang-format off */
#define EMBED(symbol, name)                                                                        \
    __asm__(".pushsection .rodata\n"                                                               \
            #symbol "_start: .incbin \"" BJX_MODELS_FOLDER "/" name ".safetensors\"\n"             \
            #symbol "_end: .popsection");                                                          \
    __attribute__((visibility("hidden"))) extern const char symbol##_start[], symbol##_end[]
/* clang-format on */

EMBED(bjx_match_model, "match");
EMBED(bjx_tsp_model, "tsp");
EMBED(bjx_poster_random_model, "poster-random");
EMBED(bjx_poster_regular_model, "poster-regular");
EMBED(bjx_poster_tsp_model, "poster-tsp");

bjx_error bjx_model_builtin(const char *name, bjx_model **model, bjx_fault *fault) {
    static const char *const NAMES[] = {BJX_BUILTIN_MODEL_NAMES};
    const char *const files[][2] = {
        {bjx_match_model_start, bjx_match_model_end},
        {bjx_tsp_model_start, bjx_tsp_model_end},
        {bjx_poster_random_model_start, bjx_poster_random_model_end},
        {bjx_poster_regular_model_start, bjx_poster_regular_model_end},
        {bjx_poster_tsp_model_start, bjx_poster_tsp_model_end},
    };
    size_t count = sizeof NAMES / sizeof *NAMES;
    for (size_t k = 0; k < count; k++)
        if (strcasecmp(name, NAMES[k]) == 0)
            return bjx_model_decode(files[k][0], (uintptr_t)files[k][1] - (uintptr_t)files[k][0],
                                    model, fault);
    *model = NULL;
    bjx_invalid(fault, "no built-in model has that name; they are");
    for (size_t k = 0; k < count; k++)
        bjx_fault_append(fault, "%s %s", k ? "," : "", NAMES[k]);
    return BJX_INVALID_INPUT;
}
