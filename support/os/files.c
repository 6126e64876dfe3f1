/* What is done with paths alike on every platform. */
#include "support/os/files.h"

#include <ctype.h>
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

bool rtk_path_is_absolute(const char *path)
{
    const bool has_drive = isalpha((unsigned char)path[0]) && path[1] == ':';
    return path[has_drive ? 2 : 0] == '/' || path[has_drive ? 2 : 0] == '\\';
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

static void sort_paths(rtk_paths *paths)
{
    if (paths->count > 0) {
        qsort((void *)paths->items, paths->count, sizeof *paths->items, order_paths);
    }
}

bool rtk_folder_list(rtk_paths *paths, const char *folder, rtk_error *error)
{
    return rtk_folder_read(paths, NULL, NULL, folder, error);
}

/* `roots` has the real paths of the folder that was named and of the links that were followed. */
static bool add_root(rtk_paths *roots, const char *folder, bool *is_new, rtk_error *error)
{
    rtk_buffer buffer = {0};
    rtk_put_real_path(&buffer, folder);
    rtk_put_u8(&buffer, 0);
    const char *real = buffer.failed ? "" : (const char *)buffer.data;
    *is_new = true;
    for (size_t i = 0; *is_new && i < roots->count; i++) {
        *is_new =
            strcmp(roots->items[i], real) != 0 && rtk_path_beneath(roots->items[i], real) == NULL;
    }
    const bool ok =
        buffer.failed ? RTK_FAIL_MEMORY(error) : !*is_new || rtk_paths_add(roots, real, error);
    rtk_buffer_free(&buffer);
    return ok;
}

static bool collect_folder(rtk_paths *paths, rtk_paths *passed_over, rtk_paths *roots,
                           const char *folder, rtk_error *error)
{
    rtk_paths entries = {0};
    rtk_paths links = {0};
    bool ok = rtk_folder_read(&entries, passed_over, &links, folder, error);
    sort_paths(&links);
    for (size_t i = 0; ok && i < links.count; i++) {
        bool is_new = false;
        ok = add_root(roots, links.items[i], &is_new, error) &&
             rtk_paths_add(is_new ? &entries : passed_over, links.items[i], error);
    }
    sort_paths(&entries);
    for (size_t i = 0; ok && i < entries.count; i++) {
        const rtk_path_kind kind = rtk_path_kind_of(entries.items[i]);
        if (kind == RTK_PATH_FOLDER) {
            ok = collect_folder(paths, passed_over, roots, entries.items[i], error);
        } else {
            /* Opening a pipe that lies in the folder would wait for ever. */
            ok = rtk_paths_add(kind == RTK_PATH_OTHER ? passed_over : paths, entries.items[i],
                               error);
        }
    }
    rtk_paths_free(&entries);
    rtk_paths_free(&links);
    return ok;
}

bool rtk_paths_collect(rtk_paths *paths, rtk_paths *passed_over, const char *path, rtk_error *error)
{
    if (rtk_path_kind_of(path) != RTK_PATH_FOLDER) {
        return rtk_paths_add(paths, path, error);
    }
    rtk_paths roots = {0};
    bool is_new = false;
    const bool ok = add_root(&roots, path, &is_new, error) &&
                    collect_folder(paths, passed_over, &roots, path, error);
    sort_paths(passed_over);
    rtk_paths_free(&roots);
    return ok;
}

void rtk_paths_free(rtk_paths *paths)
{
    rtk_release(NULL, (void *)paths->items);
    rtk_arena_free(&paths->arena);
    *paths = (rtk_paths){0};
}
