/* Paths and folders on POSIX. */
#include "support/os/paths.h"

#ifndef _WIN32
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

enum { FOLDER_MODE = 0777 };

bool rtk_path_absolute(rtk_path *absolute, const char *path, rtk_error *error)
{
    rtk_path folder = {""};
    if (path[0] != '/' && getcwd(folder.text, sizeof folder.text) == NULL) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "cannot find the current folder: %s",
                        strerror(errno));
    }
    const bool needs_slash = path[0] != '/' && strcmp(folder.text, "/") != 0;
    const int size = snprintf(absolute->text, sizeof absolute->text, "%s%s%s", folder.text,
                              needs_slash ? "/" : "", path);
    return size < RTK_PATH_SIZE || RTK_FAIL(error, RETICK_ERROR_LIMIT, "too long a path: %s", path);
}

static bool find_self(rtk_path *self)
{
#ifdef __APPLE__
    rtk_path link;
    uint32_t size = sizeof link.text;
    return _NSGetExecutablePath(link.text, &size) == 0 && realpath(link.text, self->text) != NULL;
#else
    return realpath("/proc/self/exe", self->text) != NULL;
#endif
}

bool rtk_path_beside_self(rtk_path *path, const char *name)
{
    if (!find_self(path)) {
        return false;
    }
    char *base = strrchr(path->text, '/') + 1;
    const int room = RTK_PATH_SIZE - (int)(base - path->text);
    return snprintf(base, (size_t)room, "%s", name) < room && access(path->text, X_OK) == 0;
}

bool rtk_folder_make(const char *path, rtk_error *error)
{
    rtk_path parent;
    if (!rtk_path_absolute(&parent, path, error)) {
        return false;
    }
    for (char *slash = strchr(parent.text + 1, '/'); slash != NULL;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parent.text, FOLDER_MODE);
        *slash = '/';
    }
    struct stat status;
    const int number = mkdir(path, FOLDER_MODE) == 0 ? 0 : errno;
    return (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
           RTK_FAIL(error, RETICK_ERROR_IO, "cannot make the folder %s: %s", path,
                    strerror(number));
}

#endif
