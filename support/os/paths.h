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

/* Makes a folder and its missing parents; it may exist. */
bool rtk_folder_make(const char *path, rtk_error *error);

#endif
