#include "replay/run/preload.h"

/* The build leaves it beside retick, and an install in a folder of its own. */
bool rtk_preload_find(rtk_path *path, const char *file, rtk_error *error)
{
#ifndef __linux__
    (void)path;
    (void)file;
    return RTK_FAIL(error, RETICK_ERROR_MISUSE, "it needs Linux");
#else
    char installed[RTK_PATH_SIZE];
    snprintf(installed, sizeof installed, "../libexec/retick/%s", file);
    if (!rtk_path_beside_self(path, file) && !rtk_path_beside_self(path, installed)) {
        return RTK_FAIL(error, RETICK_ERROR_IO,
                        "%s is neither beside retick nor in ../libexec/retick; it is built on "
                        "x86-64 Linux, where Zydis is installed",
                        file);
    }
    return strpbrk(path->text, " :") == NULL ||
           RTK_FAIL(error, RETICK_ERROR_IO,
                    "%s cannot be preloaded, since its path has a space or a colon", path->text);
#endif
}
