/* Tells the libraries of a Linux system, and those that retick preloads, from a game's own. They
 * hold neither its rules nor its state. It is inline, since the preloaded agent asks too. */
#ifndef RTK_SYSTEM_LIBRARY_H
#define RTK_SYSTEM_LIBRARY_H

#include <stdbool.h>
#include <string.h>

/* A game's package may have a folder of its own in /usr/lib. */
static inline bool rtk_is_system_library(const char *path)
{
    const char *name = strrchr(path, '/');
    if (name != NULL && strncmp(name, "/retick-", strlen("/retick-")) == 0) {
        return true;
    }
    path += strncmp(path, "/usr/", strlen("/usr/")) == 0 ? strlen("/usr") : 0;
    const char *folder = strncmp(path, "/lib", strlen("/lib")) == 0 ? strchr(path + 1, '/') : NULL;
    return folder != NULL && (folder == name || strstr(folder, "-linux-") != NULL ||
                              strncmp(folder, "/llvm-", strlen("/llvm-")) == 0);
}

#endif
