/* The libraries that retick loads into a game. */
#ifndef RTK_PRELOAD_H
#define RTK_PRELOAD_H

#include "support/os/files.h"

/* False, with the reason, if it is not there or cannot be named in LD_PRELOAD. */
bool rtk_preload_find(rtk_path *path, const char *file, rtk_error *error);

#endif
