/* What the readers promise a C caller. tests/cli has the formats themselves. */
#include "bijex/formats.h"
#include "support/files.h"
#include "support/harness.h"

/* Each copy ends where its allocation does, so AddressSanitizer sees any read past it. */
static bjx_error read_copy(sample_file sample, size_t size, size_t misalignment, double *corner) {
    char *block = allocate(misalignment + size, 1);
    memcpy(block + misalignment, sample.bytes, size);
    bjx_matrix_file file;
    bjx_fault fault = {0};
    bjx_error error = bjx_read_matrix(block + misalignment, size, NULL, &file, &fault);
    assert_int_equal(error != BJX_OK, fault.message[0] != '\0');
    bjx_total cost = {0};
    bjx_cost_at(&file.matrix, 1, 1, &cost);
    *corner = cost.value;
    bjx_matrix_file_free(&file);
    free(block);
    return error;
}

TEST(bytes_need_no_terminator_or_alignment) {
    for (size_t k = 0; k < SAMPLE_FILE_COUNT; k++)
        for (size_t misalignment = 0; misalignment < 8; misalignment++) {
            sample_file sample = sample_file_at(k);
            double corner = 0;
            assert_int_equal(read_copy(sample, sample.size, misalignment, &corner), BJX_OK);
            assert_true(corner == sample.corner);
        }
}

TEST(a_file_cut_anywhere_is_read_or_explained) {
    for (size_t k = 0; k < SAMPLE_FILE_COUNT; k++)
        for (size_t size = 0; size < sample_file_at(k).size; size++) {
            double corner = 0;
            assert_in_range(read_copy(sample_file_at(k), size, 0, &corner), BJX_OK,
                            BJX_INVALID_INPUT);
        }
}

TEST(numerals_are_exact_and_short) {
    bjx_total least = {.is_integer = true, .high = INT64_MIN};
    assert_string_equal(bjx_numeral_of(least, 3).text, "-170141183460469231731687303715884105728");
    assert_string_equal(bjx_numeral_of((bjx_total){.value = 0.1}, 0).text, "0.1");
    assert_string_equal(bjx_numeral_of((bjx_total){.value = 0.1 + 0.2}, 0).text,
                        "0.30000000000000004");
    assert_string_equal(bjx_numeral_of((bjx_total){.value = -1.256e30}, 3).text, "-1.26e+30");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_need_no_terminator_or_alignment),
        cmocka_unit_test(a_file_cut_anywhere_is_read_or_explained),
        cmocka_unit_test(numerals_are_exact_and_short),
    };
    return RUN_TESTS(tests);
}
