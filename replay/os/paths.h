/* The few things that running programs needs of the file system. Paths are UTF-8. */
#ifndef RTK_PATHS_H
#define RTK_PATHS_H

#include "record/base/error.h"

enum { RTK_PATH_SIZE = 4096 };

typedef struct rtk_path {
    char text[RTK_PATH_SIZE];
} rtk_path;

/* The file need not exist. An absolute path survives a launcher that changes folder, and works
 * under wine, qemu, and WASI with the root preopened. */
bool rtk_path_absolute(rtk_path *absolute, const char *path, rtk_error *error);

/* The program of this name in the folder of the running one. False if there is none. */
bool rtk_path_beside_self(rtk_path *path, const char *name);

/* Makes a new, private folder under the system's temporary one. */
bool rtk_folder_make_temporary(rtk_path *folder, rtk_error *error);

/* Makes a folder and its missing parents; it may exist. */
bool rtk_folder_make(const char *path, rtk_error *error);

/* Removes a file, or a folder with all in it, as far as it can. Links are not followed. */
void rtk_path_remove(const char *path);

#endif
