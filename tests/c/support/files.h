/* Small files that between them take every reader and every allocation in it. */
#ifndef TESTS_FILES_H
#define TESTS_FILES_H

#include <stddef.h>

typedef struct sample_file {
    const char *bytes;
    size_t size;
    double corner; /* the cost of row 1, column 1 */
} sample_file;

#define SAMPLE_FILE(bytes, corner) ((sample_file){bytes, sizeof(bytes) - 1, corner})

enum {
    SAMPLE_FILE_COUNT = 8
};

static inline sample_file sample_file_at(size_t index) {
    const sample_file files[SAMPLE_FILE_COUNT] = {
        SAMPLE_FILE("\xef\xbb\xbfTimes;;\r\n;1;N/A\r\n;\"1.234,5\";-2,5e+3\r\n", -2500),
        SAMPLE_FILE("Costs\ntask;\"K\xc3\xb6\nln\";B\n\"a\"\"\";1;\nb;2;3,5\n", 3.5),
        SAMPLE_FILE("task,sensor,cost\na,A,1\nb,B,6\nb,a,-\n", 6),
        SAMPLE_FILE("2\n1 inf 5000000000\n12345678.125\n", 12345678.125),
        SAMPLE_FILE("2\n2 2 7\n1 1 inf\n1 2 18446744073709551615\n", 7),
        SAMPLE_FILE("%%MatrixMarket matrix array real symmetric\n2 2\n1\ninf\n0.5\n", 0.5),
        SAMPLE_FILE("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", 1),
        SAMPLE_FILE("\x93NUMPY\x01\x00\x3b\x00"
                    "{'descr': '<i4', 'fortran_order': False, 'shape': (2, 2), }"
                    "\1\0\0\0\2\0\0\0\3\0\0\0\4\0\0\0",
                    4),
    };
    return files[index];
}

#endif
