/* Names of rows and columns. Two names are the same if they differ only in letter case and outer
 * spaces. Text is UTF-8, and needs no terminator. */
#ifndef BIJEX_NAMES_H
#define BIJEX_NAMES_H

#include "bijex/base.h"

/* A growing list of different names, numbered from 0. */
typedef struct bjx_names bjx_names;

/* Returns NULL if memory runs out. */
BJX_API bjx_names *bjx_names_create(void);
BJX_API void bjx_names_destroy(bjx_names *names);

/* 0 for NULL. */
BJX_API size_t bjx_names_count(const bjx_names *names);

/* A name as it was first given, less its outer spaces. It lasts as long as the list. */
BJX_API const char *bjx_name_at(const bjx_names *names, size_t index);

/* The number of a name, which is added if it is new; or -1 if memory runs out. */
BJX_API int64_t bjx_names_add(bjx_names *names, const char *text, size_t length);

/* The number of a name, or -1. */
BJX_API int64_t bjx_names_find(const bjx_names *names, const char *text, size_t length);

/* As bjx_names_find, but an unknown name is an error that suggests the nearest. `kind` is what the
 * message calls a name, such as "sensor". */
BJX_API bjx_error bjx_names_look_up(const bjx_names *names, const char *text, size_t length,
                                    const char *kind, int64_t *index, bjx_fault *fault);

/* How many letters must be added, dropped or replaced to make two terminated names the same. Only
 * the first 64 of each are compared. */
BJX_API int bjx_name_distance(const char *first, const char *second);

/* Gives each name its place in an order that depends only on the set of names. */
BJX_API bjx_error bjx_names_rank(const bjx_names *names, int64_t *ranks, bjx_fault *fault);

#endif
