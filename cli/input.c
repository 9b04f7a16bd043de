#include "input.h"

#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    LEAST_MAPPED = 1 << 20, /* smaller files are copied, as a process has few mappings to spare */
    FIRST_CAPACITY = 1 << 12,
    MOST_PER_READ = 1 << 30, /* zlib counts in int */
    MOST_STREAMED_GIB = 8,   /* what a pipe or a gzip file may fill of memory */
};

static bool map_file(int descriptor, const struct stat *status, bjx_input *input) {
    unsigned char magic[2] = {0};
    if (!S_ISREG(status->st_mode) || status->st_size < LEAST_MAPPED ||
        lseek(descriptor, 0, SEEK_CUR) != 0 || pread(descriptor, magic, 2, 0) != 2 ||
        (magic[0] == 0x1f && magic[1] == 0x8b))
        return false;
    void *bytes = mmap(NULL, (size_t)status->st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return false;
    *input = (bjx_input){input->name, bytes, (size_t)status->st_size, true};
    close(descriptor);
    return true;
}

/* zlib passes through whatever is not gzip. */
static void read_stream(int descriptor, bjx_input *input) {
    gzFile stream = bjx_need(gzdopen(descriptor, "rb"));
    size_t capacity = 0;
    for (int count = 1; count > 0; input->size += count > 0 ? (size_t)count : 0) {
        if (input->size >> 30 >= MOST_STREAMED_GIB)
            bjx_fail("%s: a pipe or a gzip file may hold %d GiB at most; give a plain file",
                     input->name, MOST_STREAMED_GIB);
        if (input->size == capacity) {
            capacity += capacity < MOST_PER_READ ? capacity + FIRST_CAPACITY : MOST_PER_READ;
            input->bytes = bjx_need(realloc(input->bytes, capacity));
        }
        count = gzread(stream, input->bytes + input->size, (unsigned)(capacity - input->size));
    }
    int error = Z_OK;
    gzerror(stream, &error);
    if (error == Z_MEM_ERROR)
        bjx_fail("out of memory");
    if (error != Z_OK)
        bjx_fail("%s: %s", input->name,
                 error == Z_ERRNO ? strerror(errno) : "the gzip data is damaged or cut short");
    gzclose(stream);
}

const char *bjx_input_encoding;

/* JSON, .npy and text after a UTF-8 mark, as bijex writes it, have their own encoding. */
static bool declares_encoding(const bjx_input *input) {
    return input->size >= 3 && (input->bytes[0] == '{' || !memcmp(input->bytes, "\x93NU", 3) ||
                                !memcmp(input->bytes, "\xef\xbb\xbf", 3));
}

static void convert_to_utf8(bjx_input *input) {
    iconv_t converter = iconv_open("UTF-8", bjx_input_encoding);
    if ((intptr_t)converter == -1)
        bjx_fail("--encoding is \"%s\"; give one such as cp1252 or utf-16", bjx_input_encoding);
    char *from = input->bytes;
    size_t left = input->size;
    size_t room = 4 * left;
    char *text = bjx_allocate(room, 1);
    char *to = text;
    if (iconv(converter, &from, &left, &to, &room) == (size_t)-1)
        bjx_fail("%s: byte %zu is not %s", input->name, input->size - left + 1, bjx_input_encoding);
    iconv_close(converter);
    bjx_close_input(input);
    input->bytes = text;
    input->size = (size_t)(to - text);
}

bjx_input bjx_open_input(const char *path) {
    static bool has_read_standard_input;
    bool is_standard = strcmp(path, "-") == 0;
    if (is_standard && has_read_standard_input)
        bjx_fail("standard input (-) can stand for only one file");
    has_read_standard_input |= is_standard;

    bjx_input input = {.name = is_standard ? "standard input" : path};
    int descriptor = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        bjx_fail("%s: %s", input.name, strerror(errno));
    if (!map_file(descriptor, &status, &input))
        read_stream(descriptor, &input);
    if (bjx_input_encoding && !declares_encoding(&input))
        convert_to_utf8(&input);
    return input;
}

void bjx_close_input(bjx_input *input) {
    if (input->is_mapped)
        munmap(input->bytes, input->size);
    else
        free(input->bytes);
    *input = (bjx_input){.name = input->name};
}
