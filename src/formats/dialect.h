/* Finding where the numbers of a text begin, and how they are written. */
#ifndef BJX_FORMATS_DIALECT_H
#define BJX_FORMATS_DIALECT_H

#include "formats/text.h"

/* Moves a newly opened text past its titles, so that the next line is its first of numbers.
 * `*heading` is left on the last title, or on line 0 if there is none. */
bjx_error bjx_skip_titles(bjx_text *text, bjx_text *heading, bjx_fault *fault);

/* Sets the dialect from the lines that follow. `decimal` is as in bjx_read_options. */
bjx_error bjx_choose_dialect(bjx_text *text, char decimal, bjx_fault *fault);

/* Sets the decimal mark alone, from the lines that follow. */
bjx_error bjx_choose_decimal(bjx_text *text, bjx_fault *fault);
bjx_error bjx_refuse_doubtful_number(bjx_span cell, bjx_place place, bjx_fault *fault);

/* Whether the first line of a newly opened text rules out names. */
bool bjx_opens_with_numbers(bjx_text text);

/* A text with names before its first line, with its separator chosen. */
bjx_text bjx_open_with_names(bjx_span bytes);

bjx_kind bjx_kind_under_either_mark(bjx_span cell);

/* The cells in the whole of the line. */
int64_t bjx_count_cells(bjx_text line);

#endif
