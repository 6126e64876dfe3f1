/* Lists of paths, and outputs that are renamed into place. */
#include "support/os/files.h"

#include "support/os/temporary.h"
#include "support/text/escape.h"

#include <errno.h>
#include <stdlib.h>

#ifdef _WIN32
#define SEPARATORS "/\\:"
#else
#define SEPARATORS "/"
#endif

enum { COPY_BLOCK = 16384 };

static bool is_separator(char letter)
{
    return letter != '\0' && strchr(SEPARATORS, letter) != NULL;
}

const char *rtk_base_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !is_separator(name[-1])) {
        name--;
    }
    return name;
}

const char *rtk_path_beneath(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    if (length == 0 || strncmp(path, folder, length) != 0) {
        return NULL;
    }
    length -= is_separator(folder[length - 1]); /* only a root ends in one */
    return is_separator(path[length]) ? path + length + 1 : NULL;
}

bool rtk_same_file(const char *one, const char *other)
{
    return rtk_path_kind_of(one) != RTK_PATH_OTHER && rtk_path_kind_of(other) != RTK_PATH_OTHER &&
           rtk_os_file_same(one, other);
}

bool rtk_folder_make(const char *path, rtk_error *error)
{
    rtk_path whole;
    if (!rtk_path_absolute(&whole, path, error)) {
        return false;
    }
    for (char *at = whole.text + 1; *at != '\0'; at++) {
        const char letter = *at;
        if (is_separator(letter)) {
            rtk_error ignored; /* only the last folder matters */
            *at = '\0';
            rtk_folder_create(whole.text, &ignored);
            *at = letter;
        }
    }
    return rtk_folder_create(path, error);
}

bool rtk_paths_add(rtk_paths *paths, const char *path, rtk_error *error)
{
    const char *copy = rtk_arena_copy(&paths->arena, path, strlen(path));
    if (copy == NULL || !rtk_reserve(NULL, (void *)&paths->items, &paths->capacity,
                                     paths->count + 1, sizeof *paths->items)) {
        return RTK_FAIL_MEMORY(error);
    }
    paths->items[paths->count++] = copy;
    return true;
}

static int order_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool rtk_paths_collect(rtk_paths *paths, const char *path, rtk_error *error)
{
    if (rtk_path_kind_of(path) != RTK_PATH_FOLDER) {
        return rtk_paths_add(paths, path, error);
    }
    rtk_paths entries = {0};
    bool ok = rtk_folder_list(&entries, path, error);
    if (ok && entries.count > 0) {
        qsort((void *)entries.items, entries.count, sizeof *entries.items, order_paths);
    }
    for (size_t i = 0; ok && i < entries.count; i++) {
        /* Opening a pipe that lies in the folder would wait for ever. */
        if (rtk_path_kind_of(entries.items[i]) != RTK_PATH_OTHER) {
            ok = rtk_paths_collect(paths, entries.items[i], error);
        }
    }
    rtk_paths_free(&entries);
    return ok;
}

void rtk_paths_free(rtk_paths *paths)
{
    rtk_release(NULL, (void *)paths->items);
    rtk_arena_free(&paths->arena);
    *paths = (rtk_paths){0};
}

/* Finds out now, and not after the work, that the file cannot be made. */
static bool can_create(const char *temporary, const char *path, rtk_error *error)
{
    FILE *probe = rtk_file_open(temporary, "wb", error);
    if (probe == NULL) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot write there: %s", path,
                        errno == ENOENT ? "its folder does not exist" : strerror(errno));
    }
    fclose(probe);
    rtk_file_remove(temporary);
    return true;
}

bool rtk_output_open(rtk_output *output, const char *path, const char *const *inputs,
                     size_t input_count, rtk_error *error)
{
    *output = (rtk_output){0};
    const rtk_path_kind kind = rtk_path_kind_of(path);
    if (kind == RTK_PATH_FOLDER || *rtk_base_name(path) == '\0') {
        return RTK_FAIL(error, RETICK_ERROR_IO, "'%s' is not a file's name; name a file to write",
                        path);
    }
    for (size_t i = 0; i < input_count; i++) {
        if (rtk_same_file(path, inputs[i])) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                            "%s: the output would overwrite the input %s; choose another name",
                            path, inputs[i]);
        }
    }
    rtk_buffer real = {0};
    output->is_stream = kind == RTK_PATH_OTHER;
    if (output->is_stream) {
        rtk_put_string(&real, path);
    } else {
        rtk_put_real_path(&real, path);
    }
    rtk_put_u8(&real, 0);
    output->path = real.failed ? NULL : rtk_allocate(NULL, real.size);
    if (output->path != NULL) {
        memcpy(output->path, real.data, real.size);
    }
    rtk_buffer_free(&real);
    if (output->path == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    output->temporary = output->is_stream ? rtk_temporary_path(".out", error)
                                          : rtk_temporary_beside(output->path, error);
    if (output->temporary == NULL || !can_create(output->temporary, path, error)) {
        rtk_output_close(output);
        return false;
    }
    return true;
}

static bool close_written(FILE *file, bool written, const char *path, rtk_error *error)
{
    const int cause = errno;
    const bool closed = fclose(file) == 0;
    if (!written || !closed) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot write: %s", path,
                        strerror(written ? errno : cause));
    }
    return true;
}

static bool pour(const char *from, const char *to, rtk_error *error)
{
    FILE *source = rtk_file_open(from, "rb", error);
    if (source == NULL) {
        return false;
    }
    FILE *sink = rtk_file_open(to, "wb", error);
    bool ok = sink != NULL;
    while (ok && !feof(source)) {
        char block[COPY_BLOCK];
        const size_t size = fread(block, 1, sizeof block, source);
        ok = !ferror(source) && fwrite(block, 1, size, sink) == size;
    }
    ok = sink != NULL && close_written(sink, ok, to, error);
    fclose(source);
    return ok;
}

bool rtk_output_commit(rtk_output *output, rtk_error *error)
{
    const bool ok = output->is_stream ? pour(output->temporary, output->path, error)
                                      : rtk_file_replace(output->temporary, output->path, error);
    rtk_output_close(output);
    return ok;
}

void rtk_output_close(rtk_output *output)
{
    rtk_temporary_remove(output->temporary);
    rtk_release(NULL, output->path);
    *output = (rtk_output){0};
}

bool rtk_output_write(const char *path, rtk_span contents, const char *const *inputs,
                      size_t input_count, rtk_error *error)
{
    rtk_output output;
    if (!rtk_output_open(&output, path, inputs, input_count, error)) {
        return false;
    }
    FILE *file = rtk_file_open(output.temporary, "wb", error);
    bool ok = file != NULL;
    if (ok) {
        ok = contents.size == 0 || fwrite(contents.data, 1, contents.size, file) == contents.size;
        ok = close_written(file, ok, path, error) && rtk_output_commit(&output, error);
    }
    rtk_output_close(&output);
    return ok;
}
