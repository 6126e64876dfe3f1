/* What is done with paths alike on every platform. */
#include "support/os/files.h"

#include <stdlib.h>

#ifdef _WIN32
#define SEPARATORS "/\\:"
#else
#define SEPARATORS "/"
#endif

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
