#include "output.h"

#include "process.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard_output(const char *path) {
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

/* From the last dot of the file's name, or "". */
static const char *extension_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : "";
}

bool bjx_has_extension(const char *path, const char *extension) {
    return strcasecmp(extension_of(path), extension) == 0;
}

static _Noreturn void fail_to_write(const char *path, int error) {
    bjx_fail("cannot write %s: %s", path, strerror(error));
}

static void check_not_an_input(const char *path, const struct stat *target, bjx_paths inputs) {
    for (size_t k = 0; k < inputs.count; k++) {
        struct stat input;
        int failed = strcmp(inputs.items[k], "-") == 0 ? fstat(STDIN_FILENO, &input)
                                                       : stat(inputs.items[k], &input);
        if (!failed && input.st_dev == target->st_dev && input.st_ino == target->st_ino)
            bjx_fail("%s is an input; choose another name for the answer", path);
    }
}

static void check_writable(const char *path, bjx_paths inputs) {
    if (!path || is_standard_output(path))
        return;
    struct stat target;
    if (stat(path, &target) != 0) {
        char *copy = bjx_need(strdup(path));
        if (errno != ENOENT || access(dirname(copy), W_OK) != 0)
            fail_to_write(path, errno);
        free(copy);
    } else if (S_ISDIR(target.st_mode)) {
        fail_to_write(path, EISDIR);
    } else if (access(path, W_OK) != 0) {
        fail_to_write(path, errno);
    } else if (S_ISREG(target.st_mode)) {
        check_not_an_input(path, &target, inputs);
    }
}

void bjx_check_destinations(const bjx_destinations *to, bjx_paths inputs) {
    if (to->json + is_standard_output(to->output) + is_standard_output(to->plot) > 1)
        bjx_fail("only one of --json, --output and --plot can use standard output");
    if (to->plot && *extension_of(to->plot) && strcasecmp(extension_of(to->plot), ".svg") != 0)
        bjx_fail("--plot writes SVG; end the name of %s with .svg", to->plot);
    if (to->plot && to->output && strcmp(to->plot, to->output) == 0)
        bjx_fail("--output and --plot both name %s", to->plot);
    check_writable(to->output, inputs);
    check_writable(to->plot, inputs);
}

/* Returns 0 or an errno. */
static int write_and_close(FILE *out, bool sync, bjx_writer write, const void *answer) {
    if (!out)
        return errno;
    write(out, answer);
    int error = fflush(out) != 0 || ferror(out) || (sync && fsync(fileno(out)) != 0) ? errno : 0;
    return fclose(out) != 0 ? errno : error;
}

static int write_by_rename(const char *path, mode_t mode, bjx_writer write, const void *answer) {
    char *temporary = bjx_format_text("%s.XXXXXX", path);
    int descriptor = mkstemp(temporary);
    int error = errno;
    if (descriptor >= 0) {
        bjx_set_unfinished_file(temporary);
        (void)fchmod(descriptor, mode); /* some file systems have no modes */
        error = write_and_close(fdopen(descriptor, "w"), true, write, answer);
        if (!error && rename(temporary, path) != 0)
            error = errno;
        if (error)
            unlink(temporary);
        bjx_set_unfinished_file(NULL);
    }
    free(temporary);
    return error;
}

static mode_t mode_of_new_files(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* A link keeps pointing at its file, a file keeps its mode, and a pipe or device is written to. */
void bjx_write_file(const char *path, bjx_writer write, const void *answer) {
    struct stat old;
    int error = 0;
    if (stat(path, &old) != 0) {
        error = write_by_rename(path, mode_of_new_files(), write, answer);
    } else if (S_ISREG(old.st_mode)) {
        char *target = realpath(path, NULL);
        error = target ? write_by_rename(target, old.st_mode & 0777, write, answer) : errno;
        free(target);
    } else {
        error = write_and_close(fopen(path, "w"), false, write, answer);
    }
    if (error)
        fail_to_write(path, error);
}

void bjx_put_and_free(FILE *out, char *document) {
    (void)fputs(bjx_need(document), out);
    free(document);
}

void bjx_deliver(const bjx_destinations *to, const bjx_writers *writers, const void *answer) {
    bool wants_json = to->output && bjx_has_extension(to->output, ".json");
    const char *paths[] = {to->output, to->plot};
    bjx_writer forms[] = {wants_json ? writers->json : writers->csv, writers->svg};
    bjx_writer printed = to->json ? writers->json : writers->table;
    /* Files come first, since a reader such as `head` may end the process part way. */
    for (size_t k = 0; k < 2; k++) {
        if (is_standard_output(paths[k]))
            printed = forms[k];
        else if (paths[k])
            bjx_write_file(paths[k], forms[k], answer);
    }
    bjx_stop_catching_interrupts();
    printed(stdout, answer);
}
