/* Memory for answers. Freed blocks, unless large, are kept for the next call: malloc would hand a
 * batch's back to the system, and touching new pages costs about as much as solving. */
#ifndef BJX_PY_SPARE_H
#define BJX_PY_SPARE_H

#include <stddef.h>

/* As malloc; `*kind` receives what bjx_py_give_back needs. Both need the interpreter's lock. */
void *bjx_py_take_block(size_t size, size_t *kind);

/* Also takes a block from malloc, as of kind 0. */
void bjx_py_give_back(void *block, size_t kind);

#endif
