#include "support/text/ini_file.h"

#ifdef _WIN32

bool rtk_ini_read(const char *path, rtk_ini_handler *handler, void *user, rtk_error *error)
{
    return rtk_ini_parse((rtk_span){0}, path, handler, user, error);
}

bool rtk_ini_parse(rtk_span text, const char *name, rtk_ini_handler *handler, void *user,
                   rtk_error *error)
{
    (void)text;
    (void)handler;
    (void)user;
    return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "%s: retick for Windows reads no file of settings; give them as options", name);
}

#endif
