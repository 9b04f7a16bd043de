/* Training options with every default filled in, and the command that spells them out. */
#ifndef BJX_LEARN_RECIPE_H
#define BJX_LEARN_RECIPE_H

#include "bijex/train.h"
#include "gnn/model.h"

/* Also checks the options, but for their shape and examples. */
bjx_error bjx_complete_recipe(bjx_train_options *recipe, bjx_fault *fault);

/* A checksum of what a command cannot name, the examples and the first weights, ends it as a
 * comment. So two runs have the same command only if they give the same model. */
void bjx_write_command(const bjx_train_options *recipe, uint64_t examples_checksum,
                       char command[BJX_COMMAND_BYTES]);

#endif
