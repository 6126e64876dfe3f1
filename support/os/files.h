/* Files and folders by UTF-8 path. */
#ifndef RTK_FILES_H
#define RTK_FILES_H

#include "record/base/bytes.h"
#include "record/platform/platform.h"

#include <stdio.h>

typedef enum rtk_path_kind {
    RTK_PATH_MISSING,
    RTK_PATH_FILE,
    RTK_PATH_FOLDER,
    RTK_PATH_OTHER /* a pipe or a device */
} rtk_path_kind;

typedef struct rtk_path {
    char text[RTK_PATH_SIZE];
} rtk_path;

typedef struct rtk_paths {
    rtk_arena arena;
    const char **items;
    size_t count;
    size_t capacity;
} rtk_paths;

/* ---- What each platform supplies ---- */

rtk_path_kind rtk_path_kind_of(const char *path);
/* Zero if it cannot be told. */
uint64_t rtk_file_size(const char *path);
/* As fopen, errno included; programs that are run do not inherit it. */
FILE *rtk_file_open(const char *path, const char *mode, rtk_error *error);
/* Maps a whole file, which must not be empty, to read. Unmapping accepts an empty span. */
bool rtk_file_map(const char *path, rtk_span *bytes, rtk_error *error);
void rtk_file_unmap(rtk_span bytes);
void rtk_file_remove(const char *path);

bool rtk_is_terminal(FILE *stream);

/* Whether a stream is a terminal that understands colour and cursor codes. */
bool rtk_takes_escape_codes(FILE *stream);

/* For main to call first: the standard streams then carry bytes as they are, shown as UTF-8. */
void rtk_streams_prepare(void);
bool rtk_file_is_read_only(const char *path);
/* Gives `to` the permissions of `from`, if that exists and the system has any to copy. */
void rtk_file_copy_permissions(const char *from, const char *to);
/* Moves a file over another in one step. */
bool rtk_file_replace(const char *from, const char *to, rtk_error *error);
/* Appends the path that links lead to, or `path` itself if there is nothing there. */
void rtk_put_real_path(rtk_buffer *out, const char *path);
/* The file need not exist. An absolute path survives a launcher that changes folder, and works
 * under wine, qemu, and WASI with the root preopened. */
bool rtk_path_absolute(rtk_path *absolute, const char *path, rtk_error *error);
/* The program or library of this name in the folder of the running one. False if there is none. */
bool rtk_path_beside_self(rtk_path *path, const char *name);
/* One folder, whose parent exists. Succeeds if it is there already. */
bool rtk_folder_create(const char *path, rtk_error *error);
/* Adds the paths of a folder's entries, in any order. Hidden ones and links to folders go into
 * lists of their own, or nowhere if those are null. */
bool rtk_folder_read(rtk_paths *paths, rtk_paths *hidden, rtk_paths *links, const char *folder,
                     rtk_error *error);

/* ---- Built on those ---- */

/* What follows the last separator. */
const char *rtk_base_name(const char *path);

/* By the rules of any system, since debug information has the paths of the one that built it. */
bool rtk_path_is_absolute(const char *path);

/* What follows `folder` in a path beneath it, or null. Both come from rtk_put_real_path, since a
 * link or ".." can lead anywhere. */
const char *rtk_path_beneath(const char *folder, const char *path);
/* Whether both exist and are one file or folder, under whatever names. */
bool rtk_same_file(const char *one, const char *other);
/* Makes a folder and its missing parents; it may exist. */
bool rtk_folder_make(const char *path, rtk_error *error);

bool rtk_paths_add(rtk_paths *paths, const char *path, rtk_error *error);
/* A folder's entries, but for hidden ones and links to folders. */
bool rtk_folder_list(rtk_paths *paths, const char *folder, rtk_error *error);
/* Adds `path`, or if it is a folder every file beneath it, in name order and through links.
 * `passed_over` gets what is hidden, pipes and devices, and links to what is collected anyway. */
bool rtk_paths_collect(rtk_paths *paths, rtk_paths *passed_over, const char *path,
                       rtk_error *error);
void rtk_paths_free(rtk_paths *paths);

#endif
