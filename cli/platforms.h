/* The platforms that a command line names. */
#ifndef RTK_CLI_PLATFORMS_H
#define RTK_CLI_PLATFORMS_H

#include "cli/arguments.h"
#include "replay/verify/verify.h"

enum { RTK_MAX_PLATFORM_NAME = 63 };

/* It must not move once filled in. */
typedef struct rtk_platform_list {
    rtk_platform items[RTK_MAX_PLATFORMS];
    char names[RTK_MAX_PLATFORMS][RTK_MAX_PLATFORM_NAME + 1];
    size_t count;
} rtk_platform_list;

/* Without --platform there is one, "local", which runs what follows `--`, if anything does. */
bool rtk_platforms_read(rtk_platform_list *list, const rtk_arguments *arguments, rtk_error *error);

#endif
