/* Single costs, as tables and pictures show them. */
#include "bijex/formats.h"

#include "formats/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool find_entry(const bjx_matrix *matrix, int64_t row, int64_t col, size_t *index) {
    size_t line = (size_t)(matrix->by_columns ? col : row);
    size_t end = (size_t)bjx_sparse_index(matrix, matrix->offsets, line + 1);
    for (*index = (size_t)bjx_sparse_index(matrix, matrix->offsets, line); *index < end; ++*index)
        if (bjx_sparse_index(matrix, matrix->indices, *index) == (matrix->by_columns ? row : col))
            return true;
    return false;
}

bool bjx_cost_at(const bjx_matrix *matrix, int64_t row, int64_t col, bjx_total *cost) {
    if ((uint64_t)row >= matrix->rows || (uint64_t)col >= matrix->cols)
        return false;
    size_t index = bjx_dense_index(matrix, (size_t)row, (size_t)col);
    if ((matrix->offsets && !find_entry(matrix, row, col, &index)) ||
        (matrix->forbidden && matrix->forbidden[index]))
        return false;
    *cost = bjx_dtype_is_integer(matrix->dtype)
                ? bjx_integer_total(bjx_integer_at(matrix, index))
                : (bjx_total){.value = bjx_double_at(matrix, index)};
    return true;
}

static bjx_numeral integer_numeral(bjx_total number) {
    bjx_uint128 size = (bjx_uint128)number.high << 64 | number.low;
    size = number.high < 0 ? -size : size;
    bjx_numeral backwards;
    size_t length = 0;
    do
        backwards.text[length++] = (char)('0' + (int)(size % 10));
    while ((size /= 10) > 0);
    if (number.high < 0)
        backwards.text[length++] = '-';
    bjx_numeral numeral = {{0}};
    for (size_t k = 0; k < length; k++)
        numeral.text[k] = backwards.text[length - 1 - k];
    return numeral;
}

/* The locale's decimal mark, which may be several bytes, becomes a point. */
static void use_decimal_point(char *text) {
    char *mark = text + strspn(text, "-0123456789");
    if (*mark == '\0' || *mark == 'e')
        return;
    const char *fraction = mark + strcspn(mark, "0123456789");
    *mark = '.';
    memmove(mark + 1, fraction, strlen(fraction) + 1);
}

bjx_numeral bjx_numeral_of(bjx_total number, int digits) {
    if (number.is_integer)
        return integer_numeral(number);
    bjx_numeral numeral;
    int precision = digits <= 0 ? DBL_DIG : digits < DBL_DECIMAL_DIG ? digits : DBL_DECIMAL_DIG;
    do
        (void)snprintf(numeral.text, sizeof numeral.text, "%.*g", precision, number.value);
    while (digits <= 0 && precision++ < DBL_DECIMAL_DIG &&
           strtod(numeral.text, NULL) != number.value);
    if (isfinite(number.value))
        use_decimal_point(numeral.text);
    return numeral;
}
